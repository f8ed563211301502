//! Tapes: for games too large to take state by state.
//!
//! An inner loop, such as the throws of one turn, mostly just *carries* the rest of the state, such as
//! the score card. So its code is [traced](trace) once, with those arguments unknown. That leaves a
//! *tape* of sums and maxima, which is [replayed](replay) for each of their values, many at a time.
//!
//! Every argument is first taken to be carried. Tracing shows which cannot be, and starts again.
//! Whatever tapes do not suit, or find a fault in, is left to the machine.

mod dealing;
mod formulas;
mod library;
mod pools;
mod replay;
mod rounding;
mod scalars;
mod sheet;
mod steps;
mod trace;
mod values;

pub(super) use dealing::Dealing;
pub(crate) use sheet::Sheet;

use super::machine::Machine;
use crate::error::Result;
use crate::number::Figure;
use library::{Library, Shape};
use trace::Snag;

/// Below this, a double may have lost digits on the way.
pub(super) const SMALLEST: f64 = 1e-280;

/// A tenth of what a state takes in a graph, since a tape also counts states that few lanes come to.
const LEAST_STATE_BYTES: f64 = 20.0;

/// What tapes find of a state.
pub(crate) struct Taped {
    pub(crate) mean: Figure,
    pub(crate) variance: Option<Figure>,
    /// If it is a choice, the mean of each option in order, and the first of the best.
    pub(crate) options: Vec<Figure>,
    pub(crate) best: Option<usize>,
}

impl Machine<'_, '_> {
    /// Solves the first state by tapes, if they suit it and stand for at least `many` states. They
    /// are kept for the next question. The state's arguments add `added` to each mean.
    pub(super) fn taped(
        &mut self,
        with_variance: bool,
        many: u64,
        added: f64,
    ) -> Result<Option<Taped>> {
        let ctx = self.solver.engine.ctx;
        let Some((rule, data)) = self.first_state() else { return Ok(None) };
        let known =
            self.solver.decisions.sheet.take().filter(|it| it.has_squares || !with_variance);
        let mut sheet = known
            .unwrap_or_else(|| Box::new(Sheet::new(Library::for_means(self.plan), with_variance)));
        let (is_new, search) = (sheet.len() == 0, sheet.search(rule, &data, 0.0, self));
        if is_new {
            let what = format!("{} states, which stand for {}", sheet.len(), sheet.inner_states);
            self.explain_tapes(&sheet.library, search.as_ref().err(), &what);
        }
        self.taped_states = sheet.inner_states;
        let moments = match search {
            Ok(search) if sheet.inner_states >= many => sheet.solve(search, ctx)?,
            Err(Snag::Stopped(stop)) => return Err(stop),
            _ => Vec::new(),
        };
        let rounding = sheet.rounding;
        let is_sound = |it: &&[f64; 2]| (it[0] + it[1]).is_finite() && rounding.is_tight();
        let Some(&[mean, square]) = moments.first().filter(is_sound) else {
            self.taped_states = 0;
            return Ok(None);
        };
        self.solver.decisions.sheet = Some(sheet);
        let is_choice = self.plan.rule(rule as usize).2.end.is_some();
        let options = moments[1..].iter().map(|it| it[0]).filter(|_| is_choice);
        let slack = replay::tolerance(mean, rounding.cancelling());
        Ok(Some(Taped {
            mean: rounding.mean(mean, added),
            variance: with_variance.then(|| rounding.variance([mean, square])),
            best: options.clone().position(|option| (option - mean).abs() <= slack),
            options: options.map(|option| rounding.mean(option, added)).collect(),
        }))
    }

    /// Refuses a game whose graph cannot fit, where tapes can count its states far sooner.
    #[cold]
    pub(super) fn count_by_tapes(&mut self) -> Result<()> {
        let Some((rule, data)) = self.first_state() else { return Ok(()) };
        let mut sheet = Sheet::new(Library::for_means(self.plan), false);
        if let Err(Snag::Stopped(stop)) = sheet.search(rule, &data, LEAST_STATE_BYTES, self) {
            self.taped_states = sheet.inner_states;
            return Err(stop);
        }
        Ok(())
    }

    /// Says what is shared, and which arguments are in the way.
    fn explain_tapes(&self, library: &Library, snag: Option<&Snag>, what: &str) {
        let ctx = self.solver.engine.ctx;
        for (&slot, why) in &library.uncarried {
            ctx.explain(|| format!("no tape can carry {}: {why}", Library::name(self.plan, slot)));
        }
        ctx.explain(|| {
            if let Some(Snag::Unfit(_, why)) = snag {
                return format!("no tapes are shared: {why}");
            }
            let slots = library.tapes.keys().flat_map(|(rule, shapes)| {
                let carried =
                    shapes.iter().enumerate().filter(|it| !matches!(it.1, Shape::Fixed(_)));
                carried.map(|(slot, _)| Library::name(self.plan, (*rule, slot)))
            });
            let names =
                Vec::from_iter(slots.collect::<indexmap::IndexSet<_, rustc_hash::FxBuildHasher>>());
            format!("tapes that carry {} are shared by {what}", names.join(", "))
        });
    }
}
