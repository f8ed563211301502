//! The states and their moves, at twelve bytes each.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::groups::Groups;
use super::rows::{lengthen, make_room};
use super::{BestPlay, ChanceId, Ending, StateId};
use crate::context::{Context, Reservation};
use crate::error::{Error, Result};
use crate::model::End;
use crate::number::{Float, Fraction, Mass, Total};
use crate::quantity::Quantity;

/// The target of a move that ends the process, or leaves the states in view.
pub(crate) const OUT: u32 = u32::MAX;

/// The place of the mass 1.
pub(super) const CERTAIN: u32 = 0;

/// The place of the effect that hands a result on as it is.
pub(crate) const PLAIN: u32 = 0;

/// The place of the effect that ends as [`Ending::Unexplored`].
pub(crate) const UNEXPLORED: u32 = 1;

/// A distinct mass or effect is held in a list and as the key of a map, which both have slack.
const INTERNED_BYTES: u64 = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Move {
    pub(crate) to: StateId,
    /// A place in [`Graph::masses`].
    pub(crate) mass: ChanceId,
    /// A place in [`Graph::effects`].
    pub(crate) effect: u32,
}

/// A move's result is `scale` times that of its target, plus `addend`. An ending has the scale 0.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Effect {
    pub(super) scale: Total,
    pub(super) addend: Ending,
}

impl Effect {
    /// The addend, or zero if it is not a number.
    pub(super) fn number(&self) -> Quantity {
        match &self.addend {
            Ending::Number(number) => number.clone(),
            _ => Quantity::ZERO,
        }
    }
}

#[derive(Debug, Clone, Copy, Hash)]
struct State {
    first: u32,
    /// The number of its moves, and below that two bits for the end towards which it chooses, if it
    /// does. The moves are then its options, each certain.
    packed: u32,
}

impl State {
    const fn new(first: u32, len: u32, choice: Option<End>) -> Self {
        let end = match choice {
            None => 0,
            Some(End::Low) => 1,
            Some(End::High) => 2,
        };
        Self { first, packed: len << 2 | end }
    }

    fn len(self) -> u32 {
        self.packed >> 2
    }

    #[inline]
    fn choice(self) -> Option<End> {
        [None, Some(End::Low), Some(End::High), None][self.packed as usize % 4]
    }
}

/// The graph's first move is kept for these.
const UNDESCRIBED: State = State::new(0, 1, None);

/// Masses, each once.
#[derive(Debug, Clone, Default)]
pub(crate) struct Masses {
    pub(crate) list: Vec<Mass>,
    fractions: FxHashMap<Fraction, u32>,
    floats: FxHashMap<Float, u32>,
}

impl Masses {
    pub(crate) fn new() -> Self {
        let fractions = [(Fraction::ONE, CERTAIN)].into_iter().collect();
        Self { list: vec![Mass::ONE], fractions, floats: FxHashMap::default() }
    }

    #[inline]
    pub(crate) fn place(&mut self, mass: &Mass, memory: &mut Reservation) -> Result<u32> {
        let known = match mass {
            Mass::Exact(fraction) => self.fractions.get(fraction),
            Mass::Float(value) => self.floats.get(value),
        };
        if let Some(&place) = known {
            return Ok(place);
        }
        memory.grow(INTERNED_BYTES + 32 * mass.words())?;
        let place = self.list.len() as u32;
        match mass {
            Mass::Exact(fraction) => self.fractions.insert(fraction.clone(), place),
            Mass::Float(value) => self.floats.insert(*value, place),
        };
        self.list.push(mass.clone());
        Ok(place)
    }

    pub(super) fn are_exact(&self) -> bool {
        self.floats.is_empty()
    }
}

#[derive(Debug)]
pub(crate) struct Graph {
    states: Vec<State>,
    moves: Vec<Move>,
    pub(super) masses: Masses,
    pub(super) effects: Vec<Effect>,
    effect_places: FxHashMap<Effect, u32>,
    /// Whether solving it is to give the mean of every option.
    pub(crate) weighs_options: bool,
    /// Whether solving it is to leave a copy for later questions.
    pub(crate) is_kept: bool,
    /// What solving this very graph came to before, if that is known.
    pub(crate) known_play: Option<BestPlay>,
    /// The chance of the likeliest piece of a roll that the players are taken not to see.
    pub(crate) overlooked: Float,
    memory: Reservation,
}

/// A whole graph whose choices are made, in a form that can outlive a question.
#[derive(Debug)]
pub(crate) struct Settled {
    states: Vec<State>,
    moves: Vec<Move>,
    masses: Vec<Mass>,
    /// The scale and the addend of each effect after the first two.
    effects: Vec<[Total; 2]>,
}

impl Settled {
    pub(crate) fn graph(&self, ctx: &Context) -> Result<Graph> {
        let mut graph = Graph::new(ctx)?;
        graph.memory.grow((size_of_val(&self.states[..]) + size_of_val(&self.moves[..])) as u64)?;
        (graph.states, graph.moves) = (self.states.clone(), self.moves.clone());
        self.masses.iter().try_for_each(|mass| graph.chance(mass).map(drop))?;
        for &[scale, addend] in &self.effects {
            graph.effect(scale, Ending::Number(Quantity::Fixed(addend)))?;
        }
        Ok(graph)
    }
}

/// What the moves that can be reached do to a result.
pub(super) struct MoveSurvey {
    /// By effect, whether any has it.
    pub(super) used: Vec<bool>,
    /// These four are about the moves from state to state.
    pub(super) scales: bool,
    pub(super) adds: bool,
    pub(super) adds_rolls: bool,
    pub(super) adds_on_cycle: bool,
}

impl Graph {
    pub(crate) const CERTAIN: ChanceId = CERTAIN;

    pub(crate) fn new(ctx: &Context) -> Result<Self> {
        let mut graph = Self {
            states: vec![UNDESCRIBED],
            moves: vec![Move { to: OUT, mass: CERTAIN, effect: UNEXPLORED }],
            masses: Masses::new(),
            effects: Vec::new(),
            effect_places: FxHashMap::default(),
            weighs_options: false,
            is_kept: false,
            known_play: None,
            overlooked: Float::ZERO,
            memory: ctx.reserve(0)?,
        };
        graph.effect(Total::ONE, Ending::Number(Quantity::ZERO))?;
        graph.effect(Total::ZERO, Ending::Unexplored)?;
        Ok(graph)
    }

    pub(crate) fn chance(&mut self, mass: &Mass) -> Result<ChanceId> {
        self.masses.place(mass, &mut self.memory)
    }

    /// The chance of a share of another.
    pub(crate) fn share_of(&mut self, chance: ChanceId, share: &Mass) -> Result<ChanceId> {
        self.chance(&share.times(&self.masses.list[chance as usize]))
    }

    /// Gives a state its moves. A target may repeat, and may be the state itself. Their chances add
    /// up to 1, unless the state takes the move whose result has the highest or lowest mean, the first
    /// on a tie. The caller accounts for the time: about 10 ns a move.
    #[inline]
    pub(crate) fn describe(
        &mut self,
        state: StateId,
        moves: &[Move],
        choice: Option<End>,
    ) -> Result<()> {
        let targets = moves.iter().map(|step| step.to).filter(|&to| to != OUT);
        let count = targets.fold(state, u32::max) as usize + 1;
        lengthen(&mut self.states, count, UNDESCRIBED, &mut self.memory)?;
        make_room(&mut self.moves, moves.len(), &mut self.memory)?;
        if moves.len() >> 30 != 0 {
            return Err(Error::limit("a state of this process has too many moves to number them"));
        }
        self.states[state as usize] =
            State::new(self.moves.len() as u32, moves.len() as u32, choice);
        self.moves.extend_from_slice(moves);
        Ok(())
    }

    /// Keeps only this many moves. The states that had the others must not be asked for them again.
    pub(super) fn drop_moves_from(&mut self, count: usize) {
        self.moves.truncate(count);
    }

    /// Goes back to when only these many states were described, with these many moves.
    pub(super) fn forget(&mut self, states: StateId, moves: usize) {
        self.states[states as usize..].fill(UNDESCRIBED);
        self.drop_moves_from(moves);
    }

    /// An empty graph in which the masses of this one have the same places.
    pub(super) fn with_same_masses(&self, ctx: &Context) -> Result<Self> {
        let mut graph = Self::new(ctx)?;
        for mass in &self.masses.list {
            graph.masses.place(mass, &mut graph.memory)?;
        }
        Ok(graph)
    }

    pub(crate) fn effect(&mut self, scale: Total, addend: Ending) -> Result<u32> {
        let effect = Effect { scale, addend };
        if let Some(&place) = self.effect_places.get(&effect) {
            return Ok(place);
        }
        self.memory.grow(INTERNED_BYTES)?;
        let place = self.effects.len() as u32;
        self.effect_places.insert(effect.clone(), place);
        self.effects.push(effect);
        Ok(place)
    }

    pub(super) fn state_count(&self) -> usize {
        self.states.len()
    }

    /// Tells graphs of one process apart if their states were numbered differently.
    pub(crate) fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one((&self.states, &self.moves))
    }

    pub(crate) fn move_count(&self) -> usize {
        self.moves.len()
    }

    #[inline]
    pub(super) fn moves(&self, state: StateId) -> &[Move] {
        let state = self.states[state as usize];
        &self.moves[state.first as usize..][..state.len() as usize]
    }

    #[inline]
    pub(super) fn choice(&self, state: StateId) -> Option<End> {
        self.states[state as usize].choice()
    }

    pub(super) fn has_choices(&self) -> bool {
        self.states.iter().any(|state| state.choice().is_some())
    }

    /// Leaves each choice with only the option that `picks` names.
    pub(super) fn follow(&mut self, picks: &[u32]) {
        for (state, pick) in self.states.iter_mut().zip(picks) {
            if state.choice().is_some() {
                *state = State::new(state.first + pick, state.len().min(1), state.choice());
            }
        }
    }

    /// Once it [follows](Self::follow) a strategy. `None` if some of it is not explored, or it adds
    /// dice or ends in other than numbers.
    pub(super) fn settled(&self) -> Option<Settled> {
        let fixed = |effect: &Effect| match &effect.addend {
            Ending::Number(number) => Some([effect.scale, number.fixed()?]),
            _ => None,
        };
        let effects = self.effects[UNEXPLORED as usize + 1..].iter().map(fixed);
        let (effects, mut states, mut moves) =
            (effects.collect::<Option<_>>()?, Vec::new(), self.moves[..1].to_vec());
        for own in (0..self.states.len()).map(|state| self.moves(state as StateId)) {
            states.push(State::new(moves.len() as u32, own.len() as u32, None));
            moves.extend_from_slice(own);
        }
        let is_whole = moves[1..].iter().all(|step| step.effect != UNEXPLORED);
        is_whole.then(|| Settled { states, moves, masses: self.masses.list.clone(), effects })
    }

    /// The groups of the states that the root can reach.
    pub(super) fn groups(&self, ctx: &Context) -> Result<Groups> {
        self.groups_from(1, ctx)
    }

    /// The same for the first `roots` states together.
    pub(super) fn groups_from(&self, roots: StateId, ctx: &Context) -> Result<Groups> {
        Groups::new(self.states.len(), 0..roots, |state| self.moves(state), ctx)
    }

    /// The first state of a group that no move leaves.
    pub(super) fn trap(&self, groups: &Groups) -> Option<StateId> {
        let closed = groups.iter().find(|group| group.is_closed(|state| self.moves(state)))?;
        closed.states.iter().copied().min()
    }

    pub(super) fn survey(&self, groups: &Groups, ctx: &Context) -> Result<MoveSurvey> {
        ctx.tick(3 * self.moves.len() as u64)?;
        let used = vec![false; self.effects.len()];
        let mut survey = MoveSurvey {
            used,
            scales: false,
            adds: false,
            adds_rolls: false,
            adds_on_cycle: false,
        };
        for group in groups.iter() {
            for step in group.states.iter().flat_map(|&state| self.moves(state)) {
                survey.used[step.effect as usize] = true;
                if step.effect != PLAIN && step.to != OUT {
                    let effect = &self.effects[step.effect as usize];
                    let addend = effect.number().fixed();
                    let adds = addend != Some(Total::ZERO);
                    survey.scales |= effect.scale != 1;
                    survey.adds |= adds;
                    survey.adds_rolls |= addend.is_none();
                    survey.adds_on_cycle |= adds && group.place(step.to) != OUT;
                }
            }
        }
        Ok(survey)
    }
}
