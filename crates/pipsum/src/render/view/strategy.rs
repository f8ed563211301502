//! What was chosen in each situation, with neighbours that agree on one line.

use crate::ask::ChoiceRow;
use crate::ask::request::ReportedChoice;

/// Situations that choose alike: each name's value runs by ones from the first's to the last's.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub(crate) first: &'a ChoiceRow,
    last: &'a ChoiceRow,
}

impl Block<'_> {
    /// The value of each name, or the range of them.
    pub(crate) fn values(&self) -> Vec<String> {
        let span = |(from, to): (&String, _)| {
            if from == to { from.clone() } else { format!("{from}..{to}") }
        };
        self.ends().map(span).collect()
    }

    fn ends(&self) -> impl Iterator<Item = (&String, &String)> {
        self.first.situation().iter().zip(self.last.situation())
    }

    /// Whether `next` takes up the values of the name `at` where this leaves off, and is otherwise
    /// the same.
    fn is_continued_by(&self, next: &Self, at: usize) -> bool {
        let whole = |row: &ChoiceRow| row.situation()[at].parse::<i64>().ok();
        let after = whole(self.last).and_then(|last| last.checked_add(1));
        after.is_some_and(|after| whole(next.first) == Some(after))
            && (self.first.span(), self.first.picks()) == (next.first.span(), next.first.picks())
            && self.ends().zip(next.ends()).enumerate().all(|(name, (a, b))| name == at || a == b)
    }
}

/// Merges the rows, which are sorted, along each name in turn, from the last.
pub(crate) fn blocks(choice: &ReportedChoice) -> Vec<Block<'_>> {
    let mut blocks: Vec<_> =
        choice.table.rows().iter().map(|row| Block { first: row, last: row }).collect();
    for at in (0..choice.table.names().len()).rev() {
        let alike = |a: &Block<'_>, b: &Block<'_>| a.ends().take(at + 1).eq(b.ends().take(at + 1));
        let mut merged: Vec<Block<'_>> = Vec::new();
        let mut open = 0;
        // The blocks of one value merge with those of the one before only if all of them do.
        for group in blocks.chunk_by(alike) {
            let before = &mut merged[open..];
            if before.len() == group.len()
                && before.iter().zip(group).all(|(a, b)| a.is_continued_by(b, at))
            {
                before.iter_mut().zip(group).for_each(|(a, b)| a.last = b.last);
            } else {
                open = merged.len();
                merged.extend(group);
            }
        }
        blocks = merged;
    }
    blocks
}
