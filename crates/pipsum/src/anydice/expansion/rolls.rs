//! Every sorted roll of a pool, one after another: 666, 665, .. 661, 655, .. 111.

use std::sync::Arc;

use super::ways::{OutcomeList, Ways};

use crate::context::Context;
use crate::error::Result;
use crate::number::Weight;

#[derive(Clone)]
pub(super) struct Rolls<W> {
    /// In position order.
    faces: Arc<OutcomeList<W>>,
    ways: Ways<W>,
    /// The current roll, as runs of equal dice.
    runs: Vec<EqualDice<W>>,
    /// The same, die by die.
    roll: Vec<i64>,
}

#[derive(Clone)]
struct EqualDice<W> {
    face: usize,
    showing: usize,
    /// The dice that earlier runs have left.
    among: usize,
    /// The weight of this run and all earlier ones.
    weight: W,
}

impl<W: Weight> Rolls<W> {
    pub(super) fn new(faces: Arc<OutcomeList<W>>, dice: usize, ctx: &Context) -> Result<Self> {
        let ways = Ways::new(&faces.weights, dice, ctx)?;
        let mut rolls = Self { faces, ways, runs: Vec::new(), roll: vec![0; dice] };
        rolls.push(0, dice, dice, ctx)?;
        Ok(rolls)
    }

    #[inline(always)]
    fn push(&mut self, face: usize, showing: usize, among: usize, ctx: &Context) -> Result<()> {
        let weight = match self.runs.last() {
            Some(run) => self.ways.times(&run.weight, face, showing, among, ctx)?,
            None => self.ways.times(&W::one(), face, showing, among, ctx)?,
        };
        self.runs.push(EqualDice { face, showing, among, weight });
        let start = self.roll.len() - among;
        self.roll[start..start + showing].fill(self.faces.items[face]);
        Ok(())
    }

    /// Moves to the next roll, or else back to the first, and then says `false`.
    pub(super) fn advance(&mut self, ctx: &Context) -> Result<bool> {
        while let Some(EqualDice { face, showing, among, .. }) = self.runs.pop() {
            if face + 1 < self.faces.len() {
                if showing > 1 {
                    self.push(face, showing - 1, among, ctx)?;
                }
                let rest = among - (showing - 1);
                self.push(face + 1, rest, rest, ctx)?;
                return Ok(true);
            }
        }
        self.push(0, self.roll.len(), self.roll.len(), ctx)?;
        Ok(false)
    }

    pub(super) fn weight(&self) -> &W {
        &self.runs[self.runs.len() - 1].weight
    }

    pub(super) fn roll(&self) -> &[i64] {
        &self.roll
    }
}
