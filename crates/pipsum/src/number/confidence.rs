//! Intervals that hold the truth in 95 samples of 100.

/// The 97.5% point of the normal distribution.
const Z: f64 = 1.959_963_984_540_054;

/// The means at which a Poisson count reaches 1, 2 and 3 with a chance of 5%.
const POISSON_BOUNDS: [f64; 3] = [0.051_293, 0.355_362, 0.817_691];

/// Wilson's interval for a chance: all p with (k - np)² <= z² np(1 - p).
///
/// It covers as few as 84% where only 1, 2 or 3 plays hit or miss, so there that end is Poisson's
/// (Brown, Cai and DasGupta, 2001).
pub(crate) fn chance_interval(hits: u64, plays: u64) -> [f64; 2] {
    let n = plays as f64;
    let low = |hits: u64| {
        let k = hits as f64;
        let wilson = k * k / n / (k + Z * Z / 2.0 + Z * (k * (n - k) / n + Z * Z / 4.0).sqrt());
        let poisson = POISSON_BOUNDS.get(hits.wrapping_sub(1).min(3) as usize);
        poisson.map_or(wilson, |mean| wilson.min(mean / n))
    };
    [low(hits), 1.0 - low(plays - hits)]
}

/// The mean of some values, each with the number of plays that came to it.
pub(crate) struct MeanEstimate {
    pub(crate) mean: f64,
    /// That of one play, without bias.
    pub(crate) variance: f64,
    /// `None` if all the plays agree, which says nothing of how far off another may be.
    pub(crate) interval: Option<[f64; 2]>,
}

impl MeanEstimate {
    /// The interval is all μ with n(μ - m)² <= t²(s² + κ(μ - m)). As in Wilson's, the variance moves
    /// with the mean, by κ = E(x - m)³ / s², so it reaches further on the side of rare, large values.
    pub(crate) fn of(values: impl Iterator<Item = (f64, u64)> + Clone) -> Self {
        let n = values.clone().map(|it| it.1).sum::<u64>() as f64;
        let moment = |about: f64, power| {
            values.clone().map(|(x, count)| (x - about).powi(power) * count as f64).sum::<f64>() / n
        };
        let first = values.clone().next().map_or(0.0, |it| it.0);
        let mean = first + moment(first, 1);
        let (second, freedom) = (moment(mean, 2), (n - 1.0).max(1.0));
        let variance = second * n / freedom;
        let interval = (second > 0.0).then(|| {
            let weight = student(freedom).powi(2) / n;
            let shift = weight * moment(mean, 3) / second / 2.0;
            let reach = (shift * shift + weight * variance).sqrt();
            [mean + shift - reach, mean + shift + reach]
        });
        Self { mean, variance, interval }
    }
}

/// The 97.5% point of Student's t, by its series in 1 / `freedom` (Abramowitz and Stegun, 26.7.5).
fn student(freedom: f64) -> f64 {
    [2.372_271, 2.822_499, 2.555_850, 1.589_534]
        .iter()
        .rev()
        .fold(0.0, |sum, term| (sum + term) / freedom)
        + Z
}

/// The ranks, from 1, of the plays between which the median lies. A small sample has no such plays.
pub(crate) fn median_ranks(plays: u64) -> [Option<u64>; 2] {
    let low = ((plays as f64 + 1.0 - Z * (plays as f64).sqrt()) / 2.0).floor() as u64;
    [low, plays + 1 - low].map(|rank| (low > 0).then_some(rank))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The exact chance that the interval from `plays` plays holds `p`.
    fn coverage(p: f64, plays: u64) -> f64 {
        let (mut log, mut covered) = (plays as f64 * (-p).ln_1p(), 0.0);
        for hits in 0..=plays {
            let [low, high] = chance_interval(hits, plays);
            covered += if (low..=high).contains(&p) { log.exp() } else { 0.0 };
            log += ((plays - hits) as f64 / (hits + 1) as f64 * p / (1.0 - p)).ln();
        }
        covered
    }

    #[test]
    fn the_interval_of_a_chance_covers_common_and_rare_events() {
        for plays in [100, 1000] {
            let chances = (1..400).map(|step| 0.5 * 0.975f64.powi(step));
            let all: Vec<_> =
                chances.flat_map(|p| [p, 1.0 - p]).map(|p| coverage(p, plays)).collect();
            let worst = all.iter().copied().fold(1.0, f64::min);
            let usual = all[..100].iter().sum::<f64>() / 100.0;
            assert!(worst > 0.915 && (0.945..0.956).contains(&usual), "{worst}, {usual}");
        }
    }

    #[test]
    fn it_is_wilsons() {
        // Newcombe (1998), table 1.
        for (hits, plays, expected) in [(81, 263, [0.2553, 0.3662]), (0, 20, [0.0, 0.1611])] {
            assert_eq!(chance_interval(hits, plays).map(|end| (end * 1e4).round() / 1e4), expected);
        }
    }
}
