//! The rolls that a request is about: its formulas, or else those of its game.

use std::sync::Arc;

use super::Parameter;
use crate::ask::{Game, GameEntry, Roll};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::notation::{Dialect, ParseOptions, check_parameter_names};

/// The nanoseconds that reading a formula takes: to start, and for each byte.
const PARSE_COST: (u64, u64) = (2000, 200);

pub(super) struct AskedRolls<'a> {
    /// With none, the rolls are the game's own.
    formulas: &'a [&'a str],
    /// Empty if none was given.
    game: Game,
}

/// `text` on one line, without its indents.
pub(super) fn on_one_line(text: &str) -> String {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

impl<'a> AskedRolls<'a> {
    pub(super) fn new(formulas: &'a [&'a str], game: Option<&str>) -> Result<Self> {
        Ok(Self { formulas, game: game.map(Game::parse).transpose()?.unwrap_or_default() })
    }

    fn entries(&self) -> &[GameEntry] {
        if self.formulas.is_empty() { self.game.entries() } else { &[] }
    }

    /// The one that the game names.
    pub(super) fn dialect(&self) -> Option<Dialect> {
        self.game.dialect().map(|(dialect, _)| dialect)
    }

    /// What each roll is called: its label, or else its formula.
    pub(super) fn names(&self) -> Vec<Arc<str>> {
        let name = |entry: &GameEntry| match entry.label() {
            Some(label) => label.into(),
            None => on_one_line(entry.text()).into(),
        };
        let formulas = self.formulas.iter().map(|formula| formula.trim().into());
        formulas.chain(self.entries().iter().map(name)).collect()
    }

    /// The `given` parameters, and after them the game's defaults for the others that the rolls use.
    /// It is here that a fault outside the game's rolls comes to light.
    pub(super) fn parameters(
        &self,
        given: &[Parameter],
        options: &ParseOptions,
    ) -> Result<Vec<Parameter>> {
        let (mut all, game) = (given.to_vec(), &self.game);
        for default in &game.file.defaults {
            let default = Parameter::of(&default.name, &default.items)?;
            if !given.iter().any(|parameter| parameter.is_called(&default.name)) {
                all.push(default);
            }
        }
        let first_values = |options, parameter: &Parameter| parameter.set_first(options);
        let faults = game.faults(&all.iter().fold(options.clone(), first_values));
        faults.into_iter().next().map_or(Ok(()), Err)?;
        if self.formulas.is_empty() && game.entries().is_empty() {
            return Err(Error::input("this game has no roll to answer")
                .with_help("add a line with a roll, such as `\"Attack\": d20 + 5`"));
        }
        if all.is_empty() {
            return Ok(all);
        }
        let rolls = self.formulas.iter().copied().chain(self.entries().iter().map(GameEntry::text));
        let texts = rolls.chain(all.iter().flat_map(Parameter::texts));
        // `@weapon.range` uses `weapon`, if that is data.
        let records = given.iter().filter(|it| it.fixed().is_some_and(|it| it.1.data().is_some()));
        let options = &records.fold(options.clone(), first_values);
        let used: Vec<_> = texts.flat_map(|text| game.parameters_in(text, options)).collect();
        check_parameter_names(given.iter().map(|parameter| &parameter.name[..]), &used)?;
        all.retain(|parameter| used.iter().any(|name| parameter.is_called(name)));
        Ok(all)
    }

    pub(super) fn read(&self, index: usize, options: &ParseOptions, ctx: &Context) -> Result<Roll> {
        let tick = |bytes: usize| ctx.tick(PARSE_COST.0 + PARSE_COST.1 * bytes as u64);
        if let Some(entry) = self.entries().get(index) {
            tick(entry.text().len())?;
            return self.game.roll(entry, options);
        }
        tick(self.formulas[index].len() + self.game.text().len())?;
        self.game.roll_of(self.formulas[index], options)
    }

    /// The text that the spans of a roll are in.
    pub(super) fn source(&self, index: usize) -> String {
        let formula = self.formulas.get(index);
        formula.map_or_else(|| self.game.text().into(), |formula| self.game.source_of(formula))
    }

    /// Says which text each place in `error` is in. With no `index`, two rolls share the blame.
    pub(super) fn blame(&self, error: Error, index: Option<usize>, values: &str) -> Error {
        match (index, self.formulas.is_empty()) {
            (Some(index), true) => error.with_span(self.entries()[index].span()).under(values),
            (None, true) => error.under(values),
            (Some(index), false) => {
                error.in_formula(Some(index), values).in_game_from(self.formulas[index].len() + 1)
            }
            (None, false) => error.in_formula(None, values),
        }
    }
}
