//! `scan`: a reading of pools that the user's own def keeps up, face by face.

use std::rc::Rc;

use super::reading::{self, Measure};
use super::view::PoolView;
use super::{make, nesting};
use crate::error::{Error, Result};
use crate::model::{Datum, Items, Steps};
use crate::solve::steps::{self, StepCall};
use crate::solve::{Solver, Spread, spread};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Scan {
    pub(super) step: StepCall,
    pub(super) start: Datum,
    /// If not, a step made for one face holds for all.
    pub(super) reads_face: bool,
}

/// Gives the state after one step, for its arguments.
pub(super) type Stepper<'a> = dyn FnMut(&Scan, &[Datum]) -> Result<Datum> + 'a;

#[inline(never)]
pub(crate) fn scan(solver: &mut Solver, written: &Steps) -> Result<Spread> {
    let (program, starts) = (solver.program, steps::start(solver, written)?);
    let pools = written.pools.iter().map(|pool| nesting::operand(solver, pool));
    let pools = pools.collect::<Result<Vec<_>>>()?;
    let step = StepCall::of(written, program);
    let reads_face = program.reads.names(&program.defs[step.def].body).contains(&1);
    spread::each_outcome(solver, &starts, &mut |solver, start| {
        let scan = Rc::new(Scan { step: step.clone(), start: start.clone(), reads_face });
        over_views(solver, &scan, written, &pools, Vec::new())
    })
}

/// `views` are those of the first few pools.
fn over_views(
    solver: &mut Solver,
    scan: &Rc<Scan>,
    written: &Steps,
    pools: &[Spread],
    views: Vec<Rc<PoolView>>,
) -> Result<Spread> {
    let Some(next) = pools.get(views.len()) else {
        return reading::read(solver, Measure::Scan(scan.clone()), views);
    };
    let span = &written.pools[views.len()].span;
    spread::each_part(solver, next, &mut |solver, pool| {
        let view = make::view_of(solver, pool).map_err(|it| it.with_span(span.clone()))?;
        over_views(solver, scan, written, pools, [&views[..], &[view]].concat())
    })
}

impl Scan {
    pub(super) fn of_known(&self, pools: &[Items], stepper: &mut Stepper) -> Result<Datum> {
        Items::side_by_side(pools)?.into_iter().try_fold(self.start.clone(), |state, row| {
            stepper(self, &[&[state], &row[..]].concat())
        })
    }
}

/// Runs work that knows nothing of the solver, but has it make the steps of any scan.
pub(super) fn with_stepper<T>(
    solver: &mut Solver,
    work: impl FnOnce(&mut Stepper) -> Result<T>,
) -> Result<T> {
    work(&mut |scan, arguments| match scan.step.run(solver, arguments)? {
        Spread::Sure(state) => Ok(state),
        _ => Err(Error::input("the step of a `scan` cannot be left to chance")),
    })
}
