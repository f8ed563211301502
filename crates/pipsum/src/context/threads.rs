//! Threads, started only when work is first shared out.

use super::Context;
use crate::error::Result;

#[derive(Default)]
pub(super) struct Workers {
    #[cfg(feature = "threads")]
    wanted: usize,
    #[cfg(feature = "threads")]
    pool: std::sync::OnceLock<Option<rayon::ThreadPool>>,
}

#[cfg(not(feature = "threads"))]
impl Workers {
    pub(super) fn at_most(_threads: usize) -> Self {
        Self {}
    }
}

#[cfg(feature = "threads")]
impl Workers {
    pub(super) fn at_most(wanted: usize) -> Self {
        Self { wanted, pool: Default::default() }
    }

    /// The threads beside the caller's, or `None` if there are to be none or they cannot start.
    fn pool(&self) -> Option<&rayon::ThreadPool> {
        let start = || {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let helpers = if self.wanted == 0 { cores } else { self.wanted.min(cores) } - 1;
            let builder = rayon::ThreadPoolBuilder::new().num_threads(helpers).stack_size(8 << 20);
            (helpers > 0).then(|| builder.build().ok())?
        };
        if self.wanted == 1 { None } else { self.pool.get_or_init(start).as_ref() }
    }
}

impl Context {
    /// How many threads share work. The first call starts them, which costs some 100 µs.
    pub(crate) fn threads(&self) -> usize {
        #[cfg(feature = "threads")]
        if let Some(pool) = self.workers.pool() {
            return pool.current_num_threads() + 1;
        }
        1
    }

    /// Runs `job` on each item, on all threads, and returns the results in the items' order.
    ///
    /// The caller's thread takes its share, so that a monitor tied to it is still consulted.
    /// After a failure no further item is begun, and the earliest item's error is returned.
    pub(crate) fn par_map<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        job: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        #[cfg(feature = "threads")]
        if items.len() > 1
            && let Some(pool) = self.workers.pool()
        {
            return share_out(self, pool, items, &job);
        }
        items.into_iter().map(job).collect()
    }
}

#[cfg(feature = "threads")]
fn share_out<T: Send, R: Send>(
    ctx: &Context,
    pool: &rayon::ThreadPool,
    items: Vec<T>,
    job: &(dyn Fn(T) -> Result<R> + Sync),
) -> Result<Vec<R>> {
    use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
    use std::sync::{Mutex, PoisonError};

    let helpers = pool.current_num_threads().min(items.len() - 1);
    let mut results: Vec<Option<Result<R>>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(Some(items.into_iter().zip(&mut results)));
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || lock().as_mut()?.next();
    let work = || {
        while let Some((item, slot)) = next() {
            if slot.insert(job(item)).is_err() {
                *lock() = None;
            }
        }
    };
    pool.in_place_scope(|scope| {
        let (working, all_done) = mpsc::channel::<()>();
        for working in std::iter::repeat_n(working, helpers) {
            scope.spawn(|_| {
                work();
                drop(working);
            });
        }
        work();
        // A cancel that the monitor asks for here reaches the others through the context. A pool
        // thread must not wait this way: what it waits for may be in its own queue.
        let pause = std::time::Duration::from_millis(10);
        while ctx.monitor.is_some()
            && pool.current_thread_index().is_none()
            && all_done.recv_timeout(pause) == Err(Timeout)
        {
            _ = ctx.poll();
        }
    });
    drop(queue);
    results.into_iter().flatten().collect()
}
