//! The total of some ranks of sorted values.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::linear::rows_of_copies;
use super::{
    Addend, Cut, Engine, Form, Growth, Keys, Law, Odds, Outline, Range, Span, Tail, Value, tie,
};
use crate::error::{Error, Result};
use crate::number::{Mass, Total};
use crate::pool::{Ranks, rank_sum, rank_sum_up_to};
use crate::table::Table;

type Items = [(u64, Value)];

impl Engine<'_> {
    /// Rolls each `(count, value)`, and adds the ranks, from the highest, whose multiplier is 1.
    pub(crate) fn ranked(self, mut items: Vec<(u64, Value)>, ranks: Ranks) -> Result<Value> {
        items.retain(|&(count, _)| count > 0);
        if ranks.counted() == 0 {
            return Ok(Value::ZERO);
        }
        if ranks.counted() == ranks.size() {
            let addend = |(count, value)| Addend { scale: Total::ONE, count, value };
            return self.sum(items.into_iter().map(addend), Total::ZERO);
        }
        let values = || items.iter().map(|(_, value)| value);
        let mut outline = Outline::of(range_of(&items, &ranks)?, values());
        if outline.tail == Tail::Falling {
            let negated = |(count, value)| Ok((count, self.negated(value)?));
            let items = items.into_iter().map(negated).collect::<Result<_>>()?;
            return self.negated(self.ranked(items, ranks.reversed())?);
        }
        tie::spoil_repeats(items.iter().map(|(count, value)| (*count, value)));
        let all =
            |(count, value): &(u64, Value)| value.growth().times(Growth::at_most(*count as f64));
        outline.growth = items.iter().map(all).fold(Growth::at_most(0.0), Growth::plus);
        outline.rows = match &items[..] {
            [(_, only)] => rows_of_copies(ranks.counted(), only),
            _ => values().map(Value::rows).sum::<f64>().powf(ranks.counted() as f64),
        };
        let value = self.node(Form::Ranked(items, ranks), outline)?;
        if value.tail() == Tail::Rising && value.range().high.is_some() && !value.is_tied() {
            let law = self.carefully().law_across(&value, value.range().span())?;
            return self.listed(law, value.range(), Growth::UNKNOWN);
        }
        Ok(value)
    }

    pub(super) fn ranked_law(self, items: &Items, ranks: &Ranks, range: Range) -> Result<Law> {
        let highest_start = items.iter().filter_map(|(_, value)| value.range().low).max();
        let list = |(_, value): &(u64, Value)| {
            let behind = highest_start.zip(value.range().low).and_then(|(a, b)| a.checked_sub(b));
            let behind =
                behind.map_or(0, |gap| gap.ceil() as u64).min(self.reach.saturating_mul(8));
            self.carefully().with_reach(self.reach.saturating_add(behind)).law(value)
        };
        let laws = items.iter().map(list).collect::<Result<Vec<_>>>()?;
        let lumps = || laws.iter().flat_map(|law| &law.lumps);
        let lowest = laws.iter().map(|law| law.range().low).min().flatten();
        let rising = lumps().all(|lump| lump.range.low.is_some() && lump.range.high.is_none());
        match lumps().filter_map(|lump| lump.range.low).min().zip(lowest) {
            _ if lumps().next().is_none() => self.rank_laws(items, &laws, ranks, Cut::Top),
            Some((ceiling, lowest)) if rising && laws.iter().all(|law| law.unit().is_some()) => {
                self.saturated_law(items, &laws, ranks, [lowest, ceiling], range)
            }
            _ => self.law_within_reach(items, &laws, ranks, range),
        }
    }

    /// Lowers every die to at most `ceiling`. That changes no total below the least that can
    /// include such a die, and moves no other total below it.
    fn saturated_law(
        self,
        items: &Items,
        laws: &[Rc<Law>],
        ranks: &Ranks,
        [lowest, ceiling]: [Total; 2],
        range: Range,
    ) -> Result<Law> {
        let saturated = |law: &Rc<Law>| {
            let lower = |total: Total| Ok(total.min(ceiling));
            self.carefully().map_law(law, lower, |_| Range::point(ceiling)).map(Rc::new)
        };
        let laws = laws.iter().map(saturated).collect::<Result<Vec<_>>>()?;
        let others =
            Total::ratio((ranks.counted() - 1).into(), 1).and_then(|n| n.checked_mul(lowest));
        let first =
            others.and_then(|others| others.checked_add(ceiling)).ok_or_else(Error::overflow)?;
        let (clear, covered) = (Span::up_to(Cut::below(first)), Span::beyond(Cut::below(first)));
        let all = self.rank_laws(items, &laws, ranks, clear.to)?;
        let mut law = all.with_rows(all.window(clear));
        let rest = match law.table.is_exact() {
            true => law.listed_mass(Span::ALL, self.ctx)?.complement(),
            false => all.listed_mass(covered, self.ctx)?,
        };
        let rest_range = Range::from(first).within(range);
        match rest_range.as_point().filter(|_| !rest.is_zero()) {
            Some(total) => {
                self.mix_laws(&[(Mass::ONE, Rc::new(law)), (rest, Rc::new(Law::certain(total)))])
            }
            None => {
                law.add_lump(rest_range, rest);
                Ok(law)
            }
        }
    }

    /// Ranks the outcomes in which every die is listed, and leaves the others as one lump.
    fn law_within_reach(
        self,
        items: &Items,
        laws: &[Rc<Law>],
        ranks: &Ranks,
        range: Range,
    ) -> Result<Law> {
        let (mut within, mut beyond, mut listed) = (Mass::ONE, Mass::ZERO, Vec::new());
        for ((count, _), law) in items.iter().zip(laws) {
            if law.table.is_empty() {
                return Ok(Law::lump(range));
            }
            let (never, ever) = law.unlisted().never_and_ever(*count, self.precision, self.ctx)?;
            (beyond, within) = (beyond.plus(&ever.times(&within)), within.times(&never));
            listed.push(Rc::new(law.with_rows(law.table.normalized(self.ctx)?)));
        }
        let ranked = Rc::new(self.rank_laws(items, &listed, ranks, Cut::Top)?);
        self.mix_laws(&[(within, ranked), (beyond, Rc::new(Law::lump(range)))])
    }

    /// For laws without lumps. Rows past `last` may be merged or, if exact, left out.
    fn rank_laws(self, items: &Items, laws: &[Rc<Law>], ranks: &Ranks, last: Cut) -> Result<Law> {
        let laws: Vec<&Law> = laws.iter().map(|law| &**law).collect();
        let (tables, keys) = Law::aligned(&laws, self.ctx)?;
        let (mut groups, mut places) = (Vec::<(u64, &Table)>::new(), FxHashMap::default());
        for ((count, _), table) in items.iter().zip(&tables) {
            let place =
                if items.len() > 1 { *places.entry(table).or_insert(groups.len()) } else { 0 };
            match groups.get_mut(place) {
                Some((known, _)) => *known += count,
                None => groups.push((*count, table)),
            }
        }
        let table = match &keys {
            Keys::Over(unit) if last != Cut::Top => {
                let last = Span::up_to(last).keys(*unit).1;
                rank_sum_up_to(&groups, ranks.runs(), last, self.precision, self.ctx)?
            }
            Keys::Places(_) if ranks.counted() > 1 => {
                return Err(Error::limit("these fractions have no common denominator in 64 bits")
                    .with_help("round the entries of the group, or keep only one"));
            }
            _ => rank_sum(&groups, ranks.runs(), self.precision, self.ctx)?,
        };
        Ok(Law { table, keys, lumps: Vec::new() })
    }

    /// The `r`-th best item lies in a span if fewer than `r` items beat the span and at least `r`
    /// reach it. This needs only three chances of each item, and no table.
    pub(super) fn single_rank_odds(
        self,
        items: &Items,
        ranks: &Ranks,
        span: Span,
    ) -> Result<Option<Odds>> {
        let from_top = ranks.deciding() <= ranks.reversed().deciding();
        let rank = ranks.deciding().min(ranks.reversed().deciding());
        let work = ranks.size() as f64 * (rank as f64).powi(2);
        if ranks.counted() != 1 || work > 2e3 {
            return Ok(None);
        }
        let rank = rank as usize;
        let place = |beating: usize, reaching: usize| beating * (rank + 1) + reaching.min(rank);
        let mut states = vec![Mass::ZERO; rank * (rank + 1)];
        states[0] = Mass::ONE;
        let mut slack = Mass::ZERO;
        for (count, value) in items {
            let mut spans = [Span::beyond(span.to), span, Span::up_to(span.from)];
            if !from_top {
                spans.reverse();
            }
            let [better, inside, worse] = spans.map(|span| self.odds(value, span));
            let (better, inside, worse) = (better?, inside?, worse?);
            let doubt = Mass::total([&better.slack, &inside.slack, &worse.slack]);
            slack = slack.plus(&doubt.times(&Mass::ratio(*count, 1u8)));
            for _ in 0..*count {
                let earlier = std::mem::replace(&mut states, vec![Mass::ZERO; rank * (rank + 1)]);
                for (state, mass) in earlier.iter().enumerate() {
                    self.ctx.tick(6 * mass.work())?;
                    let (beating, reaching) = (state / (rank + 1), state % (rank + 1));
                    let targets =
                        [place(beating + 1, reaching + 1), place(beating, reaching + 1), state];
                    for (target, odds) in targets.into_iter().zip([&better, &inside, &worse]) {
                        if let Some(sum) = states.get_mut(target) {
                            *sum = sum.plus(&mass.times(&odds.sure));
                        }
                    }
                }
            }
        }
        let sure = Mass::total((0..rank).map(|beating| &states[place(beating, rank)]));
        Ok(Some(Odds { sure, slack }))
    }
}

/// Every rank is at its lowest when every item is, and likewise at its highest.
fn range_of(items: &Items, ranks: &Ranks) -> Result<Range> {
    let extreme = |end: fn(Span) -> Cut| {
        let mut ends: Vec<_> =
            items.iter().map(|(n, item)| (end(item.range().span()), *n)).collect();
        ends.sort_by(|a, b| b.cmp(a));
        let (mut sum, mut placed) = (Total::ZERO, 0);
        for (end, count) in ends {
            let kept = ranks.sum_of_best(placed + count) - ranks.sum_of_best(placed);
            placed += count;
            if kept > 0 {
                let Some(end) = end.total() else { return Ok(None) };
                let part = Total::ratio(kept, 1).and_then(|kept| kept.checked_mul(end));
                sum = part.and_then(|part| sum.checked_add(part)).ok_or_else(Error::overflow)?;
            }
        }
        Ok::<_, Error>(Some(sum))
    };
    Ok(Range { low: extreme(|span| span.from)?, high: extreme(|span| span.to)? })
}
