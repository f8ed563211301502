//! A roll together with the defs that it may call.

use super::{Datum, Expr, Flow, NodeId, Reads, Recursion, Type, Types};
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
    pub(crate) types: Types,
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
    pub(crate) fn new(main: Expr, defs: Vec<Def>, texts: Vec<String>, fields: Vec<String>) -> Self {
        Self::analysed(main, defs, texts, fields, &[])
    }

    /// With more defs, which nothing calls, and the types of their parameters. The nodes that it has
    /// keep their ids.
    pub(crate) fn extended(&self, more: Vec<(Def, Vec<Type>)>) -> Self {
        let (more, passed): (Vec<_>, Vec<_>) = more.into_iter().unzip();
        let defs = self.defs.iter().cloned().chain(more).collect();
        Self::analysed(
            self.main.clone(),
            defs,
            self.texts.clone(),
            self.fields.clone(),
            &passed.concat(),
        )
    }

    fn analysed(
        mut main: Expr,
        mut defs: Vec<Def>,
        texts: Vec<String>,
        fields: Vec<String>,
        last_parameters: &[Type],
    ) -> Self {
        let mut next = NodeId::default();
        main.assign_ids(&mut next);
        defs.iter_mut().for_each(|def| def.body.assign_ids(&mut next));
        let types = Types::infer(&Flow::of(&main, &defs), fields.len(), last_parameters);
        let reads = Reads::of(&main, &defs, &types, next);
        let recursion = Recursion::of(&main, &defs, &types, next);
        Self { main, defs, texts, fields, types, reads, recursion }
    }

    /// The type of the roll's outcomes.
    pub(crate) fn result(&self) -> Type {
        self.types.of(&self.main).total()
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
            Datum::List(items) => Outcome::List(items.iter().map(|it| self.outcome(it)).collect()),
            Datum::Pool(_) | Datum::Deferred(_) => Outcome::Text(self.spell(datum)),
        }
    }

    /// The datum as a formula would spell it.
    pub(crate) fn spell(&self, datum: &Datum) -> String {
        /// A pool shows this many equal numbers one by one, as they lie on the table.
        const SHOWN_SINGLY: u64 = 6;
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
                    1 => self.spell(item),
                    ..=SHOWN_SINGLY if item.as_number().is_some() => {
                        vec![self.spell(item); *copies as usize].join(", ")
                    }
                    _ => format!("{}:{copies}", self.spell(item)),
                };
                format!("{{{}}}", items.runs().iter().map(run).collect::<Vec<_>>().join(", "))
            }
            Datum::List(items) => {
                format!(
                    "[{}]",
                    items.iter().map(|it| self.spell(it)).collect::<Vec<_>>().join(", ")
                )
            }
            Datum::Deferred(_) => "dice".into(),
        }
    }

    /// A call with these arguments, as in `battle(3, 2)`.
    pub(crate) fn spell_call(&self, def: usize, arguments: &[Datum]) -> String {
        self.call_with(def, &arguments.iter().map(|datum| self.spell(datum)).collect::<Vec<_>>())
    }

    /// The same for arguments that are spelled already.
    pub(crate) fn call_with(&self, def: usize, arguments: &[String]) -> String {
        let name = &self.defs[def].name;
        if arguments.is_empty() {
            name.clone()
        } else {
            format!("{name}({})", arguments.join(", "))
        }
    }
}
