//! Groups: several totals as the items of a pool, or one sum as all its dice.

use super::Parser;
use super::arithmetic::summed;
use super::atom::sealed;
use super::modifier::{Action, Host, Modifier, operand};
use super::scoring::holds_one_die;
use crate::error::Result;
use crate::notation::Dialect::{Foundry, RpgDiceRoller};
use crate::roll::expr::{
    Comparison, Condition, Expr, Kind, Landing, Member, Pool, PoolTerm, Score, Span, Step, Term,
    Test,
};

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
            let terms = entries.into_iter().map(|expr| Term { subtracted: false, expr });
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
            let terms = Parts::flatten(entries.remove(0));
            if let Some(misfit) = Parts::misfit(&terms) {
                return Err(crate::error::Error::input(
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
            constant = Parts::pour(terms, &mut term, span)?;
        }
        let keeps = steps.into_iter().filter_map(|step| match step {
            Step::Keep(keep) => Some(keep),
            _ => None,
        });
        term.pool.keeps.extend(keeps);
        if let [Member::Dice(dice)] = &mut term.pool.members[..] {
            dice.steps.extend(term.pool.keeps.drain(..).map(Step::Keep));
        }
        if is_scored && !by_totals && self.follows(RpgDiceRoller) {
            // It keeps single dice, but then scores the whole total.
            return self.score_total(start, term, constant, scorers);
        }
        self.scored(start, term, constant, scorers)
    }

    fn score_total(
        &mut self,
        start: usize,
        kept: PoolTerm,
        constant: Option<Expr>,
        scorers: Vec<Modifier>,
    ) -> Result<Expr> {
        if !kept.arguments.is_empty() {
            let message = "in rpg-dice-roller, a group that both keeps and scores cannot hold rolled counts or targets";
            return Err(self.error(
                start..self.at,
                message,
                "name the rolled number first, with `let`, or use a constant",
            ));
        }
        let total = self.scored(start, kept, constant, Vec::new())?;
        let mut term = empty_term(Vec::new());
        add_entries(&mut term, vec![total]);
        self.scored(start, term, None, scorers)
    }

    /// Counts the dice among `terms` that pass, once the constants are added to each.
    pub(super) fn count_each(
        &mut self,
        start: usize,
        terms: Vec<Term>,
        comparison: Comparison,
        value: Expr,
    ) -> Result<Expr> {
        let mut term = empty_term(Vec::new());
        let test = Test(vec![Condition::Compare(comparison, operand(value, &mut term.arguments))]);
        let constant = Parts::pour(terms, &mut term, self.source.span(start..self.at))?;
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

/// A sum seen as dice for one pool, and constants.
pub(super) struct Parts;

impl Parts {
    /// The terms of a sum, with those of the sums inside it.
    pub(super) fn flatten(expr: Expr) -> Vec<Term> {
        let mut flat = Vec::new();
        let mut pending = vec![Term { subtracted: false, expr }];
        while let Some(term) = pending.pop() {
            match term.expr.kind {
                Kind::Sum(inner) if !is_constant(&term.expr) => {
                    pending.extend(inner.into_iter().rev().map(|inner| Term {
                        subtracted: inner.subtracted != term.subtracted,
                        expr: inner.expr,
                    }));
                }
                _ => flat.push(term),
            }
        }
        flat
    }

    /// The place of what keeps the terms from being poured into one pool, if anything does.
    pub(super) fn misfit(terms: &[Term]) -> Option<Span> {
        let mut rolled = terms.iter().filter(|term| !is_constant(&term.expr));
        let alone = match rolled.clone().count() {
            0 => return Some(terms[0].expr.span.clone()),
            count => count == 1,
        };
        let fits = |term: &Term| match &term.expr.kind {
            Kind::Pool(inner) if !term.subtracted && inner.pool.score == Score::Sum => {
                alone || inner.entries.is_empty() && inner.pool.keeps.is_empty()
            }
            _ => false,
        };
        rolled.find(|term| !fits(term)).map(|term| term.expr.span.clone())
    }

    pub(super) fn is_one_die(terms: &[Term]) -> bool {
        let mut rolled =
            terms.iter().filter(|term| !is_constant(&term.expr)).map(|term| &term.expr.kind);
        matches!((rolled.next(), rolled.next()), (Some(Kind::Pool(only)), None) if holds_one_die(&only.pool))
    }

    /// Pours the dice into `term`, and gives back the sum of the constants.
    fn pour(terms: Vec<Term>, term: &mut PoolTerm, span: Span) -> Result<Option<Expr>> {
        let mut constants = Vec::new();
        for part in terms {
            match part.expr.kind {
                Kind::Pool(inner) => term.absorb(*inner)?,
                _ => constants.push(part),
            }
        }
        Ok((!constants.is_empty())
            .then(|| Expr { kind: sealed(summed(constants, span.clone())), span }))
    }
}

/// Whether a term is one number for the whole of a group: written, named, or in `[[…]]`.
fn is_constant(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Sum(terms) => matches!(terms[..], [Term { subtracted: false, .. }]),
        kind => matches!(kind, Kind::Number(_) | Kind::Name(_)),
    }
}
