//! Exact arithmetic on totals.

/// Combines two totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// A relation between a left and a right side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// Changes one total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
