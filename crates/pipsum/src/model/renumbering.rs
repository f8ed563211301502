//! Moves nodes to a program that numbers its defs, texts and fields otherwise.

use super::{Def, Expr, ExprKind, FieldId, TextId};
use crate::error::Span;

/// Where the defs, texts and fields of a program have gone.
pub(crate) struct Renumbering {
    pub(crate) first_def: usize,
    pub(crate) texts: Vec<TextId>,
    pub(crate) fields: Vec<FieldId>,
}

impl Renumbering {
    pub(crate) fn apply(&self, expr: &mut Expr) {
        expr.visit_mut(|expr| match &mut expr.kind {
            ExprKind::Call(def, _) => *def += self.first_def,
            ExprKind::Text(text) => *text = self.texts[*text as usize],
            _ => expr.renumber_fields(&self.fields),
        });
    }

    /// A renumbered copy, all of which lies at `span`.
    pub(crate) fn copy(&self, expr: &Expr, span: &Span) -> Expr {
        let mut copy = expr.clone();
        self.apply(&mut copy);
        copy.visit_mut(|expr| expr.span = span.clone());
        copy
    }

    pub(crate) fn copy_def(&self, def: &Def, span: &Span) -> Def {
        let (name, parameters) = (def.name.clone(), def.parameters.clone());
        Def { name, span: span.clone(), parameters, body: self.copy(&def.body, span) }
    }
}
