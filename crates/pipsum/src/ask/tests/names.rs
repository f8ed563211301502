//! Names with which the rest of a formula only calculates, against the roller.

use super::{Checked, check};
use crate::ask::Roll;
use crate::context::{Context, Precision};
use crate::quantity::Tuning;
use crate::simulate::{Randomness, Seeded};

pub(super) fn pick<'a>(random: &mut Seeded, choices: &'a str) -> &'a str {
    let choices: Vec<_> = choices.split('|').collect();
    choices[random.below(choices.len() as u64).unwrap() as usize]
}

fn calculation(random: &mut Seeded, depth: u32) -> String {
    let templates = "X+X|X-X|X*X|X//X|X%X|X/X|X^2|max(X, X)|min(X, X)|abs(X)|floor(X/X)|X > X|X == X|X and X|\
                     X or X|not X|if X then X else X";
    let template = pick(random, if depth == 0 { "va|vb|vc|va|vb|vc|2|0-3" } else { templates });
    let fill = |letter: char| match letter {
        'X' => format!("({})", calculation(random, depth - 1)),
        _ => letter.into(),
    };
    template.chars().map(fill).collect()
}

#[test]
fn calculations_agree_with_the_roller() {
    let (mut random, mut exact) = (Seeded::new(1), 0);
    for _ in 0..40 {
        let rolls = "d3|d4|2d2|dF|d{1,1,5}|2d3kh1|4|2*max(d4/2, 1)";
        let [a, b, c] = [(); 3].map(|()| pick(&mut random, rolls));
        let text =
            format!("let va = {a}; let vb = {b}; let vc = {c}; {}", calculation(&mut random, 3));
        for tuning in [&Tuning::USUAL, &Tuning::EAGER] {
            let roll = Roll(Roll::parse(&text).unwrap().0, tuning);
            let checked = check(&roll).unwrap_or_else(|fault| panic!("{text}: {fault}"));
            exact += u32::from(checked == Checked::Exactly);
        }
    }
    assert!(exact > 30, "{exact}");
}

#[test]
fn a_whole_roll_made_of_halves_is_bound_to_its_totals() {
    let text =
        "let va = 2*max(d20/2, 3); let vb = d20; let vc = d20; max(va, vb, vc) - min(va, vb, vc)";
    let (mean, _) = Roll::parse(text).unwrap().moments(Precision::Exact, &Context::new()).unwrap();
    assert_eq!(mean.fraction().unwrap().to_string(), "19/2");
}

#[test]
fn endless_names_keep_their_exact_chances() {
    let text = "let va = d6!; let vb = d6!; let vc = d6!; max(va, vb, vc) + min(va, vb, vc)";
    let chance =
        Roll::parse(text).unwrap().chance(Some(40.into()), None, Precision::Auto, &Context::new());
    assert_eq!(chance.unwrap().fraction().unwrap().to_string(), "10982413/156728328192");
}

#[test]
fn a_far_chance_of_endless_names_lies_within_its_bounds() {
    let text = "let va = d6!; let vb = d6!; let vc = d6!; va*vb + vb*vc + va*vc";
    let faces =
        || (1..150).filter(|face| face % 6 != 0).map(|face| (face, 6f64.powi(-face / 6 - 1)));
    let mut wanted = 0.0;
    for (a, p) in faces() {
        for (b, q) in faces() {
            let passing = faces().filter(|(c, _)| a * b + b * c + a * c >= 300);
            wanted += p * q * passing.map(|(_, r)| r).sum::<f64>();
        }
    }
    let roll = Roll::parse(text).unwrap();
    let chance = roll.chance(Some(300.into()), None, Precision::Auto, &Context::new()).unwrap();
    assert!((chance.to_f64() / wanted - 1.0).abs() < 1e-12, "{chance:?} is not {wanted}");
}

#[test]
fn endless_names_keep_their_bounds() {
    let text = "let va = d2!; let vb = d2!; let vc = d2!; max(va, vb, vc) - min(va, vb, vc)";
    let mean = |roll: Roll| roll.moments(Precision::Auto, &Context::new()).unwrap().0;
    let [high, low] = ["3d2!!kh1", "3d2!!kl1"].map(|text| mean(Roll::parse(text).unwrap()).value());
    let spread = mean(Roll::parse(text).unwrap());
    assert!((spread.value() - (high - low)).abs() < 1e-12, "{spread:?}");
    assert!(spread.error_bound().is_some_and(|bound| bound < 1e-11), "{spread:?}");
}
