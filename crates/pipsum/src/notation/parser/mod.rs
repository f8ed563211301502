//! A recursive-descent parser that settles every question of dialect as it goes.
//!
//! ```text
//! formula = { "let" name "=" formula ";" } ( "if" logic "then" formula "else" formula | logic )
//! logic   = roll, joined by "not", "and", "or"
//! roll    = sum [ cmp sum ]
//! sum     = product { ("+" | "-") product }
//! product = unary { ("*" | "/" | "//" | "%" | " x ") unary }
//! unary   = { "+" | "-" } atom [ ("^" | "**") unary ]
//! atom    = dice {modifier} | group {modifier} | amount | name | name "(" list ")"
//! dice    = [amount] "d" ( amount | "%" | "F" | "F.1" | "F.2" | faces )
//! group   = "{" list "}" | "(" list ")"
//! amount  = number | parameter | "(" formula ")" | "[[" formula "]]"
//! ```

mod action;
mod arithmetic;
mod atom;
mod comparison;
mod dice;
mod formula;
mod group;
mod leftover;
mod modifier;
mod parts;
mod reach;
mod scoring;
mod spelling;
mod steps;

use std::collections::HashMap;
use std::ops::Range;

use super::source::{LABEL, Source, excerpt, is_word_byte, run_length};
use super::{Dialect, ParseOptions};
use crate::error::{Error, Result};
use crate::model::{Expr, ExprKind, Function};
use crate::number::Total;

const DEEPEST: usize = 256;
/// An optimised build stays well below this. Without optimisation, the longest ways round the
/// grammar could overflow a 2 MiB stack before they are [`DEEPEST`].
const MOST_STACK_BYTES: usize = 1792 << 10;
const MOST_NOTES: usize = 8;

/// A formula, and what was learnt about its spelling.
pub(super) struct Parsed {
    pub(super) expr: Expr,
    pub(super) notes: Vec<String>,
    /// Whether some dialect may accept it and disagree about it.
    pub(super) contested: bool,
    /// Whether the dialect's own program has all the spellings used.
    pub(super) native: bool,
}

pub(super) fn parse(
    text: &str,
    dialect: Option<Dialect>,
    options: &ParseOptions,
) -> Result<Parsed> {
    let source = Source::new(text, dialect);
    let mut parser = Parser {
        source: &source,
        options,
        dialect,
        at: 0,
        depth: 0,
        stack_base: stack_address(),
        names: HashMap::new(),
        bound: 0,
        defaults: HashMap::new(),
        total_comparison: None,
        yes_or_no_bracket: None,
        last_dice_end: None,
        poured: 0,
        unreachable: false,
        fractions: false,
        negatives: false,
        contested: false,
        native: true,
        ours_alone: false,
        notes: Vec::new(),
    };
    let mut expr = parser.formula(options.yes_or_no)?;
    parser.finish()?;
    if parser.fractions && parser.follows(Dialect::Avrae) && !expr.is_yes_or_no() {
        expr = arithmetic::applied(Function::Trunc, expr);
    }
    let contested = parser.contested && !parser.ours_alone;
    Ok(Parsed { expr, notes: parser.notes, contested, native: parser.native })
}

/// Roughly where the stack has grown to.
fn stack_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// Places are indices into the cleaned text; only spans refer to the original.
struct Parser<'a> {
    source: &'a Source<'a>,
    options: &'a ParseOptions,
    dialect: Option<Dialect>,
    /// Just past the last thing read.
    at: usize,
    depth: usize,
    stack_base: usize,
    /// For each name in scope, its places in the stack of names, innermost last.
    names: HashMap<String, Vec<usize>>,
    /// The height of that stack.
    bound: usize,
    /// The defaults of the parameters so far; a later use need not repeat one.
    defaults: HashMap<String, Total>,
    /// The place of a comparison that compares totals even though it may touch dice.
    total_comparison: Option<usize>,
    /// The place of a bracket around the whole of a yes-or-no question.
    yes_or_no_bracket: Option<usize>,
    last_dice_end: Option<usize>,
    /// How much groups have copied into their pools.
    poured: usize,
    /// Whether a constant condition rules out this part, so that its numbers need make no sense.
    unreachable: bool,
    /// Whether anything so far can be a fraction, or negative. Until then, the dialects' ways of
    /// rounding and of taking remainders make no difference.
    fractions: bool,
    negatives: bool,
    contested: bool,
    native: bool,
    /// Whether there is a spelling that none of the programs has.
    ours_alone: bool,
    notes: Vec<String>,
}

impl<'a> Parser<'a> {
    fn text_from(&self, at: usize) -> &'a [u8] {
        &self.source.bytes[at..]
    }

    fn rest(&self) -> &'a [u8] {
        self.text_from(self.at)
    }

    fn past_blanks(&self, at: usize) -> usize {
        at + run_length(self.text_from(at), |byte| byte == b' ' || byte == LABEL)
    }

    /// The place of the next thing to read.
    fn next(&self) -> usize {
        self.past_blanks(self.at)
    }

    fn skip_blanks(&mut self) -> usize {
        self.at = self.next();
        self.at
    }

    fn word_at(&self, at: usize) -> &'a [u8] {
        let text = self.text_from(at);
        &text[..run_length(text, is_word_byte)]
    }

    /// Reads `symbol` if it comes next.
    fn eat(&mut self, symbol: &str) -> bool {
        let next = self.next();
        let found = self.text_from(next).starts_with(symbol.as_bytes());
        if found {
            self.at = next + symbol.len();
        }
        found
    }

    /// Reads `word` if it comes next and is not just the start of a longer word.
    fn eat_word(&mut self, word: &str) -> bool {
        let after = self.text_from(self.next()).strip_prefix(word.as_bytes());
        after.is_some_and(|after| !after.first().copied().is_some_and(is_word_byte))
            && self.eat(word)
    }

    /// Reads the partner of the bracket at `opening`.
    fn close(&mut self, opening: usize, closer: &str) -> Result<()> {
        if self.eat(closer) { Ok(()) } else { Err(self.unclosed(opening, closer)) }
    }

    /// Goes one level deeper; the caller comes back up unless it fails.
    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth <= DEEPEST && stack_address().abs_diff(self.stack_base) <= MOST_STACK_BYTES {
            return Ok(());
        }
        Err(Error::limit(format!("the formula is nested more than {} deep", self.depth - 1))
            .with_span(self.source.span(self.at - 1..self.at))
            .with_help("remove brackets, or name parts of it with `let`"))
    }

    /// What was read since `start`.
    fn expr_since(&self, start: usize, kind: ExprKind) -> Expr {
        Expr::new(kind, self.source.span(start..self.at))
    }

    /// Whether this dialect was chosen. Asking marks the formula as one that dialects may dispute.
    fn follows(&mut self, dialect: Dialect) -> bool {
        self.contested = true;
        self.dialect == Some(dialect)
    }

    /// Records that only these dialects' own programs have the spelling just read.
    fn native_to(&mut self, dialects: &[Dialect]) {
        self.ours_alone |= dialects.is_empty();
        self.native &= self.dialect.is_some_and(|dialect| dialects.contains(&dialect));
    }

    fn note(&mut self, note: String) {
        if self.notes.len() < MOST_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn original(&self, range: Range<usize>) -> &'a str {
        &self.source.original[self.source.span(range)]
    }

    fn quote(&self, range: Range<usize>) -> String {
        format!("`{}`", excerpt(self.original(range)))
    }

    /// The formula around `range` with `replacement` in its place, quoted.
    fn respelled(&self, range: Range<usize>, replacement: &str) -> String {
        const CONTEXT: usize = 24;
        let (start, end) = (range.start.saturating_sub(CONTEXT), range.end + CONTEXT);
        let before = excerpt(self.original(start..range.start));
        let after = excerpt(self.original(range.end..end));
        let cut = |is_cut| if is_cut { "…" } else { "" };
        let (opening, ending) = (cut(start > 0), cut(end < self.source.bytes.len()));
        format!("`{opening}{before}{replacement}{after}{ending}`")
    }

    fn error(
        &self,
        range: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Error {
        Error::input(message).with_span(self.source.span(range)).with_help(help)
    }
}
