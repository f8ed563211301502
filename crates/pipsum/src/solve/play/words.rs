//! Values as machine words: twice a whole number, or an odd number for any other value.

use std::ops::Range as Places;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::code::Calculation;
use crate::chain::Masses;
use crate::context::{Context, Reservation};
use crate::error::{Error, Result};
use crate::model::{Comparison, Datum, Function, Items, Operator};
use crate::number::{Mass, Total};
use crate::quantity::{Addend, Engine, Interval, Quantity, Range, arithmetic, linear};
use crate::solve::Spread;
use crate::solve::counted::CountedRecord;

pub(super) type Word = i64;

/// What a piece is made from: a bit for the state's own roll, and one for each word of the state.
/// Pieces that share none are independent.
pub(super) type Sources = u32;

pub(super) const JUST_ROLLED: Sources = 1;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Known(Datum),
    /// Dice that have not fallen.
    Roll(Spread),
    /// A number that has fallen, of which nothing has been told but its range. It may be added to a
    /// result as the quantity that it is.
    Piece(Quantity, Sources),
    /// A record of which one field is such a piece.
    Counted(Box<CountedRecord>, Sources),
    /// A number that has been told more than that, or will be, so that only its range can be used.
    Within(Range),
}

/// An outcome of a roll with the place of its chance, or an option, or an item of a tuple.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) word: Word,
    pub(super) mass: u32,
}

/// A value is held in a list and a map, and has its two lists of rows.
const VALUE_BYTES: u64 = 120;
const RESULT_BYTES: u64 = 64;

pub(super) struct Words {
    values: IndexSet<Value, FxBuildHasher>,
    /// For each value, where its rows are, and where its subsets are. Empty until they are needed.
    lists: Vec<[Places<u32>; 2]>,
    pub(super) rows: Vec<Row>,
    pub(super) masses: Masses,
    results: FxHashMap<(Calculation, Word, Word), Option<Word>>,
    /// By a pool, an item above all of its own, and the copies of that.
    larger_pools: FxHashMap<(Word, Word, u64), Word>,
    pub(super) has_pieces: bool,
    pub(super) memory: Reservation,
}

/// The quick way, which gives up on anything but whole numbers, and on any fault.
#[inline(always)]
pub(super) fn of_whole(calculation: Calculation, a: Word, b: Word) -> Option<Word> {
    if (a | b) & 1 != 0 {
        return None;
    }
    match calculation {
        Calculation::Add | Calculation::AddApart => a.checked_add(b),
        Calculation::Subtract => a.checked_sub(b),
        Calculation::Operate(operator) => operator.of_whole(a >> 1, b >> 1)?.checked_mul(2),
        Calculation::Apply(Function::Not) => Some(2 * Word::from(a == 0)),
        Calculation::Apply(Function::Abs) => a.checked_abs(),
        Calculation::Apply(Function::Sign) => Some(2 * a.signum()),
        Calculation::Apply(_) | Calculation::Total | Calculation::Rest => Some(a),
        Calculation::FieldOrZero(_) => Some(0),
        Calculation::Field(_) | Calculation::Item(_) => (a == 0).then_some(0),
    }
}

impl Words {
    pub(super) fn new(ctx: &Context) -> Result<Self> {
        let (values, lists, rows, results, larger_pools) = Default::default();
        let (masses, memory) = (Masses::new(), ctx.reserve(0)?);
        Ok(Self { values, lists, rows, masses, results, larger_pools, has_pieces: false, memory })
    }

    pub(super) fn word(&mut self, value: Value) -> Result<Word> {
        let bytes = match &value {
            Value::Known(Datum::Number(total))
                if let Some(word) = total.to_i64().and_then(|whole| whole.checked_mul(2)) =>
            {
                return Ok(word);
            }
            Value::Roll(Spread::Sure(datum)) => return self.known(datum.clone()),
            Value::Piece(Quantity::Fixed(total), _) => return self.known((*total).into()),
            Value::Counted(record, _) if let Some(known) = record.as_sure() => {
                return self.known(known?);
            }
            Value::Within(range) if let Some(total) = range.as_point() => {
                return self.known(total.into());
            }
            Value::Known(Datum::Pool(items)) => size_of_val(items.runs()),
            Value::Known(Datum::Record(fields)) => size_of_val(&fields[..]),
            Value::Known(Datum::List(items)) => size_of_val(&items[..]),
            _ => 0,
        };
        self.has_pieces |= value.piece().is_some();
        let (place, is_new) = self.values.insert_full(value);
        if is_new {
            self.memory.grow(VALUE_BYTES + bytes as u64)?;
            self.lists.push([0..0, 0..0]);
        }
        Ok(2 * place as Word + 1)
    }

    pub(super) fn known(&mut self, datum: Datum) -> Result<Word> {
        self.word(Value::Known(datum))
    }

    /// `None` for a whole number.
    #[inline]
    pub(super) fn other(&self, word: Word) -> Option<&Value> {
        (word & 1 == 1).then(|| &self.values[word as usize / 2])
    }

    pub(super) fn is_piece(&self, word: Word) -> bool {
        self.other(word).is_some_and(|value| value.piece().is_some())
    }

    /// Whether it is a piece of which nothing is known but two ends. In a state it would only lead to
    /// ever wider ranges.
    pub(super) fn is_one_of_few(&self, word: Word) -> bool {
        let piece = self.other(word).and_then(Value::piece);
        piece.is_some_and(|piece| piece.is_partial() && piece.range().ends().is_some())
    }

    pub(super) fn are_independent<'w>(&self, words: impl IntoIterator<Item = &'w Word>) -> bool {
        let mut sources = words.into_iter().filter_map(|&it| self.other(it)).map(Value::sources);
        sources.try_fold(0, |all, own| (all & own == 0).then_some(all | own)).is_some()
    }

    /// The word for a value at this place in a state.
    pub(super) fn carried(&mut self, word: Word, place: usize, is_tangled: bool) -> Result<Word> {
        let (value, own) = (self.value(word), JUST_ROLLED.checked_shl(1 + place as u32));
        let sources = own.filter(|_| !is_tangled).unwrap_or(Sources::MAX);
        value.piece().map_or(Ok(word), |piece| self.word(value.with_piece(piece.clone(), sources)))
    }

    /// A piece as its range alone, and any other value as it is.
    pub(super) fn blurred(&mut self, word: Word) -> Result<Word> {
        match self.other(word) {
            Some(Value::Piece(piece, _)) => self.word(Value::Within(piece.range())),
            Some(Value::Counted(..)) => self.word(Value::Within(Range::ALL)),
            _ => Ok(word),
        }
    }

    pub(super) fn value(&self, word: Word) -> Value {
        self.other(word).map_or(Value::Known(Total::from(word >> 1).into()), Value::clone)
    }

    pub(super) fn datum(&self, word: Word) -> Option<Datum> {
        if let Value::Known(datum) = self.value(word) { Some(datum) } else { None }
    }

    /// The rows of a value other than a whole number, or its subsets, if those have been listed.
    #[inline]
    pub(super) fn list(&self, word: Word, subsets: bool) -> Places<u32> {
        self.lists[word as usize / 2][usize::from(subsets)].clone()
    }

    pub(super) fn add_rows(
        &mut self,
        rows: impl IntoIterator<Item = (Mass, Value)>,
    ) -> Result<Places<u32>> {
        let start = self.rows.len();
        for (mass, value) in rows {
            let (word, mass) = (self.word(value)?, self.masses.place(&mass, &mut self.memory)?);
            self.memory.grow(2 * size_of::<Row>() as u64)?;
            self.rows.push(Row { word, mass });
        }
        self.rows_from(start)
    }

    pub(super) fn add_picks(&mut self, words: Vec<Word>) -> Result<Places<u32>> {
        let start = self.rows.len();
        self.memory.grow((2 * size_of::<Row>() * words.len()) as u64)?;
        self.rows.extend(words.into_iter().map(|word| Row { word, mass: 0 }));
        self.rows_from(start)
    }

    /// Every different part of a pool: smaller ones first, and of one size the lower first. Pools
    /// share most of their parts, so each is made only once, from a smaller one.
    pub(super) fn subsets(&mut self, pool: &Items) -> Result<Vec<Word>> {
        let mut parts = vec![(0, self.known(Datum::Pool(Items::default()))?)];
        for (item, held) in pool.runs() {
            let item = self.known(item.clone())?;
            for (size, part) in std::mem::take(&mut parts) {
                for copies in (1..=*held).rev() {
                    parts.push((size + copies, self.with_copies(part, item, copies)?));
                }
                parts.push((size, part));
            }
        }
        parts.sort_by_key(|part| part.0);
        Ok(parts.into_iter().map(|part| part.1).collect())
    }

    fn with_copies(&mut self, pool: Word, item: Word, copies: u64) -> Result<Word> {
        if let Some(&known) = self.larger_pools.get(&(pool, item, copies)) {
            return Ok(known);
        }
        let (Some(Datum::Pool(items)), Some(more)) = (self.datum(pool), self.datum(item)) else {
            unreachable!("both are known")
        };
        let larger = items.runs().iter().cloned().chain([(more, copies)]).collect();
        let larger = self.known(Datum::Pool(larger))?;
        self.memory.grow(RESULT_BYTES)?;
        self.larger_pools.insert((pool, item, copies), larger);
        Ok(larger)
    }

    fn rows_from(&self, start: usize) -> Result<Places<u32>> {
        let end = u32::try_from(self.rows.len());
        Ok(start as u32..end.map_err(|_| Error::limit("these rolls have too many outcomes"))?)
    }

    pub(super) fn set_list(&mut self, word: Word, subsets: bool, rows: Places<u32>) {
        self.lists[word as usize / 2][usize::from(subsets)] = rows;
    }

    /// `None` if it depends on where in its range a piece lies.
    #[inline(never)]
    pub(super) fn calculate(
        &mut self,
        calculation: Calculation,
        a: Word,
        b: Word,
        engine: Engine,
    ) -> Result<Option<Word>> {
        if let Some(&known) = self.results.get(&(calculation, a, b)) {
            return Ok(known);
        }
        engine.ctx.tick(200)?;
        let value = match (self.value(a), self.value(b)) {
            (Value::Known(a), Value::Known(b)) => Some(Value::Known(of_data(calculation, a, b)?)),
            (x, y) => of_ranges(calculation, [x, y], engine)?,
        };
        let result = value.map(|value| self.word(value)).transpose()?;
        self.memory.grow(RESULT_BYTES)?;
        self.results.insert((calculation, a, b), result);
        Ok(result)
    }
}

fn of_data(calculation: Calculation, a: Datum, b: Datum) -> Result<Datum> {
    let is_record = matches!(a, Datum::Record(_));
    Ok(match calculation {
        Calculation::Add if a == Datum::ZERO => b,
        Calculation::Add if b == Datum::ZERO => a,
        Calculation::Add | Calculation::AddApart => a.plus(&b, 1)?,
        Calculation::Subtract => a.plus(&b, -1)?,
        Calculation::Operate(Operator::Compare(comparison)) => a.passes(comparison, &b)?.into(),
        Calculation::Operate(operator) => operator.apply(a.number()?, b.number()?)?.into(),
        Calculation::Apply(function) => function.apply(a.number()?)?.into(),
        Calculation::Total => a.total()?,
        Calculation::FieldOrZero(_) if !is_record => Datum::ZERO,
        Calculation::Field(field) | Calculation::FieldOrZero(field) => a.field(field)?,
        Calculation::Rest => {
            if is_record {
                Datum::ZERO
            } else {
                a
            }
        }
        Calculation::Item(place) => match a {
            Datum::List(items) => items[place as usize].clone(),
            _ => unreachable!("only a tuple has its items read"),
        },
    })
}

impl Value {
    pub(super) fn quantity(&self) -> Option<Quantity> {
        match self {
            Self::Known(datum) => datum.as_number().map(Quantity::Fixed),
            Self::Roll(spread) => spread.as_number(),
            Self::Piece(piece, _) => Some(piece.clone()),
            Self::Counted(..) | Self::Within(_) => None,
        }
    }

    pub(super) fn into_spread(self) -> Option<Spread> {
        match self {
            Self::Known(datum) => Some(Spread::Sure(datum)),
            Self::Roll(spread) => Some(spread),
            other => other.quantity().map(Spread::from),
        }
    }

    /// What can be cut smaller of it.
    pub(super) fn piece(&self) -> Option<&Quantity> {
        match self {
            Self::Piece(piece, _) => Some(piece),
            Self::Counted(record, _) => Some(&record.count),
            _ => None,
        }
    }

    fn sources(&self) -> Sources {
        if let Self::Piece(_, sources) | Self::Counted(_, sources) = self { *sources } else { 0 }
    }

    pub(super) fn with_piece(&self, piece: Quantity, sources: Sources) -> Self {
        match self {
            Self::Counted(record, _) => Self::Counted(Box::new(record.with_count(piece)), sources),
            _ => Self::Piece(piece, sources),
        }
    }

    /// `None` unless it is surely a number.
    pub(super) fn range(&self) -> Option<Range> {
        let own = if let Self::Within(range) = self { Some(*range) } else { None };
        own.or_else(|| Some(self.quantity()?.range())).filter(|range| *range != Range::ALL)
    }
}

/// Of values of which at least one is not known.
fn of_ranges(
    calculation: Calculation,
    [a, b]: [Value; 2],
    engine: Engine,
) -> Result<Option<Value>> {
    use Operator::*;
    if let Value::Counted(record, sources) = &a {
        return Ok(match calculation {
            Calculation::Field(field) | Calculation::FieldOrZero(field) => {
                let own = record.field(field, engine)?;
                Some(own.as_number().map_or(Value::Roll(own), |it| Value::Piece(it, *sources)))
            }
            _ => (calculation == Calculation::Total).then_some(a),
        });
    }
    let (x, y) = (a.quantity(), b.quantity());
    let [first, second] = [&x, &y].map(|it| it.as_ref().and_then(Quantity::fixed));
    let (sources, is_apart) = (a.sources() | b.sources(), a.sources() & b.sources() == 0);
    let factors = match calculation {
        Calculation::Add | Calculation::AddApart if is_apart => Some([Total::ONE; 2]),
        Calculation::Subtract if is_apart => Some([Total::ONE, (-1).into()]),
        Calculation::Operate(Multiply) if let Some(factor) = first => Some([Total::ZERO, factor]),
        Calculation::Operate(Multiply) => second.map(|factor| [factor, Total::ZERO]),
        _ => None,
    };
    if let (Some([p, q]), Some(x), Some(y)) = (factors, x, y) {
        let sum = linear::sum_of(engine, [Addend::once(p, x), Addend::once(q, y)], Total::ZERO)?;
        return Ok(Some(if sources == 0 {
            Value::Roll(sum.into())
        } else {
            Value::Piece(sum, sources)
        }));
    }
    let (Some(left), Some(right)) = (a.range(), b.range()) else { return Ok(None) };
    let gap = right.scaled((-1).into()).and_then(|right| left.plus(right)).unwrap_or(Range::ALL);
    let verdict = |comparison| {
        let (interval, negated) = arithmetic::interval_of(comparison, Total::ZERO);
        (interval.covers(gap) || !interval.meets(gap)).then(|| interval.covers(gap) != negated)
    };
    let is_known = |value: &Value| matches!(value, Value::Known(_) | Value::Within(_));
    let only_ranges = is_known(&a) && is_known(&b);
    Ok(match calculation {
        Calculation::Total | Calculation::Rest => Some(a),
        Calculation::FieldOrZero(_) => Some(Value::Known(Datum::ZERO)),
        Calculation::Operate(Compare(comparison)) => {
            verdict(comparison).map(|it| Value::Known(it.into()))
        }
        Calculation::Apply(Function::Not) => {
            verdict(Comparison::Equal).map(|it| Value::Known(it.into()))
        }
        Calculation::Operate(operator @ (Min | Max)) => {
            let is_less = verdict(Comparison::AtMost).filter(|&holds| holds);
            let is_less = is_less.or(verdict(Comparison::Less));
            let image = || Value::Within(arithmetic::image(operator, left, right));
            let decided = is_less.map(|is_less| if is_less == (operator == Min) { a } else { b });
            decided.or_else(|| only_ranges.then(image))
        }
        Calculation::Add if only_ranges => left.plus(right).ok().map(Value::Within),
        Calculation::Subtract if only_ranges => Some(Value::Within(gap)),
        Calculation::Operate(Multiply) if only_ranges => left.times(right).ok().map(Value::Within),
        Calculation::Operate(operator @ (Divide | FloorDivide | Modulo | Remainder))
            if only_ranges && !Interval::at(Total::ZERO).meets(right) =>
        {
            Some(Value::Within(arithmetic::image(operator, left, right)))
        }
        Calculation::Apply(function) if only_ranges => {
            arithmetic::image_under(function, left).ok().map(Value::Within)
        }
        _ => None,
    })
}
