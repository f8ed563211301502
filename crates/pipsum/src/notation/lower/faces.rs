//! Draws, and dice whose faces are not all fixed whole numbers.

use super::Lowerer;
use super::chance::weighed_when_rolled;
use super::collections::shows_chance;
use crate::error::{Error, Result};
use crate::model::{Expr, ExprKind, GroupEntry, whole_count};
use crate::notation::syntax::{ModifierSyntax, Place, Syntax};
use crate::number::Total;

impl Lowerer<'_> {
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
        let has_none = |GroupEntry { first, last, copies }: &GroupEntry| {
            let ends = first.number().zip(last.as_ref().and_then(Expr::number));
            copies.as_ref().and_then(Expr::number) == Some(Total::ZERO)
                || ends.is_some_and(|(low, high)| low > high)
        };
        if matches!(&faces.kind, ExprKind::Group(entries) if entries.iter().all(has_none)) {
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
        let faces = weighed_when_rolled(faces);
        let count = count.unwrap_or_else(|| self.at(place, ExprKind::Number(Total::ONE)));
        self.check_count(&count, whole_count)?;
        Ok(self.at(
            place,
            ExprKind::Pick { count: count.into(), source: faces.into(), puts_back: true },
        ))
    }

    /// `parts` are the count, the deck, and the fault if the call is broken.
    #[inline(never)]
    pub(super) fn draw(&mut self, place: &Place, parts: &[Syntax]) -> Result<Expr> {
        let (count, deck) = (self.expr(&parts[0])?, self.expr(&parts[1])?);
        self.exprs(&parts[2..])?;
        self.sized_by(place, parts.first());
        let size =
            |cards| deck.whole_faces().map_or(whole_count(cards), |deck| deck.hand_size(cards));
        self.check_count(&count, size)?;
        Ok(self.at(
            place,
            ExprKind::Pick { count: count.into(), source: deck.into(), puts_back: false },
        ))
    }
}
