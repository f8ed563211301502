//! The plain, obvious oracle: drives the roller down every path that its dice can take.

use std::collections::BTreeMap;
use std::time::Duration;

use dashu_ratio::RBig;

use crate::ask::Roll;
use crate::ask::solving::Adviser;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Datum;
use crate::number::Total;
use crate::simulate::{Randomness, play};

/// The exact chance of each outcome over the paths followed to their end.
pub(super) struct Enumeration<T = Total> {
    pub(super) chances: BTreeMap<T, RBig>,
    /// The chance of the paths that were given up.
    pub(super) unexplored: RBig,
}

/// Replays one list of choices, extending it with zeros, and then steps on like an odometer.
struct Path {
    /// Each choice, and how many there were to choose from.
    choices: Vec<(u64, u64)>,
    used: usize,
    /// The path so far has one chance in this many.
    rarity: u64,
    rarest: u64,
}

impl Randomness for Path {
    fn below(&mut self, bound: u64) -> Result<u64> {
        if self.rarity.saturating_mul(bound) > self.rarest {
            return Err(Error::cancelled());
        }
        if self.used == self.choices.len() {
            self.choices.push((0, bound));
        }
        self.used += 1;
        self.rarity *= bound;
        Ok(self.choices[self.used - 1].0)
    }
}

impl Path {
    fn advance(&mut self) -> bool {
        (self.used, self.rarity) = (0, 1);
        while let Some((choice, bound)) = self.choices.pop() {
            if choice + 1 < bound {
                self.choices.push((choice + 1, bound));
                return true;
            }
        }
        false
    }
}

impl Enumeration<Datum> {
    /// The same, if every outcome is a number.
    pub(super) fn totals(&self) -> Option<Enumeration> {
        let total = |(datum, chance): (&Datum, &RBig)| Some((datum.as_number()?, chance.clone()));
        let chances = self.chances.iter().map(total).collect::<Option<_>>()?;
        Some(Enumeration { chances, unexplored: self.unexplored.clone() })
    }
}

/// As [`enumerate_outcomes`], for a roll that gives only numbers.
pub(super) fn enumerate(roll: &Roll, rarest: u64) -> Result<Enumeration> {
    enumerate_outcomes(roll, rarest).map(|found| found.totals().unwrap())
}

/// Follows every path whose chance is at least 1 in `rarest`. Fails if one of them does.
pub(super) fn enumerate_outcomes(roll: &Roll, rarest: u64) -> Result<Enumeration<Datum>> {
    let for_choices = super::context();
    let options = |node, situation: &[_]| roll.option_taken(node, situation, &for_choices);
    let strategy = Adviser { roll, ctx: &for_choices, options };
    let mut path = Path { choices: Vec::new(), used: 0, rarity: 1, rarest };
    let mut paths = BTreeMap::<(Option<Datum>, u64), u64>::new();
    loop {
        // A condition that never holds may roll no dice on the way, so each path has a limit.
        let context = super::context_for(Duration::from_millis(2));
        let total =
            match play(roll.program(), &mut path, &strategy, &mut Default::default(), &context) {
                Ok((total, _)) => Some(total),
                Err(error) if error.kind() == ErrorKind::Cancelled => None,
                Err(error) => return Err(error),
            };
        *paths.entry((total, path.rarity)).or_default() += 1;
        if !path.advance() {
            break;
        }
    }
    let mut found = Enumeration { chances: BTreeMap::new(), unexplored: RBig::ZERO };
    for ((total, rarity), count) in paths {
        let chance =
            total.map_or(&mut found.unexplored, |total| found.chances.entry(total).or_default());
        *chance += RBig::from_parts(count.into(), rarity.into());
    }
    Ok(found)
}
