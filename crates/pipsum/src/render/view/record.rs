//! An answer as named figures. JSON, CSV and the text of statistics and sweeps all read these.

use std::borrow::Cow;

use crate::ask::request::Content;
use crate::number::{Chance, Figure, Float, Fraction, Total};
use crate::table::{Extreme, Outcome, Stats};

/// One value of an answer. Each format says once how it spells each kind.
#[derive(Clone)]
pub(crate) enum FieldValue<'a> {
    /// `None` where it is out of reach.
    Total(Option<Total>),
    /// An end of the totals that is not itself a known total.
    OpenEnd(Extreme),
    Chance(Cow<'a, Chance>),
    Figure(&'a Figure),
    /// A square root, which has no fraction.
    Deviation(f64),
    Residue(u64),
    Text(&'a str),
    Outcome(&'a Outcome),
}

/// Values under the names that JSON and CSV give them.
pub(crate) type Record<'a> = Vec<(&'static str, FieldValue<'a>)>;

impl<'a> From<&'a Chance> for FieldValue<'a> {
    fn from(chance: &'a Chance) -> Self {
        Self::Chance(Cow::Borrowed(chance))
    }
}

impl From<Total> for FieldValue<'_> {
    fn from(total: Total) -> Self {
        Self::Total(Some(total))
    }
}

impl From<Extreme> for FieldValue<'_> {
    fn from(extreme: Extreme) -> Self {
        if let Extreme::At(total) = extreme { total.into() } else { Self::OpenEnd(extreme) }
    }
}

impl FieldValue<'_> {
    /// Whether it is a chance or a figure, which may come as a fraction or only as a float.
    pub(crate) fn is_real(&self) -> bool {
        matches!(self, Self::Chance(_) | Self::Figure(_))
    }

    /// The exact value of a chance or a figure.
    pub(crate) fn fraction(&self) -> Option<&Fraction> {
        match self {
            Self::Chance(chance) => chance.fraction(),
            Self::Figure(figure) => figure.fraction(),
            _ => None,
        }
    }
}

/// The figures that stand once in an answer, beside any rows, ties or rolls.
pub(crate) fn fields(content: &Content) -> Record<'_> {
    match content {
        Content::Table(reported) => reported.summary.as_ref().map_or_else(Vec::new, |summary| {
            let mode = summary.modes.as_ref().map(|modes| modes.smallest());
            [spread(&summary.stats), vec![("mode", FieldValue::Total(mode))]].concat()
        }),
        Content::Mean(mean) => vec![("mean", FieldValue::Figure(mean))],
        Content::Chance(chance) => vec![("p", chance.into())],
        Content::Residue(residue) => vec![("residue", FieldValue::Residue(*residue))],
        Content::Modes(modes) => vec![("mode", modes.smallest().into())],
        Content::Stats(stats) => {
            let middle = [
                ("median", FieldValue::Total(stats.median)),
                ("mode", FieldValue::Total(stats.mode)),
            ];
            [spread(stats), middle.into()].concat()
        }
        Content::Threshold(found) => {
            vec![("total", found.total.into()), ("p", (&found.chance).into())]
        }
        Content::Versus(odds) => {
            vec![
                ("win", (&odds.win).into()),
                ("tie", (&odds.tie).into()),
                ("lose", (&odds.lose).into()),
            ]
        }
        Content::Likeliest(likeliest) => vec![("mode", FieldValue::Outcome(&likeliest.ties[0]))],
        Content::Rolls(_) | Content::Plays(_) | Content::Outcomes(_) => Vec::new(),
    }
}

fn spread(stats: &Stats) -> Record<'_> {
    vec![
        ("min", stats.lowest.into()),
        ("max", stats.highest.into()),
        ("mean", FieldValue::Figure(&stats.mean)),
        ("variance", FieldValue::Figure(&stats.variance)),
        ("sd", FieldValue::Deviation(stats.deviation())),
    ]
}

/// How far the truth may be from any figure of an answer, if some are only bounded.
pub(crate) fn error_bound(content: &Content) -> Option<Float> {
    if let Content::Table(reported) = content {
        return reported
            .rows
            .error_bound()
            .max(reported.rows.beyond().and_then(Chance::error_bound));
    }
    if let Content::Outcomes(table) = content {
        return table.error_bound;
    }
    let bound = |(_, datum)| match datum {
        FieldValue::Chance(chance) => chance.error_bound(),
        FieldValue::Figure(figure) => figure.error_bound().map(Float::new),
        _ => None,
    };
    fields(content).into_iter().filter_map(bound).max()
}

pub(crate) fn is_exact(content: &Content) -> bool {
    match content {
        Content::Table(reported) => reported.rows.is_exact(),
        Content::Modes(modes) => modes.is_exact(),
        Content::Outcomes(table) => table.is_exact,
        Content::Likeliest(likeliest) => likeliest.is_proven,
        _ => {
            fields(content).iter().all(|(_, datum)| datum.fraction().is_some() || !datum.is_real())
        }
    }
}

pub(crate) fn is_cut_short(content: &Content) -> bool {
    matches!(content, Content::Table(reported) if reported.rows.is_cut_short())
}

/// An answer in tidy form: a record for each bin, tie or roll, or else its one record.
pub(crate) fn observations(content: &Content) -> Box<dyn Iterator<Item = Record<'_>> + '_> {
    let between = |(from, to): (Total, Total)| vec![("from", from.into()), ("to", to.into())];
    match content {
        Content::Table(reported) => Box::new(reported.rows.rows().map(move |row| {
            let chance = FieldValue::Chance(Cow::Owned(Chance::float(row.chance())));
            [between(reported.span(row.position)), vec![("p", chance)]].concat()
        })),
        Content::Modes(modes) => Box::new(
            modes.ranges().map(move |tie| [fields(content), between(tie.into_inner())].concat()),
        ),
        Content::Likeliest(likeliest) => Box::new(likeliest.ties.iter().map(|tie| {
            let ends = ["from", "to"].map(|name| (name, FieldValue::Outcome(tie)));
            [fields(content), ends.into()].concat()
        })),
        Content::Rolls(rolls) => Box::new(rolls.iter().map(|rolled| {
            vec![("total", rolled.total().into()), ("detail", FieldValue::Text(rolled.detail()))]
        })),
        _ => Box::new(std::iter::once(fields(content))),
    }
}
