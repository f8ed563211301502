//! Puts a term's modifiers in the order in which its dialect runs them, merging those that act
//! as one.

use std::mem::discriminant;

use super::Lowerer;
use super::action::{Action, Modifier};
use crate::model::{End, Extent, Keep, Landing, Operand, Selector, Step};
use crate::notation::dialect::{AdjacentKeeps, ModifierOrder, Rules};

type OpenStep = Step<Operand, Operand>;
type OpenSelector = Selector<Operand, Operand>;

impl Lowerer<'_> {
    /// Fills in `landing` and `steps`, and gives back the modifiers that score.
    pub(super) fn arrange(
        &mut self,
        mut modifiers: Vec<Modifier>,
        landing: &mut Landing<Operand>,
        steps: &mut Vec<OpenStep>,
    ) -> Vec<Modifier> {
        let rules = self.rulebook.rules();
        match rules.order {
            ModifierOrder::AsWritten => {}
            ModifierOrder::AsDiceLand => act_as_dice_land(&mut modifiers, landing),
            ModifierOrder::Slots => self.fill_slots(&mut modifiers),
        }
        let faces_are_tested: Vec<bool> =
            (0..modifiers.len()).map(|index| is_tested_later(&modifiers[index..])).collect();
        let mut scorers = Vec::new();
        let mut selectors = Vec::new();
        for (modifier, tested_later) in modifiers.into_iter().zip(faces_are_tested) {
            match modifier.action {
                Action::Select(selector) => selectors.push(selector),
                Action::Change(mut step) => {
                    push_keeps(rules, std::mem::take(&mut selectors), steps);
                    if let Step::Clamp { worth_only, .. } = &mut step {
                        *worth_only = tested_later && rules.clamps_worth_only;
                    }
                    push_merging(rules, step, steps);
                }
                _ => scorers.push(modifier),
            }
        }
        push_keeps(rules, selectors, steps);
        scorers
    }

    fn fill_slots(&mut self, modifiers: &mut Vec<Modifier>) {
        modifiers.sort_by_key(slot);
        let mut kept: Vec<Modifier> = Vec::new();
        for modifier in modifiers.drain(..) {
            if let Some(earlier) =
                kept.pop_if(|last| slot(last) == slot(&modifier) && slot(last) != SCORING)
            {
                let (earlier, later) =
                    (self.source.quote(earlier.place), self.source.quote(modifier.place.clone()));
                self.note(format!(
                    "{earlier} has no effect: in rpg-dice-roller, {later} replaces it"
                ));
            }
            kept.push(modifier);
        }
        *modifiers = kept;
    }
}

/// Adds a run of keeps and drops with nothing between them.
fn push_keeps(rules: &Rules, selectors: Vec<OpenSelector>, steps: &mut Vec<OpenStep>) {
    match rules.adjacent_keeps {
        AdjacentKeeps::OneByOne => steps.extend(selectors.into_iter().map(keep_step)),
        AdjacentKeeps::Intersect => push_together(selectors, true, steps),
        AdjacentKeeps::Unite => {
            for run in selectors.chunk_by(|a, b| drops(a) == drops(b)) {
                push_together(run.to_vec(), drops(&run[0]), steps);
            }
        }
    }
}

fn push_merging(rules: &Rules, step: OpenStep, steps: &mut Vec<OpenStep>) {
    let merges = |extent| match extent {
        Extent::Endless => rules.merges_endless_explosions,
        _ => rules.merges_other_explosions,
    };
    match (steps.last_mut(), step) {
        (
            Some(Step::Reroll { test: earlier, again: was_again, limit: None }),
            Step::Reroll { test, again, limit: None },
        ) if *was_again == again && rules.merges_rerolls => earlier.0.extend(test.0),
        (Some(Step::Explode(earlier)), Step::Explode(later))
            if (earlier.extent, earlier.compound, earlier.penetrate)
                == (later.extent, later.compound, later.penetrate)
                && merges(later.extent) =>
        {
            earlier.trigger.0.extend(later.trigger.0);
        }
        (_, step) => steps.push(step),
    }
}

const SCORING: u8 = u8::MAX;

fn slot(modifier: &Modifier) -> u8 {
    match &modifier.action {
        Action::Change(Step::Clamp { end: End::Low, .. }) => 0,
        Action::Change(Step::Clamp { .. }) => 1,
        Action::Change(Step::Explode(_)) => 2,
        Action::Change(Step::Reroll { .. }) => 3,
        Action::Change(_) => 4,
        Action::Select(Selector::Take(End::High, _)) => 5,
        Action::Select(Selector::Take(End::Low, _)) => 6,
        Action::Select(Selector::Skip(End::High, _)) => 7,
        Action::Select(Selector::Skip(End::Low, _)) => 8,
        _ => SCORING,
    }
}

fn act_as_dice_land(modifiers: &mut Vec<Modifier>, landing: &mut Landing<Operand>) {
    let step = |modifier: &Modifier| match &modifier.action {
        Action::Change(step @ (Step::Reroll { .. } | Step::Explode(_))) => {
            Some((discriminant(step), matches!(step, Step::Reroll { again: true, .. })))
        }
        _ => None,
    };
    let Some(last) = modifiers.iter().rposition(|modifier| step(modifier).is_some()) else {
        return;
    };
    modifiers[..=last].sort_by_key(|modifier| matches!(modifier.action, Action::Select(_)));

    // One kind alone already meets all its own rolls, and stays an ordinary step.
    let first = modifiers.iter().find_map(step);
    if modifiers.iter().filter_map(step).all(|kind| Some(kind) == first) {
        return;
    }
    // Roll20 has no clamps or unique dice; a reroll written after one sees its work.
    let mut as_rolled = true;
    modifiers.retain_mut(|modifier| match &mut modifier.action {
        Action::Change(Step::Reroll { test, again, .. }) if as_rolled => {
            let merged = if *again { &mut landing.always } else { &mut landing.once };
            merged.0.append(&mut test.0);
            false
        }
        other => {
            as_rolled &= !matches!(other, Action::Change(Step::Clamp { .. } | Step::Unique { .. }));
            true
        }
    });
}

/// Whether the first modifier is a clamp, and a later one could tell the raw face from the
/// clamped one. A keep by rank cannot, nor can a clamp at the other end that leaves room.
fn is_tested_later(modifiers: &[Modifier]) -> bool {
    let Action::Change(Step::Clamp { end, bound, .. }) = modifiers[0].action else { return false };
    modifiers[1..].iter().any(|later| match later.action {
        Action::Select(Selector::Take(..) | Selector::Skip(..)) | Action::Margin { .. } => false,
        Action::Change(Step::Clamp { end: other_end, bound: other_bound, .. }) => {
            match (end, bound, other_end, other_bound) {
                (End::Low, Operand::Fixed(low), End::High, Operand::Fixed(high))
                | (End::High, Operand::Fixed(high), End::Low, Operand::Fixed(low)) => low > high,
                _ => true,
            }
        }
        _ => true,
    })
}

fn drops(selector: &OpenSelector) -> bool {
    matches!(selector, Selector::Skip(..) | Selector::Failing(_))
}

fn keep_step(selector: OpenSelector) -> OpenStep {
    Step::Keep(Keep { selectors: vec![selector], need_all: false })
}

/// Adds selectors that all see the same pool, as one step after another where that is the same.
fn push_together(selectors: Vec<OpenSelector>, need_all: bool, steps: &mut Vec<OpenStep>) {
    let one_by_one = match &selectors[..] {
        [] | [_] => true,
        [Selector::Skip(a, _), Selector::Skip(b, _)] => a != b,
        [Selector::Take(a, _), Selector::Skip(b, _)] => a == b,
        _ => false,
    };
    if one_by_one {
        steps.extend(selectors.into_iter().map(keep_step));
    } else {
        steps.push(Step::Keep(Keep { selectors, need_all }));
    }
}
