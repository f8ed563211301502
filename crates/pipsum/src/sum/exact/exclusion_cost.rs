//! The ways to lay a sum out for inclusion and exclusion, and what each costs.

use std::cmp::Reverse;

use super::exclusion::{BinomialSource, ExclusionForm, Finish, Numerator};
use super::plan::Considered;
use super::residues::PrimePower;
use super::splitting::FACTOR_NANOSECONDS;
use super::{CountMethod, NumberSystem, WaysToRoll};
use crate::context::Cost;
use crate::sum::costs::multiplication;
use crate::sum::pile::Pile;
use crate::sum::{DiceGroup, Die, Shape, common_multiple};

/// How many divisions of each kind are costed, which keeps planning to microseconds.
const FEW: usize = 4;
/// So many sizes of dice may shrink too evenly to show a drop, so quarters are tried too.
const MANY_SIZES: usize = 16;
/// So few terms are not worth a tighter bound.
const FEW_TERMS: f64 = 100.0;

/// The widest fair dice become poles, and the others a table. This tries the cuts between the two
/// where the sizes drop, and the dice of each step on their own.
pub(super) fn layouts(
    count: WaysToRoll,
    arithmetic: NumberSystem,
    scope: Considered,
) -> Vec<(CountMethod, Cost)> {
    let groups = &count.pile.groups;
    let mut fair: Vec<_> = (0..groups.len()).filter(|&at| sides(&groups[at]).is_some()).collect();
    fair.sort_by_key(|&at| Reverse(groups[at].die.span()));
    let die = |rank: usize| &groups[fair[rank]].die;
    let drops = |&rank: &usize| {
        die(rank).span() <= die(rank - 1).span() / 4 || die(rank).step != die(rank - 1).step
    };
    let quarters = (1..FEW).map(|part| fair.len() * part / FEW).filter(|_| fair.len() > MANY_SIZES);
    let ends = (1..fair.len()).filter(drops).take(2 * FEW).chain(quarters).chain([fair.len()]);
    let mut choices: Vec<Vec<usize>> = ends.map(|end| fair[..end].to_vec()).collect();
    let most_dice = fair.iter().max_by_key(|&&at| groups[at].count);
    for &at in fair.iter().take(FEW).chain(most_dice) {
        let same_step = |other: &&usize| groups[**other].die.step == groups[at].die.step;
        choices.push(fair.iter().filter(same_step).copied().collect());
    }
    choices.extend(most_dice.map(|&at| vec![at]));
    choices.retain(|chosen| scope == Considered::All || chosen.len() == fair.len());
    choices.sort();
    choices.dedup();
    let laid_out = choices.iter().filter_map(|chosen| lay_out(groups, chosen));
    laid_out.flat_map(|layout| finishes(layout, count, arithmetic)).collect()
}

fn sides(group: &DiceGroup) -> Option<u128> {
    match group.die.shape {
        Shape::Uniform(sides) => Some(sides.into()),
        Shape::Custom(_) => None,
    }
}

/// A die whose step `a` only divides the common one has the pole
/// `1/(1 - z^a) = (1 + z^a + .. + z^(step - a)) / (1 - z^step)`, which adds a small die to the rest.
fn lay_out(groups: &[DiceGroup], chosen: &[usize]) -> Option<ExclusionForm> {
    let mut steps = chosen.iter().map(|&at| groups[at].die.step.into());
    let step = u64::try_from(steps.try_fold(1, common_multiple)?).ok()?;
    let mut rest: Vec<_> = groups.iter().cloned().map(Some).collect();
    let (mut poles, mut uneven, mut factors) = (0, Vec::new(), Vec::new());
    for &at in chosen {
        let (count, own, sides) = (groups[at].count, groups[at].die.step, sides(&groups[at])?);
        poles += u128::from(count);
        count.checked_mul(step)?;
        rest[at] = (own != step).then(|| DiceGroup {
            count,
            die: Die { shape: Shape::Uniform(step / own), step: own },
        });
        if own == step {
            factors.push(Numerator { count, length: sides });
        } else {
            uneven.push(Numerator { count, length: sides * u128::from(own) });
        }
    }
    let (rest, finish) = (rest.into_iter().flatten().collect(), Finish::Meet(Vec::new()));
    (poles > 0).then_some(ExclusionForm { step: step.into(), poles, rest, uneven, factors, finish })
}

/// A list of terms: about how many, their bits, and what making it has cost.
#[derive(Debug, Clone, Copy)]
struct ListEstimate {
    terms: f64,
    bits: f64,
    cost: Cost,
}

impl ListEstimate {
    const ONE: Self = Self { terms: 1.0, bits: 0.0, cost: Cost { seconds: 0.0, bytes: 0.0 } };

    fn times(mut self, factors: &[Numerator], target: u128) -> Self {
        let most = (self.terms * subsets_within(factors, target)).min(target as f64 + 1.0);
        for factor in factors {
            let own = factor.last(target) as f64 + 1.0;
            let bits = (factor.count as f64).min(own * (factor.count as f64 + 1.0).log2());
            let pairs = self.terms * own;
            let each = 60.0 + 4.0 * own.log2() + (1.0 + self.bits / 64.0) * (1.0 + bits / 64.0);
            (self.terms, self.bits) = (pairs.min(most), self.bits + bits);
            self.cost.seconds += 1e-9 * (200.0 + pairs * each + own * bits / 8.0);
            self.cost.bytes = self.cost.bytes.max(1.5 * pairs * (120.0 + self.bits / 8.0));
        }
        self
    }
}

/// An upper bound, by Chernoff's method, on the terms of a product up to `z^target`.
fn subsets_within(factors: &[Numerator], target: u128) -> f64 {
    let choices = |factor: &Numerator| factor.last(target) as f64 + 1.0;
    let all: f64 = factors.iter().map(choices).product();
    let bound = |strength: f64| {
        let sum = |factor: &Numerator| {
            let decay = strength * factor.length as f64 / (target + 1) as f64;
            ((-decay * choices(factor)).exp_m1() / (-decay).exp_m1()).ln()
        };
        (strength + factors.iter().map(sum).sum::<f64>()).exp()
    };
    if all < FEW_TERMS {
        all
    } else {
        [1.5, 4.0, 10.0, 25.0].map(bound).into_iter().fold(all, f64::min)
    }
}

fn finishes(
    layout: ExclusionForm,
    count: WaysToRoll,
    arithmetic: NumberSystem,
) -> Vec<(CountMethod, Cost)> {
    let rest = Pile::new(layout.rest.clone());
    let rows = rest.row_bound().min(count.target as f64 + 1.0);
    let copy = Cost::new(rows * (100.0 + rest.bits() / 16.0), rows * (240.0 + rest.bits() / 4.0));
    let fine = ListEstimate { terms: rows, bits: rest.bits(), cost: rest.table_cost(true) + copy };
    let fine = fine.times(&layout.uneven, count.target);
    let (target, order) =
        (count.target / layout.step, layout.poles + u128::from(count.cumulative) - 1);
    let reach = (rest.span as u128 / layout.step + 2) as f64;
    let uneven_terms = subsets_within(&layout.uneven, count.target);
    let coarse = ListEstimate { terms: fine.terms.min(reach * uneven_terms), ..fine };

    let mut factors = layout.factors.clone();
    factors.sort_by_key(|factor| Reverse(factor.last(target)));
    let with = |factors: &[Numerator], finish: Finish, cost: Cost| {
        let layout = ExclusionForm { factors: factors.to_vec(), finish, ..layout.clone() };
        (CountMethod::Exclusion(layout), cost + Cost::new(2000.0, 0.0))
    };
    let mut options = Vec::new();
    if let Some((&leading, others)) = factors.split_first() {
        let list = coarse.times(others, target);
        for (binomials, each) in alternating_costs(leading, order, target, arithmetic) {
            let sums = Cost { seconds: each.seconds * list.terms, bytes: each.bytes };
            options.push(with(others, Finish::Each(leading, binomials), list.cost + sums));
        }
    }
    // The multipliers of the sweep must fit in 128 bits.
    if arithmetic.divides_up_to(order) && order < 1 << 40 {
        let (mut halves, mut sizes) = ([Vec::new(), Vec::new()], [coarse.terms, 1.0]);
        for factor in factors {
            let smaller = usize::from(sizes[1] <= sizes[0]);
            sizes[smaller] *= factor.last(target) as f64 + 1.0;
            halves[smaller].push(factor);
        }
        let [first, second] = halves;
        let lists = [coarse.times(&first, target), ListEstimate::ONE.times(&second, target)];
        let bits = order as f64 * ((target + order + 1) as f64 * (order + 1) as f64).log2();
        let words = arithmetic.words(bits + lists[0].bits);
        let steps = (lists[0].terms + lists[1].terms) * (order + 1) as f64;
        let sweep = Cost::new(steps * (25.0 + words), 8.0 * (words + 4.0) * (order + 1) as f64);
        options.push(with(&first, Finish::Meet(second), lists[0].cost + lists[1].cost + sweep));
    }
    options
}

fn alternating_costs(
    factor: Numerator,
    order: u128,
    target: u128,
    arithmetic: NumberSystem,
) -> Vec<(BinomialSource, Cost)> {
    let (steps, top) = (factor.last(target) as f64, (target + order + 1) as f64);
    let (factors, short) = (steps * (factor.length as f64 + 1.0), order.min(target) as f64);
    let order = order as f64;
    if let NumberSystem::Modulo(PrimePower { prime, modulus }) = arithmetic {
        let (listed, digits) = (top.min(modulus as f64), top.log(prime as f64) + 1.0);
        let terms = 500.0 + 80.0 * (steps + 1.0);
        return vec![
            (BinomialSource::Stepped, Cost::new(terms + 8.0 * (factors + short), 0.0)),
            (BinomialSource::Fresh, Cost::new(terms + 6.0 * order * (steps + 2.0), 0.0)),
            (
                BinomialSource::Tabled,
                Cost::new(terms + 8.0 * listed + 60.0 * digits * steps, 8.0 * listed),
            ),
        ];
    }
    let words = (order * top.log2() + factor.count as f64) / 64.0 + 1.0;
    let product = 150.0 + 5.0 * order + 3.0 * multiplication(words / 2.0);
    let mut costs = vec![(BinomialSource::Fresh, Cost::new((steps + 3.0) * product, 64.0 * words))];
    if top < f64::from(i32::MAX) {
        let words = (short * (3.0 * top / (short + 1.0)).log2() + steps) / 64.0 + 1.0;
        let levels = (factors / 256.0 + 2.0).log2();
        let nanoseconds = 3000.0
            + 6.0 * top
            + FACTOR_NANOSECONDS as f64 * factors
            + 5.0 * levels * multiplication(words / 2.0);
        costs.push((
            BinomialSource::Stepped,
            Cost::new(
                nanoseconds,
                6.0 * top + 48.0 * factors.min(factor.length as f64) + 128.0 * words,
            ),
        ));
    }
    costs
}
