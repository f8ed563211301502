//! Statements to instructions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::Assignments;
use super::{
    Address, Builtin, CallSite, Compiled, Formal, LabelPart, LoopCode, Op, Register, RegisterRole,
    Routine, Setting,
};
use crate::anydice::syntax::is_name_byte;
use crate::anydice::syntax::tree::{
    Definition, Expression, Phrase, SequenceItem, SettingValue, Statement, Statements, Text,
};
use crate::anydice::value::Value;
use crate::error::Span;

pub(crate) fn compile<'a>(statements: &[Statement<'a>]) -> Compiled<'a> {
    let mut compiler = Compiler::default();
    compiler.block(statements);
    compiler.emit(Op::Stop, &(0..0));
    compiler.link_builtins();
    compiler.fail_early();
    compiler.program.recalled = compiler.register(RegisterRole::Temporary, Value::Unset);
    compiler.program
}

#[derive(Default)]
pub(super) struct Compiler<'a> {
    pub(super) program: Compiled<'a>,
    variables: FxHashMap<&'a str, Register>,
    numbers: FxHashMap<i64, Register>,
    names: FxHashMap<String, usize>,
    /// How many temporaries are in use.
    pub(super) live: usize,
    pub(super) assignments: Assignments,
    /// Each call: the name, its first instruction and its last.
    pub(super) calls: Vec<(usize, Address, Address)>,
}

impl<'a> Compiler<'a> {
    pub(super) fn register(&mut self, role: RegisterRole<'a>, value: Value) -> Register {
        self.program.roles.push(role);
        self.program.registers.push(value);
        (self.program.roles.len() - 1) as Register
    }

    fn variable(&mut self, name: &'a str) -> Register {
        if let Some(&known) = self.variables.get(name) {
            return known;
        }
        let register = self.register(RegisterRole::Variable(name), Value::Unset);
        self.variables.insert(name, register);
        register
    }

    pub(super) fn mention(&mut self, name: &'a str, span: &Span) -> Register {
        let register = self.variable(name);
        self.program.mentions.push((register, span.clone()));
        self.assignments.read(register);
        register
    }

    pub(super) fn number(&mut self, number: i64) -> Register {
        if let Some(&known) = self.numbers.get(&number) {
            return known;
        }
        let register = self.register(RegisterRole::Constant, Value::Number(number));
        self.numbers.insert(number, register);
        register
    }

    pub(super) fn temporary(&mut self) -> Register {
        if self.live == self.program.temporaries.len() {
            let register = self.register(RegisterRole::Temporary, Value::Unset);
            self.program.temporaries.push(register);
        }
        self.live += 1;
        self.program.temporaries[self.live - 1]
    }

    pub(super) fn name(&mut self, name: &str) -> usize {
        if let Some(&known) = self.names.get(name) {
            return known;
        }
        self.names.insert(name.to_owned(), self.program.names.len());
        self.program.names.push(name.to_owned());
        self.program.bindings.push(None);
        self.program.names.len() - 1
    }

    pub(super) fn here(&self) -> Address {
        self.program.code.len() as Address
    }

    pub(super) fn emit(&mut self, op: Op, span: &Span) -> Address {
        self.program.code.push(op);
        self.program.spans.push(span.clone());
        self.here() - 1
    }

    /// Points the forward jump at `jump` to the next instruction.
    fn land(&mut self, jump: Address) {
        let here = self.here();
        if let Op::Jump(target)
        | Op::JumpUnless { target, .. }
        | Op::JumpUnlessHolds { target, .. }
        | Op::EnterRange { exit: target, .. }
        | Op::Define { after: target, .. } = &mut self.program.code[jump as usize]
        {
            *target = here;
        }
    }

    fn block(&mut self, statements: &[Statement<'a>]) {
        let live = self.live;
        for statement in statements {
            self.statement(statement);
            self.live = live;
        }
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        match statement {
            Statement::Assign(name, value) => {
                let to = self.variable(name);
                let from = self.expression(value, Some(to));
                if from != to || matches!(value.form, Phrase::Variable(_)) {
                    self.emit(Op::Copy { to, from }, &value.span);
                }
                self.assignments.assign(to);
            }
            Statement::If { branches, otherwise } => self.conditional(branches, otherwise),
            Statement::Loop { variable, over, body } => self.repetition(variable, over, body),
            Statement::Output { value, label } => self.output(value, label.as_ref()),
            Statement::Set { key, value } => self.setting(key, value),
            Statement::Define(definition) => self.definition(definition),
            Statement::Result(value) => {
                let from = self.expression(value, None);
                self.emit(Op::Result(from), &value.span);
                self.assignments.sure = Assignments::UNREACHABLE;
            }
        }
    }

    fn conditional(
        &mut self,
        branches: &[(Expression<'a>, Statements<'a>)],
        otherwise: &Statements<'a>,
    ) {
        let before = self.assignments.sure;
        let mut after = Assignments::UNREACHABLE;
        let mut exits = Vec::new();
        for (index, (condition, body)) in branches.iter().enumerate() {
            let skip = self.jump_unless(condition);
            self.block(body);
            after &= std::mem::replace(&mut self.assignments.sure, before);
            if index + 1 < branches.len() || !otherwise.is_empty() {
                exits.push(self.emit(Op::Jump(0), &condition.span));
            }
            self.land(skip);
        }
        self.block(otherwise);
        self.assignments.sure &= after;
        exits.into_iter().for_each(|exit| self.land(exit));
    }

    fn repetition(&mut self, variable: &'a str, over: &Expression<'a>, body: &Statements<'a>) {
        let variable = self.variable(variable);
        let state = LoopCode { variable, cursor: self.temporary(), bound: self.temporary() };
        let live = self.live;
        let range = match &over.form {
            Phrase::Sequence(items) => match items.as_slice() {
                [SequenceItem { first, last: Some(last), repeats: None }] => Some((first, last)),
                _ => None,
            },
            _ => None,
        };
        let entry = if let Some((first, last)) = range {
            let (first, last) = (self.expression(first, None), self.expression(last, None));
            Op::EnterRange { first, last, state, exit: 0 }
        } else {
            let sequence = self.expression(over, None);
            self.emit(Op::EnterSequence { over: sequence, state }, &over.span);
            Op::Jump(0)
        };
        let entry = self.emit(entry, &over.span);
        self.live = live;

        let before = self.assignments.sure;
        self.assignments.assign(variable);
        self.block(body);
        self.assignments.sure = before;
        if range.is_some() {
            self.emit(Op::NextInRange { state, body: entry + 1 }, &over.span);
            self.land(entry);
        } else {
            self.land(entry);
            self.emit(Op::NextInSequence { state, body: entry + 1 }, &over.span);
        }
    }

    fn output(&mut self, value: &Expression<'a>, label: Option<&Text<'a>>) {
        let register = self.expression(value, None);
        let span = value.span.start..label.map_or(value.span.end, |label| label.span.end);
        let label = label.map(|label| self.label(label));
        self.emit(Op::Output { value: register, label }, &span);
    }

    fn label(&mut self, label: &Text<'a>) -> Box<[LabelPart]> {
        let text = label.text;
        let (mut parts, mut done) = (Vec::new(), 0);
        for (open, _) in text.match_indices('[') {
            let rest = &text[open + 1..];
            let (name, rest) = rest.split_at(rest.bytes().take_while(|&b| is_name_byte(b)).count());
            if !name.is_empty() && rest.starts_with(']') {
                parts.push(LabelPart::Text(text[done..open].to_owned()));
                parts.push(LabelPart::Variable(self.mention(name, &label.span)));
                done = open + name.len() + 2;
            }
        }
        parts.push(LabelPart::Text(text[done..].to_owned()));
        parts.into()
    }

    fn setting(&mut self, key: &Text<'a>, value: &SettingValue<'a>) {
        let invalid = |problem: String, advice| Setting::Invalid(Box::new((problem, advice)));
        let mut span = match value {
            SettingValue::Text(text) => &text.span,
            SettingValue::Value(value) => &value.span,
        };
        let setting = match (key.text, value) {
            ("position order", SettingValue::Text(order))
                if matches!(order.text, "highest first" | "lowest first") =>
            {
                Setting::HighestFirst(order.text == "highest first")
            }
            ("position order", _) => invalid(
                "this is not a position order".to_owned(),
                "use \"highest first\" or \"lowest first\"",
            ),
            ("explode depth", SettingValue::Value(depth)) => {
                Setting::ExplodeDepth(self.expression(depth, None))
            }
            ("maximum function depth", SettingValue::Value(depth)) => {
                Setting::FunctionDepth(self.expression(depth, None))
            }
            ("explode depth" | "maximum function depth", _) => {
                invalid(format!("\"{}\" must be a number", key.text), "leave out the quotes")
            }
            _ => {
                span = &key.span;
                invalid(
                    "there is no such setting".to_owned(),
                    "the settings are \"position order\", \"explode depth\" and \
                     \"maximum function depth\"",
                )
            }
        };
        self.emit(Op::Set(setting), span);
    }

    fn definition(&mut self, definition: &Definition<'a>) {
        let function = self.program.functions.len();
        let header = self.emit(Op::Define { function, after: 0 }, &(0..0));
        self.assignments = Assignments::default();
        let mut parameters = Vec::new();
        for &(name, kind) in &definition.parameters {
            let mut register = self.variable(name);
            if !self.assignments.declare(register) {
                // Of two parameters with one name the first counts; the second still expands.
                register = self.register(RegisterRole::Variable(name), Value::Unset);
            }
            parameters.push(Formal { register, kind, reassigned: false });
        }
        let live = std::mem::take(&mut self.live);
        self.block(&definition.body);
        self.live = live;
        self.emit(Op::NoResult, &(0..0));
        self.land(header);

        let (name, body) = (self.name(&definition.name), header + 1..self.here());
        let mut function = Routine { name, parameters, body, ..Routine::default() };
        std::mem::take(&mut self.assignments).describe(&mut function);
        self.program.functions.push(function);
    }

    /// Has a call that no function answers fail before its arguments are worked out. A slip such
    /// as `[f d20 d20 d20 d20]` for four arguments makes them very dear.
    fn fail_early(&mut self) {
        let Compiled { functions, code, spans, .. } = &mut self.program;
        let defined: FxHashSet<usize> = functions.iter().map(|function| function.name).collect();
        for &(name, first, last) in
            self.calls.iter().rev().filter(|call| !defined.contains(&call.0))
        {
            code[first as usize] =
                Op::Call(Box::new(CallSite { name, arguments: Vec::new(), to: 0, live: 0 }));
            spans[first as usize] = spans[last as usize].clone();
        }
    }

    /// Gives each builtin that the program names a body, so that it expands like any function.
    fn link_builtins(&mut self) {
        for (name, builtin, kinds) in Builtin::ALL {
            let Some(&name) = self.names.get(name) else { continue };
            let mut parameter = |&kind| {
                let register = self.register(RegisterRole::Variable(""), Value::Unset);
                Formal { register, kind, reassigned: false }
            };
            let parameters = kinds.iter().map(&mut parameter).collect();
            self.live = 0;
            let to = self.temporary();
            let start = self.emit(Op::Builtin { builtin, to }, &(0..0));
            self.emit(Op::Result(to), &(0..0));
            self.program.bindings[name] = Some(self.program.functions.len());
            let (builtin, body) = (Some(builtin), start..self.here());
            let function = Routine { name, builtin, parameters, body, ..Routine::default() };
            self.program.functions.push(function);
        }
    }
}
