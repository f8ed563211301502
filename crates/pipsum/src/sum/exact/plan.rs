//! The choice among the exact methods, in whole numbers and modulo a prime.

use dashu_int::UBig;

use super::exclusion::{BinomialSource, Finish};
use super::exclusion_cost::layouts;
use super::residues::PrimePower;
use super::{
    CountMethod, NumberSystem, SignedCounts, WaysToRoll, denominator_cost, digits, recurrence_cost,
};
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::Fraction;
use crate::sum::costs::{cheapest, in_turn};
use crate::sum::pile::Event;

/// With more kinds of dice, costing their tables takes longer than a float chance does.
const MOST_GLANCED_GROUPS: usize = 12;

/// The nanoseconds that planning one count takes, for each kind of die.
const PLANNING: u64 = 2000;

/// Which methods a plan considers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Considered {
    All,
    /// None that puts fair dice into a table.
    NoTables,
}

/// The cheapest way to one exact chance.
#[derive(Debug)]
pub(crate) struct ExactPlan<'a> {
    pub(crate) event: Event<'a>,
    pub(crate) terms: SignedCounts<'a>,
    /// One for each count of the terms; `None` to read the table instead.
    pub(crate) methods: Option<Vec<CountMethod>>,
    pub(crate) cost: Cost,
}

impl<'a> ExactPlan<'a> {
    pub(crate) fn new(event: Event<'a>, ctx: &Context) -> Result<Self> {
        Self::among(event, Considered::All, ctx)
    }

    /// For a caller that would as soon have a float.
    pub(crate) fn at_a_glance(event: Event<'a>, ctx: &Context) -> Result<Self> {
        let is_quick =
            event.pile.groups.len() <= MOST_GLANCED_GROUPS || event.pile.has_exact_table();
        Self::among(event, if is_quick { Considered::All } else { Considered::NoTables }, ctx)
    }

    fn among(event: Event<'a>, scope: Considered, ctx: &Context) -> Result<Self> {
        let (terms, pile) = (SignedCounts::of(event, ctx)?, event.pile);
        ctx.tick(PLANNING * (terms.counts.len() * pile.groups.len()) as u64)?;
        let (methods, cost) = if !pile.is_exact() {
            (None, Cost::IMPOSSIBLE)
        } else if terms.counts.is_empty() {
            (Some(Vec::new()), Cost::default())
        } else {
            let (methods, cost) = best_methods(&terms, NumberSystem::Whole, scope, ctx);
            let counted = (Some(methods), cost + denominator_cost(pile));
            let table =
                if scope == Considered::All { pile.table_cost(true) } else { Cost::IMPOSSIBLE };
            cheapest([counted, (None, table)], ctx.memory_left())
                .unwrap_or((None, Cost::IMPOSSIBLE))
        };
        Ok(Self { event, terms, methods, cost })
    }

    /// The caller has admitted the cost.
    pub(crate) fn run(&self, ctx: &Context) -> Result<Fraction> {
        let pile = self.event.pile;
        if self.terms.counts.is_empty() {
            return Ok(Fraction::from_ratio(self.terms.known.clone()));
        }
        let whole = pile.whole(ctx)?;
        pile.reduced(self.ways(&whole, ctx)?, whole, ctx)
    }

    /// The chance times `whole`, the number of all rolls.
    pub(crate) fn ways(&self, whole: &UBig, ctx: &Context) -> Result<UBig> {
        let Event { pile, low, high } = self.event;
        let Some(methods) = &self.methods else {
            let table = pile.table(true, ctx)?;
            let ways = table.count_of(table.positions(Some(low as i64), Some(high as i64)), ctx)?;
            let own = table.whole::<UBig>()?;
            return Ok(if own == *whole { ways } else { ways * whole / own });
        };
        self.terms.ways(methods, whole, ctx)
    }

    pub(crate) fn name(&self) -> String {
        self.methods.as_deref().map_or_else(|| "the whole table".into(), names)
    }
}

pub(crate) fn names(methods: &[CountMethod]) -> String {
    let name = |method: &CountMethod| match method {
        CountMethod::Recurrence => "a recurrence from the nearer end".to_owned(),
        CountMethod::Digits { .. } => "one digit of the total at a time".to_owned(),
        CountMethod::Exclusion(layout) => {
            let finish = match layout.finish {
                Finish::Each(_, BinomialSource::Stepped) => "each term from the one before",
                Finish::Each(_, BinomialSource::Fresh) => "term by term",
                Finish::Each(_, BinomialSource::Tabled) => "on a table of factorials",
                Finish::Meet(_) => "meeting in the middle",
            };
            let rest = if layout.rest.is_empty() { "" } else { ", with a table of the other dice" };
            format!("inclusion and exclusion, {finish}{rest}")
        }
    };
    let mut names: Vec<_> = methods.iter().map(name).collect();
    names.dedup();
    if names.is_empty() { "a closed form".into() } else { names.join("; and ") }
}

pub(super) fn best_methods(
    terms: &SignedCounts,
    arithmetic: NumberSystem,
    scope: Considered,
    ctx: &Context,
) -> (Vec<CountMethod>, Cost) {
    let (mut methods, mut total) = (Vec::new(), Cost::default());
    for (count, _) in &terms.counts {
        let best = cheapest(options(*count, arithmetic, scope), ctx.memory_left());
        let (method, cost) = best.unwrap_or((CountMethod::Recurrence, Cost::IMPOSSIBLE));
        methods.push(method);
        total = in_turn(total, cost);
    }
    (methods, total)
}

/// Every method that applies, with its cost.
pub(crate) fn options(
    count: WaysToRoll,
    arithmetic: NumberSystem,
    scope: Considered,
) -> Vec<(CountMethod, Cost)> {
    let mut options = layouts(count, arithmetic, scope);
    if let Some(cost) = recurrence_cost(count.pile, count.target, arithmetic) {
        options.push((CountMethod::Recurrence, cost));
    }
    if let NumberSystem::Modulo(PrimePower { prime, modulus }) = arithmetic
        && prime == modulus
    {
        options.push((CountMethod::Digits { prime }, digits::cost(count, prime)));
    }
    options
}
