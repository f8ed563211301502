//! What a formula comes to while the dice have not fallen, and arithmetic on that.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::counts::Counts;
use super::gates::{Bounds, Node, ONE};
use super::{Circuit, Made, Unfit};
use crate::model::{Comparison, Datum, End, FieldId, Function, Operator};
use crate::number::{Total, gcd};

/// A higher power of anything but 0 or 1 fits no word.
const HIGHEST_POWER: i64 = 64;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Known(Datum),
    /// The node over this denominator.
    Number(Node, i64),
    /// One of the circuit's labels, such as a text.
    Label(Node),
    Record(Rc<[(FieldId, Value)]>),
    List(Rc<[Value]>),
    Pool(Counts),
    /// A pool as a multiset of numbers over this denominator, or else of labels.
    Collected(Node, Option<i64>),
}

impl Value {
    pub(super) const ZERO: Self = Self::Known(Datum::ZERO);

    pub(super) fn as_known(&self) -> Option<&Datum> {
        if let Self::Known(datum) = self { Some(datum) } else { None }
    }

    pub(super) fn is_pool(&self) -> bool {
        matches!(self, Self::Pool(_) | Self::Known(Datum::Pool(_)))
    }

    pub(super) fn has_items(&self) -> bool {
        self.is_pool() || matches!(self, Self::List(_) | Self::Known(Datum::List(_)))
    }

    fn is_number(&self) -> bool {
        matches!(self, Self::Number(..) | Self::Known(Datum::Number(_)))
    }

    /// The items, if it is a list.
    pub(super) fn items(&self) -> Option<Vec<Self>> {
        match self {
            Self::List(items) => Some(items.to_vec()),
            Self::Known(Datum::List(items)) => {
                Some(items.iter().cloned().map(Self::Known).collect())
            }
            _ => None,
        }
    }

    fn fields(&self) -> Vec<FieldId> {
        match self {
            Self::Record(fields) => fields.iter().map(|field| field.0).collect(),
            Self::Known(Datum::Record(fields)) => fields.iter().map(|field| field.0).collect(),
            _ => Vec::new(),
        }
    }

    /// Of a record, or of 0.
    pub(super) fn field(&self, field: FieldId) -> Made<Self> {
        match self {
            Self::Known(datum) => Ok(Self::Known(datum.field(field)?)),
            Self::Record(fields) => {
                Ok(fields.iter().find(|it| it.0 == field).map_or(Self::ZERO, |it| it.1.clone()))
            }
            _ => Err(Unfit::Unsuited),
        }
    }

    pub(super) fn record(fields: Vec<(FieldId, Self)>) -> Made<Self> {
        let known = fields.iter().map(|(field, value)| Some((*field, value.as_known()?.clone())));
        if let Some(known) = known.collect::<Option<Vec<_>>>() {
            return Ok(Self::Known(Datum::record(known)?));
        }
        let is_simple = |it: &Self| {
            it.is_number() || matches!(it, Self::Label(_) | Self::Known(Datum::Text(_)))
        };
        let is_record = fields.iter().all(|field| is_simple(&field.1));
        is_record.then(|| Self::Record(fields.into())).ok_or(Unfit::Unsuited)
    }

    /// Adds the nodes that it is made of.
    pub(crate) fn gather(&self, nodes: &mut Vec<Node>) {
        match self {
            Self::Known(_) | Self::Pool(_) => {}
            Self::Number(node, _) | Self::Label(node) | Self::Collected(node, _) => {
                nodes.push(*node)
            }
            Self::Record(fields) => fields.iter().for_each(|field| field.1.gather(nodes)),
            Self::List(items) => items.iter().for_each(|item| item.gather(nodes)),
        }
    }
}

fn times(a: i64, b: i64) -> Made<i64> {
    a.checked_mul(b).ok_or(Unfit::Unsuited)
}

/// The least denominator that all these numbers can be put over.
fn common_unit<'v>(values: impl IntoIterator<Item = &'v Value>) -> Made<i64> {
    values.into_iter().try_fold(1, |all, value| {
        let own = match value {
            Value::Known(datum) => datum.number()?.denominator(),
            Value::Number(_, unit) => *unit,
            _ => return Err(Unfit::Unsuited),
        };
        if own == 1 { Ok(all) } else { times(all / gcd(all as u64, own as u64) as i64, own) }
    })
}

/// A number's numerator over a multiple of its denominator, as a node and its factor.
fn term(value: &Value, unit: i64) -> Made<(Node, i64)> {
    match *value {
        Value::Number(node, own) => Ok((node, unit / own)),
        Value::Known(Datum::Number(total)) => {
            Ok((ONE, times(total.numerator(), unit / total.denominator())?))
        }
        _ => Err(Unfit::Unsuited),
    }
}

impl Circuit<'_> {
    pub(super) fn number(&self, node: Node, unit: i64) -> Value {
        let known = self.as_fixed(node).and_then(|it| Total::ratio(it.into(), unit.into()));
        known.map_or(Value::Number(node, unit), |total| Value::Known(total.into()))
    }

    /// The numerators of some numbers over one denominator, and that.
    pub(super) fn numerators(&mut self, values: &[&Value]) -> Made<(Vec<Node>, i64)> {
        let unit = common_unit(values.iter().copied())?;
        let nodes = values.iter().map(|value| self.sum(&[term(value, unit)?], 0));
        Ok((nodes.collect::<Made<_>>()?, unit))
    }

    pub(super) fn label(&mut self, value: &Value) -> Made {
        match value {
            Value::Label(node) => Ok(*node),
            Value::Known(datum) => {
                let number = self.labels.insert_full(datum.clone()).0;
                self.fixed(number as i64)
            }
            _ => Err(Unfit::Unsuited),
        }
    }

    /// `Σ sign × value × copies`, of numbers or of records.
    pub(super) fn added(&mut self, terms: &[(Value, Node, i64)]) -> Made<Value> {
        let fields: BTreeSet<_> = terms.iter().flat_map(|term| term.0.fields()).collect();
        if !fields.is_empty() {
            let mut sums = Vec::new();
            for field in fields {
                let own = terms.iter().map(|it| Ok((it.0.field(field)?, it.1, it.2)));
                sums.push((field, self.added(&own.collect::<Made<Vec<_>>>()?)?));
            }
            return Value::record(sums);
        }
        let (unit, mut sum) = (common_unit(terms.iter().map(|term| &term.0))?, Vec::new());
        for (value, copies, sign) in terms {
            let (node, factor) = term(value, unit)?;
            let node = match (node, *copies) {
                (ONE, only) | (only, ONE) => only,
                _ => self.product(node, *copies)?,
            };
            sum.push((node, times(factor, *sign)?));
        }
        let sum = self.sum(&sum, 0)?;
        Ok(self.number(sum, unit))
    }

    /// 1 or 0.
    pub(super) fn compared(&mut self, comparison: Comparison, a: &Value, b: &Value) -> Made {
        use Comparison::*;
        if let Some((a, b)) = a.as_known().zip(b.as_known()) {
            return Ok(a.passes(comparison, b)?.into());
        }
        let ((a, x), (b, y)) = match comparison {
            Equal | NotEqual if !(a.is_number() && b.is_number()) => {
                ((self.label(a)?, 1), (self.label(b)?, 1))
            }
            _ => common_unit([a, b]).and_then(|unit| Ok((term(a, unit)?, term(b, unit)?)))?,
        };
        if a == ONE && b != ONE {
            return self.passing(comparison.mirrored(), &[(b, y)], x);
        }
        match b {
            ONE => self.passing(comparison, &[(a, x)], y),
            _ => self.passing(comparison, &[(a, x), (b, -y)], 0),
        }
    }

    fn passing(&mut self, comparison: Comparison, terms: &[(Node, i64)], level: i64) -> Made {
        use Comparison::*;
        let node = self.sum(terms, 0)?;
        let Bounds { low, high } = self.gates.bounds(node);
        let level = level.clamp(low - 1, high + 1);
        let test = match comparison {
            Equal | NotEqual => self.equals(node, level)?,
            AtLeast | Less => self.at_least(node, level)?,
            Greater | AtMost => self.at_least(node, level + 1)?,
        };
        if matches!(comparison, NotEqual | Less | AtMost) { self.not(test) } else { Ok(test) }
    }

    /// 0 if the number is 0, and else 1.
    pub(super) fn truth(&mut self, value: &Value) -> Made {
        common_unit([value])?;
        self.compared(Comparison::NotEqual, value, &Value::ZERO)
    }

    /// One value for both sides of a test, if they are of one kind.
    pub(super) fn merged(&mut self, test: Node, yes: &Value, no: &Value) -> Made<Value> {
        let fields: BTreeSet<_> = yes.fields().into_iter().chain(no.fields()).collect();
        let is_record = |it: &Value| *it == Value::ZERO || !it.fields().is_empty();
        if yes == no {
            Ok(yes.clone())
        } else if yes.is_number() && no.is_number() {
            let (sides, unit) = self.numerators(&[yes, no])?;
            let node = self.either(test, sides[0], sides[1])?;
            Ok(self.number(node, unit))
        } else if yes.is_pool() && no.is_pool() {
            let (yes, no, fails) = (self.counts(yes)?, self.counts(no)?, self.not(test)?);
            self.joined(&[(yes, test), (no, fails)]).map(Value::Pool)
        } else if is_record(yes) && is_record(no) {
            let both =
                |field| Ok((field, self.merged(test, &yes.field(field)?, &no.field(field)?)?));
            Value::record(fields.into_iter().map(both).collect::<Made<_>>()?)
        } else if let Some((yes, no)) = yes.items().zip(no.items())
            && yes.len() == no.len()
        {
            let items = yes.iter().zip(&no).map(|(yes, no)| self.merged(test, yes, no));
            items.collect::<Made<_>>().map(Value::List)
        } else if [yes, no].iter().all(|it| !it.has_items() && it.fields().is_empty()) {
            let (yes, no) = (self.label(yes)?, self.label(no)?);
            self.either(test, yes, no).map(Value::Label)
        } else {
            Err(Unfit::Unsuited)
        }
    }

    pub(super) fn operated(&mut self, operator: Operator, a: &Value, b: &Value) -> Made<Value> {
        use Operator::*;
        let right = b.as_known().and_then(Datum::as_number);
        let (node, unit) = match (operator, right) {
            (Compare(comparison), _) => (self.compared(comparison, a, b)?, 1),
            (_, Some(right)) if let Some(left) = a.as_known() => {
                return Ok(Value::Known(operator.apply(left.number()?, right)?.into()));
            }
            (Multiply, _) => {
                let ((a, p), (b, q)) = (self.numerators(&[a])?, self.numerators(&[b])?);
                (self.product(a[0], b[0])?, times(p, q)?)
            }
            (Min | Max, _) => {
                let (both, unit) = self.numerators(&[a, b])?;
                (self.peak(if operator == Max { End::High } else { End::Low }, &both)?, unit)
            }
            (Divide, Some(right)) => {
                let inverse = Value::Known(Divide.apply(Total::ONE, right)?.into());
                return self.operated(Multiply, a, &inverse);
            }
            (FloorDivide | Modulo | Remainder, Some(_)) => {
                let rounding =
                    if operator == Remainder { Function::Trunc } else { Function::Floor };
                let quotient = self.operated(Divide, a, b)?;
                let quotient = self.applied(rounding, &quotient)?;
                if operator == FloorDivide {
                    return Ok(quotient);
                }
                let multiple = self.operated(Multiply, &quotient, b)?;
                return self.added(&[(a.clone(), ONE, 1), (multiple, ONE, -1)]);
            }
            (Power, Some(right)) if let Some(exponent @ 1..=HIGHEST_POWER) = right.to_i64() => {
                let one = Value::Known(true.into());
                return (0..exponent).try_fold(one, |power, _| self.operated(Multiply, &power, a));
            }
            _ => return Err(Unfit::Unsuited),
        };
        Ok(self.number(node, unit))
    }

    pub(super) fn applied(&mut self, function: Function, value: &Value) -> Made<Value> {
        use Function::*;
        let (node, unit) = match *value {
            Value::Known(ref datum) => {
                return Ok(Value::Known(function.apply(datum.number()?)?.into()));
            }
            Value::Number(node, unit) => (node, unit),
            _ => return Err(Unfit::Unsuited),
        };
        let whole = match function {
            Not => self.equals(node, 0)?,
            Sign => self.clamped(node, Bounds::new(-1, 1))?,
            Abs => {
                let negated = self.sum(&[(node, -1)], 0)?;
                let size = self.peak(End::High, &[node, negated])?;
                self.gates.narrow(size, Bounds::new(0, i64::MAX));
                return Ok(self.number(size, unit));
            }
            Trunc | RoundAway if unit > 1 && self.gates.bounds(node).low < 0 => {
                return Err(Unfit::Unsuited);
            }
            Floor | Trunc => self.floor_divided(node, unit)?,
            Ceil | Round | RoundAway => {
                let more = if function == Ceil { unit - 1 } else { unit / 2 };
                let raised = self.sum(&[(node, 1)], more)?;
                self.floor_divided(raised, unit)?
            }
        };
        Ok(self.number(whole, 1))
    }
}
