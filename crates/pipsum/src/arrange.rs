//! One sort for all the lists whose order costs little beside the work that they describe.
//!
//! The standard sorts are compiled afresh for each element type and comparison, at several
//! kilobytes a time, which the web page's size budget cannot bear. Kernels still use them on rows.

use std::cmp::Ordering;

use smallvec::SmallVec;

/// Stable sorts, like the standard `sort`, `sort_by` and `sort_by_key`.
pub(crate) trait Arrange<T> {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.arrange_by(|a, b| key(a).cmp(&key(b)));
    }

    fn arrange(&mut self)
    where
        T: Ord,
    {
        self.arrange_by(T::cmp);
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if self.len() < 2 {
            return;
        }
        let partners = swap_partners(self.len(), &|a, b| compare(&self[a], &self[b]));
        for (place, partner) in partners.into_iter().enumerate() {
            self.swap(place, partner);
        }
    }
}

/// For each place in turn, the place to swap it with to sort the list.
#[inline(never)]
fn swap_partners(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> SmallVec<[usize; 16]> {
    let mut sources: SmallVec<[usize; 16]> = (0..len).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    // Where the item that began at each place now is, and the inverse of that.
    let mut now_at: SmallVec<[usize; 16]> = (0..len).collect();
    let mut began_at = now_at.clone();
    for (place, source) in sources.iter_mut().enumerate() {
        let (partner, displaced) = (now_at[*source], began_at[place]);
        (now_at[displaced], began_at[partner]) = (partner, displaced);
        *source = partner;
    }
    sources
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::Arrange;

    #[test]
    fn agrees_with_the_standard_stable_sort() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for len in 0..200 {
            let mut ours: Vec<(u8, usize)> =
                (0..len).map(|place| (random.random_range(0..20), place)).collect();
            let mut standard = ours.clone();
            ours.arrange_by_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
        }
    }
}
