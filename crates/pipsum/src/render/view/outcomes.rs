//! The outcomes of one or more tables with text or records, in one order.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use super::rounding::ShownChance;
use crate::ask::request::{Finding, View};
use crate::number::{Chance, Float, Fraction, Mass, Total};
use crate::render::safe::shortened;
use crate::table::{Distribution, Outcome};

/// A longer order is spelled by its ends.
const MOST_RANKED: usize = 14;

pub(crate) struct JointOutcomes {
    /// Each record has the fields of all the tables.
    pub(crate) outcomes: Vec<Outcome>,
    /// The outcomes that were too unlikely to be kept.
    pub(crate) others: Vec<Outcome>,
    /// All of them in order, and the places of those that were kept.
    ranking: Vec<Outcome>,
    places: Vec<usize>,
}

/// Every item of the lists, each new one after the item that comes before it in its own list.
fn interleaved(lists: impl Iterator<Item = IndexSet<String>>) -> IndexSet<String> {
    let mut all = IndexSet::new();
    for list in lists {
        let mut next = if list.is_disjoint(&all) { all.len() } else { 0 };
        for item in list {
            next = 1 + all.get_index_of(&item).unwrap_or_else(|| {
                all.shift_insert(next, item);
                next
            });
        }
    }
    all
}

fn texts(rows: &&Distribution) -> IndexSet<String> {
    let mut texts = IndexSet::new();
    for outcome in rows.rows().map(|row| row.outcome()) {
        let own = outcome.parts().into_iter().filter(|part| part.total().is_none());
        texts.extend(own.map(Outcome::to_string));
    }
    texts
}

impl JointOutcomes {
    /// Keeps the `most` outcomes that are likeliest in any table.
    pub(crate) fn of(tables: &[&Distribution], most: usize) -> Self {
        let fields = tables.iter().map(|rows| rows.fields().iter().cloned().collect());
        let fields = Vec::from_iter(interleaved(fields));
        let mut tops = IndexMap::<Outcome, Float>::new();
        for row in tables.iter().flat_map(|rows| rows.rows()) {
            let top = tops.entry(row.outcome().with_fields(&fields)).or_default();
            *top = row.chance().max(*top);
        }
        if tables.len() > 1 {
            // The longest list knows most about the order.
            let mut lists: Vec<_> = tables.iter().map(texts).collect();
            lists.sort_by_key(|list| Reverse(list.len()));
            let texts = interleaved(lists.into_iter());
            let rank = |part: &Outcome| match part.total() {
                Some(total) => (None, total),
                None => (texts.get_index_of(&part.to_string()), Total::ZERO),
            };
            tops.sort_by_cached_key(|outcome, _| {
                (outcome.fields().len(), outcome.parts().into_iter().map(rank).collect::<Vec<_>>())
            });
        }
        let mut kept: Vec<_> = (0..tops.len()).collect();
        kept.sort_by_key(|&at| Reverse(tops[at]));
        let others = kept.split_off(most.min(kept.len()));
        kept.sort_unstable();
        let ranking: Vec<_> = tops.into_keys().collect();
        let outcomes = |places: &[usize]| places.iter().map(|&at| ranking[at].clone()).collect();
        Self { outcomes: outcomes(&kept), others: outcomes(&others), ranking, places: kept }
    }

    /// The outcomes whose chance stands for the one at `place`. Written order may put the best first
    /// or last, so both ends are named.
    pub(crate) fn run_in_words(&self, place: usize, view: View) -> String {
        let at = self.places[place];
        let run = match view {
            View::Exactly => &self.ranking[at..=at],
            View::AtLeast => &self.ranking[at..],
            View::AtMost => &self.ranking[..=at],
        };
        match run {
            [first, last] => format!("{first} or {last}"),
            [first, .., last] => format!("{first} to {last}"),
            _ => self.ranking[at].to_string(),
        }
    }

    /// The order that running chances assume, which a reader must be able to check.
    pub(crate) fn order_in_words(&self) -> String {
        let names: Vec<_> = self.outcomes.iter().map(|it| shortened(&it.to_string(), 40)).collect();
        let ranked = match names.len() {
            ..=MOST_RANKED => names.join(" < "),
            count => format!("{} < … < {}", names[0], names[count - MOST_RANKED..].join(" < ")),
        };
        format!("ranked as written: {ranked}")
    }

    /// A table's chance in `view` of each outcome that was kept.
    pub(crate) fn in_view(&self, rows: &Distribution, view: View) -> Vec<Chance> {
        if view == View::Exactly {
            return self.outcomes.iter().map(|it| rows.chance_of(it.clone())).collect();
        }
        let mut ranking: Vec<_> = self.ranking.iter().enumerate().collect();
        if view == View::AtLeast {
            ranking.reverse();
        }
        let (mut chances, mut sum, mut to_come) = (Vec::new(), Mass::ZERO, rows.len());
        for (at, outcome) in ranking {
            if rows.get(outcome.clone()).is_some() {
                (sum, to_come) = (sum.plus(&rows.chance_of(outcome.clone()).into()), to_come - 1);
            }
            chances.extend(self.places.binary_search(&at).is_ok().then(|| match to_come {
                0 => Chance::exact(Fraction::ONE),
                _ => chance_of_mass(sum.clone()),
            }));
        }
        if view == View::AtLeast {
            chances.reverse();
        }
        chances
    }

    /// The same to be shown. The outcomes that were left out end the view of single chances.
    pub(crate) fn chances(&self, rows: &Distribution, view: View) -> Vec<ShownChance> {
        if view != View::Exactly {
            let shown = |chance: &Chance| over_denominator(chance.into(), rows);
            return self.in_view(rows, view).iter().map(shown).collect();
        }
        let row = |outcome: &Outcome| rows.get(outcome.clone());
        let rest = self.others.iter().filter_map(row).map(|row| row.chance()).sum();
        let rest = ShownChance { value: rest, ..ShownChance::default() };
        let kept = self.outcomes.iter().map(|it| row(it).map(Into::into).unwrap_or_default());
        kept.chain((!self.others.is_empty()).then_some(rest)).collect()
    }
}

/// Rows count their ways out of one denominator, and so do their sums.
fn over_denominator(mut shown: ShownChance, rows: &Distribution) -> ShownChance {
    let both = shown.ratio.take().zip(rows.denominator());
    shown.ratio = both.map(|((ways, of), whole)| (ways * (&whole.0 / of), whole.0));
    shown
}

pub(super) fn chance_of_mass(mass: Mass) -> Chance {
    match mass {
        Mass::Exact(exact) => Chance::exact(exact),
        mass => Chance::float(mass.to_float().min(Float::ONE)),
    }
}

/// The view that named outcomes can be shown in.
pub(crate) fn view_of<'a>(findings: impl IntoIterator<Item = &'a Finding>, wanted: View) -> View {
    if findings.into_iter().all(Finding::is_ranked) { wanted } else { View::Exactly }
}

/// Whether every table has an outcome of the first, so that they are worth setting side by side.
pub(crate) fn are_comparable(tables: &[&Distribution]) -> bool {
    tables.iter().all(|rows| rows.rows().any(|row| tables[0].get(row.outcome()).is_some()))
}
