//! Picks the order in which a walk has the least to remember.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::schedule::Schedule;
use super::turns::{Kinds, Mingling};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Datum, End};
use crate::solve::Solver;
use crate::solve::pools::circuit::formula::Tracer;
use crate::solve::pools::circuit::{Circuit, Faces, Unfit, Value};
use crate::solve::pools::reading::{Measure, Reading};
use crate::solve::pools::rules::MOST_WORK;
use crate::solve::pools::view::{PoolShape, PoolView};

/// With fewer moves foreseen for each gate, looking for a better order takes longer than the walk.
const FEW_MOVES_PER_GATE: f64 = 500.0;

/// Up to this many rolls are listed to see whether any meets a fault that their faces allow.
const FEW_ROLLS: f64 = 1e5;

/// How a reading's value comes from the last state.
#[derive(Clone)]
pub(super) enum Readout {
    Direct(Value),
    /// From the items of each heap or ruled pool in it.
    OfItems(Vec<(Rc<PoolView>, Value)>),
}

pub(in crate::solve::pools) struct Plan {
    pub(super) schedule: Schedule,
    pub(super) readouts: Vec<Readout>,
    pub(super) labels: IndexSet<Datum, FxBuildHasher>,
    /// The items of each heap.
    pub(super) items: Vec<u64>,
    pub(super) bits: f64,
    /// From above, and often far above.
    pub(crate) moves: f64,
}

impl Plan {
    /// The best order, or the first with so `few_moves`.
    pub(in crate::solve::pools) fn new(
        solver: &mut Solver,
        readings: &[Rc<Reading>],
        faces: &Faces,
        few_moves: Option<f64>,
    ) -> Result<Self> {
        let (ctx, mut best) = (solver.engine.ctx, None::<Self>);
        let minglings = [Mingling::ByLevel, Mingling::ByLevelFromLastHeap, Mingling::HeapByHeap];
        let minglings = &minglings[..if faces.heaps.len() > 1 { 3 } else { 1 }];
        'search: for from in [End::High, End::Low] {
            let mut circuit = Circuit::new(faces, from, ctx)?;
            let Some(readouts) = readouts(solver, &mut circuit, readings)? else { continue };
            let mut roots = Vec::new();
            for readout in &readouts {
                match readout {
                    Readout::Direct(value) => value.gather(&mut roots),
                    Readout::OfItems(heaps) => heaps.iter().for_each(|it| it.1.gather(&mut roots)),
                }
            }
            let needed = circuit.gates.behind(&roots);
            let kinds = Kinds::new(&circuit, &needed, &roots, ctx)?;
            for ranking in &circuit.rankings {
                for &mingling in minglings {
                    let turns = kinds.in_order(faces, ranking, from, mingling);
                    let turn_count = turns.len() as f64;
                    let schedule = Schedule::new(&circuit.gates, &needed, &roots, turns);
                    let (moves, gates) = (schedule.moves(faces.heaps.len()), schedule.gates.len());
                    solver.meter.tick(300 * gates as u64)?;
                    if best.as_ref().is_none_or(|best| moves < best.moves) {
                        let (readouts, labels) = (readouts.clone(), circuit.labels.clone());
                        let (items, bits) = (kinds.items.clone(), kinds.bits);
                        best = Some(Self { schedule, readouts, labels, items, bits, moves });
                    }
                    let likely = moves.min(faces.rolls() * turn_count);
                    if few_moves
                        .map_or(likely < FEW_MOVES_PER_GATE * gates as f64, |few| moves <= few)
                    {
                        break 'search;
                    }
                }
            }
        }
        best.ok_or_else(|| Error::limit("its formula is too long"))
    }
}

/// `None` if a rule has no gates here.
fn readouts(
    solver: &mut Solver,
    circuit: &mut Circuit,
    readings: &[Rc<Reading>],
) -> Result<Option<Vec<Readout>>> {
    let faces = circuit.faces;
    // With the faces in another order, a rule may take more work than when it was tried.
    let (mut tracer, mut readouts) = (Tracer::new(circuit, solver, 2 * MOST_WORK), Vec::new());
    for reading in readings {
        match tracer.reading(reading) {
            Ok(value) => {
                readouts.push(Readout::Direct(value));
                continue;
            }
            Err(Unfit::Failed(error))
                if error.kind() != ErrorKind::Input || faces.rolls() > FEW_ROLLS =>
            {
                return Err(error);
            }
            Err(_) if matches!(reading.measure, Measure::Rule(_)) => return Ok(None),
            Err(_) => {}
        }
        let (mut heaps, mut pending) = (Vec::new(), reading.pools.clone());
        while let Some(pool) = pending.pop() {
            if !matches!(pool.shape, PoolShape::Hidden(_) | PoolShape::Ruled(_)) {
                pending.extend_from_slice(&pool.parts);
                continue;
            }
            match tracer.reading(&Reading { measure: Measure::Items, pools: vec![pool.clone()] }) {
                Ok(items) => heaps.push((pool, items)),
                Err(Unfit::Failed(error)) => return Err(error),
                Err(Unfit::Unsuited) => return Ok(None),
            }
        }
        readouts.push(Readout::OfItems(heaps));
    }
    Ok(Some(readouts))
}
