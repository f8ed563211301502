//! The chance on each line of a table: of that total, of at least it, or of at most it.

use dashu_base::UnsignedAbs;
use dashu_int::UBig;

use super::lines::ShownLine;
use super::rounding::ShownChance;
use crate::ask::request::{ReportedTable, View};
use crate::number::{Chance, Float, FloatSum, limbs};

/// At-least sums restart from a stored figure this often, since floats cannot be subtracted.
const CHECKPOINT: usize = 32;

/// Reads one table's chances off rising lines.
pub(crate) struct RunningChances<'a> {
    reported: &'a ReportedTable,
    view: View,
    next: usize,
    passed: FloatSum,
    /// For the at-least view: the chance from every `CHECKPOINT`th position on.
    tails: Vec<Float>,
    /// If exact figures are wanted: the count of the rows passed, and of all rows.
    counts: Option<(UBig, UBig)>,
}

impl<'a> RunningChances<'a> {
    pub(crate) fn new(reported: &'a ReportedTable, view: View, exact: bool) -> Self {
        let table = &reported.rows.table;
        let mut tails = Vec::new();
        if view == View::AtLeast {
            let (chance, mut tail) = (table.chances(), FloatSum::default());
            tails = vec![Float::ZERO; table.len() / CHECKPOINT + 2];
            for at in (0..table.len()).rev() {
                tail.add(chance(at));
                tails[at / CHECKPOINT] = tail.value();
            }
        }
        let counts = (exact && reported.rows.is_exact())
            .then(|| (UBig::ZERO, count(reported, 0..table.len())));
        Self { reported, view, next: 0, passed: FloatSum::default(), tails, counts }
    }

    /// The chance that the view shows on the next line; `None` if the table stops short of it.
    pub(crate) fn read(&mut self, line: ShownLine) -> Option<ShownChance> {
        let (reported, table) = (self.reported, &self.reported.rows.table);
        let start = self.next;
        while self.next < table.len() && line.reaches(reported.span(self.next).1) {
            self.next += 1;
        }
        let (own, chance) = (start..self.next, table.chances());
        let here: Float = own.clone().map(chance).sum();
        self.passed.add(here);
        let [below, above] = [&reported.below, &reported.above]
            .map(|side| side.as_ref().filter(|c| !c.value().is_zero()));
        let is_unlisted =
            (start == table.len() && above.is_some()) || (self.next == 0 && below.is_some());
        let takes_all = match self.view {
            View::Exactly => false,
            View::AtLeast => line.from.is_none(),
            View::AtMost => line.to.is_none(),
        };
        if takes_all {
            let whole = table.denominator().filter(|_| self.counts.is_some());
            if let Some((passed, _)) = &mut self.counts {
                *passed += count(reported, own);
            }
            return Some(ShownChance {
                value: Float::ONE,
                ratio: whole.map(|whole| (whole.clone(), whole.clone())),
                is_certain: true,
            });
        }
        if is_unlisted && !reported.is_window {
            return None;
        }
        let (value, outside, is_all) = match self.view {
            View::Exactly => {
                let tail =
                    if line.from.is_none() { below } else { above.filter(|_| line.to.is_none()) };
                (
                    here,
                    tail,
                    own.len() == table.len() && below.or(above).is_none() && !reported.is_window,
                )
            }
            View::AtMost => {
                (self.passed.value(), below, self.next == table.len() && above.is_none())
            }
            View::AtLeast => {
                let checkpoint = start / CHECKPOINT + 1;
                let near: Float =
                    (start..(checkpoint * CHECKPOINT).min(table.len())).map(chance).sum();
                (near + self.tails[checkpoint], above, start == 0 && below.is_none())
            }
        };
        let ratio =
            self.counts.as_mut().zip(table.denominator()).and_then(|((passed, all), whole)| {
                let here = count(reported, own);
                *passed += &here;
                let ways = match self.view {
                    View::Exactly => here,
                    View::AtMost => passed.clone(),
                    View::AtLeast => &*all - &*passed + here,
                };
                let Some(outside) = outside else { return Some((ways, whole.clone())) };
                let (more, of) = outside.fraction()?.parts();
                Some(match whole % of == UBig::ZERO {
                    true => (ways + more.unsigned_abs() * (whole / of), whole.clone()),
                    false => (ways * of + more.unsigned_abs() * whole, whole * of),
                })
            });
        let value = (value + outside.map_or(Float::ZERO, Chance::value)).min(Float::ONE);
        Some(ShownChance { value, ratio, is_certain: is_all && !table.is_empty() })
    }
}

fn count(reported: &ReportedTable, positions: std::ops::Range<usize>) -> UBig {
    positions.map(|at| limbs::to_big(reported.rows.table.count(at))).sum()
}
