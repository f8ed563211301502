//! The classes of rolls that answer some questions alike, each with its weight and one member.
//!
//! Every answer is a sum over the dice, of a score for the face or of the face times a multiplier
//! for its position. So the walk over the faces, in position order, needs only those sums as its state.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ways::OutcomeList;
use crate::anydice::dice::Calculator;
use crate::anydice::watch::{Inquiry, Topic};
use crate::error::Result;
use crate::number::Weight;
use crate::pool::{Budget, Evaluator, Kind, Shown, Storage, walk_faces};

/// One running sum for each feature. Pools whose sums could overflow are never watched.
type Sums = SmallVec<[i64; 6]>;

/// What the questions measure.
#[derive(Default)]
struct Features {
    /// For each question on faces, the score of each face.
    scores: Vec<Vec<i64>>,
    /// For each question on positions, the multiplier of each position.
    multipliers: Vec<Vec<i64>>,
}

impl Features {
    fn of(questions: &[Inquiry], faces: &[i64], dice: usize) -> Self {
        let mut features = Self::default();
        for Inquiry { topic, operands } in questions {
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
        let mut sets = FxHashMap::<Sums, usize>::default();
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
struct LastDice {
    previous: usize,
    face: i64,
    showing: usize,
}

/// Sorts rolls into classes on the walk over the faces, whose depths are places in `faces`.
struct Classifier<'a, W> {
    faces: &'a OutcomeList<W>,
    features: &'a Features,
    steps: Vec<LastDice>,
    /// The moves that the walk may still make.
    budget: &'a mut f64,
}

impl<W: Weight> Evaluator for Classifier<'_, W> {
    type Weight = W;
    type State = Sums;
    /// The weight of the class, and the last step of one of its rolls.
    type Load = (W::Running, Option<usize>);

    fn start(&mut self) -> (Sums, Self::Load) {
        let mut weight = W::Running::default();
        W::accumulate(&mut weight, &W::one());
        (
            Sums::from_elem(0, self.features.scores.len() + self.features.multipliers.len()),
            (weight, Some(0)),
        )
    }

    fn next(&mut self, sums: &Sums, Shown { depth, count, placed, .. }: Shown) -> Result<Sums> {
        *self.budget -= f64::from(count > 0);
        let (face, positions) = (depth as usize, placed as usize..(placed + count) as usize);
        let scores = self.features.scores.iter().map(|scores| scores[face] * count as i64);
        let weighted =
            |by: &Vec<i64>| by[positions.clone()].iter().sum::<i64>() * self.faces.items[face];
        let mut sums = Sums::from_slice(sums);
        sums.iter_mut()
            .zip(scores.chain(self.features.multipliers.iter().map(weighted)))
            .for_each(|(sum, term)| *sum += term);
        Ok(sums)
    }

    fn carry(
        &mut self,
        from: &Self::Load,
        shown: Shown,
        ways: &W,
        to: &mut Self::Load,
        budget: &mut Budget,
    ) -> Result<()> {
        W::accumulate(&mut to.0, &W::settle(from.0.clone()).times(ways));
        if let (Some(previous), None) = (from.1, to.1) {
            budget.hold(1)?;
            to.1 = Some(self.steps.len());
            self.steps.push(LastDice {
                previous,
                face: self.faces.items[shown.depth as usize],
                showing: shown.count as usize,
            });
        }
        Ok(())
    }

    /// Where only positions are read, the dice past the last one may show any later face.
    fn deciding(&self) -> u64 {
        if self.features.scores.is_empty() { self.features.reach().max(1) as u64 } else { u64::MAX }
    }

    fn gives_up(&self) -> bool {
        *self.budget < 0.0
    }
}

/// `faces` are in position order. Gives `None` if the classes would be about as many as the
/// rolls, or take more steps than `budget`, from which the steps taken are deducted.
pub(super) fn classes<W: Weight>(
    faces: &OutcomeList<W>,
    dice: usize,
    questions: &[Inquiry],
    budget: &mut f64,
    calculator: &mut Calculator,
) -> Result<Option<OutcomeList<W>>> {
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

    let (steps, allowed) = (vec![LastDice { previous: 0, face: 0, showing: 0 }], *budget);
    let mut classifier = Classifier { faces: &walked, features: &features, steps, budget };
    let words = faces.words() * dice as u64 / 8;
    let storage = Storage { bits: W::EXACT.then_some(64.0 * words as f64), sparse: false };
    let pool = Kind::dice(dice as u64, (0..).zip(walked.weights.iter().cloned()).collect());
    let rolls = walk_faces(&[pool], &mut classifier, &mut Budget::new(storage, ctx)?)?;
    calculator.note_work((allowed - *classifier.budget) as u64 * (50 + words * words));
    if classifier.gives_up() {
        return Ok(None);
    }
    let (steps, mut list) =
        (classifier.steps, OutcomeList::new(dice as u64, rolls.len(), words, ctx)?);
    // In the order in which they were met, which no hash decides.
    let mut rolls: Vec<_> = rolls.into_iter().map(|(_, load)| load).collect();
    rolls.sort_unstable_by_key(|(_, step)| *step);
    for (weight, step) in rolls {
        let mut step = step.unwrap_or(0);
        calculator.spend(20 + 10 * dice as u64)?;
        let start = list.items.len();
        while step != 0 {
            list.items.extend(std::iter::repeat_n(steps[step].face, steps[step].showing));
            step = steps[step].previous;
        }
        list.items.resize(start + dice, walked.items[walked.len() - 1]);
        list.items[start..].sort_unstable_by(|a, b| if falling { b.cmp(a) } else { a.cmp(b) });
        list.weights.push(W::settle(weight));
    }
    Ok(Some(list))
}
