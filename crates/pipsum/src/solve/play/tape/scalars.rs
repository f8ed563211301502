//! The numbers of a tape, which depend on its carried arguments.
//!
//! They are doubles. All but chances and endings are whole, and their ranges prove them exact.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::model::Comparison;

/// The place of a scalar.
pub(super) type Cell = u32;

pub(super) const ZERO: Cell = 0;
pub(super) const ONE: Cell = 1;

/// A bit for each slot of the rule at which a tape starts.
pub(super) type Slots = u64;

/// Whole numbers up to this size are added, multiplied and divided without rounding.
pub(super) const LARGEST: f64 = (1u64 << 52) as f64;

/// So that any two inputs can be multiplied.
pub(super) const LARGEST_INPUT: f64 = (1u64 << 26) as f64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Add,
    Subtract,
    Multiply,
    Min,
    Max,
    /// By a fixed number above zero.
    FloorDivide,
    /// A count over the size of its pool, or 0 if that is empty.
    Share,
    Compare(Comparison),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scalar {
    Input(u32),
    /// The bits of a double.
    Fixed(u64),
    Of(Operation, Cell, Cell),
    If(Cell, Cell, Cell),
}

/// What holds of a scalar whatever the inputs are.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) slots: Slots,
    /// How often it was rounded. If never, it is whole.
    pub(super) roundings: u32,
}

/// Equal scalars share a cell, so that states which are reached in different ways are one.
pub(super) struct Scalars {
    pub(super) list: IndexSet<Scalar, FxBuildHasher>,
    facts: Vec<Facts>,
    /// The slots behind any number that may be too large.
    pub(super) too_large: Option<Slots>,
}

impl Operation {
    #[inline(always)]
    fn apply(self, a: f64, b: f64) -> f64 {
        let pick = |holds: bool, yes: f64, no: f64| if holds { yes } else { no };
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Min => pick(a < b, a, b),
            Self::Max => pick(a > b, a, b),
            Self::FloorDivide => (a / b).floor(),
            Self::Share => a / pick(b > 1.0, b, 1.0),
            Self::Compare(comparison) => {
                let [less, equal, greater] =
                    [0, 1, 2].map(|it| (comparison as u8 >> it & 1).into());
                pick(a < b, less, pick(a > b, greater, equal))
            }
        }
    }
}

impl Scalars {
    pub(super) fn new() -> Self {
        let mut new = Self { list: IndexSet::default(), facts: Vec::new(), too_large: None };
        assert_eq!([new.fixed(0.0), new.fixed(1.0)], [ZERO, ONE]);
        new
    }

    pub(super) fn facts(&self, cell: Cell) -> Facts {
        self.facts[cell as usize]
    }

    pub(super) fn as_whole(&self, cell: Cell) -> Option<i64> {
        let Facts { low, high, roundings, .. } = self.facts(cell);
        (low == high && roundings == 0).then_some(low as i64)
    }

    fn add(&mut self, scalar: Scalar, facts: Facts) -> Cell {
        let (place, is_new) = self.list.insert_full(scalar);
        self.facts.extend(is_new.then_some(facts));
        place as Cell
    }

    pub(super) fn fixed(&mut self, value: f64) -> Cell {
        let roundings = u32::from(value.fract() != 0.0 || value.abs() > LARGEST);
        let facts = Facts { low: value, high: value, slots: 0, roundings };
        // Adding zero turns -0 into 0.
        self.add(Scalar::Fixed((value + 0.0).to_bits()), facts)
    }

    pub(super) fn input(&mut self, place: u32, slot: usize, is_count: bool) -> Cell {
        let low = if is_count { 0.0 } else { -LARGEST_INPUT };
        self.add(
            Scalar::Input(place),
            Facts { low, high: LARGEST_INPUT, slots: 1 << slot, roundings: 0 },
        )
    }

    pub(super) fn of(&mut self, operation: Operation, a: Cell, b: Cell) -> Cell {
        use Operation::*;
        let (x, y) = (self.facts(a), self.facts(b));
        match (operation, self.as_whole(a), self.as_whole(b), self.list[a as usize]) {
            (Add | Multiply | Min | Max, Some(_), None, _) => return self.of(operation, b, a),
            (Add | Subtract, _, Some(0), _) | (Multiply, _, Some(1), _) => return a,
            (Multiply, _, Some(0), _) | (Share, Some(0), ..) => return ZERO,
            (Min, ..) if x.high <= y.low => return a,
            (Max, ..) if x.low >= y.high => return a,
            (Subtract, _, Some(less), _) => {
                let more = self.fixed(-less as f64);
                return self.of(Add, a, more);
            }
            (Add, _, Some(_), Scalar::Of(Add, inner, more)) if self.as_whole(more).is_some() => {
                let both = self.of(Add, more, b);
                return self.of(Add, inner, both);
            }
            // Cards that are taken away one at a time leave what they would leave at once.
            (Max, _, Some(0), Scalar::Of(Add, left, more))
                if let Scalar::Of(Max, inner, ZERO) = self.list[left as usize]
                    && self.facts(more).high <= 0.0 =>
            {
                let sum = self.of(Add, inner, more);
                return self.of(Max, sum, ZERO);
            }
            _ => {}
        }
        let corners = [(x.low, y.low), (x.low, y.high), (x.high, y.low), (x.high, y.high)];
        let corners = corners.map(|(a, b)| operation.apply(a, b)).into_iter();
        let may_meet = x.low <= y.high && y.low <= x.high && (x.low < x.high || y.low < y.high);
        let (low, high) = match operation {
            Share => (0.0, 1.0),
            Compare(Comparison::Equal | Comparison::NotEqual) if may_meet => (0.0, 1.0),
            _ => corners.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it))),
        };
        let (slots, rounded) = (x.slots | y.slots, x.roundings.saturating_add(y.roundings));
        let roundings = rounded.saturating_add(u32::from(rounded > 0 || operation == Share));
        if high.max(-low) > LARGEST {
            *self.too_large.get_or_insert(0) |= slots;
            return ZERO;
        } else if low == high && roundings == 0 {
            return self.fixed(low);
        }
        self.add(Scalar::Of(operation, a, b), Facts { low, high, slots, roundings })
    }

    pub(super) fn sum(&mut self, cells: impl IntoIterator<Item = Cell>) -> Cell {
        cells.into_iter().fold(ZERO, |sum, cell| self.of(Operation::Add, sum, cell))
    }

    /// 1 if it is 0, and else 0.
    pub(super) fn not(&mut self, cell: Cell) -> Cell {
        self.of(Operation::Compare(Comparison::Equal), cell, ZERO)
    }

    /// 0 if it is 0, and else 1.
    pub(super) fn truth(&mut self, cell: Cell) -> Cell {
        match self.facts(cell) {
            Facts { low: 0.0, high: 1.0, .. } => cell,
            _ => self.of(Operation::Compare(Comparison::NotEqual), cell, ZERO),
        }
    }

    pub(super) fn either(&mut self, condition: Cell, yes: Cell, no: Cell) -> Cell {
        if yes == no {
            return yes;
        } else if (yes, no) == (ONE, ZERO) {
            return self.truth(condition);
        }
        let (x, y, slots) = (self.facts(yes), self.facts(no), self.facts(condition).slots);
        let (low, high, slots) = (x.low.min(y.low), x.high.max(y.high), slots | x.slots | y.slots);
        self.add(Scalar::If(condition, yes, no), Facts { low, high, slots, roundings: 0 })
    }
}

/// Works out every scalar for `N` states, each in its own lane.
#[inline(always)]
pub(super) fn evaluate<const N: usize>(
    scalars: &[Scalar],
    input: impl Fn(usize) -> [f64; N],
    cells: &mut Vec<[f64; N]>,
) {
    use Operation::*;
    cells.clear();
    for &scalar in scalars {
        let lanes = match scalar {
            Scalar::Input(place) => input(place as usize),
            Scalar::Fixed(bits) => [f64::from_bits(bits); N],
            Scalar::If(condition, yes, no) => {
                either(&cells[condition as usize], &cells[yes as usize], &cells[no as usize])
            }
            // An arm for each lets its loop be vectorised.
            Scalar::Of(operation, a, b) => {
                let (a, b) = (&cells[a as usize], &cells[b as usize]);
                match operation {
                    Add => in_lanes(Add, a, b),
                    Subtract => in_lanes(Subtract, a, b),
                    Multiply => in_lanes(Multiply, a, b),
                    Min => in_lanes(Min, a, b),
                    Max => in_lanes(Max, a, b),
                    FloorDivide => in_lanes(FloorDivide, a, b),
                    Share => in_lanes(Share, a, b),
                    Compare(comparison) => in_lanes(Compare(comparison), a, b),
                }
            }
        };
        cells.push(lanes);
    }
}

#[inline(always)]
pub(super) fn in_lanes<const N: usize>(
    operation: Operation,
    a: &[f64; N],
    b: &[f64; N],
) -> [f64; N] {
    let mut result = [0.0; N];
    for lane in 0..N {
        result[lane] = operation.apply(a[lane], b[lane]);
    }
    result
}

#[inline(always)]
pub(super) fn either<const N: usize>(
    condition: &[f64; N],
    yes: &[f64; N],
    no: &[f64; N],
) -> [f64; N] {
    let mut result = [0.0; N];
    for lane in 0..N {
        let (yes, no) = (yes[lane], no[lane]);
        result[lane] = if condition[lane] != 0.0 { yes } else { no };
    }
    result
}
