//! Values while a tape is traced, and arithmetic on them.

use std::rc::Rc;

use super::scalars::{self, Cell, Operation, Slots};
use super::trace::{Snag, Trace, Tracer};
use crate::model::{Datum, FieldId, Function, Operator};
use crate::solve::Spread;
use crate::solve::play::code::Calculation;
use crate::solve::play::words::{self, Value, Word};

/// All but the first depend on what is carried.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Traced {
    Known(Word),
    Number(Cell),
    /// Each item that it may hold, rising, with its count.
    Pool(Rc<[(Datum, Cell)]>),
    List(Rc<[Traced]>),
    Record(Rc<[(FieldId, Traced)]>),
    /// Dice that have not fallen. If all chances are 0 or 1, it is a value that depends on a test.
    Roll(Rows),
}

/// Outcomes with their chances. `None` is a fault.
pub(super) type Rows = Rc<[(Cell, Option<Traced>)]>;

impl Traced {
    pub(super) const ZERO: Self = Self::Known(0);

    pub(super) fn as_known(&self) -> Option<Word> {
        if let Self::Known(word) = self { Some(*word) } else { None }
    }

    /// Adds the scalars in it to `cells`.
    pub(super) fn gather(&self, cells: &mut Vec<Cell>) {
        match self {
            Self::Known(_) => {}
            Self::Number(cell) => cells.push(*cell),
            Self::Pool(counts) => cells.extend(counts.iter().map(|count| count.1)),
            Self::List(items) => items.iter().for_each(|item| item.gather(cells)),
            Self::Record(fields) => fields.iter().for_each(|field| field.1.gather(cells)),
            Self::Roll(rows) => {
                cells.extend(rows.iter().map(|row| row.0));
                rows.iter().flat_map(|row| &row.1).for_each(|outcome| outcome.gather(cells));
            }
        }
    }
}

/// A fault as an outcome, since the states that are replayed may never come to it.
pub(super) fn or_fault<T>(result: Trace<T>) -> Trace<Option<T>> {
    match result {
        Err(Snag::Fault) => Ok(None),
        result => result.map(Some),
    }
}

impl Tracer<'_, '_, '_> {
    /// Blames the slots that these values come from.
    pub(super) fn unfit<'v>(
        &self,
        why: &'static str,
        values: impl IntoIterator<Item = &'v Traced>,
    ) -> Snag {
        let mut cells = Vec::new();
        values.into_iter().for_each(|value| value.gather(&mut cells));
        Snag::Unfit(
            cells.into_iter().fold(0 as Slots, |all, it| all | self.scalars.facts(it).slots),
            why,
        )
    }

    pub(super) fn known(&mut self, datum: Datum) -> Trace<Traced> {
        Ok(Traced::Known(self.machine.words().known(datum)?))
    }

    pub(super) fn datum(&self, value: &Traced) -> Option<Datum> {
        self.machine.solver.tables.words.datum(value.as_known()?)
    }

    pub(super) fn number(&self, cell: Cell) -> Traced {
        self.scalars.as_whole(cell).map_or(Traced::Number(cell), |whole| Traced::Known(2 * whole))
    }

    /// `None` unless it is a whole number.
    pub(super) fn cell(&mut self, value: &Traced) -> Option<Cell> {
        match *value {
            Traced::Number(cell) => Some(cell),
            Traced::Known(word) if word & 1 == 0 && (word as f64).abs() < scalars::LARGEST => {
                Some(self.scalars.fixed((word / 2) as f64))
            }
            _ => None,
        }
    }

    /// 1 or 0.
    pub(super) fn condition(&mut self, value: &Traced) -> Trace<Cell> {
        let fails = match value {
            Traced::Number(_) if !self.has_lanes() => {
                return Err(self.unfit("it is tested", [value]));
            }
            Traced::Number(cell) => return Ok(self.scalars.truth(*cell)),
            _ => self.calculate(Calculation::Apply(Function::Not), value, &Traced::ZERO)?,
        };
        match fails {
            Traced::Known(word) if word & 1 == 0 => Ok(Cell::from(word == 0)),
            _ => Err(self.unfit("it shapes a test", [value])),
        }
    }

    pub(super) fn is_roll(&self, value: &Traced) -> bool {
        match value.as_known().and_then(|word| self.machine.solver.tables.words.other(word)) {
            Some(Value::Roll(spread)) => !matches!(spread, Spread::Rejected(_)),
            _ => matches!(value, Traced::Roll(_)),
        }
    }

    /// The outcomes, if it is a roll.
    pub(super) fn rows(&mut self, value: &Traced) -> Trace<Option<Rows>> {
        let word = match value {
            Traced::Roll(rows) => return Ok(Some(rows.clone())),
            Traced::Known(word) if self.is_roll(value) => *word,
            _ => return Ok(None),
        };
        let (mut listed, mut rows) = (self.machine.words().list(word, false), Vec::new());
        // A wide roll may have been left in one piece.
        if listed.len() < 2 {
            listed = self.machine.list_outcomes(word, true)?;
        }
        for place in listed {
            let words = self.machine.words();
            let row = words.rows[place as usize];
            let chance = words.masses.list[row.mass as usize].to_float().to_f64();
            if words.is_piece(row.word) || chance < super::SMALLEST.sqrt() {
                return Err(Snag::Unfit(
                    0,
                    "a roll is endless, or has outcomes that are very rare",
                ));
            }
            rows.push((self.scalars.fixed(chance), Some(Traced::Known(row.word))));
        }
        self.spend(rows.len() as u64)?;
        Ok(Some(rows.into()))
    }

    /// What `then` makes of each outcome of a roll, or else of the value itself.
    pub(super) fn over(
        &mut self,
        value: &Traced,
        then: &mut dyn FnMut(&mut Self, &Traced) -> Trace<Traced>,
    ) -> Trace<Traced> {
        let Some(rows) = self.rows(value)? else { return then(self, value) };
        let mut results = Vec::with_capacity(rows.len());
        for (chance, outcome) in rows.iter() {
            let result = outcome.as_ref().map_or(Err(Snag::Fault), |it| then(self, it));
            results.push((*chance, or_fault(result)?));
        }
        self.mixed(results)
    }

    /// One roll of rows that may be rolls themselves.
    pub(super) fn mixed(&mut self, rows: Vec<(Cell, Option<Traced>)>) -> Trace<Traced> {
        let mut all = Vec::with_capacity(rows.len());
        for (chance, outcome) in rows {
            match outcome.as_ref().map(|it| self.rows(it)).transpose()?.flatten() {
                Some(inner) => all.extend(inner.iter().map(|(share, outcome)| {
                    (self.scalars.of(Operation::Multiply, chance, *share), outcome.clone())
                })),
                None => all.push((chance, outcome)),
            }
        }
        self.spend(all.len() as u64)?;
        all.retain(|row| row.0 != scalars::ZERO);
        Ok(Traced::Roll(all.into()))
    }

    /// One value for both sides of a test, if they are of one kind.
    pub(super) fn merged(
        &mut self,
        test: Cell,
        yes: &Traced,
        no: &Traced,
    ) -> Trace<Option<Traced>> {
        if yes == no {
            return Ok(Some(yes.clone()));
        } else if let (Some(yes), Some(no)) = (self.cell(yes), self.cell(no)) {
            let cell = self.scalars.either(test, yes, no);
            return Ok(Some(self.number(cell)));
        } else if let (Some(yes), Some(no)) = (self.items(yes)?, self.items(no)?) {
            let pairs = yes.iter().zip(no.iter()).map(|(yes, no)| self.merged(test, yes, no));
            let items = pairs.collect::<Trace<Option<Rc<[_]>>>>()?;
            return Ok(items.filter(|_| yes.len() == no.len()).map(Traced::List));
        }
        let (Some(yes), Some(no)) = (self.counts(yes), self.counts(no)) else { return Ok(None) };
        self.item_by_item(&yes, &no, |scalars, yes, no| scalars.either(test, yes, no)).map(Some)
    }

    /// The items, if it is a list.
    pub(super) fn items(&mut self, value: &Traced) -> Trace<Option<Rc<[Traced]>>> {
        match (value, self.datum(value)) {
            (Traced::List(items), _) => Ok(Some(items.clone())),
            (_, Some(Datum::List(items))) => {
                items.iter().map(|item| self.known(item.clone())).collect::<Trace<_>>().map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(super) fn list(&mut self, items: &[Traced]) -> Trace<Traced> {
        match items.iter().map(|item| self.datum(item)).collect() {
            Some(data) => self.known(Datum::List(data)),
            None => Ok(Traced::List(items.into())),
        }
    }

    pub(super) fn record(&mut self, fields: &[FieldId], values: &[Traced]) -> Trace<Traced> {
        if let Some(data) = values.iter().map(|it| self.datum(it)).collect::<Option<Vec<_>>>() {
            return self.known(Datum::record(fields.iter().copied().zip(data))?);
        }
        let is_simple = |value: &Traced| {
            matches!(value, Traced::Number(_))
                || matches!(self.datum(value), Some(Datum::Number(_) | Datum::Text(_)))
        };
        match values.iter().all(is_simple) {
            true => {
                Ok(Traced::Record(fields.iter().copied().zip(values.iter().cloned()).collect()))
            }
            false => Err(self.unfit("it is put into a record", values)),
        }
    }

    pub(super) fn calculate(&mut self, how: Calculation, a: &Traced, b: &Traced) -> Trace<Traced> {
        use Calculation::*;
        if let (&Traced::Known(a), &Traced::Known(b)) = (a, b) {
            let quick = words::of_whole(how, a, b);
            return Ok(Traced::Known(quick.map_or_else(|| self.machine.calculate(how, a, b), Ok)?));
        } else if self.is_roll(a) {
            return self.over(a, &mut |this, a| this.calculate(how, a, b));
        } else if self.is_roll(b) {
            return self.over(b, &mut |this, b| this.calculate(how, a, b));
        }
        Ok(match (how, a) {
            (Add, _) if *a == Traced::ZERO => b.clone(),
            (Add, _) if *b == Traced::ZERO => a.clone(),
            (Total, Traced::Number(_) | Traced::Record(_) | Traced::List(_))
            | (Rest, Traced::Number(_)) => a.clone(),
            (Rest, Traced::Record(_)) | (FieldOrZero(_), Traced::Number(_)) => Traced::ZERO,
            (Total, Traced::Pool(_)) => self.total(a)?,
            (Item(place), Traced::List(items)) => items[place as usize].clone(),
            (Field(field) | FieldOrZero(field), Traced::Record(fields)) => {
                fields.iter().find(|it| it.0 == field).map_or(Traced::ZERO, |it| it.1.clone())
            }
            (Field(field), Traced::Pool(counts)) => {
                let mapped =
                    counts.iter().map(|(item, count)| Some((item.field(field).ok()?, *count)));
                let mapped = mapped.collect::<Option<_>>();
                self.pool(mapped.ok_or_else(|| self.unfit("it holds more than records", [a]))?)?
            }
            _ => {
                let cells = self.cell(a).zip(self.cell(b));
                let result = cells.and_then(|(a, b)| self.of_whole(how, a, b));
                self.number(
                    result.ok_or_else(|| {
                        self.unfit("what is made of it need not be whole", [a, b])
                    })?,
                )
            }
        })
    }

    fn of_whole(&mut self, how: Calculation, a: Cell, b: Cell) -> Option<Cell> {
        use Operation::*;
        let scalars = &mut self.scalars;
        let has_divisor = scalars.as_whole(b).is_some_and(|divisor| divisor > 0);
        Some(match how {
            Calculation::Add | Calculation::AddApart => scalars.of(Add, a, b),
            Calculation::Subtract => scalars.of(Subtract, a, b),
            Calculation::Operate(Operator::Multiply) => scalars.of(Multiply, a, b),
            Calculation::Operate(Operator::Min) => scalars.of(Min, a, b),
            Calculation::Operate(Operator::Max) => scalars.of(Max, a, b),
            Calculation::Operate(Operator::Compare(it)) => scalars.of(Compare(it), a, b),
            Calculation::Operate(Operator::FloorDivide) if has_divisor => {
                scalars.of(FloorDivide, a, b)
            }
            Calculation::Operate(Operator::Modulo) if has_divisor => {
                let quotient = scalars.of(FloorDivide, a, b);
                let multiple = scalars.of(Multiply, quotient, b);
                scalars.of(Subtract, a, multiple)
            }
            Calculation::Apply(Function::Not) => scalars.not(a),
            Calculation::Apply(Function::Abs) => {
                let negated = scalars.of(Subtract, scalars::ZERO, a);
                scalars.of(Max, a, negated)
            }
            Calculation::Apply(Function::Sign) => {
                let (capped, least) = (scalars.of(Min, a, scalars::ONE), scalars.fixed(-1.0));
                scalars.of(Max, capped, least)
            }
            Calculation::Apply(
                Function::Floor
                | Function::Ceil
                | Function::Round
                | Function::RoundAway
                | Function::Trunc,
            ) => a,
            _ => return None,
        })
    }
}
