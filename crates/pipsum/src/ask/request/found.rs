//! A `find` by itself, and what it found as data.

use super::rolls::AskedRolls;
use super::{FieldValue, Finding, Report, Request};
use crate::context::Context;
use crate::error::Result;
use crate::number::Figure;
use crate::table::Outcome;

/// One of the combinations that a `find` has kept.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Found {
    /// Each name that was varied, with a number or else its value as it was written.
    pub parameters: Vec<(String, Outcome)>,
    /// The figure there. For `find a == b`, it is the value of the parameter.
    pub value: Figure,
}

impl Request {
    /// Answers just a `find` line: this one, or else the game's own.
    ///
    /// ```
    /// use pipsum::{Context, Question, Request};
    ///
    /// let request = Request::new(Question::Mean).parameter("n=1..10".parse()?).top(1);
    /// let report = request.find(Some("find least abs(mean((@n)d6) - 20)"), &Context::new())?;
    /// let best = report.found().next().unwrap();
    /// assert_eq!((&best.parameters[0].1, best.value.value()), (&6.into(), 1.0));
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`answer`](Self::answer), and if there is no such line.
    pub fn find(&self, line: Option<&str>, ctx: &Context) -> Result<Report> {
        let rolls = AskedRolls::new(line.as_slice(), self.game.as_deref())?;
        self.answer_for(rolls.search_alone()?, ctx)
    }
}

impl Report {
    /// What its `find` found, best first.
    pub fn found(&self) -> impl Iterator<Item = Found> {
        let points = if self.searched.is_some() { self.sweep.points() } else { 0 };
        self.findings.iter().take(points).filter_map(|finding| self.found_in(finding))
    }

    fn found_in(&self, finding: &Finding) -> Option<Found> {
        let parameters = self.sweep.at(finding.point).map(|(name, value)| {
            let written = || Outcome::Text(value.to_string());
            (name.into(), value.number().map_or_else(written, Outcome::Number))
        });
        let value = match finding.figure("value") {
            FieldValue::Figure(figure) => figure.clone(),
            FieldValue::Chance(chance) => chance.into(),
            _ => return None,
        };
        Some(Found { parameters: parameters.collect(), value })
    }
}
