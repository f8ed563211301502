//! Rough bounds on a pool's total, for the cases that lie out of reach.

use crate::model::{
    Dice, End, Explode, Extent, Faces, Keep, Member, OpenDie, OpenPool, Operand, Operator, Points,
    Pool, Score, Selector, Step,
};
use crate::number::Total;
use crate::quantity::arithmetic::image;
use crate::quantity::{Growth, Quantity, Range};

/// A number or a die in a pool, which may itself be rolled.
pub(crate) trait PoolPart {
    /// Where the number, or any face of the die, lies.
    fn range(&self, arguments: &[Quantity]) -> Range;
    /// Of the number; for a die, of its faces and of how many there are.
    fn growth(&self, arguments: &[Quantity]) -> Growth {
        Growth::at_most(self.range(arguments).size())
    }
}

impl PoolPart for u64 {
    fn range(&self, _: &[Quantity]) -> Range {
        Range::new(0, i64::try_from(*self).unwrap_or(i64::MAX))
    }
}

impl PoolPart for Total {
    fn range(&self, _: &[Quantity]) -> Range {
        Range::point(*self)
    }
}

impl PoolPart for Faces {
    fn range(&self, _: &[Quantity]) -> Range {
        Range::new(self.lowest(), self.highest())
    }

    fn growth(&self, _: &[Quantity]) -> Growth {
        Growth::at_most(self.range(&[]).size().max(self.count() as f64))
    }
}

impl PoolPart for Operand {
    fn range(&self, arguments: &[Quantity]) -> Range {
        match self {
            Self::Fixed(total) => Range::point(*total),
            Self::Argument(index) => arguments[*index].range(),
        }
    }

    fn growth(&self, arguments: &[Quantity]) -> Growth {
        match self {
            Self::Fixed(total) => total.growth(arguments),
            Self::Argument(index) => arguments[*index].growth(),
        }
    }
}

impl PoolPart for OpenDie {
    fn range(&self, arguments: &[Quantity]) -> Range {
        match self {
            Self::Sides(sides) => Range { low: Some(Total::ONE), ..sides.range(arguments) },
            Self::Faces(faces) => faces.range(arguments),
        }
    }

    fn growth(&self, arguments: &[Quantity]) -> Growth {
        match self {
            Self::Sides(sides) => sides.growth(arguments),
            Self::Faces(faces) => faces.growth(arguments),
        }
    }
}

/// All totals, or all from zero up if nothing in the pool can subtract.
pub(crate) fn range_of<C, V: PoolPart, D: PoolPart>(
    pool: &Pool<C, V, D>,
    entries: &[Quantity],
    arguments: &[Quantity],
) -> Range {
    let adds = |member: &Member<C, V, D>| match member {
        Member::Entry(index) => entries[*index].range().never_negative(),
        Member::Dice(Dice { die, steps, .. }) => {
            let stays_up = |step: &Step<C, V>| match step {
                Step::Clamp { bound, .. } => bound.range(arguments).never_negative(),
                Step::Explode(Explode { penetrate: true, .. }) => {
                    die.range(arguments).low >= Some(Total::ONE)
                }
                _ => true,
            };
            die.range(arguments).never_negative() && steps.iter().all(stays_up)
        }
    };
    let never_negative = match &pool.score {
        Score::Matches => true,
        Score::Sum => pool.members.iter().all(adds),
        Score::Each { bonus, rules, otherwise } => {
            rules.iter().map(|(_, points)| points).chain([otherwise]).all(|points| match points {
                Points::Zero | Points::One => true,
                Points::Worth => {
                    bonus.range(arguments).never_negative() && pool.members.iter().all(adds)
                }
                Points::MinusOne | Points::MinusFace => false,
            })
        }
    };
    if never_negative { Range::from(0) } else { Range::ALL }
}

/// For one kind of dice that are added up: where their number lies in the end, and where each of
/// their faces does. `None` for steps that make this hard to tell.
fn dice_left(pool: &OpenPool, arguments: &[Quantity]) -> Option<(Range, Range)> {
    let ([Member::Dice(dice)], [], Score::Sum) = (&pool.members[..], &pool.keeps[..], &pool.score)
    else {
        return None;
    };
    let mut left = dice.count.range(arguments).within(Range::from(0));
    let mut faces = dice.die.range(arguments);
    for step in &dice.steps {
        match step {
            Step::Keep(keep) => left = left_by(keep, left, arguments)?,
            Step::Reroll { .. } | Step::RerollRanked { .. } | Step::Unique { .. } => {}
            Step::Clamp { bound, .. } => faces = faces.hull(bound.range(arguments)),
            Step::Explode(Explode { penetrate: true, .. }) => return None,
            Step::Explode(Explode { compound: false, .. }) => left.high = None,
            Step::Explode(_) if faces.never_negative() => faces.high = None,
            Step::Explode(_) => return None,
        }
    }
    Some((left, faces))
}

fn left_by(keep: &Keep<Operand, Operand>, dice: Range, arguments: &[Quantity]) -> Option<Range> {
    Some(match &keep.selectors[..] {
        [Selector::Take(_, count)] => image(Operator::Min, dice, count.range(arguments)),
        [Selector::Skip(_, count)] => {
            let rest = dice.plus(count.range(arguments).scaled(Total::from(-1)).ok()?).ok()?;
            image(Operator::Max, rest, Range::point(Total::ZERO))
        }
        _ => Range { low: Some(Total::ZERO), ..dice },
    })
}

/// [`range_of`] a whole term, narrowed by how many dice it keeps.
pub(crate) fn range_of_term(
    pool: &OpenPool,
    entries: &[Quantity],
    arguments: &[Quantity],
) -> Range {
    let rough = range_of(pool, entries, arguments);
    let close = dice_left(pool, arguments).and_then(|(kept, faces)| kept.times(faces).ok());
    close.map_or(rough, |close| close.within(rough))
}

/// Where the number of a term's items lies, and where each of them does.
pub(crate) fn items_of_term(
    pool: &OpenPool,
    entries: &[Quantity],
    arguments: &[Quantity],
) -> (Range, Range) {
    dice_left(pool, arguments)
        .unwrap_or_else(|| (Range::from(0), range_of(pool, entries, arguments)))
}

/// Whether an endless count or size is sure to carry the total with it.
pub(crate) fn rises_without_end(pool: &OpenPool, arguments: &[Quantity]) -> bool {
    let is_endless = |operand: &Operand| matches!(*operand, Operand::Argument(index) if arguments[index].is_endless(End::High));
    let (Some((kept, _)), [Member::Dice(dice)]) = (dice_left(pool, arguments), &pool.members[..])
    else {
        return false;
    };
    let is_uncapped = |step: &Step<_, _>| matches!(step, Step::Keep(keep) if matches!(keep.selectors[..], [Selector::Skip(..)]));
    let by_count = is_endless(&dice.count) && dice.steps.iter().all(is_uncapped);
    // Every die can then show its highest face.
    let lands_freely = dice.landing.always.is_empty()
        && dice.steps.iter().all(|step| matches!(step, Step::Keep(_)));
    lands_freely
        && match &dice.die {
            OpenDie::Sides(sides) => {
                by_count || (is_endless(sides) && kept.low > Some(Total::ZERO))
            }
            OpenDie::Faces(faces) => by_count && faces.highest() > 0,
        }
}

/// The number of rolls that end up in the pool, times the most that one can add.
pub(crate) fn growth_of<C: PoolPart, V: PoolPart, D: PoolPart>(
    pool: &Pool<C, V, D>,
    entries: &[Quantity],
    arguments: &[Quantity],
) -> Growth {
    let extra = match &pool.score {
        Score::Each { bonus, .. } => bonus.growth(arguments).plus(Growth::at_most(1.0)),
        _ => Growth::at_most(1.0),
    };
    let of_member = |member: &Member<C, V, D>| match member {
        Member::Entry(index) => entries[*index].growth().plus(extra),
        Member::Dice(Dice { count, die, landing, steps }) => {
            let faces = die.growth(arguments);
            // A chain ends on at least one face, which a reroll can make as rare as one pair.
            let odds = if landing.once.is_empty() { faces } else { faces.times(faces) };
            let (mut rolls, mut each) = (count.growth(arguments), faces.plus(extra));
            for step in steps {
                match step {
                    Step::Clamp { bound, .. } => each = each.plus(bound.growth(arguments)),
                    Step::Explode(Explode { extent: Extent::AtMost(limit), .. }) => {
                        rolls = rolls.plus(limit.growth(arguments));
                    }
                    Step::Explode(_) => {
                        rolls = rolls.times(Growth::tries(odds).plus(Growth::at_most(1.0)))
                    }
                    _ => {}
                }
            }
            rolls.times(each)
        }
    };
    pool.members.iter().map(of_member).fold(Growth::at_most(0.0), Growth::plus)
}
