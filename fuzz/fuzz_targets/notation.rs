//! Parses, evaluates and rolls any text under small limits.
//!
//! The first byte picks the dialect and the question; the rest is read as a formula, and as a file.
//! Run it with
//! `cargo fuzz run notation -- -dict=fuzz/notation.dict -max_len=128 -malloc_limit_mb=64`.

#![no_main]

use std::time::{Duration, Instant};

use libfuzzer_sys::fuzz_target;
use pipsum::{
    Context, Dialect, Error, Fraction, Game, ParseOptions, Precision, Roll, Roller, parameters_in,
    parse_face_counts,
};

const TIME_LIMIT: Duration = Duration::from_millis(10);
/// Far enough past the limit that a busy machine is not to blame.
const OVERRUN: Duration = Duration::from_secs(2);

fn context() -> Context {
    Context::new().with_time_limit(TIME_LIMIT).with_memory_limit(8 << 20)
}

fn check_place(error: &Error, text: &str) {
    assert!(error.span().is_none_or(|span| text.get(span).is_some()), "{error:?} points nowhere");
    assert!(error.calls().iter().all(|call| text.get(call.span()).is_some()), "{error:?}");
}

fn ask(roll: &Roll, question: u8) -> Result<(), Error> {
    let half: Fraction = "1/2".parse()?;
    let precision =
        [Precision::Auto, Precision::Exact, Precision::Float][usize::from(question % 3)];
    match question / 3 {
        0 => roll.chance(Some(7.into()), None, precision, &context()).map(drop),
        1 => roll.stats(precision, &context()).map(drop),
        2 => roll.quantile(&half, precision, &context()).map(drop),
        3 => roll.versus(roll, precision, &context()).map(drop),
        4 => roll.modes(&context()).map(drop),
        _ => {
            let table = roll.table(precision, &context())?;
            let listed: f64 = table.rows().map(|row| row.chance().to_f64()).sum();
            let beyond = table.beyond().map_or(0.0, |beyond| beyond.to_f64());
            assert!((listed + beyond - 1.0).abs() < 1e-6, "the chances are {listed} + {beyond}");
            Ok(())
        }
    }
}

fn try_roll(roll: Result<Roll, Error>, source: &str, choice: u8) {
    let roll = match roll {
        Ok(roll) => roll,
        Err(error) => return check_place(&error, source),
    };
    assert!(!roll.reading().is_empty());
    let played = Roller::new(choice.into()).roll(&roll, &context()).map(drop);
    for result in [played, ask(&roll, choice % 23)] {
        result.unwrap_or_else(|error| check_place(&error, source));
    }
}

fuzz_target!(|data: &[u8]| {
    let Some((&choice, text)) = data.split_first() else { return };
    let Ok(text) = std::str::from_utf8(text) else { return };
    let start = Instant::now();

    if let Some(Err(error)) = parse_face_counts(text) {
        check_place(&error, text);
    }
    let mut options = ParseOptions::new().yes_or_no(choice >= 200);
    if let Some(&dialect) = Dialect::ALL.get(usize::from(choice % 7)) {
        options = options.dialect(dialect);
    }
    for name in parameters_in(text).iter().take(2) {
        options = options.parameter(name, 3.into());
    }
    try_roll(options.parse(text), text, choice);
    // A file of one plain line would repeat that work.
    if text.contains(['\n', '"'])
        && let Ok(game) = Game::parse(text)
    {
        game.faults(&options).iter().for_each(|error| check_place(error, text));
        for entry in game.entries().iter().take(3) {
            try_roll(game.roll(entry, &options), text, choice);
        }
        try_roll(game.roll_of("f(2)", &options), &game.source_of("f(2)"), choice);
    }
    assert!(start.elapsed() < OVERRUN, "the time limit was overrun");
});
