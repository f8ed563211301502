//! What a `best` or a `least` chose.

use std::ops::Range;

use super::Roll;
use crate::context::Context;
use crate::error::{NOWHERE, Result, Span};
use crate::model::{Expr, ExprKind};

/// The option taken by one choice of a formula, in each situation that was weighed.
///
/// All its text comes from the formula, so treat it as untrusted.
#[derive(Debug, Clone)]
pub struct ChoiceTable {
    pub(crate) span: Range<usize>,
    pub(crate) names: Vec<String>,
    pub(crate) rows: Vec<ChoiceRow>,
}

/// One situation, and what was chosen in it.
#[derive(Debug, Clone)]
pub struct ChoiceRow {
    pub(crate) situation: Vec<String>,
    pub(crate) option: usize,
    pub(crate) span: Range<usize>,
    pub(crate) picks: Vec<(String, String)>,
}

impl Roll {
    /// What each `best` and `least` chooses, in every situation that best play can reach. The
    /// spans are empty if the roll was composed.
    pub fn choices(&self, ctx: &Context) -> Result<Vec<ChoiceTable>> {
        let roll = self.playable(ctx)?;
        let (program, strategy) = (roll.program(), roll.strategy(ctx)?);
        let mut taken: Vec<_> = strategy.rows.iter().collect();
        let _memory = ctx.reserve(400 * taken.len() as u64)?;
        taken.sort_unstable_by_key(|(situation, _)| *situation);
        let mut tables = Vec::new();
        for rows in taken.chunk_by(|a, b| a.0.0 == b.0.0) {
            let expr = program.node(rows[0].0.0);
            let ExprKind::Choose(choice) = &expr.kind else { continue };
            ctx.tick(500 * rows.len() as u64)?;
            let (places, names): (Vec<_>, _) =
                strategy.columns(program, expr.id).into_iter().unzip();
            let rows = rows.iter().map(|((_, situation), decision)| ChoiceRow {
                situation: places.iter().map(|&place| program.spell(&situation[place])).collect(),
                option: decision.option,
                span: written_at(&choice.options[decision.option.min(choice.options.len() - 1)]),
                picks: choice
                    .loops
                    .iter()
                    .zip(&decision.picks)
                    .map(|(over, pick)| (over.name.clone(), program.spell(pick)))
                    .collect(),
            });
            tables.push(ChoiceTable { span: written_at(expr), names, rows: rows.collect() });
        }
        tables.sort_by_key(|table| table.span.start);
        Ok(tables)
    }
}

fn written_at(expr: &Expr) -> Span {
    if expr.span == NOWHERE { 0..0 } else { expr.span.clone() }
}

impl ChoiceTable {
    /// The bytes of the choice in the text.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The names that make up a situation.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The situations, in rising order.
    pub fn rows(&self) -> &[ChoiceRow] {
        &self.rows
    }
}

impl ChoiceRow {
    /// The value of each name, as a formula would spell it.
    pub fn situation(&self) -> &[String] {
        &self.situation
    }

    /// The place of the option among those on offer, counted from 0.
    pub fn option(&self) -> usize {
        self.option
    }

    /// The bytes of the option in the text.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The name and the value that each `for` of the choice picked.
    pub fn picks(&self) -> &[(String, String)] {
        &self.picks
    }
}
