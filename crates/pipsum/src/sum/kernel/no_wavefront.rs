//! Stands in for the vector kernel on processors that it is not written for.

use super::recurrence::Recurrence;
use crate::context::{Context, Meter};
use crate::error::Result;
use crate::table::Counts;

pub(super) enum Wavefront {}

impl Wavefront {
    pub(super) fn new(_: &Recurrence, _: u64, _: u64, _: &Context) -> Option<Self> {
        None
    }

    pub(super) fn take_over(&self, _: &mut Counts, _: &mut Meter, _: u64) -> Result<()> {
        match *self {}
    }
}
