//! The most likely totals.

use dashu_base::DivRem;
use dashu_int::UBig;

use super::float::likeliest;
use super::float::series::Series;
use super::moments::moments_of;
use super::pile::{Pile, custom_table, separate_scales};
use crate::answer::Modes;
use crate::context::{Context, Cost, Precision};
use crate::error::{Error, Result};
use crate::sum::plan::query::exact::ExactPlan;
use crate::sum::plan::query::{ModeRoute, is_cheap, mode_routes};
use crate::sum::{Group, Sum};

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
/// assert_eq!(modes.smallest().to_i64(), Some(5));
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

impl Sum {
    /// Every most likely total.
    pub(crate) fn modes(&self, ctx: &Context) -> Result<Modes> {
        self.modes_within(f64::INFINITY, ctx)?.ok_or_else(|| {
            Error::limit(
                "the most likely totals of this roll cannot be told apart within the limits",
            )
            .with_help("ask for its mean or its median, or raise the limits")
        })
    }

    /// `None` if a method would take more than `seconds`.
    pub(super) fn modes_within(&self, seconds: f64, ctx: &Context) -> Result<Option<Modes>> {
        let (pile, grid) = self.pile();
        let is_too_wide = pile.span > i64::MAX.into();
        let places = match pile.modes(seconds, ctx)? {
            Some(Places::Run(first, last)) => {
                return Ok(Some(Modes::spaced(grid.total(first), grid.total(last), self.step())));
            }
            Some(Places::Listed(places)) => places,
            // The places do not fit in a table, though the totals do.
            None if is_too_wide && is_cheap(self.table_cost(true), seconds, ctx) => {
                let modes = self.table(Precision::Exact, ctx)?.modes();
                return Ok(Modes::listed(modes.into_iter().map(Into::into)));
            }
            None => return Ok(None),
        };
        let is_proven = places.len() == 1 || pile.is_exact();
        let modes = Modes::listed(places.into_iter().map(|place| grid.total(place).into()));
        Ok(modes.map(|modes| if is_proven { modes } else { modes.unproven() }))
    }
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

impl Pile {
    fn modes(&self, seconds: f64, ctx: &Context) -> Result<Option<Places>> {
        if let Some(run) = self.modes_in_closed_form()? {
            self.explain(ctx, || "modes by a closed form".into());
            return Ok(Some(run));
        }
        let routes = mode_routes(self, seconds, ctx);
        if routes != [ModeRoute::ExactTable]
            && let Some(places) = self.modes_by_scale(seconds, ctx)?
        {
            return Ok(Some(places));
        }
        for route in routes {
            if let Some(places) = self.modes_by(route, seconds, ctx)? {
                return Ok(Some(Places::Listed(places)));
            }
        }
        Ok(None)
    }

    fn modes_in_closed_form(&self) -> Result<Option<Places>> {
        let dice = || self.groups.iter().map(|group| &group.die);
        if dice().all(|die| die.step == 1 && custom_table(die).is_none()) {
            let inset = fair_inset(self.span, dice().map(|die| die.span()).max().unwrap_or(0));
            return Ok(Some(Places::Run(inset, self.span - inset)));
        }
        // No total is likelier than one face of a fair die, and it is that likely just if every
        // roll of the others leaves a face to make it.
        if let Some((sides, others)) = self.without_widest().filter(|(s, others)| others.span < *s)
        {
            return Ok(Some(Places::Run(others.span, sides - 1)));
        }
        // Successes: the binomial peaks at `⌊(n + 1) p⌋`, and one lower too if that is whole.
        let [Group { count, die }] = &self.groups[..] else { return Ok(None) };
        let Some(table) = custom_table(die).filter(|table| table.is_exact() && die.span() == 1)
        else {
            return Ok(None);
        };
        let ways = table.rows::<UBig>()?.next_back().unwrap_or_default().1;
        let (peak, excess) = (ways * (u128::from(*count) + 1)).div_rem(table.whole::<UBig>()?);
        let peak = i128::try_from(peak).map_err(|_| Error::overflow())?;
        Ok(Some(Places::Run(peak - i128::from(excess.is_zero()), peak)))
    }

    /// Each total is made in one way from a coarse and a fine one, so their modes combine.
    fn modes_by_scale(&self, seconds: f64, ctx: &Context) -> Result<Option<Places>> {
        let Some([coarse, fine]) = separate_scales(&self.groups) else { return Ok(None) };
        let (fine, fine_grid) = Self::on_grid(fine, 0);
        let (coarse, coarse_grid) = Self::on_grid(coarse, 0);
        let (Some(coarse), Some(fine)) = (coarse.modes(seconds, ctx)?, fine.modes(seconds, ctx)?)
        else {
            return Ok(None);
        };
        let ties = coarse.len() as f64 * fine.len() as f64;
        if !is_cheap(Cost::new(30.0 * ties, 96.0 * ties), seconds, ctx) {
            return Ok(None);
        }
        let fine: Vec<_> =
            fine.into_list().into_iter().map(|place| fine_grid.wide_total(place)).collect();
        let coarse = coarse.into_list().into_iter().map(|place| coarse_grid.wide_total(place));
        Ok(Some(Places::Listed(coarse.flat_map(|a| fine.iter().map(move |b| a + b)).collect())))
    }

    pub(super) fn modes_by(
        &self,
        route: ModeRoute,
        seconds: f64,
        ctx: &Context,
    ) -> Result<Option<Vec<i128>>> {
        let of_table = |exact: bool| -> Result<Vec<_>> {
            Ok(self.table(exact, ctx)?.modes().into_iter().map(i128::from).collect())
        };
        let (candidates, name) = match route {
            ModeRoute::ExactTable => {
                self.explain(ctx, || {
                    "modes from the exact table, as the dice are not all fair".into()
                });
                return of_table(true).map(Some);
            }
            ModeRoute::FloatTable => (Some(of_table(false)?), "the float table"),
            ModeRoute::Search(microseconds) => {
                let mean = i128::try_from(moments_of(&self.groups, ctx)?.0.round()).unwrap_or(0);
                let series =
                    Series { target: mean.clamp(0, self.span), ..self.series(ctx)?.clone() };
                (likeliest(&series, 1e3 * microseconds as f64, ctx)?, "a search")
            }
        };
        let Some(candidates) = candidates else { return Ok(None) };
        let modes = self.likeliest_of(candidates, seconds, ctx)?;
        if modes.is_some() {
            self.explain(ctx, || {
                format!("modes by {name} whose error bounds rule out all other totals")
            });
        }
        Ok(modes)
    }

    /// Decides between totals that floats cannot tell apart.
    fn likeliest_of(
        &self,
        candidates: Vec<i128>,
        seconds: f64,
        ctx: &Context,
    ) -> Result<Option<Vec<i128>>> {
        let is_settled = match candidates[..] {
            [_] => true,
            [first, second] if first + second == self.span => self.is_symmetric()?,
            _ => false,
        };
        // Dice in floats have no exact answer to appeal to.
        if is_settled || !self.is_exact() {
            return Ok(Some(candidates));
        }
        let plan = |place: i128| ExactPlan::new(self.between(place, place), ctx);
        let Some(&first) = candidates.first() else { return Ok(None) };
        let one = plan(first)?.cost;
        let all = Cost { seconds: one.seconds * candidates.len() as f64, ..one };
        if !is_cheap(all, seconds.min(self.table_cost(true).seconds), ctx) {
            return Ok(None);
        }
        let whole = self.whole(ctx)?;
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
}
