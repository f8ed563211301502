//! Runs arbitrary AnyDice programs. None may panic or outlast its limits, and exact and
//! floating-point runs of one program must agree.

#![no_main]

use std::time::{Duration, Instant};

use libfuzzer_sys::fuzz_target;
use pipsum::{Context, ErrorKind, Precision, ProgramRun, run_program};

/// Each byte past ASCII stands for one of these, so that most mutations still parse.
#[rustfmt::skip]
const PHRASES: &[&str] = &[
    " output ", " named \"[X]\" ", " function: f X:n { ", " function: g X:s Y:n { ",
    " function: h X:d { ", " result: ", " } ", " if X ", " { ", " } else { ", " loop Y over ",
    " X: ", " Y: ", " [f ", " [g ", " [h ", "[f X]", "[f d6]", "[g 5d4 1d3]", "[g X Y]", "[h X]",
    "[highest ", "[lowest ", "[middle ", " of ", " and ", "[count ", " in ", " contains ",
    "[explode ", "[sort ", "[reverse ", "[absolute ", "[maximum of ", "d{}", "{}", "{1..4}", "..",
    "d6", "3d4", "d{0,0,7}", "d{-2..1}", "100d6", "1000000", "4294967296", "2^62", "(-2^63)",
    "9223372036854775807", "d{-2^63,2^62}", "{X,Y}", "1@X", "#X", ">=", "!=",
    " set \"position order\" to \"lowest first\" ", " set \"explode depth\" to ",
    " set \"maximum function depth\" to ", "\u{201c}", "\u{201d}", "\u{a0}", "\u{feff}", "é",
];

const TIME_LIMIT: Duration = Duration::from_millis(20);
/// Generous, since the machine may be busy.
const OVERRUN: Duration = Duration::from_secs(2);

fn run(program: &str, precision: Precision) -> pipsum::Result<ProgramRun> {
    let ctx = Context::new().with_time_limit(TIME_LIMIT).with_memory_limit(32 << 20);
    let start = Instant::now();
    let outcome = run_program(program, precision, &ctx);
    assert!(start.elapsed() < OVERRUN, "the time limit was missed by {program}");
    if let Err(error) = &outcome {
        let spans = error.calls().iter().map(|call| call.span()).chain(error.span());
        spans.for_each(|span| assert!(program.get(span).is_some(), "a bad span in {program}"));
    }
    outcome
}

fn assert_agree(exact: &ProgramRun, float: &ProgramRun, program: &str) {
    assert_eq!(exact.outputs().len(), float.outputs().len(), "{program}");
    for (exact, float) in exact.outputs().iter().zip(float.outputs()) {
        let (exact, float) = (exact.distribution(), float.distribution());
        assert!(exact.is_exact() && exact.len() == float.len(), "{program}");
        for (exact, float) in exact.rows().zip(float.rows()) {
            let (a, b) = (exact.chance().ln(), float.chance().ln());
            assert!(exact.total() == float.total() && (a - b).abs() < 1e-9, "{program}");
        }
        let mass: f64 = exact.rows().map(|row| row.chance().to_f64()).sum();
        assert!(exact.is_empty() || (mass - 1.0).abs() < 1e-9, "{program}");
    }
}

fuzz_target!(|bytes: &[u8]| {
    let mut program = String::new();
    for &byte in bytes {
        match byte.checked_sub(128) {
            Some(index) => program += PHRASES[usize::from(index) % PHRASES.len()],
            None => program.push(byte.into()),
        }
    }
    pipsum::looks_like_program(&program);
    match run(&program, Precision::Exact) {
        Ok(exact) => match run(&program, Precision::Float) {
            Ok(float) => assert_agree(&exact, &float, &program),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Limit, "{program}"),
        },
        Err(error) if error.kind() == ErrorKind::Limit => drop(run(&program, Precision::Auto)),
        Err(_) => {}
    }
});
