//! What is asked of a text before any roll in it: its tokens and its items.

use pipsum::{Game, GameEntry, ParseOptions, TokenClass};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::failure::Failure;

/// For each token: its class, as an index into `CLASSES` of the page's `editor/tokens.ts`, and its
/// start and end in UTF-16 code units.
#[wasm_bindgen(js_name = tokensIn)]
pub fn tokens_in(text: &str, is_program: bool, dialect: &str) -> Vec<u32> {
    let tokens = if is_program {
        pipsum::tokens_in_program(text)
    } else {
        Game::parse(text).map(|game| game.tokens(&options(dialect))).unwrap_or_default()
    };
    let (mut bytes, mut units) = (0, 0);
    let mut units_at = |end: usize| {
        units += text.get(bytes..end).unwrap_or_default().encode_utf16().count() as u32;
        bytes = bytes.max(end);
        units
    };
    let triples = tokens.iter().map(|token| {
        [class_index(token.class), units_at(token.span.start), units_at(token.span.end)]
    });
    triples.flatten().collect()
}

/// The JSON of an `Outline` of `js/job.d.ts`. With `is_checked`, a fault outside the rolls fails.
#[wasm_bindgen]
pub fn outline(text: &str, dialect: &str, is_checked: bool) -> Result<String, JsValue> {
    let (game, options) = (Game::parse(text).map_err(Failure::from)?, options(dialect));
    let faults =
        if is_checked { game.faults(&options.clone().expecting_data()) } else { Vec::new() };
    // Parameters and the dialect may come later, with each question.
    if let Some(fault) = faults.into_iter().find(|fault| fault.missing_option().is_none()) {
        return Err(Failure::from(fault).within(None, text).into());
    }
    let breaks: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line_at = |end: usize| 1 + breaks.partition_point(|&at| at < end);
    let lowercase = text.to_ascii_lowercase();
    // A label, and the keyword of a clause, may each have a line to itself.
    let item = |entry: &GameEntry, keyword: &str| {
        let span = entry.span();
        let before = &text[..lowercase[..span.start].rfind(keyword).unwrap_or(span.start)];
        let before = if entry.label().is_some() { before.trim_end() } else { before };
        json!({
            "label": entry.label().unwrap_or(entry.text()),
            "formula": entry.text(),
            "parameters": game.parameters_in(entry.text(), &options),
            "lines": [line_at(before.len()), line_at(span.end)],
        })
    };
    let outline = json!({
        "rolls": game.entries().iter().map(|roll| item(roll, "")).collect::<Value>(),
        "search": game.search().map(|search| item(search, "find")),
        "filters": game.filters().iter().map(|test| item(test, "where")).collect::<Value>(),
        "menus": game.menus(&options),
        "defaults": game.defaults().collect::<Vec<_>>(),
        "dialect": game.dialect().map(|(dialect, _)| dialect.to_string()),
    });
    Ok(outline.to_string())
}

/// Whether text seems to be an AnyDice program.
#[wasm_bindgen(js_name = looksLikeProgram)]
pub fn looks_like_program(text: &str) -> bool {
    pipsum::looks_like_program(text)
}

/// An unknown dialect is the default one.
fn options(dialect: &str) -> ParseOptions {
    dialect.parse().into_iter().fold(ParseOptions::new(), ParseOptions::dialect)
}

fn class_index(class: TokenClass) -> u32 {
    match class {
        TokenClass::Name => 1,
        TokenClass::Dice => 2,
        TokenClass::Modifier => 3,
        TokenClass::Keyword => 4,
        TokenClass::Function => 5,
        TokenClass::Parameter => 6,
        TokenClass::Comment => 7,
        TokenClass::Text => 8,
        _ => 0,
    }
}
