//! An axis: where values fall on the page, and round ticks with their labels.

use crate::render::view::lines::round_step;

pub(super) struct ChartAxis {
    low: f64,
    high: f64,
    /// The page coordinates of `low` and `high`.
    pub(super) ends: (f64, f64),
    step: f64,
}

impl ChartAxis {
    /// An axis over `low..=high` with at most `most_ticks` ticks, none finer than `finest`.
    pub(super) fn new(
        (low, high): (f64, f64),
        ends: (f64, f64),
        most_ticks: f64,
        finest: f64,
    ) -> Self {
        let pad = if high - low > 1e-13 * high.abs() { 0.0 } else { (0.1 * low.abs()).max(1.0) };
        let (low, high) = (low - pad, high + pad);
        Self {
            low,
            high,
            ends,
            step: round_step(((high - low) / most_ticks).max(1e-300)).max(finest),
        }
    }

    /// Stretches the axis to end on ticks.
    pub(super) fn rounded_out(mut self) -> Self {
        self.low = (self.low / self.step + 1e-9).floor() * self.step;
        self.high = (self.high / self.step - 1e-9).ceil() * self.step;
        self
    }

    pub(super) fn place(&self, value: f64) -> f64 {
        self.ends.0 + (value - self.low) / (self.high - self.low) * (self.ends.1 - self.ends.0)
    }

    /// Each tick's place, and its value times `scale` in no more digits than the step needs.
    pub(super) fn ticks(&self, scale: f64) -> Vec<(f64, String)> {
        let last_digit = (self.step * scale * 1.001).log10().floor();
        let first_digit = (self.low.abs().max(self.high.abs()) * scale).log10().floor();
        let label = |value: f64| match value * scale {
            0.0 => "0".into(),
            value if last_digit >= 6.0 || first_digit < -4.0 => {
                format!("{value:.*e}", (first_digit - last_digit).max(0.0) as usize)
            }
            value => format!("{value:.*}", (-last_digit).max(0.0) as usize),
        };
        let first = (self.low / self.step - 1e-9).ceil();
        let values = (0..30).map(|n| (first + f64::from(n)) * self.step);
        values
            .take_while(|&value| value <= self.high + self.step * 1e-9)
            .map(|value| (self.place(value), label(value)))
            .collect()
    }
}
