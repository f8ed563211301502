//! Tapes against exact fractions from the machine, on random games of turns and of cards.

use super::{context, setting};
use crate::ParseOptions;
use crate::ask::{Game, Roll, Roller};
use crate::context::Precision;
use crate::error::ErrorKind;
use crate::number::Figure;
use crate::quantity::Tuning;
use crate::simulate::{Randomness, Seeded};

/// Each `<a|b>` becomes one of its parts.
const TURNS: &str = r#"
def turn(open, bank, flag) =
  if <count(open) == 0|same(open, {})|total(open) < 2|max(open) < 2> then <bank|3 * (bank >= 4)|abs(bank - 3)|flag + d4|1/3>
  else throw(open, bank, flag, {}, <0|1|1|2>)
def throw(open, bank, flag, held, left) =
  let hand = held + (2 - count(held))<d3|d{1, 1, 4}>;
  if left > 0 then <best|best|least>(throw(open, bank, flag, keep, left - 1) for keep in subsets(hand))
  else <best|best|least>(fill(open, bank, flag, hand, box) for box in <open|unique(open)|highest(open, 2)|lowest(open)|{b for b in open if b != 9 - bank}|{1..4} if count(open == box)>)
def fill(open, bank, flag, hand, box) =
  let got = <box * count(hand == box)|if flag then total(hand) else 1|count(common(open, hand))|count(open < max(hand))|straight(hand) - bank % 3|2 * (max(hand) in open)|total(put([bank, 1, 2], 2, flag))|count(x == 1 for x in [flag, max(hand)])|[bank, flag][max(hand)]|6 // (3 - count(hand == 1) - flag)|count(sets(open))>;
  <got +|got +|got + d2 +|10 -|got + (1 + flag) *|got/2 +|sign(got - bank) + 0.5 *> turn(<without(open, {box})|without(open, {box})|{b for b in open if b != box}|if flag then without(open, {box, 2}) else without(open, {box})>,
    <min(bank + got, 5)|bank + (got > 1)|max(bank - got, -2)|(bank + got) // 2|if box == 2 then 0 else bank + 1>,
    <flag or box == 2|not flag|count(hand == 1) == 2|flag and got != 1>)
turn(<{1..3}|{1..4}|{1, 2, 2, 3}>, <0|2>, 0)
"#;

const CARDS: &str = r#"
def deck = <{1..3:4}|{1:2, 2:5, 4:4}|{1..4:2}|{1..3:3}>
def bank(hand, left) =
  if total(hand) >= <4|5> then <total(hand)|count(hand)|max(hand) * (total(hand) < 7)>
  else let cards = <draw(1, left)|draw(1, left)|draw(2, left)|draw(1, without(left, hand))|draw(1, left + {1})|draw(1, {c for c in left if c < 4})>;
  bank(hand + cards, <without(left, cards)|without(left, cards)|left>)
def play(hand) =
  let left = without(deck, hand);
  if total(hand) >= 6 then -1
  else best(sign(total(hand) - bank(<{}|{2}|highest(hand)>, left)), play(hand + draw(1, left)))
play(draw(1, deck))
"#;

fn filled(template: &str, random: &mut Seeded) -> String {
    // A comparison has a space on both sides, and the edge of a hole has none inside.
    let guarded = template.replace(" < ", " LESS ").replace(" > ", " MORE ").replace(">=", "MORE=");
    let mut text = String::new();
    for (place, part) in guarded.split(['<', '>']).enumerate() {
        let ways: Vec<_> = if place % 2 == 1 { part.split('|').collect() } else { vec![part] };
        text += ways[random.below(ways.len() as u64).unwrap() as usize];
    }
    text.replace("LESS", "<").replace("MORE", ">")
}

fn parsed(text: &str, tuning: &'static Tuning) -> Roll {
    let rolls = Game::parse(text).and_then(|game| game.rolls(&ParseOptions::new()));
    Roll(rolls.expect(text).remove(0).0, tuning)
}

fn assert_near(found: &Figure, exact: &Figure, text: &str) {
    let slack = found.error_bound().unwrap_or(1e-12 * exact.value().abs().max(0.01));
    assert!(slack < 1e-6 * exact.value().abs().max(1.0), "{found:?} is too loose for {text}");
    assert!((found.value() - exact.value()).abs() <= slack, "{found:?}, not {exact:?}, for {text}");
}

/// Gives how many of the games were solved by tapes.
fn check(template: &str, count: u64) -> u64 {
    let (mut random, mut taped) = (Seeded::new(setting("PIPSUM_SEED", 1)), 0);
    for _ in 0..count {
        let text = filled(template, &mut random);
        let parse = |tuning| parsed(&text, tuning);
        let (eager, ctx) = (parse(&Tuning::EAGER), context().with_explanation());
        let found = eager.moments(Precision::Float, &ctx);
        match (found, parse(&Tuning::USUAL).moments(Precision::Exact, &context())) {
            (Ok(found), Ok(exact)) => {
                assert_near(&found.0, &exact.0, &text);
                assert_near(&found.1, &exact.1, &text);
                assert_near(
                    &parse(&Tuning::EAGER).mean(Precision::Float, &ctx).unwrap(),
                    &exact.0,
                    &text,
                );
            }
            (Err(found), Err(exact)) => {
                assert_eq!(
                    (found.kind(), exact.kind()),
                    (ErrorKind::Input, ErrorKind::Input),
                    "{text}"
                )
            }
            (found, exact) => panic!("{found:?}, not {exact:?}, for {text}"),
        }
        taped += u64::from(
            ctx.take_explanation().iter().any(|line| line.starts_with("tapes that carry")),
        );
    }
    taped
}

#[test]
fn random_turns_have_the_same_moments_by_tapes() {
    let count = setting("PIPSUM_TAPES", 90);
    assert!(check(TURNS, count) > count / 2);
}

#[test]
fn random_deals_have_the_same_moments_by_tapes() {
    let count = setting("PIPSUM_TAPES", 90) / 3;
    assert!(check(CARDS, count) > count / 3);
}

#[test]
fn a_game_is_played_alike_by_tapes_and_by_its_whole_strategy() {
    let mut random = Seeded::new(2);
    for seed in 0..12 {
        let text = filled(TURNS, &mut random);
        let [whole, taped] = [&Tuning::USUAL, &Tuning::EAGER].map(|it| parsed(&text, it));
        // Asking for the mean leaves the tapes for the roller.
        if taped.mean(Precision::Float, &context()).is_ok() {
            let play = |roll| {
                Roller::new(seed).roll(roll, &context()).map(|it| format!("{it:?}")).unwrap()
            };
            assert_eq!(play(&whole), play(&taped), "{text}");
        }
    }
}
