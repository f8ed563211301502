//! Proofs that a value passes every number, for values that are partly out of reach. Their range
//! may be open only because nothing better is known.

use super::{Engine, Form, Quantity, node};
use crate::error::Result;
use crate::model::End;
use crate::number::Total;

impl Quantity {
    /// Whether its totals are known to go on without end that way.
    pub(crate) fn is_endless(&self, end: End) -> bool {
        self.outline().is_some_and(|outline| {
            let bound = if end == End::Low { outline.range.low } else { outline.range.high };
            bound.is_none() && (!outline.partial || outline.endless[end as usize])
        })
    }

    /// Whether some total is known to lie past `level` that way.
    pub(crate) fn passes(&self, level: Total, end: End) -> bool {
        let is_past = |total: Option<Total>| {
            total.is_some_and(|total| if end == End::Low { total < level } else { total > level })
        };
        let reached = match self.form() {
            _ if self.is_tight() => Some(self.range()),
            Some(Form::Listed(listing)) => listing.listed_range(),
            _ => None,
        };
        let near = if end == End::Low { self.range().high } else { self.range().low };
        self.is_endless(end)
            || is_past(near)
            || reached.is_some_and(|range| is_past(range.low) || is_past(range.high))
    }
}

/// Whether the parts of a form prove it endless. They are rolled apart, so each may do its worst.
pub(super) fn follows_from(form: &Form, end: End) -> bool {
    let other = if end == End::Low { End::High } else { End::Low };
    let stretches = |a: &Quantity, b: &Quantity| {
        (a.is_endless(end) && b.passes(Total::ZERO, End::High))
            || (a.is_endless(other) && b.passes(Total::ZERO, End::Low))
    };
    match form {
        Form::Sum(addends, _) => addends.iter().any(|addend| {
            addend.value.is_endless(if addend.scale > Total::ZERO { end } else { other })
        }),
        Form::Mixture(parts) => parts.iter().any(|(_, value)| value.is_endless(end)),
        Form::Product(a, b) | Form::Repeated(a, b) => stretches(a, b) || stretches(b, a),
        Form::Chain(chain) => chain.step.passes(Total::ZERO, end),
        Form::Slice(value, _) | Form::Rounded(_, value) => value.is_endless(end),
        Form::Uniform(..)
        | Form::Listed(_)
        | Form::Ranked(..)
        | Form::Drawn(..)
        | Form::Lazy(_) => false,
    }
}

/// The same value, with the caller's proof of which ends it lacks.
pub(crate) fn proved(
    engine: Engine,
    value: Quantity,
    is_endless: impl Fn(End) -> bool,
) -> Result<Quantity> {
    let is_news = |end| value.is_partial() && !value.is_endless(end) && is_endless(end);
    match [End::Low, End::High].map(is_news) {
        [false, false] => Ok(value),
        ends => node::wrapped(engine, value, |outline| outline.endless = ends),
    }
}
