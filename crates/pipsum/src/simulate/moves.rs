//! A game as it was played, move by move.

use std::fmt;

use super::detail::{Detail, LONGEST_DETAIL};
use super::player::{Brief, OpenNode, Player, PlayerStep};
use crate::error::Result;
use crate::model::{Binding, Datum, Expr, ExprKind};

const LONGEST_QUOTE: usize = 60;

/// One line of a played game: a call of one of its rules, the dice that fell in it, and the choice
/// that followed. Any of the three may be empty.
///
/// ```
/// use pipsum::{Context, Roll, Roller};
///
/// let game = Roll::parse("def go(n) = let r = d6; if r > 3 then n else go(n + r); go(0)")?;
/// let rolled = Roller::new(1).roll(&game, &Context::new())?;
/// let first = &rolled.moves()[0];
/// assert_eq!((first.call(), first.dice(), first.choice()), ("go(0)", "r = [5]", ""));
/// # Ok::<(), pipsum::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Move {
    call: String,
    dice: String,
    choice: String,
}

impl Move {
    /// The call with its arguments, as in `battle(3, 2)`, or `back in battle(3, 2)` once an inner
    /// call has ended. Outside any call it is `start` or `then`. It is empty where a call goes on
    /// after its choice, and in a game without calls.
    pub fn call(&self) -> &str {
        &self.call
    }

    /// The dice, and the names that they gave values to: `killed = 2 from [5, 1, 2], [4, 1]`.
    pub fn dice(&self) -> &str {
        &self.dice
    }

    /// The option that `best` or `least` took.
    pub fn choice(&self) -> &str {
        &self.choice
    }

    /// The dice and the choice in one phrase.
    pub(crate) fn action(&self) -> String {
        match (&self.dice[..], &self.choice[..]) {
            (dice, "") => dice.into(),
            ("", choice) => format!("chose {choice}"),
            (dice, choice) => format!("{dice}; chose {choice}"),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + self.call.capacity() + self.dice.capacity() + self.choice.capacity()
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = self.action();
        let joint = if self.call.is_empty() || action.is_empty() { "" } else { ": " };
        write!(f, "{}{joint}{action}", self.call)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    Call,
    Return,
    Dice,
    Choice,
}

/// What has happened in a game, each event with its text.
#[derive(Default)]
pub(super) struct Story {
    /// It stays empty for a roll that is no game.
    pub(super) is_told: bool,
    events: Vec<(Event, String)>,
    /// With room for the moves that the events become.
    bytes: u64,
}

fn bytes_of(text: &str) -> u64 {
    2 * (size_of::<Move>() + text.len()) as u64
}

impl Story {
    pub(super) fn new(is_told: bool) -> Self {
        Self { is_told, ..Self::default() }
    }

    pub(super) fn length(&self) -> usize {
        self.events.len()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(super) fn add(&mut self, event: Event, text: impl fmt::Display) {
        if self.is_told {
            let text = text.to_string();
            self.bytes += bytes_of(&text);
            self.events.push((event, text));
        }
    }

    /// Takes back the events since it had this length, and gives their texts.
    pub(super) fn rewind(&mut self, length: usize) -> Vec<String> {
        let texts: Vec<_> = self.events.drain(length..).map(|event| event.1).collect();
        self.bytes -= texts.iter().map(|text| bytes_of(text)).sum::<u64>();
        texts
    }

    pub(super) fn into_moves(self) -> Vec<Move> {
        let (mut moves, mut open_calls) = (Vec::<Move>::new(), Vec::new());
        // The call to start a new line with, if the last line can take no more.
        let mut resumed = Some(String::new());
        let mut has_returned = false;
        for (event, text) in self.events {
            if event == Event::Call {
                open_calls.push(moves.len());
                moves.push(Move { call: text, ..Move::default() });
                (resumed, has_returned) = (None, false);
                continue;
            }
            if event == Event::Return {
                open_calls.pop();
                has_returned = true;
                continue;
            }
            if std::mem::take(&mut has_returned) {
                let back = |&line: &usize| format!("back in {}", moves[line].call);
                resumed = Some(open_calls.last().map_or("then".into(), back));
            }
            moves.extend(resumed.take().map(|call| Move { call, ..Move::default() }));
            let line = moves.last_mut().expect("a line is open");
            if event == Event::Choice {
                (line.choice, resumed) = (text, Some(String::new()));
            } else {
                line.dice += if line.dice.is_empty() { "" } else { "; " };
                line.dice += &text;
            }
        }
        if moves.iter().any(|line| !line.call.is_empty()) && moves[0].call.is_empty() {
            moves[0].call = "start".into();
        }
        moves
    }
}

impl<'a> Player<'a> {
    /// How it was written, if that is short enough to stand in a move.
    pub(super) fn short_text(&self, expr: &Expr) -> Option<String> {
        let text = (expr.span.len() <= LONGEST_QUOTE).then(|| self.strategy.quote(&expr.span));
        text.filter(|text| !text.is_empty())
    }

    /// Takes a step of a game. Of all that a detail would show, the story keeps the dice.
    pub(super) fn told_step(&mut self, frame: &mut OpenNode<'a>) -> Result<PlayerStep<'a>> {
        if !matches!(
            frame.expr.kind,
            ExprKind::Pool(_) | ExprKind::Pick { .. } | ExprKind::Steady(_)
        ) {
            return self.step(frame);
        }
        let before = self.events;
        self.detail = Detail::new(LONGEST_DETAIL);
        let next = self.step(frame);
        let shown = std::mem::replace(&mut self.detail, Detail::new(0)).finish();
        if self.events > before {
            self.story.add(Event::Dice, shown.trim_start_matches(['}', ':', ' ']));
        }
        next
    }

    /// Puts the name on the dice that have just given it a value.
    pub(super) fn tell_binding(&mut self, binding: &Binding, value: &Datum) {
        let since = &self.story.events[self.child_start.story..];
        if since.is_empty() {
            return;
        }
        let dice = match since.iter().all(|event| event.0 == Event::Dice) {
            true => self.story.rewind(self.child_start.story).join(", "),
            false => String::new(),
        };
        let is_pool_as_rolled = matches!(value, Datum::Pool(_))
            && matches!(binding.value.kind, ExprKind::Pool(_) | ExprKind::Pick { .. });
        let value = Brief(self.program, value).to_string();
        let is_lone_die = !matches!(binding.value.kind, ExprKind::Sum(_) | ExprKind::Chain(..))
            && dice.trim_matches(['[', ']']) == value.trim_matches(['{', '}']);
        let told = match dice {
            _ if dice.is_empty() => value,
            _ if is_pool_as_rolled || is_lone_die => dice,
            _ => format!("{value} from {dice}"),
        };
        self.story.add(Event::Dice, format_args!("{} = {told}", binding.name));
    }
}
