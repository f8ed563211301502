//! A pool between two steps: batches of dice that are alike and independent.

use crate::context::Cost;
use crate::error::Result;
use crate::number::{Float, LAST_TERM, Mass, Total};
use crate::quantity::{ChainLength, Engine, Quantity};
use crate::remedy::Remedy;

/// One case of a pool, with its chance.
#[derive(Debug, Clone)]
pub(super) struct Hand {
    pub(super) mass: Mass,
    pub(super) batches: Vec<Batch>,
    pub(super) known: Known,
}

/// How much of a hand lies within reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Known {
    All,
    /// There may be more dice like those listed.
    Some,
    Nothing,
}

/// Dice that each show an independent roll of `face`.
#[derive(Debug, Clone)]
pub(super) struct Batch {
    pub(super) count: Amount,
    pub(super) face: Quantity,
    pub(super) worth: Worth,
}

#[derive(Debug, Clone)]
pub(super) enum Amount {
    Exactly(u64),
    /// The dice that exploded, of which there can be any number.
    Chained(ChainLength),
}

/// What a die adds to a sum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Worth {
    FacePlus(Total),
    Fixed(Total),
}

impl Worth {
    pub(super) const FACE: Self = Self::FacePlus(Total::ZERO);

    pub(super) fn of(self, face: Total) -> Total {
        match self {
            Self::FacePlus(offset) => face.checked_add(offset).unwrap_or(face),
            Self::Fixed(worth) => worth,
        }
    }
}

impl Batch {
    pub(super) fn new(count: u64, face: &Quantity) -> Self {
        Self { count: Amount::Exactly(count), face: face.clone(), worth: Worth::FACE }
    }

    /// Dice of the same worth.
    pub(super) fn with(&self, count: u64, face: &Quantity) -> Self {
        Self { worth: self.worth, ..Self::new(count, face) }
    }

    /// The number of dice, where that is certain.
    pub(super) fn size(&self) -> Option<u64> {
        match self.count {
            Amount::Exactly(count) => Some(count),
            Amount::Chained(_) => None,
        }
    }
}

impl Hand {
    pub(super) fn new(mass: Mass, batches: impl IntoIterator<Item = Batch>) -> Self {
        let batches = batches.into_iter().filter(|batch| batch.size() != Some(0)).collect();
        Self { mass, batches, known: Known::All }
    }

    pub(super) fn certain(batches: impl IntoIterator<Item = Batch>) -> Vec<Self> {
        vec![Self::new(Mass::ONE, batches)]
    }

    pub(super) fn lost(mass: Mass) -> Self {
        Self { mass, batches: Vec::new(), known: Known::Nothing }
    }

    /// Both hands at once, if they are independent.
    pub(super) fn with(&self, other: &Self) -> Self {
        let (mass, known) = (self.mass.times(&other.mass), self.known.max(other.known));
        match known {
            Known::Nothing => Self::lost(mass),
            _ => Self { mass, batches: [&self.batches[..], &other.batches].concat(), known },
        }
    }

    /// The number of dice in the batches whose size is certain.
    pub(super) fn size(&self) -> u64 {
        self.batches.iter().filter_map(Batch::size).fold(0, u64::saturating_add)
    }

    pub(super) fn is_chained(&self) -> bool {
        self.batches.iter().any(|batch| batch.size().is_none())
    }
}

/// The chances that a die is of some class, and that it is not; they add up to 1.
#[derive(Clone, Copy)]
pub(super) struct Class<'a> {
    pub(super) hit: &'a Mass,
    pub(super) miss: &'a Mass,
}

impl Class<'static> {
    pub(super) const ANY: Self = Self { hit: &Mass::ONE, miss: &Mass::ZERO };
}

/// One outcome of counting the dice of a class.
pub(super) struct Hits {
    pub(super) mass: Mass,
    pub(super) hits: u64,
    /// The number of the other dice.
    pub(super) misses: Amount,
}

impl ChainLength {
    /// The number of steps that are of a class.
    pub(super) fn thinned(&self, hit: &Mass) -> Self {
        let go = self.go.times(hit);
        let whole = go.plus(&self.stop);
        Self { starts: self.starts, go: go.over(&whole), stop: self.stop.over(&whole) }
    }
}

impl Amount {
    /// The outcomes with fewer than `limit` dice of the class, and the chance of all the others.
    /// They are binomial for a certain count, and negative binomial for a chained one.
    pub(super) fn fewer_than(
        &self,
        limit: u64,
        class: Class,
        engine: Engine,
    ) -> Result<(Vec<Hits>, Mass)> {
        if limit == 0 {
            return Ok((Vec::new(), Mass::ONE));
        }
        let only = |hits, misses| Ok((vec![Hits { mass: Mass::ONE, hits, misses }], Mass::ZERO));
        let (mut mass, ratio, most) = match self {
            _ if class.hit.is_zero() => return only(0, self.clone()),
            &Self::Exactly(count) if class.miss.is_zero() && count < limit => {
                return only(count, Self::Exactly(0));
            }
            Self::Exactly(_) if class.miss.is_zero() => return Ok((Vec::new(), Mass::ONE)),
            &Self::Exactly(n) => {
                (class.miss.power(n, engine.precision, engine.ctx)?, class.hit.over(class.miss), n)
            }
            Self::Chained(length) => {
                let hits = length.thinned(class.hit);
                (hits.stop.power(length.starts, engine.precision, engine.ctx)?, hits.go, u64::MAX)
            }
        };
        let terms = most.min(limit - 1) as f64 + 1.0;
        let cost = Cost::new(terms * mass.work() as f64, terms * (400 + 16 * mass.words()) as f64);
        engine.ctx.admit(cost).map_err(|error| {
            error.with_help("use fewer dice with these modifiers").or(Remedy::Sample)
        })?;
        let next = |mass: &Mass, hits: u64| {
            let choices = match self {
                Self::Exactly(count) => u128::from(count - hits),
                Self::Chained(length) => u128::from(length.starts) + u128::from(hits),
            };
            engine.ctx.tick(2 * mass.work())?;
            Ok(mass.times(&ratio.times(&Mass::ratio(choices, hits + 1))))
        };
        let (mut tallies, mut sum) = (Vec::new(), Mass::ZERO);
        for hits in 0..=most.min(limit - 1) {
            let following: Result<Mass> = next(&mass, hits);
            sum = sum.plus(&mass);
            tallies.push(Hits { mass, hits, misses: self.without(hits, class) });
            mass = following?;
        }
        if most < limit {
            return Ok((tallies, Mass::ZERO));
        }
        if sum.is_exact() || sum.to_float().to_f64() < 0.5 {
            return Ok((tallies, sum.complement()));
        }
        let (negligible, mut rest) = (mass.to_float() * Float::new(LAST_TERM), Mass::ZERO);
        for hits in limit..=most {
            if mass.to_float() <= negligible {
                break;
            }
            rest = rest.plus(&mass);
            mass = next(&mass, hits)?;
        }
        Ok((tallies, rest))
    }

    /// The number of the other dice, given `hits` of the class.
    fn without(&self, hits: u64, class: Class) -> Self {
        match self {
            Self::Exactly(count) => Self::Exactly(count - hits),
            Self::Chained(_) if class.miss.is_zero() => Self::Exactly(0),
            Self::Chained(ChainLength { starts, go, stop }) => Self::Chained(ChainLength {
                starts: starts.saturating_add(hits),
                go: go.times(class.miss),
                stop: stop.plus(&go.times(class.hit)),
            }),
        }
    }
}
