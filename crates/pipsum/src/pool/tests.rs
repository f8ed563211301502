//! Every pool method against plain enumeration.

use dashu_int::UBig;
use proptest::collection::vec;
use proptest::prelude::*;

use super::rank_sum::{Kernel, RankedPool};
use super::*;
use crate::context::{Context, Precision};
use crate::error::ErrorKind;
use crate::number::Float;
use crate::table::Table;
use crate::table::testing::{
    Plain, assert_close, assert_exact, plain_add, plain_die, seeded, table_of,
};

type Groups = Vec<(u64, Vec<i64>)>;

/// Scores every ordered roll, sorted from highest to lowest.
fn enumerate(groups: &Groups, score: impl Fn(&[i64]) -> i64) -> Plain {
    let mut rolls = vec![Vec::new()];
    for (count, faces) in groups {
        for _ in 0..*count {
            let longer =
                |roll: &Vec<i64>| faces.iter().map(|&f| [roll, &[f][..]].concat()).collect();
            rolls = rolls.iter().flat_map::<Vec<_>, _>(longer).collect();
        }
    }
    rolls.iter_mut().for_each(|roll| roll.sort_by(|a, b| b.cmp(a)));
    plain_die(rolls.iter().map(|roll| score(roll)))
}

fn weighted(roll: &[i64], multipliers: &[i64]) -> i64 {
    roll.iter().zip(multipliers).map(|(face, multiplier)| face * multiplier).sum()
}

fn runs(multipliers: &[i64]) -> Vec<RankRun> {
    multipliers.iter().map(|&multiplier| RankRun { len: 1, multiplier }).collect()
}

fn keep(from_top: bool, kept: u64, dice: u64) -> [RankRun; 2] {
    let skipped = if from_top { 0 } else { dice - kept };
    [RankRun { len: skipped, multiplier: 0 }, RankRun { len: kept, multiplier: 1 }]
}

fn tables(groups: &Groups) -> Vec<(u64, Table)> {
    groups.iter().map(|(count, faces)| (*count, table_of(&plain_die(faces.clone())))).collect()
}

fn borrowed(tables: &[(u64, Table)]) -> Vec<(u64, &Table)> {
    tables.iter().map(|(count, table)| (*count, table)).collect()
}

fn small_pools() -> impl Strategy<Value = Groups> {
    let faces = prop_oneof![
        (1..5i64).prop_map(|sides| (1..=sides).collect()),
        vec(-3..5i64, 1..5),
        vec(prop_oneof![Just(0), Just(7), Just(1_000_000_007)], 1..4),
    ];
    vec((1..3u64, faces), 1..4)
}

/// Runs each method that applies, in counts and in floats, and returns how many did.
fn check_methods(tables: &[(u64, Table)], runs: &[RankRun], wanted: &Table) -> usize {
    let ctx = Context::new();
    let size = tables.iter().map(|(count, _)| count).sum();
    let problem =
        RankedPool::new(borrowed(tables), Ranks::new(runs.iter().copied(), size)).unwrap();
    let applies = |&method: &Kernel| problem.cost(method, true).seconds.is_finite();
    let check = |method| {
        let solve = |exact| problem.solve(method, exact, &ctx).unwrap();
        assert_eq!(solve(true).reduced(&ctx).unwrap(), wanted.reduced(&ctx).unwrap(), "{method:?}");
        assert_close(&solve(false), wanted, 1e-13);
    };
    Kernel::ALL.into_iter().filter(applies).map(check).count()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_multipliers_match_enumeration(groups in small_pools(), by in vec(-2..3i64, 0..7)) {
        let (ctx, tables) = (Context::new(), tables(&groups));
        let plain = enumerate(&groups, |roll| weighted(roll, &by));
        let table = |precision| rank_sum(&borrowed(&tables), &runs(&by), precision, &ctx).unwrap();
        assert_exact(&table(Precision::Exact), &plain);
        assert_close(&table(Precision::Float), &table_of(&plain), 1e-13);
    }

    #[test]
    fn every_method_keeps_the_best(groups in small_pools(), kept in 1..5u64, top: bool) {
        let dice: u64 = groups.iter().map(|(count, _)| count).sum();
        if kept < dice {
            let first = if top { 0 } else { dice - kept } as usize;
            let plain = enumerate(&groups, |roll| roll[first..][..kept as usize].iter().sum());
            assert!(check_methods(&tables(&groups), &keep(top, kept, dice), &table_of(&plain)) > 1);
        }
    }

    #[test]
    fn both_methods_keep_the_middle(faces in vec(-2..5i64, 1..5), dropped in [1..3u64, 1..3u64], kept in 1..4u64) {
        let groups = vec![(dropped[0] + kept + dropped[1], faces)];
        let plain = enumerate(&groups, |roll| roll[dropped[0] as usize..][..kept as usize].iter().sum());
        let runs = keep(false, kept, dropped[0] + kept);
        assert_eq!(check_methods(&tables(&groups), &runs, &table_of(&plain)), 2);
    }

    #[test]
    fn a_ceiling_changes_no_row_below_it(groups in small_pools(), by in vec(0..3i64, 1..7), last in -5..15i64) {
        let (ctx, counts) = (Context::new(), tables(&groups));
        let floats: Vec<_> = counts.iter().map(|(n, die)| (*n, die.to_float(&ctx).unwrap())).collect();
        let table = |dice, last| {
            rank_sum_up_to(&borrowed(dice), &runs(&by), last, Precision::Auto, &ctx).unwrap()
        };
        let below = |table: &Table| table.window(None, Some(last));
        let above = |table: &Table| table.chance_between(Some(last + 1), None, &ctx).unwrap().to_f64();
        let (whole, in_floats) = (table(&counts, None), table(&floats, Some(last)));
        assert_eq!(below(&table(&counts, Some(last))), below(&whole));
        assert_close(&below(&in_floats), &below(&whole), 1e-13);
        assert!((above(&in_floats) - above(&whole)).abs() <= 1e-13 * above(&whole));
    }

    #[test]
    fn matches_match_enumeration(groups in small_pools()) {
        let (ctx, tables) = (Context::new(), tables(&groups));
        let pairs = |roll: &[i64]| roll.chunk_by(|a, b| a == b).filter(|same| same.len() > 1).count();
        let plain = enumerate(&groups, |roll| pairs(roll) as i64);
        assert_exact(&matches(&borrowed(&tables), Precision::Exact, &ctx).unwrap(), &plain);
    }

    #[test]
    fn draws_match_enumeration(
        deck in prop_oneof![
            vec((-4..9i64, 1..4u64), 1..5),
            (1..12i64).prop_map(|top| (1..=top).rev().map(|worth| (worth, 1)).collect()),
        ],
        by in prop_oneof![vec(0..2i64, 0..9), vec(Just(1), 0..12)],
    ) {
        let cards: Vec<i64> = deck.iter().flat_map(|&(worth, n)| vec![worth; n as usize]).collect();
        let by = &by[..by.len().min(cards.len())];
        let hands = (0u32..1 << cards.len()).filter(|hand| hand.count_ones() as usize == by.len());
        let plain = plain_die(hands.map(|hand| {
            let held = (0..cards.len()).filter(|at| hand >> at & 1 == 1).map(|at| cards[at]);
            weighted(&held.collect::<Vec<_>>(), by)
        }));
        let deck: Vec<_> = deck.iter().map(|&(worth, copies)| Cards { worth, copies }).collect();
        let (ranks, ctx) = (Ranks::new(runs(by), by.len() as u64), Context::new());
        assert_exact(&draw(&deck, &ranks, Precision::Exact, &ctx).unwrap(), &plain);
    }
}

#[test]
fn the_methods_agree_on_counts_of_many_limbs() {
    let ctx = Context::new();
    for (dice, sides, kept) in [(24, 6, 11), (25, 6, 24), (60, 7, 13), (90, 6, 70), (150, 5, 8)] {
        let tables = tables(&vec![(dice, (1..=sides).collect())]);
        for top in [true, false] {
            let runs = keep(top, kept, dice);
            let wanted = rank_sum(&borrowed(&tables), &runs, Precision::Exact, &ctx).unwrap();
            assert_eq!(check_methods(&tables, &runs, &wanted), 3);
        }
    }
}

#[test]
fn a_rare_face_among_a_billion_dice_keeps_its_digits() {
    let (ctx, dice, rare) = (Context::new(), 1_000_000_000, 1.234_567e-9_f64);
    let rows = [(0, rare), (1, 0.3), (2, 0.7 - rare)].map(|(face, it)| (face, Float::new(it)));
    let die = Table::from_rows(rows.into(), Float::ONE, &ctx).unwrap();
    let never = (dice as f64 * (-rare).ln_1p()).exp();
    let once = never * dice as f64 * rare / (1.0 - rare);
    // The lowest die, and the second lowest, are all but certainly 1 if they are not 0.
    for (above, wanted) in [(dice - 1, never), (dice - 2, never + once)] {
        let runs = [RankRun { len: above, multiplier: 0 }, RankRun { len: 1, multiplier: 1 }];
        let problem = RankedPool::new(vec![(dice, &die)], Ranks::new(runs, dice)).unwrap();
        let applies = |&method: &Kernel| problem.cost(method, false).seconds < 1.0;
        for method in Kernel::ALL.into_iter().filter(applies) {
            let table = problem.solve(method, false, &ctx).unwrap();
            let one = table.chance_between(Some(1), Some(1), &ctx).unwrap().to_f64();
            assert!((one / wanted - 1.0).abs() < 1e-13, "{method:?}: {one} against {wanted}");
        }
    }
}

#[test]
fn a_billion_dice_keep_their_digits_in_floats() {
    let (ctx, d6, dice) = (Context::new(), table_of(&plain_die(1..=6)), 1_000_000_000);
    let table = rank_sum(&[(dice, &d6)], &keep(true, 2, dice), Precision::Auto, &ctx).unwrap();
    // A total of 11 needs exactly one six, and all but certainly brings a five.
    let one_six = Float::new(1e9) * Float::new(5.0).pow(dice - 1) / Float::new(6.0).pow(dice);
    let eleven = table.chance_between(Some(11), Some(11), &ctx).unwrap().value();
    assert!(((eleven / one_six).to_f64() - 1.0).abs() < 1e-13);
    let refusal = rank_sum(&[(dice, &d6)], &keep(true, dice / 2, dice), Precision::Auto, &ctx);
    assert_eq!(refusal.unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn chains_match_repeated_convolution() {
    let (ctx, count) = (Context::new(), |n: u8| UBig::from(n));
    let steps = vec![(2, count(1)), (3, count(2))];
    let chains = Chains { starts: 3, stop: count(4), steps: steps.clone(), leaps: count(1) };
    let step = Table::from_rows(steps, count(8), &ctx).unwrap();
    let mut ends = vec![(count(1), Table::from_rows(vec![(0, count(4))], count(8), &ctx).unwrap())];
    for length in 0..20 {
        ends.push((count(1), ends[length].1.add(&step, &ctx).unwrap()));
    }
    let (weights, tables): (_, Vec<_>) = ends.into_iter().unzip();
    let one =
        Table::mix(crate::number::Proportions::Counts(weights, count(1)), &tables, &ctx).unwrap();
    let wanted = one.add(&one, &ctx).unwrap().add(&one, &ctx).unwrap().window(None, Some(40));
    let (exact, _) = chains.table(40, Precision::Exact, &ctx).unwrap();
    assert_eq!(exact.reduced(&ctx).unwrap(), wanted.reduced(&ctx).unwrap());
    assert_close(&chains.table(40, Precision::Float, &ctx).unwrap().0, &wanted, 1e-14);

    let sixes = Chains { starts: 1, stop: count(5), steps: vec![(6, count(1))], leaps: count(0) };
    let rest = sixes.table(600, Precision::Float, &ctx).unwrap().1.unwrap();
    assert!(((rest * Float::new(6.0).pow(101)).to_f64() - 1.0).abs() < 1e-13);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_rolled_count_matches_a_sum_for_each_count(
        counts in vec(0..12i64, 3..20),
        faces in vec(0..5i64, 2..5),
        shift in -3..2i64,
        ceiling in prop::option::of(5..20i64),
    ) {
        let (ctx, ceiling) = (Context::new(), ceiling.filter(|_| shift >= 0));
        let counts = plain_die(counts.into_iter().chain([0]));
        let die = plain_die(faces.iter().map(|face| face + shift));
        let (mut wanted, mut sum) = (Plain::new(), plain_die([0]));
        for dice in 0..12 {
            let weight = counts.get(&dice).cloned().unwrap_or_default();
            let weight = weight * UBig::from(faces.len()).pow(12 - dice as usize);
            for (&total, ways) in sum.iter().filter(|_| !weight.is_zero()) {
                *wanted.entry(total.min(ceiling.unwrap_or(total))).or_default() += ways * &weight;
            }
            sum = plain_add(&sum, &die);
        }
        let (counts, die) = (table_of(&counts), table_of(&die));
        let rolled = RolledCount::new(&counts, &die, ceiling);
        prop_assume!(rolled.is_some());
        let rolled = rolled.unwrap();
        for grouping in rolled.groupings() {
            assert_exact(&rolled.sum::<UBig>(grouping, &ctx).unwrap(), &wanted);
            assert_close(&rolled.sum::<Float>(grouping, &ctx).unwrap(), &table_of(&wanted), 1e-13);
        }
    }

    #[test]
    fn dice_rerolled_once_match_every_pair_of_rolls(
        worths in vec(-3..9i64, 1..5),
        kept in vec(0..2i64, 1..5),
        count_matches: bool,
    ) {
        let (ctx, sides) = (Context::new(), worths.len());
        let worths = if count_matches { vec![0; sides] } else { worths };
        let mut rolls = vec![Vec::new()];
        for _ in &kept {
            let longer = |roll: &Vec<usize>| {
                let end = |both: usize| if roll.contains(&(both % sides)) { both / sides } else { both % sides };
                (0..sides * sides).map(|both| [roll, &[end(both)][..]].concat()).collect::<Vec<_>>()
            };
            rolls = rolls.iter().flat_map(longer).collect();
        }
        let wanted = plain_die(rolls.into_iter().map(|mut roll| {
            roll.sort_unstable();
            let pairs = roll.chunk_by(|a, b| a == b).filter(|same| count_matches && same.len() > 1);
            pairs.count() as i64 + weighted(&Vec::from_iter(roll.iter().map(|&face| worths[face])), &kept)
        }));
        let faces: Vec<_> = worths.iter().map(|&worth| Cards { worth, copies: 1 }).collect();
        let ranks = Ranks::new(runs(&kept), kept.len() as u64);
        let table = |precision| unique_once(&faces, &ranks, count_matches, precision, &ctx).unwrap();
        assert_exact(&table(Precision::Exact), &wanted);
        assert_close(&table(Precision::Float), &table_of(&wanted), 1e-13);
    }
}
