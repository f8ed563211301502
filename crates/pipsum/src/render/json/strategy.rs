//! Every situation of each choice, with the mean of each option.

use std::io;

use super::{JsonObject, is_past_doubles, number, object};
use crate::ask::request::ReportedChoice;
use crate::ask::{ChoiceOption, ChoiceRow};
use crate::number::Figure;
use crate::render::safe;

/// A value as a formula spells it: a number if a double can hold it, and otherwise a string.
fn spelled(value: &str) -> String {
    match value.parse::<i64>() {
        Ok(whole) if !is_past_doubles(whole.into()) => whole.to_string(),
        _ => safe::json(value),
    }
}

fn row(names: &[String], row: &ChoiceRow, fractions: bool) -> String {
    let situation = names.iter().zip(row.situation());
    let weighed = |(option, mean): (&ChoiceOption, Option<&Figure>)| {
        let fraction = mean.and_then(Figure::fraction).filter(|_| fractions);
        let fields = [
            ("option", safe::json(option.name())),
            ("mean", mean.map_or("null".into(), |mean| number(mean.value()))),
        ];
        object(fields.into_iter().chain(fraction.map(|it| ("mean_fraction", format!("\"{it}\"")))))
    };
    let fields = [
        ("situation", object(situation.map(|(name, value)| (&**name, spelled(value))))),
        ("option", safe::json(row.chosen().name())),
        ("place", row.option().to_string()),
        ("picks", object(row.picks().iter().map(|it| (&*it.0, spelled(&it.1))))),
    ];
    let options: Vec<_> = row.means().map(weighed).collect();
    let options = (!options.is_empty()).then(|| ("options", format!("[{}]", options.join(","))));
    format!("\n{}", object(fields.into_iter().chain(options)))
}

impl JsonObject<'_> {
    pub(super) fn choices(&mut self, choices: &[ReportedChoice]) -> io::Result<()> {
        self.field("choices", "[")?;
        for (index, ReportedChoice { table, has_exact_means, .. }) in choices.iter().enumerate() {
            let (separator, fractions) = (if index == 0 { "" } else { "," }, self.fractions);
            write!(self.out, "{separator}\n{{\"choice\":{}", safe::json(table.formula()))?;
            self.strings("names", table.names())?;
            self.field("exact", has_exact_means)?;
            self.strings("means_omit", table.means_omit())?;
            self.list("rows", table.rows().iter().map(|it| row(table.names(), it, fractions)))?;
            self.out.write_all(b"}")?;
        }
        self.out.write_all(b"]")
    }
}
