//! Random games, each written in ways that mean the same. All must give the same fractions, from
//! about the same work.

use super::setting;
use crate::ask::Roll;
use crate::context::{Context, Precision};
use crate::simulate::{Randomness, Seeded};

/// Up to this much work goes into compiling a game, whatever its size.
const COMPILING_SECONDS: f64 = 1e-3;

/// Two counters fall by what is rolled until one is used up. Each rule is a template over `A`, `B`,
/// and `R` for the roll.
struct Game {
    roll: &'static str,
    reading: &'static str,
    next: [&'static str; 2],
    gain: &'static str,
    /// Another way on, which the player may take instead.
    option: Option<[&'static str; 2]>,
    size: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Spelling {
    names_values: bool,
    names_call: bool,
    has_helpers: bool,
    packs_record: bool,
    accumulates: bool,
    gives_record: bool,
}

fn pick<T: Copy>(random: &mut Seeded, options: &[T]) -> T {
    options[random.below(options.len() as u64).unwrap() as usize]
}

impl Game {
    fn random(random: &mut Seeded) -> Self {
        let pool = "(min(A, 3))d6";
        let (roll, reading) = pick(
            random,
            &[
                ("d4", "R - 1"),
                ("d6", "R > 2"),
                (pool, "count(R >= 4)"),
                (pool, "(highest(R) > 4) + (lowest(R) > 2)"),
                ("2d4", "count(unique(R)) + (total(R) == 5) - 1"),
            ],
        );
        let next = [["A - K", "B - (K == 0)"], ["A - K", "B"], ["A - (K > 0)", "B - K"]];
        let options = [None, None, Some(["A - 1", "B - 2"]), Some(["A", "B - 1"])];
        let (next, option) = (pick(random, &next), pick(random, &options));
        let gain = pick(random, &["1", "K", "(K + A % 3)", "d2"]);
        Self { roll, reading, next, gain, option, size: 24 + random.below(8).unwrap() }
    }

    fn text(&self, how: Spelling) -> String {
        let call = |[a, b]: [&str; 2], gain: &str| {
            let state =
                if how.packs_record { format!("(a: {a}, b: {b})") } else { format!("{a}, {b}") };
            let gain =
                if how.gives_record { format!("(sum: {gain}, turns: 1)") } else { gain.into() };
            match (how.accumulates, how.names_call, how.has_helpers) {
                (true, ..) => format!("go({state}, so_far + {gain})"),
                (_, true, _) => format!("(let rest = go({state}); rest + {gain})"),
                (.., true) => format!("plus({gain}, go({state}))"),
                _ => format!("{gain} + go({state})"),
            }
        };
        let mut onward = call(self.next, self.gain);
        if let Some(other) = self.option {
            onward = format!("best({onward}, {})", call(other, "2"));
        }
        let (mut defs, mut lets) = (String::from("def plus(x, y) = x + y; "), String::new());
        let (roll, reading) = (self.roll, self.reading.replace('R', "r"));
        if how.has_helpers {
            defs +=
                &format!("def throw(n) = {}; def read(r) = {reading}; ", roll.replace('A', "n"));
            lets += "let k = read(throw(A)); ";
        } else if how.names_values {
            lets += &format!(
                "let n = A + 0; let r = {}; let j = {reading}; let k = j; ",
                roll.replace('A', "n")
            );
        } else {
            lets += &format!("let r = {roll}; let k = {reading}; ");
        }
        let (own, a, b) = if how.packs_record { ("s", "s.a", "s.b") } else { ("a, b", "a", "b") };
        let (more, end, first) =
            if how.accumulates { (", so_far", "so_far", ", 0") } else { ("", "0", "") };
        let body = format!("if A <= 0 or B <= 0 then {end} else {lets}{onward}");
        let body = body.replace('A', a).replace('B', b).replace('K', "k");
        let start = if how.packs_record { "(a: N, b: N)" } else { "N, N" }
            .replace('N', &self.size.to_string());
        let field = if how.gives_record { ".sum" } else { "" };
        format!("{defs}def go({own}{more}) = {body};  go({start}{first}){field}")
    }
}

fn moments_and_work(text: &str) -> (String, f64) {
    let (roll, ctx) =
        (Roll::parse(text).unwrap_or_else(|error| panic!("{text}: {error}")), Context::new());
    let (mean, variance) =
        roll.moments(Precision::Exact, &ctx).unwrap_or_else(|error| panic!("{text}: {error}"));
    (
        format!("{} {}", mean.fraction().unwrap(), variance.fraction().unwrap()),
        ctx.seconds_worked().max(COMPILING_SECONDS),
    )
}

#[test]
fn every_spelling_gives_the_same_fractions_from_like_work() {
    let mut random = Seeded::new(setting("PIPSUM_SEED", 1));
    for _ in 0..setting("PIPSUM_GAMES", 150) / 6 {
        let game = Game::random(&mut random);
        let (expected, work) = moments_and_work(&game.text(Spelling::default()));
        for _ in 0..4 {
            let mut flip = || pick(&mut random, &[false, true]);
            let text = game.text(Spelling {
                names_values: flip(),
                names_call: flip(),
                has_helpers: flip(),
                packs_record: flip(),
                accumulates: flip(),
                // Only numbers are chosen between.
                gives_record: flip() && game.option.is_none() && game.gain != "d2",
            });
            let (found, own_work) = moments_and_work(&text);
            assert_eq!(found, expected, "{text}");
            assert!(
                (1.0 / 3.0..3.0).contains(&(own_work / work)),
                "{own_work} beside {work}: {text}"
            );
        }
    }
}

#[test]
fn a_later_question_does_not_explore_and_decide_again() {
    let text = "def turn(score) = 1 + roll(score, 0); def roll(score, pot) = let face = d6; \
        if face == 1 then turn(score) else if score + pot + face >= 40 then 0 \
        else least(roll(score, pot + face), turn(score + pot + face)); turn(0)";
    let chance_and_work = |roll: &Roll, precision| {
        let ctx = Context::new();
        let chance = roll.chance(None, Some(3.into()), precision, &ctx).unwrap();
        ((chance.to_f64(), chance.fraction().cloned()), ctx.seconds_worked())
    };
    let asked = Roll::parse(text).unwrap();
    for precision in [Precision::Float, Precision::Exact] {
        let (expected, work) = chance_and_work(&Roll::parse(text).unwrap(), precision);
        asked.mean(precision, &Context::new()).unwrap();
        let (found, later_work) = chance_and_work(&asked, precision);
        assert_eq!(found, expected);
        assert!(later_work < 0.6 * work, "{later_work} beside {work}");
    }
}

#[test]
fn a_strategy_is_not_decided_again_after_another_question() {
    let text = "def turn(score) = d2 + roll(score, 0); def roll(score, pot) = let face = d6; \
        if face == 1 then turn(score) else if score + pot + face >= 40 then 0 \
        else least(roll(score, pot + face), turn(score + pot + face)); turn(0)";
    let choices_and_work = |roll: &Roll| {
        let ctx = Context::new();
        let strategy = roll.strategy(&ctx).unwrap();
        let rows = strategy.rows.iter().map(|(situation, row)| (situation.clone(), row.option));
        (rows.collect::<Vec<_>>(), ctx.seconds_worked())
    };
    let (asked, (expected, work)) =
        (Roll::parse(text).unwrap(), choices_and_work(&Roll::parse(text).unwrap()));
    asked.mean(Precision::Auto, &Context::new()).unwrap();
    let (found, later_work) = choices_and_work(&asked);
    assert_eq!(found, expected);
    assert!(later_work < 0.7 * work, "{later_work} beside {work}");
}
