//! What a node comes to: one outcome, or several with their chances.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Solver;
use super::counted::{self, CountedRecord};
use super::pools::{self, PoolView};
use crate::context::Reservation;
use crate::error::Result;
use crate::model::Datum;
use crate::number::{Mass, Total};
use crate::quantity::{Growth, Quantity, Range, compound, cut, node};

/// Equal spreads have the same chances; unequal ones may too.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Spread {
    Sure(Datum),
    /// Never fixed. What it leaves unlisted with no bound on either side need not be a number.
    Rolled(Quantity),
    /// A pool whose items have not been told.
    Pool(Rc<PoolView>),
    Mixed(Rc<Mixed>),
    /// A run that failed its condition, or that may have and otherwise lies in this range.
    Rejected(Option<Quantity>),
}

/// Parts whose chances add up to 1. None is mixed itself, and not all are numbers.
#[derive(Debug)]
pub(super) struct Mixed {
    id: u64,
    pub(super) parts: Cases,
    pub(super) has_pools: bool,
    /// The same outcomes with none left out of reach, if they are [such](counted).
    pub(super) counted: Option<Vec<(Mass, CountedRecord)>>,
    _memory: Reservation,
}

pub(super) type Cases = Rc<[(Mass, Spread)]>;

/// What one part of a mixture takes, with room for a record or a short pool.
const PART_BYTES: u64 = 200;

impl PartialEq for Mixed {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Mixed {}

impl Hash for Mixed {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl From<Quantity> for Spread {
    fn from(quantity: Quantity) -> Self {
        quantity.fixed().map_or(Self::Rolled(quantity), Self::from)
    }
}

impl From<Total> for Spread {
    fn from(total: Total) -> Self {
        Self::Sure(Datum::Number(total))
    }
}

impl Spread {
    pub(super) const ZERO: Self = Self::Sure(Datum::ZERO);

    pub(super) fn as_number(&self) -> Option<Quantity> {
        match self {
            Self::Sure(Datum::Number(total)) => Some(Quantity::Fixed(*total)),
            Self::Rolled(quantity) => Some(quantity.clone()),
            _ => None,
        }
    }

    pub(super) fn as_sure(&self) -> Option<Datum> {
        if let Self::Sure(datum) = self { Some(datum.clone()) } else { None }
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self, Self::Sure(Datum::Number(_)) | Self::Rolled(_))
    }

    pub(super) fn is_pool(&self) -> bool {
        matches!(self, Self::Sure(Datum::Pool(_)) | Self::Pool(_))
    }

    /// Whether it is a pool or a list.
    pub(super) fn has_items(&self) -> bool {
        self.is_pool() || matches!(self, Self::Sure(Datum::List(_)))
    }

    /// For a total that must be a number.
    pub(super) fn number(&self) -> Result<Quantity> {
        match self {
            Self::Rolled(quantity) => Ok(quantity.clone()),
            Self::Sure(datum) => datum.number().map(Quantity::Fixed),
            _ => {
                self.parts()
                    .filter(|part| *part != self)
                    .try_for_each(|part| part.number().map(drop))?;
                unreachable!(
                    "only a total is asked for a number, and it is mixed only if one part is none"
                )
            }
        }
    }

    /// Where a part of a mixture lies, unless it is rejected. The growth of a record is that of its
    /// largest field, and that of a list of numbers that of its largest.
    pub(super) fn bounds(&self) -> Option<(Range, Growth)> {
        Some(match (self, self.as_number()) {
            (Self::Rejected(None), _) => return None,
            (Self::Rejected(Some(number)), _) => (number.range(), number.growth()),
            (_, Some(number)) => (number.range(), number.growth()),
            (Self::Sure(Datum::Record(fields)), _) => {
                let sizes =
                    fields.iter().filter_map(|field| Some(field.1.as_number()?.to_f64().abs()));
                (Range::ALL, Growth::at_most(sizes.fold(0.0, f64::max)))
            }
            (Self::Sure(Datum::List(items)), _) => {
                let size =
                    |item: &Datum| item.as_number().map_or(f64::INFINITY, |it| it.to_f64().abs());
                (Range::ALL, Growth::at_most(items.iter().map(size).fold(0.0, f64::max)))
            }
            _ => (Range::ALL, Growth::UNKNOWN),
        })
    }

    pub(super) fn growth(&self) -> Growth {
        self.parts().filter_map(Self::bounds).fold(Growth::at_most(0.0), |all, it| all.either(it.1))
    }

    /// The parts of a mixture, or else the spread itself.
    pub(super) fn parts(&self) -> impl Iterator<Item = &Self> {
        self.weighted().map(|(_, part)| part)
    }

    pub(super) fn weighted(&self) -> impl Iterator<Item = (&Mass, &Self)> {
        static ONE: Mass = Mass::ONE;
        let (mixed, alone) = match self {
            Self::Mixed(mixed) => (&mixed.parts[..], None),
            _ => (&[][..], Some((&ONE, self))),
        };
        mixed.iter().map(|(mass, part)| (mass, part)).chain(alone)
    }
}

/// One of `parts`, whose chances add up to 1.
#[inline(never)]
pub(super) fn mix(solver: &mut Solver, mut parts: Vec<(Mass, Spread)>) -> Result<Spread> {
    parts.retain(|(mass, _)| !mass.is_zero());
    if let [(_, only), others @ ..] = &parts[..]
        && others.iter().all(|(_, other)| other == only)
    {
        return Ok(parts.swap_remove(0).1);
    }
    if parts.iter().all(|(_, part)| part.is_number()) {
        let numbers = parts.into_iter().filter_map(|(mass, part)| Some((mass, part.as_number()?)));
        return compound::mixture(solver.engine, numbers.collect()).map(Spread::from);
    }
    let merged = merged(solver, &parts)?;
    Ok(counted::mixed(of_parts(solver, merged)?, &parts))
}

/// The mixture with each sure outcome changed, by a rule that keeps different pools apart.
pub(super) fn relabelled(
    solver: &mut Solver,
    spread: &Spread,
    change: impl Fn(&Datum) -> Result<Datum>,
) -> Result<Spread> {
    let changed = |part: &Spread| match part {
        Spread::Sure(datum) => change(datum).map(Spread::Sure),
        _ => anything(solver),
    };
    let Spread::Mixed(mixed) = spread else { return changed(spread) };
    let parts = mixed.parts.iter().map(|(mass, part)| Ok((mass.clone(), changed(part)?)));
    let parts = parts.collect::<Result<Vec<_>>>()?;
    solver.meter.tick(100 * parts.len() as u64)?;
    of_parts(solver, parts)
}

fn of_parts(solver: &mut Solver, parts: Vec<(Mass, Spread)>) -> Result<Spread> {
    let (ctx, has_pools) = (solver.engine.ctx, parts.iter().any(|(_, part)| part.is_pool()));
    let bytes = parts.iter().map(|(mass, _)| PART_BYTES + 16 * mass.words()).sum();
    solver.meter.tick(30 * parts.len() as u64)?;
    Ok(Spread::Mixed(Rc::new(Mixed {
        id: ctx.fresh_id(),
        parts: parts.into(),
        has_pools,
        counted: None,
        _memory: ctx.reserve(bytes)?,
    })))
}

/// With every mixture opened, and each part once.
fn merged(solver: &mut Solver, parts: &[(Mass, Spread)]) -> Result<Vec<(Mass, Spread)>> {
    let (mut merged, mut places) = (Vec::<(Mass, Spread)>::new(), FxHashMap::default());
    let mut memory = solver.engine.ctx.reserve(0)?;
    for (share, outer) in parts {
        for (mass, part) in outer.weighted() {
            let mass = mass.times(share);
            solver.meter.tick(mass.work())?;
            let place = *places.entry(part).or_insert(merged.len());
            match merged.get_mut(place) {
                Some((known, _)) => *known = known.plus(&mass),
                None => memory.grow(PART_BYTES).map(|()| merged.push((mass, part.clone())))?,
            }
        }
    }
    Ok(merged)
}

/// Each outcome as a sure one, and all that lies out of reach as rolled ones. An outcome may repeat.
pub(super) fn cases(solver: &mut Solver, spread: &Spread) -> Result<Cases> {
    let is_open = |part: &Spread| matches!(part, Spread::Rolled(_) | Spread::Pool(_));
    match spread {
        Spread::Rolled(quantity) => Ok(totals(solver, quantity)?),
        Spread::Pool(view) => match pools::items(solver, view)? {
            Spread::Mixed(mixed) => Ok(mixed.parts.clone()),
            only => Ok(Rc::new([(Mass::ONE, only)])),
        },
        Spread::Mixed(mixed) if mixed.parts.iter().any(|(_, part)| is_open(part)) => {
            let mut all = Vec::new();
            for (share, part) in mixed.parts.iter() {
                all.extend(
                    cases(solver, part)?
                        .iter()
                        .map(|(mass, case)| (mass.times(share), case.clone())),
                );
                solver.meter.tick(share.work())?;
            }
            Ok(all.into())
        }
        Spread::Mixed(mixed) => Ok(mixed.parts.clone()),
        _ => Ok(Rc::new([(Mass::ONE, spread.clone())])),
    }
}

pub(super) fn totals(solver: &mut Solver, quantity: &Quantity) -> Result<Cases> {
    if let Some(known) = solver.memo.totals.get(quantity) {
        return Ok(known.clone());
    }
    let totals = cut::into_totals(solver.engine, quantity)?.into_iter();
    let cases: Cases = totals.map(|(mass, total)| (mass, total.into())).collect();
    // Only a quantity that something else holds can come up again.
    if quantity.is_shared() {
        solver.memory.grow(cases.iter().map(|(mass, _)| 100 + 16 * mass.words()).sum())?;
        solver.memo.totals.insert(quantity.clone(), cases.clone());
    }
    Ok(cases)
}

/// The mixture of what `then` makes of each of `cases`.
pub(super) fn mix_over(
    solver: &mut Solver,
    cases: &[(Mass, Spread)],
    then: &mut dyn FnMut(&mut Solver, &Spread) -> Result<Spread>,
) -> Result<Spread> {
    let (mut parts, _memory) = solver.engine.ctx.allocate(cases.len() as u64)?;
    // What one case forgets about a hidden pool is no loss to another.
    let (before, mut sealed) = (solver.hidden.sealed, solver.hidden.sealed);
    for (mass, case) in cases {
        solver.meter.tick(30)?;
        solver.hidden.sealed = before;
        parts.push((mass.clone(), then(solver, case)?));
        sealed = sealed.max(solver.hidden.sealed);
    }
    solver.hidden.sealed = sealed;
    mix(solver, parts)
}

/// Applies `then` to each part of a mixture, or else to the spread itself.
pub(super) fn each_part(
    solver: &mut Solver,
    spread: &Spread,
    then: &mut dyn FnMut(&mut Solver, &Spread) -> Result<Spread>,
) -> Result<Spread> {
    match spread {
        Spread::Mixed(mixed) => mix_over(solver, &mixed.parts, then),
        _ => then(solver, spread),
    }
}

/// Applies `then` to each outcome. What is out of reach leads to anything.
pub(super) fn each_outcome(
    solver: &mut Solver,
    spread: &Spread,
    then: &mut dyn FnMut(&mut Solver, &Datum) -> Result<Spread>,
) -> Result<Spread> {
    if let Spread::Sure(datum) = spread {
        return then(solver, datum);
    }
    let cases = cases(solver, spread)?;
    mix_over(solver, &cases, &mut |solver, case| match case {
        Spread::Sure(datum) => then(solver, datum),
        Spread::Rejected(_) => Ok(case.clone()),
        _ => Ok(anything(solver)?),
    })
}

/// Applies `then` to each way for all the spreads to come out, which it finds after `known`.
pub(super) fn each_combination(
    solver: &mut Solver,
    spreads: &[Spread],
    known: &mut Vec<Datum>,
    then: &mut dyn FnMut(&mut Solver, &[Datum]) -> Result<Spread>,
) -> Result<Spread> {
    let before = known.len();
    known.extend(spreads.iter().map_while(Spread::as_sure));
    let result = match &spreads[known.len() - before..] {
        [] => then(solver, known),
        [next, later @ ..] => super::names::check_depth(solver).and_then(|()| {
            solver.rolled_names += 1;
            let result = each_outcome(solver, next, &mut |solver, datum| {
                known.push(datum.clone());
                let result = each_combination(solver, later, known, then);
                known.pop();
                result
            });
            solver.rolled_names -= 1;
            result
        }),
    };
    known.truncate(before);
    result
}

/// An outcome of which nothing is known.
pub(super) fn anything(solver: &Solver) -> Result<Spread> {
    node::unknown(solver.engine, Range::ALL, Growth::UNKNOWN).map(Spread::from)
}

/// The same spread, with a growth that the caller knows for the whole of it.
pub(super) fn growing_as(solver: &mut Solver, spread: Spread, growth: Growth) -> Result<Spread> {
    let (engine, is_rolled) = (solver.engine, |part: &Spread| matches!(part, Spread::Rolled(_)));
    match &spread {
        Spread::Rolled(number) => {
            node::growing_as(engine, number.clone(), growth).map(Spread::from)
        }
        Spread::Mixed(mixed) if spread.parts().any(is_rolled) => {
            let part = |(mass, part): &(Mass, Spread)| {
                Ok((mass.clone(), growing_as(solver, part.clone(), growth.given(mass))?))
            };
            let parts = mixed.parts.iter().map(part).collect::<Result<_>>()?;
            of_parts(solver, parts)
        }
        _ => Ok(spread),
    }
}

/// As [`each_combination`], for a result whose numbers are no larger than those of all the spreads
/// together.
pub(super) fn each_combination_within(
    solver: &mut Solver,
    spreads: &[Spread],
    then: &mut dyn FnMut(&mut Solver, &[Datum]) -> Result<Spread>,
) -> Result<Spread> {
    let result = each_combination(solver, spreads, &mut Vec::new(), then)?;
    if !result.parts().any(|part| matches!(part, Spread::Rolled(number) if number.is_partial())) {
        return Ok(result);
    }
    let growth = spreads.iter().map(Spread::growth).fold(Growth::at_most(0.0), Growth::plus);
    growing_as(solver, result, growth)
}

/// An outcome that is only known to be one of those of `spreads`.
#[inline(never)]
pub(super) fn blurred<'a>(
    solver: &Solver,
    spreads: impl IntoIterator<Item = &'a Spread> + Clone,
) -> Result<Spread> {
    let parts = || spreads.clone().into_iter().flat_map(Spread::parts);
    if let Some(pool) = pools::unlisted::any_pool(solver, parts())? {
        return Ok(pool.spread());
    }
    let rejected = parts().any(|part| matches!(part, Spread::Rejected(_)));
    let range = parts().filter_map(Spread::bounds).map(|it| it.0).reduce(Range::hull);
    let growth = spreads.into_iter().map(Spread::growth).fold(Growth::at_most(0.0), Growth::plus);
    let unknown = range.map(|range| node::unknown(solver.engine, range, growth)).transpose()?;
    Ok(match unknown {
        Some(unknown) if !rejected => unknown.into(),
        unknown => Spread::Rejected(unknown),
    })
}
