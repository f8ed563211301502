//! Program text to tokens. A token ends where the class of its characters changes.

use super::tree::{Infix, NumericOperator};
use crate::error::Span;
use crate::model::Comparison;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Digits(&'a str),
    Variable(&'a str),
    Word(&'a str),
    Text(&'a str),
    Operator(Infix),
    Dots,
    /// Punctuation, or a character that has no meaning.
    Symbol(char),
    UnclosedText,
    UnclosedComment,
    End,
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    source: &'a str,
    position: usize,
}

const CURLY_QUOTES: [char; 3] = ['\u{201c}', '\u{201d}', '\u{201e}'];

/// Includes the invisible characters that come along with text pasted from a document.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_uppercase() || byte == b'_'
}

impl<'a> Lexer<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self { source, position: 0 }
    }

    pub(super) fn next_token(&mut self) -> (Token<'a>, Span) {
        loop {
            self.position = self.source.len() - self.rest().trim_start_matches(is_blank).len();
            let start = self.position;
            if !self.skip("\\") {
                return (self.token(), start..self.position);
            }
            match self.rest().find('\\') {
                Some(length) => self.position += length + 1,
                None => return (Token::UnclosedComment, start..self.position),
            }
        }
    }

    fn rest(&self) -> &'a str {
        &self.source[self.position..]
    }

    fn skip(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.position += if found { text.len() } else { 0 };
        found
    }

    fn run(&mut self, belongs: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().take_while(|&byte| belongs(byte)).count();
        self.position += length;
        &rest[..length]
    }

    fn token(&mut self) -> Token<'a> {
        match self.rest().chars().next() {
            None => Token::End,
            Some('0'..='9') => Token::Digits(self.run(|byte| byte.is_ascii_digit())),
            Some('A'..='Z' | '_') => Token::Variable(self.run(is_name_byte)),
            Some('a'..='z') => match self.run(|byte| byte.is_ascii_lowercase()) {
                "d" => Token::Operator(Infix::Dice),
                word => Token::Word(word),
            },
            Some(first) => {
                self.position += first.len_utf8();
                self.symbol(first)
            }
        }
    }

    fn symbol(&mut self, first: char) -> Token<'a> {
        let arithmetic = |operator| Token::Operator(Infix::Arithmetic(operator));
        let compare = |test| Token::Operator(Infix::Compare(test));
        match first {
            '+' => arithmetic(NumericOperator::Add),
            '-' => arithmetic(NumericOperator::Subtract),
            '*' => arithmetic(NumericOperator::Multiply),
            '/' => arithmetic(NumericOperator::Divide),
            '^' => arithmetic(NumericOperator::Power),
            '&' => arithmetic(NumericOperator::And),
            '|' => arithmetic(NumericOperator::Or),
            '@' => Token::Operator(Infix::At),
            '=' => compare(Comparison::Equal),
            '!' if self.skip("=") => compare(Comparison::NotEqual),
            '<' if self.skip("=") => compare(Comparison::AtMost),
            '>' if self.skip("=") => compare(Comparison::AtLeast),
            '<' => compare(Comparison::Less),
            '>' => compare(Comparison::Greater),
            '.' => match self.rest().trim_start_matches(is_blank).strip_prefix('.') {
                Some(after) => {
                    self.position = self.source.len() - after.len();
                    Token::Dots
                }
                None => Token::Symbol('.'),
            },
            // Between straight quotes, curly ones are ordinary text.
            '"' if self.rest().contains('"') => self.text(|end| end == '"'),
            _ if first == '"' || CURLY_QUOTES.contains(&first) => {
                self.text(|end| end == '"' || CURLY_QUOTES.contains(&end))
            }
            other => Token::Symbol(other),
        }
    }

    fn text(&mut self, closes: impl Fn(char) -> bool) -> Token<'a> {
        let rest = self.rest();
        let Some((length, quote)) = rest.char_indices().find(|&(_, end)| closes(end)) else {
            return Token::UnclosedText;
        };
        self.position += length + quote.len_utf8();
        Token::Text(&rest[..length])
    }
}
