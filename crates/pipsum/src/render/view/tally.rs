//! How often each outcome came up in many random rolls.

use indexmap::IndexMap;

use super::lines::round_step;
use crate::ask::Rolled;
use crate::ask::request::FEWEST_TALLIED;
use crate::table::Outcome;

/// More numbers than this are counted in about as many ranges.
const MOST_NUMBERS: usize = 30;

/// Numbers rise, and the rest follow from the most frequent down. It is empty for a few rolls.
pub(crate) fn counts(rolls: &[Rolled]) -> IndexMap<&Outcome, usize> {
    let mut counts = IndexMap::<&Outcome, usize>::new();
    if rolls.len() >= FEWEST_TALLIED {
        rolls.iter().for_each(|rolled| *counts.entry(rolled.outcome()).or_default() += 1);
    }
    counts.sort_by_key(|outcome, count| outcome.total().ok_or(std::cmp::Reverse(*count)));
    counts
}

/// The name and the count of each line, with many numbers in ranges unless `all` are wanted.
pub(crate) fn lines(rolls: &[Rolled], all: bool) -> Vec<(String, usize)> {
    let counts = counts(rolls);
    let totals: Vec<_> = counts.keys().filter_map(|outcome| outcome.total()).collect();
    let mut lines = Vec::new();
    let mut binned = 0;
    if let [low, .., high] = totals[..]
        && totals.len() > MOST_NUMBERS
        && !all
    {
        let (low, high) = (i128::from(low.floor()), i128::from(high.floor()));
        let step = round_step(((high - low) as f64 / MOST_NUMBERS as f64).max(1.0)) as i128;
        let are_whole = totals.iter().all(|total| total.to_i64().is_some());
        for from in (low.div_euclid(step)..=high.div_euclid(step)).map(|bin| bin * step) {
            let end = totals.partition_point(|total| i128::from(total.floor()) < from + step);
            let name = match (are_whole, step) {
                (true, 1) => from.to_string(),
                (true, _) => format!("{from}..{}", from + step - 1),
                (false, _) => format!("{from}..<{}", from + step),
            };
            lines.push((name, counts[binned..end].values().sum()));
            binned = end;
        }
    }
    lines.extend(counts[binned..].iter().map(|(outcome, &count)| (outcome.to_string(), count)));
    lines
}
