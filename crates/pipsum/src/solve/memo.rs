//! Building each part of a formula only once for each value of the names that it mentions.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Builder;
use crate::context::Reservation;
use crate::error::Result;
use crate::model::{Binding, Expr, ExprKind};
use crate::number::Total;
use crate::quantity::{Addend, Value};

/// The address of a part, and the values of the names that it mentions.
pub(super) type Key = Box<(usize, SmallVec<[Value; 1]>)>;

#[derive(Default)]
pub(super) struct Memo {
    /// By address, the places of the names in a part, in rising order.
    mentions: FxHashMap<usize, Rc<[usize]>>,
    values: FxHashMap<Key, Value>,
    sums: FxHashMap<Vec<(Total, Value)>, Value>,
    memory: Option<Reservation>,
}

fn address<T>(part: &T) -> usize {
    std::ptr::from_ref(part).addr()
}

/// Every name in these parts. The walk keeps its own stack, as they can be deep.
fn names_in(mut pending: Vec<&Expr>) -> (Rc<[usize]>, u64) {
    let (mut places, mut visited) = (Vec::new(), 0);
    while let Some(expr) = pending.pop() {
        visited += 1;
        match expr.kind {
            ExprKind::Name(place) => places.push(place),
            _ => pending.extend(expr.children()),
        }
    }
    places.sort();
    places.dedup();
    (places.into(), visited)
}

impl Builder<'_> {
    #[inline(never)]
    pub(super) fn remembered(&mut self, expr: &Expr) -> Result<Value> {
        if let Some(total) = self.constant(expr) {
            return self.engine.ctx.tick(30).map(|()| Value::Fixed(total));
        }
        let Some(key) = self.key_of(expr)? else { return self.afresh(expr) };
        if let Some(known) = self.recall(&key) {
            return Ok(known);
        }
        let value = self.afresh(expr)?;
        self.remember(key, value)
    }

    #[inline(never)]
    fn key_of(&mut self, expr: &Expr) -> Result<Option<Key>> {
        self.key(address(expr), || vec![expr])
    }

    /// The key for what is left of a `let`, from one of its bindings on.
    #[inline(never)]
    pub(super) fn key_of_rest(&mut self, bindings: &[Binding], body: &Expr) -> Result<Option<Key>> {
        // Off by one, since a binding and its value can have the same address.
        let values = bindings.iter().map(|binding| &binding.value);
        self.key(address(&bindings[0]) + 1, || values.chain([body]).collect())
    }

    /// `None` if the part mentions every name, so that it never comes up twice.
    fn key<'e>(
        &mut self,
        address: usize,
        parts: impl FnOnce() -> Vec<&'e Expr>,
    ) -> Result<Option<Key>> {
        let mut work = 20;
        let places = self.memo.mentions.entry(address).or_insert_with(|| {
            let (places, visited) = names_in(parts());
            work += 30 * visited;
            places
        });
        let outer = &places[..places.partition_point(|&place| place < self.names.len())];
        self.engine.ctx.tick(work + 10 * outer.len() as u64)?;
        let values = outer.iter().map(|&place| self.names[place].clone());
        Ok((outer.len() < self.names.len()).then(|| Box::new((address, values.collect()))))
    }

    #[inline(never)]
    pub(super) fn recall(&self, key: &Key) -> Option<Value> {
        self.memo.values.get(key).cloned()
    }

    #[inline(never)]
    pub(super) fn remember(&mut self, key: Key, value: Value) -> Result<Value> {
        self.charge(key.1.len())?;
        self.memo.values.insert(key, value.clone());
        Ok(value)
    }

    fn charge(&mut self, values: usize) -> Result<()> {
        let bytes = 160 + 48 * values as u64;
        match &mut self.memo.memory {
            Some(memory) => memory.grow(bytes),
            none => self.engine.ctx.reserve(bytes).map(|memory| *none = Some(memory)),
        }
    }

    /// In `r + 100d6 + 100d8`, the dice make one shared sum for all values of `r`.
    #[inline(never)]
    pub(super) fn add_up(&mut self, addends: Vec<Addend>) -> Result<Value> {
        let is_shared = |addend: &Addend| addend.value.fixed().is_none() && !addend.value.is_tied();
        self.engine.ctx.tick(20 * addends.len() as u64)?;
        if self.rolled_names == 0 || addends.iter().filter(|addend| is_shared(addend)).count() < 2 {
            return self.engine.sum(addends, Total::ZERO);
        }
        let (dice, mut others): (Vec<_>, Vec<_>) = addends.into_iter().partition(is_shared);
        let key: Vec<_> = dice.iter().map(|addend| (addend.scale, addend.value.clone())).collect();
        let shared = match self.memo.sums.get(&key) {
            Some(known) => known.clone(),
            None => {
                self.charge(key.len())?;
                let sum = self.engine.sum(dice, Total::ZERO)?;
                self.memo.sums.entry(key).or_insert(sum).clone()
            }
        };
        others.push(Addend::once(1, shared));
        self.engine.sum(others, Total::ZERO)
    }
}
