//! How a path ends in a rule that has a [tally](super::tallying).
//!
//! A jump may do nothing to its result but add to the field that is tallied. Its factor and addend are
//! those of the tally. An ending may do anything with the tally, since the solver makes its result.

use super::amount::{Amount, Symbol};
use super::code::{Action, Finish, ONE, Register, ZERO};
use super::formula::Formula;
use super::rules::{Role, View};
use super::term::Term;
use super::writer::{Setback, Writer, Written};
use crate::model::FieldId;
use crate::number::Total;

impl<'a> Writer<'_, 'a> {
    /// Ends the path in a formula that may read the tally.
    pub(super) fn finish_in(&mut self, term: &Term<'a>) -> Written<()> {
        let mut formula = Formula::of_names(term);
        let inputs = formula.inputs.iter().map(|(input, _)| self.value(input, false));
        let inputs = inputs.collect::<Written<_>>()?;
        let number = self.number_of(&mut formula, term);
        self.finish_with(Some(number), inputs, None)
    }

    /// `field` is that of the result which is tallied, if an argument is not.
    pub(super) fn finish_tallied(&mut self, result: Amount, field: Option<FieldId>) -> Written<()> {
        match &self.path.jump {
            _ if self.path.is_finished => {}
            None => self.finish_with(None, vec![result], field)?,
            Some(_) => self.jump_tallied(result, field)?,
        }
        let slots = self.rules.list[self.rule].slots.iter().enumerate();
        let mut open = slots.filter(|(_, slot)| slot.role == Role::Open).map(|(place, _)| place);
        match open.find(|&place| !self.path.unsettled.contains(&Symbol::Slot(place))) {
            Some(place) => Err(Setback::Role(place, Role::Added(Total::ZERO))),
            None => Ok(()),
        }
    }

    fn jump_tallied(&mut self, result: Amount, field: Option<FieldId>) -> Written<()> {
        let added = self.added_to_jump(result, field).ok_or_else(|| self.no_jump())?;
        let (rule, arguments) = self.arguments_for(View::Tally(field))?;
        let (mut kept, mut step) = (Vec::new(), (ONE, self.without_tally(added)?.1));
        for (role, value) in arguments {
            match role {
                Role::Kept => kept.push(self.word(&value)?),
                Role::Open => self.path.unsettled.extend(value.symbols.iter().map(|it| it.0)),
                Role::Added(_) => {}
                Role::Tally => {
                    let slot = value.symbols.iter().find_map(|it| it.0.slot());
                    step = self.without_tally(value)?;
                    self.growing.extend(slot.filter(|_| step != (ONE, ZERO)));
                }
            }
        }
        self.emit(Action::Jump(rule as u32), step.0, step.1, kept);
        Ok(())
    }

    /// What the result has in that field beyond the jump's, if it differs in nothing else.
    fn added_to_jump(&self, mut result: Amount, field: Option<FieldId>) -> Option<Amount> {
        let (mut added, fields) = (Amount::from(ZERO), std::mem::take(&mut result.fields));
        let is_nothing = |it: &Amount| it.word == ZERO && it.symbols.is_empty();
        let is_whole = result.jump == Some((View::Total, ONE)) && result.if_yes.is_none();
        // A record may also be put together again, field by field.
        let mut all = (0..self.program.fields.len() as FieldId).filter(|&it| self.jump_has(it));
        let is_rebuilt = result.jump.is_none()
            && !fields.is_empty()
            && all.all(|wanted| fields.iter().any(|it| it.0 == wanted));
        for (own, value) in fields {
            let is_read = is_rebuilt && self.jump_has(own);
            if value.jump != is_read.then_some((View::Field(own), ONE)) || value.if_yes.is_some() {
                return None;
            } else if Some(own) == field {
                added = Amount { jump: None, ..value };
            } else if !is_nothing(&value) {
                return None;
            }
        }
        ((is_whole || is_rebuilt) && is_nothing(&result)).then_some(added)
    }

    fn finish_with(
        &mut self,
        formula: Option<u32>,
        inputs: Vec<Amount>,
        field: Option<FieldId>,
    ) -> Written<()> {
        let (mut tally, mut step) = (field.map(|it| (0, Some(it))), (ONE, ZERO));
        let mut list = Vec::new();
        for (place, mut input) in inputs.into_iter().enumerate() {
            let has_slot = |it: &Amount| it.symbols.iter().any(|it| it.0.slot().is_some());
            let fields = input.fields.extract_if(.., |it| field.is_none() && has_slot(&it.1));
            let mut parts: Vec<_> = fields.map(|(own, value)| (Some(own), value)).collect();
            if field.is_none() && has_slot(&input) {
                parts.push((None, std::mem::replace(&mut input, ZERO.into())));
            }
            for (own, part) in parts {
                self.has_two_tallies |= tally.replace((place, own)).is_some();
                step = self.without_tally(part)?;
            }
            list.push(self.without_tally(input)?.1);
        }
        self.emit(Action::Finish(Box::new(Finish { formula, tally })), step.0, step.1, list);
        self.path.is_finished = true;
        Ok(())
    }

    /// The factor of the tally in a value, and the rest of that.
    fn without_tally(&mut self, amount: Amount) -> Written<(Register, Register)> {
        let mut times = Total::ZERO;
        for &(symbol, factor) in &amount.symbols {
            let Some(slot) = symbol.slot() else { continue };
            match (self.view(), self.rules.list[self.rule].slots[slot].role) {
                (_, Role::Tally) => times = factor,
                (View::Tally(None), _) => return Err(Setback::Role(slot, Role::Tally)),
                _ => return Err(Setback::Role(slot, Role::Kept)),
            }
        }
        Ok((self.constant(times.into()), self.with_rolls(amount)?))
    }
}
