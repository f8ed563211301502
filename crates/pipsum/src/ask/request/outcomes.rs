//! A table of named outcomes, as a report holds it.

use dashu_int::UBig;
use indexmap::IndexMap;

use crate::ask::Roll;
use crate::context::{Context, Precision, Reservation};
use crate::error::Result;
use crate::number::{Chance, Float, Fraction, Total, widen_to_multiple};
use crate::table::Outcome;

/// The bytes of a row, and of each of its fields, apart from text and digits.
const ROW_BYTES: (usize, usize) = (200, 96);

/// The nanoseconds to copy a row, apart from its digits.
const ROW_NANOSECONDS: u64 = 300;

/// Floats closer than this share of themselves are a tie: each may be off by 1e-12.
const TIE: f64 = 2e-12;

/// The outcomes that a message lists.
const MOST_QUOTED: usize = 12;

const ZERO: Outcome = Outcome::Number(Total::ZERO);

#[derive(Debug)]
pub(crate) struct ReportedOutcomes {
    /// In the order of the answer, and keyed as [`plain`] has it.
    pub(crate) rows: IndexMap<Outcome, Chance>,
    pub(crate) fields: Vec<String>,
    pub(crate) beyond: Option<Chance>,
    pub(crate) error_bound: Option<Float>,
    /// The chance of an outcome that has no row.
    absent: Chance,
    pub(crate) is_exact: bool,
    /// What all the rows are out of, if fractions were asked for.
    pub(crate) denominator: Option<UBig>,
    _memory: Reservation,
}

/// The most likely of named outcomes.
#[derive(Debug)]
pub(crate) struct Likeliest {
    /// Never empty.
    pub(crate) ties: Vec<Outcome>,
    pub(crate) is_proven: bool,
}

/// One form for equal outcomes of different rolls: fields sorted, and without those that are 0.
fn plain(outcome: &Outcome) -> Outcome {
    let Outcome::Record(fields) = outcome else { return outcome.clone() };
    let mut fields: Vec<_> = fields.iter().filter(|(_, value)| *value != ZERO).cloned().collect();
    fields.sort_by(|a, b| a.0.cmp(&b.0));
    if fields.is_empty() { ZERO } else { Outcome::Record(fields) }
}

/// The value of a field, if `outcome` is a record. An absent field is 0, and 0 is the empty record.
pub(crate) fn field_of<'a>(outcome: &'a Outcome, name: &str) -> Option<&'a Outcome> {
    match outcome {
        Outcome::Record(fields) => {
            Some(fields.iter().find(|field| field.0 == name).map_or(&ZERO, |field| &field.1))
        }
        _ => (*outcome == ZERO).then_some(&ZERO),
    }
}

/// A record with just these fields, in this order. Anything else stays as it is.
pub(crate) fn with_fields(outcome: &Outcome, fields: &[impl AsRef<str>]) -> Outcome {
    let field = |name: &str| Some((name.to_owned(), field_of(outcome, name)?.clone()));
    let record: Option<Vec<_>> = fields.iter().map(|name| field(name.as_ref())).collect();
    record.filter(|record| !record.is_empty()).map_or_else(|| outcome.clone(), Outcome::Record)
}

pub(super) fn impossible() -> Chance {
    Chance::exact(Fraction::reduced(0, UBig::ONE))
}

pub(super) fn bytes_of(outcome: &Outcome) -> usize {
    match outcome {
        Outcome::Number(_) => 0,
        Outcome::Text(text) => text.len(),
        Outcome::Record(fields) => {
            fields.iter().map(|(name, value)| ROW_BYTES.1 + name.len() + bytes_of(value)).sum()
        }
    }
}

impl ReportedOutcomes {
    pub(super) fn of_roll(roll: &Roll, precision: Precision, ctx: &Context) -> Result<Self> {
        let outcomes = roll.outcomes(precision, ctx)?;
        let (mut rows, mut memory) = (IndexMap::new(), ctx.reserve(0)?);
        let mut denominator = (precision == Precision::Exact).then_some(UBig::ONE);
        for (outcome, chance) in outcomes.rows() {
            let words = chance.fraction().map_or(0, Fraction::words);
            ctx.tick(ROW_NANOSECONDS + words * words)?;
            memory.grow((ROW_BYTES.0 + bytes_of(outcome)) as u64 + 9 * words)?;
            if let (Some(common), Some(exact)) = (&mut denominator, chance.fraction()) {
                widen_to_multiple(common, exact.parts().1);
            }
            rows.insert(plain(outcome), chance.clone());
        }
        Ok(Self {
            rows,
            fields: outcomes.fields().to_vec(),
            beyond: outcomes.beyond().cloned(),
            error_bound: outcomes.beyond().map(Chance::value),
            absent: outcomes.absent.clone(),
            is_exact: outcomes.is_exact(),
            denominator: denominator.filter(|_| outcomes.is_exact()),
            _memory: memory,
        })
    }

    pub(crate) fn are_numbers(&self) -> bool {
        self.fields.is_empty()
            && self.rows.keys().all(|outcome| matches!(outcome, Outcome::Number(_)))
    }

    pub(crate) fn chance_of(&self, outcome: &Outcome) -> &Chance {
        self.rows.get(outcome).unwrap_or(&self.absent)
    }

    /// A row's ways out of the [`denominator`](Self::denominator).
    pub(crate) fn count(&self, chance: &Chance) -> Option<UBig> {
        let (whole, exact) = self.denominator.as_ref().zip(chance.fraction())?;
        Some(whole / exact.parts().1 * exact.numerator().0)
    }

    /// The outcome that reads as `text`; a record reads as `hits: 2, crits: 1`.
    pub(super) fn find(&self, text: &str) -> Option<&Outcome> {
        let squeezed = |text: &str| text.replace([' ', '(', ')', '"'], "");
        let wanted = squeezed(text);
        let is_record = |outcome: &&Outcome| {
            matches!(with_fields(outcome, &self.fields),
                record @ Outcome::Record(_) if squeezed(&record.to_string()) == wanted)
        };
        let as_text = self.rows.get_key_value(&Outcome::Text(text.into())).map(|row| row.0);
        as_text.or_else(|| self.rows.keys().find(is_record))
    }

    /// The first few outcomes, for a message.
    pub(super) fn quoted(&self) -> String {
        let quote = |outcome| match with_fields(outcome, &self.fields) {
            Outcome::Number(total) => total.to_string(),
            Outcome::Text(text) => format!("\"{text}\""),
            record => format!("({record})"),
        };
        let listed: Vec<_> = self.rows.keys().take(MOST_QUOTED).map(quote).collect();
        let has_more = self.rows.len() > MOST_QUOTED || self.beyond.is_some();
        listed.join(", ") + if has_more { " and others" } else { "" }
    }

    pub(super) fn likeliest(&self) -> Option<Likeliest> {
        let top = self.rows.values().max_by(|a, b| match a.fraction().zip(b.fraction()) {
            Some((a, b)) => a.cmp(b),
            None => a.value().cmp(&b.value()),
        })?;
        let slack = top.value() * Float::new(TIE)
            + self.error_bound.unwrap_or(Float::ZERO) * Float::new(2.0);
        let is_tied = |chance: &Chance| match chance.fraction().zip(top.fraction()) {
            Some((own, top)) => own == top,
            None => chance.value() + slack >= top.value(),
        };
        let tied = self.rows.iter().filter(|row| is_tied(row.1));
        let ties: Vec<_> = tied.map(|row| with_fields(row.0, &self.fields)).collect();
        Some(Likeliest { is_proven: self.is_exact || ties.len() == 1, ties })
    }
}
