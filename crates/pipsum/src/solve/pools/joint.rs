//! The joint chances of some readings, from running their [plan](super::plan) on the walk over the faces.

use std::collections::BTreeMap;
use std::rc::Rc;

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::machine::{MISDEALT, SlotMachine};
use super::plan::WalkPlan;
use super::reading::{Measure, Reading};
use super::scan::{Stepper, with_stepper};
use super::turns::{FaceGroup, turns};
use super::view::{Heap, PoolShape};
use crate::context::{Context, Cost, Occasion, arithmetic_in_words};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Datum;
use crate::number::{Float, Mass, Proportions, WORD_BITS, Weight, choice_bits};
use crate::pool::{Budget, Kind, Storage, walk_faces};
use crate::remedy::Remedy;
use crate::solve::{Flow, Solver};

/// Planning a walk takes as long as this many moves.
pub(super) const MOVES_TO_START: f64 = 500.0;

/// The values that a reading can have.
pub(super) type Chances = Rc<[(Mass, Datum)]>;

/// The chances of the last of some readings, for each set of values of the others.
pub(super) struct Joint {
    outcomes: FxHashMap<Vec<Datum>, Chances>,
    pub(super) moves: f64,
}

impl Joint {
    pub(super) fn given(&self, values: &[Datum]) -> Chances {
        self.outcomes
            .get(values)
            .expect("facts come from this walk or from one with fewer readings")
            .clone()
    }
}

/// `hidden` has the heap for each number in the readings.
pub(super) fn walk(solver: &mut Solver, readings: &[Rc<Reading>], hidden: &[Heap]) -> Flow<Joint> {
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
    let plan =
        WalkPlan::new(solver, readings, hidden).map_err(|stop| stop.map_error(too_costly))?;
    let (engine, turns) = (solver.engine, turns(&plan));
    let ctx = engine.ctx;
    for reading in readings.iter().filter(|it| it.measure == Measure::Items) {
        if let PoolShape::Hidden(heap) = reading.pools[0].shape
            && let Heap::Dice { .. } = hidden[heap]
        {
            let rolls = hidden[heap].outcomes();
            ctx.admit(Cost::new(1e3 * rolls, 500.0 * rolls)).map_err(too_costly)?;
        }
    }
    let (mut weights, mut bits) = (Vec::new(), 0.0);
    for (place, heap) in plan.heaps.iter().enumerate() {
        let own = Mass::proportions(turns.iter().filter_map(|turn| turn.weight_in(place)), ctx)?;
        bits += match (heap, &own) {
            _ if heap.count() == 0 => 0.0,
            (Heap::Hand { count, deck, .. }, _) => {
                // Partial hands can outnumber whole ones.
                choice_bits(deck.size() as f64, (*count as f64).min(deck.size() as f64 / 2.0))
                    + (deck.size() as f64).log2()
            }
            (_, Proportions::Counts(_, whole)) => {
                heap.count() as f64 * whole.to_float().ln() / std::f64::consts::LN_2
                    + (heap.count() as f64).log2()
            }
            _ => f64::INFINITY,
        };
        weights.push(own);
    }
    let exact = bits.is_finite()
        && engine.precision.keeps_exact(
            Occasion::Looped { bits },
            Cost::default,
            Cost::default,
            ctx,
        );
    ctx.explain(|| {
        format!("pool functions: a walk over the faces in {}", arithmetic_in_words(exact))
    });
    let storage = Storage { bits: exact.then_some(bits), sparse: false };
    let joint = with_stepper(solver, |stepper| match exact {
        true if bits <= WORD_BITS => run::<u128>(&plan, &turns, &weights, storage, stepper, ctx),
        true => run::<UBig>(&plan, &turns, &weights, storage, stepper, ctx),
        false => run::<Float>(&plan, &turns, &weights, storage, stepper, ctx),
    });
    let joint = joint.map_err(|stop| stop.map_error(too_costly))?;
    solver.memory.grow(
        joint
            .outcomes
            .values()
            .flat_map(|outcomes| outcomes.iter())
            .map(|(mass, _)| 150 + 16 * mass.words())
            .sum(),
    )?;
    Ok(joint)
}

fn run<W: Weight>(
    plan: &WalkPlan,
    turns: &[FaceGroup],
    weights: &[Proportions],
    storage: Storage,
    stepper: &mut Stepper,
    ctx: &Context,
) -> Result<Joint> {
    let (mut dice, mut hands) = (Vec::<(u64, Vec<(i64, W)>)>::new(), Vec::new());
    for (place, (heap, weights)) in
        plan.heaps.iter().zip(weights).enumerate().filter(|(_, (heap, _))| heap.count() > 0)
    {
        let depths =
            (0..).zip(turns).filter_map(|(depth, turn)| turn.weight_in(place).map(|_| depth));
        match (heap, weights) {
            (Heap::Hand { count, .. }, Proportions::Counts(copies, _)) => {
                hands.push(Kind::hand(*count, depths.zip(copies.iter().map(Weight::cast))));
            }
            (_, Proportions::Counts(counts, _)) => {
                dice.push((heap.count(), depths.zip(counts.iter().map(Weight::cast)).collect()));
            }
            (_, Proportions::Floats(chances)) => {
                dice.push((heap.count(), depths.zip(chances.iter().map(Weight::cast)).collect()));
            }
        }
    }
    // Dice that end on the same faces become neighbours, which the walk merges.
    dice.sort_by(|a, b| a.1.iter().rev().cmp(b.1.iter().rev()));
    let dice = dice.into_iter().map(|(count, faces)| Kind::dice(count, faces));
    let kinds: Vec<_> = dice.chain(hands).collect();
    let mut machine = SlotMachine::<W>::new(plan, turns, stepper, ctx)?;
    let finals = walk_faces(&kinds, &mut machine, &mut Budget::new(storage, ctx)?)?;

    let mut groups = FxHashMap::<Vec<Datum>, BTreeMap<Datum, W>>::default();
    let mut values = Vec::new();
    for (state, weight) in finals.into_iter().filter(|last| last.0 != MISDEALT) {
        ctx.tick(200 * plan.finishes.len() as u64)?;
        values.clear();
        for finish in &plan.finishes {
            values.push(machine.finish(finish, state)?);
        }
        let last = values.pop().unwrap_or(Datum::ZERO);
        let group = match groups.get_mut(&values) {
            Some(group) => group,
            None => groups.entry(values.clone()).or_default(),
        };
        group.entry(last).or_default().plus(&weight);
    }
    let mut outcomes = FxHashMap::default();
    for (values, group) in groups {
        let mut whole = W::Running::default();
        group.values().for_each(|weight| W::accumulate(&mut whole, weight));
        let whole = W::settle(whole);
        let share = |(datum, weight): (Datum, W)| {
            let mass = match weight.as_big().zip(whole.as_big()) {
                Some((count, whole)) => Mass::ratio(count.into_owned(), whole.into_owned()),
                None => Mass::Float(weight.to_float() / whole.to_float()),
            };
            ctx.tick(mass.work()).map(|()| (mass, datum))
        };
        outcomes.insert(values, group.into_iter().map(share).collect::<Result<_>>()?);
    }
    Ok(Joint { outcomes, moves: MOVES_TO_START + machine.moves as f64 })
}
