//! Pools and lists that are carried. A pool is a count for every item that it may hold, so that its functions
//! are arithmetic on those counts.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::scalars::{self, Cell, ONE, Operation, Scalars, ZERO};
use super::trace::{Snag, Trace, Tracer};
use super::values::{Traced, or_fault};
use crate::model::{Comparison, Datum, End, Items, ListFunction, Operator, PoolFunction};
use crate::solve::play::code::Calculation;

pub(super) type Counts = Rc<[(Datum, Cell)]>;

/// A draw of more cards than this has too many hands to be worth a tape.
const MOST_DRAWN: i64 = 16;

fn without(scalars: &mut Scalars, have: Cell, taken: Cell) -> Cell {
    let left = scalars.of(Operation::Subtract, have, taken);
    scalars.of(Operation::Max, left, ZERO)
}

impl Tracer<'_, '_, '_> {
    /// `None` unless it is a pool.
    pub(super) fn counts(&mut self, value: &Traced) -> Option<Counts> {
        match (value, self.datum(value)) {
            (Traced::Pool(counts), _) => Some(counts.clone()),
            (_, Some(Datum::Pool(items))) if (items.size() as f64) < scalars::LARGEST => {
                let count = |run: &(Datum, u64)| (run.0.clone(), self.scalars.fixed(run.1 as f64));
                Some(items.runs().iter().map(count).collect())
            }
            _ => None,
        }
    }

    /// Of items in any order, which may repeat.
    pub(super) fn pool(&mut self, mut counts: Vec<(Datum, Cell)>) -> Trace<Traced> {
        self.spend(counts.len() as u64)?;
        counts.retain(|count| count.1 != ZERO);
        counts.sort_by(|a, b| a.0.cmp(&b.0));
        counts.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            if is_same {
                earlier.1 = self.scalars.of(Operation::Add, earlier.1, later.1);
            }
            is_same
        });
        let run = |(item, count): &(Datum, Cell)| {
            Some((item.clone(), self.scalars.as_whole(*count)? as u64))
        };
        match counts.iter().map(run).collect::<Option<Items>>() {
            Some(items) => self.known(Datum::Pool(items)),
            None => Ok(Traced::Pool(counts.into())),
        }
    }

    pub(super) fn item_by_item(
        &mut self,
        first: &Counts,
        second: &Counts,
        rule: impl Fn(&mut Scalars, Cell, Cell) -> Cell,
    ) -> Trace<Traced> {
        let mut pairs = BTreeMap::new();
        for (side, counts) in [first, second].into_iter().enumerate() {
            counts
                .iter()
                .for_each(|(item, count)| pairs.entry(item).or_insert([ZERO; 2])[side] = *count);
        }
        let counts =
            pairs.into_iter().map(|(item, [a, b])| (item.clone(), rule(&mut self.scalars, a, b)));
        let counts = counts.collect();
        self.pool(counts)
    }

    /// The items of a pool or a list, each with its count.
    pub(super) fn entries(&mut self, value: &Traced) -> Trace<Option<Vec<(Traced, Cell)>>> {
        let Some(counts) = self.counts(value) else {
            return Ok(self
                .items(value)?
                .map(|all| all.iter().map(|it| (it.clone(), ONE)).collect()));
        };
        counts.iter().map(|(item, count)| Ok(Some((self.known(item.clone())?, *count)))).collect()
    }

    /// `Σ count * worth(item)` over a pool or a list, where each worth must be whole.
    fn weighed(
        &mut self,
        whole: &Traced,
        worth: impl Fn(&mut Self, &Traced) -> Trace<Traced>,
    ) -> Trace<Traced> {
        let unfit = |this: &Self| this.unfit("not all its items are whole numbers", [whole]);
        let mut sum = ZERO;
        for (item, count) in self.entries(whole)?.ok_or_else(|| unfit(self))? {
            let worth = or_fault(worth(self, &item))?.and_then(|it| self.cell(&it));
            let term =
                self.scalars.of(Operation::Multiply, count, worth.ok_or_else(|| unfit(self))?);
            sum = self.scalars.of(Operation::Add, sum, term);
        }
        Ok(self.number(sum))
    }

    pub(super) fn total(&mut self, whole: &Traced) -> Trace<Traced> {
        self.weighed(whole, |_, item| Ok(item.clone()))
    }

    fn passing(&mut self, whole: &Traced, comparison: Comparison, level: &Traced) -> Trace<Traced> {
        let level = self.calculate(Calculation::Total, level, &Traced::ZERO)?;
        let compare = Calculation::Operate(Operator::Compare(comparison));
        self.weighed(whole, |this, item| this.calculate(compare, item, &level))
    }

    /// `None` unless its lists keep their lengths, and are read at known places.
    pub(super) fn of_lists(
        &mut self,
        function: ListFunction,
        values: &[Traced],
    ) -> Trace<Option<Traced>> {
        if let Some(data) = values.iter().map(|it| self.datum(it)).collect::<Option<Vec<_>>>() {
            return self.known(function.apply(&data, &self.machine.plan.program)?).map(Some);
        }
        let place = values.get(1).and_then(|it| self.datum(it)?.as_number()?.to_i64());
        let place = place.map(|it| usize::try_from(it - 1).unwrap_or(usize::MAX));
        Ok(match (function, self.items(&values[0])?, place) {
            (ListFunction::Of, ..) => Some(self.list(values)?),
            (ListFunction::Total, Some(_), _) => Some(self.total(&values[0])?),
            (ListFunction::Item, Some(items), Some(place)) => {
                Some(items.get(place).ok_or(Snag::Fault)?.clone())
            }
            (ListFunction::Put, Some(items), Some(place)) => {
                let mut items = items.to_vec();
                *items.get_mut(place).ok_or(Snag::Fault)? = values[2].clone();
                Some(self.list(&items)?)
            }
            _ => None,
        })
    }

    /// `None` for a function that is no arithmetic on counts.
    pub(super) fn read(
        &mut self,
        function: PoolFunction,
        values: &[Traced],
    ) -> Trace<Option<Traced>> {
        use PoolFunction::*;
        let (first, second) =
            (self.counts(&values[0]), values.get(1).and_then(|it| self.counts(it)));
        let least = |scalars: &mut Scalars, a, b| scalars.of(Operation::Min, a, b);
        let are_numbers = |counts: &Counts| counts.iter().all(|it| it.0.as_number().is_some());
        Ok(Some(match (function, first, second) {
            (Count, ..) => self.weighed(&values[0], |_, _| Ok(Traced::Known(2)))?,
            (CountIf(comparison), ..) if self.entries(&values[0])?.is_some() => {
                self.passing(&values[0], comparison, &values[1])?
            }
            (CountIf(comparison), ..) => {
                self.passing(&values[1], comparison.mirrored(), &values[0])?
            }
            (Among, ..) => {
                let count = self.passing(&values[1], Comparison::Equal, &values[0])?;
                self.calculate(Calculation::Operate(Operator::Min), &count, &Traced::Known(2))?
            }
            (Unique, Some(pool), _) => {
                self.item_by_item(&pool, &pool, |all, it, _| least(all, it, ONE))?
            }
            (Without, Some(pool), Some(other)) => self.item_by_item(&pool, &other, without)?,
            (Common, Some(pool), Some(other)) => self.item_by_item(&pool, &other, least)?,
            (Same, Some(pool), Some(other)) => {
                let differs = Operation::Compare(Comparison::NotEqual);
                let unmatched =
                    self.item_by_item(&pool, &other, |all, a, b| all.of(differs, a, b))?;
                let counts = self.counts(&unmatched).unwrap_or_default();
                let count = self.scalars.sum(counts.iter().map(|count| count.1));
                let is_same = self.scalars.not(count);
                self.number(is_same)
            }
            (Peak(end), Some(pool), _) if are_numbers(&pool) => {
                let peak = self.window(&pool, end, ONE)?;
                self.calculate(Calculation::Total, &peak, &Traced::ZERO)?
            }
            (Extreme(end), Some(pool), _)
                if are_numbers(&pool)
                    && let Some(count) = self.cell(values.get(1).unwrap_or(&Traced::Known(2)))
                    && self.scalars.facts(count).low >= 0.0 =>
            {
                self.window(&pool, end, count)?
            }
            _ => return Ok(None),
        }))
    }

    /// Up to so many items from one end.
    fn window(&mut self, pool: &Counts, end: End, mut wanted: Cell) -> Trace<Traced> {
        let mut counts = pool.to_vec();
        if end == End::High {
            counts.reverse();
        }
        for (_, count) in &mut counts {
            let taken = self.scalars.of(Operation::Min, *count, wanted);
            (wanted, *count) = (without(&mut self.scalars, wanted, *count), taken);
        }
        self.pool(counts)
    }

    /// The hands that are picked from a pool, one item after another.
    pub(super) fn picked(
        &mut self,
        count: &Traced,
        source: &Traced,
        puts_back: bool,
    ) -> Trace<Traced> {
        let wanted = self.datum(count).and_then(|it| it.as_number()?.to_i64());
        let (Some(wanted @ 1..=MOST_DRAWN), Some(pool)) = (wanted, self.counts(source)) else {
            let blamed = if count.as_known().is_some() { source } else { count };
            return Err(self.unfit("it decides which dice are rolled", [blamed]));
        };
        let mut hands = BTreeMap::from([(Items::default(), ONE)]);
        for _ in 0..wanted {
            for (hand, chance) in std::mem::take(&mut hands) {
                self.spend(pool.len() as u64)?;
                let mut left = pool.to_vec();
                for (item, count) in left.iter_mut().filter(|_| !puts_back) {
                    let taken = self.scalars.fixed(hand.copies_of(item) as f64);
                    *count = without(&mut self.scalars, *count, taken);
                }
                let size = self.scalars.sum(left.iter().map(|count| count.1));
                for (item, count) in left {
                    let share = self.scalars.of(Operation::Share, count, size);
                    let share = self.scalars.of(Operation::Multiply, chance, share);
                    let sum = hands
                        .entry(hand.joined(&[(item, 1)].into_iter().collect()))
                        .or_insert(ZERO);
                    *sum = self.scalars.of(Operation::Add, *sum, share);
                }
            }
        }
        let size = self.scalars.sum(pool.iter().map(|count| count.1));
        let needed = self.scalars.fixed(if puts_back { 1.0 } else { wanted as f64 });
        let mut rows =
            vec![(self.scalars.of(Operation::Compare(Comparison::Less), size, needed), None)];
        for (hand, chance) in hands {
            rows.push((chance, Some(self.known(Datum::Pool(hand))?)));
        }
        self.mixed(rows)
    }
}
