//! The number of all rolls, and cancelling against it.

use dashu_base::Gcd;
use dashu_int::UBig;

use super::whole;
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::Fraction;
use crate::sum::costs::multiplication;
use crate::sum::pile::Pile;

impl Pile {
    /// For each group, what one die's counts are out of, and the number of dice.
    pub(super) fn bases(&self) -> impl Iterator<Item = (UBig, u64)> {
        self.groups.iter().filter_map(|group| Some((group.die.shape.denominator()?, group.count)))
    }

    /// The number of all rolls. The caller has checked that it fits in memory.
    pub(crate) fn whole(&self, ctx: &Context) -> Result<UBig> {
        ctx.tick(multiplication(self.bits() / 128.0) as u64)?;
        whole::product(self.bases().map(|(base, count)| base.pow(count as usize)).collect(), ctx)
    }

    /// `ways / whole` in lowest terms. One huge gcd would take longer than the count did, so this
    /// tries small powers of each die's own denominator, which nearly always settle it.
    pub(crate) fn reduced(&self, mut ways: UBig, whole: UBig, ctx: &Context) -> Result<Fraction> {
        if ways.is_zero() {
            return Ok(Fraction::ZERO);
        }
        let mut factors = Vec::new();
        for (base, mut left) in self.bases() {
            let mut power = 1;
            while power > 0 {
                ctx.tick(100 + 4 * power * ways.as_words().len() as u64)?;
                let modulus = base.pow(power as usize);
                let common = (&ways % &modulus).gcd(&modulus);
                if common.is_one() {
                    break;
                }
                ways /= &common;
                factors.push(common);
                left -= power;
                power = left.min(2 * power);
            }
        }
        Ok(Fraction::reduced(ways, whole / whole::product(factors, ctx)?))
    }
}

/// Working out the number of all rolls, and cancelling against it.
pub(crate) fn denominator_cost(pile: &Pile) -> Cost {
    let (words, groups) = (pile.bits() / 64.0, pile.groups.len() as f64);
    let nanoseconds = multiplication(words / 2.0) * (1.5 + groups.log2().max(0.0));
    Cost::new(nanoseconds + groups * (200.0 + 6.0 * words), 64.0 * words)
}
