//! Each die of a random roll, which only the Node package asks for.

use pipsum::{Game, Outcome, RolledDie, Roller};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::failure::Failure;
use crate::job::Job;

/// The JSON of the dice of the first roll that a job's seed gives. The job must have been answered
/// already, so that its faults have been reported in their places.
#[wasm_bindgen(js_name = diceOf)]
pub fn dice_of(job: &str) -> Result<String, JsValue> {
    let job = Job::read(job)?;
    let data = job.data()?;
    let play = || {
        let mut options = job.options()?;
        for (name, value) in data {
            options = options.parameter_data(name, value);
        }
        for (name, value) in &job.settings {
            options = options.parameter_text(name, value);
        }
        let (ctx, game) = (job.context(), Game::parse(job.game.as_deref().unwrap_or_default())?);
        let roll = game.roll_of(&job.sources.concat(), &options.within(&ctx))?;
        Roller::new(job.seed()).with_dice().roll(&roll, &ctx)
    };
    let played = play().map_err(Failure::from)?;
    Ok(json!(played.dice().map(|dice| dice.iter().map(die).collect::<Value>())).to_string())
}

fn die(die: &RolledDie) -> Value {
    json!({
        "sides": die.sides(),
        "faces": die.faces().iter().map(value).collect::<Value>(),
        "value": value(die.value()),
        "kept": die.is_kept(),
        "exploded": die.exploded(),
    })
}

fn value(outcome: &Outcome) -> Value {
    match outcome {
        Outcome::Number(total) => total.to_i64().map_or(total.to_f64().into(), Value::from),
        Outcome::Record(fields) => fields.iter().map(|(name, own)| (name, value(own))).collect(),
        Outcome::List(items) => items.iter().map(value).collect(),
        Outcome::Text(text) => text.as_str().into(),
        other => other.to_string().into(),
    }
}
