//! The engine as WebAssembly: a job goes in, and a rendered report comes out. `js/engine.js` is the
//! only caller, and `js/job.d.ts` describes a job.

mod editor;
mod failure;
mod games;
mod job;

use std::ops::ControlFlow;
use std::time::Duration;

use pipsum::Context;
use wasm_bindgen::prelude::*;

pub use editor::{parameters_in_game, rolls_in_game, tokens_in};
use failure::Failure;
pub use games::{dice_of, rolls_in};
pub use job::Job;

#[wasm_bindgen(raw_module = "../js/host.js")]
extern "C" {
    fn milliseconds() -> f64;
    #[wasm_bindgen(js_name = reportProgress)]
    fn report_progress(fraction: Option<f64>);
}

/// Answers a job in the format that it names.
#[wasm_bindgen]
pub fn answer(job: &Job) -> Result<String, JsValue> {
    let ctx = context(job);
    let sources = job.sources();
    let sources: Vec<_> = sources.iter().map(String::as_str).collect();
    let request = job.request()?;
    let report = match sources[..] {
        [program] if job.is_program() => {
            request.run(program, &ctx).map_err(|error| Failure::from(error).within(0, program))
        }
        _ => request.answer(&sources, &ctx).map_err(|error| match error.formula() {
            Some(index) => Failure::from(error).within(index, sources[index]),
            None => match job.game().filter(|_| error.span().is_some()) {
                Some(game) if sources.is_empty() => Failure::from(error).within(0, &game),
                Some(game) => Failure::from(error).within_game(&game),
                None => error.into(),
            },
        }),
    }?;
    Ok(report.render(&job.layout(), &ctx).map_err(Failure::from)?)
}

/// The names of the parameters in a formula.
#[wasm_bindgen(js_name = parametersIn)]
pub fn parameters_in(formula: &str) -> Vec<String> {
    pipsum::parameters_in(formula)
}

/// Whether text seems to be an AnyDice program.
#[wasm_bindgen(js_name = looksLikeProgram)]
pub fn looks_like_program(text: &str) -> bool {
    pipsum::looks_like_program(text)
}

fn context(job: &Job) -> Context {
    let mut ctx = Context::new()
        .with_clock(|| Duration::from_micros((milliseconds() * 1e3) as u64))
        .with_monitor(|progress| {
            report_progress(progress.fraction());
            ControlFlow::Continue(())
        });
    if let Some(seconds) = job.max_seconds() {
        ctx = ctx.with_time_limit(Duration::from_micros((seconds * 1e6) as u64));
    }
    if let Some(bytes) = job.max_memory() {
        ctx = ctx.with_memory_limit(bytes as u64);
    }
    ctx
}
