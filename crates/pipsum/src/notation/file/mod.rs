//! A file of defs, defaults and rolls.
//!
//! It is only indexed here. Each roll parses the defs that it reaches, in its own dialect, so a
//! broken line harms nothing that does not use it.

mod clauses;
mod faults;
mod lines;
mod parameters;
mod tokens;

use std::collections::HashMap;
use std::ops::Deref;

use super::dialect::Rulebook;
use super::setting::{Setting, SettingItem, offering};
use super::syntax::{self, Source, SyntaxTree};
use super::text::{excerpt, name_key};
use super::{Dialect, ParseOptions};
use crate::error::{Error, Result, Span};
pub(crate) use clauses::{Clause, Goal};
use lines::Lines;

#[derive(Debug, Default)]
pub(crate) struct File {
    pub(crate) text: String,
    /// The place of each roll, and its label.
    pub(crate) rolls: Vec<(Span, Option<String>)>,
    /// The place of the test of each `where` line.
    pub(crate) filters: Vec<Span>,
    /// The `find` line: the place of its figure, and its label.
    pub(crate) search: Option<(Goal, Span, Option<String>)>,
    pub(crate) defaults: Vec<ParameterDefault>,
    /// What the `dialect` line names, and its place.
    pub(crate) dialect: Option<(Result<Dialect>, Span)>,
    /// The places of the items that hold only defs.
    pub(super) def_items: Vec<Span>,
    pub(super) defs: DefHeads,
    /// Where each text and each field is first written.
    pub(super) texts: HashMap<String, usize>,
    pub(super) fields: HashMap<String, usize>,
    /// The faults of `set`, `where` and `find` lines, and defs that repeat a name.
    index_faults: Vec<Error>,
    /// The lines that start with a slip for `def`, `set` or `dialect`.
    misspelt: Vec<Error>,
    /// See [`Source::redefined`].
    redefined: Vec<&'static str>,
    /// The place of each name among the defaults.
    default_places: HashMap<String, usize>,
}

/// `set name = values`.
#[derive(Debug)]
pub(crate) struct ParameterDefault {
    pub(crate) name: String,
    pub(crate) values: String,
    pub(crate) items: Vec<(SettingItem, Span)>,
    pub(crate) span: Span,
}

/// By [`name_key`].
pub(super) type DefHeads = HashMap<String, DefHead>;

/// What a call needs to know of a def.
#[derive(Debug)]
pub(super) struct DefHead {
    pub(super) name: String,
    pub(super) place: DefPlace,
    /// None if they could not be read.
    pub(super) parameters: Option<Vec<String>>,
    /// Where the name is defined a second time.
    pub(super) again: Option<Span>,
}

/// Which def of which of a file's [`def_items`](File::def_items), or of the formula itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct DefPlace {
    pub(super) item: Option<usize>,
    pub(super) index: usize,
}

/// A file whose spans start at `shift`, because a formula from elsewhere stands before it.
#[derive(Clone, Copy)]
pub(crate) struct ShiftedFile<'a> {
    pub(crate) file: &'a File,
    pub(crate) shift: usize,
}

impl File {
    pub(super) fn new(text: &str) -> Self {
        let mut file = Self { text: text.into(), ..Self::default() };
        for lines in lines::split(text) {
            let (Lines::Set(span, _) | Lines::Dialect(span, _) | Lines::Formula(span, _)) = &lines;
            let mut source = Source::new(&text[span.clone()], &mut Rulebook::default());
            source.offset = span.start;
            for at in source.texts() {
                file.texts.entry(source.text_at(at)).or_insert(source.span(at..at).start);
            }
            for name in source.fields() {
                file.fields.entry(source.key(&name)).or_insert(source.span(name).start);
            }
            match lines {
                Lines::Set(rest, line) => {
                    let added = file.add_default(rest, line);
                    file.index_faults.extend(added.err());
                }
                Lines::Dialect(name, line) => file.add_dialect(&name_key(&text[name]), line),
                Lines::Formula(span, None) if source.def_at(0).is_some() => {
                    file.add_defs(span, &syntax::parse(source, Rulebook::default(), false));
                }
                Lines::Formula(span, label) => {
                    file.rolls.push((span, label.map(|label| label.text)))
                }
            }
        }
        file.set_aside_clauses();
        file.set_aside_misspelt();
        file
    }

    /// Defs with a roll after them are that roll's own.
    fn add_defs(&mut self, span: Span, tree: &SyntaxTree) {
        if tree.has_roll {
            return self.rolls.push((span, None));
        }
        self.index_faults.extend(add_heads(&mut self.defs, tree, Some(self.def_items.len())));
        self.def_items.push(span);
        self.redefined.extend(&tree.source.redefined);
        self.redefined.sort_unstable();
        self.redefined.dedup();
    }

    fn add_dialect(&mut self, name: &str, line: Span) {
        let dialect = match (&self.dialect, name.parse()) {
            (Some((Err(_), _)), _) => return,
            (Some((Ok(first), _)), Ok(second)) if *first != second => {
                Err(Error::input(format!("the file's dialect is already {first}"))
                    .with_help("keep one `dialect` line: it holds for the whole file"))
            }
            (_, dialect) => dialect,
        };
        self.dialect = Some((dialect.map_err(Error::in_reading), line));
    }

    fn add_default(&mut self, rest: Span, span: Span) -> Result<()> {
        let text = lines::uncommented(&self.text[rest.clone()]);
        Error::check_decoded(&text, rest.start)?;
        let Setting { name, values, items } = Setting::read(text.trim_end(), rest.start)?;
        if name_key(name) == "dialect" && values.parse::<Dialect>().is_ok() {
            let error = Error::input("`set` is for parameters, and chooses no dialect");
            return Err(offering(error, Some(&span), [("write", format!("dialect {values}"))]));
        }
        if self.default_for(name).is_some() {
            return Err(Error::input(format!("the parameter `{}` is set twice", excerpt(name)))
                .with_span(span)
                .with_help("give all its values at once, as in `set S = 4,6,8`"));
        }
        self.default_places.insert(name_key(name), self.defaults.len());
        let (name, values) = (name.into(), values.into());
        self.defaults.push(ParameterDefault { name, values, items, span });
        Ok(())
    }

    /// The options, with the file's dialect unless they have their own.
    pub(crate) fn in_dialect(&self, options: &ParseOptions) -> ParseOptions {
        let own = self.dialect.as_ref().and_then(|(dialect, _)| dialect.as_ref().ok().copied());
        ParseOptions { dialect: options.dialect.or(own), ..options.clone() }
    }

    pub(crate) fn default_for(&self, name: &str) -> Option<&ParameterDefault> {
        self.default_places.get(&name_key(name)).map(|&place| &self.defaults[place])
    }
}

impl<'a> ShiftedFile<'a> {
    /// Cleans a formula that starts at `offset` and may use the file's defs.
    pub(super) fn source<'t>(
        &self,
        text: &'t str,
        offset: usize,
        rulebook: &mut Rulebook,
    ) -> Source<'t> {
        let mut source = Source::new(text, rulebook);
        source.offset = offset;
        source.redefined.extend(&self.redefined);
        source
    }

    pub(super) fn source_of(&self, item: usize, rulebook: &mut Rulebook) -> Source<'a> {
        let span = self.def_items[item].clone();
        self.source(&self.file.text[span.clone()], self.shift + span.start, rulebook)
    }
}

impl Deref for ShiftedFile<'_> {
    type Target = File;

    fn deref(&self) -> &File {
        self.file
    }
}

/// Adds the defs of a tree, and gives an error for each whose name was taken.
pub(super) fn add_heads(
    heads: &mut DefHeads,
    tree: &SyntaxTree,
    item: Option<usize>,
) -> Vec<Error> {
    let (source, mut faults) = (&tree.source, Vec::new());
    for (index, def) in tree.defs.iter().enumerate() {
        let span = source.span(def.name.clone());
        if let Some(first) = heads.get_mut(&source.key(&def.name)) {
            first.again.get_or_insert(span.clone());
            faults.push(first.defined_twice(span));
            continue;
        }
        let written = |place: &syntax::Place| source.original(place.clone()).to_owned();
        let parameters =
            def.parameters.as_ref().map(|all| all.iter().map(|(name, _)| written(name)).collect());
        let head = DefHead {
            name: written(&def.name),
            place: DefPlace { item, index },
            parameters,
            again: None,
        };
        heads.insert(source.key(&def.name), head);
    }
    faults
}

impl DefHead {
    #[cold]
    pub(super) fn defined_twice(&self, span: Span) -> Error {
        Error::input(format!("`{}` is defined twice", excerpt(&self.name)))
            .with_span(span)
            .with_help("remove one of the defs, or give it another name")
    }
}
