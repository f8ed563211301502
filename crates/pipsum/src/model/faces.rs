//! The faces of a die or the cards of a deck, as runs that are never expanded.

use std::fmt;

use smallvec::{SmallVec, smallvec};

use super::{Comparison, Condition, Expr, ExprKind, GroupEntry, Test, whole_count};
use crate::error::{Error, Result};
use crate::number::Total;

/// Each whole number from `low` to `high`, `repeats` times over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FaceRun {
    pub(crate) low: i64,
    pub(crate) high: i64,
    pub(crate) repeats: u64,
}

/// Equally likely faces: at least one, and at most `u64::MAX` counting repeats.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Faces {
    /// Rising and disjoint; runs that touch differ in `repeats`, which is never 0.
    runs: SmallVec<[FaceRun; 1]>,
    count: u64,
}

impl Faces {
    /// The faces from `low` to `high`, which must be in order and not span all of `i64`.
    pub(crate) fn range(low: i64, high: i64) -> Self {
        Self { runs: smallvec![FaceRun { low, high, repeats: 1 }], count: high.abs_diff(low) + 1 }
    }

    /// Gathers runs that may overlap and come in any order.
    pub(crate) fn new(written: impl IntoIterator<Item = FaceRun>) -> Result<Self> {
        let too_many = || Error::limit(format!("there are more than {} faces", u64::MAX));
        let mut changes = Vec::new();
        for run in written {
            changes.push((i128::from(run.low), i128::from(run.repeats)));
            changes.push((i128::from(run.high) + 1, -i128::from(run.repeats)));
        }
        changes.sort();
        let mut faces = Self { runs: SmallVec::new(), count: 0 };
        let mut depth = 0;
        for pair in changes.windows(2) {
            let ((start, change), (end, _)) = (pair[0], pair[1]);
            depth += change;
            if start == end || depth == 0 {
                continue;
            }
            let count = depth.checked_mul(end - start).and_then(|size| u64::try_from(size).ok());
            faces.count = count.and_then(|n| n.checked_add(faces.count)).ok_or_else(too_many)?;
            let run = FaceRun { low: start as i64, high: (end - 1) as i64, repeats: depth as u64 };
            match faces.runs.last_mut() {
                Some(last) if last.high + 1 == run.low && last.repeats == run.repeats => {
                    last.high = run.high;
                }
                _ => faces.runs.push(run),
            }
        }
        if faces.count == 0 {
            return Err(Error::input("there are no faces here")
                .with_help("list at least one, as in `{1,2,3}`"));
        }
        Ok(faces)
    }

    pub(crate) fn runs(&self) -> &[FaceRun] {
        &self.runs
    }

    /// How many faces there are, counting repeats.
    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    pub(crate) fn lowest(&self) -> i64 {
        self.runs[0].low
    }

    pub(crate) fn highest(&self) -> i64 {
        self.runs[self.runs.len() - 1].high
    }

    pub(crate) fn contains(&self, face: i64) -> bool {
        let after = self.runs.partition_point(|run| run.high < face);
        self.runs.get(after).is_some_and(|run| run.low <= face)
    }

    /// A number of cards that can be drawn from this deck.
    pub(crate) fn hand_size(&self, count: Total) -> Result<u64> {
        hand_size(count, self.count)
    }

    /// How many different faces pass none of the tests. Conditions on parity are not counted
    /// against a face.
    pub(super) fn distinct_failing(&self, tests: &[&Test]) -> u64 {
        let mut passing: Vec<_> =
            tests.iter().flat_map(|test| &test.0).flat_map(passing_ranges).collect();
        passing.sort();
        let mut passing = passing.into_iter().filter(|(low, high)| low <= high).peekable();
        let mut failing = 0;
        // All faces below `next` are settled.
        let mut next = i128::MIN;
        for run in &self.runs {
            let end = i128::from(run.high) + 1;
            next = next.max(run.low.into());
            while let Some((low, high)) = passing.next_if(|&(low, _)| low < end) {
                failing += (low.max(next) - next) as u64;
                next = next.max(high + 1);
            }
            failing += (end - next).max(0) as u64;
        }
        failing
    }
}

impl Expr {
    /// The items of a group of fixed whole numbers, if it is one and has any.
    pub(crate) fn whole_faces(&self) -> Option<Faces> {
        let ExprKind::Group(entries) = &self.kind else { return None };
        let whole = |expr: &Expr| expr.number()?.to_i64();
        let run = |GroupEntry { first, last, copies }: &GroupEntry| {
            let (low, high) = (whole(first)?, whole(last.as_ref().unwrap_or(first))?);
            let repeats = copies.as_ref().map_or(Some(1), whole)?.try_into().ok()?;
            Some(FaceRun {
                low,
                high: high.max(low),
                repeats: if low > high { 0 } else { repeats },
            })
        };
        Faces::new(entries.iter().map(run).collect::<Option<Vec<_>>>()?).ok()
    }
}

/// A number of cards that can be drawn from a deck that holds `held`.
pub(crate) fn hand_size(count: Total, held: u64) -> Result<u64> {
    match whole_count(count)? {
        cards if cards <= held => Ok(cards),
        cards => Err(Error::input(format!("cannot draw {cards} cards from a deck of {held}"))
            .with_help(format!("draw at most {held}, or repeat cards, as in `{{1..13:4}}`"))),
    }
}

/// The whole numbers that meet a condition, as two inclusive ranges that may be empty.
fn passing_ranges(condition: &Condition) -> [(i128, i128); 2] {
    const NONE: (i128, i128) = (1, 0);
    let Condition::Compare(comparison, value) = *condition else { return [NONE; 2] };
    let (floor, ceil) = (i128::from(value.floor()), i128::from(value.ceil()));
    let (below, above) = ((i64::MIN.into(), ceil - 1), (floor + 1, i64::MAX.into()));
    match comparison {
        Comparison::Equal => [(ceil, floor), NONE],
        Comparison::NotEqual => [below, above],
        Comparison::Less => [below, NONE],
        Comparison::AtMost => [(below.0, floor), NONE],
        Comparison::Greater => [above, NONE],
        Comparison::AtLeast => [(ceil, above.1), NONE],
    }
}

impl fmt::Display for Faces {
    /// Writes the faces as the notation does, leaving out the middle of a long list.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 12;
        for (place, run) in self.runs.iter().enumerate() {
            if place >= SHOWN && place + 1 < self.runs.len() {
                f.write_str(if place == SHOWN { ",…" } else { "" })?;
                continue;
            }
            write!(f, "{}{}", if place == 0 { '{' } else { ',' }, run.low)?;
            if run.high > run.low {
                write!(f, "..{}", run.high)?;
            }
            if run.repeats > 1 {
                write!(f, ":{}", run.repeats)?;
            }
        }
        f.write_str("}")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn condition() -> impl Strategy<Value = Condition> {
        use Comparison::*;
        let comparison =
            prop::sample::select(vec![Equal, NotEqual, Less, AtMost, Greater, AtLeast]);
        (comparison, -16..16i128).prop_map(|(comparison, halves)| {
            Condition::Compare(comparison, Total::ratio(halves, 2).unwrap())
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn runs_behave_like_the_expanded_list(
            written in prop::collection::vec((-6..6i64, 0..4i64, 1..3u64), 1..5),
            conditions in prop::collection::vec(condition(), 0..3),
        ) {
            let expand = |runs: &[FaceRun]| {
                let each = runs.iter().flat_map(|run| (0..run.repeats).flat_map(|_| run.low..=run.high));
                let mut list: Vec<i64> = each.collect();
                list.sort_unstable();
                list
            };
            let run = |&(low, more, repeats)| FaceRun { low, high: low + more, repeats };
            let written: Vec<_> = written.iter().map(run).collect();
            let mut list = expand(&written);
            let faces = Faces::new(written).unwrap();
            prop_assert_eq!(&expand(faces.runs()), &list);
            prop_assert_eq!(faces.count(), list.len() as u64);
            prop_assert!((-8..10).all(|face| faces.contains(face) == list.contains(&face)));

            let test = Test(conditions);
            list.dedup();
            list.retain(|&face| !test.passes(face.into()));
            prop_assert_eq!(faces.distinct_failing(&[&test]), list.len() as u64);
        }
    }
}
