//! Pools whose counts, sizes and test values may be rolled.

use super::Builder;
use crate::context::Cost;
use crate::error::Result;
use crate::model::{Member, Operand, PoolTerm};
use crate::number::{Mass, Total};
use crate::quantity::{Quantity, Range, compound, cut, hands, node};

impl Builder<'_> {
    #[inline(never)]
    pub(super) fn pool(&mut self, term: &PoolTerm) -> Result<Quantity> {
        let mut values = Vec::with_capacity(term.arguments.len() + term.entries.len());
        for expr in term.arguments.iter().chain(&term.entries) {
            values.push(self.value(expr)?);
        }
        let (arguments, entries) = values.split_at(term.arguments.len());
        self.pool_with(term, arguments, entries)
    }

    #[inline(never)]
    fn pool_with(
        &self,
        term: &PoolTerm,
        arguments: &[Quantity],
        entries: &[Quantity],
    ) -> Result<Quantity> {
        let engine = self.engine;
        let total = |totals: &[Total]| hands::value_of(&term.resolve(totals)?, entries, engine);
        if let Some(totals) = arguments.iter().map(Quantity::fixed).collect::<Option<Vec<_>>>() {
            return total(&totals);
        }
        if let Some(value) = self.rolled_count(term, arguments)? {
            return Ok(value);
        }
        let points = arguments
            .iter()
            .map(|value| cut::into_totals(engine, value))
            .collect::<Result<Vec<_>>>()?;
        let cases: f64 = points.iter().map(|points| points.len() as f64).product();
        engine.ctx.admit(Cost::new(2e3 * cases, 800.0 * cases)).map_err(|error| {
            error.with_help("roll fewer or smaller counts and sizes, or sample it with `roll`")
        })?;
        let growth = hands::growth_of(&term.pool, entries, arguments);
        let (mut parts, mut picks) = (Vec::new(), vec![0; points.len()]);
        loop {
            let picked = || points.iter().zip(&picks).map(|(points, &pick)| &points[pick]);
            let mass = picked().fold(Mass::ONE, |product, (mass, _)| product.times(mass));
            engine.ctx.tick(picks.len() as u64 * mass.work())?;
            let value = match picked().map(|(_, point)| point.fixed()).collect::<Option<Vec<_>>>() {
                Some(totals) => total(&totals)?,
                None => {
                    let values: Vec<_> = picked().map(|(_, point)| point.clone()).collect();
                    check_far_end(term, &values)?;
                    let range = hands::range_of(&term.pool, entries, &values);
                    node::unknown(
                        engine,
                        range,
                        growth,
                        &values.iter().chain(entries).collect::<Vec<_>>(),
                    )?
                }
            };
            parts.push((mass, value));
            let Some(next) = (0..picks.len()).find(|&at| picks[at] + 1 < points[at].len()) else {
                break;
            };
            picks[..next].fill(0);
            picks[next] += 1;
        }
        node::growing_as(engine, compound::mixture(engine, parts)?, growth)
    }

    /// If only the count is rolled, and each die fends for itself, one die is repeated.
    fn rolled_count(&self, term: &PoolTerm, arguments: &[Quantity]) -> Result<Option<Quantity>> {
        let [Member::Dice(dice)] = &term.pool.members[..] else { return Ok(None) };
        let Operand::Argument(place) = dice.count else { return Ok(None) };
        let total = |(index, value): (usize, &Quantity)| {
            if index == place { Some(Total::ONE) } else { value.fixed() }
        };
        let totals = arguments.iter().enumerate().map(total).collect::<Option<Vec<_>>>();
        let Some(Ok(one)) = totals.map(|totals| term.resolve(&totals)) else { return Ok(None) };
        if !one.treats_dice_alone() {
            return Ok(None);
        }
        let die = hands::value_of(&one, &[], self.engine)?;
        let span = term.arguments[place].span.clone();
        compound::repeated(self.engine, arguments[place].clone(), die)
            .map(Some)
            .map_err(|error| error.with_span(span))
    }
}

/// An endless argument passes every face in the end, however far out of reach, and then a reroll
/// such as `1d500r<(d6!)` cannot stop.
fn check_far_end(term: &PoolTerm, arguments: &[Quantity]) -> Result<()> {
    const FAR: i64 = 1 << 62;
    let far = |value: &Quantity| match value.range() {
        Range { low: Some(_), high: None } => Some(FAR.into()),
        Range { low: None, high: Some(_) } => Some((-FAR).into()),
        _ => value.fixed(),
    };
    let mut open = arguments.iter().filter(|value| value.fixed().is_none());
    let only_one = open.next().is_some() && open.next().is_none();
    match arguments.iter().map(far).collect::<Option<Vec<_>>>().filter(|_| only_one) {
        Some(totals) => term.check_ending(&totals),
        None => Ok(()),
    }
}
