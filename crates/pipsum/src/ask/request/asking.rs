//! Puts a request's question to each roll at each point of the sweep.

use std::sync::Arc;

use indexmap::IndexMap;

use super::rolls::AskedRolls;
use super::wanted;
use super::{FieldValue, Finding, Question, Report, Request, View};
use crate::ask::figures::Settler;
use crate::ask::{Roll, Roller};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::notation::ParseOptions;
use crate::number::Total;
use crate::table::Versus;

const CLOSE_CALL: &str = "some options were too close for floating point to tell which is best";
const NOT_SAMPLED: &str = "a figure is worked out, and never sampled";
const NO_EVENT: &str =
    "a figure is one number, so it is given as it is, whatever chance is asked for";

/// A report under way.
pub(super) struct Asking<'a> {
    pub(super) request: &'a Request,
    rolls: &'a AskedRolls<'a>,
    /// With the parameters that are not swept.
    options: &'a ParseOptions,
    pub(super) report: Report,
    /// One stream for the whole request, so that a seed fixes every roll in it.
    pub(super) roller: Roller,
    /// Whether the choices of the current roll are still to be listed.
    lists_choices: bool,
    /// Why the current roll cannot give the outcome that is asked for, at each point where it cannot.
    pub(super) misses: Vec<String>,
    pub(super) ctx: &'a Context,
}

/// What is asked about, of a roll.
#[derive(Clone, Copy)]
pub(super) enum Aspect<'a> {
    /// Its value if it is a figure, and else the same as `Roll`.
    Whole,
    Roll,
    /// Its rows, where a sweep would otherwise need only its mean.
    Rows,
    Field(&'a str),
}

impl<'a> Asking<'a> {
    pub(super) fn new(
        request: &'a Request,
        rolls: &'a AskedRolls<'a>,
        options: &'a ParseOptions,
        report: Report,
        ctx: &'a Context,
    ) -> Self {
        let seed = if let Question::Rolls { seed, .. } = request.question { seed } else { 0 };
        let roller = Roller::new(seed);
        Self {
            request,
            rolls,
            options,
            report,
            roller,
            lists_choices: false,
            misses: Vec::new(),
            ctx,
        }
    }

    pub(super) fn finish(mut self) -> Result<Report> {
        let mut names = self.rolls.names();
        if self.request.question == Question::Versus {
            if self.report.searched.is_some() {
                return Err(Error::input("versus compares two rolls, and takes no `find`")
                    .with_help("add a line such as `prob(first > second)`, and ask for a table"));
            }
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
            self.lists_choices = self.request.choices;
            let start = self.report.findings.len();
            match self.request.question {
                _ if index == 0 && self.report.searched.is_some() => self.report_search(name)?,
                Question::Mean | Question::Stats => self.find_stats(index, name)?,
                _ => self.find_all(index, name, Aspect::Whole)?,
            }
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
            return Err(wanted::not_found(text, miss));
        }
        if self.request.choices {
            self.request.check_choices(&mut self.report)?;
        }
        // Running chances of named outcomes fit one table, unlike those of totals.
        let report = &mut self.report;
        report.is_compact |= points > 1
            && report.view != View::Exactly
            && report.findings.iter().all(Finding::is_ranked);
        Ok(self.report)
    }

    /// Adds what the `find` found at each point that it has left.
    fn report_search(&mut self, name: &Arc<str>) -> Result<()> {
        for point in 0..self.report.sweep.points() {
            let roll = self.parse(0, point)?;
            let found = match self.report.searched.as_ref().and_then(|it| it.root.as_ref()) {
                Some(root) => root.into(),
                None => {
                    let value = Settler::new(&roll, self.request.precision, self.ctx)?.figure(&[]);
                    let mut found =
                        Finding::from(&value.map_err(|it| self.blame(it, Some(0), point))?);
                    found.figures.push(("rank", Some(Total::from(point as i64 + 1)).into()));
                    found
                }
            };
            let (reading, notes) = (Some(roll.reading().into()), roll.notes().to_vec());
            let finding = Finding { name: name.clone(), point, reading, notes, ..found };
            self.report.memory.grow(finding.heap_bytes())?;
            self.report.findings.push(finding);
        }
        Ok(())
    }

    /// Adds a finding for each point of the sweep.
    fn find_all(&mut self, index: usize, name: &Arc<str>, aspect: Aspect<'_>) -> Result<()> {
        let start = self.report.findings.len();
        for point in 0..self.report.sweep.points() {
            for finding in self.find(index, name.clone(), point, aspect)?.by_option() {
                self.report.memory.grow(finding.heap_bytes())?;
                self.report.findings.push(finding);
            }
        }
        // A line that is a roll anywhere in a sweep is one throughout.
        if !self.report.findings[start..].iter().all(Finding::is_figure) {
            for point in 0..self.report.sweep.points() {
                if self.report.findings[start + point].is_figure() {
                    let finding = self.find(index, name.clone(), point, Aspect::Roll)?;
                    self.report.findings[start + point] = finding;
                }
            }
        }
        // A roll that has named outcomes anywhere in a sweep is shown by its outcomes throughout.
        if self.report.is_compact && self.report.findings[start..].iter().any(Finding::is_named) {
            for point in 0..self.report.sweep.points() {
                if !self.report.findings[start + point].is_named() {
                    let finding = self.find(index, name.clone(), point, Aspect::Rows)?;
                    self.report.findings[start + point] = finding;
                }
            }
        }
        // `(@n)d6>=5` asks yes or no of one die but counts several, and all are then means.
        let own = &mut self.report.findings[start..];
        let is_yes_or_no = own.iter().all(|finding| finding.is_yes_or_no);
        for finding in own {
            finding.is_yes_or_no = is_yes_or_no;
            finding.at_least.take_if(|_| is_yes_or_no);
            if let Some(chance) = finding.at_least.clone().filter(|_| self.report.is_compact) {
                finding.figures = match finding.sampling {
                    Some(sampling) => sampling.chance(chance.value()).figures,
                    None => vec![("p", FieldValue::Chance(chance))],
                };
            }
        }
        Ok(())
    }

    /// Adds the statistics of each field that is always a number, or else those of the roll.
    fn find_stats(&mut self, index: usize, name: &Arc<str>) -> Result<()> {
        let mut can_be_text = IndexMap::<String, bool>::new();
        for point in 0..self.report.sweep.points() {
            let roll = self.parse(index, point)?;
            let result = roll.program().result();
            for (_, field) in (0..).zip(roll.fields()).filter(|(id, _)| result.can_have(*id)) {
                *can_be_text.entry(field.clone()).or_default() |= roll.field(field)?.is_named();
            }
        }
        if can_be_text.values().all(|&is_text| is_text) {
            return self.find_all(index, name, Aspect::Whole);
        }
        let start = self.report.findings.len();
        for (field, _) in can_be_text.iter().filter(|field| !field.1) {
            let first = self.report.findings.len();
            match self.find_all(index, name, Aspect::Field(field)) {
                // The branches that give records may be ones that are never taken.
                Err(error) if error.kind() == ErrorKind::Input => {
                    self.report.findings.truncate(start);
                    self.lists_choices = self.request.choices;
                    return self.find_all(index, name, Aspect::Whole).map_err(|_| error);
                }
                found => found?,
            }
            let own = &mut self.report.findings[first..];
            own.iter_mut().for_each(|finding| finding.repeats_roll = first > start);
            self.lists_choices = false;
        }
        for (field, _) in can_be_text.iter().filter(|field| *field.1) {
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
        let mut has_words = roll.has_words();
        let is_versus = self.request.question == Question::Versus;
        let blame = |error| self.blame(error, Some(index), point);
        if matches!(aspect, Aspect::Whole)
            && !matches!(self.request.question, Question::Versus | Question::Choose)
            && let Some(value) = roll.real(self.request.precision, self.ctx).map_err(blame)?
        {
            notes.extend(self.request.sampling.map(|_| NOT_SAMPLED.into()));
            let has_event = match self.request.question {
                Question::Chance { at_least, at_most } => at_least.or(at_most).is_some(),
                ref question => {
                    matches!(question, Question::Residue { .. } | Question::Named { .. })
                }
            };
            notes.extend(has_event.then(|| NO_EVENT.into()));
            return Ok(Finding { name, point, reading: Some(reading), notes, ..(&value).into() });
        }
        let roll = roll.playable(self.ctx).map_err(blame)?;
        if self.lists_choices {
            roll.want_strategy(self.request.weighs_options());
        }
        let mut found = if is_versus {
            let other = self.parse(1, point)?;
            reading = format!("{reading}; against: {}", other.reading());
            has_words |= other.has_words();
            notes.extend_from_slice(other.notes());
            self.versus([roll, &other], point)?
        } else {
            let found = self.ask(roll, aspect).map_err(|error| self.offer_sample(error, roll));
            found.map_err(|error| self.blame(error, Some(index), point))?
        };
        let choices = self.lists_choices.then(|| self.request.choices_of(roll, self.ctx));
        let choices = choices.transpose().map_err(|error| self.blame(error, Some(index), point))?;
        notes.append(&mut found.notes);
        notes.extend(roll.had_close_call().then(|| CLOSE_CALL.into()));
        let is_yes_or_no = match self.request.question {
            Question::Choose => found.is_yes_or_no,
            _ => roll.is_yes_or_no() && !is_versus,
        };
        let reading = Some(reading);
        Ok(Finding { name, point, reading, has_words, notes, is_yes_or_no, choices, ..found })
    }

    fn blame(&self, error: Error, formula: Option<usize>, point: usize) -> Error {
        self.rolls.blame(error, formula, &self.report.sweep.describe(point, 0))
    }

    fn parse(&self, index: usize, point: usize) -> Result<Roll> {
        let options = self.report.sweep.options_at(point, self.options);
        let roll = self.rolls.read(index, &options, self.ctx);
        roll.map_err(|error| self.blame(error, Some(index), point))
    }

    fn versus(&self, rolls: [&Roll; 2], point: usize) -> Result<Finding> {
        let odds = rolls[0].versus(rolls[1], self.request.precision, self.ctx);
        let Versus { win, tie, lose } = odds.map_err(|error| {
            let is_about_outcomes = error.kind() == ErrorKind::Input && error.span().is_none();
            let culprit = rolls.iter().position(|roll| is_about_outcomes && roll.is_named());
            self.blame(error, culprit, point)
        })?;
        let chances = [("win", win), ("tie", tie), ("lose", lose)];
        Ok(Finding::of(chances.map(|(name, chance)| (name, FieldValue::Chance(chance)))))
    }
}
