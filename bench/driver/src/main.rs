//! Times one question in process. Reads a JSON job on standard input and prints a JSON result;
//! `harness.py` describes both.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use pipsum::{Context, Distribution, Format, Layout, Precision, Question, Request, Roll, Total};
use serde_json::{Value, json};

/// A table's digest is its generating function at `POINT`, modulo `PRIME`.
const PRIME: u128 = (1 << 61) - 1;
const POINT: u128 = 1_234_567_891;

const BUDGET: Duration = Duration::from_millis(150);

fn main() -> Result<(), Box<dyn Error>> {
    let job: Value = serde_json::from_reader(std::io::stdin())?;
    let total = |name: &str| job[name].as_i64().map(Total::from);
    let (at_least, at_most) = (total("at_least"), total("at_most"));
    let precision = match job["exact"].as_bool() {
        Some(true) => Precision::Exact,
        Some(false) => Precision::Float,
        None => Precision::Auto,
    };
    let context = || Context::new().with_threads(job["threads"].as_u64().unwrap_or(1) as usize);
    let formula = job["formula"].as_str().ok_or("no formula")?;
    let question = match (job["question"].as_str(), job["modulus"].as_u64()) {
        (Some("digest"), _) => {
            let table =
                || Roll::parse(formula)?.table_between(at_least, at_most, precision, &context());
            return time(table, |table| Ok(digest(&table, &job["sample"])));
        }
        (Some("table"), _) => Question::Table { from: at_least, to: at_most },
        (Some("prob"), Some(prime)) => Question::Residue { at_least, at_most, prime },
        (Some("prob"), None) => Question::Chance { at_least, at_most },
        (Some("stats"), _) => Question::Stats,
        (Some("mode"), _) => Question::Mode,
        _ => return Err("unknown question".into()),
    };
    let mut request = Request::new(question).precision(precision);
    for setting in job["set"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        request = request.parameter(setting.parse()?);
    }
    time(
        || request.answer(&[formula], &context()),
        |report| report.render(&Layout::new(Format::Json), &context()).map(Value::from),
    )
}

/// Prints the best time of repeated runs, the peak memory of the first, and its answer.
fn time<T>(
    work: impl Fn() -> pipsum::Result<T>,
    describe: impl FnOnce(T) -> pipsum::Result<Value>,
) -> Result<(), Box<dyn Error>> {
    let started = Instant::now();
    let first = work()?;
    let (mut best, peak) = (started.elapsed(), peak_bytes());
    let answer = describe(first)?;
    let repeats = if best > Duration::from_secs(1) { 0 } else { 2 };
    let (started, mut runs) = (Instant::now(), 0);
    while runs < repeats || (repeats > 0 && started.elapsed() < BUDGET) {
        let start = Instant::now();
        let result = black_box(work()?);
        (best, runs) = (best.min(start.elapsed()), runs + 1);
        drop(result);
    }
    println!("{}", json!({"seconds": best.as_secs_f64(), "peak_bytes": peak, "answer": answer}));
    Ok(())
}

/// The most memory that the process has held, where the system tells.
fn peak_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with("VmHWM:"))?;
    Some(1024 * line.split_whitespace().nth(1)?.parse::<u64>().ok()?)
}

fn digest(table: &Distribution, sample: &Value) -> Value {
    let residue = |bytes: &[u8]| {
        let fold = |high: u128, word: &[u8]| {
            word.iter().rfold(high, |high, &byte| high << 8 | u128::from(byte)) % PRIME
        };
        bytes.chunks(8).rfold(0, fold)
    };
    let (mut value, mut power, mut bytes) = (0, 1, 0);
    for row in table.rows() {
        let count = row.count().map(|count| count.to_le_bytes());
        bytes += count.as_ref().map_or(size_of::<pipsum::Float>(), Vec::len);
        value = (value + power * residue(&count.unwrap_or_default())) % PRIME;
        power = power * POINT % PRIME;
    }
    let chances: Vec<_> = table.rows().map(|row| row.chance()).collect();
    let chance = |total: &Value| Some(table.get(total.as_i64()?.into())?.chance().to_string());
    json!({
        "rows": table.len(),
        "first": table.rows().next().map(|row| row.total().unwrap().to_f64()),
        "value": value as u64,
        "denominator": table.denominator().map(|whole| residue(&whole.to_le_bytes()) as u64),
        "bytes": bytes,
        "symmetric": chances.iter().eq(chances.iter().rev()),
        "sample": sample.as_array().into_iter().flatten().map(chance).collect::<Vec<_>>(),
    })
}
