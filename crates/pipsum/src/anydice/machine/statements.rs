//! The statements that stand outside functions: `output`, `set` and `function`.

use super::{Fault, Machine, read};
use crate::anydice::code::{LabelPart, Register, Setting};
use crate::anydice::dice::{Calculator, DicePool};
use crate::anydice::value::Value;
use crate::anydice::{ProgramOutput, operators};
use crate::context::Precision;
use crate::error::{Error, Result};
use crate::sum::{DiceGroup, Shape};
use crate::table::{Distribution, Table};

/// What an output holds beside its label and its rows, which are counted elsewhere.
const OUTPUT_BYTES: u64 = 500;

/// A label is not worth building a longer table for.
const MAX_DESCRIBED_ROWS: u64 = 1 << 16;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::anydice) struct Settings {
    pub(super) highest_first: bool,
    pub(in crate::anydice) explode_depth: u64,
    pub(in crate::anydice) function_depth: u64,
}

impl Settings {
    pub(in crate::anydice) const DEFAULT: Self =
        Self { highest_first: true, explode_depth: 2, function_depth: 10 };
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn output(
        &mut self,
        value: Register,
        label: Option<&[LabelPart]>,
    ) -> Result<(), Fault> {
        let die = match read(&self.registers, value)? {
            Value::Sequence(faces) => self.calculator.with_faces(faces.items())?,
            value => operators::total(value)?,
        };
        let mut text = match label {
            Some(_) => String::new(),
            None => format!("output {}", self.outputs.len() + 1),
        };
        for part in label.unwrap_or_default() {
            match *part {
                LabelPart::Text(ref part) => text += part,
                LabelPart::Variable(register) => {
                    text += &describe(read(&self.registers, register)?, &mut self.calculator)?
                }
            }
        }
        let mut table = die.map_or(Ok(Table::empty()), |die| self.calculator.final_table(&die))?;
        if self.calculator.precision == Precision::Float {
            table = table.to_float(self.calculator.ctx)?;
        }
        // Outputs may share their counts, but each has to be printed, and may list its own totals.
        self.memory.grow(OUTPUT_BYTES + text.len() as u64 + 8 * table.len() as u64)?;
        self.calculator.spend(200 + text.len() as u64)?;
        let distribution = Distribution { is_cut_short: self.marks.is_marked, ..table.into() };
        self.outputs.push(ProgramOutput { label: text, distribution });
        Ok(())
    }

    #[inline(never)]
    pub(super) fn apply(&mut self, setting: &Setting) -> Result<(), Fault> {
        let before = self.settings;
        match *setting {
            Setting::HighestFirst(order) => self.settings.highest_first = order,
            Setting::ExplodeDepth(depth) => {
                self.settings.explode_depth = self.depth_setting(depth)?
            }
            Setting::FunctionDepth(depth) => {
                self.settings.function_depth = self.depth_setting(depth)?
            }
            Setting::Invalid(ref fault) => {
                return Err(Error::input(&fault.0).with_help(fault.1).into());
            }
        }
        if self.settings != before {
            self.memo.forget();
        }
        Ok(())
    }

    fn depth_setting(&self, register: Register) -> Result<u64, Fault> {
        let found = match *read(&self.registers, register)? {
            Value::Number(depth @ 1..) => return Ok(depth as u64),
            Value::Number(depth) => depth.to_string(),
            ref other => other.type_name().to_owned(),
        };
        Err(Error::input(format!("a depth must be a number from 1 up, but this is {found}")).into())
    }

    #[inline(never)]
    pub(super) fn define(&mut self, function: usize) {
        let name = self.function(function).name;
        if self.bindings[name].replace(function) != Some(function) {
            self.scopes.forget();
            self.memo.forget();
        }
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let explode = self.cuts.explode.map(|depth| {
            format!(
                "[explode] was cut short at a depth of {depth}; to go further, write: \
                 set \"explode depth\" to {}",
                depth.saturating_mul(2).max(10)
            )
        });
        let function = self.cuts.function.map(|(name, depth)| {
            format!(
                "[{}] was cut short at the maximum function depth of {depth}, where a call gives \
                 the empty die; to go further, write: set \"maximum function depth\" to {}",
                self.program.names[name],
                depth.saturating_mul(2)
            )
        });
        let tiny = self.calculator.lost_digits.then(|| {
            "some chances fell below 1e-1000000000000: those totals are possible, but the digits \
             of their chances cannot be trusted"
                .to_owned()
        });
        let silent =
            self.outputs.is_empty().then(|| "the program ran no `output` statement".to_owned());
        [explode, function, tiny, silent].into_iter().flatten().collect()
    }
}

/// A value as it appears in a label.
fn describe(value: &Value, calculator: &mut Calculator) -> Result<String> {
    Ok(match value {
        Value::Number(number) => number.to_string(),
        Value::Dice(dice) if dice.count() > 1 => {
            format!("{}d{}", dice.count(), faces(dice, calculator)?)
        }
        Value::Dice(dice) => format!("d{}", faces(dice, calculator)?),
        _ => "{?}".to_owned(),
    })
}

fn faces(dice: &DicePool, calculator: &mut Calculator) -> Result<String> {
    let Some(die) = dice.die() else { return Ok("{}".to_owned()) };
    let is_even_range = match die.groups() {
        [] => true,
        [DiceGroup { count: 1, die }] if matches!(die.shape, Shape::Uniform(_)) => die.step == 1,
        // Dice of different steps can add up to an even range, as in `d{0,2} + d2`.
        groups
            if groups.iter().all(|group| group.count == 1)
                && die.row_bound() <= MAX_DESCRIBED_ROWS =>
        {
            let table = calculator.table(die)?;
            let chance = table.chances();
            let is_even = |at| (chance(at) / chance(0)).ln().abs() < 1e-12;
            table.len() as u64 == die.max().abs_diff(die.min()).wrapping_add(1)
                && (0..table.len()).all(is_even)
        }
        _ => false,
    };
    Ok(match (is_even_range, die.min(), die.max()) {
        (true, 1, sides) => sides.to_string(),
        (true, low, high) => format!("{{{low}..{high}}}"),
        _ => "{?}".to_owned(),
    })
}
