//! Defs and their calls. A def is lowered only if the roll reaches it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::Lowerer;
use super::links::{Links, Reached};
use crate::error::{Error, Result, Span};
use crate::model::{Def, DefParameter, Expr, ExprKind};
use crate::notation::dialect::native;
use crate::notation::file::{DefHead, DefPlace};
use crate::notation::syntax::{self, DefSyntax, Place, Syntax};
use crate::notation::text::excerpt;

impl<'a> Lowerer<'a> {
    pub(super) fn def_named(&self, key: &str) -> Option<&'a DefHead> {
        self.own_defs.and_then(|own| own.get(key)).or_else(|| self.file.file.defs.get(key))
    }

    pub(super) fn def_names(&self) -> impl Iterator<Item = &str> {
        self.own_defs
            .into_iter()
            .chain([&self.file.defs])
            .flat_map(|heads| heads.keys())
            .map(String::as_str)
    }

    #[inline(never)]
    pub(super) fn def_call(
        &mut self,
        place: &Place,
        head: &DefHead,
        arguments: &[Syntax],
    ) -> Result<Expr> {
        let arguments = self.exprs(arguments)?;
        self.call_of(place, head, arguments)
    }

    pub(super) fn call_of(
        &mut self,
        place: &Place,
        head: &DefHead,
        arguments: Vec<Expr>,
    ) -> Result<Expr> {
        self.rulebook.native_to(native::NONE);
        if let Some(span) = &head.again {
            let shift = self.file.shift;
            return Err(head.defined_twice(span.start + shift..span.end + shift));
        }
        if let Some(names) = head.parameters.as_ref().filter(|names| names.len() != arguments.len())
        {
            let usage =
                if names.is_empty() { String::new() } else { format!("({})", names.join(", ")) };
            let example = format!("{}{usage}", head.name);
            return Err(self.wrong_count(
                place,
                &arguments_in_words(names.len()),
                arguments.len(),
                &example,
            ));
        }
        // What a def gives is not known here.
        (self.fractions, self.negatives) = (true, true);
        let id = self.links.borrow_mut().def_id(head.place);
        Ok(self.at(place, ExprKind::Call(id, arguments)))
    }

    /// The error for the call at `place`.
    #[cold]
    pub(super) fn wrong_count(
        &self,
        place: &Place,
        wanted: &str,
        given: usize,
        example: &str,
    ) -> Error {
        let name = place.start..place.start + self.source.word_at(place.start).len();
        let problem = format!("takes {wanted}, not {given}");
        self.source.blame(name, &problem, format!("write it like `{}`", excerpt(example)))
    }

    /// Every def that has been called, and those that they call.
    pub(super) fn reached_defs(&mut self) -> Result<Vec<Def>> {
        let (mut defs, mut trees) = (Vec::new(), HashMap::new());
        let (own_tree, file, links) = (self.tree, self.file, self.links);
        let next = |done: usize| links.borrow().defs.get(done).cloned();
        while let Some(reached) = next(defs.len()) {
            let DefPlace { item, index } = match reached {
                Reached::Written(place) => place,
                Reached::Given(def) => {
                    defs.push(def);
                    continue;
                }
            };
            let tree = match item.map(|item| (item, trees.entry(item))) {
                None => own_tree,
                Some((_, Entry::Occupied(known))) => known.into_mut(),
                Some((item, Entry::Vacant(new))) => {
                    let source = file.source_of(item, &mut self.rulebook);
                    self.room.borrow_mut().make_for(&source)?;
                    new.insert(syntax::parse(source, self.rulebook, false))
                }
            };
            defs.push(self.within(tree, |inner| {
                inner.own_defs = inner.own_defs.filter(|_| item.is_none());
                tree.notes.iter().for_each(|note| inner.note(note.clone()));
                inner.def(tree.defs.get(index).ok_or_else(|| inner.syntax_fault())?)
            })?);
        }
        Ok(defs)
    }

    fn def(&mut self, def: &DefSyntax) -> Result<Def> {
        (self.bound, self.in_def) = (0, true);
        // What its arguments are is not known here.
        (self.fractions, self.negatives) = (true, true);
        let mut parameters = Vec::new();
        for (place, deferred) in def.parameters.iter().flatten() {
            if self.bound_name(place).is_some() {
                let help = "give each parameter a name of its own";
                return Err(self.source.blame(
                    place.clone(),
                    "is a parameter of this def twice",
                    help,
                ));
            }
            parameters.push(DefParameter { name: self.bind(place, None), deferred: *deferred });
        }
        let (name, span) =
            (self.source.original(def.name.clone()).into(), self.source.span(def.name.clone()));
        Ok(Def { name, span, parameters, body: self.expr(&def.body)? })
    }

    /// Looks for the faults that a def has whatever the values of the parameters.
    pub(super) fn check_def(&mut self, def: &DefSyntax) -> Result<()> {
        if def.is_broken {
            return Err(self.syntax_fault());
        }
        let (tree, notes) = (self.tree, self.notes.clone());
        let outer = self.links.replace(Links::for_checking());
        let lowered = self.within(tree, |inner| {
            inner.unreachable = true;
            inner.def(def)
        });
        let mut links = self.links.replace(outer);
        self.notes = notes;
        let Err(error) = lowered else {
            self.links.borrow_mut().read.append(&mut links.read);
            return Ok(());
        };
        let touches = |stand_in: &Span| {
            error.span().is_some_and(|span| span.start < stand_in.end && stand_in.start < span.end)
        };
        if links.stand_ins.iter().flatten().any(touches) { Ok(()) } else { Err(error) }
    }

    /// Checks the formula's own defs that its roll does not reach.
    pub(super) fn check_other_defs(&mut self) -> Result<()> {
        let tree = self.tree;
        for (index, def) in tree.defs.iter().enumerate() {
            if !self.links.borrow().reaches(DefPlace { item: None, index }) {
                self.check_def(def)?;
            }
        }
        Ok(())
    }
}

pub(super) fn arguments_in_words(count: usize) -> String {
    match count {
        0 => "no arguments".into(),
        1 => "one argument".into(),
        2 => "two arguments".into(),
        _ => format!("{count} arguments"),
    }
}
