//! Counts in decimal.
//!
//! All the counts of a table share one matrix, the powers of 2^64 written in base 10^19. A count's
//! digits are then that matrix times its limbs: multiplications that do not wait for each other,
//! where repeated division would be one long chain.

use crate::number::limbs;

const BASE: u128 = 10u128.pow(PLACES as u32);
const PLACES: usize = 19;

/// The matrix grows as the square of the width, and beyond this divide and conquer catches up.
const MOST_LIMBS: usize = 640;

/// Fewer counts than this do not repay building the matrix.
const FEWEST_COUNTS: usize = 16;

pub(super) struct Digits {
    /// For each place: the first limb that reaches it, and its digit in 2^(64·i) from that limb on.
    places: Vec<(usize, Vec<u64>)>,
    width: usize,
}

impl Digits {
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
                (*digit, carry) = ((shifted % BASE) as u64, shifted / BASE);
            }
            while carry > 0 {
                power.push((carry % BASE) as u64);
                carry /= BASE;
            }
        }
        Self { places, width }
    }

    /// Appends the decimal digits of `count`.
    pub(super) fn push(&self, out: &mut Vec<u8>, count: &[u64]) {
        if count.len() <= 1 {
            return out
                .extend(itoa::Buffer::new().format(count.first().copied().unwrap_or(0)).bytes());
        }
        if count.len() > self.width {
            return out.extend(limbs::to_big(count).to_string().bytes());
        }
        let mut digits = smallvec::SmallVec::<[u64; 64]>::new();
        let mut carry = 0u128;
        for (first, column) in self.places.iter().take_while(|place| place.0 < count.len()) {
            let (mut low, mut high) = (carry, 0u64);
            for (&limb, &digit) in count[*first..].iter().zip(column) {
                let (sum, overflow) = low.overflowing_add(u128::from(limb) * u128::from(digit));
                (low, high) = (sum, high + u64::from(overflow));
            }
            let upper = u128::from(high) << 64 | low >> 64;
            let lower = (upper % BASE) << 64 | u128::from(low as u64);
            digits.push((lower % BASE) as u64);
            carry = (upper / BASE) << 64 | (lower / BASE);
        }
        while carry > 0 {
            digits.push((carry % BASE) as u64);
            carry /= BASE;
        }
        for (index, &digit) in limbs::trim(&digits).iter().rev().enumerate() {
            let mut buffer = itoa::Buffer::new();
            let text = buffer.format(digit);
            out.resize(out.len() + if index == 0 { 0 } else { PLACES - text.len() }, b'0');
            out.extend_from_slice(text.as_bytes());
        }
    }
}

#[cfg(test)]
mod tests {
    use dashu_int::UBig;

    use super::*;

    #[test]
    fn digits_match_the_big_integer_library() {
        let converter = Digits::new(90, 100);
        for exponent in 0..95 {
            let (twos, tens) = (UBig::ONE << (64 * exponent), UBig::from(BASE).pow(exponent));
            for number in [&twos - 1u8, twos, &tens - 1u8, tens, UBig::from(7u8).pow(23 * exponent)]
            {
                let mut text = Vec::new();
                converter.push(&mut text, &limbs::of(&number));
                assert_eq!(String::from_utf8(text).unwrap(), number.to_string());
            }
        }
    }
}
