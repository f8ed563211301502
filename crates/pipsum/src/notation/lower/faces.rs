//! The faces of a die and the cards of a deck. Fixed whole numbers have nodes of their own.

use super::Lowerer;
use super::collections::shows_chance;
use crate::error::{Error, Result};
use crate::model::{Expr, ExprKind, FaceRun, Faces, GroupEntry, whole_count};
use crate::notation::syntax::{ListEntry, ModifierSyntax, Place, Syntax, SyntaxKind};
use crate::number::Total;

pub(super) enum FaceList {
    Whole(Faces),
    Pool(Expr),
}

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn listed(&mut self, list: &Syntax) -> Result<FaceList> {
        let SyntaxKind::List(written) = &list.kind else {
            return self.expr(list).map(FaceList::Pool);
        };
        let group = self.list(&list.place, written)?;
        self.whole_if_possible(written, group)
    }

    #[inline(never)]
    fn whole_if_possible(&mut self, written: &[ListEntry], group: Expr) -> Result<FaceList> {
        let ExprKind::Group(entries) = &group.kind else { return Ok(FaceList::Pool(group)) };
        let Some(runs) = entries
            .iter()
            .map(whole_run)
            .collect::<Option<Vec<_>>>()
            .filter(|runs| !runs.is_empty())
        else {
            return Ok(FaceList::Pool(group));
        };
        let runs = runs.into_iter().zip(written).map(|(run, written)| self.face_run(run, written));
        let faces = Faces::new(runs.collect::<Result<Vec<_>>>()?);
        faces.map(FaceList::Whole).map_err(|error| error.with_span(group.span))
    }

    fn face_run(&mut self, [low, high, times]: [i64; 3], written: &ListEntry) -> Result<FaceRun> {
        let ListEntry { first, last, repeats } = written;
        let range = first.place.start..last.as_ref().unwrap_or(first).place.end;
        if low > high {
            return Err(self.empty_range(range, low.into(), high.into()));
        }
        let repeats = u64::try_from(times).map_err(|_| {
            let message = format!("a face cannot be repeated {times} times");
            let place = range.end..repeats.as_ref().unwrap_or(first).place.end;
            self.source.error(place, message, "use 0 or more, as in `{0:3,1}`")
        })?;
        self.negatives |= low < 0;
        Ok(FaceRun { low, high, repeats })
    }

    #[cold]
    pub(super) fn empty_range(&self, place: Place, low: Total, high: Total) -> Error {
        let help = format!("put the lower end first: `{high}..{low}`");
        self.source.error(place, format!("the range {low}..{high} is empty"), help)
    }

    /// Dice whose faces are not all fixed whole numbers.
    #[inline(never)]
    pub(super) fn dice_of(
        &mut self,
        place: &Place,
        count: Option<Expr>,
        faces: Expr,
        modifiers: &[ModifierSyntax],
    ) -> Result<Expr> {
        const EXAMPLE: &str =
            "list faces like `{1,2,5}`, `{-1..2}`, `{0:3,1}` or `{\"hit\",\"miss\"}`";
        let fault = |message: &str, help: &str| Error::input(message).with_help(help);
        if matches!(&faces.kind, ExprKind::Group(entries) if entries.is_empty()) {
            return Err(fault("a die needs at least one face", EXAMPLE).with_span(faces.span));
        }
        if let Some(rolled) = faces.children().into_iter().find(|face| shows_chance(face)) {
            let help = "name the roll first, as in `let n = d4; d{0, n}`";
            return Err(fault("the faces of a die are fixed, and this is rolled", help)
                .with_span(rolled.span.clone()));
        }
        if let Some(first) = modifiers.first() {
            let help = "use a pool function, as in `highest(p, 2)` or `count(p == \"hit\")`";
            let error = self.source.blame(
                first.place.start..place.end,
                "needs faces that are fixed whole numbers",
                help,
            );
            return Err(if first.place.is_empty() { self.syntax_fault() } else { error });
        }
        let count = count.unwrap_or_else(|| self.at(place, ExprKind::Number(Total::ONE)));
        self.check_count(&count, whole_count)?;
        Ok(self.at(place, ExprKind::DiceOf { count: count.into(), faces: faces.into() }))
    }

    /// `parts` are the count, the deck, and the fault if the call is broken.
    #[inline(never)]
    pub(super) fn draw(&mut self, place: &Place, parts: &[Syntax]) -> Result<Expr> {
        let (count, deck) = (Box::new(self.expr(&parts[0])?), self.listed(&parts[1])?);
        self.exprs(&parts[2..])?;
        self.sized_by(place, parts.first());
        let kind = match deck {
            FaceList::Whole(deck) => {
                self.check_count(&count, |cards| deck.hand_size(cards))?;
                ExprKind::Draw { count, deck }
            }
            FaceList::Pool(deck) => {
                self.check_count(&count, whole_count)?;
                ExprKind::DrawFrom { count, deck: deck.into() }
            }
        };
        Ok(self.at(place, kind))
    }
}

/// The lowest face, the highest and the copies of each, if all are fixed whole numbers.
fn whole_run(GroupEntry { first, last, copies }: &GroupEntry) -> Option<[i64; 3]> {
    let whole = |expr: &Expr| expr.number()?.to_i64();
    Some([
        whole(first)?,
        whole(last.as_ref().unwrap_or(first))?,
        copies.as_ref().map_or(Some(1), whole)?,
    ])
}
