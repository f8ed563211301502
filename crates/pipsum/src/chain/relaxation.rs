//! Sweeps in plain doubles over the states of one group: `x_i = Σ (gain + weight x_to)` where chance
//! moves, and the best of those terms where a player does.
//!
//! A *hub* is a state that is read before the sweep has come to it, so the hubs alone carry one sweep
//! into the next. Beside each value goes its slope along the hubs' last change. Once that accounts for
//! the new change, one step goes to where all later changes would lead. With one hub this is Newton's
//! method, and with many it is Aitken's.

use super::rows::{Rows, lengthen, make_room};
use crate::context::{Context, Reservation};
use crate::error::Result;

/// A group that play does not leave within about this many sweeps is not solved here, since each
/// would add to the error.
const LONGEST_STAY: f64 = 200.0;

const MOST_SWEEPS: u32 = 400;

/// Progress is judged once in this many sweeps.
const SWEEPS_PER_CHECK: u32 = 8;

/// A hub whose value is 0 counts as this large.
const LEAST_SIZE: f64 = 1e-250;

#[derive(Clone, Copy)]
pub(super) struct Term {
    /// The number of states stands for any outside the group.
    to: u32,
    pub(super) gain: f64,
    weight: f64,
    /// At least its chance, and the size of its weight.
    stay: f32,
}

impl Term {
    #[inline]
    pub(super) fn new(to: u32, chance: f64, scale: f64, gain: f64) -> Self {
        // One part in ten million makes up for the rounding.
        let stay =
            (1.000_000_1 * chance * if scale.abs() > 1.0 { scale.abs() } else { 1.0 }) as f32;
        Self { to, gain: chance * gain, weight: chance * scale, stay }
    }
}

#[derive(Clone, Copy)]
struct Hub {
    place: usize,
    /// Before the last sweep.
    value: f64,
    slope: f64,
    /// What its changes are a share of.
    size: f64,
}

pub(super) struct Relaxation {
    pub(super) rows: Rows<Term>,
    /// By state: 1 or -1 for a choice of the highest or the lowest, and 0 for chance.
    signs: Vec<f64>,
    /// By state, its value and its slope. The last are those of the outside, and stay 0.
    values: Vec<[f64; 2]>,
    is_hub: Vec<bool>,
    hubs: Vec<Hub>,
    memory: Reservation,
}

impl Relaxation {
    pub(super) fn new(ctx: &Context) -> Result<Self> {
        let (signs, values, is_hub, hubs) = Default::default();
        let (rows, memory) = (Rows::with_room(0, 0, ctx)?, ctx.reserve(0)?);
        Ok(Self { rows, signs, values, is_hub, hubs, memory })
    }

    /// Makes way for a group of this many states.
    pub(super) fn clear(&mut self, states: usize) -> Result<()> {
        self.rows.clear();
        self.signs.clear();
        self.values.clear();
        self.is_hub.clear();
        self.hubs.clear();
        make_room(&mut self.signs, states, &mut self.memory)?;
        lengthen(&mut self.values, states + 1, [0.0; 2], &mut self.memory)?;
        lengthen(&mut self.is_hub, states + 1, false, &mut self.memory)?;
        // The outside is never listed as one.
        self.is_hub[states] = true;
        Ok(())
    }

    /// Adds the next state.
    #[inline]
    pub(super) fn add(
        &mut self,
        sign: f64,
        terms: impl ExactSizeIterator<Item = Term>,
    ) -> Result<()> {
        let own = self.signs.len();
        self.signs.push(sign);
        self.rows.push_row(terms)?;
        for place in self.rows[own].iter().map(|term| term.to as usize) {
            if !self.is_hub[place] && place >= own {
                self.is_hub[place] = true;
                make_room(&mut self.hubs, 1, &mut self.memory)?;
                self.hubs.push(Hub { place, value: 0.0, slope: 0.0, size: 0.0 });
            }
        }
        Ok(())
    }

    pub(super) fn hub_count(&self) -> usize {
        self.hubs.len()
    }

    pub(super) fn has_choices(&self) -> bool {
        self.signs.iter().any(|&sign| sign != 0.0)
    }

    pub(super) fn value(&self, place: usize) -> f64 {
        self.values[place][0]
    }

    /// The index of a choice's first best term.
    pub(super) fn pick(&self, place: usize) -> u32 {
        let worth = |term: &Term| self.signs[place] * worth(term, &self.values)[0];
        let terms = (0..).zip(self.rows[place].iter().map(worth));
        terms.fold((0, f64::MIN), |best, own| if own.1 > best.1 { own } else { best }).0
    }

    fn sweep(&mut self, ctx: &Context) -> Result<()> {
        let Self { rows, signs, values, hubs, .. } = self;
        hubs.iter_mut().for_each(|hub| [hub.value, hub.slope] = values[hub.place]);
        for (place, (terms, &sign)) in rows.iter().zip(&*signs).enumerate() {
            let terms = terms.iter().map(|term| worth(term, values));
            values[place] = if sign == 0.0 {
                // The first moves lead to the states that were worked out last.
                terms.rfold([0.0; 2], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
            } else {
                let better = |best: [f64; 2], own: [f64; 2]| {
                    if sign * own[0] > sign * best[0] { own } else { best }
                };
                terms.reduce(better).unwrap_or([f64::NAN; 2])
            };
        }
        ctx.tick(2 * rows.items().len() as u64 + 4 * signs.len() as u64)
    }

    /// Sweeps from `start` until no hub changes by more than `precision` times its size, which is
    /// the largest of its value, its size in an earlier call, and `least_size`. Gives up once the
    /// changes shrink by less than `slowest` a sweep.
    pub(super) fn settle(
        &mut self,
        start: f64,
        (precision, least_size): (f64, f64),
        slowest: f64,
        ctx: &Context,
    ) -> Result<bool> {
        self.hubs.iter().for_each(|hub| self.values[hub.place] = [start, 1.0]);
        let mut last_checked = f64::INFINITY;
        for sweep in 1..=MOST_SWEEPS {
            self.sweep(ctx)?;
            let size = |hub: &Hub, value: f64| value.abs().max(hub.size).max(least_size);
            // Sums of products of the changes `c`, of the slopes `d`, and of what those lost, `e`.
            let ([mut cc, mut ce, mut ee, mut dd], mut is_settled) = ([0.0; 4], true);
            for hub in &self.hubs {
                let [value, slope] = self.values[hub.place];
                let (c, d, e) = (value - hub.value, hub.slope, hub.slope - slope);
                [cc, ce, ee, dd] = [cc + c * c, ce + c * e, ee + e * e, dd + d * d];
                is_settled &= c.abs() <= precision * size(hub, value);
            }
            if is_settled {
                self.hubs.iter_mut().for_each(|hub| hub.size = size(hub, hub.value));
                return Ok(true);
            } else if sweep % SWEEPS_PER_CHECK == 0 {
                let most = last_checked * slowest.powi(2 * SWEEPS_PER_CHECK as i32);
                if !cc.is_finite() || cc > most {
                    break;
                }
                last_checked = cc;
            }
            // `x + α d` stays as it is if `c = α e`.
            let fits = ce * ce > 0.9999 * cc * ee && ee * LONGEST_STAY * LONGEST_STAY > dd;
            let step = if fits { ce / ee } else { 0.0 };
            for hub in &self.hubs {
                let [value, slope] = self.values[hub.place];
                self.values[hub.place] = [value + step * slope, value - hub.value];
            }
        }
        Ok(false)
    }

    /// Whether play soon leaves the group however it picks among the terms that are within `slack`
    /// of the best, by state. That makes the values the only ones that fit, and bounds their error: if
    /// `n` sweeps shrink the hubs' sizes by `ρ`, it is about `n / (1 - ρ)` times the last change.
    pub(super) fn is_left(&mut self, slack: impl Fn(usize) -> f64, ctx: &Context) -> Result<bool> {
        for (place, sign) in self.signs.iter_mut().enumerate() {
            let (span, best) = (self.rows.span(place), self.values[place][0]);
            for term in &mut self.rows.items_mut()[span] {
                let is_worse =
                    *sign != 0.0 && (worth(term, &self.values)[0] - best).abs() > slack(place);
                (term.gain, term.weight) = (0.0, if is_worse { 0.0 } else { term.stay.into() });
            }
            *sign = sign.abs();
        }
        let size = |hub: &Hub| hub.size.max(LEAST_SIZE);
        self.hubs.iter().for_each(|hub| self.values[hub.place] = [size(hub), 0.0]);
        for sweeps in 1..LONGEST_STAY as u32 {
            self.sweep(ctx)?;
            let most = 1.0 - f64::from(sweeps) / LONGEST_STAY;
            if self.hubs.iter().all(|hub| self.values[hub.place][0] <= most * size(hub)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

#[inline(always)]
fn worth(term: &Term, values: &[[f64; 2]]) -> [f64; 2] {
    let [value, slope] = values[term.to as usize];
    [term.gain + term.weight * value, term.weight * slope]
}
