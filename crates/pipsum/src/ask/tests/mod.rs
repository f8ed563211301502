//! Checks the exact engine and the roller against each other, on random formulas and games.
//!
//! `PIPSUM_FORMULAS=20000 PIPSUM_SEED=2 cargo test -p pipsum --lib random_formulas` searches further,
//! as do `PIPSUM_GAMES` for `random_games`, `PIPSUM_CHAINS` for `random_chains` and `PIPSUM_TAPES` for
//! `by_tapes`.

mod chains;
mod counters;
mod figures;
mod files;
mod formulas;
mod games;
mod names;
mod paths;
mod pools;
mod rarities;
mod routes;
mod samples;
mod spellings;
mod tallies;
mod tapes;
mod wanted;

use std::collections::BTreeMap;
use std::time::Duration;

use dashu_ratio::RBig;

use super::Roller;
use crate::ask::Roll;
use crate::context::{Context, Precision};
use crate::error::{Error, ErrorKind};
use crate::number::{Fraction, Total};
use crate::quantity::Tuning;
use crate::simulate::{Randomness, Seeded};
use crate::table::Distribution;
use formulas::Formulas;
use paths::{Enumeration, enumerate};

const RAREST_PATH: u64 = 4000;
const SAMPLES: usize = 1500;

/// How a formula was checked.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Checked {
    Exactly,
    BySampling,
    BothRefuse,
    /// Past a limit, or failing only on paths too rare to follow.
    Not,
}

type Outcome<T = ()> = Result<T, String>;

fn require(holds: bool, fault: impl FnOnce() -> String) -> Outcome {
    if holds { Ok(()) } else { Err(fault()) }
}

/// A limit counted in work instead of time, so that every machine checks the same formulas.
fn context() -> Context {
    context_for(Duration::from_millis(250))
}

fn context_for(limit: Duration) -> Context {
    let polls = std::sync::atomic::AtomicU64::new(0);
    let clock = move || {
        Duration::from_micros(250 * polls.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
    };
    Context::new().with_threads(1).with_clock(clock).with_time_limit(limit)
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

fn same_fraction(ours: Option<&Fraction>, exact: &RBig) -> bool {
    ours.is_some_and(|fraction| fraction.to_string() == exact.to_string())
}

fn to_f64(chance: &RBig) -> f64 {
    chance.to_f64().value()
}

fn exact_value(total: Total) -> RBig {
    RBig::from_parts_signed(total.numerator().into(), total.denominator().into())
}

fn check(roll: &Roll) -> Outcome<Checked> {
    let table = roll.table(Precision::Auto, &context());
    let past_limit = |error: &Error| error.kind() == ErrorKind::Limit;
    let found = match (enumerate(roll, RAREST_PATH), &table) {
        (_, Err(error)) if past_limit(error) => return Ok(Checked::Not),
        (Err(_), Err(_)) => return Ok(Checked::BothRefuse),
        (Err(error), Ok(_)) => return Err(format!("a table, though a roll can fail: {error}")),
        (Ok(found), _) => found,
    };
    if let Ok(table) = &table {
        routes::check_other_routes(roll, table)?;
    }
    match table {
        Ok(table) if found.unexplored.is_zero() => {
            check_exactly(roll, &found, &table).map(|()| Checked::Exactly)
        }
        Ok(table) => check_in_part(roll, &found, &table).map(|()| Checked::BySampling),
        Err(error) if found.unexplored.is_zero() => Err(format!("no table: {error}")),
        Err(_) => Ok(Checked::Not),
    }
}

/// Every kind of answer against a complete enumeration.
fn check_exactly(roll: &Roll, found: &Enumeration, table: &Distribution) -> Outcome {
    let failed = |error: Error| error.to_string();
    let floats = roll.table(Precision::Float, &context()).map_err(failed)?;
    for table in [table, &floats] {
        let totals = table.rows().map(|row| row.total().unwrap());
        require(totals.eq(found.chances.keys().copied()), || "the possible totals differ".into())?;
    }
    for ((row, float), chance) in table.rows().zip(floats.rows()).zip(found.chances.values()) {
        let close = (float.chance().to_f64() / to_f64(chance) - 1.0).abs() < 1e-12;
        require(same_fraction(row.fraction().as_ref(), chance) && close, || {
            format!("total {} should have the chance {chance}", row.total().unwrap())
        })?;
    }

    let moment = |power| {
        let term = |(&total, chance)| exact_value(total).pow(power) * chance;
        found.chances.iter().map(term).fold(RBig::ZERO, |sum, term: RBig| sum + term)
    };
    let (mean, variance) = (moment(1), moment(2) - moment(1).pow(2));
    let moments = roll.moments(Precision::Exact, &context()).map_err(failed)?;
    require(same_fraction(moments.0.fraction(), &mean), || format!("the mean should be {mean}"))?;
    require(same_fraction(moments.1.fraction(), &variance), || {
        format!("the variance should be {variance}")
    })?;

    let stats = roll.stats(Precision::Exact, &context()).map_err(failed)?;
    let ends = (found.chances.keys().next().copied(), found.chances.keys().next_back().copied());
    require((stats.lowest.total(), stats.highest.total()) == ends, || {
        format!("the range should be {ends:?}")
    })?;

    let middle = found.chances.keys().copied().nth(found.chances.len() / 2);
    let upper =
        found.chances.values().skip(found.chances.len() / 2).fold(RBig::ZERO, |sum, it| sum + it);
    let tail = roll.chance(middle, None, Precision::Exact, &context()).map_err(failed)?;
    require(same_fraction(tail.fraction(), &upper), || {
        format!("the upper half should have {upper}")
    })
}

/// The table against the bounds that a partial enumeration gives, and against sampled rolls.
fn check_in_part(roll: &Roll, found: &Enumeration, table: &Distribution) -> Outcome {
    let beyond = table.beyond().map_or(0.0, |beyond| beyond.to_f64());
    let listed: f64 = table.rows().map(|row| row.chance().to_f64()).sum();
    require((listed + beyond - 1.0).abs() < 1e-9, || {
        format!("the chances add up to {listed} + {beyond}")
    })?;
    for (&total, at_least) in &found.chances {
        let ours = table.get(total.into()).map_or(0.0, |row| row.chance().to_f64());
        let (low, high) = (to_f64(at_least), to_f64(&(at_least + &found.unexplored)));
        require(low - beyond - 1e-9 <= ours && ours <= high + 1e-9, || {
            format!("total {total} has the chance {ours}, outside {low}..{high}")
        })?;
    }

    let (mut roller, limits) = (Roller::new(0), Context::new());
    let samples =
        (0..SAMPLES).map(|_| roller.roll(roll, &limits).map(|rolled| rolled.total().unwrap()));
    let mut samples: Vec<_> =
        samples.collect::<Result<_, _>>().map_err(|error| error.to_string())?;
    samples.sort_unstable();
    // By the Dvoretzky-Kiefer-Wolfowitz inequality, a right table fails once in 10^8 tries.
    let allowed = (10.0 / SAMPLES as f64).sqrt() + beyond;
    let mut at_most = 0.0;
    for row in table.rows() {
        at_most += row.chance().to_f64();
        let seen =
            samples.partition_point(|&total| total <= row.total().unwrap()) as f64 / SAMPLES as f64;
        require((seen - at_most).abs() <= allowed, || {
            format!(
                "at most {} has the chance {at_most}, but came up in {seen} of rolls",
                row.total().unwrap()
            )
        })?;
    }

    // A table that leaves out almost nothing must agree with the other ways of asking.
    let middle = samples[SAMPLES / 2];
    let lower: f64 = table
        .rows()
        .filter(|row| row.total().unwrap() <= middle)
        .map(|row| row.chance().to_f64())
        .sum();
    if let Ok(chance) = roll.chance(None, Some(middle), Precision::Auto, &context()) {
        require((chance.to_f64() - lower).abs() <= beyond + 1e-9, || {
            format!("at most {middle} should have {lower}")
        })?;
    }
    let mean: f64 =
        table.rows().map(|row| row.total().unwrap().to_f64() * row.chance().to_f64()).sum();
    match roll.moments(Precision::Auto, &context()) {
        Ok((ours, _)) if beyond < 1e-8 => {
            require((ours.value() - mean).abs() <= 1e-3 * (1.0 + mean.abs()), || {
                format!("the mean should be near {mean}")
            })
        }
        _ => Ok(()),
    }
}

#[test]
fn random_formulas_agree_with_the_engine() {
    let wanted = setting("PIPSUM_FORMULAS", 300);
    let mut formulas = Formulas::new(setting("PIPSUM_SEED", 1));
    let mut tally = BTreeMap::<Checked, u64>::new();
    let mut faults = Vec::new();
    while tally.values().sum::<u64>() + (faults.len() as u64) < wanted {
        let (text, options) = formulas.next();
        let Ok(roll) = options.parse(&text) else { continue };
        let tuned = [roll.clone(), Roll(roll.0, &Tuning::EAGER)];
        match tuned.each_ref().map(check) {
            [Ok(checked), Ok(_)] => *tally.entry(checked).or_default() += 1,
            [Err(fault), _] => faults.push(format!("{text} with {options:?}: {fault}")),
            [_, Err(fault)] => faults.push(format!("{text} with {options:?}, as if wide: {fault}")),
        }
    }
    println!("{tally:?}");
    faults.sort_by_key(String::len);
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(
        tally[&Checked::Exactly] > wanted / 3 && tally[&Checked::BySampling] > wanted / 5,
        "{tally:?}"
    );
}

#[test]
fn the_oracle_counts_paths_by_their_chances() {
    let found = enumerate(&Roll::parse("(d2)d2ro1").unwrap(), RAREST_PATH).unwrap();
    let chances: Vec<_> =
        found.chances.iter().map(|(total, chance)| format!("{total}: {chance}")).collect();
    assert_eq!(chances, ["1: 1/8", "2: 13/32", "3: 3/16", "4: 9/32"]);
    assert_eq!(enumerate(&Roll::parse("d2!").unwrap(), 8).unwrap().unexplored.to_string(), "1/8");
}

#[test]
fn large_ranges_are_unbiased() {
    // Plain modulo would put half of all draws in the lowest third.
    let (mut roller, third) = (Seeded::new(3), 1 << 62);
    let low = (0..3000).filter(|_| roller.below(3 * third).unwrap() < third).count();
    assert!((900..1100).contains(&low), "{low}");
}
