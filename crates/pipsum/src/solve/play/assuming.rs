//! Bounds on the result of a process in which some rolls are not known in full, as `d6! > d8!` is not.
//!
//! The process is explored once more, with nothing kept of such a piece but its range and growth. A test
//! that those leave open goes both ways, and a state takes every value in the range. That graph has
//! each move that the real process can make, and so bounds what is unexplored of it.

use rustc_hash::FxHashMap;

use super::addends::Step;
use super::bounds;
use super::code::{Action, Calculation, Register};
use super::counters::Counter;
use super::machine::{Halt, Machine, Run, Stage};
use super::words::{Sources, Value, Word};
use crate::chain::{Source, StateId};
use crate::error::{ErrorKind, Result};
use crate::model::{Expr, ExprKind, Function, Operator, Program};
use crate::number::{Float, Mass};
use crate::quantity::{Growth, Range, node};
use crate::solve::{Spread, pieces};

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
    results: FxHashMap<Step, Word>,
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

    /// The range and growth of what an instruction makes of pieces.
    pub(super) fn roughly(&mut self, step: Step) -> Run<Word> {
        let (place, engine) = (step.0, self.solver.engine);
        let calculation = match self.plan.code[place].action {
            Action::Calculate(how) => Some(how),
            _ => None,
        };
        let is_test = matches!(
            calculation,
            Some(Calculation::Operate(Operator::Compare(_)) | Calculation::Apply(Function::Not))
        );
        if self.assumptions.is_none() || is_test && self.may_cut {
            return Err(Halt::Undecided);
        } else if let Some(&known) = self.assumptions().results.get(&step) {
            return Ok(known);
        }
        let unknown = |range, growth| node::unknown(engine, range, growth).map(Spread::from);
        let rough = |&word: &Word| match self.solver.tables.words.value(word) {
            Value::Known(datum) => Ok(Spread::Sure(datum)),
            other => match other.quantity() {
                Some(it) => unknown(it.range(), it.growth()),
                None => unknown(other.range().unwrap_or(Range::ALL), Growth::UNKNOWN),
            },
        };
        let values = step.1.iter().map(rough).collect::<Result<Vec<_>>>()?;
        let result = match calculation {
            _ if is_test => unknown(Range::new(0, 1), Growth::UNKNOWN),
            Some(Calculation::Item(_)) => {
                let ranges = bounds::of_operands(self.plan, self.rule);
                unknown(ranges[place - self.plan.entries[self.rule].start][0], values[0].growth())
            }
            Some(Calculation::Field(_) | Calculation::FieldOrZero(_)) => {
                unknown(Range::ALL, values[0].growth())
            }
            _ => match self.of_rolls(place, &values) {
                Err(Halt::Failed(error)) => Err(error),
                result => Ok(result?),
            },
        };
        let result = pieces::bounds_only(self.solver, result)?.as_number();
        let word = self.words().word(Value::Piece(result.ok_or(Halt::Undecided)?, Sources::MAX))?;
        self.assumptions().results.insert(step, word);
        Ok(word)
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
