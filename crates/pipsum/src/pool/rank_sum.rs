//! The total of chosen ranks of a sorted pool, by the cheapest method that applies.

use dashu_int::UBig;

use super::any_ranks::AnyRanks;
use super::budget::Storage;
use super::kind::{Kind, depths};
use super::method::{announce, bits_of, storage_for, weights_of};
use super::middle::Middle;
use super::poly::{EVERYTHING, SPILLED, Stored, Window};
use super::ranks::{RankRun, Ranks};
use super::threshold::{BestOfManyKinds, BestOfOneKind};
use super::uniform::BestOfFair;
use crate::context::{Context, Cost, Occasion, Precision};
use crate::error::{Error, Result};
use crate::number::{Float, choices, gcd};
use crate::sum::Sum;
use crate::table::Table;

/// Counts that take less than this are used without weighing them against floats or the limits.
const QUICK_SECONDS: f64 = 1e-3;

/// Rolls every group of `(count, die)`, sorts all the dice from highest to lowest, and adds up
/// each face times the multiplier of its rank. Ranks past the end of `runs` count for nothing.
/// Each die's rows must add up to 1.
pub(crate) fn rank_sum(
    groups: &[(u64, &Table)],
    runs: &[RankRun],
    precision: Precision,
    ctx: &Context,
) -> Result<Table> {
    let table = rank_sum_up_to(groups, runs, None, precision, ctx)?;
    if precision == Precision::Float { table.to_float(ctx) } else { Ok(table) }
}

/// As [`rank_sum`], but the totals above `last` may be left out of an exact table, and may be
/// gathered into one row of a table of floats. The caller must be able to tell which, so counts are
/// not rounded even where floats were asked for.
pub(crate) fn rank_sum_up_to(
    groups: &[(u64, &Table)],
    runs: &[RankRun],
    last: Option<i64>,
    precision: Precision,
    ctx: &Context,
) -> Result<Table> {
    let groups: Vec<_> = groups.iter().copied().filter(|&(count, _)| count > 0).collect();
    if groups.iter().any(|(_, die)| die.is_empty()) {
        return Ok(Table::empty());
    }
    let size = groups.iter().try_fold(0u64, |size, (count, _)| size.checked_add(*count));
    let size = size.ok_or_else(|| Error::limit("a pool cannot hold more than 2^64 dice"))?;
    let ranks = Ranks::new(runs.iter().copied(), size);
    Ok(match ranks.runs() {
        [] => Table::certain(0),
        [all] => {
            let scaled =
                |&(n, die): &(u64, &Table)| Sum::custom(n, die, ctx)?.scaled(all.multiplier);
            Sum::of(groups.iter().map(scaled).collect::<Result<_>>()?)?.table(precision, ctx)?
        }
        _ => {
            let problem = RankedPool::new(groups, ranks)?.up_to(last);
            let (method, exact, cost) = problem.plan(precision, ctx);
            let help = "keep fewer or smaller dice";
            announce(
                format_args!("pool of {size} dice: {}", method.name()),
                exact,
                cost,
                help,
                ctx,
            )?;
            problem.solve(method, exact, ctx)?
        }
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kernel {
    ClosedForm,
    OneKind,
    ManyKinds,
    Middle,
    Walk,
}

impl Kernel {
    pub(super) const ALL: [Self; 5] =
        [Self::Walk, Self::ClosedForm, Self::OneKind, Self::ManyKinds, Self::Middle];

    fn name(self) -> &'static str {
        match self {
            Self::ClosedForm => "the closed form for fair dice",
            Self::OneKind => "Horner's rule for each face of the last die kept",
            Self::ManyKinds => "one die at a time for each face of the last die kept",
            Self::Middle => "Horner's rule for each pair of outermost faces kept",
            Self::Walk => "a walk over the faces",
        }
    }
}

/// A pool, seen from the end at which fewer dice decide the total. The methods find the
/// *shortfall* `Σ multiplier * depth`, and the total is `base + scale * shortfall`.
pub(super) struct RankedPool<'a> {
    groups: Vec<(u64, &'a Table)>,
    ranks: Ranks,
    from_top: bool,
    best: i64,
    step: u64,
    deepest: u64,
    base: i128,
    scale: i128,
    /// The shortfalls that are wanted.
    window: Window,
}

impl<'a> RankedPool<'a> {
    pub(super) fn new(groups: Vec<(u64, &'a Table)>, ranks: Ranks) -> Result<Self> {
        let ranges = || groups.iter().filter_map(|(_, die)| die.range());
        let low = ranges().map(|range| range.0).min().unwrap_or(0);
        let high = ranges().map(|range| range.1).max().unwrap_or(0);
        let steps = groups.iter().map(|(_, die)| gcd(die.step(), die.total(0).abs_diff(low)));
        let step = steps.fold(0, gcd).max(1);
        let from_top = ranks.deciding() <= ranks.reversed().deciding();
        let (ranks, best) = if from_top { (ranks, high) } else { (ranks.reversed(), low) };
        let base = ranks.sum_of_best(u64::MAX).checked_mul(best.into());
        let (ranks, factor) = ranks.factored();
        let deepest = high.abs_diff(low) / step;
        let scale = factor.checked_mul(step.into()).map(|size| if from_top { -size } else { size });
        let fits = ranks.spread().saturating_mul(deepest.max(1).into()) < i64::MAX as u128;
        let (base, scale) = base.zip(scale).filter(|_| fits).ok_or_else(Error::overflow)?;
        Ok(Self { groups, ranks, from_top, best, step, deepest, base, scale, window: EVERYTHING })
    }

    fn up_to(mut self, last: Option<i64>) -> Self {
        if let Some(last) = last.filter(|_| self.ranks.never_subtracts()) {
            let edge = i128::from(last).saturating_sub(self.base) / self.scale;
            let edge = edge.clamp(-1, (i64::MAX - 1).into()) as i64;
            self.window = if self.scale < 0 { (edge, i64::MAX) } else { (i64::MIN, edge) };
        }
        self
    }

    fn plan(&self, precision: Precision, ctx: &Context) -> (Kernel, bool, Cost) {
        let cheapest = |exact| {
            let costs = Kernel::ALL.map(|method| (method, self.cost(method, exact)));
            let fitting = costs.iter().filter(|(_, cost)| ctx.fits(*cost));
            let time = |a: &&(_, Cost), b: &&(_, Cost)| a.1.seconds.total_cmp(&b.1.seconds);
            *fitting.min_by(time).or(costs.iter().min_by(time)).unwrap_or(&costs[0])
        };
        let counts = cheapest(true);
        if bits_of(&self.groups).is_finite() {
            let quick = precision != Precision::Float && counts.1.seconds < QUICK_SECONDS;
            if quick
                || precision.keeps_exact(Occasion::Once, || counts.1, || cheapest(false).1, ctx)
            {
                return (counts.0, true, counts.1);
            }
        }
        let floats = cheapest(false);
        (floats.0, false, floats.1)
    }

    /// An upper bound on the number of different faces.
    fn faces(&self) -> f64 {
        let listed: f64 = self.groups.iter().map(|(_, die)| die.len() as f64).sum();
        listed.min(self.deepest as f64 + 1.0)
    }

    /// How many shortfalls lie between the extremes.
    fn grid(&self) -> f64 {
        self.ranks.spread() as f64 * self.deepest as f64 + 1.0
    }

    fn storage(&self, exact: bool) -> (Storage, f64) {
        storage_for(
            exact.then(|| bits_of(&self.groups)),
            self.grid(),
            self.ranks.counted(),
            self.faces(),
        )
    }

    fn as_fair(&self) -> Option<BestOfFair> {
        let (&[(dice, die)], Some(kept)) = (&self.groups[..], self.ranks.keeps_best()) else {
            return None;
        };
        let fair = die.len() > 1 && die.is_fair() && die.len() as u64 == self.deepest + 1;
        fair.then_some(BestOfFair { dice, sides: die.len() as u64, kept })
    }

    pub(super) fn cost(&self, method: Kernel, exact: bool) -> Cost {
        let (storage, rows) = self.storage(exact);
        let (faces, dice) = (self.faces(), self.ranks.deciding() as f64);

        let (products, held) = match (method, self.ranks.keeps_best()) {
            (Kernel::ClosedForm, _) => {
                return self.as_fair().filter(|_| exact).map_or(Cost::IMPOSSIBLE, BestOfFair::cost);
            }
            (Kernel::OneKind, Some(_)) if self.groups.len() == 1 => {
                (faces * faces * dice * (rows / 6.0 + 5.0), 4.0 * rows + dice)
            }
            (Kernel::ManyKinds, Some(_)) if self.groups.len() > 1 => {
                let states = dice * (dice + 1.0) / 2.0;
                let passes = faces * self.ranks.size() as f64 * states * (faces / 2.0 + 2.0);
                (passes * (rows / 6.0 + 10.0), states * (rows + 8.0) + rows)
            }
            (Kernel::Middle, _) if self.groups.len() == 1 => {
                let Some((skipped, kept)) = self.ranks.keeps_middle() else {
                    return Cost::IMPOSSIBLE;
                };
                let (skipped, kept, size) = (skipped as f64, kept as f64, self.ranks.size() as f64);
                let pairs = faces * faces / 2.0 * kept * (10.0 * kept + faces * rows / 12.0 + 20.0);
                let edges = faces * 10.0 * (kept + skipped) * (size - kept).min(kept + skipped);
                (pairs + edges, 4.0 * rows + faces * kept)
            }
            (Kernel::Walk, _) => {
                let states = self.walk_states();
                let all = self.grid();
                let wanted = all.min(self.window.1 as f64 + 1.0) - (self.window.0 as f64).max(0.0);
                let share = if storage.sparse { 1.0 } else { (wanted / all).clamp(0.0, 1.0) };
                let typical = rows * share * (dice - 1.0) / dice / 6.0;
                let moves = faces * states * (dice / 2.0 + 0.5);
                (moves * (typical + 20.0), states * (2.0 * typical + 8.0) + 2.0 * rows)
            }
            _ => return Cost::IMPOSSIBLE,
        };
        storage.cost(products, held)
    }

    /// Roughly how many states the walk holds. Fair dice merge if they share their worst face.
    fn walk_states(&self) -> f64 {
        let dice = self.ranks.deciding() as f64;
        let worst = |die: &Table| die.total(if self.from_top { 0 } else { die.len() - 1 });
        let (mut merging, mut counts) = (rustc_hash::FxHashMap::default(), Vec::new());
        for &(count, die) in &self.groups {
            if self.groups.len() > 1 && die.is_fair() {
                *merging.entry((worst(die), die.step())).or_insert(0.0) += count as f64;
            } else {
                counts.push(count as f64);
            }
        }
        counts.extend(merging.into_values());
        let boxed: f64 = counts.iter().map(|count| (count + 1.0).min(dice)).product();
        boxed.min(choices(dice - 1.0 + counts.len() as f64, counts.len() as f64))
    }

    pub(super) fn solve(&self, method: Kernel, exact: bool, ctx: &Context) -> Result<Table> {
        let shortfalls = match self.as_fair() {
            Some(fair) if method == Kernel::ClosedForm => {
                let whole = UBig::from(fair.sides).pow(fair.dice as usize);
                Table::from_rows(fair.shortfalls(ctx)?, whole, ctx)?
            }
            _ if exact => self.shortfalls::<UBig>(method, ctx)?,
            _ => self.shortfalls::<Float>(method, ctx)?,
        };
        shortfalls.affine(self.scale, self.base)
    }

    fn shortfalls<W: Stored>(&self, method: Kernel, ctx: &Context) -> Result<Table> {
        let copies = self.groups.iter().map(|(_, die)| die.len() as u64 * (80 + 16 * die.words()));
        let _memory = ctx.reserve(copies.sum())?;
        let (mut kinds, mut whole) = (Vec::with_capacity(self.groups.len()), W::one());
        for &(count, die) in &self.groups {
            ctx.tick(40 * die.len() as u64 + whole.words())?;
            let mut faces = weights_of::<W>(die)?;
            faces
                .iter_mut()
                .for_each(|(face, _)| *face = (face.abs_diff(self.best) / self.step) as i64);
            if self.from_top {
                faces.reverse();
            }
            if !die.is_exact() {
                // Dice whose worst faces are in proportion must agree there, so as to merge.
                let unit = faces[faces.len() - 1].1.clone();
                faces.iter_mut().for_each(|(_, weight)| *weight = weight.over(&unit));
            }
            let kind = Kind::dice(count, faces);
            whole = whole.times(&kind.whole());
            kinds.push(kind);
        }
        kinds.sort_by(|a, b| {
            let worst_first = |(depth, weight): &(i64, W)| (-depth, weight.clone());
            a.faces.iter().rev().map(worst_first).cmp(b.faces.iter().rev().map(worst_first))
        });
        let (kinds, depths, ranks) = (&kinds[..], &depths(&kinds)[..], &self.ranks);
        let (storage, kept) = (self.storage(W::EXACT).0, ranks.deciding());
        let window = if W::EXACT || !storage.sparse { self.window } else { EVERYTHING };
        let mut terms = match method {
            Kernel::OneKind => W::run(&BestOfOneKind { kind: &kinds[0], kept }, storage, ctx),
            Kernel::ManyKinds => W::run(&BestOfManyKinds { kinds, depths, kept }, storage, ctx),
            Kernel::Middle => {
                let middle = Middle {
                    kind: &kinds[0],
                    skipped: kept - ranks.counted(),
                    kept: ranks.counted(),
                };
                W::run(&middle, storage, ctx)
            }
            _ => W::run(&AnyRanks { kinds, worths: None, ranks, window }, storage, ctx),
        }?;
        if let Some((exponent @ SPILLED, _)) = terms.first_mut() {
            *exponent = if self.scale < 0 { window.0 - 1 } else { window.1 + 1 };
        }
        Table::from_rows(terms, whole, ctx)
    }
}
