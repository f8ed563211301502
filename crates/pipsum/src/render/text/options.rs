//! The options of a choice, best first.

use std::io;

use unicode_width::UnicodeWidthStr;

use super::answers::of_field;
use super::{Page, columns};
use crate::ask::request::{FieldValue, Finding};
use crate::render::cost;
use crate::render::safe::{printable, shortened};
use crate::render::view::rounding::{ShownChance, figure_text};
use crate::render::view::strategy::apart_from_subject;
use crate::render::view::sweep::chance_of_yes;
use crate::render::view::wording::joint_accuracy;
use crate::table::Outcome;

/// An option's name keeps this many columns, however long the figures are.
const NAME_COLUMNS: usize = 30;

impl Page<'_> {
    pub(super) fn options(&mut self) -> io::Result<()> {
        let report = self.report;
        for options in report.findings.chunk_by(|_, next| next.repeats_roll) {
            self.heading(&options[0])?;
            self.line("")?;
            self.ranking(options)?;
            self.line("")?;
        }
        self.remark(&joint_accuracy(&report.findings))
    }

    fn ranking(&mut self, options: &[Finding]) -> io::Result<()> {
        let shown = &options[..options.len().min(self.most_lines())];
        cost::tick(self.ctx, cost::TEXT_LINE as u64 * shown.len() as u64)?;
        let names = shown.iter().map(|option| match option.figure("option") {
            FieldValue::Outcome(Outcome::Text(name)) => &name[..],
            _ => "",
        });
        let (subject, names) = apart_from_subject(&names.collect::<Vec<_>>());
        let worth = if options[0].is_yes_or_no { "chance" } else { "mean" };
        let head = vec![worth.to_owned() + &of_field(&options[0]), "loss".into()];
        let cells =
            |option: &Finding| ["mean", "loss"].map(|name| self.worth(option, name)).to_vec();
        let rows: Vec<_> = [head].into_iter().chain(shown.iter().map(cells)).collect();
        let figures: Vec<_> = columns::aligned(rows.into_iter(), columns::flush_right).collect();

        let names: Vec<_> =
            [subject.unwrap_or("option")].into_iter().chain(names).map(printable).collect();
        let room = self.layout.width.saturating_sub(figures[0].width() + 2).max(NAME_COLUMNS);
        let longest = names.iter().map(|name| name.width()).max().unwrap_or(0);
        let width = if self.layout.all { longest } else { longest.min(room) };
        let fractions =
            shown.iter().map(|it| it.figure("mean").fraction().map(ToString::to_string));
        let fractions = [Some("exactly".into())].into_iter().chain(fractions);
        for (place, ((name, figures), fraction)) in
            names.iter().zip(figures).zip(fractions).enumerate()
        {
            let fraction = fraction.filter(|_| self.report.fractions).unwrap_or_default();
            let line = format!(
                "{}  {figures}  {fraction}",
                columns::flush_left(&shortened(name, width), width)
            );
            if place == 0 { self.bold(&line) } else { self.line(&line) }?;
        }
        match options.len() - shown.len() {
            0 => Ok(()),
            more => self.remark(&format!("and {more} more options; CSV and JSON have them all")),
        }
    }

    fn worth(&self, option: &Finding, name: &str) -> String {
        match option.figure(name) {
            FieldValue::Figure(loss) if name == "loss" && loss.value() == 0.0 => "best".into(),
            FieldValue::Figure(chance) if option.is_yes_or_no => {
                ShownChance::from(&chance_of_yes(chance)).percent(self.places())
            }
            FieldValue::Figure(figure) => figure_text(figure, self.layout.digits.unwrap_or(4)),
            _ => String::new(),
        }
    }
}
