//! The [`Data`] of a parameter as nodes, all of which lie where the parameter is used.

use std::sync::Arc;

use super::Lowerer;
use super::links::Reached;
use crate::error::{Result, nearest};
use crate::model::{Def, Expr, ExprKind, GroupEntry, ListFunction, Renumbering};
use crate::notation::data::{Data, DataKind};
use crate::notation::syntax::Place;
use crate::notation::text::{excerpt, name_key, straightened};
use crate::notation::{Formula, ParameterValue};
use crate::number::Total;

/// A roll with more nodes becomes a def, so that it is held once and adds nothing to the depth.
const COPIED_NODES: usize = 32;

impl Lowerer<'_> {
    /// What `@weapon.range` stands for, if `weapon` is data.
    pub(super) fn field_of_data(&self, place: &Place, key: &str) -> Result<Option<ParameterValue>> {
        let Some((holder, mut data)) = self.options.holder_of(key) else { return Ok(None) };
        for field in key[holder.len() + 1..].split('.') {
            data = data.field(field).ok_or_else(|| {
                let known: Vec<_> = data.fields().iter().map(|it| name_key(&it.0)).collect();
                let help = match nearest(field, known.iter().map(String::as_str)) {
                    Some(near) => format!("did you mean `{}`?", excerpt(near)),
                    None if known.is_empty() => "only a record has fields".into(),
                    None => format!("the fields are {}", excerpt(&known.join(", "))),
                };
                let message = format!("`{}` has no field `{}`", excerpt(holder), excerpt(field));
                self.source.error(place.clone(), message, help)
            })?;
        }
        Ok(Some(data.clone().into()))
    }

    #[inline(never)]
    pub(super) fn data(&mut self, place: &Place, data: &Data) -> Result<Expr> {
        let span = self.source.span(place.clone());
        self.links.borrow_mut().seen.data.insert(span.clone());
        self.put_in(place, 1)?;
        self.room.borrow_mut().make_for_nodes(1)?;
        let kind = match &*data.kind {
            DataKind::Number(total) => return Ok(self.constant(place, *total)),
            DataKind::Roll(formula) => return self.given_roll(place, formula),
            DataKind::Text(text) => ExprKind::Text(self.text_id(text, span.start)),
            DataKind::List(items) => {
                let items = items.iter().map(|item| self.data(place, item));
                ExprKind::List(ListFunction::Of, items.collect::<Result<_>>()?)
            }
            DataKind::Pool(items) => {
                let entry = |(item, copies): &(Data, Total)| {
                    let copies = (*copies != 1).then(|| self.constant(place, *copies));
                    Ok(GroupEntry { first: self.data(place, item)?, last: None, copies })
                };
                ExprKind::Group(items.iter().map(entry).collect::<Result<_>>()?)
            }
            DataKind::Record(fields) if fields.is_empty() => ExprKind::Number(Total::ZERO),
            DataKind::Record(fields) => {
                let field = |(name, value): &(String, Data)| {
                    Ok((self.given_field(name, span.start), self.data(place, value)?))
                };
                ExprKind::Record(fields.iter().map(field).collect::<Result<_>>()?)
            }
        };
        Ok(Expr::new(kind, span))
    }

    /// `d(@deck)` would be a die with as many sides as the deck's total.
    pub(super) fn check_size_of_die(&self, place: &Place, size: &Expr) -> Result<()> {
        let is_pool = matches!(size.kind, ExprKind::Group(_));
        if !is_pool || !self.links.borrow().seen.data.contains(&size.span) {
            return Ok(());
        }
        let help = "for a die with those faces, write `d{x for x in @name}`; for that many sides, `d(total(@name))`";
        Err(self.source.blame(
            place.clone(),
            "is a pool, where a die needs its number of sides",
            help,
        ))
    }

    /// A text of the formula has its curly apostrophes straightened, and must still match.
    fn text_id(&self, text: &str, at: usize) -> u32 {
        self.links.borrow_mut().texts.id(text.chars().map(straightened).collect(), text, Some(at))
    }

    fn given_field(&self, name: &str, at: usize) -> u32 {
        self.links.borrow_mut().fields.id(name_key(name), name, Some(at))
    }

    fn given_roll(&mut self, place: &Place, formula: &Arc<Formula>) -> Result<Expr> {
        (self.fractions, self.negatives) = (true, true);
        let (program, span) = (&formula.program, self.source.span(place.clone()));
        let is_small = program.main.descendants().nth(COPIED_NODES).is_none();
        let known = self.links.borrow().given_rolls.get(&Arc::as_ptr(formula)).copied();
        let moved = Renumbering {
            first_def: known.unwrap_or_else(|| self.links.borrow().defs.len()),
            texts: program.texts.iter().map(|text| self.text_id(text, span.start)).collect(),
            fields: program.fields.iter().map(|name| self.given_field(name, span.start)).collect(),
        };
        if known.is_none() {
            let nodes = program.roots().flat_map(Expr::descendants).count();
            self.room.borrow_mut().make_for_nodes(nodes)?;
            formula.notes.iter().for_each(|note| self.note(note.clone()));
            let whole = (!is_small).then(|| Def {
                name: self.source.original(place.clone()).into(),
                span: span.clone(),
                parameters: Vec::new(),
                body: moved.copy(&program.main, &span),
            });
            let defs = program.defs.iter().map(|def| moved.copy_def(def, &span)).chain(whole);
            let mut links = self.links.borrow_mut();
            links.defs.extend(defs.map(Reached::Given));
            links.given_rolls.insert(Arc::as_ptr(formula), moved.first_def);
        }
        if !is_small {
            let call = ExprKind::Call(moved.first_def + program.defs.len(), Vec::new());
            return Ok(Expr::new(call, span));
        }
        self.put_in(place, COPIED_NODES)?;
        let mut copy = moved.copy(&program.main, &span);
        copy.visit_mut(|expr| {
            if let ExprKind::Name(index) = &mut expr.kind {
                *index += self.bound;
            }
        });
        Ok(copy)
    }
}
