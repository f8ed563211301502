//! The most likely totals.

use dashu_base::DivRem;
use dashu_int::UBig;

use super::CHEAP_TABLE;
use crate::context::{Context, Cost, Precision};
use crate::error::{Error, Result};
use crate::sum::costs::is_cheap;
use crate::sum::exact::ExactPlan;
use crate::sum::float::likeliest;
use crate::sum::float::series::PowerSeries;
use crate::sum::moments::moments_of;
use crate::sum::pile::{Pile, separate_scales};
use crate::sum::{DiceGroup, Sum};
use crate::table::Modes;

/// A search that has not settled in this many seconds faces a flat top, and never will.
const LONGEST_SEARCH: f64 = 5.0;
/// The float table may leave ties open, so it is tried only if this many times quicker.
const FLOAT_TABLE_SAVING: f64 = 4.0;

/// The most likely totals of fair dice with these numbers of faces, each numbered from 1.
///
/// It takes one pass and builds no table, whatever the sizes.
///
/// # Errors
///
/// If the list is empty, a die has no faces, or the highest total does not fit in an `i64`.
///
/// ```
/// let modes = pipsum::modes_of_faces(&[3, 2, 3])?;
/// assert_eq!(modes.smallest(), 5);
/// # Ok::<(), pipsum::Error>(())
/// ```
pub fn modes_of_faces(faces: &[u64]) -> Result<Modes> {
    let (mut highest, mut largest, mut smallest) = (0u128, 0, u64::MAX);
    for &sides in faces {
        highest += u128::from(sides);
        (largest, smallest) = (largest.max(sides), smallest.min(sides));
    }
    if faces.is_empty() {
        return Err(Error::input("there are no dice in the list")
            .with_help("give the number of faces of each die, like 3 2 3"));
    }
    if smallest == 0 {
        return Err(Error::input("a die needs at least one face"));
    }
    let highest = i64::try_from(highest).map_err(|_| Error::overflow())?;
    let lowest = faces.len() as i64;
    let inset = fair_inset((highest - lowest).into(), largest - 1) as i64;
    Ok(Modes::spaced(lowest + inset, highest - inset, 1))
}

/// For fair dice of one step, how far from either end of their `span` the ties stop.
fn fair_inset(span: i128, widest: u64) -> i128 {
    (span / 2).min(span - i128::from(widest))
}

/// `None` if a method would take more than `seconds`.
pub(super) fn within(sum: &Sum, seconds: f64, ctx: &Context) -> Result<Option<Modes>> {
    let (pile, grid) = Pile::of(sum);
    let is_too_wide = pile.span > i64::MAX.into();
    let places = match places_of_modes(&pile, seconds, ctx)? {
        Some(Places::Run(first, last)) => {
            return Ok(Some(Modes::spaced(grid.total(first), grid.total(last), sum.step())));
        }
        Some(Places::Listed(places)) => places,
        // The places do not fit in a table, though the totals do.
        None if is_too_wide && is_cheap(sum.table_cost(true), seconds, ctx) => {
            let modes = sum.table(Precision::Exact, ctx)?.modes();
            return Ok(Modes::listed(modes.into_iter().map(Into::into)));
        }
        None => return Ok(None),
    };
    let is_proven = places.len() == 1 || pile.is_exact();
    let modes = Modes::listed(places.into_iter().map(|place| grid.total(place).into()));
    Ok(modes.map(|modes| if is_proven { modes } else { modes.unproven() }))
}

/// The modes of a pile.
#[derive(Debug)]
enum Places {
    Run(i128, i128),
    Listed(Vec<i128>),
}

impl Places {
    fn len(&self) -> u128 {
        match self {
            Self::Run(first, last) => (last - first + 1) as u128,
            Self::Listed(places) => places.len() as u128,
        }
    }

    fn into_list(self) -> Vec<i128> {
        match self {
            Self::Run(first, last) => (first..=last).collect(),
            Self::Listed(places) => places,
        }
    }
}

/// The steps to try, in order, for the modes of a sum that has no closed form for them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ModeRoute {
    ExactTable,
    /// Narrows them down by branch and bound, for at most this many microseconds.
    Search(u64),
    /// Narrows them down to the rows that are within rounding of the highest.
    FloatTable,
}

fn mode_routes(pile: &Pile, seconds: f64, ctx: &Context) -> Vec<ModeRoute> {
    let (exact, float) = (pile.table_cost(true), pile.table_cost(false));
    if is_cheap(exact, CHEAP_TABLE, ctx) {
        return vec![ModeRoute::ExactTable];
    }
    let search = exact.seconds.min(float.seconds).min(seconds).clamp(CHEAP_TABLE, LONGEST_SEARCH);
    let tables = [(ModeRoute::FloatTable, float), (ModeRoute::ExactTable, exact)];
    let tables = tables.into_iter().filter(|(route, cost)| {
        is_cheap(*cost, seconds, ctx)
            && (*route == ModeRoute::ExactTable
                || cost.seconds < exact.seconds / FLOAT_TABLE_SAVING
                || !ctx.fits(exact))
    });
    [ModeRoute::Search((search * 1e6) as u64)]
        .into_iter()
        .chain(tables.map(|(route, _)| route))
        .collect()
}

fn places_of_modes(pile: &Pile, seconds: f64, ctx: &Context) -> Result<Option<Places>> {
    if let Some(run) = modes_in_closed_form(pile)? {
        pile.explain(ctx, || "modes by a closed form".into());
        return Ok(Some(run));
    }
    let routes = mode_routes(pile, seconds, ctx);
    if routes != [ModeRoute::ExactTable]
        && let Some(places) = modes_by_scale(pile, seconds, ctx)?
    {
        return Ok(Some(places));
    }
    for route in routes {
        if let Some(places) = modes_by(pile, route, seconds, ctx)? {
            return Ok(Some(Places::Listed(places)));
        }
    }
    Ok(None)
}

fn modes_in_closed_form(pile: &Pile) -> Result<Option<Places>> {
    let dice = || pile.groups.iter().map(|group| &group.die);
    if dice().all(|die| die.step == 1 && die.is_fair()) {
        let inset = fair_inset(pile.span, dice().map(|die| die.span()).max().unwrap_or(0));
        return Ok(Some(Places::Run(inset, pile.span - inset)));
    }
    // No total is likelier than one face of a fair die, and it is that likely just if every
    // roll of the others leaves a face to make it.
    if let Some((sides, others)) = pile.without_widest().filter(|(s, others)| others.span < *s) {
        return Ok(Some(Places::Run(others.span, sides - 1)));
    }
    // Successes: the binomial peaks at `⌊(n + 1) p⌋`, and one lower too if that is whole.
    let [DiceGroup { count, die }] = &pile.groups[..] else { return Ok(None) };
    let Some(table) = die.listed().filter(|table| table.is_exact() && die.span() == 1) else {
        return Ok(None);
    };
    let ways = table.rows::<UBig>()?.next_back().unwrap_or_default().1;
    let (peak, excess) = (ways * (u128::from(*count) + 1)).div_rem(table.whole::<UBig>()?);
    let peak = i128::try_from(peak).map_err(|_| Error::overflow())?;
    Ok(Some(Places::Run(peak - i128::from(excess.is_zero()), peak)))
}

/// Each total is made in one way from a coarse and a fine one, so their modes combine.
fn modes_by_scale(pile: &Pile, seconds: f64, ctx: &Context) -> Result<Option<Places>> {
    let Some([coarse, fine]) = separate_scales(&pile.groups) else { return Ok(None) };
    let (fine, fine_grid) = Pile::on_grid(fine, 0);
    let (coarse, coarse_grid) = Pile::on_grid(coarse, 0);
    let (Some(coarse), Some(fine)) =
        (places_of_modes(&coarse, seconds, ctx)?, places_of_modes(&fine, seconds, ctx)?)
    else {
        return Ok(None);
    };
    let ties = coarse.len() as f64 * fine.len() as f64;
    if !is_cheap(Cost::new(30.0 * ties, 96.0 * ties), seconds, ctx) {
        return Ok(None);
    }
    ctx.tick((30.0 * ties) as u64)?;
    let fine: Vec<_> =
        fine.into_list().into_iter().map(|place| fine_grid.wide_total(place)).collect();
    let coarse = coarse.into_list().into_iter().map(|place| coarse_grid.wide_total(place));
    Ok(Some(Places::Listed(coarse.flat_map(|a| fine.iter().map(move |b| a + b)).collect())))
}

pub(super) fn modes_by(
    pile: &Pile,
    route: ModeRoute,
    seconds: f64,
    ctx: &Context,
) -> Result<Option<Vec<i128>>> {
    let of_table = |exact: bool| -> Result<Vec<_>> {
        let table = pile.table(exact, ctx)?;
        ctx.tick(10 * table.len() as u64)?;
        Ok(table.modes().into_iter().map(i128::from).collect())
    };
    let (candidates, name) = match route {
        ModeRoute::ExactTable => {
            pile.explain(ctx, || "modes from the exact table, as the dice are not all fair".into());
            return of_table(true).map(Some);
        }
        ModeRoute::FloatTable => (Some(of_table(false)?), "the float table"),
        ModeRoute::Search(microseconds) => {
            let mean = i128::try_from(moments_of(&pile.groups, ctx)?.0.round()).unwrap_or(0);
            let series =
                PowerSeries { target: mean.clamp(0, pile.span), ..pile.series(ctx)?.clone() };
            (likeliest(&series, 1e3 * microseconds as f64, ctx)?, "a search")
        }
    };
    let Some(candidates) = candidates else { return Ok(None) };
    let modes = likeliest_of(pile, candidates, seconds, ctx)?;
    if modes.is_some() {
        pile.explain(ctx, || {
            format!("modes by {name} whose error bounds rule out all other totals")
        });
    }
    Ok(modes)
}

/// Decides between totals that floats cannot tell apart.
fn likeliest_of(
    pile: &Pile,
    candidates: Vec<i128>,
    seconds: f64,
    ctx: &Context,
) -> Result<Option<Vec<i128>>> {
    let is_settled = match candidates[..] {
        [_] => true,
        [first, second] if first + second == pile.span => pile.is_symmetric()?,
        _ => false,
    };
    // Dice in floats have no exact answer to appeal to.
    if is_settled || !pile.is_exact() {
        return Ok(Some(candidates));
    }
    let plan = |place: i128| ExactPlan::new(pile.between(place, place), ctx);
    let Some(&first) = candidates.first() else { return Ok(None) };
    let one = plan(first)?.cost;
    let all = Cost { seconds: one.seconds * candidates.len() as f64, ..one };
    if !is_cheap(all, seconds.min(pile.table_cost(true).seconds), ctx) {
        return Ok(None);
    }
    let whole = pile.whole(ctx)?;
    let (mut most, mut modes) = (UBig::ZERO, Vec::new());
    for place in candidates {
        let ways = plan(place)?.ways(&whole, ctx)?;
        if ways > most {
            (most, modes) = (ways, vec![place]);
        } else if ways == most {
            modes.push(place);
        }
    }
    Ok(Some(modes))
}
