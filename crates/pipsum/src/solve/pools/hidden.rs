//! Named pools, of which only as much is told as their formula asks.
//!
//! Whatever reads a hidden pool comes through [`recall`]. If that reading is not yet a fact, the
//! run stops, and [`hide`] starts it again for each value that the reading can have. So a run that
//! ends has used nothing but its facts, and no reading can be overlooked.
//!
//! A reading of two pools is split by the later name, which then forgets what that told of the
//! earlier pool. This is sound once in a run, since the rest of it uses only facts that both share.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::deals;
use super::reading::{self, Measure, Reading};
use super::rules::Rules;
use super::view::{Heap, PoolShape, PoolView};
use super::walk::{self, Chances, Joint};
use crate::error::{ErrorKind, Result, Span};
use crate::model::Datum;
use crate::number::Mass;
use crate::solve::{Ask, Flow, Solver, Spread, Stop, spread};

/// Listing one roll of a pool, and running its formula on it, takes as long as this many moves.
const MOVES_PER_ROLL: f64 = 75.0;

/// Pools with names can be joined with themselves again and again; past this size a view is listed.
const MOST_NODES: u64 = 1000;

#[derive(Default)]
pub(crate) struct Hidden {
    pub(super) heaps: Vec<Heap>,
    /// For each heap, about how many ways it and those before it have to come out.
    rolls: Vec<f64>,
    /// For each heap, the moves that walks over it have taken.
    spent: Vec<f64>,
    facts: Vec<(Rc<Reading>, Datum)>,
    /// Changes whenever the facts do.
    version: u64,
    /// The heaps before this one can gain facts only from the names that hid them: this run has
    /// already forgotten something about them, or its result will stand for several rolls.
    pub(crate) sealed: usize,
    /// The node that asked for what is being looked up.
    pub(crate) asked_at: Option<Span>,
    /// The readings of pools that nothing else reads.
    pub(super) fresh: FxHashMap<Rc<Reading>, Spread>,
    walks: FxHashMap<WalkKey, Rc<Joint>>,
    pub(super) rules: Rules,
}

/// Some readings, and the heaps that they are of.
type WalkKey = (Vec<Rc<Reading>>, Vec<Heap>);

type Rest<'a> = dyn FnMut(&mut Solver, Spread, Ask) -> Flow + 'a;

impl Hidden {
    /// About how many ways the heaps have to come out, or 0 if there are none.
    pub(super) fn rolls(&self) -> f64 {
        self.rolls.last().copied().unwrap_or(0.0)
    }

    pub(crate) fn has_heaps(&self) -> bool {
        !self.heaps.is_empty()
    }

    /// Equal only while the same is known of the heaps.
    pub(crate) fn knowledge(&self) -> (u64, usize) {
        (self.version, self.sealed)
    }

    /// The heaps that a reading depends on.
    fn heaps_of(&self, reading: &Reading) -> impl Iterator<Item = usize> {
        let own = reading.pools.iter().flat_map(|pool| pool.hidden());
        own.flat_map(|heap| deals::with_earlier(heap, &self.heaps))
    }
}

/// For work whose result stands for several rolls, or is weighed by a condition.
pub(crate) fn apart<'a, T>(solver: &mut Solver<'a>, work: impl FnOnce(&mut Solver<'a>) -> T) -> T {
    let sealed = std::mem::replace(&mut solver.hidden.sealed, solver.hidden.heaps.len());
    let result = work(solver);
    solver.hidden.sealed = sealed;
    result
}

pub(super) fn recall(solver: &Solver, reading: Rc<Reading>) -> Flow<Datum> {
    match (
        solver.hidden.facts.iter().find(|fact| fact.0 == reading),
        &reading.measure,
        &reading.pools[0].shape,
    ) {
        (Some(fact), ..) => Ok(fact.1.clone()),
        (_, Measure::Items, &PoolShape::Hidden(heap)) => Err(Stop::Relist(heap)),
        _ => Err(Stop::Unread(reading)),
    }
}

/// Runs `rest` on the pool, with each of its fresh heaps rolled once however often it is read.
#[inline(never)]
pub(crate) fn hide(solver: &mut Solver, pool: &Rc<PoolView>, ask: Ask, rest: &mut Rest) -> Flow {
    if !solver.engine.tuning.hide_pools || pool.nodes > MOST_NODES {
        return listed(solver, pool, ask, rest);
    }
    if !pool.has_fresh {
        return rest(solver, Spread::Pool(pool.clone()), ask);
    }
    let (first, facts) = (solver.hidden.heaps.len(), solver.hidden.facts.len());
    let (mut heaps, mut within, mut beyond) = (Vec::new(), Mass::ONE, Mass::ZERO);
    let owned = owning(solver, pool, first, &mut heaps, [&mut within, &mut beyond])?;
    let mut parts = Vec::new();
    if !within.is_zero() {
        solver.hidden.spent.resize(first + heaps.len(), 0.0);
        for heap in heaps {
            let rolls = solver.hidden.rolls().max(1.0) * heap.outcomes();
            solver.hidden.rolls.push(rolls);
            solver.hidden.heaps.push(heap);
        }
        solver.hidden.version = solver.engine.ctx.fresh_id();
        let owner = Owner {
            pool: owned,
            first,
            facts,
            sealed: solver.hidden.sealed,
            ask: Ask { last_reader_of: ask.last_reader_of.min(first), ..ask },
        };
        let result = owner.run(solver, rest);
        solver.hidden.heaps.truncate(first);
        solver.hidden.spent.truncate(first);
        solver.hidden.rolls.truncate(first);
        solver.hidden.sealed = solver.hidden.sealed.min(first);
        match result {
            Err(Stop::Relist(heap)) if heap >= first => {
                solver.hidden.sealed = owner.sealed;
                return listed(solver, pool, ask, rest);
            }
            result => parts.push((within, result?)),
        }
    }
    if !beyond.is_zero() {
        let unlisted = beyond_reach(solver, pool, &beyond)?;
        parts.push((beyond, rest(solver, unlisted.spread(), ask)?));
    }
    Ok(spread::mix(solver, parts)?)
}

/// Runs `rest` on each roll of the pool.
pub(super) fn listed(solver: &mut Solver, pool: &Rc<PoolView>, ask: Ask, rest: &mut Rest) -> Flow {
    if pool.as_unlisted().is_some() {
        return rest(solver, Spread::Pool(pool.clone()), ask);
    }
    let asked_at = solver.hidden.asked_at.take();
    let rolls = reading::items(solver, pool).map_err(|stop| blamed(stop, asked_at))?;
    spread::each_part(solver, &rolls, &mut |solver, roll| match roll {
        Spread::Sure(_) => rest(solver, roll.clone(), ask),
        _ => {
            let unlisted = beyond_reach(solver, pool, &Mass::ONE)?;
            rest(solver, unlisted.spread(), ask)
        }
    })
}

fn blamed(stop: Stop, asked_at: Option<Span>) -> Stop {
    stop.map_error(|error| match asked_at {
        Some(span) if error.kind() != ErrorKind::Cancelled => error.with_span(span),
        _ => error,
    })
}

/// The name that has hidden some heaps.
struct Owner {
    pool: Rc<PoolView>,
    /// The number of its first heap, and of the facts before its own.
    first: usize,
    facts: usize,
    /// The heaps that were sealed before it.
    sealed: usize,
    ask: Ask,
}

impl Owner {
    fn run(&self, solver: &mut Solver, rest: &mut Rest) -> Flow {
        solver.depth += 1;
        let result = match rest(solver, self.pool.clone().spread(), self.ask)
            .and_then(|result| self.released(solver, result))
        {
            Err(Stop::Unread(reading)) => self.split(solver, reading, rest),
            result => result,
        };
        solver.depth -= 1;
        result
    }

    /// A fact about earlier heaps alone is left to their own names, unless nothing reads them afterwards.
    #[inline(never)]
    fn split(&self, solver: &mut Solver, reading: Rc<Reading>, rest: &mut Rest) -> Flow {
        let earliest = solver.hidden.heaps_of(&reading).min().unwrap_or(self.first);
        let is_own = solver.hidden.heaps_of(&reading).any(|heap| heap >= self.first);
        let is_last = earliest >= self.ask.last_reader_of;
        if earliest < self.sealed || !(is_own || is_last) {
            return Err(if is_own { Stop::Relist(earliest) } else { Stop::Unread(reading) });
        }
        let outcomes = self.outcomes(solver, &reading, earliest)?;
        let mut parts = Vec::with_capacity(outcomes.len());
        let mut sealed = if is_last { self.sealed } else { self.first };
        for (mass, datum) in outcomes.iter() {
            solver.hidden.sealed = self.sealed;
            let version =
                std::mem::replace(&mut solver.hidden.version, solver.engine.ctx.fresh_id());
            solver.hidden.facts.push((reading.clone(), datum.clone()));
            let result = self.run(solver, rest);
            solver.hidden.facts.pop();
            solver.hidden.version = version;
            parts.push((mass.clone(), result?));
            sealed = sealed.max(solver.hidden.sealed);
        }
        solver.hidden.sealed = sealed;
        Ok(spread::mix(solver, parts)?)
    }

    /// The values of a reading, given the facts that share a heap with it or with each other.
    fn outcomes(
        &self,
        solver: &mut Solver,
        reading: &Rc<Reading>,
        earliest: usize,
    ) -> Flow<Chances> {
        /// Each fact deepens a recursion, and a pool that is asked so much is best listed.
        const MOST_FACTS: usize = 48;
        let hidden = &mut solver.hidden;
        let (mut heaps, mut related): (Vec<_>, _) =
            (hidden.heaps_of(reading).collect(), vec![false; hidden.facts.len()]);
        while let Some(place) = (0..related.len()).find(|&it| {
            !related[it] && hidden.heaps_of(&hidden.facts[it].0).any(|heap| heaps.contains(&heap))
        }) {
            related[place] = true;
            heaps.extend(hidden.heaps_of(&hidden.facts[place].0));
        }
        let facts = hidden
            .facts
            .iter()
            .zip(related)
            .filter(|(_, related)| *related)
            .map(|(fact, _)| fact.clone());
        let (mut readings, values): (Vec<_>, Vec<_>) = facts.unzip();
        readings.push(reading.clone());
        heaps.sort_unstable();
        heaps.dedup();
        let key = (readings, heaps.iter().map(|&heap| hidden.heaps[heap].clone()).collect());
        solver.meter.tick(200 * key.0.len() as u64)?;
        if let Some(joint) = hidden.walks.get(&key) {
            let asked_at = hidden.asked_at.take();
            return joint.given(&values).map_err(|fault| blamed(fault.into(), asked_at));
        }
        if let Some(hand) = deals::fork_among(&heaps, &hidden.heaps) {
            return Err(Stop::Relist(hand));
        }
        let rolls: f64 = hidden.heaps[earliest.min(self.ask.last_reader_of)..]
            .iter()
            .map(Heap::outcomes)
            .product();
        if values.len() > MOST_FACTS
            || hidden.spent[earliest] > MOVES_PER_ROLL * rolls + walk::MOVES_TO_START * 8.0
        {
            return Err(Stop::Relist(earliest));
        }
        let (asked_at, all) = (hidden.asked_at.take(), hidden.heaps.clone());
        let blame = |stop| blamed(stop, asked_at.clone());
        let joint = Rc::new(walk::joint(solver, &key.0, &all).map_err(blame)?);
        solver.hidden.spent[earliest] += joint.moves;
        solver.hidden.walks.insert(key, joint.clone());
        joint.given(&values).map_err(|fault| blame(fault.into()))
    }

    /// A result must not refer to heaps that are about to be forgotten, or to facts about them.
    fn released(&self, solver: &mut Solver, result: Spread) -> Flow {
        if !result.parts().any(|part| matches!(part, Spread::Pool(view) if view.has_hidden)) {
            return Ok(result);
        }
        spread::each_part(solver, &result, &mut |solver, part| {
            let Spread::Pool(view) = part else { return Ok(part.clone()) };
            if solver.hidden.facts.len() > self.facts || solver.hidden.sealed > self.first {
                return reading::items(solver, view);
            }
            let is_own = |&heap: &usize| heap >= self.first;
            let view = view.draws_after().filter(is_own).try_fold(view.clone(), |view, hand| {
                deals::drawn_together(&view, hand, &solver.hidden.heaps[hand])
            })?;
            let mut own: Vec<_> = view.hidden().filter(is_own).collect();
            own.sort_unstable();
            if own.windows(2).any(|pair| pair[0] == pair[1])
                || view.draws_after().any(|hand| is_own(&hand))
            {
                return reading::items(solver, &view);
            }
            let fresh = view.rebuilt::<Stop>(&mut |view| match view.shape {
                PoolShape::Hidden(heap) if heap >= self.first => {
                    Ok(Some(PoolView::leaf(PoolShape::Fresh(solver.hidden.heaps[heap].clone()))))
                }
                _ => Ok(None),
            });
            Ok(fresh?.spread())
        })
    }
}

/// The view with its fresh heaps moved to `heaps`, which are numbered from `first`, given that each
/// die is within reach. Updates the chances that all so far are, and that some are not.
pub(super) fn owning(
    solver: &mut Solver,
    pool: &Rc<PoolView>,
    first: usize,
    heaps: &mut Vec<Heap>,
    [within, beyond]: [&mut Mass; 2],
) -> Flow<Rc<PoolView>> {
    pool.rebuilt(&mut |view| {
        let PoolShape::Fresh(heap) = &view.shape else { return Ok(None) };
        let mut heap = heap.clone();
        let is_open = |part: &Spread| match part {
            Spread::Rolled(roll) => !roll.is_finite(),
            other => matches!(other, Spread::Rejected(Some(_))),
        };
        if let Heap::Dice { count, face } = &mut heap
            && face.parts().any(is_open)
        {
            let cases = spread::cases(solver, face)?;
            let (open, mut sure): (Vec<_>, Vec<_>) =
                cases.iter().cloned().partition(|(_, case)| is_open(case));
            let [open, share] =
                [&open, &sure].map(|cases| Mass::total(cases.iter().map(|case| &case.0)));
            let (never, ever) =
                open.never_and_ever(*count, solver.engine.precision, solver.engine.ctx)?;
            (*beyond, *within) = (beyond.plus(&ever.times(within)), within.times(&never));
            if sure.is_empty() {
                (*beyond, *within) = (Mass::ONE, Mass::ZERO);
            } else {
                sure.iter_mut().for_each(|case| case.0 = case.0.over(&share));
                *face = spread::mix(solver, sure)?;
            }
        }
        heaps.push(heap);
        Ok(Some(PoolView::leaf(PoolShape::Hidden(first + heaps.len() - 1))))
    })
}

/// The pool, given that some die is out of reach, which has this chance.
pub(super) fn beyond_reach(
    solver: &Solver,
    pool: &PoolView,
    chance: &Mass,
) -> Result<Rc<PoolView>> {
    Ok(pool.outline(&solver.hidden.heaps, solver.engine)?.given(chance, solver.engine)?.view())
}
