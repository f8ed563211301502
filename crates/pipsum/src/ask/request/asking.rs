//! Puts a request's question to each roll at each point of the sweep.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::rolls::AskedRolls;
use super::{
    FEWEST_TALLIED, FieldValue, Finding, List, Question, Report, ReportedTable, Request, View,
};
use crate::ask::figures::Settler;
use crate::ask::outcomes::quoted;
use crate::ask::{Roll, Roller};
use crate::context::{Context, Precision};
use crate::error::{Error, ErrorKind, Result};
use crate::notation::ParseOptions;
use crate::number::{Chance, Fraction, Total};
use crate::table::{Distribution, Outcome, Threshold, Versus};

const UNPROVEN_STEP: &str =
    "the total is not proven: its chance equals the one asked for as far as it is known";
const UNPROVEN_TIE: &str = "the tie is not proven: these chances agree as far as they are known";
const CLOSE_CALL: &str = "some options were too close for floating point to tell which is best";
const NOT_SAMPLED: &str = "a figure is worked out, and never sampled";
const NO_EVENT: &str =
    "a figure is one number, so it is given as it is, whatever chance is asked for";
const SAMPLE: &str = "sample it at random";
const NO_ORDER: &str = "these outcomes cannot be ranked, so each is shown with its own chance";

/// The nanoseconds and bytes of one random roll, apart from its dice and its detail.
const ROLL_COST: (u64, u64) = (200, 168);

/// A report under way.
pub(super) struct Asking<'a> {
    request: &'a Request,
    rolls: &'a AskedRolls<'a>,
    /// With the parameters that are not swept.
    options: &'a ParseOptions,
    report: Report,
    /// One stream for the whole request, so that a seed fixes every roll in it.
    roller: Roller,
    /// Whether the choices of the current roll are still to be listed.
    lists_choices: bool,
    /// Why the current roll cannot give the outcome that is asked for, at each point where it cannot.
    misses: Vec<String>,
    ctx: &'a Context,
}

/// What is asked about, of a roll.
#[derive(Clone, Copy)]
enum Aspect<'a> {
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
            return Err(Error::input(format!("no outcome is \"{text}\"")).with_help(miss));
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

    /// A sample can answer what is too large to solve, unless it too needs a strategy.
    fn offer_sample(&self, error: Error, roll: &Roll) -> Error {
        let help = error.help().unwrap_or_default();
        let is_too_large = matches!(error.code(), "time-limit" | "memory-limit" | "limit");
        if !is_too_large
            || self.request.sampling.is_some()
            || self.request.precision == Precision::Exact
            || !self.request.question.can_be_sampled()
            || help.contains(SAMPLE)
            || roll.has_choices()
        {
            return error;
        }
        let help = if help.is_empty() { SAMPLE.into() } else { format!("{help}; or {SAMPLE}") };
        error.with_help(help)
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

    fn ask(&mut self, roll: &Roll, aspect: Aspect<'_>) -> Result<Finding> {
        let (request, precision, ctx) = (self.request, self.request.precision, self.ctx);
        let threshold = |Threshold { total, chance, is_proven }| {
            let figures = [("total", Some(total).into()), ("p", FieldValue::Chance(chance))];
            Finding { notes: note_if(!is_proven, UNPROVEN_STEP), ..Finding::of(figures) }
        };
        if let Some(sampling) = request.sampling {
            let is_mean = self.wants_mean_alone() && !matches!(aspect, Aspect::Rows);
            let Aspect::Field(field) = aspect else {
                return sampling.estimate(roll, request, is_mean, ctx);
            };
            let found = sampling.estimate(&roll.field(field)?, request, is_mean, ctx)?;
            return Ok(Finding { field: Some(field.into()), ..found });
        }
        Ok(match (&request.question, aspect) {
            (_, Aspect::Field(field)) => {
                Finding { field: Some(field.into()), ..self.statistics(&roll.field(field)?)? }
            }
            (_, Aspect::Rows) => ReportedTable::new(roll.table(precision, ctx)?, false).into(),
            (Question::Table { .. } | Question::Versus, _) => self.table(roll)?,
            (&Question::Chance { at_least, at_most }, _) => {
                self.chance(roll, at_least, at_most, None)?
            }
            (&Question::Residue { at_least, at_most, prime }, _) => {
                self.chance(roll, at_least, at_most, Some(prime))?
            }
            (Question::Named { text, prime }, _) => self.chance_of_text(roll, text, *prime)?,
            (Question::Mode, _) => {
                let modes = roll.modes(ctx)?;
                Finding { notes: note_if(!modes.is_exact(), UNPROVEN_TIE), ..modes.into() }
            }
            (Question::Mean | Question::Stats, _) => self.statistics(roll)?,
            (Question::Quantile(share), _) => threshold(roll.quantile(share, precision, ctx)?),
            (Question::Target(share), _) => threshold(roll.target(share, precision, ctx)?),
            (Question::Choose, _) => {
                let (options, is_yes_or_no) = roll.weigh_options(precision, ctx)?;
                Finding { list: List::Options(options), is_yes_or_no, ..Finding::default() }
            }
            (&Question::Rolls { times, .. }, _) => self.rolls(roll, times)?,
        })
    }

    fn wants_mean_alone(&self) -> bool {
        let is_overview = self.report.is_compact && self.request.most_rows.is_some();
        is_overview || self.request.question == Question::Mean
    }

    fn statistics(&self, roll: &Roll) -> Result<Finding> {
        let precision = self.request.precision;
        Ok(match self.wants_mean_alone() {
            true => Finding::of([("mean", FieldValue::Figure(roll.mean(precision, self.ctx)?))]),
            false => roll.stats(precision, self.ctx)?.into(),
        })
    }

    fn table(&self, roll: &Roll) -> Result<Finding> {
        let (request, ctx) = (self.request, self.ctx);
        if request.question.window() == (None, None)
            && let Some(rows) = roll.named_table(request.precision, ctx)?
        {
            let finding = Finding::from(ReportedTable::new(rows, false));
            let lacks_order = self.report.view != View::Exactly && !finding.is_ranked();
            return Ok(Finding { notes: note_if(lacks_order, NO_ORDER), ..finding });
        }
        let from = |total| roll.chance(Some(total), None, request.precision, ctx);
        let at_least = request.threshold.map(from).transpose()?;
        if self.wants_mean_alone() {
            return Ok(Finding { at_least, ..self.statistics(roll)? });
        }
        Ok(Finding { at_least, ..ReportedTable::of_roll(roll, request, ctx)?.into() })
    }

    fn chance(
        &self,
        roll: &Roll,
        mut at_least: Option<Total>,
        at_most: Option<Total>,
        prime: Option<u64>,
    ) -> Result<Finding> {
        if let Some(total) = at_least.filter(|_| at_least == at_most)
            && let Some(rows) = self.named_table(roll, prime)?
        {
            return self.stated(rows.chance_of(total.into()), prime);
        }
        if self.request.question.wants_yes_or_no() {
            if !roll.is_yes_or_no() {
                return Err(not_yes_or_no(roll.named_table(Precision::Float, self.ctx)?));
            }
            at_least = Some(Total::ONE);
        }
        let Some(prime) = prime else {
            return self
                .stated(roll.chance(at_least, at_most, self.request.precision, self.ctx)?, None);
        };
        let residue = roll.chance_modulo(at_least, at_most, prime, self.ctx)?;
        Ok(Finding::of([("residue", FieldValue::Residue(residue))]))
    }

    /// The chance of the outcome that reads as `text`; a record reads as `hits: 2, crits: 1`.
    fn chance_of_text(&mut self, roll: &Roll, text: &str, prime: Option<u64>) -> Result<Finding> {
        let Some(rows) = self.named_table(roll, prime)? else {
            self.misses.push("this roll gives only numbers".into());
            return self.stated(Chance::exact(Fraction::ZERO), prime);
        };
        let found = outcome_spelled(text, &rows);
        if found.is_none() && rows.beyond().is_none() {
            self.misses.push(format!("this roll gives only {}", quoted(&rows)));
        }
        self.stated(rows.chance_of(found.unwrap_or(Outcome::Text(text.into()))), prime)
    }

    /// A chance modulo a prime needs exact rows.
    fn named_table(&self, roll: &Roll, prime: Option<u64>) -> Result<Option<Distribution>> {
        roll.named_table(prime.map_or(self.request.precision, |_| Precision::Exact), self.ctx)
    }

    fn stated(&self, chance: Chance, prime: Option<u64>) -> Result<Finding> {
        Ok(Finding::of([match prime {
            Some(prime) => ("residue", FieldValue::Residue(chance.modulo(prime, self.ctx)?)),
            None => ("p", FieldValue::Chance(chance)),
        }]))
    }

    /// Each record among the rolls gets every field that occurs, as in a table.
    fn rolls(&mut self, roll: &Roll, times: u64) -> Result<Finding> {
        self.report.memory.grow(times.saturating_mul(ROLL_COST.1))?;
        let (mut rolls, mut seen) = (Vec::new(), IndexSet::new());
        let may_abridge = self.request.most_rows.is_some() && times >= FEWEST_TALLIED as u64;
        let mut is_tally_alone = false;
        for _ in 0..times {
            self.ctx.tick(ROLL_COST.0)?;
            let mut rolled = self.roller.roll(roll, self.ctx)?;
            if is_tally_alone {
                rolled.account = Default::default();
            }
            is_tally_alone |= may_abridge && rolled.moves().len() > 1;
            self.report.memory.grow(rolled.account_bytes())?;
            seen.extend(rolled.outcome.fields().iter().map(|field| field.0.clone()));
            rolls.push(rolled);
        }
        let fields: Vec<_> =
            roll.fields().iter().filter(|it| seen.contains(*it)).cloned().collect();
        for rolled in rolls.iter_mut().filter(|_| roll.is_named()) {
            rolled.outcome = rolled.outcome.clone().with_fields(&fields);
            self.report.memory.grow(rolled.outcome.bytes() as u64)?;
        }
        Ok(Finding { list: List::Rolls { rolls, is_named: roll.is_named() }, ..Finding::default() })
    }
}

pub(super) fn outcome_spelled(text: &str, rows: &Distribution) -> Option<Outcome> {
    let squeezed = |text: &str| text.replace([' ', '(', ')', '"'], "");
    let (as_text, as_record) = (Outcome::Text(text.into()), squeezed(text));
    rows.rows().map(|row| row.outcome()).find(|outcome| match outcome {
        Outcome::Record(_) | Outcome::List(_) => squeezed(&outcome.to_string()) == as_record,
        other => *other == as_text,
    })
}

/// `named` are the roll's outcomes, if they are known and not all numbers.
pub(super) fn not_yes_or_no(named: Option<Distribution>) -> Error {
    let help = match named {
        Some(rows) => format!("ask for one outcome among {}", quoted(&rows)),
        None => {
            "add a comparison such as `>= 15`, or give a total, a lowest or a highest total".into()
        }
    };
    Error::input("this roll is not a yes/no question").with_help(help)
}

fn note_if(holds: bool, note: &str) -> Vec<String> {
    Vec::from_iter(holds.then(|| note.into()))
}
