//! A sweep reduced to one figure for each roll and each combination of values.

use super::figures::{self, Share};
use super::{Body, Output, Question, Report};
use crate::answer::{Chance, Figure};
use crate::number::{Float, Fraction, Total};

#[derive(Clone)]
pub(super) enum Score {
    Chance(Chance),
    Mean(Figure),
    Total(Total),
    Residue(u64),
    Unknown,
}

/// One roll's scores, in the order of the swept values.
pub(super) struct Column {
    pub(super) name: String,
    pub(super) scores: Vec<Score>,
}

impl Score {
    fn of(output: &Output) -> Self {
        let of_mean = |mean: &Figure| match mean.fraction() {
            _ if !output.is_yes_or_no => Self::Mean(mean.clone()),
            Some(exact) => Self::Chance(Chance::exact(exact.clone())),
            None => Self::Chance(Chance::float(Float::new(mean.value()))),
        };
        match &output.body {
            Body::Table(series) => {
                series.summary.as_ref().map_or(Self::Unknown, |summary| of_mean(&summary.mean))
            }
            Body::Mean(mean) => of_mean(mean),
            Body::Stats(stats) => of_mean(&stats.mean),
            Body::Chance(chance) => Self::Chance(chance.clone()),
            Body::Residue(residue) => Self::Residue(*residue),
            Body::Modes(modes) => Self::Total(modes.smallest()),
            Body::Threshold(found) => Self::Total(found.total),
            Body::Versus(_) | Body::Rolls(_) => Self::Unknown,
        }
    }

    pub(super) fn value(&self) -> Option<f64> {
        match self {
            Self::Chance(chance) => Some(chance.to_f64()),
            Self::Mean(mean) => Some(mean.value()),
            Self::Total(total) => Some(total.to_f64()),
            Self::Residue(_) | Self::Unknown => None,
        }
    }

    pub(super) fn fraction(&self) -> Option<Fraction> {
        match self {
            Self::Chance(chance) => chance.fraction().cloned(),
            Self::Mean(mean) => mean.fraction().cloned(),
            Self::Total(total) => Some((*total).into()),
            Self::Residue(_) | Self::Unknown => None,
        }
    }

    /// Whether this is certainly lower than `other`; floats within their accuracy count as a tie.
    pub(super) fn is_below(&self, other: &Self) -> bool {
        if let Some((mine, theirs)) = self.fraction().zip(other.fraction()) {
            return mine < theirs;
        }
        if let (Self::Chance(mine), Self::Chance(theirs)) = (self, other) {
            return mine.value() * Float::new(1.0 + 2e-12) < theirs.value();
        }
        self.value()
            .zip(other.value())
            .is_some_and(|(mine, theirs)| mine + 2e-12 * mine.abs() < theirs)
    }

    pub(super) fn text(&self, places: usize) -> String {
        match self {
            Self::Chance(chance) if chance.is_exact() => Share::from(chance).percent(places),
            Self::Chance(chance) => figures::chance_text(chance, Some(places)),
            Self::Mean(mean) => figures::figure_text(mean, places),
            Self::Total(total) => total.to_string(),
            Self::Residue(residue) => residue.to_string(),
            Self::Unknown => "?".into(),
        }
    }
}

impl Report {
    pub(super) fn columns(&self) -> Vec<Column> {
        if self.question != Question::Versus {
            let column = |outputs: &[Output]| Column {
                name: outputs[0].name.clone(),
                scores: outputs.iter().map(Score::of).collect(),
            };
            return self.outputs.chunks(self.per_roll).map(column).collect();
        }
        let column = |(side, name): (usize, &str)| {
            let score = |output: &Output| match &output.body {
                Body::Versus(odds) => {
                    Score::Chance([&odds.win, &odds.tie, &odds.lose][side].clone())
                }
                _ => Score::Unknown,
            };
            Column { name: name.into(), scores: self.outputs.iter().map(score).collect() }
        };
        ["first higher", "tie", "second higher"].into_iter().enumerate().map(column).collect()
    }

    /// What the question's figure is, in words.
    pub(super) fn subject(&self) -> String {
        let percent =
            |share: &Fraction| Share::from(&Chance::exact(share.clone())).long_percent(None);
        let event = |at_least: Option<Total>, at_most: Option<Total>| match (at_least, at_most) {
            (Some(low), Some(high)) if low == high => format!("chance of exactly {low}"),
            (Some(low), Some(high)) => format!("chance of {low} to {high}"),
            (Some(low), None) => format!("chance of at least {low}"),
            (None, Some(high)) => format!("chance of at most {high}"),
            (None, None) => "chance".into(),
        };
        match &self.question {
            Question::Table { .. } | Question::Stats
                if self.outputs.iter().all(|output| output.is_yes_or_no) =>
            {
                "chance".into()
            }
            Question::Table { .. } | Question::Stats | Question::Rolls { .. } => "mean".into(),
            &Question::Chance { at_least, at_most } => event(at_least, at_most),
            &Question::Residue { at_least, at_most, prime } => {
                format!("{} modulo {prime}", event(at_least, at_most))
            }
            Question::Mode => "mode".into(),
            Question::Quantile(share) => format!("{} quantile", percent(share)),
            Question::Target(share) => format!("highest target met {} of the time", percent(share)),
            Question::Versus => "chance".into(),
        }
    }
}
