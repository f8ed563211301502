//! When each gate is worked out in one order of the turns, and how long it must be kept.
//!
//! A gate is due as soon as its inputs are, and a sum, peak or multiset takes each input when that
//! is due. The state of the walk is just the gates that a later turn still reads.

use smallvec::SmallVec;

use super::turns::Turn;
use crate::solve::pools::circuit::gates::{Bounds, Gate, Gates, Node, Op, ZERO};

/// A guess at how many multisets, or states of a scan, a turn has.
const NUMBERED_VALUES: f64 = 100.0;

pub(super) struct Schedule {
    pub(super) turns: Vec<Turn>,
    pub(super) gates: Gates,
    /// What each needed node of the circuit has become.
    pub(super) places: Vec<Node>,
    /// For each gate, the turn that works it out, and the last that reads it.
    pub(super) due: Vec<usize>,
    pub(super) last_read: Vec<usize>,
    /// For each gate that is read: past these, nothing can tell its values apart.
    pub(super) limits: Vec<Option<Bounds>>,
    /// For each turn, how many of its cards earlier hands have taken.
    pub(super) taken: Vec<Option<Node>>,
}

impl Schedule {
    /// `needed` are the nodes behind the roots.
    pub(super) fn new(circuit: &Gates, needed: &[Node], roots: &[Node], turns: Vec<Turn>) -> Self {
        let (places, due) = (vec![ZERO; circuit.len()], vec![0; 2]);
        let (last_read, limits, taken) = Default::default();
        let mut new = Self { turns, gates: Gates::new(), places, due, last_read, limits, taken };
        let mut shown = Vec::new();
        let mut of_face = vec![ZERO; circuit.len()];
        for (time, turn) in new.turns.iter().enumerate() {
            let bounds = Bounds::new(0, turn.items.min(turn.copies) as i64);
            shown.push(new.gates.add(Op::Shown(turn.face), &[], bounds));
            of_face[turn.face] = shown[time];
            new.due.push(time);
        }
        for &node in needed {
            new.places[node as usize] = match circuit.get(node) {
                Gate { op: Op::Shown(face), .. } => of_face[*face],
                gate => new.in_stages(gate, circuit.bounds(node)),
            };
        }
        for time in 0..shown.len() {
            let earlier = &shown[time - new.turns[time].dealt_before..time];
            let most = earlier.iter().map(|&it| new.gates.bounds(it).high).sum();
            let factors = SmallVec::from_elem(1, earlier.len());
            let sum = Op::Sum { factors, constant: 0, is_running: false };
            let taken = (!earlier.is_empty()).then(|| new.add(sum, earlier, Bounds::new(0, most)));
            new.taken.push(taken);
        }
        new.note_readers(roots);
        new
    }

    fn add(&mut self, op: Op, inputs: &[Node], bounds: Bounds) -> Node {
        let node = self.gates.add(op, inputs, bounds);
        let due = self.due_of(inputs);
        self.due.resize(self.gates.len(), due);
        node
    }

    fn due_of(&self, nodes: &[Node]) -> usize {
        nodes.iter().map(|&node| self.due[node as usize]).max().unwrap_or(0)
    }

    fn in_stages(&mut self, gate: &Gate, bounds: Bounds) -> Node {
        let inputs: Vec<_> = gate.inputs.iter().map(|&it| self.places[it as usize]).collect();
        match gate.op {
            Op::Sum { ref factors, constant, is_running } => {
                let terms = inputs.into_iter().zip(factors.iter().copied());
                self.sum(
                    terms.filter(|term| term.0 != ZERO).collect(),
                    (constant, is_running),
                    bounds,
                )
            }
            Op::Peak(end) => {
                let mut peak = None;
                for stage in self.stages(inputs, |it, &node| it.due_of(&[node])) {
                    let inputs: Vec<_> = peak.into_iter().chain(stage).collect();
                    let each = inputs.iter().map(|&node| self.gates.bounds(node));
                    let own = each.reduce(|all, it| all.peak(it, end)).unwrap_or(bounds);
                    peak = Some(self.add(Op::Peak(end), &inputs, own));
                }
                peak.inspect(|&peak| self.gates.narrow(peak, bounds)).unwrap_or(ZERO)
            }
            Op::Collect(_) => {
                let pairs = inputs[1..].chunks(2).collect();
                self.stages(pairs, |it, pair| it.due_of(pair)).iter().fold(ZERO, |kept, stage| {
                    self.add(gate.op.clone(), &[&[kept], &stage.concat()[..]].concat(), bounds)
                })
            }
            _ => self.add(gate.op.clone(), &inputs, bounds),
        }
    }

    /// The parts that are due in each turn. A first one that is alone may as well wait for the next.
    fn stages<T: Clone>(&self, mut parts: Vec<T>, due: impl Fn(&Self, &T) -> usize) -> Vec<Vec<T>> {
        parts.sort_by_key(|part| due(self, part));
        let second = parts.get(1).map_or(0, |part| due(self, part));
        let due = |part: &T| due(self, part).max(second);
        parts.chunk_by(|a, b| due(a) == due(b)).map(<[T]>::to_vec).collect()
    }

    fn sum(
        &mut self,
        terms: Vec<(Node, i64)>,
        (constant, is_running): (i64, bool),
        bounds: Bounds,
    ) -> Node {
        let bounds_of = |gates: &Gates, terms: &[(Node, i64)]| {
            let each = terms.iter().map(|&(node, factor)| gates.bounds(node).times(factor));
            each.fold(Bounds::new(0, 0), Bounds::plus)
        };
        let mut rest = bounds_of(&self.gates, &terms).plus(Bounds::new(constant, constant));
        let stages = self.stages(terms, |it, term| it.due_of(&[term.0]));
        let parts: Vec<_> = stages.iter().map(|stage| bounds_of(&self.gates, stage)).collect();
        let (mut sum, last) = (None, stages.len().saturating_sub(1));
        for (place, (stage, part)) in stages.into_iter().zip(parts).enumerate() {
            rest = rest.without(part);
            let terms: Vec<_> = sum.map(|sum| (sum, 1)).into_iter().chain(stage).collect();
            let (constant, own) = match place == last {
                true => (constant, bounds),
                false => (0, bounds_of(&self.gates, &terms).clamping(bounds.plus(rest.times(-1)))),
            };
            let (inputs, factors): (Vec<_>, _) = terms.into_iter().unzip();
            sum = Some(self.add(Op::Sum { factors, constant, is_running }, &inputs, own));
        }
        sum.unwrap_or_else(|| self.add(Op::Fixed(constant), &[], Bounds::new(constant, constant)))
    }

    fn note_readers(&mut self, roots: &[Node]) {
        (self.last_read, self.limits) = (vec![0; self.gates.len()], vec![None; self.gates.len()]);
        let roots = roots.iter().map(|&root| (self.places[root as usize], self.turns.len()));
        let taken = self.taken.iter().enumerate().filter_map(|(time, it)| Some(((*it)?, time)));
        for (node, time) in roots.chain(taken).collect::<Vec<_>>() {
            self.read(node, time, self.gates.bounds(node));
        }
        for node in (0..self.gates.len()).rev() {
            let Some(limits) = self.limits[node] else { continue };
            for (input, wanted) in self.wanted_of_inputs(self.gates.get(node as Node), limits) {
                self.read(input, self.due[node], wanted);
            }
        }
    }

    fn read(&mut self, node: Node, time: usize, wanted: Bounds) {
        let (wanted, node) = (self.gates.bounds(node).clamping(wanted), node as usize);
        self.last_read[node] = self.last_read[node].max(time);
        self.limits[node] = Some(self.limits[node].map_or(wanted, |known| known.hull(wanted)));
    }

    /// For each input, limits past which it makes no difference to the gate within its own.
    fn wanted_of_inputs(&self, gate: &Gate, limits: Bounds) -> SmallVec<[(Node, Bounds); 4]> {
        let term = |place: usize, factors: &[i64]| {
            self.gates.bounds(gate.inputs[place]).times(factors[place])
        };
        let all = match &gate.op {
            Op::Sum { factors, constant, .. } => (0..factors.len())
                .fold(Bounds::new(*constant, *constant), |all, it| all.plus(term(it, factors))),
            _ => limits,
        };
        let wanted = |place: usize| match gate.op {
            Op::Sum { ref factors, .. } => {
                let others = all.without(term(place, factors));
                let Bounds { low, high } =
                    limits.plus(others.times(-1)).times(factors[place].signum());
                let size = factors[place].abs();
                Bounds::new(low.div_euclid(size), high.saturating_add(size - 1).div_euclid(size))
            }
            Op::Peak(_) => limits,
            Op::If if place > 0 => limits,
            Op::FloorDivide(divisor) => limits.times(divisor),
            Op::AtLeast(level) => Bounds::new(level - 1, level),
            Op::Equals(level) => Bounds::new(level - 1, level + 1),
            Op::Collect(largest) if place > 0 && place.is_multiple_of(2) => {
                Bounds::new(0, i64::try_from(largest).unwrap_or(i64::MAX))
            }
            _ => Bounds::new(i64::MIN, i64::MAX),
        };
        gate.inputs.iter().enumerate().map(|(place, &input)| (input, wanted(place))).collect()
    }

    /// Whether a state must hold it for some time.
    pub(super) fn is_kept(&self, node: usize) -> bool {
        self.last_read[node] > self.due[node] && !self.is_fixed(node)
    }

    pub(super) fn is_fixed(&self, node: usize) -> bool {
        matches!(self.gates.get(node as Node).op, Op::Fixed(_))
    }

    /// How many moves the walk would make, if all the values of its states went together.
    pub(super) fn moves(&self, heaps: usize) -> f64 {
        // The logarithm of the states, as its change in each turn.
        let mut changes = vec![0.0; self.turns.len() + 1];
        for node in (0..self.gates.len()).filter(|&node| self.is_kept(node)) {
            let values = match self.limits[node] {
                // It mostly tells how many items are decided, which the walk knows anyway.
                _ if matches!(
                    self.gates.get(node as Node).op,
                    Op::Sum { is_running: true, .. }
                ) =>
                {
                    1.0
                }
                Some(Bounds::NUMBERED) | None => NUMBERED_VALUES,
                Some(Bounds { low, high }) => (high - low + 1) as f64,
            };
            // While its inputs are kept too, it tells no states apart.
            let inputs = self.gates.get(node as Node).inputs.iter().map(|&input| input as usize);
            let ends = inputs.filter(|&input| !self.is_fixed(input)).map(|it| self.last_read[it]);
            let start = ends.min().unwrap_or(self.due[node]).min(self.last_read[node]);
            changes[start] += values.ln();
            changes[self.last_read[node]] -= values.ln();
        }
        let (mut states, mut moves, mut undecided) = (0.0f64, 0.0, vec![0.0; heaps]);
        for (turn, change) in self.turns.iter().zip(changes) {
            let counts = if turn.later_turns == 0 { 0 } else { turn.items.min(turn.copies) };
            moves += states.min(600.0).exp() * (counts as f64 + 1.0);
            for &heap in turn.joins.iter().chain([&turn.heap]) {
                states -= std::mem::take(&mut undecided[heap]);
            }
            undecided[turn.heap] = if counts == 0 { 0.0 } else { (turn.items as f64).ln_1p() };
            states += change + undecided[turn.heap];
        }
        moves
    }
}
