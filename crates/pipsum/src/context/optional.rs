//! Work that an answer can do without, on a budget of counted work.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::Context;
use crate::error::{ErrorKind, Result};

/// The most of the time limit that one optional step may count on. Estimates can be off severalfold,
/// and running out of real time loses the whole answer.
const SHARE_OF_LIMIT: f64 = 0.2;

impl Context {
    /// Runs `work` for at most `seconds` of estimated work, and gives `None` if it needs more, or
    /// more memory. The clock has no say in that: the time limit is an error here as anywhere.
    pub(crate) fn optionally<T>(
        &self,
        seconds: f64,
        work: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.on_budget(seconds, self.time_limit, work)
    }

    /// The same for a last addition to an answer, which must not be lost if estimates are far off.
    /// It gives `None` too when only the time to write the answer is left.
    pub(crate) fn if_time_allows<T>(
        &self,
        seconds: f64,
        work: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<Option<T>> {
        match self.on_budget(seconds, self.time_limit - self.time_limit / 8, work) {
            Err(error) if error.is_out_of_time() => Ok(None),
            result => result,
        }
    }

    fn on_budget<T>(
        &self,
        seconds: f64,
        time_limit: Duration,
        work: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let seconds = seconds.min(SHARE_OF_LIMIT * self.time_limit.as_secs_f64());
        let started = self.work.load(Relaxed);
        let limit = started.saturating_add((seconds * 1e9) as u64);
        let budgeted = Self { time_limit, work_limit: limit.min(self.work_limit), ..self.fork() };
        let result = work(&budgeted);
        let ended = budgeted.work.into_inner();
        self.work.fetch_add(ended.wrapping_sub(started), Relaxed);
        match result {
            Err(error) if error.kind() == ErrorKind::Limit && !error.is_out_of_time() => Ok(None),
            // Which thread notices the budget, and when, must not decide the answer.
            Ok(_) if ended > limit => Ok(None),
            result => result.map(Some),
        }
    }

    /// The work that one optional figure may count on, of the time that earlier work has left.
    pub(crate) fn seconds_to_spare(&self) -> f64 {
        SHARE_OF_LIMIT * (self.time_limit.as_secs_f64() - self.seconds_worked())
    }

    /// The estimated work done so far.
    pub(crate) fn seconds_worked(&self) -> f64 {
        self.work.load(Relaxed) as f64 * 1e-9
    }

    /// For an answer that has begun to be written, and must be finished.
    pub(crate) fn without_time_limit(&self) -> Self {
        Self { time_limit: Duration::MAX, ..self.fork() }
    }

    /// Runs one of several jobs that share the threads. What it chooses by its work done so far must
    /// not depend on theirs.
    pub(crate) fn apart<T>(&self, job: impl FnOnce(&Self) -> T) -> T {
        let own = self.fork();
        let started = own.work.load(Relaxed);
        let result = job(&own);
        self.work.fetch_add(own.work.into_inner().wrapping_sub(started), Relaxed);
        result
    }

    /// A context with the same limits, which counts its work apart.
    fn fork(&self) -> Self {
        Self {
            time_limit: self.time_limit,
            work_limit: self.work_limit,
            clock: self.clock.clone(),
            started: self.started,
            monitor: self.monitor.clone(),
            cancelled: self.cancelled.clone(),
            work: self.work.load(Relaxed).into(),
            poll_is_due: false.into(),
            step: Default::default(),
            last_id: self.last_id.clone(),
            memory: self.memory.clone(),
            workers: self.workers.clone(),
            explanation: self.explanation.clone(),
        }
    }
}
