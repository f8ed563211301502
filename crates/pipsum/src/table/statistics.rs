//! Figures read off a table.

use dashu_int::{IBig, UBig};

use super::Table;
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::{Chance, Double, Figure, Float, Fraction, Weight, limbs};

/// Lowest terms, which for a huge denominator take far longer than adding up the counts did.
fn in_lowest_terms(above: impl Into<IBig>, below: UBig, ctx: &Context) -> Result<Fraction> {
    let words = below.words() as f64;
    let nanoseconds = 80.0 * words * words.sqrt();
    ctx.admit(Cost::new(nanoseconds, 0.0))?;
    ctx.tick(nanoseconds as u64)?;
    Ok(Fraction::new(above, below))
}

impl Table {
    /// The chance of a total from `low` to `high`.
    pub(crate) fn chance_between(
        &self,
        low: Option<i64>,
        high: Option<i64>,
        ctx: &Context,
    ) -> Result<Chance> {
        let (count, chance) = self.weight_of(self.positions(low, high), ctx)?;
        Ok(match self.denominator() {
            Some(whole) => Chance::exact(in_lowest_terms(count, whole.clone(), ctx)?),
            None => Chance::float(chance),
        })
    }

    /// The most likely totals, in rising order. In a table of floats, where rounding could make or
    /// break a tie, every total within a relative 1e-11 of the top.
    pub(crate) fn modes(&self) -> Vec<i64> {
        let total = |position| self.total(position);
        if self.is_exact() {
            let counts = self.possible().map(|position| self.count(position));
            let top = counts.max_by(|a, b| limbs::compare(a, b));
            return self.possible().filter(|&at| Some(self.count(at)) == top).map(total).collect();
        }
        let chance = self.chances();
        let near_top =
            self.possible().map(chance).max().unwrap_or_default() * Float::new(1.0 - 1e-11);
        self.possible().filter(|&at| chance(at) >= near_top).map(total).collect()
    }

    /// The mean and variance of the rows, taken as the whole distribution; `None` with no rows.
    pub(crate) fn moments(&self, ctx: &Context) -> Result<Option<(Figure, Figure)>> {
        let Some((low, _)) = self.range() else { return Ok(None) };
        if !self.is_exact() {
            ctx.tick(20 * self.len() as u64)?;
            return Ok(Some(self.float_moments()));
        }
        // With x measured from the lowest total: sums[p] = Σ count * x^p.
        let mut sums = [(); 3].map(|()| vec![0; self.words() as usize + 4]);
        let mut meter = ctx.meter();
        for position in self.possible() {
            let (count, x) = (self.count(position), u128::from(self.total(position).abs_diff(low)));
            meter.tick(15 + 3 * count.len() as u64)?;
            for (sum, power) in sums.iter_mut().zip([1, x, x * x]) {
                limbs::add_product(sum, count, limbs::trim(&[power as u64, (power >> 64) as u64]));
            }
        }
        let [mass, first, second] = sums.map(|sum| limbs::to_big(limbs::trim(&sum)));
        let variance = in_lowest_terms(second * &mass - first.sqr(), mass.sqr(), ctx)?;
        let mean = in_lowest_terms(IBig::from(low) * &mass + first, mass, ctx)?;
        Ok(Some((Figure::exact(mean), Figure::exact(variance))))
    }

    /// Sums about the likeliest total, so that a large offset costs no digits.
    fn float_moments(&self) -> (Figure, Figure) {
        let chance = self.chances();
        let peak = self.possible().max_by_key(|&at| chance(at)).unwrap_or(0);
        let (centre, top) = (i128::from(self.total(peak)), chance(peak));
        let [mut mass, mut first, mut second] = [Double::ZERO; 3];
        for position in self.possible() {
            let weight = (chance(position) / top).to_f64();
            if weight > 0.0 {
                let x = Double::from(i128::from(self.total(position)) - centre);
                mass = mass + Double::new(weight);
                (first, second) = (first + x * weight, second + x * x * weight);
            }
        }
        let offset = first / mass;
        let variance = (second / mass - offset * offset).hi.max(0.0);
        (Figure::float((Double::from(centre) + offset).hi), Figure::float(variance))
    }
}
