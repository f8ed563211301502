//! Where values come from: what each name stands for, and who calls each def.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Def, Expr, ExprKind, FieldId, Loop, NodeId};

/// What a name stands for.
#[derive(Clone, Copy)]
pub(crate) enum Bound<'a> {
    Let(&'a Expr),
    For(&'a Loop),
    /// A face or a count that this scan hands to its step.
    Scanned(&'a Expr),
    /// A def, and the place of one of its parameters.
    Parameter(usize, usize),
}

pub(crate) struct Flow<'a> {
    pub(crate) defs: &'a [Def],
    /// Every node, after those inside it and before those written later. The roll comes last.
    pub(crate) nodes: Vec<&'a Expr>,
    names: FxHashMap<NodeId, Bound<'a>>,
    /// For each def, the arguments of each call of it.
    calls: Vec<Vec<&'a [Expr]>>,
    fields_read: FxHashSet<FieldId>,
}

impl<'a> Flow<'a> {
    pub(crate) fn of(main: &'a Expr, defs: &'a [Def]) -> Self {
        let (nodes, names, fields_read) = Default::default();
        let mut flow =
            Self { defs, nodes, names, fields_read, calls: vec![Vec::new(); defs.len()] };
        // A def is numbered after the first that calls it.
        for (number, def) in defs.iter().enumerate().rev() {
            let parameters = (0..def.parameters.len()).map(|place| Bound::Parameter(number, place));
            flow.add(&def.body, parameters.collect());
        }
        flow.add(main, Vec::new());
        flow
    }

    fn add(&mut self, root: &'a Expr, mut scope: Vec<Bound<'a>>) {
        let mut open = vec![(root, root.children().into_iter().enumerate(), scope.len())];
        while let Some((expr, children, height)) = open.last_mut() {
            let expr = *expr;
            if let Some((place, child)) = children.next() {
                scope.extend(place.checked_sub(1).and_then(|before| bound_after(expr, before)));
                if let ExprKind::Steady(steps) | ExprKind::Scan(steps) = &expr.kind {
                    // A state is whatever the whole can come to.
                    let names = [Bound::Let(expr)]
                        .into_iter()
                        .chain(std::iter::repeat(Bound::Scanned(expr)));
                    scope.extend(names.take(steps.names_for(place)));
                }
                open.push((child, child.children().into_iter().enumerate(), scope.len()));
                continue;
            }
            scope.truncate(*height);
            match &expr.kind {
                ExprKind::Name(place) => _ = self.names.insert(expr.id, scope[*place]),
                ExprKind::Call(def, arguments) => self.calls[*def].push(arguments),
                _ => self.fields_read.extend(expr.field_read()),
            }
            self.nodes.push(expr);
            open.pop();
        }
    }

    /// What the node stands for, if it is a name.
    pub(crate) fn bound(&self, name: &Expr) -> Option<Bound<'a>> {
        self.names.get(&name.id).copied()
    }

    /// What each call of a def passes for one parameter.
    pub(crate) fn arguments(&self, def: usize, place: usize) -> Vec<&'a Expr> {
        self.calls[def].iter().map(|arguments| &arguments[place]).collect()
    }

    pub(crate) fn reads_field(&self, field: FieldId) -> bool {
        self.fields_read.contains(&field)
    }

    /// The nodes whose results this one can hand on as they are.
    pub(crate) fn hands_on(&self, expr: &'a Expr) -> Option<Vec<&'a Expr>> {
        Some(match &expr.kind {
            ExprKind::Name(_) => match self.bound(expr)? {
                Bound::Let(value) => vec![value],
                Bound::Parameter(def, place) => self.arguments(def, place),
                Bound::For(_) | Bound::Scanned(_) => return None,
            },
            ExprKind::If(branches, otherwise) => {
                branches.iter().map(|branch| &branch.1).chain([&**otherwise]).collect()
            }
            ExprKind::Let(_, body) | ExprKind::Given(body) => vec![body],
            ExprKind::Call(def, _) => vec![&self.defs[*def].body],
            ExprKind::Reject => Vec::new(),
            _ => return None,
        })
    }
}

/// The name that a node binds once it has rolled this child.
fn bound_after(expr: &Expr, child: usize) -> Option<Bound<'_>> {
    match &expr.kind {
        ExprKind::Let(bindings, _) => bindings.get(child).map(|binding| Bound::Let(&binding.value)),
        ExprKind::Each(each) => Some(Bound::For(&each.over)),
        ExprKind::Choose(choice) => choice.loops.get(child).map(Bound::For),
        _ => None,
    }
}
