//! Runs each program of a JSON list on standard input with both engines, in this process and on
//! one thread, and prints the two total times. It fails if their answers differ.

use std::error::Error;
use std::time::Instant;

use pipsum::{Context, Precision};

/// For each output, its totals with their chances; `None` for a program that is refused.
type Answer = Option<Vec<Vec<(i64, f64)>>>;

fn by_pipsum(program: &str) -> Answer {
    let run =
        pipsum::run_program(program, Precision::Auto, &Context::new().with_threads(1)).ok()?;
    let row = |row: pipsum::Row| Some((row.total()?.to_i64()?, row.chance().to_f64()));
    run.outputs().iter().map(|output| output.distribution().rows().map(row).collect()).collect()
}

fn by_eurydice(program: &str) -> Answer {
    let report = eurydice_engine::Engine::new().run_source(program);
    let row = |(total, chance): (&[i32], f64)| (total[0].into(), chance);
    let outputs =
        report.outputs.iter().map(|output| output.distribution.entries().map(row).collect());
    report.diagnostics.first_error().is_none().then(|| outputs.collect())
}

fn agree(ours: &Answer, theirs: &Answer) -> bool {
    let (Some(ours), Some(theirs)) = (ours, theirs) else { return ours == theirs };
    let same_row = |(a, b): (&(i64, f64), &(i64, f64))| a.0 == b.0 && (a.1 - b.1).abs() < 1e-9;
    ours.iter().map(Vec::len).eq(theirs.iter().map(Vec::len))
        && ours.iter().flatten().zip(theirs.iter().flatten()).all(same_row)
}

fn main() -> Result<(), Box<dyn Error>> {
    let programs: Vec<String> = serde_json::from_reader(std::io::stdin().lock())?;
    let timed = |engine: fn(&str) -> Answer, program: &str, seconds: &mut f64| {
        let start = Instant::now();
        let answer = engine(program);
        *seconds += start.elapsed().as_secs_f64();
        answer
    };
    let (mut our_seconds, mut their_seconds) = (0.0, 0.0);
    for program in &programs {
        let ours = timed(by_pipsum, program, &mut our_seconds);
        if !agree(&ours, &timed(by_eurydice, program, &mut their_seconds)) {
            return Err(format!("the answers differ for:\n{program}").into());
        }
    }
    println!("[{our_seconds}, {their_seconds}]");
    Ok(())
}
