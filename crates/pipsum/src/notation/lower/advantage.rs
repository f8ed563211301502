//! Avrae's `adv` and `dis`, which apply to a `1d20` at the very start of the roll.

use super::Lowerer;
use crate::model::{Dice, Keep, OpenDie, Operand, Selector, Step};
use crate::notation::syntax::{DieSyntax, Place, Syntax, SyntaxKind};
use crate::number::Total;

fn leftmost(mut node: &Syntax) -> &Syntax {
    loop {
        node = match &node.kind {
            SyntaxKind::Sum(terms) => &terms[0].1,
            SyntaxKind::Group(entries, _) => &entries[0],
            SyntaxKind::Product(first, _)
            | SyntaxKind::Compare { left: first, .. }
            | SyntaxKind::Brackets(first)
            | SyntaxKind::Negative(first) => first,
            _ => return node,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn place_advantage(&mut self) {
        if self.source.advantage.is_none() {
            return;
        }
        let first = leftmost(&self.tree.root);
        let is = |number: &Syntax, value| self.source.literal_at(number.place.start) == Some(value);
        if let SyntaxKind::Dice(dice) = &first.kind
            && dice.count.as_ref().is_none_or(|count| is(count, 1))
            && matches!(&dice.die, DieSyntax::Sides(sides) if is(sides, 20))
        {
            self.advantaged = Some(first.place.start);
        } else {
            self.note("`adv` and `dis` have no effect here: Avrae applies them only to a roll that starts with `1d20`".into());
        }
    }

    /// Makes two dice of one, and keeps one of them before any other step.
    pub(super) fn apply_advantage(
        &self,
        place: &Place,
        dice: &mut Dice<Operand, Operand, OpenDie>,
    ) {
        if let Some(end) = self.source.advantage.filter(|_| self.advantaged == Some(place.start)) {
            let selectors = vec![Selector::Take(end, Operand::Fixed(Total::ONE))];
            dice.count = Operand::Fixed(2.into());
            dice.steps.push(Step::Keep(Keep { selectors, need_all: false }));
        }
    }
}
