//! Chooses how to add two tables, from their sizes, so that a plan can ask before they exist.

use crate::context::Cost;
use crate::number::gcd;

/// One product of packed tables cannot be interrupted, so none has factors of more limbs.
pub(super) const PACKED_LIMBS: usize = 1 << 19;

/// What the cost of adding a table depends on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TableSize {
    pub(crate) rows: f64,
    /// The distance from the lowest total to the highest.
    pub(crate) span: f64,
    /// What divides the distance between any two totals; 0 for a single row.
    pub(crate) step: u64,
    /// The length of the denominator; `None` in floats.
    pub(crate) bits: Option<f64>,
    /// The distance over which chances stay within 2^-100 of the highest.
    pub(crate) bulk: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum ProductMethod {
    /// Pair by pair, for totals so far apart that most pairs give a row of their own.
    Pairs,
    Words,
    Limbs,
    Packed,
    Tiled,
}

impl TableSize {
    fn words(self) -> f64 {
        self.bits.map_or(1.0, |bits| (bits / 64.0).ceil().max(1.0))
    }

    /// The places that the table spans on a grid of `step`.
    fn width(self, step: u64) -> f64 {
        self.span / step.max(1) as f64 + 1.0
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        let sum = Self {
            rows: self.rows * other.rows,
            span: self.span + other.span,
            step: gcd(self.step, other.step),
            bits: self.bits.zip(other.bits).map(|(a, b)| a + b),
            bulk: self.bulk.hypot(other.bulk),
        };
        Self { rows: sum.rows.min(sum.width(sum.step)), ..sum }
    }

    pub(crate) fn add_cost(self, other: Self) -> Cost {
        self.plan(other).1
    }

    /// What a moving sum costs that ends in this table.
    pub(crate) fn window_cost(self) -> Cost {
        let (rows, words) = (self.width(self.step), self.words());
        Cost::new(rows * (14.0 + words), rows * 16.0 * (words + 1.0))
    }

    pub(super) fn plan(self, other: Self) -> (ProductMethod, Cost) {
        let sum = self.plus(other);
        let (rows, words, pairs) = (sum.width(sum.step), sum.words(), self.rows * other.rows);
        let (a, b) = (self.width(sum.step), other.width(sum.step));
        let products = if sum.bits.is_some() { self.words() * other.words() } else { 1.0 };
        let by_pairs = Cost::new(
            pairs * (10.0 + products) + 100.0 * sum.rows,
            sum.rows * (112.0 + 16.0 * words),
        );
        let bytes = rows * (words + 1.0) * 8.0;
        let direct = match sum.bits {
            _ if rows > 8.0 * pairs => (ProductMethod::Pairs, by_pairs),
            None => {
                let band = self.bulk.min(other.bulk) / sum.step.max(1) as f64 + 512.0;
                (
                    ProductMethod::Tiled,
                    Cost::new(0.1 * (a * b).min(rows * band / 2.0) + 25.0 * rows, 32.0 * rows),
                )
            }
            Some(..=64.0) => (
                ProductMethod::Words,
                Cost::new(0.5 * self.rows.min(other.rows) * a.max(b) + 4.0 * rows, bytes),
            ),
            Some(_) => (
                ProductMethod::Limbs,
                Cost::new(pairs * (4.0 + 0.6 * products) + 3.0 * rows * words, bytes),
            ),
        };
        let packed = sum.bits.filter(|_| direct.0 != ProductMethod::Pairs).map(|_| {
            let piece = (a.min(b) * words).min(PACKED_LIMBS as f64);
            let product = (2.5 * piece.powf(1.55)).min(28.0 * piece * (piece + 2.0).log2());
            let pieces = (a * words / piece) * (b * words / piece);
            (
                ProductMethod::Packed,
                Cost::new(500.0 + product * pieces, 2.0 * bytes + 100.0 * piece),
            )
        });
        let cheaper = |a: (ProductMethod, Cost), b: (ProductMethod, Cost)| {
            if b.1.seconds < a.1.seconds { b } else { a }
        };
        packed.into_iter().fold(cheaper(direct, (ProductMethod::Pairs, by_pairs)), cheaper)
    }
}
