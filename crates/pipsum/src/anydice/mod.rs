//! The AnyDice language.
//!
//! `syntax` parses a program, `code` compiles it, and `machine` runs it. `dice` does the
//! arithmetic on distributions, and `expansion` walks the outcomes of dice given to a function.

mod cache;
mod code;
mod dice;
mod expansion;
mod integer;
mod machine;
mod operators;
mod options;
mod sequence;
mod syntax;
#[cfg(test)]
mod tests;
mod tuning;
mod value;
mod watch;

use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::table::Distribution;
pub use options::ProgramOptions;
use tuning::SpeedUps;

/// All that an AnyDice program gave.
#[derive(Debug, Clone)]
pub struct ProgramRun {
    outputs: Vec<ProgramOutput>,
    warnings: Vec<String>,
}

/// What one `output` statement showed.
#[derive(Debug, Clone)]
pub struct ProgramOutput {
    label: String,
    distribution: Distribution,
}

impl ProgramRun {
    /// The outputs, in the order in which the program made them.
    pub fn outputs(&self) -> &[ProgramOutput] {
        &self.outputs
    }

    /// The outputs, owned.
    pub fn into_outputs(self) -> Vec<ProgramOutput> {
        self.outputs
    }

    /// What the reader should know, such as that the explode or function depth cut a result short.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl ProgramOutput {
    /// The text after `named` with its variables filled in, or else `output N`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The totals and their chances. The empty die has no rows.
    pub fn distribution(&self) -> &Distribution {
        &self.distribution
    }
}

/// Runs an AnyDice program.
///
/// With [`Precision::Auto`] the arithmetic is exact for as long as that is cheap, and each
/// output's distribution says whether it still is.
///
/// # Errors
///
/// A mistake in the program, or a limit of `ctx`, stops it and leaves no outputs. The error gives
/// the place and the calls that led there.
///
/// ```
/// use pipsum::{Context, Precision};
///
/// let program = r#"loop N over {1..3} { output [highest 1 of Nd6] named "best of [N]" }"#;
/// let run = pipsum::run_program(program, Precision::Auto, &Context::new())?;
/// assert_eq!(run.outputs()[2].label(), "best of 3");
/// assert_eq!(run.outputs()[2].distribution().rows().count(), 6);
/// # Ok::<(), pipsum::Error>(())
/// ```
pub fn run_program(source: &str, precision: Precision, ctx: &Context) -> Result<ProgramRun> {
    ProgramOptions::new().run(source, precision, ctx)
}

fn run_tuned(
    source: &str,
    options: &ProgramOptions,
    precision: Precision,
    tuning: SpeedUps,
    ctx: &Context,
) -> Result<ProgramRun> {
    let program = code::compile(&syntax::parse(source).map_err(Error::in_reading)?);
    machine::run(&program, options.0, dice::Calculator::new(precision, tuning, ctx))
}

/// The parts of a program, in order, for an editor to colour. The program may be unfinished or
/// wrong. Its variables have the class of parameters.
///
/// ```
/// use pipsum::{TokenClass::*, tokens_in_program};
///
/// let tokens = tokens_in_program(r"\ # of dice \ output Nd6");
/// let classes: Vec<_> = tokens.iter().map(|token| token.class).collect();
/// assert_eq!(classes, [Comment, Keyword, Parameter, Dice, Number]);
/// ```
pub fn tokens_in_program(text: &str) -> Vec<crate::notation::FormulaToken> {
    syntax::tokens(text)
}

/// Whether text given as a roll seems to be an AnyDice program instead.
///
/// ```
/// assert!(pipsum::looks_like_program("output 3d6"));
/// assert!(!pipsum::looks_like_program("4d6kh3 + 2"));
/// ```
pub fn looks_like_program(text: &str) -> bool {
    syntax::is_program(text)
}
