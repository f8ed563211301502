//! What a gate holds only the number of: multisets, and the states of scans.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::context::{Context, Meter, Reservation};
use crate::error::{Error, Result};
use crate::model::Datum;
use crate::number::Total;
use crate::solve::pools::circuit::Value;
use crate::solve::pools::circuit::gates::{Node, Op};
use crate::solve::pools::scan::{Scan, Stepper};
use crate::solve::tuples::Tuples;

pub(super) struct Numbered<'a, 's> {
    /// Each item from the largest, and then its copies.
    multisets: Tuples,
    labels: IndexSet<Datum, FxBuildHasher>,
    pub(super) stepper: &'a mut Stepper<'s>,
    /// For scans that ignore the face: the scan, state and counts of each step so far, and where it led.
    steps: (Tuples, Vec<i64>),
    meter: Meter<'a>,
    memory: Reservation,
}

impl<'a, 's> Numbered<'a, 's> {
    pub(super) fn new(
        labels: IndexSet<Datum, FxBuildHasher>,
        stepper: &'a mut Stepper<'s>,
        ctx: &'a Context,
    ) -> Result<Self> {
        let (mut multisets, steps): (Tuples, _) = Default::default();
        multisets.number_of(&[]);
        Ok(Self { multisets, labels, stepper, steps, meter: ctx.meter(), memory: ctx.reserve(0)? })
    }

    pub(super) fn apply(&mut self, op: &Op, inputs: &[i64]) -> Result<i64> {
        self.meter.tick(30)?;
        match *op {
            Op::Collect(largest) => self.collect(inputs[0], &inputs[1..], largest),
            Op::Rank { mut skip, absent } => {
                let mut runs = self.multisets.get(inputs[0] as u32).chunks(2);
                let run =
                    runs.find(|run| skip.checked_sub(run[1] as u64).map(|it| skip = it).is_none());
                Ok(run.map_or(absent, |run| run[0]))
            }
            Op::Step(ref scan, face) => self.step(scan, face, inputs),
            _ => unreachable!("the others are arithmetic"),
        }
    }

    fn collect(&mut self, multiset: i64, more: &[i64], largest: u64) -> Result<i64> {
        if more.chunks(2).all(|run| run[1] == 0) {
            return Ok(multiset);
        }
        let mut runs = SmallVec::<[[i64; 2]; 12]>::from_slice(
            self.multisets.get(multiset as u32).as_chunks().0,
        );
        for run in more.chunks(2).filter(|run| run[1] > 0) {
            match runs.binary_search_by(|known| run[0].cmp(&known[0])) {
                Ok(place) => runs[place][1] += run[1],
                Err(place) => runs.insert(place, [run[0], run[1]]),
            }
        }
        let mut room = i64::try_from(largest).unwrap_or(i64::MAX);
        runs.retain(|[_, copies]| {
            *copies = room.min(*copies);
            room -= *copies;
            *copies > 0
        });
        let before = self.multisets.bytes();
        let number = self.multisets.number_of(runs.as_flattened());
        self.memory.grow(2 * (self.multisets.bytes() - before))?;
        Ok(number.into())
    }

    fn step(&mut self, scan: &Rc<Scan>, face: Total, inputs: &[i64]) -> Result<i64> {
        let (state, counts) = (inputs[0], &inputs[1..]);
        if counts.iter().all(|&count| count == 0) {
            return Ok(state);
        }
        let mut key = SmallVec::<[i64; 8]>::from_slice(inputs);
        key.push(Rc::as_ptr(scan).addr() as i64);
        if !scan.reads_face
            && let Some(known) = self.steps.0.find(&key)
        {
            return Ok(self.steps.1[known as usize]);
        }
        let counts = counts.iter().map(|&count| Datum::Number(count.into()));
        let arguments: SmallVec<[Datum; 4]> =
            [self.labels[state as usize].clone(), face.into()].into_iter().chain(counts).collect();
        let next = (self.stepper)(scan, &arguments)?;
        let bytes = 150 + size_of::<Datum>() as u64 * next.length();
        let (next, is_new) = self.labels.insert_full(next);
        self.memory.grow(if is_new { bytes } else { 0 })?;
        if !scan.reads_face {
            self.memory.grow(16 * (key.len() as u64 + 3))?;
            self.steps.0.number_of(&key);
            self.steps.1.push(next as i64);
        }
        Ok(next as i64)
    }

    /// What a value comes to, given its nodes.
    pub(super) fn datum(&self, value: &Value, read: &impl Fn(Node) -> i64) -> Result<Datum> {
        let item = |number: i64, unit: Option<i64>| {
            match unit {
                Some(unit) => Total::ratio(number.into(), unit.into()).map(Datum::Number),
                None => self.labels.get_index(number as usize).cloned(),
            }
            .ok_or_else(Error::overflow)
        };
        match *value {
            Value::Known(ref datum) => Ok(datum.clone()),
            Value::Number(node, unit) => item(read(node), Some(unit)),
            Value::Label(node) => item(read(node), None),
            Value::Record(ref fields) => {
                let fields = fields.iter().map(|(field, it)| Ok((*field, self.datum(it, read)?)));
                Datum::record(fields.collect::<Result<Vec<_>>>()?)
            }
            Value::List(ref items) => {
                Datum::list(items.iter().map(|it| self.datum(it, read)).collect::<Result<_>>()?)
            }
            Value::Collected(node, unit) => {
                let runs = self.multisets.get(read(node) as u32).chunks(2);
                let runs = runs.map(|run| Ok((item(run[0], unit)?, run[1] as u64)));
                runs.collect::<Result<_>>().map(Datum::Pool)
            }
            Value::Pool(_) => unreachable!("a finished pool is collected"),
        }
    }
}
