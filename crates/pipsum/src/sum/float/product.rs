//! The characteristic function `φ` of a tilted series, as a product over its dice.

use super::ball::Ball;
use super::circle::{Complex, Turn};
use super::series::{PowerSeries, SeriesDice, SeriesFaces, WeightedFace};
use crate::context::Context;
use crate::error::Result;
use crate::number::Double;

/// One tilted die, ready to be evaluated.
pub(super) enum TiltedDie {
    /// `φ = (1 - far * (e^(iωs) - 1)) / (1 - near * (e^(iω) - 1))`. For a pole, `far` is zero.
    Even { sides: i128, near: Double, far: Double },
    /// The chance of each face, by its distance from the likeliest.
    Weighted(Vec<(i128, Double)>),
}

pub(super) struct Product {
    /// Each with its count and its step, by rising step.
    pub(super) factors: Vec<(u128, i128, TiltedDie)>,
    /// The total that the weighted dice are measured from.
    pub(super) centre: i128,
    /// `series(z)`.
    pub(super) mass: Ball,
}

/// `z^1, z^2, z^4, ..`, from which any power takes few products.
pub(super) struct Powers(Vec<Ball>);

impl Powers {
    /// For exponents up to `most`.
    pub(super) fn new(z: Ball, most: u128) -> Self {
        let squares = std::iter::successors(Some(z), |z| Some(z * z));
        Self(squares.take(most.max(1).ilog2() as usize + 1).collect())
    }

    pub(super) fn get(&self, exponent: u128) -> Ball {
        debug_assert!(exponent >> self.0.len() == 0);
        let needed = self.0.iter().enumerate().filter(|(bit, _)| exponent >> bit & 1 == 1);
        needed.fold(Ball::ONE, |power, (_, square)| &power * square)
    }

    /// `z^n / (1 - z^n)`, and `1 - z^n`.
    fn odds(&self, exponent: u128) -> (Double, Ball) {
        let power = self.get(exponent);
        let gap = &Ball::ONE - &power;
        (power.to_double() / gap.to_double(), gap)
    }
}

impl Product {
    pub(super) fn new(series: &PowerSeries, z: &Powers, ctx: &Context) -> Result<Self> {
        /// The closed form loses a bit for each doubling of the count, and a list of faces does not.
        const MOST_IN_CLOSED_FORM: u128 = 1 << 46;
        let mut product = Self { factors: Vec::new(), centre: 0, mass: series.scale.clone() };
        let mut divisor = Ball::ONE;
        let mut push_even = |product: &mut Self, count, step, sides: u128, far| {
            let (near, gap) = z.odds(step);
            divisor = &divisor * &gap.pow(count);
            product.factors.push((
                count,
                step as i128,
                TiltedDie::Even { sides: sides as i128, near, far },
            ));
        };
        for dice in &series.dice {
            ctx.tick(3000)?;
            let mass = match &dice.faces {
                &SeriesFaces::Even(sides)
                    if dice.count <= MOST_IN_CLOSED_FORM || sides > 1 << 12 =>
                {
                    let (far, gap) = z.odds(dice.step * sides);
                    push_even(&mut product, dice.count, dice.step, sides, far);
                    gap
                }
                &SeriesFaces::Even(sides) => {
                    let faces: Vec<_> =
                        (0..sides).map(|place| WeightedFace::new(place, Ball::ONE)).collect();
                    product.push_faces(dice, &faces, z, ctx)?
                }
                SeriesFaces::Weighted(faces) => product.push_faces(dice, faces, z, ctx)?,
            };
            product.mass = &product.mass * &mass.pow(dice.count);
        }
        if series.poles > 0 {
            push_even(&mut product, series.poles, series.pole_step, 0, Double::ZERO);
        }
        product.mass = &product.mass / &divisor;
        product.factors.sort_by_key(|factor| factor.1);
        Ok(product)
    }

    /// Returns the value of one of the dice at `z`.
    fn push_faces(
        &mut self,
        dice: &SeriesDice,
        faces: &[WeightedFace],
        z: &Powers,
        ctx: &Context,
    ) -> Result<Ball> {
        let (mut power, mut place, mut weights) = (Ball::ONE, 0, Vec::new());
        for face in faces {
            ctx.tick(1000)?;
            power = &power * &z.get((face.place - place) * dice.step);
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
        self.factors.push((dice.count, dice.step as i128, TiltedDie::Weighted(chances.collect())));
        self.centre += centre * (dice.count * dice.step) as i128;
        Ok(mass)
    }
}

/// The value at one angle, in double-doubles.
#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
pub(super) fn evaluate(product: &Product, angle: Turn) -> Complex<Double> {
    let mut value = chord(angle.times(product.centre)).plus_one();
    // Even dice of one step share their denominator.
    let (mut shared_step, mut below, mut inverse) = (0, value, value);
    for &(count, step, ref factor) in &product.factors {
        let angle = angle.times(step);
        let mut excess = Complex::real(0.0);
        match factor {
            TiltedDie::Even { sides, near, far } => {
                if shared_step != step {
                    below = chord(angle).scaled(*near);
                    (shared_step, inverse) = (step, (-below).plus_one().inverse());
                }
                excess = (below + -chord(angle.times(*sides)).scaled(*far)) * inverse;
            }
            TiltedDie::Weighted(faces) => {
                for (distance, chance) in faces {
                    excess = excess + chord(angle.times(*distance)).scaled(*chance);
                }
            }
        }
        value = value * excess.compounded(count);
    }
    value
}

#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
fn chord(angle: Turn) -> Complex<Double> {
    if angle.0 == 0 { Complex::real(0.0) } else { angle.chord() }
}
