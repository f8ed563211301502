//! A roll together with the defs that it may call.

use super::{Datum, Expr, ExprKind, NodeId, PoolFunction, Reads, Recursion};
use crate::error::Span;
use crate::table::Outcome;

/// What one roll of a file, or one formula, means.
#[derive(Debug)]
pub(crate) struct Program {
    pub(crate) main: Expr,
    pub(crate) defs: Vec<Def>,
    /// In the order first written.
    pub(crate) texts: Vec<String>,
    pub(crate) fields: Vec<String>,
    pub(crate) reads: Reads,
    pub(crate) recursion: Recursion,
}

/// Its body has a stack of names of its own, which starts with the parameters.
#[derive(Debug, Clone)]
pub(crate) struct Def {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) parameters: Vec<DefParameter>,
    pub(crate) body: Expr,
}

#[derive(Debug, Clone)]
pub(crate) struct DefParameter {
    pub(crate) name: String,
    /// Marked `dice`: the argument is rolled at each use, not once before the call.
    pub(crate) deferred: bool,
}

impl Program {
    pub(crate) fn new(
        mut main: Expr,
        mut defs: Vec<Def>,
        texts: Vec<String>,
        fields: Vec<String>,
    ) -> Self {
        let mut next = NodeId::default();
        main.assign_ids(&mut next);
        defs.iter_mut().for_each(|def| def.body.assign_ids(&mut next));
        let reads = Reads::of(&main, &defs, next);
        let recursion = Recursion::of(&main, &defs, next);
        Self { main, defs, texts, fields, reads, recursion }
    }

    /// Whether the form of the roll allows no totals but 1 and 0.
    pub(crate) fn is_yes_or_no(&self) -> bool {
        self.main.is_yes_or_no_given(&self.recursion.yes_or_no)
    }

    /// Whether the form of the roll allows an outcome that is text or a record.
    pub(crate) fn may_be_named(&self) -> bool {
        if self.texts.is_empty() && self.fields.is_empty() {
            return false;
        }
        let (mut pending, mut called) = (vec![&self.main], vec![false; self.defs.len()]);
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Text(_) | ExprKind::Record(_) | ExprKind::Name(_) => return true,
                ExprKind::Field(..) if !self.texts.is_empty() => return true,
                ExprKind::If(branches, otherwise) => {
                    pending.extend(branches.iter().map(|branch| &branch.1).chain([&**otherwise]))
                }
                ExprKind::Sum(terms) => pending.extend(terms.iter().map(|term| &term.expr)),
                ExprKind::OneOf(_, options) => pending.extend(options),
                ExprKind::Group(entries) => {
                    pending.extend(entries.iter().map(|entry| &entry.first))
                }
                ExprKind::Let(_, inner)
                | ExprKind::Given(inner)
                | ExprKind::Repeat { body: inner, .. }
                | ExprKind::DiceOf { faces: inner, .. }
                | ExprKind::DrawFrom { deck: inner, .. } => pending.push(inner),
                ExprKind::Each(each) => pending.push(&each.item),
                ExprKind::Read(
                    PoolFunction::Unique | PoolFunction::Without | PoolFunction::Common,
                    arguments,
                ) => pending.push(&arguments[0]),
                ExprKind::Call(def, _) if !std::mem::replace(&mut called[*def], true) => {
                    pending.push(&self.defs[*def].body)
                }
                _ => {}
            }
        }
        false
    }

    /// The roll, then the body of each def.
    pub(crate) fn roots(&self) -> impl Iterator<Item = &Expr> {
        [&self.main].into_iter().chain(self.defs.iter().map(|def| &def.body))
    }

    /// Nodes are numbered each before those inside it, so the last part that starts in time has it.
    pub(crate) fn node(&self, id: NodeId) -> &Expr {
        let mut node = self.roots().take_while(|root| root.id <= id).last().unwrap_or(&self.main);
        while let Some(inner) = node.children().into_iter().rfind(|inner| inner.id <= id) {
            node = inner;
        }
        node
    }

    /// A total as the public sees it.
    pub(crate) fn outcome(&self, datum: &Datum) -> Outcome {
        match datum {
            Datum::Number(total) => Outcome::Number(*total),
            Datum::Text(text) => Outcome::Text(self.texts[*text as usize].clone()),
            Datum::Record(fields) => {
                let field = |(field, datum): &(u32, Datum)| {
                    (self.fields[*field as usize].clone(), self.outcome(datum))
                };
                Outcome::Record(fields.iter().map(field).collect())
            }
            Datum::Pool(_) | Datum::Deferred(_) => Outcome::Text(self.spell(datum)),
        }
    }

    /// The datum as a formula would spell it.
    pub(crate) fn spell(&self, datum: &Datum) -> String {
        /// A pool shows this many equal items one by one, as they lie on the table.
        const SHOWN_SINGLY: u64 = 8;
        match datum {
            Datum::Number(total) => total.to_string(),
            Datum::Text(text) => format!("\"{}\"", self.texts[*text as usize]),
            Datum::Record(fields) => {
                let field = |(field, datum): &(u32, Datum)| {
                    format!("{}: {}", self.fields[*field as usize], self.spell(datum))
                };
                format!("({})", fields.iter().map(field).collect::<Vec<_>>().join(", "))
            }
            Datum::Pool(items) => {
                let run = |(item, copies): &(Datum, u64)| match *copies {
                    ..=SHOWN_SINGLY => vec![self.spell(item); *copies as usize].join(", "),
                    _ => format!("{}:{copies}", self.spell(item)),
                };
                format!("{{{}}}", items.runs().iter().map(run).collect::<Vec<_>>().join(", "))
            }
            Datum::Deferred(_) => "dice".into(),
        }
    }

    /// A call with these arguments, as in `battle(3, 2)`.
    pub(crate) fn spell_call(&self, def: usize, arguments: &[Datum]) -> String {
        let arguments: Vec<_> = arguments.iter().map(|datum| self.spell(datum)).collect();
        let name = &self.defs[def].name;
        if arguments.is_empty() {
            name.clone()
        } else {
            format!("{name}({})", arguments.join(", "))
        }
    }
}
