//! Graphs that add and scale.

use std::collections::BTreeMap;

use super::*;
use crate::number::Float;
use crate::quantity::{ChainLength, Interval, Listing, Range, Tail, list, node, peak};

/// The chance of each total by following every path for some steps, and the chance still under way.
fn stepped(states: &[State], steps: usize, engine: Engine) -> (BTreeMap<Total, f64>, f64) {
    let mut under_way = BTreeMap::from([((0, Total::ONE, Total::ZERO), 1.0)]);
    let (mut totals, mut dropped) = (BTreeMap::new(), 0.0);
    for _ in 0..steps {
        for ((state, scale, offset), chance) in std::mem::take(&mut under_way) {
            let State::Chance(moves) = &states[state] else { panic!("a choice is left") };
            if chance < 1e-10 {
                dropped += chance;
                continue;
            }
            for (mass, next) in moves {
                let (target, own_scale, addend) = parts_of(next);
                for (total, share) in list::remembered(engine, addend).unwrap().rows() {
                    let chance = chance * mass.times(&share).to_float().to_f64();
                    let offset = offset.checked_add(total.checked_mul(scale).unwrap()).unwrap();
                    match scale.checked_mul(own_scale).unwrap() {
                        Total::ZERO => *totals.entry(offset).or_default() += chance,
                        scale => *under_way.entry((target, scale, offset)).or_default() += chance,
                    }
                }
            }
        }
    }
    (totals, dropped + under_way.values().sum::<f64>())
}

fn check_moments(states: &[State], value: &Quantity, engine: Engine) {
    let means = true_means(states, 0, engine);
    let squares = gauss(states, 0, |next| {
        let (target, scale, addend) = parts_of(next);
        let (Moments { mean, variance, .. }, scale) = (moments_of(addend, engine), ratio(scale));
        (variance + mean.sqr() + RBig::from(2) * &scale * mean * &means[target], scale.sqr())
    });
    let (ours, variance) = (moments_of(value, engine), &squares[0] - means[0].sqr());
    if engine.precision == Precision::Exact {
        assert!(ours.exact);
        assert_eq!((&ours.mean, &ours.variance), (&means[0], &variance), "{states:?}");
    }
    assert_close(&ours.mean, &means[0]);
    assert_close(&ours.variance, &variance);
    assert!(value.growth().norm(2.0).powi(2) * 1.000_001 >= squares[0].to_f64().value());
}

fn check_listing(listing: &Listing, (truth, slack): &(BTreeMap<Total, f64>, f64), ctx: &Context) {
    let whole = listing.listed_mass(Interval::ALL, ctx).unwrap().plus(&listing.unlisted());
    assert!(whole.is_one() || !whole.is_exact() && (whole.to_float().to_f64() - 1.0).abs() < 1e-13);
    for total in listing.rows().map(|row| row.0).chain(truth.keys().copied()) {
        let odds = listing.odds(Interval::at(total), ctx).unwrap();
        let (least, most) = (odds.sure.to_float(), odds.sure.plus(&odds.slack).to_float());
        let found = truth.get(&total).copied().unwrap_or(0.0);
        assert!(least.to_f64() <= (found + slack) * (1.0 + 1e-12), "{total} is too likely");
        assert!(found <= most.to_f64() * (1.0 + 1e-12), "{total} is too rare");
    }
}

/// Checks random graphs with these scales and addends, and counts the tails of their results.
fn check_random(scales: &[&str], addends: &[(i64, i64)], steps: usize) -> [u32; 4] {
    let (ctx, mut tails) = (Context::new(), [0; 4]);
    let exactly = engine(&ctx, Precision::Exact).with_reach(5);
    let die = |&(low, high)| node::fair_die(exactly, low, high).unwrap();
    let addends: Vec<_> = addends.iter().map(die).collect();
    for (seed, mut random) in seeded(90) {
        let (count, acyclic) = (random.random_range(1..=5), seed % 4 == 0);
        let state = |own: u32| {
            random_moves(&mut random, |random| {
                let addend = addends[random.random_range(0..addends.len())].clone();
                let scale: Total = scales[random.random_range(0..scales.len())].parse().unwrap();
                match random.random_range(if acyclic { own + 1 } else { 0 }..count + count / 2 + 1)
                {
                    target if target < count => through(target, scale, addend),
                    _ => Next::End(Ending::Number(addend)),
                }
            })
        };
        let states: Vec<_> = (0..count).map(state).collect();
        if !always_ends(&states, 0) {
            continue;
        }
        let truth = stepped(&states, steps, exactly);
        for engine in [exactly, Engine { precision: Precision::Float, ..exactly }] {
            let value = quantity(solution(&states, engine), engine);
            check_moments(&states, &value, engine);
            let Range { low, high } = value.range();
            assert!(
                truth.0.keys().all(|&total| value.range().interval().covers(Range::point(total)))
            );
            for end in [low, high].into_iter().flatten().filter(|_| value.is_tight()) {
                assert!(truth.0.contains_key(&end), "seed {seed}: {end} is not possible");
            }
            for reach in [0, 2, 5] {
                let listing = list::of(engine.with_reach(reach), &value).unwrap();
                check_listing(&listing, &truth, &ctx);
                let settled = match value.tail() {
                    Tail::None => value.range(),
                    Tail::Rising => Range::new(low.unwrap(), low.unwrap().floor() + reach as i64),
                    Tail::Falling => Range::new(high.unwrap().ceil() - reach as i64, high.unwrap()),
                    Tail::Vague => continue,
                };
                assert!(listing.leftovers.iter().all(|rest| !settled.interval().meets(rest.range)));
                assert!(engine.precision != Precision::Exact || listing.table.is_exact());
            }
            tails[value.tail() as usize] += 1;
        }
    }
    tails
}

#[test]
fn sums_of_what_is_never_negative_have_exact_rows() {
    let [finite, rising, falling, vague] =
        check_random(&["1"], &[(0, 0), (0, 0), (2, 2), (0, 2)], 40);
    assert!(finite > 20 && rising > 20 && falling + vague == 0);
}

#[test]
fn sums_of_either_sign_agree_with_stepping() {
    let tails = check_random(&["1"], &[(0, 0), (1, 1), (-1, -1), (-3, -2)], 30);
    assert!(tails.iter().all(|&count| count > 2), "{tails:?}");
}

#[test]
fn results_that_are_turned_round_agree_with_stepping() {
    let tails = check_random(&["1", "-1", "-1", "0"], &[(0, 0), (1, 1), (1, 1), (1, 2)], 30);
    assert!(tails[Tail::None as usize] > 20 && tails[Tail::Vague as usize] > 5, "{tails:?}");
}

#[test]
fn results_that_are_scaled_down_agree_with_stepping() {
    let tails = check_random(&["1", "1/2", "-1/2"], &[(0, 0), (1, 1)], 8);
    assert!(tails[Tail::None as usize] > 20 && tails[Tail::Vague as usize] > 20, "{tails:?}");
}

#[test]
fn taking_turns_has_two_outcomes() {
    let ctx = Context::new();
    let states = [weighted([(1, end(1)), (5, through(0, -1, 1))])];
    let found = solution(&states, engine(&ctx, Precision::Auto));
    let part = |count, total: i64| (Mass::of_words(count, 11), Ending::Number(total.into()));
    assert_eq!(found.parts, [part(6, 1), part(5, 0)]);
}

#[test]
fn doubling_has_moments_only_while_they_converge() {
    let ctx = Context::new();
    let engine = engine(&ctx, Precision::Auto);
    let doubling = |stops| {
        quantity(solution(&[weighted([(stops, end(1)), (1, through(0, 2, 0))])], engine), engine)
    };
    for stops in [1, 3] {
        assert!(moments::of(engine, &doubling(stops)).unwrap().is_none());
    }
    let Moments { mean, variance, .. } = moments_of(&doubling(4), engine);
    assert_eq!((mean, variance), (fraction("4/3"), fraction("20/9")));
    let listing = list::of(engine.with_reach(200), &doubling(1)).unwrap();
    let odds = listing.odds(Interval::at(8.into()), &ctx).unwrap();
    assert_eq!((odds.sure, odds.slack), (Mass::of_words(1, 16), Mass::ZERO));
}

#[test]
fn an_endless_addend_is_listed_as_far_as_the_reach() {
    let ctx = Context::new();
    let engine = engine(&ctx, Precision::Exact);
    let chains = |go, stop, step| {
        let [go, stop] = [go, stop].map(|count| Mass::of_words(count, go + stop));
        compound::chains_of(engine, ChainLength { starts: 1, go, stop }, step).unwrap()
    };
    let addend = chains(1, 2, 3.into());
    let states = [weighted([(1, end(0)), (3, through(0, 1, addend.clone()))])];
    let (ours, truth) = (quantity(solution(&states, engine), engine), chains(3, 1, addend));
    for reach in [10, 40] {
        let interval = Interval::between(None, Some(reach.into()));
        let [ours, truth] = [&ours, &truth].map(|value| {
            let listing = list::across(engine, value, interval).unwrap();
            assert!(listing.odds(interval, &ctx).unwrap().slack.is_zero());
            listing.with_rows(listing.window(interval)).rows().collect::<Vec<_>>()
        });
        assert_eq!(ours, truth);
    }
}

#[test]
fn far_and_fractional_steps_are_listed_exactly() {
    let ctx = Context::new();
    let engine = engine(&ctx, Precision::Exact).with_reach(1200);
    let half = Quantity::Fixed("1/2".parse().unwrap());
    let states = [weighted([(20, end(0)), (1, through(0, 1, half)), (1, through(0, 1, 1100))])];
    let listing = list::of(engine, &quantity(solution(&states, engine), engine)).unwrap();
    let odds = listing.odds(Interval::at("1100.5".parse().unwrap()), &ctx).unwrap();
    let step = fraction("1/22");
    let truth = fraction("20/22") * (step.sqr() * RBig::from(2) + step.pow(2201));
    assert_eq!((odds.sure.to_ratio(), odds.slack), (truth, Mass::ZERO));
}

#[test]
fn a_deep_sum_needs_no_stack() {
    const DEPTH: u32 = 20_000;
    let ctx = Context::new();
    let engine = engine(&ctx, Precision::Float);
    let coin = node::fair_die(engine, 0, 1).unwrap();
    let state = |at: u32| {
        let addend = if at.is_multiple_of(500) { coin.clone() } else { 1000.into() };
        weighted([(1, if at == DEPTH { end(0) } else { through(at + 1, 1, addend) })])
    };
    let value = quantity(solution(&(0..=DEPTH).map(state).collect::<Vec<_>>(), engine), engine);
    assert_eq!(value.range(), Range::new(19_960_000, 19_960_040));
    assert_close(&moments_of(&value, engine).variance, &10.into());
    let lowest = list::of(engine, &value).unwrap().rows().next().unwrap().1;
    assert_eq!(lowest.to_float(), Float::new(0.5).pow(40));
}

#[test]
fn a_long_wait_keeps_its_digits_in_floats() {
    let ctx = Context::new();
    let engine = engine(&ctx, Precision::Float);
    let tries = |odds| {
        quantity(solution(&[weighted([(1, end(0)), (odds - 1, through(0, 1, 1))])], engine), engine)
    };
    let odds = 10u64.pow(18);
    let Moments { mean, variance, .. } = moments_of(&tries(odds), engine);
    assert_close(&mean, &(odds - 1).into());
    assert_close(&variance, &(RBig::from(odds) * RBig::from(odds - 1)));
    let (total, ours) =
        list::of(engine.with_reach(50_000), &tries(3)).unwrap().rows().last().unwrap();
    let truth = Float::new(2.0).pow(50_000) / Float::new(3.0).pow(50_001);
    assert!(total == 50_000 && ((ours.to_float() / truth).to_f64() - 1.0).abs() < 1e-13);
}

/// Most of the chance ends slowly from the start, but a little of it ends all at once, much later.
#[test]
fn a_mode_is_named_only_once_no_later_row_can_beat_it() {
    let ctx = Context::new();
    let engine = engine(&ctx, Precision::Auto);
    let states =
        [weighted([(9, to(1)), (1, end(100))]), weighted([(1, end(0)), (999, through(1, 1, 1))])];
    let value = quantity(solution(&states, engine), engine);
    let mode = |reach| peak::reasoned_modes(engine.with_reach(reach), &value).unwrap();
    assert!(mode(96).is_none());
    assert_eq!(mode(192).unwrap().smallest(), 100);
}

#[test]
fn what_may_be_unexplored_is_never_counted_as_a_total() {
    let ctx = Context::new();
    let engine = engine(&ctx, Precision::Auto).with_reach(3);
    let states = [weighted([(1, end(0)), (1, through(0, 1, 1)), (2, to(1))])];
    let Solution { parts, .. } = solution(&states, engine);
    let [(listed, Ending::Number(value)), (rest, Ending::Unexplored)] = &parts[..] else {
        panic!("{parts:?}")
    };
    assert_eq!((listed, rest), (&Mass::of_words(85, 256), &Mass::of_words(171, 256)));
    assert_eq!(value.range(), Range::new(0, 3));
}

#[test]
fn a_limit_that_totals_only_approach_is_no_extreme() {
    let ctx = Context::new();
    let engine = engine(&ctx, Precision::Auto);
    // Halving and adding 2 comes ever closer to 4.
    let halving = weighted([(1, end(0)), (1, through(1, "1/2".parse::<Total>().unwrap(), 2))]);
    for (other, highest) in [(3, None), (4, Some(4.into()))] {
        let states = [weighted([(1, to(1)), (1, end(other))]), halving.clone()];
        let value = quantity(solution(&states, engine), engine);
        assert_eq!(value.is_tight(), highest.is_some());
        assert!(!value.is_endless(crate::model::End::High));
        assert_eq!(value.range(), Range { low: Some(Total::ZERO), high: highest });
    }
}
