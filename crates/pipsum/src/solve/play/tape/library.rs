//! The tapes of a game: where each starts, what it carries, and where it hands over to another.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::scalars::{self, Cell, Scalar, Slots};
use super::steps::{Call, Place, Step, Tape};
use super::trace::{Snag, Trace, Tracer};
use super::values::Traced;
use crate::model::Datum;
use crate::solve::play::code::Action;
use crate::solve::play::machine::Machine;
use crate::solve::play::plan::Plan;
use crate::solve::play::rules::Part;
use crate::solve::play::term::Site;

/// The most different items, or items of a list, that one carried argument may hold.
const MOST_ITEMS: usize = 128;

/// What a tape knows of an argument.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Fixed(Datum),
    Number,
    /// The items that it may hold, rising.
    Pool(Vec<Datum>),
    List(Vec<Shape>),
}

/// A rule, and one of the slots that tell its states apart.
type Slot = (u32, usize);

#[derive(Debug, Default)]
pub(super) struct Library {
    /// By rule and arguments. Each is traced when a state first needs it.
    pub(super) tapes: IndexMap<(u32, Vec<Shape>), Option<Tape>, FxBuildHasher>,
    /// For tapes that give means, whether one may start at each rule.
    pub(super) heads: Option<Vec<bool>>,
    /// The slots that cannot be carried, and why.
    pub(super) uncarried: BTreeMap<Slot, &'static str>,
    items: FxHashMap<Slot, BTreeSet<Datum>>,
    /// The work that tracing may still do.
    pub(super) budget: u64,
}

impl Library {
    /// Every cycle of rules gets a head: a def if it has one, and that with the fewest arguments.
    pub(super) fn for_means(plan: &Plan) -> Self {
        let count = plan.rules.list.len();
        let jumps = |rule: usize| {
            plan.code_of(rule).iter().filter_map(|it| match it.action {
                Action::Jump(target) => Some(target as usize),
                _ => None,
            })
        };
        let (mut heads, mut order) = (vec![false; count], (0..count).collect::<Vec<_>>());
        order.sort_by_key(|&it| {
            (matches!(plan.rule(it).0, Site::Choice(_)), plan.entries[it].registers.len())
        });
        for rule in order {
            let (mut seen, mut pending) = (heads.clone(), jumps(rule).collect::<Vec<_>>());
            while let Some(next) = pending.pop() {
                if !std::mem::replace(&mut seen[next], true) {
                    pending.extend(jumps(next));
                }
            }
            heads[rule] = seen[rule];
        }
        Self { heads: Some(heads), ..Self::default() }
    }

    pub(super) fn tape(&self, number: u32) -> &Tape {
        self.tapes[number as usize].as_ref().expect("it has been traced")
    }

    pub(super) fn number_of(&mut self, rule: u32, shapes: Vec<Shape>) -> u32 {
        let entry = self.tapes.entry((rule, shapes));
        let number = entry.index() as u32;
        entry.or_default();
        number
    }

    /// Traces a tape, unless that has been done. If that shows slots that cannot be carried, all
    /// tapes are dropped, and the snag has those slots.
    pub(super) fn trace(&mut self, number: u32, machine: &mut Machine) -> Trace<()> {
        let ((rule, shapes), known) = self.tapes.get_index(number as usize).expect("it is listed");
        if known.is_some() {
            return Ok(());
        }
        let (rule, shapes) = (*rule, shapes.clone());
        let traced = Tracer::new(machine, self)?.tape(rule, &shapes);
        if let Err(Snag::Unfit(slots, why)) = traced {
            let blamed = (0..shapes.len().min(64)).filter(|slot| slots >> slot & 1 == 1);
            self.uncarried.extend(blamed.map(|slot| ((rule, slot), why)));
            self.tapes.clear();
        }
        self.tapes[number as usize] = Some(traced?);
        Ok(())
    }

    /// The name of the argument in a slot.
    pub(super) fn name(plan: &Plan, (rule, slot): Slot) -> String {
        let ((site, _, rule), program) = (plan.rule(rule as usize), &plan.program);
        let slot = rule.kept().nth(slot).expect("the rule has it").1;
        let name = match site {
            Site::Def(def) => {
                &program.defs[def].parameters[rule.parameters[slot.parameter].place].name
            }
            Site::Choice(node) => &program.reads.captures(node)[slot.parameter].name,
            _ => "a name",
        };
        match slot.part {
            Part::Field(field) => format!("`{name}.{}`", program.fields[field as usize]),
            _ => format!("`{name}`"),
        }
    }
}

impl Tracer<'_, '_, '_> {
    fn tape(mut self, rule: u32, shapes: &[Shape]) -> Trace<Tape> {
        let (mut arguments, mut inputs) = (Vec::new(), 0);
        for (slot, shape) in shapes.iter().enumerate() {
            arguments.push(self.input(shape, slot, &mut inputs)?);
        }
        self.start = (rule, arguments.clone());
        let result = self.state(rule, &arguments)?;
        if let Some(slots) = self.scalars.too_large {
            return Err(Snag::Unfit(slots, "numbers that are made of it may be too large"));
        } else if let slots @ 1.. = self.inner_slots() {
            return Err(Snag::Unfit(slots, "it belongs to the inner loop"));
        }
        let (steps, calls) = (self.steps.into_iter().collect(), self.calls.into_iter().collect());
        let (options, states) = (self.options, self.states.len() as u64);
        Ok(Tape { options, states, ..Tape::new(self.scalars, steps, calls, result) })
    }

    fn input(&mut self, shape: &Shape, slot: usize, inputs: &mut u32) -> Trace<Traced> {
        let mut next = |is_count| {
            *inputs += 1;
            self.scalars.input(*inputs - 1, slot, is_count)
        };
        match shape {
            Shape::Fixed(datum) => self.known(datum.clone()),
            Shape::Number => Ok(Traced::Number(next(false))),
            Shape::Pool(items) => {
                let counts = items.iter().map(|item| (item.clone(), next(true))).collect();
                self.pool(counts)
            }
            Shape::List(shapes) => {
                let items = shapes.iter().map(|shape| self.input(shape, slot, inputs));
                let items = items.collect::<Trace<Vec<_>>>()?;
                self.list(&items)
            }
        }
    }

    /// The slots that are set afresh whenever some other changes, and also change without it: as the
    /// throws that are left in a turn do, beside the score.
    fn inner_slots(&self) -> Slots {
        let own = &self.start.1;
        let carried = || (0..own.len()).filter(|&slot| own[slot].as_known().is_none());
        let is_inner = |&inner: &usize| {
            carried().filter(|&outer| outer != inner).any(|outer| {
                let (outward, inward): (Vec<_>, Vec<_>) =
                    self.returns.iter().partition(|it| it[outer] != own[outer]);
                !outward.is_empty()
                    && outward.iter().all(|it| it[inner].as_known().is_some())
                    && inward.iter().any(|it| it[inner] != own[inner])
            })
        };
        carried().filter(is_inner).fold(0, |slots, slot| slots | 1 << slot)
    }

    /// The result of a rule: within this tape if all that it carries is handed on as it is.
    pub(super) fn jump(&mut self, rule: u32, arguments: Vec<Traced>) -> Trace<Place> {
        let is_head = self.library.heads.as_ref().is_some_and(|heads| heads[rule as usize]);
        if !is_head || self.only_carries(rule, &arguments) {
            return self.state(rule, &arguments);
        }
        let call = self.call(rule, &arguments)?;
        let (place, is_new) = self.calls.insert_full(call);
        self.returns.extend((is_new && rule == self.start.0).then_some(arguments));
        Ok(self.step(Step::Call(place as u32)))
    }

    fn only_carries(&self, rule: u32, arguments: &[Traced]) -> bool {
        let (mut own, mut passed) = (Vec::new(), Vec::new());
        self.start.1.iter().for_each(|value| value.gather(&mut own));
        arguments.iter().for_each(|value| value.gather(&mut passed));
        if rule != self.start.0 {
            passed.sort_unstable();
        }
        !own.is_empty() && own == passed
    }

    /// The state at which a rule starts with these arguments, of which it carries all that it can.
    pub(super) fn call(&mut self, rule: u32, arguments: &[Traced]) -> Trace<Call> {
        let (mut shapes, mut inputs) = (Vec::new(), Vec::new());
        let kept = self.machine.plan.rule(rule as usize).2.kept();
        for (place, (value, (_, slot))) in arguments.iter().zip(kept).enumerate() {
            let is_fixed = place >= 64
                || slot.part == Part::Rest
                || self.library.uncarried.contains_key(&(rule, place));
            shapes.push(self.shape(value, (!is_fixed).then_some((rule, place)), &mut inputs)?);
        }
        if shapes.iter().all(|shape| matches!(shape, Shape::Fixed(_))) {
            return Err(Snag::Unfit(0, "no argument can be carried"));
        }
        Ok(Call { tape: self.library.number_of(rule, shapes), inputs: inputs.into() })
    }

    /// Without a slot, the value is not carried.
    fn shape(
        &mut self,
        value: &Traced,
        slot: Option<Slot>,
        inputs: &mut Vec<Cell>,
    ) -> Trace<Shape> {
        if let Some(slot) = slot {
            if let Some(cell) = self.cell(value) {
                inputs.push(cell);
                return Ok(Shape::Number);
            } else if let Some(counts) = self.counts(value) {
                // All the pools that a slot holds get the same items, so that few tapes serve them.
                let items = self.library.items.entry(slot).or_default();
                items.extend(counts.iter().map(|count| count.0.clone()));
                if items.len() <= MOST_ITEMS {
                    let place = |item: &Datum| counts.binary_search_by(|it| it.0.cmp(item));
                    inputs.extend(
                        items.iter().map(|it| place(it).map_or(scalars::ZERO, |at| counts[at].1)),
                    );
                    return Ok(Shape::Pool(items.iter().cloned().collect()));
                }
            } else if let Some(items) = self.items(value)?.filter(|it| it.len() <= MOST_ITEMS) {
                let shapes = items.iter().map(|item| self.shape(item, Some(slot), inputs));
                return shapes.collect::<Trace<_>>().map(Shape::List);
            }
        }
        self.datum(value)
            .map(Shape::Fixed)
            .ok_or_else(|| self.unfit("it flows into an argument that is not carried", [value]))
    }

    /// The inputs of a call whose arguments are all known, if they are small enough.
    pub(super) fn known_inputs(&self, call: &Call) -> Option<Vec<f64>> {
        let value = |&cell: &Cell| match self.scalars.list[cell as usize] {
            Scalar::Fixed(bits) => {
                Some(f64::from_bits(bits)).filter(|it| it.abs() <= scalars::LARGEST_INPUT)
            }
            _ => None,
        };
        call.inputs.iter().map(value).collect()
    }
}
