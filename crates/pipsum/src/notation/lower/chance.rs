//! Chances as numbers: `chance`, percentages, and the weights of a die's faces.

use super::Lowerer;
use crate::error::Result;
use crate::model::{Expr, ExprKind, GroupEntry, ListFunction, odds};
use crate::notation::syntax::{Place, Syntax, SyntaxKind};
use crate::number::Total;

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn chance(&mut self, place: &Place, arguments: &[Syntax]) -> Result<Expr> {
        let [chance] = <[Expr; 1]>::try_from(self.exprs(arguments)?)
            .map_err(|all| self.wrong_count(place, "one argument", all.len(), "chance(25%)"))?;
        self.check_count(&chance, |value| odds(value).map(|odds| odds.0)).map_err(|error| {
            let Syntax { kind, place } = &arguments[0];
            let percent = self.source.edit(None, place.end..place.end, "%");
            error.with_edit(matches!(kind, SyntaxKind::Number).then_some(percent))
        })?;
        Ok(self.at(place, ExprKind::Chance(chance.into())))
    }

    /// `2d6 + 50%` would add a half, and not half as much again.
    #[inline(never)]
    pub(super) fn check_percentages(&self, terms: &[(bool, Syntax)]) -> Result<()> {
        let terms = || terms.iter().map(|term| &term.1);
        let is_percentage = |term: &&Syntax| {
            matches!(term.kind, SyntaxKind::Number) && self.source.bytes[term.place.end - 1] == b'%'
        };
        match terms().find(is_percentage) {
            Some(term) if terms().any(|it| matches!(it.kind, SyntaxKind::Dice(_))) => {
                let help = "to scale a roll, multiply it, as in `2d6 * 150%`";
                Err(self.source.blame(
                    term.place.clone(),
                    "is a number, and no share of the dice",
                    help,
                ))
            }
            _ => Ok(()),
        }
    }

    /// The faces of a die. If all their weights are fixed, they are made whole.
    #[inline(never)]
    pub(super) fn weighted_faces(&mut self, faces: &Syntax) -> Result<Expr> {
        let SyntaxKind::List(written) = &faces.kind else { return self.expr(faces) };
        let mut entries = self.entries(written)?;
        let weight =
            |entry: &GroupEntry| entry.copies.as_ref().map_or(Some(Total::ONE), Expr::number);
        let weights: Option<Vec<_>> = entries.iter().map(weight).collect();
        if let Some(weights) =
            weights.filter(|all| all.iter().any(|it| it.to_i64().is_none() || *it < Total::ZERO))
        {
            match ListFunction::whole_weights(&weights) {
                Ok(weights) => {
                    for (entry, weight) in entries.iter_mut().zip(weights) {
                        let span = entry.copies.as_ref().unwrap_or(&entry.first).span.clone();
                        entry.copies = Some(Expr::new(ExprKind::Number(weight.into()), span));
                    }
                }
                Err(_) if self.unreachable => {}
                Err(error) => return Err(error.with_span(self.source.span(faces.place.clone()))),
            }
        }
        Ok(self.at(&faces.place, ExprKind::Group(entries)))
    }
}

/// Weights that are not fixed may turn out to be fractions.
pub(super) fn weighed_when_rolled(faces: Expr) -> Expr {
    let is_open =
        |entry: &GroupEntry| entry.copies.as_ref().is_some_and(|it| it.number().is_none());
    match faces.kind {
        ExprKind::Group(entries) if entries.iter().any(is_open) => {
            let pair = |mut entry: GroupEntry| {
                let span = entry.first.span.clone();
                let one = || Expr::new(ExprKind::Number(Total::ONE), span.clone());
                let weight = entry.copies.take().unwrap_or_else(one);
                [Expr::new(ExprKind::Group(vec![entry]), span), weight]
            };
            let arguments = entries.into_iter().flat_map(pair).collect();
            Expr::new(ExprKind::List(ListFunction::Weighted, arguments), faces.span)
        }
        _ => faces,
    }
}
