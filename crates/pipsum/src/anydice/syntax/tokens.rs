//! What each stretch of a program is, for an editor to colour.

use super::lexer::{Lexer, Token};
use super::tree::Infix;
use crate::notation::{FormulaToken, TokenClass};

const KEYWORDS: [&str; 10] =
    ["output", "named", "function", "result", "loop", "over", "if", "else", "set", "to"];

pub(crate) fn tokens(source: &str) -> Vec<FormulaToken> {
    let (mut lexer, mut tokens, mut end) = (Lexer::new(source), Vec::new(), 0);
    loop {
        let (token, span) = lexer.next_token();
        let skipped = &source[end..span.start];
        if let (Some(first), Some(last)) = (skipped.find('\\'), skipped.rfind('\\')) {
            let span = end + first..end + last + 1;
            tokens.push(FormulaToken { class: TokenClass::Comment, span });
        }
        let class = match token {
            Token::End => return tokens,
            Token::Digits(_) => TokenClass::Number,
            Token::Variable(_) => TokenClass::Parameter,
            Token::Word(word) if KEYWORDS.contains(&word) => TokenClass::Keyword,
            Token::Word(_) => TokenClass::Function,
            Token::Text(_) | Token::UnclosedText => TokenClass::Text,
            Token::UnclosedComment => TokenClass::Comment,
            Token::Operator(Infix::Dice) => TokenClass::Dice,
            Token::Operator(_) | Token::Dots | Token::Symbol(_) => TokenClass::Symbol,
        };
        end = span.end;
        tokens.push(FormulaToken { class, span });
    }
}
