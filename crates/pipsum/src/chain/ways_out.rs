//! Keeping the strategies of a group to those that leave it.

use std::collections::VecDeque;

use super::graph::{Move, OUT};
use super::groups::arrivals;
use super::rows::Rows;
use crate::context::Context;
use crate::error::Result;
use crate::model::End;

/// A group with all its options. States go by their places in it.
pub(super) struct WaysOut {
    pub(super) rows: Rows<Move>,
    pub(super) choices: Vec<Option<End>>,
    /// By move, whether a strategy may make it.
    pub(super) open: Vec<bool>,
    arrivals: Rows<(u32, u32)>,
}

pub(super) struct Escape {
    /// By state, whether it can leave. One more entry stands for the outside.
    can_leave: Vec<bool>,
    /// A state that could not leave as the picks were.
    pub(super) trapped: Option<u32>,
}

impl WaysOut {
    pub(super) fn new(
        rows: Rows<Move>,
        choices: Vec<Option<End>>,
        open: Vec<bool>,
        ctx: &Context,
    ) -> Result<Self> {
        Ok(Self { arrivals: arrivals(&rows, ctx)?, rows, choices, open })
    }

    /// The moves of a state under a strategy.
    #[inline]
    pub(super) fn moves(&self, picks: &[u32], state: usize) -> &[Move] {
        match self.choices[state] {
            Some(_) => std::slice::from_ref(&self.rows[state][picks[state] as usize]),
            None => &self.rows[state],
        }
    }

    /// The indices and targets of a state's open moves.
    pub(super) fn options(&self, state: usize) -> impl Iterator<Item = (u32, u32)> {
        let moves = (0..).zip(&self.rows[state]).zip(&self.open[self.rows.span(state)]);
        moves.filter(|(_, open)| **open).map(|((index, step), _)| (index, step.to))
    }

    /// Whether some choice has several open options.
    pub(super) fn has_tie(&self) -> bool {
        (0..self.rows.len())
            .any(|it| self.choices[it].is_some() && self.options(it).nth(1).is_some())
    }

    /// Finds the states from which every strategy may go on for ever, closes all moves to and from
    /// them, and makes the picks of the others lead out.
    pub(super) fn prune(&mut self, picks: &mut [u32], ctx: &Context) -> Result<Vec<bool>> {
        let states = 0..self.rows.len();
        let mut doomed = vec![false; states.end];
        let may_stick = |&state: &usize| {
            self.choices[state].is_none() && self.open[self.rows.span(state)].contains(&false)
        };
        let mut pending: Vec<_> = states.clone().filter(may_stick).collect();
        loop {
            while let Some(state) = pending.pop() {
                if std::mem::replace(&mut doomed[state], true) {
                    continue;
                }
                self.open[self.rows.span(state)].fill(false);
                for &(from, index) in &self.arrivals[state] {
                    self.open[self.rows.span(from as usize)][index as usize] = false;
                    if self.choices[from as usize].is_none() {
                        pending.push(from as usize);
                    }
                }
            }
            let Escape { can_leave, .. } = self.lead_out(picks, None, ctx)?;
            pending.extend(states.clone().filter(|&state| !can_leave[state] && !doomed[state]));
            if pending.is_empty() {
                return Ok(doomed);
            }
        }
    }

    /// Spreads backwards from the outside, and changes a pick only when that has come to a halt;
    /// that of `kept` last of all.
    pub(super) fn lead_out(
        &self,
        picks: &mut [u32],
        kept: Option<u32>,
        ctx: &Context,
    ) -> Result<Escape> {
        let outside = self.rows.len();
        ctx.tick(100 + 6 * self.open.len() as u64)?;
        let (mut can_leave, mut trapped) = (vec![false; outside + 1], None);
        let (mut fresh, mut detours, mut last_resort) = (vec![outside], VecDeque::new(), None);
        can_leave[outside] = true;
        loop {
            while let Some(target) = fresh.pop() {
                for &(from, index) in &self.arrivals[target] {
                    let state = from as usize;
                    if can_leave[state] || !self.open[self.rows.span(state).start + index as usize]
                    {
                        continue;
                    }
                    if self.choices[state].is_none() || picks[state] == index {
                        can_leave[state] = true;
                        fresh.push(state);
                    } else if kept == Some(from) {
                        last_resort = kept;
                    } else {
                        detours.push_back(from);
                    }
                }
            }
            let Some(from) = detours.pop_front().or_else(|| last_resort.take()) else {
                return Ok(Escape { can_leave, trapped });
            };
            let state = from as usize;
            if !can_leave[state] {
                let leaves = |&(_, to): &(u32, u32)| to == OUT || can_leave[to as usize];
                picks[state] = self.options(state).find(leaves).map_or(0, |(index, _)| index);
                trapped = trapped.or(Some(from));
                can_leave[state] = true;
                fresh.push(state);
            }
        }
    }
}
