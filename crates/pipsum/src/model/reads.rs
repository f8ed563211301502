//! What is read where: the names that each node mentions, and which results are read as pools.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Datum, Def, Expr, ExprKind, ListFunction, NodeId, Type, Types};
use crate::error::Result;

/// Facts about each node. A program that has no names needs none, and gets none.
#[derive(Debug, Default)]
pub(crate) struct Reads {
    nodes: Vec<NodeReads>,
    /// For each def, whether each parameter is read as a pool.
    pools: Vec<Vec<bool>>,
    /// For each choice and each `dice` argument.
    captures: FxHashMap<NodeId, Vec<Capture>>,
}

#[derive(Debug, Clone, Default)]
struct NodeReads {
    /// The places of the names from outside that it mentions, rising.
    names: Option<Arc<[u32]>>,
    /// The height of the stack of names here.
    height: u32,
    is_arithmetic: bool,
    as_pool: bool,
}

/// A name from outside that a choice or a `dice` argument depends on.
#[derive(Debug, Clone)]
pub(crate) struct Capture {
    pub(crate) place: usize,
    pub(crate) name: String,
    /// Whether more than its total matters there.
    pub(crate) as_pool: bool,
}

impl Reads {
    pub(super) fn of(main: &Expr, defs: &[Def], types: &Types, end: NodeId) -> Self {
        let binds = |expr: &Expr| {
            matches!(expr.kind, ExprKind::Let(..) | ExprKind::Each(_) | ExprKind::Choose(_))
        };
        if defs.is_empty() && !main.descendants().any(binds) {
            return Self::default();
        }
        let reads = Self {
            nodes: vec![NodeReads::default(); end.0 as usize],
            pools: defs.iter().map(|def| vec![false; def.parameters.len()]).collect(),
            captures: FxHashMap::default(),
        };
        let mut survey = Surveyor {
            reads,
            defs,
            types,
            scope: Vec::new(),
            results: vec![false; defs.len()],
            changed: Vec::new(),
        };
        let mut callers = vec![Vec::new(); defs.len()];
        for (caller, body) in defs.iter().map(|def| &def.body).chain([main]).enumerate() {
            body.called().for_each(|def| callers[def].push(caller));
        }
        // The roll itself is number `defs.len()`.
        let mut pending: Vec<_> = (0..=defs.len()).collect();
        while let Some(root) = pending.pop() {
            let Some(def) = defs.get(root) else {
                survey.mark_pools(main, false);
                pending.append(&mut survey.changed);
                continue;
            };
            survey.scope = vec![false; def.parameters.len()];
            survey.mark_pools(&def.body, survey.results[root]);
            pending.append(&mut survey.changed);
            let read = std::mem::take(&mut survey.scope);
            if read != survey.reads.pools[root] {
                survey.reads.pools[root] = read;
                pending.extend(&callers[root]);
            }
        }
        survey.note_names(main, &mut Vec::new());
        for def in defs {
            survey.note_names(
                &def.body,
                &mut def.parameters.iter().map(|it| (&it.name[..], it.deferred)).collect(),
            );
        }
        survey.reads
    }

    fn node(&self, expr: &Expr) -> Option<&NodeReads> {
        self.nodes.get(expr.id.0 as usize)
    }

    /// The places of the names from outside that it mentions, rising.
    pub(crate) fn names(&self, expr: &Expr) -> &[u32] {
        self.node(expr).and_then(|node| node.names.as_deref()).unwrap_or_default()
    }

    pub(crate) fn height(&self, expr: &Expr) -> usize {
        self.node(expr).map_or(0, |node| node.height as usize)
    }

    /// Whether it only calculates with names and constants: no dice, calls or names of its own.
    pub(crate) fn is_arithmetic(&self, expr: &Expr) -> bool {
        self.node(expr).is_some_and(|node| node.is_arithmetic)
    }

    /// For the value of a `let` or an argument: whether it can be a pool, and be read as one.
    pub(crate) fn as_pool(&self, expr: &Expr) -> bool {
        self.node(expr).is_some_and(|node| node.as_pool)
    }

    pub(crate) fn parameter_as_pool(&self, def: usize, place: usize) -> bool {
        self.pools[def][place]
    }

    /// Each choice and each `dice` argument.
    pub(crate) fn capturing(&self) -> impl Iterator<Item = NodeId> {
        self.captures.keys().copied()
    }

    pub(crate) fn captures(&self, node: NodeId) -> &[Capture] {
        self.captures.get(&node).map_or(&[], |captures| captures)
    }

    /// All that a choice or a `dice` argument depends on, given the stack of names around it.
    pub(crate) fn captured(&self, node: NodeId, names: &[Datum]) -> Result<Vec<Datum>> {
        let read = |capture: &Capture| match &names[capture.place] {
            datum if capture.as_pool => Ok(datum.clone()),
            datum => datum.total(),
        };
        self.captures(node).iter().map(read).collect()
    }
}

struct Surveyor<'a> {
    reads: Reads,
    defs: &'a [Def],
    types: &'a Types,
    /// Whether each name in scope is read as a pool.
    scope: Vec<bool>,
    /// The same for the result of each def, and the defs for which that is news.
    results: Vec<bool>,
    changed: Vec<usize>,
}

impl<'a> Surveyor<'a> {
    fn mark_pools(&mut self, expr: &Expr, as_pool: bool) {
        let as_pool = as_pool && self.types.of(expr).can_be(Type::POOL);
        self.reads.nodes[expr.id.0 as usize].as_pool = as_pool;
        let height = self.scope.len();
        match &expr.kind {
            ExprKind::Name(place) => self.scope[*place] |= as_pool,
            ExprKind::Let(bindings, body) => {
                self.scope.resize(height + bindings.len(), false);
                self.mark_pools(body, as_pool);
                for binding in bindings.iter().rev() {
                    let is_read = self.scope.pop() == Some(true);
                    // A pool with no total must not fail unless that is asked for.
                    self.mark_pools(
                        &binding.value,
                        is_read || self.types.may_lack_total(&binding.value),
                    );
                }
            }
            ExprKind::Steady(steps) | ExprKind::Scan(steps) => {
                let keeps_pools = as_pool || self.reads.pools[steps.def()][0];
                self.mark_pools(&steps.start, keeps_pools);
                steps.pools.iter().for_each(|pool| self.mark_pools(pool, true));
                self.scope.resize(height + steps.step.children().len(), false);
                self.mark_pools(&steps.step, keeps_pools);
                self.scope.truncate(height);
            }
            ExprKind::Call(def, arguments) => {
                if as_pool && !std::mem::replace(&mut self.results[*def], true) {
                    self.changed.push(*def);
                }
                for (place, argument) in arguments.iter().enumerate() {
                    self.mark_pools(argument, self.reads.pools[*def][place]);
                }
            }
            _ => {
                for (place, inner) in expr.children().into_iter().enumerate() {
                    self.scope.resize(height + expr.names_before(place).count(), false);
                    self.mark_pools(inner, expr.reads_as_pool(place, as_pool));
                }
                self.scope.truncate(height);
            }
        }
    }

    /// `scope` has each name, and whether it is a `dice` parameter.
    fn note_names(&mut self, expr: &'a Expr, scope: &mut Vec<(&'a str, bool)>) {
        let (height, mut names) = (scope.len(), Vec::new());
        let mut is_arithmetic = match expr.kind {
            ExprKind::Name(place) => {
                names.push(place as u32);
                !scope[place].1
            }
            ExprKind::Number(_) | ExprKind::Text(_) | ExprKind::Record(_) | ExprKind::Field(..) => {
                true
            }
            ExprKind::Sum(_) | ExprKind::Chain(..) | ExprKind::Apply(..) | ExprKind::Read(..) => {
                true
            }
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::If(..) => true,
            ExprKind::List(ListFunction::Item, _) => true,
            _ => false,
        };
        for (place, inner) in expr.children().into_iter().enumerate() {
            scope.extend(
                expr.names_before(place).skip(scope.len() - height).map(|name| (name, false)),
            );
            self.note_names(inner, scope);
            names
                .extend(self.reads.names(inner).iter().filter(|&&place| (place as usize) < height));
            is_arithmetic &= self.reads.is_arithmetic(inner);
            if matches!(expr.kind, ExprKind::Call(def, _) if self.defs[def].parameters[place].deferred)
            {
                self.note_captures(inner, scope);
            }
        }
        scope.truncate(height);
        names.sort_unstable();
        names.dedup();
        let node = &mut self.reads.nodes[expr.id.0 as usize];
        (node.height, node.is_arithmetic) = (height as u32, is_arithmetic);
        node.names = (!names.is_empty()).then(|| names.into());
        if matches!(expr.kind, ExprKind::Choose(_)) {
            self.note_captures(expr, scope);
        }
    }

    #[inline(never)]
    fn note_captures(&mut self, expr: &Expr, scope: &[(&str, bool)]) {
        let capture = |&place: &u32| {
            let place = place as usize;
            let reads_pool =
                |inner: &Expr| inner.kind == ExprKind::Name(place) && self.reads.as_pool(inner);
            Capture {
                place,
                name: scope[place].0.into(),
                as_pool: expr.descendants().any(reads_pool),
            }
        };
        let captures = self.reads.names(expr).iter().map(capture).collect();
        self.reads.captures.insert(expr.id, captures);
    }
}
