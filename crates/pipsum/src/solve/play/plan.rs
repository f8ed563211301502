//! The code of all the [rules](super::rules) of a program, and the places in it at which states start.

use super::code::{Action, Instruction, Register};
use super::counters::{self, Counter, Counters};
use super::rules::{Role, Rule, Rules, View};
use super::term::Site;
use super::writer::Code;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Datum, ExprKind, FieldId, Program};

/// Where a state starts.
pub(super) struct Entry {
    pub(super) rule: usize,
    pub(super) start: usize,
    /// Those that the state's words go to.
    pub(super) registers: Box<[Register]>,
    pub(super) counters: Counters,
    /// For a roll, what is read of its total.
    pub(super) read: Counter,
    pub(super) tallied: Option<Tallied>,
}

/// The rule that stands in for another where its tally has no end.
#[derive(Clone, Copy)]
pub(super) struct Tallied {
    pub(super) rule: usize,
    /// Whether the other tells all tallies apart however low they are, and however high.
    pub(super) sides: [bool; 2],
}

/// All the rules of a program.
pub(crate) struct Plan {
    /// With a def for each formula in the rules, after its own.
    pub(crate) program: Program,
    pub(super) first_formula: usize,
    pub(super) rules: Rules,
    pub(super) code: Vec<Instruction>,
    /// First that of each rule, then that of each roll.
    pub(super) entries: Vec<Entry>,
    pub(super) registers: usize,
    pub(super) has_choices: bool,
}

impl Plan {
    /// `None` if the program has no process and no choice.
    pub(crate) fn of(program: &Program, ctx: &Context) -> Result<Option<Self>> {
        let (mut rules, recursion) = (Rules::default(), &program.recursion);
        rules.constants.extend([Datum::ZERO, true.into()]);
        for (def, called) in program.defs.iter().enumerate() {
            if recursion.circle_of(def).is_some_and(|it| !recursion.circles[it].is_certain) {
                rules.number_of(program, Site::Def(def), View::Total);
                if program.reads.as_pool(&called.body) {
                    rules.number_of(program, Site::Def(def), View::Pool);
                }
            }
        }
        for node in program.reads.capturing() {
            if matches!(program.node(node).kind, ExprKind::Choose(_)) {
                rules.number_of(program, Site::Choice(node), View::Total);
            }
        }
        if rules.list.is_empty() {
            return Ok(None);
        }
        rules.number_of(program, Site::Main, View::Total);
        if let Some(view) = rules.scoring(program, Site::Main) {
            rules.number_of(program, Site::Main, view);
        }
        rules.write_from(0, program, ctx)?;
        let usual = rules.list.len();
        for (def, field) in rules.tallies_to_try(program) {
            rules.number_of(program, Site::Def(def), View::Tally(field));
        }
        rules.write_from(usual, program, ctx)?;
        let mut plan = Self::linked(program, rules);
        counters::find(&mut plan, ctx)?;
        for rule in 0..usual {
            plan.entries[rule].tallied = plan.tallied(rule);
        }
        Ok(Some(plan))
    }

    fn tallied(&self, number: usize) -> Option<Tallied> {
        let (site @ Site::Def(_), view, own) = self.rule(number) else { return None };
        if own.asks_back {
            let mut fields =
                (0..self.program.fields.len() as FieldId).filter(|_| view == View::Total);
            let rule = fields.find_map(|field| self.rule_of(site, View::Tally(Some(field))))?;
            return Some(Tallied { rule, sides: [true; 2] });
        }
        let rule = self.rule_of(site, View::Tally(None)).filter(|_| view != View::Pool)?;
        let slot = self.rule(rule).2.slots.iter().position(|slot| slot.role == Role::Tally)?;
        let place = own.kept().position(|(register, _)| register as usize == 2 * slot)?;
        let counter = self.entries[number].counters.iter().find(|counter| counter.0 == place);
        let sides = counter.map_or(Counter::EXACT, |counter| counter.1).open_sides();
        sides.contains(&true).then_some(Tallied { rule, sides })
    }

    fn linked(program: &Program, mut rules: Rules) -> Self {
        let (mut code, mut formulas) = (Vec::<Instruction>::new(), Vec::new());
        let (mut entries, mut rolls, count) = (Vec::new(), Vec::new(), rules.list.len());
        let mut registers = 2 * rules.constants.len();
        for (number, (&(site, _), rule)) in rules.list.iter_mut().enumerate() {
            if !rule.is_played(site) {
                rule.code = Code::default();
            }
            let kept = rule.kept().map(|(register, _)| register).collect();
            let entry_at = |start, registers| Entry {
                rule: number,
                start,
                registers,
                counters: [].into(),
                read: Counter::EXACT,
                tallied: None,
            };
            entries.push(entry_at(code.len(), kept));
            for mut instruction in std::mem::take(&mut rule.code.instructions) {
                match &mut instruction.action {
                    Action::Describe(formula) => *formula += formulas.len() as u32,
                    Action::Finish(finish) => {
                        finish.formula = finish.formula.map(|it| it + formulas.len() as u32)
                    }
                    Action::Roll(entry) => {
                        *entry = (count + rolls.len()) as u32;
                        rolls.push(entry_at(code.len(), instruction.list.clone()));
                    }
                    _ => {}
                }
                code.push(instruction);
            }
            formulas.append(&mut rule.code.formulas);
            registers = registers.max(rule.code.registers as usize).max(2 * rule.slots.len());
        }
        entries.append(&mut rolls);
        let (first_formula, program) = (program.defs.len(), program.extended(formulas));
        let has_choices = rules.list.keys().any(|(site, _)| matches!(site, Site::Choice(_)));
        Self { program, first_formula, rules, code, entries, registers, has_choices }
    }

    /// The rule by which the machine plays this part, if it does.
    pub(crate) fn rule_of(&self, site: Site, view: View) -> Option<usize> {
        let (number, _, rule) = self.rules.list.get_full(&(site, view))?;
        rule.is_played(site).then_some(number)
    }

    /// The rule for that field of its records which is played for. It meets the same choices.
    pub(crate) fn scoring_rule(&self, site: Site) -> Option<usize> {
        self.rule_of(site, self.rules.scoring(&self.program, site)?)
    }

    pub(super) fn code_of(&self, rule: usize) -> &[Instruction] {
        let next = self.entries[..self.rules.list.len()].get(rule + 1);
        &self.code[self.entries[rule].start..next.map_or(self.code.len(), |next| next.start)]
    }

    pub(super) fn rule(&self, number: usize) -> (Site, View, &Rule) {
        let (&(site, view), rule) = self.rules.list.get_index(number).expect("it is listed");
        (site, view, rule)
    }
}
