//! Moving what is done to a result into the states: one for each way in which a state's result can
//! stand in the root's. With `1 - win(..)` there are two, and then every move is plain.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Move, OUT, PLAIN};
use super::{Ending, StateId};
use crate::error::{Error, Result};
use crate::number::Total;
use crate::quantity::{Engine, Quantity, linear};

/// Enough for each state to count for and against the root. Totals that vary more are cheaper
/// level by level.
const MOST_PER_STATE: usize = 2;

/// A small graph may unfold further, at no cost to speak of.
const ALLOWED_STATES: usize = 256;

/// What the new states remember.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Carry {
    /// Moves go on adding, but no longer scale.
    Scale,
    /// Moves become plain. All that they add must be fixed.
    ScaleAndOffset,
}

/// The root's result is `scale * result + offset`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Carried {
    scale: Total,
    offset: Total,
}

/// `None` if there would be too many states, or their numbers too large.
pub(super) fn unfolded(graph: &Graph, carry: Carry, engine: Engine) -> Result<Option<Graph>> {
    let mut unfolding = Unfolding {
        old: graph,
        new: graph.with_same_masses(engine.ctx)?,
        carry,
        frames: Vec::new(),
        frame_places: FxHashMap::default(),
        translations: FxHashMap::default(),
    };
    match unfolding.run(engine) {
        Err(error) if error.is_overflow() => Ok(None),
        finished => Ok(finished?.then_some(unfolding.new)),
    }
}

struct Unfolding<'a> {
    old: &'a Graph,
    new: Graph,
    carry: Carry,
    frames: Vec<Carried>,
    frame_places: FxHashMap<Carried, u32>,
    /// From a frame and an old effect to the new effect and the target's frame, or `OUT`.
    translations: FxHashMap<(u32, u32), (u32, u32)>,
}

impl Unfolding<'_> {
    fn run(&mut self, engine: Engine) -> Result<bool> {
        let (ctx, count) = (engine.ctx, self.old.state_count());
        let most = MOST_PER_STATE * count + ALLOWED_STATES;
        let root = self.frame(Carried { scale: Total::ONE, offset: Total::ZERO });
        // New states by old state: in a list for the first frames, which are mostly all there are.
        let (mut listed, mut memory) = ctx.allocate_filled(count as u64, [OUT; MOST_PER_STATE])?;
        let mut others = FxHashMap::<(StateId, u32), StateId>::default();
        memory.grow(48 * most as u64)?;
        let (mut states, mut next, mut meter) = (vec![(0, root)], 0, ctx.meter());
        let mut moves = Vec::new();
        listed[0][root as usize] = 0;
        while let Some(&(state, frame)) = states.get(next) {
            meter.tick(20 + 20 * self.old.moves(state).len() as u64)?;
            for &step in self.old.moves(state) {
                let (effect, frame) = match self.translations.get(&(frame, step.effect)) {
                    _ if step.effect == PLAIN => (PLAIN, frame),
                    Some(&known) => known,
                    None => {
                        memory.grow(192)?;
                        meter.tick(300)?;
                        self.translate(frame, step.effect, engine)?
                    }
                };
                let mut to = OUT;
                if frame != OUT {
                    let slot = match listed[step.to as usize].get_mut(frame as usize) {
                        Some(slot) => slot,
                        None => others.entry((step.to, frame)).or_insert(OUT),
                    };
                    if *slot == OUT {
                        if states.len() == most {
                            return Ok(false);
                        }
                        *slot = states.len() as StateId;
                        states.push((step.to, frame));
                    }
                    to = *slot;
                }
                moves.push(Move { to, mass: step.mass, effect });
            }
            self.new.describe(next as StateId, &moves, None)?;
            moves.clear();
            next += 1;
        }
        Ok(true)
    }

    fn frame(&mut self, frame: Carried) -> u32 {
        *self.frame_places.entry(frame).or_insert_with(|| {
            self.frames.push(frame);
            self.frames.len() as u32 - 1
        })
    }

    fn translate(&mut self, frame: u32, effect: u32, engine: Engine) -> Result<(u32, u32)> {
        let (outer, inner) = (self.frames[frame as usize], &self.old.effects[effect as usize]);
        let addend = match inner.addend.clone() {
            Ending::Number(number) => {
                Ending::Number(linear::affine(engine, number, outer.scale, outer.offset)?)
            }
            other => other,
        };
        let scale = outer.scale.checked_mul(inner.scale).ok_or_else(Error::overflow)?;
        let translation = match addend {
            _ if scale == 0 => (self.new.effect(scale, addend)?, OUT),
            Ending::Number(Quantity::Fixed(offset)) if self.carry == Carry::ScaleAndOffset => {
                (PLAIN, self.frame(Carried { scale, offset }))
            }
            _ => {
                let frame = self.frame(Carried { scale, offset: Total::ZERO });
                (self.new.effect(Total::ONE, addend)?, frame)
            }
        };
        self.translations.insert((frame, effect), translation);
        Ok(translation)
    }
}
