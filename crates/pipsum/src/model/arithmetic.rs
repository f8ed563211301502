//! Exact arithmetic on totals.

use crate::error::{Error, Result};
use crate::number::Total;

/// Combines two totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Multiply,
    /// Never rounds.
    Divide,
    /// Divides, then rounds down.
    FloorDivide,
    /// The remainder with the sign of the right side.
    Modulo,
    /// The remainder with the sign of the left side.
    Remainder,
    /// The exponent must be whole; `0^0` is 1.
    Power,
    Min,
    Max,
    /// 1 if it holds, else 0.
    Compare(Comparison),
}

/// A relation between a left and a right side. Its bits are the orderings that pass: less, equal
/// and greater, from the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparison {
    Equal = 0b010,
    NotEqual = 0b101,
    Less = 0b001,
    AtMost = 0b011,
    Greater = 0b100,
    AtLeast = 0b110,
}

/// Changes one total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Function {
    Floor,
    Ceil,
    /// To the nearest whole number, halves upward.
    Round,
    /// To the nearest whole number, halves away from zero.
    RoundAway,
    Trunc,
    Abs,
    Sign,
    /// 1 for zero, else 0.
    Not,
}

impl Operator {
    /// The quick way for whole numbers, which gives up on a fraction, a fault or a rare case.
    #[inline(always)]
    pub(crate) fn of_whole(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Compare(comparison) => Some(comparison.holds(left, right).into()),
            Self::Multiply => left.checked_mul(right),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
            _ if right <= 0 => None,
            Self::Divide => (left % right == 0).then(|| left / right),
            Self::FloorDivide => Some(left.div_euclid(right)),
            Self::Modulo => Some(left.rem_euclid(right)),
            Self::Remainder => Some(left % right),
            Self::Power => left.checked_pow(right.try_into().ok()?),
        }
    }

    pub(crate) fn apply(self, left: Total, right: Total) -> Result<Total> {
        // Both sides over one denominator: left = a / scale, right = b / scale.
        let (p, q) = (i128::from(left.denominator()), i128::from(right.denominator()));
        let (a, b) = (i128::from(left.numerator()) * q, i128::from(right.numerator()) * p);
        let divides =
            matches!(self, Self::Divide | Self::FloorDivide | Self::Modulo | Self::Remainder);
        if divides && b == 0 {
            return Err(division_by_zero());
        }
        let floored = || (a * b.signum()).div_euclid(b.abs());
        let result = match self {
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div(right),
            Self::FloorDivide => Total::ratio(floored(), 1),
            Self::Modulo => Total::ratio(a - floored() * b, p * q),
            Self::Remainder => Total::ratio(a % b, p * q),
            Self::Power => return power(left, right),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
            Self::Compare(comparison) => Some(i64::from(comparison.holds(left, right)).into()),
        };
        result.ok_or_else(Error::overflow)
    }
}

fn division_by_zero() -> Error {
    Error::division_by_zero("this can divide by zero")
        .with_help("keep the divisor away from zero, as in `6/max(1, d4-1)`")
}

fn power(base: Total, exponent: Total) -> Result<Total> {
    let Some(exponent) = exponent.to_i64() else {
        return Err(Error::input(format!("an exponent must be whole, but this can be {exponent}"))
            .with_help("round it, as in `2^floor(d6/2)`"));
    };
    if base == 0 && exponent < 0 {
        return Err(division_by_zero());
    }
    // Only -1, 0 and 1 survive a huge exponent, and for them its parity is all that matters.
    let size = exponent.unsigned_abs();
    let size = size.min(128 + size % 2) as u32;
    let raise = |part: i64| i128::from(part).checked_pow(size).ok_or_else(Error::overflow);
    let (numer, denom) = (raise(base.numerator())?, raise(base.denominator())?);
    let result = if exponent < 0 { Total::ratio(denom, numer) } else { Total::ratio(numer, denom) };
    result.ok_or_else(Error::overflow)
}

impl Comparison {
    #[inline]
    pub(crate) fn accepts(self, ordering: std::cmp::Ordering) -> bool {
        (self as u8 >> (ordering as i8 + 1)) & 1 == 1
    }

    #[inline]
    pub(crate) fn holds<T: Ord>(self, left: T, right: T) -> bool {
        self.accepts(left.cmp(&right))
    }

    /// The same test with its sides swapped.
    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            Self::Equal | Self::NotEqual => self,
        }
    }
}

impl Function {
    pub(crate) fn apply(self, value: Total) -> Result<Total> {
        let (numer, denom) = (i128::from(value.numerator()), i128::from(value.denominator()));
        let round = |numer: i128| (2 * numer + denom).div_euclid(2 * denom);
        let (numer, denom) = match self {
            Self::Floor => (value.floor().into(), 1),
            Self::Ceil => (value.ceil().into(), 1),
            Self::Round => (round(numer), 1),
            Self::RoundAway => (round(numer.abs()) * numer.signum(), 1),
            Self::Trunc => (numer / denom, 1),
            Self::Abs => (numer.abs(), denom),
            Self::Sign => (numer.signum(), 1),
            Self::Not => ((numer == 0).into(), 1),
        };
        Total::ratio(numer, denom).ok_or_else(Error::overflow)
    }
}

/// A number of dice, runs or cards, which must be whole and not negative.
pub(crate) fn whole_count(count: Total) -> Result<u64> {
    match count.to_i64() {
        Some(whole) => u64::try_from(whole).map_err(|_| {
            Error::input(format!("a count cannot be negative, but this can be {count}"))
                .with_help("keep it at 0 or more, as in `(max(0, d4-2))d6`")
        }),
        None => Err(Error::input(format!("a count must be whole, but this can be {count}"))
            .with_help("round it, as in `(floor(3/2))d6`")),
    }
}

/// A chance, as so many ways out of so many.
pub(crate) fn odds(chance: Total) -> Result<(u64, u64)> {
    if (Total::ZERO..=Total::ONE).contains(&chance) {
        return Ok((chance.numerator() as u64, chance.denominator() as u64));
    }
    let help = match chance.to_i64() {
        Some(percent @ 2..=100) => format!("for {percent} in 100, write `{percent}%`"),
        _ => "keep it in range, as in `chance(max(0, min(1, p)))`; 5 in 100 is `5%`".into(),
    };
    Err(Error::input(format!("a chance lies between 0 and 1, but this can be {chance}"))
        .with_help(help))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn total(text: &str) -> Total {
        text.parse().unwrap()
    }

    #[test]
    fn operators_follow_their_sign_rules() {
        for (left, operator, right, expected) in [
            ("-7", Operator::FloorDivide, "2", "-4"),
            ("7", Operator::FloorDivide, "-2", "-4"),
            ("-7", Operator::FloorDivide, "-2", "3"),
            ("-3", Operator::Modulo, "4", "1"),
            ("3", Operator::Modulo, "-4", "-1"),
            ("7/2", Operator::Modulo, "4/3", "5/6"),
            ("-3", Operator::Remainder, "4", "-3"),
            ("-2/3", Operator::Power, "-3", "-27/8"),
            ("0", Operator::Power, "0", "1"),
            ("-1", Operator::Power, "9223372036854775807", "-1"),
            ("-2", Operator::Power, "63", "-9223372036854775808"),
        ] {
            assert_eq!(operator.apply(total(left), total(right)), Ok(total(expected)));
        }
    }

    #[test]
    fn the_quick_way_agrees_wherever_it_answers() {
        use Operator::*;
        let values = [i64::MIN, -64, -7, -2, -1, 0, 1, 2, 3, 63, 1 << 40, i64::MAX];
        let less = Compare(Comparison::Less);
        for operator in [Multiply, Divide, FloorDivide, Modulo, Remainder, Power, Min, Max, less] {
            assert!(operator.of_whole(6, 3).is_some());
            for (left, right) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
                if let Some(quick) = operator.of_whole(left, right) {
                    assert_eq!(operator.apply(left.into(), right.into()), Ok(quick.into()));
                }
            }
        }
    }

    #[test]
    fn results_never_wrap() {
        let lowest = Total::from(i64::MIN);
        assert_eq!(Operator::FloorDivide.apply(lowest, total("-1")), Err(Error::overflow()));
        assert_eq!(Operator::Power.apply(total("2"), total("63")), Err(Error::overflow()));
        assert_eq!(Operator::Power.apply(total("1/2"), lowest), Err(Error::overflow()));
        assert_eq!(Function::Abs.apply(lowest), Err(Error::overflow()));
        assert_eq!(Operator::Power.apply(total("0"), total("-1")), Err(division_by_zero()));
    }

    #[test]
    fn roundings_differ_on_negative_halves() {
        use Function::*;
        let rounded =
            [Floor, Ceil, Round, RoundAway, Trunc].map(|f| f.apply(total("-3/2")).unwrap());
        assert_eq!(rounded, [-2, -1, -1, -2, -1]);
    }
}
