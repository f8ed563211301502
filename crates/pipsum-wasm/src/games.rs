//! What only the Node package asks: the rolls of a file, and each die of a random roll.

use pipsum::{Game, Outcome, ParseOptions, Result, RolledDie, Roller};
use wasm_bindgen::prelude::*;

use crate::failure::Failure;
use crate::job::Job;

#[wasm_bindgen(raw_module = "../js/values.js")]
extern "C" {
    #[wasm_bindgen(js_name = makeTotal)]
    fn make_total(numerator: i64, denominator: i64) -> JsValue;
    #[wasm_bindgen(js_name = makeRecord)]
    fn make_record(names: Vec<String>, values: Vec<JsValue>) -> JsValue;
    #[wasm_bindgen(js_name = makeDie)]
    fn make_die(
        sides: u64,
        faces: Vec<JsValue>,
        value: JsValue,
        kept: bool,
        exploded: bool,
    ) -> JsValue;
    #[wasm_bindgen(js_name = makeEntry)]
    fn make_entry(label: &str, formula: &str) -> JsValue;
}

/// The label and the formula of each roll of a file.
#[wasm_bindgen(js_name = rollsIn)]
pub fn rolls_in(text: &str) -> Result<Vec<JsValue>, JsValue> {
    let game = Game::parse(text).map_err(Failure::from)?;
    let mut faults = game.faults(&ParseOptions::new()).into_iter();
    // Parameters and the dialect come later, with each question.
    if let Some(fault) = faults.find(|fault| fault.missing_option().is_none()) {
        return Err(Failure::from(fault).within_game(text).into());
    }
    let entries = game.entries().iter();
    Ok(entries.map(|it| make_entry(it.label().unwrap_or(it.text()), it.text())).collect())
}

/// The dice of the first roll that a job's seed gives. The job must have been answered already, so
/// that its faults have been reported in their places.
#[wasm_bindgen(js_name = diceOf)]
pub fn dice_of(job: &Job) -> Result<Option<Vec<JsValue>>, JsValue> {
    let play = || {
        let (ctx, game) = (crate::context(job), Game::parse(&job.game().unwrap_or_default())?);
        let roll = game.roll_of_within(&job.sources().concat(), &options(job)?, &ctx)?;
        Roller::new(job.seed()).play(&roll, &ctx)
    };
    let played = play().map_err(Failure::from)?;
    Ok(played.dice().map(|dice| dice.iter().map(die).collect()))
}

fn options(job: &Job) -> Result<ParseOptions> {
    let mut options = ParseOptions::new();
    if let Some(dialect) = job.dialect() {
        options = options.dialect(dialect.parse()?);
    }
    let settings = job.settings().unwrap_or_default();
    let pairs = settings.iter().filter_map(|setting| setting.split_once('='));
    Ok(pairs.fold(options, |options, (name, value)| options.parameter_text(name, value)))
}

fn die(die: &RolledDie) -> JsValue {
    let faces = die.faces().iter().map(value).collect();
    make_die(die.sides(), faces, value(die.value()), die.is_kept(), die.exploded())
}

fn value(outcome: &Outcome) -> JsValue {
    match outcome {
        Outcome::Number(total) => make_total(total.numerator(), total.denominator()),
        Outcome::Record(fields) => {
            let (names, values) = fields.iter().map(|it| (it.0.clone(), value(&it.1))).unzip();
            make_record(names, values)
        }
        text => text.to_string().into(),
    }
}
