//! The rolls that a request is about: its formulas, or else those of its game.

use std::sync::Arc;

use super::Parameter;
use crate::ask::{Game, GameEntry, Roll};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::notation::{ParseOptions, check_parameter_names};

pub(super) enum AskedRolls<'a> {
    Formulas(&'a [&'a str]),
    /// The game's own rolls.
    Entries(Game),
    /// Formulas that can use the game's defs.
    FormulasWith(&'a [&'a str], Game),
}

/// `text` on one line, without its indents.
pub(super) fn on_one_line(text: &str) -> String {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

impl<'a> AskedRolls<'a> {
    pub(super) fn new(formulas: &'a [&'a str], game: Option<&str>) -> Result<Self> {
        Ok(match game.map(Game::parse).transpose()? {
            None => Self::Formulas(formulas),
            Some(game) if formulas.is_empty() => Self::Entries(game),
            Some(game) => Self::FormulasWith(formulas, game),
        })
    }

    fn game(&self) -> Option<&Game> {
        match self {
            Self::Formulas(_) => None,
            Self::Entries(game) | Self::FormulasWith(_, game) => Some(game),
        }
    }

    fn texts(&self) -> Vec<&str> {
        match self {
            Self::Formulas(formulas) | Self::FormulasWith(formulas, _) => formulas.to_vec(),
            Self::Entries(game) => game.entries().iter().map(GameEntry::text).collect(),
        }
    }

    /// What each roll is called: its label, or else its formula.
    pub(super) fn names(&self) -> Vec<Arc<str>> {
        let Self::Entries(game) = self else {
            return self.texts().into_iter().map(|formula| formula.trim().into()).collect();
        };
        let name = |entry: &GameEntry| match entry.label() {
            Some(label) => label.into(),
            None => on_one_line(entry.text()).into(),
        };
        game.entries().iter().map(name).collect()
    }

    /// The `given` parameters, and after them the game's defaults for the others that the rolls use.
    /// It is here that a fault outside the game's rolls comes to light.
    pub(super) fn parameters(
        &self,
        given: &[Parameter],
        options: &ParseOptions,
    ) -> Result<Vec<Parameter>> {
        let mut all = given.to_vec();
        if let Some(game) = self.game() {
            for default in &game.file.defaults {
                let default = Parameter::of(&default.name, &default.items)?;
                if !given.iter().any(|parameter| parameter.is_called(&default.name)) {
                    all.push(default);
                }
            }
            let first_values = |options, parameter: &Parameter| parameter.set_first(options);
            let faults = game.faults(&all.iter().fold(options.clone(), first_values));
            faults.into_iter().next().map_or(Ok(()), Err)?;
            if matches!(self, Self::Entries(_)) && game.entries().is_empty() {
                return Err(Error::input("this game has no roll to answer")
                    .with_help("add a line with a roll, such as `\"Attack\": d20 + 5`"));
            }
        }
        if all.is_empty() {
            return Ok(all);
        }
        let used = self.names_used(&all, options);
        check_parameter_names(given.iter().map(|parameter| &parameter.name[..]), &used)?;
        all.retain(|parameter| used.iter().any(|name| parameter.is_called(name)));
        Ok(all)
    }

    fn names_used(&self, parameters: &[Parameter], options: &ParseOptions) -> Vec<String> {
        let texts = self.texts().into_iter().chain(parameters.iter().flat_map(Parameter::texts));
        let names_in = |text| match self.game() {
            Some(game) => game.parameters_in(text, options),
            None => options.parameters_in(text),
        };
        texts.flat_map(names_in).collect()
    }

    /// The bytes that reading a roll may go through.
    pub(super) fn size(&self, index: usize) -> usize {
        match self {
            Self::Formulas(formulas) => formulas[index].len(),
            Self::Entries(game) => game.entries()[index].text().len(),
            Self::FormulasWith(formulas, game) => formulas[index].len() + game.text().len(),
        }
    }

    pub(super) fn read(&self, index: usize, options: &ParseOptions, ctx: &Context) -> Result<Roll> {
        match self {
            Self::Formulas(formulas) => Roll::parse_within(formulas[index], options, ctx),
            Self::Entries(game) => game.roll_within(&game.entries()[index], options, ctx),
            Self::FormulasWith(formulas, game) => {
                game.roll_of_within(formulas[index], options, ctx)
            }
        }
    }

    /// The text that the spans of a roll are in.
    pub(super) fn source(&self, index: usize) -> String {
        match self {
            Self::Formulas(formulas) => formulas[index].into(),
            Self::Entries(game) => game.text().into(),
            Self::FormulasWith(formulas, game) => game.source_of(formulas[index]),
        }
    }

    /// Says which text each place in `error` is in. With no `index`, two rolls share the blame.
    pub(super) fn blame(&self, error: Error, index: Option<usize>, values: &str) -> Error {
        match (self, index) {
            (Self::Entries(game), _) => {
                let place = index.map(|index| game.entries()[index].span());
                place.into_iter().fold(error, Error::with_span).under(values)
            }
            (Self::FormulasWith(formulas, _), Some(index)) => {
                error.in_formula(Some(index), values).in_game_from(formulas[index].len() + 1)
            }
            _ => error.in_formula(index, values),
        }
    }
}
