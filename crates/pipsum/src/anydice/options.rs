//! What a host can set before a program runs.

use std::num::NonZeroU64;

use super::machine::Settings;
use super::{ProgramRun, SpeedUps, run_tuned};
use crate::context::{Context, Precision};
use crate::error::Result;

/// The settings that an AnyDice program starts with. Its own `set` statements override them.
///
/// ```
/// use pipsum::{Context, Precision, ProgramOptions};
///
/// let options = ProgramOptions::new().explode_depth(5.try_into().unwrap());
/// let run = options.run("output [explode d6]", Precision::Auto, &Context::new())?;
/// assert_eq!(run.outputs()[0].distribution().rows().last().unwrap().outcome(), 36);
/// # Ok::<(), pipsum::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct ProgramOptions(pub(super) Settings);

impl ProgramOptions {
    /// The site's own: an explode depth of 2, and a function depth of 10.
    pub fn new() -> Self {
        Self(Settings::DEFAULT)
    }

    /// As `set "explode depth"`.
    #[must_use]
    pub fn explode_depth(mut self, depth: NonZeroU64) -> Self {
        self.0.explode_depth = depth.get().min(i64::MAX as u64);
        self
    }

    /// As `set "maximum function depth"`.
    #[must_use]
    pub fn function_depth(mut self, depth: NonZeroU64) -> Self {
        self.0.function_depth = depth.get().min(i64::MAX as u64);
        self
    }

    /// Runs a program that starts with these settings.
    ///
    /// # Errors
    ///
    /// As [`run_program`](crate::run_program).
    pub fn run(&self, source: &str, precision: Precision, ctx: &Context) -> Result<ProgramRun> {
        run_tuned(source, self, precision, SpeedUps::ALL, ctx)
    }
}

impl Default for ProgramOptions {
    fn default() -> Self {
        Self::new()
    }
}
