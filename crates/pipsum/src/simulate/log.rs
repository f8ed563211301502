//! The dice of a roll as data.

use crate::simulate::RolledDie;
use crate::table::Outcome;

/// Past this many faces nothing is listed, so that a billion dice can still be rolled.
const MOST_FACES: usize = 10_000;

/// The place of a die in the log.
pub(super) type Logged = Option<u16>;

/// `None` inside if nobody asked for the dice, or there were too many.
#[derive(Default)]
pub(crate) struct DiceLog {
    dice: Option<Vec<RolledDie>>,
    faces: usize,
}

impl DiceLog {
    pub(crate) fn open() -> Self {
        Self { dice: Some(Vec::new()), faces: 0 }
    }

    pub(crate) fn finish(self) -> Option<Vec<RolledDie>> {
        self.dice
    }

    pub(super) fn length(&self) -> usize {
        self.dice.as_ref().map_or(0, Vec::len)
    }

    /// Forgets the dice that were added since it had this length.
    pub(super) fn rewind(&mut self, length: usize) {
        if let Some(dice) = &mut self.dice {
            self.faces -= dice.drain(length..).map(|die| die.faces.len()).sum::<usize>();
        }
    }

    /// Notes a face of the die at `place`, or of a new die, and gives its place.
    #[inline]
    pub(super) fn add(&mut self, place: Logged, sides: u64, face: impl Fn() -> Outcome) -> Logged {
        if self.faces == MOST_FACES {
            self.dice = None;
        }
        let dice = self.dice.as_mut()?;
        self.faces += 1;
        let place = place.unwrap_or_else(|| {
            let (faces, value) = (Vec::new(), face());
            dice.push(RolledDie { sides, faces, value, is_kept: true, exploded: false });
            dice.len() as u16 - 1
        });
        dice[usize::from(place)].faces.push(face());
        Some(place)
    }

    pub(super) fn die(&mut self, place: Logged) -> Option<&mut RolledDie> {
        self.dice.as_mut()?.get_mut(usize::from(place?))
    }
}
