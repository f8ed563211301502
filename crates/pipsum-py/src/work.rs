//! Runs the library without the GIL, on enough stack, under limits, and until Ctrl-C.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use pipsum::{Context, Progress};
use pyo3::prelude::*;

use crate::error::Failure;

/// The library is safe on this much stack. Python's threads may have as little as 32 KiB.
const STACK_NEEDED: usize = 2 << 20;

/// Looking for signals takes the GIL, which a busy Python thread keeps for 5 ms.
const MILLISECONDS_BETWEEN_SIGNAL_CHECKS: u64 = 50;

/// Seconds, bytes and threads (0 for one a core), already checked by `pipsum.Limits`.
#[derive(Clone, Copy, FromPyObject)]
pub(crate) struct Limits(f64, u64, usize);

impl Limits {
    /// Runs `work`. An error's position is taken to be in `source`.
    pub(crate) fn run<T: Send>(
        self,
        py: Python<'_>,
        source: Option<&str>,
        work: impl FnOnce(&Context) -> pipsum::Result<T> + Send,
    ) -> PyResult<T> {
        let Self(seconds, bytes, threads) = self;
        let raised = Arc::new(OnceLock::new());
        let ctx = Context::new()
            .with_time_limit(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
            .with_memory_limit(bytes)
            .with_threads(threads)
            .with_monitor(signal_watch(Arc::clone(&raised)));
        let outcome = detached(py, move || work(&ctx));
        // A handler's exception counts even if the work ended before it noticed.
        if let Some(exception) = raised.get() {
            return Err(exception.clone_ref(py));
        }
        outcome.map_err(|error| Failure::of(&error, source).raise(py))
    }

    pub(crate) fn bytes(self) -> u64 {
        self.1
    }
}

/// Python runs signal handlers only when asked to, and only on the thread that called us.
fn signal_watch(
    raised: Arc<OnceLock<PyErr>>,
) -> impl Fn(&Progress) -> ControlFlow<()> + Send + Sync {
    let caller = std::thread::current().id();
    let next_check = AtomicU64::new(MILLISECONDS_BETWEEN_SIGNAL_CHECKS);
    move |progress| {
        let now = progress.elapsed().as_millis() as u64;
        if now < next_check.load(Relaxed) || std::thread::current().id() != caller {
            return ControlFlow::Continue(());
        }
        next_check.store(now + MILLISECONDS_BETWEEN_SIGNAL_CHECKS, Relaxed);
        match Python::try_attach(|py| py.check_signals()) {
            Some(Err(exception)) => {
                _ = raised.set(exception);
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        }
    }
}

/// Runs `work` while other Python threads go on.
pub(crate) fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    py.detach(|| with_stack(work))
}

/// Runs `work` on a stack of its own if the thread's has too little left.
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_NEEDED, 2 * STACK_NEEDED, work)
}

/// For a loop that needs the GIL: now and then lets other threads and signal handlers run.
pub(crate) fn breathe(py: Python<'_>, turn: usize) -> PyResult<()> {
    const TURNS: usize = 1 << 18;
    if turn % TURNS != TURNS - 1 {
        return Ok(());
    }
    py.detach(|| ());
    py.check_signals()
}
