//! Runs a [plan](super::plan) on the walk over the faces.

use std::collections::BTreeMap;
use std::rc::Rc;

use dashu_int::UBig;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::plan::{Effect, Finish, Sink, Stream, WalkPlan};
use super::reading::{Measure, Reading};
use super::view::{Heap, PoolShape, PoolView};
use crate::context::{Context, Cost, Occasion, Reservation, arithmetic_in_words};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Datum, End, Items};
use crate::number::{Float, Mass, Proportions, Total, WORD_BITS, Weight, choice_bits};
use crate::pool::{Budget, Evaluator, Kind, Shown, Storage, walk_faces};
use crate::solve::{Flow, Solver};

/// Planning a walk takes as long as this many moves.
pub(super) const MOVES_TO_START: f64 = 500.0;

/// What a move takes at the least, by which a walk that cannot end in time is refused early.
const MOVE_NANOSECONDS: f64 = 20.0;

/// The values that a reading can have.
pub(super) type Chances = Rc<[(Mass, Datum)]>;

/// The chances of the last of some readings, for each set of values of the others.
pub(super) struct Joint {
    outcomes: FxHashMap<Vec<Datum>, Chances>,
    pub(super) moves: f64,
}

impl Joint {
    pub(super) fn given(&self, values: &[Datum]) -> Chances {
        self.outcomes
            .get(values)
            .expect("facts come from this walk or from one with fewer readings")
            .clone()
    }
}

/// One decision of the walk: faces of one heap that nothing tells apart.
struct Turn {
    heap: usize,
    weight: Mass,
    effects: Vec<Effect>,
    /// The level that is complete after it.
    ends_level: Option<Datum>,
}

/// `hidden` has the heap for each number in the readings.
pub(super) fn walk(solver: &mut Solver, readings: &[Rc<Reading>], hidden: &[Heap]) -> Flow<Joint> {
    let too_costly = |error: Error| match error.kind() {
        ErrorKind::Limit if !error.is_overflow() => {
            let what = match readings[readings.len() - 1].measure {
                Measure::Items => "this needs every roll of the pool listed",
                _ => "reading this of the pool takes too many cases",
            };
            error.because(what).with_help(
                "use fewer or smaller dice, read less of them, or sample the pool by rolling it",
            )
        }
        _ => error,
    };
    let plan =
        WalkPlan::new(solver, readings, hidden).map_err(|stop| stop.map_error(too_costly))?;
    let (engine, turns) = (solver.engine, turns(&plan));
    let ctx = engine.ctx;
    for reading in readings.iter().filter(|it| it.measure == Measure::Items) {
        if let PoolShape::Hidden(heap) = reading.pools[0].shape
            && let Heap::Dice { .. } = hidden[heap]
        {
            let rolls = hidden[heap].outcomes();
            ctx.admit(Cost::new(1e3 * rolls, 500.0 * rolls)).map_err(too_costly)?;
        }
    }
    let (mut weights, mut bits) = (Vec::new(), 0.0);
    for (place, heap) in plan.heaps.iter().enumerate() {
        let own = Mass::proportions(
            turns.iter().filter(|turn| turn.heap == place).map(|turn| &turn.weight),
            ctx,
        )?;
        bits += match (heap, &own) {
            _ if heap.count() == 0 => 0.0,
            (Heap::Hand { count, deck }, _) => {
                // Partial hands can outnumber whole ones.
                choice_bits(deck.size() as f64, (*count as f64).min(deck.size() as f64 / 2.0))
                    + (deck.size() as f64).log2()
            }
            (_, Proportions::Counts(_, whole)) => {
                heap.count() as f64 * whole.to_float().ln() / std::f64::consts::LN_2
                    + (heap.count() as f64).log2()
            }
            _ => f64::INFINITY,
        };
        weights.push(own);
    }
    let exact = bits.is_finite()
        && engine.precision.keeps_exact(
            Occasion::Looped { bits },
            Cost::default,
            Cost::default,
            ctx,
        );
    ctx.explain(|| {
        format!("pool functions: a walk over the faces in {}", arithmetic_in_words(exact))
    });
    let storage = Storage { bits: exact.then_some(bits), sparse: false };
    let joint = match exact {
        true if bits <= WORD_BITS => run::<u128>(&plan, &turns, &weights, storage, ctx),
        true => run::<UBig>(&plan, &turns, &weights, storage, ctx),
        false => run::<Float>(&plan, &turns, &weights, storage, ctx),
    };
    let joint = joint.map_err(too_costly)?;
    solver.memory.grow(
        joint
            .outcomes
            .values()
            .flat_map(|outcomes| outcomes.iter())
            .map(|(mass, _)| 150 + 16 * mass.words())
            .sum(),
    )?;
    Ok(joint)
}

/// Level by level, and then heap by heap the faces that have none.
fn turns(plan: &WalkPlan) -> Vec<Turn> {
    let mut merged = IndexMap::<_, Mass, FxBuildHasher>::default();
    for face in &plan.faces {
        let weight = merged.entry((&face.level, face.heap, &face.effects)).or_insert(Mass::ZERO);
        *weight = weight.plus(&face.weight);
    }
    let is_rival = |effects: &[Effect]| {
        effects.iter().any(|effect| matches!(effect, Effect::Pair { is_rival: true, .. }))
    };
    merged.sort_by(|(a, a_heap, a_effects), _, (b, b_heap, b_effects), _| {
        let by_level = a.is_none().cmp(&b.is_none()).then(if plan.from == End::High {
            b.cmp(a)
        } else {
            a.cmp(b)
        });
        by_level.then(is_rival(b_effects).cmp(&is_rival(a_effects))).then(a_heap.cmp(b_heap))
    });
    let mut turns = Vec::with_capacity(merged.len());
    for (place, (&(level, heap, effects), weight)) in merged.iter().enumerate() {
        let goes_on = merged.get_index(place + 1).is_some_and(|(next, _)| next.0 == level);
        let ends_level = level.clone().filter(|_| !goes_on);
        turns.push(Turn { heap, weight: weight.clone(), effects: effects.clone(), ends_level });
    }
    turns
}

fn run<W: Weight>(
    plan: &WalkPlan,
    turns: &[Turn],
    weights: &[Proportions],
    storage: Storage,
    ctx: &Context,
) -> Result<Joint> {
    let mut kinds = Vec::new();
    for (place, (heap, weights)) in
        plan.heaps.iter().zip(weights).enumerate().filter(|(_, (heap, _))| heap.count() > 0)
    {
        let depths =
            (0..).zip(turns).filter(|(_, turn)| turn.heap == place).map(|(depth, _)| depth);
        kinds.push(match (heap, weights) {
            (Heap::Hand { count, .. }, Proportions::Counts(copies, _)) => {
                Kind::hand(*count, depths.zip(copies.iter().map(Weight::cast)))
            }
            (_, Proportions::Counts(counts, _)) => {
                Kind::dice(heap.count(), depths.zip(counts.iter().map(Weight::cast)).collect())
            }
            (_, Proportions::Floats(chances)) => {
                Kind::dice(heap.count(), depths.zip(chances.iter().map(Weight::cast)).collect())
            }
        });
    }
    let mut machine = SlotMachine::<W>::new(plan, turns, ctx)?;
    let finals = walk_faces(&kinds, &mut machine, &mut Budget::new(storage, ctx)?)?;

    let mut groups = FxHashMap::<Vec<Datum>, BTreeMap<Datum, W>>::default();
    for (state, weight) in finals {
        ctx.tick(400 * plan.finishes.len() as u64)?;
        let slots = &machine.after[state as usize];
        let mut values = plan
            .finishes
            .iter()
            .map(|finish| machine.finish(finish, slots))
            .collect::<Result<Vec<_>>>()?;
        let last = values.pop().unwrap_or(Datum::ZERO);
        groups.entry(values).or_default().entry(last).or_default().plus(&weight);
    }
    let mut outcomes = FxHashMap::default();
    for (values, group) in groups {
        let mut whole = W::Running::default();
        group.values().for_each(|weight| W::accumulate(&mut whole, weight));
        let whole = W::settle(whole);
        let share = |(datum, weight): (Datum, W)| {
            let mass = match weight.as_big().zip(whole.as_big()) {
                Some((count, whole)) => Mass::ratio(count.into_owned(), whole.into_owned()),
                None => Mass::Float(weight.to_float() / whole.to_float()),
            };
            ctx.tick(mass.work()).map(|()| (mass, datum))
        };
        outcomes.insert(values, group.into_iter().map(share).collect::<Result<_>>()?);
    }
    Ok(Joint { outcomes, moves: MOVES_TO_START + machine.moves as f64 })
}

type Slots = SmallVec<[i64; 8]>;

/// Items by their number in [`SlotMachine::items`], or the sizes of sets; rising, with their copies.
type Collection = SmallVec<[(u32, u32); 6]>;

/// Far fewer states differ in their slots than in the items decided too. So the walk holds only a
/// number for the slots, and each change of them is worked out once.
struct SlotMachine<'a, W> {
    plan: &'a WalkPlan,
    turns: &'a [Turn],
    ctx: &'a Context,
    turn: Option<usize>,
    before: IndexSet<Slots, FxBuildHasher>,
    after: IndexSet<Slots, FxBuildHasher>,
    changes: FxHashMap<(u32, u32), u32>,
    /// The score of the present level for each sink, and whether it directly follows the last.
    scores: Vec<i64>,
    last_whole: Option<i64>,
    follows: Option<bool>,
    items: IndexSet<Datum, FxBuildHasher>,
    collections: IndexSet<Collection, FxBuildHasher>,
    moves: u64,
    new_states: u64,
    memory: Reservation,
    most_held: usize,
    weight: std::marker::PhantomData<W>,
}

impl<'a, W> SlotMachine<'a, W> {
    fn new(plan: &'a WalkPlan, turns: &'a [Turn], ctx: &'a Context) -> Result<Self> {
        let (before, changes, scores, items, weight) = Default::default();
        let after = [Slots::from_elem(0, plan.slots)].into_iter().collect();
        let collections = [Collection::new()].into_iter().collect();
        let memory = ctx.reserve(0)?;
        Ok(Self {
            plan,
            turns,
            ctx,
            turn: None,
            before,
            after,
            changes,
            scores,
            last_whole: None,
            follows: None,
            items,
            collections,
            moves: 0,
            new_states: 0,
            memory,
            most_held: 0,
            weight,
        })
    }

    #[cold]
    fn begin(&mut self, turn: usize) -> Result<()> {
        /// Later turns may well be cheaper, so only this many are counted on.
        const TURNS_FORESEEN: usize = 8;
        let heap = self.turns[turn].heap;
        let later = self.turns[turn + 1..]
            .iter()
            .filter(|later| later.heap == heap)
            .take(TURNS_FORESEEN)
            .count();
        let moves = std::mem::take(&mut self.new_states) as f64
            * self.plan.heaps[heap].count().min(self.turns[turn].weight_limit()) as f64
            / 4.0;
        self.ctx.admit(Cost::new(MOVE_NANOSECONDS * moves * later as f64, 0.0))?;
        self.turn = Some(turn);
        std::mem::swap(&mut self.before, &mut self.after);
        self.after.clear();
        self.changes.clear();
        let Some(level) = &self.turns[turn].ends_level else { return Ok(()) };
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

    fn changed(&mut self, state: u32, turn: &Turn, count: i64) -> Result<Slots> {
        let mut slots = Slots::from_slice(&self.before[state as usize]);
        for effect in turn.effects.iter().take_while(|_| count > 0) {
            match *effect {
                Effect::Add { slot, amount } => add(&mut slots[slot], amount, count)?,
                Effect::Collect { slot, ref item, most } => {
                    let item = self.items.insert_full(item.clone()).0 as u32;
                    slots[slot] = self.collect(slots[slot], item, count, most, u64::MAX)?;
                }
                Effect::Pair { slot, is_rival } => pair(&mut slots[slot..], is_rival, count),
            }
        }
        if let Some(level) = &turn.ends_level {
            self.end_level(&mut slots, level)?;
        }
        Ok(slots)
    }

    fn end_level(&mut self, slots: &mut Slots, level: &Datum) -> Result<()> {
        let mut counts = Slots::new();
        for stream in &self.plan.streams {
            counts.push(match *stream {
                Stream::Counted(slot) => std::mem::take(&mut slots[slot]),
                Stream::Union(ref parts) => parts.iter().map(|&part| counts[part]).sum(),
                Stream::Unique(of) => counts[of].min(1),
                Stream::Without(a, b) => (counts[a] - counts[b]).max(0),
                Stream::Common(a, b) => counts[a].min(counts[b]),
                Stream::Window { of, skip, take, slot } => {
                    let (passed, end) = (slots[slot] as u64, skip.saturating_add(take));
                    let now = (passed + counts[of] as u64).min(end);
                    // With no end, nothing changes once the first items have been skipped.
                    slots[slot] = if take == u64::MAX { now.min(skip) } else { now } as i64;
                    now.saturating_sub(passed.max(skip)) as i64
                }
            });
        }
        for (place, (sink, stream, slot)) in self.plan.sinks.iter().enumerate() {
            let (count, slot) = (counts[*stream], *slot);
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
                    if counts[rival] > 0 {
                        level.number()?;
                    }
                    pair(&mut slots[slot..], true, counts[rival]);
                    pair(&mut slots[slot..], false, count);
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
        items[place].1 = (u64::from(items[place].1) + count as u64).min(most) as u32;
        if largest < u64::MAX && items.iter().map(|run| u64::from(run.1)).sum::<u64>() > largest {
            items[0].1 -= 1;
            items.retain(|run| run.1 > 0);
        }
        let bytes = 100 + size_of_val(&items[..]) as u64;
        let (number, is_new) = self.collections.insert_full(items);
        self.memory.grow(if is_new { bytes } else { 0 })?;
        Ok(number as i64)
    }

    fn finish(&self, finish: &Finish, slots: &Slots) -> Result<Datum> {
        let (measure, pools) = match finish {
            &Finish::Number { slot, unit } => {
                return Total::ratio(slots[slot].into(), unit.into())
                    .map(Datum::Number)
                    .ok_or_else(Error::overflow);
            }
            Finish::Known(measure, pools) => (measure, pools),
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
        measure.of_known(&pools).expect("every heap has been filled in")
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

impl Turn {
    /// A deck has only so many cards of one face.
    fn weight_limit(&self) -> u64 {
        match self.weight.to_float().to_f64() {
            copies @ 1.0.. => copies as u64,
            _ => u64::MAX,
        }
    }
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
        let turn = shown.depth as usize;
        if self.turn != Some(turn) {
            self.begin(turn)?;
        }
        self.moves += 1;
        if let Some(&known) = self.changes.get(&(state, shown.count as u32)) {
            return Ok(known);
        }
        let slots = self.changed(state, &self.turns[turn], shown.count as i64)?;
        let next = self.after.insert_full(slots).0 as u32;
        self.changes.insert((state, shown.count as u32), next);
        let held = 32 * self.changes.len()
            + (100 + 8 * self.plan.slots) * (self.before.len() + self.after.len());
        if held > self.most_held {
            self.memory.grow((2 * held - self.most_held) as u64)?;
            self.most_held = 2 * held;
        }
        Ok(next)
    }

    #[inline]
    fn carry(
        &mut self,
        from: &W,
        _: Shown,
        ways: &W,
        to: &mut W,
        budget: &mut Budget,
    ) -> Result<()> {
        self.new_states += u64::from(to.is_zero());
        to.add_product(from, ways);
        budget.scalars(2)
    }
}
