//! What an option of a choice is called, and how a situation's values are spelled.

use std::ops::Range;

use super::Roll;
use crate::error::{NOWHERE, Span};
use crate::model::{Choice, Datum, Expr, FieldId, Loop, Type};

/// One of the options of a `best` or a `least`.
///
/// All its text comes from the formula, so treat it as untrusted.
#[derive(Debug, Clone)]
pub struct ChoiceOption {
    name: String,
    label: Option<String>,
    span: Range<usize>,
    picks: Vec<(String, String)>,
}

impl ChoiceOption {
    /// Its label, or what the `for` picked, as in `keep = {1, 5}`, or else its formula.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The label that it was given, without the quotes.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// Its bytes in the text.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The name and the value that each `for` of the choice picked.
    pub fn picks(&self) -> &[(String, String)] {
        &self.picks
    }

    /// Whether it has no better name than its formula.
    pub(crate) fn is_unnamed(&self) -> bool {
        self.label.is_none() && self.picks.is_empty()
    }
}

pub(super) fn written_at(expr: &Expr) -> Span {
    if expr.span == NOWHERE { 0..0 } else { expr.span.clone() }
}

impl Roll {
    /// The option with this place among those written, after the loops have made their `picks`.
    pub(super) fn option(&self, choice: &Choice, place: usize, picks: &[Datum]) -> ChoiceOption {
        let (label, span) = (choice.labels[place].clone(), written_at(&choice.options[place]));
        let picks = || choice.loops.iter().zip(picks);
        let each = || picks().map(|(over, pick)| self.picked(&over.name, over, pick));
        let name = match (&label, picks().next()) {
            (Some(label), None) => label.clone(),
            (None, None) if span.is_empty() => format!("option {}", place + 1),
            (None, None) => self.quote(&span),
            (Some(label), Some((over, pick))) if choice.loops.len() == 1 => {
                self.picked(label, over, pick)
            }
            (Some(label), _) => format!("{label}: {}", each().collect::<Vec<_>>().join(", ")),
            (None, _) => each().collect::<Vec<_>>().join(", "),
        };
        let picks = picks().map(|(over, pick)| (over.name.clone(), self.spell(pick))).collect();
        ChoiceOption { name, label, span, picks }
    }

    /// Some cards of a hand name their fields once, as in `keep (rank, suit) = {(10, 1), (12, 3)}`.
    fn picked(&self, name: &str, over: &Loop, pick: &Datum) -> String {
        let (program, sort) = (self.program(), self.program().types.of(&over.source));
        let is_card = |item: &Datum| matches!(item, Datum::Record(_));
        let cards = match pick {
            Datum::Pool(items) if sort.can_be(Type::RECORD) => items.runs(),
            _ => return format!("{name} = {}", self.spell(pick)),
        };
        if !cards.iter().all(|(item, _)| is_card(item)) {
            return format!("{name} = {}", self.spell(pick));
        }
        let fields = || (0..program.fields.len() as FieldId).filter(|&it| sort.can_have(it));
        let card = |(card, copies): &(Datum, u64)| {
            let values = fields().map(|it| self.spell(&card.field(it).unwrap_or(Datum::ZERO)));
            let copies = if *copies > 1 { format!(":{copies}") } else { String::new() };
            format!("({}){copies}", values.collect::<Vec<_>>().join(", "))
        };
        let names: Vec<_> = fields().map(|it| &program.fields[it as usize][..]).collect();
        let cards: Vec<_> = cards.iter().map(card).collect();
        format!("{name} ({}) = {{{}}}", names.join(", "), cards.join(", "))
    }

    /// As a formula would spell it. A `dice` argument is its dice, and the names that those read.
    pub(super) fn spell(&self, value: &Datum) -> String {
        let (Datum::Deferred(dice), program) = (value, self.program()) else {
            return self.program().spell(value);
        };
        let names = program.reads.captures(dice.0).iter().zip(&dice.1);
        let names: Vec<_> =
            names.map(|(it, value)| format!("{} = {}", it.name, self.spell(value))).collect();
        match self.quote(&written_at(program.node(dice.0))) {
            text if text.is_empty() => format!("dice {}", dice.0.0),
            text if names.is_empty() => text,
            text => format!("{text} ({})", names.join(", ")),
        }
    }
}
