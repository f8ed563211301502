//! A pool as a count for each item that it may hold, and the functions that ignore their order.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::gates::{Bounds, Node, ONE, Op, ZERO};
use super::{Circuit, Made, Unfit, Value};
use crate::model::{Comparison, Datum, End, FieldId};
use crate::solve::pools::view::PoolShape;

/// An item that depends on the roll is told apart by its value, if it has no more values than this.
const MOST_TALLIED: u64 = 4096;

/// Each ranking is one more order for the walk to consider.
const MOST_RANKINGS: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Counts {
    /// Each item with its copies. If all are known, they rise and differ.
    pub(super) entries: Rc<[(Value, Node)]>,
    pub(super) size: Node,
    /// Its total, if there is a better way to that than adding.
    pub(super) total: Option<Rc<Value>>,
}

impl Counts {
    pub(super) fn is_tallied(&self) -> bool {
        self.entries.iter().all(|entry| entry.0.as_known().is_some())
    }
}

impl Circuit<'_> {
    /// Of items in any order, which may repeat.
    pub(super) fn pool(&mut self, mut entries: Vec<(Value, Node)>) -> Made<Counts> {
        self.spend(entries.len())?;
        entries.retain(|entry| entry.1 != ZERO);
        if entries.iter().all(|entry| entry.0.as_known().is_some()) {
            entries.sort_by(|a, b| a.0.as_known().cmp(&b.0.as_known()));
            let summed = entries.chunk_by(|a, b| a.0 == b.0).map(|alike| match alike {
                [only] => Ok(only.clone()),
                _ => Ok((alike[0].0.clone(), self.total(alike.iter().map(|entry| entry.1))?)),
            });
            entries = summed.collect::<Made<_>>()?;
            self.note_ranking(&entries);
        }
        let size = self.total(entries.iter().map(|entry| entry.1))?;
        Ok(Counts { entries: entries.into(), size, total: None })
    }

    /// If each item is just what some faces give, adds that to a ranking which agrees with it.
    fn note_ranking(&mut self, entries: &[(Value, Node)]) {
        let mut items = Vec::new();
        for (item, count) in entries {
            let gate = self.gates.get(*count);
            let is_sum = matches!(gate.op, Op::Sum { .. } | Op::Fixed(_));
            for &node in if is_sum { &gate.inputs[..] } else { std::slice::from_ref(count) } {
                let Some(face) = self.face_of(node) else { return };
                items.push((face, item.as_known()));
            }
        }
        let agrees = |ranking: &Vec<Option<Datum>>| {
            items
                .iter()
                .all(|&(face, item)| ranking[face].as_ref().is_none_or(|it| Some(it) == item))
        };
        let place = self.rankings.iter().position(agrees).unwrap_or(self.rankings.len());
        if place < MOST_RANKINGS {
            let rankings = self.rankings.len().max(place + 1);
            self.rankings.resize_with(rankings, || vec![None; self.faces.list.len()]);
            items.iter().for_each(|&(face, item)| self.rankings[place][face] = item.cloned());
        }
    }

    /// Of a pool or a list.
    pub(super) fn counts(&mut self, value: &Value) -> Made<Counts> {
        let entries = match value {
            Value::Pool(counts) => return Ok(counts.clone()),
            Value::List(items) => items.iter().map(|item| (item.clone(), ONE)).collect(),
            Value::Known(datum) => {
                let entry = |(item, copies): &(Datum, u64)| {
                    let copies = i64::try_from(*copies).map_err(|_| Unfit::Unsuited)?;
                    Ok((Value::Known(item.clone()), self.fixed(copies)?))
                };
                datum.items()?.runs().iter().map(entry).collect::<Made<_>>()?
            }
            _ => return Err(Unfit::Unsuited),
        };
        self.pool(entries)
    }

    pub(super) fn shaped(&mut self, shape: &PoolShape, parts: Vec<Counts>) -> Made<Counts> {
        match *shape {
            PoolShape::Known(ref items) => self.counts(&Value::Known(Datum::Pool(items.clone()))),
            PoolShape::Hidden(number) => {
                let faces = self.faces;
                let own = faces.of(faces.numbers.partition_point(|&other| other < number));
                let entry = |face: usize| {
                    Some((Value::Known(faces.list[face].item.clone()?), Self::shown(face)))
                };
                self.pool(own.filter_map(entry).collect())
            }
            PoolShape::Fresh(_) | PoolShape::Unlisted(_) | PoolShape::Ruled(_) => {
                Err(Unfit::Unsuited)
            }
            PoolShape::Union => {
                self.joined(&parts.into_iter().map(|part| (part, ONE)).collect::<Vec<_>>())
            }
            PoolShape::Window { end, skip, take } => self.window(&parts[0], end, skip, take),
            PoolShape::Unique => self.unique(&parts[0]),
            PoolShape::Sets => self.sets(&parts[0]),
            PoolShape::Without => self.without(&parts[0], &parts[1]),
            PoolShape::Common => self.common(&parts[0], &parts[1]),
            PoolShape::Unmatched => self.unmatched(&parts[0], &parts[1]),
            PoolShape::Field(field) => self.field(&parts[0], field),
            PoolShape::Replaced(_) => {
                let mut entries = Vec::new();
                for (item, count) in self.tallies(&parts[0])? {
                    entries.extend(shape.image(&item)?.map(|it| (Value::Known(it), count)));
                }
                self.pool(entries)
            }
        }
    }

    /// So many copies of each pool.
    pub(super) fn joined(&mut self, pools: &[(Counts, Node)]) -> Made<Counts> {
        let (mut entries, mut sizes) = (Vec::new(), Vec::new());
        for (pool, times) in pools {
            for (item, count) in pool.entries.iter() {
                entries.push((item.clone(), self.product(*count, *times)?));
            }
            sizes.push(self.product(pool.size, *times)?);
        }
        Ok(Counts { size: self.total(sizes)?, ..self.pool(entries)? })
    }

    pub(super) fn field(&mut self, pool: &Counts, field: FieldId) -> Made<Counts> {
        let entries = pool.entries.iter().map(|(item, count)| Ok((item.field(field)?, *count)));
        Ok(Counts { size: pool.size, ..self.pool(entries.collect::<Made<_>>()?)? })
    }

    /// Each item that the pool may hold, rising, with its copies.
    pub(super) fn tallies(&mut self, pool: &Counts) -> Made<Vec<(Datum, Node)>> {
        let mut entries = Vec::new();
        for (item, count) in pool.entries.iter() {
            match *item {
                Value::Known(_) => entries.push((item.clone(), *count)),
                Value::Number(node, unit) => {
                    let Bounds { low, high } = self.gates.bounds(node);
                    if high.abs_diff(low) > MOST_TALLIED {
                        return Err(Unfit::Unsuited);
                    }
                    for value in low..=high {
                        let (item, is_it) = (self.fixed(value)?, self.equals(node, value)?);
                        entries.push((self.number(item, unit), self.product(*count, is_it)?));
                    }
                }
                _ => return Err(Unfit::Unsuited),
            }
        }
        let pool = if pool.is_tallied() { pool.clone() } else { self.pool(entries)? };
        let known = |(item, count): &(Value, Node)| Some((item.as_known()?.clone(), *count));
        Ok(pool.entries.iter().filter_map(known).collect())
    }

    /// Those items alone, and the least and the most that it holds.
    pub(in crate::solve::pools) fn outline(
        &mut self,
        pool: &Counts,
    ) -> Made<(Vec<Datum>, (u64, u64))> {
        let Bounds { low, high } = self.gates.bounds(pool.size);
        let items = self.tallies(pool)?.into_iter().map(|tally| tally.0).collect();
        Ok((items, (low.max(0) as u64, high as u64)))
    }

    /// Each item that any of the pools may hold, with its copies in each.
    pub(super) fn side_by_side(&mut self, pools: &[&Counts]) -> Made<BTreeMap<Datum, Vec<Node>>> {
        let mut rows = BTreeMap::new();
        for (side, pool) in pools.iter().enumerate() {
            for (item, count) in self.tallies(pool)? {
                rows.entry(item).or_insert_with(|| vec![ZERO; pools.len()])[side] = count;
            }
        }
        Ok(rows)
    }

    fn recounted(
        &mut self,
        pools: &[&Counts],
        copies: impl Fn(&mut Self, &[Node]) -> Made,
    ) -> Made<Counts> {
        let rows = self.side_by_side(pools)?.into_iter();
        let entries = rows.map(|(item, counts)| Ok((Value::Known(item), copies(self, &counts)?)));
        let entries = entries.collect::<Made<_>>()?;
        self.pool(entries)
    }

    fn surplus(&mut self, count: Node, other: Node) -> Made {
        let difference = self.sum(&[(count, 1), (other, -1)], 0)?;
        self.peak(End::High, &[difference, ZERO])
    }

    pub(super) fn unique(&mut self, pool: &Counts) -> Made<Counts> {
        self.recounted(&[pool], |this, counts| this.at_least(counts[0], 1))
    }

    pub(super) fn without(&mut self, pool: &Counts, other: &Counts) -> Made<Counts> {
        self.recounted(&[pool, other], |this, counts| this.surplus(counts[0], counts[1]))
    }

    pub(super) fn common(&mut self, pool: &Counts, other: &Counts) -> Made<Counts> {
        self.recounted(&[pool, other], |this, counts| this.peak(End::Low, counts))
    }

    pub(super) fn unmatched(&mut self, pool: &Counts, other: &Counts) -> Made<Counts> {
        self.recounted(&[pool, other], |this, counts| {
            let sides = [this.surplus(counts[0], counts[1])?, this.surplus(counts[1], counts[0])?];
            this.total(sides)
        })
    }

    pub(super) fn sets(&mut self, pool: &Counts) -> Made<Counts> {
        let mut entries = Vec::new();
        for (_, count) in self.tallies(pool)? {
            entries.push((self.number(count, 1), self.at_least(count, 1)?));
        }
        self.pool(entries)
    }

    pub(super) fn pool_total(&mut self, pool: &Counts) -> Made<Value> {
        if let Some(total) = &pool.total {
            return Ok(Value::clone(total));
        }
        let terms = pool.entries.iter().map(|(item, count)| (item.clone(), *count, 1));
        // Text is a total too, if it is alone.
        self.added(&terms.collect::<Vec<_>>()).map_err(Unfit::excused)
    }

    /// How many items compare so with the level.
    pub(super) fn count_if(&mut self, pool: &Counts, test: Comparison, level: &Value) -> Made {
        let mut counts = Vec::new();
        for (item, count) in pool.entries.iter() {
            match self.compared(test, item, level)? {
                ZERO => self.spend(1)?,
                passes => counts.push(self.product(*count, passes)?),
            }
        }
        let count = self.total(counts)?;
        self.gates.narrow(count, Bounds::new(0, self.gates.bounds(pool.size).high));
        Ok(count)
    }

    /// A multiset of these items, each with its count in the pool, and no more than the `largest`.
    pub(super) fn collect(&mut self, items: &[Node], pool: &Counts, largest: u64) -> Made {
        let pairs = items.iter().zip(pool.entries.iter()).flat_map(|(&item, it)| [item, it.1]);
        let inputs: Vec<_> = [ZERO].into_iter().chain(pairs).collect();
        self.gate(Op::Collect(largest), &inputs, Bounds::NUMBERED)
    }

    /// The value in a form that can be read from its nodes.
    pub(super) fn finished(&mut self, value: Value) -> Made<Value> {
        let Value::Pool(pool) = value else { return Ok(value) };
        let items: Vec<_> = pool.entries.iter().map(|entry| &entry.0).collect();
        let (items, unit) = match pool.is_tallied() {
            true => (items.iter().map(|item| self.label(item)).collect::<Made<_>>()?, None),
            false => self.numerators(&items).map(|(items, unit)| (items, Some(unit)))?,
        };
        Ok(Value::Collected(self.collect(&items, &pool, u64::MAX)?, unit))
    }
}
