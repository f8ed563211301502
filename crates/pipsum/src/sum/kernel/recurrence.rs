//! Exact counts, each from a few earlier ones.
//!
//! Write `A = Π f^n` over sparse polynomials `f`. Then `x·A'·D = N·A`, where `D = Π f` and
//! `N = D·Σ n·x·f'/f`, and comparing coefficients gives
//!
//! `k·D[0]·a[k] = Σ_{j≥1} (N[j] + (j − k)·D[j])·a[k−j]`.
//!
//! One custom die makes this J. C. P. Miller's recurrence for a power. A fair die is
//! `(1 − x^s)/(1 − x)`, which makes it three terms whatever `s` is.

use dashu_int::UBig;

use super::wavefront::Wavefront;
use super::{TableMethod, on_grid, weights};
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::{Weight, limbs};
use crate::sum::{DiceGroup, Shape, Sum};
use crate::table::{Counts, EarlierRow, RowRule, Table, Totals};

/// An exponent and its coefficient.
type Monomial = (u64, i128);
/// Non-zero coefficients by rising exponent.
type SmallPolynomial = Vec<Monomial>;

/// With more, a product of packed tables wins, and even planning would take long.
const MOST_TERMS: usize = 2048;

/// One recurrence for more groups than this has too many terms to be worth working out.
pub(super) const MOST_JOINT_GROUPS: usize = 8;

/// A die adds a term for each face, which only many of that die can repay.
const FACES_REPAID_BY_A_DIE: u64 = 4;

/// Finding the next possible row doubles its work, so it pays when most steps are impossible.
const SPARSE_FROM: f64 = 3.0;

#[derive(Debug)]
pub(super) struct Recurrence {
    /// By rising offset.
    pub(super) terms: Vec<EarlierRow>,
    /// Row `k` is divided by `k·lead`.
    pub(super) lead: u64,
    is_symmetric: bool,
}

/// `Σ a·b` over the pairs; `None` on overflow or past `MOST_TERMS`.
fn sum_of_products(pairs: &[(&[Monomial], &[Monomial])]) -> Option<SmallPolynomial> {
    let mut terms = SmallPolynomial::new();
    for (a, b) in pairs {
        if a.len() * b.len() > 8 * MOST_TERMS {
            return None;
        }
        for (&(i, x), &(j, y)) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
            terms.push((
                i.checked_add(j)?,
                x.checked_mul(y).filter(|term| term.unsigned_abs() < 1 << 100)?,
            ));
        }
    }
    terms.sort_unstable_by_key(|term| term.0);
    let like_terms = terms
        .chunk_by(|a, b| a.0 == b.0)
        .map(|run| (run[0].0, run.iter().map(|term| term.1).sum()));
    Some(like_terms.filter(|term| term.1 != 0).collect::<SmallPolynomial>())
        .filter(|sum| sum.len() <= MOST_TERMS)
}

/// A die's polynomial, or that times `1 − x^gap` if runs of equal faces make it sparser; and
/// whether it is the latter.
fn sparsest(shape: &Shape, gap: u64) -> Option<(SmallPolynomial, bool)> {
    let table = match shape {
        &Shape::Uniform(sides @ ..=4) => {
            return Some(((0..sides).map(|face| (face * gap, 1)).collect(), false));
        }
        Shape::Uniform(sides) => return Some((vec![(0, 1), (sides.checked_mul(gap)?, -1)], true)),
        Shape::Custom(table) if table.len() > 4 * MOST_TERMS => return None,
        Shape::Custom(table) => table,
    };
    let face = |at| match table.count(at) {
        &[count] => Some((table.total(at).unsigned_abs() * gap, count.into())),
        _ => None,
    };
    let plain: SmallPolynomial = table.possible().map(face).collect::<Option<_>>()?;
    Some(match sum_of_products(&[(&plain, &[(0, 1), (gap, -1)])]) {
        Some(differences) if 2 * differences.len() < plain.len() => (differences, true),
        _ => (plain, false),
    })
}

fn is_symmetric(shape: &Shape) -> bool {
    let Shape::Custom(table) = shape else { return true };
    table.possible().zip(table.possible().rev()).all(|(low, high)| {
        table.count(low) == table.count(high)
            && table.total(low).abs_diff(0) == shape.top() - table.total(high).unsigned_abs()
    })
}

impl Recurrence {
    /// `None` if the sum is not exact, or needs too many terms or factors wider than a limb.
    pub(super) fn of(sum: &Sum) -> Option<Self> {
        let mut factors: Vec<(SmallPolynomial, i128)> = Vec::new();
        for DiceGroup { count, die } in sum.groups() {
            let (gap, count) = (die.step / sum.step(), i128::from(*count));
            let (faces, is_differenced) = sparsest(&die.shape, gap)?;
            for (factor, power) in [(faces, count)]
                .into_iter()
                .chain(is_differenced.then(|| (vec![(0, 1), (gap, -1)], -count)))
            {
                match factors.iter_mut().find(|known| known.0 == factor) {
                    Some(known) => known.1 += power,
                    None => factors.push((factor, power)),
                }
            }
        }
        let (mut d, mut n) = (vec![(0, 1)], SmallPolynomial::new());
        for (factor, power) in &factors {
            let derive =
                |&(j, f): &(u64, i128)| Some((j, f.checked_mul(j.into())?.checked_mul(*power)?));
            let derivative: SmallPolynomial = factor.iter().map(derive).collect::<Option<_>>()?;
            n = sum_of_products(&[(&n, factor), (&d, &derivative)])?;
            d = sum_of_products(&[(&d, factor)])?;
        }
        Self::from_equation(&d, &n, sum)
    }

    fn from_equation(d: &SmallPolynomial, n: &SmallPolynomial, sum: &Sum) -> Option<Self> {
        let at = |polynomial: &SmallPolynomial, j: u64| {
            polynomial.binary_search_by_key(&j, |term| term.0).map_or(0, |at| polynomial[at].1)
        };
        let mut offsets: Vec<_> = d.iter().chain(n).map(|term| term.0).filter(|&j| j > 0).collect();
        offsets.sort_unstable();
        offsets.dedup();
        let term = |offset: u64| {
            let slope = i64::try_from(at(d, offset)).ok()?;
            let constant =
                i64::try_from(at(n, offset) + i128::from(offset) * i128::from(slope)).ok()?;
            Some(EarlierRow { offset, constant, slope })
        };
        let terms: Vec<_> = offsets.into_iter().map(term).collect::<Option<_>>()?;
        let is_symmetric = sum.groups().iter().all(|group| is_symmetric(&group.die.shape));
        let recurrence = Self { terms, lead: u64::try_from(at(d, 0)).ok()?, is_symmetric };
        (recurrence.weight(sum.reach()) < 9e18).then_some(recurrence)
    }

    /// A bound on the sizes of the factors and the divisor together, in any row up to `last`.
    pub(super) fn weight(&self, last: u64) -> f64 {
        let size = |term: &EarlierRow| {
            (term.constant as f64).abs() + last as f64 * (term.slope as f64).abs()
        };
        self.terms.iter().map(size).sum::<f64>() + self.lead as f64 * last as f64
    }

    pub(super) fn len(&self) -> usize {
        self.terms.len()
    }

    /// Estimated nanoseconds for a row of `limbs` limbs, one row at a time. Vector lanes take little
    /// over half that, but no choice may depend on the processor.
    fn row_time(&self, limbs: f64) -> f64 {
        25.0 + 4.0 * self.len() as f64 + limbs * (2.0 + 0.6 * self.len() as f64)
    }

    fn first_row(
        sum: &Sum,
        rows: u64,
        ctx: &Context,
    ) -> Result<(Counts, crate::context::Reservation)> {
        let (mut counts, memory) = Counts::with_room(rows, sum.limbs(), ctx)?;
        let lowest = |group: &DiceGroup| match &group.die.shape {
            Shape::Uniform(_) => UBig::ONE,
            Shape::Custom(table) => limbs::to_big(table.count(0)).power(group.count),
        };
        counts.push(&limbs::of(&sum.groups().iter().map(lowest).product()));
        Ok((counts, memory))
    }

    /// A row at every step.
    pub(super) fn dense(&self, sum: &Sum, ctx: &Context) -> Result<Table> {
        self.dense_at(self.row_time(sum.limbs() as f64) as u64, sum, ctx)
    }

    /// The same, counting `row_time` of work for each row.
    pub(super) fn dense_at(&self, row_time: u64, sum: &Sum, ctx: &Context) -> Result<Table> {
        let last = if self.is_symmetric { sum.reach() / 2 } else { sum.reach() };
        let (mut counts, memory) = Self::first_row(sum, last.saturating_add(1), ctx)?;
        let lanes = Wavefront::new(self, last, sum.limbs(), ctx);
        let (mut row, mut meter) = (Vec::new(), ctx.meter());
        while counts.len() as u64 <= last {
            let k = counts.len() as u64;
            let mut terms = smallvec::SmallVec::<[limbs::Multiple<'_>; 16]>::new();
            for term in self.terms.iter().take_while(|term| term.offset <= k) {
                terms.push((term.factor(k as i64), counts.row((k - term.offset) as usize)));
            }
            limbs::exact_quotient(&mut row, &terms, k * self.lead);
            drop(terms);
            counts.push(&row);
            meter.tick(row_time)?;
            if let Some(lanes) = &lanes {
                lanes.take_over(&mut counts, &mut meter, row_time)?;
            }
        }
        drop((lanes, memory));
        on_grid(sum, weights(sum, counts), ctx)
    }

    /// At most `rows` rows, far apart. A row can be possible only one offset past another, so each
    /// term keeps its place among the rows found, and the next row is the nearest they point to.
    pub(super) fn sparse(&self, sum: &Sum, rows: u64, ctx: &Context) -> Result<Table> {
        let (mut counts, mut memory) = Self::first_row(sum, rows, ctx)?;
        memory.grow(rows.saturating_mul(16))?;
        let (mut found, mut places) = (vec![0u64], vec![0; self.len()]);
        let (mut row, mut meter, reach) = (Vec::new(), ctx.meter(), sum.reach());
        let row_time = self.row_time(sum.limbs() as f64) as u64;
        let target = |term: &EarlierRow, found: &[u64], place: usize| {
            found.get(place)?.checked_add(term.offset)
        };
        while let Some(k) = self
            .terms
            .iter()
            .zip(&places)
            .filter_map(|(term, &place)| target(term, &found, place))
            .min()
            && k <= reach
        {
            let mut terms = Vec::with_capacity(self.len());
            for (term, place) in self.terms.iter().zip(&mut places) {
                if target(term, &found, *place) == Some(k) {
                    terms.push((term.factor(k as i64), counts.row(*place)));
                    *place += 1;
                }
            }
            limbs::exact_quotient(&mut row, &terms, k * self.lead);
            if !limbs::trim(&row).is_empty() {
                counts.push(&row);
                found.push(k);
            }
            meter.tick(row_time)?;
        }
        let step = sum.step();
        let totals = found.iter().map(|k| sum.min().wrapping_add_unsigned(k * step)).collect();
        drop(memory);
        Table::new(Totals::Listed(totals), weights(sum, counts), found.len(), ctx)
    }
}

/// Shorter counts, or those of a longer recurrence, are converted to decimal as fast as found again.
const FEWEST_LIMBS_FOR_RULE: u64 = 24;
const LIMBS_REPAYING_A_TERM: u64 = 3;

/// The recurrence of a sum's exact table, where it would speed up printing.
pub(super) fn rule_for_printing(sum: &Sum, table: &Table) -> Option<RowRule> {
    let has_every_step = table.is_exact() && table.len() as u64 - 1 == sum.reach();
    if !has_every_step
        || table.words() < FEWEST_LIMBS_FOR_RULE
        || sum.groups().len() > MOST_JOINT_GROUPS
    {
        return None;
    }
    let Recurrence { terms, lead, .. } = Recurrence::of(sum)?;
    (terms.len() as u64 * LIMBS_REPAYING_A_TERM <= table.words()).then_some(RowRule { terms, lead })
}

pub(super) fn plan(sum: &Sum) -> Option<(TableMethod, Cost)> {
    let is_dear = |group: &DiceGroup| matches!(&group.die.shape, Shape::Custom(die) if die.len() as u64 / FACES_REPAID_BY_A_DIE > group.count);
    if !(1..=MOST_JOINT_GROUPS).contains(&sum.groups().len()) || sum.groups().iter().any(is_dear) {
        return None;
    }
    let recurrence = Recurrence::of(sum)?;
    let (limbs, possible) = (sum.limbs() as f64, sum.row_bound() as f64);
    let on_grid = sum.reach() as f64 / if recurrence.is_symmetric { 2.0 } else { 1.0 } + 1.0;
    // On average a count has four fifths of the limbs of the largest.
    let row_time = recurrence.row_time(0.8 * limbs);
    Some(if on_grid > SPARSE_FROM * possible {
        (
            TableMethod::SparseRecurrence(recurrence),
            Cost::new(2.0 * possible * row_time, 8.0 * possible * (limbs + 3.0)),
        )
    } else {
        (
            TableMethod::Recurrence(recurrence),
            Cost::new(on_grid * row_time, 8.0 * on_grid * (limbs + 1.0)),
        )
    })
}
