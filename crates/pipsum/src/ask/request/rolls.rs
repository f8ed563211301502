//! The rolls that a request is about: its formulas, or else those of its game.

use std::ops::Range;
use std::sync::Arc;

use super::Parameter;
use crate::ask::{Game, GameEntry, Roll};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::notation::{Clause, Dialect, Goal, ParseOptions, check_parameter_names};

/// The nanoseconds that reading a formula takes: to start, and for each byte.
const PARSE_COST: (u64, u64) = (2000, 200);

/// Its lines are numbered: the formulas, and then the entries. A `find` is the first.
pub(super) struct AskedRolls<'a> {
    /// With none, the rolls are the game's own.
    formulas: &'a [&'a str],
    /// Empty if none was given.
    game: Game,
    /// The game's lines that are answered, and then its `where` lines.
    entries: Vec<GameEntry>,
    answered: usize,
    pub(super) goal: Option<Goal>,
}

/// `text` on one line, without its indents.
pub(crate) fn on_one_line(text: &str) -> String {
    let join = |all: String, line: &str| {
        let is_tight = all.is_empty() || all.ends_with('(') || line.starts_with(')');
        all + if is_tight { "" } else { " " } + line
    };
    text.lines().map(str::trim).filter(|line| !line.is_empty()).fold(String::new(), join)
}

impl<'a> AskedRolls<'a> {
    pub(super) fn new(formulas: &'a [&'a str], game: Option<&str>) -> Result<Self> {
        let game = game.map(Game::parse).transpose()?.unwrap_or_default();
        let own = game.search().into_iter().chain(game.entries()).filter(|_| formulas.is_empty());
        let mut entries: Vec<_> = own.cloned().collect();
        let goal = match formulas.first().map(|first| game.file.clause_in(first)) {
            None => game.file.search.as_ref().map(|search| search.0),
            Some(Some((Clause::Find(goal), _))) => Some(goal),
            Some(_) => None,
        };
        let answered = formulas.len() + entries.len();
        entries.extend_from_slice(game.filters());
        Ok(Self { formulas, game, entries, answered, goal })
    }

    /// Without the game's rolls.
    pub(super) fn search_alone(mut self) -> Result<Self> {
        if self.goal.is_none() {
            return Err(Error::input("there is nothing to find")
                .with_help("give a line such as `find least abs(mean((@n)d6) - 20)`"));
        }
        if self.formulas.is_empty() {
            self.entries.drain(1..self.answered);
            self.answered = 1;
        }
        Ok(self)
    }

    fn entry(&self, index: usize) -> Option<&GameEntry> {
        self.entries.get(index.checked_sub(self.formulas.len())?)
    }

    pub(super) fn filters(&self) -> Range<usize> {
        self.answered..self.formulas.len() + self.entries.len()
    }

    /// Whether the `find` or a `where` uses the parameter.
    pub(super) fn is_searched(&self, parameter: &Parameter, options: &ParseOptions) -> bool {
        let text = |index| self.entry(index).map_or_else(|| self.formulas[index], GameEntry::text);
        let used = |index| self.game.parameters_in(text(index), options);
        self.filters().chain([0]).flat_map(used).any(|name| parameter.is_called(&name))
    }

    pub(super) fn has_dialect(&self, options: &ParseOptions) -> bool {
        self.game.file.in_dialect(options).has_dialect()
    }

    /// The one that the game names.
    pub(super) fn dialect(&self) -> Option<Dialect> {
        self.game.dialect().map(|(dialect, _)| dialect)
    }

    /// What each roll is called: its label, or else its formula.
    pub(super) fn names(&self) -> Vec<Arc<str>> {
        let name = |index| match (self.entry(index), self.goal.filter(|_| index == 0)) {
            (None, _) => self.formulas[index].trim().into(),
            (Some(entry), _) if let Some(label) = entry.label() => label.into(),
            (Some(entry), None) => on_one_line(entry.text()).into(),
            (Some(entry), Some(goal)) => {
                format!("{} {}", goal.keywords(), on_one_line(entry.text())).into()
            }
        };
        (0..self.answered).map(name).collect()
    }

    /// The `given` parameters, and after them the game's defaults for the others that the rolls use.
    /// It is here that a fault outside the game's rolls comes to light.
    pub(super) fn parameters(
        &mut self,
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
        if self.answered == 0 {
            return Err(Error::input("this game has no roll to answer")
                .with_help("add a line with a roll, such as `\"Attack\": d20 + 5`"));
        }
        if all.is_empty() {
            return Ok(all);
        }
        // `@weapon.range` uses `weapon`, if that is data.
        let records = given.iter().filter(|it| it.fixed().is_some_and(|it| it.1.data().is_some()));
        let options = &records.fold(options.clone(), first_values);
        let values = all.iter().flat_map(Parameter::texts);
        let texts = self.formulas.iter().copied().chain(values);
        let mut used: Vec<_> = texts.flat_map(|text| game.parameters_in(text, options)).collect();
        // Beside formulas, a `where` holds only if it is about the parameters that they sweep.
        self.entries.retain(|entry| {
            let own = game.parameters_in(entry.text(), options);
            let is_in =
                |names: &[String], it: &Parameter| names.iter().any(|name| it.is_called(name));
            let adds_a_sweep =
                all.iter().any(|it| it.values.len() > 1 && is_in(&own, it) && !is_in(&used, it));
            let holds = self.formulas.is_empty() || !adds_a_sweep;
            used.extend(own.into_iter().filter(|_| holds));
            holds
        });
        check_parameter_names(given.iter().map(|parameter| &parameter.name[..]), &used)?;
        all.retain(|parameter| used.iter().any(|name| parameter.is_called(name)));
        Ok(all)
    }

    pub(super) fn read(&self, index: usize, options: &ParseOptions, ctx: &Context) -> Result<Roll> {
        let tick = |bytes: usize| ctx.tick(PARSE_COST.0 + PARSE_COST.1 * bytes as u64);
        if let Some(entry) = self.entry(index) {
            tick(entry.text().len())?;
            return self.game.roll(entry, options);
        }
        let formula = self.formulas[index];
        tick(formula.len() + self.game.text().len())?;
        match self.game.file.clause_in(formula) {
            // Blanks for the keywords leave every place as it was.
            Some((Clause::Find(_), length)) if index == 0 => {
                self.game.roll_of(&(" ".repeat(length) + &formula[length..]), options)
            }
            Some(_) => Err(Error::input(
                "`where` is a line of a file, and so is a `find` that does not come first",
            )
            .with_span(0..formula.len())
            .with_help("put the lines in a file, or the `find` before the other rolls")),
            None => self.game.roll_of(formula, options),
        }
    }

    /// Says which text each place in `error` is in. With no `index`, two rolls share the blame.
    pub(super) fn blame(&self, error: Error, index: Option<usize>, values: &str) -> Error {
        match index {
            Some(index) if let Some(entry) = self.entry(index) => {
                error.with_span(entry.span()).under(values)
            }
            Some(index) => {
                error.in_formula(Some(index), values).in_game_from(self.formulas[index].len() + 1)
            }
            None if self.formulas.is_empty() => error.under(values),
            None => error.in_formula(None, values),
        }
    }
}
