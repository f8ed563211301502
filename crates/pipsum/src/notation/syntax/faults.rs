//! Errors that point into the text, for the parser and for lowering.

use super::dice::starts_size;
use super::source::run_length;
use super::{Place, Source};
use crate::error::Error;
use crate::notation::text::excerpt;

impl Source<'_> {
    pub(crate) fn quote(&self, place: Place) -> String {
        format!("`{}`", excerpt(self.original(place)))
    }

    /// The formula around `place` with `replacement` in its place, quoted.
    pub(crate) fn respelled(&self, place: Place, replacement: &str) -> String {
        const CONTEXT: usize = 24;
        let (start, end) = (place.start.saturating_sub(CONTEXT), place.end + CONTEXT);
        let before = excerpt(self.original(start..place.start));
        let after = excerpt(self.original(place.end..end));
        let cut = |is_cut| if is_cut { "…" } else { "" };
        let (opening, ending) = (cut(start > 0), cut(end < self.bytes.len()));
        format!("`{opening}{before}{replacement}{after}{ending}`")
    }

    pub(crate) fn error(
        &self,
        place: Place,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Error {
        Error::input(message).with_span(self.span(place)).with_help(help)
    }

    /// An error whose message quotes the text at fault, and goes on with `problem`.
    pub(crate) fn blame(&self, place: Place, problem: &str, help: impl Into<String>) -> Error {
        self.error(place.clone(), format!("{} {problem}", self.quote(place)), help)
    }

    /// The word at `at`, or else one byte.
    pub(super) fn token_at(&self, at: usize) -> Place {
        at..at + self.word_at(at).len().max(1)
    }

    #[cold]
    pub(crate) fn too_deep(&self, place: Place, how: &str) -> Error {
        Error::limit(format!("the formula is nested {how}"))
            .with_span(self.span(place))
            .with_help("remove brackets, or name parts of it with `let`")
    }

    /// The error for a `d` with no size at `at`, just after it.
    #[cold]
    pub(crate) fn no_size(&self, at: usize) -> Error {
        let next = self.past_blanks(at);
        if self.word_at(at) == b"c" {
            let coin = self.respelled(at..at + 1, "{0,1}");
            let help = format!("for heads as 1 and tails as 0, write {coin}");
            return self.error(at - 1..at + 1, "Foundry's coins are not supported", help);
        }
        let help = if starts_size(self.text_from(next)) {
            format!("remove the space: {}", self.respelled(at..next, ""))
        } else {
            "write it after the `d`, as in `3d6`, `d%`, `4dF` or `d{1,2,5}`".into()
        };
        self.error(at - 1..at, "the die has no number of sides", help)
    }

    #[cold]
    pub(crate) fn no_face(&self, place: Place) -> Error {
        let help = "list faces like `{1,2,5}`, `{-1..2}` or `{0:3,1}`";
        self.error(place, "a fixed whole number must stand here", help)
    }

    #[cold]
    pub(crate) fn no_test_value(&self, comparison: Place) -> Error {
        let blanks = run_length(self.text_from(comparison.end), |byte| byte == b' ');
        let symbol = format!(" {} ", self.original(comparison.clone()));
        let spaced = self.respelled(comparison.start..comparison.end + blanks, &symbol);
        let problem = "touches the dice, so it tests each die and needs a number right after it";
        self.blame(comparison, problem, format!("to compare totals, write {spaced}"))
    }

    /// The error for two rolls with only `gap` between them.
    #[cold]
    pub(crate) fn no_operator(&self, gap: Place) -> Error {
        let place = self.token_at(gap.end);
        let joined = if self.bytes[gap.clone()].contains(&b' ') {
            self.respelled(gap, " + ")
        } else {
            self.respelled(gap.end..gap.end, "*")
        };
        let message = format!("an operator is missing before {}", self.quote(place.clone()));
        self.error(place, message, format!("write one, as in {joined}"))
    }
}
