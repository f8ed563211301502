//! Writes a recipe out as one formula, in time proportional to its distinct parts.
//!
//! A run of `+` and `-` becomes one sum. A large part that is used twice, or any part that lies deep,
//! becomes a def: that is rolled afresh at each use, solved once, and takes no native stack.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::{COPIED_NODES, Method, Recipe, RecipeId};
use crate::error::NOWHERE;
use crate::model::{
    Def, Expr, ExprKind, FieldId, ListFunction, Program, Renumbering, SumTerm, TextId,
};
use crate::notation::Formula;
use crate::table::Outcome;

/// The steps that one def may nest. It is little beside the depth of a written formula, which can
/// lie at the bottom.
const DEEPEST: usize = 16;

pub(crate) fn flatten(recipe: &Recipe) -> Formula {
    let mut writer = Writer { uses: uses_within(recipe), ..Writer::default() };
    let main = writer.in_place(recipe, 0);
    while let Some((def, part)) = writer.unwritten.pop() {
        writer.defs[def].body = writer.in_place(part, 0);
    }
    let Writer { defs, texts, fields, notes, .. } = writer;
    let texts = texts.into_iter().map(String::from).collect();
    let fields = fields.into_values().map(String::from).collect();
    Formula::composed(main, defs, texts, fields, notes.into_iter().map(String::from))
}

/// How many places use each part that is too large to copy.
fn uses_within(recipe: &Recipe) -> FxHashMap<RecipeId, usize> {
    let (mut uses, mut pending) = (FxHashMap::default(), vec![recipe]);
    while let Some(recipe) = pending.pop() {
        for part in recipe.parts.iter().filter(|part| part.nodes > COPIED_NODES) {
            let count = uses.entry(part.id).or_insert(0);
            *count += 1;
            if *count == 1 {
                pending.push(part);
            }
        }
    }
    uses
}

#[derive(Default)]
struct Writer<'a> {
    uses: FxHashMap<RecipeId, usize>,
    defs: Vec<Def>,
    /// The def of each part that has one, and those whose bodies are still to come.
    def_of: FxHashMap<RecipeId, usize>,
    unwritten: Vec<(usize, &'a Recipe)>,
    renumberings: FxHashMap<RecipeId, Renumbering>,
    texts: IndexSet<&'a str>,
    /// Each field as first written, by its name in lower case.
    fields: IndexMap<String, &'a str>,
    notes: IndexSet<&'a str>,
}

impl<'a> Writer<'a> {
    fn is_shared(&self, part: &Recipe) -> bool {
        self.uses.get(&part.id).is_some_and(|&uses| uses > 1)
    }

    fn part(&mut self, part: &'a Recipe, depth: usize) -> Expr {
        if !self.is_shared(part) && (depth < DEEPEST || part.parts.is_empty()) {
            return self.in_place(part, depth + 1);
        }
        let def = *self.def_of.entry(part.id).or_insert(self.defs.len());
        if def == self.defs.len() {
            let (name, body) = (format!("part{}", def + 1), Expr::new(ExprKind::Reject, NOWHERE));
            self.defs.push(Def { name, span: NOWHERE, parameters: Vec::new(), body });
            self.unwritten.push((def, part));
        }
        Expr::new(ExprKind::Call(def, Vec::new()), NOWHERE)
    }

    fn in_place(&mut self, recipe: &'a Recipe, depth: usize) -> Expr {
        let mut part = |place: usize| self.part(&recipe.parts[place], depth);
        let kind = match &recipe.method {
            Method::Combine(operator) => {
                ExprKind::Chain(Box::new(part(0)), vec![(*operator, part(1))])
            }
            Method::Apply(function) => ExprKind::Apply(*function, Box::new(part(0))),
            Method::And => ExprKind::And(vec![part(0), part(1)]),
            Method::Or => ExprKind::Or(vec![part(0), part(1)]),
            Method::Repeat => {
                ExprKind::Repeat { count: Box::new(part(0)), body: Box::new(part(1)) }
            }
            Method::OneOf(shares) => {
                ExprKind::OneOf(shares.clone(), (0..recipe.parts.len()).map(part).collect())
            }
            Method::Add | Method::Subtract => ExprKind::Sum(self.terms(recipe, depth)),
            Method::Certain(outcome) => self.outcome(outcome),
            Method::Written(formula) => return self.written(recipe, formula),
        };
        Expr::new(kind, NOWHERE)
    }

    fn terms(&mut self, sum: &'a Recipe, depth: usize) -> Vec<SumTerm> {
        let (mut terms, mut pending) = (Vec::new(), vec![(false, sum)]);
        while let Some((subtracted, term)) = pending.pop() {
            let is_sum = matches!(term.method, Method::Add | Method::Subtract);
            if !is_sum || term.id != sum.id && self.is_shared(term) {
                terms.push(SumTerm { subtracted, expr: self.part(term, depth) });
                continue;
            }
            for (from_end, part) in term.parts.iter().rev().enumerate() {
                let flips = from_end == 0 && matches!(term.method, Method::Subtract);
                pending.push((subtracted != flips, part));
            }
        }
        terms
    }

    fn outcome(&mut self, outcome: &'a Outcome) -> ExprKind {
        match outcome {
            Outcome::Number(total) => ExprKind::Number(*total),
            Outcome::Text(text) => ExprKind::Text(self.text(text)),
            Outcome::List(items) => {
                let items = items.iter().map(|item| Expr::new(self.outcome(item), NOWHERE));
                ExprKind::List(ListFunction::Of, items.collect())
            }
            Outcome::Record(fields) => {
                let field = |(name, value): &'a (String, Outcome)| {
                    (self.field(name), Expr::new(self.outcome(value), NOWHERE))
                };
                ExprKind::Record(fields.iter().map(field).collect())
            }
        }
    }

    fn text(&mut self, text: &'a str) -> TextId {
        self.texts.insert_full(text).0 as TextId
    }

    fn field(&mut self, name: &'a str) -> FieldId {
        let entry = self.fields.entry(name.to_ascii_lowercase());
        let field = entry.index() as FieldId;
        entry.or_insert(name);
        field
    }

    /// A copy of the formula's roll. The first also brings in all that it refers to.
    fn written(&mut self, recipe: &'a Recipe, formula: &'a Formula) -> Expr {
        let Program { main, defs, texts, fields, .. } = &formula.program;
        if !self.renumberings.contains_key(&recipe.id) {
            let renumbering = Renumbering {
                first_def: self.defs.len(),
                texts: texts.iter().map(|text| self.text(text)).collect(),
                fields: fields.iter().map(|name| self.field(name)).collect(),
            };
            self.defs.extend(defs.iter().map(|def| renumbering.copy_def(def, &NOWHERE)));
            self.notes.extend(formula.notes.iter().map(String::as_str));
            self.renumberings.insert(recipe.id, renumbering);
        }
        self.renumberings[&recipe.id].copy(main, &NOWHERE)
    }
}
