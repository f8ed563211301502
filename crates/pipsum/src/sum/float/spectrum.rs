//! The trapezoid rule on the characteristic function `φ` of the tilted series:
//!
//! `coefficient(t) = series(z) / z^t * (1/N) Σ_k φ(2πk/N) e^(-2πikt/N)`, with `z = e^θ`.

use std::ops::Range;

use super::ball::Ball;
use super::circle::{Complex, Real, Turn};
use super::lanes::{LANES, RoughProduct};
use super::product::{Powers, Product, evaluate};
use super::series::PowerSeries;
use super::survey::Survey;
use super::tilt::{Saddle, exp};
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::{Double, Float, power_of_two};

/// The nodes of one rule. They serve every target near the one they were chosen for.
pub(super) struct Spectrum {
    /// `φ`, times the rule's weight.
    nodes: Vec<(Turn, Complex<Double>)>,
    survey: Survey,
    z: Powers,
    /// `series(z)`.
    mass: Ball,
    /// The nanoseconds that the nodes took.
    pub(super) work: f64,
    _memory: Reservation,
}

impl Spectrum {
    pub(super) fn new(
        series: &PowerSeries,
        saddle: &Saddle,
        survey: Survey,
        ctx: &Context,
    ) -> Result<Self> {
        // Any `z` near the saddle point will do, and this one is known exactly.
        let z = if saddle.theta > -1.0 {
            &Ball::ONE + &Ball::from(saddle.theta.exp_m1())
        } else {
            Ball::from(exp(saddle.theta))
        };
        let furthest = 2 * series.span() as u128 + series.target as u128 + series.pole_step;
        let z = Powers::new(z, furthest + (2 << survey.bits));
        let product = Product::new(series, &z, ctx)?;

        let (mut nodes, mut memory) = ctx.allocate(survey.nodes + 1)?;
        memory.grow(512 * series.size() as u64)?;
        let (unit, weight) = (Turn(1 << (128 - survey.bits)), power_of_two(1 - survey.bits as i32));
        // The two real nodes have no mirror image in the lower half of the circle.
        let weighted = |angle: Turn, value: Complex<Double>| {
            (
                angle,
                value.scaled(Double::new(if angle.0 << 1 == 0 { weight / 2.0 } else { weight })),
            )
        };
        nodes.push(weighted(Turn(0), Complex::real(1.0)));
        let rough = RoughProduct::new(&product, unit);
        for run in &survey.runs {
            for first in run.clone().step_by(LANES) {
                ctx.tick((node(series) * LANES as f64) as u64)?;
                for (index, value) in (first..=*run.end()).zip(rough.at(unit.times(first as i128)))
                {
                    nodes.push(weighted(unit.times(index as i128), value.converted()));
                }
            }
        }

        // As many as the allowance covers stay in plain doubles.
        nodes[1..].sort_unstable_by(|a, b| b.1.error.total_cmp(&a.1.error));
        let (mut error, mut work) = (0.0, node(series) * nodes.len() as f64);
        for (angle, value) in nodes[1..].iter_mut().rev() {
            error += value.error;
            if error.is_nan() || error > survey.allowance / 4.0 {
                ctx.tick(fine_node(series) as u64)?;
                work += fine_node(series);
                *value = weighted(*angle, evaluate(&product, *angle)).1;
            }
        }
        Ok(Self { nodes, survey, z, mass: product.mass, work, _memory: memory })
    }

    /// The totals that hold all but a negligible part of the tilted chance.
    pub(super) fn bulk(&self) -> (i128, i128) {
        self.survey.bulk
    }

    /// The nanoseconds that one coefficient takes.
    pub(super) fn point_work(&self) -> f64 {
        5000.0 + 200.0 * self.nodes.len() as f64
    }

    /// `None` if the target is too far from the first for the bound on aliasing to hold.
    pub(super) fn coefficient(&self, target: i128, ctx: &Context) -> Result<Option<Ball>> {
        let Some(chance) = self.tilted_chance::<Double>(target, ctx)? else { return Ok(None) };
        let chance = &Ball::from(chance.re) + &Ball::within(Float::new(chance.error));
        Ok(Some(&(&chance * &self.mass) / &self.z.get(target as u128)))
    }

    /// Gives `emit` the coefficients of `targets` in turn, until one is in doubt by more than a
    /// relative `tolerance`. Returns that target.
    pub(super) fn run(
        &self,
        targets: Range<i128>,
        tolerance: f64,
        ctx: &Context,
        mut emit: impl FnMut(i128, Float) -> Result<()>,
    ) -> Result<i128> {
        let growth = &Ball::ONE / &self.z.get(1);
        let mut scale = &self.mass * &growth.pow(targets.start as u128);
        for target in targets.clone() {
            let chance = self.tilted_chance::<f64>(target, ctx)?;
            let Some(chance) = chance.filter(|chance| chance.error < tolerance * chance.re.hi)
            else {
                return Ok(target);
            };
            emit(target, Float::new(chance.re.hi) * scale.magnitude())?;
            scale = &scale * &growth;
        }
        Ok(targets.end)
    }

    /// The real part is the answer. Nodes too small for it to matter are turned in plain doubles.
    fn tilted_chance<R: Real>(
        &self,
        target: i128,
        ctx: &Context,
    ) -> Result<Option<Complex<Double>>> {
        let (low, high) = self.survey.bulk;
        if target < 0 || (target - low).max(high - target) >> self.survey.bits > 0 {
            return Ok(None);
        }
        let small = self.survey.allowance / (64.0 * f64::EPSILON * self.nodes.len().min(64) as f64);
        let mut sum = Complex { error: self.survey.error, ..Complex::real(0.0) };
        let mut meter = ctx.meter();
        for (angle, value) in &self.nodes {
            meter.tick(100)?;
            let angle = angle.times(-target);
            let term = if value.size() < small {
                (value.converted() * angle.chord::<f64>().plus_one()).converted()
            } else {
                (value.converted() * angle.chord::<R>().plus_one()).converted()
            };
            sum = sum + term;
        }
        Ok(sum.error.is_finite().then_some(sum))
    }

    /// Bounds the second differences of the coefficients, for a rule with next to no tilt.
    pub(super) fn curvature(&self) -> Float {
        let tilt = (&Ball::ONE - &self.z.get(1)).ceiling().to_f64();
        let term = |(angle, value): &(Turn, Complex<Double>)| {
            (value.size() + value.error) * (angle.chord::<f64>().size() + tilt).powi(2)
        };
        let tilted = self.nodes.iter().map(term).sum::<f64>() + 4.0 * self.survey.error;
        Float::new(1.01 * tilted) * self.mass.ceiling()
    }
}

/// The nanoseconds for one node of the trapezoid rule, in plain doubles.
pub(super) fn node(series: &PowerSeries) -> f64 {
    let squarings: u32 = series.dice.iter().map(|dice| dice.count.max(1).ilog2()).sum();
    150.0 + 10.0 * series.size() as f64 + 3.0 * f64::from(squarings)
}

/// One node in double-doubles; few need them.
fn fine_node(series: &PowerSeries) -> f64 {
    25.0 * node(series) - 3000.0
}
