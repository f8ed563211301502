//! Forces each method in turn, and compares it with plain convolution or with another method.

mod exact;
mod float;
mod summaries;

use dashu_int::UBig;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::context::Context;
use crate::number::{Float, Fraction};
use crate::sum::Sum;
use crate::sum::pile::{Event, Pile};
use crate::table::testing::{Plain, plain_add, plain_die, table_of};

/// Random dice, from a seed.
struct RandomDice(ChaCha8Rng);

fn draws(cases: u64) -> impl Iterator<Item = RandomDice> {
    (0..cases).map(|seed| RandomDice(ChaCha8Rng::seed_from_u64(seed)))
}

impl RandomDice {
    fn below(&mut self, end: u64) -> u64 {
        self.0.random_range(0..end)
    }

    /// From 1 to `most`, with every order of magnitude equally likely.
    fn scale(&mut self, most: u64) -> u64 {
        ((most as f64 + 1.0).powf(self.0.random()) as u64).clamp(1, most)
    }

    /// A few faces, which may be far apart and of very different weights.
    fn custom_die(&mut self, width: u64) -> Plain {
        let lopsided = self.below(3) == 0;
        let faces = (0..2 + self.below(4)).map(|_| {
            let twos = if lopsided { self.scale(200) as usize } else { 0 };
            (self.scale(width) as i64, UBig::from(self.scale(50)) << twos)
        });
        faces.collect()
    }

    /// A sum small enough to convolve by the definition, and its counts.
    fn small_sum(&mut self) -> (Sum, Plain) {
        let (mut sum, mut plain) = (Sum::constant(-7), plain_die([-7]));
        for _ in 0..1 + self.below(3) {
            let (count, step) =
                (self.scale(5), [1, 1, 1, -1, 2, 3, -6, 50][self.below(8) as usize]);
            let die = if self.below(2) == 0 {
                plain_die(1..=self.scale(40) as i64)
            } else {
                self.custom_die(60)
            };
            let die: Plain = die.into_iter().map(|(face, ways)| (face * step, ways)).collect();
            sum = sum.plus(&sum_of(count, &die)).unwrap();
            (0..count).for_each(|_| plain = plain_add(&plain, &die));
        }
        (sum, plain)
    }

    /// A sum far too wide for a table, though not for inclusion and exclusion.
    fn wide_sum(&mut self) -> Sum {
        let mut terms = Vec::new();
        for _ in 0..self.scale(9) {
            let step = if self.below(8) == 0 { self.scale(6) as i64 } else { 1 };
            let dice = Sum::uniform(self.scale(3), 0, self.scale(1 << 50) as i64);
            terms.push(dice.unwrap().scaled(step).unwrap());
        }
        match self.below(3) {
            0 => terms.push(Sum::uniform(self.scale(100), 0, self.scale(20) as i64).unwrap()),
            1 => terms.push(sum_of(self.scale(12), &self.custom_die(100))),
            _ => {}
        }
        Sum::of(terms).unwrap()
    }

    /// Anywhere, near an end, or near the middle.
    fn place(&mut self, span: i128) -> i128 {
        let distance = i128::from(self.scale(span as u64 + 1)) - 1;
        match self.below(4) {
            0 => distance,
            1 => span - distance,
            2 => (span + distance) / 2,
            _ => self.below(span as u64 + 1).into(),
        }
    }

    /// One total, a tail, or a range of any width.
    fn event<'a>(&mut self, pile: &'a Pile) -> Event<'a> {
        let place = self.place(pile.span);
        match self.below(5) {
            0 | 1 => pile.between(place, place),
            2 => pile.between(0, place),
            3 => pile.between(place, pile.span),
            _ => pile.between(place, place + i128::from(self.scale(pile.span as u64 + 1))),
        }
    }
}

/// No test should depend on how busy the machine is.
fn unhurried() -> Context {
    Context::new().with_time_limit(std::time::Duration::from_secs(3600))
}

fn sum_of(count: u64, die: &Plain) -> Sum {
    Sum::custom(count, &table_of(die), &unhurried()).unwrap()
}

fn plain_chance(plain: &Plain, low: i64, high: i64) -> Fraction {
    Fraction::new(plain.range(low..=high).map(|row| row.1).sum::<UBig>(), plain.values().sum())
}

#[track_caller]
fn assert_near(got: Float, wanted: Float, about: &dyn std::fmt::Debug) {
    let close = got == wanted || !wanted.is_zero() && ((got / wanted).to_f64() - 1.0).abs() < 3e-13;
    assert!(close, "{got} is not {wanted}: {about:?}");
}
