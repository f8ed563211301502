//! What the float methods cost, in nanoseconds, and which cuts suit a series.

use crate::sum::query::float::series::{Dice, Face, Faces, Series};
use crate::sum::query::float::{Classes, Cut, MOST_POLES, Peel, Role, Tilted, role};
use crate::sum::query::{common_multiple, wide_gcd};

/// The trapezoid rule is always preferred to a cut when it takes no longer than this.
pub(crate) const LEAST_PATIENCE: f64 = 4e5;

/// Terms further than this many deviations from the largest, either way, are rarely needed.
const DEVIATIONS: f64 = 10.0;

/// One pass over a series.
pub(crate) fn visit(series: &Series) -> f64 {
    300.0 + 100.0 * series.size() as f64
}

/// One node of the trapezoid rule, in plain doubles.
pub(crate) fn node(series: &Series) -> f64 {
    let squarings: u32 = series.dice.iter().map(|dice| dice.count.max(1).ilog2()).sum();
    150.0 + 10.0 * series.size() as f64 + 3.0 * f64::from(squarings)
}

/// One node in double-doubles; few need them.
pub(crate) fn fine_node(series: &Series) -> f64 {
    25.0 * node(series) - 3000.0
}

/// Bounding one arc of the circle takes as long as this many nodes.
pub(crate) const ARC_IN_NODES: u64 = 4;

/// A smooth sum needs some hundred arcs and nodes, and no cut would help it however long they
/// take. The more kinds of dice there are, the more cuts it takes to get anywhere.
pub(crate) fn most_nodes(series: &Series, patience: f64) -> u64 {
    ((patience / node(series)) as u64).max(800 + 300 * series.dice.len().min(50) as u64)
}

/// A cut into this many terms cannot take less.
pub(crate) fn least_work(terms: f64) -> f64 {
    3000.0 * terms
}

pub(crate) fn shared_patience(patience: f64, terms: f64) -> f64 {
    (patience / terms).max(LEAST_PATIENCE)
}

/// The cuts worth trying where the trapezoid rule is slow, best first, each with about how many
/// terms it has. The widest die is nearly always the cause, so cuts that leave it whole come late.
pub(crate) fn cuts(series: &Series, theta: f64) -> Vec<(f64, Cut)> {
    const MOST_CUTS: usize = 3;
    const MOST_SPLIT_GROUPS: usize = 4;
    let mut order: Vec<_> = series.dice.iter().enumerate().collect();
    order.sort_by_key(|(_, dice)| std::cmp::Reverse(dice.width()));
    let Some(&(_, widest)) = order.first() else { return Vec::new() };

    let mut cuts = Vec::new();
    let mut offer = |terms: f64, cuts_widest: bool, cut: Cut| {
        cuts.push((terms * if cuts_widest { 1.0 } else { 30.0 }, terms, cut));
    };
    for peel in peels(series, widest) {
        // Poles with a step come to nothing unless the other dice are smooth.
        let doubt = if peel.pole_step == series.pole_step { 1.0 } else { 20.0 };
        offer(doubt * peel_terms(series, peel), peel.length(widest).is_some(), Cut::Peel(peel));
    }
    let steps = sieve_steps(order.iter().map(|entry| entry.1));
    for step in steps.into_iter().filter(|_| series.pole_step == 1) {
        let terms = sieve_terms(series, step, theta);
        offer(terms, role(widest, step) != Role::Fine, Cut::Sieve { step });
    }
    let weighted = order.iter().filter_map(|&(group, dice)| match &dice.faces {
        Faces::Weighted(faces) => Some((group, dice, faces)),
        Faces::Even(_) => None,
    });
    for (group, dice, faces) in weighted.take(MOST_SPLIT_GROUPS) {
        let (_, chances) = Tilted::weighted(faces, theta * dice.step as f64);
        for classes in
            [Some(widest_gap(faces)), heavy_lattice(faces, &chances)].into_iter().flatten()
        {
            let terms = split_terms(series, dice, faces, &chances, classes);
            // A step that is sieved out is gone, but a split die may need splitting again.
            offer(2.0 * terms, dice.width() == widest.width(), Cut::Split { group, classes });
        }
    }
    cuts.sort_by(|a, b| a.0.total_cmp(&b.0));
    cuts.into_iter().take(MOST_CUTS).map(|(_, terms, cut)| (terms, cut)).collect()
}

/// The even dice within a small factor of the widest: those that suit the poles as they are, and
/// all of them, with poles of a larger step.
fn peels(series: &Series, widest: &Dice) -> Vec<Peel> {
    let any = Peel { least_width: widest.width() / 8, pole_step: series.pole_step };
    let suited =
        series.dice.iter().filter(|dice| any.length(dice).is_some()).map(Dice::width).max();
    let plain = suited.map(|width| Peel { least_width: width / 4, ..any });
    let mut peels: Vec<_> =
        plain.filter(|peel| peel.least_width >= peel.pole_step - 1).into_iter().collect();

    let least_width = widest.width() / 4;
    let wide = || {
        let even = series.dice.iter().filter(|dice| matches!(dice.faces, Faces::Even(_)));
        even.filter(move |dice| dice.width() >= least_width)
    };
    let poles = series.poles + wide().map(|dice| dice.count).sum::<u128>();
    let step = wide().try_fold(series.pole_step, |step, dice| common_multiple(step, dice.step));
    let step =
        step.filter(|&step| series.pole_step < step && step < least_width && poles <= MOST_POLES);
    peels.extend(step.map(|pole_step| Peel { least_width, pole_step }));
    peels
}

fn peel_terms(series: &Series, peel: Peel) -> f64 {
    let terms =
        |dice: &Dice| Some(dice.count.min(series.target as u128 / peel.length(dice)?) as f64 + 1.0);
    series.dice.iter().filter_map(terms).product()
}

/// The largest steps, their common divisors, and the common multiples of the widest dice's.
fn sieve_steps<'a>(widest_first: impl Iterator<Item = &'a Dice> + Clone) -> Vec<u128> {
    const FEW: usize = 6;
    let mut own: Vec<_> = widest_first.clone().map(|dice| dice.step).collect();
    own.sort_by(|a, b| b.cmp(a));
    own.dedup();
    let mut steps: Vec<_> = own.iter().take(FEW).copied().collect();
    steps.extend(own.iter().scan(0, |divisor, &step| {
        *divisor = wide_gcd(*divisor, step);
        Some(*divisor)
    }));
    steps.extend(widest_first.clone().take(FEW).scan(1u128, |multiple, dice| {
        *multiple = common_multiple(*multiple, dice.step)?;
        Some(*multiple)
    }));
    steps.sort();
    steps.dedup();
    steps.retain(|&step| {
        step > 1 && widest_first.clone().any(|dice| role(dice, step) != Role::Fine)
    });
    steps
}

fn sieve_terms(series: &Series, step: u128, theta: f64) -> f64 {
    let (size, poles) = (step as f64, series.poles as f64);
    // The span and the variance of each part.
    let (mut coarse, mut fine) = ([0.0; 2], [poles * size, poles * size * size / 12.0]);
    let mut ways = 1.0;
    for dice in &series.dice {
        let count = dice.count as f64;
        let own = [count * dice.width() as f64, dice.tilted(theta).variance];
        let (to_coarse, to_fine) = match role(dice, step) {
            Role::Coarse => (own, [0.0; 2]),
            Role::Fine => ([0.0; 2], own),
            Role::Both { left, .. } => {
                ways *= if left == 0 { 1.0 } else { count + 1.0 };
                (own, [count * size, count * size * size / 12.0])
            }
        };
        for i in 0..2 {
            coarse[i] += to_coarse[i];
            fine[i] += to_fine[i];
        }
    }
    let extent = |[span, variance]: [f64; 2]| span.min(2.0 * DEVIATIONS * variance.sqrt());
    let coarse = if series.poles == 0 { extent(coarse) } else { series.target as f64 };
    ways * (extent(fine).min(coarse) / size + 1.0)
}

/// Of the gaps at least half as wide as the widest, the one nearest the middle face.
fn widest_gap(faces: &[Face]) -> Classes {
    let gap = |at: usize| faces[at].place - faces[at - 1].place;
    let widest = (1..faces.len()).map(gap).max().unwrap_or(0);
    let wide = (1..faces.len()).filter(|&at| 2 * gap(at) > widest);
    Classes::Above(faces[wide.min_by_key(|at| at.abs_diff(faces.len() / 2)).unwrap_or(1) - 1].place)
}

/// The faces on the coarser grid that the likeliest few share, if they do.
fn heavy_lattice(faces: &[Face], chances: &[f64]) -> Option<Classes> {
    let mut ranked: Vec<_> = faces.iter().map(|face| face.place).zip(chances).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(a.1));
    let place = ranked.first()?.0;
    let moduli = ranked[1..].iter().scan(0, |modulus, face| {
        *modulus = wide_gcd(*modulus, face.0.abs_diff(place));
        Some(*modulus)
    });
    let modulus = moduli.take_while(|&modulus| modulus > 1).last()?;
    Some(Classes::Congruent { place, modulus })
}

fn split_terms(
    series: &Series,
    dice: &Dice,
    faces: &[Face],
    chances: &[f64],
    classes: Classes,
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
    let (count, step) = (dice.count as f64, dice.step as f64);
    let by_chance = 2.0 * DEVIATIONS * (count * sums[0][0] * sums[1][0]).sqrt();
    // Each die that changes class moves the total, and only the other dice can make up for that.
    let within: f64 = sums.iter().map(|[mass, first, second]| second - first * first / mass).sum();
    let others = series.dice.iter().filter(|other| !std::ptr::eq(*other, dice));
    let variance = others.map(|other| other.tilted(0.0).variance).sum::<f64>()
        + count * within.max(0.0) * step * step;
    let move_size = origins[1] as f64 + sums[1][1] / sums[1][0] - sums[0][1] / sums[0][0];
    let by_room = 2.0 * DEVIATIONS * variance.sqrt() / (move_size.abs() * step);
    by_chance.min(count).min(if series.poles <= 1 { by_room } else { f64::INFINITY }) + 1.0
}
