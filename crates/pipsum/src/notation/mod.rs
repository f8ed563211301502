//! Dice notation: from the text that players type to the description of a roll.
//!
//! [`syntax`] makes a tree of the text, [`lower`] a model of the tree, and [`reading`] says the
//! model in words. Both of the first two take the [`dialect`]'s rules from one table.

mod dialect;
mod face_counts;
mod lower;
mod notes;
mod options;
mod reading;
mod syntax;
mod text;

pub use dialect::Dialect;
pub use face_counts::parse_face_counts;
pub use options::ParseOptions;
pub use syntax::{FormulaToken, TokenClass};

use crate::error::{Error, Result};
use crate::model::{Expr, NodeId};
use dialect::Rulebook;
use lower::Lowered;
use syntax::Source;

const MOST_BYTES: usize = 1 << 20;

/// A formula as it was understood.
#[derive(Debug)]
pub(crate) struct Formula {
    pub(crate) expr: Expr,
    /// The roll in words.
    pub(crate) reading: String,
    pub(crate) notes: Vec<String>,
}

pub(crate) fn read(text: &str, options: &ParseOptions) -> Result<Formula> {
    if text.len() > MOST_BYTES {
        let length = text.len();
        return Err(Error::limit(format!("the formula has {length} bytes; the limit is 1 MiB"))
            .with_help("gather equal dice, as in `1000d6`, or use `repeat`"));
    }
    let tree = syntax::parse(text, Rulebook::new(options.dialect), options.yes_or_no);
    let Lowered { mut expr, mut notes, rulebook } = lower::lower(&tree, tree.rulebook, options)?;
    expr.assign_ids(&mut NodeId::default());
    let reading = reading::in_words(&expr);
    if options.dialect.is_none() && rulebook.consulted && !rulebook.ours_alone {
        notes.extend(notes::on_dialects(text, tree, options, &expr, &reading));
    }
    Ok(Formula { expr, reading, notes })
}

/// The parts of a formula, in order, for an editor to colour. The formula may be unfinished or
/// wrong; one longer than 1 MiB has none.
///
/// ```
/// use pipsum::{ParseOptions, TokenClass, tokens_in};
///
/// let tokens = tokens_in("4d6kh3 +", &ParseOptions::new());
/// assert_eq!((tokens[1].class, tokens[1].span.clone()), (TokenClass::Modifier, 3..6));
/// ```
pub fn tokens_in(text: &str, options: &ParseOptions) -> Vec<FormulaToken> {
    if text.len() > MOST_BYTES {
        return Vec::new();
    }
    syntax::tokens(text, Rulebook::new(options.dialect), options.yes_or_no)
}

/// The names of the parameters in a formula, each once, as first written and without the `@`.
///
/// ```
/// assert_eq!(pipsum::parameters_in("d20 + @Hit >= ?{AC|15} + @hit"), ["Hit", "AC"]);
/// ```
pub fn parameters_in(text: &str) -> Vec<String> {
    if text.len() > MOST_BYTES {
        return Vec::new();
    }
    let source = Source::new(text, &mut Rulebook::default());
    let mut seen = std::collections::HashSet::new();
    let names = source.placeholders().iter().map(|placeholder| placeholder.name);
    names.filter(|name| seen.insert(text::name_key(name))).map(String::from).collect()
}
