//! The result of a process that adds or scales on its way, as a quantity.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use super::algebra::{Exact, Quick, Tabular};
use super::graph::{Graph, MoveSurvey, UNEXPLORED};
use super::groups::Groups;
use super::ladder::{Grid, Ladder};
use super::levels::Climb;
use super::ranges::Ranges;
use super::{Ending, means, sweeps};
use crate::context::{Cost, Occasion, Precision, arithmetic_in_words};
use crate::error::Result;
use crate::model::End;
use crate::number::{Mass, Total};
use crate::quantity::lazy::{self, Lazy, Sketch};
use crate::quantity::{Engine, Growth, Interval, Listing, Moments, Range, Tail};

/// Without cycles, an addend of more rows than this is faster to add as a whole table.
const MOST_HOPS: f64 = 64.0;

/// The nanoseconds of a product in floats.
const FLOAT_PRODUCT: f64 = 4.0;

struct Process {
    graph: Graph,
    groups: Groups,
    ranges: Ranges,
    used: Vec<bool>,
    /// Set if it is listed level by level.
    grid: Option<Grid>,
    is_endless: bool,
    /// Floats were asked for from the start, so nothing need be tried in fractions.
    in_floats: bool,
    /// Listings under way. Each is taken out while it is worked on, so that an error drops it.
    exact: Cell<Option<Climb<Exact>>>,
    rounded: Cell<Option<Climb<Quick>>>,
}

pub(super) fn parts(
    graph: Graph,
    groups: Groups,
    survey: &MoveSurvey,
    engine: Engine,
) -> Result<Vec<(Mass, Ending)>> {
    let ranges = Ranges::new(&graph, &groups, engine.ctx)?;
    let effects = || graph.effects.iter().zip(&survey.used).filter(|(_, used)| **used);
    let addends: Vec<_> = effects().map(|(effect, _)| effect.number()).collect();
    let magnifies = effects().any(|(effect, _)| effect.scale.to_f64().abs() > 1.0);
    let range = ranges.extremes();
    // Totals that only come ever closer to a limit have no extreme there, yet are not endless.
    let is_guess = ranges.is_guess || range != ranges.of(0);
    let unit = lazy::unit_of(&addends).filter(|_| !survey.scales);
    let all = |tail| addends.iter().all(|addend| addend.is_finite() || addend.tail() == tail);
    let is_exact = unit.is_some() || !groups.has_cycle();
    let tail = match (range.low, range.high) {
        (Some(_), Some(_)) if is_exact && all(Tail::None) => Tail::None,
        (Some(_), None) if unit.is_some() && all(Tail::Rising) => Tail::Rising,
        (None, Some(_)) if unit.is_some() && all(Tail::Falling) => Tail::Falling,
        _ => Tail::Vague,
    };
    let has_wide_addend = addends.iter().any(|addend| addend.rows() > MOST_HOPS);
    let climbs = tail != Tail::Vague && (groups.has_cycle() || !has_wide_addend);
    let from = if tail == Tail::Falling { End::High } else { End::Low };
    let process = Process {
        grid: unit.filter(|_| climbs).map(|unit| Grid { from, unit }),
        is_endless: tail != Tail::None,
        in_floats: engine.precision == Precision::Float,
        used: survey.used.clone(),
        exact: Cell::new(None),
        rounded: Cell::new(None),
        graph,
        groups,
        ranges,
    };
    if survey.used[UNEXPLORED as usize] {
        return within_reach(&process.list(engine)?, engine);
    }
    let (rolls, seconds_to_bulk) = if magnifies || range.ends().is_some() {
        (Growth::UNKNOWN, 0.0)
    } else {
        let stay = means::longest_stay(&process.graph, &process.groups, engine.ctx)?;
        // The median lies some way before the mean, and each turn until then makes every move.
        let products = stay / 2.0 * process.graph.move_count() as f64;
        (Growth::tries(Growth::at_most(stay)), Cost::new(FLOAT_PRODUCT * products, 0.0).seconds)
    };
    let sketch = Sketch { range, is_guess, unit, tail, rolls, seconds_to_bulk };
    Ok(vec![(
        Mass::ONE,
        Ending::Number(lazy::quantity(engine, Rc::new(process), sketch, &addends)?),
    )])
}

/// What is not listed may yet come to an unexplored state, so it counts as unexplored itself.
fn within_reach(listing: &Listing, engine: Engine) -> Result<Vec<(Mass, Ending)>> {
    let mut parts = Vec::new();
    if !listing.table.is_empty() {
        let mass = listing.listed_mass(Interval::ALL, engine.ctx)?;
        parts.push((mass, Ending::Number(lazy::given_listed(engine, listing)?)));
    }
    parts.push((listing.unlisted(), Ending::Unexplored));
    parts.retain(|(mass, _)| !mass.is_zero());
    Ok(parts)
}

impl Process {
    fn engine<'a>(&self, engine: Engine<'a>) -> Engine<'a> {
        match engine.precision {
            Precision::Auto if self.in_floats => Engine { precision: Precision::Float, ..engine },
            _ => engine,
        }
    }

    /// The listing as far as the reach, and whether it holds the most likely totals.
    fn climb(&self, grid: Grid, engine: Engine) -> Result<(Listing, bool)> {
        let Engine { ctx, precision, .. } = engine;
        // An endless addend is listed anew for each reach.
        let mut exact = self.exact.take().filter(|climb| climb.ladder.horizon.is_none());
        let rounded = self.rounded.take().filter(|climb| climb.ladder.horizon.is_none());
        let ladder = match (&exact, &rounded) {
            (Some(Climb { ladder, .. }), _) | (_, Some(Climb { ladder, .. })) => ladder.clone(),
            _ => Rc::new(Ladder::new(&self.graph, &self.groups, &self.ranges, grid, engine)?),
        };
        let end = if self.is_endless { ladder.level_past(engine.reach) } else { u64::MAX };
        let explain = |exact| {
            let arithmetic = arithmetic_in_words(exact);
            ctx.explain(|| format!("the totals of a process, level by level, in {arithmetic}"));
        };
        let tries_exact =
            precision == Precision::Exact || precision == Precision::Auto && rounded.is_none();
        if tries_exact && ladder.masses.are_exact() {
            let mut climb = match exact.take() {
                Some(climb) => climb,
                None => Climb::new(ladder.clone(), Exact::new(ctx)?, self.is_endless, ctx)?,
            };
            if climb.advance(end, |climb| self.stays_exact(climb, engine), ctx)? {
                explain(true);
                let found = (climb.listing(ctx)?, climb.is_past_the_top);
                self.exact.set(Some(climb));
                self.rounded.set(rounded);
                return Ok(found);
            }
        }
        let mut climb = match rounded {
            Some(climb) => climb,
            None => Climb::new(ladder, Quick, self.is_endless, ctx)?,
        };
        explain(false);
        if self.is_endless && climb.level > 0 {
            let per_level = climb.nanoseconds as f64 / climb.level as f64;
            ctx.admit(Cost::new(per_level * end.saturating_sub(climb.level) as f64, 0.0))?;
        }
        climb.advance(end, |_| true, ctx)?;
        let found = (climb.listing(ctx)?, climb.is_past_the_top);
        self.exact.set(exact);
        self.rounded.set(Some(climb));
        Ok(found)
    }

    /// How fast the counts lengthen shows only on the way, so this weighs the work done so far. An
    /// endless listing is one of many, as the reach doubles.
    fn stays_exact(&self, climb: &Climb<Exact>, engine: Engine) -> bool {
        let looped = Occasion::Looped { bits: climb.arithmetic.bits() };
        engine.precision.keeps_exact(
            if self.is_endless { looped } else { Occasion::Once },
            || Cost::new(climb.nanoseconds as f64, 0.0),
            || Cost::new(FLOAT_PRODUCT * climb.products as f64, 0.0),
            engine.ctx,
        )
    }
}

impl Lazy for Process {
    fn list(&self, engine: Engine) -> Result<Listing> {
        let engine = self.engine(engine);
        match self.grid {
            Some(grid) => Ok(self.climb(grid, engine)?.0),
            None => {
                let is_explored = !self.used[UNEXPLORED as usize];
                let range = |state| if is_explored { self.ranges.of(state) } else { Range::ALL };
                sweeps::listing(&self.graph, &self.groups, range, engine)
            }
        }
    }

    fn moments(&self, engine: Engine) -> Result<Option<Moments>> {
        means::moments(&self.graph, &self.groups, &self.used, self.engine(engine))
    }

    fn mode(&self, engine: Engine) -> Result<Option<Total>> {
        let Some(grid) = self.grid.filter(|_| self.is_endless) else { return Ok(None) };
        let (listing, is_past_the_top) = self.climb(grid, self.engine(engine))?;
        let modes = if is_past_the_top { listing.table.modes() } else { Vec::new() };
        Ok(if let [key] = modes[..] { Some(listing.keys.total(key)) } else { None })
    }
}

impl fmt::Debug for Process {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Process").field("graph", &self.graph).finish_non_exhaustive()
    }
}
