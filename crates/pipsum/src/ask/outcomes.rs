//! Rolls whose outcomes need not be numbers.

use std::collections::BTreeSet;

use super::{Roll, VANISHING, farther, largest_number, only_bounded, thorough_reach};
use crate::context::{Context, Precision};
use crate::error::Result;
use crate::model::Datum;
use crate::number::{Chance, Float, Mass};
use crate::solve::{self, Listed};
use crate::table::Outcomes;

/// The most that a table leaves unaccounted for.
const LEFT_OUT: f64 = 1e-12;

impl Roll {
    /// Whether the form of the roll allows an outcome that is text or a record. If not, or if its
    /// [`outcomes`](Self::outcomes) turn out to be numbers, every question applies to it.
    pub fn is_named(&self) -> bool {
        !self.program().result().is_numeric()
    }

    /// Every possible outcome with its chance, be it a number, text or a record.
    ///
    /// ```
    /// use pipsum::{Context, Outcome, Precision, Roll};
    ///
    /// let roll = Roll::parse(r#"if d20 >= 16 then "hit" else "miss""#)?;
    /// let outcomes = roll.outcomes(Precision::Exact, &Context::new())?;
    /// let hit = outcomes.chance_of(&Outcome::Text("hit".into()));
    /// assert_eq!(hit.fraction().unwrap().to_string(), "1/4");
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    pub fn outcomes(&self, precision: Precision, ctx: &Context) -> Result<Outcomes> {
        let mut engine = self.engine(precision, ctx);
        let enough = thorough_reach(largest_number(self.program().roots(), &[]), precision);
        loop {
            let listed =
                self.deciding(|decisions| solve::outcomes_of(self.program(), engine, decisions))?;
            let (unlisted, thorough) = (listed.unlisted.to_float(), engine.reach as f64 >= enough);
            if unlisted.is_zero() {
                return self.tabulated(listed, precision);
            }
            if precision == Precision::Exact && thorough {
                return Err(only_bounded());
            }
            let bound = if thorough { LEFT_OUT / 2.0 } else { VANISHING };
            if precision != Precision::Exact && unlisted <= Float::new(bound) {
                return self.tabulated(without_rarest(listed), precision);
            }
            engine = farther(engine)?;
        }
    }

    fn tabulated(
        &self,
        Listed { rows, unlisted }: Listed,
        precision: Precision,
    ) -> Result<Outcomes> {
        let (program, half) = (self.program(), unlisted.to_float() * Float::new(0.5));
        let chance = |mass: Mass| match mass {
            _ if !half.is_zero() => Ok(Chance::bounded(
                mass.to_float() + half,
                half + mass.to_float() * Float::new(1e-14),
            )),
            Mass::Exact(exact) if precision != Precision::Float => Ok(Chance::exact(exact)),
            _ if precision == Precision::Exact => Err(only_bounded()),
            mass => Ok(Chance::float(mass.to_float())),
        };
        let mut fields = BTreeSet::new();
        for (datum, _) in &rows {
            if let Datum::Record(own) = datum {
                fields.extend(own.iter().map(|field| field.0 as usize));
            }
        }
        let rows =
            rows.into_iter().map(|(datum, mass)| Ok((program.outcome(&datum), chance(mass)?)));
        Ok(Outcomes {
            rows: rows.collect::<Result<_>>()?,
            fields: fields.into_iter().map(|field| program.fields[field].clone()).collect(),
            absent: chance(Mass::ZERO)?,
            beyond: (!unlisted.is_zero()).then(|| Chance::float(unlisted.to_float())),
        })
    }
}

/// Where outcomes never end, the rows stop too. Text stays, since each was written to be seen.
fn without_rarest(Listed { mut rows, mut unlisted }: Listed) -> Listed {
    /// Far below [`LEFT_OUT`], so that the rows that stay keep nearly all their digits.
    const TOO_RARE: f64 = 1e-20;
    rows.retain(|(datum, mass)| {
        let stays = matches!(datum, Datum::Text(_)) || mass.to_float() > Float::new(TOO_RARE);
        if !stays {
            unlisted = Mass::Float(unlisted.to_float() + mass.to_float());
        }
        stays
    });
    Listed { rows, unlisted }
}
