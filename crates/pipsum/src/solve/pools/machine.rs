//! Keeps up the slots of a [plan](super::plan) as the walk decides face after face.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::plan::{FaceEffect, Lookup, Readout, Sink, Stream, WalkPlan};
use super::scan::{Scan, Stepper};
use super::turns::FaceGroup;
use super::view::{Heap, PoolShape, PoolView};
use crate::context::{Context, Cost, Reservation};
use crate::error::{Error, Result};
use crate::model::{Datum, Items};
use crate::number::{Total, Weight, binomial_terms};
use crate::pool::{Budget, Evaluator, Shown};
use crate::solve::tuples::Tuples;

/// What a move takes at the least, by which a walk that cannot end in time is refused early.
const MOVE_NANOSECONDS: f64 = 8.0;

/// No more changes than this are remembered in one turn, as a longer list would leave the cache.
const MOST_CHANGES: usize = 1 << 22;

/// A change that has not been worked out.
const UNKNOWN: u32 = u32::MAX;

/// The state of all deals that gave the same card to two hands.
pub(super) const MISDEALT: u32 = u32::MAX - 1;

/// Items by their number in [`SlotMachine::items`], or the sizes of sets; rising, with their copies.
type Collection = SmallVec<[(u32, u32); 6]>;

/// Far fewer states differ in their slots than in the items decided too. So the walk holds only a
/// number for the slots, and each change of them is worked out once.
pub(super) struct SlotMachine<'a, W> {
    plan: &'a WalkPlan,
    turns: &'a [FaceGroup],
    ctx: &'a Context,
    /// The turn, and the kind of items that it is deciding.
    step: Option<(i64, usize)>,
    /// For a deck, the cards of this turn, and how many of them earlier hands took in the last move.
    cards: u64,
    taken: u64,
    /// The ways to draw so many of so many cards.
    draws: FxHashMap<(u64, u64), W>,
    before: Tuples,
    after: Tuples,
    /// For each count, the state after for each state before.
    changes: Vec<u32>,
    /// Working space: the slots being changed, and the items of a level in each stream.
    slots: Vec<i64>,
    counts: Vec<i64>,
    /// The score of the present level for each sink, and whether it directly follows the last.
    scores: Vec<i64>,
    last_whole: Option<i64>,
    follows: Option<bool>,
    items: IndexSet<Datum, FxBuildHasher>,
    collections: IndexSet<Collection, FxBuildHasher>,
    stepper: &'a mut Stepper<'a>,
    /// The states of the scans.
    states: IndexSet<Datum, FxBuildHasher>,
    /// For scans that ignore the face: the slot, state and counts of each step so far, and where it led.
    steps: (Tuples, Vec<i64>),
    pub(super) moves: u64,
    new_states: u64,
    memory: Reservation,
    most_held: u64,
}

impl<'a, W> SlotMachine<'a, W> {
    pub(super) fn new(
        plan: &'a WalkPlan,
        turns: &'a [FaceGroup],
        stepper: &'a mut Stepper<'a>,
        ctx: &'a Context,
    ) -> Result<Self> {
        let (before, changes, scores, draws) = Default::default();
        // With rising numbers, a collection can keep the largest of them.
        let looked_up = plan.lookups.iter().flat_map(|it| it.pools.iter().flat_map(Items::runs));
        let items = BTreeSet::from_iter(looked_up.map(|run| &run.0)).into_iter().cloned().collect();
        let (mut slots, mut after) = (vec![0; plan.slots], Tuples::default());
        let mut states = IndexSet::default();
        for (sink, _, slot) in &plan.sinks {
            if let Sink::Scan(scan, _) = sink {
                slots[*slot] = states.insert_full(scan.start.clone()).0 as i64;
            }
        }
        after.number_of(&slots);
        let collections = [Collection::new()].into_iter().collect();
        let memory = ctx.reserve(0)?;
        Ok(Self {
            plan,
            turns,
            ctx,
            step: None,
            cards: 0,
            taken: 0,
            draws,
            before,
            after,
            changes,
            slots,
            counts: vec![0; plan.streams.len()],
            scores,
            last_whole: None,
            follows: None,
            items,
            collections,
            stepper,
            states,
            steps: Default::default(),
            moves: 0,
            new_states: 0,
            memory,
            most_held: 0,
        })
    }

    #[cold]
    fn begin(&mut self, shown: Shown) -> Result<()> {
        /// Later turns may well be cheaper, so only this many are counted on.
        const TURNS_FORESEEN: usize = 8;
        let (turn, later) =
            (&self.turns[shown.depth as usize], &self.turns[shown.depth as usize + 1..]);
        let (heap, weight) = &turn.heaps[0];
        let later = later.iter().filter_map(|it| it.weight_in(*heap)).take(TURNS_FORESEEN).count();
        let counts = turn.heaps.iter().map(|own| self.plan.heaps[own.0].count());
        let most = counts.fold(0, u64::saturating_add);
        self.cards = match self.plan.heaps[*heap] {
            Heap::Hand { .. } => {
                u64::try_from(weight.to_ratio().numerator()).map_err(|_| Error::overflow())?
            }
            Heap::Dice { .. } => u64::MAX,
        };
        let moves = std::mem::take(&mut self.new_states) as f64 * most.min(self.cards) as f64 / 4.0;
        self.ctx.admit(Cost::new(MOVE_NANOSECONDS * moves * later as f64, 0.0))?;
        self.step = Some((shown.depth, shown.kind));
        std::mem::swap(&mut self.before, &mut self.after);
        self.after.clear();
        let changes = (self.before.len() as u64).saturating_mul(most.saturating_add(1));
        let changes = changes.min(MOST_CHANGES as u64) as usize;
        self.memory.grow(8 * changes.saturating_sub(self.changes.capacity()) as u64)?;
        self.ctx.tick(changes as u64 / 4)?;
        self.changes.clear();
        self.changes.resize(changes, UNKNOWN);
        let Some(level) = turn.ends_level.as_ref().filter(|_| shown.ends_face) else {
            return Ok(());
        };
        // A level that has no score is one that the sink's own stream never holds, or a fault.
        self.scores = self
            .plan
            .sinks
            .iter()
            .map(|(sink, ..)| sink.score(level).unwrap_or(i64::MIN))
            .collect();
        let whole = level.as_number().and_then(Total::to_i64);
        self.follows = whole.map(|whole| {
            self.last_whole.replace(whole).is_some_and(|last| last.abs_diff(whole) == 1)
        });
        Ok(())
    }

    #[inline(never)]
    fn changed(&mut self, state: u32, shown: Shown) -> Result<u32> {
        let (turn, count) = (&self.turns[shown.depth as usize], shown.count as i64);
        let mut slots = std::mem::take(&mut self.slots);
        slots.copy_from_slice(self.before.get(state));
        for effect in turn.effects.iter().take_while(|_| count > 0) {
            match *effect {
                FaceEffect::Add { slot, amount } => add(&mut slots[slot], amount, count)?,
                FaceEffect::Collect { slot, ref item, most } => {
                    let item = self.items.insert_full(item.clone()).0 as u32;
                    slots[slot] = self.collect(slots[slot], item, count, most, u64::MAX)?;
                }
                FaceEffect::Pair { slot, is_rival } => pair(&mut slots[slot..], is_rival, count),
            }
        }
        if let Some(taken) = self.plan.taken {
            slots[taken] = if turn.deals_on { slots[taken] + count } else { 0 };
        }
        if shown.ends_face {
            for &lookup in &turn.lookups {
                self.look_up(&mut slots, &self.plan.lookups[lookup])?;
            }
            if let Some(level) = &turn.ends_level {
                self.end_level(&mut slots, level)?;
            }
        }
        let next = self.after.number_of(&slots);
        self.slots = slots;
        let held = self.before.bytes() + self.after.bytes();
        if held > self.most_held {
            self.memory.grow(2 * held - self.most_held)?;
            self.most_held = 2 * held;
        }
        Ok(next)
    }

    fn look_up(&mut self, slots: &mut [i64], lookup: &Lookup) -> Result<()> {
        let &Lookup { count, collection, largest, .. } = lookup;
        for (item, copies) in lookup.pools[std::mem::take(&mut slots[count]) as usize].runs() {
            let item = self.items.insert_full(item.clone()).0 as u32;
            slots[collection] =
                self.collect(slots[collection], item, *copies as i64, u64::MAX, largest)?;
        }
        Ok(())
    }

    fn end_level(&mut self, slots: &mut [i64], level: &Datum) -> Result<()> {
        let counts = &mut self.counts;
        for (place, stream) in self.plan.streams.iter().enumerate() {
            counts[place] = match *stream {
                Stream::Counted(slot) => std::mem::take(&mut slots[slot]),
                Stream::Union(ref parts) => parts.iter().map(|&part| counts[part]).sum(),
                Stream::Unique(of) => counts[of].min(1),
                Stream::Without(a, b) => (counts[a] - counts[b]).max(0),
                Stream::Unmatched(a, b) => (counts[a] - counts[b]).abs(),
                Stream::Common(a, b) => counts[a].min(counts[b]),
                Stream::Window { of, skip, take, slot } => {
                    let (passed, end) = (slots[slot] as u64, skip.saturating_add(take));
                    let now = (passed + counts[of] as u64).min(end);
                    // With no end, nothing changes once the first items have been skipped.
                    slots[slot] = if take == u64::MAX { now.min(skip) } else { now } as i64;
                    now.saturating_sub(passed.max(skip)) as i64
                }
            };
        }
        for (place, (sink, stream, slot)) in self.plan.sinks.iter().enumerate() {
            let (count, slot) = (self.counts[*stream], *slot);
            match *sink {
                Sink::Straight | Sink::Beats(_) if count > 0 && level.as_number().is_none() => {
                    _ = level.number()?
                }
                Sink::Straight => {
                    if let Some(follows) = self.follows {
                        slots[slot + 1] =
                            if count == 0 { 0 } else { 1 + slots[slot + 1] * i64::from(follows) };
                        slots[slot] = slots[slot].max(slots[slot + 1]);
                    }
                }
                Sink::Beats(rival) => {
                    if self.counts[rival] > 0 {
                        level.number()?;
                    }
                    pair(&mut slots[slot..], true, self.counts[rival]);
                    pair(&mut slots[slot..], false, count);
                }
                Sink::Scan(ref scan, ref streams) => {
                    slots[slot] = self.scanned(scan, streams, (slot, slots[slot]), level)?
                }
                _ if count == 0 => {}
                Sink::Total { .. } | Sink::Count(_) => {
                    let score = if self.scores[place] == i64::MIN {
                        sink.score(level)?
                    } else {
                        self.scores[place]
                    };
                    add(&mut slots[slot], score, count)?;
                }
                Sink::Ranks { ref weights, .. } => {
                    let (passed, count) = (slots[slot + 1] as u64, count as u64);
                    add(&mut slots[slot], sink.score(level)?, weights.of_places(passed, count)?)?;
                    slots[slot + 1] = (passed + count).min(weights.last_place()) as i64;
                }
                Sink::LargestSet => slots[slot] = slots[slot].max(count),
                Sink::CountSets(_) => slots[slot] += sink.score(&Datum::Number(count.into()))?,
                Sink::Collect => {
                    let item = self.items.insert_full(level.clone()).0 as u32;
                    slots[slot] = self.collect(slots[slot], item, count, u64::MAX, u64::MAX)?;
                }
                Sink::CollectSets(largest) => {
                    slots[slot] =
                        self.collect(slots[slot], SIZES + count as u32, 1, u64::MAX, largest)?
                }
            }
        }
        Ok(())
    }

    /// The state of a scan after this level.
    fn scanned(
        &mut self,
        scan: &Scan,
        streams: &[usize],
        (slot, state): (usize, i64),
        level: &Datum,
    ) -> Result<i64> {
        let counts = streams.iter().map(|&stream| self.counts[stream]);
        if counts.clone().all(|count| count == 0) {
            return Ok(state);
        }
        let face = level.number()?;
        let key: SmallVec<[i64; 8]> = [slot as i64, state].into_iter().chain(counts).collect();
        if !scan.reads_face
            && let Some(known) = self.steps.0.find(&key)
        {
            return Ok(self.steps.1[known as usize]);
        }
        let counts = key[2..].iter().map(|&count| Datum::Number(count.into()));
        let arguments: SmallVec<[Datum; 4]> =
            [self.states[state as usize].clone(), face.into()].into_iter().chain(counts).collect();
        let next = (self.stepper)(scan, &arguments)?;
        let bytes = 150 + size_of::<Datum>() as u64 * next.length();
        let (next, is_new) = self.states.insert_full(next);
        self.memory.grow(if is_new { bytes } else { 0 })?;
        if !scan.reads_face {
            self.memory.grow(16 * (key.len() as u64 + 3))?;
            self.steps.0.number_of(&key);
            self.steps.1.push(next as i64);
        }
        Ok(next as i64)
    }

    /// Adds `count` copies of an item, up to `most`, and keeps only the `largest` so many items.
    fn collect(
        &mut self,
        collection: i64,
        item: u32,
        count: i64,
        most: u64,
        largest: u64,
    ) -> Result<i64> {
        let mut items = Collection::from_slice(&self.collections[collection as usize]);
        let place = items.binary_search_by_key(&item, |run| run.0).unwrap_or_else(|place| {
            items.insert(place, (item, 0));
            place
        });
        let copies = u64::from(items[place].1).saturating_add(count as u64).min(most);
        items[place].1 = u32::try_from(copies).map_err(|_| Error::overflow())?;
        if largest < u64::MAX {
            let mut room = largest;
            for (_, copies) in items.iter_mut().rev() {
                *copies = room.min((*copies).into()) as u32;
                room -= u64::from(*copies);
            }
            items.retain(|run| run.1 > 0);
        }
        let bytes = 100 + size_of_val(&items[..]) as u64;
        let (number, is_new) = self.collections.insert_full(items);
        self.memory.grow(if is_new { bytes } else { 0 })?;
        Ok(number as i64)
    }

    /// The value of a reading in a final state.
    pub(super) fn finish(&mut self, finish: &Readout, state: u32) -> Result<Datum> {
        let slots = self.after.get(state);
        let (measure, pools) = match finish {
            &Readout::Number { slot, unit } => {
                return Total::ratio(slots[slot].into(), unit.into())
                    .map(Datum::Number)
                    .ok_or_else(Error::overflow);
            }
            &Readout::State(slot) => return Ok(self.states[slots[slot] as usize].clone()),
            Readout::Known(measure, pools) => (measure, pools),
        };
        let item = |&(item, copies): &(u32, u32)| match item.checked_sub(SIZES) {
            Some(size) => (Datum::Number(i64::from(size).into()), copies.into()),
            None => (self.items[item as usize].clone(), copies.into()),
        };
        let mut fill = |view: &Rc<PoolView>| -> Result<_> {
            let PoolShape::Hidden(slot) = view.shape else { return Ok(None) };
            Ok(Some(PoolView::known(
                self.collections[slots[slot] as usize].iter().map(item).collect::<Items>(),
            )))
        };
        let pools = pools.iter().map(|pool| pool.rebuilt(&mut fill)).collect::<Result<Vec<_>>>()?;
        measure.of_known(&pools, self.stepper).expect("every heap has been filled in")
    }
}

/// In a collection, the numbers from this one on stand for the sizes of sets.
const SIZES: u32 = 1 << 31;

fn add(slot: &mut i64, amount: i64, count: i64) -> Result<()> {
    *slot = amount
        .checked_mul(count)
        .and_then(|more| slot.checked_add(more))
        .ok_or_else(Error::overflow)?;
    Ok(())
}

/// The slots are how many more of the pool's items than of its rival's have come, and the wins. An
/// item of the rival loses to each that came before it and still waits for a partner.
fn pair(slots: &mut [i64], is_rival: bool, count: i64) {
    if is_rival {
        slots[1] += count.min(slots[0].max(0));
    }
    slots[0] += if is_rival { -count } else { count };
}

impl<W: Weight> Evaluator for SlotMachine<'_, W> {
    type Weight = W;
    type State = u32;
    type Load = W;

    fn start(&mut self) -> (u32, W) {
        (0, W::one())
    }

    #[inline]
    fn next(&mut self, &state: &u32, shown: Shown) -> Result<u32> {
        if self.step != Some((shown.depth, shown.kind)) {
            self.begin(shown)?;
        }
        self.moves += 1;
        if let Some(slot) = self.plan.taken {
            self.taken = if state == MISDEALT { 0 } else { self.before.get(state)[slot] as u64 };
            if state == MISDEALT || shown.count > self.cards - self.taken {
                self.taken = 0;
                return Ok(MISDEALT);
            }
        }
        let place =
            (shown.count as usize).saturating_mul(self.before.len()).saturating_add(state as usize);
        if let Some(&known) = self.changes.get(place).filter(|&&known| known != UNKNOWN) {
            return Ok(known);
        }
        let next = self.changed(state, shown)?;
        if let Some(change) = self.changes.get_mut(place) {
            *change = next;
        }
        Ok(next)
    }

    #[inline]
    fn carry(
        &mut self,
        from: &W,
        shown: Shown,
        ways: &W,
        to: &mut W,
        _: &mut Budget,
    ) -> Result<()> {
        self.new_states += u64::from(to.is_zero());
        // The walk counts the ways to draw from all of these cards.
        let ways = match (self.cards - self.taken, shown.count) {
            (left, count @ 1..) if self.taken > 0 => {
                self.draws.entry((left, count)).or_insert_with(|| {
                    binomial_terms(left, W::one()).nth(count as usize).unwrap_or_default()
                })
            }
            _ => ways,
        };
        to.add_product(from, ways);
        Ok(())
    }
}
