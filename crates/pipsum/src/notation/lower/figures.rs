//! `prob`, `mean`, `variance` and `distance`.

use super::Lowerer;
use crate::error::{Error, Result};
use crate::model::{Expr, ExprKind, Measure};
use crate::notation::syntax::{Place, Syntax};

/// Each with an example of its arguments.
pub(super) const FIGURES: [(&str, Measure, &[&str]); 4] = [
    ("prob", Measure::Prob, &["2d6 >= 8"]),
    ("mean", Measure::Mean, &["4d6kh3"]),
    ("variance", Measure::Variance, &["4d6kh3"]),
    ("distance", Measure::Distance, &["2d6", "d11 + 1"]),
];

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn figure(
        &mut self,
        place: &Place,
        &(name, measure, example): &(&str, Measure, &[&str]),
        written: &[Syntax],
    ) -> Result<Expr> {
        let arguments = self.exprs(written)?;
        if arguments.len() != example.len() {
            let wanted = if example.len() == 1 { "one roll" } else { "two rolls" };
            let example = format!("{name}({})", example.join(", "));
            return Err(self.wrong_count(place, wanted, arguments.len(), &example));
        }
        if let Some((items, _)) = written.iter().zip(&arguments).find(|it| lists_items(it.1)) {
            return Err(self.figure_of_items(name, &items.place));
        }
        (self.fractions, self.negatives) = (true, true);
        Ok(self.at(place, ExprKind::Figure(measure, arguments)))
    }

    /// `mean({1, 2, 6})` would be the mean of their total.
    #[cold]
    fn figure_of_items(&self, name: &str, place: &Place) -> Error {
        let written = self.source.original(place.clone());
        let items =
            if written.starts_with('{') { written.into() } else { format!("{{{written}}}") };
        let message = format!("`{name}` is a figure of one roll, and these are several items");
        let help = "for one of them at random, write `d{…}`; for their sum, `total({…})`";
        self.source.error(place.clone(), message, help).with_edits([
            self.source.edit(
                "for one of them at random, write",
                place.clone(),
                &format!("d{items}"),
            ),
            self.source.edit("for their sum, write", place.clone(), &format!("total({items})")),
        ])
    }
}

fn lists_items(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Group(entries) => {
            entries.len() > 1 || entries.iter().any(|it| it.last.is_some() || it.copies.is_some())
        }
        kind => matches!(kind, ExprKind::Each(_)),
    }
}
