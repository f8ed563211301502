//! Fair dice, each of which is rerolled once if it repeats an earlier one.
//!
//! With `d` of `s` faces seen, the next die ends on a given new face in `s + d` of `s²` ways, and on
//! a given old one in `d`. So the weight of a roll depends only on its *pattern*, the numbers of
//! equal dice. The walk over the faces finds the totals of each pattern, and each is then weighed.

use dashu_int::UBig;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::budget::Budget;
use super::draw::{Cards, from_zero};
use super::kind::Kind;
use super::method::{announce, storage_for};
use super::poly::{EVERYTHING, Poly, PolyJob, Stored};
use super::ranks::Ranks;
use super::walk::{Evaluator, Shown, walk_faces};
use crate::context::{Context, Cost, Occasion, Precision};
use crate::error::Result;
use crate::number::{Float, Weight};
use crate::table::Table;

/// Even two faces give more patterns than fit in memory, so they are not counted.
const MOST_DICE: u64 = 20_000;

/// How many dice show each of the faces seen, in rising order.
type Pattern = SmallVec<[u16; 8]>;

/// Rolls a die with these `faces` for each of the `ranks`, sorts the dice into the order of `faces`,
/// and adds up the worths of those whose rank counts. With `count_matches`, it adds the number of
/// faces that two or more dice show instead. Multipliers must be 0 or 1.
pub(crate) fn unique_once(
    faces: &[Cards],
    ranks: &Ranks,
    count_matches: bool,
    precision: Precision,
    ctx: &Context,
) -> Result<Table> {
    let (faces, top, step, base) = from_zero(faces, ranks.counted())?;
    let (dice, sides) = (ranks.size(), faces.len() as u64);
    let grid = ranks.counted() as f64 * top as f64 + if count_matches { dice as f64 } else { 1.0 };
    let bits = 2.0 * dice as f64 * (sides as f64).log2();
    let storage = |exact: bool| storage_for(exact.then_some(bits), grid, dice, sides.max(2) as f64);
    // The last face leaves no choice, so it adds no states.
    let [walked, weighed] = [sides - 1, sides].map(|parts| patterns(dice, parts));
    let cost = |exact| {
        let (storage, terms) = storage(exact);
        let moves = sides as f64 * walked * 3.0;
        storage.cost(moves * (terms / 3.0 + 20.0), walked * (terms / 2.0 + 8.0))
            + Cost::new(300.0 * weighed, (100.0 + bits / 8.0) * weighed)
    };
    let exact = precision.keeps_exact(Occasion::OrBounded, || cost(true), || cost(false), ctx);
    let help = "use fewer or smaller dice";
    announce(
        format_args!("unique dice: a walk over the faces, by pattern,"),
        exact,
        cost(exact),
        help,
        ctx,
    )?;
    let (job, storage) = (UniqueOnce { faces: &faces, ranks, count_matches }, storage(exact).0);
    let table = if exact {
        Table::from_rows(UBig::run(&job, storage, ctx)?, UBig::from(sides).power(2 * dice), ctx)
    } else {
        Table::from_rows(Float::run(&job, storage, ctx)?, Float::from_u64(sides).pow(2 * dice), ctx)
    };
    table?.affine(step.into(), base)
}

/// How many patterns of at most so many `faces` up to so many `dice` can make.
fn patterns(dice: u64, faces: u64) -> f64 {
    if dice > MOST_DICE {
        return f64::INFINITY;
    }
    let mut ways = vec![1.0; dice as usize + 1];
    for part in 1..=faces.min(dice) as usize {
        (part..ways.len()).for_each(|sum| ways[sum] += ways[sum - part]);
    }
    ways[dice as usize]
}

struct UniqueOnce<'a> {
    faces: &'a [Cards],
    ranks: &'a Ranks,
    count_matches: bool,
}

impl<W: Weight> PolyJob<W> for UniqueOnce<'_> {
    fn run<P: Poly<Weight = W>>(&self, budget: &mut Budget) -> Result<P> {
        let sides = self.faces.len() as u64;
        let dice = Kind::dice(
            self.ranks.size(),
            (0..sides as i64).map(|depth| (depth, W::one())).collect(),
        );
        let mut by_pattern = ByPattern::<P> { job: self, load: std::marker::PhantomData };
        let mut totals = walk_faces(&[dice], &mut by_pattern, budget)?;
        totals.sort_by(|a, b| a.0.cmp(&b.0));
        let (weights, mut sum) = (self.weights::<W>(budget)?, P::default());
        for (pattern, poly) in totals {
            let matches = pattern.iter().filter(|&&dice| self.count_matches && dice > 1).count();
            sum.add_scaled(&poly, matches as i64, &weights[&pattern], EVERYTHING, budget)?;
        }
        Ok(sum)
    }
}

impl UniqueOnce<'_> {
    /// For each pattern, the ways to end on one given sorted roll that has it: the sum, over the
    /// faces that the last die can show, of its ways times those of the roll without it.
    fn weights<W: Weight>(&self, budget: &mut Budget) -> Result<FxHashMap<Pattern, W>> {
        let sides = self.faces.len();
        let mut weights = FxHashMap::from_iter([(Pattern::new(), W::one())]);
        for _ in 0..self.ranks.size() {
            let mut earlier = Vec::from_iter(std::mem::take(&mut weights));
            earlier.sort_by(|a, b| a.0.cmp(&b.0));
            budget.hold(8 * earlier.len() as u64)?;
            for (pattern, weight) in &earlier {
                let seen = pattern.len();
                // Growing the last of equal numbers keeps the pattern in order.
                let old = (0..seen).filter(|&face| pattern.get(face + 1) != Some(&pattern[face]));
                for face in old.map(Some).chain((seen < sides).then_some(None)) {
                    budget.scalars(10)?;
                    let mut next = pattern.clone();
                    match face {
                        Some(face) => next[face] += 1,
                        None => next.insert(0, 1),
                    }
                    let alike =
                        next.iter().filter(|&&dice| dice == next[face.unwrap_or(0)]).count();
                    let ways = alike * if face.is_some() { seen } else { sides + seen };
                    weights
                        .entry(next)
                        .or_insert_with(W::zero)
                        .add_product(weight, &W::from_u64(ways as u64));
                }
            }
            budget.release(8 * earlier.len() as u64);
        }
        Ok(weights)
    }
}

/// The load is the polynomial of the total so far, in which each sorted roll counts once.
struct ByPattern<'a, P> {
    job: &'a UniqueOnce<'a>,
    load: std::marker::PhantomData<P>,
}

impl<P: Poly> Evaluator for ByPattern<'_, P> {
    type Weight = P::Weight;
    type State = Pattern;
    type Load = P;

    fn start(&mut self) -> (Pattern, P) {
        (Pattern::new(), P::one())
    }

    fn next(&mut self, pattern: &Pattern, shown: Shown) -> Result<Pattern> {
        let (mut next, count) = (pattern.clone(), shown.count as u16);
        if count > 0 {
            next.insert(pattern.partition_point(|&dice| dice < count), count);
        }
        Ok(next)
    }

    fn carry(
        &mut self,
        from: &P,
        shown: Shown,
        _: &P::Weight,
        to: &mut P,
        budget: &mut Budget,
    ) -> Result<()> {
        let UniqueOnce { faces, ranks, .. } = self.job;
        let kept = ranks.sum_of_best(shown.placed + shown.count) - ranks.sum_of_best(shown.placed);
        to.add_scaled(
            from,
            kept as i64 * faces[shown.depth as usize].worth,
            &Weight::one(),
            EVERYTHING,
            budget,
        )
    }

    fn terms(load: &P) -> u64 {
        load.len() as u64
    }
}
