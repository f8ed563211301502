//! Building sequences from their literals, and looping over them.

use super::{Fault, Machine, read};
use crate::anydice::code::{LoopCode, Register};
use crate::anydice::operators;
use crate::anydice::sequence::Sequence;
use crate::anydice::syntax::tree::SequenceItem;
use crate::anydice::value::Value;
use crate::error::{Error, Result};

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn sequence(
        &mut self,
        to: Register,
        items: &[SequenceItem<Register>],
    ) -> Result<(), Fault> {
        let mut uses_of_old = 0;
        for &register in items.iter().flat_map(SequenceItem::parts) {
            read(&self.registers, register)?;
            uses_of_old += usize::from(register == to);
        }
        // `S: {S, X}` appends in place, or a loop that grows a sequence would take quadratic time.
        let appends = uses_of_old == 1
            && matches!(items[0], SequenceItem { first, last: None, repeats: None } if first == to)
            && self.registers[to as usize].is_unshared_sequence();
        let mut target = match appends || uses_of_old == 0 {
            true => std::mem::take(&mut self.registers[to as usize]),
            false => Value::Unset,
        };
        target.rewrite(|sequence| {
            if appends {
                sequence.stop_watching()
            } else {
                sequence.reset(None)
            }
            for item in &items[usize::from(appends)..] {
                match (item, &self.registers[item.first as usize]) {
                    (SequenceItem { last: None, repeats: None, .. }, &Value::Number(number)) => {
                        sequence.append(&[number], self.calculator.ctx)?;
                    }
                    _ => self.append(sequence, item)?,
                }
            }
            self.calculator.spend(15 + 4 * items.len() as u64)
        })?;
        self.registers[to as usize] = target;
        Ok(())
    }

    fn append(&mut self, sequence: &mut Sequence, item: &SequenceItem<Register>) -> Result<()> {
        let (ctx, start) = (self.calculator.ctx, sequence.len());
        let mut number = |register: Register| {
            let value = &self.registers[register as usize];
            self.calculator.work += value.length();
            operators::number(value)
        };
        let times = item.repeats.map_or(Ok(1), &mut number)?;
        let range = item
            .last
            .map(|last| Ok::<_, Error>((number(item.first)?, number(last)?)))
            .transpose()?;
        match (range, &self.registers[item.first as usize]) {
            _ if times <= 0 => return Ok(()),
            (Some((first, last)), _) if first > last => {}
            (Some((first, last)), _) => {
                sequence.extend(first..=last, last.abs_diff(first).saturating_add(1), ctx)?;
            }
            (_, Value::Dice(dice)) => {
                if let Some(total) = dice.total()? {
                    let table = self.calculator.table(&total)?;
                    let totals = table.possible().map(|position| table.total(position));
                    sequence.extend(totals, table.possible().count() as u64, ctx)?;
                }
            }
            (_, value) => {
                sequence.append(operators::elements(value)?, ctx)?;
            }
        }
        if times > 1 {
            sequence.repeat_from(start, times as u64, ctx)?;
        }
        self.calculator.spend(8 + (sequence.len() - start) as u64)
    }

    #[inline(never)]
    pub(super) fn enter_sequence(&mut self, over: Register, state: LoopCode) -> Result<(), Fault> {
        let value = read(&self.registers, over)?;
        if !matches!(value, Value::Sequence(_)) {
            let help = match value {
                Value::Dice(_) => "put the dice in braces to loop over their possible totals",
                _ => "a range such as `{1..5}` is a sequence",
            };
            let message = format!("`loop` needs a sequence, but this is {}", value.type_name());
            return Err(Error::input(message).with_help(help).into());
        }
        self.registers[state.bound as usize] = value.clone();
        self.set(state.cursor, 0);
        Ok(())
    }
}
