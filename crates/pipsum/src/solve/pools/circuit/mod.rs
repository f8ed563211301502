//! Readings as arithmetic on how often each face is shown.
//!
//! A pool is a [count](counts) for each item that it may hold, so its functions are calculations on
//! those counts, and so is a whole [formula] that rolls nothing else. No gate can fail or overflow:
//! what might is [`Unfit`].

mod counts;
mod faces;
pub(super) mod formula;
mod functions;
pub(super) mod gates;
mod ranks;
mod values;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

pub(super) use faces::Faces;
use gates::{Bounds, Gates, Node, ONE, Op, ZERO};
pub(super) use values::Value;

use crate::context::{Context, Meter, Reservation};
use crate::error::{Error, ErrorKind};
use crate::model::{Datum, End};

/// No number is larger, so that two can be added or subtracted in a word.
const LARGEST: u64 = 1 << 61;

/// What one gate or input takes to make.
const NANOSECONDS: u64 = 40;
const BYTES: u64 = 120;

/// A test of a peak becomes a test of each of its inputs, through this many peaks.
const DEEPEST_TEST: u32 = 3;

/// Why something has no gates.
pub(super) enum Unfit {
    Unsuited,
    /// A limit, or a fault that the dice need not meet.
    Failed(Error),
}

impl From<Error> for Unfit {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Unfit {
    /// For a fault that may lie where no roll leads, and so is left to other methods.
    fn excused(self) -> Self {
        match self {
            Self::Failed(it) if it.kind() == ErrorKind::Input || it.is_overflow() => Self::Unsuited,
            other => other,
        }
    }
}

pub(super) type Made<T = Node> = Result<T, Unfit>;

pub(super) struct Circuit<'a> {
    pub(super) faces: &'a Faces,
    pub(super) gates: Gates,
    /// The end from which the faces are expected.
    from: End,
    /// What each label stands for.
    pub(super) labels: IndexSet<Datum, FxBuildHasher>,
    /// The ways in which pools rank the faces, such as cards by suit: the item that each face gives.
    pub(super) rankings: Vec<Vec<Option<Datum>>>,
    /// How many more gates and inputs may be made.
    allowance: u64,
    meter: Meter<'a>,
    memory: Reservation,
}

impl<'a> Circuit<'a> {
    pub(super) fn new(faces: &'a Faces, from: End, ctx: &'a Context) -> Result<Self, Error> {
        let memory = ctx.reserve(BYTES * faces.list.len() as u64)?;
        let (mut gates, labels) = (Gates::new(), IndexSet::default());
        for (number, face) in faces.list.iter().enumerate() {
            let most = faces.heaps[face.heap].count().min(face.copies);
            if most > LARGEST {
                return Err(Error::overflow());
            }
            gates.add(Op::Shown(number), &[], Bounds::new(0, most as i64));
        }
        let (rankings, allowance, meter) = (Vec::new(), u64::MAX, ctx.meter());
        Ok(Self { faces, gates, from, labels, rankings, allowance, meter, memory })
    }

    fn shown(face: usize) -> Node {
        ONE + 1 + face as Node
    }

    fn face_of(&self, node: Node) -> Option<usize> {
        if let Op::Shown(face) = self.gates.get(node).op { Some(face) } else { None }
    }

    fn spend(&mut self, work: usize) -> Made<()> {
        self.meter.tick(NANOSECONDS * work as u64)?;
        self.allowance = self.allowance.checked_sub(work as u64).ok_or(Unfit::Unsuited)?;
        Ok(())
    }

    fn gate(&mut self, op: Op, inputs: &[Node], bounds: Bounds) -> Made {
        self.spend(1 + inputs.len())?;
        if bounds.size() > LARGEST {
            return Err(Unfit::Unsuited);
        }
        let before = self.gates.len();
        let node = match bounds.low == bounds.high {
            true => self.gates.add(Op::Fixed(bounds.low), &[], bounds),
            false => self.gates.add(op, inputs, bounds),
        };
        if self.gates.len() > before {
            self.memory.grow(BYTES + 12 * inputs.len() as u64)?;
        }
        Ok(node)
    }

    fn fixed(&mut self, value: i64) -> Made {
        self.gate(Op::Fixed(value), &[], Bounds::new(value, value))
    }

    fn as_fixed(&self, node: Node) -> Option<i64> {
        let Bounds { low, high } = self.gates.bounds(node);
        (low == high).then_some(low)
    }

    fn sum(&mut self, terms: &[(Node, i64)], constant: i64) -> Made {
        self.sum_of(terms, constant, false)
    }

    fn total(&mut self, nodes: impl IntoIterator<Item = Node>) -> Made {
        self.sum(&nodes.into_iter().map(|node| (node, 1)).collect::<Vec<_>>(), 0)
    }

    /// One more term for a sum whose every stage is read, and lies within these bounds.
    fn running(&mut self, sum: Node, term: (Node, i64), bounds: Bounds) -> Made {
        let sum = self.sum_of(&[(sum, 1), term], 0, true)?;
        self.gates.narrow(sum, bounds);
        Ok(sum)
    }

    fn sum_of(&mut self, terms: &[(Node, i64)], mut constant: i64, is_running: bool) -> Made {
        let fits = |value: Option<i64>| value.ok_or(Unfit::Unsuited);
        let mut flat = SmallVec::<[(Node, i64); 8]>::new();
        for &(node, factor) in terms {
            let gate = self.gates.get(node);
            let fixed = match (self.as_fixed(node), &gate.op) {
                (Some(fixed), _) => fixed,
                (_, Op::Sum { factors, constant, is_running: false }) => {
                    for (&input, own) in gate.inputs.iter().zip(factors) {
                        flat.push((input, fits(own.checked_mul(factor))?));
                    }
                    *constant
                }
                _ => {
                    flat.push((node, factor));
                    0
                }
            };
            constant = fits(fixed.checked_mul(factor).and_then(|it| it.checked_add(constant)))?;
        }
        self.spend(flat.len() / 4)?;
        flat.sort_unstable();
        let (mut inputs, mut factors) = (SmallVec::<[Node; 8]>::new(), SmallVec::new());
        for alike in flat.chunk_by(|a, b| a.0 == b.0) {
            let factor = fits(alike.iter().try_fold(0i64, |sum, term| sum.checked_add(term.1)))?;
            if factor != 0 {
                inputs.push(alike[0].0);
                factors.push(factor);
            }
        }
        if let ([only], [1], 0) = (&inputs[..], &factors[..], constant) {
            return Ok(*only);
        }
        let bounds = self.bounds_of_sum(&inputs, &factors)?.plus(Bounds::new(constant, constant));
        self.gate(Op::Sum { factors, constant, is_running }, &inputs, bounds)
    }

    /// The faces of a heap share its items, so they cannot all have their most at once.
    fn bounds_of_sum(&self, inputs: &[Node], factors: &[i64]) -> Made<Bounds> {
        let heap = |node| self.face_of(node).map(|face| self.faces.list[face].heap);
        let (mut all, mut size, mut factors) = (Bounds::new(0, 0), 0u64, factors);
        for nodes in inputs.chunk_by(|&a, &b| heap(a) == heap(b)) {
            let own = factors.split_off(..nodes.len()).unwrap_or_default();
            let mut sum = Bounds::new(0, 0);
            for (&node, &factor) in nodes.iter().zip(own) {
                let term = self.gates.bounds(node).times(factor);
                (sum, size) = (sum.plus(term), size.saturating_add(term.size()));
            }
            if let Some(heap) = heap(nodes[0]) {
                let first = if nodes.len() < self.faces.of(heap).len() { 0 } else { own[0] };
                let each = own.iter().map(|&factor| Bounds::new(factor, factor));
                let each = each.fold(Bounds::new(first, first), Bounds::hull);
                sum = sum.clamping(each.times(self.faces.heaps[heap].count() as i64));
            }
            all = all.plus(sum);
        }
        if size > LARGEST { Err(Unfit::Unsuited) } else { Ok(all) }
    }

    /// Of at least one node.
    fn peak(&mut self, end: End, nodes: &[Node]) -> Made {
        let mut inputs = SmallVec::<[Node; 8]>::new();
        for &node in nodes {
            match self.gates.get(node) {
                inner if inner.op == Op::Peak(end) => inputs.extend_from_slice(&inner.inputs),
                _ => inputs.push(node),
            }
        }
        let sign = if end == End::High { 1 } else { -1 };
        let reach = |node| self.gates.bounds(node).times(sign);
        let surest = inputs.iter().copied().max_by_key(|&it| reach(it).low).unwrap_or(ZERO);
        inputs.retain(|node| *node == surest || reach(*node).high > reach(surest).low);
        inputs.sort_unstable();
        inputs.dedup();
        if inputs.len() < 2 {
            return Ok(surest);
        }
        let each = inputs.iter().map(|&node| self.gates.bounds(node));
        let bounds = each.fold(self.gates.bounds(surest), |all, it| all.peak(it, end));
        self.gate(Op::Peak(end), &inputs, bounds)
    }

    fn clamped(&mut self, node: Node, bounds: Bounds) -> Made {
        if bounds.high - bounds.low == 1 {
            let is_high = self.at_least(node, bounds.high)?;
            return self.sum(&[(is_high, 1)], bounds.low);
        }
        let (low, high) = (self.fixed(bounds.low)?, self.fixed(bounds.high)?);
        let raised = self.peak(End::High, &[node, low])?;
        self.peak(End::Low, &[raised, high])
    }

    fn product(&mut self, a: Node, b: Node) -> Made {
        for (a, b) in [(a, b), (b, a)] {
            if let Some(factor) = self.as_fixed(a) {
                return self.sum(&[(b, factor)], 0);
            }
        }
        match [a, b].map(|node| self.gates.bounds(node)) {
            [Bounds::TRUTH, _] => self.either(a, b, ZERO),
            [_, Bounds::TRUTH] => self.either(b, a, ZERO),
            [x, y] => self.gate(Op::Multiply, &[a, b], x.times(y.low).hull(x.times(y.high))),
        }
    }

    fn floor_divided(&mut self, node: Node, divisor: i64) -> Made {
        let Bounds { low, high } = self.gates.bounds(node);
        let bounds = Bounds::new(low.div_euclid(divisor), high.div_euclid(divisor));
        if divisor == 1 { Ok(node) } else { self.gate(Op::FloorDivide(divisor), &[node], bounds) }
    }

    /// Of a test that is 1 or 0.
    fn either(&mut self, test: Node, yes: Node, no: Node) -> Made {
        match (self.as_fixed(test), self.as_fixed(yes).zip(self.as_fixed(no))) {
            (Some(holds), _) => Ok(if holds == 1 { yes } else { no }),
            _ if yes == no => Ok(yes),
            (_, Some((yes, no))) => self.sum(&[(test, yes - no)], no),
            _ => {
                let bounds = self.gates.bounds(yes).hull(self.gates.bounds(no));
                self.gate(Op::If, &[test, yes, no], bounds)
            }
        }
    }

    /// Of a test that is 1 or 0.
    fn not(&mut self, test: Node) -> Made {
        self.sum(&[(test, -1)], 1)
    }

    fn at_least(&mut self, node: Node, level: i64) -> Made {
        self.tested(node, level, DEEPEST_TEST)
    }

    /// A peak is known only when all its inputs are, and its test often long before.
    fn tested(&mut self, node: Node, level: i64, depth: u32) -> Made {
        let bounds = self.gates.bounds(node);
        if level <= bounds.low || level > bounds.high {
            return Ok(Node::from(level <= bounds.low));
        } else if bounds == Bounds::TRUTH {
            return Ok(node);
        }
        let gate = self.gates.get(node).clone();
        match (gate.op, &gate.inputs[..]) {
            (Op::Sum { factors, constant, .. }, &[inner]) if depth > 0 => {
                let (level, factor) = (i128::from(level) - i128::from(constant), factors[0]);
                // For a factor above 0, `factor * inner >= level` from `ceil(level / factor)` on.
                let floor = (-level).div_euclid(factor.abs().into()) as i64;
                if factor > 0 {
                    return self.tested(inner, -floor, depth - 1);
                }
                let fails = self.tested(inner, floor + 1, depth - 1)?;
                self.not(fails)
            }
            (Op::Peak(end), inputs) if depth > 0 => {
                let tests = inputs.iter().map(|&input| self.tested(input, level, depth - 1));
                let tests = tests.collect::<Made<Vec<_>>>()?;
                self.peak(end, &tests)
            }
            (Op::If, &[test, peak, ZERO])
                if depth > 0 && matches!(self.gates.get(peak).op, Op::Peak(_)) =>
            {
                let passes = self.tested(peak, level, depth - 1)?;
                self.either(test, passes, Node::from(level <= 0))
            }
            _ => self.gate(Op::AtLeast(level), &[node], Bounds::TRUTH),
        }
    }

    fn equals(&mut self, node: Node, level: i64) -> Made {
        let (bounds, gate) = (self.gates.bounds(node), self.gates.get(node));
        let is_inner = bounds.low < level && level < bounds.high;
        let is_peak = |&node: &Node| matches!(self.gates.get(node).op, Op::Peak(_));
        if is_inner && !is_peak(&node) && !gate.inputs.first().is_some_and(is_peak) {
            return self.gate(Op::Equals(level), &[node], Bounds::TRUTH);
        }
        let (reaches, passes) = (self.at_least(node, level)?, self.at_least(node, level + 1)?);
        let stays = self.not(passes)?;
        self.peak(End::Low, &[reaches, stays])
    }
}
