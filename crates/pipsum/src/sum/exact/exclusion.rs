//! Inclusion and exclusion. A fair die is `(1 - z^sides) / (1 - z)`, so the ways to roll `t` are a
//! sum of binomials `C(t - offset + order, order)`, one for each term of the numerators' product.

use dashu_int::{IBig, UBig};

use super::WaysToRoll;
use super::ring::Ring;
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::Weight;
use crate::sum::pile::Pile;

/// `(1 - z^length)^count`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Numerator {
    pub(crate) count: u64,
    pub(crate) length: u128,
}

/// The dice as `rest(z) * Π uneven(z) * Π factors(y) / (1 - y)^poles`, with `y = z^step`.
#[derive(Debug, Clone)]
pub(crate) struct ExclusionForm {
    pub(crate) step: u128,
    pub(crate) poles: u128,
    /// Dice that enter through their table.
    pub(crate) rest: Vec<crate::sum::DiceGroup>,
    pub(crate) uneven: Vec<Numerator>,
    /// Those that are multiplied out with the rest; `finish` holds the others.
    pub(crate) factors: Vec<Numerator>,
    pub(crate) finish: Finish,
}

#[derive(Debug, Clone)]
pub(crate) enum Finish {
    /// One alternating sum for each term.
    Each(Numerator, BinomialSource),
    /// Multiplies these out as a second list, and meets in the middle.
    Meet(Vec<Numerator>),
}

/// How an alternating sum comes by its binomials.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BinomialSource {
    /// Each from the one before, for dice with few sides.
    Stepped,
    /// Each as a product of its own, for few dice.
    Fresh,
    /// From a table of factorials, for a small modulus.
    Tabled,
}

impl Numerator {
    /// The last `j` for which the term in `z^(j * length)` is needed.
    pub(crate) fn last(self, target: u128) -> u128 {
        (target / self.length).min(self.count.into())
    }

    pub(super) fn terms(self, target: u128) -> impl Iterator<Item = (u128, IBig)> {
        (0..=self.last(target)).scan(IBig::ONE, move |ways, j| {
            let next = -(&*ways * (u128::from(self.count) - j) / (j + 1));
            Some((j * self.length, std::mem::replace(ways, next)))
        })
    }
}

/// The terms of a polynomial up to some power, by rising power.
struct BigPolynomial {
    terms: Vec<(u128, IBig)>,
    _memory: Reservation,
}

impl BigPolynomial {
    /// Adds up the terms of the same power.
    fn new(terms: impl Iterator<Item = (u128, IBig)>, ctx: &Context) -> Result<Self> {
        let (mut listed, mut memory, mut meter) = (Vec::new(), ctx.reserve(0)?, ctx.meter());
        for term in terms {
            let words = term.1.as_sign_words().1.len() as u64;
            meter.tick(40 + 2 * words)?;
            // The list may be twice as long as needed, and sorting takes half as much again.
            memory.grow(112 + 8 * words)?;
            listed.push(term);
        }
        listed.sort_by_key(|term| term.0);
        listed.dedup_by(|later, earlier| {
            let same = later.0 == earlier.0;
            if same {
                earlier.1 += &later.1;
            }
            same
        });
        listed.retain(|term| !term.1.is_zero());
        Ok(Self { terms: listed, _memory: memory })
    }

    fn times(self, factors: &[Numerator], highest: u128, ctx: &Context) -> Result<Self> {
        factors.iter().try_fold(self, |product, factor| {
            let terms = factor.terms(highest).flat_map(|(shift, ways)| {
                let fitting =
                    product.terms.iter().take_while(move |term| term.0 + shift <= highest);
                fitting.map(move |term| (term.0 + shift, &term.1 * &ways))
            });
            Self::new(terms, ctx)
        })
    }
}

impl ExclusionForm {
    pub(super) fn count<R: Ring>(
        &self,
        count: WaysToRoll,
        ring: &R,
        ctx: &Context,
    ) -> Result<R::Number> {
        let WaysToRoll { target: top, cumulative, .. } = count;
        let rest = Pile::new(self.rest.clone());
        let (table, whole) = (rest.table(true, ctx)?, rest.whole(ctx)?);
        let own = table.whole::<UBig>()?;
        let rows = table.rows::<UBig>()?.map(|(total, ways)| {
            (total as u128, if own == whole { ways } else { ways.times(&whole) / &own }.into())
        });
        let fine = BigPolynomial::new(rows.take_while(|row| row.0 <= top), ctx)?;
        let fine = fine.times(&self.uneven, top, ctx)?;

        // What a term leaves to the poles counts only in whole steps.
        let target = top / self.step;
        let useful = fine
            .terms
            .into_iter()
            .filter(|term| cumulative || (top - term.0).is_multiple_of(self.step));
        let coarse = useful.map(|(offset, ways)| (target - (top - offset) / self.step, ways));
        let list = BigPolynomial::new(coarse, ctx)?.times(&self.factors, target, ctx)?;
        let order = self.poles + u128::from(cumulative) - 1;
        match &self.finish {
            &Finish::Each(factor, binomials) => {
                list.terms.iter().try_fold(ring.small(0), |mut sum, (offset, ways)| {
                    ctx.tick(500)?;
                    let term =
                        ring.alternating_sum(factor, order, target - offset, binomials, ctx)?;
                    ring.add(&mut sum, &ring.times(&term, &ring.number(ways)));
                    Ok(sum)
                })
            }
            Finish::Meet(factors) => {
                let one = BigPolynomial::new([(0, IBig::ONE)].into_iter(), ctx)?;
                let other = one.times(factors, target, ctx)?;
                let bits = count.pile.bits()
                    + order as f64 * ((target + order) as f64 * order as f64).log2();
                meet([&other, &list], order as i128, target, ring, ring.words(bits), ctx)
            }
        }
    }
}

/// `Σ left[a] * right[b] * C(x - b + d, d)` over `b <= x`, where `x = target - a`, in `d` steps for
/// each term of either list. With `b^(j)` the rising factorial, Vandermonde's identity gives
///
/// `d!² C(x - b + d, d) = Σ_j (-1)^j b^(j) d!/(d-j)! * Π_{j < i <= d} i (x + i)`,
///
/// so it is enough to keep a sum over `b` for each `j` while `x` rises.
fn meet<R: Ring>(
    [left, right]: [&BigPolynomial; 2],
    order: i128,
    target: u128,
    ring: &R,
    words: u64,
    ctx: &Context,
) -> Result<R::Number> {
    let _memory = ctx.reserve((8 * words).saturating_mul(order as u64 + 1))?;
    let (mut sums, mut total) = (vec![ring.small(0); order as usize + 1], ring.small(0));
    let (mut waiting, mut meter) = (right.terms.iter().peekable(), ctx.meter());
    for (a, left_ways) in left.terms.iter().rev() {
        let x = target - a;
        while let Some((b, right_ways)) = waiting.next_if(|term| term.0 <= x) {
            let mut term = ring.number(right_ways);
            for (j, sum) in (0..).zip(&mut sums) {
                meter.tick(15 + words)?;
                ring.add(sum, &term);
                ring.scale(&mut term, (*b as i128 + j) * (j - order));
            }
        }
        let mut value = ring.small(0);
        for (i, sum) in (0..).zip(&sums) {
            meter.tick(15 + words)?;
            ring.scale(&mut value, i * (x as i128 + i));
            ring.add(&mut value, sum);
        }
        ring.add(&mut total, &ring.times(&value, &ring.number(left_ways)));
    }
    let mut square = ring.small(1);
    for i in 1..=order {
        meter.tick(15 + words)?;
        ring.scale(&mut square, i * i);
    }
    ring.divide(&mut total, &ring.divisor(square));
    Ok(total)
}
