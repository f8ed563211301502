//! A line for each situation but for one number, which says where that number changes the choice.

use super::cases::{Block, without};
use super::{Guide, Shape, Survey};

/// A number with fewer values than this, such as a yes or no, has no threshold.
const FEWEST_VALUES: usize = 3;

/// A line with more stretches than this is harder to read than a list.
const MOST_STRETCHES: usize = 8;

/// A player can keep this many rules in mind.
const FEW_LINES: usize = 8;

/// Values in a row that take one option. The first and the last of a line have an open end.
#[derive(Clone, PartialEq)]
struct Stretch {
    from: Option<u32>,
    to: Option<u32>,
    option: usize,
}

pub(super) struct Thresholds {
    keys: Vec<usize>,
    number: usize,
    blocks: Vec<Block<Vec<Stretch>>>,
}

fn stretches(along: &[(u32, usize)]) -> Vec<Stretch> {
    let runs: Vec<_> = along.chunk_by(|a, b| a.1 == b.1).collect();
    let stretch = |(place, run): (usize, &&[(u32, usize)])| Stretch {
        from: (place > 0).then_some(run[0].0),
        to: (place + 1 < runs.len()).then_some(run[run.len() - 1].0),
        option: run[0].1,
    };
    runs.iter().enumerate().map(stretch).collect()
}

impl Thresholds {
    /// By the number that takes the fewest lines.
    pub(super) fn of(survey: &Survey) -> Option<Self> {
        let by = |&number: &usize| {
            let (axis, keys) = (&survey.cases.axes[number], without(&survey.axes, number));
            if keys.is_empty() || !axis.is_numeric || axis.values.len() < FEWEST_VALUES {
                return None;
            }
            let blocks = survey.cases.summed_up(&keys, number, stretches);
            blocks.iter().all(|it| it.1.len() <= MOST_STRETCHES).then_some(Self {
                keys,
                number,
                blocks,
            })
        };
        // Of two that do about as well, the one with more values is the one that a player watches.
        let words = |it: &Self| it.blocks.iter().map(|block| block.1.len()).sum::<usize>() as f64;
        let size =
            |it: &Self| words(it) / (survey.cases.axes[it.number].values.len() as f64).sqrt();
        survey.axes.iter().filter_map(by).min_by(|a, b| size(a).total_cmp(&size(b)))
    }

    pub(super) fn lines(&self) -> usize {
        self.blocks.len()
    }

    /// Whether they are few, and each is one threshold at most.
    pub(super) fn are_rules_of_thumb(&self) -> bool {
        self.lines() <= FEW_LINES && self.blocks.iter().all(|block| block.1.len() <= 2)
    }

    pub(super) fn guide(&self, survey: &Survey) -> Guide {
        let axis = &survey.cases.axes[self.number];
        let words = |&Stretch { from, to, option }: &Stretch| {
            let values = match (from, to) {
                (None, None) if survey.cases.options[option].picks().is_empty() => {
                    return format!("always {}", survey.options[option]);
                }
                // A column of picks reads well as it is.
                (None, None) => return survey.options[option].clone(),
                (None, Some(to)) => format!("up to {}", axis.values[to as usize]),
                (Some(from), None) => format!("from {}", axis.values[from as usize]),
                (Some(from), Some(to)) => axis.range((from, to)),
            };
            format!("{values}: {}", survey.options[option])
        };
        let cells =
            |line: &Vec<Stretch>| vec![line.iter().map(words).collect::<Vec<_>>().join("; ")];
        let head = vec![format!("{}, by {}", survey.subject, axis.name)];
        Guide { shape: Shape::Thresholds, ..survey.guide((&self.keys, head), &self.blocks, cells) }
    }
}
