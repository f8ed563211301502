//! Random rolls: a line for each roll or for each move of a game, and a tally of many.

use std::io;

use unicode_width::UnicodeWidthStr;

use super::bars::bar_length;
use super::columns::{flush_left, flush_right};
use super::{BOLD, LABEL_COLUMNS, MOST_LINES, Page, paint};
use crate::ask::Rolled;
use crate::render::cost;
use crate::render::safe::printable;
use crate::render::view::tally;
use crate::simulate::Move;

/// A longer call pushes its own dice aside, and not those of every line.
const CALL_COLUMNS: usize = 48;

impl Page<'_> {
    pub(super) fn rolls(&mut self, rolls: &[Rolled], is_named: bool) -> io::Result<()> {
        let flush = if is_named { flush_left } else { flush_right };
        let tally = tally::lines(rolls, self.layout.all);
        // Many plays of one move each are a list like any other.
        let has_plays = rolls.iter().any(|it| it.moves().len() > usize::from(!tally.is_empty()));
        let leaves_plays_out = has_plays && !tally.is_empty() && !self.layout.all;
        if !has_plays {
            self.details(rolls, flush)?;
        } else if !leaves_plays_out {
            for (index, rolled) in rolls.iter().enumerate() {
                if index > 0 {
                    self.line("")?;
                }
                self.play(rolled)?;
            }
        }
        if tally.is_empty() {
            return Ok(());
        }
        self.line("")?;
        self.bold(&format!(
            "in these {} {}",
            rolls.len(),
            if has_plays { "plays" } else { "rolls" }
        ))?;
        self.tally(tally, rolls.len(), flush)?;
        if leaves_plays_out { self.abridged("the moves are left out") } else { Ok(()) }
    }

    fn details(&mut self, rolls: &[Rolled], flush: fn(&str, usize) -> String) -> io::Result<()> {
        let name = |rolled: &Rolled| printable(&rolled.outcome().to_string());
        let width = rolls.iter().map(|rolled| name(rolled).width()).max().unwrap_or(0);
        for rolled in rolls {
            cost::tick(self.ctx, 400)?;
            let outcome = paint(self.layout, BOLD, &flush(&name(rolled), width.min(LABEL_COLUMNS)));
            let joint = if rolled.detail().is_empty() { "" } else { " = " };
            self.line(&format!("{outcome}{joint}{}", printable(rolled.detail())))?;
        }
        Ok(())
    }

    /// A long play shows how it began and how it ended.
    fn play(&mut self, rolled: &Rolled) -> io::Result<()> {
        let moves = rolled.moves();
        let left_out = moves.len().saturating_sub(self.most_lines());
        let (start, rest) = moves.split_at((moves.len() - left_out) / 2);
        let end = &rest[left_out..];
        let calls = start.iter().chain(end).map(|line| line.call().width());
        let width = calls.filter(|&width| width <= CALL_COLUMNS).max().unwrap_or(0);
        self.moves(start, width)?;
        if left_out > 0 {
            self.abridged(&format!("… {left_out} of the {} moves left out", moves.len()))?;
        }
        self.moves(end, width)?;
        self.bold(&printable(&format!("result: {}", rolled.outcome())))
    }

    fn moves(&mut self, moves: &[Move], width: usize) -> io::Result<()> {
        moves.iter().try_for_each(|line| {
            cost::tick(self.ctx, cost::TEXT_LINE as u64)?;
            let call = flush_left(line.call(), width);
            let gap = if call.is_empty() { "" } else { "  " };
            self.line(&printable(&format!("{call}{gap}{}", line.action())))
        })
    }

    fn tally(
        &mut self,
        mut lines: Vec<(String, usize)>,
        rolls: usize,
        flush: fn(&str, usize) -> String,
    ) -> io::Result<()> {
        if lines.len() > self.most_lines() {
            let rest = lines.split_off(MOST_LINES);
            lines.push((format!("{} others", rest.len()), rest.iter().map(|line| line.1).sum()));
        }
        let width = lines.iter().map(|line| line.0.width()).max().unwrap_or(0).min(LABEL_COLUMNS);
        let top = lines.iter().map(|line| line.1).max().unwrap_or(1);
        let digits = rolls.to_string().len();
        let length = bar_length(self.layout.width.saturating_sub(width + digits + 3));
        lines.iter().try_for_each(|(name, count)| {
            cost::tick(self.ctx, cost::TEXT_LINE as u64)?;
            let bar = self.bar(*count as f64 / top as f64, length, 0);
            self.line(&format!("{}  {count:>digits$} {bar}", flush(&printable(name), width)))
        })
    }
}
