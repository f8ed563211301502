//! What each stretch of a file is, for an editor to colour.

use super::File;
use super::lines::{self, Lines};
use crate::error::Span;
use crate::notation::setting::name_in;
use crate::notation::text::fold;
use crate::notation::{FormulaToken, ParseOptions, TokenClass, tokens_in};

impl File {
    pub(crate) fn tokens(&self, options: &ParseOptions) -> Vec<FormulaToken> {
        let (text, mut tokens, mut done) = (&self.text[..], Vec::new(), 0);
        let options = &self.in_dialect(options);
        for lines in lines::split(text) {
            let (head, formula) = match lines {
                Lines::Formula(span, label) => {
                    let start =
                        span.start + self.clause_in(&text[span.clone()]).map_or(0, |it| it.1);
                    let label = label.map(|label| (TokenClass::Text, label.span));
                    let keywords =
                        (start > span.start).then_some((TokenClass::Keyword, span.start..start));
                    (label.into_iter().chain(keywords).collect(), start..span.end)
                }
                Lines::Dialect(name, line) => {
                    (vec![(TokenClass::Keyword, line.start..name.end)], name.end..name.end)
                }
                Lines::Set(rest, line) => {
                    let (_, name) = name_in(&text[rest.clone()]);
                    let keyword = (TokenClass::Keyword, line.start..rest.start);
                    (
                        vec![keyword, (TokenClass::Parameter, rest.start..rest.start + name)],
                        rest.start + name..rest.end,
                    )
                }
            };
            let parts = tokens_in(&text[formula.clone()], options).into_iter().map(|token| {
                (token.class, formula.start + token.span.start..formula.start + token.span.end)
            });
            for (class, span) in head.into_iter().chain(parts) {
                tokens.extend(between(text, done..span.start));
                done = span.end;
                tokens.extend(trimmed(text, class, span));
            }
        }
        tokens.extend(between(text, done..text.len()));
        tokens
    }
}

/// What no item holds: the colon after a label, and comments.
fn between(text: &str, span: Span) -> impl Iterator<Item = FormulaToken> {
    let comment =
        text[span.clone()].find(|mark| fold(mark) == '#').map_or(span.end, |at| span.start + at);
    let parts =
        [(TokenClass::Symbol, span.start..comment), (TokenClass::Comment, comment..span.end)];
    parts.into_iter().filter_map(|(class, span)| trimmed(text, class, span))
}

fn trimmed(text: &str, class: TokenClass, span: Span) -> Option<FormulaToken> {
    let is_blank = |character| matches!(fold(character), ' ' | '\n');
    let start = span.end - text[span.clone()].trim_start_matches(is_blank).len();
    let length = text[span].trim_matches(is_blank).len();
    (length > 0).then_some(FormulaToken { class, span: start..start + length })
}
