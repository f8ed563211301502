//! Records of which one field counts without end.
//!
//! As a mixture they can only be listed as far as the reach. So the mixture also keeps the count of
//! each as a quantity, from which that field has its exact mean, and a process can add it up.

use std::rc::Rc;

use super::{Solver, Spread, spread};
use crate::error::Result;
use crate::model::{Datum, FieldId};
use crate::number::{Mass, Total};
use crate::quantity::{Engine, Quantity, linear};

/// The record `rest + (field: count)`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct CountedRecord {
    rest: Datum,
    field: FieldId,
    pub(super) count: Quantity,
}

impl CountedRecord {
    pub(super) fn with_count(&self, count: Quantity) -> Self {
        Self { count, ..self.clone() }
    }

    pub(super) fn as_sure(&self) -> Option<Result<Datum>> {
        self.count.fixed().map(|count| plus_count(&self.rest, self.field, count))
    }

    pub(super) fn field(&self, field: FieldId, engine: Engine) -> Result<Spread> {
        let own = self.rest.field(field)?;
        if field != self.field || self.count == Quantity::ZERO {
            return Ok(Spread::Sure(own));
        }
        Ok(linear::affine(engine, self.count.clone(), Total::ONE, own.number()?)?.into())
    }
}

fn plus_count(rest: &Datum, field: FieldId, count: Total) -> Result<Datum> {
    match Datum::record([(field, count.into())])? {
        Datum::ZERO => Ok(rest.clone()),
        more => rest.plus(&more, 1),
    }
}

impl Spread {
    pub(super) fn counted(&self) -> Option<&[(Mass, CountedRecord)]> {
        if let Self::Mixed(mixed) = self { mixed.counted.as_deref() } else { None }
    }

    /// For a mixture that has just been made.
    fn counting(mut self, records: Option<Vec<(Mass, CountedRecord)>>) -> Self {
        if let Self::Mixed(mixed) = &mut self
            && let Some(mixed) = Rc::get_mut(mixed)
        {
            mixed.counted = records;
        }
        self
    }
}

/// `rest + (field: count)`, of separate rolls.
pub(super) fn with_count(
    solver: &mut Solver,
    rest: Spread,
    field: FieldId,
    count: Quantity,
) -> Result<Spread> {
    let record = |(mass, rest): (&Mass, &Spread)| {
        Some((mass.clone(), CountedRecord { rest: rest.as_sure()?, field, count: count.clone() }))
    };
    let records = rest.weighted().map(record).collect::<Option<_>>().filter(|_| !count.is_finite());
    let listed = spread::each_combination_within(solver, &[rest, count.into()], &mut |_, both| {
        plus_count(&both[0], field, both[1].number()?).map(Spread::Sure)
    })?;
    Ok(listed.counting(records))
}

/// The mixture of these parts, which keeps their counts if all the others are known.
pub(super) fn mixed(mixture: Spread, parts: &[(Mass, Spread)]) -> Spread {
    let records = parts.iter().any(|part| part.1.counted().is_some()).then(|| {
        let mut all = Vec::new();
        for (share, part) in parts {
            if let Some(own) = part.counted() {
                all.extend(own.iter().map(|(mass, record)| (mass.times(share), record.clone())));
                continue;
            }
            for (mass, other) in part.weighted() {
                let known = CountedRecord { rest: other.as_sure()?, field: 0, count: 0.into() };
                all.push((mass.times(share), known));
            }
        }
        Some(all)
    });
    mixture.counting(records.flatten())
}
