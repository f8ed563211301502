//! Arithmetic on rolls. It only describes: faults and limits are met by the questions.

use std::ops::{Add, Div, Mul, Neg, Sub};

use rustc_hash::FxHashSet;

use super::Roll;
use crate::compose::Method;
use crate::error::{Error, Result};
use crate::model::{Comparison, Function, Operator, check_list_depth};
use crate::number::Total;
use crate::table::Outcome;

/// Rolls combine with `+`, `-`, `*`, `/` and these methods, and each operand is rolled separately.
/// A step takes constant time, and there is no limit on their number or nesting. The result has no
/// text, so its errors have no span.
///
/// ```
/// use pipsum::{Context, Precision, Roll};
///
/// let (d6, ctx) = (Roll::parse("d6")?, Context::new());
/// let hit = (&d6 + &d6 + 1).at_least(8);
/// let chance = hit.chance(Some(1.into()), None, Precision::Exact, &ctx)?;
/// assert_eq!(chance.fraction().unwrap().to_string(), "7/12");
/// assert_eq!(d6.repeated(1_000_000_000).modes(&ctx)?.smallest(), 3_500_000_000);
/// # Ok::<(), pipsum::Error>(())
/// ```
impl Roll {
    /// The total of `count` separate runs of this roll. The count may be rolled too.
    #[must_use]
    pub fn repeated(&self, count: impl Into<Self>) -> Self {
        Self::composed(Method::Repeat, [&count.into(), self])
    }

    /// The quotient, rounded down. `/` never rounds.
    #[must_use]
    pub fn floor_div(&self, divisor: impl Into<Self>) -> Self {
        self.combined(Operator::FloorDivide, divisor)
    }

    /// The remainder, with the sign of the divisor.
    #[must_use]
    pub fn modulo(&self, divisor: impl Into<Self>) -> Self {
        self.combined(Operator::Modulo, divisor)
    }

    /// This roll to a whole power.
    #[must_use]
    pub fn pow(&self, exponent: impl Into<Self>) -> Self {
        self.combined(Operator::Power, exponent)
    }

    /// The total without its sign.
    #[must_use]
    pub fn abs(&self) -> Self {
        Self::composed(Method::Apply(Function::Abs), [self])
    }

    /// The lower of the two totals. With a number, it caps a roll whose totals never end.
    #[must_use]
    pub fn min(&self, other: impl Into<Self>) -> Self {
        self.combined(Operator::Min, other)
    }

    /// The higher of the two totals.
    #[must_use]
    pub fn max(&self, other: impl Into<Self>) -> Self {
        self.combined(Operator::Max, other)
    }

    /// 1 if neither total is 0, else 0.
    #[must_use]
    pub fn and(&self, other: impl Into<Self>) -> Self {
        Self::composed(Method::And, [self, &other.into()])
    }

    /// 0 if both totals are 0, else 1.
    #[must_use]
    pub fn or(&self, other: impl Into<Self>) -> Self {
        Self::composed(Method::Or, [self, &other.into()])
    }

    fn combined(&self, operator: Operator, other: impl Into<Self>) -> Self {
        Self::composed(Method::Combine(operator), [self, &other.into()])
    }
}

macro_rules! comparisons {
    ($($name:ident, $comparison:ident, $words:literal;)*) => {
        impl Roll {$(
            #[doc = concat!("1 if this roll is ", $words, " `other`, else 0.")]
            #[must_use]
            pub fn $name(&self, other: impl Into<Self>) -> Self {
                self.combined(Operator::Compare(Comparison::$comparison), other)
            }
        )*}
    };
}

comparisons! {
    less_than, Less, "less than";
    at_most, AtMost, "at most";
    more_than, Greater, "more than";
    at_least, AtLeast, "at least";
    equal_to, Equal, "the same number, text or record as";
    not_equal_to, NotEqual, "anything but";
}

macro_rules! operators {
    ($($operator:ident, $name:ident, $method:expr;)*) => {$(
        impl<T: Into<Roll>> $operator<T> for &Roll {
            type Output = Roll;

            fn $name(self, other: T) -> Roll {
                Roll::composed($method, [self, &other.into()])
            }
        }

        impl<T: Into<Roll>> $operator<T> for Roll {
            type Output = Self;

            fn $name(self, other: T) -> Self {
                (&self).$name(other)
            }
        }
    )*};
}

operators! {
    Add, add, Method::Add;
    Sub, sub, Method::Subtract;
    Mul, mul, Method::Combine(Operator::Multiply);
    Div, div, Method::Combine(Operator::Divide);
}

impl Neg for &Roll {
    type Output = Roll;

    fn neg(self) -> Roll {
        Roll::composed(Method::Subtract, [self])
    }
}

impl Neg for Roll {
    type Output = Self;

    fn neg(self) -> Self {
        -&self
    }
}

impl From<&Self> for Roll {
    fn from(roll: &Self) -> Self {
        roll.clone()
    }
}

impl From<Total> for Roll {
    fn from(total: Total) -> Self {
        Self::certain(Outcome::Number(total))
    }
}

impl From<i64> for Roll {
    fn from(whole: i64) -> Self {
        Total::from(whole).into()
    }
}

impl TryFrom<Outcome> for Roll {
    type Error = Error;

    /// The roll that always comes to this. Fails if a record has a field twice, or holds a record
    /// or a list, or if lists are nested over 8 deep.
    fn try_from(outcome: Outcome) -> Result<Self> {
        check_outcome(&outcome, 0)?;
        Ok(if outcome == 0 && outcome.fields().is_empty() {
            Total::ZERO.into()
        } else {
            Self::certain(outcome)
        })
    }
}

fn check_outcome(outcome: &Outcome, depth: usize) -> Result<()> {
    if let Outcome::List(items) = outcome {
        check_list_depth(depth + 1)?;
        return items.iter().try_for_each(|item| check_outcome(item, depth + 1));
    }
    let mut seen = FxHashSet::default();
    for (name, value) in outcome.fields() {
        if !seen.insert(name.to_ascii_lowercase()) {
            return Err(Error::input(format!("the record has the field `{name}` twice"))
                .with_help("letter case does not matter"));
        }
        if matches!(value, Outcome::Record(_) | Outcome::List(_)) {
            let what = if matches!(value, Outcome::List(_)) { "list" } else { "record" };
            return Err(Error::input(format!("the field `{name}` holds a {what}"))
                .with_help("a field holds a number or text"));
        }
    }
    Ok(())
}
