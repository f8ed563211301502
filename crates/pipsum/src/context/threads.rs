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
            return share_out(pool, items, &job);
        }
        items.into_iter().map(job).collect()
    }
}

#[cfg(feature = "threads")]
fn share_out<T: Send, R: Send>(
    pool: &rayon::ThreadPool,
    items: Vec<T>,
    job: &(dyn Fn(T) -> Result<R> + Sync),
) -> Result<Vec<R>> {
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
        (0..helpers).for_each(|_| scope.spawn(|_| work()));
        work();
    });
    drop(queue);
    results.into_iter().flatten().collect()
}
