//! The names and parameters of the built-in functions.

use crate::anydice::syntax::tree::ParameterType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Builtin {
    Absolute,
    Contains,
    Count,
    Explode,
    /// Some dice from one end of one pool, or of several rolled together.
    Keep(Extreme),
    Middle,
    /// The higher or lower of two numbers.
    Extreme(Extreme),
    Maximum,
    Reverse,
    Sort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extreme {
    Highest,
    Lowest,
}

impl Builtin {
    pub(crate) const ALL: [(&str, Builtin, &[ParameterType]); 16] = {
        use Extreme::{Highest, Lowest};
        use ParameterType::{Dice as D, Number as N, Sequence as S};
        [
            ("absolute ?", Self::Absolute, &[N]),
            ("? contains ?", Self::Contains, &[S, N]),
            ("count ? in ?", Self::Count, &[S, S]),
            ("explode ?", Self::Explode, &[D]),
            ("highest ? of ?", Self::Keep(Highest), &[N, D]),
            ("lowest ? of ?", Self::Keep(Lowest), &[N, D]),
            ("middle ? of ?", Self::Middle, &[N, D]),
            ("highest of ? and ?", Self::Extreme(Highest), &[N, N]),
            ("lowest of ? and ?", Self::Extreme(Lowest), &[N, N]),
            ("highest ? of ? and ?", Self::Keep(Highest), &[N, D, D]),
            ("lowest ? of ? and ?", Self::Keep(Lowest), &[N, D, D]),
            ("highest ? of ? and ? and ?", Self::Keep(Highest), &[N, D, D, D]),
            ("lowest ? of ? and ? and ?", Self::Keep(Lowest), &[N, D, D, D]),
            ("maximum of ?", Self::Maximum, &[D]),
            ("reverse ?", Self::Reverse, &[S]),
            ("sort ?", Self::Sort, &[S]),
        ]
    };
}
