//! The classes of rolls that answer some questions alike, each with its weight and one member.
//!
//! Every answer is a sum over the dice, of a score for the face or of the face times a multiplier
//! for its position. So walk the faces in position order, decide how many dice show each, and
//! merge partial rolls that have placed as many dice and agree on every sum so far.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::share::Share;
use super::ways::{List, Ways};
use crate::anydice::dice::Calculator;
use crate::anydice::watch::{Question, Topic};
use crate::context::{Context, Reservation};
use crate::error::Result;

/// The dice placed so far, then one running sum for each feature. Pools whose sums could
/// overflow are never watched.
type Key = SmallVec<[i64; 6]>;

/// What the questions measure.
#[derive(Default)]
struct Features {
    /// For each question on faces, the score of each face.
    scores: Vec<Vec<i64>>,
    /// For each question on positions, the multiplier of each position.
    multipliers: Vec<Vec<i64>>,
}

impl Features {
    fn of(questions: &[Question], faces: &[i64], dice: usize) -> Self {
        let mut features = Self::default();
        for Question { topic, operands } in questions {
            let per_face =
                |score: &dyn Fn(i64) -> i64| faces.iter().map(|&face| score(face)).collect();
            let count = |value: i64| operands.iter().filter(|&&each| each == value).count() as i64;
            let (feature, list): (Vec<i64>, _) = match *topic {
                Topic::Sum => (faces.to_vec(), &mut features.scores),
                Topic::Matching => (per_face(&count), &mut features.scores),
                Topic::Passing(test) => {
                    (per_face(&|face| test.holds(face, operands[0]).into()), &mut features.scores)
                }
                Topic::Positions => {
                    ((1..=dice as i64).map(count).collect(), &mut features.multipliers)
                }
            };
            let uninformative = if *topic == Topic::Positions { 0 } else { feature[0] };
            if feature.iter().any(|&each| each != uninformative) && !list.contains(&feature) {
                list.push(feature);
            }
        }
        features
    }

    /// How many positions it takes to reach the last one that is read.
    fn reach(&self) -> usize {
        let last = |multipliers: &Vec<i64>| multipliers.iter().rposition(|&each| each != 0);
        self.multipliers.iter().filter_map(last).max().map_or(0, |position| position + 1)
    }

    fn reverse(&mut self) {
        self.scores.iter_mut().chain(&mut self.multipliers).for_each(|feature| feature.reverse());
    }

    /// Keeps one face of each set that scores alike, and gives the set of each face.
    fn merge_faces(&mut self, faces: usize) -> Vec<usize> {
        let mut sets = FxHashMap::<Key, usize>::default();
        let mut firsts = Vec::new();
        let set_of = |face: usize| {
            *sets.entry(self.scores.iter().map(|scores| scores[face]).collect()).or_insert_with(
                || {
                    firsts.push(face);
                    firsts.len() - 1
                },
            )
        };
        let classes = (0..faces).map(set_of).collect();
        for scores in &mut self.scores {
            *scores = firsts.iter().map(|&face| scores[face]).collect();
        }
        classes
    }
}

/// The last step of a partial roll: `showing` dice on `face`, after the step at `previous`.
struct Step {
    previous: usize,
    face: i64,
    showing: usize,
}

/// Partial rolls by key, each with its weight and the last step of one of them.
struct Partials<W: Share> {
    places: FxHashMap<Key, usize>,
    list: Vec<(Key, W::Running, usize)>,
    memory: Reservation,
}

impl<W: Share> Partials<W> {
    fn new(ctx: &Context) -> Result<Self> {
        Ok(Self { places: FxHashMap::default(), list: Vec::new(), memory: ctx.reserve(0)? })
    }

    fn add(&mut self, key: &Key, weight: &W, step: impl FnOnce() -> usize) -> Result<()> {
        let place = match self.places.get(key) {
            Some(&place) => place,
            None => {
                self.memory.grow(300 + 16 * key.len() as u64 + 8 * weight.words())?;
                self.places.insert(key.clone(), self.list.len());
                self.list.push((key.clone(), W::Running::default(), step()));
                self.list.len() - 1
            }
        };
        W::accumulate(&mut self.list[place].1, weight);
        Ok(())
    }
}

/// `faces` are in position order. Gives `None` if the classes would be about as many as the
/// rolls, or take more steps than `budget`, from which the steps taken are deducted.
pub(super) fn classes<W: Share>(
    faces: &List<W>,
    dice: usize,
    questions: &[Question],
    budget: &mut f64,
    calculator: &mut Calculator,
) -> Result<Option<List<W>>> {
    let ctx = calculator.ctx;
    let cells = questions.len() as u64 * (faces.len() as u64).saturating_add(dice as u64);
    let _memory = ctx.reserve(cells.saturating_mul(16))?;
    let operands = questions.iter().map(|question| question.operands.len() as u64).max();
    calculator.spend(1000 + cells * (4 + operands.unwrap_or(0)))?;

    let falling = faces.items.first() > faces.items.last();
    let mut features = Features::of(questions, &faces.items, dice);
    let mut walked = if features.multipliers.is_empty() {
        faces.merged(&features.merge_faces(faces.len()), ctx)?
    } else {
        faces.merged(&(0..faces.len()).collect::<Vec<_>>(), ctx)?
    };
    let tells_faces_apart = walked.len() == faces.len() && features.scores.len() + 1 >= faces.len();
    if tells_faces_apart || features.multipliers.len() >= dice {
        return Ok(None);
    }
    let forward = features.reach();
    features.reverse();
    if features.reach() < forward {
        walked.reverse()
    } else {
        features.reverse()
    }

    let mut steps = vec![Step { previous: 0, face: 0, showing: 0 }];
    let Some(rolls) = walk(&walked, dice, &features, &mut steps, budget, calculator)? else {
        return Ok(None);
    };
    let mut list = List::new(dice as u64, rolls.list.len(), faces.words() * dice as u64 / 8, ctx)?;
    for (_, weight, mut step) in rolls.list {
        calculator.spend(20 + 10 * dice as u64)?;
        let start = list.items.len();
        while step != 0 {
            list.items.extend(std::iter::repeat_n(steps[step].face, steps[step].showing));
            step = steps[step].previous;
        }
        list.items[start..].sort_unstable_by(|a, b| if falling { b.cmp(a) } else { a.cmp(b) });
        list.weights.push(W::settle(weight));
    }
    Ok(Some(list))
}

fn walk<W: Share>(
    faces: &List<W>,
    dice: usize,
    features: &Features,
    steps: &mut Vec<Step>,
    budget: &mut f64,
    calculator: &mut Calculator,
) -> Result<Option<Partials<W>>> {
    let ctx = calculator.ctx;
    let mut ways = Ways::new(&faces.weights, dice, ctx)?;
    // Where only positions are read, the dice past the last one may show any later face.
    let enough = if features.scores.is_empty() { features.reach() } else { dice };
    let (mut later, mut sum) = (vec![W::default(); faces.len() + 1], W::Running::default());
    for face in (0..faces.len()).rev() {
        W::accumulate(&mut sum, &faces.weights[face]);
        later[face] = W::settle(sum.clone());
    }
    let (mut open, mut complete) = (Partials::<W>::new(ctx)?, Partials::<W>::new(ctx)?);
    let width = 1 + features.scores.len() + features.multipliers.len();
    open.add(&Key::from_elem(0, width), &W::of(1), || 0)?;

    for (face, &value) in faces.items.iter().enumerate() {
        let (is_last, known_steps) = (face + 1 == faces.len(), steps.len());
        let mut rest =
            Ways::new(&later[face + 1..][..usize::from(enough < dice && !is_last)], dice, ctx)?;
        let partials = std::mem::replace(&mut open, Partials::new(ctx)?);
        for (mut key, weight, previous) in partials.list {
            let (placed, weight) = (key[0] as usize, W::settle(weight));
            let among = dice - placed;
            *budget -= if is_last { 1.0 } else { among as f64 + 1.0 };
            if *budget < 0.0 {
                return Ok(None);
            }
            for showing in 0..=among {
                if showing > 0 {
                    let scores = features.scores.iter().map(|scores| scores[face]);
                    let at = placed + showing - 1;
                    let weighted = features.multipliers.iter().map(|by| by[at] * value);
                    for (sum, term) in key[1..].iter_mut().zip(scores.chain(weighted)) {
                        *sum += term;
                    }
                }
                if is_last && showing < among {
                    continue;
                }
                calculator.spend(50 + weight.words() * weight.words())?;
                let mut weight = ways.times(&weight, face, showing, among, ctx)?;
                let mut step = |previous, face, showing| {
                    steps.push(Step { previous, face, showing });
                    steps.len() - 1
                };
                if placed + showing < enough {
                    key[0] = (placed + showing) as i64;
                    let last =
                        || if showing == 0 { previous } else { step(previous, value, showing) };
                    open.add(&key, &weight, last)?;
                    continue;
                }
                let unplaced = among - showing;
                if unplaced > 0 {
                    weight = rest.times(&weight, 0, unplaced, unplaced, ctx)?;
                }
                key[0] = dice as i64;
                let next = faces.items.get(face + 1).map_or(value, |&next| next);
                complete.add(&key, &weight, || {
                    let previous = step(previous, value, showing);
                    step(previous, next, unplaced)
                })?;
            }
        }
        complete.memory.grow(((steps.len() - known_steps) * 2 * size_of::<Step>()) as u64)?;
    }
    Ok(Some(complete))
}
