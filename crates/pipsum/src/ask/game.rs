//! A file of rolls as the public sees it.

use std::ops::Range;
use std::sync::Arc;

use super::Roll;
use crate::error::{Error, Result};
use crate::notation::{self, Dialect, File, FormulaToken, ParseOptions, ShiftedFile};

/// A file of defs, defaults for parameters, and rolls. Cloning is cheap.
///
/// A broken line is the fault of the rolls that use it, and of no others.
///
/// ```
/// use pipsum::{Game, ParseOptions};
///
/// let game = Game::parse("set AC = 15\ndef hit(bonus) = d20 + bonus >= @AC\n\"Sword\": hit(5)")?;
/// let rolls = game.rolls(&ParseOptions::new())?;
/// assert_eq!((rolls[0].label(), rolls[0].is_yes_or_no()), (Some("Sword"), true));
/// # Ok::<(), pipsum::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Game {
    pub(crate) file: Arc<File>,
    entries: Arc<[GameEntry]>,
    filters: Arc<[GameEntry]>,
    search: Option<GameEntry>,
}

/// One of the rolls that a [`Game`] asks about.
#[derive(Debug, Clone)]
pub struct GameEntry {
    label: Option<Arc<str>>,
    text: Arc<str>,
    span: Range<usize>,
}

impl Game {
    /// Splits a file into its items. What is wrong with them is told by [`roll`](Self::roll) and
    /// [`faults`](Self::faults).
    ///
    /// # Errors
    ///
    /// Fails if the text is longer than 1 MiB.
    pub fn parse(text: &str) -> Result<Self> {
        let file = notation::index(text)?;
        let entry = |span: &Range<usize>, label: &Option<String>| GameEntry {
            label: label.as_deref().map(Into::into),
            text: text[span.clone()].into(),
            span: span.clone(),
        };
        Ok(Self {
            entries: file.rolls.iter().map(|(span, label)| entry(span, label)).collect(),
            filters: file.filters.iter().map(|span| entry(span, &None)).collect(),
            search: file.search.as_ref().map(|(_, span, label)| entry(span, label)),
            file: Arc::new(file),
        })
    }

    /// The file as it was given.
    pub fn text(&self) -> &str {
        &self.file.text
    }

    /// What is wrong with the defs, used or not, and with the `set` lines, in the order written.
    /// Only the first fifty faults are given.
    pub fn faults(&self, options: &ParseOptions) -> Vec<Error> {
        self.file.faults(options).into_iter().map(Error::in_reading).collect()
    }

    /// As [`tokens_in`](crate::tokens_in), for the whole file.
    #[doc(hidden)]
    pub fn tokens(&self, options: &ParseOptions) -> Vec<FormulaToken> {
        self.file.tokens(options)
    }

    /// The name and the labels of each drop-down, as in `?{Mode|Plain,1d20|Lucky,2d20kh1}`.
    #[doc(hidden)]
    pub fn menus(&self, options: &ParseOptions) -> Vec<(String, Vec<String>)> {
        self.file.menus(options)
    }

    /// The name and the values of each `set` line, spelled as for a
    /// [`Parameter`](crate::Parameter).
    pub fn defaults(&self) -> impl Iterator<Item = (&str, &str)> {
        self.file.defaults.iter().map(|default| (&default.name[..], &default.values[..]))
    }

    /// The dialect that the file names, and the bytes of that line. It holds wherever the options
    /// have none.
    pub fn dialect(&self) -> Option<(Dialect, Range<usize>)> {
        let (dialect, line) = self.file.dialect.clone()?;
        Some((dialect.ok()?, line))
    }

    /// The bytes of the `set` line for a parameter.
    pub fn default_span(&self, name: &str) -> Option<Range<usize>> {
        self.file.default_for(name).map(|default| default.span.clone())
    }

    /// The rolls, in the order written.
    pub fn entries(&self) -> &[GameEntry] {
        &self.entries
    }

    /// The test of each `where` line. A [`Request`](crate::Request) applies them.
    pub fn filters(&self) -> &[GameEntry] {
        &self.filters
    }

    /// The figure of the `find` line. A [`Request`](crate::Request) with no formulas makes the search.
    pub fn search(&self) -> Option<&GameEntry> {
        self.search.as_ref()
    }

    /// Reads one of the rolls, and the defs that it reaches. A default of a single value applies
    /// unless `options` has the parameter. Every span is a place in [`text`](Self::text).
    ///
    /// # Errors
    ///
    /// As [`ParseOptions::parse`].
    pub fn roll(&self, entry: &GameEntry, options: &ParseOptions) -> Result<Roll> {
        let (file, options) =
            (ShiftedFile { file: &self.file, shift: 0 }, self.file.completed(options));
        let formula = notation::read_in(file, &entry.text, entry.span.start, &options)?;
        Ok(Roll::of(formula, entry.label.clone()).written_in(None, Some(&self.file)))
    }

    /// Reads a formula from elsewhere, which may use the file's defs and defaults. Every span is a
    /// place in [`source_of`](Self::source_of).
    ///
    /// # Errors
    ///
    /// As [`ParseOptions::parse`].
    pub fn roll_of(&self, formula: &str, options: &ParseOptions) -> Result<Roll> {
        let file = ShiftedFile { file: &self.file, shift: formula.len() + 1 };
        let read = notation::read_in(file, formula, 0, &self.file.completed(options))?;
        Ok(Roll::of(read, None).written_in(Some(formula), Some(&self.file)))
    }

    /// The formula, a line end, and the file.
    pub fn source_of(&self, formula: &str) -> String {
        format!("{formula}\n{}", self.text())
    }

    /// Splits the places in an error of [`roll_of`](Self::roll_of), or of a question about that roll,
    /// between the two texts. Where [`Error::formula`] is then `None`, they are in the file.
    pub fn locate(error: Error, formula: &str) -> Error {
        error.in_formula(Some(0), "").in_game_from(formula.len() + 1)
    }

    /// Reads every roll.
    ///
    /// # Errors
    ///
    /// Fails with the first of the [`faults`](Self::faults), or else as [`roll`](Self::roll).
    pub fn rolls(&self, options: &ParseOptions) -> Result<Vec<Roll>> {
        if let Some(fault) = self.faults(options).into_iter().next() {
            return Err(fault);
        }
        self.entries.iter().map(|entry| self.roll(entry, options)).collect()
    }

    /// As [`ParseOptions::parameters_in`], with those of the defs that the formula names and of the
    /// defaults that it needs.
    pub fn parameters_in(&self, formula: &str, options: &ParseOptions) -> Vec<String> {
        self.file.parameters_in(formula, options)
    }
}

impl GameEntry {
    /// The label, without its quotes.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// The formula as written, without the label.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of the file that hold the [`text`](Self::text).
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}
