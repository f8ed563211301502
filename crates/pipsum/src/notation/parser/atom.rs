//! Numbers, parameters, brackets, names and functions.

use super::Parser;
use super::arithmetic::{applied, chained};
use super::formula::is_keyword;
use crate::error::{Error, Result};
use crate::model::{Expr, ExprKind, Function, Operator, SumTerm, whole_count};
use crate::notation::Dialect::{Avrae, Foundry, Roll20, RpgDiceRoller};
use crate::notation::source::{PARAMETER, excerpt, is_letter, name_key, run_length};
use crate::number::Total;

const FUNCTIONS: [&str; 11] =
    ["floor", "ceil", "round", "abs", "sign", "trunc", "min", "max", "pow", "repeat", "draw"];
const INEXACT_FUNCTIONS: [&str; 6] = ["sqrt", "log", "exp", "sin", "cos", "tan"];

/// Whether `text` starts with something that can be a count, a size or a test value.
pub(super) fn starts_amount(text: &[u8]) -> bool {
    matches!(text, [b'0'..=b'9' | b'(' | PARAMETER, ..] | [b'[', b'[', ..])
}

impl Parser<'_> {
    pub(super) fn atom(&mut self) -> Result<Expr> {
        let start = self.skip_blanks();
        let amount = match self.rest() {
            [b'{' | b'(', ..] => return self.bracketed(),
            [letter, ..] if is_letter(*letter) => return self.word(),
            [b'.', b'0'..=b'9', ..] => self.number()?,
            rest if starts_amount(rest) => self.amount()?,
            _ => return Err(self.no_operand()),
        };
        if self.count_has_die() { self.dice(start, Some(amount)) } else { Ok(amount) }
    }

    /// Reads what [`starts_amount`] has found.
    pub(super) fn amount(&mut self) -> Result<Expr> {
        let start = self.at;
        match self.rest()[0] {
            b'(' => {
                self.at += 1;
                let expr = self.inner_formula(false)?;
                self.close(start, ")")?;
                Ok(expr)
            }
            b'[' => self.inline_roll(),
            PARAMETER => self.parameter(),
            _ => self.number(),
        }
    }

    /// Reads `[[e]]`. The sum of one term around it keeps a group from seeing its dice.
    #[inline(never)]
    fn inline_roll(&mut self) -> Result<Expr> {
        let start = self.at;
        self.native_to(&[Roll20, Foundry]);
        self.at += 2;
        let expr = self.inner_formula(self.yes_or_no_bracket == Some(start))?;
        self.close(start, "]]")?;
        Ok(self.expr_since(start, sealed(expr)))
    }

    #[inline(never)]
    fn number(&mut self) -> Result<Expr> {
        let start = self.at;
        let digits = |text: &[u8]| run_length(text, |byte| byte.is_ascii_digit());
        let whole = &self.rest()[..digits(self.rest())];
        self.at += whole.len();
        let mut decimals: &[u8] = &[];
        if let [b'.', after @ ..] = self.rest()
            && digits(after) > 0
        {
            decimals = &after[..digits(after)];
            self.at += 1 + decimals.len();
        }
        while let [kept @ .., b'0'] = decimals {
            decimals = kept;
        }
        let append =
            |value: i128, digit: &u8| value.checked_mul(10)?.checked_add((digit - b'0').into());
        let value = whole
            .iter()
            .chain(decimals)
            .try_fold(0, append)
            .and_then(|numer| Total::ratio(numer, 10i128.checked_pow(decimals.len() as u32)?));
        let value = value.ok_or_else(|| {
            Error::limit(format!("{} does not fit in 64 bits", self.quote(start..self.at)))
                .with_span(self.source.span(start..self.at))
                .with_help(format!("use at most 18 digits, or a whole number up to {}", i64::MAX))
        })?;
        Ok(self.constant(start, value))
    }

    fn constant(&mut self, start: usize, value: Total) -> Expr {
        self.fractions |= value.to_i64().is_none();
        self.negatives |= value < Total::ZERO;
        self.expr_since(start, ExprKind::Number(value))
    }

    #[inline(never)]
    fn parameter(&mut self) -> Result<Expr> {
        let start = self.at;
        self.at += 1;
        let parameter = self.source.parameter_at(start);
        let (key, name) = (name_key(parameter.name), excerpt(parameter.name));
        if let Some(&value) = self.options.parameters.get(&key) {
            return Ok(self.constant(start, value));
        }
        if let Some(default) = parameter.default {
            let value = name_key(default).parse().map_err(|_| {
                let message = format!("the default of `{name}` is not a number");
                self.error(start..self.at, message, format!("write one, as in `?{{{name}|2}}`"))
            })?;
            self.defaults.insert(key.clone(), value);
        }
        if let Some(&value) = self.defaults.get(&key) {
            return Ok(self.constant(start, value));
        }
        let help = match nearest(&key, self.options.parameters.keys().map(String::as_str)) {
            Some(known) => format!("set it, or did you mean `@{}`?", excerpt(known)),
            None => format!("set it (`{name}=2`), or give it a default: `?{{{name}|2}}`"),
        };
        Err(self.error(start..self.at, format!("the parameter `{name}` has no value"), help))
    }

    /// Reads formulas separated by commas, and the bracket that closes them.
    pub(super) fn list(&mut self, closer: &str) -> Result<Vec<Expr>> {
        let opening = self.at;
        self.at += 1;
        let mut entries = Vec::new();
        loop {
            entries.push(self.inner_formula(self.yes_or_no_bracket == Some(opening))?);
            if !self.eat(",") || self.text_from(self.next()).starts_with(closer.as_bytes()) {
                self.close(opening, closer)?;
                return Ok(entries);
            }
        }
    }

    /// Reads a name that `let` has bound, if one comes next.
    pub(super) fn bound_name(&mut self) -> Option<Expr> {
        if self.bound == 0 {
            return None;
        }
        let (start, end) = (self.at, self.at + self.word_at(self.at).len());
        let place = *self.names.get(&name_key(self.original(start..end)))?.last()?;
        self.at = end;
        Some(self.expr_since(start, ExprKind::Name(place)))
    }

    fn word(&mut self) -> Result<Expr> {
        let start = self.at;
        if self.reads_as_die(start) {
            return self.dice(start, None);
        }
        let word = self.word_at(start);
        let after = self.past_blanks(start + word.len());
        if self.text_from(after).starts_with(b"(")
            && let Some(function) = FUNCTIONS.iter().find(|name| name.as_bytes() == word)
        {
            self.at = after;
            return match *function {
                "draw" => self.draw(start),
                _ => self.list(")").and_then(|arguments| self.call(start, function, arguments)),
            };
        }
        self.bound_name().ok_or_else(|| self.unknown_word())
    }

    #[inline(never)]
    fn call(&mut self, start: usize, name: &str, arguments: Vec<Expr>) -> Result<Expr> {
        self.native_to(match name {
            "trunc" | "repeat" => &[],
            _ => &[Roll20, Foundry, RpgDiceRoller],
        });
        let given = arguments.len();
        let mut arguments = arguments.into_iter();
        let function = match name {
            "floor" => Some(Function::Floor),
            "ceil" => Some(Function::Ceil),
            "round" if self.fractions && self.negatives && self.follows(RpgDiceRoller) => {
                Some(Function::RoundAway)
            }
            "round" => Some(Function::Round),
            "abs" => Some(Function::Abs),
            "sign" => Some(Function::Sign),
            "trunc" => Some(Function::Trunc),
            _ => None,
        };
        let result = match (name, function, arguments.next(), arguments.next()) {
            (_, Some(function), Some(only), None) => applied(function, only),
            ("min" | "max", _, Some(first), second) => {
                let operator = if name == "min" { Operator::Min } else { Operator::Max };
                chained(
                    first,
                    second.into_iter().chain(arguments).map(|next| (operator, next)).collect(),
                )
            }
            ("pow", _, Some(base), Some(exponent)) if given == 2 => self.raised(base, exponent),
            ("repeat", _, Some(count), Some(body)) if given == 2 => {
                self.check_count(&count, whole_count)?;
                self.expr_since(
                    start,
                    ExprKind::Repeat { count: Box::new(count), body: Box::new(body) },
                )
            }
            _ => {
                let (wanted, example) = if function.is_some() {
                    ("one argument", "d6/2")
                } else {
                    ("two arguments", "2, d6")
                };
                let message = format!("`{name}` takes {wanted}, not {given}");
                return Err(self.error(
                    start..self.at,
                    message,
                    format!("write it like `{name}({example})`"),
                ));
            }
        };
        Ok(self.expr_since(start, result.kind))
    }

    #[inline(never)]
    fn draw(&mut self, start: usize) -> Result<Expr> {
        const EXAMPLE: &str = "write a count and a deck, as in `draw(7, {1:24, 0:36})`";
        self.native_to(&[]);
        let opening = self.at;
        self.at += 1;
        let count = self.inner_formula(false)?;
        if !self.eat(",") {
            return Err(self.missing("`,`", EXAMPLE));
        }
        let next = self.skip_blanks();
        if !matches!(self.rest(), [b'{' | b'[', ..]) {
            return Err(self.error(next..next + 1, "`draw` needs a deck in braces", EXAMPLE));
        }
        let deck = self.faces()?;
        self.eat(",");
        self.close(opening, ")")?;
        self.check_count(&count, |cards| deck.hand_size(cards))?;
        Ok(self.expr_since(start, ExprKind::Draw { count: Box::new(count), deck }))
    }

    /// Reports at once a constant count that makes no sense.
    fn check_count(&self, count: &Expr, check: impl Fn(Total) -> Result<u64>) -> Result<()> {
        match count.number().filter(|_| !self.unreachable).map(check) {
            Some(Err(error)) => Err(error.with_span(count.span.clone())),
            _ => Ok(()),
        }
    }

    /// Reads what starts with `(` or `{`: a group, the count of some dice, or just brackets.
    fn bracketed(&mut self) -> Result<Expr> {
        let start = self.at;
        let round = self.rest()[0] == b'(';
        let mut entries = self.list(if round { ")" } else { "}" })?;
        if !round {
            self.native_to(&[Roll20, Foundry, RpgDiceRoller]);
        } else if entries.len() > 1 || self.ends_with_comma() || self.keep_follows() {
            self.native_to(&[Avrae]);
        } else if self.count_has_die() {
            return self.dice(start, entries.pop());
        } else {
            return Ok(entries.remove(0));
        }
        self.group(start, entries)
    }

    /// Whether a comma stands before the closing bracket just read.
    fn ends_with_comma(&self) -> bool {
        self.source.bytes[..self.at - 1].trim_ascii_end().ends_with(b",")
    }

    #[cold]
    fn unknown_word(&self) -> Error {
        let word = self.word_at(self.at);
        let place = self.at..self.at + word.len();
        let (quoted, key) = (self.quote(place.clone()), name_key(self.original(place.clone())));
        let in_scope = || {
            self.names.iter().filter(|(_, places)| !places.is_empty()).map(|(name, _)| &name[..])
        };
        let (message, help) = if INEXACT_FUNCTIONS.contains(&&key[..]) {
            let help = format!("the functions are {}", FUNCTIONS.join(", "));
            (format!("{quoted} is not supported, since its results are not exact"), help)
        } else if FUNCTIONS.contains(&&key[..]) {
            (format!("{quoted} needs brackets"), format!("write `{key}(…)`"))
        } else if matches!(word, b"let" | b"if" | b"not") {
            (format!("{quoted} cannot stand here"), format!("put brackets around it: `({key} …)`"))
        } else if is_keyword(word) {
            return self.no_operand();
        } else if word == b"d" {
            return self.no_size(self.at + 1);
        } else if let Some(count) = in_scope().filter(|name| is_count_of(name, &key)).max() {
            let help = format!(
                "to roll that many dice, write `({}){}`",
                excerpt(count),
                excerpt(&key[count.len()..])
            );
            (format!("{quoted} is not a known name"), help)
        } else if self.options.parameters.contains_key(&key) {
            (
                format!("{quoted} is not a known name"),
                format!("for the parameter, write `@{}`", excerpt(&key)),
            )
        } else {
            let help = match nearest(&key, in_scope().chain(FUNCTIONS)) {
                Some(known) => format!("did you mean `{}`?", excerpt(known)),
                None => {
                    "write a roll such as `3d6+2`, or name one first: `let r = d6; r + r`".into()
                }
            };
            (format!("{quoted} is not dice, a function or a known name"), help)
        };
        self.error(place, message, help)
    }
}

/// A roll as one total, whose dice no group around it can see.
pub(super) fn sealed(expr: Expr) -> ExprKind {
    match expr.kind {
        ExprKind::Number(_) => expr.kind,
        _ => ExprKind::Sum(vec![SumTerm { subtracted: false, expr }]),
    }
}

/// Whether `word` is `name` with a die run on, like `nd6`.
fn is_count_of(name: &str, word: &str) -> bool {
    word.strip_prefix(name).is_some_and(|rest| matches!(rest.as_bytes(), [b'd', b'0'..=b'9', ..]))
}

/// The known name that `word` is most likely a slip for.
fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 32;
    let short = known.filter(|name| name.len().max(word.len()) <= LONGEST);
    let (distance, name) = short.map(|name| (strsim::osa_distance(word, name), name)).min()?;
    (distance <= word.len().div_ceil(4)).then_some(name)
}
