//! A pool whose counts, sizes and test values may themselves be rolled.

use super::{
    Condition, Dice, Explode, Expr, Extent, Faces, Keep, Landing, Member, Pool, Score, Selector,
    Step, Test, whole_count,
};
use crate::error::{Error, Result};
use crate::number::Total;

/// Rolls each of the `arguments` once for the whole term, puts their totals into the pool with
/// [`resolve`](Self::resolve), and rolls that pool.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PoolTerm {
    /// Empty for most terms.
    pub(crate) arguments: Vec<Expr>,
    /// The rolls that [`Member::Entry`](super::Member::Entry) refers to, each exactly once.
    pub(crate) entries: Vec<Expr>,
    pub(crate) pool: OpenPool,
}

/// A pool that still waits for its arguments.
pub(crate) type OpenPool = Pool<Operand, Operand, OpenDie>;

/// A number inside a pool.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operand {
    Fixed(Total),
    /// The total of this element of the term's `arguments`.
    Argument(usize),
}

/// A die whose size may be rolled.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum OpenDie {
    /// The faces from 1 to this.
    Sides(Operand),
    Faces(Faces),
}

impl PoolTerm {
    /// The pool for these totals of the arguments. Fails if a count or a size makes no sense, or
    /// if a step might never end.
    pub(crate) fn resolve(&self, totals: &[Total]) -> Result<Pool> {
        let pool = Resolver(totals).pool(&self.pool)?;
        pool.check_ending().map(|()| pool)
    }

    /// Fails only if these totals make sense and a step might never end.
    pub(crate) fn check_ending(&self, totals: &[Total]) -> Result<()> {
        Resolver(totals).pool(&self.pool).map_or(Ok(()), |pool| pool.check_ending())
    }

    /// Pours the items of another term into this one's pool. If the other has keeps or entries,
    /// it must be the only source of items.
    pub(crate) fn absorb(&mut self, other: Self) -> Result<()> {
        let pool = match self.arguments.len() {
            0 => other.pool,
            taken => Renumberer(taken).pool(&other.pool)?,
        };
        self.pool.members.extend(pool.members);
        self.pool.keeps.extend(pool.keeps);
        self.entries.extend(other.entries);
        self.arguments.extend(other.arguments);
        Ok(())
    }
}

impl OpenPool {
    /// Whether the pool is sure to end as one die that is worth its face.
    pub(crate) fn holds_one_die(&self) -> bool {
        self.fixed_size() == Some(1)
    }

    pub(crate) fn explodes_endlessly(&self) -> bool {
        let is_endless = |step: &Step<_, _>| {
            matches!(step, Step::Explode(Explode { extent: Extent::Endless, .. }))
        };
        self.members
            .iter()
            .any(|it| matches!(it, Member::Dice(dice) if dice.steps.iter().any(is_endless)))
    }

    /// How many dice it is sure to end with, each worth its face.
    pub(crate) fn fixed_size(&self) -> Option<i64> {
        let [Member::Dice(dice)] = &self.members[..] else { return None };
        let fixed = |count: Operand| match count {
            Operand::Fixed(count) => count.to_i64(),
            Operand::Argument(_) => None,
        };
        let after_keep = |size: i64, keep: &Keep<Operand, Operand>| match keep.selectors[..] {
            [Selector::Take(_, count)] => Some(size.min(fixed(count)?)),
            [Selector::Skip(_, count)] => size.checked_sub(fixed(count)?),
            _ => None,
        };
        let after_step = |size: i64, step: &Step<Operand, Operand>| match step {
            Step::Keep(keep) => after_keep(size, keep),
            Step::Explode(explode) if !explode.compound => None,
            Step::Clamp { worth_only: true, .. } => None,
            _ => Some(size),
        };
        let size =
            fixed(dice.count).and_then(|count| dice.steps.iter().try_fold(count, after_step));
        size.filter(|_| self.keeps.is_empty())
    }

    /// How many items its last step keeps, if that takes them from one end.
    pub(super) fn last_keep_takes(&self) -> Option<Operand> {
        let keep = match (self.keeps.last(), &self.members[..]) {
            (Some(keep), _) => keep,
            (None, [Member::Dice(dice)]) if let Some(Step::Keep(keep)) = dice.steps.last() => keep,
            _ => return None,
        };
        if let [Selector::Take(_, count)] = keep.selectors[..] { Some(count) } else { None }
    }
}

struct Resolver<'a>(&'a [Total]);

impl Rewrite for Resolver<'_> {
    type Count = u64;
    type Value = Total;
    type Die = Faces;

    fn value(&self, operand: Operand) -> Total {
        match operand {
            Operand::Fixed(value) => value,
            Operand::Argument(index) => self.0[index],
        }
    }

    fn count(&self, operand: Operand) -> Result<u64> {
        whole_count(self.value(operand))
    }

    fn bound(&self, operand: Operand) -> Result<Total> {
        let bound = self.value(operand);
        bound.to_i64().map(Total::from).ok_or_else(|| {
            Error::input(format!("a die cannot be raised or lowered to {bound}"))
                .with_help("use a whole number, as in `4d6min2`")
        })
    }

    fn die(&self, die: &OpenDie) -> Result<Faces> {
        let sides = match die {
            OpenDie::Faces(faces) => return Ok(faces.clone()),
            OpenDie::Sides(sides) => self.value(*sides),
        };
        match sides.to_i64() {
            Some(sides @ 1..) => Ok(Faces::range(1, sides)),
            _ => Err(Error::input(format!("a die cannot have {sides} sides"))
                .with_help("give it a whole number of sides, 1 or more, as in `d6`")),
        }
    }
}

/// Moves the arguments up by this many places.
struct Renumberer(usize);

impl Rewrite for Renumberer {
    type Count = Operand;
    type Value = Operand;
    type Die = OpenDie;

    fn value(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Argument(index) => Operand::Argument(index + self.0),
            fixed => fixed,
        }
    }

    fn count(&self, operand: Operand) -> Result<Operand> {
        Ok(self.value(operand))
    }

    fn die(&self, die: &OpenDie) -> Result<OpenDie> {
        Ok(match die {
            OpenDie::Sides(sides) => OpenDie::Sides(self.value(*sides)),
            faces => faces.clone(),
        })
    }
}

/// Copies a pool, replacing every operand in it.
trait Rewrite {
    type Count;
    type Value;
    type Die;

    fn value(&self, operand: Operand) -> Self::Value;
    fn count(&self, operand: Operand) -> Result<Self::Count>;
    fn die(&self, die: &OpenDie) -> Result<Self::Die>;

    fn bound(&self, operand: Operand) -> Result<Self::Value> {
        Ok(self.value(operand))
    }

    fn pool(&self, pool: &OpenPool) -> Result<Pool<Self::Count, Self::Value, Self::Die>> {
        let member = |member: &Member<_, _, _>| match member {
            Member::Entry(index) => Ok(Member::Entry(*index)),
            Member::Dice(Dice { count, die, landing, steps }) => Ok(Member::Dice(Dice {
                count: self.count(*count)?,
                die: self.die(die)?,
                landing: Landing {
                    always: self.test(&landing.always),
                    once: self.test(&landing.once),
                },
                steps: steps.iter().map(|step| self.step(step)).collect::<Result<_>>()?,
            })),
        };
        let score = match &pool.score {
            Score::Sum => Score::Sum,
            Score::Matches => Score::Matches,
            Score::Each { bonus, rules, otherwise } => Score::Each {
                bonus: self.value(*bonus),
                rules: rules.iter().map(|(test, points)| (self.test(test), *points)).collect(),
                otherwise: *otherwise,
            },
        };
        Ok(Pool {
            members: pool.members.iter().map(member).collect::<Result<_>>()?,
            keeps: pool.keeps.iter().map(|keep| self.keep(keep)).collect::<Result<_>>()?,
            score,
        })
    }

    fn step(&self, step: &Step<Operand, Operand>) -> Result<Step<Self::Count, Self::Value>> {
        Ok(match *step {
            Step::Keep(ref keep) => Step::Keep(self.keep(keep)?),
            Step::Reroll { ref test, again, limit } => {
                let limit = limit.map(|limit| self.count(limit)).transpose()?;
                Step::Reroll { test: self.test(test), again, limit }
            }
            Step::Explode(Explode { ref trigger, extent, compound, penetrate }) => {
                let extent = match extent {
                    Extent::Endless => Extent::Endless,
                    Extent::Once => Extent::Once,
                    Extent::AtMost(limit) => Extent::AtMost(self.count(limit)?),
                    Extent::OnceAtMost(limit) => Extent::OnceAtMost(self.count(limit)?),
                };
                Step::Explode(Explode { trigger: self.test(trigger), extent, compound, penetrate })
            }
            Step::Clamp { end, bound, worth_only } => {
                Step::Clamp { end, bound: self.bound(bound)?, worth_only }
            }
            Step::RerollRanked { end, count } => {
                Step::RerollRanked { end, count: self.count(count)? }
            }
            Step::Unique { again } => Step::Unique { again },
        })
    }

    fn keep(&self, keep: &Keep<Operand, Operand>) -> Result<Keep<Self::Count, Self::Value>> {
        let selectors = keep.selectors.iter().map(|selector| {
            Ok(match selector {
                Selector::Take(end, count) => Selector::Take(*end, self.count(*count)?),
                Selector::Skip(end, count) => Selector::Skip(*end, self.count(*count)?),
                Selector::Passing(test) => Selector::Passing(self.test(test)),
                Selector::Failing(test) => Selector::Failing(self.test(test)),
            })
        });
        Ok(Keep { selectors: selectors.collect::<Result<_>>()?, need_all: keep.need_all })
    }

    fn test(&self, test: &Test<Operand>) -> Test<Self::Value> {
        let condition = |condition: &Condition<Operand>| match *condition {
            Condition::Compare(how, value) => Condition::Compare(how, self.value(value)),
            Condition::Even => Condition::Even,
            Condition::Odd => Condition::Odd,
        };
        Test(test.0.iter().map(condition).collect())
    }
}
