//! Stretches of totals: the ranges that quantities lie in, and the intervals that questions ask about.

use crate::error::{Error, Result};
use crate::number::Total;

/// From `low` to `high`, both included. A missing end is endless.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Range {
    pub(crate) low: Option<Total>,
    pub(crate) high: Option<Total>,
}

/// A place on the line of totals, between some and all the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cut {
    Bottom,
    Beside(Total, Side),
    Top,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Below,
    Above,
}

/// The totals between two cuts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Interval {
    pub(crate) from: Cut,
    pub(crate) to: Cut,
}

impl Cut {
    pub(crate) fn below(total: Total) -> Self {
        Self::Beside(total, Side::Below)
    }

    pub(crate) fn above(total: Total) -> Self {
        Self::Beside(total, Side::Above)
    }

    pub(crate) fn total(self) -> Option<Total> {
        match self {
            Self::Beside(total, _) => Some(total),
            _ => None,
        }
    }

    /// The least `k` for which `k / unit` lies above the cut.
    pub(super) fn next_key(self, unit: i64) -> i128 {
        match self {
            Self::Bottom => i128::MIN / 2,
            Self::Top => i128::MAX / 2,
            Self::Beside(total, side) => {
                let scaled = i128::from(total.numerator()) * i128::from(unit);
                let offset = i128::from(side == Side::Below);
                match total.denominator() {
                    1 => scaled - offset + 1,
                    denominator => (scaled - offset).div_euclid(denominator.into()) + 1,
                }
            }
        }
    }
}

impl Interval {
    pub(crate) const ALL: Self = Self { from: Cut::Bottom, to: Cut::Top };

    pub(crate) fn between(low: Option<Total>, high: Option<Total>) -> Self {
        Self { from: low.map_or(Cut::Bottom, Cut::below), to: high.map_or(Cut::Top, Cut::above) }
    }

    pub(crate) fn at(total: Total) -> Self {
        Self::between(Some(total), Some(total))
    }

    pub(crate) fn up_to(to: Cut) -> Self {
        Self { from: Cut::Bottom, to }
    }

    pub(crate) fn beyond(from: Cut) -> Self {
        Self { from, to: Cut::Top }
    }

    pub(crate) fn shared_with(self, other: Self) -> Self {
        Self { from: self.from.max(other.from), to: self.to.min(other.to) }
    }

    pub(crate) fn covers(self, range: Range) -> bool {
        self.from <= range.interval().from && range.interval().to <= self.to
    }

    pub(crate) fn meets(self, range: Range) -> bool {
        let shared = self.shared_with(range.interval());
        shared.from < shared.to
    }

    /// The first and last `k` for which `k / unit` lies inside; they cross if there is none.
    pub(crate) fn keys(self, unit: i64) -> (Option<i64>, Option<i64>) {
        let (first, last) = (self.from.next_key(unit), self.to.next_key(unit) - 1);
        if first > last || first > i64::MAX.into() || last < i64::MIN.into() {
            return (Some(1), Some(0));
        }
        (i64::try_from(first).ok(), i64::try_from(last).ok())
    }
}

impl Range {
    pub(crate) const ALL: Self = Self { low: None, high: None };

    pub(crate) fn new(low: impl Into<Total>, high: impl Into<Total>) -> Self {
        Self { low: Some(low.into()), high: Some(high.into()) }
    }

    pub(crate) fn point(total: Total) -> Self {
        Self::new(total, total)
    }

    pub(crate) fn from(low: impl Into<Total>) -> Self {
        Self { low: Some(low.into()), high: None }
    }

    pub(crate) fn interval(self) -> Interval {
        Interval::between(self.low, self.high)
    }

    pub(crate) fn as_point(self) -> Option<Total> {
        self.low.filter(|_| self.low == self.high)
    }

    pub(crate) fn ends(self) -> Option<(Total, Total)> {
        self.low.zip(self.high)
    }

    pub(crate) fn is_split_by(self, cut: Cut) -> bool {
        self.interval().from < cut && cut < self.interval().to
    }

    pub(crate) fn never_negative(self) -> bool {
        self.low >= Some(Total::ZERO)
    }

    /// The largest distance from zero.
    pub(crate) fn size(self) -> f64 {
        let size = |end: Total| end.to_f64().abs();
        self.ends().map_or(f64::INFINITY, |(low, high)| size(low).max(size(high)))
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        let high = self.high.zip(other.high).map(|(a, b)| a.max(b));
        Self { low: self.low.min(other.low), high }
    }

    /// The part that lies in `other` too; there must be one.
    pub(crate) fn within(self, other: Self) -> Self {
        let shared = self.interval().shared_with(other.interval());
        Self { low: shared.from.total(), high: shared.to.total() }
    }

    /// The image under a function that never falls.
    pub(crate) fn mapped(self, rising: impl Fn(Total) -> Result<Total>) -> Result<Self> {
        Ok(Self {
            low: self.low.map(&rising).transpose()?,
            high: self.high.map(&rising).transpose()?,
        })
    }

    pub(crate) fn plus(self, other: Self) -> Result<Self> {
        let add = |a: Option<Total>, b: Option<Total>| {
            a.zip(b).map(|(a, b)| a.checked_add(b).ok_or_else(Error::overflow)).transpose()
        };
        Ok(Self { low: add(self.low, other.low)?, high: add(self.high, other.high)? })
    }

    pub(crate) fn scaled(self, factor: Total) -> Result<Self> {
        if factor == 0 || factor == 1 {
            return Ok(if factor == 0 { Self::point(factor) } else { self });
        }
        let ends = self.mapped(|end| end.checked_mul(factor).ok_or_else(Error::overflow))?;
        Ok(if factor > Total::ZERO { ends } else { Self { low: ends.high, high: ends.low } })
    }

    pub(crate) fn times(self, other: Self) -> Result<Self> {
        // An endless end of `other` sends the positive and the negative totals each their way.
        let at_end = |end: Option<Total>, upward: bool| match end {
            Some(factor) => self.scaled(factor),
            None => {
                let positive = self.high.is_none_or(|high| high > Total::ZERO);
                let negative = !self.never_negative();
                let (rises, falls) =
                    if upward { (positive, negative) } else { (negative, positive) };
                let finite = other.low.or(other.high).unwrap_or(Total::ZERO);
                let Self { low, high } = self.scaled(finite)?;
                Ok(Self { low: low.filter(|_| !falls), high: high.filter(|_| !rises) })
            }
        };
        Ok(at_end(other.low, false)?.hull(at_end(other.high, true)?))
    }
}
