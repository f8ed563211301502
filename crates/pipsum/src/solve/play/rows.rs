//! Going through the outcomes of a roll, and the options of a choice.

use std::ops::Range;

use super::code::{Action, Register};
use super::decisions::Purpose;
use super::machine::{Halt, Machine, Run, Stage};
use super::words::{JUST_ROLLED, Row, Value, Word};
use crate::context::Cost;
use crate::error::Result;
use crate::model::Operator;
use crate::number::{Mass, Total};
use crate::quantity::{Engine, Part, Quantity, arithmetic, cut, linear};
use crate::solve::counted::CountedRecord;
use crate::solve::{Spread, pieces, spread};

impl Machine<'_, '_> {
    /// Goes on from `next` with each outcome of the roll in the register `to`.
    ///
    /// A wide or endless roll starts as one piece, which is cut only as finely as the rule needs.
    #[inline(always)]
    pub(super) fn roll(&mut self, roll: Word, to: Register, next: usize) -> Result<()> {
        let mut rows = self.words().list(roll, false);
        if rows.is_empty() {
            rows = self.list_outcomes(roll, false)?;
        }
        for place in rows {
            let row = self.words().rows[place as usize];
            if self.words().has_pieces
                && let Some(whole) = self.words().other(row.word).and_then(Value::piece).cloned()
            {
                let before = self.whole_pieces;
                self.piece(row, &whole, to, next)?;
                // Other states will need every total too.
                if self.whole_pieces == before && whole.is_finite() {
                    self.list_outcomes(roll, true)?;
                }
                continue;
            }
            self.set(to, row.word);
            let stage = self.stage_of(row)?;
            self.run_or_leave(next, stage)?;
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn list_outcomes(&mut self, roll: Word, singly: bool) -> Result<Range<u32>> {
        let Value::Roll(spread) = self.words().value(roll) else { unreachable!("it is rolled") };
        if let Some(records) = spread.counted().filter(|_| !singly) {
            let row = |(mass, it): &(Mass, CountedRecord)| {
                (mass.clone(), Value::Counted(Box::new(CountedRecord::clone(it)), JUST_ROLLED))
            };
            let rows = self.words().add_rows(records.iter().map(row))?;
            self.words().set_list(roll, false, rows.clone());
            return Ok(rows);
        }
        let cases = match &spread {
            Spread::Rolled(whole) if !singly && !pieces::is_few(self.solver.engine, whole) => {
                [(Mass::ONE, spread)].into()
            }
            _ => spread::cases(self.solver, &spread)?,
        };
        self.solver.meter.tick(100 * cases.len() as u64)?;
        let rows = self.words().add_rows(cases.iter().map(|(mass, case)| {
            let piece = case.as_number().map(|it| Value::Piece(it, JUST_ROLLED));
            (mass.clone(), piece.unwrap_or_else(|| Value::Roll(case.clone())))
        }))?;
        self.words().set_list(roll, false, rows.clone());
        Ok(rows)
    }

    #[inline(never)]
    fn piece(&mut self, row: Row, whole: &Quantity, to: Register, next: usize) -> Result<()> {
        let mut pending = vec![row];
        while let Some(row) = pending.pop() {
            let (before, stage) = (self.moves.len(), self.stage_of(row)?);
            self.set(to, row.word);
            self.solver.meter.tick(100)?;
            if !self.words().is_piece(row.word) {
                self.run_or_leave(next, stage)?;
                continue;
            }
            self.may_cut = true;
            let result = self.run(next, stage);
            self.may_cut = false;
            match result {
                Ok(()) => self.whole_pieces += 1,
                Err(Halt::Failed(error)) => return Err(error),
                Err(Halt::Undecided) => {
                    self.moves.truncate(before);
                    let parts = self.parts_of(row, whole, next - 1)?;
                    if parts.is_empty() {
                        let chance = self.words().masses.list[row.mass as usize].to_float();
                        self.doubt = self.doubt.max(chance);
                        self.assumptions.iter_mut().for_each(|it| it.doubt += chance);
                        self.run_or_leave(next, stage)?;
                    }
                    let rows = &self.solver.tables.words.rows;
                    pending.extend(rows[parts.start as usize..parts.end as usize].iter().rev());
                }
            }
        }
        Ok(())
    }

    /// The smaller pieces of a piece that was rolled at this place in the code. One that lies out of
    /// reach has none.
    fn parts_of(&mut self, row: Row, whole: &Quantity, place: usize) -> Result<Range<u32>> {
        let Action::Roll(entry) = self.plan.code[place].action else {
            unreachable!("it is rolled")
        };
        let (value, engine) = (self.words().value(row.word), self.solver.engine);
        let piece = value.piece().expect("it is a piece");
        let may_merge = matches!(value, Value::Piece(..))
            && !piece.is_finite()
            && piece.unit() == Some(1)
            && self.solver.decisions.purpose() == Purpose::Play;
        let period = self.plan.entries[entry as usize].read.period_in(piece.range());
        let period = period.filter(|_| may_merge);
        let key = (row.word, row.mass, period.map(|_| entry));
        if let Some(known) = self.solver.tables.cuts.get(&key) {
            return Ok(known.clone());
        }
        let parts = match period.map(|it| by_remainder(piece, it, engine)).transpose()?.flatten() {
            Some(parts) => parts,
            None => pieces::divided(engine, piece, whole, None)?.unwrap_or_default(),
        };
        let chance = self.words().masses.list[row.mass as usize].clone();
        let parts = parts
            .into_iter()
            .map(|(share, it)| (share.times(&chance), value.with_piece(it, JUST_ROLLED)));
        let rows = self.words().add_rows(parts)?;
        self.solver.tables.cuts.insert(key, rows.clone());
        Ok(rows)
    }

    /// Goes on from `next` with each different item of the pool, or each subset, in the register `to`.
    pub(super) fn pick(&mut self, pool: Word, subsets: bool, to: Register, next: usize) -> Run {
        let rows = self.picks_of(pool, subsets)?;
        self.solver.meter.tick(10 * rows.len() as u64)?;
        for place in rows {
            let word = self.words().rows[place as usize].word;
            self.set(to, word);
            self.picks.iter_mut().for_each(|(picked, _)| picked.push(word));
            self.run(next, Stage::Choosing)?;
            self.picks.iter_mut().for_each(|(picked, _)| _ = picked.pop());
        }
        Ok(())
    }

    #[inline]
    pub(super) fn picks_of(&mut self, pool: Word, subsets: bool) -> Run<Range<u32>> {
        let rows = if pool & 1 == 1 { self.words().list(pool, subsets) } else { 0..0 };
        if rows.is_empty() || !matches!(self.words().other(pool), Some(Value::Known(_))) {
            return self.list_picks(pool, subsets);
        }
        Ok(rows)
    }

    #[inline(never)]
    fn list_picks(&mut self, pool: Word, subsets: bool) -> Run<Range<u32>> {
        self.certain(pool)?;
        let source = self.words().datum(pool).ok_or(Halt::Undecided)?;
        let items = source.items()?;
        let picks = if subsets {
            let (count, bytes) = (items.subset_count(), 200.0 + 32.0 * items.runs().len() as f64);
            self.solver.engine.ctx.admit(Cost::new(1e3 * count, bytes * count))?;
            self.words().subsets(&items)?
        } else {
            source.picks()?.into_iter().map(|it| self.words().known(it)).collect::<Result<_>>()?
        };
        self.solver.meter.tick(100 * picks.len() as u64)?;
        let rows = self.words().add_picks(picks)?;
        self.words().set_list(pool, subsets, rows.clone());
        Ok(rows)
    }
}

/// One total from `first` on for each remainder of an endless piece, if their chances can be found.
fn by_remainder(
    piece: &Quantity,
    (period, first): (i64, i64),
    engine: Engine,
) -> Result<Option<Vec<Part>>> {
    let past = linear::affine(engine, piece.clone(), Total::ONE, (-first).into())?;
    let remainder = arithmetic::operate(engine, Operator::Modulo, past, period.into())?;
    let total = linear::affine(engine, remainder, Total::ONE, first.into())?;
    total.is_finite().then(|| cut::into_totals(engine, &total)).transpose()
}
