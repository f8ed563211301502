//! Slow, obvious maths and comparisons that tests share.

use std::collections::BTreeMap;

use dashu_int::UBig;
use proptest::test_runner::{Config, RngSeed};

use super::Table;
use crate::context::Context;
use crate::number::Float;

/// Counts by total.
pub(crate) type Plain = BTreeMap<i64, UBig>;

/// Settings for a property test that runs the same cases every time.
pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() }
}

/// One die; a face that is listed twice is twice as likely.
pub(crate) fn plain_die(faces: impl IntoIterator<Item = i64>) -> Plain {
    let mut die = Plain::new();
    faces.into_iter().for_each(|face| *die.entry(face).or_default() += 1u8);
    die
}

pub(crate) fn plain_add(a: &Plain, b: &Plain) -> Plain {
    let mut sum = Plain::new();
    for (x, x_ways) in a {
        for (y, y_ways) in b {
            *sum.entry(x + y).or_default() += x_ways * y_ways;
        }
    }
    sum
}

pub(crate) fn table_of(plain: &Plain) -> Table {
    let rows = plain.clone().into_iter().collect();
    Table::from_rows(rows, plain.values().sum(), &Context::new()).unwrap()
}

/// Asserts that an exact table has the chances of `plain`, over whatever denominator.
#[track_caller]
pub(crate) fn assert_exact(table: &Table, plain: &Plain) {
    let (mine, theirs) =
        (table.denominator().expect("an exact table"), plain.values().sum::<UBig>());
    let rows: Vec<_> = table.rows::<UBig>().unwrap().map(|(t, n)| (t, n * &theirs)).collect();
    assert_eq!(rows, plain.iter().map(|(&t, n)| (t, n * mine)).collect::<Vec<_>>());
}

/// Asserts that two tables have the same totals, with chances within a relative `tolerance`.
#[track_caller]
pub(crate) fn assert_close(table: &Table, wanted: &Table, tolerance: f64) {
    assert_eq!(table.possible().count(), wanted.possible().count());
    for (got, want) in table.rows::<Float>().unwrap().zip(wanted.rows::<Float>().unwrap()) {
        assert_eq!(got.0, want.0);
        let error = ((got.1 / want.1).to_f64() - 1.0).abs();
        assert!(error <= tolerance, "total {}: {} is not {}", got.0, got.1, want.1);
    }
}
