//! Which reductions suit a series that is too rough for the trapezoid rule.

use super::peel::{Peel, peel_terms, peels};
use super::series::{PowerSeries, SeriesFaces};
use super::sieve::{SieveSide, role, sieve_steps, sieve_terms};
use super::split::{FaceClasses, heavy_lattice, split_terms, widest_gap};
use super::tilt::Tilted;

/// Few series that resist this many reductions yield to the next.
const MOST_REDUCTIONS: usize = 3;
/// Only the widest custom dice are worth costing a split for.
const MOST_SPLIT_GROUPS: usize = 4;
/// A reduction that leaves the widest die whole is ranked as if it had this many times the terms.
const LEAVES_THE_WIDEST: f64 = 30.0;
/// The same for poles with a step, which come to nothing unless the other dice are smooth.
const STEPPED_POLES: f64 = 20.0;

/// A way to turn a coefficient into a sum of simpler ones.
#[derive(Debug, Clone)]
pub(crate) enum Reduction {
    /// Inclusion and exclusion on the widest even dice.
    Peel(Peel),
    /// Separates the multiples of this step from the rest.
    Sieve { step: u128 },
    /// Conditions on how many dice of one group show each of two classes of faces.
    Split { group: usize, classes: FaceClasses },
}

/// The reductions worth trying where the trapezoid rule is slow, best first, each with about how many
/// terms it has. The widest die is nearly always the cause, so reductions that leave it whole come late.
pub(crate) fn reductions(series: &PowerSeries, theta: f64) -> Vec<(f64, Reduction)> {
    let mut order: Vec<_> = series.dice.iter().enumerate().collect();
    order.sort_by_key(|(_, dice)| std::cmp::Reverse(dice.width()));
    let Some(&(_, widest)) = order.first() else { return Vec::new() };

    let mut reductions = Vec::new();
    let mut offer = |terms: f64, breaks_widest: bool, reduction: Reduction| {
        reductions.push((
            terms * if breaks_widest { 1.0 } else { LEAVES_THE_WIDEST },
            terms,
            reduction,
        ));
    };
    for peel in peels(series, widest) {
        let doubt = if peel.pole_step == series.pole_step { 1.0 } else { STEPPED_POLES };
        offer(
            doubt * peel_terms(series, peel),
            peel.length(widest).is_some(),
            Reduction::Peel(peel),
        );
    }
    let steps = sieve_steps(order.iter().map(|entry| entry.1));
    for step in steps.into_iter().filter(|_| series.pole_step == 1) {
        let terms = sieve_terms(series, step, theta);
        offer(terms, role(widest, step) != SieveSide::Fine, Reduction::Sieve { step });
    }
    let weighted = order.iter().filter_map(|&(group, dice)| match &dice.faces {
        SeriesFaces::Weighted(faces) => Some((group, dice, faces)),
        SeriesFaces::Even(_) => None,
    });
    for (group, dice, faces) in weighted.take(MOST_SPLIT_GROUPS) {
        let (_, chances) = Tilted::weighted(faces, theta * dice.step as f64);
        for classes in
            [Some(widest_gap(faces)), heavy_lattice(faces, &chances)].into_iter().flatten()
        {
            let terms = split_terms(series, group, faces, &chances, classes);
            // A step that is sieved out is gone, but a split die may need splitting again.
            offer(2.0 * terms, dice.width() == widest.width(), Reduction::Split { group, classes });
        }
    }
    reductions.sort_by(|a, b| a.0.total_cmp(&b.0));
    reductions
        .into_iter()
        .take(MOST_REDUCTIONS)
        .map(|(_, terms, reduction)| (terms, reduction))
        .collect()
}
