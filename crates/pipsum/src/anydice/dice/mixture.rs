//! Choosing among numbers and dice by weight.
//!
//! Dice that all the choices share are set aside and added back as a description, and choices
//! that differ only by a constant share one table.

use dashu_base::BitTest;
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::tables::{canonical, count_in, without};
use super::{Calculator, product_cost};
use crate::context::Cost;
use crate::error::{Error, Result};
use crate::number::{Float, Weight, widen_to_multiple};
use crate::sum::{DiceGroup, Sum};
use crate::table::{Cover, Mixer, Table};

/// From this many constants on, a convolution beats adding shifted copies of the table.
const CONVOLVE_FROM: usize = 4;

/// One sum of dice, and the weight of each constant that is added to it.
struct Family<W> {
    dice: Sum,
    constants: Vec<(i64, W)>,
}

impl Calculator<'_> {
    /// The weights need not add up to anything in particular, but there must be at least one.
    pub(crate) fn mix<W: Weight>(
        &mut self,
        numbers: Vec<(i64, W)>,
        dice: Vec<(Sum, W)>,
    ) -> Result<Sum> {
        let whole =
            W::total(numbers.iter().map(|part| &part.1).chain(dice.iter().map(|part| &part.1)));
        if dice.is_empty() {
            return self.die(&Table::from_rows(numbers, whole, self.ctx)?);
        }
        let shared = if numbers.is_empty() && self.tuning.symbolic_sums {
            self.shared_groups(&dice)?
        } else {
            Vec::new()
        };
        let families = self.families(numbers, dice, &shared)?;
        let table = match self.common_denominator(&families, &whole)? {
            Some(common) => self.blend(&families, &whole, common),
            None => self.blend(&families, &whole, Float::ONE),
        }?;
        let mixed = self.die(&table)?;
        Sum::from_groups(mixed.min(), shared.into_iter().chain(mixed.groups().iter().cloned()))
    }

    fn shared_groups<W>(&mut self, dice: &[(Sum, W)]) -> Result<Vec<DiceGroup>> {
        let mut shared = dice[0].0.groups().to_vec();
        for (sum, _) in &dice[1..] {
            self.spend(20 * (shared.len() * sum.groups().len()) as u64)?;
            shared.retain_mut(|group| {
                group.count = group.count.min(count_in(sum.groups(), group));
                group.count > 0
            });
        }
        Ok(shared)
    }

    fn families<W>(
        &mut self,
        numbers: Vec<(i64, W)>,
        dice: Vec<(Sum, W)>,
        shared: &[DiceGroup],
    ) -> Result<Vec<Family<W>>> {
        let mut families = vec![Family { dice: Sum::default(), constants: numbers }];
        let mut places = FxHashMap::from_iter([(Sum::default(), 0)]);
        for (sum, weight) in dice {
            self.spend(100 + 100 * sum.groups().len() as u64)?;
            let (constant, rest) = match canonical(without(sum.groups(), shared)) {
                Ok(rest) => (sum.min(), rest),
                // Too wide to start at 0.
                Err(_) => (0, Sum::from_groups(sum.min(), without(sum.groups(), shared))?),
            };
            let place = *places.entry(rest).or_insert_with_key(|dice| {
                families.push(Family { dice: dice.clone(), constants: Vec::new() });
                families.len() - 1
            });
            families[place].constants.push((constant, weight));
        }
        families.retain(|family| !family.constants.is_empty());
        Ok(families)
    }

    /// The least multiple of all the dice's denominators, if the mixture is to be exact.
    fn common_denominator<W: Weight>(
        &mut self,
        families: &[Family<W>],
        whole: &W,
    ) -> Result<Option<UBig>> {
        let Some(whole) = whole.as_big() else { return Ok(None) };
        let rows: f64 = families.iter().map(|family| family.dice.row_bound() as f64).sum();
        let mut common = UBig::ONE;
        for Family { dice, .. } in families {
            if !self.is_affordable(dice) {
                return Ok(None);
            }
            let bits = dice.bits() + common.bit_len() as f64;
            self.ctx.admit(Cost::new(20.0 * product_cost(bits), bits / 4.0))?;
            self.spend(4 * product_cost(bits) as u64)?;
            let mut denominator = UBig::ONE;
            for group in dice.groups() {
                let Some(each) = group.die.shape.denominator() else { return Ok(None) };
                denominator *= each.power(group.count);
            }
            widen_to_multiple(&mut common, &denominator);
            if !self.affords_products((common.bit_len() + whole.bit_len()) as f64, rows) {
                return Ok(None);
            }
        }
        Ok(Some(common))
    }

    /// Adds up the weighted tables over the denominator `whole · common`, one table at a time.
    fn blend<W: Weight, V: Weight>(
        &mut self,
        families: &[Family<W>],
        whole: &W,
        common: V,
    ) -> Result<Table> {
        let whole: V = whole.cast();
        let denominator = whole.times(&common);
        let mut cover = Cover::default();
        for Family { dice, constants } in families {
            let (step, rows) =
                (if dice.groups().is_empty() { 0 } else { dice.step() }, dice.row_bound());
            for (constant, _) in constants {
                let ends = dice.min().checked_add(*constant).zip(dice.max().checked_add(*constant));
                cover.include(ends.ok_or_else(Error::overflow)?, step, rows);
            }
        }
        let mut mixer = Mixer::new(denominator.clone(), cover, self.ctx)?;
        for Family { dice, constants } in families {
            let mut table = self.table(dice)?;
            let mut constants: Vec<_> =
                constants.iter().map(|(at, w)| (*at, w.cast::<V>())).collect();
            let mut out_of = &common;
            if constants.len().min(table.len()) >= CONVOLVE_FROM {
                let spread = Table::from_rows(constants, whole.clone(), self.ctx)?;
                table = self.add(&table, &spread, V::EXACT)?;
                (constants, out_of) = (vec![(0, V::one())], &denominator);
            }
            for (constant, weight) in constants {
                self.note_work(table.len() as u64 * (20 + weight.words() * table.words()));
                mixer.add(&table, constant, &weight.times(out_of))?;
            }
        }
        mixer.finish()
    }
}
