//! Exact, fast dice probabilities.
//!
//! Parse a [`Roll`] from the notation that players type, then ask it questions. Each takes a
//! [`Context`], which bounds its time and memory, so the text may come from strangers.
//!
//! ```
//! use pipsum::{Context, Precision, Roll};
//!
//! let ctx = Context::new();
//! let roll = Roll::parse("3d6")?;
//! assert_eq!(roll.modes(&ctx)?.smallest(), 10);
//!
//! let table = roll.table(Precision::Exact, &ctx)?;
//! assert_eq!(table.get(10.into()).unwrap().fraction().unwrap().to_string(), "1/8");
//!
//! // No table of five billion rows is built for this.
//! let huge = Roll::parse("1000000000d6")?;
//! let chance = huge.chance(None, Some(3_499_900_000.into()), Precision::Auto, &ctx)?;
//! assert!((chance.to_f64() - 0.032_039_418_395).abs() < 1e-12);
//! # Ok::<(), pipsum::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | ask about one roll | [`Roll`], with [`ParseOptions`] for dialects and parameters |
//! | give a parameter a deck, a record or a roll | [`Data`] |
//! | build rolls from rolls | `+`, `-`, `*` and `/`, [`Roll::from_weights`], [`Roll::map`] |
//! | read a file of defs and rolls | [`Game`] |
//! | find the mode of a list of dice | [`modes_of_faces`] |
//! | weigh the options of a choice, or get a figure's value | [`Roll::options`], [`Roll::figure`] |
//! | search for dice | [`Request::find`] |
//! | roll at random, or estimate from many plays | [`Roller`], [`Roll::sample`] |
//! | run an AnyDice program | [`run_program`] |
//! | sweep parameters, or get text, JSON, CSV or a chart | [`Request`] and [`Report`] |
//!
//! Every answer is exact or says that it is not: see [`Precision`]. Failures are [`Error`] values,
//! never panics. The default feature `threads` spreads long work over the cores; without it the
//! library also builds for WebAssembly.
//!
//! The deepest formula needs 2 MiB of stack, which a spawned thread has by default. The main thread
//! on Windows has only 1 MiB: there, ask on a spawned thread or inside `stacker::grow`.

mod anydice;
mod ask;
mod chain;
mod compose;
mod context;
mod error;
mod model;
mod notation;
mod number;
mod pool;
mod quantity;
mod remedy;
mod render;
mod simulate;
mod solve;
mod sum;
mod table;

pub use anydice::{ProgramOptions, ProgramOutput, ProgramRun, looks_like_program, run_program};
pub use ask::request::{Found, Parameter, Question, Report, Request, View};
pub use ask::{
    ChoiceOption, ChoiceRow, ChoiceTable, Estimate, Game, GameEntry, Roll, Rolled, Roller, Sample,
    WeighedOption,
};
pub use context::{Context, Precision, Progress};
pub use error::{Call, Edit, Error, ErrorKind, MissingOption, Result};
pub use notation::{Data, Dialect, ParseOptions, parameters_in, parse_face_counts};
pub use number::{Chance, Count, Figure, Float, Fraction, Total};
pub use remedy::Remedy;
pub use render::{Format, Layout, printable};
pub use simulate::{Move, RolledDie};
pub use sum::modes_of_faces;
pub use table::{
    Bin, Distribution, Extreme, Histogram, Modes, Outcome, Row, Stats, Threshold, Versus,
};
// For this project's front ends, and not part of the stable API.
#[doc(hidden)]
pub use {
    anydice::tokens_in_program,
    error::nearest,
    notation::{FormulaToken, TokenClass, check_parameter_names, tokens_in},
};

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct ReadmeExamples;
