//! The one choice between exact counts and floats, for every method of both languages.
//!
//! It weighs estimated work and never reads the clock, so a question gets the same answer on a slow
//! or busy machine as on a fast one.

use super::{Context, Cost};

/// Whether to answer in fractions or in floating point.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// Exact where that is cheap, and floating point otherwise. The answer says which.
    #[default]
    Auto,
    /// Exact, or an error.
    Exact,
    /// Floating point, with a relative error of at most 1e-12 unless the answer gives a bound.
    Float,
}

/// What a step is to its answer, which decides how long it may take to stay exact.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Occasion {
    /// One of the few steps that a formula takes.
    Once,
    /// One chance of a sum, which floats give in microseconds and which comes by the hundred in
    /// searches and sweeps.
    SumChance,
    /// The table of a sum, whose long counts take far longer to print than to find.
    SumTable,
    /// A step without which the answer is not even a float, but only bounded.
    OrBounded,
    /// A single chance of this many words, by which many later steps multiply.
    Factor { words: f64 },
    /// One of many steps that feed each other, with counts of this many bits.
    Looped { bits: f64 },
}

/// Counts that fit a machine word are no slower than floats.
const FREE_BITS: f64 = 64.0;

/// Counts longer than this do not stay cheap in a loop, since each turn lengthens them.
const LONGEST_LOOPED_BITS: f64 = 4096.0;

/// A longer factor makes every product that it enters slow, through the gcd that reduces it.
const LONGEST_FACTOR_WORDS: f64 = 256.0;

/// At some 50 ns a row, this many use up the allowance of a lone step.
const MOST_EXACT_ROWS: f64 = 2e6;

/// Being exact is always worth this many times the work of floats.
const WORTH_OF_EXACTNESS: f64 = 2.0;

impl Occasion {
    /// The seconds of estimated work that being exact may add.
    pub(crate) fn allowance(self) -> f64 {
        match self {
            // The longest wait that still feels instant.
            Self::Once | Self::Factor { .. } => 0.1,
            Self::OrBounded => 1.0,
            Self::SumChance => 1.5e-3,
            Self::SumTable => 0.03,
            // A thousand turns then add a second at most.
            Self::Looped { .. } => 1e-3,
        }
    }
}

impl Precision {
    /// Whether a step works in counts, given what it would cost in counts and in floats. A lone
    /// step does so even for an answer in floats, where that is the faster way.
    pub(crate) fn keeps_exact(
        self,
        occasion: Occasion,
        in_counts: impl FnOnce() -> Cost,
        in_floats: impl FnOnce() -> Cost,
        ctx: &Context,
    ) -> bool {
        let (allowance, worth) = match (self, occasion) {
            (Self::Exact, _) | (Self::Auto, Occasion::Looped { bits: ..=FREE_BITS }) => {
                return true;
            }
            (_, Occasion::Looped { bits }) if bits > LONGEST_LOOPED_BITS => return false,
            (_, Occasion::Factor { words }) if words > LONGEST_FACTOR_WORDS => return false,
            (Self::Auto, _) => (occasion.allowance(), WORTH_OF_EXACTNESS),
            (Self::Float, Occasion::Once) => (0.0, 1.0),
            (Self::Float, _) => return false,
        };
        let in_counts = in_counts();
        let excess = in_counts.seconds - allowance;
        (excess <= 0.0 || excess <= worth * in_floats().seconds) && ctx.fits(in_counts)
    }

    /// For a run of steps over this many rows in all, none of which is dear enough alone to be
    /// taken in floats.
    pub(crate) fn for_rows(self, rows: f64) -> Self {
        if self == Self::Auto && rows > MOST_EXACT_ROWS { Self::Float } else { self }
    }

    /// For the small parts of a roll, whose rounding a high power would magnify: exact where that
    /// is cheap, even if the answer is to be in floats.
    pub(crate) fn for_parts(self) -> Self {
        if self == Self::Float { Self::Auto } else { self }
    }
}

/// How an explanation names the choice.
pub(crate) fn arithmetic_in_words(exact: bool) -> &'static str {
    if exact { "exact counts" } else { "floats" }
}
