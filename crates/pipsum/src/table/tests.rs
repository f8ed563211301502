use dashu_int::UBig;
use proptest::prelude::*;

use super::Table;
use super::testing::*;
use crate::context::Context;
use crate::number::Float;

/// Dense, gappy, sparse and fair tables, with counts from one bit to many limbs.
fn plain_table() -> impl Strategy<Value = Plain> {
    let counts = prop::collection::vec((0..60i64, 1..9u64, 0..40usize), 1..50);
    let shape = (-20..20i64, prop::sample::select(vec![1, 1, 2, 3, 1_000_003]), 0..4usize, 0..4u8);
    (counts, shape).prop_map(|(counts, (first, step, growth, kind))| match kind {
        0 => plain_die((0..3 * counts.len() as i64).map(|face| first + face * step)),
        _ => counts
            .into_iter()
            .map(|(face, count, bits)| {
                (first + face * step, UBig::from(count) << (bits * growth.pow(3)))
            })
            .collect(),
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn sums_match_enumeration(a in plain_table(), b in plain_table()) {
        let (ctx, wanted) = (Context::new(), plain_add(&a, &b));
        let (a, b) = (table_of(&a), table_of(&b));
        assert_exact(&a.add(&b, &ctx).unwrap(), &wanted);
        let float = a.to_float(&ctx).unwrap().add(&b, &ctx).unwrap();
        assert!(!float.is_exact());
        assert_close(&float, &table_of(&wanted), 1e-14);
    }

    #[test]
    fn reshaping_matches_enumeration(a in plain_table(), factor in (-3..4i64).prop_filter("", |&f| f != 0), low in -30..40i64) {
        let ctx = Context::new();
        let mut wanted = Plain::new();
        a.iter().for_each(|(total, count)| *wanted.entry(total * factor + 2).or_default() += count);
        let table = table_of(&a).affine(factor.into(), 2).unwrap();
        assert_exact(&table.reduced(&ctx).unwrap(), &wanted);
        wanted.retain(|total, _| (low..=low + 25).contains(total));
        assert_exact(&table.window(Some(low), Some(low + 25)).normalized(&ctx).unwrap(), &wanted);
    }

    #[test]
    fn float_moments_match_exact_ones(a in plain_table()) {
        let (ctx, table) = (Context::new(), table_of(&a));
        let exact = table.moments(&ctx).unwrap().unwrap();
        let float = table.to_float(&ctx).unwrap().moments(&ctx).unwrap().unwrap();
        assert!((exact.0.value() - float.0.value()).abs() <= 1e-13 * (1.0 + exact.0.value().abs()));
        assert!((exact.1.value() - float.1.value()).abs() <= 1e-13 * exact.1.value() + 1e-290);
    }
}

#[test]
fn long_tables_keep_their_tails_in_floats() {
    let ctx = Context::new();
    for faces in [vec![0, 1, 1, 2, 5], vec![0, 0, 0, 0, 0, 0, 1, 10, 10, 10, 10, 10]] {
        let mut exact = table_of(&plain_die(faces));
        let mut float = exact.to_float(&ctx).unwrap();
        for _ in 0..10 {
            (exact, float) = (exact.add(&exact, &ctx).unwrap(), float.add(&float, &ctx).unwrap());
        }
        assert_close(&float, &exact, 1e-12);
    }
}

#[test]
fn mixing_weighs_each_table() {
    let halves = crate::number::Proportions::Counts(vec![UBig::ONE; 2], 2u8.into());
    let tables = [1..=4, 2..=2].map(|faces| table_of(&plain_die(faces)));
    let mixed = Table::mix(halves, &tables, &Context::new()).unwrap();
    assert_exact(&mixed, &plain_die([1, 2, 2, 2, 2, 2, 3, 4]));
}

#[test]
fn many_float_terms_do_not_drift() {
    let (ctx, rows) = (Context::new(), 300_000);
    let table =
        Table::from_rows((0..rows).map(|t| (t, Float::new(0.1))).collect(), Float::new(3e4), &ctx);
    assert_close(&table.unwrap().map(&ctx, |_| Ok(0)).unwrap(), &Table::certain(0), 1e-15);
}

#[test]
fn totals_never_wrap() {
    let (ctx, die) = (Context::new(), table_of(&plain_die([1, 2])));
    assert!(die.shifted(i64::MAX - 1).is_err());
    assert!(die.affine(i64::MIN.into(), 0).is_err());
    assert!(die.add(&die.shifted(i64::MAX - 3).unwrap(), &ctx).is_err());
}

#[test]
fn products_with_many_rows_match_enumeration() {
    let (a, b) = (table_of(&plain_die(1..=700)), table_of(&plain_die(-50..=400)));
    let products = (1..=700).flat_map(|a| (-50..=400).map(move |b| a * b - a));
    assert_exact(
        &a.combine(&b, &Context::new(), |a, b| Ok(a * b - a)).unwrap(),
        &plain_die(products),
    );
}

#[test]
fn reducing_a_huge_chance_counts_against_the_time_limit() {
    let (whole, ctx) = (UBig::from(3u8).pow(200_000), Context::new());
    let rows = vec![(0, UBig::ONE), (1, &whole - 1u8)];
    let table = Table::from_rows(rows, whole, &ctx).unwrap();
    let late = Context::new().with_time_limit(std::time::Duration::ZERO);
    assert!(table.chance_between(Some(1), None, &late).is_err());
    assert!(table.chance_between(Some(1), None, &ctx).is_ok());
}

#[test]
fn long_ranges_add_up_as_their_rows_do() {
    let ctx = Context::new();
    let uneven = table_of(&plain_die((0..90_000).map(|face| face * face % 40_009)));
    let symmetric = Table::certain(0)
        .add_fair_die(30_000, 1, &ctx)
        .unwrap()
        .add_fair_die(9000, 1, &ctx)
        .unwrap();
    for whole in [uneven, symmetric] {
        for table in [whole.clone(), whole.window(Some(700), None).affine(-1, 40_000).unwrap()] {
            let floats = table.to_float(&ctx).unwrap();
            for (low, high) in [(0, 50_000), (1024, 36_863), (1500, 38_001), (5, 9)] {
                let inside =
                    table.rows::<UBig>().unwrap().filter(|row| (low..=high).contains(&row.0));
                let wanted: UBig = inside.map(|row| row.1).sum();
                let (low, high) = (Some(low), Some(high));
                assert_eq!(table.count_of(table.positions(low, high), &ctx).unwrap(), wanted);
                let wanted = Float::from_ratio(&wanted, table.denominator().unwrap()).to_f64();
                let rounded = floats.chance_between(low, high, &ctx).unwrap().to_f64();
                assert!((rounded - wanted).abs() <= 1e-14 * wanted);
            }
        }
    }
}
