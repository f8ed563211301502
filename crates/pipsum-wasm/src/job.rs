//! A job from JavaScript, as the library's request and layout. `js/job.d.ts` describes its fields.

use std::ops::ControlFlow;
use std::time::Duration;

use pipsum::{
    Context, Data, Dialect, Format, Layout, Parameter, ParseOptions, Precision, Question, Request,
    Result, Total, View,
};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::data::Given;
use crate::failure::Failure;

#[wasm_bindgen(raw_module = "../js/host.js")]
extern "C" {
    fn milliseconds() -> f64;
    #[wasm_bindgen(js_name = reportProgress)]
    fn report_progress(fraction: Option<f64>);
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Job {
    question: String,
    pub(crate) sources: Vec<String>,
    pub(crate) game: Option<String>,
    choices: bool,
    when: Vec<String>,
    outcome: Option<String>,
    dialect: Option<String>,
    pub(crate) settings: Vec<(String, String)>,
    data: Vec<(String, Given)>,
    over: Vec<(String, String)>,
    top: Option<usize>,
    samples: Option<u64>,
    exact: Option<bool>,
    low: Option<String>,
    high: Option<String>,
    share: String,
    seed: String,
    times: f64,
    most_rows: Option<u64>,
    threshold: Option<String>,
    view: Option<String>,
    format: String,
    max_seconds: Option<f64>,
    max_memory: Option<f64>,
}

impl Job {
    pub(crate) fn read(json: &str) -> Result<Self, JsError> {
        Ok(serde_json::from_str(json)?)
    }

    pub(crate) fn is_program(&self) -> bool {
        self.question == "run"
    }

    pub(crate) fn is_search(&self) -> bool {
        self.question == "find"
    }

    pub(crate) fn is_for_the_page(&self) -> bool {
        matches!(self.format.as_str(), "page" | "csv")
    }

    pub(crate) fn dialect(&self) -> Result<Option<Dialect>> {
        self.dialect.as_deref().map(str::parse).transpose()
    }

    pub(crate) fn options(&self) -> Result<ParseOptions> {
        Ok(self.dialect()?.into_iter().fold(ParseOptions::new(), ParseOptions::dialect))
    }

    pub(crate) fn data(&self) -> Result<Vec<(&str, Data)>, Failure> {
        let options = self.options()?;
        let read = self.data.iter().map(|(name, given)| match given.data(&options) {
            Ok(data) => Ok((name.as_str(), data)),
            Err(error) => Err(Failure::from(error).in_parameter(name)),
        });
        read.collect()
    }

    /// `js/options.js` has checked its digits.
    pub(crate) fn seed(&self) -> u64 {
        self.seed.parse().unwrap_or_default()
    }

    pub(crate) fn request(&self) -> Result<Request, Failure> {
        let mut request = Request::new(self.question()?).precision(match self.exact {
            Some(true) => Precision::Exact,
            Some(false) => Precision::Float,
            None => Precision::Auto,
        });
        request = self.dialect()?.into_iter().fold(request, Request::dialect);
        request = self.game.as_deref().into_iter().fold(request, Request::game);
        request = self.most_rows.into_iter().fold(request, Request::abridged);
        request = total(&self.threshold)?.into_iter().fold(request, Request::threshold);
        request = self.top.into_iter().fold(request, Request::top);
        if let Some(plays) = self.samples {
            request = request.sample(plays, self.seed());
        }
        request = self.when.iter().map(String::as_str).fold(request, Request::when);
        if self.choices {
            request = request.with_choices();
        }
        for (name, values) in self.settings.iter().chain(&self.over) {
            let parameter = format!("@{{{name}}}={values}").parse::<Parameter>();
            let blame = |error| Failure::from(error).in_parameter(name);
            request = request.parameter(parameter.map_err(blame)?);
        }
        for (name, data) in self.data()? {
            request = request.parameter(Parameter::of_data(name, data));
        }
        Ok(match self.view.as_deref() {
            Some("at-least") => request.view(View::AtLeast),
            Some("at-most") => request.view(View::AtMost),
            _ => request,
        })
    }

    /// Each format is a constant, so that the text renderer is not linked.
    pub(crate) fn layout(&self) -> Layout {
        match self.format.as_str() {
            "csv" => Layout::new(Format::PageCsv),
            "page" => Layout::new(Format::Page),
            _ => Layout::new(Format::Json),
        }
    }

    pub(crate) fn context(&self) -> Context {
        let mut ctx = Context::new()
            .with_clock(|| Duration::from_micros((milliseconds() * 1e3) as u64))
            .with_monitor(|progress| {
                report_progress(progress.fraction());
                ControlFlow::Continue(())
            });
        if let Some(seconds) = self.max_seconds {
            ctx = ctx.with_time_limit(Duration::from_micros((seconds * 1e6) as u64));
        }
        if let Some(bytes) = self.max_memory {
            ctx = ctx.with_memory_limit(bytes as u64);
        }
        ctx
    }

    fn question(&self) -> Result<Question> {
        let (low, high) = (total(&self.low)?, total(&self.high)?);
        Ok(match self.question.as_str() {
            "prob" => match self.outcome.clone() {
                Some(text) => Question::Named { text, prime: None },
                None => Question::Chance { at_least: low, at_most: high },
            },
            "mode" => Question::Mode,
            "mean" | "find" => Question::Mean,
            "choose" => Question::Choose,
            "stats" => Question::Stats,
            "quantile" => Question::Quantile(self.share.parse()?),
            "target" => Question::Target(self.share.parse()?),
            "versus" => Question::Versus,
            "roll" => Question::Rolls { times: self.times as u64, seed: self.seed() },
            _ => Question::Table { from: low, to: high },
        })
    }
}

fn total(text: &Option<String>) -> Result<Option<Total>> {
    text.as_deref().map(str::parse).transpose()
}
