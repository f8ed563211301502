//! Everything that is computed from tables.

use dashu_int::UBig;

use super::{Calculator, product_cost};
use crate::anydice::sequence::occurrences;
use crate::anydice::syntax::tree::NumericOperator;
use crate::context::Cost;
use crate::error::{Error, Result};
use crate::model::{Comparison, End};
use crate::number::{Float, Weight};
use crate::pool::{Ranks, RolledCount};
use crate::sum::Sum;
use crate::table::{Table, Tally};

#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Arithmetic(NumericOperator, Sum, Sum),
    Compare(Comparison, Sum, Sum),
    Extreme(End, Sum, Sum),
    Absolute(Sum),
    /// Roll `count`, then add up that many of `die`.
    Repeat {
        count: Sum,
        die: Sum,
    },
    Explode {
        die: Sum,
        depth: u64,
    },
    /// How often the face rolled occurs in a rising list.
    Occurrences(Sum, Vec<i64>),
    /// The die with these faces, of which there is at least one.
    Faces(Vec<i64>),
    Ranks(Vec<(u64, Sum)>, Ranks),
}

/// Longer lists of faces are not worth copying to look up.
const MAX_REMEMBERED_FACES: usize = 1024;

/// For fewer counts, a table for each is as quick, and is likely to be remembered.
const MANY_COUNTS: f64 = 16.0;

impl Operation {
    /// The memory that its lists take.
    pub(super) fn bytes(&self) -> u64 {
        match self {
            Self::Occurrences(_, list) | Self::Faces(list) => size_of_val(&list[..]) as u64,
            Self::Ranks(_, ranks) => size_of_val(ranks.runs()) as u64,
            _ => 0,
        }
    }
}

impl Calculator<'_> {
    pub(super) fn compute(&mut self, operation: &Operation) -> Result<Sum> {
        let ctx = self.ctx;
        let table = match operation {
            Operation::Arithmetic(NumericOperator::Multiply, left, right)
                if self.tuning.formulas =>
            {
                self.product(left, right)
            }
            &Operation::Arithmetic(operator, ref left, ref right) => {
                self.pairs(left, right, |a, b| {
                    operator.apply(a, b).ok_or_else(|| operator.failure(a))
                })
            }
            Operation::Compare(test, left, right) => self.chance_that(*test, left, right),
            Operation::Extreme(end, left, right) => self.extreme(*end, left, right),
            Operation::Absolute(die) => {
                self.table(die)?.map(ctx, |face| face.checked_abs().ok_or_else(Error::overflow))
            }
            Operation::Repeat { count, die } => return self.repeat(count, die),
            Operation::Explode { die, depth } => return self.explode(die, *depth),
            Operation::Occurrences(die, list) => {
                self.table(die)?.map(ctx, |face| Ok(occurrences(list, face)))
            }
            Operation::Faces(faces) => self.list(faces),
            Operation::Ranks(pools, ranks) => self.rank_table(pools, ranks),
        }?;
        self.die(&table)
    }

    /// The table of `f` over every pair of outcomes.
    pub(super) fn pairs(
        &mut self,
        left: &Sum,
        right: &Sum,
        f: impl Fn(i64, i64) -> Result<i64>,
    ) -> Result<Table> {
        let [left, right] = self.tables_to_pair(left, right)?;
        let table = left.combine(&right, self.ctx, f)?;
        self.note_work(10 * left.len() as u64 * right.len() as u64);
        Ok(table)
    }

    /// Both tables, in floats if their pairs are too many to weigh exactly.
    fn tables_to_pair(&mut self, left: &Sum, right: &Sum) -> Result<[Table; 2]> {
        let (left, right) = (self.table(left)?, self.table(right)?);
        if self.affords_products(left.bits() + right.bits(), left.len() as f64 * right.len() as f64)
        {
            return Ok([left, right]);
        }
        Ok([left.to_float(self.ctx)?, right.to_float(self.ctx)?])
    }

    fn product(&mut self, left: &Sum, right: &Sum) -> Result<Table> {
        let [left, right] = self.tables_to_pair(left, right)?;
        self.note_work(10 * left.len() as u64 * right.len() as u64);
        left.product(&right, self.ctx)
    }

    /// The die with the given faces; `None` is the empty die.
    pub(crate) fn with_faces(&mut self, faces: &[i64]) -> Result<Option<Sum>> {
        match faces.len() {
            0 => Ok(None),
            1..=MAX_REMEMBERED_FACES => self.evaluate(Operation::Faces(faces.to_vec())).map(Some),
            _ => self.list(faces).and_then(|table| self.die(&table)).map(Some),
        }
    }

    fn list(&mut self, faces: &[i64]) -> Result<Table> {
        let mut tally = Tally::new(self.ctx)?;
        for run in faces.chunk_by(|a, b| a == b) {
            self.spend(20 + run.len() as u64)?;
            tally.add(run[0], &UBig::from(run.len()))?;
        }
        tally.into_table(UBig::from(faces.len()))
    }

    fn repeat(&mut self, count: &Sum, die: &Sum) -> Result<Sum> {
        let counts = self.table(count)?;
        if self.tuning.horner
            && count.min() >= 0
            && let Some(sum) = self.by_horner(&counts, die)?
        {
            return Ok(sum);
        }
        if counts.is_exact() {
            self.repeat_as::<UBig>(&counts, die)
        } else {
            self.repeat_as::<Float>(&counts, die)
        }
    }

    /// The dice that every count rolls stay a description.
    fn by_horner(&mut self, counts: &Table, die: &Sum) -> Result<Option<Sum>> {
        if (counts.len() as f64) < self.tuning.long_from * MANY_COUNTS || die.groups().is_empty() {
            return Ok(None);
        }
        let (least, extra) = (counts.total(0), counts.shifted(-counts.total(0))?);
        let most = extra.total(extra.len() - 1) as u64;
        let (longest, faces) = (die.clone().repeated(most)?, self.table(die)?);
        let Some(rolled) = RolledCount::new(&extra, &faces, None) else { return Ok(None) };
        let rows = extra.len() as f64 * longest.row_bound() as f64 / 2.0;
        let exact =
            rolled.can_be_exact() && self.affords_products(extra.bits() + longest.bits(), rows);
        self.note_work((rolled.cost(exact).seconds * 1e9).min(1e12) as u64);
        let sum = self.die(&rolled.table(exact, self.ctx)?)?;
        sum.plus(&die.clone().repeated(least as u64)?).map(Some)
    }

    fn repeat_as<W: Weight>(&mut self, counts: &Table, die: &Sum) -> Result<Sum> {
        let each = 200 + 100 * die.groups().len() as u64 + 8 * counts.words();
        let _memory = self.ctx.reserve(counts.len() as u64 * each)?;
        let mut parts = Vec::new();
        for (count, weight) in counts.rows::<W>()? {
            self.spend(each / 4)?;
            parts.push((die.scaled(count.signum())?.repeated(count.unsigned_abs())?, weight));
        }
        self.mix(Vec::new(), parts)
    }

    fn explode(&mut self, die: &Sum, depth: u64) -> Result<Sum> {
        if die.groups().is_empty() {
            return die.clone().repeated(depth + 1);
        }
        let (faces, rolls) = (self.table(die)?, depth as f64 + 1.0);
        let (bits, products) = (faces.bits() * rolls, faces.len() as f64 * rolls);
        let exact = self.affords_products(bits, products);
        let width = if exact { bits } else { 64.0 };
        let rows = if die.max() == 0 { faces.len() as f64 } else { rolls };
        let nanoseconds = products * product_cost(width).min(40.0 + width / 8.0);
        self.ctx.admit(Cost::new(nanoseconds, rows * (100.0 + width / 8.0)))?;
        let table = if exact {
            self.explode_as::<UBig>(&faces, depth)?
        } else {
            self.explode_as::<Float>(&faces, depth)?
        };
        self.die(&table)
    }

    /// With `t` of `D` ways to roll the top face, `k` explosions and then a face with `w` ways
    /// happen in `t^k · w · D^(depth−k)` of `D^(depth+1)` ways.
    fn explode_as<W: Weight>(&mut self, faces: &Table, depth: u64) -> Result<Table> {
        let (mut rows, whole) = (faces.rows::<W>()?, faces.whole::<W>()?);
        let (top, top_weight) = rows.next_back().unwrap_or_default();
        let mut ways = whole.power(depth);
        let (denominator, mut tally) = (ways.times(&whole), Tally::new(self.ctx)?);
        for explosions in 0..=depth {
            for (face, weight) in faces.rows::<W>()? {
                self.spend(30 + 2 * ways.words() * weight.words())?;
                if face != top || explosions == depth {
                    let total = i128::from(top) * i128::from(explosions) + i128::from(face);
                    let total = total.try_into().map_err(|_| Error::overflow())?;
                    tally.add(total, &ways.times(&weight))?;
                }
            }
            if explosions < depth {
                ways = ways.over(&whole).times(&top_weight);
            }
        }
        tally.into_table(denominator)
    }
}
