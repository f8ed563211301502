//! Whole numbers that are calculated from how often each face is shown.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::model::End;
use crate::number::Total;
use crate::solve::pools::scan::Scan;

/// The place of a gate, which comes after its inputs.
pub(crate) type Node = u32;

pub(crate) const ZERO: Node = 0;
pub(crate) const ONE: Node = 1;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Fixed(i64),
    /// How many items show the face with this number.
    Shown(usize),
    /// Each input times its factor, and the constant. A running sum is not spread into other sums.
    Sum {
        factors: SmallVec<[i64; 2]>,
        constant: i64,
        is_running: bool,
    },
    /// The input that lies furthest towards this end.
    Peak(End),
    Multiply,
    /// By a number above zero.
    FloorDivide(i64),
    AtLeast(i64),
    Equals(i64),
    /// The second input if the first is 1, and the third if it is 0.
    If,
    /// The number of a multiset, of which 0 is empty: the first input, joined by each further pair
    /// of an item and its copies. Only so many of the largest items are kept.
    Collect(u64),
    /// The item of a multiset that so many come before, from the largest.
    Rank {
        skip: u64,
        absent: i64,
    },
    /// The number of a scan's next state, from that of the last and the counts of this face.
    Step(Rc<Scan>, Total),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Gate {
    pub(crate) op: Op,
    pub(crate) inputs: SmallVec<[Node; 4]>,
}

/// The least and the most that a number can be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub(crate) low: i64,
    pub(crate) high: i64,
}

impl Bounds {
    pub(crate) const TRUTH: Self = Self::new(0, 1);
    /// The number of a multiset or of a state.
    pub(crate) const NUMBERED: Self = Self::new(0, u32::MAX as i64);

    pub(crate) const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    /// Where the numbers of `other` end up, when each is moved to the nearest of these.
    pub(crate) fn clamping(self, other: Self) -> Self {
        Self::new(other.low.clamp(self.low, self.high), other.high.clamp(self.low, self.high))
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self::new(self.low.saturating_add(other.low), self.high.saturating_add(other.high))
    }

    /// Undoes [`plus`](Self::plus).
    pub(crate) fn without(self, other: Self) -> Self {
        Self::new(self.low.saturating_sub(other.low), self.high.saturating_sub(other.high))
    }

    pub(crate) fn times(self, factor: i64) -> Self {
        let (a, b) = (self.low.saturating_mul(factor), self.high.saturating_mul(factor));
        Self::new(a.min(b), a.max(b))
    }

    /// Of whichever of two numbers lies further towards one end.
    pub(crate) fn peak(self, other: Self, end: End) -> Self {
        match end {
            End::High => Self::new(self.low.max(other.low), self.high.max(other.high)),
            End::Low => Self::new(self.low.min(other.low), self.high.min(other.high)),
        }
    }

    pub(crate) fn size(self) -> u64 {
        self.low.unsigned_abs().max(self.high.unsigned_abs())
    }
}

/// Equal gates are one node.
pub(crate) struct Gates(IndexMap<Gate, Bounds, FxBuildHasher>);

impl Gates {
    pub(crate) fn new() -> Self {
        let mut gates = Self(IndexMap::default());
        assert_eq!(
            [0, 1].map(|it| gates.add(Op::Fixed(it), &[], Bounds::new(it, it))),
            [ZERO, ONE]
        );
        gates
    }

    pub(crate) fn add(&mut self, op: Op, inputs: &[Node], bounds: Bounds) -> Node {
        let entry = self.0.entry(Gate { op, inputs: inputs.into() });
        let node = entry.index() as Node;
        entry.and_modify(|known| *known = known.clamping(bounds)).or_insert(bounds);
        node
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn get(&self, node: Node) -> &Gate {
        self.0.get_index(node as usize).expect("gates are never removed").0
    }

    pub(crate) fn bounds(&self, node: Node) -> Bounds {
        self.0[node as usize]
    }

    /// For bounds that hold in every roll.
    pub(crate) fn narrow(&mut self, node: Node, bounds: Bounds) {
        self.0[node as usize] = self.bounds(node).clamping(bounds);
    }

    /// Those that any of the roots is made of, rising.
    pub(crate) fn behind(&self, roots: &[Node]) -> Vec<Node> {
        let mut is_needed = vec![false; self.len()];
        roots.iter().for_each(|&root| is_needed[root as usize] = true);
        for (node, gate) in self.0.keys().enumerate().rev() {
            if is_needed[node] {
                gate.inputs.iter().for_each(|&input| is_needed[input as usize] = true);
            }
        }
        (0..self.len() as Node).filter(|&node| is_needed[node as usize]).collect()
    }
}
