//! The characteristic function in plain doubles, at several neighbouring nodes at once.
//!
//! Most nodes are so small that this is accurate enough, and it is a hundred times quicker.

use std::array::from_fn;

use super::circle::{Complex, Turn};
use super::product::{Product, TiltedDie};

pub(super) const LANES: usize = 8;
const EPSILON: f64 = f64::EPSILON;

/// Complex numbers, their absolute values, and bounds on their errors.
#[derive(Clone, Copy)]
struct Lanes {
    re: [f64; LANES],
    im: [f64; LANES],
    size: [f64; LANES],
    error: [f64; LANES],
}

impl Lanes {
    const ONE: Self =
        Self { re: [1.0; LANES], im: [0.0; LANES], size: [1.0; LANES], error: [0.0; LANES] };

    /// Works out the sizes, once the parts are final.
    #[inline(always)]
    fn measured(mut self) -> Self {
        for i in 0..LANES {
            self.size[i] = (self.re[i] * self.re[i] + self.im[i] * self.im[i]).sqrt();
            self.error[i] += EPSILON * self.size[i];
        }
        self
    }

    #[inline(always)]
    fn times(mut self, other: &Self) -> Self {
        for i in 0..LANES {
            let (re, im, size) = (self.re[i], self.im[i], self.size[i]);
            self.re[i] = re * other.re[i] - im * other.im[i];
            self.im[i] = re * other.im[i] + im * other.re[i];
            self.size[i] = size * other.size[i];
            self.error[i] = self.error[i] * (other.size[i] + other.error[i])
                + size * (other.error[i] + 2.0 * EPSILON * other.size[i]);
        }
        self
    }

    #[inline(always)]
    fn inverse(mut self) -> Self {
        for i in 0..LANES {
            let size = 1.0 / self.size[i];
            (self.re[i], self.im[i]) = (self.re[i] * size * size, -self.im[i] * size * size);
            let least = (self.size[i] - self.error[i]).max(0.0);
            (self.size[i], self.error[i]) = (size, size * (self.error[i] / least + 4.0 * EPSILON));
        }
        self
    }

    #[inline(always)]
    fn power(self, exponent: u128) -> Self {
        let mut power = self;
        for bit in (0..exponent.max(1).ilog2()).rev() {
            power = power.times(&power);
            if exponent >> bit & 1 == 1 {
                power = power.times(&self);
            }
        }
        power
    }
}

/// `weight * (e^(i * multiple * angle) - 1)`, with that chord for the first few nodes.
struct Wave {
    multiple: i128,
    weight: f64,
    first: Lanes,
}

impl Wave {
    fn new(multiple: i128, weight: f64, unit: Turn) -> Self {
        let chords: [_; LANES] = from_fn(|i| unit.times(multiple).times(i as i128).chord::<f64>());
        let first = Lanes { re: chords.map(|z| z.re), im: chords.map(|z| z.im), ..Lanes::ONE };
        Self { multiple, weight, first: first.measured() }
    }

    /// The chord of a sum of angles is `a + b + ab`.
    #[inline(always)]
    fn add_to(&self, mut sum: Lanes, start: Turn) -> Lanes {
        let a = start.times(self.multiple).chord::<f64>();
        let (b, size) = (&self.first, a.size());
        for i in 0..LANES {
            sum.re[i] += self.weight * (a.re + b.re[i] + (a.re * b.re[i] - a.im * b.im[i]));
            sum.im[i] += self.weight * (a.im + b.im[i] + (a.re * b.im[i] + a.im * b.re[i]));
            let rounding = 0.5 * (sum.re[i].abs() + sum.im[i].abs());
            sum.error[i] += EPSILON * (10.0 * self.weight.abs() * (size + b.size[i]) + rounding);
        }
        sum
    }
}

/// `((1 + Σ above) / (1 + below))^count`. A quotient with no `below` of its own shares the last.
struct WaveRatio {
    count: u128,
    above: Vec<Wave>,
    below: Below,
}

enum Below {
    None,
    Shared,
    Own(Box<Wave>),
}

/// A [`Product`] made ready for nodes that are a given angle apart.
pub(super) struct RoughProduct(Vec<WaveRatio>);

impl RoughProduct {
    pub(super) fn new(product: &Product, unit: Turn) -> Self {
        let wave = |multiple: i128, weight: f64| Wave::new(multiple, weight, unit);
        let phase =
            WaveRatio { count: 1, above: vec![wave(product.centre, 1.0)], below: Below::None };
        let (mut quotients, mut last_step) = (vec![phase], None);
        for &(count, step, ref factor) in &product.factors {
            let (above, below) = match factor {
                TiltedDie::Even { sides, near, far } => {
                    let is_shared = last_step.replace(step) == Some(step);
                    let below = if is_shared {
                        Below::Shared
                    } else {
                        Below::Own(wave(step, -near.hi).into())
                    };
                    (vec![wave(step * sides, -far.hi)], below)
                }
                TiltedDie::Weighted(faces) => (
                    faces.iter().map(|(place, chance)| wave(step * place, chance.hi)).collect(),
                    Below::None,
                ),
            };
            quotients.push(WaveRatio { count, above, below });
        }
        Self(quotients)
    }

    /// The values at `start` and the nodes after it.
    pub(super) fn at(&self, start: Turn) -> [Complex<f64>; LANES] {
        let Lanes { re, im, error, .. } = evaluate(&self.0, start);
        from_fn(|i| Complex {
            re: re[i],
            im: im[i],
            error: if error[i].is_nan() { f64::INFINITY } else { error[i] },
        })
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
fn evaluate(quotients: &[WaveRatio], start: Turn) -> Lanes {
    let (mut product, mut inverse) = (Lanes::ONE, Lanes::ONE);
    for WaveRatio { count, above, below } in quotients {
        let mut value = Lanes::ONE;
        for wave in above {
            value = wave.add_to(value, start);
        }
        value = value.measured();
        if let Below::Own(wave) = below {
            inverse = wave.add_to(Lanes::ONE, start).measured().inverse();
        }
        if !matches!(below, Below::None) {
            value = value.times(&inverse);
        }
        product = product.times(&value.power(*count));
    }
    product
}
