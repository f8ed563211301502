//! Running a function once for each outcome of the dice given to its `:n` and `:s` parameters.

mod axis;
mod classes;
mod elements;
mod faces;
mod lazy;
mod outcomes;
mod rolls;
mod runs;
mod ways;

use std::cell::Cell;

use dashu_int::UBig;

pub(super) use runs::BLOCK;

use super::code::{Compiled, Formal, Register, RegisterRole, Routine, SharedVariables};
use super::dice::{Calculator, DicePool, product_cost};
use super::syntax::tree::ParameterType;
use super::value::Value;
use crate::context::{Context, Cost};
use crate::error::{Error, Result};
use crate::number::{Float, WORD_BITS, Weight, sorted_rolls};
use crate::table::Table;
use axis::Axis;
use faces::Probes;
use lazy::{LAZY_FROM_RUNS, LazyRuns};
use runs::Runs;
use ways::OutcomeList;

/// Fewer runs than these are quicker made than merged.
const MERGE_FACES_FROM: f64 = 16.0;
const MERGE_ROLLS_FROM: f64 = 100.0;
/// A function with more instructions times parameters is not searched for faces to merge.
const MAX_SEARCHED: usize = 1 << 14;
/// So many calls in a row are searched before failures count: the first often have trivial dice.
const ALWAYS_SEARCHED: u32 = 4;
/// A guess at the steps that classes of rolls take, to choose between counts and floats.
const TYPICAL_CLASS_STEPS: f64 = 5000.0;

/// An expansion under way. Each step leaves the parameters bound for the run that it asks for.
pub(super) trait Expansion<'a>: Send {
    fn start(
        &mut self,
        registers: &mut [Value],
        calculator: &mut Calculator<'a>,
    ) -> Result<ExpansionStep>;

    /// Takes the result of the run just made, if it gave one.
    fn next(
        &mut self,
        result: Option<Register>,
        registers: &mut [Value],
        calculator: &mut Calculator<'a>,
    ) -> Result<ExpansionStep>;

    /// Gives a value to a parameter that was left unset until a run read it, if this is one.
    fn supply(&mut self, _: Register, _: &mut [Value], _: &Context) -> Result<bool> {
        Ok(false)
    }

    /// Divides the remaining runs among threads. This expansion can still go on alone instead.
    fn split(&mut self, turns: usize, ctx: &'a Context) -> Result<Vec<AnyExpansion<'a>>>;

    /// Gathers what the parts found, once all have stopped.
    fn join(
        &mut self,
        registers: &mut [Value],
        calculator: &mut Calculator<'a>,
    ) -> Result<ExpansionStep>;
}

pub(super) type AnyExpansion<'a> = Box<dyn Expansion<'a> + 'a>;

pub(super) enum ExpansionStep {
    Run,
    /// Run, but this is a good moment to split.
    Review {
        remaining: f64,
    },
    Return(DicePool),
    /// One thread's part is done.
    Stop,
}

pub(super) fn expands(parameter: &Formal, argument: &Value) -> bool {
    matches!(
        (parameter.kind, argument),
        (ParameterType::Number | ParameterType::Sequence, Value::Dice(_))
    )
}

/// A call with at least one argument to expand, none of which is empty.
pub(super) struct ExpandedCall<'a> {
    pub(super) program: &'a Compiled<'a>,
    pub(super) function: &'a Routine,
    pub(super) scope: &'a SharedVariables,
    pub(super) arguments: &'a [Value],
    /// With the other parameters already bound.
    pub(super) registers: &'a [Value],
    /// Whether every run must be made, in order, since one may read what the last one left.
    pub(super) ordered: bool,
    /// Whether each run is looked up by the values of all its parameters.
    pub(super) remembers: bool,
    pub(super) highest_first: bool,
    /// How many calls of the function in a row have merged no faces.
    pub(super) unmerged: &'a Cell<u32>,
}

/// An expanding argument: the table of its total, or of one of its `dice`.
struct ExpandedArgument<'a> {
    parameter: &'a Formal,
    table: Table,
    dice: Option<usize>,
}

impl<'a> ExpandedCall<'a> {
    fn pairs(&self) -> impl Iterator<Item = (&'a Formal, &'a Value)> + use<'a> {
        self.function.parameters.iter().zip(self.arguments)
    }

    pub(super) fn plan<'c>(&self, calculator: &mut Calculator<'c>) -> Result<AnyExpansion<'c>> {
        let (mut sources, mut length, mut runs) = (Vec::new(), 0.0, 1.0);
        for (parameter, argument) in self.pairs().filter(|(p, argument)| expands(p, argument)) {
            let Value::Dice(pool) = argument else { continue };
            let (die, dice) = match parameter.kind {
                ParameterType::Sequence => {
                    let dice = u32::try_from(pool.count()).map_err(|_| {
                        Error::limit(format!("a roll of {} dice is too long to list", pool.count()))
                    })?;
                    (pool.die().cloned(), Some(dice as usize))
                }
                _ => (pool.total()?, None),
            };
            let table = calculator.table(&die.unwrap_or_default())?;
            let count = dice.unwrap_or(1);
            length += count as f64 * table.bits();
            let outcomes = sorted_rolls(count as f64, table.len() as f64);
            runs *= if count > 1 && !self.ordered {
                outcomes.min(TYPICAL_CLASS_STEPS)
            } else {
                outcomes
            };
            sources.push(ExpandedArgument { parameter, table, dice });
        }
        if !calculator.affords_products(length, runs) {
            self.plan_as::<Float>(&sources, product_cost(64.0), calculator)
        } else if length <= WORD_BITS && calculator.tuning.machine_words {
            self.plan_as::<u128>(&sources, product_cost(64.0), calculator)
        } else {
            calculator.ctx.admit(Cost::new(product_cost(length), length / 4.0))?;
            self.plan_as::<UBig>(&sources, product_cost(length), calculator)
        }
    }

    fn plan_as<'c, W: Weight>(
        &self,
        sources: &[ExpandedArgument],
        product_cost: f64,
        calculator: &mut Calculator<'c>,
    ) -> Result<AnyExpansion<'c>> {
        let (ctx, tuning) = (calculator.ctx, calculator.tuning);
        let outcomes = |source: &ExpandedArgument| {
            sorted_rolls(source.dice.unwrap_or(1) as f64, source.table.len() as f64)
        };
        let runs: f64 = sources.iter().map(outcomes).product();
        let mut overhead = 10 + product_cost as u64 + 2 * self.function.body.len() as u64;
        let unmerged = self.unmerged.replace(self.unmerged.get().wrapping_add(1));
        // A search that keeps failing is made ever more rarely.
        let merges_faces = tuning.merge_faces
            && !self.ordered
            && runs >= MERGE_FACES_FROM
            && (unmerged < ALWAYS_SEARCHED || unmerged.is_power_of_two());
        let mut axes = Vec::new();
        for &ExpandedArgument { parameter, ref table, dice } in sources {
            let pool = dice.filter(|&dice| dice > 1);
            let mut faces = OutcomeList::<W>::of(table, pool.is_some() && self.highest_first, ctx)?;
            if merges_faces {
                faces = self.merge_faces(parameter, faces, calculator)?;
            }
            let mut axis = Axis::new(parameter.register, parameter.reassigned, dice, faces);
            match pool.filter(|_| tuning.merge_rolls && !self.ordered && runs >= MERGE_ROLLS_FROM) {
                Some(dice) if sums_are_safe(table, dice) => axis.watched(dice, ctx)?,
                _ => axis.walk_rolls(ctx)?,
            }
            overhead += dice.map_or(0, |dice| 20 + dice as u64);
            axes.push(axis);
        }
        let reassigned = self.pairs().filter(|(p, argument)| p.reassigned && !expands(p, argument));
        let mut resets: Vec<_> =
            reassigned.map(|(p, argument)| (p.register, argument.clone())).collect();
        if !self.ordered {
            // Reading one of these is then noticed, and the call starts again in order.
            resets.extend(self.scope.carried.iter().map(|&register| (register, Value::Unset)));
        }
        calculator.spend(400 * axes.len() as u64)?;
        let budget = tuning.merge_budget * axes.iter().map(Axis::full_len).product::<f64>();
        let runs = Runs::new(axes, resets, overhead, budget, ctx)?;
        let waits = sources.iter().map(|source| self.is_private(source.parameter));
        if tuning.lazy_parameters
            && !self.ordered
            && !self.remembers
            && sources.len() > 1
            && sources.iter().all(|source| source.dice.is_none())
            && runs.len() >= tuning.long_from * LAZY_FROM_RUNS
            && waits.clone().any(|waits| waits)
        {
            return Ok(Box::new(LazyRuns::new(runs, waits)));
        }
        Ok(Box::new(runs))
    }

    /// Whether a parameter keeps its value, and only the body's own instructions read it.
    fn is_private(&self, parameter: &Formal) -> bool {
        self.function.builtin.is_none()
            && !parameter.reassigned
            && !self.scope.exposed.contains(&parameter.register)
    }

    fn merge_faces<W: Weight>(
        &self,
        parameter: &Formal,
        faces: OutcomeList<W>,
        calculator: &mut Calculator,
    ) -> Result<OutcomeList<W>> {
        let size = self.function.body.len().saturating_mul(self.function.parameters.len());
        if !self.is_private(parameter) || faces.len() < 3 || size > MAX_SEARCHED {
            return Ok(faces);
        }
        calculator.spend(20 * self.function.body.len() as u64)?;
        let (register, fixed) = (parameter.register, |register| self.fixed(register));
        let is_roll = matches!(parameter.kind, ParameterType::Sequence);
        let elements = if is_roll { self.elements(register) } else { None };
        if is_roll && elements.is_none() {
            return Ok(faces);
        }
        let Some(probes) =
            Probes::find(self.program, self.function, register, elements.as_ref(), fixed)
        else {
            return Ok(faces);
        };
        let Some(classes) = probes.classes(&faces.items, self.highest_first, calculator)? else {
            return Ok(faces);
        };
        let classes = if is_roll { elements::neighbours_only(&classes) } else { classes };
        let merged = faces.merged(&classes, calculator.ctx)?;
        if merged.len() <= faces.len() / 4 * 3 {
            self.unmerged.set(0);
            calculator.ctx.explain(|| {
                "a function runs once for all the faces that it cannot tell apart".to_owned()
            });
        }
        Ok(merged)
    }

    /// The number or sequence that a register holds throughout every run, if it does.
    fn fixed(&self, register: Register) -> Option<&'a Value> {
        let changes = |(p, argument): (&Formal, _)| {
            p.register == register && (p.reassigned || expands(p, argument))
        };
        let is_fixed = match self.program.roles[register as usize] {
            RegisterRole::Constant => true,
            RegisterRole::Variable(_) => {
                self.function.locals.binary_search(&register).is_err() && !self.pairs().any(changes)
            }
            RegisterRole::Temporary => false,
        };
        let value = &self.registers[register as usize];
        (is_fixed && matches!(value, Value::Number(_) | Value::Sequence(_)) && !value.is_watched())
            .then_some(value)
    }
}

/// Whether no question about a roll can have an answer that overflows.
fn sums_are_safe(faces: &Table, dice: usize) -> bool {
    let terms = (dice as u64).max(super::watch::MAX_OPERANDS as u64);
    faces.largest().saturating_mul(terms) < 1 << 62
}
