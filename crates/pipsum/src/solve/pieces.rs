//! A wide or endless roll with a name. It is cut into pieces until the range of each settles all but
//! one of its uses; that use can then treat the piece as a roll of its own.

use super::names::Binder;
use super::residual::{self, Ahead};
use super::{Ask, Solver, Spread, spread};
use crate::context::Cost;
use crate::error::{ErrorKind, Result};
use crate::number::{Float, Mass, Total};
use crate::quantity::{Cut, EXACT_REACH, Engine, Interval, Part, Quantity, Tail, cut, list, node};

/// After this many totals have had to be taken singly, the rest are expected to be too.
const TOTALS_BEFORE_JUDGING: u64 = 2048;

/// How a piece is bound.
enum Binding {
    /// As one total, or as a roll that is used at most once.
    Whole,
    /// Total by total, since no cut is likely to settle its uses.
    Totals,
    /// In one table with the later names, which have these rolls.
    Together(Vec<Quantity>),
    /// As a roll, although it is used more often, since it lies out of reach.
    Rough,
}

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn each_piece(
        &mut self,
        solver: &mut Solver,
        whole: &Quantity,
        due: usize,
        ask: Ask,
    ) -> Result<Spread> {
        // Each total of an earlier endless name would otherwise list this roll a little further.
        let (reads, place) = (&solver.program.reads, solver.scope().len() - self.start);
        let is_same_roll =
            self.written.get(place).is_none_or(|it| reads.names(&it.value).is_empty());
        if self.rarity.is_some()
            && !whole.is_finite()
            && is_same_roll
            && reads.is_arithmetic(self.body)
        {
            list::remembered(solver.engine, whole)?;
        }
        let mut pieces = Box::new(Pieces {
            pending: vec![(Mass::ONE, whole.clone())],
            done: Vec::new(),
            singly: 0,
            may_pair: true,
        });
        while let Some((mass, piece, binding)) =
            self.next_piece(solver, &mut pieces, whole, due, ask)?
        {
            let (outer, is_sound) = (self.rarity, !matches!(binding, Binding::Rough));
            if !whole.is_finite()
                && (piece.fixed().is_some() || matches!(binding, Binding::Together(_)))
            {
                self.rarity = Some(outer.unwrap_or(Float::ONE) * mass.to_float());
            }
            let result = match binding {
                Binding::Totals => self.each_total(solver, &piece, due, ask).map(Some),
                Binding::Together(later) => {
                    self.tabulate(solver, &[vec![piece.clone()], later].concat(), due, ask)
                }
                // Cutting up two more names would take as long as all the pieces within reach.
                Binding::Rough if solver.scope().len() + 2 < self.start + self.len() => {
                    self.roughly(solver, &piece, due, ask).map(Some)
                }
                _ => self.with(solver, piece.clone().into(), due, ask).map(Some),
            };
            self.rarity = outer;
            match result.transpose() {
                Some(result) if is_sound => pieces.done.push((mass, result?)),
                Some(result) => pieces.done.push((mass, bounds_only(solver, result)?)),
                None => {
                    pieces.may_pair = false;
                    pieces.pending.push((mass, piece));
                }
            }
        }
        spread::mix(solver, std::mem::take(&mut pieces.done))
    }

    /// Binds the next name, and each later one that is endless, to no more than its range and growth.
    pub(super) fn roughly(
        &mut self,
        solver: &mut Solver,
        roll: &Quantity,
        due: usize,
        ask: Ask,
    ) -> Result<Spread> {
        let named = node::unknown(solver.engine, roll.range(), roll.growth())?;
        let was_rough = std::mem::replace(&mut self.is_rough, true);
        let result = self.with(solver, named.into(), due, ask);
        self.is_rough = was_rough;
        result
    }

    /// A piece that needs no further cutting, with its chance.
    #[inline(never)]
    fn next_piece(
        &mut self,
        solver: &mut Solver,
        pieces: &mut Pieces,
        whole: &Quantity,
        due: usize,
        ask: Ask,
    ) -> Result<Option<(Mass, Quantity, Binding)>> {
        let engine = solver.engine;
        while let Some((mass, piece)) = pieces.pending.pop() {
            solver.meter.tick(100)?;
            let (mut smaller, mut binding) = (None, Binding::Whole);
            if piece.fixed().is_none() {
                let ranges = self.ranges(solver);
                let ahead = Ahead { binder: self, ranges: &ranges, due };
                let uses = solver.with_name(piece.clone().into(), |solver| {
                    residual::uses_of_last(solver, &ahead)
                });
                self.ranges = Some(ranges);
                let (uses, needed) = uses?;
                let is_tangled = uses > 1 && needed.is_none();
                let is_short = is_few(engine, &piece) || piece.is_narrow(engine);
                if is_tangled && is_short && self.only_calculates(solver, 1) {
                    binding = Binding::Totals;
                    pieces.singly += piece.rows() as u64;
                } else if is_tangled
                    && pieces.may_pair
                    && let Some(later) = self.partners(solver, [&piece, whole], due, ask)?
                {
                    binding = Binding::Together(later);
                } else if uses > 1 {
                    pieces.may_pair &= !(is_tangled && whole.is_finite());
                    (smaller, binding) = (divided(engine, &piece, whole, needed)?, Binding::Rough);
                }
            }
            let is_single = |(_, piece): &&Part| piece.fixed().is_some();
            pieces.singly += smaller.iter().flatten().filter(is_single).count() as u64;
            if pieces.singly > TOTALS_BEFORE_JUDGING && whole.is_finite() {
                let rows = whole.rows() - pieces.singly as f64;
                engine.ctx.admit(Cost::new(1e3 * rows, 200.0 * rows)).map_err(|error| {
                    error.with_help("name a roll with fewer totals, or use the name only once")
                })?;
            }
            let Some(smaller) = smaller else { return Ok(Some((mass, piece, binding))) };
            pieces.pending.extend(
                smaller.into_iter().rev().map(|(share, piece)| (share.times(&mass), piece)),
            );
        }
        Ok(None)
    }
}

/// The pieces of a wide roll.
struct Pieces {
    pending: Vec<Part>,
    done: Vec<(Mass, Spread)>,
    singly: u64,
    may_pair: bool,
}

/// Where the uses of a name were taken for separate rolls and are not, the result is still right in
/// its range and growth. A fault there may lie where no single total leads.
#[inline(never)]
pub(super) fn bounds_only(solver: &Solver, result: Result<Spread>) -> Result<Spread> {
    Ok(match result {
        Err(error) if error.kind() != ErrorKind::Cancelled => spread::anything(solver)?,
        result => spread::blurred(solver, [&result?])?,
    })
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
