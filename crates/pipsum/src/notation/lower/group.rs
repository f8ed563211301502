//! Groups: several totals as the items of a pool, or one sum as all its dice.

use super::action::{Action, Modifier, operand};
use super::arithmetic::summed;
use super::{Lowerer, parts};
use crate::error::{Error, Result};
use crate::model::{
    Comparison, Condition, Expr, ExprKind, GroupEntry, Keep, Landing, Member, Operand, Pool,
    PoolTerm, Score, Selector, Step, SumTerm, Test, whole_count,
};
use crate::notation::syntax::{ModifierSyntax, Place, Syntax, SyntaxKind};
use crate::number::Total;

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn group(
        &mut self,
        place: &Place,
        entries: &[Syntax],
        modifiers: &[ModifierSyntax],
    ) -> Result<Expr> {
        let (entries, is_total) = self.written_items(place, entries);
        let entries = self.exprs(entries)?;
        // The group's rolled numbers come first among the arguments of its term.
        let mut arguments = Vec::new();
        let modifiers = self.modifiers(modifiers, None, &mut arguments)?;
        self.group_term(place, entries, is_total, arguments, modifiers)
    }

    /// The group's entries, and whether a single one is one item even though it may hold dice.
    fn written_items<'s>(
        &mut self,
        place: &Place,
        mut entries: &'s [Syntax],
    ) -> (&'s [Syntax], bool) {
        if self.source.bytes[place.start] != b'(' || !self.rulebook.rules().brackets_hold_totals {
            return (entries, false);
        }
        while let [only] = entries {
            let has_comma =
                self.source.text_from(self.source.past_blanks(only.place.end)).starts_with(b",");
            match &only.kind {
                _ if has_comma => break,
                SyntaxKind::Brackets(inner) => entries = std::slice::from_ref(inner),
                SyntaxKind::Group(inner, modifiers) if modifiers.is_empty() => entries = inner,
                SyntaxKind::Dice(_) | SyntaxKind::Group(..) => return (entries, false),
                _ => break,
            }
        }
        (entries, true)
    }

    #[inline(never)]
    fn group_term(
        &mut self,
        place: &Place,
        mut entries: Vec<Expr>,
        is_total: bool,
        arguments: Vec<Expr>,
        modifiers: Vec<Modifier>,
    ) -> Result<Expr> {
        if modifiers.is_empty() {
            let single = |first| GroupEntry { first, last: None, copies: None };
            return Ok(self.at(place, ExprKind::Group(entries.into_iter().map(single).collect())));
        }
        let mut steps = Vec::new();
        let mut scorers = self.arrange(modifiers, &mut Landing::default(), &mut steps);
        let is_scored =
            scorers.iter().any(|scorer| !matches!(scorer.action, Action::Margin { .. }));
        if steps.is_empty() && !is_scored {
            let terms = entries.into_iter().map(|expr| SumTerm { subtracted: false, expr });
            let total = summed(terms.collect(), self.source.span(place.clone()));
            let margin = self.take_margin(&mut scorers)?;
            return Ok(self.with_margin(place, total, margin));
        }

        let mut term = empty_term(arguments);
        let rules = self.rulebook.rules();
        let braces = self.source.bytes[place.start] == b'{';
        let by_totals = is_total
            || entries.len() > 1
            || steps.is_empty() && parts::is_arithmetic_on_one_die(&entries[0])
            || braces && rules.braces_hold_totals
            || steps.is_empty() && rules.groups_score_totals;
        let mut constant = None;
        if by_totals {
            add_entries(&mut term, entries);
        } else {
            let span = entries[0].span.clone();
            let mut terms = parts::flatten(entries.remove(0));
            if steps.is_empty() {
                parts::add_subtracted_dice(&mut terms);
            }
            if let Some(misfit) = parts::misfit(&terms) {
                return Err(Error::input(
                    "a group of one entry ranks and scores single dice, so it can hold only added \
                     dice, and added or subtracted constants",
                )
                .with_span(misfit)
                .with_help(
                    "separate rolls with commas, as in `{2d6,1d12}kh1`, or make a total of \
                            this part with `[[…]]`",
                ));
            }
            constant = self.pour(terms, &mut term, span)?;
            self.note_inner_keeps(place, &term);
        }
        let keeps = steps.into_iter().filter_map(|step| match step {
            Step::Keep(keep) => Some(keep),
            _ => None,
        });
        for keep in keeps {
            self.check_keep(&keep)
                .map_err(|error| error.with_span(self.source.span(place.clone())))?;
            term.pool.keeps.push(keep);
        }
        if let [Member::Dice(dice)] = &mut term.pool.members[..] {
            dice.steps.extend(term.pool.keeps.drain(..).map(Step::Keep));
        }
        if is_scored && !by_totals && rules.groups_score_totals {
            return self.score_total(place, term, constant, scorers);
        }
        self.scored(place, term, constant, scorers)
    }

    /// Reports at once a constant count that makes no sense.
    fn check_keep(&self, keep: &Keep<Operand, Operand>) -> Result<()> {
        keep.selectors.iter().try_for_each(|selector| match *selector {
            Selector::Take(_, Operand::Fixed(count)) | Selector::Skip(_, Operand::Fixed(count))
                if !self.unreachable =>
            {
                whole_count(count).map(drop)
            }
            _ => Ok(()),
        })
    }

    fn score_total(
        &mut self,
        place: &Place,
        mut kept: PoolTerm,
        constant: Option<Expr>,
        mut scorers: Vec<Modifier>,
    ) -> Result<Expr> {
        // The rolled targets move to the term that scores, leaving zeros in their places.
        let mut term = empty_term(Vec::new());
        for scorer in &mut scorers {
            if let Action::Count(test) | Action::Fail { test: Some(test), .. } = &mut scorer.action
                && let [Condition::Compare(_, target)] = &mut test.0[..]
                && let Operand::Argument(index) = *target
            {
                let zero = self.at(place, ExprKind::Number(Total::ZERO));
                *target = operand(
                    std::mem::replace(&mut kept.arguments[index], zero),
                    &mut term.arguments,
                );
            }
        }
        add_entries(&mut term, vec![self.scored(place, kept, constant, Vec::new())?]);
        self.scored(place, term, None, scorers)
    }

    /// Counts the dice among `terms` that pass, once the constants are added to each.
    pub(super) fn count_each(
        &mut self,
        place: &Place,
        terms: Vec<SumTerm>,
        comparison: Comparison,
        value: Expr,
    ) -> Result<Expr> {
        self.tested_by(comparison, &value);
        let mut term = empty_term(Vec::new());
        let test = Test(vec![Condition::Compare(comparison, operand(value, &mut term.arguments))]);
        let constant = self.pour(terms, &mut term, self.source.span(place.clone()))?;
        let count = Modifier { place: place.clone(), name: None, action: Action::Count(test) };
        self.scored(place, term, constant, vec![count])
    }
}

fn empty_term(arguments: Vec<Expr>) -> PoolTerm {
    let pool = Pool { members: Vec::new(), keeps: Vec::new(), score: Score::Sum };
    PoolTerm { arguments, entries: Vec::new(), pool }
}

fn add_entries(term: &mut PoolTerm, entries: Vec<Expr>) {
    term.pool.members = (0..entries.len()).map(Member::Entry).collect();
    term.entries = entries;
}
