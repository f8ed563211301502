//! Listing a value.

use std::rc::Rc;

use dashu_int::UBig;

use super::{Chain, ChainLength, Engine, Form, Law, Part, Range, Span, Tail, Value, arithmetic};
use crate::context::Cost;
use crate::error::{Error, Result};
use crate::model::{Faces, Operator};
use crate::number::{Float, Mass, Proportions, Total, Weight};
use crate::pool::{Cards, Chains, Ranks, draw};
use crate::table::Table;

/// How often the reach is doubled for a value whose totals grow more slowly than its dice.
const MOST_DOUBLINGS: u32 = 6;

impl Engine<'_> {
    /// The rows of a value, and lumps for what lies beyond the reach.
    pub(crate) fn law(self, value: &Value) -> Result<Rc<Law>> {
        let shared = matches!(value, Value::Rolled(node) if Rc::strong_count(node) > 1);
        self.cached_law(value, shared)
    }

    /// For a law that will be wanted again.
    pub(crate) fn remembered_law(self, value: &Value) -> Result<Rc<Law>> {
        self.cached_law(value, true)
    }

    /// The law, if it has been listed far enough already.
    pub(crate) fn known_law(self, value: &Value) -> Option<Rc<Law>> {
        let Value::Rolled(node) = value else { return None };
        if let Form::Listed(law) = &node.form {
            return Some(law.clone());
        }
        let known = node.law.borrow();
        let (reach, law) = known.as_ref()?;
        (*reach >= self.reach || law.lumps.is_empty()).then(|| law.clone())
    }

    fn cached_law(self, value: &Value, remember: bool) -> Result<Rc<Law>> {
        let node = match value {
            Value::Fixed(total) => return Ok(Rc::new(Law::certain(*total))),
            Value::Rolled(node) => node,
        };
        if let Some(law) = self.known_law(value) {
            return Ok(law);
        }
        let law = Rc::new(self.list(value, &node.form)?);
        if remember {
            node.law.replace(Some((self.reach, law.clone())));
        }
        Ok(law)
    }

    /// The reach at which no lump is left across either end of `span`, if there is one.
    pub(crate) fn reach_for(self, value: &Value, span: Span) -> Option<u64> {
        let (near, far) = match value.tail() {
            Tail::Rising => (value.range().low?, span.to.total().or(span.from.total())?),
            Tail::Falling => (span.from.total().or(span.to.total())?, value.range().high?),
            _ => return None,
        };
        Some(far.checked_sub(near).map_or(u64::MAX, |gap| gap.ceil().max(0) as u64))
    }

    /// A law that settles the chance of `span`, where finite work can.
    pub(crate) fn law_across(self, value: &Value, span: Span) -> Result<Rc<Law>> {
        let Some(mut reach) = self.reach_for(value, span) else {
            return self.remembered_law(value);
        };
        let finite =
            span.from.total().or(value.range().low).and(span.to.total().or(value.range().high));
        let unsettled = |range| span.meets(range) && (finite.is_some() || !span.covers(range));
        for _ in 0..MOST_DOUBLINGS {
            let law = self.with_reach(reach).remembered_law(value)?;
            if !law.lumps.iter().any(|lump| unsettled(lump.range)) {
                return Ok(law);
            }
            reach = reach.saturating_mul(2).max(8);
        }
        self.with_reach(reach).remembered_law(value)
    }

    fn list(self, value: &Value, form: &Form) -> Result<Law> {
        match form {
            &Form::Uniform(low, high) => {
                let sides = high.abs_diff(low) + 1;
                self.ctx.admit(Cost::new(10.0 * sides as f64, 16.0 * sides as f64))?;
                let (counts, _) = self.ctx.allocate_filled(sides, 1)?;
                Table::from_words(low, 1, counts, sides.into(), self.ctx).map(Law::from)
            }
            Form::Listed(law) => Ok(Law::clone(law)),
            Form::Sum(addends, offset) => self.sum_law(value, addends, *offset),
            Form::Mixture(parts) => self.mixture_law(value.range(), parts),
            Form::Chain(Chain { length, step }) => self.chain_law(length, step),
            Form::Repeated(count, body) => {
                let shortest = body.range().ends().map_or(body.range().low, |(low, high)| {
                    Some(if low > Total::ZERO { low } else { high })
                });
                let shortest = shortest.filter(|_| value.tail() != Tail::Vague);
                let stride = shortest.map_or(1.0, |step| step.to_f64().abs().max(1e-9));
                let counts = self.with_reach((self.reach as f64 / stride) as u64).points(count)?;
                self.law(&self.repeat_each(counts, body)?).map(Rc::unwrap_or_clone)
            }
            Form::Ranked(items, ranks) => self.ranked_law(items, ranks, value.range()),
            Form::Slice(whole, mass) => self.slice_law(whole, mass, value.range()),
            Form::Product(a, b) if value.tail() == Tail::Rising => {
                self.rising_product(&*self.law(a)?, &*self.law(b)?)
            }
            Form::Product(a, b) => {
                let image = |x, y| arithmetic::image(Operator::Multiply, x, y);
                let laws = [&*self.law(a)?, &*self.law(b)?];
                self.combine_laws(laws, |x, y| Operator::Multiply.apply(x, y), image)
            }
            Form::Rounded(function, inner) => {
                let law = self.with_reach(self.reach.saturating_add(2)).law(inner)?;
                let image =
                    |range: Range| range.mapped(|x| function.apply(x)).unwrap_or(Range::ALL);
                self.map_law(&law, |total| function.apply(total), image)?.trimmed(self.ctx)
            }
            Form::Drawn(deck, hand) => self.drawn_law(deck, *hand),
        }
    }

    fn mixture_law(self, range: Range, parts: &[Part]) -> Result<Law> {
        if let [(_, only)] = parts {
            return self.law(only).map(Rc::unwrap_or_clone);
        }
        // An endless part takes convolutions, which cost far more than its rows.
        let endless = (self.reach as f64).powi(2) / 32.0;
        let rows = |part: &Value| if part.is_finite() { part.rows() } else { endless };
        let rows: f64 = parts.iter().map(|(_, part)| rows(part).min(1e6)).sum();
        self.ctx.admit(Cost::new(rows, 0.0))?;
        let engine = if parts.len() > 4 { self.for_rows(rows) } else { self };
        let fixed = parts.iter().filter_map(|(mass, part)| Some((mass, part.fixed()?)));
        let fixed = Law::of_rows(&fixed.collect::<Vec<_>>(), self.ctx)?;
        // The parts are gathered in batches, so that few tables are held at once.
        let (mut batch, mut bytes) = (vec![(Mass::ONE, Rc::new(fixed))], 0);
        for (mass, part) in parts.iter().filter(|(_, part)| part.fixed().is_none()) {
            let head_start = match part.tail() {
                Tail::Rising => part.range().low.zip(range.low),
                Tail::Falling => range.high.zip(part.range().high),
                _ => None,
            };
            let head_start = head_start.and_then(|(far, near)| far.checked_sub(near));
            let reach = self.reach.saturating_sub(head_start.map_or(0, |gap| gap.floor() as u64));
            let law = engine.with_reach(reach.max(self.reach / 2)).law(part)?;
            bytes += law.table.bytes() + 256;
            batch.push((mass.clone(), law));
            if bytes > (1 << 20) + 8 * batch[0].1.table.bytes() {
                (batch, bytes) = (vec![(Mass::ONE, Rc::new(engine.mix_laws(&batch)?))], 0);
            }
        }
        engine.mix_laws(&batch)
    }

    fn slice_law(self, whole: &Value, mass: &Mass, range: Range) -> Result<Law> {
        let span = range.span();
        let sum = if whole.rows() > 1e5 { self.plain_sum(whole)? } else { None };
        if let Some((sum, unit)) = sum {
            let (low, high) = span.keys(unit);
            let table = sum.table_between(low, high, self.precision, self.ctx)?;
            return Ok(Law::over(table.normalized(self.ctx)?, unit));
        }
        if range.ends().is_some() {
            let law = self.law_across(whole, span)?;
            return Ok(law.with_rows(law.window(span).normalized(self.ctx)?.reduced(self.ctx)?));
        }
        let near = self.reach_for(whole, span).unwrap_or(0);
        let edge = self.law_across(whole, span)?;
        let further = self.with_reach(near.saturating_add(self.reach)).remembered_law(whole)?;
        let law =
            if further.lumps.iter().all(|lump| span.covers(lump.range)) { further } else { edge };
        let mut inside = law.with_rows(law.window(span));
        inside.lumps = law.lumps.clone();
        self.mix_laws(&[(Mass::ONE.over(mass), Rc::new(inside))])
    }

    pub(super) fn chain_law(self, length: &ChainLength, step: &Value) -> Result<Law> {
        let law = self.carefully().law_across(step, Span::up_to(self.last_cut()))?;
        let unit = law.unit().ok_or_else(Error::overflow)?;
        let last = self.reach.saturating_mul(unit as u64).min(i64::MAX as u64 - 1);
        let (still, moving) = (Span::at(Total::ZERO), law.table.window(Some(1), Some(last as i64)));
        let beyond = law.with_rows(law.table.window(Some(last as i64 + 1), None));
        let leaps = beyond.listed_mass(Span::ALL, self.ctx)?.plus(&law.unlisted());
        if law.window(still).len() == law.table.len() && leaps.is_zero() {
            return Ok(Law::certain(Total::ZERO));
        }
        // Steps of zero change nothing, so the others and stopping share their chance.
        let _memory = self.ctx.reserve(moving.len() as u64 * (160 + 32 * moving.words()))?;
        let mut masses = vec![length.stop.over(&length.go), leaps];
        for (_, mass) in law.with_rows(moving.clone()).rows() {
            self.ctx.tick(mass.work())?;
            masses.push(mass);
        }
        let steps = moving.possible().map(|at| moving.total(at));
        let (table, rest) = match Mass::proportions(masses.iter(), self.ctx)? {
            Proportions::Counts(counts, _) => {
                self.run_chains::<UBig>(length.starts, steps, counts, last)
            }
            Proportions::Floats(floats) => {
                self.run_chains::<Float>(length.starts, steps, floats, last)
            }
        }?;
        let mut chains = Law::over(table, unit);
        let rest = match rest {
            Some(rest) => Mass::Float(rest),
            None => chains.listed_mass(Span::ALL, self.ctx)?.complement(),
        };
        let first = chains.keys.total(last as i64 + 1);
        let lows = law.lumps.iter().map(|lump| lump.range.low.unwrap_or(Total::ZERO));
        chains.add_lump(Range::from(lows.fold(first, Total::min).max(Total::ZERO)), rest);
        Ok(chains)
    }

    fn last_cut(self) -> super::Cut {
        super::Cut::above(i64::try_from(self.reach).unwrap_or(i64::MAX).into())
    }

    /// `weights` are those of stopping, of leaping, and of each of the `steps`.
    fn run_chains<W: Weight>(
        self,
        starts: u64,
        steps: impl Iterator<Item = i64>,
        weights: Vec<W>,
        last: u64,
    ) -> Result<(Table, Option<Float>)> {
        let mut weights = weights.into_iter();
        let [stop, leaps] = [(); 2].map(|()| weights.next().unwrap_or_default());
        let chains = Chains { starts, stop, leaps, steps: steps.zip(weights).collect() };
        chains.table(last, self.precision, self.ctx)
    }

    fn drawn_law(self, deck: &Faces, hand: u64) -> Result<Law> {
        let distinct = deck.runs().iter().map(|run| run.high.abs_diff(run.low) + 1).sum();
        let (mut cards, _memory) = self.ctx.allocate(distinct).map_err(|error| {
            error.with_help("ask for the mean and variance, or sample the draw with `roll`")
        })?;
        for run in deck.runs().iter().rev() {
            let copies = run.repeats;
            cards.extend((run.low..=run.high).rev().map(|worth| Cards { worth, copies }));
        }
        draw(&cards, &Ranks::all(hand), self.precision, self.ctx).map(Law::from)
    }

    /// How many faces appear at least twice among these finite `(count, die)`.
    pub(crate) fn matches(self, dice: &[(u64, &Value)]) -> Result<Value> {
        let laws =
            dice.iter().map(|(_, die)| self.carefully().law(die)).collect::<Result<Vec<_>>>()?;
        let (tables, _) =
            Law::aligned(&laws.iter().map(|law| &**law).collect::<Vec<_>>(), self.ctx)?;
        let groups: Vec<_> = dice.iter().map(|&(count, _)| count).zip(&tables).collect();
        self.of_table(crate::pool::matches(&groups, self.precision, self.ctx)?)
    }

    /// A table as a value.
    pub(crate) fn of_table(self, table: Table) -> Result<Value> {
        self.listed(Rc::new(table.into()), Range::ALL, super::Growth::UNKNOWN)
    }
}
