//! Expressions, by precedence climbing. Every infix operator groups to the left.
//!
//! ```text
//! expression = operand { infix operand }
//! operand    = { "d" | "+" | "-" | "!" | "#" } ( DIGITS | NAME | "(" expression ")"
//!            | "{" [ item { "," item } ] "}" | "[" { word | expression } "]" )
//! item       = expression [ ".." expression ] [ ":" expression ]
//! ```

use super::lexer::Token;
use super::parser::{ProgramParser, extend_name};
use super::tree::{Expression, Infix, NumericOperator, Phrase, Prefix, SequenceItem};
use crate::error::{Error, Result};

fn tightness(operator: Infix) -> u8 {
    match operator {
        Infix::Dice => 7,
        Infix::At => 6,
        Infix::Arithmetic(NumericOperator::Power) => 5,
        Infix::Arithmetic(NumericOperator::Multiply | NumericOperator::Divide) => 4,
        Infix::Arithmetic(NumericOperator::Add | NumericOperator::Subtract) => 3,
        Infix::Compare(_) => 2,
        Infix::Arithmetic(NumericOperator::And | NumericOperator::Or) => 1,
    }
}

impl<'a> ProgramParser<'a> {
    pub(super) fn expression(&mut self) -> Result<Expression<'a>> {
        self.tighter_than(0)
    }

    fn tighter_than(&mut self, level: u8) -> Result<Expression<'a>> {
        let first = self.operand()?;
        let mut rest = Vec::new();
        while let Token::Operator(operator) = self.token
            && tightness(operator) > level
        {
            self.waiting += 1;
            self.check_depth()?;
            self.advance();
            rest.push((operator, self.tighter_than(tightness(operator))?));
            self.waiting -= 1;
        }
        if rest.is_empty() {
            return Ok(first);
        }
        let span = first.span.start..self.previous_end;
        Ok(Expression { form: Phrase::Chain(Box::new(first), rest), span })
    }

    fn operand(&mut self) -> Result<Expression<'a>> {
        let start = self.span.start;
        let form = match self.token {
            Token::Digits(digits) => self.number(digits),
            Token::Variable(name) => {
                self.advance();
                Ok(Phrase::Variable(name))
            }
            Token::Operator(Infix::Dice) => self.prefixed(Prefix::Die),
            Token::Operator(Infix::Arithmetic(NumericOperator::Add)) => self.prefixed(Prefix::Plus),
            Token::Operator(Infix::Arithmetic(NumericOperator::Subtract)) => {
                self.prefixed(Prefix::Minus)
            }
            Token::Symbol('!') => self.prefixed(Prefix::Not),
            Token::Symbol('#') => self.prefixed(Prefix::Length),
            Token::Symbol('(') => self.parenthesised(),
            Token::Symbol('{') => self.sequence(),
            Token::Symbol('[') => self.call(),
            Token::Word("legacy") => Err(self.legacy()),
            _ => Err(self.unexpected("a value")),
        }?;
        Ok(Expression { form, span: start..self.previous_end })
    }

    #[cold]
    fn legacy(&self) -> Error {
        Error::input("`legacy` notation is not supported")
            .with_span(self.span.clone())
            .with_help("use today's syntax: `legacy \"4d6h3\"` is `[highest 3 of 4d6]`")
    }

    fn number(&mut self, digits: &str) -> Result<Phrase<'a>> {
        let number = digits.parse().map_err(|_| {
            Error::limit("this number does not fit in a 64-bit integer")
                .with_span(self.span.clone())
        })?;
        self.advance();
        Ok(Phrase::Number(number))
    }

    fn prefixed(&mut self, operator: Prefix) -> Result<Phrase<'a>> {
        self.descend()?;
        let operand = self.operand()?;
        self.ascend();
        Ok(Phrase::Prefix(operator, Box::new(operand)))
    }

    fn parenthesised(&mut self) -> Result<Phrase<'a>> {
        let opening = self.descend()?;
        let inner = self.expression()?;
        self.close(')', opening)?;
        Ok(inner.form)
    }

    fn after(&mut self, token: Token) -> Result<Option<Expression<'a>>> {
        if self.accept(token) { self.expression().map(Some) } else { Ok(None) }
    }

    fn sequence(&mut self) -> Result<Phrase<'a>> {
        let opening = self.descend()?;
        let mut items = Vec::new();
        let mut more = !matches!(self.token, Token::Symbol('}') | Token::End);
        while more {
            items.push(SequenceItem {
                first: self.expression()?,
                last: self.after(Token::Dots)?,
                repeats: self.after(Token::Symbol(':'))?,
            });
            more = self.accept(Token::Symbol(','));
        }
        self.close('}', opening)?;
        Ok(Phrase::Sequence(items))
    }

    fn call(&mut self) -> Result<Phrase<'a>> {
        let opening = self.descend()?;
        let (mut name, mut arguments) = (String::new(), Vec::new());
        loop {
            match self.token {
                Token::Symbol(']' | ')' | '}') | Token::End => break,
                Token::Word(word) => {
                    let legacy = (word == "legacy").then(|| self.legacy());
                    self.advance();
                    if let (Some(refusal), Token::Text(_)) = (legacy, self.token) {
                        return Err(refusal);
                    }
                    extend_name(&mut name, word);
                }
                _ => {
                    arguments.push(self.expression()?);
                    extend_name(&mut name, "?");
                }
            }
        }
        self.close(']', opening)?;
        Ok(Phrase::Call(name, arguments))
    }
}
