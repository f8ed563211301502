//! A term of dice: its count, its die, and the pool that its modifiers make of them.

use std::ops::Range;

use super::Parser;
use super::arithmetic::applied;
use super::atom::starts_amount;
use super::modifier::{Host, Modifier, operand};
use super::spelling::reads_as_modifiers;
use crate::error::{Error, Result};
use crate::model::{
    Dice, Expr, FaceRun, Faces, Function, Landing, Member, OpenDie, Operand, Pool, PoolTerm, Score,
};
use crate::notation::Dialect::{Avrae, Foundry, Roll20, RpgDiceRoller};
use crate::notation::source::is_word_byte;
use crate::number::Total;

fn starts_size(text: &[u8]) -> bool {
    starts_amount(text) || matches!(text, [b'%' | b'{' | b'[', ..])
}

impl Parser<'_> {
    /// Whether the text at `at` is a die with no count, rather than a name.
    pub(super) fn reads_as_die(&self, at: usize) -> bool {
        match self.text_from(at) {
            [b'd', b'f', after @ ..] => {
                !after.first().copied().is_some_and(is_word_byte) || reads_as_modifiers(after)
            }
            [b'd' | b'w', after @ ..] => starts_size(after),
            _ => false,
        }
    }

    /// Whether the amount just read is the count of some dice.
    pub(super) fn count_has_die(&self) -> bool {
        self.rest().starts_with(b"d") || self.reads_as_die(self.at)
    }

    /// Reads from the `d` to the last modifier.
    #[inline(never)]
    pub(super) fn dice(&mut self, start: usize, count: Option<Expr>) -> Result<Expr> {
        let mut arguments = Vec::new();
        let count = self.dice_count(start, count, &mut arguments);
        self.at += 1;
        let die = if starts_amount(self.rest()) {
            if self.rest()[0] == b'(' {
                self.native_to(&[Roll20, Foundry, RpgDiceRoller]);
            }
            OpenDie::Sides(operand(self.amount()?, &mut arguments))
        } else {
            self.special_die()?
        };
        let modifiers = self.modifiers(Host::Dice(&die), &mut arguments)?;
        self.last_dice_end = Some(self.at);
        let dice = Dice { count, die, landing: Landing::default(), steps: Vec::new() };
        self.dice_term(start, dice, arguments, modifiers)
    }

    #[inline(never)]
    fn dice_term(
        &mut self,
        start: usize,
        mut dice: Dice<Operand, Operand, OpenDie>,
        arguments: Vec<Expr>,
        modifiers: Vec<Modifier>,
    ) -> Result<Expr> {
        let mut scorers = Vec::new();
        if !modifiers.is_empty() {
            self.check_modifiers_on(&dice, &modifiers)?;
            scorers = self.arrange(modifiers, &mut dice.landing, &mut dice.steps);
        }
        let pool = Pool { members: vec![Member::Dice(dice)], keeps: Vec::new(), score: Score::Sum };
        let term = PoolTerm { arguments, entries: Vec::new(), pool };
        // What is sure to fail is reported at once.
        if term.arguments.is_empty() && !self.unreachable {
            term.resolve(&[]).map_err(|error| error.with_span(self.source.span(start..self.at)))?;
        }
        self.scored(start, term, None, scorers)
    }

    #[inline(never)]
    fn dice_count(
        &mut self,
        start: usize,
        count: Option<Expr>,
        arguments: &mut Vec<Expr>,
    ) -> Operand {
        let Some(mut count) = count else { return Operand::Fixed(Total::ONE) };
        if self.text_from(start)[0] == b'(' {
            let constant = count.number().is_some();
            self.native_to(if constant { &[Roll20, Foundry, RpgDiceRoller] } else { &[Foundry] });
        }
        if self.fractions && self.follows(Roll20) {
            count = applied(Function::Round, count);
        } else if self.fractions && self.follows(RpgDiceRoller) {
            count = applied(Function::Floor, count);
        }
        operand(count, arguments)
    }

    /// Reads `%`, `F` or a list of faces.
    #[inline(never)]
    fn special_die(&mut self) -> Result<OpenDie> {
        let run = |low, high, repeats| FaceRun { low, high, repeats };
        let (length, faces) = match self.rest() {
            [b'{' | b'[', ..] => return self.faces().map(OpenDie::Faces),
            [b'%', ..] if self.follows(Avrae) => {
                (1, Faces::new((0..10).map(|tens| run(10 * tens, 10 * tens, 1)))?)
            }
            [b'%', ..] => {
                self.at += 1;
                return Ok(OpenDie::Sides(Operand::Fixed(100.into())));
            }
            [b'f', b'.', b'1', ..] => (3, Faces::new([run(-1, 1, 1), run(0, 0, 3)])?),
            [b'f', b'.', b'2', ..] => (3, Faces::range(-1, 1)),
            [b'f', ..] => (1, Faces::range(-1, 1)),
            _ => return Err(self.no_size(self.at)),
        };
        if faces.lowest() < 0 {
            self.negatives = true;
            self.native_to(&[Roll20, Foundry, RpgDiceRoller]);
        }
        self.at += length;
        Ok(OpenDie::Faces(faces))
    }

    /// The error for a `d` with no size at `at`, just after it.
    #[cold]
    pub(super) fn no_size(&self, at: usize) -> Error {
        let next = self.past_blanks(at);
        if self.word_at(at) == b"c" {
            let help = format!(
                "for heads as 1 and tails as 0, write {}",
                self.respelled(at..at + 1, "{0,1}")
            );
            return self.error(at - 1..at + 1, "Foundry's coins are not supported", help);
        }
        let help = if starts_size(self.text_from(next)) {
            format!("remove the space: {}", self.respelled(at..next, ""))
        } else {
            "write it after the `d`, as in `3d6`, `d%`, `4dF` or `d{1,2,5}`".into()
        };
        self.error(at - 1..at, "the die has no number of sides", help)
    }

    /// Reads a list of faces or cards, from its opening bracket.
    pub(super) fn faces(&mut self) -> Result<Faces> {
        self.native_to(&[]);
        let opening = self.at;
        let closer = if self.rest()[0] == b'{' { "}" } else { "]" };
        self.at += 1;
        let mut runs = Vec::new();
        loop {
            let start = self.skip_blanks();
            let low = self.face_number()?;
            let high = if self.eat("..") { self.face_number()? } else { low };
            let range_end = self.at;
            let repeats = if self.eat(":") { self.face_number()? } else { 1 };
            runs.push(self.face_run(start..range_end, low, high, repeats)?);
            if !self.eat(",") || self.text_from(self.next()).starts_with(closer.as_bytes()) {
                break;
            }
        }
        self.close(opening, closer)?;
        Faces::new(runs).map_err(|error| error.with_span(self.source.span(opening..self.at)))
    }

    #[inline(never)]
    fn face_run(
        &mut self,
        range: Range<usize>,
        low: i64,
        high: i64,
        repeats: i64,
    ) -> Result<FaceRun> {
        if low > high {
            let message = format!("the range {low}..{high} is empty");
            return Err(self.error(
                range,
                message,
                format!("put the lower end first: `{high}..{low}`"),
            ));
        }
        let repeats = u64::try_from(repeats).map_err(|_| {
            let message = format!("a face cannot be repeated {repeats} times");
            self.error(range.end..self.at, message, "use 0 or more, as in `{0:3,1}`")
        })?;
        self.negatives |= low < 0;
        Ok(FaceRun { low, high, repeats })
    }

    fn face_number(&mut self) -> Result<i64> {
        let start = self.skip_blanks();
        let value = self.signed_amount()?.and_then(|value| value.number()?.to_i64());
        value.ok_or_else(|| {
            let help = "list faces like `{1,2,5}`, `{-1..2}` or `{0:3,1}`";
            self.error(start..self.at.max(start + 1), "a fixed whole number must stand here", help)
        })
    }
}
