//! Puts what is known into a formula, and works out all that follows from it.

use super::{Folded, Known, Real, Settler};
use crate::context::Precision;
use crate::error::{Error, ErrorKind, Result, Span};
use crate::model::{
    Binding, Datum, Each, Expr, ExprKind, GroupEntry, ListFunction, Loop, Measure, SumTerm, Type,
};
use crate::number::Total;
use crate::simulate;

/// Some 300 nodes. The solver runs on top of them, on the same stack.
const MOST_STACK_BYTES: usize = 512 << 10;

const NODE_NANOSECONDS: u64 = 60;

type Names<'a> = Vec<Known<'a>>;

pub(super) fn zero(span: &Span) -> Expr {
    Expr::new(ExprKind::Number(Total::ZERO), span.clone())
}

/// The first use of a name from outside `expr`, which stands among `height` names.
pub(super) fn outer_name(expr: &Expr, height: usize) -> Option<(usize, &Span)> {
    let uses = expr.descendants().filter_map(|inner| match inner.kind {
        ExprKind::Name(place) if place < height => Some((place, &inner.span)),
        _ => None,
    });
    uses.min_by_key(|(_, span)| span.start)
}

/// A number, text or a record, as a formula.
fn literal(datum: &Datum, span: &Span) -> Option<Expr> {
    let kind = match datum {
        Datum::Number(total) => ExprKind::Number(*total),
        Datum::Text(text) => ExprKind::Text(*text),
        Datum::Record(fields) => {
            let fields = fields.iter().map(|(field, value)| Some((*field, literal(value, span)?)));
            ExprKind::Record(fields.collect::<Option<_>>()?)
        }
        _ => return None,
    };
    Some(Expr::new(kind, span.clone()))
}

impl Known<'_> {
    pub(super) fn of(datum: Datum) -> Option<Self> {
        match datum {
            Datum::Number(total) => Some(Self::Number(total.into())),
            Datum::Text(_) | Datum::Record(_) => Some(Self::Datum(datum)),
            _ => None,
        }
    }

    pub(super) fn is_rolled(&self) -> bool {
        matches!(self, Self::Rolled(_))
    }
}

impl<'a> Settler<'a> {
    pub(super) fn fold(&mut self, expr: &'a Expr, names: &mut Names<'a>) -> Result<Folded> {
        let is_known = |&place: &u32| !names[place as usize].is_rolled();
        match expr.kind {
            ExprKind::Number(total) => return Ok(Folded::Number(total.into())),
            ExprKind::Figure(Measure::Parameter(place), _) => {
                return Ok(Folded::Number(self.parameters[place].into()));
            }
            // As in `6^30`, which is too large for a roll.
            ExprKind::Sum(_) | ExprKind::Chain(..) if !self.rolls(expr) => {}
            _ if self.survey.has_figures(expr) => {}
            _ if self.program.reads.names(expr).iter().any(is_known) => {}
            _ => return Ok(Folded::Roll(expr.clone())),
        }
        if self.stack.bytes_used() > MOST_STACK_BYTES {
            return Err(Error::limit(
                "these figures depend on others too deeply, or on themselves",
            )
            .with_span(expr.span.clone())
            .with_help("give a def that calls itself a case that ends it within 50 calls"));
        }
        self.ctx.tick(NODE_NANOSECONDS)?;
        let height = names.len();
        let folded = self.node(expr, names);
        names.truncate(height);
        folded.map_err(|error| error.with_span(expr.span.clone()))
    }

    fn node(&mut self, expr: &'a Expr, names: &mut Names<'a>) -> Result<Folded> {
        let sort = self.program.types.of(expr);
        match &expr.kind {
            ExprKind::Name(place) => Ok(recalled(&names[*place], expr)),
            ExprKind::Figure(measure, arguments) => {
                self.measured(expr, *measure, arguments, names).map(Folded::Number)
            }
            ExprKind::Sum(_) if sort.is_numeric() && !sort.can_be(Type::POOL) => {
                self.calculation(expr, names)
            }
            ExprKind::Chain(..) | ExprKind::Apply(..) => self.calculation(expr, names),
            ExprKind::And(parts) => self.until(expr, parts, false, names),
            ExprKind::Or(parts) => self.until(expr, parts, true, names),
            ExprKind::If(branches, otherwise) => self.branch(expr, branches, otherwise, names),
            ExprKind::Let(bindings, body) => self.bind(expr, bindings, body, names),
            ExprKind::Call(def, arguments) => self.call(expr, *def, arguments, names),
            ExprKind::Each(each) if self.survey.has_figures(&each.item) => {
                self.unrolled(expr, each, names)
            }
            _ => self.rebuilt(expr, names),
        }
    }

    /// The folded formula, as a part of a roll.
    pub(super) fn written(&mut self, expr: &'a Expr, names: &mut Names<'a>) -> Result<Expr> {
        let folded = self.fold(expr, names)?;
        self.in_roll(folded, expr)
    }

    pub(super) fn in_roll(&mut self, folded: Folded, source: &Expr) -> Result<Expr> {
        let value = match folded {
            Folded::Roll(expr) => return Ok(expr),
            Folded::Number(value) => value,
        };
        self.lacks_digits |= !value.is_exact();
        let total = value.total().ok_or_else(|| {
            Error::limit(
                "a number in a roll is a fraction of 64 bits, and this figure has more digits",
            )
            .with_span(source.span.clone())
            .with_help("round it, as in `round(1000 * mean(x)) / 1000`")
        })?;
        Ok(Expr::new(ExprKind::Number(total), source.span.clone()))
    }

    #[inline(never)]
    fn rebuilt(&mut self, expr: &'a Expr, names: &mut Names<'a>) -> Result<Folded> {
        let (height, mut parts) = (names.len(), Vec::new());
        for (place, inner) in expr.children().into_iter().enumerate() {
            names.extend(expr.names_before(place).skip(names.len() - height).map(Known::Rolled));
            parts.push(self.written(inner, names)?);
        }
        Ok(Folded::Roll(expr.with_children(parts)))
    }

    /// As [`fold`](Self::fold), where only the total matters.
    pub(super) fn operand(&mut self, expr: &'a Expr, names: &mut Names<'a>) -> Result<Folded> {
        let folded = self.fold(expr, names)?;
        let Folded::Roll(left) = &folded else { return Ok(folded) };
        let total = self.certain_total(expr, left, names.len())?.and_then(|it| it.as_number());
        Ok(total.map_or(folded, |total| Folded::Number(total.into())))
    }

    pub(super) fn rolls(&self, expr: &Expr) -> bool {
        self.program.types.of(expr).can_be(Type::ROLLS)
    }

    /// What is `left` of `source`, if nothing in that is rolled. A fault is left for the roll to
    /// report, since it may never be reached.
    #[inline(never)]
    fn certain_total(
        &mut self,
        source: &Expr,
        left: &Expr,
        height: usize,
    ) -> Result<Option<Datum>> {
        if self.rolls(source) || outer_name(left, height).is_some() {
            return Ok(None);
        }
        if let ExprKind::Text(text) = left.kind {
            return Ok(Some(Datum::Text(text)));
        }
        let roll = self.roll_of(left.clone(), height)?;
        match roll.listed(roll.engine(Precision::Auto, self.ctx)) {
            Ok(mut listed) => Ok(listed.rows.pop().filter(|row| row.1.is_one()).map(|row| row.0)),
            Err(error) if error.kind() == ErrorKind::Input => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// What is known of a name whose `value` has been folded. `None` if it is rolled.
    pub(super) fn known(
        &mut self,
        value: &Expr,
        folded: &Folded,
        is_dice: bool,
        height: usize,
    ) -> Result<Option<Known<'a>>> {
        let left = match folded {
            Folded::Number(number) => return Ok(Some(Known::Number(number.clone()))),
            Folded::Roll(left) => left,
        };
        if self.rolls(value) && !is_dice || outer_name(left, height).is_some() {
            return Ok(None);
        }
        if !self.program.types.of(value).can_be(Type::POOL)
            && let Some(known) = self.certain_total(value, left, height)?.and_then(Known::of)
        {
            return Ok(Some(known));
        }
        self.formula(left.clone(), height).map(|def| Some(Known::Formula(def)))
    }

    /// A sum, an operator or a function.
    #[inline(never)]
    fn calculation(&mut self, expr: &'a Expr, names: &mut Names<'a>) -> Result<Folded> {
        let (sources, mut parts) = (expr.children(), Vec::new());
        for inner in &sources {
            parts.push(self.operand(inner, names)?);
        }
        let fits = |part: &Folded| matches!(part, Folded::Number(it) if it.total().is_some());
        match self.calculated(expr, &parts) {
            Ok(Some(value)) => return Ok(Folded::Number(value)),
            Err(error) if error.kind() != ErrorKind::Input || !parts.iter().all(fits) => {
                return Err(error);
            }
            _ => {}
        }
        let parts = parts.into_iter().zip(sources).map(|(part, source)| self.in_roll(part, source));
        Ok(Folded::Roll(expr.with_children(parts.collect::<Result<_>>()?)))
    }

    /// `None` unless all the parts are numbers.
    fn calculated(&mut self, expr: &Expr, parts: &[Folded]) -> Result<Option<Real>> {
        if parts.iter().any(|part| matches!(part, Folded::Roll(_))) {
            return Ok(None);
        }
        let mut numbers = parts.iter().filter_map(|part| match part {
            Folded::Number(number) => Some(number),
            Folded::Roll(_) => None,
        });
        let (Some(first), ctx) = (numbers.next(), self.ctx) else { return Ok(None) };
        let value = match &expr.kind {
            ExprKind::Sum(terms) => {
                let first =
                    if terms[0].subtracted { first.clone().negated() } else { first.clone() };
                let add =
                    |sum: Real, (more, term): (_, &SumTerm)| sum.plus(more, term.subtracted, ctx);
                numbers.zip(&terms[1..]).try_fold(first, add)
            }
            ExprKind::Chain(_, rest) => {
                numbers.zip(rest).try_fold(first.clone(), |left, (right, (operator, _))| {
                    self.decided(left.operated(*operator, right, ctx)?)
                })
            }
            ExprKind::Apply(function, _) => self.decided(first.applied(*function)?),
            _ => return Ok(None),
        };
        value.map(Some)
    }

    fn decided<T>(&mut self, result: Option<T>) -> Result<T> {
        self.lacks_digits |= result.is_none();
        result.ok_or_else(|| {
            Error::limit("this turns on digits of a figure that are not known")
                .with_help("allow a margin, as in `abs(mean(x) - 7) < 0.000001`")
        })
    }

    /// Whether a test holds, or else what is left of it.
    fn tested(&mut self, test: &'a Expr, names: &mut Names<'a>) -> Result<Result<bool, Expr>> {
        match self.operand(test, names)? {
            Folded::Number(value) => Ok(Ok(self.decided(value.sign()?)?.is_ne())),
            Folded::Roll(left) => Ok(Err(left)),
        }
    }

    /// An `and` or an `or`, which ends at the first part that has the `decisive` truth.
    #[inline(never)]
    fn until(
        &mut self,
        expr: &Expr,
        parts: &'a [Expr],
        decisive: bool,
        names: &mut Names<'a>,
    ) -> Result<Folded> {
        let (mut left, mut last) = (Vec::new(), !decisive);
        for part in parts {
            match self.tested(part, names)? {
                Ok(holds) => last = holds,
                Err(test) => left.push(test),
            }
            if last == decisive {
                break;
            }
        }
        if left.is_empty() {
            return Ok(Folded::Number(last.into()));
        }
        left.push(self.in_roll(Folded::Number(last.into()), expr)?);
        let kind = if decisive { ExprKind::Or(left) } else { ExprKind::And(left) };
        Ok(Folded::Roll(Expr::new(kind, expr.span.clone())))
    }

    #[inline(never)]
    fn branch(
        &mut self,
        expr: &Expr,
        branches: &'a [(Expr, Expr)],
        mut otherwise: &'a Expr,
        names: &mut Names<'a>,
    ) -> Result<Folded> {
        let mut left = Vec::new();
        for (test, result) in branches {
            match self.tested(test, names)? {
                Ok(false) => {}
                Ok(true) => {
                    otherwise = result;
                    break;
                }
                Err(test) => left.push((test, self.written(result, names)?)),
            }
        }
        if left.is_empty() {
            return self.fold(otherwise, names);
        }
        let kind = ExprKind::If(left, self.written(otherwise, names)?.into());
        Ok(Folded::Roll(Expr::new(kind, expr.span.clone())))
    }

    /// A name that is known keeps its place, with a 0 that nothing reads.
    #[inline(never)]
    fn bind(
        &mut self,
        expr: &Expr,
        bindings: &'a [Binding],
        body: &'a Expr,
        names: &mut Names<'a>,
    ) -> Result<Folded> {
        let (height, mut left) = (names.len(), Vec::new());
        for Binding { name, value } in bindings {
            let folded = self.fold(value, names)?;
            let known = self.known(value, &folded, false, names.len())?;
            let value =
                if known.is_some() { zero(&value.span) } else { self.in_roll(folded, value)? };
            left.push(Binding { name: name.clone(), value });
            names.push(known.unwrap_or(Known::Rolled(name)));
        }
        match self.fold(body, names)? {
            number @ Folded::Number(_) if !names[height..].iter().any(Known::is_rolled) => {
                Ok(number)
            }
            folded => {
                let kind = ExprKind::Let(left, self.in_roll(folded, body)?.into());
                Ok(Folded::Roll(Expr::new(kind, expr.span.clone())))
            }
        }
    }

    /// A `for` over fixed items becomes a `for` over each of them, so that figures can read them.
    #[inline(never)]
    fn unrolled(
        &mut self,
        expr: &'a Expr,
        each: &'a Each,
        names: &mut Names<'a>,
    ) -> Result<Folded> {
        let (source, height) = (self.written(&each.over.source, names)?, names.len());
        if self.rolls(&each.over.source) || outer_name(&source, height).is_some() {
            return self.rebuilt(expr, names);
        }
        let source = simulate::fixed(self.roll_of(source, height)?.program(), self.ctx)?;
        let at = |kind| Expr::new(kind, expr.span.clone());
        let items = match &source {
            Datum::List(items) => items.iter().map(|item| (item.clone(), 1)).collect(),
            _ => source.items()?.runs().to_vec(),
        };
        let empty = match each.in_order {
            true => ExprKind::List(ListFunction::Of, Vec::new()),
            false => ExprKind::Group(Vec::new()),
        };
        let mut parts = vec![at(empty); 2];
        for (item, copies) in items {
            let (Some(first), Some(known)) = (literal(&item, &expr.span), Known::of(item)) else {
                return self.rebuilt(expr, names);
            };
            names.push(known);
            let item = self.written(&each.item, names)?;
            names.pop();
            let copies = literal(&Datum::count(copies)?, &expr.span);
            let source = at(ExprKind::Group(vec![GroupEntry { first, last: None, copies }]));
            let over = Loop { source, ..each.over.clone() };
            parts.push(at(ExprKind::Each(Each { over, item, ..*each }.into())));
        }
        let term = |expr| SumTerm { subtracted: false, expr };
        Ok(Folded::Roll(at(match each.in_order {
            true => ExprKind::List(ListFunction::Join, parts),
            false => ExprKind::Sum(parts.into_iter().map(term).collect()),
        })))
    }
}

fn recalled(known: &Known, name: &Expr) -> Folded {
    let known = match known {
        Known::Number(number) => return Folded::Number(number.clone()),
        Known::Datum(datum) => literal(datum, &name.span),
        Known::Formula(def) => Some(Expr::new(ExprKind::Call(*def, Vec::new()), name.span.clone())),
        Known::Rolled(_) => None,
    };
    Folded::Roll(known.unwrap_or_else(|| name.clone()))
}
