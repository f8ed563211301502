//! `best` and `least`: asks the strategy for an option's number, finds that option and rolls it.

use super::moves::Event;
use super::player::{Brief, OpenNode, Player, PlayerStep, Want};
use crate::context::Reservation;
use crate::error::{Error, Result};
use crate::model::{Choice, Datum, Loop};

/// The walk through the options of a choice that has loops.
pub(super) struct OptionSearch {
    /// How many options are still to be passed over.
    to_skip: usize,
    /// For each loop entered, the values that its name has yet to take.
    loops: Vec<(std::vec::IntoIter<Datum>, Reservation)>,
}

impl<'a> Player<'a> {
    /// The frame's note says whether the option is being rolled.
    pub(super) fn choose(
        &mut self,
        frame: &mut OpenNode,
        choice: &'a Choice,
    ) -> Result<PlayerStep<'a>> {
        if frame.note > 0 {
            return Ok(PlayerStep::Give(self.values.pop()));
        }
        let want = if choice.by.is_some() { Want::Total } else { Want::Number };
        if frame.step == 0 {
            let situation =
                self.program.reads.captured(frame.expr.id, &self.names[self.scope..])?;
            let number = self.strategy.option(frame.expr.id, &situation)?;
            self.events += 1;
            if choice.loops.is_empty() {
                let option = choice.options.get(number).ok_or_else(no_option)?;
                if self.story.is_told {
                    let label = choice.labels.get(number).cloned().flatten();
                    let name = label.or_else(|| self.short_text(option));
                    let name = name.unwrap_or_else(|| format!("option {}", number + 1));
                    self.story.add(Event::Choice, name);
                }
                frame.note = 1;
                return Ok(PlayerStep::Roll(option, want));
            }
            self.searches.push(OptionSearch { to_skip: number, loops: Vec::new() });
        }
        let mut search = self.searches.pop().expect("a search is under way");
        if let Some(next) = self.search(frame, choice, &mut search)? {
            self.searches.push(search);
            return Ok(next);
        }
        let picks = choice.loops.iter().zip(&self.names[frame.names..]);
        let pick =
            |(over, value): (&Loop, _)| format!("{} = {}", over.name, Brief(self.program, value));
        let picks = picks.map(pick).collect::<Vec<_>>().join(", ");
        match choice.labels.first() {
            Some(Some(label)) => self.story.add(Event::Choice, format_args!("{label} ({picks})")),
            _ => self.story.add(Event::Choice, picks),
        }
        frame.note = 1;
        Ok(PlayerStep::Roll(&choice.options[0], want))
    }

    /// Asks for the next source or test, or for nothing once the names are those of the option.
    fn search(
        &mut self,
        frame: &OpenNode,
        choice: &'a Choice,
        search: &mut OptionSearch,
    ) -> Result<Option<PlayerStep<'a>>> {
        let mut passes = false;
        match choice.loops.get(search.loops.len()) {
            Some(over) if frame.step == 0 => {
                return Ok(Some(PlayerStep::Roll(&over.source, Want::Pool)));
            }
            Some(over) => {
                let source = self.values.pop();
                let values = self.values_of(over, &source);
                search.loops.push(values.map_err(|it| it.with_span(over.source.span.clone()))?);
            }
            None => passes = self.values.pop() != Datum::ZERO,
        }
        loop {
            if passes && search.to_skip == 0 {
                return Ok(None);
            }
            if let Some(offered) = self.offered.as_mut().filter(|_| passes) {
                let picks = self.names[frame.names..].to_vec();
                let bytes = 64 + picks.iter().map(super::stack::bytes_behind).sum::<u64>();
                self.room.push(self.context.reserve(bytes + size_of_val(&picks[..]) as u64)?);
                offered.push(picks);
            }
            search.to_skip -= usize::from(passes);
            let value = loop {
                match search.loops.last_mut().ok_or_else(no_option)?.0.next() {
                    Some(value) => break value,
                    None => search.loops.pop(),
                };
            };
            self.names.truncate(frame.names + search.loops.len() - 1);
            self.names.push(value);
            match (choice.loops.get(search.loops.len()), &choice.test) {
                (Some(over), _) => return Ok(Some(PlayerStep::Roll(&over.source, Want::Pool))),
                (None, Some(test)) => return Ok(Some(PlayerStep::Roll(test, Want::Number))),
                (None, None) => passes = true,
            }
        }
    }

    fn values_of(
        &mut self,
        over: &Loop,
        source: &Datum,
    ) -> Result<(std::vec::IntoIter<Datum>, Reservation)> {
        let items = source.items()?;
        let runs = items.runs().len() as f64;
        // A subset is built in one list and kept in another.
        let held = if over.subsets { 2.0 * items.subset_count() * (runs + 2.0) } else { runs };
        let bytes = (held * size_of::<(Datum, u64)>() as f64) as u64;
        let room = self.context.reserve(bytes)?;
        self.meter.tick(bytes)?;
        let values: Vec<_> = match over.subsets {
            true => items.subsets().into_iter().map(Datum::Pool).collect(),
            false => source.picks()?,
        };
        Ok((values.into_iter(), room))
    }
}

pub(super) fn no_option() -> Error {
    Error::input("this choice has no option to take")
}
