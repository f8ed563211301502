//! Holds the whole process to its limits.
//!
//! The library stops by itself, from what it counts. This is for what it cannot count: the input,
//! the allocator's waste, one long multiplication, or a machine too slow to finish printing.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::failure::Failure;
use crate::progress::Progress;

/// A process can touch some 5 MB of new memory in this time.
const PAUSE: Duration = Duration::from_millis(2);

/// How far past a limit the library gets to stop with its own, better message.
const TIME_SLACK: f64 = 1.06;
const MEMORY_SLACK: f64 = 1.1;

/// The program's own code, stacks and buffers, which no limit is meant to cover.
const BASE_BYTES: f64 = 16e6;

/// A write that is slower than this many nanoseconds a byte is waiting for its reader, as when a
/// person pages through the answer. That time is not the program's.
const SLOWEST_WRITE: u64 = 4;

#[derive(Default)]
struct State {
    started: Option<Instant>,
    waited: Duration,
    is_writing: bool,
    has_written: bool,
    is_over: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Guard(Arc<Mutex<State>>);

impl Guard {
    /// Watches from a thread of its own, which sleeps nearly always.
    pub(crate) fn start(most_time: Duration, most_bytes: u64, progress: Progress) -> Self {
        let guard = Self::default();
        let watched = guard.clone();
        let watch = move || loop {
            std::thread::sleep(PAUSE);
            let state = watched.state();
            if let Some(failure) = state.breach(most_time, most_bytes) {
                progress.hide();
                std::process::exit(failure.report(false).into());
            }
        };
        // Where no thread can start, the library's own limits still hold.
        _ = std::thread::Builder::new().spawn(watch);
        guard
    }

    /// The time limit runs from the first call, when the input has been read.
    pub(crate) fn start_clock(&self) {
        self.state().started.get_or_insert_with(Instant::now);
    }

    pub(crate) fn finish(&self) {
        self.state().is_over = true;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn breach(&self, most_time: Duration, most_bytes: u64) -> Option<Failure> {
        let used = memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem);
        let spent =
            self.started.map_or(Duration::ZERO, |at| at.elapsed().saturating_sub(self.waited));
        let (cause, limit) = if self.is_over {
            return None;
        } else if used as f64 > MEMORY_SLACK * most_bytes as f64 + BASE_BYTES {
            ("this needs more memory than the limit allows", "memory limit (--max-memory)")
        } else if !self.is_writing && spent.as_secs_f64() > TIME_SLACK * most_time.as_secs_f64() {
            ("no whole answer within the time limit", "time limit (--max-seconds)")
        } else {
            return None;
        };
        let cut = if self.has_written { ", so what was printed is incomplete" } else { "" };
        let help = format!("ask a smaller question, or raise the {limit}");
        Some(Failure::past_a_limit(format!("{cause}{cut}"), Some(help)))
    }
}

/// Writes to standard output, and keeps the reader's delays off the clock.
impl Write for &Guard {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        /// Short enough that the time limit is looked at between writes.
        const MOST_BYTES: usize = 1 << 20;
        let (bytes, begun) = (&bytes[..bytes.len().min(MOST_BYTES)], Instant::now());
        {
            let mut state = self.state();
            (state.is_writing, state.has_written) = (true, true);
        }
        let written = io::stdout().write(bytes);
        let own = Duration::from_nanos(SLOWEST_WRITE * bytes.len() as u64);
        let mut state = self.state();
        state.waited += begun.elapsed().saturating_sub(own);
        state.is_writing = false;
        written
    }

    /// Only the end of the answer is flushed, and then there is nothing left to stop.
    fn flush(&mut self) -> io::Result<()> {
        self.finish();
        io::stdout().flush()
    }
}
