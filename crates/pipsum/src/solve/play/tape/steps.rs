//! What a tape holds: steps that each make a result from earlier ones.

use super::scalars::{Cell, Scalar, Scalars};
use crate::model::{Datum, End};

/// The place of a step.
pub(super) type Place = u32;

/// A long sum is added up in blocks of this many terms, which rounds far less often.
pub(super) const BLOCK: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Number(Cell),
    /// An ending of a tape that gives chances, not a mean.
    Outcome(Datum),
    /// No state may come here.
    Fault,
    /// In place of an option that a state does not have: any other is better towards this end.
    Absent(End),
    /// The result of another state, by the place of its call.
    Call(u32),
    /// `factor * result + addend`, of two that are independent.
    Affine {
        factor: Cell,
        result: Place,
        addend: Place,
    },
    If(Cell, Place, Place),
    /// Each with its chance.
    Chance(Box<[(Cell, Place)]>),
    Best(End, Box<[Place]>),
}

/// A state outside the tape: its own tape, and the inputs of that.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Call {
    pub(super) tape: u32,
    pub(super) inputs: Box<[Cell]>,
}

#[derive(Debug)]
pub(super) struct Tape {
    pub(super) scalars: Vec<Scalar>,
    pub(super) steps: Vec<Step>,
    pub(super) calls: Vec<Call>,
    pub(super) result: Place,
    /// If it starts at a choice, each option in order.
    pub(super) options: Vec<Place>,
    /// How many states of the machine it stands for.
    pub(super) states: u64,
    /// The scalars, steps and terms together.
    pub(super) size: u64,
    /// The steps whose results are added to others, so that they may cancel.
    pub(super) summands: Vec<Place>,
    /// On any way through it: the most roundings, and the most that a result is multiplied by.
    pub(super) roundings: f64,
    pub(super) gain: f64,
    pub(super) may_negate: bool,
}

impl Step {
    /// The steps that it reads.
    fn parts(&self) -> Vec<Place> {
        match self {
            Self::Affine { result: a, addend: b, .. } | Self::If(_, a, b) => vec![*a, *b],
            Self::Chance(terms) => terms.iter().map(|term| term.1).collect(),
            Self::Best(_, options) => options.to_vec(),
            _ => Vec::new(),
        }
    }
}

impl Tape {
    pub(super) fn new(scalars: Scalars, steps: Vec<Step>, calls: Vec<Call>, result: Place) -> Self {
        let (mut paths, mut may_negate) = (Vec::<(f64, f64)>::new(), false);
        let mut size = scalars.list.len() + steps.len();
        for step in &steps {
            let roundings = |cell: Cell| f64::from(scalars.facts(cell).roundings);
            let (own, factor) = match step {
                Step::Number(cell) => (roundings(*cell), 1.0),
                Step::Affine { factor, .. } => {
                    let facts = scalars.facts(*factor);
                    may_negate |= facts.low < 0.0;
                    (2.0 + roundings(*factor), facts.high.max(-facts.low).max(1.0))
                }
                Step::Chance(terms) => {
                    let chances = terms.iter().map(|term| roundings(term.0)).fold(0.0, f64::max);
                    (chances + (terms.len().min(BLOCK) + terms.len() / BLOCK) as f64, 1.0)
                }
                _ => (0.0, 1.0),
            };
            let parts = step.parts().into_iter().map(|part| paths[part as usize]);
            size += parts.len();
            let most = parts.fold((0f64, 1f64), |most, it| (most.0.max(it.0), most.1.max(it.1)));
            paths.push((most.0 + own, most.1 * factor));
        }
        let mut is_summand = vec![false; steps.len()];
        let sums = steps.iter().filter(|it| matches!(it, Step::Affine { .. } | Step::Chance(_)));
        sums.flat_map(Step::parts).for_each(|part| is_summand[part as usize] = true);
        let (roundings, gain) = paths[result as usize];
        Self {
            scalars: scalars.list.into_iter().collect(),
            summands: (0..).zip(is_summand).filter(|it| it.1).map(|it| it.0).collect(),
            steps,
            calls,
            result,
            options: Vec::new(),
            states: 0,
            size: size as u64,
            roundings,
            gain,
            may_negate,
        }
    }
}
