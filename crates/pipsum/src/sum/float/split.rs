//! Gappy and lopsided dice: `(A + B)^n = Σ_k C(n, k) A^(n-k) B^k`, for two classes of faces.

use std::collections::BTreeMap;

use super::ball::Ball;
use super::polynomial::{MOST_FACTORS, choose};
use super::series::{PowerSeries, SeriesDice, SeriesFaces, WeightedFace, visit, weight_of};
use super::walk::DEVIATIONS;
use super::{Aim, FINEST, FloatSolver};
use crate::error::Result;
use crate::number::Float;
use crate::sum::wide_gcd;

/// A rule that sorts the faces of a die into two classes, neither empty.
#[derive(Debug, Clone, Copy)]
pub(crate) enum FaceClasses {
    Above(u128),
    Congruent { place: u128, modulus: u128 },
}

impl FaceClasses {
    /// Whether `place` is in the other class than the face 0.
    pub(crate) fn is_second(self, place: u128) -> bool {
        let holds = |at: u128| match self {
            Self::Above(place) => at > place,
            Self::Congruent { place, modulus } => at.abs_diff(place).is_multiple_of(modulus),
        };
        holds(place) != holds(0)
    }
}

impl FloatSolver<'_> {
    pub(super) fn split(
        &mut self,
        series: &PowerSeries,
        group: usize,
        classes: FaceClasses,
        aim: Aim,
    ) -> Result<Option<Ball>> {
        self.note("a sum over how many dice show each class of faces");
        let mut rest = series.clone();
        let SeriesDice { count, step, faces: SeriesFaces::Weighted(faces) } =
            rest.dice.remove(group)
        else {
            return Ok(None);
        };
        let (second, first): (Vec<WeightedFace>, Vec<WeightedFace>) =
            faces.iter().cloned().partition(|face| classes.is_second(face.place));
        let lift = (second[0].place * step) as i128;
        let masses = [weight_of(&first), weight_of(&second)];
        let [first, second] = [first, second].map(|faces| SeriesDice::weighted(count, faces, step));
        let with = |k: i128| {
            let mut term = PowerSeries { target: rest.target - k * lift, ..rest.clone() };
            term.dice.push(SeriesDice { count: count - k as u128, ..first.clone() });
            term.dice.push(SeriesDice { count: k as u128, ..second.clone() });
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
                let faces =
                    (0..).zip(masses).map(|(place, mass)| WeightedFace::new(place, mass)).collect();
                let dice = vec![SeriesDice::weighted(count, faces, 1)];
                let sure = PowerSeries::new(rest.mass(), dice, 1, low - 1);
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
            solver.coefficient(PowerSeries { scale: &rest.scale * &ways, ..with(k) }, aim)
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
        } else if k.min(n - k) <= MOST_FACTORS {
            choose(n, k.min(n - k))
        } else {
            let dice = vec![SeriesDice::even(n, 2, 1)];
            let coins = PowerSeries::new(Ball::ONE, dice, 0, k as i128);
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

/// Of the gaps at least half as wide as the widest, the one nearest the middle face.
pub(super) fn widest_gap(faces: &[WeightedFace]) -> FaceClasses {
    let gap = |at: usize| faces[at].place - faces[at - 1].place;
    let widest = (1..faces.len()).map(gap).max().unwrap_or(0);
    let wide = (1..faces.len()).filter(|&at| 2 * gap(at) > widest);
    FaceClasses::Above(
        faces[wide.min_by_key(|at| at.abs_diff(faces.len() / 2)).unwrap_or(1) - 1].place,
    )
}

/// The faces on the coarser grid that the likeliest few share, if they do.
pub(super) fn heavy_lattice(faces: &[WeightedFace], chances: &[f64]) -> Option<FaceClasses> {
    let mut ranked: Vec<_> = faces.iter().map(|face| face.place).zip(chances).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(a.1));
    let place = ranked.first()?.0;
    let moduli = ranked[1..].iter().scan(0, |modulus, face| {
        *modulus = wide_gcd(*modulus, face.0.abs_diff(place));
        Some(*modulus)
    });
    let modulus = moduli.take_while(|&modulus| modulus > 1).last()?;
    Some(FaceClasses::Congruent { place, modulus })
}

pub(super) fn split_terms(
    series: &PowerSeries,
    group: usize,
    faces: &[WeightedFace],
    chances: &[f64],
    classes: FaceClasses,
) -> f64 {
    // For each class: its chance, and the first two moments of its places.
    let mut sums = [[1e-300, 0.0, 0.0]; 2];
    let origin = |second: bool| faces.iter().find(|face| classes.is_second(face.place) == second);
    let origins = [false, true].map(|second| origin(second).map_or(0, |face| face.place));
    for (face, chance) in faces.iter().zip(chances) {
        let class = usize::from(classes.is_second(face.place));
        let x = (face.place - origins[class]) as f64;
        for (sum, power) in sums[class].iter_mut().zip([1.0, x, x * x]) {
            *sum += chance * power;
        }
    }
    let (count, step) = (series.dice[group].count as f64, series.dice[group].step as f64);
    let by_chance = 2.0 * DEVIATIONS * (count * sums[0][0] * sums[1][0]).sqrt();
    // Each die that changes class moves the total, and only the other dice can make up for that.
    let within: f64 = sums.iter().map(|[mass, first, second]| second - first * first / mass).sum();
    let others = series.dice[..group].iter().chain(&series.dice[group + 1..]);
    let variance = others.map(|other| other.tilted(0.0).variance).sum::<f64>()
        + count * within.max(0.0) * step * step;
    let move_size = origins[1] as f64 + sums[1][1] / sums[1][0] - sums[0][1] / sums[0][0];
    let by_room = 2.0 * DEVIATIONS * variance.sqrt() / (move_size.abs() * step);
    by_chance.min(count).min(if series.poles <= 1 { by_room } else { f64::INFINITY }) + 1.0
}
