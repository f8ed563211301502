use super::*;
use crate::context::Precision;
use crate::sum::exact::ExactPlan;
use crate::sum::float::ball::Ball;
use crate::sum::float::{Aim, FINEST, FloatSolver, LEAST_PATIENCE, USUAL, reductions};

/// The error bound must hold, and not only the promised digits.
#[track_caller]
fn assert_encloses(ball: &Ball, wanted: &Fraction, about: &dyn std::fmt::Debug) {
    let miss = ball - &Ball::from(wanted);
    assert!(miss.magnitude() <= miss.error(), "{} is not {wanted}: {about:?}", ball.magnitude());
}

fn aim(relative: f64, patience: f64) -> Aim {
    Aim { relative, slack: Float::ZERO, patience }
}

/// Runs the solver with little patience for the trapezoid rule and with much, and forces each cut.
/// Returns whether the first gave an answer.
fn check_solver(event: Event, wanted: &Fraction) -> bool {
    let ctx = unhurried();
    let series = event.series(&ctx).unwrap();
    let answers = [aim(USUAL, LEAST_PATIENCE), aim(FINEST, 0.0), aim(USUAL, 1e7)].map(|aim| {
        let ball = FloatSolver::new(5e7, &ctx).coefficient(series.clone(), aim).unwrap();
        ball.inspect(|ball| {
            assert_encloses(ball, wanted, &event);
            assert_near(ball.magnitude(), wanted.magnitude(), &event);
        })
    });
    if let Some(series) = series.simplified() {
        for (_, cut) in reductions(&series, -1e-30) {
            let ball = FloatSolver::new(1e7, &ctx).reduce(&series, &cut, aim(USUAL, 0.0)).unwrap();
            ball.inspect(|ball| assert_encloses(ball, wanted, &(&cut, event)));
        }
    }
    answers[0].is_some()
}

#[test]
fn every_cut_agrees_with_plain_convolution() {
    let mut missed = 0;
    for mut draw in draws(200) {
        let (sum, plain) = draw.small_sum();
        let (pile, grid) = Pile::of(&sum);
        let event = draw.event(&pile);
        let wanted = plain_chance(&plain, grid.total(event.low), grid.total(event.high));
        missed += u32::from(!check_solver(event, &wanted));
    }
    assert!(missed <= 3, "{missed} sums needed a second round");
}

#[test]
fn dwarfing_dice_are_found_at_every_scale() {
    let (ctx, mut missed) = (unhurried(), 0);
    for mut draw in draws(100) {
        let pile = Pile::of(&draw.wide_sum()).0;
        let event = draw.event(&pile);
        let plan = ExactPlan::new(event, &ctx).unwrap();
        if plan.cost.seconds < 0.05 {
            missed += u32::from(!check_solver(event, &plan.run(&ctx).unwrap()));
        }
    }
    assert!(missed <= 10, "{missed} sums needed a second round");
}

#[test]
fn many_gappy_dice_agree_with_their_exact_table() {
    let ctx = unhurried();
    for mut draw in draws(16) {
        let dice = sum_of(20 + draw.scale(200), &draw.custom_die(30));
        let pile = Pile::of(&dice.plus(&Sum::uniform(draw.below(3), 0, 5).unwrap()).unwrap()).0;
        let table = pile.table(true, &ctx).unwrap();
        for _ in 0..4 {
            let event = draw.event(&pile);
            let wanted =
                table.chance_between(Some(event.low as i64), Some(event.high as i64), &ctx);
            check_solver(event, wanted.unwrap().fraction().unwrap());
        }
    }
}

fn stepped_dwarfs(draw: &mut RandomDice) -> Sum {
    let sides = draw.scale(1 << 50) as i64;
    let dice = (0..draw.scale(3)).map(|_| Sum::uniform(1, 0, sides)?.scaled(draw.scale(12) as i64));
    Sum::of(dice.collect::<Result<_, _>>().unwrap()).unwrap()
}

#[test]
fn dwarfing_dice_with_steps_agree_with_exact_counts() {
    let ctx = unhurried();
    for mut draw in draws(40) {
        let smooth = match draw.below(2) {
            0 => Sum::uniform(draw.scale(300), 0, draw.scale(12) as i64).unwrap(),
            _ => sum_of(draw.scale(100), &draw.custom_die(12)),
        };
        let pile = Pile::of(&smooth.plus(&stepped_dwarfs(&mut draw)).unwrap()).0;
        let event = draw.event(&pile);
        check_solver(event, &ExactPlan::new(event, &ctx).unwrap().run(&ctx).unwrap());
    }
}

fn float_chance(sum: &Sum, low: Option<i64>, high: Option<i64>) -> Float {
    sum.chance(low, high, Precision::Float, &unhurried()).unwrap().value()
}

#[test]
fn neighbours_among_the_most_coins_have_the_binomial_ratio() {
    for mut draw in draws(60) {
        let count = i64::MAX as u64 >> draw.below(24);
        let ways = if draw.below(2) == 0 { 1 } else { draw.scale(1 << 40) };
        let coins = sum_of(count, &[(0, 1u8.into()), (1, ways.into())].into());
        let heads = draw.place(i128::from(count) - 1) as i64;
        let [this, next] = [heads, heads + 1].map(|k| float_chance(&coins, Some(k), Some(k)));
        let ratio = (count - heads as u64) as f64 / (heads + 1) as f64 * ways as f64;
        assert_near(next / this, Float::new(ratio), &(count, ways, heads));
    }
}

#[test]
fn ranges_of_huge_sums_add_up() {
    for mut draw in draws(60) {
        let smooth = Sum::uniform(draw.scale(1 << 40), 0, draw.scale(1 << 20) as i64).unwrap();
        let other = match draw.below(4) {
            0 => Sum::uniform(draw.scale(4), 0, draw.scale(1 << 58) as i64).unwrap(),
            3 => stepped_dwarfs(&mut draw),
            1 => sum_of(draw.scale(1 << 40), &draw.custom_die(20)),
            _ => Sum::uniform(draw.scale(1 << 30), 0, 1)
                .unwrap()
                .scaled(draw.scale(1 << 28) as i64)
                .unwrap(),
        };
        let pile = Pile::of(&smooth.plus(&other).unwrap()).0;
        let event = draw.event(&pile);
        let cut = event.low + draw.place(event.high - event.low);
        let chance = |low, high| {
            pile.between(low, high)
                .chance(Precision::Float, &unhurried())
                .unwrap_or_else(|e| panic!("{e:?} {low} {high} {:?}", pile.groups))
                .value()
        };
        let parts = chance(event.low, cut) + chance(cut + 1, event.high);
        assert_near(parts, chance(event.low, event.high), &(cut, event));
    }
}

#[test]
fn impossible_totals_of_huge_sums_are_exactly_zero() {
    let at = |sum: &Sum, total| float_chance(sum, Some(total), Some(total));
    let gappy = sum_of(1_000_000_000, &plain_die([0, 3, 5]));
    let possible: Vec<_> = (0..12).filter(|&total| !at(&gappy, total).is_zero()).collect();
    assert_eq!(possible, [0, 3, 5, 6, 8, 9, 10, 11]);

    let coins = sum_of(1_000_000, &plain_die([0, 1000]));
    let mixed = coins.plus(&Sum::uniform(1, 1, 6).unwrap()).unwrap();
    assert!(float_chance(&mixed, Some(500_000_007), Some(500_001_000)).is_zero());
    assert_near(at(&mixed, 500_000_006) * Float::new(6.0), at(&coins, 500_000_000), &"mixed");

    let sparse = sum_of(1_000_000, &plain_die([0, 1, 1_000_000_000]));
    assert!(at(&sparse, 300_000_000_700_001).is_zero());
    assert!(!at(&sparse, 300_000_000_700_000).is_zero());
}
