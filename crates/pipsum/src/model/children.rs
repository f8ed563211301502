//! The nodes inside a node, and how each is used there.

use super::{Expr, ExprKind, FieldId, ListFunction, NodeId, PoolFunction};

/// Lists the children in the order written, by `iter` or by `iter_mut`.
macro_rules! children {
    ($kind:expr, $iter:ident, $($borrow:tt)+) => {
        match $kind {
            ExprKind::Number(_) | ExprKind::Name(_) | ExprKind::Text(_) | ExprKind::Reject => Vec::new(),
            ExprKind::Pool(term) => term.arguments.$iter().chain(term.entries.$iter()).collect(),
            ExprKind::Sum(terms) => terms.$iter().map(|term| $($borrow)+ term.expr).collect(),
            ExprKind::Chain(first, rest) => {
                [$($borrow)+ **first].into_iter().chain(rest.$iter().map(|(_, right)| right)).collect()
            }
            ExprKind::Apply(_, inner) | ExprKind::Field(inner, _) | ExprKind::Given(inner) | ExprKind::Chance(inner) => vec![inner],
            ExprKind::And(parts)
            | ExprKind::Or(parts)
            | ExprKind::Call(_, parts)
            | ExprKind::Figure(_, parts)
            | ExprKind::OneOf(_, parts)
            | ExprKind::List(_, parts)
            | ExprKind::Read(_, parts) => parts.$iter().collect(),
            ExprKind::If(branches, otherwise) => {
                let branches = branches.$iter().flat_map(|(when, then)| [when, then]);
                branches.chain([$($borrow)+ **otherwise]).collect()
            }
            ExprKind::Let(bindings, body) => {
                let values = bindings.$iter().map(|binding| $($borrow)+ binding.value);
                values.chain([$($borrow)+ **body]).collect()
            }
            ExprKind::Repeat { count, body: other }
            | ExprKind::Pick { count, source: other, .. } => vec![count, other],
            ExprKind::Record(fields) => fields.$iter().map(|(_, value)| value).collect(),
            ExprKind::Tuple(items) => items.$iter().map(|(_, item)| item).collect(),
            ExprKind::Group(entries) => {
                let entries = entries.$iter().flat_map(|entry| {
                    let more = entry.last.$iter().chain(entry.copies.$iter());
                    [$($borrow)+ entry.first].into_iter().chain(more)
                });
                entries.collect()
            }
            ExprKind::Each(each) => vec![$($borrow)+ each.over.source, $($borrow)+ each.item],
            ExprKind::Steady(steps) | ExprKind::Scan(steps) => {
                let given = [$($borrow)+ steps.start].into_iter().chain(steps.pools.$iter());
                given.chain([$($borrow)+ steps.step]).collect()
            }
            ExprKind::Choose(choice) => {
                let sources = choice.loops.$iter().map(|over| $($borrow)+ over.source);
                sources.chain(choice.test.$iter()).chain(choice.options.$iter()).collect()
            }
        }
    };
}

impl Expr {
    /// The rolls directly inside this one.
    pub(crate) fn children(&self) -> Vec<&Expr> {
        children!(&self.kind, iter, &)
    }

    /// The same node with other children.
    pub(crate) fn with_children(&self, new: Vec<Expr>) -> Self {
        let mut changed = self.clone();
        let children: Vec<&mut Expr> = children!(&mut changed.kind, iter_mut, &mut);
        children.into_iter().zip(new).for_each(|(child, new)| *child = new);
        changed
    }

    /// Numbers the nodes from `next` on, each before those inside it, and moves `next` past them.
    pub(super) fn assign_ids(&mut self, next: &mut NodeId) {
        self.visit_mut(|expr| {
            expr.id = *next;
            next.0 += 1;
        });
    }

    /// Changes this node and then all inside it, in the order written.
    pub(crate) fn visit_mut(&mut self, mut change: impl FnMut(&mut Expr)) {
        let mut pending = vec![self];
        while let Some(expr) = pending.pop() {
            change(expr);
            let children: Vec<&mut Expr> = children!(&mut expr.kind, iter_mut, &mut);
            pending.extend(children.into_iter().rev());
        }
    }

    /// This node and all inside it. The walk keeps its own stack, as they can be deep.
    pub(crate) fn descendants(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|expr| pending.extend(expr.children())))
    }

    /// The field that this node reads, if it reads one.
    pub(crate) fn field_read(&self) -> Option<FieldId> {
        match self.kind {
            ExprKind::Field(_, field)
            | ExprKind::List(
                ListFunction::Ranked(_, field) | ListFunction::Sorted(Some(field)),
                _,
            ) => Some(field),
            ExprKind::Choose(ref choice) => choice.by,
            _ => None,
        }
    }

    /// Changes each field that this node names.
    pub(crate) fn renumber_fields(&mut self, new: &[FieldId]) {
        let renumber = |field: &mut FieldId| *field = new[*field as usize];
        match &mut self.kind {
            ExprKind::Field(_, field)
            | ExprKind::List(
                ListFunction::Ranked(_, field) | ListFunction::Sorted(Some(field)),
                _,
            ) => renumber(field),
            ExprKind::Record(fields) => fields.iter_mut().for_each(|it| renumber(&mut it.0)),
            ExprKind::Choose(choice) => choice.by.iter_mut().for_each(renumber),
            _ => {}
        }
    }

    /// The def of each call in it.
    pub(crate) fn called(&self) -> impl Iterator<Item = usize> {
        self.descendants().filter_map(|expr| match expr.kind {
            ExprKind::Call(def, _) => Some(def),
            _ => None,
        })
    }

    /// The names that this node has bound by the time that it comes to a child.
    pub(crate) fn names_before(&self, child: usize) -> impl Iterator<Item = &str> {
        let (bindings, loops): (&[_], &[_]) = match &self.kind {
            ExprKind::Let(bindings, _) => (&bindings[..child], &[]),
            ExprKind::Each(each) => (&[], &std::slice::from_ref(&each.over)[..child]),
            ExprKind::Choose(choice) => (&[], &choice.loops[..child.min(choice.loops.len())]),
            _ => (&[], &[]),
        };
        let bindings = bindings.iter().map(|binding| &binding.name[..]);
        let for_step = match &self.kind {
            ExprKind::Steady(steps) | ExprKind::Scan(steps) => steps.names_for(child),
            _ => 0,
        };
        bindings
            .chain(loops.iter().map(|over| &over.name[..]))
            .chain(std::iter::repeat_n("", for_step))
    }

    /// Whether more than the total of a child matters, given whether that is so of this node.
    /// A `let` and a call depend on what reads their names instead.
    pub(crate) fn reads_as_pool(&self, child: usize, as_pool: bool) -> bool {
        match &self.kind {
            ExprKind::Sum(_) => as_pool && self.may_join_pools(),
            ExprKind::If(branches, _) => as_pool && (child % 2 == 1 || child == 2 * branches.len()),
            ExprKind::Given(_) => as_pool,
            ExprKind::Field(..) | ExprKind::Steady(_) | ExprKind::Scan(_) => true,
            ExprKind::Pick { .. } => child == 1,
            ExprKind::Tuple(items) => items[child].0,
            ExprKind::Read(PoolFunction::Extreme(_) | PoolFunction::Nth, _) => child == 0,
            ExprKind::Read(PoolFunction::Among, _) => child == 1,
            ExprKind::Read(..) => true,
            ExprKind::List(function, _) => function.takes_pool(child, as_pool),
            ExprKind::Each(each) => child == 0 || each.joins,
            ExprKind::Choose(choice) => child < choice.loops.len(),
            _ => false,
        }
    }

    /// Whether this is a sum that is a pool if all its terms are.
    pub(crate) fn may_join_pools(&self) -> bool {
        matches!(&self.kind, ExprKind::Sum(terms) if terms.len() > 1 && !terms.iter().any(|term| term.subtracted))
    }

    /// Whether one run of this node can run a child more than once, or weigh its outcomes.
    pub(crate) fn repeats_child(&self, child: usize) -> bool {
        match &self.kind {
            ExprKind::Repeat { .. } | ExprKind::Each(_) => child == 1,
            ExprKind::Group(entries) => entries.iter().any(|entry| entry.copies.is_some()),
            ExprKind::Given(_) | ExprKind::Choose(_) => true,
            ExprKind::List(ListFunction::Copies, _) => child == 0,
            ExprKind::Steady(steps) | ExprKind::Scan(steps) => child > steps.pools.len(),
            _ => false,
        }
    }
}
