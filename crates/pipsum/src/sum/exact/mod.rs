//! Exact chances, in whole numbers or modulo a prime.

mod denominator;
mod digits;
mod exclusion;
mod exclusion_cost;
mod modulo;
pub(super) mod plan;
mod primes;
mod recurrence;
mod residues;
mod ring;
mod splitting;
mod whole;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

pub(super) use denominator::denominator_cost;
pub(super) use modulo::modulo;
pub(super) use plan::ExactPlan;
pub(super) use recurrence::{recurrence, recurrence_cost};
#[cfg(test)]
pub(super) use residues::PrimePower;
pub(super) use ring::NumberSystem;
pub(super) use whole::Whole;

use self::exclusion::ExclusionForm;
use self::ring::Ring;
use super::moments::moments_of;
use super::pile::{Event, Pile};
use crate::context::Context;
use crate::error::{Error, Result};

/// The ways to roll `target`, or anything up to it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct WaysToRoll<'a> {
    pub(crate) pile: &'a Pile,
    pub(crate) target: u128,
    pub(crate) cumulative: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum CountMethod {
    Exclusion(ExclusionForm),
    Recurrence,
    /// Only modulo this prime.
    Digits {
        prime: u64,
    },
}

/// A chance as a known fraction, plus or minus some counts over the number of all rolls. Each count
/// starts from the nearer end.
#[derive(Debug, Default)]
pub(crate) struct SignedCounts<'a> {
    pub(crate) known: RBig,
    /// Each with whether it is subtracted.
    pub(crate) counts: Vec<(WaysToRoll<'a>, bool)>,
}

impl<'a> SignedCounts<'a> {
    /// What is known assumes that the dice are exact, unless it is 0 or 1.
    pub(crate) fn of(Event { pile, low, high }: Event<'a>, ctx: &Context) -> Result<Self> {
        let mut terms = Self::default();
        if low > high {
            return Ok(terms);
        }
        // A die wider than all the others together makes a plateau.
        let plateau = pile.without_widest().filter(|(sides, others)| others.span < *sides);
        match &plateau {
            Some((sides, others)) if others.span <= low && high < *sides => {
                terms.known = RBig::from(high - low + 1) / RBig::from(*sides);
            }
            _ if low == high && pile.span > 0 => {
                let near = if 2 * low <= pile.span { pile } else { pile.mirror()? };
                let target = low.min(pile.span - low) as u128;
                terms.counts.push((WaysToRoll { pile: near, target, cumulative: false }, false));
            }
            _ => {
                terms.add_tail(pile, high, plateau.as_ref(), false, ctx)?;
                terms.add_tail(pile, low - 1, plateau.as_ref(), true, ctx)?;
            }
        }
        Ok(terms)
    }

    /// Adds or subtracts the chance of at most `total`.
    fn add_tail(
        &mut self,
        pile: &'a Pile,
        total: i128,
        plateau: Option<&(i128, Pile)>,
        negative: bool,
        ctx: &Context,
    ) -> Result<()> {
        let count =
            |pile, target: i128| WaysToRoll { pile, target: target as u128, cumulative: true };
        let known = match plateau {
            _ if total < 0 => RBig::ZERO,
            _ if total >= pile.span => RBig::ONE,
            Some((sides, others)) if (others.span - 1..*sides).contains(&total) => {
                (RBig::from(total + 1) - moments_of(&others.groups, ctx)?.0) / RBig::from(*sides)
            }
            _ if 2 * total + 1 == pile.span && pile.is_symmetric()? => RBig::ONE / RBig::from(2),
            _ if 2 * total < pile.span => {
                self.counts.push((count(pile, total), negative));
                RBig::ZERO
            }
            _ => {
                self.counts.push((count(pile.mirror()?, pile.span - total - 1), !negative));
                RBig::ONE
            }
        };
        self.known += if negative { -known } else { known };
        Ok(())
    }

    /// The counts with their signs, each by its method.
    fn counted<R: Ring>(
        &self,
        methods: &[CountMethod],
        ring: &R,
        ctx: &Context,
    ) -> Result<R::Number> {
        let mut sum = ring.small(0);
        for ((count, negative), method) in self.counts.iter().zip(methods) {
            let mut ways = match method {
                CountMethod::Exclusion(layout) => layout.count(*count, ring, ctx)?,
                &CountMethod::Digits { prime } => {
                    ring.small(digits::count(*count, prime, ctx)?.into())
                }
                CountMethod::Recurrence => {
                    let mut ways = ring.small(0);
                    recurrence(count.pile, count.target, ring, ctx, |total, row| {
                        if count.cumulative || total == count.target {
                            ring.add(&mut ways, row);
                        }
                        Ok(())
                    })?;
                    ways
                }
            };
            ring.scale(&mut ways, if *negative { -1 } else { 1 });
            ring.add(&mut sum, &ways);
        }
        Ok(sum)
    }

    /// The chance times `whole`, the number of all rolls.
    pub(crate) fn ways(
        &self,
        methods: &[CountMethod],
        whole: &UBig,
        ctx: &Context,
    ) -> Result<UBig> {
        let known = self.known.numerator() * (whole / self.known.denominator());
        let ways: IBig = known + self.counted(methods, &Whole, ctx)?;
        ways.try_into().map_err(|_| Error::limit("the exact count came out below zero"))
    }
}
