//! How many rows the table of a sum can have, and what else its cost depends on.

use crate::sum::{DiceGroup, Shape, Sum};
use crate::table::{Table, TableSize};

/// `C(n + kinds − 1, n)`: the ways to share `n` dice among `kinds`. Large values saturate.
fn multisets(n: u64, kinds: u64) -> u64 {
    let (few, many) = (n.min(kinds - 1), u128::from(n.max(kinds - 1)));
    let grow = |ways: u64, i: u64| {
        u64::try_from(u128::from(ways).checked_mul(many + u128::from(i))? / u128::from(i)).ok()
    };
    (1..=few).try_fold(1, grow).unwrap_or(u64::MAX)
}

/// A total is fixed by how many dice fall in each cluster of faces, and by a remainder of at most
/// `n` times the widest cluster. Clusters are cut at the few widest gaps.
fn clustered_rows(n: u64, die: &Table) -> u64 {
    const MOST_CUTS: usize = 6;
    let faces: Vec<_> = die.possible().map(|at| die.total(at)).collect();
    let mut gaps: Vec<_> = faces.windows(2).map(|pair| pair[1].abs_diff(pair[0])).collect();
    gaps.sort_unstable_by(|a, b| b.cmp(a));
    let rows = |&gap: &u64| {
        let clusters = || faces.chunk_by(|a, b| b.abs_diff(*a) < gap);
        let widest = clusters().map(|run| run[run.len() - 1].abs_diff(run[0])).max().unwrap_or(0);
        multisets(n, clusters().count() as u64).saturating_mul((n * widest).saturating_add(1))
    };
    gaps.iter().take(MOST_CUTS).map(rows).min().unwrap_or(1)
}

impl DiceGroup {
    fn row_bound(&self) -> u64 {
        let (top, faces) = (self.die.shape.top(), self.die.shape.faces());
        let on_grid = (self.count * top).saturating_add(1);
        match &self.die.shape {
            Shape::Custom(die) if top / 2 > faces => {
                on_grid.min(multisets(self.count, faces)).min(clustered_rows(self.count, die))
            }
            _ => on_grid,
        }
    }

    pub(super) fn table_size(&self, exact: bool) -> TableSize {
        let (count, span) = (self.count as f64, self.span() as f64);
        TableSize {
            rows: self.row_bound() as f64,
            span,
            step: self.die.step,
            bits: exact.then(|| self.bits()),
            // Twelve deviations each way, at a third of the span for one die.
            bulk: span.min(8.0 * span / count.sqrt()),
        }
    }
}

impl Sum {
    /// The number of steps from the lowest total to the highest.
    pub(super) fn reach(&self) -> u64 {
        self.max.abs_diff(self.min) / self.step()
    }

    /// The base-2 logarithm of the number of ways to roll, or slightly more.
    pub(crate) fn bits(&self) -> f64 {
        self.groups.iter().map(DiceGroup::bits).sum()
    }

    /// The limbs that hold any count.
    pub(super) fn limbs(&self) -> u64 {
        ((self.bits() / 64.0) as u64).saturating_add(1)
    }

    /// An upper bound on the number of possible totals.
    pub(crate) fn row_bound(&self) -> u64 {
        let mut groups: Vec<_> = self
            .groups()
            .iter()
            .map(|group| (group.die.step, group.span(), group.row_bound()))
            .collect();
        groups.sort();
        // Dice of one step share a grid, however far it is from the others'.
        let class = |class: &[(u64, u64, u64)]| {
            let on_grid =
                (class.iter().map(|group| group.1).sum::<u64>() / class[0].0).saturating_add(1);
            class.iter().map(|group| group.2).fold(1, u64::saturating_mul).min(on_grid)
        };
        let apart = groups.chunk_by(|a, b| a.0 == b.0).map(class).fold(1, u64::saturating_mul);
        apart.min(self.reach().saturating_add(1))
    }
}
