//! The program for one option of a choice, with known values for the names around it.

use super::{
    Choice, Datum, Def, DefParameter, Expr, ExprKind, GroupEntry, ListFunction, NodeId, Program,
    Type,
};
use crate::error::{Result, Span};

impl Program {
    /// Of the option with this place among those written, after the loops have made their `picks`.
    pub(crate) fn of_option(
        &self,
        (node, choice): (NodeId, &Choice),
        captured: &[Datum],
        (place, picks): (usize, &[Datum]),
    ) -> Result<Self> {
        let (option, mut defs) = (&choice.options[place], self.defs.clone());
        let names = [&self.names_around(node, captured), picks].concat();
        let mut main = self.among(option, &names, &mut defs)?;
        if let Some(field) = choice.by {
            let Def { body, span, .. } = defs.last_mut().expect("the option has a def");
            let first = std::mem::replace(body, Expr::new(ExprKind::Reject, span.clone()));
            // A pool is added up before its field is read.
            *body = match self.types.of(option).can_be(Type::POOL) {
                true => Expr::new(group([(first, None)]), span.clone()),
                false => first,
            };
            main = Expr::new(ExprKind::Field(main.into(), field), span.clone());
        }
        Ok(Self::new(main, defs, self.texts.clone(), self.fields.clone()))
    }

    /// The stack of names at a node, with 0 for those that it does not capture.
    fn names_around(&self, node: NodeId, captured: &[Datum]) -> Vec<Datum> {
        let mut names = vec![Datum::ZERO; self.reads.height(self.node(node))];
        for (capture, value) in self.reads.captures(node).iter().zip(captured) {
            names[capture.place] = value.clone();
        }
        names
    }

    /// A call of a new def, whose body is `expr` and whose arguments are the `names`.
    fn among(&self, expr: &Expr, names: &[Datum], defs: &mut Vec<Def>) -> Result<Expr> {
        let arguments = names.iter().map(|value| self.written(value, &expr.span, defs));
        let arguments = arguments.collect::<Result<_>>()?;
        let parameter = |value: &Datum| DefParameter {
            name: String::new(),
            deferred: matches!(value, Datum::Deferred(_)),
        };
        let (parameters, span) = (names.iter().map(parameter).collect(), expr.span.clone());
        defs.push(Def { name: "option".into(), span, parameters, body: expr.clone() });
        Ok(Expr::new(ExprKind::Call(defs.len() - 1, arguments), expr.span.clone()))
    }

    /// A formula that comes to the value.
    fn written(&self, value: &Datum, span: &Span, defs: &mut Vec<Def>) -> Result<Expr> {
        let mut written = |value: &Datum| self.written(value, span, defs);
        let kind = match value {
            Datum::Number(total) => ExprKind::Number(*total),
            Datum::Text(text) => ExprKind::Text(*text),
            Datum::Record(fields) => {
                let fields = fields.iter().map(|(field, value)| Ok((*field, written(value)?)));
                ExprKind::Record(fields.collect::<Result<_>>()?)
            }
            Datum::Pool(items) => {
                let run = |(item, copies): &(Datum, u64)| {
                    Ok((written(item)?, Some(written(&Datum::count(*copies)?)?)))
                };
                group(items.runs().iter().map(run).collect::<Result<Vec<_>>>()?)
            }
            Datum::List(items) => {
                ExprKind::List(ListFunction::Of, items.iter().map(written).collect::<Result<_>>()?)
            }
            Datum::Deferred(dice) => {
                return self.among(self.node(dice.0), &self.names_around(dice.0, &dice.1), defs);
            }
        };
        Ok(Expr::new(kind, span.clone()))
    }
}

/// Of items, each with its copies.
fn group(runs: impl IntoIterator<Item = (Expr, Option<Expr>)>) -> ExprKind {
    let entry = |(first, copies)| GroupEntry { first, last: None, copies };
    ExprKind::Group(runs.into_iter().map(entry).collect())
}
