//! Arguments that count on without end, but are read only up to a bound, as in `min(turns, 10)`, or
//! by a remainder, as in `turns % 2`. The states that no reading tells apart are one.
//!
//! What is read of each value flows backwards through the code, until it is known for each argument.

use std::ops::RangeInclusive;

use super::bounds;
use super::code::{Action, Calculation, Instruction, Register};
use super::plan::Plan;
use crate::context::Context;
use crate::error::Result;
use crate::model::{ExprKind, Function, Operator, PoolFunction};
use crate::number::{Total, gcd};
use crate::quantity::Range;

/// Bounds and periods past this are of no use, and doubles are exact far beyond it.
const FURTHEST: f64 = 1e12;

/// A bound that has moved this often is taken to move for ever.
const MOST_CHANGES: u32 = 12;

/// Two numbers act alike if they differ by a multiple of the period, and both lie above `high` or
/// both below `low`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Counter {
    low: f64,
    high: f64,
    period: u64,
}

/// The places in a state that hold one.
pub(super) type Counters = Box<[(usize, Counter)]>;

impl Counter {
    const UNREAD: Self = Self::between(f64::INFINITY, f64::NEG_INFINITY);
    pub(super) const EXACT: Self = Self::between(f64::NEG_INFINITY, f64::INFINITY);
    const SIGN: Self = Self::between(0.0, 0.0);

    const fn between(low: f64, high: f64) -> Self {
        Self { low, high, period: 1 }
    }

    /// For a number that is compared with one in this range.
    fn around(range: Range) -> Self {
        let low = range.low.map_or(f64::NEG_INFINITY, |low| low.to_f64().floor());
        Self::between(low, range.high.map_or(f64::INFINITY, |high| high.to_f64().ceil()))
            .in_bounds()
    }

    fn in_bounds(self) -> Self {
        let is_far = |end: f64| end.is_finite() && end.abs() > FURTHEST;
        match self {
            _ if self.period as f64 > FURTHEST => Self::EXACT,
            _ if is_far(self.low) || is_far(self.high) => Self::EXACT,
            _ => self,
        }
    }

    fn has_bounds(self) -> bool {
        self.high > f64::NEG_INFINITY
    }

    /// Whether it tells all numbers apart however low they are, and however high.
    pub(super) fn open_sides(self) -> [bool; 2] {
        [self.low == f64::NEG_INFINITY, self.high == f64::INFINITY]
    }

    /// If only their remainders tell the numbers in this range apart: the period, and the least number
    /// from which on they all act as those.
    pub(super) fn period_in(self, range: Range) -> Option<(i64, i64)> {
        let (Self { low, high, .. }, period) = (Self::around(range), self.period as i64);
        let first = match self.has_bounds() {
            false => 0,
            true if low > self.high => self.high as i64 + 1,
            true if high < self.low => self.low as i64 - period,
            true => return None,
        };
        (period > 1).then_some((period, first))
    }

    /// For a number that is read in both ways.
    fn and(self, other: Self) -> Self {
        let period = (self.period / gcd(self.period, other.period)).saturating_mul(other.period);
        Self { low: self.low.min(other.low), high: self.high.max(other.high), period }.in_bounds()
    }

    /// For a number that is read so once one in this range has been added to it.
    fn before_adding(self, range: Range) -> Self {
        let added = Self::around(range);
        match self.has_bounds() {
            true => Self { low: self.low - added.high, high: self.high - added.low, ..self },
            false => self,
        }
    }

    /// The same for multiplying by a whole number.
    fn before_scaling(self, factor: i64) -> Self {
        let [a, b] = [self.low, self.high].map(|end| end / factor as f64);
        match factor {
            0 => Self::UNREAD,
            1.. => Self { low: a.floor(), high: b.ceil(), ..self },
            _ => Self { low: b.floor(), high: a.ceil(), ..self },
        }
    }

    /// The whole number nearest to the bounds that acts as this one does.
    #[inline]
    pub(super) fn reduced(self, number: i64) -> i64 {
        let period = self.period as i64;
        if !self.has_bounds() {
            number.rem_euclid(period)
        } else if number as f64 > self.high {
            self.high as i64 + 1 + (number - self.high as i64 - 1) % period
        } else if (number as f64) < self.low {
            self.low as i64 - 1 + (number - self.low as i64 + 1) % period
        } else {
            number
        }
    }

    /// Whole numbers of which one acts as each in the range does, if there is an end to them.
    pub(super) fn all_standing_for(self, range: Range) -> Option<RangeInclusive<i64>> {
        let (Self { low, high, .. }, period) = (Self::around(range), self.period as f64);
        let [first, last] = match self.has_bounds() {
            true => [low.max(self.low.min(high) - period), high.min(self.high.max(low) + period)],
            false => [0.0, period - 1.0],
        };
        (first.is_finite() && last.is_finite()).then_some(first as i64..=last as i64)
    }

    /// A whole number that acts as all in the range do, if there is one.
    pub(super) fn standing_for(self, range: Range) -> Option<i64> {
        let Self { low, high, .. } = Self::around(range);
        let end = if low > self.high { low } else { high };
        (self.period == 1 && self.has_bounds() && (low > self.high || high < self.low))
            .then(|| self.reduced(end as i64))
    }
}

/// What is read of the two operands, given what is read of the result and where the operands lie.
fn operands(how: Calculation, result: Counter, [a, b]: [Range; 2]) -> [Counter; 2] {
    use Operator::*;
    let whole = |range: Range| range.as_point().and_then(Total::to_i64);
    let divisor = whole(b).filter(|&it| it > 0 && (it as f64) < FURTHEST);
    let each = |by_other: &dyn Fn(Range) -> Counter| [by_other(b), by_other(a)];
    let first = |own: Counter| [own, Counter::EXACT];
    match (how, divisor) {
        (Calculation::Add | Calculation::AddApart, _) => each(&|other| result.before_adding(other)),
        (Calculation::Subtract, _) => [
            result.before_adding(b.scaled((-1).into()).unwrap_or(Range::ALL)),
            result.before_adding(a).before_scaling(-1),
        ],
        (Calculation::Operate(Multiply), _) => {
            each(&|other| whole(other).map_or(Counter::EXACT, |it| result.before_scaling(it)))
        }
        (Calculation::Operate(Compare(_)), _) => each(&Counter::around),
        (Calculation::Operate(Min), _) => each(&|other| {
            let own = Counter::around(other);
            Counter { high: own.high, ..own.and(result) }
        }),
        (Calculation::Operate(Max), _) => each(&|other| {
            let own = Counter::around(other);
            Counter { low: own.low, ..own.and(result) }
        }),
        // The period 1 is kept for readings to which no fraction matters either.
        (Calculation::Operate(Modulo), Some(it)) => {
            first(Counter { period: it.max(2) as u64, ..Counter::UNREAD })
        }
        (Calculation::Operate(Remainder), Some(it)) => {
            first(Counter { period: it.max(2) as u64, ..Counter::SIGN })
        }
        (Calculation::Operate(FloorDivide), Some(it)) => first(Counter {
            low: (result.low - 1.0) * it as f64,
            high: (result.high + 1.0) * it as f64,
            period: result.period.saturating_mul(it as u64),
        }),
        (Calculation::Apply(Function::Not | Function::Sign), _) => first(Counter::SIGN),
        (Calculation::Total | Calculation::Rest, _) => first(result),
        _ => [Counter::EXACT; 2],
    }
}

/// What a formula reads of its inputs: little, if it only looks for one among fixed numbers.
fn read_by_formula(plan: &Plan, formula: u32) -> Counter {
    let body = &plan.program.defs[plan.first_formula + formula as usize].body;
    if let [only] = body.children()[..]
        && let ExprKind::Read(PoolFunction::Among, arguments) = &only.kind
        && let (ExprKind::Name(_), Some(faces)) = (&arguments[0].kind, arguments[1].whole_faces())
    {
        return Counter::around(Range::new(faces.lowest(), faces.highest()));
    }
    Counter::EXACT
}

/// Gives each rule its counters, and each roll what is read of it.
pub(super) fn find(plan: &mut Plan, ctx: &Context) -> Result<()> {
    let rules = 0..plan.rules.list.len();
    // The states of a rule that follows a judge must tell all that those of the judge do.
    let start =
        |rule| if plan.rule(rule).2.judge.is_some() { Counter::EXACT } else { Counter::UNREAD };
    let slots = |rule: usize| vec![(start(rule), 0); plan.entries[rule].registers.len()];
    let mut known: Vec<Vec<(Counter, u32)>> = rules.clone().map(slots).collect();
    let ranges: Vec<_> = rules.clone().map(|rule| bounds::of_operands(plan, rule)).collect();
    let (mut changed, mut rolls) = (true, Vec::new());
    while std::mem::take(&mut changed) {
        ctx.tick(40 * plan.code.len() as u64)?;
        rolls.clear();
        for rule in rules.clone().rev() {
            let read = read_at_start(plan, rule, &ranges[rule], &known, &mut rolls);
            for ((own, changes), &register) in
                known[rule].iter_mut().zip(&plan.entries[rule].registers)
            {
                let mut both = own.and(read[register as usize]);
                if both == *own {
                    continue;
                } else if *changes >= MOST_CHANGES {
                    both.low = if both.low < own.low { f64::NEG_INFINITY } else { both.low };
                    both.high = if both.high > own.high { f64::INFINITY } else { both.high };
                }
                (*own, *changes, changed) = (both, *changes + 1, true);
            }
        }
    }
    let counters = |slots: Vec<(Counter, u32)>| {
        let all = slots.into_iter().map(|slot| slot.0).enumerate();
        all.filter(|(_, it)| it.low > f64::NEG_INFINITY || it.high < f64::INFINITY).collect()
    };
    plan.entries.iter_mut().zip(known).for_each(|(entry, slots)| entry.counters = counters(slots));
    rolls.into_iter().for_each(|(entry, read)| plan.entries[entry as usize].read = read);
    Ok(())
}

/// By register, what a rule reads of it. The ways through a rule share only their beginnings, and no
/// way writes a register twice, so one pass from the end meets each reading before its value is made.
fn read_at_start(
    plan: &Plan,
    rule: usize,
    ranges: &[[Range; 2]],
    known: &[Vec<(Counter, u32)>],
    rolls: &mut Vec<(u32, Counter)>,
) -> Vec<Counter> {
    let (code, mut read) = (plan.code_of(rule), vec![Counter::UNREAD; plan.registers]);
    // By place: what is read of the result of an `if` whose branches meet again after it.
    let mut results = vec![Counter::UNREAD; code.len()];
    for (place, Instruction { action, to, a, b, list, .. }) in code.iter().enumerate().rev() {
        results[place] = match (action, code.get(place + 1).map(|next| &next.action)) {
            (Action::Copy, Some(Action::Skip(distance))) => results[place + 1 + *distance as usize],
            _ => std::mem::replace(&mut read[*to as usize], Counter::UNREAD),
        };
        if let Action::Roll(entry) = action {
            rolls.push((*entry, results[place]));
        }
        let mut note = |register: &Register, counter: Counter| {
            read[*register as usize] = read[*register as usize].and(counter);
        };
        let [first, second] = match action {
            Action::Copy => [results[place], Counter::UNREAD],
            Action::Calculate(how) => operands(*how, results[place], ranges[place]),
            Action::SkipUnless(_) | Action::Require => [Counter::SIGN; 2],
            _ => [Counter::EXACT; 2],
        };
        note(a, first.in_bounds());
        note(b, second.in_bounds());
        for (slot, register) in list.iter().enumerate() {
            match action {
                Action::Jump(target) => note(register, known[*target as usize][slot].0),
                Action::Describe(formula) => note(register, read_by_formula(plan, *formula)),
                // These are only carried on.
                Action::Roll(_) => {}
                _ => note(register, Counter::EXACT),
            }
        }
    }
    read
}
