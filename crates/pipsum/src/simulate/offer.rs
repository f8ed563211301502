//! Plays a roll as far as its first choice, with no dice at hand.

use std::cell::OnceCell;

use super::choice::no_option;
use super::player::Player;
use super::{DiceLog, Randomness};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::{Datum, NodeId, Program};

/// A choice as a player meets it.
pub(crate) struct Offer {
    pub(crate) node: NodeId,
    pub(crate) captured: Vec<Datum>,
    /// For each option of a `for`, what the loops pick.
    pub(crate) picks: Vec<Vec<Datum>>,
}

struct NoDice;

impl Randomness for NoDice {
    fn below(&mut self, bound: u64) -> Result<u64> {
        if bound == 1 {
            return Ok(0);
        }
        Err(Error::input("this is rolled before the first `best` or `least`, so there is no one situation to choose in")
            .with_help("say how the dice fell, as in `turn({2, 3, 3, 5, 6})`, where a def takes them as its argument"))
    }
}

/// `None` if the roll ends without a choice.
pub(crate) fn first_choice(program: &Program, context: &Context) -> Result<Option<Offer>> {
    let met = OnceCell::new();
    // Looking for an option past the last goes through them all.
    let strategy = |node, captured: &[Datum]| {
        met.set((node, captured.to_vec())).map(|()| usize::MAX / 2).map_err(|_| {
            Error::input("the options of the first choice depend on this other one")
                .with_help("make it first, with `let`")
        })
    };
    let (mut dice, mut log) = (NoDice, DiceLog::default());
    let mut player = Player::new(program, &mut dice, &strategy, &mut log, context);
    player.offered = Some(Vec::new());
    let (ending, picks) = (player.run(), player.offered.take().unwrap_or_default());
    match (ending, met.get().cloned()) {
        (Err(error), Some((node, captured))) if error.message() == no_option().message() => {
            Ok(Some(Offer { node, captured, picks }))
        }
        (ending, _) => ending.map(|_| None),
    }
}
