//! Which calls are written out in a rule, and the arguments of those that stay calls.

use super::{DEEPEST, Flattener, Place, Scope, after, is_plain};
use crate::model::{Expr, ExprKind, Program, Type};
use crate::solve::play::term::{Site, Term};

/// Helpers are written out in a rule until they have added this many nodes to it.
const MOST_INLINED: usize = 4000;

impl<'a> Flattener<'a, '_> {
    pub(super) fn is_process(&self, def: usize, arguments: &[Expr]) -> bool {
        let recursion = &self.program.recursion;
        let mut passed = arguments.iter().zip(&self.program.defs[def].parameters);
        recursion.circle_of(def).is_some_and(|circle| !recursion.circles[circle].is_certain)
            && !passed.any(|(argument, it)| it.deferred && recursion.calls_back(argument))
    }

    pub(super) fn may_inline(&self, call: &Expr, def: usize, at: Place) -> bool {
        let (program, called) = (self.program, &self.program.defs[def]);
        let is_worthwhile = match program.recursion.circle_of(def) {
            None => !at.in_formula || is_plain(&called.body),
            // A def that rolls is a state, in which many ways to come there meet.
            circle => {
                circle == self.circle
                    && !(at.in_formula || self.keeps_calls)
                    && self.site != Site::Def(def)
                    && !self.inlining.contains(&def)
                    && (!self.rolls_first(&called.body) || self.alone_hands_pool(call, def))
            }
        };
        is_worthwhile
            && at.depth + called.parameters.len() < DEEPEST / 2
            && !called.parameters.iter().any(|parameter| parameter.deferred)
            && self.inlined + called.body.descendants().count() <= MOST_INLINED
    }

    /// Whether it can roll before it comes to a choice or a call within its circle.
    fn rolls_first(&self, expr: &Expr) -> bool {
        let mut pending = vec![expr];
        while let Some(expr) = pending.pop() {
            if !self.program.recursion.calls_back(expr) {
                if self.program.types.of(expr).can_be(Type::ROLLS) {
                    return true;
                }
            } else if !matches!(expr.kind, ExprKind::Choose(_)) {
                pending.extend(expr.children());
            }
        }
        false
    }

    /// Whether this call is the def's only one, and rolls a pool for it to read.
    fn alone_hands_pool(&self, call: &Expr, def: usize) -> bool {
        let Program { reads, types, .. } = self.program;
        let is_rolled = |it: &&Expr| reads.as_pool(it) && types.of(it).can_be(Type::ROLLED);
        let calls = self.program.roots().flat_map(Expr::called).filter(|&called| called == def);
        call.children().iter().any(is_rolled) && calls.count() == 1
    }

    pub(super) fn inline(
        &mut self,
        def: usize,
        arguments: &'a [Expr],
        scope: &mut Scope<'a>,
        at: Place,
    ) -> Term<'a> {
        let (program, mut lets, mut own) = (self.program, Vec::new(), Vec::new());
        let (body, depth) = (&program.defs[def].body, at.depth + arguments.len() + 1);
        self.inlined += body.descendants().count();
        for argument in arguments {
            let inner = Place { as_pool: program.reads.as_pool(argument), depth, ..at };
            let value = self.term(argument, scope, inner);
            own.push(self.bound(value, &mut lets, at));
        }
        self.inlining.push(def);
        let body = self.term(body, &mut own, Place { depth, ..at });
        self.inlining.pop();
        after(lets, body)
    }

    pub(super) fn arguments(
        &mut self,
        def: usize,
        written: &'a [Expr],
        scope: &mut Scope<'a>,
        at: Place,
    ) -> Vec<Term<'a>> {
        let (program, called) = (self.program, &self.program.defs[def]);
        let (mut read, mut ignored) = (Vec::new(), Vec::new());
        for (place, argument) in written.iter().enumerate() {
            let term = match argument.kind {
                _ if !called.parameters[place].deferred => {
                    self.term(argument, scope, at.inner(program.reads.as_pool(argument)))
                }
                ExprKind::Name(name) if !program.reads.is_arithmetic(argument) => {
                    scope[name].clone()
                }
                _ => self.wrapped(argument, scope),
            };
            let is_read = program.reads.names(&called.body).contains(&(place as u32));
            if is_read { &mut read } else { &mut ignored }.push(term);
        }
        read.into_iter().chain(ignored).collect()
    }
}
