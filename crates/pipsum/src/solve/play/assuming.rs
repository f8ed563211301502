//! Bounds on the result of a process in which some rolls are not known in full, as `d6! > d8!` is not.
//!
//! The process is explored once more, with nothing kept of such a piece but its range and growth. A test
//! that those leave open goes both ways, and a state takes every value in the range. That graph has
//! each move that the real process can make, and so bounds what is unexplored of it.

use rustc_hash::FxHashMap;

use super::bounds;
use super::code::{Calculation, Register};
use super::counters::Counter;
use super::machine::{Halt, Machine, Run, Stage};
use super::words::{Sources, Value, Word};
use crate::chain::{Source, StateId};
use crate::error::{ErrorKind, Result};
use crate::model::{Expr, ExprKind, Function, Operator, Program};
use crate::number::{Float, Mass, Total};
use crate::quantity::{Addend, Growth, Quantity, Range, arithmetic, linear, node};
use crate::solve::{Spread, calls, pieces};

/// The second graph may have this many states, and a few for each of the first.
const MORE_STATES: StateId = 10_000;

/// And a state this many moves.
const MOST_MOVES: usize = 100_000;

#[derive(Default)]
pub(super) struct Assumptions {
    /// The chance of the pieces out of reach in the state under way.
    pub(super) doubt: Float,
    /// Whether one has been handed to another rule as it is.
    is_lasting: bool,
    has_only_whole_numbers: bool,
    /// By the place of an instruction, and its operands.
    results: FxHashMap<(usize, Vec<Word>), Word>,
}

impl Machine<'_, '_> {
    /// Where the result of the first state lies, and its growth, if those can be shown.
    #[inline(never)]
    pub(super) fn assumed_bounds(&mut self) -> Result<Option<(Range, Growth)>> {
        if !self.has_unexplored || !self.rule_at(0).2.is_numeric {
            return Ok(None);
        }
        let (mut words, most) = (Vec::new(), self.states.len().saturating_mul(4) + MORE_STATES);
        let rule = self.states.get(0, &mut words);
        let mut machine = Box::new(Machine::new(self.solver, self.plan)?);
        let has_only_whole_numbers = is_whole(&self.plan.program);
        machine.assumptions =
            Some(Box::new(Assumptions { has_only_whole_numbers, ..<_>::default() }));
        machine.states.number_of(rule, words.iter().copied())?;
        let mut doubt =
            if words.iter().all(|&it| machine.is_known(it)) { Float::ZERO } else { Float::ONE };
        for state in 0.. {
            if state == machine.states.len() {
                break;
            }
            match machine.describe(state) {
                // It may be a state that the dice cannot come to.
                Err(error) if error.kind() == ErrorKind::Input || error.is_overflow() => {
                    return Ok(None);
                }
                described => described?,
            }
            if machine.has_unexplored || machine.states.len() > most || !machine.takes_every_way() {
                return Ok(None);
            }
            let own = std::mem::take(&mut machine.assumptions().doubt);
            doubt = doubt.max(if machine.assumptions().is_lasting { Float::ONE } else { own });
        }
        machine.graph.bounds(doubt, self.plan.entries.len(), machine.solver.engine.ctx).map(Some)
    }

    fn assumptions(&mut self) -> &mut Assumptions {
        self.assumptions.as_mut().expect("it is assuming")
    }

    /// Whether what cannot be decided is to be taken every way, since no piece can be cut further.
    pub(super) fn takes_every_way(&self) -> bool {
        self.assumptions.is_some() && !self.may_cut && self.moves.len() < MOST_MOVES
    }

    fn is_known(&self, word: Word) -> bool {
        self.solver.tables.words.datum(word).is_some()
    }

    /// The stage for each of so many ways.
    pub(super) fn shared(&mut self, stage: Stage, ways: u64) -> Result<Stage> {
        self.solver.meter.tick(200)?;
        match stage {
            Stage::Choosing => Ok(stage),
            _ => self.graph.share_of(stage.chance(), &Mass::of_words(1, ways)).map(Stage::Rolled),
        }
    }

    /// The range and growth of what the instruction in this place makes of pieces.
    #[cold]
    pub(super) fn roughly(&mut self, place: usize, operands: &[Register]) -> Run<Word> {
        use super::code::Action::{Calculate, Describe};
        let (action, engine) = (&self.plan.code[place].action, self.solver.engine);
        let is_test = matches!(
            action,
            Calculate(
                Calculation::Operate(Operator::Compare(_)) | Calculation::Apply(Function::Not)
            )
        );
        if self.assumptions.is_none() || is_test && self.may_cut {
            return Err(Halt::Undecided);
        }
        let key = (place, Vec::from_iter(operands.iter().map(|&it| self.registers[it as usize])));
        if let Some(&known) = self.assumptions().results.get(&key) {
            return Ok(known);
        }
        self.solver.meter.tick(2000)?;
        let rough = |&word: &Word| match self.solver.tables.words.value(word) {
            Value::Known(datum) => Ok(Spread::Sure(datum)),
            other => match other.quantity() {
                Some(it) => node::unknown(engine, it.range(), it.growth()).map(Spread::from),
                None => node::unknown(engine, other.range().unwrap_or(Range::ALL), Growth::UNKNOWN)
                    .map(Spread::from),
            },
        };
        let values = key.1.iter().map(rough).collect::<Result<Vec<_>>>()?;
        let result = match *action {
            _ if is_test => node::unknown(engine, Range::new(0, 1), Growth::UNKNOWN)?.into(),
            Describe(formula) => {
                let def = self.plan.first_formula + formula as usize;
                let result = calls::formula_of(self.solver, def, &values);
                pieces::bounds_only(self.solver, result)?
            }
            Calculate(how) => {
                let result = self.rough_calculation(place, how, [&values[0], &values[1]]);
                pieces::bounds_only(self.solver, result.map(Spread::from))?
            }
            _ => return Err(Halt::Undecided),
        };
        let piece = Value::Piece(result.as_number().ok_or(Halt::Undecided)?, Sources::MAX);
        let word = self.words().word(piece)?;
        self.assumptions().results.insert(key, word);
        Ok(word)
    }

    fn rough_calculation(
        &self,
        place: usize,
        how: Calculation,
        [a, b]: [&Spread; 2],
    ) -> Result<Quantity> {
        let engine = self.solver.engine;
        let sum = |sign: i64| {
            let terms = [Addend::once(1, a.number()?), Addend::once(sign, b.number()?)];
            linear::sum_of(engine, terms, Total::ZERO)
        };
        match how {
            Calculation::Add | Calculation::AddApart => sum(1),
            Calculation::Subtract => sum(-1),
            Calculation::Operate(it) => arithmetic::operate(engine, it, a.number()?, b.number()?),
            Calculation::Apply(function) => arithmetic::apply(engine, function, a.number()?),
            Calculation::Item(_) => {
                let ranges = bounds::of_operands(self.plan, self.rule);
                node::unknown(
                    engine,
                    ranges[place - self.plan.entries[self.rule].start][0],
                    a.growth(),
                )
            }
            Calculation::Field(_) | Calculation::FieldOrZero(_) => {
                node::unknown(engine, Range::ALL, a.growth())
            }
            Calculation::Total | Calculation::Rest => a.number(),
        }
    }

    /// The first register of a jump that holds a piece, and the whole numbers that stand for all of it.
    /// `None` leaves the pieces in the next state.
    pub(super) fn assumed_values(
        &mut self,
        entry: u32,
        list: &[Register],
    ) -> Option<(Register, Vec<Word>)> {
        let (plan, is_roll) = (self.plan, entry as usize >= self.plan.rules.list.len());
        let place =
            list.iter().position(|&it| !is_roll && !self.is_known(self.registers[it as usize]))?;
        let counter = plan.entries[entry as usize].counters.iter().find(|it| it.0 == place);
        let range = self.solver.tables.words.value(self.registers[list[place] as usize]).range();
        let values =
            range.and_then(|it| counter.map_or(Counter::EXACT, |it| it.1).all_standing_for(it));
        let values = values.filter(|it| {
            it.end() - it.start() < MOST_MOVES as i64 && self.assumptions().has_only_whole_numbers
        });
        self.assumptions().is_lasting |= values.is_none();
        Some((list[place], values?.map(|value| 2 * value).collect()))
    }
}

/// Whether no fraction can come of it, but inside a chance or a rounding.
fn is_whole(program: &Program) -> bool {
    use Function::*;
    let mut pending: Vec<&Expr> = program.roots().collect();
    while let Some(expr) = pending.pop() {
        let divides = |link: &(Operator, _)| matches!(link.0, Operator::Divide | Operator::Power);
        match &expr.kind {
            ExprKind::Chance(_) | ExprKind::Apply(Floor | Ceil | Round | RoundAway | Trunc, _)
                if expr.called().next().is_none() => {}
            ExprKind::Number(total) if total.to_i64().is_none() => return false,
            ExprKind::Chain(_, rest) if rest.iter().any(divides) => return false,
            _ => pending.extend(expr.children()),
        }
    }
    true
}
