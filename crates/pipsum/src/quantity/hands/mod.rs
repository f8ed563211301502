//! The quantity of a pool, whatever its steps.
//!
//! A pool is a mixture of [hands](hand::Hand), each made of batches of independent, identical
//! dice. Every step keeps it so, and splits a hand only as far as it must: a reroll changes what
//! a batch rolls, a filter counts the dice that pass, and a keep finds the face of the last die
//! kept. Two endings need no splitting: steps that treat each die alone are worked out for one
//! die, and a final keep goes to the ranking kernels.

mod cases;
mod dealt;
mod divide;
mod explode;
mod hand;
mod keep;
mod outline;
mod reroll;
mod score;
mod split;
mod unique;

pub(crate) use dealt::{Dealt, dealt};

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use divide::{Criterion, Division};
use hand::{Amount, Batch, Hand, Known, Worth};
use outline::range_of;
pub(crate) use outline::{growth_of, items_of_term, range_of_term, rises_without_end};

use crate::context::Reservation;
use crate::error::{Error, Result};
use crate::model::{Dice, Explode, Keep, Member, Pool, Score, Selector, Step};
use crate::number::Total;
use crate::quantity::{Addend, Engine, Quantity, Range, compound, linear, node};

/// Each explosion that follows another deepens a recursion.
const MOST_EXPLOSIONS: usize = 32;

struct PoolRun<'a> {
    engine: Engine<'a>,
    score: &'a Score,
    /// Holds the total of any part of the pool.
    range: Range,
    /// A new roll of the die whose steps are being played.
    fresh: RefCell<Quantity>,
    divisions: RefCell<FxHashMap<(Quantity, Criterion), Rc<Division>>>,
    /// The total that one die comes to, by face, worth, and the number of steps still to come.
    dice: RefCell<FxHashMap<(Quantity, Worth, usize), Quantity>>,
    memory: RefCell<Reservation>,
}

impl Keep {
    fn looks_at_ranks(&self) -> bool {
        self.selectors.iter().any(|it| matches!(it, Selector::Take(..) | Selector::Skip(..)))
    }

    fn looks_at_faces(&self) -> bool {
        self.selectors.iter().any(|it| matches!(it, Selector::Passing(_) | Selector::Failing(_)))
    }
}

impl Step {
    fn treats_dice_alone(&self) -> bool {
        match self {
            Self::Keep(keep) => !keep.looks_at_ranks(),
            Self::Reroll { limit, .. } => limit.is_none(),
            Self::Explode(Explode { extent, .. }) => extent.limit().is_none(),
            Self::Clamp { .. } => true,
            Self::RerollRanked { .. } | Self::Unique { .. } => false,
        }
    }

    fn as_ranking(&self) -> Option<&Keep> {
        match self {
            Self::Keep(keep) if !keep.looks_at_faces() => Some(keep),
            _ => None,
        }
    }

    /// Two drops from the same end are one, which spares splitting the pool in between.
    fn absorb_drop(&mut self, later: &Self) -> bool {
        let (Self::Keep(first), Self::Keep(second)) = (self, later) else { return false };
        match (&mut first.selectors[..], &second.selectors[..]) {
            ([Selector::Skip(end, count)], [Selector::Skip(same, more)]) if end == same => {
                *count = count.saturating_add(*more);
                true
            }
            _ => false,
        }
    }

    fn adds_dice(&self) -> bool {
        matches!(self, Self::Explode(Explode { compound: false, .. }))
    }
}

impl Pool {
    /// Whether the total is a sum over the first dice, each on its own.
    pub(crate) fn treats_dice_alone(&self) -> bool {
        let alone = |member: &Member| match member {
            Member::Dice(dice) => dice.steps.iter().all(Step::treats_dice_alone),
            Member::Entry(_) => true,
        };
        self.score != Score::Matches
            && !self.keeps.iter().any(Keep::looks_at_ranks)
            && self.members.iter().all(alone)
    }
}

/// The total of `pool`, whose entries have these quantities.
pub(crate) fn value_of(pool: &Pool, entries: &[Quantity], engine: Engine) -> Result<Quantity> {
    if let ([Member::Dice(dice)], [], Score::Sum) =
        (&pool.members[..], &pool.keeps[..], &pool.score)
        && dice.is_plain()
    {
        return linear::copies(engine, dice.count, compound::die_with(engine, &dice.die)?);
    }
    let run = PoolRun::new(pool, entries, engine)?;
    let value = total_of(&run, pool, entries)?;
    if !value.is_partial() {
        return Ok(value);
    }
    node::growing_as(engine, value, growth_of(pool, entries, &[]))
}

impl<'a> PoolRun<'a> {
    fn new(pool: &'a Pool, entries: &[Quantity], engine: Engine<'a>) -> Result<Self> {
        Ok(Self {
            engine,
            score: &pool.score,
            range: range_of(pool, entries, &[]),
            fresh: RefCell::new(Quantity::ZERO),
            divisions: RefCell::default(),
            dice: RefCell::default(),
            memory: RefCell::new(engine.ctx.reserve(0)?),
        })
    }
}

fn total_of(run: &PoolRun, pool: &Pool, entries: &[Quantity]) -> Result<Quantity> {
    let keeps: Vec<_> = pool.keeps.iter().cloned().map(Step::Keep).collect();
    if pool.members.len() == 1 || pool.treats_dice_alone() {
        let alone = |member: &Member| match member {
            Member::Entry(index) => {
                finish(run, Hand::certain([Batch::new(1, &entries[*index])]), &keeps)
            }
            Member::Dice(dice) => {
                let mut steps = [&dice.steps[..], &keeps].concat();
                steps.dedup_by(|later, earlier| earlier.absorb_drop(later));
                // In a sum it is all one whether the last rolls are dice of their own.
                if let (Some(Step::Explode(last)), Score::Sum) = (steps.last_mut(), run.score) {
                    last.compound |= last.penetrate;
                }
                finish(run, first_roll(run, dice)?, &steps)
            }
        };
        return linear::added(
            run.engine,
            pool.members.iter().map(alone).collect::<Result<Vec<_>>>()?,
        );
    }
    let (mut hands, mut plain) = (Hand::certain([]), Vec::new());
    for member in &pool.members {
        match member {
            Member::Entry(index) => plain.push(Batch::new(1, &entries[*index])),
            Member::Dice(dice) => {
                let played = play_all(run, first_roll(run, dice)?, &dice.steps)?;
                hands = cases::together(run, hands, played)?;
            }
        }
    }
    finish(run, cases::together(run, hands, Hand::certain(plain))?, &keeps)
}

fn first_roll(run: &PoolRun, dice: &Dice) -> Result<Vec<Hand>> {
    if dice.steps.iter().filter(|step| matches!(step, Step::Explode(_))).count() > MOST_EXPLOSIONS {
        return Err(Error::limit(format!("a pool can explode in at most {MOST_EXPLOSIONS} steps"))
            .with_help("merge their tests, as in `d10!>=8`"));
    }
    // Another member has other steps.
    run.dice.take();
    let fresh = reroll::landed(run, compound::die_with(run.engine, &dice.die)?, &dice.landing)?;
    let hands = Hand::certain([Batch::new(dice.count, &fresh)]);
    run.fresh.replace(fresh);
    Ok(hands)
}

/// Plays `steps` and scores what is left.
fn finish(run: &PoolRun, hands: Vec<Hand>, steps: &[Step]) -> Result<Quantity> {
    if let Some(total) = unique::distinct_fair_dice(run, &hands, steps)? {
        return Ok(total);
    }
    if *run.score == Score::Matches {
        return cases::each_hand(run, play_all(run, hands, steps)?, |hand| {
            score::count_matches(run, hand)
        });
    }
    // A clamp changes no ranking, so it can go ahead of the keeps at the end.
    let is_clamp = |step: &Step| matches!(step, Step::Clamp { worth_only: false, .. });
    let ending =
        steps.iter().rev().take_while(|step| is_clamp(step) || step.as_ranking().is_some());
    let (head, ending) = steps.split_at(steps.len() - ending.count());
    let keeps: Vec<_> = ending.iter().filter_map(Step::as_ranking).collect();
    if !keeps.is_empty() {
        let clamps = ending.iter().filter(|step| is_clamp(step));
        let hands = play_all(run, hands, head.iter().chain(clamps))?;
        return keep::ranked_ending(run, hands, &keeps);
    }
    let alone = steps.iter().rev().take_while(|step| step.treats_dice_alone()).count();
    let (head, ending) = steps.split_at(steps.len() - alone);
    cases::each_hand(run, play_all(run, hands, head)?, |hand| {
        sum_of_dice(run, &hand.batches, ending)
    })
}

/// For steps that treat each die alone.
fn sum_of_dice(run: &PoolRun, batches: &[Batch], steps: &[Step]) -> Result<Quantity> {
    let addend = |batch: &Batch| {
        let value = one_die(run, batch, steps)?;
        Ok(match &batch.count {
            &Amount::Exactly(count) => Addend { scale: Total::ONE, count, value },
            Amount::Chained(length) => {
                Addend::once(1, compound::chains_of(run.engine, length.clone(), value)?)
            }
        })
    };
    linear::sum_of(run.engine, batches.iter().map(addend).collect::<Result<Vec<_>>>()?, Total::ZERO)
}

/// The total that one die of the batch comes to, with all the dice that it adds.
fn one_die(run: &PoolRun, batch: &Batch, steps: &[Step]) -> Result<Quantity> {
    let key = (batch.face.clone(), batch.worth, steps.len());
    if let Some(known) = run.dice.borrow().get(&key) {
        return Ok(known.clone());
    }
    let total = if steps.is_empty() {
        score::points_of(run, &batch.face, batch.worth)?
    } else {
        let adding = steps.iter().position(Step::adds_dice);
        let (head, rest) = steps.split_at(adding.map_or(steps.len(), |place| place + 1));
        let hands = play_all(run, Hand::certain([batch.with(1, &batch.face)]), head)?;
        cases::each_hand(run, hands, |hand| sum_of_dice(run, &hand.batches, rest))?
    };
    run.dice.borrow_mut().insert(key, total.clone());
    Ok(total)
}

fn play_all<'s>(
    run: &PoolRun,
    hands: Vec<Hand>,
    steps: impl IntoIterator<Item = &'s Step>,
) -> Result<Vec<Hand>> {
    steps
        .into_iter()
        .try_fold(hands, |hands, step| cases::advance(run, hands, |hand| play(run, hand, step)))
}

fn play(run: &PoolRun, hand: &Hand, step: &Step) -> Result<Vec<Hand>> {
    match step {
        Step::Keep(keep) => keep::play_keep(run, hand, keep),
        Step::Reroll { test, again, limit: None } => {
            cases::each_batch(run, hand, |batch| reroll::reroll(run, batch, test, *again))
        }
        Step::Reroll { test, again, limit: Some(limit) } => {
            reroll::reroll_some(run, hand, test, *again, *limit)
        }
        &Step::RerollRanked { end, count } => reroll::reroll_ranked(run, hand, end, count),
        Step::Explode(explode) => explode::play_explosion(run, hand, explode),
        &Step::Clamp { end, bound, worth_only } => {
            cases::each_batch(run, hand, |batch| reroll::clamp(run, batch, end, bound, worth_only))
        }
        Step::Unique { again } => unique::unique(run, hand, *again),
    }
}
