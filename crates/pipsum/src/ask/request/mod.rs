//! A question as a front end puts it: over several formulas and every swept value.
//!
//! The answer is a [`Report`] of plain data, which `render` writes out.

mod answer;
mod asking;
mod estimate;
mod finding;
mod found;
mod parameter;
mod question;
mod rolls;
mod root;
mod search;
mod situation;
mod strategy;
mod sweep;
mod table;
mod wanted;

use std::sync::Arc;

pub(crate) use estimate::Sampling;
pub(crate) use finding::{FieldValue, Finding, List};
pub use found::Found;
pub use parameter::Parameter;
pub use question::{Question, View};
pub(crate) use rolls::on_one_line;
pub(crate) use search::Searched;
pub(crate) use strategy::{ReportedChoice, sort_key};
pub(crate) use sweep::Sweep;
pub(crate) use table::ReportedTable;

use crate::anydice::run_program;
use crate::context::{Context, Precision, Reservation};
use crate::error::{Error, Result};
use crate::notation::{Dialect, Goal, ParameterValue, ParseOptions};
use crate::number::Total;
use crate::table::{Distribution, Modes};
use asking::Asking;
use rolls::AskedRolls;
use search::Search;

/// Fewer random rolls than this are counted at a glance.
pub(crate) const FEWEST_TALLIED: usize = 10;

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
    question: Question,
    precision: Precision,
    view: Option<View>,
    summary: bool,
    most_rows: Option<u64>,
    dialect: Option<Dialect>,
    parameters: Vec<Parameter>,
    game: Option<Arc<str>>,
    choices: bool,
    situation: Vec<String>,
    threshold: Option<Total>,
    top: Option<usize>,
    sampling: Option<Sampling>,
}

/// The answers to a [`Request`], ready to be written out.
#[derive(Debug)]
pub struct Report {
    pub(crate) question: Question,
    pub(crate) view: View,
    /// Whether fractions were asked for, and so are printed.
    pub(crate) fractions: bool,
    pub(crate) sweep: Sweep,
    /// If the first roll is a `find`.
    pub(crate) searched: Option<Searched>,
    /// The parameters that the request or the game gave a single value.
    pub(crate) fixed: Vec<(String, ParameterValue)>,
    pub(crate) dialect: Option<Dialect>,
    pub(crate) threshold: Option<Total>,
    /// Whether each finding is reduced to one figure, in a table or chart over the swept values.
    pub(crate) is_compact: bool,
    /// Roll by roll, and within a roll by field and by point of the sweep.
    pub(crate) findings: Vec<Finding>,
    pub(crate) warnings: Vec<String>,
    memory: Reservation,
}

impl Report {
    /// The tables whose outcomes are all numbers.
    pub(crate) fn tables(&self) -> impl Iterator<Item = (&Finding, &ReportedTable)> + Clone {
        let all = self.findings.iter().filter_map(|finding| Some((finding, finding.table()?)));
        all.filter(|(_, reported)| !reported.rows.is_named())
    }

    pub(crate) fn choices(&self) -> impl Iterator<Item = (&Finding, &ReportedChoice)> {
        self.findings.iter().flat_map(|finding| {
            finding.choices.iter().flatten().map(move |choice| (finding, choice))
        })
    }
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
            game: None,
            choices: false,
            situation: Vec::new(),
            threshold: None,
            top: None,
            sampling: None,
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

    /// Gives the text of a game's file. Formulas can then use its defs, and with no formula its own
    /// rolls are answered. Its `set` lines are defaults for [`parameter`](Self::parameter).
    ///
    /// An error whose [`formula`](Error::formula) is `None` has its span in this text.
    ///
    /// ```
    /// use pipsum::{Context, Format, Layout, Question, Request};
    ///
    /// let (ctx, game) = (Context::new(), "def pair(n) = d(n) + d(n)\npair(6)");
    /// let request = Request::new(Question::Mode).game(game);
    /// let text = Layout::new(Format::Text);
    /// assert_eq!(request.answer(&[], &ctx)?.render(&text, &ctx)?, "7\n");
    /// assert_eq!(request.answer(&["pair(10)"], &ctx)?.render(&text, &ctx)?, "11\n");
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    #[must_use]
    pub fn game(mut self, text: &str) -> Self {
        self.game = Some(text.into());
        self
    }

    /// Adds what each `best` and `least` chooses in each situation. CSV then holds only that.
    #[must_use]
    pub fn with_choices(mut self) -> Self {
        self.choices = true;
        self
    }

    /// Sets how many of its best combinations a `find` gives, in place of 10.
    #[must_use]
    pub fn top(mut self, combinations: usize) -> Self {
        self.top = Some(combinations);
        self
    }

    /// Estimates a table, a chance, the mean or statistics from this many random plays, each figure
    /// with its 95% interval. A seed gives the same estimate on any number of threads.
    #[must_use]
    pub fn sample(mut self, plays: u64, seed: u64) -> Self {
        self.sampling = Some(Sampling { plays, seed });
        self
    }

    /// As [`with_choices`](Self::with_choices), for the situations in which a name has a value, as in
    /// `n=3`, `pot=100..500` or `hand={1, 5, 5}`. Further ones may follow a comma, or in another call.
    #[must_use]
    pub fn when(mut self, situation: &str) -> Self {
        self.situation.push(situation.into());
        self.with_choices()
    }

    /// Sets what text and charts show of a table. A sweep of tables, otherwise shown by its means,
    /// then shows the tables themselves, and a sweep of modes a line for each. Text ranks as it was
    /// written, the first lowest.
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
    /// `most_rows` rows, the means alone of a sweep, and the results alone of many plays of a game.
    #[must_use]
    pub fn abridged(mut self, most_rows: u64) -> Self {
        self.most_rows = Some(most_rows);
        self.with_summary()
    }

    /// Adds to each table of totals the chance of at least `total`, which a sweep then has in place
    /// of the mean. For the web page, and not part of the stable API.
    #[doc(hidden)]
    #[must_use]
    pub fn threshold(mut self, total: Total) -> Self {
        self.threshold = Some(total);
        self
    }

    /// Answers for each formula at each combination of swept values, all under one set of limits.
    pub fn answer(&self, formulas: &[&str], ctx: &Context) -> Result<Report> {
        self.answer_for(AskedRolls::new(formulas, self.game.as_deref())?, ctx)
    }

    fn answer_for(&self, mut rolls: AskedRolls, ctx: &Context) -> Result<Report> {
        self.sampling.map_or(Ok(()), |sampling| sampling.check(self))?;
        situation::Condition::all_in(&self.situation)?;
        let parameters = rolls.parameters(&self.parameters, &self.options())?;
        let fixed = parameters.iter().filter(|parameter| parameter.values.len() == 1);
        let options = fixed.fold(self.options().within(ctx), |options, it| it.set_first(options));
        let is_ranked = matches!(rolls.goal, Some(Goal::Least | Goal::Most));
        let (sweep, top) = (&Sweep::over(&parameters), self.kept(is_ranked)?);
        let search = Search { rolls: &rolls, sweep, options, precision: self.precision, top };
        let (sweep, searched) = search.run(ctx)?;
        let is_compact = (sweep.points() > 1 || is_ranked)
            && match self.question {
                Question::Table { from, to } => self.view.is_none() && from.or(to).is_none(),
                Question::Mode => self.view.is_none(),
                Question::Rolls { .. } | Question::Choose => false,
                _ => true,
            };
        let fixed = parameters.iter().filter_map(Parameter::fixed).collect();
        let dialect = self.dialect.or(rolls.dialect());
        let report =
            Report { sweep, searched, is_compact, fixed, dialect, ..self.report(Vec::new(), ctx)? };
        Asking::new(self, &rolls, &search.options, report, ctx).finish()
    }

    /// How many combinations a `find` keeps.
    fn kept(&self, is_ranked: bool) -> Result<usize> {
        match self.top {
            None => Ok(10),
            Some(_) if !is_ranked => Err(Error::input("there is no search to take the top of")
                .with_help("add a line such as `find least abs(mean((@n)d6) - 20)`")),
            Some(top @ 1..=parameter::MOST_VALUES) => Ok(top),
            Some(_) => Err(Error::input(format!(
                "a search keeps from 1 to {} combinations",
                parameter::MOST_VALUES
            ))),
        }
    }

    /// How to read the rolls, apart from their parameters.
    fn options(&self) -> ParseOptions {
        let options = ParseOptions::new().yes_or_no(self.question.wants_yes_or_no());
        self.dialect.into_iter().fold(options, ParseOptions::dialect)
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
        let finding = |(label, rows): (&str, &Distribution)| {
            let from = |total: Total| rows.table.chance_between(Some(total.ceil()), None, ctx);
            let at_least = self.threshold.map(from).transpose()?;
            let table = ReportedTable::of_rows(rows, self, ctx)?;
            Ok(Finding { name: label.into(), at_least, ..table.into() })
        };
        let findings = tables.into_iter().map(finding).collect::<Result<_>>()?;
        let (from, to) = self.question.window();
        Ok(Report { question: Question::Table { from, to }, ..self.report(findings, ctx)? })
    }

    /// Reports modes that are already computed, such as those of a list of face counts.
    pub fn show_modes(&self, label: &str, modes: Modes, ctx: &Context) -> Result<Report> {
        let findings = vec![Finding { name: label.into(), ..modes.into() }];
        Ok(Report { question: Question::Mode, ..self.report(findings, ctx)? })
    }

    fn report(&self, findings: Vec<Finding>, ctx: &Context) -> Result<Report> {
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
            sweep: Sweep::default(),
            searched: None,
            fixed: Vec::new(),
            dialect: None,
            threshold: self.threshold,
            is_compact: false,
            findings,
            warnings: Vec::new(),
            memory: ctx.reserve(0)?,
        })
    }
}
