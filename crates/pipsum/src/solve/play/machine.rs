//! Runs the code of one state, for each way in which its dice can fall or its player choose.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Tables;
use super::assuming::Assumptions;
use super::code::{Action, Calculation, Instruction, Register};
use super::keys::Keys;
use super::plan::Plan;
use super::shortcuts;
use super::words::{self, Row, Value, Word, Words};
use crate::chain::{ChanceId, Graph, Move, OUT, StateId, UNEXPLORED, lengthen};
use crate::error::{Error, Result};
use crate::model::{Datum, End, Function, Operator};
use crate::number::Float;
use crate::solve::{Solver, Spread, calls, captures};

/// About how long a row of a roll, or an option, takes to run.
const ROW_NANOSECONDS: u64 = 30;

/// What lies out of reach cannot sway a choice that is not close anyway, if it is rarer than this.
pub(super) const NEGLIGIBLE: f64 = 1e-24;

/// The word for 1.
pub(super) const ONE: Word = 2;

/// No value has this word.
const UNKNOWN: Word = -1;

pub(super) struct Machine<'s, 'a> {
    pub(super) solver: &'s mut Solver<'a>,
    pub(super) plan: &'a Plan,
    pub(super) registers: Vec<Word>,
    pub(super) states: Keys,
    /// It numbers the chances and effects of the moves.
    pub(super) graph: Graph,
    /// Those of the state that was run last.
    pub(super) moves: Vec<Move>,
    /// The endings that are not numbers.
    pub(super) others: IndexSet<Spread, FxBuildHasher>,
    /// Those of a rule with a tally: the place of the instruction, and the words that it reads.
    pub(super) finishes: IndexSet<(usize, Box<[Word]>), FxBuildHasher>,
    /// The place in the graph of each chance of the [`Words`], or `OUT`.
    chances: Vec<ChanceId>,
    /// By factor and addend. An ending has no factor.
    pub(super) effects: FxHashMap<(Option<Word>, Word), u32>,
    /// The largest chance of a piece that lies out of reach.
    pub(super) doubt: Float,
    /// While it [assumes](super::assuming) the worst of such pieces.
    pub(super) assumptions: Option<Box<Assumptions>>,
    /// Whether any state so far is a choice, and whether any has an unexplored move.
    pub(super) has_choices: bool,
    pub(super) has_unexplored: bool,
    /// Whether a player has been taken not to see such a piece.
    pub(super) is_rounded: bool,
    /// While it is searched in depth: the number of states at which to look ahead, and how many there
    /// were before.
    pub(super) forecast: Option<(StateId, StateId)>,
    /// How many states its tapes stand for, if it has any.
    pub(super) taped_states: u64,
    /// The rule of the state under way.
    pub(super) rule: usize,
    /// Whether the piece under way can be cut smaller, and how many have been run without that.
    pub(super) may_cut: bool,
    pub(super) whole_pieces: u64,
    /// If they are wanted, what the loops of a choice have picked so far, and for each move.
    pub(super) picks: Option<(Vec<Word>, Vec<Vec<Word>>)>,
    /// In a choice that follows a judge, how many options come before the one to take.
    options_ahead: usize,
    scratch: Vec<Word>,
}

/// Why a run has not come to its move.
pub(super) enum Halt {
    /// It depends on where in its range a piece lies.
    Undecided,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Run<T = ()> = std::result::Result<T, Halt>;

/// How far a state has got.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Start,
    Rolled(ChanceId),
    Choosing,
}

impl Stage {
    pub(super) fn chance(self) -> ChanceId {
        if let Self::Rolled(chance) = self { chance } else { Graph::CERTAIN }
    }
}

impl<'s, 'a> Machine<'s, 'a> {
    pub(super) fn new(solver: &'s mut Solver<'a>, plan: &'a Plan) -> Result<Self> {
        let (ctx, mut registers) = (solver.engine.ctx, vec![0; plan.registers]);
        for (place, constant) in plan.rules.constants.iter().enumerate() {
            registers[2 * place + 1] = solver.tables.words.known(constant.clone())?;
        }
        ctx.tick(2000 + 10 * registers.len() as u64)?;
        Ok(Self {
            solver,
            plan,
            registers,
            states: Keys::new(ctx)?,
            graph: Graph::new(ctx)?,
            moves: Vec::new(),
            others: IndexSet::default(),
            finishes: IndexSet::default(),
            chances: Vec::new(),
            effects: FxHashMap::default(),
            doubt: Float::ZERO,
            assumptions: None,
            has_choices: false,
            has_unexplored: false,
            is_rounded: false,
            forecast: None,
            taped_states: 0,
            rule: 0,
            may_cut: false,
            whole_pieces: 0,
            picks: None,
            options_ahead: 0,
            scratch: Vec::new(),
        })
    }

    #[inline(always)]
    pub(super) fn words(&mut self) -> &mut Words {
        &mut self.solver.tables.words
    }

    /// Leaves the state's moves in `moves`, and gives the end towards which it chooses, if it does.
    pub(super) fn run_state(&mut self, state: StateId) -> Result<Option<End>> {
        let number = self.states.get(state, &mut self.scratch) as usize;
        let entry = &self.plan.entries[number];
        for (&register, &word) in entry.registers.iter().zip(&self.scratch) {
            self.registers[register as usize] = word;
        }
        let rule = self.plan.rule(entry.rule).2;
        let end = rule.end.filter(|_| number == entry.rule);
        let stage = if end.is_some() { Stage::Choosing } else { Stage::Start };
        (self.rule, self.may_cut) = (entry.rule, false);
        self.moves.clear();
        if rule.judge.is_some() && number == entry.rule {
            let Some(option) = self.verdict(state)? else {
                self.leave_unexplored(stage);
                return Ok(None);
            };
            self.options_ahead = option;
        }
        if let Some(tallied) = entry.tallied.filter(|_| state > 0)
            && let Some(result) = self.tallied_state(state, tallied)?
        {
            return match self.end(result, stage) {
                Err(Halt::Failed(error)) => Err(error),
                _ => Ok(None),
            };
        }
        self.run_or_leave(entry.start, stage)?;
        self.solver.meter.tick(ROW_NANOSECONDS * (1 + self.moves.len() as u64))?;
        Ok(end)
    }

    /// What cannot be decided is left unexplored.
    #[inline(always)]
    pub(super) fn run_or_leave(&mut self, start: usize, stage: Stage) -> Result<()> {
        let before = self.moves.len();
        match self.run(start, stage) {
            Ok(()) => {}
            Err(Halt::Failed(error)) => return Err(error),
            Err(Halt::Undecided) => {
                self.moves.truncate(before);
                self.leave_unexplored(stage);
            }
        }
        Ok(())
    }

    fn leave_unexplored(&mut self, stage: Stage) {
        self.has_unexplored = true;
        self.moves.push(Move { to: OUT, mass: stage.chance(), effect: UNEXPLORED });
    }

    #[inline(always)]
    pub(super) fn set(&mut self, register: Register, word: Word) {
        self.registers[register as usize] = word;
    }

    pub(super) fn run(&mut self, mut next: usize, mut stage: Stage) -> Run {
        let code = &self.plan.code[..];
        loop {
            next = shortcuts::follow(code, &mut self.registers, next);
            let instruction = &code[next];
            let &Instruction { ref action, to, a, b, ref list, .. } = instruction;
            let (a, b) = (self.registers[a as usize], self.registers[b as usize]);
            let placed = |halt| match halt {
                Halt::Failed(error) => error.with_span((*instruction.span).clone()).into(),
                undecided => undecided,
            };
            next += 1;
            let result = match *action {
                Action::Copy => a,
                Action::Calculate(calculation) => match words::of_whole(calculation, a, b) {
                    Some(result) => result,
                    None => self.of_others(calculation, next - 1).map_err(placed)?,
                },
                Action::Describe(formula) => match self.formula(formula, list) {
                    Err(Halt::Undecided) => self.of_pieces(next - 1, list)?,
                    result => result.map_err(placed)?,
                },
                Action::Skip(distance) => {
                    next += distance as usize;
                    continue;
                }
                Action::SkipUnless(distance) => {
                    let holds = match self.holds(a) {
                        Err(Halt::Undecided) if self.takes_every_way() => {
                            stage = self.shared(stage, 2)?;
                            self.run(next, stage).map(|()| false)?
                        }
                        holds => holds.map_err(placed)?,
                    };
                    next += if holds { 0 } else { distance as usize };
                    continue;
                }
                Action::Jump(entry) => return self.jump(entry, list, a, b, stage).map_err(placed),
                Action::End => return self.end(a, stage).map_err(placed),
                Action::Finish(_) => return self.finish(next - 1, stage),
                Action::Roll(entry) => match self.words().other(a) {
                    Some(Value::Roll(_)) if stage == Stage::Start => {
                        return self.roll(a, to, next).map_err(|error| placed(error.into()));
                    }
                    Some(Value::Roll(_)) => return self.jump(entry, list, ONE, 0, stage),
                    _ => a,
                },
                Action::Fork(distance) => {
                    self.run(next, stage)?;
                    next += distance as usize;
                    continue;
                }
                Action::Follow => {
                    self.options_ahead = self.options_ahead.wrapping_sub(1);
                    match self.options_ahead {
                        usize::MAX => continue,
                        _ => return Ok(()),
                    }
                }
                Action::Pick { subsets } => return self.pick(a, subsets, to, next).map_err(placed),
                Action::Require => {
                    match self.certain(a).and_then(|()| self.holds(a)).map_err(placed)? {
                        true => continue,
                        false => return Ok(()),
                    }
                }
                Action::Record(_) | Action::Wrap(_) => {
                    self.compound(action, list).map_err(placed)?
                }
            };
            self.set(to, result);
        }
    }

    /// The calculation in this place, of other values than whole numbers.
    fn of_others(&mut self, calculation: Calculation, place: usize) -> Run<Word> {
        let Instruction { a, b, .. } = self.plan.code[place];
        let [first, second] = [a, b].map(|it| self.registers[it as usize]);
        // Pieces that are distributed alike have one word, so only the register says that they are one.
        let result = match calculation {
            Calculation::Add if a == b && self.words().is_piece(first) => {
                self.calculate(Calculation::Operate(Operator::Multiply), first, 2 * ONE)
            }
            _ => self.calculate(calculation, first, second),
        };
        if let Err(Halt::Undecided) = result { self.of_pieces(place, &[a, b]) } else { result }
    }

    pub(super) fn calculate(&mut self, calculation: Calculation, a: Word, b: Word) -> Run<Word> {
        let engine = self.solver.engine;
        let mut result = self.words().calculate(calculation, a, b, engine)?;
        if result.is_none() && !self.may_cut && self.assumptions.is_none() {
            let (a, b) = (self.words().blurred(a)?, self.words().blurred(b)?);
            result = self.words().calculate(calculation, a, b, engine)?;
        }
        result.ok_or(Halt::Undecided)
    }

    #[inline(always)]
    fn holds(&mut self, condition: Word) -> Run<bool> {
        if condition & 1 == 0 {
            return Ok(condition != 0);
        }
        Ok(self.calculate(Calculation::Apply(Function::Not), condition, 0)? == 0)
    }

    fn data(&mut self, list: &[Register]) -> Run<Vec<Datum>> {
        let datum = |&it: &Register| self.solver.tables.words.datum(self.registers[it as usize]);
        list.iter().map(datum).collect::<Option<_>>().ok_or(Halt::Undecided)
    }

    #[inline(never)]
    pub(super) fn compound(&mut self, action: &Action, list: &[Register]) -> Run<Word> {
        let data = self.data(list)?;
        self.solver.meter.tick(200)?;
        let datum = match action {
            Action::Record(fields) => Datum::record(fields.iter().copied().zip(data))?,
            Action::Wrap(node) => captures::wrapped(*node, data)?,
            _ => unreachable!("nothing else puts values together"),
        };
        Ok(self.words().known(datum)?)
    }

    #[inline(always)]
    pub(super) fn formula(&mut self, formula: u32, list: &[Register]) -> Run<Word> {
        let inputs = list.iter().map(|&register| self.registers[register as usize]);
        let tables = &mut self.solver.tables;
        let place = match *list {
            [only] if self.registers[only as usize] & 1 == 1 => {
                (formula as usize + 1, self.registers[only as usize] as usize / 2)
            }
            _ => (0, tables.inputs.number_of(formula, inputs)? as usize),
        };
        match tables.described.get(place.0).and_then(|table| table.get(place.1)) {
            Some(&known) if known != UNKNOWN => Ok(known),
            _ => self.describe_afresh(formula, list, place),
        }
    }

    #[inline(never)]
    fn describe_afresh(
        &mut self,
        formula: u32,
        list: &[Register],
        (table, place): (usize, usize),
    ) -> Run<Word> {
        let data = self.data(list)?;
        let spread =
            calls::formula(self.solver, self.plan.first_formula + formula as usize, &data)?;
        let word = self.words().word(Value::Roll(spread))?;
        let Tables { words, described, .. } = &mut self.solver.tables;
        lengthen(described, table + 1, Vec::new(), &mut words.memory)?;
        lengthen(&mut described[table], place + 1, UNKNOWN, &mut words.memory)?;
        described[table][place] = word;
        Ok(word)
    }

    #[inline(always)]
    pub(super) fn stage_of(&mut self, row: Row) -> Result<Stage> {
        let place = row.mass as usize;
        if self.chances.get(place).is_none_or(|&chance| chance == OUT) {
            self.chances.resize(self.chances.len().max(place + 1), OUT);
            self.chances[place] =
                self.graph.chance(&self.solver.tables.words.masses.list[place])?;
        }
        Ok(Stage::Rolled(self.chances[place]))
    }

    pub(super) fn certain(&mut self, word: Word) -> Run {
        match self.words().other(word) {
            Some(Value::Roll(_)) => {
                Err(Error::input("the options of a choice cannot be left to chance")
                    .with_help(
                        "roll this first, as in `let p = 5d6; best(… for kept in subsets(p))`",
                    )
                    .into())
            }
            _ => Ok(()),
        }
    }
}
