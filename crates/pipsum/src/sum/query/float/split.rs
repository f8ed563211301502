//! Gappy and lopsided dice: `(A + B)^n = Σ_k C(n, k) A^(n-k) B^k`, for two classes of faces.

use std::collections::BTreeMap;

use super::polynomial::choose;
use super::series::{Dice, Face, Faces, Series, weight_of};
use super::{Aim, FINEST, Solver};
use crate::error::Result;
use crate::number::Float;
use crate::sum::plan::query::float::visit;
use crate::sum::query::ball::Ball;

/// A rule that sorts the faces of a die into two classes, neither empty.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Classes {
    Above(u128),
    Congruent { place: u128, modulus: u128 },
}

impl Classes {
    /// Whether `place` is in the other class than the face 0.
    pub(crate) fn is_second(self, place: u128) -> bool {
        let holds = |at: u128| match self {
            Self::Above(place) => at > place,
            Self::Congruent { place, modulus } => at.abs_diff(place).is_multiple_of(modulus),
        };
        holds(place) != holds(0)
    }
}

impl Solver<'_> {
    pub(super) fn split(
        &mut self,
        series: &Series,
        group: usize,
        classes: Classes,
        aim: Aim,
    ) -> Result<Option<Ball>> {
        self.note("a sum over how many dice show each class of faces");
        let mut rest = series.clone();
        let Dice { count, step, faces: Faces::Weighted(faces) } = rest.dice.remove(group) else {
            return Ok(None);
        };
        let (second, first): (Vec<Face>, Vec<Face>) =
            faces.iter().cloned().partition(|face| classes.is_second(face.place));
        let lift = (second[0].place * step) as i128;
        let masses = [weight_of(&first), weight_of(&second)];
        let [first, second] = [first, second].map(|faces| Dice::weighted(count, faces, step));
        let with = |k: i128| {
            let mut term = Series { target: rest.target - k * lift, ..rest.clone() };
            term.dice.push(Dice { count: count - k as u128, ..first.clone() });
            term.dice.push(Dice { count: k as u128, ..second.clone() });
            term
        };

        // The dice can reach the target when `k * gain >= lack`.
        let lack = rest.target - with(0).span();
        let gain = lift + second.width() as i128 - first.width() as i128;
        let (mut low, mut high) = (0, (rest.target / lift).min(count as i128));
        let mut sum = Ball::ZERO;
        let is_whole_question = rest.dice.is_empty() && faces.len() == 2;
        if gain > 0
            && (rest.poles == 0 || (rest.poles, rest.pole_step) == (1, 1) && !is_whole_question)
        {
            low = (lack + gain - 1).div_euclid(gain).max(0);
            if rest.poles == 1 {
                // With fewer, every roll counts, which leaves the tail of a die with two faces.
                let faces = (0..).zip(masses).map(|(place, mass)| Face::new(place, mass)).collect();
                let dice = vec![Dice::weighted(count, faces, 1)];
                let sure = Series::new(rest.mass(), dice, 1, low - 1);
                let Some(sure) = self.coefficient(sure, aim.for_term(1.0, &sum))? else {
                    return Ok(None);
                };
                sum = sure;
            }
        } else if rest.poles == 0 && gain < 0 {
            high = high.min((-lack).div_euclid(-gain));
        }

        let ln_bound = |k: i128| ln_choose_bound(count, k as u128) + with(k).ln_bound();
        let mut binomials = BTreeMap::new();
        self.walk((low, high), sum, aim, (ln_bound, 4.0 * visit(series)), |solver, k, aim| {
            let Some(ways) = solver.binomial(count, k as u128, &mut binomials, aim)? else {
                return Ok(None);
            };
            solver.coefficient(Series { scale: &rest.scale * &ways, ..with(k) }, aim)
        })
    }

    /// `C(n, k)`, from a neighbour where one is `known`.
    fn binomial(
        &mut self,
        n: u128,
        k: u128,
        known: &mut BTreeMap<u128, Ball>,
        aim: Aim,
    ) -> Result<Option<Ball>> {
        let ratio = |above: u128, below: u128| &Ball::whole(above) / &Ball::whole(below);
        let ways = if let Some(before) = known.get(&k.wrapping_sub(1)) {
            before * &ratio(n - k + 1, k)
        } else if let Some(after) = known.get(&(k + 1)) {
            after * &ratio(k + 1, n - k)
        } else if k.min(n - k) <= 200 {
            choose(n, k.min(n - k))
        } else {
            let dice = vec![Dice::even(n, 2, 1)];
            let coins = Series::new(Ball::ONE, dice, 0, k as i128);
            let aim = Aim { relative: FINEST, slack: Float::ZERO, ..aim };
            let Some(ways) = self.coefficient(coins, aim)? else { return Ok(None) };
            ways
        };
        // The walk moves outwards, so only the two ends will be asked for.
        known.insert(k, ways.clone());
        if let (3, Some(&middle)) = (known.len(), known.keys().nth(1)) {
            known.remove(&middle);
        }
        Ok(Some(ways))
    }
}

/// `C(n, k) <= (n/k)^k (n/(n-k))^(n-k)`, whose logarithm is concave in `k`.
fn ln_choose_bound(n: u128, k: u128) -> f64 {
    let part = |k: u128| if k == 0 { 0.0 } else { k as f64 * ((n - k) as f64 / k as f64).ln_1p() };
    (part(k) + part(n - k)) * (1.0 + 4e-15)
}
