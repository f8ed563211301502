use proptest::prelude::*;

use super::{Recurrence, fair, methods};
use crate::context::{Context, Precision};
use crate::error::ErrorKind;
use crate::sum::Sum;
use crate::table::testing::*;

type DiceList = Vec<(u64, Vec<i64>)>;

fn sum_of(dice: &DiceList) -> Sum {
    let group = |(count, faces): &(u64, Vec<i64>)| {
        Sum::custom(*count, &table_of(&plain_die(faces.iter().copied())), &Context::new()).unwrap()
    };
    Sum::of(dice.iter().map(group).collect()).unwrap()
}

fn fair(count: u64, sides: i64) -> (u64, Vec<i64>) {
    (count, (1..=sides).collect())
}

/// Runs every method that applies, not only the cheapest, against adding one die at a time.
fn check_every_method(dice: &DiceList) {
    let (ctx, sum) = (Context::new(), sum_of(dice));
    let each_die = dice
        .iter()
        .flat_map(|(count, faces)| (0..*count).map(|_| plain_die(faces.iter().copied())));
    let wanted = each_die.fold(plain_die([0]), |sum, die| plain_add(&sum, &die));
    assert!(sum.row_bound() >= wanted.len() as u64);
    for exact in [true, false] {
        let methods = methods(&sum, exact);
        let affordable: Vec<_> = methods.iter().filter(|(_, cost)| cost.seconds < 0.05).collect();
        assert!(!affordable.is_empty());
        for (method, _) in affordable {
            let table = method.build(&sum, exact, &ctx).unwrap();
            assert_eq!(table.is_exact(), exact, "{method}");
            if exact {
                assert_exact(&table, &wanted)
            } else {
                assert_close(&table, &table_of(&wanted), 1e-13)
            }
        }
    }
}

#[test]
fn identical_fair_dice_match_enumeration() {
    for sides in 1..=13 {
        for count in (0..=9).chain([25, 64, 65]) {
            check_every_method(&vec![fair(count, sides)]);
        }
    }
}

fn die() -> impl Strategy<Value = Vec<i64>> {
    let step = prop::sample::select(vec![1, 1, 1, 1, -1, 2, 3, 1000]);
    let faces = prop_oneof![
        3 => (1..25i64).prop_map(|sides| (1..=sides).collect::<Vec<_>>()),
        2 => prop::collection::vec(-3..8i64, 1..8),
        1 => (8..30i64, 0..40i64).prop_map(|(sides, extra)| (1..=sides).chain([extra]).collect()),
    ];
    (faces, step).prop_map(|(faces, step)| faces.into_iter().map(|face| face * step).collect())
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn mixed_dice_match_enumeration(dice in prop::collection::vec((0..9u64, die()), 1..4)) {
        check_every_method(&dice);
    }

    #[test]
    fn many_fair_dice_match_enumeration(dice in prop::collection::vec((1..7u64, 2..14i64), 3..9)) {
        check_every_method(&dice.into_iter().map(|(count, sides)| fair(count, sides)).collect());
    }

    #[test]
    fn sparse_dice_match_enumeration(
        count in 1..9u64,
        faces in prop::collection::vec((0..3i64, 0..4i64), 2..6),
    ) {
        let faces = faces.into_iter().map(|(far, near)| far * far * 1_000_000_007 + near).collect();
        check_every_method(&vec![(count, faces)]);
    }
}

#[test]
fn large_tables_add_up_and_agree_with_floats() {
    let gappy = [vec![0; 50], vec![1], vec![10; 50]].concat();
    let cases = [
        vec![fair(3000, 6)],
        vec![fair(5001, 2)],
        vec![fair(150, 100)],
        vec![fair(4, 30_000)],
        vec![fair(9, 5000)],
        vec![fair(300, 6), fair(4, 9000)],
        [4, 6, 8, 10, 12, 20].map(|sides| fair(100, sides)).into(),
        (1..=80).map(|sides| fair(1, sides)).collect(),
        vec![(1537, vec![0, 0, 1, 1, 2, 5])],
        vec![(1100, gappy)],
    ];
    let ctx = Context::new();
    for dice in cases {
        let sum = sum_of(&dice);
        let exact = sum.table(Precision::Exact, &ctx).unwrap();
        assert_eq!(Some(&exact.count_of(0..exact.len(), &ctx).unwrap()), exact.denominator());
        for (method, _) in methods(&sum, false).iter().filter(|(_, cost)| cost.seconds < 0.1) {
            assert_close(&method.build(&sum, false, &ctx).unwrap(), &exact, 3e-13);
        }
    }
}

#[test]
fn totals_may_span_the_whole_range() {
    let half = 1 << 62;
    check_every_method(&vec![
        (1, vec![-half, half - 2]),
        (1, vec![-half, half - 1]),
        (1, vec![0, 0, 1]),
    ]);
    check_every_method(&vec![(2, vec![1, 2, 3 << 60, -3 << 60])]);
    assert!(Sum::uniform(2, 1, half).is_err());
}

#[test]
fn what_cannot_fit_is_refused_at_once() {
    let error = Sum::uniform(1 << 30, 1, 1 << 30).unwrap().table(Precision::Auto, &Context::new());
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Limit);
    let small = Context::new().with_memory_limit(1 << 20);
    let error = Sum::uniform(10_000, 1, 6).unwrap().table(Precision::Exact, &small).unwrap_err();
    assert!(error.help().unwrap().contains("floating point"));
}

#[test]
fn every_kernel_heeds_cancelling() {
    let cases = [
        vec![fair(2000, 6)],
        (1..=90).map(|sides| fair(1, sides)).collect(),
        vec![(300, vec![0, 1, 1 << 40])],
    ];
    for (dice, exact) in cases.iter().flat_map(|dice| [(dice, true), (dice, false)]) {
        let sum = sum_of(dice);
        for (method, _) in
            methods(&sum, exact).iter().filter(|(_, cost)| (5e-4..5.0).contains(&cost.seconds))
        {
            let ctx = Context::new();
            ctx.cancel();
            assert_eq!(
                method.build(&sum, exact, &ctx).unwrap_err().kind(),
                ErrorKind::Cancelled,
                "{method}"
            );
        }
    }
}

/// Long counts go through vector lanes where the processor has them, and the sparse kernel never does.
#[test]
fn long_counts_agree_with_the_recurrence_one_row_at_a_time() {
    let weighted = |weights: &[usize]| {
        (0..).zip(weights).flat_map(|(face, &times)| vec![face; times]).collect()
    };
    let cases = [
        vec![fair(1300, 6)],
        vec![fair(2600, 2)],
        vec![fair(170, 131)],
        vec![fair(500, 4), fair(500, 6), fair(400, 9)],
        vec![(900, vec![0, 0, 1, 1, 2, 5])],
        // Counts that start long and shrink, that jump in length, and that are often zero.
        vec![(500, weighted(&[1024, 3, 1]))],
        vec![(400, weighted(&[1, 4000, 0, 1]))],
        vec![(700, vec![0, 0, 7, 11, 11, 11])],
        vec![fair(300, 6), fair(200, 10), (100, vec![0, 1, 1, 4])],
        // Factors just within a lane, and far past it.
        vec![(300, weighted(&[1, 1_500_000]))],
        vec![(300, weighted(&[1, 0, 0, 0, 0, 0, 0, 2_000_000, 1]))],
    ];
    let ctx = Context::new();
    for sum in cases.iter().map(sum_of) {
        let recurrence = Recurrence::of(&sum).unwrap();
        let one_at_a_time = recurrence.sparse(&sum, sum.row_bound(), &ctx).unwrap();
        assert!(recurrence.dense(&sum, &ctx).unwrap() == one_at_a_time, "{recurrence:?}");
        if sum.groups().iter().all(|group| group.die.is_fair()) {
            assert!(fair::table(&sum, &ctx).unwrap() == one_at_a_time, "{recurrence:?}");
        }
        let all = one_at_a_time.count_of(0..one_at_a_time.len(), &ctx).unwrap();
        assert_eq!(Some(&all), one_at_a_time.denominator());
    }
}
