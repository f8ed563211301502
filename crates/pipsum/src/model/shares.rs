//! The chances of the options of a weighted pick.

use dashu_int::UBig;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::{Float, Mass, Proportions};

/// A float's share is rolled in steps of one part in 2^64.
const FLOAT_STEPS: f64 = (1u128 << 64) as f64;

#[derive(Debug, PartialEq)]
pub(crate) struct Shares {
    /// Each above zero; they add up to 1.
    pub(crate) chances: Vec<Mass>,
    /// For rolling: the running totals of whole weights in those proportions.
    pub(crate) ends: Vec<UBig>,
}

impl Shares {
    /// Each weight must be above zero.
    pub(crate) fn new(weights: &[Mass], ctx: &Context) -> Result<Self> {
        if weights.is_empty() {
            return Err(Error::input("this roll would have no outcomes")
                .with_help("give at least one outcome a weight above zero"));
        }
        let (chances, mut ends): (Vec<_>, Vec<_>) = match Mass::proportions(weights.iter(), ctx)? {
            Proportions::Counts(counts, _) => {
                let whole: UBig = counts.iter().sum();
                let chances = counts.iter().map(|count| {
                    let chance = Mass::ratio(count.clone(), whole.clone());
                    ctx.tick(chance.work()).map(|()| chance)
                });
                (chances.collect::<Result<_>>()?, counts)
            }
            Proportions::Floats(floats) => {
                let whole = sum_by_halves(&floats);
                let steps = |share: Float| UBig::from((share.to_f64() * FLOAT_STEPS) as u128);
                floats.iter().map(|&it| (Mass::Float(it / whole), steps(it / whole))).unzip()
            }
        };
        let mut so_far = UBig::ZERO;
        for end in &mut ends {
            so_far += &*end;
            end.clone_from(&so_far);
        }
        Ok(Self { chances, ends })
    }

    pub(crate) fn are_exact(&self) -> bool {
        self.chances[0].is_exact()
    }
}

/// Its rounding error grows with the logarithm of the length. There must be at least one.
fn sum_by_halves(floats: &[Float]) -> Float {
    match floats.split_at(floats.len() / 2) {
        ([], last) => last[0],
        (first, second) => sum_by_halves(first) + sum_by_halves(second),
    }
}
