//! Turns readings into what the walk must keep up, face by face.
//!
//! The state is a row of whole numbers, its *slots*. Whatever treats each item alone just adds to a
//! slot. The other functions take the items a *level* at a time, from one end of their order: all
//! the faces of a level are counted first, and then passed through a stream of such functions.
//! What neither can do collects the items that it needs, and is finished once they are known.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::deals;
use super::rank_sums::RankWeights;
use super::reading::{Measure, Reading};
use super::scan::Scan;
use super::view::{Heap, PoolShape, PoolView};
use crate::error::{Error, Result};
use crate::model::{Comparison, Datum, End, Items};
use crate::number::{Mass, gcd};
use crate::solve::{Flow, Solver, spread};

/// One face of one heap.
pub(super) struct HeapFace {
    pub(super) heap: usize,
    /// Its place among the faces; for a card, its place in the first hand of its deal.
    pub(super) card: usize,
    /// `None` for a die that gives no item.
    item: Option<Datum>,
    /// Its chance, or for a deck its copies.
    pub(super) weight: Mass,
    /// The value that streams see it as.
    pub(super) level: Option<Datum>,
    pub(super) effects: Vec<FaceEffect>,
}

/// What each item that shows a face does at once.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum FaceEffect {
    Add {
        slot: usize,
        amount: i64,
    },
    Collect {
        slot: usize,
        item: Datum,
        most: u64,
    },
    /// It joins one side of a `beats`, whose slots are the lead in items and the wins.
    Pair {
        slot: usize,
        is_rival: bool,
    },
}

/// How many items of a level a part of a pool has, given those of earlier streams.
#[derive(Debug, Clone)]
pub(super) enum Stream {
    /// As counted in this slot.
    Counted(usize),
    Union(Vec<usize>),
    Unique(usize),
    Without(usize, usize),
    Common(usize, usize),
    Unmatched(usize, usize),
    /// The slot holds how many items have passed.
    Window {
        of: usize,
        skip: u64,
        take: u64,
        slot: usize,
    },
}

/// What keeps a slot up from a stream.
#[derive(Debug, Clone)]
pub(super) enum Sink {
    /// Adds each item, in steps of `1 / unit`.
    Total {
        unit: i64,
    },
    /// The same, each times the weight of its place. The next slot holds how many items have passed.
    Ranks {
        unit: i64,
        weights: Rc<RankWeights>,
    },
    Count(Option<(Comparison, Datum)>),
    /// Counts the levels whose number of items passes.
    CountSets(Option<(Comparison, Datum)>),
    LargestSet,
    /// The longest run, and in the next slot the present one.
    Straight,
    /// As [`FaceEffect::Pair`], against this stream.
    Beats(usize),
    Collect,
    /// Collects the number of items of each level, and keeps only the largest so many.
    CollectSets(u64),
    /// Steps with the counts of these streams. The slot has the number of the state.
    Scan(Rc<Scan>, Vec<usize>),
}

/// Once the slot `count` is complete, the pool at that place joins a collection, of which only the
/// `largest` so many items are kept.
pub(super) struct Lookup {
    pub(super) count: usize,
    pub(super) pools: Rc<[Items]>,
    pub(super) collection: usize,
    pub(super) largest: u64,
}

/// How a reading's value comes from the final slots.
pub(super) enum Readout {
    Number {
        slot: usize,
        unit: i64,
    },
    /// The state of a scan, which has its number in this slot.
    State(usize),
    /// In these pools, a hidden heap stands for the collection in the slot of that number.
    Known(Measure, Vec<Rc<PoolView>>),
}

pub(super) struct WalkPlan {
    pub(super) heaps: Vec<Heap>,
    /// For each heap that is drawn, the first hidden hand of its deal.
    pub(super) deals: Vec<Option<usize>>,
    /// If hands share a deck, the slot for how many of the present cards they have taken.
    pub(super) taken: Option<usize>,
    pub(super) faces: Vec<HeapFace>,
    pub(super) from: End,
    pub(super) slots: usize,
    pub(super) streams: Vec<Stream>,
    /// Each with its stream and its slot.
    pub(super) sinks: Vec<(Sink, usize, usize)>,
    pub(super) lookups: Vec<Lookup>,
    pub(super) finishes: Vec<Readout>,
    has_pairs: bool,
}

impl WalkPlan {
    pub(super) fn new(
        solver: &mut Solver,
        readings: &[Rc<Reading>],
        hidden: &[Heap],
    ) -> Flow<Self> {
        let views =
            || readings.iter().flat_map(|reading| &reading.pools).flat_map(|pool| pool.views());
        let has_window = |wanted| {
            views().any(|view| matches!(view.shape, PoolShape::Window { end, .. } if end == wanted))
        };
        let from_low = has_window(End::Low)
            && !has_window(End::High)
            && readings.iter().all(|it| {
                !matches!(it.measure, Measure::Beats | Measure::Scan(_) | Measure::Ranks(_))
            });
        let from = if from_low { End::Low } else { End::High };
        let mut plan = Self {
            heaps: Vec::new(),
            deals: Vec::new(),
            taken: None,
            faces: Vec::new(),
            from,
            slots: 0,
            streams: Vec::new(),
            sinks: Vec::new(),
            lookups: Vec::new(),
            finishes: Vec::new(),
            has_pairs: false,
        };

        // Known items are walked as a hand that takes its whole deck.
        let mut numbers = Vec::new();
        let mut renumber = |view: &Rc<PoolView>| -> Result<_> {
            let (heap, deal) = match &view.shape {
                PoolShape::Hidden(number) => {
                    let is_drawn = matches!(hidden[*number], Heap::Hand { .. });
                    let first = deals::with_earlier(*number, hidden).last();
                    (hidden[*number].clone(), first.filter(|_| is_drawn))
                }
                PoolShape::Known(deck) => {
                    (Heap::Hand { count: deck.size(), deck: deck.clone(), after: None }, None)
                }
                _ => return Ok(None),
            };
            let own = numbers.iter().position(|known| *known == view.shape).unwrap_or_else(|| {
                numbers.push(view.shape.clone());
                plan.heaps.push(heap);
                plan.deals.push(deal);
                numbers.len() - 1
            });
            Ok(Some(PoolView::leaf(PoolShape::Hidden(own))))
        };
        let own = |reading: &Rc<Reading>| {
            reading.pools.iter().map(|pool| pool.rebuilt(&mut renumber)).collect::<Result<Vec<_>>>()
        };
        let pools = readings.iter().map(own).collect::<Result<Vec<_>>>()?;
        plan.list_faces(solver)?;
        // A face has one level, so cards go either by rank or by suit. The reading that tells more
        // items apart gets its way, since the other has fewer to collect.
        let mut order: Vec<_> = (0..readings.len()).collect();
        if views().any(|view| matches!(view.shape, PoolShape::Field(_) | PoolShape::Replaced(_))) {
            let levels = pools.iter().map(|pools| Ok(plan.levels_in(&pools[0])?.len()));
            let levels = levels.collect::<Result<Vec<_>>>()?;
            order.sort_by_key(|&place| std::cmp::Reverse(levels[place]));
        }
        let mut finishes = BTreeMap::new();
        for place in order {
            let (reading, pools) = (&readings[place], &pools[place]);
            let nodes: u64 = pools.iter().map(|pool| pool.nodes).sum();
            solver.meter.tick(60 * nodes * plan.faces.len() as u64)?;
            let finish = match plan.figure(&reading.measure, pools)? {
                Some(finish) => finish,
                None => Readout::Known(
                    reading.measure.clone(),
                    pools.iter().map(|pool| plan.collected(pool)).collect::<Result<_>>()?,
                ),
            };
            finishes.insert(place, finish);
        }
        plan.finishes = finishes.into_values().collect();
        plan.join_hands();
        plan.taken = plan.has_deal().then(|| plan.new_slots(1));
        Ok(plan)
    }

    fn list_faces(&mut self, solver: &mut Solver) -> Flow<()> {
        let mut starts = Vec::new();
        for (heap, source) in self.heaps.iter().enumerate() {
            let faces: Vec<_> = match source {
                Heap::Hand { deck, .. } => deck
                    .runs()
                    .iter()
                    .map(|run| (Some(run.0.clone()), Mass::ratio(run.1, 1u8)))
                    .collect(),
                Heap::Dice { face, .. } => {
                    let cases = spread::cases(solver, face)?;
                    cases.iter().map(|(mass, case)| (case.as_sure(), mass.clone())).collect()
                }
            };
            starts.push(self.faces.len());
            let first = self.deals.iter().position(|&it| it.is_some() && it == self.deals[heap]);
            for (card, (item, weight)) in (starts[first.unwrap_or(heap)]..).zip(faces) {
                self.faces.push(HeapFace {
                    heap,
                    card,
                    item,
                    weight,
                    level: None,
                    effects: Vec::new(),
                });
            }
        }
        Ok(())
    }

    fn has_deal(&self) -> bool {
        (0..self.heaps.len()).any(|heap| self.shares_deck(heap))
    }

    fn new_slots(&mut self, count: usize) -> usize {
        self.slots += count;
        self.slots - count
    }

    /// Each face that gives an item of an itemwise pool, with that item, as often as it does.
    fn images(&self, pool: &PoolView) -> Result<Vec<(usize, Datum)>> {
        if let PoolShape::Hidden(heap) = pool.shape {
            let own = self.faces.iter().enumerate().filter(|(_, face)| face.heap == heap);
            return Ok(own.filter_map(|(place, face)| Some((place, face.item.clone()?))).collect());
        }
        let mut images = Vec::new();
        for part in &pool.parts {
            for (face, item) in self.images(part)? {
                images.extend(pool.shape.image(&item)?.map(|image| (face, image)));
            }
        }
        Ok(images)
    }

    /// All that a pool made of streams can hold, and perhaps more.
    fn levels_in(&self, pool: &PoolView) -> Result<BTreeSet<Datum>> {
        if pool.is_itemwise() {
            return Ok(self.images(pool)?.into_iter().map(|image| image.1).collect());
        }
        pool.parts.iter().try_fold(BTreeSet::new(), |all, part| Ok(&all | &self.levels_in(part)?))
    }

    /// A reading that is kept up as a number, if it can be.
    fn figure(&mut self, measure: &Measure, pools: &[Rc<PoolView>]) -> Result<Option<Readout>> {
        let pool = &pools[0];
        let (pool, sink) = match (measure, &pool.shape) {
            (Measure::Items, _) => return Ok(None),
            (Measure::Count(test), PoolShape::Sets) => {
                (&pool.parts[0], Sink::CountSets(test.clone()))
            }
            (Measure::Total, PoolShape::Window { end: End::High, skip: 0, take: 1 })
                if pool.parts[0].shape == PoolShape::Sets =>
            {
                (&pool.parts[0].parts[0], Sink::LargestSet)
            }
            _ if !pools.iter().all(|pool| self.can_stream(pool)) => return Ok(None),
            (Measure::Count(test), _) => (pool, Sink::Count(test.clone())),
            (Measure::Straight, _) => (pool, Sink::Straight),
            (Measure::Scan(scan), _) => {
                let Some(streams) = self.streamed(&pools.iter().collect::<Vec<_>>())? else {
                    return Ok(None);
                };
                let slot = self.new_slots(1);
                self.sinks.push((Sink::Scan(scan.clone(), streams.clone()), streams[0], slot));
                return Ok(Some(Readout::State(slot)));
            }
            (Measure::Beats, _) => return self.beats(pool, &pools[1]),
            (Measure::Total | Measure::Ranks(_), _) => {
                let levels = self.levels_in(pool)?;
                let common = |unit: i64, level: &Datum| {
                    let own = level.as_number()?.denominator();
                    (unit / gcd(unit as u64, own as u64) as i64).checked_mul(own)
                };
                let Some(unit) = levels.iter().try_fold(1, common) else { return Ok(None) };
                match measure {
                    Measure::Ranks(weights) => {
                        (pool, Sink::Ranks { unit, weights: weights.clone() })
                    }
                    _ => (pool, Sink::Total { unit }),
                }
            }
        };
        let unit =
            if let Sink::Total { unit } | Sink::Ranks { unit, .. } = sink { unit } else { 1 };
        if pool.is_itemwise() && matches!(sink, Sink::Total { .. } | Sink::Count(_)) {
            return Ok(Some(Readout::Number { slot: self.scored(pool, &sink)?, unit }));
        }
        let Some(streams) = self.streamed(&[pool])? else { return Ok(None) };
        let slot =
            self.new_slots(1 + usize::from(matches!(sink, Sink::Straight | Sink::Ranks { .. })));
        self.sinks.push((sink, streams[0], slot));
        Ok(Some(Readout::Number { slot, unit }))
    }

    /// A slot to which each item of an itemwise pool adds its score.
    fn scored(&mut self, pool: &PoolView, sink: &Sink) -> Result<usize> {
        let slot = self.new_slots(1);
        for (face, item) in self.images(pool)? {
            let amount = sink.score(&item)?;
            self.faces[face]
                .effects
                .extend((amount != 0).then_some(FaceEffect::Add { slot, amount }));
        }
        Ok(slot)
    }

    /// Plain pools are paired as their faces come, the rival's first, so that no count need wait
    /// for the end of its level.
    fn beats(&mut self, pool: &Rc<PoolView>, rival: &Rc<PoolView>) -> Result<Option<Readout>> {
        let is_apart =
            pool.hidden().all(|heap| rival.hidden().all(|other| other != heap)) && !self.has_deal();
        let slot = self.new_slots(2);
        if pool.is_itemwise() && rival.is_itemwise() && is_apart && !self.has_pairs {
            if !self.place_levels(&[pool, rival])? {
                return Ok(None);
            }
            for (side, is_rival) in [(pool, false), (rival, true)] {
                for (face, item) in self.images(side)? {
                    item.number()?;
                    self.faces[face].effects.push(FaceEffect::Pair { slot, is_rival });
                }
            }
            self.has_pairs = true;
        } else {
            let Some(streams) = self.streamed(&[pool, rival])? else { return Ok(None) };
            self.sinks.push((Sink::Beats(streams[1]), streams[0], slot));
        }
        Ok(Some(Readout::Number { slot: slot + 1, unit: 1 }))
    }

    fn can_stream(&self, pool: &PoolView) -> bool {
        match pool.shape {
            _ if pool.is_itemwise() => true,
            PoolShape::Sets | PoolShape::Field(_) | PoolShape::Replaced(_) => false,
            PoolShape::ByCount { .. } => false,
            PoolShape::Window { end, .. }
                if end != self.from && self.fixed_size(&pool.parts[0]).is_none() =>
            {
                false
            }
            _ => pool.parts.iter().all(|part| self.can_stream(part)),
        }
    }

    fn fixed_size(&self, pool: &PoolView) -> Option<u64> {
        let (least, most) = pool.size(&self.heaps);
        (least == most).then_some(least)
    }

    /// Gives each face of the pools its level, unless some face or card would need two.
    fn place_levels(&mut self, pools: &[&Rc<PoolView>]) -> Result<bool> {
        let mut levels: Vec<_> = self.faces.iter().map(|face| face.level.clone()).collect();
        let mut pending: Vec<&PoolView> = pools.iter().map(|pool| &***pool).collect();
        while let Some(pool) = pending.pop() {
            if !pool.is_itemwise() {
                pending.extend(pool.parts.iter().map(|part| &**part));
                continue;
            }
            for (face, item) in self.images(pool)? {
                if *levels[self.faces[face].card].get_or_insert_with(|| item.clone()) != item {
                    return Ok(false);
                }
            }
        }
        self.faces.iter_mut().for_each(|face| face.level = levels[face.card].clone());
        Ok(true)
    }

    fn streamed(&mut self, pools: &[&Rc<PoolView>]) -> Result<Option<Vec<usize>>> {
        if !(pools.iter().all(|pool| self.can_stream(pool)) && self.place_levels(pools)?) {
            return Ok(None);
        }
        pools.iter().map(|pool| self.stream(pool)).collect::<Result<_>>().map(Some)
    }

    fn stream(&mut self, pool: &PoolView) -> Result<usize> {
        let stream = if pool.is_itemwise() {
            Stream::Counted(self.scored(pool, &Sink::Count(None))?)
        } else {
            let parts =
                pool.parts.iter().map(|part| self.stream(part)).collect::<Result<Vec<_>>>()?;
            match pool.shape {
                PoolShape::Unique => Stream::Unique(parts[0]),
                PoolShape::Without => Stream::Without(parts[0], parts[1]),
                PoolShape::Unmatched => Stream::Unmatched(parts[0], parts[1]),
                PoolShape::Common => Stream::Common(parts[0], parts[1]),
                PoolShape::Window { end, mut skip, mut take } => {
                    self.levels_in(&pool.parts[0])?.last().map(Datum::number).transpose()?;
                    if let Some(size) = self.fixed_size(&pool.parts[0]).filter(|_| end != self.from)
                    {
                        take = take.min(size.saturating_sub(skip));
                        skip = size.saturating_sub(skip) - take;
                    }
                    Stream::Window { of: parts[0], skip, take, slot: self.new_slots(1) }
                }
                _ => Stream::Union(parts),
            }
        };
        self.streams.push(stream);
        Ok(self.streams.len() - 1)
    }

    /// The pool over collections, each as small as what is made of it allows.
    fn collected(&mut self, pool: &Rc<PoolView>) -> Result<Rc<PoolView>> {
        let collection = |slot| PoolView::leaf(PoolShape::Hidden(slot));
        let itemwise = match pool.shape {
            PoolShape::Unique if pool.parts[0].is_itemwise() => Some((&pool.parts[0], 1)),
            _ => pool.is_itemwise().then_some((pool, u64::MAX)),
        };
        if let Some((pool, most)) = itemwise {
            let slot = self.new_slots(1);
            self.images(pool)?.into_iter().for_each(|(face, item)| {
                self.faces[face].effects.push(FaceEffect::Collect { slot, item, most })
            });
            return Ok(collection(slot));
        }
        let looks_up = |pool: &Rc<PoolView>| {
            pool.summands().iter().any(|part| matches!(part.shape, PoolShape::ByCount { .. }))
        };
        match pool.shape {
            _ if looks_up(pool) => return self.looked_up(pool, u64::MAX),
            PoolShape::Window { end: End::High, skip, take } if looks_up(&pool.parts[0]) => {
                let largest = self.looked_up(&pool.parts[0], skip.saturating_add(take))?;
                return PoolView::of(pool.shape.clone(), vec![largest]);
            }
            _ => {}
        }
        let (streamed, sink) = match (&pool.shape, &pool.parts[0]) {
            (PoolShape::Sets, inner) => (inner, Sink::CollectSets(u64::MAX)),
            (&PoolShape::Window { end: End::High, skip, take }, sets)
                if sets.shape == PoolShape::Sets =>
            {
                (&sets.parts[0], Sink::CollectSets(skip.saturating_add(take)))
            }
            _ => (pool, Sink::Collect),
        };
        let Some(streams) = self.streamed(&[streamed])? else {
            let parts =
                pool.parts.iter().map(|part| self.collected(part)).collect::<Result<_>>()?;
            return PoolView::of(pool.shape.clone(), parts);
        };
        let (slot, is_whole) = (
            self.new_slots(1),
            !matches!((&sink, &pool.shape), (Sink::CollectSets(_), PoolShape::Window { .. })),
        );
        self.sinks.push((sink, streams[0], slot));
        if is_whole {
            Ok(collection(slot))
        } else {
            PoolView::of(pool.shape.clone(), vec![collection(slot)])
        }
    }

    /// As [`collected`](Self::collected), with one collection for all the parts that go by a count.
    fn looked_up(&mut self, pool: &Rc<PoolView>, largest: u64) -> Result<Rc<PoolView>> {
        let collection = self.new_slots(1);
        let mut parts = vec![PoolView::leaf(PoolShape::Hidden(collection))];
        for part in pool.summands() {
            let PoolShape::ByCount { test, pools } = &part.shape else {
                parts.push(self.collected(part)?);
                continue;
            };
            let count = self.scored(&part.parts[0], &Sink::Count(test.clone()))?;
            self.lookups.push(Lookup { count, pools: pools.clone(), collection, largest });
        }
        PoolView::union(parts)
    }
}

impl Sink {
    /// What one item adds to a total or a count.
    pub(super) fn score(&self, item: &Datum) -> Result<i64> {
        match self {
            Self::Total { unit } | Self::Ranks { unit, .. } => {
                let number = item.number()?;
                number
                    .numerator()
                    .checked_mul(unit / number.denominator())
                    .ok_or_else(Error::overflow)
            }
            Self::Count(Some((comparison, level))) | Self::CountSets(Some((comparison, level))) => {
                item.passes(*comparison, level).map(i64::from)
            }
            _ => Ok(1),
        }
    }
}
