//! What solving a game leaves for the next question: what its choices came to, and its outcomes.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::counters::Counter;
use super::folds::Fold;
use super::tape::Sheet;
use crate::chain::{BestPlay, Settled};
use crate::context::Precision;
use crate::model::{Datum, FieldId, NodeId, Program};
use crate::number::{Figure, Mass, Total};

#[derive(Debug, Default)]
pub(crate) struct Decisions {
    /// `None` if nobody asked.
    pub(crate) taken: Option<Strategy>,
    /// Whether floats could not tell some options apart.
    pub(crate) close_call: bool,
    /// Whether nothing but the mean of the roll is asked for. If the solver then finds only that, the
    /// result that it gives stands for nothing.
    pub(crate) wants_mean: bool,
    /// Whether the variance is asked for with it.
    pub(crate) wants_variance: bool,
    pub(crate) mean: Option<Figure>,
    pub(crate) variance: Option<Figure>,
    /// The means of a game's outer states, if tapes solved it.
    pub(crate) sheet: Option<Box<Sheet>>,
    /// The outcomes of a game, if listing them cost little beside solving it. Given these, it is not
    /// solved again.
    pub(crate) outcomes: Option<Arc<[(Mass, Datum)]>>,
    /// The largest process that was solved as a graph, which is then not explored or decided again.
    pub(crate) process: Option<Arc<KeptProcess>>,
    /// Its best play, for questions that must explore it again: to note its strategy, or to add its dice.
    pub(crate) play: Option<Arc<KeptPlay>>,
}

impl Decisions {
    pub(super) fn purpose(&self) -> Purpose {
        self.taken.as_ref().map_or(Purpose::Play, |taken| taken.purpose)
    }
}

#[derive(Debug)]
pub(crate) struct KeptProcess {
    /// Its first state: the rule, and its arguments.
    pub(super) start: (u32, Vec<Datum>),
    pub(super) graph: Box<Settled>,
    pub(super) moves: usize,
    /// What was asked for, and what the graph is to be solved in.
    pub(super) precisions: [Precision; 2],
}

#[derive(Debug)]
pub(crate) struct KeptPlay {
    /// The first state, what was asked for, and the fingerprint of the graph.
    pub(super) process: ((u32, Vec<Datum>), Precision, u64),
    pub(super) moves: usize,
    pub(super) play: BestPlay,
}

/// What a strategy is wanted for. Each serves those before it too.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) enum Purpose {
    /// One row may stand for all the values of a [counter](super::counters) that act alike.
    #[default]
    Play,
    List,
    /// The rows have the mean of each option.
    Weigh,
}

impl Purpose {
    pub(crate) fn listing(weighs: bool) -> Self {
        if weighs { Self::Weigh } else { Self::List }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Strategy {
    /// By choice and by all that it captures, with 0 for what makes no difference.
    pub(crate) rows: IndexMap<(NodeId, Vec<Datum>), Decision, FxBuildHasher>,
    /// Each by its choice, its place among those written, and what each `for` picked for it.
    pub(crate) options: IndexSet<(NodeId, usize, Vec<Datum>), FxBuildHasher>,
    pub(crate) purpose: Purpose,
    /// Whether some choice needs a longer reach, and so has no rows.
    pub(crate) is_partial: bool,
    pub(super) reductions: FxHashMap<NodeId, Reduction>,
}

/// How the values that a choice captures become its situation.
#[derive(Debug)]
pub(super) struct Reduction {
    pub(super) folds: Vec<Fold>,
    /// The places of those that make no difference, or one field of which makes none.
    pub(super) idle: Vec<(usize, Option<FieldId>)>,
    /// Those of them that add to the result.
    pub(super) added: Vec<(usize, Option<FieldId>)>,
    pub(super) counters: Vec<((usize, Option<FieldId>), Counter)>,
}

#[derive(Debug, Clone)]
pub(crate) struct Decision {
    /// Its place among those on offer, and in [`Strategy::options`].
    pub(crate) option: usize,
    pub(crate) chosen: u32,
    /// Whether there is no other.
    pub(crate) is_forced: bool,
    pub(crate) means: Arc<[(u32, Option<Arc<Figure>>)]>,
}

impl Strategy {
    pub(crate) fn new(purpose: Purpose) -> Self {
        Self { purpose, ..Self::default() }
    }

    /// What stands at each place in a choice's situations.
    fn names(&self, program: &Program, choice: NodeId) -> Vec<String> {
        let names = program.reads.captures(choice).iter().map(|capture| capture.name.clone());
        let mut names: Vec<_> = names.collect();
        for fold in &self.reductions[&choice].folds {
            let term = format!(" {} {}", if fold.sign < 0 { '-' } else { '+' }, names[fold.from]);
            names[fold.into] += &term;
        }
        names
    }

    /// The places in a choice's situations that tell them apart, each with what stands there.
    pub(crate) fn columns(&self, program: &Program, choice: NodeId) -> Vec<(usize, String)> {
        let Reduction { folds, idle, .. } = &self.reductions[&choice];
        let tells = |&(place, _): &(usize, String)| {
            !idle.contains(&(place, None)) && folds.iter().all(|it| it.from != place)
        };
        self.names(program, choice).into_iter().enumerate().filter(tells).collect()
    }

    /// The names that the means of a choice's options take as 0.
    pub(crate) fn omitted(&self, program: &Program, choice: NodeId) -> Vec<String> {
        let names = self.names(program, choice);
        let name = |&(place, field): &(usize, Option<FieldId>)| match field {
            Some(field) => format!("{}.{}", names[place], program.fields[field as usize]),
            None => names[place].clone(),
        };
        self.reductions[&choice].added.iter().map(name).collect()
    }

    pub(crate) fn option(&self, choice: NodeId, captured: &[Datum]) -> Option<usize> {
        let (mut situation, Reduction { folds, idle, counters, .. }) =
            (captured.to_vec(), self.reductions.get(&choice)?);
        for fold in folds {
            let more = std::mem::replace(&mut situation[fold.from], Datum::ZERO);
            situation[fold.into] = situation[fold.into].plus(&more, fold.sign).ok()?;
        }
        for &(place, field) in idle {
            situation[place] = match (&situation[place], field) {
                (_, None) => Datum::ZERO,
                (Datum::Record(all), Some(field)) => {
                    Datum::record(all.iter().filter(|it| it.0 != field).cloned()).ok()?
                }
                _ => continue,
            };
        }
        let mut key = (choice, situation);
        if !self.rows.contains_key(&key) {
            for &((place, field), counter) in counters {
                key.1[place] = with_count_reduced(&key.1[place], field, counter)?;
            }
        }
        Some(self.rows.get(&key)?.option)
    }
}

fn with_count_reduced(datum: &Datum, field: Option<FieldId>, counter: Counter) -> Option<Datum> {
    let reduced = |own: &Datum| match own.as_number().and_then(Total::to_i64) {
        Some(whole) => Datum::Number(counter.reduced(whole).into()),
        None => own.clone(),
    };
    let Some(field) = field else { return Some(reduced(datum)) };
    let fields = if let Datum::Record(all) = datum { &all[..] } else { &[] };
    let others = fields.iter().filter(|it| it.0 != field).cloned();
    Datum::record(others.chain([(field, reduced(&datum.field(field).ok()?))])).ok()
}
