//! Runs the machine's code once, with the carried arguments unknown, and writes down its steps.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::library::Library;
use super::scalars::{Cell, ONE, Operation, Scalars, Slots, ZERO};
use super::steps::{Call, Place, Step};
use super::values::{Traced, or_fault};
use crate::error::{Error, ErrorKind};
use crate::model::{ExprKind, NodeId, Type};
use crate::solve::play::code::{Action, Instruction, Register};
use crate::solve::play::machine::{Halt, Machine};
use crate::solve::play::words::Word;

/// Tracing recurses, and a loop that only a carried argument ends would never come back.
const DEEPEST: u32 = 120;

/// About how long one instruction takes to trace, and what it may leave behind.
const NANOSECONDS: u64 = 40;
const BYTES: u64 = 8;

pub(super) enum Snag {
    /// These slots cannot be carried, and why. With none, there is no tape at all.
    Unfit(Slots, &'static str),
    /// The rule fails here, which is harmless if no state comes this way.
    Fault,
    Stopped(Error),
}

pub(super) type Trace<T> = Result<T, Snag>;

impl From<Error> for Snag {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::Input => Self::Fault,
            ErrorKind::Limit if !error.is_out_of_time() => Self::Unfit(0, "it would be too large"),
            _ => Self::Stopped(error),
        }
    }
}

impl From<Halt> for Snag {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Undecided => Self::Unfit(0, "a roll is endless"),
            Halt::Failed(error) => error.into(),
        }
    }
}

/// Results, each with the test for whether a state has it. Only a choice has other than one.
type Options = Vec<(Cell, Place)>;

pub(super) struct Tracer<'t, 's, 'a> {
    pub(super) machine: &'t mut Machine<'s, 'a>,
    pub(super) library: &'t mut Library,
    /// The rule at which the tape starts, and its arguments.
    pub(super) start: (u32, Vec<Traced>),
    pub(super) scalars: Scalars,
    pub(super) steps: IndexSet<Step, FxBuildHasher>,
    pub(super) calls: IndexSet<Call, FxBuildHasher>,
    /// The arguments of each call to the rule at which the tape starts.
    pub(super) returns: Vec<Vec<Traced>>,
    /// `None` while a state is under way.
    pub(super) states: FxHashMap<(u32, Vec<Traced>), Option<Place>>,
    pub(super) described: FxHashMap<(NodeId, bool, Vec<Word>), Word>,
    /// Those of the choice that was finished last.
    pub(super) options: Vec<Place>,
    depth: u32,
    memory: crate::context::Reservation,
}

impl<'t, 's, 'a> Tracer<'t, 's, 'a> {
    pub(super) fn new(machine: &'t mut Machine<'s, 'a>, library: &'t mut Library) -> Trace<Self> {
        let (start, steps, calls, returns, states, described, options) = Default::default();
        let (scalars, memory) = (Scalars::new(), machine.solver.engine.ctx.reserve(0)?);
        Ok(Self {
            machine,
            library,
            start,
            scalars,
            steps,
            calls,
            returns,
            states,
            described,
            options,
            depth: 0,
            memory,
        })
    }

    /// Whether the tape gives means, for many states at once.
    pub(super) fn has_lanes(&self) -> bool {
        self.library.heads.is_some()
    }

    pub(super) fn spend(&mut self, work: u64) -> Trace<()> {
        let left = self.library.budget.checked_sub(work);
        self.library.budget =
            left.ok_or(Snag::Unfit(0, "its tapes would be too long or too many"))?;
        self.memory.grow(BYTES * work)?;
        Ok(self.machine.solver.meter.tick(NANOSECONDS * work)?)
    }

    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Trace<T>) -> Trace<T> {
        if self.depth == DEEPEST {
            return Err(Snag::Unfit(
                0,
                "an inner loop is too long, or only what it carries ends it",
            ));
        }
        self.depth += 1;
        let result = self.spend(1).and_then(|()| work(self));
        self.depth -= 1;
        result
    }

    pub(super) fn step(&mut self, step: Step) -> Place {
        self.steps.insert_full(step).0 as Place
    }

    fn once(
        &mut self,
        key: (u32, Vec<Traced>),
        work: impl FnOnce(&mut Self) -> Trace<Place>,
    ) -> Trace<Place> {
        if let Some(known) = self.states.get(&key) {
            return known.ok_or(Snag::Unfit(0, "play can come back to a state"));
        }
        self.states.insert(key.clone(), None);
        let place = or_fault(work(self))?.unwrap_or_else(|| self.step(Step::Fault));
        self.states.insert(key, Some(place));
        Ok(place)
    }

    /// The result of a rule.
    pub(super) fn state(&mut self, rule: u32, arguments: &[Traced]) -> Trace<Place> {
        self.once((rule, arguments.to_vec()), |this| {
            let (plan, words) = (this.machine.plan, &this.machine.registers);
            let mut frame: Vec<_> = words.iter().copied().map(Traced::Known).collect();
            let entry = &plan.entries[rule as usize];
            for (&register, value) in entry.registers.iter().zip(arguments) {
                frame[register as usize] = value.clone();
            }
            this.spend(frame.len() as u64 / 16)?;
            let options = this.run(&mut frame, entry.start)?;
            let Some(end) = plan.rule(rule as usize).2.end else { return only(options) };
            if !this.has_lanes() {
                return Err(Snag::Unfit(0, "it has a choice"));
            }
            let (mut any, mut places) = (ZERO, Vec::new());
            for (test, place) in options {
                any = this.scalars.of(Operation::Max, any, test);
                places.push(this.guarded(test, place, Step::Absent(end)));
            }
            let different: IndexSet<_, FxBuildHasher> = places.iter().copied().collect();
            let best = this.step(Step::Best(end, different.into_iter().collect()));
            this.options = places;
            Ok(this.guarded(any, best, Step::Fault))
        })
    }

    fn guarded(&mut self, test: Cell, place: Place, otherwise: Step) -> Place {
        if test == ONE {
            return place;
        }
        let otherwise = self.step(otherwise);
        self.step(Step::If(test, place, otherwise))
    }

    fn run(&mut self, frame: &mut [Traced], next: usize) -> Trace<Options> {
        let options = self.deeper(|this| {
            let at = this.advance(frame, next, usize::MAX)?;
            this.branch(frame, at)
        });
        Ok(or_fault(options)?.unwrap_or_else(|| vec![(ONE, self.step(Step::Fault))]))
    }

    /// Goes on as far as there is only one way, and gives where that ends.
    fn advance(&mut self, frame: &mut [Traced], mut next: usize, until: usize) -> Trace<usize> {
        let plan = self.machine.plan;
        while next < until {
            self.spend(1)?;
            let Instruction { action, to, a, b, list, .. } = &plan.code[next];
            let (a, b) = (&frame[*a as usize], &frame[*b as usize]);
            frame[*to as usize] = match action {
                Action::Copy => a.clone(),
                Action::Calculate(how) => self.calculate(*how, a, b)?,
                Action::Record(fields) => self.record(fields, &listed(frame, list))?,
                Action::Wrap(_) => {
                    self.hand_over(frame, list).ok_or_else(|| {
                        self.unfit("a `dice` argument holds it", &listed(frame, list))
                    })?;
                    Traced::Known(self.machine.compound(action, list)?)
                }
                Action::Describe(formula) if self.hand_over(frame, list).is_some() => {
                    Traced::Known(self.machine.formula(*formula, list)?)
                }
                Action::Describe(formula) => {
                    let body = &plan.program.defs[plan.first_formula + *formula as usize].body;
                    let ExprKind::Tuple(only) = &body.kind else {
                        unreachable!("a formula is a tuple")
                    };
                    let value = self.formula(&only[0].1, &listed(frame, list), only[0].0)?;
                    if matches!(value, Traced::Roll(_))
                        && !plan.program.types.of(&only[0].1).can_be(Type::ROLLS)
                    {
                        frame[*to as usize] = value;
                        return Ok(next);
                    }
                    value
                }
                Action::Roll(_) if !self.is_roll(a) => a.clone(),
                Action::Skip(distance) => {
                    next += 1 + *distance as usize;
                    continue;
                }
                Action::SkipUnless(distance) => {
                    let (test, other) = (self.condition(a)?, next + 1 + *distance as usize);
                    next = match test {
                        ONE => next + 1,
                        ZERO => other,
                        _ => match or_fault(
                            self.deeper(|this| this.joined(frame, test, next, other)),
                        )? {
                            Some(Some(join)) => join,
                            _ => return Ok(next),
                        },
                    };
                    continue;
                }
                _ => return Ok(next),
            };
            next += 1;
        }
        Ok(next)
    }

    /// Puts these registers into the machine's, if all are known.
    fn hand_over(&mut self, frame: &[Traced], list: &[Register]) -> Option<()> {
        list.iter().try_for_each(|&it| {
            frame[it as usize].as_known().map(|word| self.machine.set(it, word))
        })
    }

    /// Takes both ways of an `if` that meet again. Gives where, if one value can stand for both.
    fn joined(
        &mut self,
        frame: &mut [Traced],
        test: Cell,
        at: usize,
        other: usize,
    ) -> Trace<Option<usize>> {
        let code = &self.machine.plan.code;
        let Action::Skip(distance) = code[other - 1].action else { return Ok(None) };
        let (join, result) = (other + distance as usize, code[other - 2].to as usize);
        if self.advance(frame, at + 1, other - 1)? != other - 1 {
            return Ok(None);
        }
        let yes = frame[result].clone();
        if self.advance(frame, other, join)? != join {
            return Ok(None);
        }
        let Some(both) = self.merged(test, &yes, &frame[result])? else { return Ok(None) };
        frame[result] = both;
        Ok(Some(join))
    }

    /// Takes each way from an instruction that has several, or ends the rule.
    fn branch(&mut self, frame: &mut [Traced], at: usize) -> Trace<Options> {
        let Instruction { action, to, a, b, list, .. } = &self.machine.plan.code[at];
        let (a, b) = (frame[*a as usize].clone(), frame[*b as usize].clone());
        let place = match *action {
            Action::End => self.ending(&a)?,
            Action::Jump(rule) => {
                let result = self.jump(rule, listed(frame, list))?;
                self.affine(&a, result, &b)?
            }
            Action::Roll(entry) => self.once((entry, listed(frame, list)), |this| {
                let rows = this.rows(&a)?.unwrap_or_default();
                let ways = this.ways(frame, *to, at + 1, &rows)?.into_iter();
                let terms = ways.map(|(chance, options)| Ok((chance, only(options)?)));
                Ok(this.step(Step::Chance(terms.collect::<Trace<_>>()?)))
            })?,
            Action::Describe(_) => {
                let rows = self.rows(&frame[*to as usize])?.unwrap_or_default();
                let ways = self.ways(frame, *to, at + 1, &rows)?;
                return Ok(self.one_of(ways));
            }
            Action::SkipUnless(distance) => {
                let test = self.condition(&a)?;
                let yes = (test, self.run(frame, at + 1)?);
                let no = (self.scalars.not(test), self.run(frame, at + 1 + distance as usize)?);
                return Ok(self.one_of(vec![yes, no]));
            }
            Action::Fork(distance) => {
                return Ok([
                    self.run(frame, at + 1)?,
                    self.run(frame, at + 1 + distance as usize)?,
                ]
                .concat());
            }
            Action::Require if !self.is_roll(&a) => {
                let test = self.condition(&a)?;
                let options = if test == ZERO { Vec::new() } else { self.run(frame, at + 1)? };
                return Ok(self.all_of(vec![(test, options)]));
            }
            Action::Pick { subsets } => {
                let picks = self.picks(&a, subsets)?;
                let ways = self.ways(frame, *to, at + 1, &picks)?;
                return Ok(self.all_of(ways));
            }
            _ => return Err(Snag::Unfit(0, "a choice is of a kind that tapes do not hold")),
        };
        Ok(vec![(ONE, place)])
    }

    /// Goes on from `next` with each value in the register `to`.
    fn ways(
        &mut self,
        frame: &mut [Traced],
        to: Register,
        next: usize,
        rows: &[(Cell, Option<Traced>)],
    ) -> Trace<Vec<(Cell, Options)>> {
        let way = |(cell, value): &(Cell, Option<Traced>)| {
            let Some(value) = value else {
                return Ok((*cell, vec![(ONE, self.step(Step::Fault))]));
            };
            frame[to as usize] = value.clone();
            Ok((*cell, self.run(frame, next)?))
        };
        rows.iter().map(way).collect()
    }

    /// Each pick with the test for whether the pool has it.
    fn picks(&mut self, pool: &Traced, subsets: bool) -> Trace<Vec<(Cell, Option<Traced>)>> {
        match pool {
            Traced::Known(word) => {
                let rows = self.machine.picks_of(*word, subsets)?;
                let rows = &self.machine.words().rows[rows.start as usize..rows.end as usize];
                Ok(rows.iter().map(|row| (ONE, Some(Traced::Known(row.word)))).collect())
            }
            Traced::Pool(counts) if !subsets => (counts.iter())
                .map(|(item, count)| {
                    Ok((self.scalars.truth(*count), Some(self.known(item.clone())?)))
                })
                .collect(),
            _ => Err(self.unfit("a choice goes through its subsets", [pool])),
        }
    }

    fn all_of(&mut self, ways: Vec<(Cell, Options)>) -> Options {
        let options = ways
            .into_iter()
            .flat_map(|(test, options)| options.into_iter().map(move |it| (test, it)));
        options
            .map(|(test, (own, place))| (self.scalars.of(Operation::Multiply, test, own), place))
            .collect()
    }

    /// Of ways of which each state takes just one.
    fn one_of(&mut self, ways: Vec<(Cell, Options)>) -> Options {
        if !ways.iter().all(|way| matches!(way.1[..], [(ONE, _)])) {
            return self.all_of(ways);
        }
        let results = ways.into_iter().rev().map(|(test, options)| (test, options[0].1));
        let first = results.reduce(|(_, no), (test, yes)| {
            (ONE, if yes == no { yes } else { self.step(Step::If(test, yes, no)) })
        });
        first.map(|(_, place)| (ONE, place)).into_iter().collect()
    }

    fn affine(&mut self, factor: &Traced, result: Place, addend: &Traced) -> Trace<Place> {
        if (factor, addend) == (&Traced::Known(2), &Traced::ZERO) {
            return Ok(result);
        } else if !self.has_lanes() {
            return Err(Snag::Unfit(0, "it adds to a result"));
        }
        let (factor, addend) = (self.amount(factor)?, self.ending(addend)?);
        Ok(self.step(Step::Affine { factor, result, addend }))
    }

    /// A number that nothing more is made of, and so need not be whole.
    fn amount(&mut self, value: &Traced) -> Trace<Cell> {
        match (value, self.datum(value).and_then(|it| it.as_number())) {
            (Traced::Number(cell), _) => Ok(*cell),
            (_, Some(total)) => Ok(self.scalars.fixed(total.to_f64())),
            _ => Err(self.unfit("a result is no number", [value])),
        }
    }

    fn ending(&mut self, result: &Traced) -> Trace<Place> {
        let step = if let Some(rows) = self.rows(result)? {
            let mut terms = Vec::new();
            for (chance, outcome) in rows.iter() {
                let place = outcome.as_ref().map(|it| self.ending(it)).transpose()?;
                terms.push((*chance, place.unwrap_or_else(|| self.step(Step::Fault))));
            }
            Step::Chance(terms.into())
        } else if self.has_lanes() {
            Step::Number(self.amount(result)?)
        } else {
            Step::Outcome(
                self.datum(result).ok_or_else(|| self.unfit("a result is made of it", [result]))?,
            )
        };
        Ok(self.step(step))
    }
}

fn listed(frame: &[Traced], list: &[Register]) -> Vec<Traced> {
    list.iter().map(|&register| frame[register as usize].clone()).collect()
}

fn only(options: Options) -> Trace<Place> {
    match options[..] {
        [(ONE, place)] => Ok(place),
        _ => Err(Snag::Unfit(0, "a choice is of a kind that tapes do not hold")),
    }
}
