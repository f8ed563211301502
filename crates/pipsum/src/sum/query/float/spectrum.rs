//! The trapezoid rule on the characteristic function `φ` of the tilted series:
//!
//! `coefficient(t) = series(z) / z^t * (1/N) Σ_k φ(2πk/N) e^(-2πikt/N)`, with `z = e^θ`.

use std::ops::Range;

use super::circle::{Complex, Real, Turn};
use super::series::{Dice, Face, Faces, Series};
use super::survey::Survey;
use super::tilt::{Saddle, exp};
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::{Double, Float, power_of_two};
use crate::sum::query::ball::Ball;

/// The nodes of one rule. They serve every target near the one they were chosen for.
pub(super) struct Spectrum {
    /// `φ`, times the rule's weight.
    nodes: Vec<(Turn, Complex<Double>)>,
    survey: Survey,
    z: Ball,
    /// `series(z)`.
    mass: Ball,
    _memory: Reservation,
}

/// One tilted die, ready to be evaluated.
enum Factor {
    /// `φ = (1 - far * (e^(iωs) - 1)) / (1 - near * (e^(iω) - 1))`. For a pole, `far` is zero.
    Even { sides: i128, near: Double, far: Double },
    /// The chance of each face, by its distance from the likeliest.
    Weighted(Vec<(i128, Double)>),
}

/// The tilted series: each factor with its count and step, and the total that they are centred on.
#[derive(Default)]
struct Product {
    factors: Vec<(u128, i128, Factor)>,
    centre: i128,
}

impl Spectrum {
    pub(super) fn new(
        series: &Series,
        saddle: &Saddle,
        survey: Survey,
        ctx: &Context,
    ) -> Result<Self> {
        let z = if saddle.theta > -1.0 {
            &Ball::ONE + &Ball::from(saddle.theta.exp_m1())
        } else {
            Ball::from(exp(saddle.theta))
        };
        let (mut product, mut mass) = (Product::default(), series.scale.clone());
        for dice in &series.dice {
            mass = &mass * &product.push(dice, &z, ctx)?.pow(dice.count);
        }
        if series.poles > 0 {
            let z = z.pow(series.pole_step);
            let gap = &Ball::ONE - &z;
            let pole = Factor::Even { sides: 0, near: (&z / &gap).to_double(), far: Double::ZERO };
            product.factors.push((series.poles, series.pole_step as i128, pole));
            mass = &mass / &gap.pow(series.poles);
        }
        product.factors.sort_by_key(|factor| factor.1);

        let (mut nodes, memory) = ctx.allocate(survey.nodes + 1)?;
        let weight = power_of_two(1 - survey.bits as i32);
        nodes.push((Turn(0), Complex::real(weight / 2.0)));
        let allowance = survey.allowance / weight / (2 * survey.nodes + 1) as f64;
        for node in survey.runs.iter().cloned().flatten() {
            let angle = Turn(node << (128 - survey.bits));
            let mut value = product.at::<f64>(angle).converted();
            ctx.tick(100 * series.size() as u64)?;
            if value.error.is_nan() || value.error > allowance {
                value = product.at(angle);
                ctx.tick(400 * series.size() as u64)?;
            }
            let weight = if angle.0 == 1 << 127 { weight / 2.0 } else { weight };
            nodes.push((angle, value.scaled(Double::new(weight))));
        }
        Ok(Self { nodes, survey, z, mass, _memory: memory })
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
        Ok(Some(&(&chance * &self.mass) / &self.z.pow(target as u128)))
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
        let growth = &Ball::ONE / &self.z;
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
        let small = self.survey.allowance / (64.0 * f64::EPSILON * self.nodes.len() as f64);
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
        let tilt = (&Ball::ONE - &self.z).ceiling().to_f64();
        let term = |(angle, value): &(Turn, Complex<Double>)| {
            (value.size() + value.error) * (angle.chord::<f64>().size() + tilt).powi(2)
        };
        let tilted = self.nodes.iter().map(term).sum::<f64>() + 4.0 * self.survey.error;
        Float::new(1.01 * tilted) * self.mass.ceiling()
    }
}

impl Product {
    /// Adds the dice, and returns the value of one at `z`.
    fn push(&mut self, dice: &Dice, z: &Ball, ctx: &Context) -> Result<Ball> {
        /// The closed form loses a bit for each doubling of the count, and a list of faces does not.
        const MOST_IN_CLOSED_FORM: u128 = 1 << 49;
        ctx.tick(5000)?;
        let z = z.pow(dice.step);
        match &dice.faces {
            &Faces::Even(sides) if dice.count <= MOST_IN_CLOSED_FORM => {
                let far = z.pow(sides);
                let (near_gap, far_gap) = (&Ball::ONE - &z, &Ball::ONE - &far);
                let (near, far) = ((&z / &near_gap).to_double(), (&far / &far_gap).to_double());
                let factor = Factor::Even { sides: sides as i128, near, far };
                self.factors.push((dice.count, dice.step as i128, factor));
                Ok(&far_gap / &near_gap)
            }
            &Faces::Even(sides) => {
                let faces: Vec<_> = (0..sides).map(|place| Face::new(place, Ball::ONE)).collect();
                self.push_faces(dice, &faces, &z, ctx)
            }
            Faces::Weighted(faces) => self.push_faces(dice, faces, &z, ctx),
        }
    }

    fn push_faces(&mut self, dice: &Dice, faces: &[Face], z: &Ball, ctx: &Context) -> Result<Ball> {
        let (mut power, mut place, mut weights) = (Ball::ONE, 0, Vec::new());
        for face in faces {
            ctx.tick(1000)?;
            power = &power * &z.pow(face.place - place);
            place = face.place;
            weights.push((place as i128, &face.weight * &power));
        }
        let mass = weights.iter().fold(Ball::ZERO, |sum, (_, weight)| &sum + weight);
        let share = &Ball::ONE / &mass;
        let centre = weights.iter().max_by_key(|face| face.1.magnitude()).map_or(0, |face| face.0);
        let chances = weights
            .iter()
            .map(|(place, weight)| (place - centre, (weight * &share).to_double()))
            .filter(|(distance, chance)| *distance != 0 && chance.hi > 0.0);
        self.factors.push((dice.count, dice.step as i128, Factor::Weighted(chances.collect())));
        self.centre += centre * (dice.count * dice.step) as i128;
        Ok(mass)
    }

    fn at<R: Real>(&self, angle: Turn) -> Complex<R> {
        let mut value = angle.times(self.centre).chord::<R>().plus_one();
        for same_step in self.factors.chunk_by(|a, b| a.1 == b.1) {
            let angle = angle.times(same_step[0].1);
            let mut shared = None;
            for (count, _, factor) in same_step {
                let excess = match factor {
                    Factor::Even { sides, near, far } => {
                        let (below, inverse) = *shared.get_or_insert_with(|| {
                            let below = angle.chord::<R>().scaled(*near);
                            (below, (-below).plus_one().inverse())
                        });
                        (below + -angle.times(*sides).chord().scaled(*far)) * inverse
                    }
                    Factor::Weighted(faces) => faces
                        .iter()
                        .map(|(distance, chance)| angle.times(*distance).chord().scaled(*chance))
                        .fold(Complex::real(0.0), |sum, term| sum + term),
                };
                value = value * excess.compounded(*count);
            }
        }
        value
    }
}
