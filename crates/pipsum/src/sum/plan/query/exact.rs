//! What the exact methods cost, in whole numbers and modulo a prime.

use dashu_int::UBig;

use super::exclusion::layouts;
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::Fraction;
use crate::sum::query::exact::{Binomials, Count, Finish, Method, Residues, Terms};
use crate::sum::query::pile::{Event, Pile, custom_table};
use crate::sum::{Group, Shape};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Whole,
    Residues(Residues),
}

impl Arithmetic {
    /// The 64-bit words of a number that has this many bits in full.
    pub(super) fn words(self, bits: f64) -> f64 {
        if self == Self::Whole { bits / 64.0 + 1.0 } else { 1.0 }
    }

    /// Whether every number from 1 to `top` can be divided by.
    pub(super) fn divides_up_to(self, top: u128) -> bool {
        !matches!(self, Self::Residues(Residues { prime, .. }) if u128::from(prime) <= top)
    }
}

/// Which methods a plan considers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    All,
    /// None that puts fair dice into a table.
    NoTables,
}

/// The nanoseconds for a product of two numbers of this many words each.
pub(crate) fn multiplication(words: f64) -> f64 {
    20.0 + (words * words).min(6.0 * words * words.sqrt()).min(60.0 * words * (words + 2.0).log2())
}

/// The cheapest way to one exact chance.
#[derive(Debug)]
pub(crate) struct ExactPlan<'a> {
    pub(crate) event: Event<'a>,
    pub(crate) terms: Terms<'a>,
    /// One for each count of the terms; `None` to read the table instead.
    pub(crate) methods: Option<Vec<Method>>,
    pub(crate) cost: Cost,
}

impl<'a> ExactPlan<'a> {
    pub(crate) fn new(event: Event<'a>, ctx: &Context) -> Result<Self> {
        Self::among(event, Scope::All, ctx)
    }

    /// For a caller that would as soon have a float. With many kinds of dice, costing their tables
    /// would take longer than the float does.
    pub(crate) fn at_a_glance(event: Event<'a>, ctx: &Context) -> Result<Self> {
        let is_quick = event.pile.groups.len() <= 12 || event.pile.has_exact_table();
        Self::among(event, if is_quick { Scope::All } else { Scope::NoTables }, ctx)
    }

    fn among(event: Event<'a>, scope: Scope, ctx: &Context) -> Result<Self> {
        let (terms, pile) = (Terms::of(event, ctx)?, event.pile);
        let (methods, cost) = if !pile.is_exact() {
            (None, Cost::IMPOSSIBLE)
        } else if terms.counts.is_empty() {
            (Some(Vec::new()), Cost::default())
        } else {
            let (methods, cost) = best_methods(&terms, Arithmetic::Whole, scope, ctx);
            let counted = (Some(methods), cost + denominator_cost(pile));
            let table = if scope == Scope::All { pile.table_cost(true) } else { Cost::IMPOSSIBLE };
            cheapest([counted, (None, table)], ctx).unwrap_or((None, Cost::IMPOSSIBLE))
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

pub(crate) fn names(methods: &[Method]) -> String {
    let name = |method: &Method| match method {
        Method::Recurrence => "a recurrence from the nearer end".to_owned(),
        Method::Digits { .. } => "one digit of the total at a time".to_owned(),
        Method::Exclusion(layout) => {
            let finish = match layout.finish {
                Finish::Each(_, Binomials::Stepped) => "each term from the one before",
                Finish::Each(_, Binomials::Fresh) => "term by term",
                Finish::Each(_, Binomials::Tabled) => "on a table of factorials",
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

/// The quickest of the options that fit in memory, or else the smallest.
pub(crate) fn cheapest<T>(
    options: impl IntoIterator<Item = (T, Cost)>,
    ctx: &Context,
) -> Option<(T, Cost)> {
    let room = ctx.memory_left() as f64;
    let rank = |cost: &Cost| (cost.bytes.max(room), cost.seconds);
    options.into_iter().min_by(|a, b| {
        let (a, b) = (rank(&a.1), rank(&b.1));
        a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))
    })
}

/// Working out the number of all rolls, and cancelling against it.
pub(crate) fn denominator_cost(pile: &Pile) -> Cost {
    let (words, groups) = (pile.bits() / 64.0, pile.groups.len() as f64);
    let nanoseconds = multiplication(words / 2.0) * (1.5 + groups.log2().max(0.0));
    Cost::new(nanoseconds + groups * (200.0 + 6.0 * words), 64.0 * words)
}

pub(super) fn best_methods(
    terms: &Terms,
    arithmetic: Arithmetic,
    scope: Scope,
    ctx: &Context,
) -> (Vec<Method>, Cost) {
    let (mut methods, mut total) = (Vec::new(), Cost::default());
    for (count, _) in &terms.counts {
        let best = cheapest(options(*count, arithmetic, scope), ctx);
        let (method, cost) = best.unwrap_or((Method::Recurrence, Cost::IMPOSSIBLE));
        methods.push(method);
        total = Cost { seconds: total.seconds + cost.seconds, bytes: total.bytes.max(cost.bytes) };
    }
    (methods, total)
}

/// Every method that applies, with its cost.
pub(crate) fn options(count: Count, arithmetic: Arithmetic, scope: Scope) -> Vec<(Method, Cost)> {
    let mut options = layouts(count, arithmetic, scope);
    if let Some(cost) = recurrence_cost(count.pile, count.target, arithmetic) {
        options.push((Method::Recurrence, cost));
    }
    if let Arithmetic::Residues(Residues { prime, modulus }) = arithmetic
        && prime == modulus
    {
        options.push((Method::Digits { prime }, digits_cost(count, prime)));
    }
    options
}

pub(crate) fn recurrence_cost(pile: &Pile, last: u128, arithmetic: Arithmetic) -> Option<Cost> {
    let (mut products, mut held) = (1.0, 2.0);
    for Group { die, .. } in &pile.groups {
        let width = u128::from(die.span()) + u128::from(die.step);
        if let (Arithmetic::Residues(Residues { prime, .. }), Some(table)) =
            (arithmetic, custom_table(die))
            && table.rows::<UBig>().ok()?.next()?.1 % prime == 0
        {
            return None;
        }
        products += match &die.shape {
            Shape::Uniform(_) => 1.0,
            Shape::Custom(table) => 2.0 * table.len() as f64 * (table.words() as f64).sqrt(),
        };
        let unused = width > last && matches!(die.shape, Shape::Uniform(_));
        held += (if unused { 0 } else { width.min(last) } + last.min(die.step.into())) as f64;
    }
    let words = arithmetic.words(pile.bits());
    let each = if arithmetic == Arithmetic::Whole { 50.0 + 2.0 * words } else { 12.0 };
    let cost =
        Cost::new(1000.0 + last as f64 * (products + 2.0) * each, held * (8.0 * words + 24.0));
    arithmetic.divides_up_to(last).then_some(cost)
}

fn digits_cost(count: Count, prime: u64) -> Cost {
    let (groups, mut cost) = (&count.pile.groups, Cost::default());
    let carried: f64 = groups.iter().map(|group| group.die.span() as f64).sum();
    let (mut target, mut unit) = (count.target, 1u128);
    while target > 0 {
        let digit = |group: &Group| (u128::from(group.count) / unit % u128::from(prime)) as f64;
        let span: f64 = groups.iter().map(|group| digit(group) * group.die.span() as f64).sum();
        let length = (span + carried).min(target as f64) + 1.0;
        let words = length * (2.0 * (prime as f64).log2() + length.log2() + 8.0) / 64.0;
        let bits: f64 = groups.iter().map(|group| (digit(group) + 1.0).log2()).sum();
        let full = (span / length + 1.0).log2() * 2.0 + 3.0 * groups.len() as f64;
        let nanoseconds = full * (multiplication(words) + 60.0 * length) + 600.0 * bits;
        cost = Cost {
            seconds: cost.seconds + 1e-9 * nanoseconds,
            bytes: cost.bytes.max(128.0 * words),
        };
        (target, unit) = (target / u128::from(prime), unit.saturating_mul(prime.into()));
    }
    cost + Cost::new(5000.0, 0.0)
}
