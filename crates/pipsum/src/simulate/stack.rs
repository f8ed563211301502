//! A stack of data that knows how much memory it holds.

use std::ops::Deref;

use crate::model::Datum;

#[derive(Default)]
pub(super) struct Stack {
    data: Vec<Datum>,
    /// What the data point to. That which they share is counted for each.
    bytes_behind: u64,
}

impl Stack {
    #[inline]
    pub(super) fn push(&mut self, datum: Datum) {
        self.bytes_behind += bytes_behind(&datum);
        self.data.push(datum);
    }

    /// The top of a stack that is not empty.
    #[inline]
    pub(super) fn pop(&mut self) -> Datum {
        let datum = self.data.pop().expect("a node takes only what its children left");
        self.bytes_behind -= bytes_behind(&datum);
        datum
    }

    /// Goes from the top down. A `dice` argument may hold the one below it, and so on to any
    /// depth, and in this order dropping one never drops the next.
    #[inline]
    pub(super) fn truncate(&mut self, height: usize) {
        while self.data.len() > height {
            self.pop();
        }
    }

    /// Its list counts twice, as it may have just doubled.
    pub(super) fn bytes(&self) -> u64 {
        2 * size_of_val(&self.data[..]) as u64 + self.bytes_behind
    }
}

impl Deref for Stack {
    type Target = [Datum];

    fn deref(&self) -> &[Datum] {
        &self.data
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        self.truncate(0);
    }
}

/// The items of a pool are taken to be as large as the last, which is a record if any is.
#[inline]
pub(super) fn bytes_behind(datum: &Datum) -> u64 {
    const HEADER: usize = 32;
    let of_record = |datum: &Datum| match datum {
        Datum::Record(fields) => HEADER + size_of_val(&fields[..]),
        _ => 0,
    };
    let bytes = match datum {
        Datum::Number(_) | Datum::Text(_) => 0,
        Datum::Record(_) => of_record(datum),
        Datum::List(items) => {
            let each =
                items.last().map_or(0, |item| size_of_val(item) + bytes_behind(item) as usize);
            HEADER + each.saturating_mul(items.len())
        }
        Datum::Pool(items) => {
            let each = items.runs().last().map_or(0, |run| size_of_val(run) + of_record(&run.0));
            HEADER + each.saturating_mul(items.runs().len())
        }
        Datum::Deferred(deferred) => {
            let is_shallow = |datum: &&Datum| !matches!(datum, Datum::Deferred(_));
            let captured: u64 = deferred.1.iter().filter(is_shallow).map(bytes_behind).sum();
            return captured + (2 * HEADER + size_of_val(&deferred.1[..])) as u64;
        }
    };
    bytes as u64
}
