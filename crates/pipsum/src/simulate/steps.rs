//! `scan` and `steady`.

use super::moves::Event;
use super::player::{Brief, OpenNode, Player, PlayerStep, Want};
use crate::error::Result;
use crate::model::{Datum, Items, Shares, Steps};

/// The states that a `steady` can come to, and their shares.
#[derive(Debug)]
pub(crate) struct LongRun {
    pub(crate) states: Vec<Datum>,
    pub(crate) shares: Shares,
}

impl<'a> Player<'a> {
    /// No number of steps is the long run, so this is the one roll that is made by its chances.
    pub(super) fn steady(&mut self, frame: &OpenNode, steps: &'a Steps) -> Result<PlayerStep<'a>> {
        if frame.step == 0 {
            return Ok(self.named(&steps.start));
        }
        if !self.hide_if_certain(self.child_start) {
            self.detail.add(": ");
        }
        let (program, start) = (self.program, self.values.pop());
        let long_run = self.strategy.long_run(frame.expr.id, &start)?;
        let state = long_run.states[self.by_shares(&long_run.shares)?].clone();
        let step = &program.defs[steps.def()].name;
        let (from, to) = (Brief(program, &start), Brief(program, &state));
        self.detail.add(format_args!("steady({step}, {from})="));
        self.story.add(Event::Dice, format_args!("steady({step}, {from}): {to}"));
        Ok(self.shown(state))
    }

    /// Once the pools are rolled, the stack has a list of what each step is told of them, and above
    /// that the state. The frame's note is the number of steps begun.
    pub(super) fn scan(
        &mut self,
        frame: &mut OpenNode,
        steps: &'a Steps,
    ) -> Result<PlayerStep<'a>> {
        let given = 1 + steps.pools.len();
        if frame.step == 0 {
            self.detail.add(format_args!("scan({}, ", self.program.defs[steps.def()].name));
            return Ok(self.named(&steps.start));
        }
        if frame.step <= given {
            self.simplify_last_child();
            if let Some(pool) = steps.pools.get(frame.step - 1) {
                self.detail.add(", ");
                return Ok(PlayerStep::Roll(pool, Want::Pool));
            }
            let (start, pools) = self.rolled(frame).split_at(1);
            let pools = pools.iter().zip(&steps.pools).map(|(pool, written)| {
                pool.items().map_err(|error| error.with_span(written.span.clone()))
            });
            let (start, rows) =
                (start[0].clone(), Items::side_by_side(&pools.collect::<Result<Vec<_>>>()?)?);
            self.values
                .push(Datum::List(rows.into_iter().map(|row| Datum::List(row.into())).collect()));
            self.values.push(start);
            frame.start_of_body = self.mark();
        }
        self.detail.rewind(frame.start_of_body.length);
        self.names.truncate(frame.names);
        let state = self.values.pop();
        let Some(row) = self.rolled(frame)[given].as_list()?.get(frame.note as usize).cloned()
        else {
            self.detail.add(")=");
            return Ok(self.shown(state));
        };
        frame.note += 1;
        self.names.push(state);
        row.as_list()?.iter().for_each(|told| self.names.push(told.clone()));
        Ok(self.named(&steps.step))
    }
}
