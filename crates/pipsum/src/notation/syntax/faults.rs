//! Errors that point into the text, for the parser and for lowering.

use super::dice::starts_size;
use super::source::{is_letter, run_length};
use super::{Place, Source};
use crate::error::{Edit, Error};
use crate::notation::text::excerpt;

impl Source<'_> {
    pub(crate) fn quote(&self, place: Place) -> String {
        format!("`{}`", excerpt(self.original(place)))
    }

    /// Proposes `replacement` for `place`. If that proves to mend the formula, the error's help
    /// becomes `lead` and the mended text, or with no `lead` stays as it is.
    pub(crate) fn edit(
        &self,
        lead: impl Into<Option<&'static str>>,
        place: Place,
        replacement: &str,
    ) -> Edit {
        Edit { span: self.span(place), replacement: replacement.into(), lead: lead.into() }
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
    pub(crate) fn token_at(&self, at: usize) -> Place {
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
        const EXAMPLE: &str = "write it after the `d`, as in `3d6`, `d%`, `4dF` or `d{1,2,5}`";
        if self.word_at(at) == b"c" {
            let edit = self.edit("for heads as 1 and tails as 0, write", at..at + 1, "{0,1}");
            let error = self.error(
                at - 1..at + 1,
                "Foundry's coins are not supported",
                "list the faces, as in `3d{0,1}`",
            );
            return error.with_edit(edit);
        }
        let next = self.past_blanks(at);
        let edit =
            starts_size(self.text_from(next)).then(|| self.edit("remove the space:", at..next, ""));
        self.error(at - 1..at, "the die has no number of sides", EXAMPLE).with_edit(edit)
    }

    #[cold]
    pub(crate) fn no_test_value(&self, comparison: Place) -> Error {
        let end = comparison.end + run_length(self.text_from(comparison.end), |byte| byte == b' ');
        let edit = if self.bytes[..comparison.start].last().copied().is_some_and(is_letter) {
            self.edit("remove the space:", comparison.end..end, "")
        } else {
            let spaced = format!(" {} ", self.original(comparison.clone()));
            self.edit("to compare totals, write", comparison.start..end, &spaced)
        };
        let problem = "touches the dice, so it tests each die and needs a number right after it";
        let help = "test each die like `5d10>=8`, or the total like `5d10 >= 8`";
        self.blame(comparison, problem, help).with_edit(edit)
    }

    /// The error for a roll that starts at `place` with nothing to join it to the one before.
    #[cold]
    pub(crate) fn no_operator(&self, place: Place) -> Error {
        let message = format!("an operator is missing before {}", self.quote(place.clone()));
        self.error(place, message, "write the one that is meant, such as `+` or `*`")
    }
}
