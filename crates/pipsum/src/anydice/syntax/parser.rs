//! Statements.
//!
//! ```text
//! statement = NAME ":" expression
//!           | "if" expression block { "else" "if" expression block } [ "else" block ]
//!           | "loop" NAME "over" expression block
//!           | "output" expression [ "named" TEXT ]
//!           | "set" TEXT "to" ( TEXT | expression )
//!           | "function" ":" { word | NAME [ ":" ( "n" | "s" | "d" | "?" ) ] } block
//!           | "result" ":" expression
//! block     = "{" { statement } "}"
//! ```

use super::hints;
use super::lexer::{Lexer, Token};
use super::tree::{Definition, Infix, ParameterType, SettingValue, Statement, Statements, Text};
use crate::error::{Error, Result, Span, is_undecoded};

const MAX_PROGRAM_BYTES: usize = 1 << 20;
const MAX_NESTING: usize = 256;

pub(crate) fn parse(source: &str) -> Result<Statements<'_>> {
    if source.len() > MAX_PROGRAM_BYTES {
        return Err(Error::limit("the program is longer than 1 MiB"));
    }
    if source.contains(is_undecoded) {
        let mut lexer = Lexer::new(source);
        let tokens = std::iter::repeat_with(|| lexer.next_token());
        let mut live =
            tokens.take_while(|(token, _)| ![Token::End, Token::UnclosedComment].contains(token));
        live.try_for_each(|(_, span)| Error::check_decoded(&source[span.clone()], span.start))?;
    }
    let mut lexer = Lexer::new(source);
    let (token, span) = lexer.next_token();
    let mut parser = ProgramParser {
        source,
        lexer,
        token,
        span,
        previous_end: 0,
        nesting: 0,
        waiting: 0,
        in_function: false,
    };
    let mut statements = Vec::new();
    while parser.token != Token::End {
        statements.push(parser.statement()?);
    }
    Ok(statements)
}

pub(super) struct ProgramParser<'a> {
    source: &'a str,
    lexer: Lexer<'a>,
    pub(super) token: Token<'a>,
    pub(super) span: Span,
    pub(super) previous_end: usize,
    nesting: usize,
    /// How many infix operators are waiting for their right operand.
    pub(super) waiting: usize,
    in_function: bool,
}

/// Adds a word, or the `?` of a parameter, to a function's name.
pub(super) fn extend_name(name: &mut String, part: &str) {
    if !name.is_empty() {
        name.push(' ');
    }
    name.push_str(part);
}

impl<'a> ProgramParser<'a> {
    pub(super) fn advance(&mut self) {
        self.previous_end = self.span.end;
        (self.token, self.span) = self.lexer.next_token();
    }

    pub(super) fn accept(&mut self, token: Token) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, token: Token, wanted: &str) -> Result<()> {
        if self.accept(token) { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    /// Parsing and compiling recurse once for each bracket and each waiting operator.
    pub(super) fn check_depth(&self) -> Result<()> {
        if self.nesting.max(self.waiting) <= MAX_NESTING {
            return Ok(());
        }
        let message = format!("the program is nested more than {MAX_NESTING} deep");
        Err(Error::limit(message).with_span(self.span.clone()))
    }

    /// Steps over an opening bracket or a prefix operator, and gives its place.
    pub(super) fn descend(&mut self) -> Result<Span> {
        let opening = self.span.clone();
        self.nesting += 1;
        self.check_depth()?;
        self.advance();
        Ok(opening)
    }

    pub(super) fn ascend(&mut self) {
        self.nesting -= 1;
    }

    /// Steps over the bracket that closes the one at `opening`.
    pub(super) fn close(&mut self, bracket: char, opening: Span) -> Result<()> {
        self.ascend();
        if self.accept(Token::Symbol(bracket)) {
            Ok(())
        } else if self.token == Token::End {
            let message = format!("this `{}` is never closed", &self.source[opening.clone()]);
            Err(Error::input(message).with_span(opening).with_help(format!("add a `{bracket}`")))
        } else {
            Err(self.unexpected(&format!("`{bracket}`")))
        }
    }

    #[cold]
    pub(super) fn unexpected(&self, wanted: &str) -> Error {
        let (message, span) = match self.token {
            Token::UnclosedComment => ("this comment is never closed".into(), self.span.clone()),
            Token::UnclosedText => ("this string is never closed".into(), self.span.clone()),
            Token::End => (
                format!("expected {wanted}, but the program ends"),
                self.previous_end..self.previous_end,
            ),
            Token::Text(_) => (format!("expected {wanted}, found a string"), self.span.clone()),
            _ => {
                let found = self.source[self.span.clone()].chars().take(40).collect::<String>();
                let found = found.escape_debug().to_string().replace("\\'", "'");
                (format!("expected {wanted}, found `{found}`"), self.span.clone())
            }
        };
        let error = Error::input(message).with_span(span);
        match hints::for_token(self.source, self.token, &self.span) {
            Some(help) => error.with_help(help),
            None => error,
        }
    }

    fn statement(&mut self) -> Result<Statement<'a>> {
        match self.token {
            Token::Variable(name) if self.lexer.clone().next_token().0 == Token::Symbol(':') => {
                self.advance();
                self.advance();
                Ok(Statement::Assign(name, self.expression()?))
            }
            Token::Word("if") => self.conditional(),
            Token::Word("loop") => self.repetition(),
            Token::Word("result") => self.result(),
            Token::Word(keyword @ ("output" | "set" | "function")) if self.in_function => {
                Err(Error::input(format!("`{keyword}` is not allowed inside a function"))
                    .with_span(self.span.clone())
                    .with_help("a function hands its value back with `result:`; is a `}` missing?"))
            }
            Token::Word("output") => self.output(),
            Token::Word("set") => self.setting(),
            Token::Word("function") => self.definition(),
            _ => Err(self.unexpected("a statement")),
        }
    }

    fn block(&mut self) -> Result<Statements<'a>> {
        if self.token != Token::Symbol('{') {
            return Err(self.unexpected("`{`"));
        }
        let opening = self.descend()?;
        let mut statements = Vec::new();
        while !matches!(self.token, Token::Symbol('}') | Token::End) {
            if let Some(Statement::Result(_)) = statements.last() {
                return Err(self.unexpected("`}`, since `result:` ends its block"));
            }
            statements.push(self.statement()?);
        }
        self.close('}', opening)?;
        Ok(statements)
    }

    fn conditional(&mut self) -> Result<Statement<'a>> {
        let mut branches = Vec::new();
        while self.accept(Token::Word("if")) {
            branches.push((self.expression()?, self.block()?));
            if !self.accept(Token::Word("else")) {
                return Ok(Statement::If { branches, otherwise: Vec::new() });
            }
        }
        Ok(Statement::If { branches, otherwise: self.block()? })
    }

    fn repetition(&mut self) -> Result<Statement<'a>> {
        self.advance();
        let Token::Variable(variable) = self.token else {
            return Err(self.unexpected("a variable in capital letters"));
        };
        self.advance();
        self.expect(Token::Word("over"), "`over`")?;
        Ok(Statement::Loop { variable, over: self.expression()?, body: self.block()? })
    }

    fn result(&mut self) -> Result<Statement<'a>> {
        if !self.in_function {
            return Err(Error::input("`result:` is allowed only inside a function")
                .with_span(self.span.clone())
                .with_help("show a value with `output`"));
        }
        self.advance();
        self.expect(Token::Symbol(':'), "`:` after `result`")?;
        Ok(Statement::Result(self.expression()?))
    }

    fn text(&mut self) -> Result<Text<'a>> {
        let Token::Text(text) = self.token else {
            return Err(self.unexpected("a string in double quotes"));
        };
        let span = self.span.clone();
        self.advance();
        Ok(Text { text, span })
    }

    fn output(&mut self) -> Result<Statement<'a>> {
        self.advance();
        let value = self.expression()?;
        let label = if self.accept(Token::Word("named")) { Some(self.text()?) } else { None };
        Ok(Statement::Output { value, label })
    }

    fn setting(&mut self) -> Result<Statement<'a>> {
        self.advance();
        let key = self.text()?;
        self.expect(Token::Word("to"), "`to`")?;
        let value = match self.token {
            Token::Text(_) => SettingValue::Text(self.text()?),
            _ => SettingValue::Value(self.expression()?),
        };
        Ok(Statement::Set { key, value })
    }

    fn definition(&mut self) -> Result<Statement<'a>> {
        self.advance();
        self.expect(Token::Symbol(':'), "`:` after `function`")?;
        let (mut name, mut parameters) = (String::new(), Vec::new());
        loop {
            let token = self.token;
            let part = match token {
                Token::Word(word) => word,
                Token::Operator(Infix::Dice) => "d",
                Token::Variable(_) => "?",
                Token::Symbol('{') => break,
                _ => return Err(self.unexpected("a word, a parameter or `{`")),
            };
            extend_name(&mut name, part);
            self.advance();
            if let Token::Variable(parameter) = token {
                parameters.push((parameter, self.kind()?));
            }
        }
        self.in_function = true;
        let body = self.block()?;
        self.in_function = false;
        Ok(Statement::Define(Definition { name, parameters, body }))
    }

    fn kind(&mut self) -> Result<ParameterType> {
        if !self.accept(Token::Symbol(':')) {
            return Ok(ParameterType::Any);
        }
        let kind = match self.token {
            Token::Word("n") => ParameterType::Number,
            Token::Word("s") => ParameterType::Sequence,
            Token::Operator(Infix::Dice) => ParameterType::Dice,
            Token::Symbol('?') => ParameterType::Any,
            _ => return Err(self.unexpected("a type: `n` (number), `s` (sequence) or `d` (dice)")),
        };
        self.advance();
        Ok(kind)
    }
}
