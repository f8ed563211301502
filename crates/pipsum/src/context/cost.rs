//! Estimates of time and memory, and the refusal of work that cannot fit.

use std::fmt;
use std::ops::Add;
use std::sync::atomic::Ordering::Relaxed;

use super::Context;
use crate::error::{Error, Result};

/// What a method is expected to take on one core of a common machine.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    pub(crate) bytes: f64,
}

/// Estimates are rough and machines differ, so only work this far past the time left is refused.
const BENEFIT_OF_DOUBT: f64 = 2.0;

/// Shorter work is always tried, and gets no progress figure of its own.
const LONG_SECONDS: f64 = 0.05;

impl Cost {
    pub(crate) const IMPOSSIBLE: Self = Self { seconds: f64::INFINITY, bytes: f64::INFINITY };

    pub(crate) fn new(nanoseconds: f64, bytes: f64) -> Self {
        Self { seconds: nanoseconds * 1e-9, bytes }
    }

    fn is_within(self, seconds: impl FnOnce() -> f64) -> bool {
        self.seconds <= LONG_SECONDS || self.seconds <= BENEFIT_OF_DOUBT * seconds()
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { seconds: self.seconds + other.seconds, bytes: self.bytes + other.bytes }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "about {} and {}", seconds_in_words(self.seconds), bytes_in_words(self.bytes))
    }
}

impl Context {
    /// Whether work of this cost is within the limits. Methods are chosen by this, so it counts
    /// the whole time limit and not what the clock leaves of it.
    pub(crate) fn fits(&self, cost: Cost) -> bool {
        cost.bytes <= self.memory_left() as f64
            && self.has_budget_for(cost)
            && cost.is_within(|| self.time_limit.as_secs_f64())
    }

    /// Refuses work that is known not to fit, and otherwise measures progress against its cost.
    pub(crate) fn admit(&self, cost: Cost) -> Result<()> {
        if cost.bytes > self.memory_left() as f64 {
            return Err(self.memory.refusal(cost.bytes + self.memory.held() as f64));
        }
        if !self.has_budget_for(cost) {
            return Err(over_budget());
        }
        if !cost.is_within(|| self.time_limit.saturating_sub(self.elapsed()).as_secs_f64()) {
            let needed = seconds_in_words(cost.seconds);
            let limit = seconds_in_words(self.time_limit.as_secs_f64());
            return Err(Error::out_of_time(if cost.seconds > self.time_limit.as_secs_f64() {
                format!("this would take about {needed}, and the time limit is {limit}")
            } else {
                format!("this would take about {needed} more, past the time limit of {limit}")
            }));
        }
        if cost.seconds > LONG_SECONDS && self.step_fraction().is_none() {
            let work = self.work.load(Relaxed);
            self.step.0.store(work, Relaxed);
            self.step.1.store(work.saturating_add((cost.seconds * 1e9) as u64), Relaxed);
        }
        Ok(())
    }

    /// Whether the clock leaves this long. It may decide a refusal, and never an answer.
    pub(crate) fn has_time_for(&self, seconds: f64) -> bool {
        seconds <= self.time_limit.saturating_sub(self.elapsed()).as_secs_f64()
    }

    fn has_budget_for(&self, cost: Cost) -> bool {
        self.work_limit == u64::MAX
            || cost
                .is_within(|| self.work_limit.saturating_sub(self.work.load(Relaxed)) as f64 * 1e-9)
    }
}

pub(super) fn over_budget() -> Error {
    Error::limit("an optional part of the answer would take long")
}

pub(super) fn seconds_in_words(seconds: f64) -> String {
    const UNITS: [(f64, &str); 6] = [
        (1e-6, "µs"),
        (1e-3, "ms"),
        (1.0, "s"),
        (3600.0, "h"),
        (86400.0, "days"),
        (3.15e7, "years"),
    ];
    in_units(seconds, &UNITS)
}

pub(super) fn bytes_in_words(bytes: f64) -> String {
    let units: Vec<_> =
        (0..).map(|n| 1024f64.powi(n)).zip(["bytes", "KiB", "MiB", "GiB", "TiB"]).collect();
    in_units(bytes, &units)
}

fn in_units(amount: f64, units: &[(f64, &str)]) -> String {
    let (size, name) = units.iter().rfind(|(size, _)| amount >= *size).unwrap_or(&units[0]);
    match amount / size {
        figure if figure < 10.0 => format!("{} {name}", (figure * 10.0).round() / 10.0),
        figure if figure < 1e6 => format!("{figure:.0} {name}"),
        figure => format!("{:.0e} {name}", figure.min(1e308)),
    }
}
