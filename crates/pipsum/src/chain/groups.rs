//! Strongly connected groups of states, each in an order that keeps its elimination sparse.

use super::StateId;
use super::graph::{Graph, Move, OUT};
use super::ordering;
use super::rows::{Rows, lengthen, make_room};
use crate::context::{Context, Reservation};
use crate::error::{Error, Result};

/// The groups in an order in which each comes after all that it can reach.
#[derive(Debug)]
pub(super) struct Groups {
    order: Vec<StateId>,
    /// By state, its place in the order, or `OUT` if it cannot be reached.
    places: Vec<u32>,
    /// By group, where it ends in the order, and whether it has a cycle.
    ends: Vec<(u32, bool)>,
    memory: Reservation,
}

#[derive(Clone, Copy)]
pub(super) struct Group<'a> {
    pub(super) states: &'a [StateId],
    /// The place of its first state among those of all the groups.
    pub(super) start: u32,
    pub(super) is_cyclic: bool,
    places: &'a [u32],
}

/// A state on the path of the search.
struct Visit {
    state: StateId,
    next_move: u32,
    number: u32,
    /// How many states were waiting when it began.
    waiting: u32,
    has_loop: bool,
}

/// A graph as a search goes through it.
pub(super) trait Walk {
    type Error: From<Error>;

    /// Called once, before the state's moves are asked for. Gives how many states there are by now.
    fn enter(&mut self, state: StateId) -> Result<usize, Self::Error>;
    fn moves(&self, state: StateId) -> &[Move];
    /// Takes a group, after all those that it can reach.
    fn finish(&mut self, members: &[StateId], has_loop: bool) -> Result<(), Self::Error>;
}

/// Tarjan's method in the form of Pearce (2016), whose groups come out in the order in which the
/// search finished their states. Of petgraph's methods one recurses, and the other alone takes as
/// long as all of solving Risk does here.
pub(super) fn search<W: Walk>(
    walk: &mut W,
    roots: std::ops::Range<StateId>,
    ctx: &Context,
) -> Result<(), W::Error> {
    // The lowest number that a state is known to reach: 0 before its visit, `OUT` once grouped.
    let (mut lowest, mut scratch) = ctx.allocate_filled(roots.end.into(), 0u32)?;
    let (mut path, mut waiting) = (Vec::<Visit>::new(), Vec::new());
    let (mut number, mut meter) = (0, ctx.meter());
    for root in roots {
        let mut entered = (lowest[root as usize] == 0).then_some(root);
        loop {
            if let Some(state) = entered.take() {
                lengthen(&mut lowest, walk.enter(state)?, 0, &mut scratch)?;
                number += 1;
                lowest[state as usize] = number;
                let waiting = waiting.len() as u32;
                make_room(&mut path, 1, &mut scratch)?;
                path.push(Visit { state, next_move: 0, number, waiting, has_loop: false });
                meter.tick(20 + 5 * walk.moves(state).len() as u64)?;
            }
            let Some(visit) = path.last_mut() else { break };
            let state = visit.state;
            for &Move { to, .. } in &walk.moves(state)[visit.next_move as usize..] {
                if to != OUT {
                    if lowest[to as usize] == 0 {
                        entered = Some(to);
                        break;
                    }
                    visit.has_loop |= to == state;
                    lowest[state as usize] = lowest[state as usize].min(lowest[to as usize]);
                }
                visit.next_move += 1;
            }
            let Some(visit) = path.pop_if(|_| entered.is_none()) else { continue };
            make_room(&mut waiting, 1, &mut scratch)?;
            waiting.push(state);
            if lowest[state as usize] == visit.number {
                let members = &waiting[visit.waiting as usize..];
                members.iter().for_each(|&member| lowest[member as usize] = OUT);
                walk.finish(members, visit.has_loop)?;
                waiting.truncate(visit.waiting as usize);
            }
        }
    }
    Ok(())
}

/// The walk that keeps every group of a graph that is all there.
struct Grouping<'c, F> {
    groups: Groups,
    moves: F,
    ctx: &'c Context,
}

impl<'a, F: Fn(StateId) -> &'a [Move]> Walk for Grouping<'a, F> {
    type Error = Error;

    fn enter(&mut self, _: StateId) -> Result<usize> {
        Ok(self.groups.places.len())
    }

    #[inline]
    fn moves(&self, state: StateId) -> &[Move] {
        (self.moves)(state)
    }

    #[inline]
    fn finish(&mut self, members: &[StateId], has_loop: bool) -> Result<()> {
        self.groups.add(members, has_loop)?;
        self.groups.order_last(&self.moves, self.ctx).map(drop)
    }
}

impl Groups {
    pub(super) fn none(ctx: &Context) -> Result<Self> {
        Ok(Self {
            order: Vec::new(),
            places: Vec::new(),
            ends: Vec::new(),
            memory: ctx.reserve(0)?,
        })
    }

    pub(super) fn new<'a>(
        count: usize,
        roots: std::ops::Range<StateId>,
        moves: impl Fn(StateId) -> &'a [Move],
        ctx: &'a Context,
    ) -> Result<Self> {
        let mut groups = Self::none(ctx)?;
        lengthen(&mut groups.places, count, OUT, &mut groups.memory)?;
        make_room(&mut groups.order, count, &mut groups.memory)?;
        let mut grouping = Grouping { groups, moves, ctx };
        search(&mut grouping, roots, ctx)?;
        Ok(grouping.groups)
    }

    /// Holds this cyclic group in place of all others, in the order given.
    pub(super) fn only(&mut self, members: &[StateId], graph: &Graph) -> Result<Group<'_>> {
        self.order.drain(..).for_each(|state| self.places[state as usize] = OUT);
        self.ends.clear();
        lengthen(&mut self.places, graph.state_count(), OUT, &mut self.memory)?;
        make_room(&mut self.order, members.len(), &mut self.memory)?;
        self.add(members, true)?;
        Ok(self.group(0))
    }

    #[inline]
    fn add(&mut self, members: &[StateId], has_loop: bool) -> Result<()> {
        self.append(members.iter().copied());
        make_room(&mut self.ends, 1, &mut self.memory)?;
        self.ends.push((self.order.len() as u32, has_loop || members.len() > 1));
        Ok(())
    }

    /// Puts the last group in order for elimination.
    #[inline]
    pub(super) fn order_last<'a>(
        &mut self,
        moves: impl Fn(StateId) -> &'a [Move],
        ctx: &Context,
    ) -> Result<Group<'_>> {
        let group = self.group(self.ends.len() - 1);
        if group.states.len() > 2 {
            let order = ordering::sparse_order(&group.rows(moves, ctx)?, ctx)?;
            let start = group.start as usize;
            let members = Vec::from_iter(self.order.drain(start..));
            self.append(order.into_iter().map(|place| members[place]));
        }
        Ok(self.group(self.ends.len() - 1))
    }

    #[inline]
    fn append(&mut self, states: impl Iterator<Item = StateId>) {
        for state in states {
            self.places[state as usize] = self.order.len() as u32;
            self.order.push(state);
        }
    }

    #[inline]
    fn group(&self, index: usize) -> Group<'_> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before].0);
        let (end, is_cyclic) = self.ends[index];
        let states = &self.order[start as usize..end as usize];
        Group { states, start, is_cyclic, places: &self.places }
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = Group<'_>> {
        (0..self.ends.len()).map(|index| self.group(index))
    }

    /// The states of all the groups.
    pub(super) fn order(&self) -> &[StateId] {
        &self.order
    }

    /// The place of a state in that order.
    pub(super) fn place(&self, state: StateId) -> u32 {
        self.places[state as usize]
    }

    pub(super) fn reaches(&self, state: StateId) -> bool {
        self.place(state) != OUT
    }

    pub(super) fn has_cycle(&self) -> bool {
        self.ends.iter().any(|&(_, is_cyclic)| is_cyclic)
    }
}

impl Group<'_> {
    /// The place of a move's target among the group's states, or `OUT`.
    #[inline]
    pub(super) fn place(&self, target: StateId) -> u32 {
        let place = self.places.get(target as usize).map_or(OUT, |at| at.wrapping_sub(self.start));
        if (place as usize) < self.states.len() { place } else { OUT }
    }

    /// Whether no move leaves it.
    pub(super) fn is_closed<'a>(&self, moves: impl Fn(StateId) -> &'a [Move]) -> bool {
        self.states.iter().flat_map(|&state| moves(state)).all(|step| self.place(step.to) != OUT)
    }

    /// The moves of its states, with places in the group for targets.
    pub(super) fn rows<'a>(
        &self,
        moves: impl Fn(StateId) -> &'a [Move],
        ctx: &Context,
    ) -> Result<Rows<Move>> {
        let count = self.states.iter().map(|&state| moves(state).len()).sum();
        let mut rows = Rows::with_room(self.states.len(), count, ctx)?;
        ctx.tick(100 + 5 * count as u64)?;
        for &state in self.states {
            for &step in moves(state) {
                rows.push(Move { to: self.place(step.to), ..step })?;
            }
            rows.end_row()?;
        }
        Ok(rows)
    }
}

/// For each row, the rows with a move to it and the index of that move. A last row is for `OUT`.
pub(super) fn arrivals(rows: &Rows<Move>, ctx: &Context) -> Result<Rows<(u32, u32)>> {
    let count = rows.len();
    let moves = (0..).zip(rows.iter()).flat_map(|(from, row)| {
        (0..).zip(row).map(move |(index, step)| ((step.to as usize).min(count), (from, index)))
    });
    Rows::sorted(count + 1, moves, ctx)
}
