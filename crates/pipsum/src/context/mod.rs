//! Limits, cancelling and progress, carried into every long loop by one value.

mod cost;
mod memory;
mod optional;
mod pages;
mod policy;
#[cfg(test)]
mod tests;
mod threads;

use std::fmt;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub(crate) use cost::Cost;
pub(crate) use memory::Reservation;
pub(crate) use pages::prefer_huge;
pub use policy::Precision;
pub(crate) use policy::{Occasion, arithmetic_in_words};

use crate::error::{Error, Result};

type Clock = Arc<dyn Fn() -> Duration + Send + Sync>;
type Monitor = Arc<dyn Fn(&Progress) -> ControlFlow<()> + Send + Sync>;

/// The clock and the monitor are consulted once in 2^18 estimated nanoseconds.
const POLL_SHIFT: u32 = 18;

/// The work that a [`Meter`] gathers before it reports.
const BATCH: u64 = 1 << 15;

/// The limits under which questions are answered, and the host's way to watch or stop them.
///
/// The time limit runs from the moment the context is made and covers all the work given to it,
/// so make one for each request, or call [`renewed`](Self::renewed) on one that holds the limits.
///
/// ```
/// use std::time::Duration;
///
/// let for_strangers = pipsum::Context::new()
///     .with_time_limit(Duration::from_millis(200))
///     .with_memory_limit(50 << 20)
///     .with_threads(1);
/// ```
pub struct Context {
    time_limit: Duration,
    /// The value of `work` at which optional work gives up.
    work_limit: u64,
    clock: Option<Clock>,
    /// What the clock showed when the time limit began to run.
    started: Duration,
    monitor: Option<Monitor>,
    cancelled: Arc<AtomicBool>,
    /// Estimated nanoseconds of work done.
    work: AtomicU64,
    /// Whether work that could not stop to check the limits has passed the time to do so.
    poll_is_due: AtomicBool,
    /// The values of `work` between which the long step under way is expected to run.
    step: (AtomicU64, AtomicU64),
    last_id: Arc<AtomicU64>,
    memory: Arc<memory::Ledger>,
    workers: Arc<threads::Workers>,
    explanation: Option<Arc<Mutex<Vec<String>>>>,
}

/// How far the work has come.
#[derive(Debug, Clone, Copy)]
pub struct Progress {
    elapsed: Duration,
    fraction: Option<f64>,
}

impl Progress {
    /// The time since the context was made.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The estimated share of the current step that is done, where its length is known.
    pub fn fraction(&self) -> Option<f64> {
        self.fraction
    }
}

impl Context {
    /// A context that allows 60 seconds, 2 GiB and every core.
    pub fn new() -> Self {
        Self {
            time_limit: Duration::from_secs(60),
            work_limit: u64::MAX,
            clock: system_clock(),
            started: Duration::ZERO,
            monitor: None,
            cancelled: Arc::default(),
            work: AtomicU64::new(0),
            poll_is_due: AtomicBool::new(false),
            step: Default::default(),
            last_id: Arc::default(),
            memory: memory::Ledger::new(2 << 30),
            workers: Arc::default(),
            explanation: None,
        }
    }

    /// A context with the same limits, monitor and threads, whose time starts now. It has used no
    /// memory, and cancelling either leaves the other alone.
    ///
    /// ```
    /// let limits = pipsum::Context::new().with_time_limit(std::time::Duration::from_secs(5));
    /// for text in ["3d6", "4d6kh3"] {
    ///     pipsum::Roll::parse(text)?.modes(&limits.renewed())?;
    /// }
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    #[must_use]
    pub fn renewed(&self) -> Self {
        Self {
            time_limit: self.time_limit,
            clock: self.clock.clone(),
            started: self.clock.as_ref().map_or(Duration::ZERO, |clock| clock()),
            monitor: self.monitor.clone(),
            memory: self.memory.emptied(),
            workers: self.workers.clone(),
            explanation: self.explanation.as_ref().map(|_| Arc::default()),
            ..Self::new()
        }
    }

    /// Sets the time after which work ends with [`ErrorKind::Limit`](crate::ErrorKind::Limit).
    #[must_use]
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = limit;
        self
    }

    /// Sets the most bytes that tables and working space may hold at one time.
    #[must_use]
    pub fn with_memory_limit(mut self, bytes: u64) -> Self {
        self.memory = memory::Ledger::new(bytes);
        self
    }

    /// Sets the most threads to use, the caller's included. 0 means one for each core.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.workers = Arc::new(threads::Workers::at_most(threads));
        self
    }

    /// Supplies the clock: any steadily rising time. Bare WebAssembly has none of its own, and
    /// without this the time limit there counts estimated work instead.
    #[must_use]
    pub fn with_clock(mut self, now: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        self.started = now();
        self.clock = Some(Arc::new(now));
        self
    }

    /// Has `monitor` called many times a second during long work, from any of its threads.
    /// Returning `Break` cancels the work.
    #[must_use]
    pub fn with_monitor(
        mut self,
        monitor: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        self.monitor = Some(Arc::new(monitor));
        self
    }

    /// Records which methods are chosen and why, for [`take_explanation`](Self::take_explanation).
    #[must_use]
    pub fn with_explanation(mut self) -> Self {
        self.explanation = Some(Arc::default());
        self
    }

    /// Stops, from any thread, the work under way and all later work on this context.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// The choices of method made since the last call, a line each. The wording is not stable.
    pub fn take_explanation(&self) -> Vec<String> {
        let take = |lines: &Mutex<Vec<String>>| {
            std::mem::take(&mut *lines.lock().unwrap_or_else(PoisonError::into_inner))
        };
        self.explanation.as_deref().map(take).unwrap_or_default()
    }

    pub(crate) fn explain(&self, line: impl FnOnce() -> String) {
        const MOST_LINES: usize = 24;
        let Some(lines) = &self.explanation else { return };
        let line = line();
        let mut lines = lines.lock().unwrap_or_else(PoisonError::into_inner);
        if lines.len() < MOST_LINES && !lines.contains(&line) {
            lines.push(line);
        } else if lines.len() == MOST_LINES {
            lines.push("further choices are not listed".into());
        }
    }

    /// A number above zero that this context has not given before.
    pub(crate) fn fresh_id(&self) -> u64 {
        self.last_id.fetch_add(1, Relaxed) + 1
    }

    /// Accounts for about `nanoseconds` of work, and now and then checks time and cancelling.
    #[inline]
    pub(crate) fn tick(&self, nanoseconds: u64) -> Result<()> {
        if self.count(nanoseconds) || self.poll_is_due.load(Relaxed) { self.poll() } else { Ok(()) }
    }

    /// Adds to the work done, and says whether that makes it time for a check.
    #[inline]
    fn count(&self, nanoseconds: u64) -> bool {
        let before = self.work.fetch_add(nanoseconds, Relaxed);
        before >> POLL_SHIFT != before.wrapping_add(nanoseconds) >> POLL_SHIFT
    }

    /// A tally of work for a loop too hot for [`tick`](Self::tick)'s shared counter.
    pub(crate) fn meter(&self) -> Meter<'_> {
        let batch = if self.poll_is_due.load(Relaxed) { 0 } else { BATCH };
        Meter { context: self, pending: 0, batch }
    }

    /// Checks time and cancelling now.
    #[cold]
    pub(crate) fn poll(&self) -> Result<()> {
        self.poll_is_due.store(false, Relaxed);
        let elapsed = self.elapsed();
        if let Some(monitor) = &self.monitor
            && monitor(&Progress { elapsed, fraction: self.step_fraction() }).is_break()
        {
            self.cancel();
        }
        if self.cancelled.load(Relaxed) {
            return Err(Error::cancelled());
        }
        if self.work.load(Relaxed) > self.work_limit {
            return Err(cost::over_budget());
        }
        if elapsed > self.time_limit {
            let limit = cost::seconds_in_words(self.time_limit.as_secs_f64());
            return Err(Error::out_of_time(format!("no answer within the time limit of {limit}")));
        }
        Ok(())
    }

    fn elapsed(&self) -> Duration {
        match &self.clock {
            Some(clock) => clock().saturating_sub(self.started),
            None => Duration::from_nanos(self.work.load(Relaxed)),
        }
    }

    fn step_fraction(&self) -> Option<f64> {
        let (start, end) = (self.step.0.load(Relaxed), self.step.1.load(Relaxed));
        let work = self.work.load(Relaxed);
        (start..end).contains(&work).then(|| (work - start) as f64 / (end - start) as f64)
    }
}

fn system_clock() -> Option<Clock> {
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        return None;
    }
    let start = std::time::Instant::now();
    Some(Arc::new(move || start.elapsed()))
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("time_limit", &self.time_limit)
            .field("memory", &self.memory)
            .finish_non_exhaustive()
    }
}

/// Gathers small amounts of work and passes them on to the context in batches.
pub(crate) struct Meter<'a> {
    context: &'a Context,
    pending: u64,
    batch: u64,
}

impl Meter<'_> {
    #[inline]
    pub(crate) fn tick(&mut self, nanoseconds: u64) -> Result<()> {
        self.pending = self.pending.saturating_add(nanoseconds);
        if self.pending < self.batch {
            return Ok(());
        }
        self.batch = BATCH;
        self.context.tick(std::mem::take(&mut self.pending))
    }
}

impl Drop for Meter<'_> {
    /// Many short loops must still add up to a check, which falls to whatever counts work next.
    fn drop(&mut self) {
        if self.context.count(self.pending) {
            self.context.poll_is_due.store(true, Relaxed);
        }
    }
}
