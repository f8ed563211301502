//! From the model of a rule to its [`Term`].

mod calls;

use rustc_hash::FxHashSet;

use super::term::{Form, Name, Site, Term};
use crate::model::{
    Choice, Comparison, Datum, Expr, ExprKind, Function, NodeId, Operator, Program, Type,
};

/// The passes over a term recurse, so whatever lies deeper is left to the solver as it is written.
const DEEPEST: usize = 160;

/// A value of up to this many nodes is written again wherever a formula mentions its name.
const SMALL_VALUE: usize = 16;

/// A name from outside a rule that the rule reads.
pub(super) struct Parameter {
    pub(super) place: usize,
    /// It is a pool only if more than its total is read.
    pub(super) sort: Type,
    pub(super) is_dice: bool,
}

pub(super) fn parameters(program: &Program, expr: &Expr) -> Vec<Parameter> {
    let (reads, places) = (&program.reads, program.reads.names(expr));
    let unread = |&place| Parameter { place: place as usize, sort: <_>::default(), is_dice: false };
    let mut parameters: Vec<_> = places.iter().map(unread).collect();
    for name in expr.descendants() {
        if let ExprKind::Name(place) = name.kind
            && let Ok(found) = places.binary_search(&(place as u32))
        {
            let (parameter, sort) = (&mut parameters[found], program.types.of(name));
            parameter.sort = parameter.sort | if reads.as_pool(name) { sort } else { sort.total() };
            parameter.is_dice = !reads.is_arithmetic(name);
        }
    }
    parameters
}

pub(super) struct Flattener<'a, 'b> {
    program: &'a Program,
    site: Site,
    circle: Option<usize>,
    /// The calls and choices whose results the rule needs in full, and so cannot jump to.
    described: &'b FxHashSet<NodeId>,
    parameters: Vec<Term<'a>>,
    inlining: Vec<usize>,
    inlined: usize,
    pub(super) next_name: Name,
    /// Whether it leaves a call within its own circle to the solver.
    pub(super) asks_back: bool,
    /// Whether it is known to. Such calls are then left as they are, so that the solver can tell when
    /// one comes back to itself or goes too deep.
    pub(super) keeps_calls: bool,
}

#[derive(Clone, Copy)]
struct Place {
    as_pool: bool,
    /// Inside something that only the solver can work out.
    in_formula: bool,
    depth: usize,
}

impl Place {
    fn inner(self, as_pool: bool) -> Self {
        Self { as_pool, depth: self.depth + 1, ..self }
    }
}

/// What each name stands for, by its place in the model's stack of names.
type Scope<'a> = Vec<Term<'a>>;

impl<'a, 'b> Flattener<'a, 'b> {
    pub(super) fn new(program: &'a Program, site: Site, described: &'b FxHashSet<NodeId>) -> Self {
        let (parameters, inlining) = Default::default();
        let (circle, inlined, next_name, asks_back) = (site.circle(program), 0, 0, false);
        Self {
            program,
            site,
            circle,
            described,
            parameters,
            inlining,
            inlined,
            next_name,
            asks_back,
            keeps_calls: false,
        }
    }

    /// The parameters get the first names.
    pub(super) fn rule(&mut self, parameters: &[Parameter], as_pool: bool) -> Term<'a> {
        let expr = self.site.expr(self.program);
        let mut scope = vec![self.fixed(Datum::ZERO, expr); self.program.reads.height(expr)];
        for parameter in parameters {
            scope[parameter.place] = self.fresh(expr, parameter.sort).1;
            self.parameters.push(scope[parameter.place].clone());
        }
        let at = Place { as_pool, in_formula: false, depth: 0 };
        match (self.site, &expr.kind) {
            (Site::Choice(_), ExprKind::Choose(choice)) => {
                self.choice(expr, choice, &mut scope, at)
            }
            (Site::Given(_), ExprKind::Given(inner)) => self.term(inner, &mut scope, at),
            _ => self.term(expr, &mut scope, at),
        }
    }

    fn fresh(&mut self, source: &'a Expr, sort: Type) -> (Name, Term<'a>) {
        let name = self.next_name;
        self.next_name += 1;
        (name, Term::new(Form::Name(name), Vec::new(), source, sort))
    }

    fn fixed(&self, datum: Datum, source: &'a Expr) -> Term<'a> {
        let kind = if matches!(datum, Datum::Text(_)) { Type::TEXT } else { Type::NUMBER };
        Term::new(Form::Fixed(datum), Vec::new(), source, Type::PLAIN | kind)
    }

    fn sort(&self, expr: &Expr, at: Place) -> Type {
        let sort = self.program.types.of(expr);
        if at.as_pool { sort } else { sort.total() }
    }

    fn term(&mut self, expr: &'a Expr, scope: &mut Scope<'a>, at: Place) -> Term<'a> {
        let (program, sort) = (self.program, self.sort(expr, at));
        let at =
            Place { as_pool: sort.can_be(Type::POOL) || at.as_pool && self.ends_given(expr), ..at };
        let can_be = |part: &Expr, these| program.types.of(part).can_be(these);
        let may_jump = !at.in_formula && !self.described.contains(&expr.id);
        let form = match &expr.kind {
            ExprKind::Number(total) => return self.fixed((*total).into(), expr),
            ExprKind::Text(text) => return self.fixed(Datum::Text(*text), expr),
            ExprKind::Name(place) => return self.named(expr, &scope[*place], sort),
            ExprKind::Reject if !at.in_formula => {
                let sort = self.sort(self.site.expr(program), at);
                return Term::new(Form::Jump(self.site), self.parameters.clone(), expr, sort);
            }
            _ if !at.in_formula && at.depth + levels(expr) > DEEPEST && !self.ends_given(expr) => {
                return self.as_written(expr, scope, sort);
            }
            ExprKind::Let(bindings, body) => {
                let (height, mut lets) = (scope.len(), Vec::new());
                for (depth, binding) in (at.depth..).zip(bindings) {
                    let inner = Place { depth, ..at }.inner(program.reads.as_pool(&binding.value));
                    let value = self.term(&binding.value, scope, inner);
                    scope.push(self.bound(value, &mut lets, at));
                }
                let body = self.term(body, scope, Place { depth: at.depth + levels(expr), ..at });
                scope.truncate(height);
                return after(lets, body);
            }
            ExprKind::Chain(first, rest) if rest.len() < DEEPEST / 4 => {
                let inner = Place { as_pool: false, depth: at.depth + rest.len(), ..at };
                return rest.iter().fold(
                    self.term(first, scope, inner),
                    |left, (operator, right)| {
                        let is_test = matches!(operator, Operator::Compare(_));
                        let sort = Type::PLAIN | if is_test { Type::TEST } else { Type::NUMBER };
                        let parts = vec![left, self.term(right, scope, inner)];
                        Term::new(Form::Operate(*operator), parts, expr, sort)
                    },
                );
            }
            ExprKind::And(parts) => return self.until(expr, parts, false, scope, at),
            ExprKind::Or(parts) => return self.until(expr, parts, true, scope, at),
            ExprKind::Call(def, arguments) if self.may_inline(expr, *def, at) => {
                return self.inline(*def, arguments, scope, at);
            }
            ExprKind::Call(def, arguments) if may_jump && self.is_process(*def, arguments) => {
                let parts = self.arguments(*def, arguments, scope, at);
                return Term::new(Form::Jump(Site::Def(*def)), parts, expr, sort);
            }
            ExprKind::Choose(_) if may_jump => {
                let parts = self.captured(expr, scope);
                return Term::new(Form::Jump(Site::Choice(expr.id)), parts, expr, sort);
            }
            ExprKind::Given(_) if may_jump && program.recursion.calls_back(expr) => {
                let parts = self.captured(expr, scope);
                return Term::new(Form::Jump(Site::Given(expr.id)), parts, expr, sort);
            }
            ExprKind::If(..) => Form::If,
            ExprKind::Apply(function, _) => Form::Apply(*function),
            ExprKind::Sum(terms)
                if !at.as_pool
                    && !terms.iter().any(|term| can_be(&term.expr, Type::TEXT | Type::LIST)) =>
            {
                Form::Sum(terms.iter().map(|term| term.subtracted).collect())
            }
            ExprKind::Group(entries)
                if !at.as_pool
                    && program.recursion.calls_back(expr)
                    && sort.is_numeric()
                    && entries.iter().all(|it| it.last.is_none() && it.copies.is_none()) =>
            {
                Form::Sum(vec![false; entries.len()])
            }
            ExprKind::Record(fields)
                if !fields.iter().any(|it| can_be(&it.1, Type::RECORD | Type::LIST)) =>
            {
                Form::Record(fields.iter().map(|field| field.0).collect())
            }
            ExprKind::Field(holder, field) if !can_be(holder, Type::POOL | Type::LIST) => {
                Form::Field(*field)
            }
            _ if at.in_formula || is_plain(expr) => Form::Written(None),
            _ => return self.as_written(expr, scope, sort),
        };
        self.with_children(form, expr, scope, at)
    }

    fn with_children(
        &mut self,
        mut form: Form,
        expr: &'a Expr,
        scope: &mut Scope<'a>,
        mut at: Place,
    ) -> Term<'a> {
        let (reads, height, mut parts) = (&self.program.reads, scope.len(), Vec::new());
        if form == Form::Written(None) {
            at.in_formula = true;
            self.asks_back |= self.program.recursion.calls_back(expr);
        }
        for (place, child) in expr.children().into_iter().enumerate() {
            let as_pool = match expr.kind {
                ExprKind::Call(..) => reads.as_pool(child),
                _ => expr.reads_as_pool(place, at.as_pool),
            };
            if let (ExprKind::Each(each), 1) = (&expr.kind, place) {
                let (name, item) =
                    self.fresh(expr, self.program.types.of(&each.over.source).item());
                form = Form::Written(Some(name));
                scope.push(item);
            }
            parts.push(self.term(child, scope, at.inner(as_pool)));
        }
        scope.truncate(height);
        Term::new(form, parts, expr, self.sort(expr, at))
    }

    /// Whether a `given` that is a rule of its own may fail its condition here.
    fn ends_given(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Let(_, body) => self.ends_given(body),
            ExprKind::If(_, otherwise) => otherwise.kind == ExprKind::Reject,
            kind => *kind == ExprKind::Reject,
        }
    }

    fn named(&self, name: &'a Expr, value: &Term<'a>, sort: Type) -> Term<'a> {
        let mut value = value.clone();
        if value.parts.is_empty() && !matches!(value.form, Form::Written(_)) {
            value.source = name;
        }
        match self.program.reads.is_arithmetic(name) {
            true => read_as(value, sort),
            false => Term::new(Form::Unwrap, vec![value], name, sort),
        }
    }

    /// What a name for the value stands for. It joins `lets` unless the value itself will do.
    fn bound(&mut self, value: Term<'a>, lets: &mut Vec<(Name, Term<'a>)>, at: Place) -> Term<'a> {
        if matches!(value.form, Form::Name(_) | Form::Fixed(_))
            || at.in_formula && value.is_safe() && value.size() <= SMALL_VALUE
        {
            return value;
        }
        let (name, named) = self.fresh(value.source, value.sort);
        lets.push((name, value));
        named
    }

    /// `a and b` is `if not a then 0 else not not b`, and `or` likewise.
    fn until(
        &mut self,
        expr: &'a Expr,
        written: &'a [Expr],
        stops: bool,
        scope: &mut Scope<'a>,
        at: Place,
    ) -> Term<'a> {
        let (sort, mut parts) = (Type::PLAIN | Type::TEST, Vec::new());
        for (place, source) in written.iter().enumerate() {
            let part = self.term(source, scope, at.inner(false).inner(false));
            let not = |part| Term::new(Form::Apply(Function::Not), vec![part], source, sort);
            match place + 1 == written.len() {
                true if part.sort.is_yes_or_no() => parts.push(part),
                true if part.sort.is_numeric() => {
                    let differs = Form::Operate(Operator::Compare(Comparison::NotEqual));
                    let both = vec![part, self.fixed(Datum::ZERO, source)];
                    parts.push(Term::new(differs, both, source, sort));
                }
                true => parts.push(not(not(part))),
                false => parts.extend([
                    if stops { part } else { not(part) },
                    self.fixed(stops.into(), source),
                ]),
            }
        }
        Term::new(Form::If, parts, expr, sort)
    }

    fn captured(&self, expr: &Expr, scope: &Scope<'a>) -> Vec<Term<'a>> {
        let value = |parameter: Parameter| match scope[parameter.place].clone() {
            dice if parameter.is_dice => dice,
            value => read_as(value, parameter.sort),
        };
        parameters(self.program, expr).into_iter().map(value).collect()
    }

    fn wrapped(&self, expr: &'a Expr, scope: &Scope<'a>) -> Term<'a> {
        Term::new(Form::Wrap, self.captured(expr, scope), expr, self.program.types.of(expr))
    }

    /// A part that is left to the solver just as it is, so that its choices keep their places.
    fn as_written(&mut self, expr: &'a Expr, scope: &Scope<'a>, sort: Type) -> Term<'a> {
        self.asks_back |= self.program.recursion.calls_back(expr);
        Term::new(Form::Unwrap, vec![self.wrapped(expr, scope)], expr, sort)
    }

    fn choice(
        &mut self,
        expr: &'a Expr,
        choice: &'a Choice,
        scope: &mut Scope<'a>,
        at: Place,
    ) -> Term<'a> {
        let (sort, mut steps) = (self.sort(expr, at), Vec::new());
        let certain = |this: &mut Self, written: &'a Expr, scope: &mut Scope<'a>, as_pool| {
            let inner = Place { as_pool, in_formula: true, depth: 1 };
            match is_plain(written) {
                true => this.term(written, scope, inner),
                false => this.as_written(written, scope, this.sort(written, inner)),
            }
        };
        for over in &choice.loops {
            let source = certain(self, &over.source, scope, true);
            let each = if over.subsets { source.sort.subset() } else { source.sort.item() };
            let (name, picked) = self.fresh(expr, each);
            scope.push(picked);
            steps.push((Form::Pick(name, over.subsets), source, &over.source));
        }
        if let Some(test) = &choice.test {
            steps.push((Form::Require, certain(self, test, scope, false), test));
        }
        let inner = Place { depth: steps.len(), ..at }.inner(false);
        let options = choice.options.iter().map(|option| self.term(option, scope, inner));
        let options = Term::new(Form::Options, options.collect(), expr, sort);
        steps.into_iter().rev().fold(options, |rest, (form, first, source)| {
            Term::new(form, vec![first, rest], source, sort)
        })
    }
}

fn after<'a>(lets: Vec<(Name, Term<'a>)>, body: Term<'a>) -> Term<'a> {
    lets.into_iter().rev().fold(body, |body, (name, value)| body.after(name, value))
}

/// The value, or its total if no pool is wanted.
fn read_as(value: Term<'_>, sort: Type) -> Term<'_> {
    if sort.can_be(Type::POOL) || !value.is_pool() {
        return value;
    }
    let (source, sort) = (value.source, value.sort.total());
    Term::new(Form::Total, vec![value], source, sort)
}

/// How many levels of a term one node becomes.
fn levels(expr: &Expr) -> usize {
    match &expr.kind {
        ExprKind::Let(bindings, _) => bindings.len() + 1,
        ExprKind::Chain(_, rest) if rest.len() < DEEPEST / 4 => rest.len(),
        _ => 2,
    }
}

/// Whether it can be copied into a formula: it is shallow, and has no choice or steps in it.
fn is_plain(expr: &Expr) -> bool {
    let mut pending = vec![(expr, 0)];
    while let Some((expr, depth)) = pending.pop() {
        if depth > DEEPEST / 2
            || matches!(expr.kind, ExprKind::Choose(_) | ExprKind::Steady(_) | ExprKind::Scan(_))
        {
            return false;
        }
        pending.extend(expr.children().into_iter().map(|child| (child, depth + levels(expr))));
    }
    true
}
