//! Making quantities: every node comes into being here.

use std::rc::Rc;

use super::{
    Cut, Engine, Form, Growth, Listing, Node, Outline, Quantity, Range, Tail, endless, list,
};
use crate::error::Result;
use crate::model::End;
use crate::number::Mass;

/// A deeper quantity is listed at once, which keeps every recursion over quantities shallow.
const DEEPEST: u32 = 40;

/// So is a sum with more addends than this, which only sums that share their parts can have.
const MOST_LEAVES: u64 = 1 << 20;

pub(super) fn of_form(engine: Engine, form: Form, mut outline: Outline) -> Result<Quantity> {
    if let Some(total) = outline.range.as_point() {
        return Ok(Quantity::Fixed(total));
    }
    if let (Some((low, high)), Some(unit)) = (outline.range.ends(), outline.unit) {
        let keys = Cut::above(high).next_key(unit) - Cut::below(low).next_key(unit);
        outline.rows = outline.rows.min(keys as f64);
    }
    outline.growth = outline.growth.within(outline.range);
    if outline.partial {
        for end in [End::Low, End::High] {
            outline.endless[end as usize] |= endless::follows_from(&form, end);
        }
    }
    let parts = match &form {
        Form::Sum(addends, _) => size_of_val(&addends[..]) as u64,
        Form::Mixture(parts) => parts.iter().map(|(mass, _)| 80 + 16 * mass.words()).sum(),
        Form::Ranked(items, _) => size_of_val(&items[..]) as u64,
        _ => 0,
    };
    engine.ctx.tick(100 + parts)?;
    let memory = engine.ctx.reserve(size_of::<Node>() as u64 + parts)?;
    let (listing, finite_part, moments) = Default::default();
    let too_deep = outline.depth > DEEPEST || outline.leaves > MOST_LEAVES;
    let value = Quantity::Rolled(Rc::new(Node {
        id: engine.ctx.fresh_id(),
        form,
        outline,
        listing,
        finite_part,
        moments,
        _memory: memory,
    }));
    match too_deep {
        true => {
            of_listing(engine, list::of(engine.for_parts(), &value)?, value.range(), value.growth())
        }
        false => Ok(value),
    }
}

/// One fair die with the faces from `low` to `high`.
pub(crate) fn fair_die(engine: Engine, low: i64, high: i64) -> Result<Quantity> {
    of_form(engine, Form::Uniform(low, high), Outline::new(Range::new(low, high)))
}

/// The quantity with these rows, which add up to 1.
pub(super) fn listed(engine: Engine, rows: impl Into<Listing>) -> Result<Quantity> {
    of_listing(engine, Rc::new(rows.into()), Range::ALL, Growth::UNKNOWN)
}

/// The same quantity; listed now, if it is a mixture of tables.
pub(crate) fn as_one_table(engine: Engine, value: Quantity) -> Result<Quantity> {
    let is_table = |part: &Quantity| matches!(part.form(), None | Some(Form::Listed(_)));
    match value.form() {
        Some(Form::Mixture(parts)) if parts.iter().all(|part| is_table(&part.1)) => {
            of_listing(engine, list::of(engine, &value)?, value.range(), value.growth())
        }
        _ => Ok(value),
    }
}

/// The quantity with this listing. `range` and `growth` hold for it even where the listing has leftovers.
pub(super) fn of_listing(
    engine: Engine,
    listing: Rc<Listing>,
    range: Range,
    growth: Growth,
) -> Result<Quantity> {
    let mut outline = Outline::new(listing.range().within(range));
    (outline.unit, outline.rows) = (listing.unit(), listing.table.len() as f64);
    if !listing.leftovers.is_empty() {
        outline = Outline {
            tight: false,
            rows: f64::INFINITY,
            tail: Tail::Vague,
            partial: true,
            unit: None,
            growth,
            ..outline
        };
    }
    of_form(engine, Form::Listed(listing), outline)
}

/// A quantity of which nothing is known but where it lies.
pub(crate) fn unknown(engine: Engine, range: Range, growth: Growth) -> Result<Quantity> {
    of_listing(engine, Rc::new(Listing::leftover(range)), range, growth)
}

/// The same quantity, with a growth that the caller knows better.
pub(crate) fn growing_as(engine: Engine, value: Quantity, growth: Growth) -> Result<Quantity> {
    if value.is_partial() {
        wrapped(engine, value, |outline| outline.growth = growth)
    } else {
        Ok(value)
    }
}

pub(super) fn wrapped(
    engine: Engine,
    value: Quantity,
    adjust: impl FnOnce(&mut Outline),
) -> Result<Quantity> {
    let mut outline = Outline::of(value.range(), [&value]);
    (outline.rows, outline.growth, outline.leaves) = (value.rows(), value.growth(), value.leaves());
    adjust(&mut outline);
    of_form(engine, Form::Mixture(vec![(Mass::ONE, value)]), outline)
}
