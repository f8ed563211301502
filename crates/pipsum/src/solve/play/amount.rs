//! What the writer of code knows of a value: a sum of parts, of which only one is in a register.

use super::code::{Action, Calculation, ONE, Register, ZERO};
use super::rules::{Part, Role, View};
use super::writer::{Setback, Writer, Written};
use crate::model::{FieldId, Operator};
use crate::number::Total;

#[derive(Clone)]
pub(super) struct Amount {
    pub(super) word: Register,
    /// Each with its factor. A slot stays in the list even if that has become 0.
    pub(super) symbols: Vec<(Symbol, Total)>,
    /// The result of the path's one jump, and the register of its factor.
    pub(super) jump: Option<(View, Register)>,
    /// For text that a jump to a yes or no decides: the word is that for no, and this that for yes.
    pub(super) if_yes: Option<Register>,
    /// A record.
    pub(super) fields: Vec<(FieldId, Amount)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symbol {
    /// An argument that is no part of the state.
    Slot(usize),
    /// A roll that is only added to the result, and so need not be gone through.
    Roll(Register),
}

impl Symbol {
    pub(super) fn slot(self) -> Option<usize> {
        if let Self::Slot(slot) = self { Some(slot) } else { None }
    }
}

impl From<Register> for Amount {
    fn from(word: Register) -> Self {
        Self { word, symbols: Vec::new(), jump: None, if_yes: None, fields: Vec::new() }
    }
}

impl Amount {
    pub(super) fn of(symbol: Symbol) -> Self {
        Self { symbols: vec![(symbol, Total::ONE)], ..ZERO.into() }
    }

    /// Whether some of it has no value while the machine runs.
    pub(super) fn is_symbolic(&self) -> bool {
        self.jump.is_some()
            || !self.symbols.is_empty()
            || self.fields.iter().any(|field| field.1.is_symbolic())
    }
}

impl Writer<'_, '_> {
    /// The value in a register, for which all of it must be known.
    pub(super) fn word(&mut self, amount: &Amount) -> Written<Register> {
        if amount.jump.is_some() {
            return Err(self.no_jump());
        }
        self.without_symbols(amount)?;
        if amount.fields.is_empty() {
            return Ok(amount.word);
        }
        let values = amount.fields.iter().map(|(_, value)| self.word(value));
        let values = values.collect::<Written<Vec<_>>>()?;
        let fields = Action::Record(amount.fields.iter().map(|field| field.0).collect());
        let record = self.emit(fields, ZERO, ZERO, values);
        Ok(self.added(amount.word, record, false))
    }

    /// The same but for its slots, and with its rolls added as they are.
    pub(super) fn with_rolls(&mut self, mut amount: Amount) -> Written<Register> {
        let symbols = std::mem::take(&mut amount.symbols);
        let mut sum = self.word(&amount)?;
        for (symbol, factor) in symbols {
            if let Symbol::Roll(roll) = symbol {
                let factor = self.constant(factor.into());
                let roll = self.multiplied(roll, factor);
                sum = self.calculate(Calculation::AddApart, sum, roll);
            }
        }
        Ok(sum)
    }

    fn without_symbols(&self, amount: &Amount) -> Written<()> {
        let slot = amount.symbols.iter().find_map(|(symbol, _)| symbol.slot());
        let slot = slot.map(|slot| Setback::Role(slot, Role::Kept));
        // A roll is a symbol only beside a slot or the jump.
        if amount.symbols.is_empty() { Ok(()) } else { Err(slot.unwrap_or_else(|| self.no_jump())) }
    }

    pub(super) fn calculate(&mut self, what: Calculation, a: Register, b: Register) -> Register {
        self.emit(Action::Calculate(what), a, b, Vec::new())
    }

    fn added(&mut self, a: Register, b: Register, subtracted: bool) -> Register {
        let (x, y) = (self.number_in(a), self.number_in(b));
        let sum = x
            .zip(y)
            .and_then(|(x, y)| if subtracted { x.checked_sub(y) } else { x.checked_add(y) });
        match (a, b, subtracted) {
            _ if let Some(sum) = sum => self.constant(sum.into()),
            (only, ZERO, _) | (ZERO, only, false) => only,
            (.., true) => self.calculate(Calculation::Subtract, a, b),
            (.., false) => self.calculate(Calculation::Add, a, b),
        }
    }

    pub(super) fn multiplied(&mut self, a: Register, b: Register) -> Register {
        let product = self.number_in(a).zip(self.number_in(b)).and_then(|(a, b)| a.checked_mul(b));
        match (a, b) {
            _ if let Some(product) = product => self.constant(product.into()),
            (ZERO, _) | (_, ZERO) => ZERO,
            (ONE, only) | (only, ONE) => only,
            _ => self.calculate(Calculation::Operate(Operator::Multiply), a, b),
        }
    }

    pub(super) fn sum(
        &mut self,
        mut sum: Amount,
        more: Amount,
        subtracted: bool,
    ) -> Written<Amount> {
        if sum.if_yes.or(more.if_yes).is_some() {
            return Err(self.no_jump());
        }
        sum.word = self.added(sum.word, more.word, subtracted);
        for &(symbol, factor) in &more.symbols {
            if !sum.symbols.iter().any(|known| known.0 == symbol) {
                sum.symbols.push((symbol, Total::ZERO));
            }
            for (_, own) in sum.symbols.iter_mut().filter(|known| known.0 == symbol) {
                match if subtracted { own.checked_sub(factor) } else { own.checked_add(factor) } {
                    Some(both) => *own = both,
                    None => self.without_symbols(&more)?,
                }
            }
        }
        if let Some((view, factor)) = more.jump {
            let (own_view, own) = sum.jump.unwrap_or((view, ZERO));
            if own_view != view {
                return Err(self.no_jump());
            }
            sum.jump = Some((view, self.added(own, factor, subtracted)));
        }
        for (field, value) in more.fields {
            let own = sum.fields.iter().position(|known| known.0 == field);
            let own = own.map_or(ZERO.into(), |place| sum.fields.swap_remove(place).1);
            sum.fields.push((field, self.sum(own, value, subtracted)?));
        }
        Ok(sum)
    }

    /// Of a number.
    pub(super) fn scaled(&mut self, mut amount: Amount, factor: Register) -> Written<Amount> {
        let times = |&(symbol, own): &(Symbol, Total)| {
            Some((symbol, own.checked_mul(self.number_in(factor)?)?))
        };
        match amount.symbols.iter().map(times).collect() {
            Some(symbols) => amount.symbols = symbols,
            None => self.without_symbols(&amount)?,
        }
        amount.word = self.multiplied(amount.word, factor);
        amount.jump = amount.jump.map(|(view, own)| (view, self.multiplied(own, factor)));
        Ok(amount)
    }

    /// `how` says what to make of a part that is no record.
    pub(super) fn field(
        &mut self,
        mut holder: Amount,
        field: FieldId,
        how: Calculation,
    ) -> Written<Amount> {
        self.without_symbols(&holder)?;
        let jump = match holder.jump {
            None => None,
            Some((View::Total, factor)) if holder.if_yes.is_none() => {
                Some((View::Field(field), factor))
            }
            Some(_) => return Err(self.no_jump()),
        };
        let word = match holder.word {
            ZERO => ZERO,
            rest if self.is_no_record(rest) => {
                // It has no fields, so all that is left to do is to meet the fault of reading one.
                if matches!(how, Calculation::Field(_)) {
                    self.calculate(how, rest, ZERO);
                }
                ZERO
            }
            whole => self.calculate(how, whole, ZERO),
        };
        let own = holder.fields.iter().position(|known| known.0 == field);
        let own = own.map_or(ZERO.into(), |place| holder.fields.swap_remove(place).1);
        self.sum(own, Amount { jump, ..word.into() }, false)
    }

    /// Whether the register holds what is left of an argument that was split into fields.
    pub(super) fn is_no_record(&self, register: Register) -> bool {
        let slot = self.rules.list[self.rule].slots.get(register as usize / 2);
        register.is_multiple_of(2) && slot.is_some_and(|slot| slot.part == Part::Rest)
    }

    /// What a rule makes of a jump that gives only 0 or 1: `f(x) = f(0) + (f(1) - f(0)) x`.
    pub(super) fn of_yes_or_no(
        &mut self,
        amount: &Amount,
        mut rule: impl FnMut(&mut Self, Register) -> Register,
    ) -> Written<Amount> {
        let Some((View::Total, factor)) = amount.jump.filter(|_| self.jumps_to_yes_or_no()) else {
            return Err(self.no_jump());
        };
        let without_jump = self.word(&Amount { jump: None, ..amount.clone() })?;
        let with_jump = amount.if_yes.unwrap_or_else(|| self.added(without_jump, factor, false));
        let (no, yes) = (rule(self, without_jump), rule(self, with_jump));
        Ok(Amount { jump: Some((View::Total, self.added(yes, no, true))), ..no.into() })
    }
}
