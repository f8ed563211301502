//! Rolls the model die by die. It shares no probability arithmetic with the exact engine, so
//! each can check the other.

mod arithmetic;
mod calls;
mod choice;
mod collections;
mod detail;
mod dice;
mod die;
mod draws;
mod lists;
mod log;
mod moves;
mod offer;
mod one_of;
mod player;
mod pool;
mod run;
mod sampler;
mod stack;
mod steps;
mod tally;

use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha12Rng;

use crate::context::Context;
use crate::error::{Error, Result, Span};
use crate::model::{Datum, NodeId, Program};
use detail::{Detail, LONGEST_DETAIL};
pub use die::RolledDie;
pub(crate) use log::DiceLog;
pub use moves::Move;
pub(crate) use offer::{Offer, first_choice};
use player::Player;
pub(crate) use run::{Run, Source, Value};
pub(crate) use sampler::Sampler;
pub(crate) use steps::LongRun;

/// Where chance comes from.
pub(crate) trait Randomness {
    /// One of the numbers from 0 up to but not including `bound`, all equally likely.
    fn below(&mut self, bound: u64) -> Result<u64>;
}

/// Chance that a seed fixes, the same on every platform.
#[derive(Debug, Clone)]
pub(crate) struct Seeded(ChaCha12Rng);

impl Seeded {
    pub(crate) fn new(seed: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Self(ChaCha12Rng::from_seed(key))
    }
}

impl Randomness for Seeded {
    /// Takes a 64-bit word modulo `bound`, rejecting the 2^64 mod `bound` lowest words. It is
    /// written out because a library may change its own method, and every seeded roll with it.
    fn below(&mut self, bound: u64) -> Result<u64> {
        let uneven = bound.wrapping_neg() % bound;
        loop {
            let word = self.0.next_u64();
            if word >= uneven {
                return Ok(word % bound);
            }
        }
    }
}

pub(crate) type Strategy<'a> = dyn Advice + 'a;

/// What no dice can tell the roller.
pub(crate) trait Advice {
    /// The number of the option to take at a choice, knowing what the choice
    /// [captures](crate::model::Reads::captured).
    fn option(&self, choice: NodeId, situation: &[Datum]) -> Result<usize>;

    /// What is written there, if the roll has a text.
    fn quote(&self, _span: &Span) -> String {
        String::new()
    }

    fn long_run(&self, _steady: NodeId, _start: &Datum) -> Result<Arc<LongRun>> {
        Err(Error::input("`steady` cannot be rolled here"))
    }
}

impl<F: Fn(NodeId, &[Datum]) -> Result<usize>> Advice for F {
    fn option(&self, choice: NodeId, situation: &[Datum]) -> Result<usize> {
        self(choice, situation)
    }
}

/// How an outcome came about.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Account {
    /// The formula with its dice filled in, or the first moves on one line.
    pub(crate) detail: String,
    pub(crate) moves: Vec<Move>,
}

/// One outcome, which is never a pool.
pub(crate) fn play(
    program: &Program,
    randomness: &mut dyn Randomness,
    strategy: &Strategy,
    log: &mut DiceLog,
    context: &Context,
) -> Result<(Datum, Account)> {
    let mut player = Player::new(program, randomness, strategy, log, context);
    let outcome = player.run()?;
    context.tick(200)?;
    let (mut detail, is_game) = (player.detail, player.story.is_told);
    let moves = player.story.into_moves();
    if is_game {
        detail = Detail::new(LONGEST_DETAIL);
        for (index, line) in moves.iter().enumerate() {
            detail.add(format_args!("{}{line}", if index > 0 { " | " } else { "" }));
        }
    }
    Ok((outcome, Account { detail: detail.finish(), moves }))
}

/// What a program that rolls and chooses nothing comes to. A pool stays one.
pub(crate) fn fixed(program: &Program, context: &Context) -> Result<Datum> {
    let strategy = |_, _: &[Datum]| Err(Error::input("this must be fixed, and cannot be chosen"));
    let (mut randomness, mut log) = (Seeded::new(0), DiceLog::default());
    Player::new(program, &mut randomness, &strategy, &mut log, context).run_part(
        &program.main,
        Vec::new(),
        true,
    )
}
