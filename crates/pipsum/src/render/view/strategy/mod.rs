//! A strategy as a person would say it: by thresholds, as a grid, or else as a list.
//!
//! Each shape is one plain table. Situations share a line only if they choose alike.

mod cases;
mod grid;
mod thresholds;

use unicode_width::UnicodeWidthStr;

use super::rounding::figure_text;
use crate::ask::{ChoiceRow, ChoiceTable};
use crate::context::Context;
use crate::error::Result;
use crate::number::Figure;
use crate::render::safe::shortened;
use cases::{Block, Cases};
use grid::Grid;
use thresholds::Thresholds;

/// An option's formula that is longer than this is no name for it.
const LONGEST_CODE: usize = 24;

/// A value that never changes is told in no more columns than this.
const LONGEST_CONSTANT: usize = 40;

/// The bytes of one value of a situation, and the nanoseconds to sort by it once.
const VALUE_BYTES: u64 = 100;
const SORT_NANOSECONDS: u64 = 400;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Shape {
    #[default]
    List,
    Thresholds,
    Grid,
}

#[derive(Default)]
pub(crate) struct Guide {
    pub(crate) shape: Shape,
    /// The name whose values head the columns of a grid.
    pub(crate) across: String,
    pub(crate) head: Vec<String>,
    /// How many cells of a row tell its situation.
    pub(crate) keys: usize,
    pub(crate) rows: Vec<Vec<String>>,
    /// For each cell of a grid after the keys, its place among the `options`.
    pub(crate) tints: Vec<Vec<Option<usize>>>,
    pub(crate) options: Vec<String>,
    pub(crate) notes: Vec<String>,
}

/// What a guide is made from.
struct Survey<'a> {
    cases: Cases<'a>,
    /// The axes that decide.
    axes: Vec<usize>,
    /// What the options have in common, as `keep`, and what each is called apart from that.
    subject: String,
    options: Vec<String>,
    notes: Vec<String>,
}

/// What is picked, if all the names are like `keep = {1, 5}`, and the names without that.
pub(crate) fn apart_from_subject<'a>(names: &[&'a str]) -> (Option<&'a str>, Vec<&'a str>) {
    let split = |name: &&'a str| name.split_once(" = ").filter(|it| !it.1.contains([';', '=']));
    match names.iter().map(split).collect::<Option<Vec<_>>>() {
        Some(parts) if parts.iter().all(|part| part.0 == parts[0].0) => {
            (parts.first().map(|part| part.0), parts.iter().map(|part| part.1).collect())
        }
        _ => (None, names.to_vec()),
    }
}

impl Guide {
    /// The plainest shape that fits in `width` columns.
    pub(crate) fn of(table: &ChoiceTable, width: usize, ctx: &Context) -> Result<Self> {
        Survey::with(table, ctx, |survey| {
            if let [only] = table.rows()
                && only.means().len() > 0
            {
                return survey.means(table, only);
            }
            let list = survey.cases.merged(&survey.axes, &survey.cases.along(&survey.axes));
            let thresholds = Thresholds::of(&survey).filter(|it| it.lines() < list.len());
            let grid = Grid::fitting(&survey, width).filter(|it| 2 * it.lines() <= list.len());
            match (thresholds, grid) {
                (Some(thresholds), _) if thresholds.are_rules_of_thumb() => {
                    thresholds.guide(&survey)
                }
                (Some(thresholds), Some(grid)) if 2 * thresholds.lines() < grid.lines() => {
                    thresholds.guide(&survey)
                }
                (_, Some(grid)) => grid.guide(&survey, width),
                (Some(thresholds), None) => thresholds.guide(&survey),
                (None, None) => survey.list(&list),
            }
        })
    }

    /// A grid that can be drawn, which may have far more cells than text has room for.
    pub(crate) fn picture(table: &ChoiceTable, ctx: &Context) -> Result<Option<Self>> {
        Survey::with(table, ctx, |survey| Some(Grid::drawn(&survey)?.guide(&survey, usize::MAX)))
    }
}

impl<'a> Survey<'a> {
    fn with<T>(table: &'a ChoiceTable, ctx: &Context, work: impl FnOnce(Self) -> T) -> Result<T> {
        let values = (table.rows().len() * (table.names().len() + 1)) as u64;
        let _memory = ctx.reserve(VALUE_BYTES * values)?;
        ctx.tick(3 * SORT_NANOSECONDS * values)?;
        let (forced, free): (Vec<_>, Vec<_>) = table.rows().iter().partition(|row| row.is_forced());
        let mut notes = Vec::new();
        match (forced.len(), free.len()) {
            (0, _) => {}
            (_, 0) => notes.push("there is never more than one option".into()),
            (count, _) => notes.push(format!("left out for having only one option: {count} more")),
        }
        let cases = Cases::of(table.names(), if free.is_empty() { &forced } else { &free });
        let axes = cases.deciding_axes();
        let names: Vec<_> = cases.options.iter().map(|option| option.name()).collect();
        let (subject, names) = apart_from_subject(&names);
        let mut options = Vec::new();
        for (option, name) in cases.options.iter().zip(names) {
            let place = || {
                table.rows().iter().find(|row| row.span() == option.span()).map(ChoiceRow::option)
            };
            match (option.is_unnamed() && name.width() > LONGEST_CODE).then(place).flatten() {
                Some(place) => {
                    options.push(format!("option {}", place + 1));
                    notes.push(format!("option {} is {name}", place + 1));
                }
                None => options.push(name.into()),
            }
        }
        let left_out =
            cases.axes.iter().enumerate().filter(|it| !axes.contains(&it.0)).map(|it| it.1);
        let (fixed, idle): (Vec<_>, Vec<_>) = left_out.partition(|axis| axis.values.len() == 1);
        if !fixed.is_empty() {
            let each = fixed
                .iter()
                .map(|it| format!("{} = {}", it.name, shortened(it.values[0], LONGEST_CONSTANT)));
            notes.push(format!("with {}", each.collect::<Vec<_>>().join(", ")));
        }
        if !idle.is_empty() {
            let names: Vec<_> = idle.iter().map(|axis| axis.name).collect();
            notes.push(format!("not needed to choose: {}", names.join(", ")));
        }
        let subject = subject.unwrap_or("choose").into();
        Ok(work(Self { cases, axes, subject, options, notes }))
    }

    /// A guide with a row for each block. `cells` are those after its `keys`.
    fn guide<T>(
        &self,
        (keys, head): (&[usize], Vec<String>),
        blocks: &[Block<T>],
        cells: impl Fn(&T) -> Vec<String>,
    ) -> Guide {
        let axes = || keys.iter().map(|&axis| &self.cases.axes[axis]);
        let row = |(ranges, held): &Block<T>| {
            axes().zip(ranges).map(|(axis, &range)| axis.range(range)).chain(cells(held)).collect()
        };
        Guide {
            head: axes().map(|axis| axis.name.into()).chain(head).collect(),
            keys: keys.len(),
            rows: blocks.iter().map(row).collect(),
            options: self.options.clone(),
            notes: self.notes.clone(),
            ..Guide::default()
        }
    }

    fn list(&self, blocks: &[Block<usize>]) -> Guide {
        let is_rule = self.axes.is_empty() && self.cases.axes.iter().any(|it| it.values.len() > 1);
        let always = if is_rule { "always " } else { "" };
        let cells = |&option: &usize| vec![format!("{always}{}", self.options[option])];
        self.guide((&self.axes, vec![self.subject.clone()]), blocks, cells)
    }

    /// For a single situation: the option taken, and then the others, each with its mean.
    fn means(&self, table: &ChoiceTable, row: &ChoiceRow) -> Guide {
        let names: Vec<_> = row.means().map(|(option, _)| option.name()).collect();
        let (subject, names) = apart_from_subject(&names);
        let mut options: Vec<_> = names.into_iter().zip(row.means().map(|it| it.1)).collect();
        options[..=row.option()].rotate_right(1);
        let best = options[0].1.map_or(0.0, |mean| mean.value());
        let loss =
            |mean: Option<&Figure>| mean.map_or(f64::INFINITY, |it| (it.value() - best).abs());
        options.sort_by(|a, b| loss(a.1).total_cmp(&loss(b.1)));
        let cells = |(name, mean): (&str, Option<_>)| {
            let mean = mean.map_or("never ends".into(), |it| figure_text(it, 4));
            vec![mean, name.into()]
        };
        let mut notes = self.notes.clone();
        notes.retain(|note| note.starts_with("with "));
        if !table.means_omit().is_empty() {
            notes.push(format!("the means take {} as 0", table.means_omit().join(" and ")));
        }
        let head = vec!["mean".into(), format!("{}, best first", subject.unwrap_or("option"))];
        Guide {
            head,
            keys: 1,
            rows: options.into_iter().map(cells).collect(),
            notes,
            ..Guide::default()
        }
    }
}
