//! One name across and the others down, as on a blackjack card.

use indexmap::IndexSet;
use unicode_width::UnicodeWidthStr;

use super::cases::{Block, without};
use super::{Guide, Shape, Survey};

/// Each needs a letter that can be told at a glance, and a colour.
const MOST_OPTIONS: usize = 7;

/// The columns and rows of a card, and those of a picture.
const CARD: (usize, usize) = (26, 40);
const PICTURE: (usize, usize) = (200, 200);

/// For a situation that never occurs.
const BLANK: &str = "·";

pub(super) struct Grid {
    keys: Vec<usize>,
    across: usize,
    blocks: Vec<Block<Vec<Option<usize>>>>,
}

/// The initials if they differ, and else the alphabet.
fn letters(options: &[String]) -> Vec<String> {
    let initial = |name: &String| {
        name.chars().next().filter(|it| it.is_alphabetic()).map(|it| it.to_uppercase().to_string())
    };
    let initials: IndexSet<_> = options.iter().filter_map(initial).collect();
    match initials.len() == options.len() {
        true => initials.into_iter().collect(),
        false => ('A'..='Z').take(options.len()).map(String::from).collect(),
    }
}

impl Grid {
    /// One for each name that has no more values than this.
    fn each(survey: &Survey, most_columns: usize) -> impl Iterator<Item = Self> {
        let suits =
            survey.options.len() <= MOST_OPTIONS && survey.cases.are_decided_by(&survey.axes);
        survey.axes.iter().rev().filter(move |_| suits).filter_map(move |&across| {
            let (columns, keys) =
                (survey.cases.axes[across].values.len(), without(&survey.axes, across));
            let row = |along: &[(u32, usize)]| {
                let mut row = vec![None; columns];
                along.iter().for_each(|&(column, option)| row[column as usize] = Some(option));
                row
            };
            let blocks =
                (columns <= most_columns).then(|| survey.cases.summed_up(&keys, across, row))?;
            Some(Self { keys, across, blocks })
        })
    }

    /// The smallest that is mostly filled and has room in text.
    pub(super) fn fitting(survey: &Survey, width: usize) -> Option<Self> {
        let letters = letters(&survey.options);
        let suits = |grid: &Self| {
            let filled = grid.blocks.iter().flat_map(|block| &block.1).flatten().count();
            !grid.keys.is_empty()
                && 2 * filled >= grid.cells()
                && grid.fits(survey, &letters, width)
        };
        Self::each(survey, CARD.0).filter(suits).min_by_key(Self::cells)
    }

    /// A card if there is one, and else that with the fewest rows.
    pub(super) fn drawn(survey: &Survey) -> Option<Self> {
        let is_card = |grid: &Self| !grid.keys.is_empty() && grid.lines() <= CARD.1;
        let card = Self::each(survey, CARD.0).filter(is_card).min_by_key(Self::cells);
        let wide = || Self::each(survey, PICTURE.0).min_by_key(Self::lines);
        card.filter(|it| it.blocks[0].1.len() >= it.lines() / 2)
            .or_else(wide)
            .filter(|it| it.lines() <= PICTURE.1)
    }

    pub(super) fn lines(&self) -> usize {
        self.blocks.len()
    }

    fn cells(&self) -> usize {
        self.lines() * self.blocks[0].1.len()
    }

    fn fits(&self, survey: &Survey, marks: &[String], width: usize) -> bool {
        let Guide { head, rows, .. } = self.marked(survey, marks);
        let column = |at: usize| rows.iter().chain([&head]).map(|row| row[at].width() + 2).max();
        (0..head.len()).filter_map(column).sum::<usize>() - 2 <= width
    }

    fn marked(&self, survey: &Survey, marks: &[String]) -> Guide {
        let head = survey.cases.axes[self.across].values.iter().map(|&it| it.into()).collect();
        let mark = |cell: &Option<usize>| cell.map_or(BLANK, |option| &marks[option]).to_owned();
        survey.guide((&self.keys, head), &self.blocks, |row| row.iter().map(mark).collect())
    }

    /// Its cells name their options if there is room.
    pub(super) fn guide(&self, survey: &Survey, width: usize) -> Guide {
        let mut guide = self.marked(survey, &survey.options);
        if !self.fits(survey, &survey.options, width) {
            let letters = letters(&survey.options);
            let key = letters
                .iter()
                .zip(&survey.options)
                .map(|(letter, name)| format!("{letter} {name}"));
            guide = self.marked(survey, &letters);
            guide.notes.insert(0, key.collect::<Vec<_>>().join(", "));
        }
        let (across, tints) =
            (survey.cases.axes[self.across].name.into(), self.blocks.iter().map(|it| it.1.clone()));
        Guide { shape: Shape::Grid, across, tints: tints.collect(), ..guide }
    }
}
