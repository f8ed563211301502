//! The defs, texts and fields that a roll turns out to use.

use std::collections::{HashMap, HashSet};

use super::Surroundings;
use crate::error::{Edit, Error, Result, Span, nearest};
use crate::model::{Def, Expr, Renumbering};
use crate::notation::file::{DefPlace, File};
use crate::notation::misread::Sightings;
use crate::notation::syntax::SyntaxTree;
use crate::notation::text::excerpt;
use crate::notation::{Formula, ParameterValue};

#[derive(Default)]
pub(super) struct Links {
    pub(super) defs: Vec<Reached>,
    /// The first def of each roll that a parameter has brought in.
    pub(super) given_rolls: HashMap<*const Formula, usize>,
    def_ids: HashMap<DefPlace, usize>,
    pub(super) seen: Sightings,
    pub(super) texts: Symbols,
    pub(super) fields: Symbols,
    /// Each field that is read, and where.
    pub(super) read: Vec<(String, Span)>,
    /// Set while a def is only checked: the parameters, which were given a stand-in value.
    pub(super) stand_ins: Option<Vec<Span>>,
}

/// A def that the roll calls.
#[derive(Clone)]
pub(super) enum Reached {
    Written(DefPlace),
    /// Of a roll that is the value of a parameter.
    Given(Def),
}

/// Texts or fields, numbered as they are met.
#[derive(Default)]
pub(super) struct Symbols {
    ids: HashMap<String, u32>,
    /// Where each was first written, and how. A field that is only read has no place.
    first: Vec<(Option<usize>, String)>,
}

impl Links {
    pub(super) fn for_checking() -> Self {
        Self { stand_ins: Some(Vec::new()), ..Self::default() }
    }

    pub(super) fn def_id(&mut self, place: DefPlace) -> usize {
        *self.def_ids.entry(place).or_insert_with(|| {
            self.defs.push(Reached::Written(place));
            self.defs.len() - 1
        })
    }

    pub(super) fn reaches(&self, place: DefPlace) -> bool {
        self.def_ids.contains_key(&place)
    }

    /// Fails for the first field that is read, but that no record has.
    pub(super) fn check_fields(&mut self, tree: &SyntaxTree, around: Surroundings) -> Result<()> {
        let file = around.file.file;
        self.read.retain(|(key, _)| !file.fields.contains_key(key));
        if self.read.is_empty() {
            return Ok(());
        }
        let mut own: HashSet<_> =
            tree.source.fields().iter().map(|name| tree.source.key(name)).collect();
        let given = around.options.parameters.values().filter_map(ParameterValue::data);
        given.for_each(|data| data.gather_fields(&mut own));
        let written = |id: &u32| self.fields.first[*id as usize].0.is_some();
        let exists = |key: &String| {
            own.contains(key)
                || file.fields.contains_key(key)
                || self.fields.ids.get(key).is_some_and(written)
        };
        let Some((key, span)) = self.read.drain(..).find(|(key, _)| !exists(key)) else {
            return Ok(());
        };
        let known =
            file.fields.keys().chain(&own).chain(self.fields.ids.keys()).filter(|key| exists(key));
        let mut known: Vec<_> = known.map(String::as_str).collect();
        known.sort_unstable();
        known.dedup();
        let near = nearest(&key, known.iter().copied());
        let edit =
            near.map(|near| Edit { span: span.clone(), replacement: near.into(), lead: None });
        let help = match near {
            Some(near) => format!("did you mean `{}`?", excerpt(near)),
            None if known.is_empty() => "a record is written like `(hits: 2, crits: 1)`".into(),
            None => format!("the fields are {}", excerpt(&known.join(", "))),
        };
        Err(Error::input(format!("no record has the field `{}`", excerpt(&key)))
            .with_span(span)
            .with_help(help)
            .with_edit(edit))
    }

    /// Renumbers the texts and the fields in the order first written, and gives their lists.
    pub(super) fn in_written_order<'e>(
        self,
        file: &File,
        roots: impl Iterator<Item = &'e mut Expr>,
    ) -> (Vec<String>, Vec<String>) {
        if self.texts.ids.is_empty() && self.fields.ids.is_empty() {
            return Default::default();
        }
        let (texts, text_ids) = self.texts.sorted(&file.texts);
        let (fields, field_ids) = self.fields.sorted(&file.fields);
        let sorted = Renumbering { first_def: 0, texts: text_ids, fields: field_ids };
        roots.for_each(|root| sorted.apply(root));
        (texts, fields)
    }
}

impl Symbols {
    pub(super) fn id(&mut self, key: String, spelling: &str, written_at: Option<usize>) -> u32 {
        let id = *self.ids.entry(key).or_insert_with(|| {
            self.first.push((written_at, spelling.into()));
            self.first.len() as u32 - 1
        });
        let first = &mut self.first[id as usize];
        if written_at.is_some_and(|at| first.0.is_none_or(|known| at < known)) {
            *first = (written_at, spelling.into());
        }
        id
    }

    /// The spellings, those of the file first, and the new number for each old one.
    fn sorted(mut self, in_file: &HashMap<String, usize>) -> (Vec<String>, Vec<u32>) {
        let rank = |(key, &id): (&String, &u32)| {
            (
                in_file.get(key).copied().unwrap_or(usize::MAX),
                self.first[id as usize].0,
                id as usize,
            )
        };
        let mut order: Vec<_> = self.ids.iter().map(rank).collect();
        order.sort_unstable();
        let mut new_ids = vec![0; order.len()];
        let spellings = order.iter().zip(0..).map(|(&(.., old), new)| {
            new_ids[old] = new;
            std::mem::take(&mut self.first[old].1)
        });
        (spellings.collect(), new_ids)
    }
}
