//! The strategy behind the answers for a roll with `best` or `least`.

use std::sync::atomic::Ordering;
use std::sync::{MutexGuard, PoisonError};

use super::Roll;
use crate::ask::{ChoiceRow, ChoiceTable};
use crate::context::{Context, Precision};
use crate::error::{NOWHERE, Result, Span};
use crate::model::{Datum, Expr, ExprKind, NodeId};
use crate::solve::{self, Decisions, Strategy};

impl Roll {
    /// What each `best` and `least` chooses, in every situation that had to be weighed. The
    /// spans are empty if the roll was composed.
    pub fn choices(&self, ctx: &Context) -> Result<Vec<ChoiceTable>> {
        let (program, strategy) = (self.program(), self.strategy(ctx)?);
        let mut taken: Vec<_> = strategy.iter().flatten().collect();
        let _memory = ctx.reserve(400 * taken.len() as u64)?;
        taken.sort_unstable_by_key(|(situation, _)| *situation);
        let mut tables = Vec::new();
        for rows in taken.chunk_by(|a, b| a.0.0 == b.0.0) {
            let expr = program.node(rows[0].0.0);
            let ExprKind::Choose(choice) = &expr.kind else { continue };
            ctx.tick(500 * rows.len() as u64)?;
            let rows = rows.iter().map(|((_, situation), decision)| ChoiceRow {
                situation: situation.iter().map(|datum| program.spell(datum)).collect(),
                option: decision.option,
                span: written_at(&choice.options[decision.option.min(choice.options.len() - 1)]),
                picks: choice
                    .loops
                    .iter()
                    .zip(&decision.picks)
                    .map(|(over, pick)| (over.name.clone(), program.spell(pick)))
                    .collect(),
            });
            let names = program.reads.captures(expr.id).iter().map(|capture| capture.name.clone());
            tables.push(ChoiceTable {
                span: written_at(expr),
                names: names.collect(),
                rows: rows.collect(),
            });
        }
        tables.sort_by_key(|table| table.span.start);
        Ok(tables)
    }

    /// Whether, in any answer so far, floats could not tell the best option from another.
    pub(crate) fn had_close_call(&self) -> bool {
        self.0.close_call.load(Ordering::Relaxed)
    }

    /// Runs the solver, and notes a close call.
    pub(super) fn deciding<T>(&self, work: impl FnOnce(&mut Decisions) -> Result<T>) -> Result<T> {
        let mut decisions = Decisions::default();
        let result = work(&mut decisions)?;
        self.0.close_call.fetch_or(decisions.close_call, Ordering::Relaxed);
        Ok(result)
    }

    /// Worked out once, when first needed.
    fn strategy(&self, ctx: &Context) -> Result<MutexGuard<'_, Option<Strategy>>> {
        let mut strategy = self.0.strategy.lock().unwrap_or_else(PoisonError::into_inner);
        if strategy.is_none() {
            *strategy = self.deciding(|decisions| {
                decisions.taken = Some(Strategy::default());
                solve::check(self.program(), self.engine(Precision::Auto, ctx), decisions)?;
                Ok(decisions.taken.take())
            })?;
        }
        Ok(strategy)
    }

    /// The option that a choice takes when it captures these values.
    pub(super) fn option_taken(
        &self,
        node: NodeId,
        situation: &[Datum],
        ctx: &Context,
    ) -> Result<usize> {
        let known = self
            .strategy(ctx)?
            .as_ref()
            .and_then(|it| Some(it.get(&(node, situation.to_vec()))?.option));
        // A roll can get further than any answer had to look.
        known.map_or_else(
            || solve::option_in(self.program(), node, situation, self.engine(Precision::Auto, ctx)),
            Ok,
        )
    }
}

fn written_at(expr: &Expr) -> Span {
    if expr.span == NOWHERE { 0..0 } else { expr.span.clone() }
}
