//! The questions that can be asked about a roll.
//!
//! A finite roll is asked once. An endless one is asked with a reach that doubles until what is
//! out of reach cannot change the answer, or changes it by too little to see.

mod arithmetic;
mod chance;
mod choose;
mod estimate;
mod extremes;
mod figures;
mod game;
mod histogram;
mod modes;
mod option;
mod outcomes;
mod quantile;
pub(crate) mod request;
mod roll;
mod roller;
mod sample;
mod solving;
mod stats;
mod strategy;
mod table;
#[cfg(test)]
mod tests;
mod weights;

pub use choose::WeighedOption;
pub use estimate::Estimate;
pub use game::{Game, GameEntry};
pub use option::ChoiceOption;
pub use roll::Roll;
pub use roller::{Rolled, Roller};
pub use sample::Sample;
pub use strategy::{ChoiceRow, ChoiceTable};

use crate::context::{Context, Occasion, Precision};
use crate::error::{Error, Result};
use crate::model::{Expr, ExprKind};
use crate::number::{Chance, Float, Mass, Total};
use crate::quantity::{Engine, Odds, Quantity, Range, list};

/// Four explosions of a d6, which settle most questions that people ask.
const FIRST_REACH: u64 = 24;

/// However large the numbers in a formula, a reach of this is far enough to settle for bounds, or to
/// refuse fractions.
const THOROUGH: f64 = 4096.0;
const THOROUGH_FOR_FRACTIONS: f64 = 65536.0;

/// An endless table stops where no more than this share of it lies beyond.
const LEFT_OUT: f64 = 1e-12;

/// Slack this small, as a share of a chance, is lost in the rounding of a double.
const NEGLIGIBLE: f64 = 1e-16;

/// Where nothing is known to be possible, slack this small ends the search.
const VANISHING: f64 = 1e-30;

/// One attempt at a question.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    engine: Engine<'a>,
    value: &'a Quantity,
    /// The reach is well past every number in the formula, so going further is unlikely to turn
    /// bounds into an exact answer.
    thorough: bool,
    /// The attempts so far have taken a noticeable time.
    is_dear: bool,
    /// The range of the rows that the attempt before listed.
    earlier: Option<Range>,
}

impl Roll {
    fn engine<'a>(&self, precision: Precision, ctx: &'a Context) -> Engine<'a> {
        Engine { ctx, precision, reach: FIRST_REACH, tuning: self.1 }
    }

    /// Asks until `question` gives an answer. `numbers` are those that the question mentions.
    fn ask<T>(
        &self,
        numbers: &[Option<Total>],
        precision: Precision,
        ctx: &Context,
        question: impl FnMut(Attempt) -> Result<Option<T>>,
    ) -> Result<T> {
        let build = |engine: Engine| self.total(engine);
        ask(
            build,
            || largest_number(self.program().roots(), numbers),
            self.engine(precision, ctx),
            question,
        )
    }
}

fn ask<T>(
    build: impl Fn(Engine) -> Result<Quantity>,
    largest_number: impl Fn() -> f64,
    first: Engine,
    question: impl FnMut(Attempt) -> Result<Option<T>>,
) -> Result<T> {
    let started = first.ctx.seconds_worked();
    ask_on((build(first)?, started), build, largest_number, first, question)
}

/// The same for a total that has been built at the first reach, with the work done before that.
fn ask_on<T>(
    (mut value, started): (Quantity, f64),
    build: impl Fn(Engine) -> Result<Quantity>,
    largest_number: impl Fn() -> f64,
    first: Engine,
    mut question: impl FnMut(Attempt) -> Result<Option<T>>,
) -> Result<T> {
    let enough =
        if value.is_finite() { 0.0 } else { thorough_reach(largest_number(), first.precision) };
    let mut earlier = None;
    until_settled(first, |engine| {
        if engine.reach > first.reach && value.is_partial() {
            value = build(engine)?;
        }
        let thorough = engine.reach as f64 >= enough;
        let is_dear = engine.ctx.seconds_worked() - started > Occasion::Once.allowance();
        let answer = question(Attempt { engine, value: &value, thorough, is_dear, earlier })?;
        if answer.is_none() {
            earlier = list::if_known(engine, &value).and_then(|listing| listing.listed_range());
        }
        Ok(answer)
    })
}

fn thorough_reach(largest_number: f64, precision: Precision) -> f64 {
    let most = if precision == Precision::Exact { THOROUGH_FOR_FRACTIONS } else { THOROUGH };
    (2.0 * largest_number).clamp(2.0 * FIRST_REACH as f64, most)
}

/// Doubles the reach until `attempt` gives an answer.
fn until_settled<T>(
    mut engine: Engine,
    mut attempt: impl FnMut(Engine) -> Result<Option<T>>,
) -> Result<T> {
    loop {
        if let Some(answer) = attempt(engine)? {
            return Ok(answer);
        }
        engine.ctx.poll()?;
        let reach = engine.reach.checked_mul(2).ok_or_else(|| {
            Error::limit("the endless part of this roll could not be narrowed down")
                .with_help("cap the exploding dice, as in `min(d6!, 100)`")
        })?;
        engine.ctx.explain(|| format!("not settled yet: following the endless part up to {reach}"));
        engine = engine.with_reach(reach);
    }
}

fn largest_number<'a>(exprs: impl Iterator<Item = &'a Expr>, numbers: &[Option<Total>]) -> f64 {
    let size = |total: &Total| total.to_f64().abs();
    let (mut largest, mut pending) =
        (numbers.iter().flatten().map(size).fold(0.0, f64::max), exprs.collect::<Vec<_>>());
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Number(total) => largest = largest.max(size(total)),
            _ => pending.extend(expr.children()),
        }
    }
    largest
}

fn only_bounded() -> Error {
    Error::not_exact("this draws on an endless tail, so finite work can only bound the answer")
        .with_help("ask without exact fractions, for bounds within 1e-12")
}

impl Attempt<'_> {
    fn wants_fractions(&self) -> bool {
        self.engine.precision == Precision::Exact
    }

    /// Whether a longer reach would build the whole roll anew, and at best trade bounds for floats.
    fn is_dear_and_rounded(&self, is_exact: bool) -> bool {
        !is_exact && self.value.is_partial() && self.is_dear
    }

    /// A chance in the precision that was asked for.
    fn chance_of(&self, mass: Mass) -> Result<Chance> {
        match mass {
            Mass::Exact(exact) if self.engine.precision != Precision::Float => {
                Ok(Chance::exact(exact))
            }
            _ if self.wants_fractions() => Err(only_bounded()),
            mass => Ok(Chance::float(mass.to_float())),
        }
    }

    /// The chance, unless a longer reach should narrow it first.
    fn settled(&self, odds: Odds) -> Result<Option<Chance>> {
        if odds.slack.is_zero() {
            return self.chance_of(odds.sure).map(Some);
        }
        let is_exact = matches!(odds.sure, Mass::Exact(_));
        let (sure, slack) = (odds.sure.to_float(), odds.slack.to_float());
        let hopeless = sure.is_zero() && slack < Float::new(VANISHING);
        let is_final = self.thorough || !sure.is_zero() && self.is_dear_and_rounded(is_exact);
        if !is_final || (slack > sure * Float::new(NEGLIGIBLE) && !hopeless) {
            return Ok(None);
        }
        if self.wants_fractions() {
            return Err(only_bounded());
        }
        Ok(Some(Chance::at_least(sure, slack)))
    }
}
