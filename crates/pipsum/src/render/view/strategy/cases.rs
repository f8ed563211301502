//! A strategy as numbers: each situation is a place on some axes.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ask::request::sort_key;
use crate::ask::{ChoiceOption, ChoiceRow};
use crate::number::Total;

/// A name, and the values that it takes, in order.
pub(super) struct Axis<'a> {
    pub(super) name: &'a str,
    pub(super) values: Vec<&'a str>,
    pub(super) is_numeric: bool,
}

/// A place on each of some axes, and what holds there.
pub(super) type Line<T> = (Vec<u32>, T);

/// The first and the last place on each of some axes, and what holds for all between that occur.
pub(super) type Block<T> = (Vec<(u32, u32)>, T);

pub(super) struct Cases<'a> {
    pub(super) axes: Vec<Axis<'a>>,
    /// Those that are ever taken, in the order written.
    pub(super) options: Vec<&'a ChoiceOption>,
    /// Each with its place among the options.
    all: Vec<Line<usize>>,
}

impl Axis<'_> {
    pub(super) fn range(&self, (first, last): (u32, u32)) -> String {
        let [from, to] = [first, last].map(|place| self.values[place as usize]);
        if first == last { from.into() } else { format!("{from}..{to}") }
    }
}

impl<'a> Cases<'a> {
    pub(super) fn of(names: &'a [String], rows: &[&'a ChoiceRow]) -> Self {
        let taken: BTreeMap<_, _> = rows.iter().map(|it| (it.chosen_id(), it.chosen())).collect();
        let mut taken = Vec::from_iter(taken);
        taken.sort_by_cached_key(|(_, it)| (it.span().start, sort_key(it.name())));
        let places: FxHashMap<_, _> = taken.iter().map(|it| it.0).zip(0..).collect();
        let mut all: Vec<_> = rows.iter().map(|it| (Vec::new(), places[&it.chosen_id()])).collect();
        let mut axes = Vec::new();
        for (column, name) in names.iter().enumerate() {
            let own = || rows.iter().map(|row| &row.situation()[column][..]);
            let mut values = Vec::from_iter(own().collect::<FxHashSet<_>>());
            values.sort_by_cached_key(|&value| (sort_key(value), value));
            let places: FxHashMap<_, _> = values.iter().copied().zip(0..).collect();
            all.iter_mut().zip(own()).for_each(|(case, value)| case.0.push(places[value]));
            let is_numeric = values.iter().all(|value| value.parse::<Total>().is_ok());
            axes.push(Axis { name, values, is_numeric });
        }
        Self { axes, options: taken.into_iter().map(|it| it.1).collect(), all }
    }

    /// The cases by these axes alone, in order, and each once.
    pub(super) fn along(&self, axes: &[usize]) -> Vec<Line<usize>> {
        let line =
            |(key, option): &Line<usize>| (axes.iter().map(|&at| key[at]).collect(), *option);
        let mut lines: Vec<_> = self.all.iter().map(line).collect();
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// Whether these axes alone tell what is chosen.
    pub(super) fn are_decided_by(&self, axes: &[usize]) -> bool {
        self.along(axes).windows(2).all(|pair| pair[0].0 != pair[1].0)
    }

    /// The axes that are left once each that the rest can do without is dropped, the longest first.
    pub(super) fn deciding_axes(&self) -> Vec<usize> {
        let mut kept: Vec<_> = (0..self.axes.len()).collect();
        let mut by_length = kept.clone();
        by_length.sort_by_key(|&axis| std::cmp::Reverse(self.axes[axis].values.len()));
        for axis in by_length {
            let rest = without(&kept, axis);
            if self.axes[axis].values.len() == 1 || self.are_decided_by(&rest) {
                kept = rest;
            }
        }
        kept
    }

    /// A line for each place on the `keys`, which `summary` makes of the options along one more axis.
    pub(super) fn summed_up<T: PartialEq + Clone>(
        &self,
        keys: &[usize],
        last: usize,
        summary: impl Fn(&[(u32, usize)]) -> T,
    ) -> Vec<Block<T>> {
        let (cases, count) = (self.along(&[keys, &[last]].concat()), keys.len());
        let line = |group: &[Line<usize>]| {
            let along: Vec<_> = group.iter().map(|(key, option)| (key[count], *option)).collect();
            (group[0].0[..count].to_vec(), summary(&along))
        };
        let lines: Vec<_> = cases.chunk_by(|a, b| a.0[..count] == b.0[..count]).map(line).collect();
        self.merged(keys, &lines)
    }

    /// Joins the neighbouring values of a number under which all is the same. The `lines` are sorted,
    /// and `axes` are the last of theirs.
    pub(super) fn merged<T: PartialEq + Clone>(
        &self,
        axes: &[usize],
        lines: &[Line<T>],
    ) -> Vec<Block<T>> {
        let Some((&axis, later)) = axes.split_first() else {
            return lines.iter().map(|line| (Vec::new(), line.1.clone())).collect();
        };
        let place = |line: &Line<T>| line.0[line.0.len() - axes.len()];
        let mut runs = Vec::<((u32, u32), _)>::new();
        for group in lines.chunk_by(|a, b| place(a) == place(b)) {
            let (at, blocks) = (place(&group[0]), self.merged(later, group));
            match runs.last_mut() {
                Some((range, before)) if self.axes[axis].is_numeric && *before == blocks => {
                    range.1 = at
                }
                _ => runs.push(((at, at), blocks)),
            }
        }
        let under = |(range, blocks): (_, Vec<Block<T>>)| {
            blocks.into_iter().map(move |(ranges, held)| ([vec![range], ranges].concat(), held))
        };
        runs.into_iter().flat_map(under).collect()
    }
}

pub(super) fn without(axes: &[usize], axis: usize) -> Vec<usize> {
    axes.iter().copied().filter(|&other| other != axis).collect()
}
