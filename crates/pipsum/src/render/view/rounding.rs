//! Numbers as people read them. Rounding never turns the possible into 0 or the doubtful into 100%.

use dashu_base::UnsignedAbs;
use dashu_int::UBig;

use crate::number::{Chance, Figure, Float, Fraction, Total};
use crate::table::Row;

/// The digits of a float that its promised accuracy can vouch for.
const SIGNIFICANT: i64 = 13;

/// A float this near to 1 may be certain or not, for all that its accuracy can tell.
const NEARLY_ONE: f64 = 1.0 - 1e-12;

/// Below these a chance, and a percentage that rounds to 0, have too many zeros to count by eye.
const SMALLEST_PLAIN_CHANCE: f64 = 1e-6;
const SMALLEST_PLAIN_FIGURE: f64 = 1e-4;

/// A chance to be printed.
#[derive(Debug, Clone, Default)]
pub(crate) struct ShownChance {
    pub(crate) value: Float,
    /// Ways and denominator, if exact digits are at hand.
    pub(crate) ratio: Option<(UBig, UBig)>,
    pub(crate) is_certain: bool,
}

impl From<&Chance> for ShownChance {
    fn from(chance: &Chance) -> Self {
        let ratio = chance.fraction().map(|exact| (exact.numerator().0, exact.denominator().0));
        let is_certain = ratio.as_ref().is_some_and(|(ways, whole)| ways == whole);
        Self { value: chance.value(), ratio, is_certain }
    }
}

impl From<Row<'_>> for ShownChance {
    fn from(row: Row<'_>) -> Self {
        let rows = row.distribution;
        let ratio = row.count().zip(rows.denominator()).map(|(ways, whole)| (ways.0, whole.0));
        let is_certain = rows.is_named() && rows.table.len() == 1 && rows.beyond.is_none();
        Self { value: row.chance(), ratio, is_certain }
    }
}

impl ShownChance {
    /// `12.50%`, `4.6e-7%` or `>99.99%`.
    pub(crate) fn percent(&self, places: usize) -> String {
        self.scaled(100, places) + "%"
    }

    /// A percentage with about six significant digits, unless `places` says otherwise.
    pub(crate) fn long_percent(&self, places: Option<usize>) -> String {
        match places {
            Some(places) => self.percent(places),
            None if self.value.is_zero() => "0%".into(),
            None if self.value < Float::new(SMALLEST_PLAIN_CHANCE) => {
                scientific(self.value * Float::new(100.0), 5) + "%"
            }
            None => {
                let places = (3 - self.value.decimal().1).max(4) as usize;
                without_trailing_zeros(&self.scaled(100, places)).to_owned() + "%"
            }
        }
    }

    /// A number that a spreadsheet reads, so it may round to 1. Without `places`, every digit.
    pub(crate) fn decimal(self, places: Option<usize>) -> String {
        match places {
            Some(places) => Self { is_certain: true, ..self }.scaled(1, places),
            None => self.value.to_string(),
        }
    }

    fn scaled(&self, scale: u8, places: usize) -> String {
        let value = self.value * Float::new(scale.into());
        let text = match &self.ratio {
            Some((ways, whole)) => exact_places(&(ways * scale), whole, places),
            None => float_places(value.to_f64(), places),
        };
        match without_trailing_zeros(&text) {
            "0" if value >= Float::new(SMALLEST_PLAIN_FIGURE) => {
                format!("{:.*}", value.decimal().1.unsigned_abs() as usize, value.to_f64())
            }
            "0" if !value.is_zero() => scientific(value, places.clamp(1, 3) - 1),
            "100" if !self.is_certain => {
                let nines = "9".repeat(text.len().saturating_sub("100.".len()));
                let is_rounded_to_one = self.ratio.is_none() && self.value > Float::new(NEARLY_ONE);
                match nines.len() {
                    11.. if is_rounded_to_one => "≈100".into(),
                    0 => ">99".into(),
                    _ => format!(">99.{nines}"),
                }
            }
            _ => text,
        }
    }
}

/// A lone chance in floating point that rounds to 1 may be certain or not.
pub(crate) fn chance_text(chance: &Chance, places: Option<usize>) -> String {
    if !chance.is_exact() && chance.value() > Float::new(NEARLY_ONE) {
        return "≈100%".into();
    }
    if let Some(bound) = chance.error_bound().filter(|_| chance.is_only_a_ceiling()) {
        return format!("<{}", ceiling_percent(chance.value() + bound));
    }
    ShownChance::from(chance).long_percent(places)
}

/// A bound to two digits. Adding a twentieth first makes sure that it is rounded up.
pub(crate) fn ceiling(bound: Float) -> String {
    scientific(bound * Float::new(1.05), 1)
}

/// A bound on a chance, rounded up, in the percent that chances are shown in.
pub(crate) fn ceiling_percent(bound: Float) -> String {
    scientific(bound * Float::new(105.0), 1) + "%"
}

/// A margin, rounded up to two digits.
pub(crate) fn two_digits(margin: f64) -> String {
    let places = (1.0 - margin.log10().floor()).clamp(0.0, 15.0) as usize;
    let unit = 10f64.powi(places as i32);
    format!("{:.places$}", (margin * unit).ceil() / unit)
}

fn exact_places(numer: &UBig, denom: &UBig, places: usize) -> String {
    let rounded = (numer * UBig::from(10u8).pow(places) * 2u8 + denom) / (denom * 2u8);
    let mut digits = format!("{rounded:0>width$}", width = places + 1);
    if places > 0 {
        digits.insert(digits.len() - places, '.');
    }
    digits
}

fn float_places(value: f64, places: usize) -> String {
    let whole_digits = if value == 0.0 { 1 } else { value.abs().log10().floor() as i64 + 1 };
    match usize::try_from(SIGNIFICANT - whole_digits) {
        Ok(vouched) => {
            // Halves go up, as they do for exact figures.
            let nudged = value * (1.0 + f64::EPSILON);
            format!("{nudged:.*}", places.min(vouched))
        }
        Err(_) => format!("{value:.*e}", SIGNIFICANT as usize - 1),
    }
}

/// `2.87e-18430`.
fn scientific(value: Float, places: usize) -> String {
    if value.is_zero() {
        return "0".into();
    }
    let (mantissa, tens) = value.decimal();
    match format!("{mantissa:.places$}") {
        digits if digits.starts_with("10") => format!("{:.places$}e{}", 1.0, tens + 1),
        digits => format!("{digits}e{tens}"),
    }
}

fn without_trailing_zeros(number: &str) -> &str {
    if !number.contains('.') || number.contains('e') {
        return number;
    }
    number.trim_end_matches('0').trim_end_matches('.')
}

/// `text` without its last zeros, unless it is rounded: `6` is just that, and `6.0000` near it.
pub(crate) fn trimmed<'a>(text: &'a str, figure: &Figure) -> &'a str {
    let is_whole_truth = match figure.fraction() {
        Some(exact) => text.parse::<Fraction>().is_ok_and(|shown| shown == *exact),
        None => text
            .parse::<f64>()
            .is_ok_and(|shown| (shown - figure.value()).abs() <= Float::TOO_CLOSE * shown.abs()),
    };
    if is_whole_truth { without_trailing_zeros(text) } else { text }
}

/// A mean or variance to `places` places.
pub(crate) fn figure_text(figure: &Figure, places: usize) -> String {
    let text = fixed_places(figure, places);
    match without_trailing_zeros(&text) {
        "0" if let Some((sign, size)) = figure.beyond_doubles() => {
            sign.to_owned() + &scientific(size, 1)
        }
        "0" if figure.value() != 0.0 => format!("{:.1e}", figure.value()),
        _ => text,
    }
}

/// The same among larger figures, where it may round to 0.
pub(crate) fn fixed_places(figure: &Figure, places: usize) -> String {
    let text = match figure.fraction() {
        Some(exact) => {
            let (numer, denom) = exact.parts();
            let sign = if exact.is_negative() { "-" } else { "" };
            format!("{sign}{}", exact_places(&numer.unsigned_abs(), denom, places))
        }
        None => float_places(figure.value(), places),
    };
    match without_trailing_zeros(&text) {
        "-0" => text[1..].into(),
        _ => text,
    }
}

pub(crate) fn deviation_text(deviation: f64, places: usize) -> String {
    figure_text(&Figure::float(deviation), places)
}

/// A total as a plain number: all its digits if it is whole, else the nearest double.
pub(crate) fn total_number(total: Total) -> String {
    match total.to_i64() {
        Some(whole) => itoa::Buffer::new().format(whole).into(),
        None => crate::number::float_text(total.to_f64()),
    }
}
