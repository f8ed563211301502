//! The joint chances of some readings, by a walk over the faces (Liu, AIIDE 2022).
//!
//! Turn by turn it decides how many items show a face, and runs the [gates](super::circuit) that
//! were waiting for that. Partial rolls that agree on all that later gates read are one state.

mod listing;
mod machine;
mod numbered;
mod plan;
mod rolls;
mod schedule;
mod turns;

use std::collections::BTreeMap;
use std::rc::Rc;

use dashu_int::UBig;
use machine::Machine;
use numbered::Numbered;
pub(super) use plan::Plan;
use plan::Readout;
use rolls::Rolls;
use rustc_hash::FxHashMap;

use super::circuit::Faces;
use super::reading::{Measure, Reading};
use super::scan::{Stepper, with_stepper};
use super::view::{Heap, PoolShape, PoolView};
use crate::context::{Context, Cost, Occasion, arithmetic_in_words};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Datum;
use crate::number::{Float, FourWords, Mass, WORD_BITS, Weight};
use crate::pool::{Budget, Storage};
use crate::remedy::Remedy;
use crate::solve::Solver;

/// Planning a walk takes as long as this many moves, and so many more for each gate.
pub(super) const MOVES_TO_START: f64 = 3000.0;
const MOVES_PER_GATE: f64 = 100.0;

/// The values that a reading can have.
pub(super) type Chances = Rc<[(Mass, Datum)]>;

/// The chances of the last of some readings, or its fault, for each set of values of the others.
pub(super) struct Joint {
    outcomes: FxHashMap<Vec<Datum>, Result<Chances>>,
    pub(super) moves: f64,
}

impl Joint {
    pub(super) fn given(&self, values: &[Datum]) -> Result<Chances> {
        self.outcomes
            .get(values)
            .expect("facts come from this walk or from one with fewer readings")
            .clone()
    }
}

/// `hidden` has the heap for each number in the readings.
pub(super) fn joint(
    solver: &mut Solver,
    readings: &[Rc<Reading>],
    hidden: &[Heap],
) -> Result<Joint> {
    let too_costly = |error: Error| match error.kind() {
        ErrorKind::Limit if !error.is_overflow() => {
            let what = match readings[readings.len() - 1].measure {
                Measure::Items => "this needs every roll of the pool listed",
                _ => "reading this of the pool takes too many cases",
            };
            error
                .because(what)
                .with_help("use fewer or smaller dice, read less of them")
                .or(Remedy::Sample)
        }
        _ => error,
    };
    let joint = walk(solver, readings, hidden).map_err(too_costly)?;
    let rows = joint.outcomes.values().flatten().flat_map(|outcomes| outcomes.iter());
    solver.memory.grow(rows.map(|(mass, _)| 150 + 16 * mass.words()).sum())?;
    Ok(joint)
}

fn walk(solver: &mut Solver, readings: &[Rc<Reading>], hidden: &[Heap]) -> Result<Joint> {
    if let Some(joint) = listing::joint(solver, readings, hidden)? {
        return Ok(joint);
    }
    let (precision, ctx) = (solver.engine.precision, solver.engine.ctx);
    for reading in readings.iter().filter(|it| it.measure == Measure::Items) {
        if let PoolShape::Hidden(heap) = reading.pools[0].shape
            && let Heap::Dice { .. } = hidden[heap]
        {
            let rolls = hidden[heap].outcomes();
            ctx.admit(Cost::new(1e3 * rolls, 500.0 * rolls))?;
        }
    }
    let faces = Faces::new(solver, readings, hidden)?;
    let plan = Plan::new(solver, readings, &faces, None)?;
    let bits = plan.bits;
    let exact = bits.is_finite()
        && precision.keeps_exact(Occasion::Looped { bits }, Cost::default, Cost::default, ctx);
    ctx.explain(|| {
        format!("pool functions: a walk over the faces in {}", arithmetic_in_words(exact))
    });
    let budget = Budget::new(Storage { bits: exact.then_some(bits), sparse: false }, ctx)?;
    let run = match exact {
        true if bits <= WORD_BITS => run::<u128>,
        true if bits <= FourWords::BITS => run::<FourWords>,
        true => run::<UBig>,
        false => run::<Float>,
    };
    with_stepper(solver, |stepper| run(&plan, readings, budget, stepper, ctx))
}

fn run<'a, W: Weight>(
    plan: &Plan,
    readings: &[Rc<Reading>],
    budget: Budget<'a>,
    stepper: &mut Stepper,
    ctx: &'a Context,
) -> Result<Joint> {
    let (schedule, numbered) = (&plan.schedule, Numbered::new(plan.labels.clone(), stepper, ctx)?);
    let mut machine = Machine::new(schedule, numbered, ctx)?;
    let mut rolls = Rolls::<W>::new(&plan.items, budget, ctx);
    for (time, turn) in schedule.turns.iter().enumerate() {
        let last = schedule.turns[time.saturating_sub(1)].heap;
        rolls.turn((time, turn), last, schedule.taken[time], &mut machine)?;
    }

    let mut groups = Groups::default();
    for (state, weight) in &rolls.states {
        ctx.tick(200 * readings.len() as u64)?;
        let value =
            |(readout, reading): (_, &Rc<_>)| read(plan, readout, reading, &mut machine, *state);
        groups.add(plan.readouts.iter().zip(readings).map(value).collect(), weight)?;
    }
    groups.into_joint(
        MOVES_TO_START + MOVES_PER_GATE * schedule.gates.len() as f64 + rolls.moves,
        ctx,
    )
}

/// The weights of a [`Joint`].
#[derive(Default)]
struct Groups<W>(FxHashMap<Vec<Datum>, Result<BTreeMap<Datum, W>>>);

impl<W: Weight> Groups<W> {
    /// Takes in rolls on which the readings have these values.
    fn add(&mut self, mut values: Vec<Result<Datum>>, weight: &W) -> Result<()> {
        values.iter().try_for_each(|value| match value {
            Err(error) if error.kind() != ErrorKind::Input => Err(error.clone()),
            _ => Ok(()),
        })?;
        // A roll on which a fact would fail is ruled out by the facts before that one.
        let (Some(last), Ok(facts)) = (values.pop(), values.into_iter().collect()) else {
            return Ok(());
        };
        match (self.0.entry(facts).or_insert_with(|| Ok(BTreeMap::new())), last) {
            (Ok(group), Ok(last)) => group.entry(last).or_default().plus(weight),
            (group @ Ok(_), Err(fault)) => *group = Err(fault),
            (Err(_), _) => {}
        }
        Ok(())
    }

    fn into_joint(self, moves: f64, ctx: &Context) -> Result<Joint> {
        let mut outcomes = FxHashMap::default();
        for (facts, group) in self.0 {
            let chances = match group {
                Ok(weights) => Ok(shares(weights, ctx)?),
                Err(fault) => Err(fault),
            };
            outcomes.insert(facts, chances);
        }
        Ok(Joint { outcomes, moves })
    }
}

/// The value of a reading in a last state.
fn read(
    plan: &Plan,
    readout: &Readout,
    reading: &Reading,
    machine: &mut Machine,
    state: u32,
) -> Result<Datum> {
    let node = |node| machine.value(plan.schedule.places[node as usize], state);
    let heaps = match readout {
        Readout::Direct(value) => return machine.numbered.datum(value, &node),
        Readout::OfItems(heaps) => heaps,
    };
    let mut fill = |view: &Rc<PoolView>| -> Result<_> {
        let heap = heaps.iter().find(|heap| heap.0 == *view);
        heap.map(|heap| Ok(PoolView::known(machine.numbered.datum(&heap.1, &node)?.items()?)))
            .transpose()
    };
    let pools = reading.filled(&mut fill)?;
    reading.of_filled(&pools, machine.numbered.stepper)
}

fn shares<W: Weight>(weights: BTreeMap<Datum, W>, ctx: &Context) -> Result<Chances> {
    let whole = W::total(weights.values());
    let share = |(datum, weight): (Datum, W)| {
        let mass = match weight.as_big().zip(whole.as_big()) {
            Some((count, whole)) => Mass::ratio(count.into_owned(), whole.into_owned()),
            None => Mass::Float(weight.to_float() / whole.to_float()),
        };
        ctx.tick(mass.work()).map(|()| (mass, datum))
    };
    weights.into_iter().map(share).collect()
}
