//! A line for each option in each situation. Each also tells which option is taken there.

use indexmap::IndexSet;

use super::{Line, Sheet, cell, column, text_cell};
use crate::ask::request::{FieldValue, ReportedChoice};
use crate::ask::{ChoiceOption, ChoiceRow, ChoiceTable};
use crate::number::Figure;

/// Cells under the names of their columns.
type Cells = Vec<(String, String)>;

impl<'a> Sheet<'a> {
    /// `names` are those of all the choices.
    pub(super) fn choice_lines(
        &'a self,
        names: &'a IndexSet<&'a String>,
        ReportedChoice { table, .. }: &'a ReportedChoice,
    ) -> impl Iterator<Item = Line<'a>> + 'a {
        let has_omissions = self.report.choices().any(|it| !it.1.table.means_omit().is_empty());
        let omitted = has_omissions.then(|| text_cell(&table.means_omit().join(", ")));
        table.rows().iter().flat_map(move |row| {
            let start = self.situation_cells(names, table, row);
            let mut ends: Vec<_> = row.means().map(|it| self.option_cells(it, &omitted)).collect();
            ends.resize(ends.len().max(1), Vec::new());
            let line =
                move |end| start.iter().cloned().chain(end).map(|it| cell(it.0, it.1)).collect();
            ends.into_iter().map(line)
        })
    }

    fn situation_cells(
        &self,
        names: &IndexSet<&String>,
        table: &ChoiceTable,
        row: &ChoiceRow,
    ) -> Cells {
        let mut cells = vec![("choice".into(), text_cell(table.formula()))];
        for &name in names {
            let value = table.names().iter().zip(row.situation()).find(|it| it.0 == name);
            let value = value.map_or("", |it| it.1);
            let text = if value.parse::<i64>().is_ok() { value.into() } else { text_cell(value) };
            cells.push((column(name, &self.beside_names, "_name"), text));
        }
        cells.push(("option".into(), text_cell(row.chosen().name())));
        cells.push(("place".into(), row.option().to_string()));
        cells
    }

    fn option_cells(
        &self,
        (option, mean): (&ChoiceOption, Option<&Figure>),
        omitted: &Option<String>,
    ) -> Cells {
        let fraction =
            || mean.and_then(Figure::fraction).map(ToString::to_string).unwrap_or_default();
        let mean = mean.map(|mean| self.spelled(&FieldValue::Figure(mean.clone())));
        let cells = [
            ("candidate", Some(text_cell(option.name()))),
            ("mean", Some(mean.unwrap_or_default())),
            ("mean_fraction", self.report.fractions.then(fraction)),
            ("mean_omits", omitted.clone()),
        ];
        cells.into_iter().filter_map(|(name, text)| Some((name.into(), text?))).collect()
    }
}
