//! Remainders of totals that are too long to list, and the rounding that depends on them.
//!
//! Modulo `m`, adding independent totals is a cyclic convolution of `m` chances, so a billion dice
//! take thirty doublings, and an endless chain is a system of `m` equations.

use dashu_base::{BitTest, Sign, UnsignedAbs};
use dashu_int::IBig;
use dashu_ratio::RBig;

use super::moments::ratio;
use super::{Addend, Chain, Engine, Form, Moments, Quantity, common_unit, compound, list, moments};
use crate::context::{Cost, Occasion};
use crate::error::Result;
use crate::model::Function;
use crate::number::{Fraction, Mass, Total, by_squaring};

/// A convolution takes the square of this in fractions, and a chain the cube.
const LARGEST_MODULUS: i64 = 128;

/// What a rounded fraction keeps: enough for a variance to survive subtracting a huge mean.
const ROUNDED_BITS: usize = 256;

/// For each remainder `r` of a whole total `T`: `P(r)` and `E[T; r]`.
#[derive(Clone)]
struct Remainders {
    chances: Vec<RBig>,
    means: Vec<RBig>,
    exact: bool,
}

impl Remainders {
    fn none(modulus: usize) -> Self {
        let zeros = vec![RBig::ZERO; modulus];
        Self { chances: zeros.clone(), means: zeros, exact: true }
    }

    /// Adds some totals with one remainder: their chance, one of them, and their mean.
    fn add(&mut self, chance: RBig, total: &IBig, mean: RBig) {
        let modulus = IBig::from(self.chances.len());
        let place = usize::try_from((total % &modulus + &modulus) % modulus).unwrap_or(0);
        self.means[place] += mean * &chance;
        self.chances[place] += chance;
    }
}

/// Finds residues modulo one number.
#[derive(Clone, Copy)]
struct Cycle<'a> {
    engine: Engine<'a>,
    modulus: usize,
}

impl Cycle<'_> {
    /// Of `scale * value`, which must be whole; `None` if there is no way short of listing it.
    fn of(self, value: &Quantity, scale: &RBig) -> Result<Option<Remainders>> {
        let mut residues = Remainders::none(self.modulus);
        match value.form() {
            Some(&Form::Uniform(low, high)) => {
                let (sides, step) = (u128::from(high.abs_diff(low)) + 1, self.modulus as u128);
                for offset in 0..sides.min(step) {
                    let count = (sides - offset).div_ceil(step);
                    let first = RBig::from(IBig::from(low) + offset);
                    let mean = (&first + RBig::from_parts(((count - 1) * step).into(), 2u8.into()))
                        * scale;
                    residues.add(
                        RBig::from_parts(count.into(), sides.into()),
                        &(first * scale).floor(),
                        mean,
                    );
                }
            }
            Some(Form::Sum(addends, offset)) => {
                let offset = ratio(*offset) * scale;
                residues.add(RBig::ONE, &offset.floor(), offset);
                for Addend { scale: own, count, value } in addends {
                    let Some(each) = self.of(value, &(ratio(*own) * scale))? else {
                        return Ok(None);
                    };
                    residues = self.convolve(&residues, &self.power(&each, *count)?)?;
                }
            }
            Some(Form::Mixture(parts)) => {
                for (mass, part) in parts {
                    let Some(each) = self.of(part, scale)? else { return Ok(None) };
                    let share = mass.to_ratio();
                    let sums = residues.chances.iter_mut().chain(&mut residues.means);
                    sums.zip(each.chances.iter().chain(&each.means))
                        .for_each(|(sum, x)| *sum += x * &share);
                    residues.exact &= each.exact && mass.is_exact();
                }
            }
            Some(Form::Chain(chain)) => return self.of_chain(chain, scale),
            _ if value.is_finite() => {
                for (total, mass) in list::remembered(self.engine, value)?.rows() {
                    self.engine.ctx.tick(4 * mass.work())?;
                    let total = ratio(total) * scale;
                    residues.exact &= mass.is_exact();
                    residues.add(mass.to_ratio(), &total.floor(), total);
                }
            }
            _ => return Ok(None),
        }
        Ok(Some(residues))
    }

    /// One chain `Y` solves `Y = stop + go S Y`, and so `Y' = (go / stop) S' Y Y`.
    fn of_chain(self, Chain { length, step }: &Chain, scale: &RBig) -> Result<Option<Remainders>> {
        let usable = |_: &Remainders| length.go.is_exact() && length.stop.is_exact();
        let Some(step) = self.of(step, scale)?.filter(usable) else { return Ok(None) };
        let (size, go, stop) = (self.modulus, length.go.to_ratio(), length.stop.to_ratio());
        let equation = |to: usize| {
            let term = |from: usize| -(&step.chances[(to + size - from) % size] * &go);
            let mut row: Vec<_> = (0..size).map(term).collect();
            row[to] += RBig::ONE;
            row.push(if to == 0 { stop.clone() } else { RBig::ZERO });
            row
        };
        // The diagonal dominates, so no pivot is zero.
        let mut rows: Vec<_> = (0..size).map(equation).collect();
        for pivot in 0..size {
            let unit: Vec<_> = rows[pivot].iter().map(|term| term / &rows[pivot][pivot]).collect();
            for row in rows.iter_mut().filter(|row| !row[pivot].is_zero()) {
                let factor = row[pivot].clone();
                self.engine.ctx.tick(size as u64 * (500 + 10 * bits(&factor) as u64))?;
                row.iter_mut().zip(&unit).for_each(|(term, other)| *term -= other * &factor);
            }
            rows[pivot] = unit;
        }
        let chances: Vec<_> = rows.into_iter().filter_map(|mut row| row.pop()).collect();
        let means = self.cyclic(&self.cyclic(&chances, &chances)?, &step.means)?;
        let means = means.into_iter().map(|mean| mean * &go / &stop).collect();
        self.power(&Remainders { chances, means, exact: step.exact }, length.starts).map(Some)
    }

    fn power(self, each: &Remainders, count: u64) -> Result<Remainders> {
        by_squaring(each, count, |a, b| self.convolve(a, b))
    }

    fn convolve(self, a: &Remainders, b: &Remainders) -> Result<Remainders> {
        let mut means = self.cyclic(&a.means, &b.chances)?;
        means.iter_mut().zip(self.cyclic(&a.chances, &b.means)?).for_each(|(sum, x)| *sum += x);
        let chances = self.cyclic(&a.chances, &b.chances)?;
        let mut sum = Remainders { chances, means, exact: a.exact && b.exact };
        let bits = if sum.exact {
            sum.chances.iter().map(bits).max().unwrap_or(0) as f64
        } else {
            f64::INFINITY
        };
        let Engine { precision, ctx, .. } = self.engine;
        if !precision.keeps_exact(Occasion::Looped { bits }, Cost::default, Cost::default, ctx) {
            let whole = sum.chances.iter().fold(RBig::ZERO, |whole, chance| whole + chance);
            sum.chances.iter_mut().chain(&mut sum.means).for_each(|x| *x = rounded(&*x / &whole));
            sum.exact = false;
        }
        Ok(sum)
    }

    fn cyclic(self, a: &[RBig], b: &[RBig]) -> Result<Vec<RBig>> {
        let words = (a.iter().chain(b).map(bits).max().unwrap_or(0) / 64 + 1) as f64;
        let (each, size) = (words * (300.0 + 10.0 * words), self.modulus as f64);
        self.engine.ctx.admit(Cost::new(8.0 * size * size * each, 100.0 * size * words))?;
        let mut sums = vec![RBig::ZERO; self.modulus];
        for (i, x) in a.iter().enumerate().filter(|(_, x)| !x.is_zero()) {
            for (j, y) in b.iter().enumerate().filter(|(_, y)| !y.is_zero()) {
                self.engine.ctx.tick(each as u64)?;
                sums[(i + j) % self.modulus] += x * y;
            }
        }
        Ok(sums)
    }
}

fn bits(ratio: &RBig) -> usize {
    ratio.denominator().bit_len()
}

/// Keeps the leading bits, over a power of two.
fn rounded(ratio: RBig) -> RBig {
    let (above, below) = ratio.into_parts();
    let (sign, size): (Sign, _) = (above.sign(), above.unsigned_abs());
    let shift = (below.bit_len() + ROUNDED_BITS).saturating_sub(size.bit_len());
    RBig::from_parts(IBig::from_parts(sign, (size << shift) / below), dashu_int::UBig::ONE << shift)
}

/// The residues of `unit * value`; `None` where listing is the better way, or the only one.
fn residues_of(
    engine: Engine,
    value: &Quantity,
    unit: i64,
    modulus: Option<i64>,
) -> Result<Option<Remainders>> {
    let suits = !value.is_finite() || value.rows() > engine.tuning.wide_rows;
    match modulus {
        Some(modulus @ ..=LARGEST_MODULUS) if suits => {
            engine.ctx.explain(|| format!("remainders modulo {modulus}: cyclic convolution"));
            Cycle { engine: engine.for_parts(), modulus: modulus as usize }.of(value, &unit.into())
        }
        _ => Ok(None),
    }
}

/// `value` modulo a positive number.
pub(super) fn modulo(engine: Engine, value: &Quantity, modulus: Total) -> Result<Option<Quantity>> {
    let Some(unit) = common_unit(value.unit(), Some(modulus.denominator())) else {
        return Ok(None);
    };
    let steps = modulus.checked_mul(unit.into()).and_then(Total::to_i64);
    let Some(Remainders { chances, exact, .. }) = residues_of(engine, value, unit, steps)? else {
        return Ok(None);
    };
    let part = |(chance, steps): (RBig, i128)| {
        let chance = Fraction::from_ratio(chance);
        let mass = if exact { Mass::Exact(chance) } else { Mass::Float(chance.magnitude()) };
        (mass, Quantity::Fixed(Total::ratio(steps, unit.into()).unwrap_or(Total::ZERO)))
    };
    compound::mixture(engine, chances.into_iter().zip(0..).map(part).collect()).map(Some)
}

/// Rounding adds a nudge that depends only on the remainder.
pub(super) fn rounded_moments(
    engine: Engine,
    function: Function,
    value: &Quantity,
) -> Result<Option<Moments>> {
    let Some(unit) = value.unit() else { return Ok(None) };
    let Some(residues) = residues_of(engine, value, unit, Some(unit))? else { return Ok(None) };
    let Some(moments) = moments::of(engine, value)? else { return Ok(None) };
    // Sums are taken about the mean, so that rounding in a large one costs no digits.
    let (mut shift, mut square) = (RBig::ZERO, moments.variance);
    let centre = residues.means.iter().fold(RBig::ZERO, |sum, mean| sum + mean);
    for ((chance, mean), steps) in residues.chances.iter().zip(&residues.means).zip(0..) {
        let remainder = Total::ratio(steps, unit.into()).unwrap_or(Total::ZERO);
        let nudge = ratio(function.apply(remainder)?) - ratio(remainder);
        let lean = (mean - &centre * chance) / RBig::from(unit);
        square += &nudge * (RBig::from(2u8) * lean + &nudge * chance);
        shift += nudge * chance;
    }
    let mut rounded = Moments::from_square(shift, square, moments.exact && residues.exact);
    rounded.mean += moments.mean;
    Ok(Some(rounded))
}
