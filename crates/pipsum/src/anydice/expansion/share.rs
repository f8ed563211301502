//! The weight of a run: a machine word where the counts are known to fit, or any [`Weight`].

use dashu_int::UBig;

use crate::number::Weight;

/// The most bits that the weights of all runs together may have in a [`Word`].
pub(super) const WORD_BITS: f64 = 127.0;

pub(super) trait Share: Clone + Default + Send + Sync + 'static {
    /// What tables hold for it.
    type Wide: Weight;
    /// A sum of many.
    type Running: Clone + Default + Send;

    const EXACT: bool = <Self::Wide as Weight>::EXACT;

    fn narrow(weight: Self::Wide) -> Self;
    fn widen(self) -> Self::Wide;
    fn of(count: u64) -> Self;
    fn words(&self) -> u64;
    fn times(&self, other: &Self) -> Self;
    fn over(&self, other: &Self) -> Self;
    fn accumulate(sum: &mut Self::Running, term: &Self);
    fn settle(sum: Self::Running) -> Self;
}

#[derive(Clone, Copy, Default)]
pub(super) struct Word(u128);

impl Share for Word {
    type Wide = UBig;
    type Running = Self;

    fn narrow(weight: UBig) -> Self {
        Self(weight.try_into().expect("words are chosen only for counts that fit"))
    }

    fn widen(self) -> UBig {
        self.0.into()
    }

    fn of(count: u64) -> Self {
        Self(count.into())
    }

    fn words(&self) -> u64 {
        2
    }

    fn times(&self, other: &Self) -> Self {
        Self(self.0 * other.0)
    }

    fn over(&self, other: &Self) -> Self {
        Self(self.0 / other.0)
    }

    fn accumulate(sum: &mut Self, term: &Self) {
        sum.0 += term.0;
    }

    fn settle(sum: Self) -> Self {
        sum
    }
}

impl<W: Weight> Share for W {
    type Wide = W;
    type Running = W::Running;

    fn narrow(weight: W) -> Self {
        weight
    }

    fn widen(self) -> W {
        self
    }

    fn of(count: u64) -> Self {
        W::from_u64(count)
    }

    fn words(&self) -> u64 {
        Weight::words(self)
    }

    fn times(&self, other: &Self) -> Self {
        Weight::times(self, other)
    }

    fn over(&self, other: &Self) -> Self {
        Weight::over(self, other)
    }

    fn accumulate(sum: &mut W::Running, term: &Self) {
        <W as Weight>::accumulate(sum, term);
    }

    fn settle(sum: W::Running) -> Self {
        <W as Weight>::settle(sum)
    }
}
