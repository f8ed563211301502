//! The outcomes of one or more tables with text or records, in one order.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use super::rounding::ShownChance;
use crate::number::{Float, Total};
use crate::table::{Distribution, Outcome};

pub(crate) struct JointOutcomes {
    /// Each record has the fields of all the tables.
    pub(crate) outcomes: Vec<Outcome>,
    /// The outcomes that were too unlikely to be kept.
    pub(crate) others: Vec<Outcome>,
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
            let texts = interleaved(tables.iter().map(texts));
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
        let outcomes = |places: Vec<usize>| places.into_iter().map(|at| tops.keys()[at].clone());
        Self { outcomes: outcomes(kept).collect(), others: outcomes(others).collect() }
    }

    /// A table's chance of each outcome, and then of all the others if there are any.
    pub(crate) fn chances(&self, rows: &Distribution) -> Vec<ShownChance> {
        let row = |outcome: &Outcome| rows.get(outcome.clone());
        let rest = self.others.iter().filter_map(row).map(|row| row.chance()).sum();
        let rest = ShownChance { value: rest, ..ShownChance::default() };
        let kept = self.outcomes.iter().map(|it| row(it).map(Into::into).unwrap_or_default());
        kept.chain((!self.others.is_empty()).then_some(rest)).collect()
    }
}

/// Whether every table has an outcome of the first, so that they are worth setting side by side.
pub(crate) fn are_comparable(tables: &[&Distribution]) -> bool {
    tables.iter().all(|rows| rows.rows().any(|row| tables[0].get(row.outcome()).is_some()))
}
