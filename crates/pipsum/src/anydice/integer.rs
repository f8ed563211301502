//! The operators on plain numbers.

use super::syntax::tree::NumericOperator;
use crate::error::Error;

impl NumericOperator {
    /// `None` where there is no answer; [`failure`](Self::failure) then says why.
    #[inline(always)]
    pub(crate) fn apply(self, left: i64, right: i64) -> Option<i64> {
        match self {
            NumericOperator::Add => left.checked_add(right),
            NumericOperator::Subtract => left.checked_sub(right),
            NumericOperator::Multiply => left.checked_mul(right),
            NumericOperator::Divide if right == 0 => Some(0),
            NumericOperator::Divide => left.checked_div(right),
            NumericOperator::Power => power(left, right),
            NumericOperator::And => Some((left != 0 && right != 0).into()),
            NumericOperator::Or => Some((left != 0 || right != 0).into()),
        }
    }

    #[cold]
    pub(crate) fn failure(self, left: i64) -> Error {
        if self == NumericOperator::Power && left == 0 {
            Error::input("zero cannot be raised to a negative power")
        } else {
            Error::overflow()
        }
    }
}

/// Rounded toward zero when the exponent is negative.
fn power(base: i64, exponent: i64) -> Option<i64> {
    match (base, exponent) {
        (_, 0) | (1, _) => Some(1),
        (-1, _) => Some(if exponent % 2 == 0 { 1 } else { -1 }),
        (0, _) => (exponent > 0).then_some(0),
        (_, ..0) => Some(0),
        _ => base.checked_pow(exponent.try_into().ok()?),
    }
}

const POWERS_OF_TEN: [i64; 19] = {
    let (mut powers, mut place) = ([1; 19], 1);
    while place < powers.len() {
        powers[place] = powers[place - 1] * 10;
        place += 1;
    }
    powers
};

pub(crate) fn digit_count(number: i64) -> i64 {
    number.unsigned_abs().checked_ilog10().map_or(1, |log| i64::from(log) + 1)
}

/// A decimal digit with the number's sign, counted from 1; 0 if there is no such digit.
pub(crate) fn digit(number: i64, position: i64, highest_first: bool) -> i64 {
    let count = digit_count(number);
    if !(1..=count).contains(&position) {
        return 0;
    }
    let place = if highest_first { count - position } else { position - 1 };
    number / POWERS_OF_TEN[place as usize] % 10
}
