//! One expanding parameter, and the outcome that it stands at.

use std::sync::Arc;

use super::classes::classes;
use super::rolls::Rolls;
use super::ways::OutcomeList;
use crate::anydice::code::Register;
use crate::anydice::dice::Calculator;
use crate::anydice::value::Value;
use crate::anydice::watch::Watch;
use crate::context::Context;
use crate::error::Result;

use crate::number::{Weight, sorted_rolls};

#[derive(Clone)]
pub(super) struct Axis<W> {
    pub(super) register: Register,
    /// Whether the body assigns to the parameter, which must then be bound afresh for each run.
    pub(super) reassigned: bool,
    /// For a `:s` parameter, how many dice there are.
    dice: Option<usize>,
    faces: Arc<OutcomeList<W>>,
    walk: Cursor<W>,
    watch: Option<Arc<Watch>>,
}

#[derive(Clone)]
enum Cursor<W> {
    Listed { list: Arc<OutcomeList<W>>, index: usize },
    Rolls(Rolls<W>),
}

impl<W: Weight> Axis<W> {
    /// A pool must then be told to [`walk_rolls`](Self::walk_rolls) or be [`watched`](Self::watched).
    pub(super) fn new(
        register: Register,
        reassigned: bool,
        dice: Option<usize>,
        faces: OutcomeList<W>,
    ) -> Self {
        let faces = Arc::new(faces);
        let walk = Cursor::Listed { list: faces.clone(), index: 0 };
        Self { register, reassigned, dice, faces, walk, watch: None }
    }

    /// Starts with all rolls in one class.
    pub(super) fn watched(&mut self, dice: usize, ctx: &Context) -> Result<()> {
        let mut list = OutcomeList::new(dice as u64, 1, 1, ctx)?;
        // Different faces tend to lead further into a body than equal ones.
        let face = |die: usize| (die as u64 * self.faces.len() as u64 / dice as u64) as usize;
        list.items.extend((0..dice).map(|die| self.faces.items[face(die)]));
        // One class holds every roll, so any weight will do.
        list.weights.push(W::one());
        self.walk = Cursor::Listed { list: Arc::new(list), index: 0 };
        self.watch = Some(Arc::default());
        Ok(())
    }

    pub(super) fn walk_rolls(&mut self, ctx: &Context) -> Result<()> {
        self.watch = None;
        self.walk = match self.dice {
            Some(dice) if dice > 1 => Cursor::Rolls(Rolls::new(self.faces.clone(), dice, ctx)?),
            _ => Cursor::Listed { list: self.faces.clone(), index: 0 },
        };
        Ok(())
    }

    pub(super) fn watch(&self) -> Option<&Watch> {
        self.watch.as_deref()
    }

    /// The weight of all the faces.
    pub(super) fn whole(&self) -> W {
        W::total(&self.faces.weights)
    }

    /// The number of outcomes, were no rolls merged.
    pub(super) fn full_len(&self) -> f64 {
        sorted_rolls(self.dice.unwrap_or(1) as f64, self.faces.len() as f64)
    }

    pub(super) fn len(&self) -> f64 {
        match &self.walk {
            Cursor::Listed { list, .. } => list.len() as f64,
            Cursor::Rolls(_) => self.full_len(),
        }
    }

    /// Goes back to the first outcome, having split the classes by any new questions.
    pub(super) fn refine(&mut self, budget: &mut f64, calculator: &mut Calculator) -> Result<()> {
        let (Some(watch), Some(dice)) = (&self.watch, self.dice) else {
            return self.walk_rolls(calculator.ctx);
        };
        if !watch.is_stale() {
            if let Cursor::Listed { index, .. } = &mut self.walk {
                *index = 0;
            }
            return Ok(());
        }
        if let Some(questions) = watch.questions()
            && let Some(list) = classes(&self.faces, dice, &questions, budget, calculator)?
            && list.len() as f64 <= self.full_len() / 2.0
        {
            self.walk = Cursor::Listed { list: Arc::new(list), index: 0 };
            self.watch = Some(Arc::new(Watch::settling(questions)));
            return Ok(());
        }
        self.walk_rolls(calculator.ctx)
    }

    /// Moves on by `steps` outcomes, and says how often that passed the end.
    #[inline(always)]
    pub(super) fn advance(&mut self, steps: usize, ctx: &Context) -> Result<usize> {
        match &mut self.walk {
            Cursor::Listed { list, index } => {
                *index += steps;
                if *index < list.len() {
                    return Ok(0);
                }
                let laps = *index / list.len();
                *index %= list.len();
                Ok(laps)
            }
            Cursor::Rolls(rolls) => {
                (0..steps).try_fold(0, |laps, _| Ok(laps + usize::from(!rolls.advance(ctx)?)))
            }
        }
    }

    #[inline]
    pub(super) fn weight(&self) -> &W {
        match &self.walk {
            Cursor::Listed { list, index } => &list.weights[*index],
            Cursor::Rolls(rolls) => rolls.weight(),
        }
    }

    #[inline(always)]
    pub(super) fn bind(&self, registers: &mut [Value], ctx: &Context) -> Result<()> {
        let register = &mut registers[self.register as usize];
        if let (None, Cursor::Listed { list, index }) = (self.dice, &self.walk) {
            register.set(list.items[*index]);
            return Ok(());
        }
        let items = match &self.walk {
            Cursor::Listed { list, index } => &list.items[index * list.width..][..list.width],
            Cursor::Rolls(rolls) => rolls.roll(),
        };
        register.rewrite(|roll| {
            roll.reset(self.watch.as_ref());
            roll.append(items, ctx)
        })
    }
}
