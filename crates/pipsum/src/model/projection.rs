//! The program for one field of a roll's records.
//!
//! The field is read where each record is written, not at the end. So the other fields are never
//! worked out, and a process that adds up records becomes one that adds up numbers.

use super::{Expr, ExprKind, FieldId, GroupEntry, Program};
use crate::number::Total;

impl Program {
    /// `None` if no record has that field.
    pub(crate) fn of_field(&self, name: &str) -> Option<Self> {
        let field = self.fields.iter().position(|known| known.eq_ignore_ascii_case(name))?;
        let (mut main, mut defs) = (self.main.clone(), self.defs.clone());
        // Each def whose field is needed gets a twin, after all the others.
        let mut twins = Vec::new();
        project(&mut main, field as FieldId, self.defs.len(), &mut twins);
        while let Some(&def) = twins.get(defs.len() - self.defs.len()) {
            let mut twin = self.defs[def].clone();
            project(&mut twin.body, field as FieldId, self.defs.len(), &mut twins);
            defs.push(twin);
        }
        Some(Self::new(main, defs, self.texts.clone(), self.fields.clone()))
    }
}

fn project(root: &mut Expr, field: FieldId, first_twin: usize, twins: &mut Vec<usize>) {
    let mut pending = vec![root];
    while let Some(expr) = pending.pop() {
        match &mut expr.kind {
            ExprKind::Record(fields) => {
                let own = std::mem::take(fields).into_iter().find(|(known, _)| *known == field);
                expr.kind = own.map_or(ExprKind::Number(Total::ZERO), |(_, value)| value.kind);
            }
            ExprKind::Call(def, _) => {
                let twin = twins.iter().position(|known| known == def).unwrap_or(twins.len());
                twins.extend((twin == twins.len()).then_some(*def));
                *def = first_twin + twin;
            }
            ExprKind::Reject | ExprKind::Number(Total::ZERO) => {}
            ExprKind::Sum(_)
            | ExprKind::If(..)
            | ExprKind::Let(..)
            | ExprKind::Given(_)
            | ExprKind::Repeat { .. } => {
                pending.extend(results_of(expr));
            }
            // Its options keep all their fields, since it chooses by one of them.
            ExprKind::Choose(_) => {
                let choice = std::mem::replace(&mut expr.kind, ExprKind::Reject);
                expr.kind = ExprKind::Field(Box::new(Expr::new(choice, expr.span.clone())), field);
            }
            kind => {
                // As the only item of a pool, it is added up before its field is read.
                let first = Expr::new(std::mem::replace(kind, ExprKind::Reject), expr.span.clone());
                let alone = ExprKind::Group(vec![GroupEntry { first, last: None, copies: None }]);
                expr.kind = ExprKind::Field(Box::new(Expr::new(alone, expr.span.clone())), field);
            }
        }
    }
}

/// The parts whose results this node hands on or adds up.
fn results_of(expr: &mut Expr) -> Vec<&mut Expr> {
    match &mut expr.kind {
        ExprKind::Sum(terms) => terms.iter_mut().map(|term| &mut term.expr).collect(),
        ExprKind::If(branches, otherwise) => {
            branches.iter_mut().map(|branch| &mut branch.1).chain([&mut **otherwise]).collect()
        }
        ExprKind::Let(_, inner) | ExprKind::Given(inner) | ExprKind::Repeat { body: inner, .. } => {
            vec![inner]
        }
        _ => Vec::new(),
    }
}
