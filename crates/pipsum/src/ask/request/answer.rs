//! The answer to a request's question for one roll.

use indexmap::IndexSet;

use super::asking::{Asking, Aspect};
use super::wanted;
use super::{FEWEST_TALLIED, FieldValue, Finding, List, Question, ReportedTable, View};
use crate::ask::Roll;
use crate::ask::choose::Weighing;
use crate::ask::outcomes::quoted;
use crate::context::Precision;
use crate::error::{Error, Result};
use crate::number::{Chance, Fraction, Total};
use crate::remedy::Remedy;
use crate::table::{Distribution, Outcome, Threshold};

const UNPROVEN_STEP: &str =
    "the total is not proven: its chance equals the one asked for as far as it is known";
const UNPROVEN_TIE: &str = "the tie is not proven: these chances agree as far as they are known";
const NO_ORDER: &str = "these outcomes cannot be ranked, so each is shown with its own chance";

/// The nanoseconds and bytes of one random roll, apart from its dice and its detail.
const ROLL_COST: (u64, u64) = (200, 168);

impl Asking<'_> {
    /// A sample can answer what is too large to solve, unless it too needs a strategy.
    pub(super) fn offer_sample(&self, error: Error, roll: &Roll) -> Error {
        let is_too_large = matches!(error.code(), "time-limit" | "memory-limit" | "limit");
        if !is_too_large
            || self.request.sampling.is_some()
            || self.request.precision == Precision::Exact
            || !self.request.question.can_be_sampled()
            || error.remedies().contains(&Remedy::Sample)
            || roll.has_choices()
        {
            return error;
        }
        error.or(Remedy::Sample)
    }

    pub(super) fn ask(&mut self, roll: &Roll, aspect: Aspect<'_>) -> Result<Finding> {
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
                let Weighing { options, field, is_yes_or_no } =
                    roll.weigh_options(precision, ctx)?;
                Finding { list: List::Options(options), field, is_yes_or_no, ..Finding::default() }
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
            // A record whose fields are all 0 is the number 0.
            if wanted::outcome(text, roll, &[])?.is_some_and(|it| it == 0) {
                return self.chance(roll, Some(Total::ZERO), Some(Total::ZERO), prime);
            }
            self.misses.push(wanted::ONLY_NUMBERS.into());
            return self.stated(Chance::exact(Fraction::ZERO), prime);
        };
        let may_occur = |it: &Outcome| rows.beyond().is_some() || rows.get(it.clone()).is_some();
        let found = wanted::outcome(text, roll, rows.fields())?.filter(may_occur);
        if found.is_none() {
            self.misses.push(format!("this roll gives only {}", quoted(&rows)));
        }
        self.stated(found.map_or(Chance::exact(Fraction::ZERO), |it| rows.chance_of(it)), prime)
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
