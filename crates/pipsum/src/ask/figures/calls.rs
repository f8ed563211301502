//! Defs with figures in them. Each gets a copy for each value of the arguments that its figures read.

use indexmap::IndexSet;

use super::fold::zero;
use super::{Folded, Known, Settler};
use crate::ask::Roll;
use crate::error::{Error, Result};
use crate::model::{Def, Expr, ExprKind, Program};

const MOST_MADE: usize = 10_000;

/// The nanoseconds and bytes that a node of a new program takes.
const NODE_COST: (u64, u64) = (500, 400);

/// A def that the program did not have.
pub(super) enum Made<'a> {
    /// A copy of one that it has, for these arguments. It is folded once a roll reaches it.
    Pending(usize, Vec<Known<'a>>),
    Done(Def),
}

/// The same formula where no names are around it. It must mention none of the `height` that were.
fn lifted(mut expr: Expr, height: usize) -> Expr {
    expr.visit_mut(|inner| {
        if let ExprKind::Name(place) = &mut inner.kind {
            *place -= height;
        }
    });
    expr
}

impl<'a> Settler<'a> {
    #[inline(never)]
    pub(super) fn call(
        &mut self,
        expr: &Expr,
        def: usize,
        arguments: &'a [Expr],
        names: &mut Vec<Known<'a>>,
    ) -> Result<Folded> {
        let called = &self.program.defs[def];
        let folded = arguments.iter().map(|it| self.fold(it, names)).collect::<Result<Vec<_>>>()?;
        let is_long = |it: &Folded| matches!(it, Folded::Number(it) if it.total().is_none());
        let is_copied = self.survey.has_figures(&called.body) || folded.iter().any(is_long);
        let (rolls, mut known, mut passed) = (self.rolls(&called.body), Vec::new(), Vec::new());
        for (place, (value, parameter)) in folded.into_iter().zip(&called.parameters).enumerate() {
            let matters = !rolls || self.survey.is_needed(def, place) || is_long(&value);
            let own = match is_copied && matters {
                true => self.known(&arguments[place], &value, parameter.deferred, names.len())?,
                false => None,
            };
            passed.push(match own {
                Some(_) => zero(&expr.span),
                None => self.in_roll(value, &arguments[place])?,
            });
            known.push(own.unwrap_or(Known::Rolled(&parameter.name)));
        }
        let key = (def, known);
        let result = match self.calls.get(&key) {
            _ if !is_copied => {
                Folded::Roll(Expr::new(ExprKind::Call(def, passed), expr.span.clone()))
            }
            Some(Folded::Roll(Expr { kind: ExprKind::Call(copy, _), .. })) => {
                Folded::Roll(Expr::new(ExprKind::Call(*copy, passed), expr.span.clone()))
            }
            Some(number) => number.clone(),
            None => {
                let result = self.copied(expr, &key, passed);
                let result =
                    result.map_err(|error| error.with_call(&called.name, expr.span.clone()))?;
                self.calls.insert(key, result.clone());
                result
            }
        };
        Ok(result)
    }

    /// The number that a call comes to, or a call of its copy.
    fn copied(
        &mut self,
        call: &Expr,
        (def, known): &(usize, Vec<Known<'a>>),
        passed: Vec<Expr>,
    ) -> Result<Folded> {
        let called = &self.program.defs[*def];
        let made = match self.rolls(&called.body) || known.iter().any(Known::is_rolled) {
            true => Made::Pending(*def, known.clone()),
            false => match self.fold(&called.body, &mut known.clone())? {
                Folded::Roll(body) => Made::Done(Def { body, ..called.clone() }),
                number => return Ok(number),
            },
        };
        Ok(Folded::Roll(Expr::new(ExprKind::Call(self.make(made)?, passed), call.span.clone())))
    }

    fn make(&mut self, made: Made<'a>) -> Result<usize> {
        if self.made.len() == MOST_MADE {
            return Err(Error::limit(format!(
                "figures are needed for over {MOST_MADE} different calls"
            ))
            .with_help("cap the argument that a figure reads, as in `go(min(n + 1, 20))`"));
        }
        self.made.push(made);
        Ok(self.program.defs.len() + self.made.len() - 1)
    }

    /// A def without parameters for a formula that mentions none of the `height` names around it.
    pub(super) fn formula(&mut self, expr: Expr, height: usize) -> Result<usize> {
        let (body, first) = (lifted(expr, height), self.program.defs.len());
        if let ExprKind::Call(def, arguments) = &body.kind
            && arguments.is_empty()
        {
            return Ok(*def);
        }
        self.ctx.tick(20 * self.made.len() as u64)?;
        let is_same =
            |it: &Made| matches!(it, Made::Done(it) if it.parameters.is_empty() && it.body == body);
        match self.made.iter().position(is_same) {
            Some(place) => Ok(first + place),
            None => {
                let (name, span) = ("a fixed value".into(), body.span.clone());
                self.make(Made::Done(Def { name, span, parameters: Vec::new(), body }))
            }
        }
    }

    /// A def of the program that has no figures, or one that was made.
    fn def(&mut self, def: usize) -> Result<Def> {
        let program = self.program;
        let Some(place) = def.checked_sub(program.defs.len()) else {
            return Ok(program.defs[def].clone());
        };
        let (called, mut known) = match &self.made[place] {
            Made::Done(done) => return Ok(done.clone()),
            Made::Pending(def, known) => (&program.defs[*def], known.clone()),
        };
        let done = Def { body: self.written(&called.body, &mut known)?, ..called.clone() };
        self.made[place] = Made::Done(done.clone());
        Ok(done)
    }

    /// The roll of a folded formula, which mentions none of the `height` names around it.
    pub(super) fn roll_of(&mut self, expr: Expr, height: usize) -> Result<Roll> {
        let (ctx, mut reached, mut memory) = (self.ctx, IndexSet::new(), self.ctx.reserve(0)?);
        let mut link = |root: &mut Expr, reached: &mut IndexSet<usize>| {
            let mut nodes = 0;
            root.visit_mut(|inner| {
                nodes += 1;
                if let ExprKind::Call(def, _) = &mut inner.kind {
                    *def = reached.insert_full(*def).0;
                }
            });
            ctx.tick(nodes * NODE_COST.0).and_then(|()| memory.grow(nodes * NODE_COST.1))
        };
        let (mut main, mut defs) = (lifted(expr, height), Vec::new());
        link(&mut main, &mut reached)?;
        while let Some(&next) = reached.get_index(defs.len()) {
            let mut def = self.def(next)?;
            link(&mut def.body, &mut reached)?;
            defs.push(def);
        }
        let Program { texts, fields, .. } = self.program;
        Ok(self.roll.with_program(Program::new(main, defs, texts.clone(), fields.clone())))
    }
}
