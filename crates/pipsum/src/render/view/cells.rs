//! The figures of a sweep as they stand together: in one format, with the highest marked.

use super::rounding::{figure_text, fixed_places};
use super::sweep::{Trend, TrendGroup};
use super::wording::value_text;
use crate::ask::request::{FieldValue, Finding, Sweep};
use crate::number::Figure;
use crate::render::safe::printable;

const USUAL_PLACES: usize = 2;

/// Means that need more places than this all get an exponent.
const MOST_PLACES: usize = 6;

pub(crate) struct SweepCells {
    /// For each point, the figure to beat.
    highest: Vec<Option<FieldValue>>,
    /// What a marked figure is, if there is any.
    pub(crate) marked: Option<String>,
    chance_places: usize,
    pub(crate) means: MeanFormat,
}

/// How means that stand together are all written.
#[derive(Clone, Copy)]
pub(crate) enum MeanFormat {
    Places(usize),
    Exponent,
}

/// The places that show this many significant digits of `size`.
fn places_for(size: f64, digits: i32) -> usize {
    if size > 0.0 { (digits - 1 - size.log10().floor() as i32).max(0) as usize } else { 0 }
}

fn at_least(trend: &Trend<'_>, point: usize) -> FieldValue {
    trend.interval(point).map_or_else(|| trend.at(point), |[low, _]| low)
}

fn highest(figures: impl Iterator<Item = FieldValue>) -> Option<FieldValue> {
    let known = figures.filter(|figure| figure.height().is_some());
    known.reduce(|best, figure| if best.is_below(&figure) { figure } else { best })
}

impl MeanFormat {
    /// Three digits of the largest mean and, as far as it can, two of each roll's largest.
    pub(crate) fn of<'a>(rolls: impl IntoIterator<Item = &'a [Finding]>) -> Self {
        let size = |(name, figure): &(&str, FieldValue)| match figure {
            FieldValue::Figure(figure) if *name != "variance" => figure.value().abs(),
            _ => 0.0,
        };
        let largest = |own: &[Finding]| {
            let means = own.iter().filter(|finding| !finding.is_yes_or_no);
            means.flat_map(|finding| &finding.figures).map(size).fold(0.0, f64::max)
        };
        let sizes: Vec<_> = rolls.into_iter().map(largest).collect();
        let least = places_for(sizes.iter().copied().fold(0.0, f64::max), 3).max(USUAL_PLACES);
        let each = sizes.iter().map(|&size| places_for(size, 2)).filter(|&it| it <= MOST_PLACES);
        if least > MOST_PLACES {
            Self::Exponent
        } else {
            Self::Places(each.fold(least, usize::max))
        }
    }

    pub(crate) fn text(self, mean: &Figure) -> String {
        match self {
            _ if mean.beyond_doubles().is_some() => figure_text(mean, USUAL_PLACES),
            Self::Places(places) => fixed_places(mean, places),
            Self::Exponent => format!("{:.2e}", mean.value()),
        }
    }
}

impl SweepCells {
    /// Rolls vie with each other at each point. One alone vies with itself, down each column of its
    /// grid. The outcomes of one roll are no rivals, nor are different fields.
    pub(crate) fn new(group: &TrendGroup<'_>, sweep: &Sweep, digits: Option<usize>) -> Self {
        let points = 0..group.points();
        let are_alike = group.rolls.iter().all(|own| own[0].field == group.rolls[0][0].field);
        let (highest, marked): (Vec<_>, _) = match &group.trends[..] {
            _ if group.is_named || !are_alike => (vec![None; points.len()], String::new()),
            [only] => {
                let (width, marked) = match sweep.sides() {
                    Some([_, (name, values)]) => {
                        (values.len(), format!(" for each value of {name}"))
                    }
                    None => (1, String::new()),
                };
                let column =
                    |at| highest((at..points.end).step_by(width).map(|it| at_least(only, it)));
                let columns: Vec<_> = (0..width).map(column).collect();
                (points.map(|point| columns[point % width].clone()).collect(), marked)
            }
            all => {
                let best = |point| highest(all.iter().map(|trend| at_least(trend, point)));
                (points.map(best).collect(), " at each setting".into())
            }
        };
        let marked = printable(&format!("the highest{marked}"));
        Self {
            marked: highest.iter().any(Option::is_some).then_some(marked),
            highest,
            chance_places: digits.unwrap_or(USUAL_PLACES),
            means: digits
                .map_or_else(|| MeanFormat::of(group.rolls.iter().copied()), MeanFormat::Places),
        }
    }

    /// Of estimates, all are marked whose intervals reach the highest one's.
    pub(crate) fn is_marked(&self, trend: &Trend<'_>, point: usize) -> bool {
        let figure = trend.interval(point).map_or_else(|| trend.at(point), |[_, high]| high);
        let best = self.highest[point].as_ref();
        figure.height().is_some() && best.is_some_and(|best| !figure.is_below(best))
    }

    pub(crate) fn text(&self, figure: &FieldValue) -> String {
        match figure {
            FieldValue::Figure(mean) => self.means.text(mean),
            _ => value_text(figure, self.chance_places),
        }
    }
}
