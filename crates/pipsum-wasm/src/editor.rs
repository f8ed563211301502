//! What the page's editor asks of the engine.

use pipsum::{Game, ParseOptions, TokenClass};
use wasm_bindgen::prelude::*;

/// For each token: its class, as an index into `CLASSES` of the page's `editor/tokens.ts`, and its
/// start and end in UTF-16 code units. An unknown dialect is the default one.
#[wasm_bindgen(js_name = tokensIn)]
pub fn tokens_in(text: &str, is_program: bool, dialect: &str) -> Vec<u32> {
    let options = dialect.parse().into_iter().fold(ParseOptions::new(), ParseOptions::dialect);
    let tokens = if is_program {
        pipsum::tokens_in_program(text)
    } else {
        Game::parse(text).map(|game| game.tokens(&options)).unwrap_or_default()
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

/// The formula of each roll in a game's file.
#[wasm_bindgen(js_name = rollsInGame)]
pub fn rolls_in_game(text: &str) -> Vec<String> {
    let Ok(game) = Game::parse(text) else { return Vec::new() };
    game.entries().iter().map(|entry| entry.text().into()).collect()
}

/// The parameters that some formulas need, through the defs of a game's file too.
#[wasm_bindgen(js_name = parametersInGame)]
pub fn parameters_in_game(text: &str, formulas: Vec<String>) -> Vec<String> {
    let Ok(game) = Game::parse(text) else { return Vec::new() };
    formulas.iter().flat_map(|formula| game.parameters_in(formula, &ParseOptions::new())).collect()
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
