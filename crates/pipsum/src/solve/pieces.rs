//! A wide or endless roll with a name. It is cut into pieces until the range of each settles all but
//! one of its uses; that use can then treat the piece as a roll of its own.

use super::names::Binder;
use super::residual::{self, Ahead};
use super::{Ask, Flow, Solver, Spread, Stop, spread};
use crate::context::Cost;
use crate::error::{ErrorKind, Result};
use crate::number::{Mass, Total};
use crate::quantity::{Cut, EXACT_REACH, Engine, Interval, Part, Quantity, Tail, cut, list};

/// After this many totals have had to be taken singly, the rest are expected to be too.
const TOTALS_BEFORE_JUDGING: u64 = 2048;

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn each_piece(
        &mut self,
        solver: &mut Solver,
        whole: &Quantity,
        due: usize,
        ask: Ask,
    ) -> Flow {
        let mut pieces = Box::new(Pieces {
            pending: vec![(Mass::ONE, whole.clone())],
            done: Vec::new(),
            singly: 0,
        });
        while let Some((piece, is_sound)) = self.next_piece(solver, &mut pieces, whole, due)? {
            let result = self.with(solver, piece.into(), due, ask);
            pieces.settle(solver, result, is_sound)?;
        }
        Ok(spread::mix(solver, std::mem::take(&mut pieces.done))?)
    }

    /// A piece that needs no further cutting, and whether its uses are independent. If they are
    /// not, it lies out of reach.
    #[inline(never)]
    fn next_piece(
        &mut self,
        solver: &mut Solver,
        pieces: &mut Pieces,
        whole: &Quantity,
        due: usize,
    ) -> Result<Option<(Quantity, bool)>> {
        let engine = solver.engine;
        while let Some((mass, piece)) = pieces.pending.pop() {
            solver.meter.tick(100)?;
            let (mut smaller, mut is_sound) = (None, true);
            if piece.fixed().is_none() {
                let ranges = self.ranges(solver);
                let ahead = Ahead { binder: self, ranges: &ranges, due };
                let uses = solver.with_name(piece.clone().into(), |solver| {
                    residual::uses_of_last(solver, &ahead)
                });
                self.ranges = Some(ranges);
                let (uses, needed) = uses?;
                is_sound = uses <= 1;
                if !is_sound {
                    smaller = divided(engine, &piece, whole, needed)?;
                }
            }
            let Some(smaller) = smaller else {
                pieces.done.push((mass, Spread::ZERO));
                return Ok(Some((piece, is_sound)));
            };
            pieces.singly +=
                smaller.iter().filter(|(_, piece)| piece.fixed().is_some()).count() as u64;
            pieces.pending.extend(
                smaller.into_iter().rev().map(|(share, piece)| (share.times(&mass), piece)),
            );
            if pieces.singly > TOTALS_BEFORE_JUDGING && whole.is_finite() {
                let rows = whole.rows() - pieces.singly as f64;
                engine.ctx.admit(Cost::new(1e3 * rows, 200.0 * rows)).map_err(|error| {
                    error.with_help("name a roll with fewer totals, or use the name only once")
                })?;
            }
        }
        Ok(None)
    }
}

/// The pieces of a wide roll.
struct Pieces {
    pending: Vec<Part>,
    /// The last still waits for its result.
    done: Vec<(Mass, Spread)>,
    singly: u64,
}

impl Pieces {
    /// Where the uses of a name were taken for separate rolls and are not, the result is still right
    /// in its range and growth. A fault there may lie where no single total leads.
    #[inline(never)]
    fn settle(&mut self, solver: &Solver, result: Flow, is_sound: bool) -> Flow<()> {
        let result = match result {
            Ok(spread) if !is_sound => spread::blurred(solver, [&spread])?,
            Err(Stop::Failed(error)) if !is_sound && error.kind() != ErrorKind::Cancelled => {
                spread::anything(solver)?
            }
            result => result?,
        };
        if let Some(last) = self.done.last_mut() {
            last.1 = result;
        }
        Ok(())
    }
}

pub(super) fn is_few(engine: Engine, roll: &Quantity) -> bool {
    roll.is_finite() && roll.rows() <= engine.tuning.few_totals
}

/// Smaller pieces: cut where a comparison needs it, or else in the middle. `None` if this piece is
/// out of reach.
pub(super) fn divided(
    engine: Engine,
    piece: &Quantity,
    whole: &Quantity,
    needed: Option<Cut>,
) -> Result<Option<Vec<Part>>> {
    let within_reach = |&cut: &Cut| {
        piece.is_finite()
            || list::reach_for(whole, Interval::beyond(cut))
                .is_some_and(|reach| reach <= EXACT_REACH)
    };
    if let Some(cut) = needed.filter(within_reach) {
        let pieces = cut::at(engine, piece, &[cut])?;
        if pieces.iter().all(|(_, piece)| !piece.range().is_split_by(cut)) {
            return Ok(Some(pieces));
        }
    }
    let (range, start) = (piece.range(), whole.range());
    // An endless roll is followed in stretches that double.
    let onwards = |from: Option<Total>, start: Option<Total>, sign: i64| {
        let (from, start) = (from?.floor(), start?.floor());
        let covered = from.abs_diff(start);
        let step = i64::try_from(covered.max(8)).ok().filter(|_| covered < engine.reach)?;
        from.checked_add(sign * step).map(|edge| Cut::below(edge.into()))
    };
    let cut = match piece.tail() {
        _ if is_few(engine, piece) => Some(None),
        Tail::Vague => (piece == whole).then_some(None),
        Tail::Rising if range.high.is_none() => onwards(range.low, start.low, 1).map(Some),
        Tail::Falling if range.low.is_none() => onwards(range.high, start.high, -1).map(Some),
        _ => Some(
            range.ends().map(|(low, high)| Cut::above(low.floor().midpoint(high.floor()).into())),
        ),
    };
    let pieces = |cut: Option<Cut>| match cut.filter(|&cut| range.is_split_by(cut)) {
        Some(cut) => cut::at(engine, piece, &[cut]),
        None => cut::into_totals(engine, piece),
    };
    cut.map(pieces).transpose()
}
