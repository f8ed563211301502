//! The files of examples/, against figures from elsewhere.

use std::path::Path;

use pipsum::{Context, Game, ParseOptions, Precision, Roll, Roller};

pub(crate) fn example(name: &str, options: &ParseOptions) -> Vec<Roll> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../examples/{name}.dice"));
    let game = Game::parse(&std::fs::read_to_string(path).unwrap()).unwrap();
    game.rolls(options).unwrap()
}

/// The figures are the published ones, or come from enumeration by other means.
#[test]
fn the_examples_give_the_known_figures() {
    let options = ParseOptions::new().parameter("rating", 2.into()).parameter("armour", 18.into());
    let options = options.parameter("cap", 300.into()).parameter("goal", 20.into());
    for (name, roll, outcome, expected) in [
        ("attack", 0, None, 5.85),
        ("blackjack", 0, Some("bust"), 345_176_856.0 / 815_730_721.0),
        ("blades", 0, Some("partial"), 4.0 / 9.0),
        ("craps", 0, Some("win"), 244.0 / 495.0),
        ("craps", 1, None, 557.0 / 165.0),
        ("farkle", 0, None, 4_168_600_476_775.0 / 9_795_520_512.0),
        ("pig", 0, None, 0.615_558_549_804_745),
        ("poker", 0, Some("straight"), 10_200.0 / 2_598_960.0),
        ("poker", 0, Some("flush"), 5_108.0 / 2_598_960.0),
        ("risk", 0, Some("2"), 2_890.0 / 7_776.0),
        ("risk", 1, Some("attacker"), 0.567_592_872_135_130),
        ("snakes-and-ladders", 0, None, 39.225_122_308_235),
        ("solo-pig", 0, None, 2.663_405_480_786_764),
        ("x-wing", 0, Some("hits: 1, crits: 1"), 1_875.0 / 16_384.0),
        ("yahtzee", 0, Some("small straight"), 960.0 / 7_776.0),
        ("yahtzee-holds", 0, None, 5_485_535.0 / 15_116_544.0),
    ] {
        let (roll, context) = (&example(name, &options)[roll], Context::new());
        let figure = match outcome {
            None => roll.mean(Precision::Auto, &context).unwrap().value(),
            Some(outcome) => {
                let outcomes = roll.table(Precision::Auto, &context).unwrap();
                outcomes
                    .rows()
                    .find(|row| row.outcome().to_string() == outcome)
                    .unwrap()
                    .chance()
                    .to_f64()
            }
        };
        assert!((figure / expected - 1.0).abs() < 1e-11, "{name}: {figure}, not {expected}");
        Roller::new(1).roll(roll, &context).unwrap();
    }
}

/// The figures come from the C programs in bench/full-size, and from enumeration by other means.
#[test]
fn the_real_games_give_the_known_means_at_small_sizes() {
    let sizes = [("boxes", 8), ("pieces", 1), ("tiles", 9)].into_iter();
    let options =
        sizes.fold(ParseOptions::new(), |all, (name, size)| all.parameter(name, size.into()));
    for (name, expected) in [
        ("yahtzee-game", 162.561_407_553_367),
        ("blackjack-shoe", -0.004_192_609_705),
        ("ur", 0.530_049_839_525),
        ("shut-the-box", 466_473_281.0 / 6_530_347_008.0),
        ("video-poker", 1_661.0 / 1_081.0),
    ] {
        let mean =
            example(name, &options)[0].mean(Precision::Float, &Context::new()).unwrap().value();
        assert!((mean - expected).abs() < 1e-11, "{name}: {mean}, not {expected}");
    }
}

#[test]
fn a_table_far_out_of_reach_is_refused_by_the_count_of_its_tapes() {
    let yahtzee = &example("yahtzee-game", &ParseOptions::new())[0];
    let error = yahtzee.table(Precision::Float, &Context::new()).unwrap_err();
    // The machine would fill the memory with some millions.
    let count = error.message().split(' ').find_map(|word| word.parse::<u64>().ok());
    assert!(count > Some(50_000_000), "{error}");
    assert!(error.help().unwrap().contains("the mean alone"));
}

#[test]
fn a_game_on_tapes_has_one_answer_on_any_number_of_threads() {
    let options = ParseOptions::new().parameter("boxes", 9.into());
    let [one, many] = [1, 0].map(|threads| {
        let context = Context::new().with_threads(threads).with_explanation();
        let moments =
            example("yahtzee-game", &options)[0].moments(Precision::Float, &context).unwrap();
        let shared = "tapes that carry `open`, `upper`, `fifty`";
        assert!(context.take_explanation().iter().any(|line| line.starts_with(shared)));
        moments
    });
    assert_eq!(one, many);
}
