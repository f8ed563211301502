//! Splitting a hand into its best few dice and the others.
//!
//! Given the face of the last of the best dice, and how many dice of each bunch beat it and equal
//! it, the dice on either side are independent again.

use super::Dealer;
use super::hand::{Bunch, Class, Count, Hand, Tally, Worth};
use crate::context::Cost;
use crate::error::Result;
use crate::model::End;
use crate::number::{Mass, Total};
use crate::quantity::{Cut, Growth, Part, Range, Span, Tail, Value};

/// The best dice, with the chance of the case, and the others.
pub(super) type Parted = (Hand, Vec<Bunch>);

/// A place in the ranking.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    At {
        face: Total,
        worth: Total,
    },
    /// All the faces from this one up, which are out of reach.
    From(Total),
}

/// A bunch's face given that it beats a level, equals it, and is worse; each with its chance.
struct Around {
    better: Part,
    equal: Part,
    worse: Part,
}

impl Dealer<'_> {
    /// The cases in which there are at least `count` dice. Without `want_rest`, the others are
    /// left out, and then a bunch may be chained.
    pub(super) fn best_dice(
        &self,
        bunches: &[Bunch],
        end: End,
        count: u64,
        want_rest: bool,
    ) -> Result<Vec<Parted>> {
        let Some(levels) = self.levels(bunches)? else {
            return self.best_within_reach(bunches, end, count, want_rest);
        };
        let cases = levels.len() as f64 * count as f64;
        self.engine.ctx.admit(Cost::new(3e3 * cases, 600.0 * cases)).map_err(|error| {
            error.with_help(
                "make the keep or drop the last modifier, or sample the pool with `roll`",
            )
        })?;
        let mut parted = Vec::new();
        for level in levels {
            let around = |bunch| self.around(bunch, level, end);
            let around = bunches.iter().map(around).collect::<Result<Vec<_>>>()?;
            let (face, worth) = match level {
                Level::At { face, worth } if face == worth => (Value::Fixed(face), Worth::FACE),
                Level::At { face, worth } => (Value::Fixed(face), Worth::Fixed(worth)),
                Level::From(face) => {
                    (self.engine.unknown(Range::from(face), Growth::UNKNOWN, &[])?, Worth::FACE)
                }
            };
            let tied = |count| Bunch { worth, ..Bunch::new(count, &face) };
            for (beating, others) in self.beating(bunches, &around, count)? {
                let need = count - beating.size();
                for (mass, spare, worse) in
                    self.reaching(bunches, &around, others, need, want_rest)?
                {
                    let best = beating.with(&Hand::new(mass, [tied(need)]));
                    let rest = Hand::new(Mass::ONE, worse.into_iter().chain([tied(spare)]));
                    let mut accounted = Vec::new();
                    self.add(&mut accounted, best)?;
                    parted.extend(accounted.pop().map(|best| (best, rest.bunches)));
                }
            }
        }
        Ok(parted)
    }

    /// Every level that a die can have; `None` if some cannot be told apart.
    fn levels(&self, bunches: &[Bunch]) -> Result<Option<Vec<Level>>> {
        let lows = bunches.iter().filter_map(|bunch| bunch.face.range().low);
        let reach = i64::try_from(self.engine.reach).unwrap_or(i64::MAX);
        let horizon = Total::from(lows.max().map_or(0, Total::floor).saturating_add(reach));
        let endless = bunches.iter().any(|bunch| !bunch.face.is_finite());
        let mut levels = Vec::from_iter(endless.then_some(Level::From(horizon)));
        for bunch in bunches {
            let orderly = matches!(bunch.face.tail(), Tail::None | Tail::Rising);
            if !orderly || bunch.face.is_tied() || endless && bunch.worth != Worth::FACE {
                return Ok(None);
            }
            let near = Span::up_to(if endless { Cut::below(horizon) } else { Cut::Top });
            let pieces = self.engine.cut(&bunch.face, &[near.to])?;
            for (_, piece) in pieces.iter().filter(|(_, piece)| near.meets(piece.range())) {
                for (_, point) in self.engine.points(piece)? {
                    let Some(face) = point.fixed() else { return Ok(None) };
                    levels.push(Level::At { face, worth: bunch.worth.of(face) });
                }
            }
        }
        levels.sort();
        levels.dedup();
        Ok(Some(levels))
    }

    /// Gives up on the cases in which some die is out of reach.
    fn best_within_reach(
        &self,
        bunches: &[Bunch],
        end: End,
        count: u64,
        want_rest: bool,
    ) -> Result<Vec<Parted>> {
        let listed = self.each_bunch(&Hand::new(Mass::ONE, bunches.to_vec()), |bunch| {
            self.within_reach(bunch)
        })?;
        let mut parted = Vec::new();
        for hand in listed {
            if hand.known != super::Known::All {
                parted.push((hand, Vec::new()));
                continue;
            }
            for (mut best, rest) in self.best_dice(&hand.bunches, end, count, want_rest)? {
                best.mass = best.mass.times(&hand.mass);
                parted.push((best, rest));
            }
        }
        Ok(parted)
    }

    /// The bunch given that all its faces are listed, and the lost rest.
    pub(super) fn within_reach(&self, bunch: &Bunch) -> Result<Vec<Hand>> {
        if bunch.face.is_finite() && !bunch.face.is_tied() {
            return Ok(Hand::certain([bunch.clone()]));
        }
        let points = self.engine.points(&bunch.face)?.into_iter();
        let (listed, unknown): (Vec<_>, Vec<_>) =
            points.partition(|(_, point)| point.fixed().is_some());
        let face = self.engine.mixture(listed)?;
        let doubt = Mass::total(unknown.iter().map(|(mass, _)| mass));
        let division = super::Division {
            pass: (Mass::ZERO, Value::ZERO),
            fail: (Mass::ONE, face.clone()),
            doubt,
        };
        self.beyond_doubt(bunch, &division, |bunch| {
            Ok(Hand::certain([Bunch { face, ..bunch.clone() }]))
        })
    }

    fn around(&self, bunch: &Bunch, level: Level, end: End) -> Result<Around> {
        let equal = match level {
            Level::From(face) => Span::beyond(Cut::below(face)),
            Level::At { face, worth } => match bunch.worth.of(face).cmp(&worth) {
                std::cmp::Ordering::Equal => Span::at(face),
                std::cmp::Ordering::Less => Span { from: Cut::above(face), to: Cut::above(face) },
                std::cmp::Ordering::Greater => {
                    Span { from: Cut::below(face), to: Cut::below(face) }
                }
            },
        };
        let mut sides = [Vec::new(), Vec::new(), Vec::new()];
        for part in self.engine.cut(&bunch.face, &[equal.from, equal.to])? {
            let start = part.1.range().span().from;
            sides[usize::from(start >= equal.from) + usize::from(start >= equal.to)].push(part);
        }
        let [below, equal, above] = sides.map(|parts| -> Result<Part> {
            Ok((Mass::total(parts.iter().map(|(mass, _)| mass)), self.engine.mixture(parts)?))
        });
        let (better, worse) = if end == End::High { (above?, below?) } else { (below?, above?) };
        Ok(Around { better, equal: equal?, worse })
    }

    /// The ways for fewer than `count` dice to beat the level, with each bunch's other dice.
    fn beating(
        &self,
        bunches: &[Bunch],
        around: &[Around],
        count: u64,
    ) -> Result<Vec<(Hand, Vec<Count>)>> {
        let mut cases = vec![(Hand::new(Mass::ONE, []), Vec::new())];
        for (bunch, Around { better, equal, worse }) in bunches.iter().zip(around) {
            let class = Class { hit: &better.0, miss: &equal.0.plus(&worse.0) };
            let _memory = self.engine.ctx.reserve(400 * (cases.len() * bunches.len()) as u64)?;
            for (hand, others) in std::mem::take(&mut cases) {
                for Tally { mass, hits, misses } in
                    bunch.count.fewer_than(count - hand.size(), class, self.engine)?.0
                {
                    self.engine.ctx.tick(mass.work() + 50 * others.len() as u64)?;
                    let more = hand.with(&Hand::new(mass, [bunch.with(hits, &better.1)]));
                    cases.push((more, others.iter().cloned().chain([misses]).collect()));
                }
            }
        }
        Ok(cases)
    }

    /// The ways for at least `need` of the other dice to equal the level: each with its chance,
    /// and if wanted the number to spare and the worse dice.
    fn reaching(
        &self,
        bunches: &[Bunch],
        around: &[Around],
        others: Vec<Count>,
        need: u64,
        want_rest: bool,
    ) -> Result<Vec<(Mass, u64, Vec<Bunch>)>> {
        let (mut cases, mut enough) = (vec![(Mass::ONE, 0, Vec::new())], Mass::ZERO);
        for ((bunch, Around { equal, worse, .. }), count) in bunches.iter().zip(around).zip(others)
        {
            let whole = equal.0.plus(&worse.0);
            if whole.is_zero() {
                continue;
            }
            let class = Class { hit: &equal.0.over(&whole), miss: &worse.0.over(&whole) };
            let _memory = self.engine.ctx.reserve(400 * (cases.len() * bunches.len()) as u64)?;
            for (share, tied, rest) in std::mem::take(&mut cases) {
                let limit = if want_rest { u64::MAX } else { need - tied };
                let (tallies, more) = count.fewer_than(limit, class, self.engine)?;
                enough = enough.plus(&more.times(&share));
                for Tally { mass, hits, misses } in tallies {
                    self.engine.ctx.tick(mass.work() + 50 * rest.len() as u64)?;
                    let (mass, tied) = (mass.times(&share), tied + hits);
                    let worse = Bunch { count: misses, ..bunch.with(0, &worse.1) };
                    if want_rest {
                        cases.push((mass, tied, rest.iter().cloned().chain([worse]).collect()));
                    } else if let Some(case) = cases.iter_mut().find(|case| case.1 == tied) {
                        case.0 = case.0.plus(&mass);
                    } else {
                        cases.push((mass, tied, Vec::new()));
                    }
                }
            }
        }
        let reached = cases.into_iter().filter(|&(_, tied, _)| tied >= need);
        Ok(reached
            .map(|(mass, tied, rest)| (mass, tied - need, rest))
            .chain([(enough, 0, Vec::new())])
            .collect())
    }
}
