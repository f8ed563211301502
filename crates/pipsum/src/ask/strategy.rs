//! What a `best` or a `least` chose.

use std::ops::Range;
use std::sync::Arc;

use super::option::written_at;
use super::{ChoiceOption, Roll};
use crate::context::{Context, Precision};
use crate::error::Result;
use crate::model::{Datum, ExprKind, FieldId, NodeId};
use crate::number::Figure;
use crate::solve::{Decision, Strategy};

/// The option taken by one choice of a formula, in each situation that was weighed.
///
/// All its text comes from the formula, so treat it as untrusted.
#[derive(Debug, Clone)]
pub struct ChoiceTable {
    span: Range<usize>,
    formula: String,
    names: Vec<String>,
    means_omit: Vec<String>,
    pub(crate) rows: Vec<ChoiceRow>,
}

/// One situation, and what was chosen in it.
#[derive(Debug, Clone)]
pub struct ChoiceRow {
    situation: Vec<String>,
    decision: Decision,
    /// All that the roll's choices have on offer anywhere.
    options: Arc<[ChoiceOption]>,
}

/// The place of a value in a situation, and which field of it.
type Column = (usize, Option<FieldId>);

impl Roll {
    /// What each `best` and `least` chooses, in every situation that best play can reach. The
    /// spans are empty if the roll was composed.
    pub fn choices(&self, ctx: &Context) -> Result<Vec<ChoiceTable>> {
        self.playable(ctx)?.choice_tables(true, Precision::Auto, ctx)
    }

    /// Unless it `weighs` the options, the rows may have no means.
    pub(crate) fn choice_tables(
        &self,
        weighs: bool,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Vec<ChoiceTable>> {
        let (program, strategy) =
            (self.program(), self.whole_strategy(weighs, self.engine(precision, ctx))?);
        let mut taken: Vec<_> = strategy.rows.iter().collect();
        let _memory = ctx.reserve(400 * (taken.len() + strategy.options.len()) as u64)?;
        taken.sort_unstable_by_key(|(situation, _)| *situation);
        ctx.tick(1000 * strategy.options.len() as u64)?;
        let options = strategy.options.iter().map(|(node, place, picks)| {
            let ExprKind::Choose(choice) = &program.node(*node).kind else {
                unreachable!("only a choice has options")
            };
            self.option(choice, *place, picks)
        });
        let (options, mut tables) = (options.collect::<Arc<[_]>>(), Vec::new());
        for rows in taken.chunk_by(|a, b| a.0.0 == b.0.0) {
            ctx.tick(500 * rows.len() as u64)?;
            let (node, situations) = (rows[0].0.0, rows.iter().map(|row| &row.0.1[..]));
            let (columns, names): (Vec<_>, _) =
                self.columns(&strategy, node, situations).into_iter().unzip();
            let value = |situation: &[Datum], &(place, field): &Column| match field {
                Some(field) => self.spell(&situation[place].field(field).unwrap_or(Datum::ZERO)),
                None => self.spell(&situation[place]),
            };
            let rows = rows.iter().map(|((_, situation), decision)| ChoiceRow {
                situation: columns.iter().map(|column| value(situation, column)).collect(),
                decision: (*decision).clone(),
                options: options.clone(),
            });
            let (span, rows) = (written_at(program.node(node)), rows.collect());
            let (formula, means_omit) = (self.quote(&span), strategy.omitted(program, node));
            tables.push(ChoiceTable { span, formula, names, means_omit, rows });
        }
        tables.sort_by_key(|table| table.span.start);
        Ok(tables)
    }

    /// Each with its name. What is always a record has a column for each field.
    fn columns<'a>(
        &self,
        strategy: &Strategy,
        node: NodeId,
        situations: impl Iterator<Item = &'a [Datum]> + Clone,
    ) -> Vec<(Column, String)> {
        let split = |(place, name): (usize, String)| {
            let mut fields = std::collections::BTreeSet::new();
            let are_records = situations.clone().all(|situation| match &situation[place] {
                Datum::Record(own) => {
                    fields.extend(own.iter().map(|field| field.0));
                    true
                }
                other => *other == Datum::ZERO,
            });
            if !are_records || fields.is_empty() {
                return vec![((place, None), name)];
            }
            let name = |field| format!("{name}.{}", self.program().fields[field as usize]);
            fields.into_iter().map(|field| ((place, Some(field)), name(field))).collect()
        };
        strategy.columns(self.program(), node).into_iter().flat_map(split).collect()
    }
}

impl ChoiceTable {
    /// The bytes of the choice in the text.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The choice as it was written, on one line.
    pub fn formula(&self) -> &str {
        &self.formula
    }

    /// The names that make up a situation.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The names that add the same to every option, and so are no part of a situation. The
    /// [`means`](ChoiceRow::means) are those for when they are 0.
    pub fn means_omit(&self) -> &[String] {
        &self.means_omit
    }

    /// The situations, in rising order.
    pub fn rows(&self) -> &[ChoiceRow] {
        &self.rows
    }

    pub(crate) fn has_exact_means(&self) -> bool {
        self.rows.iter().flat_map(ChoiceRow::means).all(|it| it.1.is_none_or(Figure::is_exact))
    }
}

impl ChoiceRow {
    /// The value of each name, as a formula would spell it.
    pub fn situation(&self) -> &[String] {
        &self.situation
    }

    /// The option that is taken.
    pub fn chosen(&self) -> &ChoiceOption {
        &self.options[self.decision.chosen as usize]
    }

    /// Its place among those on offer, counted from 0.
    pub fn option(&self) -> usize {
        self.decision.option
    }

    /// Its bytes in the text.
    pub fn span(&self) -> Range<usize> {
        self.chosen().span()
    }

    /// The name and the value that each `for` of the choice picked.
    pub fn picks(&self) -> &[(String, String)] {
        self.chosen().picks()
    }

    /// Each option on offer, with its mean under best play. One that may never end has none.
    pub fn means(&self) -> impl ExactSizeIterator<Item = (&ChoiceOption, Option<&Figure>)> {
        self.decision
            .means
            .iter()
            .map(|(option, mean)| (&self.options[*option as usize], mean.as_deref()))
    }

    /// Whether there is only one option.
    pub(crate) fn is_forced(&self) -> bool {
        self.decision.is_forced
    }

    /// Equal only for rows that take the same option.
    pub(crate) fn chosen_id(&self) -> u32 {
        self.decision.chosen
    }
}
