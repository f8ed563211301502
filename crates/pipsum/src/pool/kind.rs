//! Identical dice, as the ranking methods see them.

use crate::number::Weight;

/// `count` identical dice. A face is given by its *depth*: how far it falls short of the best
/// face in the pool.
#[derive(Debug, Clone)]
pub(super) struct Kind<W> {
    pub(super) count: u64,
    /// Rising depths, each with a weight above zero.
    pub(super) faces: Vec<(i64, W)>,
}

impl<W: Weight> Kind<W> {
    /// For each face, the weight of it and all deeper ones; then a zero.
    pub(super) fn weights_left(&self) -> Vec<W> {
        let mut sum = W::Running::default();
        let mut left = vec![W::zero()];
        for (_, weight) in self.faces.iter().rev() {
            W::accumulate(&mut sum, weight);
            left.push(W::settle(sum.clone()));
        }
        left.reverse();
        left
    }

    /// How many faces are better than `depth`.
    pub(super) fn better_than(&self, depth: i64) -> usize {
        self.faces.partition_point(|&(face, _)| face < depth)
    }
}

/// Every depth that some die can show, rising.
pub(super) fn depths<W>(kinds: &[Kind<W>]) -> Vec<i64> {
    let faces = kinds.iter().flat_map(|kind| &kind.faces);
    let mut depths: Vec<i64> = faces.map(|&(depth, _)| depth).collect();
    depths.sort_unstable();
    depths.dedup();
    depths
}
