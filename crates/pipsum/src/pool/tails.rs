//! Binomial coefficients and tails, on a budget.

use crate::error::Result;
use crate::number::{Float, FloatSum, LAST_TERM, Weight, next_choice};

use super::budget::Budget;
use super::bulk::Bulk;

/// `C(n, k)`, for `k <= n`.
pub(super) fn choose<W: Weight>(n: u64, k: u64, budget: &mut Budget) -> Result<W> {
    (0..k.min(n - k)).try_fold(W::one(), |ways, taken| {
        budget.scalars(2)?;
        Ok(next_choice(&ways, n, taken))
    })
}

/// The weight with which at least `need` of `n` dice hit:
/// `Σ_{c >= need} C(n, c) hit^c miss^(n - c)`.
pub(super) fn at_least<W: Weight>(
    n: u64,
    need: u64,
    hit: &W,
    miss: &Bulk<W>,
    budget: &mut Budget,
) -> Result<W> {
    if need > n || (need > 0 && hit.is_zero()) {
        return Ok(W::zero());
    }
    let face = Bulk::of_face(hit);
    if n - need < need {
        return fewer_than(n, n - need + 1, &miss.weight, &face, budget);
    }
    let (all, head) = (face.plus(miss).power(n), fewer_than(n, need, hit, miss, budget)?);
    if let (Some(all), Some(head)) = (all.as_big(), head.as_big()) {
        return Ok(W::from_big(&*all - &*head));
    }
    let (all, head) = (all.to_float(), head.to_float());
    let tail = if head + head <= all {
        all.saturating_sub(head)
    } else {
        falling_tail(n, need, hit.to_float(), miss, budget)?
    };
    Ok(W::from_float(tail).unwrap_or_default())
}

/// The terms below `limit`, by Horner's rule in `miss`.
fn fewer_than<W: Weight>(
    n: u64,
    limit: u64,
    hit: &W,
    miss: &Bulk<W>,
    budget: &mut Budget,
) -> Result<W> {
    if limit == 0 {
        return Ok(W::zero());
    }
    let (mut sum, mut term) = (W::one(), W::one());
    for hits in 0..limit - 1 {
        budget.scalars(4)?;
        term = next_choice(&term, n, hits).times(hit);
        sum = sum.times(&miss.weight);
        sum.plus(&term);
    }
    Ok(sum.times(&miss.power(n - (limit - 1))))
}

/// A tail that starts past the median, where subtracting from the whole would lose digits.
fn falling_tail<W: Weight>(
    n: u64,
    need: u64,
    hit: Float,
    miss: &Bulk<W>,
    budget: &mut Budget,
) -> Result<Float> {
    let (misses, miss) = (miss.power(n - need).to_float(), miss.weight.to_float());
    let mut term = choose::<Float>(n, need, budget)? * hit.pow(need) * misses;
    let (negligible, mut sum) = (term * Float::new(LAST_TERM), FloatSum::default());
    for hits in need..n {
        if term < negligible {
            break;
        }
        budget.scalars(4)?;
        sum.add(term);
        term = next_choice(&term, n, hits) * hit / miss;
    }
    sum.add(term);
    Ok(sum.value())
}
