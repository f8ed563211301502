//! Writes a [`Report`] as text, JSON, CSV or SVG.
//!
//! `view` works out what is shown, once for all formats; each format only spells it. Nothing here
//! asks a roll anything.

mod cost;
mod csv;
mod digits;
mod json;
mod rows;
mod safe;
mod svg;
mod text;
mod view;

use std::io::{self, Write};

pub use safe::printable;

use crate::ask::request::{Finding, List, Question, Report};
use crate::context::{Context, Cost};
use crate::error::{Error, Result};
use cost::HeldText;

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
    /// The JSON, with all that this release's web page shows. Not part of the stable API.
    #[doc(hidden)]
    Page,
    /// The CSV, with columns for what the web page's controls show. Not part of the stable API.
    #[doc(hidden)]
    PageCsv,
}

/// How a [`Report`] is written.
#[derive(Debug, Clone)]
pub struct Layout {
    format: Format,
    digits: Option<usize>,
    width: usize,
    colour: bool,
    all: bool,
    is_grid: bool,
    advice: Option<[String; 2]>,
    narrowing: Option<String>,
}

impl Layout {
    /// Eighty columns, no colour, and long text tables abridged.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            digits: None,
            width: 80,
            colour: false,
            all: false,
            is_grid: false,
            advice: None,
            narrowing: None,
        }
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

    /// Has text list every row of a table, every tied mode, and every move of a play.
    #[must_use]
    pub fn all(mut self, on: bool) -> Self {
        self.all = on;
        self
    }

    /// Has CSV lay a sweep out as text does, with one figure in each cell. Anything else is refused.
    #[must_use]
    pub fn grid(mut self, on: bool) -> Self {
        self.is_grid = on;
        self
    }

    /// Has abridged text say, in the front end's own words, how to get `every_row`, and how to get
    /// `some_rows` of a table that is too long to compute whole.
    #[must_use]
    pub fn advice(mut self, every_row: &str, some_rows: &str) -> Self {
        self.advice = Some([every_row.into(), some_rows.into()]);
        self
    }

    /// Has a long strategy name the front end's word for [`Request::when`](crate::Request::when).
    #[must_use]
    pub fn narrowing(mut self, word: &str) -> Self {
        self.narrowing = Some(word.into());
        self
    }
}

impl Report {
    /// Refuses a layout that does not suit this report, or whose writing is not expected to end
    /// within the time limit.
    pub fn check(&self, layout: &Layout, ctx: &Context) -> Result<()> {
        self.admitted_cost(layout, ctx).map(drop)
    }

    /// Writes the report, after [`check`](Self::check)ing it. Give it a buffered writer. Once the
    /// first byte is written, no limit cuts the writing short.
    ///
    /// # Errors
    /// Those of `out`. A limit or a cancelled context gives one that wraps an [`Error`].
    pub fn write(&self, out: &mut dyn Write, layout: &Layout, ctx: &Context) -> io::Result<()> {
        let cost = self.admitted_cost(layout, ctx).map_err(io::Error::other)?;
        if cost::is_held_back(cost, ctx) {
            return self.held(layout, ctx).map_err(io::Error::other)?.release(out, ctx);
        }
        let ctx = ctx.without_time_limit();
        cost::admit(cost, &ctx).map_err(io::Error::other)?;
        self.write_checked(out, layout, &ctx)
    }

    /// The report as a string, which counts against the memory limit.
    pub fn render(&self, layout: &Layout, ctx: &Context) -> Result<String> {
        self.check(layout, ctx)?;
        Ok(String::from_utf8(self.held(layout, ctx)?.bytes).unwrap_or_default())
    }

    /// What a reader must be told that `format` has no place for, a printable line each: a
    /// program's warnings, and the readings and notes of CSV and of bare numbers.
    pub fn remarks(&self, format: Format) -> Vec<String> {
        let is_bare = self.question.is_bare();
        let unsaid =
            format == Format::Csv || (format == Format::Text && is_bare && !self.is_compact);
        let mut lines = if unsaid { text::readings(self, usize::MAX) } else { Vec::new() };
        lines
            .extend(self.warnings.iter().map(|warning| format!("warning: {}", printable(warning))));
        lines
    }

    /// Whether the answer itself has a chart, apart from any strategies.
    fn has_chart(&self) -> bool {
        let is_named_mode = |finding: &Finding| matches!(&finding.list, List::Modes(modes) if !modes.named.is_empty());
        match self.question {
            _ if !self.is_compact && self.findings.iter().any(Finding::is_figure) => {
                self.findings.iter().any(|finding| finding.table().is_some())
            }
            Question::Table { .. } => true,
            _ if self.question.is_modular() => false,
            _ => self.is_compact && !self.findings.iter().any(is_named_mode),
        }
    }

    fn admitted_cost(&self, layout: &Layout, ctx: &Context) -> Result<Cost> {
        if layout.format == Format::Svg
            && !self.has_chart()
            && svg::strategies(self, ctx)?.is_empty()
        {
            let help = match self.choices().next() {
                Some(_) => {
                    "a strategy is drawn if it has few options and fits a grid; narrow it to a situation"
                }
                None => "chart a table, a program's outputs, a sweep of a parameter, or a strategy",
            };
            return Err(Error::input("this answer has nothing to chart").with_help(help));
        }
        let has_grid = self.is_compact && self.choices().next().is_none();
        if layout.is_grid && !(has_grid && matches!(layout.format, Format::Csv | Format::PageCsv)) {
            return Err(Error::input(
                "a grid is the CSV of a sweep with one figure at each setting",
            )
            .with_help("ask for CSV, and for means or chances over a parameter's values"));
        }
        let cost = cost::size(self, layout);
        cost::admit(cost, ctx).map(|()| cost)
    }

    fn held(&self, layout: &Layout, ctx: &Context) -> Result<HeldText> {
        let mut text = HeldText::new(ctx)?;
        match self.write_checked(&mut text, layout, ctx) {
            Ok(()) => Ok(text),
            Err(error) => {
                Err(error.downcast().unwrap_or_else(|other| Error::limit(other.to_string())))
            }
        }
    }

    fn write_checked(&self, out: &mut dyn Write, layout: &Layout, ctx: &Context) -> io::Result<()> {
        match layout.format {
            Format::Text => text::write(self, out, layout, ctx),
            Format::Json | Format::Page => json::write(self, out, layout.format, ctx),
            Format::Csv | Format::PageCsv => csv::write(self, out, layout, ctx),
            Format::Svg => {
                let _memory = ctx.reserve(cost::chart_bytes(self)).map_err(io::Error::other)?;
                out.write_all(svg::draw(self, ctx).map_err(io::Error::other)?.as_bytes())
            }
        }
    }
}
