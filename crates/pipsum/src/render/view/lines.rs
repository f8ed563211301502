//! Fits tables of any length to a page: which lines to show, and each table's chance on each.

use crate::ask::request::ReportedTable;
use crate::number::{Float, Total, gcd};

/// Each tail that is folded into one line holds at most this share of a table, which would show
/// as 0.00%.
const TAIL: f64 = 5e-5;

/// Bins of fractions are no narrower than this share of their totals, nor than the second figure,
/// so that their edges differ as doubles and fit a total.
const NARROWEST_BIN: (f64, f64) = (1e-12, 1e-15);

/// The totals from `from` to `to`; `None` leaves that side open.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ShownLine {
    pub(crate) from: Option<Total>,
    pub(crate) to: Option<Total>,
    /// Whether `to` itself belongs to the next line, as it must between bins of fractions.
    pub(crate) excludes_to: bool,
}

impl ShownLine {
    pub(crate) fn new(from: Option<Total>, to: Option<Total>) -> Self {
        Self { from, to, excludes_to: false }
    }

    pub(super) fn reaches(&self, total: Total) -> bool {
        self.to.is_none_or(|to| total < to || (total == to && !self.excludes_to))
    }
}

/// The lines of one or more tables that share an axis.
pub(crate) enum ShownLines {
    /// A line for each total.
    Every,
    /// Single totals, between two lines that take in the tails.
    Trimmed(Vec<ShownLine>),
    /// Ranges of this many totals, if they are all the same.
    Binned(Vec<ShownLine>, Option<u64>),
}

impl ShownLines {
    /// At most `most` lines; where that takes bins, about `bins` of them.
    pub(crate) fn fit(tables: &[&ReportedTable], most: usize, bins: u64) -> Self {
        if let [ReportedTable { bins: Some(bins), .. }] = tables {
            return Self::Binned(
                bins.iter().map(|bin| ShownLine::new(Some(bin.from), Some(bin.to))).collect(),
                None,
            );
        }
        // The rows of an endless table run on to chances that nobody reads.
        let is_endless =
            |reported: &&ReportedTable| reported.rows.beyond.is_some() && !reported.is_window;
        if most == usize::MAX
            || (totals(tables).nth(most).is_none() && !tables.iter().any(is_endless))
        {
            return Self::Every;
        }
        let Some((low, high)) = joint_core(tables) else {
            return Self::Every;
        };
        let inner: Vec<_> = totals(tables)
            .skip_while(|&total| total < low)
            .take_while(|&total| total <= high)
            .take(most + 1)
            .collect();
        if inner.len() <= most {
            let lines =
                inner.into_iter().map(|total| ShownLine::new(Some(total), Some(total))).collect();
            return Self::Trimmed(with_tails(tables, lines));
        }
        let (lines, width) = equal_bins(tables, low, high, bins);
        Self::Binned(with_tails(tables, lines), width)
    }

    /// Whether a line is open-ended, and so takes in what lies beyond the rows.
    pub(crate) fn has_tail(&self) -> bool {
        let (Self::Trimmed(lines) | Self::Binned(lines, _)) = self else { return false };
        lines.iter().any(|line| line.from.and(line.to).is_none())
    }

    pub(crate) fn iter<'a>(
        &'a self,
        tables: &'a [&ReportedTable],
    ) -> Box<dyn Iterator<Item = ShownLine> + 'a> {
        match self {
            Self::Every => {
                Box::new(totals(tables).map(|total| ShownLine::new(Some(total), Some(total))))
            }
            Self::Trimmed(lines) | Self::Binned(lines, _) => Box::new(lines.iter().copied()),
        }
    }
}

/// Every total of any of the tables, rising.
fn totals<'a>(tables: &'a [&ReportedTable]) -> impl Iterator<Item = Total> + 'a {
    let own = |reported: &'a &ReportedTable| {
        reported.rows.table.possible().map(|at| reported.span(at).0).peekable()
    };
    let mut queues: Vec<_> = tables.iter().map(own).collect();
    std::iter::from_fn(move || {
        let next = queues.iter_mut().filter_map(|queue| queue.peek().copied()).min()?;
        queues.iter_mut().for_each(|queue| _ = queue.next_if_eq(&next));
        Some(next)
    })
}

/// The totals between which nearly all of a table lies.
pub(crate) fn core(reported: &ReportedTable) -> Option<(Total, Total)> {
    let table = &reported.rows.table;
    let chance = table.chances();
    let tail = table.possible().map(chance).sum::<Float>() * Float::new(TAIL);
    let past_tail = || {
        let mut passed = Float::ZERO;
        move |&at: &usize| {
            passed += chance(at);
            passed > tail
        }
    };
    let (first, last) = (table.possible().find(past_tail())?, table.possible().rfind(past_tail())?);
    Some((reported.span(first).0, reported.span(last).1))
}

pub(crate) fn joint_core(tables: &[&ReportedTable]) -> Option<(Total, Total)> {
    tables.iter().filter_map(|reported| core(reported)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// The smallest of 1, 2, 5, 10, 20 and so on that is at least `size`.
pub(crate) fn round_step(size: f64) -> f64 {
    let decade = 10f64.powf(size.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|step| step * decade)
        .find(|&step| step >= size)
        .unwrap_or(10.0 * decade)
}

fn equal_bins(
    tables: &[&ReportedTable],
    low: Total,
    high: Total,
    bins: u64,
) -> (Vec<ShownLine>, Option<u64>) {
    let is_whole = tables.iter().all(|reported| reported.rows.legend.is_none());
    let span = high.to_f64() - low.to_f64();
    if is_whole {
        // A width that is no multiple of the totals' spacing would make a comb of a smooth curve.
        let step =
            tables.iter().fold(0, |step, reported| gcd(step, reported.rows.table.step())).max(1);
        let span = high.floor().abs_diff(low.floor()) as f64;
        let width =
            (round_step(span / step as f64 / bins as f64).max(1.0) as u64).saturating_mul(step);
        let clamp =
            |total: i128| Some(Total::from(total.clamp(i64::MIN.into(), i64::MAX.into()) as i64));
        let (wide, index) = (i128::from(width), |total: Total| {
            (i128::from(total.floor()) - 1).div_euclid(width.into())
        });
        let line = |n: i128| ShownLine::new(clamp(n * wide + 1), clamp((n + 1) * wide));
        return ((index(low)..=index(high)).map(line).collect(), Some(width));
    }
    let size = low.to_f64().abs().max(high.to_f64().abs());
    let width = round_step((span / bins as f64).max(size * NARROWEST_BIN.0).max(NARROWEST_BIN.1));
    let (above, below) =
        if width < 1.0 { (1, (1.0 / width).round() as i128) } else { (width as i128, 1) };
    let index = |total: Total| {
        (i128::from(total.numerator()) * below).div_euclid(i128::from(total.denominator()) * above)
    };
    let edge = |n: i128| Total::ratio(n * above, below);
    let line = |n| ShownLine { from: edge(n), to: edge(n + 1), excludes_to: true };
    ((index(low)..=index(high)).map(line).collect(), None)
}

/// Adds a line at each end for whatever lies outside `lines`, or else narrows the end to the rows.
fn with_tails(tables: &[&ReportedTable], mut lines: Vec<ShownLine>) -> Vec<ShownLine> {
    let (Some(&first), Some(&last)) = (lines.first(), lines.last()) else { return lines };
    let ends = |reported: &ReportedTable, at: Option<usize>| at.map(|at| reported.span(at).0);
    let before = |reported: &&ReportedTable| {
        ends(
            reported,
            reported
                .position_after(|total| first.from.is_some_and(|from| total < from))
                .checked_sub(1),
        )
    };
    let after = |reported: &&ReportedTable| {
        let mut rest =
            reported.position_after(|total| last.reaches(total))..reported.rows.table.len();
        ends(reported, rest.find(|&at| reported.rows.table.is_possible(at)))
    };
    let top = |reported: &&ReportedTable| ends(reported, reported.rows.table.len().checked_sub(1));
    let (lowest, highest) = (totals(tables).next(), tables.iter().filter_map(top).max());
    // Totals outside a window are on no line, so its tails stop where it does.
    let is_window = tables.iter().any(|reported| reported.is_window);
    match tables.iter().filter_map(before).max() {
        Some(total) => lines.insert(0, ShownLine::new(lowest.filter(|_| is_window), Some(total))),
        None => lines[0].from = lowest,
    }
    match tables.iter().filter_map(after).min() {
        Some(total) => lines.push(ShownLine::new(Some(total), highest.filter(|_| is_window))),
        None => {
            let from = lines.pop().and_then(|line| line.from);
            lines.push(ShownLine::new(from, highest));
        }
    }
    lines
}
