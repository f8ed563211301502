//! Combines the modifiers that score a pool, which run after all others.

use super::Lowerer;
use super::action::{Action, Modifier, operand, showing};
use super::arithmetic::{chained, summed};
use crate::error::{Error, Result};
use crate::model::{
    Condition, End, Expr, ExprKind, OpenPool, Operand, Operator, Points, PoolTerm, Score, SumTerm,
};
use crate::notation::syntax::{ModifierName, Place};
use crate::number::Total;

impl Lowerer<'_> {
    /// Finishes the term at `place`. A group's `constant` goes onto each die if the
    /// dice are scored, and otherwise onto the total.
    pub(super) fn scored(
        &mut self,
        place: &Place,
        mut term: PoolTerm,
        mut constant: Option<Expr>,
        mut scorers: Vec<Modifier>,
    ) -> Result<Expr> {
        let margin = self.take_margin(&mut scorers)?;
        if !scorers.is_empty() {
            let bonus = constant.take().map(|constant| operand(constant, &mut term.arguments));
            let bonus = bonus.unwrap_or(Operand::Fixed(Total::ZERO));
            self.check_counts_on(&term.pool, bonus, &scorers)?;
            term.pool.score = self.score(bonus, scorers)?;
        }
        let comparison = take_lone_comparison(&mut term.pool);
        let mut expr = self.at(place, ExprKind::Pool(Box::new(term)));
        if let Some((operator, value)) = comparison {
            expr = chained(expr, vec![(operator, self.at(place, ExprKind::Number(value)))]);
        }
        if let Some(constant) = constant {
            let terms = [expr, constant].map(|expr| SumTerm { subtracted: false, expr });
            expr = summed(terms.into(), self.source.span(place.clone()));
        }
        Ok(self.with_margin(place, expr, margin))
    }

    /// Takes `ms` out of the modifiers: its value, and whether the total is subtracted from it.
    pub(super) fn take_margin(
        &self,
        modifiers: &mut Vec<Modifier>,
    ) -> Result<Option<(Expr, bool)>> {
        let mut margins =
            modifiers.extract_if(.., |modifier| matches!(modifier.action, Action::Margin { .. }));
        match (margins.next(), margins.next()) {
            (_, Some(second)) => Err(self.second_score(&second)),
            (Some(Modifier { action: Action::Margin { value, reversed }, .. }), _) => {
                Ok(Some((value, reversed)))
            }
            _ => Ok(None),
        }
    }

    pub(super) fn with_margin(
        &mut self,
        place: &Place,
        total: Expr,
        margin: Option<(Expr, bool)>,
    ) -> Expr {
        let Some((value, reversed)) = margin else { return total };
        self.negatives = true;
        let (first, second) = if reversed { (value, total) } else { (total, value) };
        let terms = vec![
            SumTerm { subtracted: false, expr: first },
            SumTerm { subtracted: true, expr: second },
        ];
        summed(terms, self.source.span(place.clone()))
    }

    fn score(&mut self, bonus: Operand, scorers: Vec<Modifier>) -> Result<Score<Operand>> {
        let is_main = |modifier: &&Modifier| !matches!(modifier.action, Action::Fail { .. });
        let mut main = scorers.iter().filter(is_main);
        let (first, second) = (main.next(), main.next());
        let matches = first.is_some_and(|first| matches!(first.action, Action::Matches));
        if let Some(second) = second.or(scorers.get(1).filter(|_| matches)) {
            return Err(self.second_score(second));
        }
        if matches {
            return Ok(Score::Matches);
        }
        let counted = first.is_some();
        let mut otherwise = if counted { Points::Zero } else { Points::Worth };
        let (mut rules, mut successes) = (Vec::new(), None);
        let mut failures_counted = false;
        let mut success_wins = false;
        let counting = scorers.iter().find_map(|scorer| match &scorer.action {
            Action::Count(test) => Some(test.clone()),
            _ => None,
        });
        for Modifier { place, name, action } in scorers {
            let Action::Fail { test, lowest, points, needs_count } = action else {
                if let Action::Count(test) = action {
                    successes = Some((test, Points::One));
                    failures_counted = name == Some(ModifierName::Count(End::Low));
                }
                continue;
            };
            self.negatives = true;
            if needs_count && !counted {
                let problem = "subtracts failures from successes, but none are counted";
                return Err(self.source.blame(place, problem, "count them too, as in `5d10>=8f1`"));
            }
            if let (true, Some(counting), Some(test)) = (needs_count, &counting, &test) {
                success_wins |= self.success_wins(&place, counting, test);
            }
            // After `cf`, the dice that it counted are the failures.
            let deducts_counted = failures_counted && !needs_count;
            if let Some((_, worth)) = successes.as_mut().filter(|_| deducts_counted) {
                *worth = points;
            }
            match test.or(lowest.filter(|_| !counted).map(showing)) {
                // A later failure overrides an earlier one.
                Some(test) => rules.insert(0, (test, points)),
                None if deducts_counted => {}
                None if counted => otherwise = points,
                None => return Err(self.no_argument(place)),
            }
        }
        let rank = if success_wins { 0 } else { rules.len() };
        rules.splice(rank..rank, successes);
        Ok(Score::Each { bonus, rules, otherwise })
    }

    fn second_score(&self, modifier: &Modifier) -> Error {
        let place = modifier.place.clone();
        let edit = self.spaced_comparison("to compare the score, write", place.clone());
        let help = "keep one way of scoring, as in `5d10>=8` or `5d10>=8f1`";
        self.source.blame(place, "scores dice that are already scored", help).with_edit(edit)
    }
}

/// Counting one die is comparing its total. Saying so makes `d20>=15` the same roll in every
/// dialect, and a yes-or-no question.
fn take_lone_comparison(pool: &mut OpenPool) -> Option<(Operator, Total)> {
    let Score::Each { bonus: Operand::Fixed(Total::ZERO), rules, otherwise: Points::Zero } =
        &pool.score
    else {
        return None;
    };
    let [(test, Points::One)] = &rules[..] else { return None };
    let [Condition::Compare(comparison, Operand::Fixed(value))] = test.0[..] else { return None };
    pool.holds_one_die().then(|| {
        pool.score = Score::Sum;
        (Operator::Compare(comparison), value)
    })
}
