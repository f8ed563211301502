//! Floats in decimal, with every digit: `0.125`, `2.87e-18430`.

use std::fmt;

use super::{Double, Float};

/// Powers of ten are split at a multiple of this.
const STRIDE: u128 = 64;

/// A finite double in the fewest digits that give it back.
pub(crate) fn float_text(value: f64) -> String {
    zmij::Buffer::new().format_finite(value).replace('+', "")
}

/// Spells chances one after another. Neighbouring rows of a table need nearly the same power of ten,
/// so it is kept as 10^n = 10^(n - r) * 10^r, with r below `STRIDE`.
#[derive(Default)]
pub(crate) struct FloatSpeller {
    coarse: Option<(u128, (Double, i128))>,
    fine: Vec<Double>,
}

impl FloatSpeller {
    pub(crate) fn push(&mut self, out: &mut Vec<u8>, value: Float) {
        let (digits, tens) = split(value, |tens| self.power_of_ten(tens));
        out.extend_from_slice(zmij::Buffer::new().format_finite(digits).as_bytes());
        if let Some(tens) = tens {
            out.push(b'e');
            let mut buffer = itoa::Buffer::new();
            let tens = match i32::try_from(tens) {
                Ok(small) => buffer.format(small),
                Err(_) => buffer.format(tens),
            };
            out.extend_from_slice(tens.as_bytes());
        }
    }

    fn power_of_ten(&mut self, tens: u128) -> (Double, i128) {
        if self.fine.is_empty() {
            let powers = std::iter::successors(Some(Double::ONE), |&power| Some(power * 10.0));
            self.fine = powers.take(STRIDE as usize).collect();
        }
        let start = tens - tens % STRIDE;
        self.coarse = self.coarse.filter(|known| known.0 == start);
        let (_, (power, twos)) =
            *self.coarse.get_or_insert_with(|| (start, Double::new(10.0).scaled_power(start)));
        let (power, shift) = (power * self.fine[(tens % STRIDE) as usize]).split_exponent();
        (power, twos + shift)
    }
}

/// A double to print, and an exponent to put after it if the value is past a double's range.
fn split(value: Float, power_of_ten: impl FnOnce(u128) -> (Double, i128)) -> (f64, Option<i128>) {
    if value.to_f64().is_normal() || value.is_zero() {
        return (value.to_f64(), None);
    }
    let (digits, tens) = value.decimal_with(power_of_ten);
    (digits, Some(tens))
}

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (digits, tens) = split(*self, |tens| Double::new(10.0).scaled_power(tens));
        f.write_str(&float_text(digits))?;
        tens.map_or(Ok(()), |tens| write!(f, "e{tens}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_of_floats_is_spelled_as_each_is_alone() {
        let mut speller = FloatSpeller::default();
        for factor in [0.37, 0.999, 1e-7, 3e-200] {
            let mut value = Float::ONE;
            for _ in 0..3000 {
                value = value * Float::new(factor);
                let mut text = Vec::new();
                speller.push(&mut text, value);
                assert_eq!(String::from_utf8(text).unwrap(), value.to_string());
            }
        }
    }
}
