//! What goes wrong as a program runs, and how that is put to its writer.

use super::Machine;
use crate::anydice::code::{Builtin, Register, RegisterRole};
use crate::anydice::syntax::for_unknown_variable;
use crate::anydice::syntax::tree::ParameterType;
use crate::anydice::value::Value;
use crate::error::{Error, Result, Span, closest, nearest};

pub(super) enum Fault {
    Unset(Register),
    Error(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Fault::Error(error)
    }
}

impl<'a> Machine<'a> {
    /// Gives the address at which to go on, or else the error with its place and its callers.
    #[cold]
    pub(super) fn recover(&mut self, mut fault: Fault, mut at: usize) -> Result<usize> {
        let mut error = loop {
            let register = match fault {
                Fault::Error(error) => break error,
                Fault::Unset(register) => register,
            };
            if let Some(expanding) =
                self.frames.last_mut().and_then(|frame| frame.expanding.as_mut())
                && expanding.runs.supply(register, &mut self.registers, self.calculator.ctx)?
            {
                return Ok(at);
            }
            match self.restart_in_order(register) {
                Some((Ok(next), _)) => return Ok(next),
                Some((Err(next), from)) => (fault, at) = (next, from),
                None => break self.unknown_variable(register, at),
            }
        };
        let spans = &self.program.spans;
        let mut callers =
            self.frames.iter().rev().filter(|frame| frame.from < spans.len()).peekable();
        // Work done on a call's behalf, or inside a builtin, is blamed on the call itself.
        let span = match callers.next_if(|frame| frame.from == at || spans[at].is_empty()) {
            Some(frame) => &spans[frame.from],
            None => &spans[at],
        };
        error = error.with_span(span.clone());
        let mut last = None;
        for frame in callers.filter(|frame| last.replace(frame.from) != Some(frame.from)).take(32) {
            error = error.with_call(self.signature(frame.function), spans[frame.from].clone());
        }
        Err(error)
    }

    /// If a call left the variable unset on a guess, drops it and makes it again without guessing.
    fn restart_in_order(&mut self, register: Register) -> Option<(Result<usize, Fault>, usize)> {
        let guilty = self.frames.iter().rposition(|frame| {
            let guessed = frame.expanding.as_ref().and_then(|each| each.guessed.as_ref());
            guessed.is_some_and(|scope| scope.carried.contains(&register))
        })?;
        while self.frames.len() > guilty + 1 {
            self.pop();
        }
        let frame = self.pop()?;
        self.habits[frame.function].carries_state = true;
        self.calculator.ctx.explain(|| {
            format!(
                "the runs of {} share a variable, so all are made, in order",
                self.signature(frame.function)
            )
        });
        Some((
            self.enter(frame.function, frame.call, frame.from, frame.expanding?.arguments),
            frame.from,
        ))
    }

    fn variable_name(&self, register: Register) -> &'a str {
        match self.program.roles[register as usize] {
            RegisterRole::Variable(name) => name,
            _ => "",
        }
    }

    /// The variables read within the text of an instruction.
    fn mentions(&self, at: usize) -> impl Iterator<Item = &'a (Register, Span)> + use<'a> {
        let outer = &self.program.spans[at];
        self.program
            .mentions
            .iter()
            .filter(|(_, span)| outer.start <= span.start && span.end <= outer.end)
    }

    /// A function's name as it was defined, with its parameters.
    fn signature(&self, function: usize) -> String {
        let function = self.function(function);
        let mut parameters =
            function.parameters.iter().map(|each| self.variable_name(each.register));
        let mut part = |word| {
            if word == "?" { parameters.next().filter(|name| !name.is_empty()) } else { None }
        };
        let words = self.program.names[function.name].split(' ');
        format!("[{}]", words.map(|word| part(word).unwrap_or(word)).collect::<Vec<_>>().join(" "))
    }

    fn unknown_variable(&self, register: Register, at: usize) -> Error {
        let name = self.variable_name(register);
        let assigned =
            (0..self.registers.len()).filter(|&each| !matches!(self.registers[each], Value::Unset));
        let known = assigned.map(|each| self.variable_name(each as Register));
        let error = Error::input(format!("the variable `{name}` has no value"))
            .with_help(for_unknown_variable(name, known));
        match self.mentions(at).find(|mention| mention.0 == register) {
            Some((_, span)) => error.with_span(span.clone()),
            None => error,
        }
    }

    #[cold]
    pub(super) fn unknown_function(&self, name: usize) -> Fault {
        let wanted = &self.program.names[name];
        let error = Error::input(format!("there is no function [{wanted}]"));
        let functions = &self.program.functions;
        let help = if functions.iter().any(|function| function.name == name) {
            "its definition has not run yet: move it above this call".to_owned()
        } else if wanted == "?" {
            "square brackets call a function; group with `(` and `)`".to_owned()
        } else {
            let defined =
                functions.iter().map(|function| self.program.names[function.name].as_str());
            let known: Vec<_> =
                defined.chain(Builtin::ALL.iter().map(|builtin| builtin.0)).collect();
            match likeliest(wanted, &known) {
                Some(known) if known.split(' ').any(|word| word == "d") => {
                    format!("[{known}] cannot be called, since `d` is the dice operator: rename it")
                }
                Some(known)
                    if known.contains("? ?")
                        && known.len() > wanted.len()
                        && words(known) == words(wanted) =>
                {
                    format!(
                        "did you mean [{known}]? Each `?` is a value, and both `d6 d8` and `1 -2` are just \
                     one: write `1d6 1d8` or `1 (-2)`"
                    )
                }
                Some(known) => {
                    format!("did you mean [{known}]? Each `?` is a value")
                }
                _ => "define it first: `function: words and PARAMETERS { result: ... }`".to_owned(),
            }
        };
        error.with_help(help).into()
    }

    #[cold]
    pub(super) fn bad_condition(&self, value: &Value, at: usize) -> Fault {
        let error = Error::input(format!("`if` needs a number, but this is {}", value.type_name()));
        if matches!(value, Value::Sequence(_)) {
            return error
                .with_help("compare the sequence with a number, or test its length with `#`")
                .into();
        }
        let parameters =
            self.frames.last().map_or(&[][..], |frame| &self.function(frame.function).parameters);
        let is_dice =
            |register: &Register| matches!(self.registers[*register as usize], Value::Dice(_));
        let is_parameter = |register: &Register| {
            parameters.iter().any(|each| {
                each.register == *register
                    && matches!(each.kind, ParameterType::Any | ParameterType::Dice)
            })
        };
        let dice = || self.mentions(at).map(|mention| mention.0).filter(is_dice);
        let help = match dice().find(is_parameter).map(|register| self.variable_name(register)) {
            Some(name) => format!(
                "declare the parameter as `{name}:n`, and the function runs once for each number \
                 that the dice can roll"
            ),
            None => format!(
                "pass the dice to a function parameter marked `:n`, which is a number in each run: \
                 `function: check ROLL:n {{ if ROLL > 3 {{ result: 1 }} result: 0 }}`, then `[check {}]`",
                dice().next().map_or("d6", |register| self.variable_name(register))
            ),
        };
        error.with_help(help).into()
    }
}

fn words(name: &str) -> Vec<&str> {
    name.split(' ').filter(|word| *word != "?").collect()
}

/// The first word counts for most, since the rest is easy to misremember.
fn likeliest<'a>(wanted: &str, known: &[&'a str]) -> Option<&'a str> {
    fn first(name: &str) -> &str {
        words(name).first().copied().unwrap_or_default()
    }
    let Some(word) = nearest(first(wanted), known.iter().copied().map(first)) else {
        return nearest(wanted, known.iter().copied());
    };
    let (_, name) = closest(wanted, known.iter().copied().filter(|name| first(name) == word))?;
    Some(name)
}
