//! Rough bounds on a pool's total, for the cases that lie out of reach.

use crate::model::{
    Dice, Explode, Extent, Faces, Member, OpenDie, Operand, Points, Pool, Score, Step,
};
use crate::number::Total;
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
