//! The description of a roll, and the choice of method for a question.

mod build;
pub(crate) mod expr;
mod hands;
mod question;
mod simulate;
mod value;

use std::sync::{Arc, OnceLock};

pub use simulate::{Rolled, Roller};

use crate::error::Error;
use expr::Expr;

/// A roll of dice, ready for any number of questions.
///
/// It is only a description: each question picks its own method, and nothing is computed until
/// one is asked. So a fault that depends on the dice, such as a possible division by zero, is
/// reported by the questions. Cloning is cheap.
///
/// ```
/// use pipsum::{Context, Precision, Roll};
///
/// let ctx = Context::new();
/// let chance = Roll::parse("4d6kh3")?.chance(Some(18.into()), None, Precision::Exact, &ctx)?;
/// assert_eq!(chance.fraction().unwrap().to_string(), "7/432");
///
/// let (mean, _) = Roll::parse("1d6!")?.moments(Precision::Exact, &ctx)?;
/// assert_eq!(mean.fraction().unwrap().to_string(), "21/5");
/// # Ok::<(), pipsum::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Roll(Arc<Parsed>);

#[derive(Debug)]
struct Parsed {
    expr: Expr,
    reading: String,
    notes: Vec<String>,
    /// What some outcome would fail with, once that has been looked for.
    fault: OnceLock<Option<Error>>,
}

impl Roll {
    pub(crate) fn new(expr: Expr, reading: String, notes: Vec<String>) -> Self {
        Self(Arc::new(Parsed { expr, reading, notes, fault: OnceLock::new() }))
    }

    pub(crate) fn expr(&self) -> &Expr {
        &self.0.expr
    }

    /// The roll in words, such as "roll 5d10, count dice showing 8 or more".
    pub fn reading(&self) -> &str {
        &self.0.reading
    }

    /// Remarks on how the text was read, such as where another dialect would differ.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// Whether the roll asks a question, so that its total is 1 for yes and 0 for no.
    pub fn is_yes_or_no(&self) -> bool {
        self.expr().is_yes_or_no()
    }
}
