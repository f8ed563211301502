//! A question as a front end puts it: over several formulas and every swept value.

use super::parameter::{self, Parameter};
use super::series::Series;
use super::{Body, Output, Report, View};
use crate::answer::{Distribution, Modes};
use crate::anydice::run_program;
use crate::context::{Context, Precision, Reservation};
use crate::error::{Error, Result};
use crate::notation::{Dialect, ParseOptions, parameters_in};
use crate::number::{Fraction, Total};
use crate::question::{Roll, Roller};

/// What to find out about each roll.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Question {
    /// Every total between the bounds, with its chance.
    Table {
        /// The lowest total to list.
        from: Option<Total>,
        /// The highest total to list.
        to: Option<Total>,
    },
    /// The chance of a total between the bounds; with neither, of a yes/no formula.
    Chance {
        /// The lowest total that counts.
        at_least: Option<Total>,
        /// The highest total that counts.
        at_most: Option<Total>,
    },
    /// The same chance, exactly, modulo a prime.
    Residue {
        /// The lowest total that counts.
        at_least: Option<Total>,
        /// The highest total that counts.
        at_most: Option<Total>,
        /// The modulus.
        prime: u64,
    },
    /// The most likely totals.
    Mode,
    /// The range, mean, variance, median and mode.
    Stats,
    /// The smallest total `t` with `P(total <= t)` at least this.
    Quantile(Fraction),
    /// The highest total `t` with `P(total >= t)` at least this.
    Target(Fraction),
    /// How the first of two rolls fares against the second.
    Versus,
    /// Random rolls.
    Rolls {
        /// How many.
        times: u64,
        /// The same seed gives the same rolls everywhere.
        seed: u64,
    },
}

/// A [`Question`] with its settings. Answering it gives a [`Report`], as the command line prints.
///
/// ```
/// use pipsum::{Context, Format, Layout, Question, Request};
///
/// let ctx = Context::new();
/// let report = Request::new(Question::Mode).answer(&["d3 + d2 + d3"], &ctx)?;
/// assert_eq!(report.render(&Layout::new(Format::Text), &ctx)?, "5\n");
/// # Ok::<(), pipsum::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Request {
    pub(super) question: Question,
    pub(super) precision: Precision,
    pub(super) view: Option<View>,
    pub(super) summary: bool,
    pub(super) most_rows: Option<u64>,
    dialect: Option<Dialect>,
    parameters: Vec<Parameter>,
}

impl Request {
    /// The question with automatic precision, in the default dialect.
    pub fn new(question: Question) -> Self {
        Self {
            question,
            precision: Precision::Auto,
            view: None,
            summary: false,
            most_rows: None,
            dialect: None,
            parameters: Vec::new(),
        }
    }

    /// Sets the precision. With [`Precision::Exact`] the report also prints its fractions.
    #[must_use]
    pub fn precision(mut self, precision: Precision) -> Self {
        self.precision = precision;
        self
    }

    /// Reads formulas in this dialect.
    #[must_use]
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = Some(dialect);
        self
    }

    /// Gives `@name` a value, or several to sweep over.
    #[must_use]
    pub fn parameter(mut self, parameter: Parameter) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// Sets what text and charts show of a table. A sweep of tables, otherwise shown by its means,
    /// then shows the tables themselves, and a sweep of modes a line for each.
    #[must_use]
    pub fn view(mut self, view: View) -> Self {
        self.view = Some(view);
        self
    }

    /// Adds to each table its mean, deviation and mode.
    #[must_use]
    pub fn with_summary(mut self) -> Self {
        self.summary = true;
        self
    }

    /// Computes only what an overview needs: a summary, bins in place of a table of more than
    /// `most_rows` rows, and the means alone of a sweep.
    #[must_use]
    pub fn abridged(mut self, most_rows: u64) -> Self {
        self.most_rows = Some(most_rows);
        self.with_summary()
    }

    /// Answers for each formula at each combination of swept values, all under one set of limits.
    pub fn answer(&self, formulas: &[&str], ctx: &Context) -> Result<Report> {
        self.check_names(formulas)?;
        let swept: Vec<_> = self.parameters.iter().filter(|p| p.values.len() > 1).collect();
        let combinations = parameter::combinations(&swept)?;
        let mut report = self.report(Vec::new(), ctx)?;
        report.swept = swept.iter().map(|parameter| parameter.name.clone()).collect();
        report.per_roll = combinations.len();
        report.is_sweep = !swept.is_empty()
            && match self.question {
                Question::Table { from, to } => self.view.is_none() && from.or(to).is_none(),
                Question::Mode => self.view.is_none(),
                Question::Rolls { .. } => false,
                _ => true,
            };
        let is_versus = self.question == Question::Versus;
        if is_versus && formulas.len() != 2 {
            return Err(Error::input(format!("versus compares two rolls, not {}", formulas.len()))
                .with_help("quote each roll, as in: versus '2d6 + 3' 'd12 + 3'"));
        }
        let mut roller =
            Roller::new(if let Question::Rolls { seed, .. } = self.question { seed } else { 0 });
        for index in 0..if is_versus { 1 } else { formulas.len() } {
            for values in &combinations {
                let at = |index, error: Error| {
                    error.in_formula(index, &parameter::describe(&report.swept, values))
                };
                let options = self.parse_options(&report.swept, values);
                let parse = |index: usize| {
                    ctx.tick(2000 + 200 * formulas[index].len() as u64)?;
                    Roll::parse_with(formulas[index], &options)
                        .map_err(|error| at(Some(index), error))
                };
                let roll = parse(index)?;
                let mut output = if is_versus {
                    let other = parse(1)?;
                    let odds = roll
                        .versus(&other, self.precision, ctx)
                        .map_err(|error| at(None, error))?;
                    Output::of_pair(
                        [formulas[0], formulas[1]],
                        [&roll, &other],
                        Body::Versus(odds.into()),
                    )
                } else {
                    let body =
                        self.ask(&roll, report.is_sweep, &mut roller, &mut report._memory, ctx);
                    Output::of_roll(
                        formulas[index],
                        &roll,
                        body.map_err(|error| at(Some(index), error))?,
                    )
                };
                output.values.clone_from(values);
                let text = output.name.len() + output.reading.as_ref().map_or(0, String::len);
                report._memory.grow((size_of::<Output>() + text) as u64)?;
                report.outputs.push(output);
            }
        }
        Ok(report)
    }

    /// Runs an AnyDice program, and reports its outputs as tables.
    pub fn run(&self, program: &str, ctx: &Context) -> Result<Report> {
        let run = run_program(program, self.precision, ctx)?;
        let tables = run.outputs().iter().map(|output| (output.label(), output.distribution()));
        let mut report = self.show(tables, ctx)?;
        report.warnings = run.warnings().to_vec();
        Ok(report)
    }

    /// Reports tables that are already computed, under the given labels.
    pub fn show<'a>(
        &self,
        tables: impl IntoIterator<Item = (&'a str, &'a Distribution)>,
        ctx: &Context,
    ) -> Result<Report> {
        let output = |(label, rows): (&str, &Distribution)| {
            Ok(Output::named(label, Body::Table(Series::of_rows(rows, self, ctx)?.into())))
        };
        let outputs = tables.into_iter().map(output).collect::<Result<_>>()?;
        let (from, to) = self.window();
        Ok(Report { question: Question::Table { from, to }, ..self.report(outputs, ctx)? })
    }

    /// Reports modes that are already computed, such as those of a list of face counts.
    pub fn show_modes(&self, label: &str, modes: Modes, ctx: &Context) -> Result<Report> {
        let outputs = vec![Output::named(label, Body::Modes(modes))];
        Ok(Report { question: Question::Mode, ..self.report(outputs, ctx)? })
    }

    fn report(&self, outputs: Vec<Output>, ctx: &Context) -> Result<Report> {
        if let Question::Table { from: Some(low), to: Some(high) } = self.question
            && low > high
        {
            return Err(Error::input(format!("there are no totals from {low} to {high}"))
                .with_help("put the lower total first"));
        }
        Ok(Report {
            question: self.question.clone(),
            view: self.view.unwrap_or_default(),
            fractions: self.precision == Precision::Exact,
            swept: Vec::new(),
            is_sweep: false,
            outputs,
            per_roll: 1,
            warnings: Vec::new(),
            _memory: ctx.reserve(0)?,
        })
    }

    pub(super) fn window(&self) -> (Option<Total>, Option<Total>) {
        match self.question {
            Question::Table { from, to } => (from, to),
            _ => (None, None),
        }
    }

    /// A value that no formula uses is most likely a slip of the pen, and must not pass unseen.
    fn check_names(&self, formulas: &[&str]) -> Result<()> {
        if self.parameters.is_empty() {
            return Ok(());
        }
        let used: Vec<_> = formulas.iter().flat_map(|formula| parameters_in(formula)).collect();
        let same = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
        for (index, Parameter { name, .. }) in self.parameters.iter().enumerate() {
            if self.parameters[..index].iter().any(|earlier| same(&earlier.name, name)) {
                return Err(Error::input(format!("the parameter `{name}` is set twice"))
                    .with_help(format!("give all its values at once, as in {name}=4,6,8")));
            }
            if !used.iter().any(|used| same(used, name)) {
                let nearest =
                    used.iter().take(100).min_by_key(|used| strsim::levenshtein(used, name));
                let help = match nearest {
                    Some(nearest) => format!("did you mean `{nearest}`?"),
                    None => format!("write `@{name}` where the value belongs"),
                };
                return Err(
                    Error::input(format!("no roll uses the parameter `{name}`")).with_help(help)
                );
            }
        }
        Ok(())
    }

    fn parse_options(&self, swept: &[String], values: &[Total]) -> ParseOptions {
        let has_no_bounds = matches!(
            self.question,
            Question::Chance { at_least: None, at_most: None }
                | Question::Residue { at_least: None, at_most: None, .. }
        );
        let mut options = ParseOptions::new().yes_or_no(has_no_bounds);
        if let Some(dialect) = self.dialect {
            options = options.dialect(dialect);
        }
        self.parameters.iter().fold(options, |options, Parameter { name, values: own }| {
            let place = swept.iter().position(|swept| swept.as_str() == name);
            options.parameter(name, place.map_or(own[0], |place| values[place]))
        })
    }

    fn ask(
        &self,
        roll: &Roll,
        is_sweep: bool,
        roller: &mut Roller,
        memory: &mut Reservation,
        ctx: &Context,
    ) -> Result<Body> {
        let precision = self.precision;
        Ok(match &self.question {
            Question::Table { .. } if is_sweep && self.most_rows.is_some() => {
                Body::Mean(roll.moments(precision, ctx)?.0)
            }
            Question::Table { .. } | Question::Versus => {
                Body::Table(Series::of_roll(roll, self, ctx)?.into())
            }
            &Question::Chance { at_least, at_most } => Body::Chance(roll.chance(
                lower_bound(roll, at_least, at_most)?,
                at_most,
                precision,
                ctx,
            )?),
            &Question::Residue { at_least, at_most, prime } => Body::Residue(roll.chance_modulo(
                lower_bound(roll, at_least, at_most)?,
                at_most,
                prime,
                ctx,
            )?),
            Question::Mode => Body::Modes(roll.modes(ctx)?),
            Question::Stats => Body::Stats(roll.stats(precision, ctx)?.into()),
            Question::Quantile(share) => Body::Threshold(roll.quantile(share, precision, ctx)?),
            Question::Target(share) => Body::Threshold(roll.target(share, precision, ctx)?),
            &Question::Rolls { times, .. } => {
                memory.grow(times.saturating_mul(96))?;
                let once = |_| {
                    ctx.tick(200)?;
                    let rolled = roller.roll(roll, ctx)?;
                    memory.grow(rolled.detail().len() as u64).map(|()| rolled)
                };
                Body::Rolls((0..times).map(once).collect::<Result<_>>()?)
            }
        })
    }
}

/// With no bounds at all, the question is whether the formula says yes.
fn lower_bound(
    roll: &Roll,
    at_least: Option<Total>,
    at_most: Option<Total>,
) -> Result<Option<Total>> {
    match at_least.or(at_most) {
        Some(_) => Ok(at_least),
        None if roll.is_yes_or_no() => Ok(Some(Total::ONE)),
        None => Err(Error::input("this roll is not a yes/no question").with_help(
            "add a comparison such as `>= 15`, or give a total, a lowest or a highest total",
        )),
    }
}

impl Output {
    fn named(name: &str, body: Body) -> Self {
        let name = name.into();
        Self {
            name,
            values: Vec::new(),
            reading: None,
            notes: Vec::new(),
            is_yes_or_no: false,
            body,
        }
    }

    fn of_roll(formula: &str, roll: &Roll, body: Body) -> Self {
        let mut notes = roll.notes().to_vec();
        if matches!(&body, Body::Modes(modes) if !modes.is_exact()) {
            notes
                .push("the tie is not proven: these chances agree as far as they are known".into());
        }
        Self {
            reading: Some(roll.reading().into()),
            notes,
            is_yes_or_no: roll.is_yes_or_no(),
            ..Self::named(formula.trim(), body)
        }
    }

    fn of_pair(formulas: [&str; 2], [first, second]: [&Roll; 2], body: Body) -> Self {
        Self {
            reading: Some(format!("{}; against: {}", first.reading(), second.reading())),
            notes: [first.notes(), second.notes()].concat(),
            ..Self::named(&formulas.map(str::trim).join(" vs "), body)
        }
    }
}
