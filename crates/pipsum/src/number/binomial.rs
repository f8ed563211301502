//! Binomial coefficients, in any weight.

use super::Weight;

/// Turns `C(n, k) * x` into `C(n, k + 1) * x`.
#[inline]
pub(crate) fn next_choice<W: Weight>(ways: &W, n: u64, k: u64) -> W {
    ways.times(&W::from_u64(n - k)).over(&W::from_u64(k + 1))
}

/// `C(n, k) * w^k` for `k` from 0 to `n`: the weight of `k` of `n` dice showing a face of weight `w`.
pub(crate) fn binomial_terms<W: Weight>(n: u64, w: W) -> impl Iterator<Item = W> {
    let mut ways = W::one();
    (0..=n).map(move |k| {
        if k > 0 {
            ways = next_choice(&ways, n, k - 1).times(&w);
        }
        ways.clone()
    })
}

/// `log2 C(n, k)`, nearly and from above.
pub(crate) fn choice_bits(n: f64, k: f64) -> f64 {
    let k = k.min(n - k);
    if k <= 0.0 { 0.0 } else { k * (n / k).log2() - (n - k) * (-k / n).ln_1p() / 2f64.ln() }
}

/// `C(n, k)` as a double, for estimates; it may be infinite.
pub(crate) fn choices(n: f64, k: f64) -> f64 {
    /// `C(2k, k)` overflows a double well before this.
    const SURELY_INFINITE: f64 = 1100.0;
    let k = k.min(n - k).clamp(0.0, SURELY_INFINITE) as u32;
    (0..k).map(f64::from).fold(1.0, |ways, taken| ways * (n - taken) / (taken + 1.0))
}

/// How many sorted rolls `dice` dice with `faces` faces have, for estimates.
pub(crate) fn sorted_rolls(dice: f64, faces: f64) -> f64 {
    choices(dice + faces - 1.0, dice.min(faces - 1.0))
}
