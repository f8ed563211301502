//! Building each part of a formula only once for each value of the names that it mentions.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Builder;
use crate::context::Reservation;
use crate::error::Result;
use crate::model::{Binding, Expr, ExprKind, NodeId};
use crate::number::Total;
use crate::quantity::{Addend, Quantity, linear};

/// A node, or what is left of a `let` from the binding of this node on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Portion {
    Node(NodeId),
    RestOfLet(NodeId),
}

/// A part, and the values of the names that it mentions.
pub(super) type Key = Box<(Portion, SmallVec<[Quantity; 1]>)>;

#[derive(Default)]
pub(super) struct Memo {
    /// The places of the names in a part, in rising order.
    mentions: FxHashMap<Portion, Rc<[usize]>>,
    values: FxHashMap<Key, Quantity>,
    sums: FxHashMap<Vec<(Total, Quantity)>, Quantity>,
    memory: Option<Reservation>,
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
    pub(super) fn remembered(&mut self, expr: &Expr) -> Result<Quantity> {
        if let Some(total) = self.constant(expr) {
            return self.engine.ctx.tick(30).map(|()| Quantity::Fixed(total));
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
        self.key(Portion::Node(expr.id), || vec![expr])
    }

    /// The key for what is left of a `let`, from one of its bindings on.
    #[inline(never)]
    pub(super) fn key_of_rest(&mut self, bindings: &[Binding], body: &Expr) -> Result<Option<Key>> {
        let values = bindings.iter().map(|binding| &binding.value);
        self.key(Portion::RestOfLet(bindings[0].value.id), || values.chain([body]).collect())
    }

    /// `None` if the part mentions every name, so that it never comes up twice.
    fn key<'e>(
        &mut self,
        portion: Portion,
        parts: impl FnOnce() -> Vec<&'e Expr>,
    ) -> Result<Option<Key>> {
        let mut work = 20;
        let places = self.memo.mentions.entry(portion).or_insert_with(|| {
            let (places, visited) = names_in(parts());
            work += 30 * visited;
            places
        });
        let outer = &places[..places.partition_point(|&place| place < self.names.len())];
        self.engine.ctx.tick(work + 10 * outer.len() as u64)?;
        let values = outer.iter().map(|&place| self.names[place].clone());
        Ok((outer.len() < self.names.len()).then(|| Box::new((portion, values.collect()))))
    }

    #[inline(never)]
    pub(super) fn recall(&self, key: &Key) -> Option<Quantity> {
        self.memo.values.get(key).cloned()
    }

    #[inline(never)]
    pub(super) fn remember(&mut self, key: Key, value: Quantity) -> Result<Quantity> {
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
    pub(super) fn add_up(&mut self, addends: Vec<Addend>) -> Result<Quantity> {
        let is_shared = |addend: &Addend| addend.value.fixed().is_none() && !addend.value.is_tied();
        self.engine.ctx.tick(20 * addends.len() as u64)?;
        if self.rolled_names == 0 || addends.iter().filter(|addend| is_shared(addend)).count() < 2 {
            return linear::sum_of(self.engine, addends, Total::ZERO);
        }
        let (dice, mut others): (Vec<_>, Vec<_>) = addends.into_iter().partition(is_shared);
        let key: Vec<_> = dice.iter().map(|addend| (addend.scale, addend.value.clone())).collect();
        let shared = match self.memo.sums.get(&key) {
            Some(known) => known.clone(),
            None => {
                self.charge(key.len())?;
                let sum = linear::sum_of(self.engine, dice, Total::ZERO)?;
                self.memo.sums.entry(key).or_insert(sum).clone()
            }
        };
        others.push(Addend::once(1, shared));
        linear::sum_of(self.engine, others, Total::ZERO)
    }
}
