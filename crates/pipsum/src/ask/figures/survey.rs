//! Where a program's figures lie, and which arguments they depend on.

use std::collections::BTreeSet;

use crate::context::Context;
use crate::error::Result;
use crate::model::{Expr, ExprKind, Measure, Program, Type};

/// The bits below this one are for the open parameters, of which a search has far fewer.
const FIGURE: u64 = 1 << 63;

const NODE_NANOSECONDS: u64 = 50;

pub(super) struct Survey {
    /// By node: a bit for all that it holds or calls.
    reached: Vec<u64>,
    /// By def and argument: whether a figure depends on it.
    needed: Vec<Vec<bool>>,
}

impl Survey {
    pub(super) fn of(program: &Program, ctx: &Context) -> Result<Self> {
        let mut nodes: Vec<_> = program.roots().flat_map(Expr::descendants).collect();
        nodes.sort_unstable_by_key(|node| node.id);
        let needed = program.defs.iter().map(|def| vec![false; def.parameters.len()]).collect();
        let (mut survey, mut changed) = (Self { reached: vec![0; nodes.len()], needed }, true);
        while std::mem::take(&mut changed) {
            ctx.tick(NODE_NANOSECONDS * nodes.len() as u64)?;
            for node in nodes.iter().rev() {
                let own = match node.kind {
                    ExprKind::Figure(Measure::Parameter(place), _) => 1 << place,
                    ExprKind::Figure(..) => FIGURE,
                    ExprKind::Call(def, _) => survey.reached_by(&program.defs[def].body),
                    _ => 0,
                };
                let all = node.children().iter().fold(own, |all, it| all | survey.reached_by(it));
                changed |= std::mem::replace(&mut survey.reached[node.id.0 as usize], all) != all;
            }
            for (def, called) in program.defs.iter().enumerate().rev() {
                let names = survey.needed_names(program, &called.body, ctx)?;
                for (place, needed) in survey.needed[def].iter_mut().enumerate() {
                    changed |= names.contains(&place) && !std::mem::replace(needed, true);
                }
            }
        }
        Ok(survey)
    }

    /// The places of the names that the figures in `body` read, of those that they are made from,
    /// and, if it passes on new values for figures, of those in tests that may end that recursion.
    fn needed_names(
        &self,
        program: &Program,
        body: &Expr,
        ctx: &Context,
    ) -> Result<BTreeSet<usize>> {
        let (mut names, mut known) = (BTreeSet::new(), usize::MAX);
        let varies = body.descendants().any(|node| {
            let ExprKind::Call(def, arguments) = &node.kind else { return false };
            let is_new =
                |it: &Expr| !matches!(it.kind, ExprKind::Name(place) if place < arguments.len());
            arguments.iter().zip(&self.needed[*def]).any(|(it, needed)| *needed && is_new(it))
        });
        while self.reached_by(body) & FIGURE != 0
            && std::mem::replace(&mut known, names.len()) != names.len()
        {
            for node in body.descendants() {
                ctx.tick(NODE_NANOSECONDS)?;
                let height = program.reads.height(node);
                for (place, inner) in node.children().into_iter().enumerate() {
                    let is_fixed = !program.types.of(inner).can_be(Type::ROLLED);
                    let is_needed = match &node.kind {
                        ExprKind::Figure(..) => true,
                        ExprKind::Call(def, _) => self.needed[*def][place],
                        ExprKind::Let(bindings, _) => {
                            place < bindings.len() && names.contains(&(height + place))
                        }
                        ExprKind::Each(_) => place == 0 && names.contains(&height),
                        ExprKind::If(branches, _)
                            if place % 2 == 1 || place == 2 * branches.len() =>
                        {
                            false
                        }
                        ExprKind::If(..) | ExprKind::And(_) | ExprKind::Or(_) => is_fixed && varies,
                        _ => false,
                    };
                    let read = program.reads.names(inner).iter().filter(|_| is_needed);
                    names.extend(read.map(|&place| place as usize));
                }
            }
        }
        Ok(names)
    }

    fn reached_by(&self, expr: &Expr) -> u64 {
        self.reached[expr.id.0 as usize]
    }

    /// Whether it holds or calls a figure or an open parameter.
    pub(super) fn has_figures(&self, expr: &Expr) -> bool {
        self.reached_by(expr) != 0
    }

    pub(super) fn reads_parameter(&self, expr: &Expr, place: usize) -> bool {
        self.reached_by(expr) >> place & 1 == 1
    }

    pub(super) fn is_needed(&self, def: usize, place: usize) -> bool {
        self.needed[def][place]
    }
}
