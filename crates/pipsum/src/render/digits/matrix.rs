//! Converting counts.
//!
//! All the counts of a table share one matrix, the powers of 2^64 written in base 10^19. A count's
//! digits are then that matrix times its limbs: multiplications that do not wait for each other,
//! where repeated division would be one long chain.

use super::{BASE, BY_BASE, PLACES};
use crate::number::limbs;

const WIDE_BASE: u128 = BASE as u128;

/// The matrix grows as the square of the width, and beyond this divide and conquer catches up.
const MOST_LIMBS: usize = 640;

/// Fewer counts than this do not repay building the matrix.
const FEWEST_COUNTS: usize = 16;

#[derive(Default)]
pub(super) struct Converter {
    /// For each place: the first limb that reaches it, and its digit in 2^(64·i) from that limb on.
    places: Vec<(usize, Vec<u64>)>,
    width: usize,
}

impl Converter {
    /// A converter for `counts` numbers of up to `width` limbs.
    pub(super) fn new(width: usize, counts: usize) -> Self {
        let width = if width > MOST_LIMBS || counts < FEWEST_COUNTS { 0 } else { width };
        let (mut places, mut power) = (Vec::new(), vec![1]);
        for limb in 0..width {
            places.resize(power.len(), (limb, Vec::new()));
            let mut carry = 0;
            for ((_, column), digit) in places.iter_mut().zip(&mut power) {
                column.push(*digit);
                let shifted = (u128::from(*digit) << 64) + carry;
                (*digit, carry) = ((shifted % WIDE_BASE) as u64, shifted / WIDE_BASE);
            }
            while carry > 0 {
                power.push((carry % WIDE_BASE) as u64);
                carry /= WIDE_BASE;
            }
        }
        Self { places, width }
    }

    /// Sets `digits` to those of `count`, lowest first.
    pub(super) fn convert(&self, count: &[u64], digits: &mut Vec<u64>) {
        digits.clear();
        if let &[small @ ..BASE] = count {
            return digits.push(small);
        }
        if count.len() > self.width {
            let digit = |places: &[u8]| {
                places.iter().fold(0, |sum, place| 10 * sum + u64::from(place - b'0'))
            };
            return digits
                .extend(limbs::to_big(count).to_string().as_bytes().rchunks(PLACES).map(digit));
        }
        let mut carry = 0u128;
        for (first, column) in self.places.iter().take_while(|place| place.0 < count.len()) {
            let (mut low, mut high) = (carry, 0u64);
            for (&limb, &digit) in count[*first..].iter().zip(column) {
                let (sum, overflow) = low.overflowing_add(u128::from(limb) * u128::from(digit));
                (low, high) = (sum, high + u64::from(overflow));
            }
            let (upper, rest) = BY_BASE.div_rem_2by1(u128::from(high) << 64 | low >> 64);
            let (lower, digit) =
                BY_BASE.div_rem_2by1(u128::from(rest) << 64 | u128::from(low as u64));
            digits.push(digit);
            carry = u128::from(upper) << 64 | u128::from(lower);
        }
        while carry > 0 {
            digits.push((carry % WIDE_BASE) as u64);
            carry /= WIDE_BASE;
        }
        digits.truncate(limbs::trim(digits).len());
    }
}
