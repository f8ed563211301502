//! Notes on the dialects that would give the same text another meaning.

use super::dialect::Rulebook;
use super::lower::{self, Surroundings};
use super::syntax::{self, Source, SyntaxTree};
use super::{Dialect, reading};
use crate::model::Expr;

/// One note for each other meaning that a dialect which accepts `text` gives it.
pub(super) fn on_dialects(
    text: &str,
    tree: SyntaxTree,
    around: Surroundings,
    ours: &Expr,
    our_reading: Option<&String>,
) -> Vec<String> {
    let mut meanings: Vec<(Option<String>, Vec<&str>)> = Vec::new();
    // The tree serves every dialect unless a rule shaped it.
    let shared = Some(tree).filter(|tree| !tree.rulebook.consulted);
    for &dialect in Dialect::ALL {
        let tree = match &shared {
            Some(tree) => tree,
            None => {
                let mut rulebook = Rulebook::new(Some(dialect));
                &syntax::parse(Source::new(text, &mut rulebook), rulebook, around.options.yes_or_no)
            }
        };
        let rulebook = tree.rulebook.switched_to(dialect);
        let room = Default::default();
        let lowered = rulebook
            .is_native()
            .then(|| lower::lower(tree, rulebook, Surroundings { room: &room, ..around }));
        let Some(Ok(theirs)) = lowered else { continue };
        if !theirs.rulebook.is_native() || theirs.program.main == *ours {
            continue;
        }
        let reading = reading::in_words(&theirs.program.main);
        match meanings.iter_mut().find(|(known, _)| *known == reading) {
            Some((_, titles)) => titles.push(dialect.title()),
            None => meanings.push((reading, vec![dialect.title()])),
        }
    }
    let note = |(reading, titles): (Option<String>, Vec<&str>)| {
        let titles = titles.join(" and ");
        // The readings of a long formula can be cut short before they part.
        match reading.filter(|reading| Some(reading) != our_reading) {
            Some(reading) => format!("{titles} would read this as: {reading}"),
            None => format!("{titles} would read this differently"),
        }
    };
    meanings.into_iter().map(note).collect()
}
