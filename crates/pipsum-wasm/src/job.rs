//! Reads a JavaScript job into the library's request and layout.

use pipsum::{Format, Layout, Precision, Question, Request, Result, Total};
use wasm_bindgen::prelude::*;

use crate::failure::Failure;

#[wasm_bindgen]
extern "C" {
    /// A question, its sources and its settings.
    pub type Job;
    #[wasm_bindgen(method, getter)]
    fn question(this: &Job) -> String;
    #[wasm_bindgen(method, getter)]
    pub(crate) fn sources(this: &Job) -> Vec<String>;
    #[wasm_bindgen(method, getter)]
    pub(crate) fn game(this: &Job) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn choices(this: &Job) -> Option<bool>;
    #[wasm_bindgen(method, getter)]
    fn outcome(this: &Job) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    pub(crate) fn dialect(this: &Job) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    pub(crate) fn settings(this: &Job) -> Option<Vec<String>>;
    #[wasm_bindgen(method, getter)]
    fn exact(this: &Job) -> Option<bool>;
    #[wasm_bindgen(method, getter)]
    fn low(this: &Job) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn high(this: &Job) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn share(this: &Job) -> String;
    #[wasm_bindgen(method, getter)]
    pub(crate) fn seed(this: &Job) -> u64;
    #[wasm_bindgen(method, getter)]
    fn times(this: &Job) -> f64;
    #[wasm_bindgen(method, getter, js_name = mostRows)]
    fn most_rows(this: &Job) -> Option<f64>;
    #[wasm_bindgen(method, getter)]
    fn format(this: &Job) -> Option<String>;
    #[wasm_bindgen(method, getter, js_name = maxSeconds)]
    pub(crate) fn max_seconds(this: &Job) -> Option<f64>;
    #[wasm_bindgen(method, getter, js_name = maxMemory)]
    pub(crate) fn max_memory(this: &Job) -> Option<f64>;
}

impl Job {
    pub(crate) fn is_program(&self) -> bool {
        self.question() == "run"
    }

    pub(crate) fn request(&self) -> Result<Request, Failure> {
        let mut request = Request::new(self.read_question()?).precision(match self.exact() {
            Some(true) => Precision::Exact,
            Some(false) => Precision::Float,
            None => Precision::Auto,
        });
        if let Some(dialect) = self.dialect() {
            request = request.dialect(dialect.parse()?);
        }
        if let Some(game) = self.game() {
            request = request.game(&game);
        }
        if self.choices() == Some(true) {
            request = request.with_choices();
        }
        for setting in self.settings().unwrap_or_default() {
            let name = setting.split('=').next().unwrap_or_default();
            let blame = |error| Failure::from(error).in_parameter(name);
            request = request.parameter(setting.parse().map_err(blame)?);
        }
        if let Some(rows) = self.most_rows() {
            request = request.abridged(rows as u64);
        }
        Ok(request)
    }

    /// Each format is a constant, so that the text renderer is not linked.
    pub(crate) fn layout(&self) -> Layout {
        match self.format().as_deref() {
            Some("csv") => Layout::new(Format::Csv),
            Some("page") => Layout::new(Format::Page),
            _ => Layout::new(Format::Json),
        }
    }

    fn read_question(&self) -> Result<Question> {
        let total = |text: Option<String>| text.map(|text| text.parse::<Total>()).transpose();
        let (low, high) = (total(self.low())?, total(self.high())?);
        Ok(match self.question().as_str() {
            "prob" => match self.outcome() {
                Some(text) => Question::Named { text, prime: None },
                None => Question::Chance { at_least: low, at_most: high },
            },
            "mode" => Question::Mode,
            "stats" => Question::Stats,
            "quantile" => Question::Quantile(self.share().parse()?),
            "target" => Question::Target(self.share().parse()?),
            "versus" => Question::Versus,
            "roll" => Question::Rolls { times: self.times() as u64, seed: self.seed() },
            _ => Question::Table { from: low, to: high },
        })
    }
}
