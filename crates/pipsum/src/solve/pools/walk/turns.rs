//! The orders in which a walk can decide the faces.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::{Datum, End};
use crate::number::{Mass, Proportions, Weight, choice_bits};
use crate::solve::pools::circuit::gates::{Node, Op};
use crate::solve::pools::circuit::{Circuit, Faces};
use crate::solve::pools::view::Heap;

/// Decides how many items of one heap show any of some faces that nothing tells apart.
#[derive(Clone)]
pub(super) struct Turn {
    pub(super) heap: usize,
    /// The face that stands for them all.
    pub(super) face: usize,
    /// The turns of other heaps with such faces have the same kind.
    kind: usize,
    /// A whole number, unless the chances of the heap are floats.
    pub(super) weight: Mass,
    /// How many items these faces can take, and how many all those of the heap's later turns can.
    pub(super) copies: u64,
    pub(super) later_copies: u64,
    pub(super) later_turns: usize,
    /// The items of the heap, with all that have joined it.
    pub(super) items: u64,
    /// Heaps whose dice count as this one's from now on, as a d8 is a d6 once it is past the 7.
    pub(super) joins: Vec<usize>,
    /// How many turns just before it have dealt the same cards to other hands.
    pub(super) dealt_before: usize,
}

/// How the faces of several heaps take turns.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mingling {
    ByLevel,
    ByLevelFromLastHeap,
    HeapByHeap,
}

/// The turns in no order.
pub(super) struct Kinds {
    /// The faces of each kind.
    members: Vec<Vec<usize>>,
    turns: Vec<Turn>,
    /// The items of each heap. A hand that is dealt as part of another has none.
    pub(super) items: Vec<u64>,
    /// Of the largest count, which is infinite if the chances are floats.
    pub(super) bits: f64,
}

/// A number for each face. It is the same for those that only go into the same sums, with the same factors.
fn roles(circuit: &Circuit, needed: &[Node], roots: &[Node]) -> Vec<usize> {
    let mut uses = vec![SmallVec::<[(Node, i64); 2]>::new(); circuit.faces.list.len()];
    let mut note = |input: Node, sum: Option<(Node, i64)>| {
        if let Op::Shown(face) = circuit.gates.get(input).op {
            uses[face].push(sum.unwrap_or((input, 0)));
        }
    };
    roots.iter().for_each(|&root| note(root, None));
    for &node in needed {
        let gate = circuit.gates.get(node);
        let factors = if let Op::Sum { factors, .. } = &gate.op { &factors[..] } else { &[] };
        for (place, &input) in gate.inputs.iter().enumerate() {
            note(input, factors.get(place).map(|&factor| (node, factor)));
        }
    }
    let mut roles = IndexSet::<_, FxBuildHasher>::default();
    uses.iter().map(|uses| roles.insert_full(uses).0).collect()
}

impl Kinds {
    pub(super) fn new(
        circuit: &Circuit,
        needed: &[Node],
        roots: &[Node],
        ctx: &Context,
    ) -> Result<Self> {
        let (faces, roles) = (circuit.faces, roles(circuit, needed, roots));
        let mut items: Vec<_> = faces.heaps.iter().map(Heap::count).collect();
        let same_deal =
            |a: usize, b: usize| faces.deals[a].is_some() && faces.deals[a] == faces.deals[b];
        for later in 0..items.len() {
            let is_alike = |&other: &usize| {
                same_deal(other, later) && roles[faces.of(other)] == roles[faces.of(later)]
            };
            if let Some(earlier) = (0..later).find(is_alike) {
                items[earlier] += std::mem::take(&mut items[later]);
            }
        }
        let mut members = IndexMap::<_, Vec<usize>, FxBuildHasher>::default();
        for heap in (0..items.len()).filter(|&heap| items[heap] > 0) {
            // Cards are alike if they are so in each hand of their deal.
            let hands = (0..items.len()).filter(|&other| other == heap || same_deal(other, heap));
            let starts: Vec<_> = hands.map(|hand| faces.of(hand).start).collect();
            for (card, face) in faces.of(heap).enumerate() {
                let own: SmallVec<[_; 2]> =
                    starts.iter().map(|start| roles[start + card]).collect();
                members.entry((faces.deals[heap], own)).or_default().push(face);
            }
        }
        let mut kinds =
            Self { members: members.into_values().collect(), turns: Vec::new(), items, bits: 0.0 };
        kinds.list_turns(faces)?;
        kinds.weigh(faces, ctx)?;
        Ok(kinds)
    }

    fn list_turns(&mut self, faces: &Faces) -> Result<()> {
        for (kind, members) in self.members.iter().enumerate() {
            for own in members.chunk_by(|&a, &b| faces.list[a].heap == faces.list[b].heap) {
                let (heap, all) = (faces.list[own[0]].heap, own.iter().map(|&it| &faces.list[it]));
                let (weight, copies) = match faces.deals[heap] {
                    Some(_) => (
                        Mass::ONE,
                        all.map(|face| face.copies)
                            .try_fold(0, u64::checked_add)
                            .filter(|&it| it < u64::MAX),
                    ),
                    None => (Mass::total(all.map(|face| &face.weight)), Some(u64::MAX)),
                };
                self.turns.push(Turn {
                    heap,
                    face: own[0],
                    kind,
                    weight,
                    copies: copies.ok_or_else(Error::overflow)?,
                    later_copies: 0,
                    later_turns: 0,
                    items: 0,
                    joins: Vec::new(),
                    dealt_before: 0,
                });
            }
        }
        self.turns.sort_by_key(|turn| turn.heap);
        Ok(())
    }

    /// Puts the weights of each heap over one denominator.
    fn weigh(&mut self, faces: &Faces, ctx: &Context) -> Result<()> {
        for turns in self.turns.chunk_by_mut(|a, b| a.heap == b.heap) {
            let (heap, items) = (&faces.heaps[turns[0].heap], self.items[turns[0].heap] as f64);
            self.bits += match (heap, Mass::proportions(turns.iter().map(|it| &it.weight), ctx)?) {
                (Heap::Hand { deck, .. }, _) => {
                    // Partial hands can outnumber whole ones.
                    let cards = deck.size() as f64;
                    choice_bits(cards, items.min(cards / 2.0)) + cards.log2()
                }
                (_, Proportions::Counts(counts, whole)) => {
                    for (turn, count) in turns.iter_mut().zip(counts) {
                        turn.weight = Mass::ratio(count, 1u8);
                    }
                    items * whole.to_float().ln() / std::f64::consts::LN_2 + items.log2()
                }
                _ => f64::INFINITY,
            };
        }
        Ok(())
    }

    /// From one end of a ranking. Faces that it leaves out go by their own items.
    pub(super) fn in_order(
        &self,
        faces: &Faces,
        ranking: &[Option<Datum>],
        from: End,
        mingling: Mingling,
    ) -> Vec<Turn> {
        let level = |members: &Vec<usize>| {
            let ranked = members.iter().find_map(|&face| ranking.get(face)?.as_ref());
            ranked.or(faces.list[members[0]].item.as_ref())
        };
        let levels: Vec<_> = self.members.iter().map(level).collect();
        let first_heap = |turn: &Turn| faces.list[self.members[turn.kind][0]].heap as i64;
        let source = |turn: &Turn| match (mingling, faces.deals[turn.heap]) {
            (Mingling::HeapByHeap, deal) => deal.unwrap_or(faces.numbers[turn.heap]),
            _ => 0,
        };
        let sign = if mingling == Mingling::ByLevelFromLastHeap { -1 } else { 1 };
        let within_level = |turn: &Turn| (sign * first_heap(turn), turn.kind, turn.heap);
        let mut turns = self.turns.clone();
        turns.sort_by(|a, b| {
            let (x, y) = (levels[a.kind], levels[b.kind]);
            let by_level = if from == End::High { y.cmp(&x) } else { x.cmp(&y) };
            source(a).cmp(&source(b)).then(by_level).then(within_level(a).cmp(&within_level(b)))
        });
        let mut later = vec![(0u64, 0); self.items.len()];
        for turn in turns.iter_mut().rev() {
            (turn.later_copies, turn.later_turns) = later[turn.heap];
            later[turn.heap] =
                (turn.later_copies.saturating_add(turn.copies), turn.later_turns + 1);
        }
        self.joined(faces, &turns)
    }

    /// Makes one heap of dice whose remaining turns agree.
    fn joined(&self, faces: &Faces, turns: &[Turn]) -> Vec<Turn> {
        let mut of_heap = vec![Vec::new(); self.items.len()];
        turns.iter().for_each(|turn| of_heap[turn.heap].push((turn.kind, &turn.weight)));
        let rest = |turn: &Turn| {
            let all = &of_heap[turn.heap];
            &all[all.len() - 1 - turn.later_turns..]
        };
        let (mut items, mut kept) = (self.items.clone(), Vec::<Turn>::new());
        for alike in turns.chunk_by(|a, b| a.kind == b.kind) {
            let (start, is_dice) = (kept.len(), faces.deals[alike[0].heap].is_none());
            for turn in alike {
                let dealt_before = if is_dice { 0 } else { kept.len() - start };
                match kept[start..].iter_mut().find(|host| is_dice && rest(host) == rest(turn)) {
                    _ if items[turn.heap] == 0 => {}
                    Some(host) => {
                        items[host.heap] += std::mem::take(&mut items[turn.heap]);
                        host.items = items[host.heap];
                        host.joins.push(turn.heap);
                    }
                    None => {
                        kept.push(Turn { items: items[turn.heap], dealt_before, ..turn.clone() })
                    }
                }
            }
        }
        kept
    }
}
