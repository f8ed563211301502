//! Groups: several totals as the items of a pool, or one sum as all its dice.

use super::Parser;
use super::action::Action;
use super::arithmetic::summed;
use super::modifier::{Host, Modifier, operand};
use super::parts;
use crate::error::{Error, Result};
use crate::model::{
    Comparison, Condition, Expr, ExprKind, Keep, Landing, Member, Operand, Pool, PoolTerm, Score,
    Selector, Step, SumTerm, Test, whole_count,
};
use crate::notation::Dialect::{Foundry, RpgDiceRoller};
use crate::number::Total;

impl Parser<'_> {
    /// Reads the modifiers of the group that began at `start` and has just closed.
    #[inline(never)]
    pub(super) fn group(&mut self, start: usize, entries: Vec<Expr>) -> Result<Expr> {
        // The group's rolled numbers come first among the arguments of its term.
        let mut arguments = Vec::new();
        let modifiers = self.modifiers(Host::Group, &mut arguments)?;
        self.last_dice_end = Some(self.at);
        self.group_term(start, entries, arguments, modifiers)
    }

    #[inline(never)]
    fn group_term(
        &mut self,
        start: usize,
        mut entries: Vec<Expr>,
        arguments: Vec<Expr>,
        modifiers: Vec<Modifier>,
    ) -> Result<Expr> {
        let mut steps = Vec::new();
        let mut scorers = self.arrange(modifiers, &mut Landing::default(), &mut steps);
        let is_scored =
            scorers.iter().any(|scorer| !matches!(scorer.action, Action::Margin { .. }));
        if steps.is_empty() && !is_scored {
            let terms = entries.into_iter().map(|expr| SumTerm { subtracted: false, expr });
            let total = summed(terms.collect(), self.source.span(start..self.at));
            let margin = self.take_margin(&mut scorers)?;
            return Ok(self.with_margin(start, total, margin));
        }

        let mut term = empty_term(arguments);
        let braces = self.text_from(start)[0] == b'{';
        let by_totals = entries.len() > 1
            || braces && self.follows(Foundry)
            || steps.is_empty() && self.follows(RpgDiceRoller);
        let mut constant = None;
        if by_totals {
            add_entries(&mut term, entries);
        } else {
            let span = entries[0].span.clone();
            let terms = parts::flatten(entries.remove(0));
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
            if !braces && terms.len() > 1 {
                self.native_to(&[]);
            }
            constant = self.pour(terms, &mut term, span)?;
        }
        let keeps = steps.into_iter().filter_map(|step| match step {
            Step::Keep(keep) => Some(keep),
            _ => None,
        });
        for keep in keeps {
            self.check_keep(&keep)
                .map_err(|error| error.with_span(self.source.span(start..self.at)))?;
            term.pool.keeps.push(keep);
        }
        if let [Member::Dice(dice)] = &mut term.pool.members[..] {
            dice.steps.extend(term.pool.keeps.drain(..).map(Step::Keep));
        }
        if is_scored && !by_totals && self.follows(RpgDiceRoller) {
            // It keeps single dice, but then scores the whole total.
            return self.score_total(start, term, constant, scorers);
        }
        self.scored(start, term, constant, scorers)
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
        start: usize,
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
                let zero = self.expr_since(start, ExprKind::Number(Total::ZERO));
                *target = operand(
                    std::mem::replace(&mut kept.arguments[index], zero),
                    &mut term.arguments,
                );
            }
        }
        add_entries(&mut term, vec![self.scored(start, kept, constant, Vec::new())?]);
        self.scored(start, term, None, scorers)
    }

    /// Counts the dice among `terms` that pass, once the constants are added to each.
    pub(super) fn count_each(
        &mut self,
        start: usize,
        terms: Vec<SumTerm>,
        comparison: Comparison,
        value: Expr,
    ) -> Result<Expr> {
        let mut term = empty_term(Vec::new());
        let test = Test(vec![Condition::Compare(comparison, operand(value, &mut term.arguments))]);
        let constant = self.pour(terms, &mut term, self.source.span(start..self.at))?;
        let count = Modifier { place: start..self.at, action: Action::Count(test) };
        self.scored(start, term, constant, vec![count])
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
