//! A progress line on a terminal's standard error, for work that lasts over a second.

use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use pipsum::Context;

const QUIET_START: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);

#[derive(Default)]
struct State {
    is_hidden: bool,
    bar: Option<ProgressBar>,
    drawn_at: Duration,
}

/// Has no state when standard error is not a terminal.
#[derive(Clone)]
pub(crate) struct Progress(Option<Arc<Mutex<State>>>);

impl Progress {
    pub(crate) fn new() -> Self {
        Self(std::io::stderr().is_terminal().then(Arc::default))
    }

    pub(crate) fn watch(&self, ctx: Context) -> Context {
        let Some(state) = self.0.clone() else { return ctx };
        ctx.with_monitor(move |progress| {
            if progress.elapsed() > QUIET_START
                && let Ok(mut state) = state.try_lock()
            {
                state.draw(progress);
            }
            ControlFlow::Continue(())
        })
    }

    /// Clears the line, and keeps it away until [`allow`](Self::allow).
    pub(crate) fn hide(&self) {
        self.change(|state| {
            state.is_hidden = true;
            state.bar.take().inspect(ProgressBar::finish_and_clear);
        });
    }

    pub(crate) fn allow(&self) {
        self.change(|state| state.is_hidden = false);
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        if let Some(Ok(mut state)) = self.0.as_ref().map(|state| state.lock()) {
            change(&mut state);
        }
    }
}

impl State {
    fn draw(&mut self, progress: &pipsum::Progress) {
        if self.is_hidden || progress.elapsed() < self.drawn_at + REDRAW {
            return;
        }
        self.drawn_at = progress.elapsed();
        let bar = self.bar.get_or_insert_with(|| {
            ProgressBar::new_spinner().with_style(ProgressStyle::default_spinner())
        });
        let done = progress
            .fraction()
            .map(|done| format!(", about {:.0}% of this step", (100.0 * done).floor()));
        let seconds = progress.elapsed().as_secs();
        bar.set_message(format!(
            "working for {seconds} s{}; Ctrl-C stops",
            done.unwrap_or_default()
        ));
        bar.tick();
    }
}
