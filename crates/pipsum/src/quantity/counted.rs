//! The parts of a mixture that differ only in how many of one die they roll.
//!
//! A rolled count gives such parts, and so does a keep: given the face of the last die kept, only
//! the number of better dice is open. Listed together, they share nearly all their work.

use rustc_hash::FxHashMap;

use super::{
    Addend, Engine, Form, Interval, Listing, Part, Quantity, Range, Tail, combine, linear, list,
};
use crate::context::Occasion;
use crate::error::Result;
use crate::number::Total;
use crate::pool::RolledCount;
use crate::table::Table;

/// A part that is `scale` times the sum of `count` rolls of `die`, plus `offset`.
#[derive(Clone, Copy)]
pub(super) struct Multiple<'a> {
    pub(super) part: &'a Part,
    die: &'a Quantity,
    scale: Total,
    count: u64,
    offset: Total,
}

impl<'a> Multiple<'a> {
    fn of(part: &'a Part) -> Self {
        match part.1.form() {
            Some(Form::Sum(addends, offset)) if addends.len() == 1 => {
                let Addend { scale, count, ref value } = addends[0];
                Self { part, die: value, scale, count, offset: *offset }
            }
            _ => Self { part, die: &part.1, scale: Total::ONE, count: 1, offset: Total::ZERO },
        }
    }
}

/// The parts that are not fixed, gathered by their die, and then by rising count.
pub(super) fn by_die(parts: &[Part]) -> Vec<Vec<Multiple<'_>>> {
    let (mut families, mut places) = (Vec::new(), FxHashMap::default());
    for member in parts.iter().filter(|part| part.1.fixed().is_none()).map(Multiple::of) {
        // Equal fair dice need not be one node.
        let die = member.die.uniform().ok_or_else(|| member.die.clone());
        let place = *places.entry((member.scale, die)).or_insert(families.len());
        families.resize_with(families.len().max(place + 1), Vec::new);
        families[place].push(member);
    }
    families.iter_mut().for_each(|family| family.sort_by_key(|member| member.count));
    families
}

/// What each further die adds to the offset, if that is the same for all.
fn offset_per_die(family: &[Multiple]) -> Option<Total> {
    let slope = |pair: &[Multiple]| {
        let dice = i64::try_from(pair[1].count - pair[0].count).ok()?;
        pair[1].offset.checked_sub(pair[0].offset)?.checked_div(dice.into())
    };
    let first = slope(family.get(..2)?)?;
    family.windows(2).all(|pair| slope(pair) == Some(first)).then_some(first)
}

/// All the members, each times its chance; `None` where they are better listed one by one.
pub(super) fn list(engine: Engine, family: &[Multiple]) -> Result<Option<Listing>> {
    let Engine { ctx, precision, .. } = engine;
    let Multiple { part: (_, fewest), die, scale, count: least, .. } = family[0];
    let Some(offset) = offset_per_die(family).filter(|_| family.len() >= engine.tuning.many_counts)
    else {
        return Ok(None);
    };
    let step = match linear::affine(engine, die.clone(), scale, offset) {
        Err(error) if error.is_overflow() => return Ok(None),
        step => step?,
    };
    let rises = step.tail() == Tail::Rising && step.range().never_negative();
    if !(rises || step.is_finite() && step.rows() <= engine.tuning.longest_die) {
        return Ok(None);
    }
    let mut faces = Listing::clone(&*list::of(engine.for_parts(), &step)?);
    let ceiling = faces.leftovers.iter().map(|leftover| leftover.range.low).min();
    let ceiling = ceiling.map(|low| low.unwrap_or(Total::ZERO).max(Total::ZERO));
    if let Some(ceiling) = ceiling {
        faces = combine::saturated(engine, &faces, ceiling)?;
    }
    let counts: Vec<_> = family.iter().map(|it| ((it.count - least) as i64, &it.part.0)).collect();
    let counts = Table::of_masses(&counts, ctx)?;
    let (Some(unit), Some((low, high))) = (faces.unit(), faces.table.range()) else {
        return Ok(None);
    };
    let most = counts.total(counts.len() - 1);
    let fits = low.checked_mul(most).and(high.checked_mul(most.max(2))).is_some();
    let top = ceiling.map(|_| high);
    let Some(rolled) = RolledCount::new(&counts, &faces.table, top).filter(|_| fits) else {
        return Ok(None);
    };
    let exact = rolled.can_be_exact()
        && precision.keeps_exact(
            Occasion::OrBounded,
            || rolled.cost(true),
            || rolled.cost(false),
            ctx,
        );
    let mut further = Listing::over(rolled.table(exact, ctx)?, unit);
    if let Some(ceiling) = ceiling {
        let beyond = further.listed_mass(Range::from(ceiling).interval(), ctx)?;
        further.table = further.window(Interval::up_to(Range::from(ceiling).interval().from));
        further.add_leftover(Range::from(ceiling), beyond);
    }
    combine::add(engine, &*list::of(engine, fewest)?, &further)?.trimmed(engine).map(Some)
}
