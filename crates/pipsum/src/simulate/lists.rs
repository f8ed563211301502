//! Lists. Their items gather on the stack of values.

use super::player::{OpenNode, Player, PlayerStep, STEP_NANOSECONDS, Want};
use crate::error::Result;
use crate::model::{Datum, Each, Expr, ListFunction, list_length, whole_count};

impl<'a> Player<'a> {
    pub(super) fn list(
        &mut self,
        frame: &mut OpenNode,
        function: ListFunction,
        arguments: &'a [Expr],
    ) -> Result<PlayerStep<'a>> {
        if function == ListFunction::Copies {
            return self.copies(frame, &arguments[0], &arguments[1]);
        }
        if frame.step > 0 {
            self.simplify_last_child();
        }
        self.detail.add(function.spelling(frame.step, arguments.len(), self.program));
        if let Some(argument) = arguments.get(frame.step) {
            let is_pool = function.takes_pool(frame.step, frame.want == Want::Pool);
            return Ok(PlayerStep::Operand(
                argument,
                if is_pool { Want::Pool } else { Want::Total },
            ));
        }
        let result = function.apply(self.rolled(frame), self.program)?;
        self.meter.tick(STEP_NANOSECONDS * result.length())?;
        if self.hide_if_certain(frame.start) {
            return Ok(self.shown(result));
        }
        if matches!(function, ListFunction::Of | ListFunction::Join) {
            return Ok(PlayerStep::Give(result));
        }
        self.detail.add("=");
        Ok(self.shown(result))
    }

    /// The frame's note is the length.
    fn copies(
        &mut self,
        frame: &mut OpenNode,
        item: &'a Expr,
        count: &'a Expr,
    ) -> Result<PlayerStep<'a>> {
        if frame.step == 0 {
            return Ok(self.argument(count));
        }
        if frame.step == 1 {
            self.end_argument(Some(count));
            let length = whole_count(self.values.pop().number()?).and_then(list_length);
            frame.note = length.map_err(|error| error.with_span(count.span.clone()))? as u64;
            self.detail.add("[");
        }
        if self.rolled(frame).len() as u64 == frame.note {
            return self.close_list(frame, self.rolled(frame).to_vec());
        }
        self.detail.add(if frame.step > 1 { ", " } else { "" });
        Ok(PlayerStep::Roll(item, Want::Total))
    }

    /// The source lies on the stack, below the results. The frame's note is their number before
    /// the item at hand, which leaves none if it fails the test.
    pub(super) fn each_in_order(
        &mut self,
        frame: &mut OpenNode,
        each: &'a Each,
    ) -> Result<PlayerStep<'a>> {
        match frame.step {
            0 => {
                self.detail.add(format_args!("for {} in ", each.over.name));
                return Ok(PlayerStep::Operand(&each.over.source, Want::Pool));
            }
            1 => {
                self.simplify_last_child();
                self.detail.add(": [");
                let source = self.values.pop().in_order();
                self.values
                    .push(source.map_err(|error| error.with_span(each.over.source.span.clone()))?);
            }
            _ if self.rolled(frame).len() as u64 > frame.note => self.simplify_last_child(),
            _ => {
                self.detail.rewind(self.child_start.length);
                self.detail.add("-");
            }
        }
        self.names.truncate(frame.names);
        let (source, results) = self.rolled(frame).split_at(1);
        let Some(item) = source[0].as_list()?.get(frame.step - 1).cloned() else {
            let items = match each.joins && !results.is_empty() {
                true => ListFunction::Join.apply(results, self.program)?.as_list()?.to_vec(),
                false => results.to_vec(),
            };
            return self.close_list(frame, items);
        };
        frame.note = self.rolled(frame).len() as u64;
        self.detail.add(if frame.step > 1 { ", " } else { "" });
        self.names.push(item);
        Ok(PlayerStep::Roll(&each.item, Want::Total))
    }

    fn close_list(&mut self, frame: &OpenNode, items: Vec<Datum>) -> Result<PlayerStep<'a>> {
        let list = Datum::list(items)?;
        if self.hide_if_certain(frame.start) {
            return Ok(self.shown(list));
        }
        self.detail.add("]");
        Ok(PlayerStep::Give(list))
    }
}
