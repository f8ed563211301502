//! What a rule makes of an endless piece only to add it to the result, as in `r // 2 + f` and
//! `(r)d4 + f`. The solver describes that as one quantity, so the piece need not be cut for it.

use smallvec::SmallVec;

use super::code::{Action, Calculation, Register};
use super::decisions::Purpose;
use super::machine::{Halt, Machine, Run};
use super::words::{Value, Word};
use crate::error::{ErrorKind, Result};
use crate::number::Total;
use crate::quantity::moments::{self, Estimate};
use crate::quantity::{Addend, arithmetic, linear};
use crate::solve::{Spread, calls};

/// The place of an instruction, and the words that it reads.
pub(super) type Step = (usize, SmallVec<[Word; 2]>);

impl Machine<'_, '_> {
    /// The result of the instruction in this place, which the ranges of its operands leave open.
    #[cold]
    pub(super) fn of_pieces(&mut self, place: usize, operands: &[Register]) -> Run<Word> {
        let step = (place, operands.iter().map(|&it| self.registers[it as usize]).collect());
        let may_stay_whole = self.may_cut
            && self.plan.code[place].is_only_added
            && self.solver.decisions.purpose() == Purpose::Play;
        let addend = if may_stay_whole { self.addend(&step)? } else { None };
        addend.map_or_else(|| self.roughly(step), Ok)
    }

    fn addend(&mut self, step: &Step) -> Result<Option<Word>> {
        let words = &self.solver.tables.words;
        if let Some(&known) = self.solver.tables.addends.get(step) {
            return Ok(known);
        }
        let (mut values, mut sources) = (Vec::new(), 0);
        for &word in &step.1 {
            values.push(match words.value(word) {
                Value::Known(datum) => Spread::Sure(datum),
                Value::Piece(it, own) if sources & own == 0 && !it.is_finite() => {
                    sources |= own;
                    it.into()
                }
                _ => return Ok(None),
            });
        }
        let result = match self.of_rolls(step.0, &values) {
            Err(Halt::Failed(error)) if error.kind() == ErrorKind::Cancelled => return Err(error),
            // Once the piece is cut, a fault is met with the total that leads to it.
            result => result.ok().and_then(|it| it.as_number()),
        };
        let word = result.map(|it| self.words().word(Value::Piece(it, sources))).transpose()?;
        self.words().memory.grow(2 * size_of::<(Step, Option<Word>)>() as u64)?;
        self.solver.tables.addends.insert(step.clone(), word);
        Ok(word)
    }

    /// Whether too much of a piece is unknown: it would make all that it is added to as vague.
    pub(super) fn is_vague(&self, addend: Word) -> Result<bool> {
        let engine = self.solver.engine.for_parts();
        Ok(match self.solver.tables.words.other(addend) {
            // Cutting a piece with two ends may yet give an exact answer.
            Some(Value::Piece(it, _)) if it.is_partial() => {
                it.range().ends().is_some()
                    || moments::near(engine, it, Estimate::keeps_digits)?.is_none()
            }
            _ => false,
        })
    }

    /// What the instruction in this place makes of operands that are independent rolls.
    pub(super) fn of_rolls(&mut self, place: usize, values: &[Spread]) -> Run<Spread> {
        self.solver.meter.tick(2000)?;
        let (engine, number) = (self.solver.engine, |place: usize| values[place].number());
        let sum = |sign: i64| {
            let terms = [Addend::once(1, number(0)?), Addend::once(sign, number(1)?)];
            linear::sum_of(engine, terms, Total::ZERO)
        };
        let result = match self.plan.code[place].action {
            Action::Describe(formula) => {
                let def = self.plan.first_formula + formula as usize;
                return Ok(calls::formula_of(self.solver, def, values)?);
            }
            Action::Calculate(Calculation::Add | Calculation::AddApart) => sum(1),
            Action::Calculate(Calculation::Subtract) => sum(-1),
            Action::Calculate(Calculation::Operate(operator)) => {
                arithmetic::operate(engine, operator, number(0)?, number(1)?)
            }
            Action::Calculate(Calculation::Apply(function)) => {
                arithmetic::apply(engine, function, number(0)?)
            }
            Action::Calculate(Calculation::Total | Calculation::Rest) => number(0),
            _ => return Err(Halt::Undecided),
        };
        Ok(result?.into())
    }
}
