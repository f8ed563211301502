//! Which parts of a program are rules for the machine, and what each argument is to them.
//!
//! A rule *jumps* to a call or a choice if its own result is that one's, scaled and added to.
//! Whatever else it does with one needs all its outcomes, so the solver describes it. Each is first
//! taken for a jump, and each argument for one that only accumulates; writing the code shows where
//! that is not so, and it is written again until nothing changes.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::code::Register;
use super::flatten::{self, Flattener, Parameter};
use super::folds::{self, Fold};
use super::gather::gathered;
use super::term::Site;
use super::writer::{self, Code, Setback};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Datum, End, FieldId, NodeId, Program, Type};
use crate::number::Total;

/// What is wanted of a rule's result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum View {
    Total,
    Pool,
    Field(FieldId),
    /// The total, by way of a [tally](super::tallying): this field of it, or else an argument.
    Tally(Option<FieldId>),
}

/// What an argument, or one field of it, is to a rule.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// No way through the rule has shown yet.
    Open,
    /// The result is that for 0, plus this many times the argument, which may be none.
    Added(Total),
    /// It is only handed on, and read at the end.
    Tally,
    /// It tells states apart.
    Kept,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Slot {
    pub(super) parameter: usize,
    pub(super) part: Part,
    pub(super) role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Part {
    Whole,
    Field(FieldId),
    /// Of a parameter that is split into fields: its value if that is no record, else 0.
    Rest,
}

pub(super) struct Rule {
    pub(super) parameters: Vec<Parameter>,
    pub(super) folds: Vec<Fold>,
    /// Each has the register of twice its place.
    pub(super) slots: Vec<Slot>,
    /// For a choice, the end towards which it chooses.
    pub(super) end: Option<End>,
    /// For a choice by another field than is wanted of it, the rule that chooses in its place.
    pub(super) judge: Option<usize>,
    /// Only numbers are scaled, added to and chosen between.
    pub(super) is_numeric: bool,
    /// The calls and choices that are no jumps.
    described: FxHashSet<NodeId>,
    /// Some of those lie in its own circle, which is then no process.
    pub(super) asks_back: bool,
    pub(super) code: Code,
}

#[derive(Default)]
pub(super) struct Rules {
    pub(super) list: IndexMap<(Site, View), Rule, FxBuildHasher>,
    pub(super) constants: IndexSet<Datum, FxBuildHasher>,
}

impl Rules {
    pub(super) fn number_of(&mut self, program: &Program, site: Site, view: View) -> usize {
        let by = site.choice(program).and_then(|choice| choice.by).map(View::Field);
        let judge = by.filter(|&by| by != view).map(|by| self.number_of(program, site, by));
        let entry = self.list.entry((site, view));
        let number = entry.index();
        entry.or_insert_with(|| Rule::new(program, site, view, judge));
        number
    }

    /// The field that a choice goes by, or that the roll has and its choices go by.
    pub(super) fn scoring(&self, program: &Program, site: Site) -> Option<View> {
        let by = |site: Site| site.choice(program)?.by;
        let mut fields = self.list.keys().filter_map(|&(site, _)| by(site));
        match site {
            Site::Main => fields.find(|&field| program.result().can_have(field)),
            choice => by(choice),
        }
        .map(View::Field)
    }

    /// Each state of a rule must tell which state of its judge it stands for.
    fn keep_what_judge_keeps(&mut self, number: usize) -> bool {
        let Some(judge) = self.list[number].judge else { return false };
        let (needed, mut changed) = (self.list[judge].slots.clone(), false);
        for (own, needed) in self.list[number].slots.iter_mut().zip(needed) {
            if needed.role == Role::Kept && own.role != Role::Kept {
                (own.role, changed) = (Role::Kept, true);
            }
        }
        changed
    }

    /// Writes the rules from this one on, again and again until none changes.
    pub(super) fn write_from(
        &mut self,
        first: usize,
        program: &Program,
        ctx: &Context,
    ) -> Result<()> {
        let (mut changed, mut backwards) = (true, true);
        while std::mem::take(&mut changed) {
            let count = self.list.len();
            for turn in 0..count - first {
                let number = if backwards { count - 1 - turn } else { first + turn };
                changed |= self.write(program, number, ctx)?;
            }
            (changed, backwards) = (changed || self.list.len() > count, !backwards);
            if !changed {
                self.list.values_mut().skip(first).for_each(|rule| changed |= rule.settle_roles());
            }
        }
        Ok(())
    }

    /// Each def of a process without choices, with what it may have for a tally.
    pub(super) fn tallies_to_try(&self, program: &Program) -> Vec<(usize, Option<FieldId>)> {
        let is_choice = |site: &Site| matches!(site, Site::Choice(_));
        let choosing = self.list.keys().filter(|key| is_choice(&key.0));
        let choosing: FxHashSet<_> = choosing.map(|key| key.0.circle(program)).collect();
        let mut found = Vec::new();
        for (&(site, view), rule) in &self.list {
            let (Site::Def(def), false) = (site, choosing.contains(&site.circle(program))) else {
                continue;
            };
            let (types, result) = (&program.types, program.types.of(site.expr(program)));
            let is_number = |slot: &Slot| match slot.part {
                Part::Field(field) => types.of_field(field).is_numeric(),
                _ => rule.parameters[slot.parameter].sort.is_numeric(),
            };
            if !rule.asks_back && rule.kept().any(|(_, slot)| is_number(slot)) {
                found.push((def, None));
            } else if rule.asks_back && view == View::Total {
                let counts = |&it: &FieldId| result.can_have(it) && types.of_field(it).is_numeric();
                let fields = (0..program.fields.len() as FieldId).filter(counts);
                found.extend(fields.map(|field| (def, Some(field))));
            }
        }
        found
    }

    /// Gives whether those that jump to it must be written again.
    fn write(&mut self, program: &Program, number: usize, ctx: &Context) -> Result<bool> {
        let (site, view) = *self.list.get_index(number).expect("it is listed").0;
        let mut changed = self.keep_what_judge_keeps(number);
        loop {
            let rule = &self.list[number];
            let mut flattener = Flattener::new(program, site, &rule.described);
            flattener.keeps_calls = rule.asks_back;
            let term = flattener.rule(&rule.parameters, view == View::Pool);
            let (asks_back, mut next_name) = (flattener.asks_back, flattener.next_name);
            let term = gathered(term, &mut next_name, program);
            ctx.tick(1000 * term.size() as u64)?;
            if asks_back && !std::mem::replace(&mut self.list[number].asks_back, true) {
                changed = true;
                continue;
            } else if self.list[number].asks_back && !matches!(site, Site::Choice(_)) {
                return Ok(changed);
            }
            let setback = loop {
                match writer::code_of(&term, number, self, program) {
                    Ok(code) => {
                        self.list[number].code = code;
                        return Ok(changed);
                    }
                    Err(Setback::Role(slot, role)) => self.list[number].slots[slot].role = role,
                    Err(Setback::Describe(node)) => break node,
                }
                changed = true;
                ctx.tick(200 * term.size() as u64)?;
            };
            // Only the fresh start of a `given` is always a jump.
            if !self.list[number].described.insert(setback) {
                return Ok(changed | !std::mem::replace(&mut self.list[number].asks_back, true));
            }
        }
    }
}

impl Rule {
    fn new(program: &Program, site: Site, view: View, judge: Option<usize>) -> Self {
        let (expr, types) = (site.expr(program), &program.types);
        let end = site.choice(program).filter(|_| judge.is_none()).map(|choice| choice.end);
        let is_numeric = match view {
            _ if end.is_some() => true,
            View::Total => types.of(expr).is_numeric(),
            View::Field(field) => types.of_field(field).is_numeric(),
            View::Pool | View::Tally(_) => false,
        };
        let (parameters, mut slots) = (flatten::parameters(program, expr), Vec::new());
        let folds = if matches!(site, Site::Choice(_)) {
            folds::folds(expr, &parameters)
        } else {
            Vec::new()
        };
        for (parameter, &Parameter { sort, is_dice, .. }) in parameters.iter().enumerate() {
            if folds.iter().any(|fold| fold.from == parameter) {
                continue;
            }
            let slot = |part, sort: Type| {
                let is_number = sort.is_numeric() && !sort.can_be(Type::POOL) && !is_dice;
                Slot { parameter, part, role: if is_number { Role::Open } else { Role::Kept } }
            };
            if is_dice
                || sort.can_be(Type::POOL | Type::TEXT | Type::LIST)
                || !sort.can_be(Type::RECORD)
            {
                slots.push(slot(Part::Whole, sort));
                continue;
            }
            let fields = (0..program.fields.len() as FieldId).filter(|&it| sort.can_have(it));
            slots.extend(fields.map(|it| slot(Part::Field(it), types.of_field(it))));
            slots.push(slot(Part::Rest, sort));
        }
        let (described, code) = Default::default();
        Self { parameters, folds, slots, end, judge, is_numeric, described, asks_back: false, code }
    }

    /// For when writing shows no more. Gives whether any role has changed.
    fn settle_roles(&mut self) -> bool {
        let with = |role| (0..self.slots.len()).filter(|&it| self.slots[it].role == role).collect();
        // What is open in the end belongs to rules that never end.
        let (mut kept, tallies): (Vec<_>, Vec<_>) = (with(Role::Open), with(Role::Tally));
        if tallies.len() > 1 || self.code.has_two_tallies {
            kept.extend(tallies.iter().min_by_key(|slot| self.code.growing.contains(slot)));
        }
        kept.iter().for_each(|&slot| self.slots[slot].role = Role::Kept);
        !kept.is_empty()
    }

    pub(super) fn is_played(&self, site: Site) -> bool {
        match site {
            Site::Choice(_) => true,
            // It is the first state of the processes that it starts, so that they share the others.
            Site::Main => self.code.jumps,
            _ => !self.asks_back,
        }
    }

    pub(super) fn has_added(&self) -> bool {
        self.slots.iter().any(|slot| matches!(slot.role, Role::Added(factor) if factor != 0))
    }

    pub(super) fn kept(&self) -> impl Iterator<Item = (Register, &Slot)> {
        (0..).step_by(2).zip(&self.slots).filter(|(_, slot)| slot.role == Role::Kept)
    }
}
