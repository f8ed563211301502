//! The engine as WebAssembly: a job goes in as JSON, and a rendered report comes out.
//! `js/engine.js` is the only caller.

mod data;
mod dice;
mod editor;
mod failure;
mod job;

use wasm_bindgen::prelude::*;

pub use dice::dice_of;
pub use editor::{looks_like_program, outline, tokens_in};
use failure::Failure;
use job::Job;

/// Answers a job in the format that it names.
#[wasm_bindgen]
pub fn answer(job: &str) -> Result<String, JsValue> {
    let job = Job::read(job)?;
    Ok(answer_to(&job).map_err(|it| if job.is_for_the_page() { it.on_the_page() } else { it })?)
}

fn answer_to(job: &Job) -> Result<String, Failure> {
    let (request, ctx) = (job.request()?, job.context());
    let sources: Vec<_> = job.sources.iter().map(String::as_str).collect();
    let located = |error: pipsum::Error| match (error.formula(), &job.game) {
        (Some(index), _) => Failure::from(error).within(Some(index), sources[index]),
        (None, Some(game)) if error.span().is_some() => Failure::from(error).within(None, game),
        _ => error.into(),
    };
    let report = match sources[..] {
        [program] if job.is_program() => request
            .run(program, &ctx)
            .map_err(|error| Failure::from(error).within(Some(0), program)),
        _ if job.is_search() => request.find(sources.first().copied(), &ctx).map_err(located),
        _ => request.answer(&sources, &ctx).map_err(located),
    }?;
    Ok(report.render(&job.layout(), &ctx)?)
}
