use std::collections::BTreeSet;

use super::*;
use crate::context::Precision;
use crate::error::ErrorKind;
use crate::sum::exact::plan::{Considered, names, options};
use crate::sum::exact::{CountMethod, ExactPlan, NumberSystem, PrimePower, SignedCounts};

/// Every method that is quick enough for each count of the terms, rotated so that all get a turn.
fn method_lists(terms: &SignedCounts, arithmetic: NumberSystem) -> Vec<Vec<CountMethod>> {
    let quick = |count| {
        options(count, arithmetic, Considered::All)
            .into_iter()
            .filter(|option| option.1.seconds < 3e-3)
    };
    let each: Vec<Vec<_>> = terms.counts.iter().map(|count| quick(count.0).collect()).collect();
    let turns = if each.iter().any(Vec::is_empty) {
        0
    } else {
        each.iter().map(Vec::len).max().unwrap_or(1)
    };
    (0..turns)
        .map(|turn| each.iter().map(|all| all[turn % all.len()].0.clone()).collect())
        .collect()
}

/// Checks every method against `wanted` ways, and returns the names of those it ran.
fn check_methods(event: Event, wanted: &UBig, prime: u64, digits: u32) -> BTreeSet<String> {
    let (ctx, mut seen) = (unhurried(), BTreeSet::new());
    let (terms, whole) = (SignedCounts::of(event, &ctx).unwrap(), event.pile.whole(&ctx).unwrap());
    for methods in method_lists(&terms, NumberSystem::Whole) {
        assert_eq!(&terms.ways(&methods, &whole, &ctx).unwrap(), wanted, "{methods:?} {event:?}");
        seen.insert(names(&methods[..methods.len().min(1)]));
    }
    let modulus = prime.checked_pow(digits).unwrap_or(prime);
    let ring = PrimePower { prime, modulus };
    for methods in method_lists(&terms, NumberSystem::Modulo(ring)) {
        let ways = terms.residue(&methods, event.pile, &ring, &ctx).unwrap();
        assert_eq!(ways, wanted % modulus, "{ring:?} {methods:?} {event:?}");
        seen.insert(names(&methods[..methods.len().min(1)]));
    }
    seen
}

const PRIMES: [u64; 8] = [2, 3, 5, 7, 101, 998_244_353, (1 << 32) + 15, u64::MAX - 58];

#[test]
fn every_method_agrees_with_plain_convolution() {
    let (ctx, mut seen) = (unhurried(), BTreeSet::new());
    for mut draw in draws(250) {
        let (sum, plain) = draw.small_sum();
        let (pile, grid) = Pile::of(&sum);
        let event = draw.event(&pile);
        let (low, high) = (grid.total(event.low), grid.total(event.high));
        let wanted = plain_chance(&plain, low, high);
        let chance = sum.chance(Some(low), Some(high), Precision::Exact, &ctx).unwrap();
        assert_eq!(chance.fraction(), Some(&wanted), "{event:?}");

        let ways = wanted.numerator().0 * pile.whole(&ctx).unwrap() / wanted.denominator().0;
        let prime = PRIMES[draw.below(8) as usize];
        seen.extend(check_methods(event, &ways, prime, draw.scale(4) as u32));
        match sum.chance_modulo(Some(low), Some(high), prime, &ctx) {
            Ok(residue) => {
                assert!(residue < prime && wanted.denominator().0 % prime != 0);
                assert_eq!(wanted.denominator().0 * residue % prime, wanted.numerator().0 % prime);
            }
            Err(error) => {
                assert_eq!((error.kind(), wanted.denominator().0 % prime), (ErrorKind::Input, 0))
            }
        }
    }
    assert_eq!(seen.len(), 11, "{seen:?}");
}

#[test]
fn methods_agree_on_dice_of_very_different_sizes() {
    let ctx = unhurried();
    for mut draw in draws(60) {
        let pile = Pile::of(&draw.wide_sum()).0;
        let event = draw.event(&pile);
        let plan = ExactPlan::new(event, &ctx).unwrap();
        if plan.cost.seconds < 0.02 {
            let ways = plan.ways(&pile.whole(&ctx).unwrap(), &ctx).unwrap();
            check_methods(event, &ways, PRIMES[draw.below(8) as usize], 1);
        }
    }
}

#[test]
fn methods_agree_on_many_small_dice() {
    let ctx = unhurried();
    for mut draw in draws(60) {
        let pile =
            Pile::of(&Sum::uniform(20 + draw.scale(700), 0, draw.scale(30) as i64).unwrap()).0;
        let event = draw.event(&pile);
        let table = pile.table(true, &ctx).unwrap();
        let positions = table.positions(Some(event.low as i64), Some(event.high as i64));
        let ways = table.count_of(positions, &ctx).unwrap();
        check_methods(event, &ways, PRIMES[draw.below(8) as usize], draw.scale(3) as u32);
    }
}

#[test]
fn a_prime_that_cancels_from_the_denominator_gets_its_answer() {
    let (ctx, dice) = (unhurried(), Sum::uniform(1_000_000_001, 1, 6).unwrap());
    assert_eq!(dice.chance_modulo(None, Some(3_500_000_003), 3, &ctx).unwrap(), 2);
    for modulus in [0, 1, 2, 91] {
        let error = dice.chance_modulo(None, Some(3_500_000_003), modulus, &ctx).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Input);
    }
}

#[test]
fn what_is_out_of_reach_is_refused_with_floats_proposed() {
    let (ctx, dice) = (unhurried(), Sum::uniform(1 << 40, 1, 6).unwrap());
    let error = dice.chance(Some(3 << 40), None, Precision::Exact, &ctx).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.help().unwrap().contains("floating point"));
}
