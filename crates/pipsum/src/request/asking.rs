//! Puts a request's question to each roll at each point of the sweep.

use std::sync::Arc;

use super::{Content, Finding, Question, Report, ReportedTable, Request};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::notation::ParseOptions;
use crate::number::Total;
use crate::question::{Roll, Roller};

const UNPROVEN_STEP: &str =
    "the total is not proven: its chance equals the one asked for as far as it is known";

/// The nanoseconds that reading a formula takes: to start, and for each byte.
const PARSE_COST: (u64, u64) = (2000, 200);

/// The nanoseconds and bytes of one random roll, apart from its dice and its detail.
const ROLL_COST: (u64, u64) = (200, 96);

/// A report under way.
pub(super) struct Asking<'a> {
    request: &'a Request,
    formulas: &'a [&'a str],
    report: Report,
    /// One stream for the whole request, so that a seed fixes every roll in it.
    roller: Roller,
    ctx: &'a Context,
}

impl<'a> Asking<'a> {
    pub(super) fn new(
        request: &'a Request,
        formulas: &'a [&'a str],
        report: Report,
        ctx: &'a Context,
    ) -> Self {
        let seed = if let Question::Rolls { seed, .. } = request.question { seed } else { 0 };
        Self { request, formulas, report, roller: Roller::new(seed), ctx }
    }

    pub(super) fn finish(mut self) -> Result<Report> {
        let trimmed = self.formulas.iter().map(|formula| formula.trim());
        let names: Vec<Arc<str>> = match (&self.request.question, self.formulas.len()) {
            (Question::Versus, 2) => vec![trimmed.collect::<Vec<_>>().join(" vs ").into()],
            (Question::Versus, rolls) => {
                return Err(Error::input(format!("versus compares two rolls, not {rolls}")));
            }
            _ => trimmed.map(Arc::from).collect(),
        };
        let count = names.len().saturating_mul(self.report.sweep.points());
        self.report.memory.grow((count as u64).saturating_mul(size_of::<Finding>() as u64))?;
        self.report.findings.reserve_exact(count);
        for (index, name) in names.iter().enumerate() {
            for point in 0..self.report.sweep.points() {
                let finding = self.find(index, name.clone(), point)?;
                self.report.memory.grow(finding.heap_bytes())?;
                self.report.findings.push(finding);
            }
            // `(@n)d6>=5` asks yes or no of one die but counts several, and all are then means.
            let own = &mut self.report.findings[index * self.report.sweep.points()..];
            let is_yes_or_no = own.iter().all(|finding| finding.is_yes_or_no);
            own.iter_mut().for_each(|finding| finding.is_yes_or_no = is_yes_or_no);
        }
        Ok(self.report)
    }

    fn find(&mut self, index: usize, name: Arc<str>, point: usize) -> Result<Finding> {
        let roll = self.parse(index, point)?;
        let (mut reading, mut notes) = (roll.reading().to_owned(), roll.notes().to_vec());
        let is_versus = self.request.question == Question::Versus;
        let content = if is_versus {
            let other = self.parse(1, point)?;
            reading = format!("{reading}; against: {}", other.reading());
            notes.extend_from_slice(other.notes());
            let odds = roll.versus(&other, self.request.precision, self.ctx);
            Content::Versus(odds.map_err(|error| self.blame(error, None, point))?.into())
        } else {
            self.ask(&roll).map_err(|error| self.blame(error, Some(index), point))?
        };
        if matches!(&content, Content::Modes(modes) if !modes.is_exact()) {
            notes
                .push("the tie is not proven: these chances agree as far as they are known".into());
        }
        if matches!(&content, Content::Threshold(found) if !found.is_proven()) {
            notes.push(UNPROVEN_STEP.into());
        }
        let is_yes_or_no = roll.is_yes_or_no() && !is_versus;
        Ok(Finding {
            point,
            reading: Some(reading),
            notes,
            is_yes_or_no,
            ..Finding::new(name, content)
        })
    }

    fn blame(&self, error: Error, formula: Option<usize>, point: usize) -> Error {
        error.in_formula(formula, &self.report.sweep.describe(point, 0))
    }

    fn parse(&self, index: usize, point: usize) -> Result<Roll> {
        let Request { question, dialect, parameters, .. } = self.request;
        let mut options = ParseOptions::new().yes_or_no(question.wants_yes_or_no());
        if let Some(dialect) = *dialect {
            options = options.dialect(dialect);
        }
        let fixed = parameters.iter().filter(|parameter| parameter.values.len() == 1);
        let fixed = fixed.map(|parameter| (parameter.name.as_str(), &parameter.values[0]));
        for (name, value) in fixed.chain(self.report.sweep.at(point)) {
            options = options.with_value(name, value.clone());
        }
        let formula = self.formulas[index];
        self.ctx.tick(PARSE_COST.0 + PARSE_COST.1 * formula.len() as u64)?;
        Roll::parse_within(formula, &options, self.ctx)
            .map_err(|error| self.blame(error, Some(index), point))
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
            Question::Mode => Content::Modes(roll.modes(ctx)?),
            Question::Stats => Content::Stats(roll.stats(precision, ctx)?.into()),
            Question::Quantile(share) => Content::Threshold(roll.quantile(share, precision, ctx)?),
            Question::Target(share) => Content::Threshold(roll.target(share, precision, ctx)?),
            &Question::Rolls { times, .. } => {
                self.report.memory.grow(times.saturating_mul(ROLL_COST.1))?;
                let once = |_| {
                    ctx.tick(ROLL_COST.0)?;
                    let rolled = self.roller.roll(roll, ctx)?;
                    self.report.memory.grow(rolled.detail().len() as u64).map(|()| rolled)
                };
                Content::Rolls((0..times).map(once).collect::<Result<_>>()?)
            }
        })
    }
}
