//! The value of a pool, whatever its steps.
//!
//! A pool is a mixture of [hands](hand::Hand), each made of bunches of independent, identical
//! dice. Every step keeps it so, and splits a hand only as far as it must: a reroll changes what
//! a bunch rolls, a filter counts the dice that pass, and a keep finds the face of the last die
//! kept. Two endings need no splitting: steps that treat each die alone are worked out for one
//! die, and a final keep goes to the ranking kernels.

mod divide;
mod explode;
mod hand;
mod keep;
mod outline;
mod reroll;
mod score;
mod split;
mod unique;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use divide::{Division, TestKey};
use hand::{Bunch, Count, Hand, Known, Worth};
pub(crate) use outline::{growth_of, range_of};

use crate::context::{Cost, Reservation};
use crate::error::{Error, Result};
use crate::model::{Dice, Explode, Extent, Keep, Member, Pool, Score, Selector, Step};
use crate::number::Total;
use crate::quantity::{Addend, Engine, Growth, Range, Value};

/// Each explosion that follows another deepens a recursion.
const MOST_EXPLOSIONS: usize = 32;

struct Dealer<'a> {
    engine: Engine<'a>,
    score: &'a Score,
    /// Holds the total of any part of the pool.
    range: Range,
    /// A new roll of the die whose steps are being played.
    fresh: RefCell<Value>,
    divisions: RefCell<FxHashMap<(Value, TestKey), Rc<Division>>>,
    /// The total that one die comes to, by face, worth, and the address of the next step.
    dice: RefCell<FxHashMap<(Value, Worth, usize), Value>>,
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
            Self::Explode(Explode { extent, .. }) => !matches!(extent, Extent::AtMost(_)),
            Self::Clamp { .. } => true,
            Self::Unique { .. } => false,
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

/// The total of `pool`, whose entries have these values.
pub(crate) fn value_of(pool: &Pool, entries: &[Value], engine: Engine) -> Result<Value> {
    if let ([Member::Dice(dice)], [], Score::Sum) =
        (&pool.members[..], &pool.keeps[..], &pool.score)
        && dice.is_plain()
    {
        return engine.copies(dice.count, engine.die(&dice.die)?);
    }
    let dealer = Dealer {
        engine,
        score: &pool.score,
        range: range_of(pool, entries, &[]),
        fresh: RefCell::new(Value::ZERO),
        divisions: RefCell::default(),
        dice: RefCell::default(),
        memory: RefCell::new(engine.ctx.reserve(0)?),
    };
    let value = dealer.total(pool, entries)?;
    if !value.is_partial() {
        return Ok(value);
    }
    engine.growing_as(value, growth_of(pool, entries, &[]))
}

impl Dealer<'_> {
    fn total(&self, pool: &Pool, entries: &[Value]) -> Result<Value> {
        let keeps: Vec<_> = pool.keeps.iter().cloned().map(Step::Keep).collect();
        if pool.members.len() == 1 || pool.treats_dice_alone() {
            let alone = |member: &Member| match member {
                Member::Entry(index) => self.finish(self.entry(&entries[*index]), &keeps),
                Member::Dice(dice) => {
                    let mut steps = [&dice.steps[..], &keeps].concat();
                    steps.dedup_by(|later, earlier| earlier.absorb_drop(later));
                    // In a sum it is all one whether the last rolls are dice of their own.
                    if let (Some(Step::Explode(last)), Score::Sum) = (steps.last_mut(), self.score)
                    {
                        last.compound |= last.penetrate;
                    }
                    self.finish(self.first_roll(dice)?, &steps)
                }
            };
            return self.engine.added(pool.members.iter().map(alone).collect::<Result<Vec<_>>>()?);
        }
        let (mut hands, mut plain) = (Hand::certain([]), Vec::new());
        for member in &pool.members {
            match member {
                Member::Entry(index) => plain.push(Bunch::new(1, &entries[*index])),
                Member::Dice(dice) => {
                    let played = self.play_all(self.first_roll(dice)?, &dice.steps)?;
                    hands = self.together(hands, played)?;
                }
            }
        }
        self.finish(self.together(hands, Hand::certain(plain))?, &keeps)
    }

    fn entry(&self, value: &Value) -> Vec<Hand> {
        Hand::certain([Bunch::new(1, value)])
    }

    fn first_roll(&self, dice: &Dice) -> Result<Vec<Hand>> {
        if dice.steps.iter().filter(|step| matches!(step, Step::Explode(_))).count()
            > MOST_EXPLOSIONS
        {
            return Err(Error::limit(format!(
                "a pool can explode in at most {MOST_EXPLOSIONS} steps"
            ))
            .with_help("merge their tests, as in `d10!>=8`"));
        }
        // Both are keyed by addresses that another member's steps may reuse.
        self.divisions.take();
        self.dice.take();
        let fresh = self.landed(self.engine.die(&dice.die)?, &dice.landing)?;
        let hands = Hand::certain([Bunch::new(dice.count, &fresh)]);
        self.fresh.replace(fresh);
        Ok(hands)
    }

    /// Plays `steps` and scores what is left.
    fn finish(&self, hands: Vec<Hand>, steps: &[Step]) -> Result<Value> {
        if let Some(total) = self.distinct_fair_dice(&hands, steps)? {
            return Ok(total);
        }
        if *self.score == Score::Matches {
            return self.each_hand(self.play_all(hands, steps)?, |hand| self.matches(hand));
        }
        // A clamp changes no ranking, so it can go ahead of the keeps at the end.
        let is_clamp = |step: &Step| matches!(step, Step::Clamp { worth_only: false, .. });
        let ending =
            steps.iter().rev().take_while(|step| is_clamp(step) || step.as_ranking().is_some());
        let (head, ending) = steps.split_at(steps.len() - ending.count());
        let keeps: Vec<_> = ending.iter().filter_map(Step::as_ranking).collect();
        if !keeps.is_empty() {
            let clamps = ending.iter().filter(|step| is_clamp(step));
            let hands = self.play_all(hands, head.iter().chain(clamps))?;
            return self.ranked_ending(hands, &keeps);
        }
        let alone = steps.iter().rev().take_while(|step| step.treats_dice_alone()).count();
        let (head, ending) = steps.split_at(steps.len() - alone);
        self.each_hand(self.play_all(hands, head)?, |hand| self.sum_of_dice(&hand.bunches, ending))
    }

    fn each_hand(&self, hands: Vec<Hand>, total: impl Fn(Hand) -> Result<Value>) -> Result<Value> {
        let part = |hand: Hand| {
            let mass = hand.mass.clone();
            Ok((mass, if hand.known == Known::All { total(hand)? } else { self.out_of_reach()? }))
        };
        self.engine.mixture(hands.into_iter().map(part).collect::<Result<_>>()?)
    }

    fn out_of_reach(&self) -> Result<Value> {
        self.engine.unknown(self.range, Growth::UNKNOWN, &[])
    }

    /// For steps that treat each die alone.
    fn sum_of_dice(&self, bunches: &[Bunch], steps: &[Step]) -> Result<Value> {
        let addend = |bunch: &Bunch| {
            let value = self.one_die(bunch, steps)?;
            Ok(match &bunch.count {
                &Count::Exactly(count) => Addend { scale: Total::ONE, count, value },
                Count::Chained(length) => {
                    Addend::once(1, self.engine.chain(length.clone(), value)?)
                }
            })
        };
        self.engine.sum(bunches.iter().map(addend).collect::<Result<Vec<_>>>()?, Total::ZERO)
    }

    /// The total that one die of the bunch comes to, with all the dice that it adds.
    fn one_die(&self, bunch: &Bunch, steps: &[Step]) -> Result<Value> {
        let next = steps.first().map_or(0, |step| std::ptr::from_ref(step).addr());
        let key = (bunch.face.clone(), bunch.worth, next);
        if let Some(known) = self.dice.borrow().get(&key) {
            return Ok(known.clone());
        }
        let total = if steps.is_empty() {
            self.points(&bunch.face, bunch.worth)?
        } else {
            let adding = steps.iter().position(Step::adds_dice);
            let (head, rest) = steps.split_at(adding.map_or(steps.len(), |place| place + 1));
            let hands = self.play_all(Hand::certain([bunch.with(1, &bunch.face)]), head)?;
            self.each_hand(hands, |hand| self.sum_of_dice(&hand.bunches, rest))?
        };
        self.dice.borrow_mut().insert(key, total.clone());
        Ok(total)
    }

    fn play_all<'s>(
        &self,
        hands: Vec<Hand>,
        steps: impl IntoIterator<Item = &'s Step>,
    ) -> Result<Vec<Hand>> {
        steps
            .into_iter()
            .try_fold(hands, |hands, step| self.advance(hands, |hand| self.play(hand, step)))
    }

    /// Replaces each hand that is known by its cases, whose chances `cases` gives as shares of it.
    fn advance(
        &self,
        hands: Vec<Hand>,
        cases: impl Fn(&Hand) -> Result<Vec<Hand>>,
    ) -> Result<Vec<Hand>> {
        let mut next = Vec::new();
        for hand in hands {
            if hand.known != Known::All {
                next.push(Hand::lost(hand.mass));
                continue;
            }
            for mut case in cases(&hand)? {
                case.mass = case.mass.times(&hand.mass);
                self.add(&mut next, case)?;
            }
        }
        Ok(next)
    }

    fn play(&self, hand: &Hand, step: &Step) -> Result<Vec<Hand>> {
        let key = (std::ptr::from_ref(step).addr(), 0);
        match step {
            Step::Keep(keep) => self.keep(hand, keep),
            Step::Reroll { test, again, limit: None } => {
                self.each_bunch(hand, |bunch| self.reroll(bunch, test, *again, key))
            }
            Step::Reroll { test, again, limit: Some(limit) } => {
                self.reroll_some(hand, test, *again, *limit, key)
            }
            Step::Explode(explode) => self.explode(hand, explode, key),
            &Step::Clamp { end, bound, worth_only } => {
                self.each_bunch(hand, |bunch| self.clamp(bunch, end, bound, worth_only, key))
            }
            Step::Unique { again } => {
                self.advance(self.unchained(hand)?, |hand| self.unique(hand, *again))
            }
        }
    }

    /// Every way to pick one of the cases of each bunch.
    fn each_bunch(
        &self,
        hand: &Hand,
        cases: impl Fn(&Bunch) -> Result<Vec<Hand>>,
    ) -> Result<Vec<Hand>> {
        let join = |hands, bunch| self.together(hands, cases(bunch)?);
        hand.bunches.iter().try_fold(Hand::certain([]), join)
    }

    fn together(&self, first: Vec<Hand>, second: Vec<Hand>) -> Result<Vec<Hand>> {
        if let [only] = &first[..]
            && only.bunches.is_empty()
            && only.known == Known::All
            && only.mass.is_one()
        {
            return Ok(second);
        }
        let pairs = first.len() as f64 * second.len() as f64;
        self.engine.ctx.admit(Cost::new(1e3 * pairs, 500.0 * pairs)).map_err(|error| {
            error.with_help("use fewer dice with these modifiers, or sample the pool with `roll`")
        })?;
        let mut hands = Vec::new();
        for (a, b) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
            self.add(&mut hands, a.with(b))?;
        }
        Ok(hands)
    }

    /// Accounts for one more hand, unless it is impossible.
    fn add(&self, hands: &mut Vec<Hand>, hand: Hand) -> Result<()> {
        if !hand.mass.is_zero() {
            let bunches = size_of_val(&hand.bunches[..]) as u64;
            self.engine.ctx.tick(hand.mass.work() + bunches / 4)?;
            self.memory.borrow_mut().grow(128 + 16 * hand.mass.words() + bunches)?;
            hands.push(hand);
        }
        Ok(())
    }
}
