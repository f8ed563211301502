//! Names, calls and conditions.

use std::sync::Arc;

use super::moves::Event;
use super::player::{Brief, OpenNode, Player, PlayerStep, Want};
use crate::error::{Error, Result};
use crate::model::{Binding, Datum, Expr, ExprKind};

/// No error lists more calls than this.
const MOST_TRACED: usize = 16;

impl<'a> Player<'a> {
    /// How to roll something that is to be given a name.
    pub(super) fn named(&self, value: &'a Expr) -> PlayerStep<'a> {
        PlayerStep::Roll(
            value,
            if self.program.reads.as_pool(value) { Want::Pool } else { Want::Total },
        )
    }

    pub(super) fn bind(
        &mut self,
        frame: &OpenNode,
        bindings: &'a [Binding],
        body: &'a Expr,
    ) -> PlayerStep<'a> {
        if frame.step > bindings.len() {
            return PlayerStep::Give(self.values.pop());
        }
        if frame.step > 0 {
            self.detail.add("; ");
            let value = self.values.pop();
            self.tell_binding(&bindings[frame.step - 1], &value);
            self.names.push(value);
        }
        let Some(binding) = bindings.get(frame.step) else {
            return PlayerStep::Roll(body, frame.want);
        };
        self.detail.add(&binding.name);
        self.detail.add(" = ");
        self.named(&binding.value)
    }

    /// A `dice` parameter is rolled among the names that its argument saw, while the frame's note
    /// keeps the scope to come back to.
    pub(super) fn name(&mut self, frame: &mut OpenNode, place: usize) -> Result<PlayerStep<'a>> {
        if frame.step > 0 {
            self.scope = frame.note as usize;
            return Ok(PlayerStep::Give(self.values.pop()));
        }
        let deferred = match self.names[self.scope + place].clone() {
            Datum::Deferred(deferred) => deferred,
            datum => {
                let datum = self.as_wanted(datum, frame.want)?;
                return Ok(self.shown(datum));
            }
        };
        let (argument, reads) = (self.deferred[&deferred.0], &self.program.reads);
        (frame.note, self.scope) = (self.scope as u64, self.names.len());
        let mut captured = reads.captures(argument.id).iter().zip(&deferred.1).peekable();
        for place in 0..reads.height(argument) {
            let seen = captured.next_if(|(capture, _)| capture.place == place);
            self.names.push(seen.map_or(Datum::ZERO, |(_, datum)| datum.clone()));
        }
        self.meter.tick(4 * reads.height(argument) as u64)?;
        Ok(PlayerStep::Operand(argument, frame.want))
    }

    fn defer(&mut self, argument: &'a Expr) -> Result<Datum> {
        let names = &self.names[self.scope..];
        if let ExprKind::Name(place) = argument.kind
            && matches!(names[place], Datum::Deferred(_))
        {
            return Ok(names[place].clone());
        }
        let captured = self.program.reads.captured(argument.id, names)?;
        self.deferred.insert(argument.id, argument);
        let deferred = Datum::Deferred(Arc::new((argument.id, captured)));
        self.count_work(&deferred).map(|()| deferred)
    }

    /// While the body is rolled, the frame's note is 1 more than the scope to come back to.
    pub(super) fn call(
        &mut self,
        frame: &mut OpenNode,
        def: usize,
        arguments: &'a [Expr],
    ) -> Result<PlayerStep<'a>> {
        let (number, def) = (def, &self.program.defs[def]);
        let is_move = self.program.recursion.is_move(number);
        if frame.note > 0 {
            (self.scope, frame.note) = (frame.note as usize - 1, 0);
            self.open_calls -= 1;
            if is_move {
                self.story.add(Event::Return, "");
            }
            let result = self.values.pop();
            if self.hide_if_certain(frame.start_of_body) {
                self.detail.add("=");
                return Ok(self.shown(result));
            }
            self.detail.add(")");
            return Ok(PlayerStep::Give(result));
        }
        if frame.step == 0 {
            self.detail.add(&def.name);
        } else {
            self.simplify_last_child();
        }
        while let Some(argument) = arguments.get(self.rolled(frame).len()) {
            let place = self.rolled(frame).len();
            self.detail.add(if place == 0 { "(" } else { ", " });
            if !def.parameters[place].deferred {
                return Ok(self.named(argument));
            }
            let deferred = self.defer(argument)?;
            self.detail.add(&def.parameters[place].name);
            self.values.push(deferred);
        }
        self.detail.add(if arguments.is_empty() { "" } else { ")" });
        frame.start_of_body = self.mark();
        self.detail.add(": (");
        (frame.note, self.scope) = (self.scope as u64 + 1, self.names.len());
        self.open_calls += 1;
        let first = self.values.len() - arguments.len();
        self.values[first..].iter().for_each(|argument| self.names.push(argument.clone()));
        self.values.truncate(first);
        if is_move && self.story.is_told {
            self.story.add(Event::Call, self.spelled_call(number, self.scope));
        }
        Ok(PlayerStep::Roll(&def.body, frame.want))
    }

    /// The frame's note counts the runs that failed. They are not shown.
    pub(super) fn given(&mut self, frame: &mut OpenNode, inner: &'a Expr) -> PlayerStep<'a> {
        if !self.rolled(frame).is_empty() {
            return PlayerStep::Give(self.values.pop());
        }
        frame.note += std::mem::take(&mut frame.step) as u64;
        self.detail.rewind(frame.start.length);
        self.log.rewind(frame.start.dice);
        self.story.rewind(frame.start.story);
        if frame.note > 0 {
            let (tries, noun) = (frame.note, if frame.note == 1 { "try" } else { "tries" });
            self.detail.add(format_args!("after {tries} rejected {noun}: "));
            self.story.add(Event::Dice, format_args!("after {tries} rejected {noun}"));
        }
        PlayerStep::Roll(inner, frame.want)
    }

    /// Adds the place of the innermost node, and the calls that led to it.
    #[cold]
    pub(super) fn traced(&self, mut error: Error, frames: &[OpenNode]) -> Error {
        if let Some(innermost) = frames.last() {
            error = error.with_span(innermost.expr.span.clone());
        }
        let calls = frames.iter().rev().filter_map(|frame| match frame.expr.kind {
            ExprKind::Call(def, _) if frame.note > 0 => Some((frame, def)),
            _ => None,
        });
        calls.take(MOST_TRACED).fold(error, |error, (frame, def)| {
            error.with_call(self.spelled_call(def, frame.names), frame.expr.span.clone())
        })
    }

    /// The call whose arguments are the names from `scope` on.
    fn spelled_call(&self, def: usize, scope: usize) -> String {
        let arguments = self.names[scope..].iter().take(self.program.defs[def].parameters.len());
        let arguments = arguments.map(|datum| {
            let Datum::Deferred(dice) = datum else {
                return Brief(self.program, datum).to_string();
            };
            self.deferred
                .get(&dice.0)
                .and_then(|dice| self.short_text(dice))
                .unwrap_or("dice".into())
        });
        self.program.call_with(def, &arguments.collect::<Vec<_>>())
    }
}
