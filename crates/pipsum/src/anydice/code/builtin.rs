//! The names and parameters of the built-in functions.

use crate::anydice::syntax::tree::ParameterType;
use crate::model::End;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Builtin {
    Absolute,
    Contains,
    Count,
    Explode,
    /// Some dice from one end of one pool, or of several rolled together.
    Keep(End),
    Middle,
    /// The higher or lower of two numbers.
    Extreme(End),
    Maximum,
    Reverse,
    Sort,
}

impl Builtin {
    pub(crate) const ALL: [(&str, Builtin, &[ParameterType]); 16] = {
        use End::{High, Low};
        use ParameterType::{Dice as D, Number as N, Sequence as S};
        [
            ("absolute ?", Self::Absolute, &[N]),
            ("? contains ?", Self::Contains, &[S, N]),
            ("count ? in ?", Self::Count, &[S, S]),
            ("explode ?", Self::Explode, &[D]),
            ("highest ? of ?", Self::Keep(High), &[N, D]),
            ("lowest ? of ?", Self::Keep(Low), &[N, D]),
            ("middle ? of ?", Self::Middle, &[N, D]),
            ("highest of ? and ?", Self::Extreme(High), &[N, N]),
            ("lowest of ? and ?", Self::Extreme(Low), &[N, N]),
            ("highest ? of ? and ?", Self::Keep(High), &[N, D, D]),
            ("lowest ? of ? and ?", Self::Keep(Low), &[N, D, D]),
            ("highest ? of ? and ? and ?", Self::Keep(High), &[N, D, D, D]),
            ("lowest ? of ? and ? and ?", Self::Keep(Low), &[N, D, D, D]),
            ("maximum of ?", Self::Maximum, &[D]),
            ("reverse ?", Self::Reverse, &[S]),
            ("sort ?", Self::Sort, &[S]),
        ]
    };
}
