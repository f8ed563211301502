//! Exact, fast dice probabilities.

mod answer;
mod anydice;
mod context;
mod error;
mod notation;
mod number;
mod pool;
mod report;
mod roll;
mod sum;
mod table;

pub use answer::{
    Bin, Chance, Distribution, Figure, Histogram, Modes, Precision, Row, Stats, Threshold, Versus,
};
pub use anydice::*;
pub use context::{Context, Progress};
pub use error::{Call, Error, ErrorKind, Result};
pub use notation::*;
pub use number::{Count, Float, Fraction, Total};
pub use report::*;
pub use roll::*;
pub use sum::*;
