//! Identical dice, or the cards drawn from one deck, as the kernels see them.

use super::bulk::Bulk;
use crate::number::Weight;

/// `count` identical dice, or cards from one deck. A face is given by its *depth*: how far it falls
/// short of the best face in the pool.
#[derive(Debug, Clone)]
pub(crate) struct Kind<W> {
    pub(super) count: u64,
    /// Rising depths, each with a weight above zero.
    pub(super) faces: Vec<(i64, W)>,
    /// For a deck, the cards of each face.
    pub(super) copies: Option<Vec<u64>>,
}

impl<W: Weight> Kind<W> {
    pub(crate) fn dice(count: u64, faces: Vec<(i64, W)>) -> Self {
        Self { count, faces, copies: None }
    }

    /// `cards` are rising depths with their copies, of which there are at least `count`.
    pub(crate) fn hand(count: u64, cards: impl Iterator<Item = (i64, u64)>) -> Self {
        let (faces, copies) =
            cards.map(|(depth, copies)| ((depth, W::from_u64(copies)), copies)).unzip();
        Self { count, faces, copies: Some(copies) }
    }

    /// For each face, the weight of it and all deeper ones; then a zero.
    pub(super) fn weights_left(&self) -> Vec<Bulk<W>> {
        let mut sum = W::Running::default();
        let mut left = vec![Bulk::default()];
        for (_, weight) in self.faces.iter().rev() {
            W::accumulate(&mut sum, weight);
            left.push(Bulk::of_sum(&sum));
        }
        left.reverse();
        left
    }

    /// The weight of all rolls.
    pub(super) fn whole(&self) -> W {
        let mut sum = W::Running::default();
        self.faces.iter().rev().for_each(|(_, weight)| W::accumulate(&mut sum, weight));
        Bulk::<W>::of_sum(&sum).power(self.count)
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
