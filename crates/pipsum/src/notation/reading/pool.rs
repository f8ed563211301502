//! Dice and their modifiers in words.

use std::fmt::{self, Write};

use super::Words;
use crate::model::{
    Comparison, Condition, Dice, End, Explode, Extent, Keep, Member, OpenDie, Operand, Points,
    PoolTerm, Score, Selector, Step, Test,
};
use crate::number::Total;

/// Whether the term is just dice to be added up.
pub(super) fn is_plain(term: &PoolTerm) -> bool {
    matches!(&term.pool.members[..], [Member::Dice(dice)] if dice.is_plain())
        && term.pool.keeps.is_empty()
        && term.pool.score == Score::Sum
}

/// Writes one pool.
struct PoolWords<'a> {
    words: &'a mut Words,
    term: &'a PoolTerm,
    /// The rolled size of the dice being described, which a bare `!` tests for.
    size: Option<Operand>,
}

impl Words {
    pub(super) fn pool(&mut self, term: &PoolTerm) -> fmt::Result {
        self.write_str("roll ")?;
        self.members(term)?;
        let mut writer = PoolWords { words: self, term, size: None };
        if let [Member::Dice(dice)] = &term.pool.members[..] {
            writer.size = rolled_size(dice);
        }
        term.pool.keeps.iter().try_for_each(|keep| writer.keep(keep))?;
        writer.score(&term.pool.score)?;
        self.after_steps = !is_plain(term);
        Ok(())
    }

    pub(super) fn members(&mut self, term: &PoolTerm) -> fmt::Result {
        let members = &term.pool.members;
        for (index, member) in members.iter().enumerate() {
            if index > 0 {
                self.write_str(if index + 1 == members.len() { " and " } else { ", " })?;
            }
            match member {
                Member::Entry(entry) => self.operand(&term.entries[*entry])?,
                Member::Dice(dice) => {
                    let bracketed = members.len() > 1 && !dice.is_plain();
                    self.write_str(if bracketed { "(" } else { "" })?;
                    PoolWords { words: self, term, size: None }.dice(dice)?;
                    self.write_str(if bracketed { ")" } else { "" })?;
                }
            }
        }
        match members[..] {
            [Member::Entry(_)] => self.write_str(" as one total"),
            [Member::Entry(_), ..] => self.write_str(" as separate totals"),
            [_] => Ok(()),
            _ => self.write_str(" as one pool"),
        }
    }
}

fn rolled_size(dice: &Dice<Operand, Operand, OpenDie>) -> Option<Operand> {
    match dice.die {
        OpenDie::Sides(size @ Operand::Argument(_)) => Some(size),
        _ => None,
    }
}

impl PoolWords<'_> {
    fn say(&mut self, words: &str) -> fmt::Result {
        self.words.write_str(words)
    }

    fn number(&mut self, operand: Operand) -> fmt::Result {
        match operand {
            Operand::Fixed(value) => write!(self.words, "{value}"),
            _ if self.size == Some(operand) => self.say("their highest face"),
            Operand::Argument(index) => self.words.operand(&self.term.arguments[index]),
        }
    }

    /// A count or a size, which needs brackets beside a `d` if it is rolled.
    fn amount(&mut self, operand: Operand) -> fmt::Result {
        let bare = matches!(operand, Operand::Argument(index) if super::is_simple(&self.term.arguments[index]));
        self.say(if bare { "(" } else { "" })?;
        self.number(operand)?;
        self.say(if bare { ")" } else { "" })
    }

    /// "dice showing 1 or 2", or "totals of 1 or 2".
    fn passing(&mut self, test: &Test<Operand>) -> fmt::Result {
        self.say(if self.term.entries.is_empty() { "dice showing " } else { "totals of " })?;
        self.faces(test)
    }

    fn faces(&mut self, test: &Test<Operand>) -> fmt::Result {
        for (index, condition) in test.0.iter().enumerate() {
            self.say(if index > 0 { " or " } else { "" })?;
            let Condition::Compare(comparison, value) = *condition else {
                self.say(if *condition == Condition::Even {
                    "an even number"
                } else {
                    "an odd number"
                })?;
                continue;
            };
            let (before, after) = match comparison {
                Comparison::Equal => ("", ""),
                Comparison::NotEqual => ("anything but ", ""),
                Comparison::Less => ("less than ", ""),
                Comparison::AtMost => ("", " or less"),
                Comparison::Greater => ("more than ", ""),
                Comparison::AtLeast => ("", " or more"),
            };
            self.say(before)?;
            self.number(value)?;
            self.say(after)?;
        }
        Ok(())
    }

    fn dice(&mut self, dice: &Dice<Operand, Operand, OpenDie>) -> fmt::Result {
        self.amount(dice.count)?;
        self.say("d")?;
        match &dice.die {
            OpenDie::Sides(sides) => self.amount(*sides)?,
            OpenDie::Faces(faces) => write!(self.words, "{faces}")?,
        }
        self.size = rolled_size(dice);
        for (test, how) in [(&dice.landing.always, "every time"), (&dice.landing.once, "once")] {
            if !test.is_empty() {
                self.say(", reroll ")?;
                self.passing(test)?;
                write!(self.words, " {how} as they land (new rolls too)")?;
            }
        }
        dice.steps.iter().try_for_each(|step| self.step(step))
    }

    fn step(&mut self, step: &Step<Operand, Operand>) -> fmt::Result {
        match step {
            Step::Keep(keep) => self.keep(keep),
            Step::Reroll { test, again, limit } => {
                self.say(", reroll ")?;
                self.passing(test)?;
                self.say(if *again { " until none does" } else { " once" })?;
                limit.map_or(Ok(()), |limit| self.limit(limit))
            }
            Step::RerollRanked { end, count } => {
                self.say(", reroll ")?;
                self.ranked(*end, *count)?;
                self.say(" once")
            }
            Step::Explode(explode) => self.explode(explode),
            Step::Clamp { end, bound, worth_only } => {
                self.say(if *end == End::Low {
                    ", raise each die to at least "
                } else {
                    ", lower each die to at most "
                })?;
                self.number(*bound)?;
                self.say(if *worth_only { " (later steps see the face as rolled)" } else { "" })
            }
            Step::Unique { again: true } => self.say(", reroll repeats until all dice differ"),
            Step::Unique { again: false } => self.say(", reroll repeats once"),
        }
    }

    fn limit(&mut self, limit: Operand) -> fmt::Result {
        self.say(" (at most ")?;
        self.number(limit)?;
        self.say(" in all)")
    }

    fn explode(&mut self, explode: &Explode<Operand, Operand>) -> fmt::Result {
        self.say(", explode ")?;
        self.passing(&explode.trigger)?;
        match (explode.extent, explode.compound, explode.penetrate) {
            (Extent::Once, ..) => self.say(" once"),
            (Extent::AtMost(limit), ..) => self.limit(limit),
            (Extent::OnceAtMost(limit), ..) => self.say(" once").and_then(|()| self.limit(limit)),
            (_, false, false) => Ok(()),
            (_, false, true) => self.say(" (each new die is worth 1 less)"),
            (_, true, false) => self.say(" (adding to the same die)"),
            (_, true, true) => self.say(" (adding to the same die, less 1 each time)"),
        }
    }

    fn keep(&mut self, keep: &Keep<Operand, Operand>) -> fmt::Result {
        for (index, selector) in keep.selectors.iter().enumerate() {
            let drops = matches!(selector, Selector::Skip(..) | Selector::Failing(_));
            self.say(match (index, keep.need_all, drops) {
                (0, _, false) => ", keep ",
                (0, _, true) => ", drop ",
                (_, false, _) => " and also ",
                (_, true, false) => " and drop all but ",
                (_, true, true) => " and drop ",
            })?;
            match selector {
                Selector::Take(end, count) | Selector::Skip(end, count) => {
                    self.ranked(*end, *count)?;
                }
                Selector::Passing(test) | Selector::Failing(test) => self.passing(test)?,
            }
        }
        self.say(if keep.selectors.len() > 1 { " (each chosen from the same pool)" } else { "" })
    }

    /// "the highest", or "the lowest 2".
    fn ranked(&mut self, end: End, count: Operand) -> fmt::Result {
        self.say(if end == End::High { "the highest" } else { "the lowest" })?;
        if count == Operand::Fixed(Total::ONE) {
            return Ok(());
        }
        self.say(" ")?;
        self.number(count)
    }

    fn score(&mut self, score: &Score<Operand>) -> fmt::Result {
        let (bonus, rules, otherwise) = match score {
            Score::Sum => return Ok(()),
            Score::Matches => return self.say(", count the numbers that appear at least twice"),
            Score::Each { bonus, rules, otherwise } => (*bonus, rules, *otherwise),
        };
        if bonus != Operand::Fixed(Total::ZERO) {
            self.say(", add ")?;
            self.number(bonus)?;
            self.say(" to each")?;
        }
        // The first rule wins, so it is said last.
        for (index, (test, points)) in rules.iter().rev().enumerate() {
            self.say(if index > 0 { ", but count " } else { ", count " })?;
            self.passing(test)?;
            self.say(points_in_words(*points))?;
        }
        if otherwise != Points::Zero {
            write!(self.words, " and all others{}", points_in_words(otherwise))?;
        }
        Ok(())
    }
}

fn points_in_words(points: Points) -> &'static str {
    match points {
        Points::One => "",
        Points::Zero => " as 0",
        Points::MinusOne => " as -1",
        Points::Worth => " at their value",
        Points::MinusFace => " at minus their value",
    }
}
