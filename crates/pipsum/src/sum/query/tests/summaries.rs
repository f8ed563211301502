use super::*;
use crate::context::Precision;
use crate::number::Total;
use crate::sum::modes_of_faces;
use crate::sum::query::modes::{ModeRoute, modes_by};
use crate::sum::query::rows::RowRoute;
use crate::table::Modes;
use crate::table::testing::{assert_close, assert_exact};

fn plain_modes(plain: &Plain) -> Vec<i64> {
    let top = plain.values().max();
    plain.iter().filter(|row| Some(row.1) == top).map(|row| *row.0).collect()
}

fn listed(modes: &Modes) -> Vec<i64> {
    let whole = |total: &Total| total.to_i64().unwrap();
    modes.totals().flat_map(|range| whole(range.start())..=whole(range.end())).collect()
}

fn fraction(text: &str) -> Fraction {
    text.parse().unwrap()
}

#[test]
fn the_closed_form_for_fair_dice_gives_every_tie() {
    for mut draw in draws(200) {
        let faces: Vec<_> = (0..draw.scale(5)).map(|_| draw.scale(25)).collect();
        let add = |sum, &sides: &u64| plain_add(&sum, &plain_die(1..=sides as i64));
        let plain = faces.iter().fold(plain_die([0]), add);
        assert_eq!(listed(&modes_of_faces(&faces).unwrap()), plain_modes(&plain), "{faces:?}");
    }
    for faces in [&[][..], &[3, 0], &[u64::MAX, u64::MAX], &[1 << 63]] {
        assert!(modes_of_faces(faces).is_err());
    }
}

#[test]
fn every_route_to_the_modes_gives_every_tie() {
    let (ctx, mut searched) = (unhurried(), 0);
    for mut draw in draws(120) {
        let (sum, plain) = draw.small_sum();
        let ((pile, grid), wanted) = (Pile::of(&sum), plain_modes(&plain));
        assert_eq!(listed(&sum.modes(&ctx).unwrap()), wanted, "{sum:?}");
        for route in [ModeRoute::Search(20_000), ModeRoute::FloatTable] {
            if let Some(places) = modes_by(&pile, route, 1.0, &ctx).unwrap() {
                let totals: Vec<_> = places.into_iter().map(|place| grid.total(place)).collect();
                assert_eq!(totals, wanted, "{route:?} {sum:?}");
                searched += u32::from(route != ModeRoute::FloatTable);
            }
        }
    }
    assert!(searched >= 20, "the search settled only {searched}");
}

#[test]
fn a_huge_custom_sum_has_its_median_and_mode() {
    let ctx = unhurried();
    // A skewed sum peaks `κ₃ / 2σ²` below its mean, which for these dice is just over 1.
    let stats =
        sum_of(1_000_000_000, &plain_die([0, 0, 1, 1, 2, 5])).stats(Precision::Auto, &ctx).unwrap();
    assert_eq!(
        (stats.mode, stats.median),
        (Some(1_499_999_999.into()), Some(1_500_000_000.into()))
    );

    let mixed =
        sum_of(1_000_000_000, &plain_die([0, 1000])).plus(&Sum::uniform(1, 1, 3).unwrap()).unwrap();
    assert_eq!(listed(&mixed.modes(&ctx).unwrap()), [1, 2, 3].map(|face| 500_000_000_000 + face));
    assert_eq!(mixed.stats(Precision::Auto, &ctx).unwrap().median, Some(500_000_000_002.into()));
}

#[test]
fn thresholds_on_and_beside_a_step_are_decided_exactly() {
    let ctx = unhurried();
    for mut draw in draws(120) {
        let (sum, plain) = draw.small_sum();
        let totals: Vec<_> = plain.keys().copied().collect();
        let at = draw.place(totals.len() as i128 - 1) as usize;
        let beyond = |level: &Fraction| {
            Fraction::from_ratio(level.to_ratio() + fraction("1e-4000").to_ratio())
                .min(Fraction::ONE)
        };
        let level = plain_chance(&plain, i64::MIN, totals[at]);
        let found = sum.threshold(false, &level, Precision::Exact, &ctx).unwrap().unwrap();
        assert_eq!((found.0, found.1.fraction()), (totals[at], Some(&level)));
        let next = sum.threshold(false, &beyond(&level), Precision::Float, &ctx).unwrap().unwrap();
        assert_eq!(next.0, totals[(at + 1).min(totals.len() - 1)]);

        let level = plain_chance(&plain, totals[at], i64::MAX);
        assert_eq!(
            sum.threshold(true, &level, Precision::Auto, &ctx).unwrap().unwrap().0,
            totals[at]
        );
        let next = sum.threshold(true, &beyond(&level), Precision::Auto, &ctx).unwrap().unwrap();
        assert_eq!(next.0, totals[at.saturating_sub(1)]);

        let half = fraction("1/2");
        let median = totals.iter().find(|&&total| plain_chance(&plain, i64::MIN, total) >= half);
        assert_eq!(
            sum.stats(Precision::Auto, &ctx).unwrap().median,
            median.map(|&total| total.into())
        );
    }
}

#[test]
fn thresholds_of_wide_sums_land_on_the_step() {
    let ctx = unhurried();
    for mut draw in draws(15) {
        let sum = Sum::uniform(30 + draw.scale(100), 0, draw.scale(1 << 50) as i64).unwrap();
        let total = draw.place(sum.max().into()) as i64;
        let level = sum.chance(None, Some(total), Precision::Exact, &ctx).unwrap();
        assert_eq!(
            sum.threshold(false, level.fraction().unwrap(), Precision::Float, &ctx)
                .unwrap()
                .unwrap()
                .0,
            total
        );
    }
}

#[test]
fn a_far_tail_decides_a_threshold_on_the_slope_of_a_dwarfing_die() {
    let sum = Sum::of(vec![
        Sum::uniform(1, 1, 4_000_000_000).unwrap(),
        Sum::uniform(1_000_000_000, 1, 6).unwrap(),
    ]);
    let quantile = |level| {
        sum.as_ref().unwrap().threshold(false, &fraction(level), Precision::Auto, &unhurried())
    };
    // The small dice spill over the nearer end of the large one.
    assert_eq!(quantile("1/4").unwrap().unwrap().0, 4_500_000_000);
    assert_eq!(quantile("3/4").unwrap().unwrap().0, 6_500_000_001);
    assert_eq!(quantile("0").unwrap().unwrap().0, 1_000_000_001);
    assert_eq!(quantile("1").unwrap().unwrap().0, 10_000_000_000);
}

#[test]
fn every_route_to_some_rows_gives_those_of_the_table() {
    let ctx = unhurried();
    for mut draw in draws(60) {
        let (sum, plain) = draw.small_sum();
        let (pile, grid) = Pile::of(&sum);
        let low = draw.place(pile.span);
        let event = pile.between(low, low + i128::from(draw.scale(60)));
        let (from, to) = (Some(grid.total(event.low)), Some(grid.total(event.high)));
        let wanted = table_of(&plain).window(from, to);
        assert_close(&event.rows(RowRoute::EachFloat, grid, &ctx).unwrap(), &wanted, 3e-13);
        let chosen = sum.table_between(from, to, Precision::Exact, &ctx).unwrap();
        assert_eq!(chosen.reduced(&ctx).unwrap(), wanted.reduced(&ctx).unwrap());
        let [up, down] = [false, true].map(|downwards| RowRoute::Recurrence { downwards });
        for route in [up, down, RowRoute::EachExact] {
            let rows = event.rows(route, grid, &ctx).unwrap();
            assert_eq!(rows.reduced(&ctx).unwrap(), wanted.reduced(&ctx).unwrap(), "{route:?}");
        }
        assert_exact(&sum.table_between(None, None, Precision::Exact, &ctx).unwrap(), &plain);
    }
}

#[test]
fn rows_of_a_huge_sum_agree_with_single_chances() {
    let (ctx, sum) = (unhurried(), sum_of(1_000_000, &plain_die([0, 0, 1, 1, 2, 5])));
    for from in [0, 1_000_000, 1_498_000, 4_996_500] {
        let rows =
            sum.table_between(Some(from), Some(from + 3500), Precision::Float, &ctx).unwrap();
        let whole = sum.chance(Some(from), Some(from + 3500), Precision::Float, &ctx).unwrap();
        assert_near(rows.chance_between(None, None, &ctx).unwrap().value(), whole.value(), &from);
        for (total, chance) in rows.rows::<Float>().unwrap().step_by(100) {
            let single = sum.chance(Some(total), Some(total), Precision::Float, &ctx).unwrap();
            assert_near(chance, single.value(), &total);
        }
    }
}

#[test]
fn moments_and_comparisons_agree_with_plain_convolution() {
    let ctx = unhurried();
    for mut draw in draws(40) {
        let (sum, plain) = draw.small_sum();
        let stats = sum.stats(Precision::Exact, &ctx).unwrap();
        assert_eq!(Some((stats.mean, stats.variance)), table_of(&plain).moments(&ctx).unwrap());

        let die = draw.custom_die(200);
        let versus = sum.versus(&sum_of(1, &die), Precision::Exact, &ctx).unwrap();
        let lead = plain_add(&plain, &die.into_iter().map(|(face, ways)| (-face, ways)).collect());
        let wanted =
            [(1, i64::MAX), (0, 0), (i64::MIN, -1)].map(|(a, b)| plain_chance(&lead, a, b));
        assert_eq!(
            [versus.win, versus.tie, versus.lose].map(|p| p.fraction().cloned().unwrap()),
            wanted
        );
    }
}

#[test]
fn a_difference_may_pass_64_bits() {
    let die = Sum::uniform(1, -i64::MAX, i64::MAX).unwrap();
    let versus = die.versus(&die, Precision::Exact, &unhurried()).unwrap();
    assert_eq!(versus.tie.fraction(), Some(&Fraction::new(1, u64::MAX.into())));
    assert_eq!(versus.win, versus.lose);
}
