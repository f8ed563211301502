//! Records, groups, `for`, and the functions of pools.

use super::arithmetic::symbol;
use super::player::{OpenNode, Player, PlayerStep, STEP_NANOSECONDS, Want};
use super::tally::DiceTally;
use crate::error::Result;
use crate::model::{
    Datum, Each, End, Expr, FieldId, GroupEntry, Operator, PoolFunction, whole_count, whole_range,
};

impl<'a> Player<'a> {
    pub(super) fn record(
        &mut self,
        frame: &OpenNode,
        fields: &'a [(FieldId, Expr)],
    ) -> Result<PlayerStep<'a>> {
        if frame.step > 0 {
            self.simplify_last_child();
        }
        let Some((field, value)) = fields.get(frame.step) else {
            self.detail.add(")");
            let values = self.rolled(frame).iter().cloned();
            return Datum::record(fields.iter().map(|field| field.0).zip(values))
                .map(PlayerStep::Give);
        };
        self.detail.add(if frame.step == 0 { "(" } else { ", " });
        self.detail.add(format_args!("{}: ", self.program.fields[*field as usize]));
        Ok(PlayerStep::Roll(value, Want::Total))
    }

    pub(super) fn field(
        &mut self,
        frame: &OpenNode,
        inner: &'a Expr,
        field: FieldId,
    ) -> Result<PlayerStep<'a>> {
        if frame.step == 0 {
            return Ok(PlayerStep::Operand(inner, Want::Pool));
        }
        let value = self.values.pop().field(field)?;
        let value = self.as_wanted(value, frame.want)?;
        if self.hide_if_certain(frame.start) {
            return Ok(self.shown(value));
        }
        self.detail.add(format_args!(".{}", self.program.fields[field as usize]));
        Ok(PlayerStep::Give(value))
    }

    /// The frame's note is the entry at hand. Of that, the copies still to be made lie on the
    /// stack, and above them `first` and `last` once they are rolled.
    pub(super) fn group(
        &mut self,
        frame: &mut OpenNode,
        entries: &'a [GroupEntry],
    ) -> Result<PlayerStep<'a>> {
        self.open_pool(frame)?;
        while let Some(entry) = entries.get(frame.note as usize) {
            let rolled = self.rolled(frame).len();
            let copies = self.rolled(frame).first().map(|it| whole_count(it.number()?));
            let copies = copies.transpose()?.unwrap_or(1);
            match (rolled, &entry.copies, &entry.last) {
                (0, Some(copies), _) => {
                    self.separate(frame);
                    return Ok(PlayerStep::Roll(copies, Want::Number));
                }
                (0, None, _) => {
                    self.separate(frame);
                    self.values.push(Datum::count(1)?);
                    continue;
                }
                (1, _, last) => {
                    if entry.copies.is_some() && !self.hide_if_certain(self.child_start) {
                        self.detail.add(" times: ");
                    }
                    if last.is_some() {
                        return Ok(PlayerStep::Operand(&entry.first, Want::Number));
                    } else if copies > 0 {
                        return Ok(PlayerStep::Roll(&entry.first, Want::Total));
                    }
                }
                (2, _, Some(last)) => {
                    self.detail.add("..");
                    return Ok(PlayerStep::Operand(last, Want::Number));
                }
                (2, _, None) => {
                    let item = self.values.pop();
                    // What is not left to chance would come out the same each time.
                    if self.hide_if_certain(self.child_start) {
                        self.show(&item);
                        self.gather_copies([item], copies)?;
                    } else {
                        self.admit(copies)?;
                        self.gather(item, 1)?;
                        if copies > 1 {
                            self.values.pop();
                            self.values.push(Datum::count(copies - 1)?);
                            self.detail.add(", ");
                            return Ok(PlayerStep::Roll(&entry.first, Want::Total));
                        }
                    }
                }
                _ => {
                    let (last, first) = (self.values.pop().number()?, self.values.pop().number()?);
                    let range = whole_range(first, last)?;
                    if !range.is_empty() {
                        DiceTally::admit(self.context, range.end().abs_diff(*range.start()))?;
                    }
                    self.gather_copies(range.map(|number| Datum::Number(number.into())), copies)?;
                }
            }
            self.values.pop();
            frame.note += 1;
        }
        self.close_pool(frame)
    }

    /// The source lies on the stack. The frame's note is the run of equal items at hand, and the
    /// number above the source is how many of them have had their turn.
    pub(super) fn each(&mut self, frame: &mut OpenNode, each: &'a Each) -> Result<PlayerStep<'a>> {
        let mut done = 0;
        match self.rolled(frame).len() {
            0 => {
                self.detail.add(format_args!("for {} in ", each.over.name));
                return Ok(PlayerStep::Operand(&each.over.source, Want::Pool));
            }
            1 => {
                self.simplify_last_child();
                let source = self.values.pop().items();
                let source =
                    source.map_err(|error| error.with_span(each.over.source.span.clone()))?;
                self.values.push(Datum::Pool(source));
                self.detail.add(": {");
                frame.start_of_body = self.mark();
                self.tallies.push(DiceTally::new(self.context)?);
            }
            rolled => {
                match (rolled > 2).then(|| self.values.pop()) {
                    Some(Datum::Pool(items)) => items
                        .runs()
                        .iter()
                        .try_for_each(|(item, copies)| self.gather(item.clone(), *copies))?,
                    Some(item) => {
                        if self.hide_if_certain(self.child_start) {
                            self.show(&item);
                        }
                        self.gather(item, 1)?;
                    }
                    None => {
                        self.detail.rewind(self.child_start.length);
                        self.detail.add("-");
                    }
                }
                self.names.pop();
                done = whole_count(self.values.pop().number()?)?;
            }
        }
        let source = self.rolled(frame)[0].items()?;
        if source.runs().get(frame.note as usize).is_some_and(|run| run.1 == done) {
            (frame.note, done) = (frame.note + 1, 0);
        }
        let Some((item, copies)) = source.runs().get(frame.note as usize).cloned() else {
            return self.close_pool(frame);
        };
        self.admit(copies - done)?;
        self.separate(frame);
        self.names.push(item);
        self.values.push(Datum::count(done + 1)?);
        Ok(PlayerStep::Roll(&each.item, if each.joins { Want::Pool } else { Want::Total }))
    }

    fn open_pool(&mut self, frame: &mut OpenNode) -> Result<()> {
        if frame.step == 0 {
            self.detail.add("{");
            frame.start_of_body = self.mark();
            self.tallies.push(DiceTally::new(self.context)?);
        }
        Ok(())
    }

    fn separate(&mut self, frame: &OpenNode) {
        self.detail.add(if self.detail.length() > frame.start_of_body.length { ", " } else { "" });
    }

    fn gather(&mut self, item: Datum, copies: u64) -> Result<()> {
        self.meter.tick(2 * STEP_NANOSECONDS)?;
        self.tallies.last_mut().expect("a pool is open").add(item, copies)
    }

    fn gather_copies(&mut self, items: impl IntoIterator<Item = Datum>, copies: u64) -> Result<()> {
        if copies != 1 {
            self.detail.add(format_args!(":{copies}"));
        }
        items.into_iter().try_for_each(|item| self.gather(item, copies))
    }

    fn close_pool(&mut self, frame: &OpenNode) -> Result<PlayerStep<'a>> {
        let pool = self.tallies.pop().expect("a pool is open").into_pool();
        if self.hide_if_certain(frame.start) {
            return Ok(self.shown(pool));
        }
        self.detail.add("}");
        Ok(PlayerStep::Give(pool))
    }

    pub(super) fn read(
        &mut self,
        frame: &OpenNode,
        function: PoolFunction,
        arguments: &'a [Expr],
    ) -> Result<PlayerStep<'a>> {
        let Some(argument) = arguments.get(frame.step) else {
            let values = self.rolled(frame);
            let result = function.apply([&values[0], &values[values.len() - 1]], arguments)?;
            let result = self.as_wanted(result, frame.want)?;
            self.detail.add(")=");
            return Ok(self.shown(result));
        };
        let mut want = Want::Pool;
        match function {
            PoolFunction::Among if frame.step == 0 => {
                self.detail.add("(");
                want = Want::Total;
            }
            PoolFunction::Among => self.detail.add(" in "),
            _ if frame.step == 0 => self.detail.add(format_args!("{}(", name(function))),
            PoolFunction::CountIf(comparison) => {
                self.detail.add(symbol(Operator::Compare(comparison)));
                if self.rolled(frame)[0].has_items() {
                    want = Want::Total;
                }
            }
            PoolFunction::Extreme(_) | PoolFunction::Nth => {
                self.detail.add(", ");
                want = Want::Number;
            }
            _ => self.detail.add(", "),
        }
        Ok(PlayerStep::Roll(argument, want))
    }
}

fn name(function: PoolFunction) -> &'static str {
    match function {
        PoolFunction::Count | PoolFunction::CountIf(_) => "count",
        PoolFunction::Extreme(End::High) => "highest",
        PoolFunction::Extreme(End::Low) => "lowest",
        PoolFunction::Peak(End::High) => "max",
        PoolFunction::Peak(End::Low) => "min",
        PoolFunction::Same => "same",
        PoolFunction::Among => "in",
        PoolFunction::Nth => "nth",
        PoolFunction::Unique => "unique",
        PoolFunction::Sets => "sets",
        PoolFunction::Straight => "straight",
        PoolFunction::Without => "without",
        PoolFunction::Common => "common",
        PoolFunction::Beats => "beats",
    }
}
