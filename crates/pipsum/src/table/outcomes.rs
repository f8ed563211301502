//! The table of a roll whose outcomes need not be numbers.

use super::Outcome;
use crate::number::Chance;

/// Each outcome of a roll with its chance: numbers first, then text in the order first written,
/// then records.
#[derive(Debug, Clone)]
pub struct Outcomes {
    pub(crate) rows: Vec<(Outcome, Chance)>,
    pub(crate) fields: Vec<String>,
    /// The chance of an outcome that has no row.
    pub(crate) absent: Chance,
    pub(crate) beyond: Option<Chance>,
}

impl Outcomes {
    /// The outcomes that are known to be possible.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (&Outcome, &Chance)> {
        self.rows.iter().map(|(outcome, chance)| (outcome, chance))
    }

    /// The chance of the runs that were not followed to their end, if there are any. It is at most
    /// 1e-12, and may belong to listed outcomes as well as to others.
    pub fn beyond(&self) -> Option<&Chance> {
        self.beyond.as_ref()
    }

    /// How far any row may be from its true chance, beyond rounding.
    pub fn error_bound(&self) -> Option<f64> {
        self.beyond.as_ref().map(|beyond| beyond.to_f64().max(f64::MIN_POSITIVE))
    }

    /// Whether every chance is a fraction.
    pub fn is_exact(&self) -> bool {
        self.rows.iter().all(|(_, chance)| chance.fraction().is_some())
    }

    /// The chance of one outcome. The fields of a record may come in any order.
    pub fn chance_of(&self, outcome: &Outcome) -> &Chance {
        let row = self.rows.iter().find(|(listed, _)| listed.means(outcome));
        row.map_or(&self.absent, |(_, chance)| chance)
    }

    /// Every field that occurs, in the order first written.
    pub fn fields(&self) -> &[String] {
        &self.fields
    }

    /// Whether there is no text and no record, so that [`Roll::table`](crate::Roll::table) works too.
    pub fn are_numbers(&self) -> bool {
        self.rows.iter().all(|(outcome, _)| matches!(outcome, Outcome::Number(_)))
    }
}

impl Outcome {
    /// Equality, up to the order of fields and to those that are 0.
    fn means(&self, other: &Self) -> bool {
        let is_zero = |outcome: &Self| matches!(outcome, Self::Number(total) if *total == 0);
        let within = |a: &[(String, Self)], b: &[(String, Self)]| {
            a.iter().all(|field| is_zero(&field.1) || b.contains(field))
        };
        match (self, other) {
            (Self::Record(a), Self::Record(b)) => within(a, b) && within(b, a),
            (Self::Record(fields), plain) | (plain, Self::Record(fields)) => {
                is_zero(plain) && within(fields, &[])
            }
            _ => self == other,
        }
    }
}
