//! Puts a request's question to each roll at each point of the sweep.

use std::sync::Arc;

use indexmap::IndexMap;

use super::rolls::AskedRolls;
use super::{Content, Finding, Parameter, Question, Report, Request, View, named};
use super::{ReportedChoice, ReportedOutcomes, ReportedTable, outcomes};
use crate::ask::{Roll, Roller};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::Total;

const UNPROVEN_STEP: &str =
    "the total is not proven: its chance equals the one asked for as far as it is known";

/// The nanoseconds that reading a formula takes: to start, and for each byte.
const PARSE_COST: (u64, u64) = (2000, 200);

/// The nanoseconds and bytes of one random roll, apart from its dice and its detail.
const ROLL_COST: (u64, u64) = (200, 96);

/// A report under way.
pub(super) struct Asking<'a> {
    request: &'a Request,
    rolls: &'a AskedRolls<'a>,
    parameters: &'a [Parameter],
    report: Report,
    /// One stream for the whole request, so that a seed fixes every roll in it.
    roller: Roller,
    /// The text that the spans of the current roll are in, if its choices are wanted.
    source: Option<Arc<str>>,
    /// Why the current roll cannot give the outcome that is asked for, at each point where it cannot.
    misses: Vec<String>,
    ctx: &'a Context,
}

/// What is asked about, of a roll.
#[derive(Clone, Copy)]
enum Aspect<'a> {
    Whole,
    /// Its outcomes, even if they are all numbers.
    Outcomes,
    Field(&'a str),
}

impl<'a> Asking<'a> {
    pub(super) fn new(
        request: &'a Request,
        rolls: &'a AskedRolls<'a>,
        parameters: &'a [Parameter],
        report: Report,
        ctx: &'a Context,
    ) -> Self {
        let seed = if let Question::Rolls { seed, .. } = request.question { seed } else { 0 };
        let roller = Roller::new(seed);
        Self { request, rolls, parameters, report, roller, source: None, misses: Vec::new(), ctx }
    }

    pub(super) fn finish(mut self) -> Result<Report> {
        let mut names = self.rolls.names();
        if self.request.question == Question::Versus {
            if names.len() != 2 {
                let rolls = names.len();
                return Err(Error::input(format!("versus compares two rolls, not {rolls}")));
            }
            names = vec![names.join(" vs ").into()];
        }
        let points = self.report.sweep.points();
        let count = names.len().saturating_mul(points);
        self.report.memory.grow((count as u64).saturating_mul(size_of::<Finding>() as u64))?;
        self.report.findings.reserve_exact(count);
        let mut misses = Vec::new();
        for (index, name) in names.iter().enumerate() {
            self.source = self.request.choices.then(|| self.rolls.source(index).into());
            let start = self.report.findings.len();
            self.find_all(index, name, Aspect::Whole)?;
            self.settle_outcomes(index, name, start)?;
            if self.misses.len() == points {
                let own = self.report.findings[start..].iter_mut();
                own.zip(&self.misses).for_each(|(finding, miss)| finding.notes.push(miss.clone()));
                misses.extend(self.misses.pop());
            }
            self.misses.clear();
        }
        if let (Question::Named { text, .. }, Some(miss)) = (&self.request.question, misses.first())
            && misses.len() == names.len()
        {
            return Err(Error::input(format!("no outcome is \"{text}\"")).with_help(miss));
        }
        if self.request.choices && self.report.choices().next().is_none() {
            return Err(Error::input("there are no choices to list").with_help(
                "a roll chooses with `best` or `least`, as in `let r = d6; best(r, d6)`",
            ));
        }
        Ok(self.report)
    }

    /// Adds a finding for each point of the sweep.
    fn find_all(&mut self, index: usize, name: &Arc<str>, aspect: Aspect<'_>) -> Result<()> {
        let start = self.report.findings.len();
        for point in 0..self.report.sweep.points() {
            let finding = self.find(index, name.clone(), point, aspect)?;
            self.report.memory.grow(finding.heap_bytes())?;
            self.report.findings.push(finding);
        }
        // `(@n)d6>=5` asks yes or no of one die but counts several, and all are then means.
        let own = &mut self.report.findings[start..];
        let is_yes_or_no = own.iter().all(|finding| finding.is_yes_or_no);
        own.iter_mut().for_each(|finding| finding.is_yes_or_no = is_yes_or_no);
        Ok(())
    }

    /// A roll that has named outcomes anywhere in a sweep is shown by them, or by their fields,
    /// throughout. Its findings begin at `start`.
    fn settle_outcomes(&mut self, index: usize, name: &Arc<str>, start: usize) -> Result<()> {
        let own = &self.report.findings[start..];
        if own.iter().all(|finding| finding.outcomes().is_none()) {
            return Ok(());
        }
        if self.request.question != Question::Stats {
            for point in (0..own.len()).filter(|_| self.report.is_compact).collect::<Vec<_>>() {
                if self.report.findings[start + point].outcomes().is_none() {
                    let finding = self.find(index, name.clone(), point, Aspect::Outcomes)?;
                    self.report.findings[start + point] = finding;
                }
            }
            return Ok(());
        }
        let mut fields = IndexMap::new();
        for finding in own {
            let found = finding.outcomes().map(named::fields).transpose();
            let found = found.map_err(|error| self.blame(error, Some(index), finding.point))?;
            for (field, is_numeric) in found.into_iter().flatten() {
                *fields.entry(field).or_insert(true) &= is_numeric;
            }
        }
        self.report.findings.truncate(start);
        for (field, _) in fields.iter().filter(|field| *field.1) {
            let first = self.report.findings.len();
            self.find_all(index, name, Aspect::Field(field))?;
            let own = &mut self.report.findings[first..];
            own.iter_mut().for_each(|finding| finding.repeats_roll = first > start);
            self.source = None;
        }
        for (field, _) in fields.iter().filter(|field| !field.1) {
            let note = format!("the field `{field}` can be text, which has no statistics");
            self.report.findings[start..].iter_mut().for_each(|f| f.notes.push(note.clone()));
        }
        Ok(())
    }

    fn find(
        &mut self,
        index: usize,
        name: Arc<str>,
        point: usize,
        aspect: Aspect<'_>,
    ) -> Result<Finding> {
        let roll = self.parse(index, point)?;
        let (mut reading, mut notes) = (roll.reading().to_owned(), roll.notes().to_vec());
        let is_versus = self.request.question == Question::Versus;
        let content = if is_versus {
            let other = self.parse(1, point)?;
            reading = format!("{reading}; against: {}", other.reading());
            notes.extend_from_slice(other.notes());
            self.versus([&roll, &other], point)?
        } else {
            let content = self.ask_about(&roll, aspect);
            content.map_err(|error| self.blame(error, Some(index), point))?
        };
        let choices =
            self.source.as_ref().map(|source| ReportedChoice::all_of(&roll, source, self.ctx));
        let choices = choices.transpose().map_err(|error| self.blame(error, Some(index), point))?;
        notes.extend(self.caveat(&content).map(String::from));
        if roll.had_close_call() {
            notes.push(
                "some options were too close for floating point to tell which is best".into(),
            );
        }
        Ok(Finding {
            point,
            field: if let Aspect::Field(field) = aspect { Some(field.into()) } else { None },
            reading: Some(reading),
            notes,
            is_yes_or_no: roll.is_yes_or_no() && !is_versus,
            choices,
            ..Finding::new(name, content)
        })
    }

    fn caveat(&self, content: &Content) -> Option<&'static str> {
        let unproven = "the tie is not proven: these chances agree as far as they are known";
        match content {
            Content::Modes(modes) if !modes.is_exact() => Some(unproven),
            Content::Threshold(found) if !found.is_proven() => Some(UNPROVEN_STEP),
            Content::Likeliest(likeliest) if !likeliest.is_proven => Some(unproven),
            Content::Outcomes(_) if self.request.view.is_some_and(|view| view != View::Exactly) => {
                Some("named outcomes have no order, so each is shown with its own chance")
            }
            _ => None,
        }
    }

    fn blame(&self, error: Error, formula: Option<usize>, point: usize) -> Error {
        self.rolls.blame(error, formula, &self.report.sweep.describe(point, 0))
    }

    fn parse(&self, index: usize, point: usize) -> Result<Roll> {
        let mut options = self.request.options();
        for parameter in self.parameters.iter().filter(|parameter| parameter.values.len() == 1) {
            options = parameter.set_first(options);
        }
        for (name, value) in self.report.sweep.at(point) {
            options = options.with_value(name, value.clone());
        }
        self.ctx.tick(PARSE_COST.0 + PARSE_COST.1 * self.rolls.size(index) as u64)?;
        let roll = self.rolls.read(index, &options, self.ctx);
        roll.map_err(|error| self.blame(error, Some(index), point))
    }

    fn versus(&self, rolls: [&Roll; 2], point: usize) -> Result<Content> {
        for (index, roll) in rolls.into_iter().enumerate() {
            let outcomes = named::outcomes_of(roll, self.request, self.ctx);
            outcomes
                .and_then(|found| found.map_or(Ok(()), |found| Err(named::unordered(&found))))
                .map_err(|error| self.blame(error, Some(index), point))?;
        }
        let odds = rolls[0].versus(rolls[1], self.request.precision, self.ctx);
        Ok(Content::Versus(odds.map_err(|error| self.blame(error, None, point))?.into()))
    }

    fn ask_about(&mut self, roll: &Roll, aspect: Aspect<'_>) -> Result<Content> {
        let (request, ctx) = (self.request, self.ctx);
        self.report.is_of_a_game |= roll.is_named();
        let outcomes = match aspect {
            Aspect::Field(field) => return self.ask(&roll.field(field)?),
            Aspect::Outcomes => Some(ReportedOutcomes::of_roll(roll, request.precision, ctx)?),
            Aspect::Whole if matches!(request.question, Question::Rolls { .. }) => None,
            Aspect::Whole => named::outcomes_of(roll, request, ctx)?,
        };
        if let Question::Named { text, .. } = &request.question {
            self.misses.extend(named::miss(outcomes.as_ref(), text));
        }
        match outcomes {
            Some(outcomes) => named::answer(outcomes, &request.question, ctx),
            None => self.ask(roll),
        }
    }

    fn ask(&mut self, roll: &Roll) -> Result<Content> {
        let (request, precision, ctx) = (self.request, self.request.precision, self.ctx);
        let lowest = |at_least| match request.question.wants_yes_or_no() {
            false => Ok(at_least),
            true if roll.is_yes_or_no() => Ok(Some(Total::ONE)),
            true => Err(Error::input("this roll is not a yes/no question").with_help(
                "add a comparison such as `>= 15`, or give a total, a lowest or a highest total",
            )),
        };
        Ok(match &request.question {
            Question::Table { .. } if self.report.is_compact && request.most_rows.is_some() => {
                Content::Mean(roll.moments(precision, ctx)?.0)
            }
            Question::Table { .. } | Question::Versus => {
                Content::Table(ReportedTable::of_roll(roll, request, ctx)?.into())
            }
            &Question::Chance { at_least, at_most } => {
                Content::Chance(roll.chance(lowest(at_least)?, at_most, precision, ctx)?)
            }
            &Question::Residue { at_least, at_most, prime } => {
                Content::Residue(roll.chance_modulo(lowest(at_least)?, at_most, prime, ctx)?)
            }
            &Question::Named { prime, .. } => named::stated(outcomes::impossible(), prime, ctx)?,
            Question::Mode => Content::Modes(roll.modes(ctx)?),
            Question::Stats => Content::Stats(roll.stats(precision, ctx)?.into()),
            Question::Quantile(share) => Content::Threshold(roll.quantile(share, precision, ctx)?),
            Question::Target(share) => Content::Threshold(roll.target(share, precision, ctx)?),
            &Question::Rolls { times, .. } if roll.is_named() => {
                Content::Plays(self.repeat(times, |roller| {
                    let played = roller.play(roll, ctx)?;
                    Ok((played.detail().len() + outcomes::bytes_of(played.outcome()), played))
                })?)
            }
            &Question::Rolls { times, .. } => Content::Rolls(self.repeat(times, |roller| {
                roller.roll(roll, ctx).map(|rolled| (rolled.detail().len(), rolled))
            })?),
        })
    }

    /// `once` gives a random roll and the bytes that it holds.
    fn repeat<T>(
        &mut self,
        times: u64,
        once: impl Fn(&mut Roller) -> Result<(usize, T)>,
    ) -> Result<Vec<T>> {
        self.report.memory.grow(times.saturating_mul(ROLL_COST.1))?;
        let next = |_| {
            self.ctx.tick(ROLL_COST.0)?;
            let (bytes, rolled) = once(&mut self.roller)?;
            self.report.memory.grow(bytes as u64).map(|()| rolled)
        };
        (0..times).map(next).collect()
    }
}
