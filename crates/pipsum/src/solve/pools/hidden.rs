//! Named pools, of which only as much is told as their formula asks: the formula runs once for each
//! way in which its [facts] can come out.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::deals;
use super::facts::{self, Fact};
use super::reading::{self, Reading};
use super::rules::Rules;
use super::view::{Heap, PoolShape, PoolView};
use super::walk::Joint;
use crate::error::Result;
use crate::number::Mass;
use crate::solve::{Ask, Solver, Spread, spread, stand_ins};

/// Pools with names can be joined with themselves again and again; past this size a view is listed.
const MOST_NODES: u64 = 1000;

#[derive(Default)]
pub(crate) struct Hidden {
    pub(super) heaps: Vec<Heap>,
    /// For each heap, about how many ways it and those before it have to come out.
    rolls: Vec<f64>,
    /// For each heap, the moves that walks over it have taken.
    pub(super) spent: Vec<f64>,
    /// From the outermost.
    pub(super) owners: Vec<Owner>,
    /// Changes whenever the facts do.
    pub(super) version: u64,
    /// The heaps before this one can gain facts only from the names that hid them: this run has
    /// already forgotten something about them, or its result will stand for several rolls.
    pub(crate) sealed: usize,
    /// The readings of pools that nothing else reads.
    pub(super) fresh: FxHashMap<Rc<Reading>, Spread>,
    pub(super) walks: FxHashMap<WalkKey, Rc<Joint>>,
    pub(super) rules: Rules,
}

/// Some readings, and the heaps that they are of.
type WalkKey = (Vec<Rc<Reading>>, Vec<Heap>);

type Rest<'a> = dyn FnMut(&mut Solver, Spread, Ask) -> Result<Spread> + 'a;

/// The name that has hidden some heaps.
pub(super) struct Owner {
    /// As it was before.
    pub(super) pool: Rc<PoolView>,
    /// The number of its first heap, and of the first that nothing reads after its formula.
    pub(super) first: usize,
    pub(super) last_reader_of: usize,
    /// The heaps that were sealed before it.
    pub(super) sealed: usize,
    /// Whether it forgets something about earlier heaps that may be read afterwards.
    pub(super) seals: bool,
    pub(super) facts: Vec<Fact>,
    /// Whether a later name has had a fact about earlier heaps in the present run.
    pub(super) has_forgotten: bool,
    pub(super) lack: Option<Lack>,
}

/// Why a run has gone on with [stand-ins](stand_ins).
pub(super) enum Lack {
    Fact(Rc<Reading>),
    Listing,
    /// An earlier name lacks something.
    Outer,
}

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

    fn innermost(&mut self) -> &mut Owner {
        self.owners.last_mut().expect("a name is being run")
    }
}

/// For work whose result stands for several rolls, or is weighed by a condition.
pub(crate) fn apart<'a, T>(solver: &mut Solver<'a>, work: impl FnOnce(&mut Solver<'a>) -> T) -> T {
    let sealed = std::mem::replace(&mut solver.hidden.sealed, solver.hidden.heaps.len());
    let result = work(solver);
    solver.hidden.sealed = sealed;
    result
}

/// Runs `rest` on the pool, with each of its fresh heaps rolled once however often it is read.
#[inline(never)]
pub(crate) fn hide(
    solver: &mut Solver,
    pool: &Rc<PoolView>,
    ask: Ask,
    rest: &mut Rest,
) -> Result<Spread> {
    if !solver.engine.tuning.hide_pools || pool.nodes > MOST_NODES {
        return listed(solver, pool, ask, rest);
    }
    if !pool.has_fresh {
        return rest(solver, Spread::Pool(pool.clone()), ask);
    }
    let (first, sealed) = (solver.hidden.heaps.len(), solver.hidden.sealed);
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
        let last_reader_of = ask.last_reader_of.min(first);
        solver.hidden.owners.push(Owner {
            pool: pool.clone(),
            first,
            last_reader_of,
            sealed,
            seals: false,
            facts: Vec::new(),
            has_forgotten: false,
            lack: None,
        });
        solver.depth += 1;
        let result = each_run(solver, &owned, Ask { last_reader_of, ..ask }, rest);
        solver.depth -= 1;
        solver.hidden.owners.pop();
        solver.hidden.heaps.truncate(first);
        solver.hidden.spent.truncate(first);
        solver.hidden.rolls.truncate(first);
        solver.hidden.sealed = solver.hidden.sealed.min(first);
        solver.hidden.version = solver.engine.ctx.fresh_id();
        let Some(result) = result? else {
            solver.hidden.sealed = sealed;
            return listed(solver, pool, ask, rest);
        };
        parts.push((within, result));
    }
    if !beyond.is_zero() {
        let unlisted = beyond_reach(solver, pool, &beyond)?;
        parts.push((beyond, rest(solver, unlisted.spread(), ask)?));
    }
    spread::mix(solver, parts)
}

/// Runs `rest` on each roll of the pool.
pub(super) fn listed(
    solver: &mut Solver,
    pool: &Rc<PoolView>,
    ask: Ask,
    rest: &mut Rest,
) -> Result<Spread> {
    if pool.as_unlisted().is_some() {
        return rest(solver, Spread::Pool(pool.clone()), ask);
    }
    let rolls = reading::items(solver, pool)?;
    spread::each_part(solver, &rolls, &mut |solver, roll| match roll {
        Spread::Sure(_) => rest(solver, roll.clone(), ask),
        _ => {
            let unlisted = beyond_reach(solver, pool, &Mass::ONE)?;
            rest(solver, unlisted.spread(), ask)
        }
    })
}

/// The mixture of the innermost name's runs, or `None` if its pool is to be listed.
fn each_run(
    solver: &mut Solver,
    pool: &Rc<PoolView>,
    ask: Ask,
    rest: &mut Rest,
) -> Result<Option<Spread>> {
    let (before, mut sealed) = (solver.hidden.sealed, solver.hidden.sealed);
    loop {
        let stand_ins = solver.stand_ins;
        (solver.hidden.sealed, solver.hidden.version) = (before, solver.engine.ctx.fresh_id());
        solver.hidden.innermost().has_forgotten = false;
        let result = rest(solver, pool.clone().spread(), ask).and_then(|it| released(solver, it));
        let result = match solver.hidden.innermost().lack.take() {
            None => result?,
            Some(Lack::Outer) => return result.map(Some),
            Some(lack) => {
                stand_ins::drop_result(result)?;
                solver.stand_ins = stand_ins;
                let Lack::Fact(reading) = lack else { return Ok(None) };
                facts::learn(solver, solver.hidden.owners.len() - 1, reading)?;
                match solver.hidden.innermost().lack {
                    None => continue,
                    Some(Lack::Outer) => return solver.stand_in().map(Some),
                    Some(_) => solver.stand_ins = stand_ins,
                }
                return Ok(None);
            }
        };
        sealed = sealed.max(solver.hidden.sealed);
        if let Some(mixture) = after_run(solver, result)? {
            let &mut Owner { first, seals, .. } = solver.hidden.innermost();
            solver.hidden.sealed = if seals { first } else { sealed };
            return Ok(Some(mixture));
        }
    }
}

/// Goes on to the next values of the facts, the last one fastest, or gives the mixture of all runs.
fn after_run(solver: &mut Solver, mut result: Spread) -> Result<Option<Spread>> {
    while let Some(mut fact) = solver.hidden.innermost().facts.pop() {
        if fact.advance(result) {
            solver.hidden.innermost().facts.push(fact);
            return Ok(None);
        }
        result = spread::mix(solver, fact.results)?;
    }
    Ok(Some(result))
}

/// A result must not refer to heaps that are about to be forgotten, or to facts about them.
fn released(solver: &mut Solver, result: Spread) -> Result<Spread> {
    if !result.parts().any(|part| matches!(part, Spread::Pool(view) if view.has_hidden)) {
        return Ok(result);
    }
    let Owner { first, facts, .. } = solver.hidden.innermost();
    let (first, is_untold) = (*first, facts.is_empty());
    // Reading one part would tell something of the others, so all are fresh again or none is.
    if is_untold && solver.hidden.sealed <= first {
        let afresh = |(mass, part): (&Mass, &Spread)| match part {
            Spread::Pool(view) => rolled_afresh(view, first, &solver.hidden.heaps)
                .map(|view| Some((mass.clone(), view?.spread()))),
            _ => Ok(Some((mass.clone(), part.clone()))),
        };
        if let Some(parts) = result.weighted().map(afresh).collect::<Result<Option<_>>>()? {
            return spread::mix(solver, parts);
        }
    }
    spread::each_part(solver, &result, &mut |solver, part| match part {
        Spread::Pool(view) => reading::items(solver, view),
        _ => Ok(part.clone()),
    })
}

/// The view with fresh heaps for the hidden ones from `first` on, unless it needs one of those twice.
fn rolled_afresh(
    view: &Rc<PoolView>,
    first: usize,
    heaps: &[Heap],
) -> Result<Option<Rc<PoolView>>> {
    let is_own = |&heap: &usize| heap >= first;
    let mut hands = view.draws_after().filter(is_own);
    let view =
        hands.try_fold(view.clone(), |view, it| deals::drawn_together(&view, it, &heaps[it]))?;
    let mut own: Vec<_> = view.hidden().filter(is_own).collect();
    own.sort_unstable();
    if own.windows(2).any(|pair| pair[0] == pair[1]) || view.draws_after().any(|it| is_own(&it)) {
        return Ok(None);
    }
    let fresh = view.rebuilt(&mut |view| match view.shape {
        PoolShape::Hidden(heap) if heap >= first => {
            Ok(Some(PoolView::leaf(PoolShape::Fresh(heaps[heap].clone()))))
        }
        _ => Ok(None),
    });
    fresh.map(Some)
}

/// The view with its fresh heaps moved to `heaps`, which are numbered from `first`, given that each
/// die is within reach. Updates the chances that all so far are, and that some are not.
pub(super) fn owning(
    solver: &mut Solver,
    pool: &Rc<PoolView>,
    first: usize,
    heaps: &mut Vec<Heap>,
    [within, beyond]: [&mut Mass; 2],
) -> Result<Rc<PoolView>> {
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
