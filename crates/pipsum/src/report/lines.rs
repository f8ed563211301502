//! Fits tables of any length to a page: which lines to show, and each table's chance on each.

use dashu_base::UnsignedAbs;
use dashu_int::UBig;

use super::View;
use super::figures::Share;
use super::series::Series;
use crate::answer::Chance;
use crate::number::{Float, FloatSum, Total, gcd, limbs};

/// Each tail that is folded into one line holds at most this share of a table.
const TAIL: f64 = 5e-5;

/// The totals from `from` to `to`; `None` leaves that side open.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Line {
    pub(super) from: Option<Total>,
    pub(super) to: Option<Total>,
    /// Whether `to` itself belongs to the next line, as it must between bins of fractions.
    pub(super) excludes_to: bool,
}

impl Line {
    fn new(from: Option<Total>, to: Option<Total>) -> Self {
        Self { from, to, excludes_to: false }
    }

    fn reaches(&self, total: Total) -> bool {
        self.to.is_none_or(|to| total < to || (total == to && !self.excludes_to))
    }
}

/// The lines of one or more tables that share an axis.
pub(super) enum Lines {
    /// A line for each total.
    Every,
    /// Single totals, between two lines that take in the tails.
    Trimmed(Vec<Line>),
    /// Ranges of this many totals, if they are all the same.
    Binned(Vec<Line>, Option<u64>),
}

impl Lines {
    /// At most `most` lines; where that takes bins, about `bins` of them.
    pub(super) fn fit(tables: &[&Series], most: usize, bins: u64) -> Self {
        if let [Series { bins: Some(bins), .. }] = tables {
            return Self::Binned(
                bins.iter().map(|bin| Line::new(Some(bin.from), Some(bin.to))).collect(),
                None,
            );
        }
        // The rows of an endless table run on to chances that nobody reads.
        let is_endless = |series: &&Series| series.rows.beyond.is_some() && !series.is_window;
        if most == usize::MAX
            || (totals(tables).nth(most).is_none() && !tables.iter().any(is_endless))
        {
            return Self::Every;
        }
        let cores = tables.iter().filter_map(|series| core(series));
        let Some((low, high)) = cores.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
            return Self::Every;
        };
        let inner: Vec<_> = totals(tables)
            .skip_while(|&total| total < low)
            .take_while(|&total| total <= high)
            .take(most + 1)
            .collect();
        if inner.len() <= most {
            let lines =
                inner.into_iter().map(|total| Line::new(Some(total), Some(total))).collect();
            return Self::Trimmed(with_tails(tables, lines));
        }
        let (lines, width) = equal_bins(tables, low, high, bins);
        Self::Binned(with_tails(tables, lines), width)
    }

    /// Whether a line is open-ended, and so takes in what lies beyond the rows.
    pub(super) fn has_tail(&self) -> bool {
        let (Self::Trimmed(lines) | Self::Binned(lines, _)) = self else { return false };
        lines.iter().any(|line| line.from.and(line.to).is_none())
    }

    pub(super) fn iter<'a>(&'a self, tables: &'a [&Series]) -> Box<dyn Iterator<Item = Line> + 'a> {
        match self {
            Self::Every => {
                Box::new(totals(tables).map(|total| Line::new(Some(total), Some(total))))
            }
            Self::Trimmed(lines) | Self::Binned(lines, _) => Box::new(lines.iter().copied()),
        }
    }
}

/// Every total of any of the tables, rising.
fn totals<'a>(tables: &'a [&Series]) -> impl Iterator<Item = Total> + 'a {
    let own =
        |series: &'a &Series| series.rows.table.possible().map(|at| series.span(at).0).peekable();
    let mut queues: Vec<_> = tables.iter().map(own).collect();
    std::iter::from_fn(move || {
        let next = queues.iter_mut().filter_map(|queue| queue.peek().copied()).min()?;
        queues.iter_mut().for_each(|queue| _ = queue.next_if_eq(&next));
        Some(next)
    })
}

/// The totals between which nearly all of a table lies.
pub(super) fn core(series: &Series) -> Option<(Total, Total)> {
    let table = &series.rows.table;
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
    Some((series.span(first).0, series.span(last).1))
}

/// The smallest of 1, 2, 5, 10, 20 and so on that is at least `size`.
pub(super) fn round_step(size: f64) -> f64 {
    let decade = 10f64.powf(size.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|step| step * decade)
        .find(|&step| step >= size)
        .unwrap_or(10.0 * decade)
}

fn equal_bins(tables: &[&Series], low: Total, high: Total, bins: u64) -> (Vec<Line>, Option<u64>) {
    let is_whole = tables.iter().all(|series| series.rows.legend.is_none());
    let span = high.to_f64() - low.to_f64();
    if is_whole {
        // A width that is no multiple of the totals' spacing would make a comb of a smooth curve.
        let step = tables.iter().fold(0, |step, series| gcd(step, series.rows.table.step())).max(1);
        let span = high.floor().abs_diff(low.floor()) as f64;
        let width =
            (round_step(span / step as f64 / bins as f64).max(1.0) as u64).saturating_mul(step);
        let clamp =
            |total: i128| Some(Total::from(total.clamp(i64::MIN.into(), i64::MAX.into()) as i64));
        let (wide, index) = (i128::from(width), |total: Total| {
            (i128::from(total.floor()) - 1).div_euclid(width.into())
        });
        let line = |n: i128| Line::new(clamp(n * wide + 1), clamp((n + 1) * wide));
        return ((index(low)..=index(high)).map(line).collect(), Some(width));
    }
    let size = low.to_f64().abs().max(high.to_f64().abs());
    let width = round_step((span / bins as f64).max(size * 1e-12).max(1e-15));
    let (above, below) =
        if width < 1.0 { (1, (1.0 / width).round() as i128) } else { (width as i128, 1) };
    let index = |total: Total| {
        (i128::from(total.numerator()) * below).div_euclid(i128::from(total.denominator()) * above)
    };
    let edge = |n: i128| Total::ratio(n * above, below);
    let line = |n| Line { from: edge(n), to: edge(n + 1), excludes_to: true };
    ((index(low)..=index(high)).map(line).collect(), None)
}

/// Adds a line at each end for whatever lies outside `lines`, or else narrows the end to the rows.
fn with_tails(tables: &[&Series], mut lines: Vec<Line>) -> Vec<Line> {
    let (Some(&first), Some(&last)) = (lines.first(), lines.last()) else { return lines };
    let ends = |series: &Series, at: Option<usize>| at.map(|at| series.span(at).0);
    let before = |series: &&Series| {
        ends(
            series,
            series
                .position_after(|total| first.from.is_some_and(|from| total < from))
                .checked_sub(1),
        )
    };
    let after = |series: &&Series| {
        let mut rest = series.position_after(|total| last.reaches(total))..series.rows.table.len();
        ends(series, rest.find(|&at| series.rows.table.is_possible(at)))
    };
    let top = |series: &&Series| ends(series, series.rows.table.len().checked_sub(1));
    let (lowest, highest) = (totals(tables).next(), tables.iter().filter_map(top).max());
    // Totals outside a window are on no line, so its tails stop where it does.
    let is_window = tables.iter().any(|series| series.is_window);
    match tables.iter().filter_map(before).max() {
        Some(total) => lines.insert(0, Line::new(lowest.filter(|_| is_window), Some(total))),
        None => lines[0].from = lowest,
    }
    match tables.iter().filter_map(after).min() {
        Some(total) => lines.push(Line::new(Some(total), highest.filter(|_| is_window))),
        None => {
            let from = lines.pop().and_then(|line| line.from);
            lines.push(Line::new(from, highest));
        }
    }
    lines
}

/// At-least sums restart from a stored figure this often, since floats cannot be subtracted.
const CHECKPOINT: usize = 32;

/// Reads one table's chances off rising lines.
pub(super) struct Reader<'a> {
    series: &'a Series,
    view: View,
    next: usize,
    passed: FloatSum,
    /// For the at-least view: the chance from every `CHECKPOINT`th position on.
    tails: Vec<Float>,
    /// If exact figures are wanted: the count of the rows passed, and of all rows.
    counts: Option<(UBig, UBig)>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(series: &'a Series, view: View, exact: bool) -> Self {
        let table = &series.rows.table;
        let mut tails = Vec::new();
        if view == View::AtLeast {
            let (chance, mut tail) = (table.chances(), FloatSum::default());
            tails = vec![Float::ZERO; table.len() / CHECKPOINT + 2];
            for at in (0..table.len()).rev() {
                tail.add(chance(at));
                tails[at / CHECKPOINT] = tail.value();
            }
        }
        let counts =
            (exact && series.rows.is_exact()).then(|| (UBig::ZERO, count(series, 0..table.len())));
        Self { series, view, next: 0, passed: FloatSum::default(), tails, counts }
    }

    /// The chance that the view shows on the next line; `None` if the table stops short of it.
    pub(super) fn read(&mut self, line: Line) -> Option<Share> {
        let (series, table) = (self.series, &self.series.rows.table);
        let start = self.next;
        while self.next < table.len() && line.reaches(series.span(self.next).1) {
            self.next += 1;
        }
        let (own, chance) = (start..self.next, table.chances());
        let here: Float = own.clone().map(chance).sum();
        self.passed.add(here);
        let [below, above] = [&series.below, &series.above]
            .map(|side| side.as_ref().filter(|c| !c.value().is_zero()));
        let is_unlisted =
            (start == table.len() && above.is_some()) || (self.next == 0 && below.is_some());
        let takes_all = match self.view {
            View::Exactly => false,
            View::AtLeast => line.from.is_none(),
            View::AtMost => line.to.is_none(),
        };
        if takes_all {
            let whole = table.denominator().filter(|_| self.counts.is_some());
            if let Some((passed, _)) = &mut self.counts {
                *passed += count(series, own);
            }
            return Some(Share {
                value: Float::ONE,
                ratio: whole.map(|whole| (whole.clone(), whole.clone())),
                is_certain: true,
            });
        }
        if is_unlisted && !series.is_window {
            return None;
        }
        let (value, outside, is_all) = match self.view {
            View::Exactly => {
                let tail =
                    if line.from.is_none() { below } else { above.filter(|_| line.to.is_none()) };
                (
                    here,
                    tail,
                    own.len() == table.len() && below.or(above).is_none() && !series.is_window,
                )
            }
            View::AtMost => {
                (self.passed.value(), below, self.next == table.len() && above.is_none())
            }
            View::AtLeast => {
                let checkpoint = start / CHECKPOINT + 1;
                let near: Float =
                    (start..(checkpoint * CHECKPOINT).min(table.len())).map(chance).sum();
                (near + self.tails[checkpoint], above, start == 0 && below.is_none())
            }
        };
        let ratio =
            self.counts.as_mut().zip(table.denominator()).and_then(|((passed, all), whole)| {
                let here = count(series, own);
                *passed += &here;
                let ways = match self.view {
                    View::Exactly => here,
                    View::AtMost => passed.clone(),
                    View::AtLeast => &*all - &*passed + here,
                };
                let Some(outside) = outside else { return Some((ways, whole.clone())) };
                let (more, of) = outside.fraction()?.parts();
                Some(match whole % of == UBig::ZERO {
                    true => (ways + more.unsigned_abs() * (whole / of), whole.clone()),
                    false => (ways * of + more.unsigned_abs() * whole, whole * of),
                })
            });
        let value = (value + outside.map_or(Float::ZERO, Chance::value)).min(Float::ONE);
        Some(Share { value, ratio, is_certain: is_all && !table.is_empty() })
    }
}

fn count(series: &Series, positions: std::ops::Range<usize>) -> UBig {
    positions.map(|at| limbs::to_big(series.rows.table.count(at))).sum()
}
