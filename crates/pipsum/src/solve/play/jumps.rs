//! How a path through a rule ends: in a result, or in a jump to another rule.

use super::amount::{Amount, Symbol};
use super::code::{Action, Calculation, ONE, Register, ZERO};
use super::folds::Fold;
use super::rules::{Part, Role, View};
use super::term::{Site, Term};
use super::writer::{Setback, Writer, Written};
use crate::model::{ExprKind, FieldId, NodeId, Type};
use crate::number::Total;

/// A call or a choice that a path has come to.
pub(super) struct Jump {
    site: Site,
    node: NodeId,
    sort: Type,
    arguments: Vec<Amount>,
}

impl<'a> Writer<'_, 'a> {
    pub(super) fn no_jump(&self) -> Setback {
        Setback::Describe(self.path.jump.as_ref().expect("the path has come to a jump").node)
    }

    pub(super) fn jumps_to_yes_or_no(&self) -> bool {
        self.path.jump.as_ref().is_some_and(|jump| jump.sort.is_yes_or_no())
    }

    pub(super) fn jump_has(&self, field: FieldId) -> bool {
        self.path.jump.as_ref().is_some_and(|jump| jump.sort.can_have(field))
    }

    pub(super) fn jump(&mut self, site: Site, term: &Term<'a>) -> Written<Amount> {
        let is_tallied = matches!(self.view(), View::Tally(_));
        if is_tallied && (matches!(site, Site::Choice(_)) || !self.is_own(site)) {
            return Err(Setback::Describe(term.source.id));
        }
        let arguments = term.parts.iter().map(|part| self.value(part, false));
        let arguments = arguments.collect::<Written<_>>()?;
        let jump = Jump { site, node: term.source.id, sort: term.sort, arguments };
        // A run that fails its condition starts again, whatever it has called.
        if let Some(first) =
            self.path.jump.as_ref().filter(|_| term.source.kind != ExprKind::Reject)
        {
            return Err(Setback::Describe(if self.is_own(first.site) {
                jump.node
            } else {
                first.node
            }));
        }
        self.path.jump = Some(jump);
        let view = if term.is_pool() { View::Pool } else { View::Total };
        Ok(Amount { jump: Some((view, ONE)), ..ZERO.into() })
    }

    /// Whether it lies in the rule's own circle.
    fn is_own(&self, site: Site) -> bool {
        let own = self.rules.list.get_index(self.rule).expect("it is listed").0.0;
        site.circle(self.program).is_some_and(|circle| Some(circle) == own.circle(self.program))
    }

    pub(super) fn finish(&mut self, mut result: Amount) -> Written<()> {
        if let View::Tally(field) = self.view() {
            return self.finish_tallied(result, field);
        }
        let target = match (result.jump.take(), &self.path.jump) {
            (Some((view, factor)), _) if result.fields.is_empty() && result.if_yes.is_none() => {
                Some((self.hand_over(view, factor, &mut result)?, factor))
            }
            (_, Some(_)) => return Err(self.no_jump()),
            (_, None) => None,
        };
        let rule = &self.rules.list[self.rule];
        for (place, slot) in rule.slots.iter().enumerate() {
            let own = result.symbols.iter().find(|symbol| symbol.0 == Symbol::Slot(place));
            match (slot.role, own.map_or(Total::ZERO, |own| own.1)) {
                _ if self.path.unsettled.contains(&Symbol::Slot(place)) => {}
                (Role::Kept, _) => {}
                (Role::Added(factor), own) if own == factor => {}
                (Role::Open, own) if own == 0 || rule.is_numeric => {
                    return Err(Setback::Role(place, Role::Added(own)));
                }
                _ => return Err(Setback::Role(place, Role::Kept)),
            }
        }
        let offset = self.with_rolls(result)?;
        match target {
            Some(((rule, kept), factor)) => {
                self.emit(Action::Jump(rule as u32), factor, offset, kept)
            }
            None => self.emit(Action::End, offset, ZERO, Vec::new()),
        };
        Ok(())
    }

    /// The rule that the jump is to, and the registers of its state. What that rule only adds to
    /// its result is added to `result` here.
    fn hand_over(
        &mut self,
        view: View,
        factor: Register,
        result: &mut Amount,
    ) -> Written<(usize, Vec<Register>)> {
        let &Jump { site, sort, .. } = self.path.jump.as_ref().expect("it has a jump");
        let compares_totals = site.choice(self.program).is_some_and(|it| it.by.is_none());
        if compares_totals && (view != View::Total || !sort.is_numeric()) {
            return Err(self.no_jump());
        }
        let number = self.rules.number_of(self.program, site, view);
        let (own, called) = (&self.rules.list[self.rule], &self.rules.list[number]);
        let is_plain = factor == ONE && result.word == ZERO && result.symbols.is_empty();
        // Dice that are added to a process from outside are summed faster by the solver.
        let adds_roll = result.symbols.iter().any(|symbol| matches!(symbol.0, Symbol::Roll(_)));
        if own.is_numeric != called.is_numeric
            || !own.is_numeric && !is_plain
            || adds_roll && !self.is_own(site)
        {
            return Err(self.no_jump());
        }
        let mut kept = Vec::new();
        for (role, value) in self.arguments_for(view)?.1 {
            match role {
                Role::Kept => kept.push(self.word(&value)?),
                Role::Open => self.path.unsettled.extend(value.symbols.iter().map(|it| it.0)),
                Role::Added(Total::ZERO) | Role::Tally => {}
                Role::Added(times) => {
                    let times = self.constant(times.into());
                    let times = self.multiplied(times, factor);
                    let added = self.scaled(value, times)?;
                    *result = self.sum(result.clone(), added, false)?;
                }
            }
        }
        Ok((number, kept))
    }

    /// The rule for this view of the jump, and what is handed to each of its slots.
    pub(super) fn arguments_for(&mut self, view: View) -> Written<(usize, Vec<(Role, Amount)>)> {
        let Jump { site, arguments, .. } = self.path.jump.as_ref().expect("it has a jump");
        let (mut arguments, number) =
            (arguments.clone(), self.rules.number_of(self.program, *site, view));
        let called = &self.rules.list[number];
        if called.asks_back {
            return Err(self.no_jump());
        }
        let (slots, mut handed) = (called.slots.clone(), Vec::new());
        for Fold { from, into, sign } in called.folds.clone() {
            arguments[into] =
                self.sum(arguments[into].clone(), arguments[from].clone(), sign < 0)?;
        }
        for slot in slots {
            let whole = arguments[slot.parameter].clone();
            let value = match slot.part {
                Part::Whole => whole,
                Part::Field(field) => self.field(whole, field, Calculation::FieldOrZero(field))?,
                Part::Rest if whole.word == ZERO || self.is_no_record(whole.word) => {
                    whole.word.into()
                }
                Part::Rest => self.calculate(Calculation::Rest, whole.word, ZERO).into(),
            };
            handed.push((slot.role, value));
        }
        Ok((number, handed))
    }
}
