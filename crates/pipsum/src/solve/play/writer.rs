//! From the [`Term`] of a rule to its code.
//!
//! Each way through the rule ends in an instruction of its own, since what is done with a jump's
//! result must be known there. So the term is written once for each such *path*, and each path adds
//! the code after the branch at which it leaves an earlier one.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::amount::{Amount, Symbol};
use super::code::{self, Action, Calculation, Instruction, ONE, Register, ZERO};
use super::formula::Formula;
use super::jumps::Jump;
use super::rules::{Part, Role, Rules, View};
use super::shortcuts::{self, Shortcut};
use super::term::{Form, Name, Term};
use crate::error::Span;
use crate::model::{Datum, Def, Function, NodeId, Operator, Program, Type};
use crate::number::Total;

/// Each branch that adds to an argument can double the paths. Past this many, it is not worth it.
const MOST_PATHS: usize = 2000;

#[derive(Default)]
pub(super) struct Code {
    pub(super) instructions: Vec<Instruction>,
    pub(super) formulas: Vec<(Def, Vec<Type>)>,
    pub(super) registers: Register,
    pub(super) jumps: bool,
    /// The tallies that some jump changes, and whether some ending reads tallies twice.
    pub(super) growing: Vec<usize>,
    pub(super) has_two_tallies: bool,
}

/// What must be different for the code to be written.
pub(super) enum Setback {
    Role(usize, Role),
    Describe(NodeId),
}

pub(super) type Written<T> = Result<T, Setback>;

pub(super) struct Writer<'w, 'a> {
    pub(super) program: &'a Program,
    pub(super) rules: &'w mut Rules,
    pub(super) rule: usize,
    /// By term, and whether its inputs are just names.
    formulas: IndexMap<(*const Term<'a>, bool), (Def, Vec<Type>), FxBuildHasher>,
    /// Whether records are kept apart in every branch, which is faster and makes more paths.
    forks_records: bool,
    pub(super) growing: Vec<usize>,
    pub(super) has_two_tallies: bool,
    pub(super) path: Path,
}

#[derive(Default)]
pub(super) struct Path {
    instructions: Vec<Instruction>,
    registers: Register,
    names: FxHashMap<Name, Amount>,
    pub(super) jump: Option<Jump>,
    pub(super) is_finished: bool,
    /// What it hands to slots whose roles are still open.
    pub(super) unsettled: Vec<Symbol>,
    /// Whether it goes straight on at each branch, and where those are.
    turns: Vec<bool>,
    branches: Vec<usize>,
    /// How many `if`s it is inside of whose branches meet again.
    joining: usize,
    span: Span,
}

pub(super) fn code_of<'a>(
    term: &Term<'a>,
    rule: usize,
    rules: &mut Rules,
    program: &'a Program,
) -> Written<Code> {
    let (formulas, growing, has_two_tallies, path) = Default::default();
    let mut writer = Writer {
        program,
        rules,
        rule,
        formulas,
        forks_records: true,
        growing,
        has_two_tallies,
        path,
    };
    let (mut code, mut open, mut paths) = (Code::default(), vec![(0, Vec::new())], 0);
    while let Some((branch, turns)) = open.pop() {
        let taken = turns.len();
        writer.path = Path { turns, span: term.source.span.clone(), ..Path::default() };
        writer.whole_path(term)?;
        let Path { instructions, registers, jump, turns, branches, .. } = &mut writer.path;
        let (shared, start) =
            (taken.checked_sub(1).map_or(0, |it| branches[it] + 1), code.instructions.len());
        if taken > 0 {
            reach(&mut code.instructions, branch);
        }
        for later in taken..branches.len() {
            open.push((start + branches[later] - shared, [&turns[..later], &[false]].concat()));
        }
        code.instructions.extend(instructions.drain(shared..));
        (code.registers, code.jumps) =
            (code.registers.max(*registers), code.jumps || jump.is_some());
        paths += 1;
        if paths > MOST_PATHS + term.size() {
            let slots = &writer.rules.list[rule].slots;
            if let Some(slot) = slots.iter().position(|slot| slot.role != Role::Kept) {
                return Err(Setback::Role(slot, Role::Kept));
            } else if std::mem::take(&mut writer.forks_records) {
                (code, open, paths) = (Code::default(), vec![(0, Vec::new())], 0);
            } else if writer.path.jump.is_some() {
                return Err(writer.no_jump());
            }
        }
    }
    code::note_live_registers(&mut code.instructions);
    code::note_addends(&mut code.instructions);
    shortcuts::note(&mut code.instructions);
    let Writer { formulas, growing, has_two_tallies, .. } = writer;
    Ok(Code { formulas: formulas.into_values().collect(), growing, has_two_tallies, ..code })
}

/// Makes the instruction at this place lead to the one that is added next.
fn reach(instructions: &mut [Instruction], place: usize) {
    let ahead = (instructions.len() - place - 1) as u32;
    if let Action::Skip(distance) | Action::SkipUnless(distance) | Action::Fork(distance) =
        &mut instructions[place].action
    {
        *distance = ahead;
    }
}

impl<'a> Writer<'_, 'a> {
    fn whole_path(&mut self, term: &Term<'a>) -> Written<()> {
        let (&(_, view), rule) = self.rules.list.get_index(self.rule).expect("it is listed");
        self.path.names.extend(rule.folds.iter().map(|fold| (fold.from as Name, ZERO.into())));
        for (place, slot) in rule.slots.iter().enumerate() {
            let value = match slot.role {
                Role::Kept => (2 * place as Register).into(),
                _ => Amount::of(Symbol::Slot(place)),
            };
            let whole = self.path.names.entry(slot.parameter as Name).or_insert(ZERO.into());
            match slot.part {
                Part::Field(field) => whole.fields.push((field, value)),
                _ => (whole.word, whole.symbols) = (value.word, value.symbols),
            }
        }
        self.path.registers = 2 * rule.slots.len() as Register;
        let mut result = self.value(term, !matches!(view, View::Field(_)))?;
        if let View::Field(field) = view {
            result = self.field(result, field, Calculation::Field(field))?;
        }
        self.finish(result)
    }

    pub(super) fn view(&self) -> View {
        self.rules.list.get_index(self.rule).expect("it is listed").0.1
    }

    pub(super) fn emit(
        &mut self,
        action: Action,
        a: Register,
        b: Register,
        list: Vec<Register>,
    ) -> Register {
        let to = self.path.registers;
        self.path.registers += 2;
        let span = Box::new(self.path.span.clone());
        self.path.instructions.push(Instruction {
            action,
            to,
            a,
            b,
            list: list.into(),
            span,
            shortcut: Shortcut::None,
            is_only_added: false,
        });
        to
    }

    pub(super) fn constant(&mut self, datum: Datum) -> Register {
        2 * self.rules.constants.insert_full(datum).0 as Register + 1
    }

    pub(super) fn number_in(&self, register: Register) -> Option<Total> {
        let constant = (register % 2 == 1).then(|| &self.rules.constants[register as usize / 2]);
        constant?.as_number()
    }

    /// Whether the path goes straight on at a branch. Another will take the other way.
    fn branch(&mut self, action: Action, condition: Register) -> bool {
        let number = self.path.branches.len();
        self.path.branches.push(self.path.instructions.len());
        self.emit(action, condition, ZERO, Vec::new());
        self.path.turns.resize(self.path.turns.len().max(number + 1), true);
        self.path.turns[number]
    }

    fn is_symbolic(&self, term: &Term) -> bool {
        let is_symbolic = |name| self.path.names.get(name).is_some_and(Amount::is_symbolic);
        term.jumps || term.names.iter().any(is_symbolic)
    }

    fn known(&mut self, term: &Term<'a>) -> Written<Register> {
        let amount = self.value(term, false)?;
        self.word(&amount)
    }

    /// What the solver makes of the term, which is not rolled yet.
    fn described(&mut self, term: &Term<'a>) -> Written<Register> {
        let mut formula = Formula::of(term);
        let inputs = formula.inputs.iter().map(|(input, _)| self.known(input));
        let inputs = inputs.collect::<Written<Vec<_>>>()?;
        let number = self.number_of(&mut formula, term);
        Ok(self.emit(Action::Describe(number), ZERO, ZERO, inputs))
    }

    pub(super) fn number_of(&mut self, formula: &mut Formula<'_, 'a>, term: &Term<'a>) -> u32 {
        let entry = self.formulas.entry((term, formula.takes_names));
        let number = entry.index() as u32;
        entry.or_insert_with(|| formula.def(term));
        number
    }

    /// With `is_last`, it is the rule's result, and may stay unrolled.
    pub(super) fn value(&mut self, term: &Term<'a>, is_last: bool) -> Written<Amount> {
        let outer = std::mem::replace(&mut self.path.span, term.source.span.clone());
        let starts_with_roll = match term.form {
            Form::Let(_) => term.parts[0].rolls,
            Form::If => term.parts.chunks_exact(2).any(|branch| branch[0].rolls),
            Form::Sum(_) => !term.sort.is_numeric(),
            _ => term.rolls,
        };
        let is_apart = is_last && starts_with_roll && term.is_formula && !self.is_symbolic(term);
        let may_read_tally =
            is_last && self.view() == View::Tally(None) && self.path.jump.is_none();
        let value = match term.form {
            _ if may_read_tally && term.is_formula && !term.is_name() && self.is_symbolic(term) => {
                self.finish_in(term).map(|()| ZERO.into())?
            }
            _ if is_apart => self.described(term)?.into(),
            _ if term.is_reading() && !self.is_symbolic(term) => self.described(term)?.into(),
            Form::Written(_) if !term.rolls => self.described(term)?.into(),
            // Each field is a roll of its own, which can then be endless.
            Form::Record(_) => self.calculated(term, false)?,
            _ if term.is_one_roll() || matches!(term.form, Form::Written(_) | Form::Unwrap) => {
                let roll = self.described(term)?;
                self.emit(Action::Roll(0), roll, ZERO, Vec::new()).into()
            }
            _ => self.calculated(term, is_last)?,
        };
        self.path.span = outer;
        Ok(value)
    }

    fn calculated(&mut self, term: &Term<'a>, is_last: bool) -> Written<Amount> {
        let parts = &term.parts[..];
        Ok(match &term.form {
            Form::Fixed(datum) => self.constant(datum.clone()).into(),
            Form::Name(name) => self.path.names[name].clone(),
            Form::Let(name) => {
                let value = self.value(&parts[0], false)?;
                self.path.names.insert(*name, value);
                self.value(&parts[1], is_last)?
            }
            Form::Total => match self.value(&parts[0], false)? {
                pool @ Amount { jump: Some((View::Pool, factor)), .. } => {
                    Amount { jump: Some((View::Total, factor)), ..pool }
                }
                pool if pool.word == ZERO => pool,
                pool => {
                    Amount { word: self.calculate(Calculation::Total, pool.word, ZERO), ..pool }
                }
            },
            Form::Sum(signs) => self.terms(term, signs, is_last)?,
            Form::Operate(operator) => self.operation(*operator, &parts[0], &parts[1])?,
            // A quotient need not be a fraction if it is rounded at once.
            Form::Apply(Function::Floor) if parts[0].form == Form::Operate(Operator::Divide) => {
                self.operation(Operator::FloorDivide, &parts[0].parts[0], &parts[0].parts[1])?
            }
            Form::Apply(function) => {
                let (argument, apply) =
                    (self.value(&parts[0], false)?, Calculation::Apply(*function));
                self.of_any(&argument, |this, argument| this.calculate(apply, argument, ZERO))?
            }
            Form::If => self.branches(term, is_last)?,
            Form::Record(fields) => {
                let values = parts.iter().map(|part| self.value(part, false));
                let values = values.collect::<Written<Vec<_>>>()?;
                Amount { fields: fields.iter().copied().zip(values).collect(), ..ZERO.into() }
            }
            Form::Field(field) => {
                let holder = self.value(&parts[0], false)?;
                self.field(holder, *field, Calculation::Field(*field))?
            }
            Form::Item(place) => {
                let tuple = self.known(&parts[0])?;
                self.calculate(Calculation::Item(*place as u32), tuple, ZERO).into()
            }
            Form::Wrap => {
                let names = parts.iter().map(|part| self.known(part)).collect::<Written<_>>()?;
                self.emit(Action::Wrap(term.source.id), ZERO, ZERO, names).into()
            }
            Form::Jump(site) => self.jump(*site, term)?,
            Form::Pick(name, subsets) => {
                let source = self.unrolled(&parts[0])?;
                let pick = self.emit(Action::Pick { subsets: *subsets }, source, ZERO, Vec::new());
                self.path.names.insert(*name, pick.into());
                self.value(&parts[1], is_last)?
            }
            Form::Require => {
                let test = self.unrolled(&parts[0])?;
                self.emit(Action::Require, test, ZERO, Vec::new());
                self.value(&parts[1], is_last)?
            }
            Form::Options => {
                let (last, others) = parts.split_last().expect("a choice has an option");
                let option = others.iter().find(|_| self.branch(Action::Fork(0), ZERO));
                if self.rules.list[self.rule].judge.is_some() {
                    self.emit(Action::Follow, ZERO, ZERO, Vec::new());
                }
                self.value(option.unwrap_or(last), is_last)?
            }
            Form::Tuple | Form::Written(_) | Form::Unwrap => unreachable!("the solver has these"),
        })
    }

    fn unrolled(&mut self, term: &Term<'a>) -> Written<Register> {
        if term.rolls { self.described(term) } else { self.known(term) }
    }

    /// A calculation that is not linear.
    fn of_any(
        &mut self,
        amount: &Amount,
        mut rule: impl FnMut(&mut Self, Register) -> Register,
    ) -> Written<Amount> {
        if amount.jump.is_some() {
            return self.of_yes_or_no(amount, rule);
        }
        let word = self.word(amount)?;
        Ok(rule(self, word).into())
    }

    fn terms(&mut self, term: &Term<'a>, signs: &[bool], is_last: bool) -> Written<Amount> {
        let (mut sum, mut rolls) = (Amount::from(ZERO), Vec::new());
        for (part, &subtracted) in term.parts.iter().zip(signs) {
            if term.sort.is_numeric() && part.is_one_roll() {
                rolls.push((part, subtracted));
            } else {
                let value = self.value(part, false)?;
                sum = self.sum(sum, value, subtracted)?;
            }
        }
        let is_apart = is_last || sum.is_symbolic();
        for (roll, subtracted) in rolls {
            let value = match is_apart {
                true => Amount::of(Symbol::Roll(self.described(roll)?)),
                false => self.value(roll, false)?,
            };
            sum = self.sum(sum, value, subtracted)?;
        }
        Ok(sum)
    }

    fn operation(
        &mut self,
        operator: Operator,
        left: &Term<'a>,
        right: &Term<'a>,
    ) -> Written<Amount> {
        let (a, b) = (self.value(left, false)?, self.value(right, false)?);
        let (operate, is_left) =
            (Calculation::Operate(operator), b.jump.is_none() && a.is_symbolic());
        let (open, other) = if is_left { (a, b) } else { (b, a) };
        let other = self.word(&other)?;
        let is_linear = open.is_symbolic() && left.sort.is_numeric() && right.sort.is_numeric();
        match operator {
            Operator::Multiply if is_linear => self.scaled(open, other),
            Operator::Divide if is_linear && is_left => {
                let inverse = match self.number_in(other).and_then(|it| Total::ONE.checked_div(it))
                {
                    Some(fixed) => self.constant(fixed.into()),
                    None => self.calculate(operate, ONE, other),
                };
                self.scaled(open, inverse)
            }
            // These might fail for an outcome that the jump never has.
            Operator::Divide
            | Operator::FloorDivide
            | Operator::Modulo
            | Operator::Remainder
            | Operator::Power
                if open.jump.is_some() =>
            {
                Err(self.no_jump())
            }
            _ => self.of_any(&open, |this, open| match is_left {
                true => this.calculate(operate, open, other),
                false => this.calculate(operate, other, open),
            }),
        }
    }

    fn branches(&mut self, term: &Term<'a>, is_last: bool) -> Written<Amount> {
        let (otherwise, branches) = term.parts.split_last().expect("an `if` has a last result");
        let has_records = self.forks_records && term.sort.can_be(Type::RECORD);
        if self.path.joining > 0 || !(is_last || has_records || self.is_symbolic(term)) {
            return self.joined(branches, otherwise);
        }
        for (place, branch) in branches.chunks_exact(2).enumerate() {
            let condition = self.value(&branch[0], false)?;
            if condition.jump.is_some() {
                return self.by_jump(&condition, &term.parts[2 * place + 1..]);
            }
            let condition = self.word(&condition)?;
            let holds = self.number_in(condition).map(|fixed| fixed != 0);
            if holds.unwrap_or_else(|| self.branch(Action::SkipUnless(0), condition)) {
                return self.value(&branch[1], is_last);
            }
        }
        self.value(otherwise, is_last)
    }

    /// `if jump then a else b` is `b + (a - b) * jump`. The parts are those after the condition.
    fn by_jump(&mut self, condition: &Amount, parts: &[Term<'a>]) -> Written<Amount> {
        let is_simple = |part: &Term| part.sort.is_numeric() || matches!(part.form, Form::Fixed(_));
        if !parts.iter().all(|part| part.is_safe() && is_simple(part)) {
            return Err(self.no_jump());
        }
        let not = Calculation::Apply(Function::Not);
        let fails = self.of_yes_or_no(condition, |this, it| this.calculate(not, it, ZERO))?;
        let (otherwise, branches) = parts[1..].split_last().expect("an `if` has a last result");
        let yes = self.value(&parts[0], false)?;
        let no = match branches {
            [] => self.value(otherwise, false)?,
            _ => self.joined(branches, otherwise)?,
        };
        if !parts.iter().all(|part| part.sort.is_numeric()) {
            let (yes, no) = (self.word(&yes)?, self.word(&no)?);
            let factor = fails.jump.map_or(ZERO, |jump| jump.1);
            let fails_if_yes = self.calculate(Calculation::Add, fails.word, factor);
            let [no, yes] = [fails.word, fails_if_yes].map(|fails| self.either(fails, no, yes));
            return Ok(Amount { jump: Some((View::Total, ONE)), if_yes: Some(yes), ..no.into() });
        }
        let gap = self.sum(no, yes.clone(), true)?;
        let gap = self.word(&gap)?;
        let change = self.scaled(fails, gap)?;
        self.sum(yes, change, false)
    }

    /// One of two values that are at hand.
    fn either(&mut self, condition: Register, yes: Register, no: Register) -> Register {
        let result = self.path.registers;
        self.path.registers += 2;
        for (skip, test, value) in
            [(Action::SkipUnless(2), condition, yes), (Action::Skip(1), ZERO, no)]
        {
            self.emit(skip, test, ZERO, Vec::new());
            self.copy(value, result);
        }
        result
    }

    fn copy(&mut self, value: Register, to: Register) {
        self.emit(Action::Copy, value, ZERO, Vec::new());
        self.path.instructions.last_mut().expect("it was just added").to = to;
    }

    /// An `if` whose branches meet again, with the result in one register.
    fn joined(&mut self, branches: &[Term<'a>], otherwise: &Term<'a>) -> Written<Amount> {
        let (result, mut skips) = (self.path.registers, Vec::new());
        (self.path.registers, self.path.joining) = (result + 2, self.path.joining + 1);
        let give = |this: &mut Self, term: &Term<'a>| {
            this.known(term).map(|value| this.copy(value, result))
        };
        for branch in branches.chunks_exact(2) {
            let (condition, test) = (self.known(&branch[0])?, self.path.instructions.len());
            self.emit(Action::SkipUnless(0), condition, ZERO, Vec::new());
            give(self, &branch[1])?;
            skips.push(self.path.instructions.len());
            self.emit(Action::Skip(0), ZERO, ZERO, Vec::new());
            reach(&mut self.path.instructions, test);
        }
        give(self, otherwise)?;
        skips.into_iter().for_each(|skip| reach(&mut self.path.instructions, skip));
        self.path.joining -= 1;
        Ok(result.into())
    }
}
