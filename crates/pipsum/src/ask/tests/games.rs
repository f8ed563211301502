//! Random games: the engine's outcomes against every path of the roller.

use std::collections::{BTreeMap, HashMap};

use dashu_ratio::RBig;

use super::files::{File, Files, REJECTED, Theme};
use super::paths::{Enumeration, enumerate_outcomes};
use super::{
    Checked, Outcome as Verdict, check_exactly, context, require, routes, same_fraction, setting,
    to_f64,
};
use crate::ask::{Roll, Roller};
use crate::context::{Context, Precision};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Datum;
use crate::number::Chance;
use crate::quantity::Tuning;
use crate::simulate::{Seeded, play};
use crate::table::Outcome;

const RAREST_PATH: u64 = 1500;
const SAMPLES: usize = 600;

/// The faults that the games can have, since their values are always of the right kind.
const FAULTS: [&str; 4] = ["cannot draw", "never hold", "no option", "is empty"];

/// The refusals of text that no person would mean, which a random game may well hold.
const MISREADINGS: [&str; 9] = [
    "places count from 1",
    "how many items to keep",
    "changes nothing",
    "has no order",
    "second roll",
    "equal options",
    "each set",
    "two pools",
    "one value with several",
];

/// What the engine says of a game.
#[derive(Clone)]
struct Answer {
    rows: HashMap<Outcome, Chance>,
    /// The chance that no row accounts for.
    slack: f64,
}

impl Answer {
    fn of(roll: &Roll, precision: Precision) -> Result<Self> {
        let outcomes = roll.table(precision, &context())?;
        let rows = outcomes
            .rows()
            .map(|row| (plain(row.outcome()), outcomes.chance_of(row.outcome())))
            .collect();
        Ok(Self { rows, slack: outcomes.beyond().map_or(0.0, |beyond| beyond.to_f64()) })
    }

    fn chance(&self, outcome: &Outcome) -> f64 {
        self.rows.get(outcome).map_or(0.0, Chance::to_f64)
    }
}

/// One spelling for each outcome: a record has its fields by name, and none that is 0.
fn plain(outcome: Outcome) -> Outcome {
    let Outcome::Record(mut fields) = outcome else { return outcome };
    let zero = Outcome::Number(0.into());
    fields.retain(|field| field.1 != zero);
    fields.sort_by(|a, b| a.0.cmp(&b.0));
    if fields.is_empty() { zero } else { Outcome::Record(fields) }
}

pub(super) fn by_outcome(roll: &Roll, found: &Enumeration<Datum>) -> HashMap<Outcome, RBig> {
    let row = |(datum, chance): (_, &RBig)| (plain(roll.program().outcome(datum)), chance.clone());
    found.chances.iter().map(row).collect()
}

fn refused(error: &Error) -> Verdict<Checked> {
    match error.kind() {
        ErrorKind::Limit => Ok(Checked::Not),

        _ if MISREADINGS.iter().any(|it| error.message().contains(it)) => Ok(Checked::Not),
        _ if FAULTS.iter().any(|fault| error.message().contains(fault)) => Ok(Checked::BothRefuse),
        _ => Err(format!("refused: {error}")),
    }
}

fn check(file: &File) -> Verdict<Checked> {
    // Each has its own store of choices.
    let parse = |tuning| Roll::parse(&file.text).map(|roll| Roll(roll.0, tuning));
    let (usual, eager) = match (parse(&Tuning::USUAL), parse(&Tuning::EAGER)) {
        (Ok(usual), Ok(eager)) => (usual, eager),
        (Err(error), _) | (_, Err(error)) => return refused(&error),
    };
    let found = enumerate_outcomes(&usual, RAREST_PATH);
    let conditioned = file.unconditioned.as_deref().and_then(conditioned);
    let checked = check_paths(&usual, &found, conditioned.as_ref())?;
    let as_if_large = |fault| format!("as if large: {fault}");
    check_paths(&eager, &found, conditioned.as_ref()).map_err(as_if_large)?;
    if checked == Checked::Exactly {
        let plain = parse(&Tuning::PLAIN).map_err(|error| error.to_string())?;
        let without_shortcuts = |fault| format!("without shortcuts: {fault}");
        check_paths(&plain, &found, conditioned.as_ref()).map_err(without_shortcuts)?;
    }
    if checked == Checked::BySampling
        && let Ok(answer) = Answer::of(&usual, Precision::Auto)
    {
        check_samples(&usual, &answer)?;
        for (roll, precision) in [(&usual, Precision::Float), (&eager, Precision::Auto)] {
            Answer::of(roll, precision).map_or(Ok(()), |other| check_alike(&answer, &other))?;
        }
    }
    Ok(checked)
}

fn check_paths(
    roll: &Roll,
    found: &Result<Enumeration<Datum>>,
    conditioned: Option<&HashMap<Outcome, RBig>>,
) -> Verdict<Checked> {
    let (found, answer) = match (found, &Answer::of(roll, Precision::Auto)) {
        (Ok(found), Ok(answer)) => (found, answer.clone()),
        (Ok(found), Err(error)) if found.unexplored.is_zero() => {
            return Err(format!("no answer: {error}"));
        }
        (Err(error), Ok(_)) if error.kind() != ErrorKind::Limit => {
            return Err(format!("an answer, though a roll can fail: {error}"));
        }
        (_, Err(error)) | (Err(error), _) => return refused(error),
    };
    let numbers = answer.rows.keys().all(|outcome| matches!(outcome, Outcome::Number(_)));
    // Each question about a process that branches without end would take all the time allowed.
    let branches = roll.program().recursion.circles.iter().any(|it| !it.calls_once);
    if numbers
        && (found.unexplored.is_zero() || !branches)
        && let Some(totals) = found.totals()
    {
        let table = match roll.table(Precision::Auto, &context()) {
            Ok(table) => table,
            Err(error) => return refused(&error),
        };
        routes::check_other_routes(roll, &table)?;
        if totals.unexplored.is_zero() {
            check_exactly(roll, &totals, &table)?;
        }
    }
    let chances = by_outcome(roll, found);
    check_bounds(&answer, &chances, to_f64(&found.unexplored))?;
    match conditioned.or(found.unexplored.is_zero().then_some(&chances)) {
        Some(chances) => check_rows(roll, chances).map(|()| Checked::Exactly),
        None => Ok(Checked::BySampling),
    }
}

fn check_alike(one: &Answer, other: &Answer) -> Verdict {
    one.rows.keys().chain(other.rows.keys()).try_for_each(|outcome| {
        let (a, b) = (one.chance(outcome), other.chance(outcome));
        require((a - b).abs() <= one.slack + other.slack + 1e-12, || {
            format!("{outcome} has the chance {a} by one method, and {b} by another")
        })
    })
}

/// The chances of the outcomes other than [`REJECTED`], scaled to add up to 1.
fn conditioned(text: &str) -> Option<HashMap<Outcome, RBig>> {
    let roll = Roll::parse(text).ok()?;
    let found = enumerate_outcomes(&roll, RAREST_PATH).ok().filter(|it| it.unexplored.is_zero())?;
    let mut chances = by_outcome(&roll, &found);
    let kept = RBig::ONE - chances.remove(&Outcome::Text(REJECTED.into())).unwrap_or_default();
    Some(chances.into_iter().map(|(outcome, chance)| (outcome, chance / &kept)).collect())
}

pub(super) fn check_rows(roll: &Roll, chances: &HashMap<Outcome, RBig>) -> Verdict {
    let ask =
        |precision| Answer::of(roll, precision).map_err(|error| format!("{precision:?}: {error}"));
    let (exact, floats) = (ask(Precision::Exact)?, ask(Precision::Float)?);
    require([exact.rows.len(), floats.rows.len()] == [chances.len(); 2], || {
        format!("there should be {} outcomes, not {}", chances.len(), exact.rows.len())
    })?;
    chances.iter().try_for_each(|(outcome, chance)| {
        let fraction = exact.rows.get(outcome).and_then(Chance::fraction);
        let close = (floats.chance(outcome) / to_f64(chance) - 1.0).abs() < 1e-12;
        require(same_fraction(fraction, chance) && close, || {
            format!("{outcome} should have the chance {chance}, not {}", exact.chance(outcome))
        })
    })
}

fn check_bounds(answer: &Answer, at_least: &HashMap<Outcome, RBig>, unexplored: f64) -> Verdict {
    let listed: f64 = answer.rows.values().map(Chance::to_f64).sum();
    require((listed + answer.slack - 1.0).abs() < 1e-9, || {
        format!("the chances add up to {listed} + {}", answer.slack)
    })?;
    at_least.keys().chain(answer.rows.keys()).try_for_each(|outcome| {
        let (ours, low) = (answer.chance(outcome), at_least.get(outcome).map_or(0.0, to_f64));
        require(low - answer.slack - 1e-9 <= ours && ours <= low + unexplored + 1e-9, || {
            format!("{outcome} has the chance {ours}, outside {low} + 0..{unexplored}")
        })
    })
}

fn check_samples(roll: &Roll, answer: &Answer) -> Verdict {
    let (mut roller, limits) = (Roller::new(0), Context::new());
    let mut seen = HashMap::<Outcome, f64>::new();
    for _ in 0..SAMPLES {
        let played =
            roller.roll(roll, &limits).map_err(|error| format!("a roll failed: {error}"))?;
        *seen.entry(plain(played.outcome().clone())).or_default() += 1.0;
    }
    seen.keys().chain(answer.rows.keys()).try_for_each(|outcome| {
        let (ours, times) = (answer.chance(outcome), seen.get(outcome).copied().unwrap_or(0.0));
        // By Bernstein's inequality, a right chance fails once in 10^8 tries.
        let (expected, is_possible) = (ours * SAMPLES as f64, ours + answer.slack > 0.0);
        let allowed =
            14.0 + (40.0 * expected * (1.0 - ours).abs()).sqrt() + answer.slack * SAMPLES as f64;
        require(is_possible && (times - expected).abs() <= allowed, || {
            format!("{outcome} has the chance {ours}, but came up in {times} of {SAMPLES} rolls")
        })
    })
}

#[test]
fn random_games_agree_with_the_engine() {
    let wanted = setting("PIPSUM_GAMES", 150);
    let mut files = Files::new(setting("PIPSUM_SEED", 1));
    let mut tally = BTreeMap::<(Theme, Checked), u64>::new();
    let mut faults = Vec::new();
    for _ in 0..wanted {
        let file = files.next();
        match std::panic::catch_unwind(|| check(&file)).unwrap_or_else(|_| Err("a panic".into())) {
            Ok(checked) => *tally.entry((file.theme, checked)).or_default() += 1,
            Err(fault) => {
                // With `--nocapture`, a long search shows its faults as it goes.
                println!("{}\n    {fault}", file.text);
                faults.push(file.text);
            }
        }
    }
    println!("{tally:?}");
    faults.sort_by_key(String::len);
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    let count = |theme, checked| tally.get(&(theme, checked)).copied().unwrap_or(0);
    assert!(count(Theme::Finite, Checked::Exactly) > wanted / 5, "{tally:?}");
    for theme in [Theme::Conditions, Theme::Explosions, Theme::Cycles, Theme::Choices] {
        let checked = count(theme, Checked::Exactly) + count(theme, Checked::BySampling);
        assert!(checked > wanted / 20, "{tally:?}");
    }
}

#[test]
fn dice_arguments_nest_to_any_depth_in_the_roller() {
    let play = |text, context: &Context| {
        let (roll, no_choices) = (Roll::parse(text).unwrap(), |_, _: &[_]| Ok(0));
        play(roll.program(), &mut Seeded::new(0), &no_choices, &mut Default::default(), context)
    };
    let deep = "def pile(dice x, n) = if n == 0 then x else pile(x + 1, n - 1); pile(0, 30000)";
    assert_eq!(play(deep, &Context::new()).unwrap().0, Datum::Number(30000.into()));
    let endless = "def pile(dice x) = pile(x + 1); pile(d6)";
    let error = play(endless, &Context::new().with_memory_limit(16 << 20)).unwrap_err();
    assert_eq!((error.kind(), error.calls()[0].name()), (ErrorKind::Limit, "pile(dice)"));
}
