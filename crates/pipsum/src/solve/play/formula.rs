//! The parts of a rule that the machine leaves to the solver: rolls, and readings of pools.
//!
//! Each becomes a def whose parameters are its *inputs*, the largest parts that the machine can work
//! out first. In Risk these are `min(a, 3)` and `min(d, 2)`, so all the states share six rolls.

use super::term::{Form, Name, Term};
use crate::model::{Binding, Datum, Def, DefParameter, Expr, ExprKind, SumTerm, Type};

pub(super) struct Formula<'t, 'a> {
    /// Each with whether it is rolled at each use.
    pub(super) inputs: Vec<(&'t Term<'a>, bool)>,
    /// The names that the formula binds itself, so far.
    own: Vec<Name>,
    /// Whether its inputs are just names and their fields, so that it does all the calculating.
    pub(super) takes_names: bool,
}

impl<'t, 'a> Formula<'t, 'a> {
    pub(super) fn of(term: &'t Term<'a>) -> Self {
        let mut formula = Self { inputs: Vec::new(), own: Vec::new(), takes_names: false };
        formula.find_inputs(term, true, term.is_reading());
        formula
    }

    pub(super) fn of_names(term: &'t Term<'a>) -> Self {
        let mut formula = Self { inputs: Vec::new(), own: Vec::new(), takes_names: true };
        formula.find_inputs(term, true, true);
        formula
    }

    fn find_inputs(&mut self, term: &'t Term<'a>, is_sure: bool, only_names: bool) {
        let height = self.own.len();
        for (place, part) in term.parts.iter().enumerate() {
            self.own.extend(bound_before(term, place));
            let (is_sure, is_dice) =
                (is_sure && term.always_reaches(place), term.form == Form::Unwrap);
            let is_known = !part.rolls && !part.names.is_empty() && !part.mentions(&self.own);
            let is_input = match self.takes_names {
                true => part.is_name(),
                false => (!only_names || part.parts.is_empty()) && (is_sure || part.is_safe()),
            };
            if !(is_dice || is_known && is_input && !may_reject(part)) {
                self.find_inputs(part, is_sure, only_names);
            } else if self.input(part).is_none() {
                self.inputs.push((part, is_dice));
            }
        }
        self.own.truncate(height);
    }

    fn input(&self, term: &Term<'a>) -> Option<usize> {
        self.inputs.iter().position(|(input, _)| {
            std::ptr::eq(*input, term)
                || term.is_name()
                    && input.is_name()
                    && (&input.form, &input.names) == (&term.form, &term.names)
        })
    }

    /// With the types of its parameters. Its body is a tuple of the one term, which says whether
    /// that is wanted as a pool.
    pub(super) fn def(&mut self, term: &Term<'a>) -> (Def, Vec<Type>) {
        let span = term.source.span.clone();
        let body =
            Expr::new(ExprKind::Tuple(vec![(term.is_pool(), self.expr(term))]), span.clone());
        let parameter = |&(_, deferred): &(_, bool)| DefParameter { name: String::new(), deferred };
        let parameters = self.inputs.iter().map(parameter).collect();
        let sorts = self.inputs.iter().map(|(input, _)| input.sort).collect();
        (Def { name: String::new(), span, parameters, body }, sorts)
    }

    fn expr(&mut self, term: &Term<'a>) -> Expr {
        let span = term.source.span.clone();
        if let Some(place) = self.input(term) {
            return Expr::new(ExprKind::Name(place), span);
        }
        let (height, mut parts) = (self.own.len(), Vec::new());
        for (place, part) in term.parts.iter().enumerate() {
            self.own.extend(bound_before(term, place));
            parts.push(self.expr(part));
        }
        self.own.truncate(height);
        let mut last = || parts.pop().expect("the form has that part");
        let kind = match &term.form {
            Form::Fixed(Datum::Number(total)) => ExprKind::Number(*total),
            Form::Fixed(Datum::Text(text)) => ExprKind::Text(*text),
            Form::Name(name) if let Some(place) = self.own.iter().position(|own| own == name) => {
                ExprKind::Name(self.inputs.len() + place)
            }
            // The solver takes a total wherever one is needed.
            Form::Total | Form::Unwrap => return last(),
            Form::Let(_) => {
                let (body, first) = (last(), Binding { name: String::new(), value: last() });
                match body.kind {
                    ExprKind::Let(later, body) => {
                        ExprKind::Let([vec![first], later].concat(), body)
                    }
                    _ => ExprKind::Let(vec![first], Box::new(body)),
                }
            }
            Form::Sum(signs) => {
                let term = |(&subtracted, expr)| SumTerm { subtracted, expr };
                ExprKind::Sum(signs.iter().zip(parts).map(term).collect())
            }
            Form::Operate(operator) => {
                let right = (*operator, last());
                ExprKind::Chain(Box::new(last()), vec![right])
            }
            Form::Apply(function) => ExprKind::Apply(*function, Box::new(last())),
            Form::If => {
                let (otherwise, mut parts) = (Box::new(last()), parts.into_iter());
                let branches = std::iter::from_fn(|| parts.next().zip(parts.next()));
                ExprKind::If(branches.collect(), otherwise)
            }
            Form::Record(fields) => ExprKind::Record(fields.iter().copied().zip(parts).collect()),
            Form::Field(field) => ExprKind::Field(Box::new(last()), *field),
            Form::Tuple => {
                ExprKind::Tuple(term.parts.iter().map(Term::is_pool).zip(parts).collect())
            }
            Form::Written(_) => return term.source.with_children(parts),
            _ => unreachable!("all else is an input, or is no part of a formula"),
        };
        Expr::new(kind, span)
    }
}

/// The name that a term binds just before this part.
fn bound_before(term: &Term, part: usize) -> Option<Name> {
    match term.form {
        Form::Let(name) | Form::Written(Some(name)) if part == 1 => Some(name),
        _ => None,
    }
}

/// Whether it can end in a failed test, which is no value.
fn may_reject(term: &Term) -> bool {
    match term.form {
        Form::Let(_) | Form::If => term.parts.iter().any(may_reject),
        _ => matches!(term.source.kind, ExprKind::Reject),
    }
}
