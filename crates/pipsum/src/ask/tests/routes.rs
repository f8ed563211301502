//! Every other question, in every precision, against a table that has been checked.
//!
//! Each takes its own route through the engine. One that is past a limit is let go.

use super::{Outcome, context, require};
use crate::ask::Roll;
use crate::context::Precision;
use crate::error::{ErrorKind, Result};
use crate::number::Total;
use crate::table::{Distribution, Extreme};

/// Two floats' errors, and what an endless table leaves out.
const SLACK: f64 = 5e-12;
/// Comparing a roll with itself takes the square of this.
const MOST_ROWS: usize = 3000;

struct Known {
    rows: Vec<(Total, f64)>,
    is_whole: bool,
}

impl Known {
    fn chance(&self, test: impl Fn(Total) -> bool) -> f64 {
        self.rows.iter().filter(|row| test(row.0)).map(|row| row.1).sum()
    }
}

fn within_limits<T>(answer: Result<T>) -> Outcome<Option<T>> {
    match answer {
        Err(error) if error.kind() == ErrorKind::Limit => Ok(None),
        answer => answer.map(Some).map_err(|error| error.to_string()),
    }
}

fn near(what: &str, ours: f64, wanted: f64) -> Outcome {
    require((ours - wanted).abs() <= SLACK, || format!("{what} is {ours}, not {wanted}"))
}

pub(super) fn check_other_routes(roll: &Roll, table: &Distribution) -> Outcome {
    if table.len() > MOST_ROWS {
        return Ok(());
    }
    let rows = table.rows().map(|row| (row.total().unwrap(), row.chance().to_f64())).collect();
    let known = Known { rows, is_whole: table.beyond().is_none() };
    for precision in [Precision::Auto, Precision::Exact, Precision::Float] {
        for check in [tables, chances, thresholds, statistics, versus] {
            check(roll, &known, precision).map_err(|fault| format!("{precision:?}: {fault}"))?;
        }
    }
    modes(roll, &known)?;
    bins(roll, &known)
}

fn tables(roll: &Roll, known: &Known, precision: Precision) -> Outcome {
    let inner = Some(known.rows[known.rows.len() / 4].0);
    for (from, to) in [(None, None), (inner, None), (None, inner)] {
        let table = roll.table_between(from, to, precision, &context());
        let Some(table) = within_limits(table)? else { continue };
        let inside =
            |total| from.is_none_or(|from| total >= from) && to.is_none_or(|to| total <= to);
        for &(total, chance) in known.rows.iter().filter(|row| inside(row.0)) {
            let ours = table.get(total.into()).map_or(0.0, |row| row.chance().to_f64());
            near(&format!("row {total} of {from:?}..{to:?}"), ours, chance)?;
        }
        let listed = table.rows().map(|row| row.chance().to_f64()).sum();
        near(&format!("the sum of {from:?}..{to:?}"), listed, known.chance(inside))?;
    }
    Ok(())
}

fn chances(roll: &Roll, known: &Known, precision: Precision) -> Outcome {
    let at = |share: usize| known.rows[known.rows.len() * share / 8].0;
    let intervals = [(Some(at(1)), None), (None, Some(at(2))), (Some(at(3)), Some(at(3)))];
    for (from, to) in intervals.into_iter().chain([(Some(at(1)), Some(at(7)))]) {
        let Some(ours) = within_limits(roll.chance(from, to, precision, &context()))? else {
            continue;
        };
        let inside =
            |total| from.is_none_or(|from| total >= from) && to.is_none_or(|to| total <= to);
        near(&format!("the chance of {from:?}..{to:?}"), ours.to_f64(), known.chance(inside))?;
    }
    Ok(())
}

fn thresholds(roll: &Roll, known: &Known, precision: Precision) -> Outcome {
    for (text, level) in [("1/2", 0.5), ("0.999", 0.999)] {
        let fraction = text.parse().unwrap();
        let check = |name, chance: f64, with: f64, without: f64| {
            near(&format!("the chance at the {name} {text}"), chance, with)?;
            require(without - SLACK < level && level <= with + SLACK, || format!("{name} {text}"))
        };
        if let Some(it) = within_limits(roll.quantile(&fraction, precision, &context()))? {
            let (with, without) = (known.chance(|t| t <= it.total), known.chance(|t| t < it.total));
            check("quantile", it.chance.to_f64(), with, without)?;
        }
        if let Some(it) = within_limits(roll.target(&fraction, precision, &context()))? {
            let (with, without) = (known.chance(|t| t >= it.total), known.chance(|t| t > it.total));
            check("target", it.chance.to_f64(), with, without)?;
        }
    }
    Ok(())
}

fn statistics(roll: &Roll, known: &Known, precision: Precision) -> Outcome {
    let Some(stats) = within_limits(roll.stats(precision, &context()))? else { return Ok(()) };
    let (first, last) = (known.rows[0].0, known.rows[known.rows.len() - 1].0);
    let ends_agree = match known.is_whole {
        true => {
            // Of a pool without a largest size, an extreme may be only bounded, or unknown.
            let allows = |extreme, total, is_past: fn(&Total, &Total) -> bool| match extreme {
                Extreme::At(at) => at == total,
                Extreme::Within(bound) => !is_past(&total, &bound),
                extreme => extreme == Extreme::Unknown,
            };
            allows(stats.lowest, first, Total::lt) && allows(stats.highest, last, Total::gt)
        }
        false => {
            stats.lowest.total().is_none_or(|min| min <= first)
                && stats.highest.total().is_none_or(|max| max >= last)
        }
    };
    require(ends_agree, || {
        format!("the range is not {:?}..{:?}", stats.lowest.total(), stats.highest.total())
    })?;
    let average =
        |f: &dyn Fn(f64) -> f64| known.rows.iter().map(|row| f(row.0.to_f64()) * row.1).sum();
    let mean: f64 = average(&|total| total);
    let variance: f64 = average(&|total| (total - mean).powi(2));
    // What the rows leave out weighs by how far away it lies.
    let width = 1.0 + first.to_f64().abs().max(last.to_f64().abs());
    require((stats.mean.value() - mean).abs() <= 1e-10 * width, || format!("the mean is {mean}"))?;
    require((stats.variance.value() - variance).abs() <= 1e-9 * width * width, || {
        format!("the variance is {variance}")
    })
}

fn versus(roll: &Roll, known: &Known, precision: Precision) -> Outcome {
    let Some(ours) = within_limits(roll.versus(roll, precision, &context()))? else {
        return Ok(());
    };
    let tie: f64 = known.rows.iter().map(|row| row.1 * row.1).sum();
    near("a tie with itself", ours.tie.to_f64(), tie)?;
    near("a win over itself", ours.win.to_f64(), (1.0 - tie) / 2.0)?;
    near("a loss to itself", ours.lose.to_f64(), (1.0 - tie) / 2.0)
}

fn modes(roll: &Roll, known: &Known) -> Outcome {
    let Some(modes) = within_limits(roll.modes(&context()))? else { return Ok(()) };
    let top = known.rows.iter().map(|row| row.1).fold(0.0, f64::max);
    let mut ends = modes.totals().flat_map(|ties| [*ties.start(), *ties.end()]);
    ends.try_for_each(|mode| near("the chance of a mode", known.chance(|it| it == mode), top))
}

fn bins(roll: &Roll, known: &Known) -> Outcome {
    let Some(histogram) = within_limits(roll.histogram(None, None, 7, &context()))? else {
        return Ok(());
    };
    histogram.bins.iter().try_for_each(|bin| {
        let wanted = known.chance(|total| bin.from <= total && total <= bin.to);
        near(&format!("the bin from {}", bin.from), bin.chance.to_f64(), wanted)
    })
}
