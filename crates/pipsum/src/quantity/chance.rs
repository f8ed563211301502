//! The chance that a value lies in a span, without listing it where that can be avoided.

use std::rc::Rc;

use super::linear::{is_opaque, leaves_of};
use super::range::Side;
use super::{Addend, Cut, Engine, Form, Growth, NARROW, Part, Range, Span, Tail, Value};
use crate::context::Precision;
use crate::error::Result;
use crate::model::Function;
use crate::number::{Float, Mass, Total};

/// A chance from `sure` to `sure + slack`.
#[derive(Debug, Clone)]
pub(crate) struct Odds {
    pub(crate) sure: Mass,
    pub(crate) slack: Mass,
}

/// An endless value is listed this far just to make one chance exact.
pub(crate) const EXACT_REACH: u64 = 1 << 14;

impl From<Mass> for Odds {
    fn from(sure: Mass) -> Self {
        Self { sure, slack: Mass::ZERO }
    }
}

impl Odds {
    fn add_share(&mut self, share: &Mass, other: &Self) {
        self.sure = self.sure.plus(&other.sure.times(share));
        self.slack = self.slack.plus(&other.slack.times(share));
    }
}

impl Engine<'_> {
    pub(crate) fn odds(self, value: &Value, span: Span) -> Result<Odds> {
        self.ctx.tick(50)?;
        if span.covers(value.range()) {
            return Ok(Mass::ONE.into());
        }
        let Some(form) = value.form().filter(|_| span.meets(value.range())) else {
            return Ok(Mass::ZERO.into());
        };
        if let Some(law) = self.known_law(value).filter(|law| law.lumps.is_empty()) {
            return law.odds(span, self.ctx);
        }
        let reasoned = match form {
            &Form::Uniform(low, high) => {
                let (first, last) = span.shared_with(value.range().span()).keys(1);
                let faces = i128::from(last.unwrap_or(high)) - i128::from(first.unwrap_or(low)) + 1;
                Some(Mass::ratio(faces as u128, high.abs_diff(low) + 1).into())
            }
            Form::Sum(addends, offset) => self.sum_odds(value, addends, *offset, span)?,
            _ if value.is_narrow() => None,
            Form::Mixture(parts) => Some(self.mixed_odds(parts, |part| self.odds(part, span))?),
            Form::Slice(whole, share) => {
                let odds = self.odds(whole, span.shared_with(value.range().span()))?;
                Some(Odds { sure: odds.sure.over(share), slack: odds.slack.over(share) })
            }
            Form::Rounded(function, inner) => match span_before_rounding(*function, span) {
                Some(span) => Some(self.odds(inner, span)?),
                None => None,
            },
            Form::Ranked(items, ranks) => self.single_rank_odds(items, ranks, span)?,
            _ => None,
        };
        match reasoned {
            Some(odds) => Ok(odds),
            None if self.is_far(value, span) => self.remembered_law(value)?.odds(span, self.ctx),
            None => self.law_across(value, span)?.odds(span, self.ctx),
        }
    }

    /// As [`odds`](Self::odds), reaching as far as it takes to leave no slack where that can be.
    pub(super) fn odds_across(self, value: &Value, span: Span) -> Result<Odds> {
        let odds = self.odds(value, span)?;
        if odds.slack.is_zero() || !odds.sure.is_zero() {
            return Ok(odds);
        }
        self.law_across(value, span)?.odds(span, self.ctx)
    }

    /// Whether the span lies too far out to be settled exactly, unless that is what was asked.
    fn is_far(self, value: &Value, span: Span) -> bool {
        let near =
            |reach| reach <= EXACT_REACH.max(self.reach) || self.precision == Precision::Exact;
        !value.is_finite() && !self.reach_for(value, span).is_some_and(near)
    }

    fn mixed_odds(self, parts: &[Part], of: impl Fn(&Value) -> Result<Odds>) -> Result<Odds> {
        let mut odds = Odds::from(Mass::ZERO);
        for (share, part) in parts {
            self.ctx.tick(2 * odds.sure.work())?;
            odds.add_share(share, &of(part)?);
        }
        Ok(odds)
    }

    fn sum_odds(
        self,
        value: &Value,
        addends: &[Addend],
        offset: Total,
        span: Span,
    ) -> Result<Option<Odds>> {
        if let [Addend { scale, count: 1, value }] = addends
            && let Some(span) = span_before_affine(*scale, offset, span)
        {
            return self.odds(value, span).map(Some);
        }
        if let Some((sum, unit)) = self.plain_sum(value)? {
            let (low, high) = span.keys(unit);
            return Ok(Some(Mass::from(sum.chance(low, high, self.precision, self.ctx)?).into()));
        }
        let Ok((mut leaves, offset)) = leaves_of(value) else { return Ok(None) };
        if let Some(place) = leaves.iter().position(|leaf| is_opaque(&leaf.value)) {
            let opaque = leaves.swap_remove(place);
            return self.opaque_odds(opaque, leaves, offset, span);
        }
        let dice: f64 = leaves.iter().map(|leaf| leaf.count as f64).sum();
        let is_long =
            dice > 4e3 || leaves.iter().any(|l| l.value.is_finite() && l.value.rows() > 1e5);
        if !is_long || value.is_finite() || self.precision == Precision::Exact {
            return Ok(None);
        }
        // Once every die is followed as far as the span's ends, one out of reach lies past them.
        let whole_steps = leaves.iter().all(|leaf| leaf.scale.to_f64().abs() >= 1.0);
        let needed =
            self.reach_for(value, span).filter(|&reach| whole_steps && reach <= NARROW as u64);
        let engine = self.with_reach(self.reach.max(needed.unwrap_or(0)));
        let covers_end = if value.tail() == Tail::Rising {
            span.to == Cut::Top
        } else {
            span.from == Cut::Bottom
        };
        let (Odds { sure, slack }, lumps_are_far) = engine.truncated_odds(leaves, offset, span)?;
        Ok(Some(match needed.filter(|_| lumps_are_far) {
            Some(_) if covers_end => sure.plus(&slack).into(),
            Some(_) => sure.into(),
            None => Odds { sure, slack },
        }))
    }

    /// A sum with a part that is too long to list: takes that part's cases, or the rest's totals.
    fn opaque_odds(
        self,
        opaque: Addend,
        others: Vec<Addend>,
        offset: Total,
        span: Span,
    ) -> Result<Option<Odds>> {
        const MOST_CASES: f64 = 1e4;
        let mixtures = others.iter().chain([&opaque]).filter(|leaf| is_opaque(&leaf.value));
        let cases = mixtures.map(|leaf| match leaf.value.form() {
            Some(Form::Mixture(parts)) => (parts.len() as f64).powf(leaf.count as f64),
            _ => 1.0,
        });
        let few_cases = cases.product::<f64>() <= MOST_CASES;
        let one = |value: &Value| Addend::once(opaque.scale, value.clone());
        let all_but_one = Addend { count: opaque.count - 1, ..opaque.clone() };
        let rest = self.sum(others.into_iter().chain([all_but_one]), offset)?;
        let with = |a: Addend, b: &Value| {
            self.odds(&self.sum([a, Addend::once(1, b.clone())], Total::ZERO)?, span)
        };
        match opaque.value.form() {
            Some(Form::Mixture(parts)) if few_cases => {
                self.mixed_odds(parts, |part| with(one(part), &rest)).map(Some)
            }
            _ if rest.is_narrow() && rest.fixed().is_none() => {
                self.mixed_odds(&self.points(&rest)?, |b| with(one(&opaque.value), b)).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Very many endless dice: those within reach make a plain sum, and the chance that any die
    /// is not is the slack. Also says whether such a die is sure to be a full reach from its start.
    fn truncated_odds(
        self,
        leaves: Vec<Addend>,
        offset: Total,
        span: Span,
    ) -> Result<(Odds, bool)> {
        let mut far = true;
        let (mut within, mut slack, mut finite) = (Mass::ONE, Mass::ZERO, Vec::new());
        for mut leaf in leaves {
            if !leaf.value.is_finite() {
                let law = self.carefully().remembered_law(&leaf.value)?;
                let (never, ever) =
                    law.unlisted().never_and_ever(leaf.count, self.precision, self.ctx)?;
                if ever.to_float() > Float::new(1e-15) {
                    return Ok((Odds { sure: Mass::ZERO, slack: Mass::ONE }, false));
                }
                let gaps =
                    law.lumps.iter().map(|lump| self.reach_for(&leaf.value, lump.range.span()));
                far &= gaps.min().is_none_or(|gap| gap > Some(self.reach));
                (slack, within) = (slack.plus(&ever.times(&within)), within.times(&never));
                let rows = Rc::new(law.with_rows(law.table.normalized(self.ctx)?));
                leaf.value = self.listed(rows, Range::ALL, Growth::UNKNOWN)?;
            }
            finite.push(leaf);
        }
        self.ctx.explain(|| format!("endless dice followed up to {}, as a plain sum", self.reach));
        let in_floats = Self { precision: Precision::Float, ..self };
        let odds = in_floats.odds(&self.sum(finite, offset)?, span)?;
        Ok((Odds { sure: odds.sure.times(&within), slack }, far))
    }
}

/// The totals that `scale * total + offset` takes into `span`; `None` if an end does not fit.
pub(super) fn span_before_affine(scale: Total, offset: Total, span: Span) -> Option<Span> {
    let flips = scale < Total::ZERO;
    let before = |cut: Cut| match cut {
        Cut::Beside(total, side) => {
            let side = if (side == Side::Below) != flips { Side::Below } else { Side::Above };
            Some(Cut::Beside(total.checked_sub(offset)?.checked_div(scale)?, side))
        }
        end => Some(if (end == Cut::Bottom) != flips { Cut::Bottom } else { Cut::Top }),
    };
    let (from, to) = (before(span.from)?, before(span.to)?);
    Some(if flips { Span { from: to, to: from } } else { Span { from, to } })
}

/// The totals that round into `span`; `None` if an end does not fit.
pub(super) fn span_before_rounding(function: Function, span: Span) -> Option<Span> {
    let before = |cut: Cut| {
        let (Cut::Beside(..), next) = (cut, cut.next_key(1)) else { return Some(cut) };
        match function {
            Function::Floor => Total::ratio(next, 1).map(Cut::below),
            Function::Ceil => Total::ratio(next - 1, 1).map(Cut::above),
            _ => Total::ratio(2 * next - 1, 2).map(Cut::below),
        }
    };
    Some(Span { from: before(span.from)?, to: before(span.to)? })
}
