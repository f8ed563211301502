//! Where a roll came from, and so where its faults lie.

use pipsum::ParseOptions;

use crate::error::Failure;

/// The text that a roll was read from.
#[derive(Clone)]
pub(crate) struct Written {
    pub(crate) formula: String,
    pub(crate) options: ParseOptions,
    /// The file whose defs it may use, and its place among the file's rolls if it is one.
    pub(crate) game: Option<(pipsum::Game, Option<usize>)>,
}

impl Written {
    pub(crate) fn read(&self) -> pipsum::Result<pipsum::Roll> {
        match &self.game {
            None => pipsum::Roll::parse_with(&self.formula, &self.options),
            Some((game, None)) => game.roll_of(&self.formula, &self.options),
            Some((game, Some(place))) => game.roll(&game.entries()[*place], &self.options),
        }
    }

    /// The text that spans lie in.
    pub(crate) fn source(&self) -> String {
        match &self.game {
            None => self.formula.clone(),
            Some((game, None)) => game.source_of(&self.formula),
            Some((game, Some(_))) => game.text().into(),
        }
    }

    pub(crate) fn failure(&self, error: &pipsum::Error) -> Failure {
        let failure = Failure::of(error, Some(&self.source()));
        match self.game {
            Some((_, None)) => failure.in_formula_or_file(&self.formula),
            _ => failure,
        }
    }
}
