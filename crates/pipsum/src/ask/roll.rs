//! A roll as the public sees it.

use std::sync::{Arc, Mutex, OnceLock};

use super::request::on_one_line;
use super::solving::Solved;
use crate::compose::{self, Method, Recipe};
use crate::error::{Error, Result, Span};
use crate::model::{Expr, Program};
use crate::notation::{self, Data, File, Formula, ParseOptions, ShiftedFile};
use crate::quantity::Tuning;
use crate::table::Outcome;

/// A roll of dice, ready for any number of questions.
///
/// It is only a description: each question picks its own method, and nothing is computed until
/// one is asked. So a fault that depends on the dice, such as a possible division by zero, is
/// reported by the questions. Cloning is cheap.
///
/// ```
/// use pipsum::{Context, Precision, Roll};
///
/// let ctx = Context::new();
/// let chance = Roll::parse("4d6kh3")?.chance(Some(18.into()), None, Precision::Exact, &ctx)?;
/// assert_eq!(chance.fraction().unwrap().to_string(), "7/432");
///
/// let (mean, _) = Roll::parse("1d6!")?.moments(Precision::Exact, &ctx)?;
/// assert_eq!(mean.fraction().unwrap().to_string(), "21/5");
/// # Ok::<(), pipsum::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Roll(pub(super) Arc<Shared>, pub(super) &'static Tuning);

#[derive(Debug, Default)]
pub(super) struct Shared {
    /// A roll starts with one of these two, and makes the other from it when that is needed.
    formula: OnceLock<Arc<Formula>>,
    recipe: OnceLock<Arc<Recipe>>,
    label: Option<Arc<str>>,
    text: OnceLock<RollText>,
    /// What some outcome would fail with, once that has been looked for.
    pub(super) fault: OnceLock<Option<Error>>,
    pub(super) solved: Mutex<Solved>,
    /// The roll with numbers for its figures, if it has any.
    pub(super) playable: OnceLock<Option<Roll>>,
}

/// What the spans of a roll are in: a formula and a line end, if it is not the file's own, then the file.
#[derive(Debug, Clone)]
struct RollText {
    formula: Option<Arc<str>>,
    file: Option<Arc<File>>,
}

impl ParseOptions {
    /// Reads a roll with these options.
    ///
    /// # Errors
    ///
    /// As [`Roll::parse`], and if a parameter has neither a value nor a default.
    pub fn parse(&self, text: &str) -> Result<Roll> {
        let file = ShiftedFile { file: &File::default(), shift: 0 };
        Ok(Roll::of(notation::read_in(file, text, 0, self)?, None).written_in(Some(text), None))
    }
}

impl From<&Roll> for Data {
    fn from(roll: &Roll) -> Self {
        Self::roll(roll.formula().clone())
    }
}

impl Roll {
    /// Reads a roll such as `4d6kh3+2`, in no particular dialect. [`ParseOptions`] reads others.
    ///
    /// # Errors
    ///
    /// Fails, with the place and a spelling that would work, if any part of the text cannot be
    /// read or can never be rolled, or if it is longer than 1 MiB or nested over 256 deep.
    ///
    /// ```
    /// let roll = pipsum::Roll::parse("/r 4d6kh3 + 2")?;
    /// assert_eq!(roll.reading(), "roll 4d6, keep the highest 3, then add 2");
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        ParseOptions::new().parse(text)
    }

    pub(super) fn of(formula: Formula, label: Option<Arc<str>>) -> Self {
        let formula = Arc::new(formula).into();
        Self(Arc::new(Shared { formula, label, ..Shared::default() }), &Tuning::USUAL)
    }

    pub(super) fn written_in(self, formula: Option<&str>, file: Option<&Arc<File>>) -> Self {
        _ = self.0.text.set(RollText { formula: formula.map(Arc::from), file: file.cloned() });
        self
    }

    /// For a roll that is made from `other`, and has the same spans.
    fn written_as(self, other: &Self) -> Self {
        _ = other.0.text.get().map(|text| self.0.text.set(text.clone()));
        self
    }

    /// What is written there, on one line. A composed roll has no text.
    pub(crate) fn quote(&self, span: &Span) -> String {
        let Some(RollText { formula, file }) = self.0.text.get() else { return String::new() };
        let shift = formula.as_ref().map_or(0, |formula| formula.len() + 1);
        let text = match span.start.checked_sub(shift) {
            Some(start) => file.as_ref().and_then(|file| file.text.get(start..span.end - shift)),
            None => formula.as_ref().and_then(|formula| formula.get(span.clone())),
        };
        on_one_line(text.unwrap_or_default())
    }

    pub(super) fn composed<'a>(method: Method, parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let recipe = Recipe::new(method, parts.into_iter().map(|it| it.recipe().clone()).collect());
        Self(Arc::new(Shared { recipe: recipe.into(), ..Shared::default() }), &Tuning::USUAL)
    }

    pub(super) fn with_program(&self, program: Program) -> Self {
        Self(Self::of(self.formula().with_program(program), self.0.label.clone()).0, self.1)
            .written_as(self)
    }

    pub(super) fn certain(outcome: Outcome) -> Self {
        Self::composed(Method::Certain(outcome), [])
    }

    fn recipe(&self) -> &Arc<Recipe> {
        let written = || Recipe::new(Method::Written(self.formula().clone()), Vec::new());
        self.0.recipe.get_or_init(written)
    }

    fn formula(&self) -> &Arc<Formula> {
        self.0.formula.get_or_init(|| Arc::new(compose::flatten(self.recipe())))
    }

    /// The fields of all the records that the roll mentions, in the order first written.
    pub fn fields(&self) -> &[String] {
        &self.program().fields
    }

    /// The roll of one field of this roll's records, where an absent field is 0.
    ///
    /// # Errors
    ///
    /// Fails if no record in the text has that field.
    pub fn field(&self, name: &str) -> Result<Self> {
        self.formula().field(name).map(|formula| Self::of(formula, None).written_as(self))
    }

    pub(crate) fn program(&self) -> &Program {
        &self.formula().program
    }

    pub(crate) fn expr(&self) -> &Expr {
        &self.program().main
    }

    /// The label that the roll has in its [`Game`](crate::Game).
    pub fn label(&self) -> Option<&str> {
        self.0.label.as_deref()
    }

    /// Dice notation in words, such as "roll 5d10, count dice showing 8 or more". A roll with names,
    /// calls or conditions is given as it was written.
    pub fn reading(&self) -> &str {
        &self.formula().reading
    }

    pub(crate) fn has_words(&self) -> bool {
        self.formula().has_words
    }

    /// Remarks on how the text was read, such as where another dialect would differ.
    pub fn notes(&self) -> &[String] {
        &self.formula().notes
    }

    /// Each text that the roll or its defs mention, in the order first written.
    pub fn texts(&self) -> &[String] {
        &self.program().texts
    }

    /// Whether the form of the roll allows an outcome that is text or a record.
    pub fn is_named(&self) -> bool {
        !self.program().result().is_numeric()
    }

    /// Whether the roll asks a question, so that its total is 1 for yes and 0 for no.
    pub fn is_yes_or_no(&self) -> bool {
        self.program().result().is_yes_or_no()
    }
}
