//! Quantiles and targets whose chance lies on a step, or nearer to one than floats can tell.

use std::error::Error;

use pipsum::{Context, ErrorKind, Fraction, Precision, Roll, Total};

type Outcome = Result<(), Box<dyn Error>>;

/// The fraction, moved up by far less than a float can show.
fn just_above(level: &Fraction) -> Result<Fraction, Box<dyn Error>> {
    let text = level.to_string();
    let (above, below) = text.split_once('/').ok_or("not a fraction")?;
    Ok(format!("{above}{:040}/{below}{:040}", 1, 0).parse()?)
}

#[test]
fn a_hair_beside_a_step_gives_the_next_total() -> Outcome {
    let cases = [
        ("60d6*60d6", 44_100),
        ("floor(20000d6/2)", 35_010),
        ("max(9000d6, 9000d6)", 31_500),
        ("40d6!", 170),
        ("300d20kh150 + d6", 2330),
    ];
    for (formula, total) in cases {
        let (roll, ctx, total) = (Roll::parse(formula)?, Context::new(), Total::from(total));
        let chance = |low, high| roll.chance(low, high, Precision::Exact, &ctx);
        let (at_most, at_least) = (chance(None, Some(total))?, chance(Some(total), None)?);
        let (at_most, at_least) = at_most.fraction().zip(at_least.fraction()).ok_or(formula)?;

        let quantile =
            |level| Roll::parse(formula)?.quantile(level, Precision::Float, &Context::new());
        let target = |level| Roll::parse(formula)?.target(level, Precision::Float, &Context::new());
        let (higher, harder) = (just_above(at_most)?, just_above(at_least)?);
        assert_eq!(quantile(at_most)?.total, total, "{formula}");
        assert!(quantile(&higher)?.total > total, "{formula}");
        assert_eq!(target(at_least)?.total, total, "{formula}");
        assert!(target(&harder)?.total < total, "{formula}");
    }
    Ok(())
}

#[test]
fn what_fractions_cannot_settle_is_refused() -> Outcome {
    let (roll, ctx) = (Roll::parse("floor(1000000000d6/2)")?, Context::new());
    let chance = roll.chance(None, Some(1_750_001_000.into()), Precision::Float, &ctx)?;
    let level = chance.to_f64().to_string().parse()?;
    let error = roll.quantile(&level, Precision::Auto, &ctx).err().ok_or("an answer")?;
    assert_eq!(error.kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn a_tie_that_only_endless_work_could_prove_is_marked() -> Outcome {
    let (roll, ctx) = (Roll::parse("d6! - d6! + d2")?, Context::new());
    let median = roll.quantile(&"1/2".parse()?, Precision::Auto, &ctx)?;
    assert_eq!((median.total, median.is_proven()), (1.into(), false));
    assert!(roll.quantile(&"0.6".parse()?, Precision::Auto, &ctx)?.is_proven());
    Ok(())
}

/// `P(d200 - d2! <= 97)` is a half less `E (d2! - 103)⁺ / 200`, which is below 1e-17.
#[test]
fn a_far_explosion_moves_the_median() -> Outcome {
    let (roll, ctx) = (Roll::parse("d200 - d2!")?, Context::new());
    let median = roll.quantile(&"1/2".parse()?, Precision::Float, &ctx)?;
    assert_eq!((median.total, median.is_proven()), (98.into(), true));
    assert_eq!(roll.stats(Precision::Auto, &ctx)?.median, Some(98.into()));
    Ok(())
}
