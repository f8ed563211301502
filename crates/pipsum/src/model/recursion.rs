//! Which defs can reach themselves, and how many such calls a run of one makes.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Def, Expr, ExprKind, NodeId, Type, Types};

#[derive(Debug, Default)]
pub(crate) struct Recursion {
    /// For each def, its circle if it has one.
    circle_of: Vec<Option<usize>>,
    pub(crate) circles: Vec<Circle>,
    /// For each node, the most calls within its def's circle that one run of it makes, up to 2.
    calls: Vec<u8>,
    /// For each def, whether a call of it is a move of a game, and not just a way to roll.
    is_move: Vec<bool>,
    /// Whether the roll makes such a call or a choice, or gives names to what its defs roll.
    pub(crate) has_moves: bool,
}

/// Defs that can all reach each other.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Circle {
    /// Whether a run makes at most one call within the circle.
    pub(crate) calls_once: bool,
    /// Whether nothing in them is left to chance or to choice.
    pub(crate) is_certain: bool,
}

fn chooses(expr: &Expr) -> bool {
    expr.descendants().any(|expr| matches!(expr.kind, ExprKind::Choose(_)))
}

impl Recursion {
    pub(super) fn of(main: &Expr, defs: &[Def], types: &Types, end: NodeId) -> Self {
        if defs.is_empty() {
            return Self { has_moves: chooses(main), ..Self::default() };
        }
        let bodies = || defs.iter().map(|def| &def.body);
        // A `dice` argument is rolled inside whichever def it is handed on to.
        let mut deferred = Vec::new();
        for expr in bodies().chain([main]).flat_map(Expr::descendants) {
            if let ExprKind::Call(def, arguments) = &expr.kind {
                let passed =
                    arguments.iter().zip(&defs[*def].parameters).filter(|(_, it)| it.deferred);
                deferred.extend(passed.flat_map(|(argument, _)| argument.called()));
            }
        }
        deferred.sort_unstable();
        deferred.dedup();
        let mut graph = DiGraph::<(), ()>::new();
        defs.iter().for_each(|_| _ = graph.add_node(()));
        for (caller, def) in defs.iter().enumerate() {
            let takes_dice = def.parameters.iter().any(|parameter| parameter.deferred);
            for called in
                def.body.called().chain(deferred.iter().copied().take_while(|_| takes_dice))
            {
                graph.add_edge(NodeIndex::new(caller), NodeIndex::new(called), ());
            }
        }

        let mut recursion = Self {
            circle_of: vec![None; defs.len()],
            circles: Vec::new(),
            calls: vec![0; end.0 as usize],
            is_move: vec![false; defs.len()],
            has_moves: false,
        };
        let rolls = |def: usize| types.of(&defs[def].body).can_be(Type::ROLLS);
        // Each def comes after those that it calls.
        for members in kosaraju_scc(&graph) {
            let is_circle = members.len() > 1 || graph.contains_edge(members[0], members[0]);
            let members: Vec<_> = members.into_iter().map(NodeIndex::index).collect();
            if is_circle {
                recursion.add_circle(&members, defs, types, &deferred);
            }
            let leads_on = |called: usize| {
                recursion.is_move[called] || (rolls(called) && !defs[called].parameters.is_empty())
            };
            let is_move = members.iter().any(|&def| {
                let body = &defs[def].body;
                (is_circle && rolls(def)) || chooses(body) || body.called().any(leads_on)
            });
            members.iter().for_each(|&def| recursion.is_move[def] = is_move);
        }
        let names_rolls = matches!(main.kind, ExprKind::Let(..)) && main.called().any(rolls);
        recursion.has_moves = chooses(main) || names_rolls || recursion.is_move.contains(&true);
        recursion
    }

    fn add_circle(&mut self, members: &[usize], defs: &[Def], types: &Types, deferred: &[usize]) {
        let number = Some(self.circles.len());
        members.iter().for_each(|&def| self.circle_of[def] = number);
        let dice_call_back = deferred.iter().any(|&def| self.circle_of[def] == number);
        let mut circle = Circle { calls_once: true, is_certain: true };
        for def in members.iter().map(|&def| &defs[def]) {
            let calls_back = |place: usize| {
                dice_call_back && def.parameters.get(place).is_some_and(|it| it.deferred)
            };
            circle.calls_once &= self.count_calls(&def.body, number, &calls_back) <= 1;
            circle.is_certain &= !types.of(&def.body).can_be(Type::ROLLS) && !chooses(&def.body);
        }
        self.circles.push(circle);
    }

    fn count_calls(
        &mut self,
        expr: &Expr,
        circle: Option<usize>,
        calls_back: &dyn Fn(usize) -> bool,
    ) -> u8 {
        let inner: Vec<_> = expr
            .children()
            .into_iter()
            .map(|inner| self.count_calls(inner, circle, calls_back))
            .collect();
        let all = inner.iter().fold(0, |all: u8, &calls| all.saturating_add(calls));
        let calls = match &expr.kind {
            ExprKind::Name(place) if calls_back(*place) => 2,
            ExprKind::Call(def, _) => all.saturating_add((self.circle_of[*def] == circle).into()),
            ExprKind::If(..) => {
                let (mut tested, mut most) = (0u8, 0);
                for branch in inner.chunks(2) {
                    tested = tested.saturating_add(branch[0]);
                    most = most.max(tested.saturating_add(branch.get(1).copied().unwrap_or(0)));
                }
                most
            }
            _ => {
                let repeats = |place: usize| inner[place] > 0 && expr.repeats_child(place);
                if (0..inner.len()).any(repeats) { 2 } else { all }
            }
        };
        self.calls[expr.id.0 as usize] = calls.min(2);
        calls.min(2)
    }

    pub(crate) fn is_move(&self, def: usize) -> bool {
        self.is_move[def]
    }

    pub(crate) fn circle_of(&self, def: usize) -> Option<usize> {
        self.circle_of[def]
    }

    /// Whether the node can call into the circle of the def that it stands in.
    pub(crate) fn calls_back(&self, expr: &Expr) -> bool {
        self.calls.get(expr.id.0 as usize).is_some_and(|&calls| calls > 0)
    }
}
