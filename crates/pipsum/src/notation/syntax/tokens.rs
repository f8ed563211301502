//! What each stretch of a formula is, for an editor to colour.

use std::ops::Range;

use super::FormulaParser;
use super::source::{LABEL, PARAMETER, Source, TEXT, is_letter, run_length};
use crate::notation::dialect::Rulebook;

/// A stretch of a formula, from [`tokens_in`](crate::tokens_in).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormulaToken {
    /// What it is.
    pub class: TokenClass,
    /// Its bytes in the text.
    pub span: Range<usize>,
}

/// What a [`FormulaToken`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TokenClass {
    /// A number that belongs to no dice or modifier.
    Number,
    /// Such as `3d6`.
    Dice,
    /// Such as `kh3` or `>=8`.
    Modifier,
    /// Such as `if`.
    Keyword,
    /// The name in a call.
    Function,
    /// Any other word.
    Name,
    /// Such as `@bonus`.
    Parameter,
    /// Operators, brackets and separators.
    Symbol,
    /// A command, a label or a comment.
    Comment,
    /// Such as `"miss"`.
    Text,
}

pub(crate) fn tokens(text: &str, mut rulebook: Rulebook, yes_or_no: bool) -> Vec<FormulaToken> {
    let source = Source::new(text, &mut rulebook);
    let length = source.bytes.len();
    let by_byte = source.bytes.iter().map(|&byte| match byte {
        b' ' | LABEL => TokenClass::Comment,
        PARAMETER => TokenClass::Parameter,
        TEXT => TokenClass::Text,
        b'0'..=b'9' => TokenClass::Number,
        _ if is_letter(byte) => TokenClass::Name,
        _ => TokenClass::Symbol,
    });
    let mut parser = FormulaParser::new(&source, rulebook);
    parser.classes = by_byte.collect();
    // After a fault, reading starts afresh just past it.
    while parser.at < length {
        let start = parser.at;
        parser.item(yes_or_no);
        parser.defs.clear();
        if let Some((_, at)) = parser.fault.take() {
            let dots = run_length(source.text_from(at), |byte| byte == b'.');
            parser.at = if at > start { at } else { source.token_at(at).end.max(at + dots) };
        }
    }
    let whole = source.span(0..length);
    let mut at = 0;
    let runs = parser.classes.chunk_by(|a, b| a == b).map(|run| {
        at += run.len();
        (run[0], source.span(at - run.len()..at))
    });
    let [before, after] =
        [0..whole.start, whole.end..text.len()].map(|span| (TokenClass::Comment, span));
    let trimmed = [before].into_iter().chain(runs).chain([after]).map(|(class, span)| {
        let start = span.end - text[span.clone()].trim_start().len();
        FormulaToken { class, span: start..start + text[span].trim().len() }
    });
    trimmed.filter(|token| !token.span.is_empty()).collect()
}
