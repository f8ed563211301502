//! The order in which a walk decides the faces of a [plan](super::plan).

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::plan::{FaceEffect, HeapFace, WalkPlan};
use super::view::Heap;
use crate::model::{Datum, End};
use crate::number::Mass;

/// One turn of the walk: faces that nothing tells apart.
pub(super) struct FaceGroup {
    /// Each heap that has such faces, with their weight. Only dice share a turn, so that the walk
    /// can take a d8 for a d6 once it is past the 7.
    pub(super) heaps: Vec<(usize, Mass)>,
    pub(super) effects: Vec<FaceEffect>,
    /// The level that is complete after it.
    pub(super) ends_level: Option<Datum>,
    /// Whether the next turn deals what is left of the same cards to another hand.
    pub(super) deals_on: bool,
    /// The places of the plan's lookups whose counts are complete after it.
    pub(super) lookups: Vec<usize>,
}

/// What the faces of one turn have in common.
#[derive(PartialEq, Eq, Hash)]
struct Likeness<'a> {
    level: &'a Option<Datum>,
    effects: &'a [FaceEffect],
    heap: Option<usize>,
    /// For hands that share a deck, a number for the cards that none of them tells apart.
    cards: Option<usize>,
    /// For dice, how many of the plan's lookups wait for them.
    awaited: usize,
}

impl FaceGroup {
    pub(super) fn weight_in(&self, heap: usize) -> Option<&Mass> {
        self.heaps.iter().find(|own| own.0 == heap).map(|own| &own.1)
    }
}

fn adds_to(effects: &[FaceEffect], wanted: usize) -> bool {
    effects.iter().any(|effect| matches!(effect, FaceEffect::Add { slot, .. } if *slot == wanted))
}

/// Level by level, and then heap by heap the faces that have none.
pub(super) fn turns(plan: &WalkPlan) -> Vec<FaceGroup> {
    let mut groups = alike(plan);
    let is_rival = |effects: &[FaceEffect]| {
        effects.iter().any(|effect| matches!(effect, FaceEffect::Pair { is_rival: true, .. }))
    };
    groups.sort_by(|a, a_heaps, b, b_heaps| {
        let by_level =
            if plan.from == End::High { b.level.cmp(a.level) } else { a.level.cmp(b.level) };
        let within_level = |it: &Likeness, heaps: &[(usize, Mass)]| {
            (!is_rival(it.effects), Reverse(it.awaited), it.cards, heaps[0].0)
        };
        (a.level.is_none().cmp(&b.level.is_none()).then(by_level))
            .then_with(|| within_level(a, a_heaps).cmp(&within_level(b, b_heaps)))
    });
    let mut turns = Vec::with_capacity(groups.len());
    let mut groups = groups.into_iter().peekable();
    while let Some((Likeness { level, effects, cards, .. }, heaps)) = groups.next() {
        let next = groups.peek().map(|next| &next.0);
        turns.push(FaceGroup {
            heaps,
            effects: effects.to_vec(),
            ends_level: level.clone().filter(|_| next.is_none_or(|next| next.level != level)),
            deals_on: cards.is_some() && next.is_some_and(|next| next.cards == cards),
            lookups: Vec::new(),
        });
    }
    for (place, lookup) in plan.lookups.iter().enumerate() {
        let last = turns.iter().rposition(|turn| adds_to(&turn.effects, lookup.count));
        turns[last.unwrap_or(0)].lookups.push(place);
    }
    turns
}

fn alike(plan: &WalkPlan) -> IndexMap<Likeness<'_>, Vec<(usize, Mass)>, FxBuildHasher> {
    let shares_deck: Vec<_> = (0..plan.heaps.len()).map(|heap| plan.shares_deck(heap)).collect();
    let mut in_each_hand = FxHashMap::<_, Vec<_>>::default();
    for face in plan.faces.iter().filter(|face| shares_deck[face.heap]) {
        in_each_hand.entry(face.card).or_default().push((face.heap, &face.level, &face.effects));
    }
    let mut cards = IndexSet::<_, FxBuildHasher>::default();
    let mut groups = IndexMap::<_, Vec<(usize, Mass)>, _>::default();
    for HeapFace { heap, card, weight, level, effects, .. } in &plan.faces {
        let is_dice = matches!(plan.heaps[*heap], Heap::Dice { .. });
        let awaited =
            plan.lookups.iter().filter(|it| is_dice && adds_to(effects, it.count)).count();
        let is_shared = is_dice && (level.is_some() || awaited > 0);
        let cards = in_each_hand.get(card).map(|hands| cards.insert_full(hands).0);
        let likeness =
            Likeness { level, effects, heap: (!is_shared).then_some(*heap), cards, awaited };
        let heaps = groups.entry(likeness).or_default();
        match heaps.last_mut().filter(|last| last.0 == *heap) {
            Some((_, sum)) => *sum = sum.plus(weight),
            None => heaps.push((*heap, weight.clone())),
        }
    }
    groups
}
