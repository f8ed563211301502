//! The first whole number at which something is reached, for quantiles and extremes.

use crate::error::Result;

/// What a search learns at one place.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Probe {
    pub(crate) reaches: bool,
    /// How far from the goal it is, on a scale that is nearly linear in the place; NaN if unknown.
    pub(crate) distance: f64,
}

impl From<bool> for Probe {
    fn from(reaches: bool) -> Self {
        Self { reaches, distance: f64::NAN }
    }
}

/// The first place that reaches a goal, as all later ones then must. It is not reached at `before`
/// and is at `after`; a missing one is sought in doubling strides. `None` if a probe gives up.
pub(crate) fn first_reached(
    before: Option<i128>,
    after: Option<i128>,
    mut probe: impl FnMut(i128) -> Result<Option<Probe>>,
) -> Result<Option<i128>> {
    let (mut ends, mut distances) = ([before, after], [f64::NAN; 2]);
    let (mut stride, mut last_side, mut widths) = (4, None, [i128::MAX; 3]);
    loop {
        let place = match ends {
            [Some(before), Some(after)] if after - before <= 1 => return Ok(Some(after)),
            [Some(before), Some(after)] => {
                // False position, Illinois style; but halve if three steps have not done as much.
                let (width, share) = (after - before, distances[0] / (distances[0] + distances[1]));
                let is_steered = share.is_finite() && width <= widths[0] / 2;
                let step = if is_steered { (share * width as f64) as i128 } else { width / 2 };
                widths = [widths[1], widths[2], width];
                before + step.clamp(1, width - 1)
            }
            [Some(before), None] => before + stride,
            [None, Some(after)] => after - stride,
            [None, None] => 0,
        };
        stride = (2 * stride).min(1 << 64);
        let Some(Probe { reaches, distance }) = probe(place)? else { return Ok(None) };
        let side = usize::from(reaches);
        if last_side.replace(side) == Some(side) {
            distances[1 - side] /= 2.0;
        }
        (ends[side], distances[side]) = (Some(place), distance);
    }
}
