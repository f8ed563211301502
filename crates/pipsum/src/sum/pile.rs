//! The dice of a question, counted from their lowest total in units of their common step.

use std::cell::{Cell, OnceCell};

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::float::ball::Ball;
use super::float::series::{PowerSeries, SeriesDice, WeightedFace};
use crate::context::{Context, Cost, Precision, Reservation};
use crate::error::{Error, Result};
use crate::number::{Float, gcd};
use crate::sum::{DiceGroup, Die, Shape, Sum};
use crate::table::Table;

/// Dice whose totals run from 0 to `span`. Unlike a [`Sum`]'s, they may pass 64 bits, as those of
/// a difference do. It keeps what it works out, for a search that asks about it many times.
#[derive(Debug, Default)]
pub(crate) struct Pile {
    pub(crate) groups: Vec<DiceGroup>,
    pub(crate) span: i128,
    mirror: OnceCell<Box<Pile>>,
    series: OnceCell<(PowerSeries, Reservation)>,
    /// In floats, and exact.
    tables: [OnceCell<Table>; 2],
    explained: Cell<bool>,
}

/// Some of the totals of a pile: `0 <= low <= high <= span`, or none if `low > high`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Event<'a> {
    pub(crate) pile: &'a Pile,
    pub(crate) low: i128,
    pub(crate) high: i128,
}

/// How the totals of a roll map to those of its pile: `total = origin + step * place`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spacing {
    origin: i128,
    step: i128,
}

impl Spacing {
    pub(super) fn total(self, place: i128) -> i64 {
        self.wide_total(place) as i64
    }

    pub(super) fn wide_total(self, place: i128) -> i128 {
        self.origin + self.step * place
    }

    pub(super) fn event(self, pile: &Pile, low: Option<i64>, high: Option<i64>) -> Event<'_> {
        let above = |total: i64| i128::from(total) - self.origin;
        pile.between(
            low.map_or(0, |low| (above(low) + self.step - 1).div_euclid(self.step)),
            high.map_or(pile.span, |high| above(high).div_euclid(self.step)),
        )
    }
}

impl Pile {
    pub(crate) fn new(groups: Vec<DiceGroup>) -> Self {
        let span =
            groups.iter().map(|group| i128::from(group.count) * i128::from(group.die.span()));
        Self { span: span.sum(), groups, ..Self::default() }
    }

    pub(super) fn on_grid(mut groups: Vec<DiceGroup>, origin: i128) -> (Self, Spacing) {
        let step = groups.iter().fold(0, |step, group| gcd(step, group.die.step)).max(1);
        groups.iter_mut().for_each(|group| group.die.step /= step);
        (Self::new(groups), Spacing { origin, step: step.into() })
    }

    pub(super) fn of(sum: &Sum) -> (Self, Spacing) {
        Self::on_grid(sum.groups().to_vec(), sum.min().into())
    }

    /// The pile of one sum minus another.
    pub(super) fn of_difference(sum: &Sum, other: &Sum) -> Result<(Self, Spacing)> {
        let mut groups = sum.groups().to_vec();
        let places: FxHashMap<_, _> =
            sum.groups().iter().map(|group| &group.die).zip(0..).collect();
        for group in other.groups() {
            let die = group.die.reflected()?;
            match places.get(&die).and_then(|&at: &usize| groups.get_mut(at)) {
                Some(known) if known.count.checked_add(group.count).is_some() => {
                    known.count += group.count
                }
                _ => groups.push(DiceGroup { count: group.count, die }),
            }
        }
        Ok(Self::on_grid(groups, i128::from(sum.min()) - i128::from(other.max())))
    }

    pub(crate) fn between(&self, low: i128, high: i128) -> Event<'_> {
        Event { pile: self, low: low.max(0), high: high.min(self.span) }
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.groups.iter().all(|group| group.die.is_exact())
    }

    pub(crate) fn require_exact(&self) -> Result<()> {
        if self.is_exact() { Ok(()) } else { Err(Error::only_in_floats()) }
    }

    /// The base-2 logarithm of the number of ways to roll the dice.
    pub(crate) fn bits(&self) -> f64 {
        self.groups.iter().map(DiceGroup::bits).sum()
    }

    /// The same dice, counted down from their highest total.
    pub(crate) fn mirror(&self) -> Result<&Self> {
        if self.groups.iter().all(|group| group.die.is_fair()) {
            return Ok(self);
        }
        let reflect =
            |group: &DiceGroup| Ok(DiceGroup { count: group.count, die: group.die.reflected()? });
        let make =
            || Ok(Box::new(Self::new(self.groups.iter().map(reflect).collect::<Result<_>>()?)));
        cached(&self.mirror, make).map(|mirror| &**mirror)
    }

    /// Whether the mirror image has the same dice.
    pub(crate) fn is_symmetric(&self) -> Result<bool> {
        let mut excess: FxHashMap<&Die, i128> = FxHashMap::default();
        for (mine, mirrored) in self.groups.iter().zip(&self.mirror()?.groups) {
            if mine != mirrored {
                *excess.entry(&mine.die).or_default() += i128::from(mine.count);
                *excess.entry(&mirrored.die).or_default() -= i128::from(mine.count);
            }
        }
        Ok(excess.values().all(|&excess| excess == 0))
    }

    /// Whether every total is known to be possible.
    pub(super) fn is_gapless(&self) -> bool {
        self.fills_gaps(|group| widest_gap(&group.die))
    }

    /// Whether the totals are possible but for a few near the ends. Enough dice of one kind fill
    /// their own gaps.
    pub(crate) fn is_dense(&self) -> bool {
        self.fills_gaps(
            |DiceGroup { count, die }| if *count >= die.shape.top() { 1 } else { widest_gap(die) },
        )
    }

    /// Whether the finer dice always span the gap, in steps, of the next coarser.
    fn fills_gaps(&self, gap: impl Fn(&DiceGroup) -> u64) -> bool {
        let gap_and_reach = |group: &DiceGroup| {
            let reach = u128::from(group.count) * u128::from(group.die.span());
            (u128::from(gap(group) * group.die.step), reach)
        };
        let mut dice: Vec<_> = self.groups.iter().map(gap_and_reach).collect();
        dice.sort();
        let fill = |filled: u128, (gap, reach)| (gap <= filled + 1).then_some(filled + reach);
        dice.into_iter().try_fold(0, fill).is_some()
    }

    /// The sides of the one fair die of step 1 that is widest, and the other dice.
    pub(super) fn without_widest(&self) -> Option<(i128, Self)> {
        let (at, group) =
            self.groups.iter().enumerate().max_by_key(|(_, group)| group.die.span())?;
        let (1, 1, &Shape::Uniform(sides)) = (group.count, group.die.step, &group.die.shape) else {
            return None;
        };
        let others = [&self.groups[..at], &self.groups[at + 1..]].concat();
        Some((sides.into(), Self::new(others)))
    }

    /// The generating function of the chances.
    pub(crate) fn series(&self, ctx: &Context) -> Result<&PowerSeries> {
        let make = || {
            let mut memory = ctx.reserve(0)?;
            let dice = self.groups.iter().map(|group| dice_of(group, &mut memory, ctx));
            let dice = dice.collect::<Result<_>>()?;
            let mut series = PowerSeries::new(Ball::ONE, dice, 0, 0);
            series.scale = &Ball::ONE / &series.mass();
            Ok((series, memory))
        };
        cached(&self.series, make).map(|(series, _)| series)
    }

    /// What [`table`](Self::table) takes, and reading it once.
    pub(crate) fn table_cost(&self, exact: bool) -> Cost {
        match (self.tables[usize::from(exact)].get(), self.sum()) {
            (Some(table), _) => Cost::new((table.len() as u64 * (2 + table.words())) as f64, 0.0),
            (None, Ok(sum)) => sum.table_cost(exact),
            (None, Err(_)) => Cost::IMPOSSIBLE,
        }
    }

    pub(crate) fn has_exact_table(&self) -> bool {
        self.tables[1].get().is_some()
    }

    /// An upper bound on the number of possible totals.
    pub(crate) fn row_bound(&self) -> f64 {
        self.sum().map_or(self.span as f64 + 1.0, |sum| sum.row_bound() as f64)
    }

    pub(crate) fn table(&self, exact: bool, ctx: &Context) -> Result<&Table> {
        let precision = if exact { Precision::Exact } else { Precision::Float };
        cached(&self.tables[usize::from(exact)], || match self.groups[..] {
            [] if exact => Ok(Table::certain(0)),
            _ => self.sum()?.table(precision, ctx),
        })
    }

    fn sum(&self) -> Result<Sum> {
        if self.span > i64::MAX.into() {
            return Err(Error::overflow());
        }
        Sum::from_groups(0, self.groups.iter().cloned())
    }

    /// Explains only the first choice that is made about these dice, since a search makes dozens.
    pub(crate) fn explain(&self, ctx: &Context, line: impl FnOnce() -> String) {
        if !self.explained.replace(true) {
            ctx.explain(line);
        }
    }
}

impl Event<'_> {
    /// The series whose coefficient is the chance of the event, which must not be empty.
    pub(crate) fn series(&self, ctx: &Context) -> Result<PowerSeries> {
        let mut series = self.pile.series(ctx)?.clone();
        series.dice.push(SeriesDice::even(1, (self.high - self.low + 1) as u128, 1));
        series.target = self.high;
        Ok(series)
    }
}

/// The coarse dice and the fine, if some together span less than the common step of the others.
pub(crate) fn separate_scales(groups: &[DiceGroup]) -> Option<[Vec<DiceGroup>; 2]> {
    let mut coarse = groups.to_vec();
    coarse.sort_by_key(|group| std::cmp::Reverse(group.die.step));
    let (mut step, mut fine_span) =
        (0, groups.iter().map(|group| u128::from(group.span())).sum::<u128>());
    let last = coarse.iter().position(|group| {
        (step, fine_span) = (gcd(step, group.die.step), fine_span - u128::from(group.span()));
        0 < fine_span && fine_span < step.into()
    })?;
    let fine = coarse.split_off(last + 1);
    Some([coarse, fine])
}

fn widest_gap(die: &Die) -> u64 {
    let gap = die.listed().and_then(|table| {
        let totals = table.possible().map(|at| table.total(at));
        totals.clone().zip(totals.skip(1)).map(|(a, b)| b.abs_diff(a)).max()
    });
    gap.unwrap_or(1)
}

fn dice_of(group: &DiceGroup, memory: &mut Reservation, ctx: &Context) -> Result<SeriesDice> {
    let (count, step) = (group.count.into(), group.die.step.into());
    let table = match &group.die.shape {
        &Shape::Uniform(sides) => return Ok(SeriesDice::even(count, sides.into(), step)),
        Shape::Custom(table) => table,
    };
    // The methods hold a few copies of the faces at a time.
    memory.grow(512 * table.len() as u64)?;
    ctx.tick(300 * table.len() as u64)?;
    let face = |total: i64, weight: Ball| WeightedFace::new(total.unsigned_abs().into(), weight);
    let faces = if table.is_exact() {
        table.rows::<UBig>()?.map(|(total, count)| face(total, Ball::whole(count))).collect()
    } else {
        table.rows::<Float>()?.map(|(total, chance)| face(total, chance.into())).collect()
    };
    Ok(SeriesDice::weighted(count, faces, step))
}

fn cached<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
