//! Taking a value apart: into stretches of totals, or into single totals.

use std::rc::Rc;

use super::law::Lump;
use super::{Cut, Engine, Form, Growth, Outline, Part, Range, Span, Tail, Value};
use crate::context::Cost;
use crate::error::{Error, Result};
use crate::number::{Mass, Total};

impl Engine<'_> {
    /// Each possible total as a fixed value, and each lump as an unknown one.
    pub(crate) fn points(self, value: &Value) -> Result<Vec<Part>> {
        if value.fixed().is_some() {
            return Ok(vec![(Mass::ONE, value.clone())]);
        }
        if value.is_tied() {
            return self.undecided(value);
        }
        if let Some((low, high)) = value.uniform().filter(|_| value.is_narrow()) {
            let each = Mass::of_words(1, high.abs_diff(low) + 1);
            self.ctx.tick(20 * high.abs_diff(low))?;
            return Ok((low..=high).map(|face| (each.clone(), face.into())).collect());
        }
        let law = self.carefully().law(value)?;
        let (rows, words) = (law.table.len() as f64, law.table.words() as f64);
        self.ctx.admit(Cost::new(rows * 500.0 * words, rows * (200.0 + 16.0 * words)))?;
        let mut points = Vec::with_capacity(law.table.len());
        for (total, mass) in law.rows() {
            self.ctx.tick(mass.work())?;
            points.push((mass, Value::Fixed(total)));
        }
        self.with_unknowns(points, &law.lumps, value)
    }

    fn undecided(self, value: &Value) -> Result<Vec<Part>> {
        Ok(vec![(Mass::ONE, self.unknown(value.range(), value.growth(), &[value])?)])
    }

    fn with_unknowns(self, mut parts: Vec<Part>, lumps: &[Lump], of: &Value) -> Result<Vec<Part>> {
        for Lump { range, mass } in lumps {
            let unknown = self.unknown(range.within(of.range()), of.growth().given(mass), &[])?;
            parts.push((mass.clone(), unknown));
        }
        Ok(parts)
    }

    /// Pieces that each lie between two of the rising `cuts`, apart from unknown ones.
    pub(crate) fn cut(self, value: &Value, cuts: &[Cut]) -> Result<Vec<Part>> {
        self.ctx.tick(20 * cuts.len() as u64)?;
        let inside = cuts.iter().copied().filter(|&cut| value.range().is_split_by(cut));
        let edges: Vec<_> = [Cut::Bottom].into_iter().chain(inside).chain([Cut::Top]).collect();
        if edges.len() == 2 {
            return Ok(vec![(Mass::ONE, value.clone())]);
        }
        if value.is_tied() {
            return self.undecided(value);
        }
        let spans = edges.windows(2).map(|pair| Span { from: pair[0], to: pair[1] });
        let mut pieces = Vec::new();
        match value.form() {
            Some(&Form::Uniform(low, high)) => {
                for (first, last) in
                    spans.map(|span| span.shared_with(value.range().span()).keys(1))
                {
                    let (first, last) = (first.unwrap_or(low), last.unwrap_or(high));
                    if first <= last {
                        let mass = Mass::ratio(last.abs_diff(first) + 1, high.abs_diff(low) + 1);
                        pieces.push((mass, self.uniform(first, last)?));
                    }
                }
            }
            Some(Form::Mixture(parts)) if !value.is_narrow() => {
                for (share, part) in parts {
                    let own = self.cut(part, cuts)?.into_iter();
                    pieces.extend(own.map(|(mass, piece)| (mass.times(share), piece)));
                }
            }
            _ => {
                let lazy = !value.is_narrow() && value.tail() != Tail::Vague;
                return match value.unit().filter(|_| lazy) {
                    Some(unit) => self.slices(value, unit, spans),
                    None => self.cut_rows(value, spans),
                };
            }
        }
        Ok(pieces)
    }

    fn cut_rows(self, value: &Value, spans: impl Iterator<Item = Span>) -> Result<Vec<Part>> {
        let (law, mut pieces) = (self.carefully().remembered_law(value)?, Vec::new());
        for span in spans {
            let rows = law.window(span);
            if !rows.is_empty() {
                let piece = Rc::new(law.with_rows(rows.normalized(self.ctx)?.reduced(self.ctx)?));
                let piece = self.listed(piece, Range::ALL, Growth::UNKNOWN)?;
                pieces.push((law.listed_mass(span, self.ctx)?, piece));
            }
        }
        self.with_unknowns(pieces, &law.lumps, value)
    }

    /// Pieces that are never listed unless a question needs it.
    fn slices(
        self,
        value: &Value,
        unit: i64,
        spans: impl Iterator<Item = Span> + Clone,
    ) -> Result<Vec<Part>> {
        let (whole, share) = match value.form() {
            Some(Form::Slice(whole, share)) => (whole, share),
            _ => (value, &Mass::ONE),
        };
        let total = |key: i64| Total::ratio(key.into(), unit.into()).ok_or_else(Error::overflow);
        let mut pieces = Vec::new();
        for span in spans.clone().map(|span| span.shared_with(value.range().span())) {
            let odds = self.carefully().odds_across(whole, span)?;
            if !odds.slack.is_zero() {
                return self.cut_rows(value, spans);
            }
            if !odds.sure.is_zero() {
                let (low, high) = span.keys(unit);
                let range =
                    Range { low: low.map(total).transpose()?, high: high.map(total).transpose()? };
                let mut outline = Outline::of(range.within(value.range()), [whole]);
                (outline.tight, outline.rows) = (false, whole.rows());
                outline.growth = whole.growth().given(&odds.sure);
                if outline.range.ends().is_some() {
                    outline.tail = Tail::None;
                }
                let mass = odds.sure.over(share);
                pieces.push((mass, self.node(Form::Slice(whole.clone(), odds.sure), outline)?));
            }
        }
        Ok(pieces)
    }
}
