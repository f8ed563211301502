//! Program text to a syntax tree.

mod expression;
mod hints;
mod lexer;
mod parser;
mod tokens;
pub(super) mod tree;

pub(super) use hints::{for_unknown_variable, is_program};
pub(super) use lexer::is_name_byte;
pub(super) use parser::parse;
pub(super) use tokens::tokens;
