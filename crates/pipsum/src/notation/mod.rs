//! Dice notation: from the text that players type to the description of a roll.
//!
//! [`syntax`] makes a tree of the text, [`lower`] a model of the tree, and [`reading`] says
//! plain notation in words. Both of the first two take the [`dialect`]'s rules from one table.

mod data;
mod dialect;
mod face_counts;
mod file;
mod lower;
mod misread;
mod notes;
mod options;
mod proposal;
mod reading;
mod room;
mod setting;
mod syntax;
mod text;
mod value;

pub use data::Data;
pub use dialect::Dialect;
pub use face_counts::parse_face_counts;
pub(crate) use file::{Clause, File, Goal, ShiftedFile};
pub use options::ParseOptions;
pub use setting::check_parameter_names;
pub(crate) use setting::{Setting, SettingItem, outermost};
pub(crate) use syntax::StackGuard;
pub use syntax::{FormulaToken, TokenClass};
pub(crate) use text::name_key;
pub(crate) use value::{ParameterValue, starts_with_sign};

use std::cell::LazyCell;

use crate::error::{Error, MissingOption, Result};
use crate::model::{Def, Expr, Program};
use dialect::Rulebook;
use lower::{Lowered, Surroundings};
use misread::Written;
use room::ReadingRoom;

const MOST_BYTES: usize = 1 << 20;
const MOST_NOTES: usize = 8;

/// A formula as it was understood.
#[derive(Debug)]
pub(crate) struct Formula {
    pub(crate) program: Program,
    /// Dice notation in words; anything else as it is written.
    pub(crate) reading: String,
    pub(crate) has_words: bool,
    pub(crate) notes: Vec<String>,
    _room: ReadingRoom,
}

/// Reads a formula that starts at `offset`, and may use the defs of a file.
pub(crate) fn read_in(
    file: ShiftedFile,
    text: &str,
    offset: usize,
    options: &ParseOptions,
) -> Result<Formula> {
    file.check_dialect(options)?;
    let fault = |text: &str, settles| understand(file, text, offset, options, settles).err();
    // A parameter that no roll used has been given no value as yet.
    let lacks_default = |error: Error| match error.missing_option() {
        Some(MissingOption::Parameter(name)) => file.default_for(name).is_some(),
        _ => false,
    };
    understand(file, text, offset, options, true).map_err(|error| {
        // The edit for one misreading is of use even if the text holds another.
        let is_misread = LazyCell::new(|| fault(text, false).is_none());
        let readable = |edited: &str| fault(edited, !*is_misread).is_none_or(lacks_default);
        let error = proposal::checked(error.in_reading(), |edit| {
            let own = proposal::tried(edit, text, offset, readable);
            own.unwrap_or_else(|| file.tried(edit, options))
        });
        let keyword =
            proposal::misspelt_keyword(&error, text, offset, options, |it| fault(it, true));
        keyword.or_else(|| file.misspelt_keyword(&error, options)).unwrap_or(error)
    })
}

/// Unless it `settles` what is [misread], the formula only shows that the text can be read.
fn understand(
    file: ShiftedFile,
    text: &str,
    offset: usize,
    options: &ParseOptions,
    settles: bool,
) -> Result<Formula> {
    check_length("formula", text)?;
    let room = ReadingRoom::new(options.memory.as_ref().map(|memory| memory.another()));
    let around = Surroundings { file, options, room: &room };
    let mut rulebook = Rulebook::new(options.dialect);
    let source = file.source(text, offset, &mut rulebook);
    room.borrow_mut().make_for(&source)?;
    let tree = syntax::parse(source, rulebook, options.yes_or_no);
    let Lowered { mut program, seen, mut notes, rulebook } =
        lower::lower(&tree, tree.rulebook, around)?;
    if settles {
        program = misread::settle(program, &seen, Written { formula: text, offset, file })?;
        seen.withdraw_false_notes(&program, &mut notes);
    }
    let words = reading::in_words(&program.main);
    if options.dialect.is_none() && rulebook.consulted && !rulebook.ours_alone {
        room.borrow_mut().make_twice()?;
        notes.extend(notes::on_dialects(text, tree, around, &program.main, words.as_ref()));
    }
    let has_words = words.is_some();
    let reading = words.unwrap_or_else(|| reading::as_written(text));
    Ok(Formula { program, reading, has_words, notes, _room: room.into_inner() })
}

impl Formula {
    /// A formula that has no text.
    pub(crate) fn composed(
        expr: Expr,
        defs: Vec<Def>,
        texts: Vec<String>,
        fields: Vec<String>,
        notes: impl Iterator<Item = String>,
    ) -> Self {
        let program = Program::new(expr, defs, texts, fields);
        let (words, notes) = (reading::in_words(&program.main), notes.take(MOST_NOTES).collect());
        let (has_words, reading) = (words.is_some(), words.unwrap_or("a composed roll".into()));
        Self { program, reading, has_words, notes, _room: ReadingRoom::default() }
    }

    /// The same text, for a program that means the same or is a part of it.
    pub(crate) fn with_program(&self, program: Program) -> Self {
        let (reading, notes) = (self.reading.clone(), self.notes.clone());
        Self { program, reading, has_words: self.has_words, notes, _room: ReadingRoom::default() }
    }

    /// The formula for one field of this one's records.
    pub(crate) fn field(&self, name: &str) -> Result<Self> {
        let unknown = || Error::input(format!("no record here has a field `{name}`"));
        Ok(Self {
            program: self.program.of_field(name).ok_or_else(unknown)?,
            reading: format!("({}).{name}", self.reading),
            has_words: false,
            notes: self.notes.clone(),
            _room: ReadingRoom::new(None).into_inner(),
        })
    }
}

fn check_length(what: &str, text: &str) -> Result<()> {
    if text.len() <= MOST_BYTES {
        return Ok(());
    }
    Err(Error::limit(format!("the {what} has {} bytes; the limit is 1 MiB", text.len()))
        .with_help("gather equal dice, as in `1000d6`, or use `repeat`"))
}

pub(crate) fn index(text: &str) -> Result<File> {
    check_length("file", text).map(|()| File::new(text))
}

/// The parts of a formula, in order, for an editor to colour. The formula may be unfinished or
/// wrong; one longer than 1 MiB has none.
///
/// ```
/// use pipsum::{ParseOptions, TokenClass, tokens_in};
///
/// let tokens = tokens_in("4d6kh3 +", &ParseOptions::new());
/// assert_eq!((tokens[1].class, tokens[1].span.clone()), (TokenClass::Modifier, 3..6));
/// ```
pub fn tokens_in(text: &str, options: &ParseOptions) -> Vec<FormulaToken> {
    if text.len() > MOST_BYTES {
        return Vec::new();
    }
    syntax::tokens(text, Rulebook::new(options.dialect), options.yes_or_no)
}

/// The names of the parameters in a formula, each once, as first written and without the `@`.
///
/// ```
/// assert_eq!(pipsum::parameters_in("d20 + @Hit >= ?{AC|15} + @hit"), ["Hit", "AC"]);
/// ```
pub fn parameters_in(text: &str) -> Vec<String> {
    ParseOptions::new().parameters_in(text)
}
