//! Sums too large for a table, through the public API. The figures come from gmpy2 and FLINT.

use std::error::Error;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use pipsum::{Context, ErrorKind, Precision, Roll};

type Outcome = Result<(), Box<dyn Error>>;

#[test]
fn floats_have_twelve_digits_in_the_middle_and_the_tails() -> Outcome {
    let cases = [
        ("3000d10", None, 9000, "3.2113522849091367e-542"),
        ("70d1000000000000", None, 30_000_000_000_000, "0.019127127815074365"),
        ("400d{0:7,1,9:5}", Some(1801), 1801, "2.7891942777652895e-7"),
    ];
    for (formula, low, high, wanted) in cases {
        let (low, high) = (low.map(i64::into), Some(i64::into(high)));
        let chance = Roll::parse(formula)?.chance(low, high, Precision::Float, &Context::new())?;
        let read = |text: &str| -> Result<(f64, i32), Box<dyn Error>> {
            let (digits, tens) = text.split_once('e').unwrap_or((text, "0"));
            Ok((digits.parse()?, tens.parse()?))
        };
        let (got, wanted) = (read(&chance.value().to_string())?, read(wanted)?);
        let ratio = got.0 / wanted.0 * 10f64.powi(got.1 - wanted.1);
        assert!((ratio - 1.0).abs() < 1e-12, "{formula}: {got:?}");
    }
    Ok(())
}

#[test]
fn a_residue_is_exact() -> Outcome {
    let residue = Roll::parse("300d20")?.chance_modulo(
        None,
        Some(3000.into()),
        1_000_000_007,
        &Context::new(),
    )?;
    assert_eq!(residue, 363_753_650);
    Ok(())
}

#[test]
fn every_long_method_can_be_cancelled() -> Outcome {
    let different: Vec<_> = (0..36u64).map(|n| format!("d{}", 500_000_000 + n.pow(5))).collect();
    let cases = [
        ("500000d6".to_owned(), 1_750_000, Precision::Exact),
        ("20000d6 + 20000d{0,1,1,7}".to_owned(), 115_000, Precision::Exact),
        (different.join("+"), 9_100_000_000, Precision::Exact),
        (
            "999d{0,123456791,345678913,555555557,987654323}".to_owned(),
            400_000_000_000,
            Precision::Float,
        ),
    ];
    for (formula, total, precision) in cases {
        let polls = AtomicU32::new(0);
        let ctx = Context::new().with_monitor(move |_| match polls.fetch_add(1, Relaxed) {
            0..40 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        });
        let stopped = Roll::parse(&formula)?.chance(None, Some(i64::into(total)), precision, &ctx);
        assert_eq!(
            stopped.err().map(|error| error.kind()),
            Some(ErrorKind::Cancelled),
            "{formula}"
        );
    }
    Ok(())
}

#[test]
fn dice_of_sixty_scales_make_one_fair_die() -> Outcome {
    let bits: Vec<_> = (0..60).map(|bit| format!("d{{0,{}}}", 1u64 << bit)).collect();
    let roll = Roll::parse(&bits.join("+"))?;
    let chance =
        roll.chance(None, Some(((3i64 << 57) + 12_345).into()), Precision::Float, &Context::new())?;
    assert!((chance.to_f64() / (0.375 + 12_346.0 / 2f64.powi(60)) - 1.0).abs() < 1e-12);
    Ok(())
}
