//! The library's one error type.

use std::fmt;
use std::ops::Range;

use crate::remedy::{Remedy, one_of};

/// Bytes of the text as the user gave it.
pub(crate) type Span = Range<usize>;

/// The span of what was never written. An error does not take it as its place.
pub(crate) const NOWHERE: Span = usize::MAX..usize::MAX;

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a question got no answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is wrong, and no limit would make it right.
    Input,
    /// The input is past a limit on time, memory or size.
    Limit,
    /// The host stopped the work.
    Cancelled,
}

/// A failure as data: its cause, its place in the input, and a way out.
///
/// The message may quote the input, so treat it as untrusted text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    cause: Cause,
    message: String,
    span: Option<Range<usize>>,
    /// The remedies in their general words.
    help: Option<String>,
    remedies: Vec<Remedy>,
    edits: Vec<Edit>,
    missing: Option<MissingOption>,
    calls: Vec<Call>,
    formula: Option<usize>,
}

/// The failures that the library or its host can tell apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Cause {
    Overflow,
    OutOfTime,
    /// One method cannot finish in time, though the time has not run out.
    TooSlow,
    OutOfMemory,
    NotExact,
    DivisionByZero,
    Unreadable,
    /// Unreadable because of its encoding.
    Undecoded,
    Other,
}

/// A function call that was under way when a program failed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    name: String,
    span: Range<usize>,
    formula: Option<usize>,
}

/// A change to the input that mends an [`Error`], for an editor to offer.
///
/// ```
/// let error = pipsum::Roll::parse("4d6 drop lowest").unwrap_err();
/// assert_eq!(error.edit().unwrap().apply("4d6 drop lowest").unwrap(), "4d6dl1");
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub(crate) span: Span,
    pub(crate) replacement: String,
    /// The words that introduce the edited text, if the help is to show it.
    pub(crate) lead: Option<&'static str>,
}

/// An option that a formula cannot be read without. Each front end has its own way to give it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum MissingOption {
    /// A value for the parameter with this name.
    Parameter(String),
    /// A dialect.
    Dialect,
}

/// Endless recursion would otherwise leave a trace as long as itself.
const MOST_CALLS: usize = 16;

impl Error {
    #[cold]
    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details {
            kind,
            cause: Cause::Other,
            message,
            span: None,
            help: None,
            remedies: Vec::new(),
            edits: Vec::new(),
            missing: None,
            calls: Vec::new(),
            formula: None,
        }))
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message.into())
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message.into())
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "the work was cancelled".into())
    }

    pub(crate) fn overflow() -> Self {
        Self::limit("a total does not fit in a 64-bit signed integer")
            .caused_by(Cause::Overflow)
            .with_help(format!("keep every total between {} and {}; round a fraction whose parts are longer, as in `round(1000 * x)/1000`", i64::MIN, i64::MAX))
    }

    pub(crate) fn out_of_time(message: String) -> Self {
        Self::limit(message)
            .caused_by(Cause::OutOfTime)
            .with_help("ask a smaller question")
            .or(Remedy::MoreTime)
    }

    pub(crate) fn out_of_memory(message: String) -> Self {
        Self::limit(message).caused_by(Cause::OutOfMemory)
    }

    /// Exact fractions were asked for, and no limit would give them.
    pub(crate) fn not_exact(message: &str) -> Self {
        Self::limit(message).caused_by(Cause::NotExact)
    }

    pub(crate) fn only_in_floats() -> Self {
        Self::limit("part of this roll is known only in floating point").or(Remedy::Floats)
    }

    pub(crate) fn division_by_zero(message: &str) -> Self {
        Self::input(message).caused_by(Cause::DivisionByZero)
    }

    /// For a character that [`is_undecoded`].
    pub(crate) fn undecoded(span: Span) -> Self {
        let error = Self::input("this character is not UTF-8 text").caused_by(Cause::Undecoded);
        error.with_span(span).with_help("save the file as UTF-8")
    }

    /// Fails at the first such character of a text that starts at `offset`.
    pub(crate) fn check_decoded(text: &str, offset: usize) -> Result<()> {
        let Some((at, found)) = text.match_indices(is_undecoded).next() else { return Ok(()) };
        Err(Self::undecoded(offset + at..offset + at + found.len()))
    }

    pub(crate) fn is_undecoded(&self) -> bool {
        self.0.cause == Cause::Undecoded
    }

    /// Says that this was found in reading the text, before any question.
    pub(crate) fn in_reading(self) -> Self {
        match (self.0.kind, self.0.cause) {
            (ErrorKind::Input, Cause::Other) => self.caused_by(Cause::Unreadable),
            _ => self,
        }
    }

    /// For a refusal that rewords `original`, and must keep its code.
    pub(crate) fn rewording(self, original: &Self) -> Self {
        self.caused_by(match original.0.cause {
            Cause::OutOfTime => Cause::TooSlow,
            cause @ (Cause::TooSlow | Cause::OutOfMemory) => cause,
            _ => Cause::Other,
        })
    }

    fn caused_by(mut self, cause: Cause) -> Self {
        self.0.cause = cause;
        self
    }

    /// Whether a total did not fit, which another method may avoid.
    pub(crate) fn is_overflow(&self) -> bool {
        self.0.cause == Cause::Overflow
    }

    pub(crate) fn is_out_of_time(&self) -> bool {
        self.0.cause == Cause::OutOfTime
    }

    /// Sets the place, unless deeper code already knew a narrower one.
    pub(crate) fn with_span(mut self, span: Range<usize>) -> Self {
        if span != NOWHERE {
            self.0.span.get_or_insert(span);
        }
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.remedies.clear();
        self.or(Remedy::Other(help.into()))
    }

    pub(crate) fn with_remedies(mut self, remedies: impl IntoIterator<Item = Remedy>) -> Self {
        self.0.remedies.clear();
        remedies.into_iter().fold(self, Self::or)
    }

    /// Adds one more way out.
    pub(crate) fn or(mut self, remedy: Remedy) -> Self {
        self.0.remedies.push(remedy);
        self.0.help = self.help_in(|remedy| Some(remedy.to_string()));
        self
    }

    /// Puts what could not be done before the message.
    pub(crate) fn because(mut self, what: &str) -> Self {
        self.0.message = format!("{what}: {}", self.0.message);
        self
    }

    /// Adds an edit. Text with several meanings gets one for each.
    pub(crate) fn with_edit(self, edit: impl Into<Option<Edit>>) -> Self {
        self.with_edits(edit.into())
    }

    pub(crate) fn with_edits(mut self, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.0.edits.extend(edits);
        self
    }

    pub(crate) fn take_edits(&mut self) -> Vec<Edit> {
        std::mem::take(&mut self.0.edits)
    }

    pub(crate) fn for_want_of(mut self, missing: MissingOption) -> Self {
        self.0.missing = Some(missing);
        self
    }

    /// Says that the fault lies in the value of a parameter, which no edit of the text can mend.
    pub(crate) fn in_value_of(mut self, name: &str) -> Self {
        self.0.message = format!("in the value of `{name}`, {}", self.0.message);
        self.0.edits.clear();
        self
    }

    /// Adds the next call outwards.
    pub(crate) fn with_call(mut self, name: impl Into<String>, span: Range<usize>) -> Self {
        if self.0.calls.len() < MOST_CALLS && span != NOWHERE {
            self.0.calls.push(Call { name: name.into(), span, formula: None });
        }
        self
    }

    /// Says which of a request's formulas failed, and under which swept values.
    pub(crate) fn in_formula(mut self, index: Option<usize>, values: &str) -> Self {
        self.0.formula = index;
        self.0.span = index.and(self.0.span);
        self.0.calls.retain(|_| index.is_some());
        self.0.calls.iter_mut().for_each(|call| call.formula = index);
        self.under(values)
    }

    /// Says that the text from `start` on is not the formula but the request's game.
    pub(crate) fn in_game_from(mut self, start: usize) -> Self {
        let moved = |span: &mut Span| {
            let is_in_game = span.start >= start;
            if is_in_game {
                *span = span.start - start..span.end - start;
            }
            is_in_game
        };
        let is_in_game = self.0.span.as_mut().is_some_and(moved);
        self.0.formula.take_if(|_| is_in_game);
        // An edit is for the same text as the span.
        self.0.edits.retain_mut(|edit| moved(&mut edit.span) == is_in_game);
        for call in &mut self.0.calls {
            call.formula.take_if(|_| moved(&mut call.span));
        }
        self
    }

    /// Says under which swept values it failed.
    pub(crate) fn under(mut self, values: &str) -> Self {
        if !values.is_empty() {
            self.0.message = format!("with {values}, {}", self.0.message);
        }
        self
    }

    /// Which of the formulas given to a [`Request`](crate::Request) is at fault, counted from 0.
    /// With `None`, a span is in the request's game.
    pub fn formula(&self) -> Option<usize> {
        self.0.formula
    }

    /// Whether the input is wrong, past a limit, or was cancelled.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// A name for the cause that, unlike the message, stays the same in later releases. Those may
    /// add codes for new failures, so fall back on [`kind`](Self::kind).
    ///
    /// | Code | Cause |
    /// |---|---|
    /// | `unreadable` | the text is no formula or program |
    /// | `missing-parameter`, `missing-dialect` | see [`missing_option`](Self::missing_option) |
    /// | `division-by-zero` | some outcome divides by zero |
    /// | `input` | any other wrong input |
    /// | `time-limit`, `memory-limit` | a limit of the context, passed or foreseen |
    /// | `overflow` | a total does not fit in 64 bits |
    /// | `not-exact` | fractions were asked for, and the answer has none |
    /// | `limit` | any other limit |
    /// | `cancelled` | the host stopped the work |
    pub fn code(&self) -> &'static str {
        match (&self.0.missing, self.0.cause, self.0.kind) {
            (Some(MissingOption::Parameter(_)), ..) => "missing-parameter",
            (Some(MissingOption::Dialect), ..) => "missing-dialect",
            (_, Cause::Unreadable | Cause::Undecoded, _) => "unreadable",
            (_, Cause::DivisionByZero, _) => "division-by-zero",
            (_, Cause::OutOfTime | Cause::TooSlow, _) => "time-limit",
            (_, Cause::OutOfMemory, _) => "memory-limit",
            (_, Cause::Overflow, _) => "overflow",
            (_, Cause::NotExact, _) => "not-exact",
            (_, Cause::Other, ErrorKind::Input) => "input",
            (_, Cause::Other, ErrorKind::Limit) => "limit",
            (_, Cause::Other, ErrorKind::Cancelled) => "cancelled",
        }
    }

    /// The cause, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The bytes of the original text that are at fault.
    pub fn span(&self) -> Option<Range<usize>> {
        self.0.span.clone()
    }

    /// The line and column where [`span`](Self::span) starts in `source`, both counted from 1.
    /// Columns count characters.
    pub fn position(&self, source: &str) -> Option<(usize, usize)> {
        let before = source.get(..self.0.span.as_ref()?.start)?;
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        Some((before.matches('\n').count() + 1, last_line.chars().count() + 1))
    }

    /// What to write or ask instead.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The things that the [`help`](Self::help) proposes.
    pub fn remedies(&self) -> &[Remedy] {
        &self.0.remedies
    }

    /// The help in a front end's own `words` for each remedy, without those that it has none for.
    pub fn help_in(&self, words: impl Fn(&Remedy) -> Option<String>) -> Option<String> {
        one_of(self.remedies().iter().filter_map(words))
    }

    /// The ways to mend the text, one for each thing that it may mean. Make one of them, not all.
    pub fn edits(&self) -> &[Edit] {
        &self.0.edits
    }

    /// The one of the [`edits`](Self::edits), if there is no other.
    pub fn edit(&self) -> Option<&Edit> {
        self.0.edits.first().filter(|_| self.0.edits.len() == 1)
    }

    /// The option that would let the text be read as it is.
    pub fn missing_option(&self) -> Option<&MissingOption> {
        self.0.missing.as_ref()
    }

    /// The calls that led to the fault, innermost first; at most sixteen.
    pub fn calls(&self) -> &[Call] {
        &self.0.calls
    }
}

impl Edit {
    /// The bytes of the original text to replace; empty for an insertion.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// What to put in their place.
    pub fn replacement(&self) -> &str {
        &self.replacement
    }

    /// The edited text, or `None` if the span does not fit `text`.
    pub fn apply(&self, text: &str) -> Option<String> {
        Some([text.get(..self.span.start)?, &self.replacement, text.get(self.span.end..)?].concat())
    }
}

impl Call {
    /// The function as it was defined, such as `[reroll ROLL below LIMIT]`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Which of a request's formulas makes the call; `None` if its game or a program does.
    pub fn formula(&self) -> Option<usize> {
        self.formula
    }

    /// The bytes of the program that make the call.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())?;
        self.help().map_or(Ok(()), |help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Error {}

/// The known name that is fewest keystrokes from `word`, and how many. Long names take no part,
/// since comparing them is quadratic.
pub(crate) fn closest<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<(usize, &'a str)> {
    const LONGEST: usize = 64;
    let short = known.into_iter().filter(|name| name.len().max(word.len()) <= LONGEST);
    short.map(|name| (strsim::osa_distance(word, name), name)).min()
}

/// The known name that `word` is most likely a slip for: one wrong key in about four.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (distance, name) = closest(word, known)?;
    (distance <= (word.len().max(2) + 2) / 4).then_some(name)
}

/// Whether a character is what decoding leaves of text in another encoding.
pub(crate) fn is_undecoded(character: char) -> bool {
    matches!(character, char::REPLACEMENT_CHARACTER | '\0')
}
