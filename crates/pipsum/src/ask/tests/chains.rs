//! Random processes against Gaussian elimination in fractions, their choices against trying every
//! strategy, and both against the roller.

use dashu_ratio::RBig;

use super::{Outcome, require, same_fraction, setting, to_f64};
use crate::ask::{Roll, Roller};
use crate::context::{Context, Precision};
use crate::error::Error;
use crate::quantity::Tuning;
use crate::simulate::{Randomness, Seeded};

const SAMPLES: usize = 300;

/// What one face of a die leads to: `gain + factor * (the result from the next state)`.
#[derive(Clone, Copy)]
struct Face {
    gain: i64,
    factor: i64,
    next: usize,
}

/// For each state, the faces of the die of each option. The process starts in state 0.
struct Process(Vec<Vec<Vec<Face>>>);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// No choices, and nothing is gained until the end.
    Absorbing,
    /// No choices, and gains on the way.
    Counting,
    /// Each step has a cost, so that no endless strategy is the best.
    OnePlayer,
    /// The chance to win, where a step may hand the turn over. Each option can end the game.
    TwoPlayers,
}

impl Process {
    fn random(kind: Kind, roller: &mut Seeded) -> Self {
        let mut below = |bound: usize| roller.below(bound as u64).unwrap() as usize;
        let chooses = matches!(kind, Kind::OnePlayer | Kind::TwoPlayers);
        let size = 1 + below(if chooses { 5 } else { 9 });
        let mut states = vec![Vec::new(); size];
        for options in &mut states {
            for _ in 0..=below(if chooses { 2 } else { 1 }) {
                let sides = 1 + below(4);
                let face = |side| {
                    let ends = below(5) == 0 || kind == Kind::TwoPlayers && side == 0;
                    let (gain, factor) = match (kind, ends) {
                        (Kind::TwoPlayers, true) => (below(2) as i64, 0),
                        (Kind::TwoPlayers, false) => [(0, 1), (1, -1)][below(2)],
                        (_, true) => (below(7) as i64, 0),
                        (Kind::Absorbing, _) => (0, 1),
                        (Kind::Counting, _) => (below(3) as i64, 1),
                        (Kind::OnePlayer, _) => (-1 - below(2) as i64, 1),
                    };
                    Face { gain, factor, next: below(size) }
                };
                options.push((0..sides).map(face).collect());
            }
        }
        Self(states)
    }

    fn text(&self) -> String {
        let cases = |name: &str, results: Vec<String>| {
            let (last, others) = results.split_last().unwrap();
            let case = |(place, result)| format!("if {name} == {} then {result} else ", place + 1);
            others.iter().enumerate().map(case).collect::<String>() + last
        };
        let face = |&Face { gain, factor, next }: &Face| match (gain, factor) {
            (_, 0) => gain.to_string(),
            (0, 1) => format!("from({})", next + 1),
            (_, 1) => format!("{gain} + from({})", next + 1),
            _ => format!("{gain} - from({})", next + 1),
        };
        let option = |faces: &Vec<Face>| {
            format!("(let r = d{}; {})", faces.len(), cases("r", faces.iter().map(face).collect()))
        };
        let state = |options: &Vec<Vec<Face>>| {
            let mut options: Vec<_> = options.iter().map(option).collect();
            // A choice between equal options is refused.
            options.dedup();
            match &options[..] {
                [only] => only.clone(),
                _ => format!("best({})", options.join(", ")),
            }
        };
        format!("def from(s) = {}; from(1)", cases("s", self.0.iter().map(state).collect()))
    }

    /// Each way to settle on one option for each state.
    fn strategies(&self) -> Vec<Vec<&[Face]>> {
        self.0.iter().fold(vec![Vec::new()], |strategies, options| {
            let longer = strategies.iter().flat_map(|start| {
                options.iter().map(move |option| [&start[..], &[&option[..]]].concat())
            });
            longer.collect()
        })
    }
}

fn average(faces: &[Face], value: impl Fn(&Face) -> RBig) -> RBig {
    faces.iter().fold(RBig::ZERO, |sum, face| sum + value(face)) / RBig::from(faces.len())
}

/// Solves `x[s] = average of (constant + weight * x[next])` for the states that `starts` can reach.
/// There is no solution if one of them has no way out.
fn solve(
    dice: &[&[Face]],
    starts: &[usize],
    term: impl Fn(&Face) -> (RBig, i64),
) -> Option<Vec<RBig>> {
    let size = dice.len();
    let mut reached = starts.to_vec();
    for place in 0..size {
        let faces = reached.get(place).map_or(&[][..], |&state| dice[state]);
        for face in faces.iter().filter(|face| face.factor != 0) {
            if !reached.contains(&face.next) {
                reached.push(face.next);
            }
        }
    }
    let mut rows = vec![vec![RBig::ZERO; size + 1]; size];
    for (state, row) in rows.iter_mut().enumerate() {
        row[state] = RBig::ONE;
        for face in dice[state].iter().filter(|_| reached.contains(&state)) {
            let ((constant, weight), sides) = (term(face), RBig::from(dice[state].len()));
            row[face.next] -= RBig::from(weight) / &sides;
            row[size] += constant / sides;
        }
    }
    for column in 0..size {
        let pivot = (column..size).find(|&row| !rows[row][column].is_zero())?;
        rows.swap(column, pivot);
        let unit: Vec<_> = rows[column].iter().map(|entry| entry / &rows[column][column]).collect();
        for row in &mut rows {
            let times = row[column].clone();
            row.iter_mut().zip(&unit).for_each(|(entry, unit)| *entry -= unit * &times);
        }
        rows[column] = unit;
    }
    Some(rows.into_iter().map(|mut row| row.remove(size)).collect())
}

fn means(dice: &[&[Face]]) -> Option<Vec<RBig>> {
    solve(dice, &[0], |face| (face.gain.into(), face.factor))
}

/// `E[(g + fX)^2] = g^2 + 2gf E[X] + f^2 E[X^2]`.
fn variance(dice: &[&[Face]], means: &[RBig]) -> RBig {
    let term = |&Face { gain, factor, next }: &Face| {
        (RBig::from(gain * gain) + RBig::from(2 * gain * factor) * &means[next], factor * factor)
    };
    &solve(dice, &[0], term).unwrap()[0] - means[0].pow(2)
}

/// The chance of each total up to `most`, if no gain is negative. Each total is one system, in
/// which a step that gains something leads to a lower total, already solved.
fn rows(dice: &[&[Face]], most: i64) -> Vec<RBig> {
    let mut by_total: Vec<Vec<RBig>> = Vec::new();
    for total in 0..=most {
        let term = |&Face { gain, factor, next }: &Face| match (factor, total - gain) {
            (0, left) => (u8::from(left == 0).into(), 0),
            _ if gain == 0 => (RBig::ZERO, 1),
            (_, ..0) => (RBig::ZERO, 0),
            (_, left) => (by_total[left as usize][next].clone(), 0),
        };
        by_total.push(solve(dice, &[0], term).unwrap());
    }
    by_total.into_iter().map(|mut chances| chances.remove(0)).collect()
}

/// The mean from state 0 under best play, if the process can be made to end.
fn best_mean(process: &Process, kind: Kind) -> Option<RBig> {
    let ending = process.strategies().into_iter().filter_map(|dice| means(&dice));
    if kind != Kind::TwoPlayers {
        return ending.map(|mut means| means.remove(0)).max();
    }
    // Both play their best if nobody gains by another option, in whichever state play begins.
    let everywhere: Vec<_> = (0..process.0.len()).collect();
    process.strategies().into_iter().find_map(|dice| {
        let means = solve(&dice, &everywhere, |face| (face.gain.into(), face.factor))?;
        let worth =
            |face: &Face| RBig::from(face.gain) + RBig::from(face.factor) * &means[face.next];
        let is_best = |(options, mean): (&Vec<Vec<Face>>, &RBig)| {
            options.iter().all(|option| average(option, worth) <= *mean)
        };
        process.0.iter().zip(&means).all(is_best).then(|| means[0].clone())
    })
}

/// Says whether the process ends.
fn check(process: &Process, kind: Kind, tuning: &'static Tuning) -> Outcome<bool> {
    let (failed, context) = (|error: Error| error.to_string(), Context::new());
    let roll = Roll::parse(&process.text()).map(|roll| Roll(roll.0, tuning));
    let Some(mean) = best_mean(process, kind) else {
        let moments = roll.and_then(|roll| roll.moments(Precision::Exact, &context));
        let refuses = moments.is_err_and(|error| error.message().contains("`from"));
        return require(refuses, || "it should name a call with no way out".into()).map(|()| false);
    };
    let roll = roll.map_err(failed)?;
    let exact = roll.moments(Precision::Exact, &context).map_err(failed)?;
    let float = roll.moments(Precision::Float, &context).map_err(failed)?;
    let near =
        |ours: f64, wanted: &RBig| (ours - to_f64(wanted)).abs() <= 1e-12 * (1.0 + ours.abs());
    require(same_fraction(exact.0.fraction(), &mean) && near(float.0.value(), &mean), || {
        format!("the mean should be {mean}, not {} or {}", exact.0.value(), float.0.value())
    })?;

    let unasked = Roll::parse(&process.text()).map(|roll| Roll(roll.0, tuning));
    let alone = unasked.and_then(|roll| roll.mean(Precision::Float, &context)).map_err(failed)?;
    require(near(alone.value(), &mean), || format!("the mean alone is {}", alone.value()))?;

    if matches!(kind, Kind::Absorbing | Kind::Counting) {
        let dice = &process.strategies()[0];
        let variance = variance(dice, &means(dice).unwrap());
        require(
            same_fraction(exact.1.fraction(), &variance) && near(float.1.value(), &variance),
            || format!("the variance should be {variance}"),
        )?;
        let table =
            roll.table_between(None, Some(7.into()), Precision::Exact, &context).map_err(failed)?;
        for (total, chance) in (0..).zip(rows(dice, 7)) {
            let ours = table.get(i64::into(total)).and_then(|row| row.fraction());
            require(
                ours.is_none() && chance.is_zero() || same_fraction(ours.as_ref(), &chance),
                || format!("total {total} should have the chance {chance}"),
            )?;
        }
    }

    let mut roller = Roller::new(0);
    let rolls =
        (0..SAMPLES).map(|_| roller.roll(&roll, &context).map(|it| it.total().unwrap().to_f64()));
    let seen = rolls.sum::<Result<f64, _>>().map_err(failed)? / SAMPLES as f64;
    let allowed = 6.0 * (exact.1.value() / SAMPLES as f64).sqrt() + 20.0 / SAMPLES as f64;
    require((seen - to_f64(&mean)).abs() <= allowed, || {
        format!("rolls average {seen}, not {mean}")
    })?;
    Ok(true)
}

#[test]
fn random_chains_agree_with_plain_elimination() {
    let wanted = setting("PIPSUM_CHAINS", 120) as usize;
    let mut roller = Seeded::new(setting("PIPSUM_SEED", 1));
    let (mut ending, mut faults) = (0, Vec::new());
    let kinds = [Kind::Absorbing, Kind::Counting, Kind::OnePlayer, Kind::TwoPlayers];
    for kind in kinds.into_iter().cycle().take(wanted) {
        let process = Process::random(kind, &mut roller);
        match check(&process, kind, &Tuning::USUAL)
            .and_then(|_| check(&process, kind, &Tuning::EAGER))
        {
            Ok(ends) => ending += usize::from(ends),
            Err(fault) => faults.push(format!("{}\n    {fault}", process.text())),
        }
    }
    faults.sort_by_key(String::len);
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(wanted / 2 < ending && ending < wanted, "{ending} of {wanted} end");
}
