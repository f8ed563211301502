//! The one question that every float chance is turned into: a coefficient of a power series.

use std::rc::Rc;

use super::ball::Ball;
use crate::sum::wide_gcd;

/// The coefficient of `z^target` in `scale * Π die(z)^count / (1 - z^pole_step)^poles`.
///
/// A range of totals is one more even die, and a pole is an even die too large to matter, so
/// points, ranges and tails are all of this form.
#[derive(Debug, Clone)]
pub(crate) struct PowerSeries {
    pub(crate) scale: Ball,
    pub(crate) dice: Vec<SeriesDice>,
    pub(crate) poles: u128,
    /// 1 unless dice with a larger step were peeled.
    pub(crate) pole_step: u128,
    pub(crate) target: i128,
}

/// `count` dice whose faces are multiples of `step`, the lowest being 0.
#[derive(Debug, Clone)]
pub(crate) struct SeriesDice {
    pub(crate) count: u128,
    pub(crate) step: u128,
    pub(crate) faces: SeriesFaces,
}

#[derive(Debug, Clone)]
pub(crate) enum SeriesFaces {
    /// This many, a step apart and each of weight 1.
    Even(u128),
    /// Rising, with no common divisor.
    Weighted(Rc<[WeightedFace]>),
}

#[derive(Debug, Clone)]
pub(crate) struct WeightedFace {
    /// In steps.
    pub(crate) place: u128,
    pub(crate) weight: Ball,
    pub(crate) ln_weight: f64,
}

impl WeightedFace {
    pub(crate) fn new(place: u128, weight: Ball) -> Self {
        Self { place, ln_weight: weight.magnitude().ln(), weight }
    }
}

impl SeriesDice {
    pub(crate) fn even(count: u128, sides: u128, step: u128) -> Self {
        Self { count, step, faces: SeriesFaces::Even(sides) }
    }

    /// Moves the faces, which must rise, down to 0, and takes their common divisor into the step.
    pub(crate) fn weighted(count: u128, mut faces: Vec<WeightedFace>, step: u128) -> Self {
        let lowest = faces.first().map_or(0, |face| face.place);
        let divisor = faces.iter().fold(0, |gcd, face| wide_gcd(gcd, face.place - lowest)).max(1);
        for face in &mut faces {
            face.place = (face.place - lowest) / divisor;
        }
        Self { count, step: step * divisor, faces: SeriesFaces::Weighted(faces.into()) }
    }

    /// The highest face of one die.
    pub(crate) fn width(&self) -> u128 {
        self.step
            * match &self.faces {
                SeriesFaces::Even(sides) => sides - 1,
                SeriesFaces::Weighted(faces) => faces.last().map_or(0, |face| face.place),
            }
    }

    /// The weight of all the ways to roll the dice.
    pub(crate) fn mass(&self) -> Ball {
        match &self.faces {
            SeriesFaces::Even(sides) => Ball::whole(*sides).pow(self.count),
            SeriesFaces::Weighted(faces) => weight_of(faces).pow(self.count),
        }
    }

    fn mirrored(&self) -> Self {
        let SeriesFaces::Weighted(faces) = &self.faces else { return self.clone() };
        let top = self.width() / self.step;
        let mirror = |face: &WeightedFace| WeightedFace { place: top - face.place, ..face.clone() };
        Self { faces: SeriesFaces::Weighted(faces.iter().rev().map(mirror).collect()), ..*self }
    }

    fn cut_above(&mut self, highest: u128) {
        let last = highest / self.step;
        match &mut self.faces {
            SeriesFaces::Even(sides) => *sides = (*sides).min(last + 1),
            SeriesFaces::Weighted(faces) => {
                let kept = faces.partition_point(|face| face.place <= last);
                if kept < faces.len() {
                    *self = Self::weighted(self.count, faces[..kept].to_vec(), self.step);
                }
            }
        }
    }
}

pub(super) fn weight_of(faces: &[WeightedFace]) -> Ball {
    faces.iter().fold(Ball::ZERO, |sum, face| &sum + &face.weight)
}

impl PowerSeries {
    pub(crate) fn new(scale: Ball, dice: Vec<SeriesDice>, poles: u128, target: i128) -> Self {
        Self { scale, dice, poles, pole_step: 1, target }
    }

    /// The highest total of the dice.
    pub(crate) fn span(&self) -> i128 {
        self.dice.iter().map(|dice| dice.count * dice.width()).sum::<u128>() as i128
    }

    /// The coefficient is zero for lack of room.
    pub(crate) fn is_out_of_range(&self) -> bool {
        self.target < 0 || (self.poles == 0 && self.target > self.span())
    }

    /// The value of the dice at `z = 1`, times the scale.
    pub(crate) fn mass(&self) -> Ball {
        self.dice.iter().fold(self.scale.clone(), |mass, dice| &mass * &dice.mass())
    }

    /// The even dice and weighted faces that one pass over the series visits.
    pub(crate) fn size(&self) -> usize {
        let size = |dice: &SeriesDice| match &dice.faces {
            SeriesFaces::Even(_) => 1,
            SeriesFaces::Weighted(faces) => faces.len(),
        };
        self.dice.iter().map(size).sum::<usize>() + 1
    }

    /// Counts from the top instead. Without poles, the coefficient is the same.
    pub(crate) fn mirrored(&self) -> Self {
        Self {
            scale: self.scale.clone(),
            dice: self.dice.iter().map(SeriesDice::mirrored).collect(),
            target: self.span() - self.target - (self.poles * self.pole_step) as i128,
            ..*self
        }
    }

    /// The same coefficient, counted from the nearer end, without faces that overshoot or a common
    /// step. `None` if it is plainly zero.
    pub(crate) fn simplified(mut self) -> Option<Self> {
        loop {
            if self.is_out_of_range() {
                return None;
            }
            if self.poles == 0 && 2 * self.target > self.span() {
                self = self.mirrored();
            }
            let span = self.span();
            self.cut_at_target();
            let step = self.dice.iter().fold(0, |gcd, dice| wide_gcd(gcd, dice.step));
            // A single plain pole makes a tail, whose bound can be rounded down.
            let is_tail = (self.poles, self.pole_step) == (1, 1);
            let step =
                if self.poles == 0 || is_tail { step } else { wide_gcd(step, self.pole_step) };
            if step > 1 {
                if !is_tail && !(self.target as u128).is_multiple_of(step) {
                    return None;
                }
                self.target /= step as i128;
                self.pole_step = self.pole_step.div_ceil(step);
                self.dice.iter_mut().for_each(|dice| dice.step /= step);
            } else if self.span() == span {
                return Some(self);
            }
        }
    }

    fn cut_at_target(&mut self) {
        let highest = self.target as u128;
        self.dice.retain_mut(|dice| {
            dice.cut_above(highest);
            if dice.count == 0 || dice.width() == 0 {
                self.scale = &self.scale * &dice.mass();
                return false;
            }
            let endless = matches!(dice.faces, SeriesFaces::Even(sides) if sides * dice.step > highest)
                && dice.step == self.pole_step;
            self.poles += if endless { dice.count } else { 0 };
            !endless
        });
    }
}

/// The nanoseconds for one pass over a series.
pub(super) fn visit(series: &PowerSeries) -> f64 {
    300.0 + 100.0 * series.size() as f64
}
