//! Tables as the curves of one chart, for the SVG and the web page alike. No line may suggest a
//! chance that a total does not have: running chances are steps, and an impossible total is 0.

use super::lines::{self, ShownLine, ShownLines};
use super::rounding::ShownChance;
use super::running::RunningChances;
use crate::ask::request::{ReportedTable, View};
use crate::number::{Float, Total};

/// Totals this many times their range from zero keep too few digits in a double to be told apart.
const FAR_FROM_ZERO: f64 = 1e12;

/// A stretched end bin with less than this chance is not worth the room that it would take.
const INVISIBLE: f64 = 1e-3;

/// A chart of more totals than this leaves out their faint tails.
const LONGEST_UNTRIMMED: usize = 60;

/// What the tables of one chart share.
pub(crate) struct SharedScale<'a> {
    /// The tables that come as rows, and their lines. The others come in bins of their own.
    listed: Vec<&'a ReportedTable>,
    lines: ShownLines,
    /// The totals worth drawing, if some tails are left out.
    core: Option<(Total, Total)>,
    /// Huge totals that lie close together would collapse as doubles, so they are drawn from here.
    pub(crate) origin: i64,
    pub(crate) bin_width: Option<f64>,
    pub(crate) has_bins: bool,
}

/// A place at which a curve can be read.
pub(crate) struct Mark {
    pub(crate) x: f64,
    pub(crate) height: Float,
    /// The first and last total that it stands for.
    pub(crate) totals: (Total, Total),
    pub(crate) chance: ShownChance,
    /// Whether the roll can come to a total there.
    pub(crate) is_possible: bool,
}

pub(crate) struct TableCurve {
    pub(crate) marks: Vec<Mark>,
    /// The corners of the line through them.
    pub(crate) corners: Vec<(f64, Float)>,
}

/// The width of the bins between the ends, which may be stretched or cut.
fn usual_width(lines: &ShownLines) -> Option<f64> {
    let ShownLines::Binned(lines, _) = lines else { return None };
    lines.get(lines.len().saturating_sub(1) / 2).and_then(|&line| width(line))
}

fn width(line: ShownLine) -> Option<f64> {
    let (from, to) = (line.from?, line.to?);
    let distance = to.checked_sub(from).map_or(to.to_f64() - from.to_f64(), Total::to_f64);
    Some(distance + if line.excludes_to { 0.0 } else { 1.0 })
}

impl<'a> SharedScale<'a> {
    /// More totals than `most` are put in about `bins` bins.
    pub(crate) fn new(tables: &[&'a ReportedTable], most: usize, bins: u64) -> Self {
        let listed: Vec<_> =
            tables.iter().copied().filter(|reported| reported.bins.is_none()).collect();
        let lines = ShownLines::fit(&listed, most, bins);
        let core = lines::joint_core(tables);
        let is_far = |(low, high): &(Total, Total)| {
            low.to_f64().abs() > FAR_FROM_ZERO * (high.to_f64() - low.to_f64()).max(1.0)
        };
        let origin = core.filter(is_far).map_or(0, |(low, _)| low.floor());
        let bin_width = match tables.first() {
            Some(&first) if listed.is_empty() => usual_width(&ShownLines::fit(&[first], 0, 0)),
            _ => usual_width(&lines),
        };
        let has_bins = bin_width.is_some() || listed.len() < tables.len();
        let shows_all = matches!(lines, ShownLines::Every)
            && !has_bins
            && lines.iter(&listed).nth(LONGEST_UNTRIMMED).is_none();
        Self { listed, lines, core: core.filter(|_| !shows_all), origin, bin_width, has_bins }
    }

    fn x(&self, total: Total) -> f64 {
        total.checked_sub(self.origin.into()).unwrap_or(total).to_f64()
    }

    pub(crate) fn curve(&self, reported: &ReportedTable, view: View) -> TableCurve {
        let marks = self.marks(reported, view);
        let is_binned = reported.bins.is_some() || self.bin_width.is_some();
        let gaps = marks.windows(2).map(|pair| pair[1].x - pair[0].x);
        let step = gaps.fold(1.0, f64::min);
        let mut corners = Vec::from_iter(marks.first().map(|mark| (mark.x, mark.height)));
        for (before, mark) in marks.iter().zip(marks.iter().skip(1)) {
            match view {
                // Within a bin the running chance is not known, and climbs somehow.
                _ if is_binned => {}
                View::AtLeast => corners.push((before.x, mark.height)),
                View::AtMost => corners.push((mark.x, before.height)),
                View::Exactly if mark.x - before.x > 1.5 * step => {
                    corners.extend([before.x + step, mark.x - step].map(|x| (x, Float::ZERO)))
                }
                View::Exactly => {}
            }
            corners.push((mark.x, mark.height));
        }
        corners.dedup();
        TableCurve { marks, corners }
    }

    fn marks(&self, reported: &ReportedTable, view: View) -> Vec<Mark> {
        if reported.rows.table.is_empty() {
            return Vec::new();
        }
        let own = reported.bins.is_some().then(|| ShownLines::fit(&[reported], 0, 0));
        let own_width = own.as_ref().and_then(usual_width);
        // Bins of their own are scaled to the width that the axis names.
        let stretch = Float::new(own_width.map_or(1.0, |own| self.bin_width.unwrap_or(1.0) / own));
        let [mut shown, mut exactly] =
            [view, View::Exactly].map(|view| RunningChances::new(reported, view, false));
        let mark = |line: ShownLine| {
            let is_possible = exactly.read(line).is_some_and(|own| !own.value.is_zero());
            let (chance, from, to) = (shown.read(line)?, line.from?, line.to?);
            let is_stretched = width(line)? > 2.0 * own_width.unwrap_or(f64::MAX);
            let (x, height, totals) = match view {
                _ if self.core.is_some_and(|(low, high)| to < low || from > high) => None,
                View::Exactly if is_stretched && chance.value < Float::new(INVISIBLE) => None,
                View::Exactly => {
                    Some(((self.x(from) + self.x(to)) / 2.0, chance.value * stretch, (from, to)))
                }
                // A stretched end bin would pull the axis far out for one point at 100%.
                _ if is_stretched => None,
                View::AtLeast => Some((self.x(from), chance.value, (from, from))),
                View::AtMost => Some((self.x(to), chance.value, (to, to))),
            }?;
            Some(Mark { x, height, totals, chance, is_possible })
        };
        own.as_ref().unwrap_or(&self.lines).iter(&self.listed).filter_map(mark).collect()
    }
}
