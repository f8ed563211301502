//! A pool whose dice have fallen, and what each pool function makes of it.

use std::borrow::Cow;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Comparison, Datum, End, Expr, PoolFunction, whole_count};
use crate::error::{Error, Result};
use crate::number::Total;

/// Numbers, texts or records in rising order, each with its copies, of which there is at least one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Items(Arc<[(Datum, u64)]>);

impl FromIterator<(Datum, u64)> for Items {
    fn from_iter<T: IntoIterator<Item = (Datum, u64)>>(all: T) -> Self {
        let mut items = SmallVec::<[_; 12]>::new();
        items.extend(all.into_iter().filter(|item| item.1 > 0));
        items.sort_by(|a, b| a.0.cmp(&b.0));
        items.dedup_by(|later, earlier| {
            let same = later.0 == earlier.0;
            earlier.1 = earlier.1.saturating_add(if same { later.1 } else { 0 });
            same
        });
        Self(if items.spilled() { items.into_vec().into() } else { items[..].into() })
    }
}

impl Items {
    /// Each different item with its copies.
    pub(crate) fn runs(&self) -> &[(Datum, u64)] {
        &self.0
    }

    pub(crate) fn size(&self) -> u64 {
        self.0.iter().fold(0, |size, run| size.saturating_add(run.1))
    }

    pub(crate) fn copies_of(&self, item: &Datum) -> u64 {
        self.0.binary_search_by(|run| run.0.cmp(item)).map_or(0, |place| self.0[place].1)
    }

    fn recounted(&self, mut copies: impl FnMut(&Datum, u64) -> u64) -> Self {
        self.0.iter().map(|(item, known)| (item.clone(), copies(item, *known))).collect()
    }

    fn numbers(&self) -> Result<impl DoubleEndedIterator<Item = (Total, u64)>> {
        // Numbers sort first.
        self.0.last().map(|run| run.0.number()).transpose()?;
        Ok(self.0.iter().filter_map(|(item, copies)| Some((item.as_number()?, *copies))))
    }

    /// The total of one item is that item, and of none 0.
    pub(crate) fn total(&self) -> Result<Datum> {
        if let [(only, 1)] = &self.0[..] {
            return Ok(only.clone());
        }
        let whole = self.0.iter().try_fold(0i64, |sum, (item, copies)| {
            sum.checked_add(item.as_number()?.to_i64()?.checked_mul((*copies).try_into().ok()?)?)
        });
        if let Some(whole) = whole {
            return Ok(Total::from(whole).into());
        }
        self.0.iter().try_fold(Datum::ZERO, |sum, (item, copies)| {
            sum.plus(item, i64::try_from(*copies).map_err(|_| Error::overflow())?)
        })
    }

    pub(crate) fn mapped(&self, map: impl Fn(&Datum) -> Result<Datum>) -> Result<Self> {
        self.0.iter().map(|(item, copies)| Ok((map(item)?, *copies))).collect()
    }

    pub(crate) fn joined(&self, other: &Self) -> Self {
        self.0.iter().chain(other.runs()).cloned().collect()
    }

    pub(crate) fn passing(&self, comparison: Comparison, level: &Datum) -> Result<u64> {
        self.0.iter().try_fold(0u64, |count, (item, copies)| {
            Ok(count.saturating_add(if item.passes(comparison, level)? { *copies } else { 0 }))
        })
    }

    /// Up to `take` items, after the first `skip` from one end.
    pub(crate) fn window(&self, end: End, mut skip: u64, mut take: u64) -> Result<Self> {
        let pick = |(number, copies): (Total, u64)| {
            let skipped = skip.min(copies);
            let taken = take.min(copies - skipped);
            (skip, take) = (skip - skipped, take - taken);
            (Datum::Number(number), taken)
        };
        Ok(match end {
            End::Low => self.numbers()?.map(pick).collect(),
            End::High => self.numbers()?.rev().map(pick).collect(),
        })
    }

    pub(crate) fn unique(&self) -> Self {
        self.recounted(|_, _| 1)
    }

    /// How often each item occurs.
    pub(crate) fn sets(&self) -> Result<Self> {
        self.0.iter().map(|run| Ok((Datum::count(run.1)?, 1))).collect()
    }

    pub(crate) fn without(&self, other: &Self) -> Self {
        self.recounted(|item, copies| copies.saturating_sub(other.copies_of(item)))
    }

    pub(crate) fn common(&self, other: &Self) -> Self {
        self.recounted(|item, copies| copies.min(other.copies_of(item)))
    }

    /// The items of either pool that the other has no partner for.
    pub(crate) fn unmatched(&self, other: &Self) -> Self {
        self.without(other).joined(&other.without(self))
    }

    /// The length of the longest run of consecutive whole numbers.
    pub(crate) fn straight(&self) -> Result<u64> {
        let (mut next, mut run, mut longest) = (None, 0, 0);
        for number in self.numbers()?.filter_map(|(number, _)| number.to_i64()) {
            run = if next == Some(number) { run + 1 } else { 1 };
            (next, longest) = (number.checked_add(1), longest.max(run));
        }
        Ok(longest)
    }

    /// With both sorted from the highest and paired, the pairs in which this pool's is higher.
    pub(crate) fn beats(&self, other: &Self) -> Result<u64> {
        let (mut mine, mut theirs) = (self.numbers()?.rev(), other.numbers()?.rev());
        let (mut a, mut b, mut wins) = (mine.next(), theirs.next(), 0);
        while let Some(((x, m), (y, n))) = a.zip(b) {
            let pairs = m.min(n);
            wins += if x > y { pairs } else { 0 };
            a = if m > pairs { Some((x, m - pairs)) } else { mine.next() };
            b = if n > pairs { Some((y, n - pairs)) } else { theirs.next() };
        }
        Ok(wins)
    }

    /// For each number in any of the pools, from the highest: it, and then its copies in each.
    pub(crate) fn side_by_side(pools: &[Self]) -> Result<Vec<Vec<Datum>>> {
        let all: Self = pools.iter().flat_map(Self::runs).cloned().collect();
        let row = |(face, _): (Total, u64)| {
            let counts = pools.iter().map(|pool| Datum::count(pool.copies_of(&face.into())));
            [Ok(face.into())].into_iter().chain(counts).collect()
        };
        all.numbers()?.rev().map(row).collect()
    }

    /// How many different [`subsets`](Self::subsets) there are.
    pub(crate) fn subset_count(&self) -> f64 {
        self.0.iter().map(|run| run.1 as f64 + 1.0).product()
    }

    /// Every different part of the pool: smaller ones first, and of one size the lower first.
    pub(crate) fn subsets(&self) -> Vec<Self> {
        (0..=self.size()).flat_map(|size| self.subsets_of(size)).collect()
    }

    /// Every different part of one size, the lower first.
    pub(crate) fn subsets_of(&self, size: u64) -> impl Iterator<Item = Self> {
        let mut from_here = vec![0u64; self.0.len() + 1];
        for (place, run) in self.0.iter().enumerate().rev() {
            from_here[place] = from_here[place + 1].saturating_add(run.1);
        }
        // The copies taken of each run, then the first run to take more from, and how many.
        let mut taken: Vec<(usize, u64)> = Vec::new();
        let mut rest = (size <= from_here[0]).then_some((0, size));
        std::iter::from_fn(move || {
            let (mut place, mut lacking) = rest.take()?;
            while lacking > 0 {
                let copies = lacking.min(self.0[place].1);
                taken.push((place, copies));
                (place, lacking) = (place + 1, lacking - copies);
            }
            let part = taken.iter().map(|&(place, copies)| (self.0[place].0.clone(), copies));
            let part = Self(part.collect());
            // The last item that can be swapped for a higher one is.
            while let Some((place, copies)) = taken.pop() {
                if from_here[place + 1] > lacking {
                    taken.extend((copies > 1).then_some((place, copies - 1)));
                    rest = Some((place + 1, lacking + 1));
                    break;
                }
                lacking += copies;
            }
            Some(part)
        })
    }
}

impl PoolFunction {
    /// Of known values. A function of one argument is given it twice, and a fault is placed at the
    /// argument that has it.
    pub(crate) fn apply(self, values: [&Datum; 2], arguments: &[Expr]) -> Result<Datum> {
        let at_fault =
            |place: usize| move |error: Error| error.with_span(arguments[place].span.clone());
        let pool = |place: usize| match values[place] {
            Datum::Pool(items) => Ok(Cow::Borrowed(items)),
            other => other.items().map(Cow::Owned).map_err(at_fault(place)),
        };
        let count = || values[1].number().and_then(whole_count).map_err(at_fault(1));
        match self {
            Self::Count => Datum::count(pool(0)?.size()),
            Self::CountIf(comparison) => Datum::count(match values {
                [level, other] if !level.has_items() && other.has_items() => {
                    pool(1)?.passing(comparison.mirrored(), level)?
                }
                _ => pool(0)?.passing(comparison, values[1])?,
            }),
            Self::Extreme(end) => pool(0)?.window(end, 0, count()?).map(Datum::Pool),
            Self::Peak(end) => match values[0] {
                several if several.has_items() => pool(0)?.window(end, 0, 1)?.total(),
                other => other.number().map(Datum::from),
            },
            Self::Same => Ok((pool(0)? == pool(1)?).into()),
            Self::Among => Ok((pool(1)?.copies_of(values[0]) > 0).into()),
            Self::Nth => match (pool(0)?, count()?) {
                (_, 0) => Ok(Datum::ZERO),
                (items, place) => items.window(End::High, place - 1, 1)?.total(),
            },
            Self::Unique => Ok(Datum::Pool(pool(0)?.unique())),
            Self::Sets => pool(0)?.sets().map(Datum::Pool),
            Self::Straight => Datum::count(pool(0)?.straight()?),
            Self::Without => Ok(Datum::Pool(pool(0)?.without(&*pool(1)?))),
            Self::Common => Ok(Datum::Pool(pool(0)?.common(&*pool(1)?))),
            Self::Beats => Datum::count(pool(0)?.beats(&*pool(1)?)?),
        }
    }
}

/// The whole numbers of `a..b`, which has none if `b` is the lower.
pub(crate) fn whole_range(first: Total, last: Total) -> Result<std::ops::RangeInclusive<i64>> {
    let whole = |end: Total| {
        end.to_i64().ok_or_else(|| {
            Error::input(format!("a range needs whole ends, but this can be {end}"))
                .with_help("round it, as in `{1..floor(n/2)}`")
        })
    };
    Ok(whole(first)?..=whole(last)?)
}
