//! One answer type for every question, rendered as text, JSON, CSV or SVG.

mod csv;
mod digits;
mod figures;
mod json;
mod lines;
mod parameter;
mod printing;
mod request;
mod safe;
mod series;
mod svg;
mod sweep;
mod text;

use std::io::{self, Write};

pub use parameter::Parameter;
pub use request::{Question, Request};
pub use safe::printable;

use crate::answer::{Chance, Figure, Modes, Stats, Threshold, Versus};
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::{Float, Total};
use crate::question::Rolled;
use series::Series;

/// The answers to a [`Request`], ready to be written out.
#[derive(Debug)]
pub struct Report {
    question: Question,
    view: View,
    /// Whether fractions were asked for, and so are printed.
    fractions: bool,
    /// The parameters that take several values, in the order of each output's `values`.
    swept: Vec<String>,
    /// Whether each output is reduced to one figure, in a table or chart over the swept values.
    is_sweep: bool,
    /// Roll by roll, and within a roll by swept value.
    outputs: Vec<Output>,
    /// The number of outputs of each roll.
    per_roll: usize,
    warnings: Vec<String>,
    _memory: Reservation,
}

#[derive(Debug)]
struct Output {
    /// The formula, or the name that a program gave.
    name: String,
    values: Vec<Total>,
    reading: Option<String>,
    notes: Vec<String>,
    is_yes_or_no: bool,
    body: Body,
}

#[derive(Debug)]
enum Body {
    Table(Box<Series>),
    /// All that a sweep shows of a table.
    Mean(Figure),
    Chance(Chance),
    Residue(u64),
    Modes(Modes),
    Stats(Box<Stats>),
    Threshold(Threshold),
    Versus(Box<Versus>),
    Rolls(Vec<Rolled>),
}

/// Which chance text and charts show for each total.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// The chance of that total.
    #[default]
    Exactly,
    /// The chance of that total or more.
    AtLeast,
    /// The chance of that total or less.
    AtMost,
}

/// The form in which a [`Report`] is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For people; the layout may change between versions.
    #[default]
    Text,
    /// `{"outputs": [...]}`, with fields that last.
    Json,
    /// A row per observation.
    Csv,
    /// A chart of a table or a sweep.
    Svg,
}

type Writer = fn(&Report, &mut dyn Write, &Layout, &Context) -> io::Result<()>;

/// How a [`Report`] is written.
#[derive(Debug, Clone)]
pub struct Layout {
    format: Format,
    /// Chosen here, so that a program which names only some formats links only those.
    writer: Writer,
    digits: Option<usize>,
    width: usize,
    colour: bool,
    all: bool,
}

impl Layout {
    /// Eighty columns, no colour, and long text tables abridged.
    #[inline(always)]
    pub fn new(format: Format) -> Self {
        let writer: Writer = match format {
            Format::Text => text::write,
            Format::Json => |report, out, _, ctx| json::write(report, out, ctx),
            Format::Csv => csv::write,
            Format::Svg => |report, out, _, _| out.write_all(svg::draw(report).as_bytes()),
        };
        Self { format, writer, digits: None, width: 80, colour: false, all: false }
    }

    /// Sets the decimal places in text and CSV, at most 1000.
    #[must_use]
    pub fn digits(mut self, places: usize) -> Self {
        self.digits = Some(places.min(1000));
        self
    }

    /// Sets the columns that text should fit in.
    #[must_use]
    pub fn width(mut self, columns: usize) -> Self {
        self.width = columns.clamp(20, 1000);
        self
    }

    /// Colours text with ANSI codes.
    #[must_use]
    pub fn colour(mut self, on: bool) -> Self {
        self.colour = on;
        self
    }

    /// Has text list every row of a table, and every tied mode.
    #[must_use]
    pub fn all(mut self, on: bool) -> Self {
        self.all = on;
        self
    }
}

impl Report {
    /// Refuses a layout that does not suit this report, or whose writing would not end within the
    /// time limit. Once this has passed, no limit cuts the writing short.
    pub fn check(&self, layout: &Layout, ctx: &Context) -> Result<()> {
        printing::check(self, layout, ctx)
    }

    /// Writes the report, after [`check`](Self::check)ing it. Give it a buffered writer.
    ///
    /// # Errors
    /// Those of `out`. A failed check or a cancelled context gives one that wraps an
    /// [`Error`](crate::Error).
    pub fn write(&self, out: &mut dyn Write, layout: &Layout, ctx: &Context) -> io::Result<()> {
        self.check(layout, ctx).map_err(io::Error::other)?;
        (layout.writer)(self, out, layout, ctx)
    }

    /// The report as a string, which counts against the memory limit.
    pub fn render(&self, layout: &Layout, ctx: &Context) -> Result<String> {
        self.check(layout, ctx)?;
        let _memory = ctx.reserve(2 * printing::size(self, layout).bytes as u64)?;
        let mut bytes = Vec::new();
        (layout.writer)(self, &mut bytes, layout, ctx).map_err(|_| crate::Error::cancelled())?;
        Ok(String::from_utf8(bytes).unwrap_or_default())
    }

    /// What a reader must be told that `format` has no place for, a printable line each: a
    /// program's warnings, and the readings and notes of CSV and of bare numbers.
    pub fn remarks(&self, format: Format) -> Vec<String> {
        let is_bare = matches!(self.question, Question::Mode | Question::Residue { .. });
        let unsaid = format == Format::Csv || (format == Format::Text && is_bare && !self.is_sweep);
        let mut lines = if unsaid { text::readings(self, usize::MAX) } else { Vec::new() };
        lines
            .extend(self.warnings.iter().map(|warning| format!("warning: {}", printable(warning))));
        lines
    }

    /// The swept values of an output, as `AC=12, bonus=3`.
    fn values_of(&self, output: &Output) -> String {
        parameter::describe(&self.swept, &output.values)
    }

    fn label(&self, output: &Output) -> String {
        match self.values_of(output) {
            values if values.is_empty() => output.name.clone(),
            values => format!("{} [{values}]", output.name),
        }
    }

    fn tables(&self) -> impl Iterator<Item = (&Output, &Series)> + Clone {
        self.outputs.iter().filter_map(|output| match &output.body {
            Body::Table(series) => Some((output, &**series)),
            _ => None,
        })
    }
}

impl Body {
    /// How far the truth may be from any figure here, if some are only bounded.
    fn error_bound(&self) -> Option<Float> {
        let of_figure = |figure: &Figure| figure.error_bound().map(Float::new);
        match self {
            Self::Table(series) => {
                series.rows.error_bound().max(series.rows.beyond().and_then(Chance::error_bound))
            }
            Self::Mean(mean) => of_figure(mean),
            Self::Chance(chance) | Self::Threshold(Threshold { chance, .. }) => {
                chance.error_bound()
            }
            Self::Residue(_) | Self::Modes(_) | Self::Rolls(_) => None,
            Self::Stats(stats) => of_figure(&stats.mean).max(of_figure(&stats.variance)),
            Self::Versus(odds) => {
                odds.win.error_bound().max(odds.tie.error_bound()).max(odds.lose.error_bound())
            }
        }
    }

    fn is_exact(&self) -> bool {
        match self {
            Self::Table(series) => series.rows.is_exact(),
            Self::Mean(mean) => mean.is_exact(),
            Self::Chance(chance) | Self::Threshold(Threshold { chance, .. }) => chance.is_exact(),
            Self::Modes(modes) => modes.is_exact(),
            Self::Residue(_) | Self::Rolls(_) => true,
            Self::Stats(stats) => stats.mean.is_exact() && stats.variance.is_exact(),
            Self::Versus(odds) => {
                [&odds.win, &odds.tie, &odds.lose].into_iter().all(Chance::is_exact)
            }
        }
    }
}
