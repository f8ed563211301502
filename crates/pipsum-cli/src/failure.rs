//! Failures as the terminal shows them, and their exit status.

use std::io;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use pipsum::{Error, ErrorKind, MissingOption, Remedy, Roll, printable};
use serde_json::{Value, json};

use crate::words::nearest_command;

const FILE_ERROR: u8 = 1;
const WRONG_INPUT: u8 = 2;
const PAST_A_LIMIT: u8 = 3;

/// The characters of a long line that are shown on each side of a fault.
const NEARBY: usize = 36;

pub(crate) struct Failure {
    status: u8,
    message: String,
    excerpt: Option<Box<Excerpt>>,
    notes: Vec<String>,
    help: Option<String>,
    /// The library's edits, as JSON.
    edits: Vec<Value>,
}

/// The printable surroundings of a fault.
struct Excerpt {
    text: String,
    fault: Range<usize>,
    line: usize,
    place: String,
}

fn is_game_file(name: &str) -> bool {
    name.to_lowercase().ends_with(".dice")
}

/// A note for each call that was under way.
fn calls_in(error: &Error, excerpt: impl Fn(&pipsum::Call) -> Option<Box<Excerpt>>) -> Vec<String> {
    let note = |call| {
        let place = excerpt(call).map(|excerpt| excerpt.place).unwrap_or_default();
        format!("in {}, called at {place}", call.name())
    };
    let mut notes: Vec<_> = error.calls().iter().map(note).collect();
    notes.dedup();
    notes
}

impl Failure {
    fn new(status: u8, message: String) -> Self {
        Self { status, message, excerpt: None, notes: Vec::new(), help: None, edits: Vec::new() }
    }

    pub(crate) fn usage(message: impl Into<String>, help: &str) -> Self {
        Self { help: Some(help.into()), ..Self::new(WRONG_INPUT, message.into()) }
    }

    pub(crate) fn past_a_limit(message: String, help: Option<String>) -> Self {
        Self { help, ..Self::new(PAST_A_LIMIT, message) }
    }

    pub(crate) fn file(verb: &str, path: &Path, error: &io::Error) -> Self {
        Self::new(FILE_ERROR, format!("cannot {verb} {}: {error}", path.display()))
    }

    /// A reader that has gone away wants no more, which is no failure.
    pub(crate) fn of_output(error: io::Error) -> Result<(), Self> {
        match error.downcast::<Error>() {
            Ok(error) => Err(error.into()),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            Err(error) => Err(Self::file("write", Path::new("standard output"), &error)),
        }
    }

    pub(crate) fn in_text(error: Error, text: &str) -> Self {
        let edit = |edit: &pipsum::Edit| {
            let [start, end] = [edit.span().start, edit.span().end]
                .map(|byte| text.get(..byte).unwrap_or(text).chars().count());
            json!({"start": start, "end": end, "replacement": printable(edit.replacement())})
        };
        let edits = error.edits().iter().map(edit).collect();
        let excerpt = error.span().and_then(|span| Excerpt::of(text, span));
        Self { excerpt, edits, ..error.into() }
    }

    pub(crate) fn in_file(error: Error, name: &str, program: &str) -> Self {
        let notes = calls_in(&error, |call| Excerpt::of(program, call.span()));
        let mut failure = Self { notes, ..Self::in_text(error, program) };
        if is_game_file(name) && !pipsum::looks_like_program(program) {
            failure.help = Some(format!(
                "`run` is for AnyDice programs; for the rolls in this file, write `pipsum --file {name}`"
            ));
        }
        if let Some(excerpt) = &mut failure.excerpt {
            excerpt.place = format!("{} of {name}", excerpt.place);
        }
        failure
    }

    /// A fault in one of `formulas`, or in the `game` beside them, given as its name and its text.
    pub(crate) fn in_request(
        error: Error,
        formulas: &[&str],
        game: Option<&(String, String)>,
    ) -> Self {
        let excerpt = |formula: Option<usize>, span| match formula {
            Some(index) => Excerpt::of(formulas[index], span),
            None => game.and_then(|(name, text)| Excerpt::in_file(name, text, span)),
        };
        let calls = calls_in(&error, |call| excerpt(call.formula(), call.span()));
        let mut failure = match game {
            None => Self::in_rolls(error, formulas),
            Some((_, text)) => {
                let excerpt = error.span().and_then(|span| excerpt(error.formula(), span));
                let text = error.formula().map_or(&text[..], |index| formulas[index]);
                Self { excerpt, ..Self::in_text(error, text) }
            }
        };
        failure.notes.splice(..0, calls);
        failure
    }

    fn in_rolls(error: Error, formulas: &[&str]) -> Self {
        let Some(index) = error.formula() else { return error.into() };
        let formula = formulas[index];
        if error.kind() != ErrorKind::Input {
            return Self::in_text(error, formula);
        }
        // Unquoted words such as `4d6 drop lowest` arrive as several rolls, but are one mistake.
        let is_word = formula.chars().take_while(|c| c.is_alphabetic()).count() > 1;
        if index > 0 && is_word && !formula.contains([' ', '(']) && Roll::parse(formula).is_err() {
            let together = formulas[index - 1..].join(" ");
            if let Err(error) = Roll::parse(&together) {
                return Self::in_text(error, &together);
            }
        }
        let help = if pipsum::looks_like_program(formula) {
            Some("this looks like an AnyDice program: give it to `pipsum run FILE`, or pipe it to `pipsum run -`".into())
        } else if is_game_file(formula) {
            Some(format!("to answer the rolls in this file, write `--file {formula}`"))
        } else if Path::new(formula).is_file() {
            Some(format!("to run this file as an AnyDice program, write `pipsum run {formula}`"))
        } else {
            let command = nearest_command(formula).filter(|_| index == 0);
            command.map(|command| format!("did you mean the command `{command}`?"))
        };
        let failure = Self::in_text(error, formula);
        Self { help: help.or(failure.help.clone()), ..failure }
    }

    /// Prints it, and gives the exit status. A reader of JSON gets any edits on a last line.
    pub(crate) fn report(self, as_json: bool) -> u8 {
        let mut group = Group::with_title(Level::ERROR.primary_title(printable(&self.message)));
        if let Some(excerpt) = &self.excerpt {
            let fault = AnnotationKind::Primary
                .span(excerpt.fault.clone())
                .label(printable(&excerpt.place));
            group = group
                .element(Snippet::source(&excerpt.text).line_start(excerpt.line).annotation(fault));
        }
        group = group.elements(self.notes.iter().map(|note| Level::NOTE.message(printable(note))));
        group = group.elements(self.help.iter().map(|help| Level::HELP.message(printable(help))));
        let has_colour = console::Term::stderr().features().colors_supported();
        let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
        crate::remark(&renderer.render(&[group]).to_string());
        if as_json && !self.edits.is_empty() {
            crate::remark(&json!({"edits": self.edits}).to_string());
        }
        self.status
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = if error.kind() == ErrorKind::Input { WRONG_INPUT } else { PAST_A_LIMIT };
        let notes = Vec::from_iter(error.missing_option().and_then(flag_for));
        Self {
            notes,
            help: error.help_in(|remedy| Some(with_flag(remedy))),
            ..Self::new(status, error.message().into())
        }
    }
}

fn with_flag(remedy: &Remedy) -> String {
    let flag = match remedy {
        Remedy::MoreTime => "--max-seconds",
        Remedy::MoreMemory => "--max-memory",
        Remedy::Floats => "--float",
        Remedy::FewerRows => "--from, --to",
        Remedy::OneChance => "pipsum prob",
        Remedy::Statistics => "pipsum stats",
        Remedy::Sample => "--sample 100000",
        _ => return remedy.to_string(),
    };
    format!("{remedy} ({flag})")
}

fn flag_for(missing: &MissingOption) -> Option<String> {
    match missing {
        MissingOption::Parameter(_) => Some("values are given with --set NAME=VALUE".into()),
        MissingOption::Dialect => Some("a dialect is chosen with --dialect NAME".into()),
        _ => None,
    }
}

impl Excerpt {
    fn in_file(name: &str, text: &str, span: Range<usize>) -> Option<Box<Self>> {
        let mut excerpt = Self::of(text, span)?;
        let line = if excerpt.place.starts_with("line") { "" } else { "line 1, " };
        excerpt.place = format!("{line}{} of {name}", excerpt.place);
        Some(excerpt)
    }

    /// Only the fault's first line is shown, and of a long line only what is near it.
    fn of(source: &str, span: Range<usize>) -> Option<Box<Self>> {
        let (before, fault, after) =
            (source.get(..span.start)?, source.get(span.clone())?, source.get(span.end..)?);
        let first_line = |text| str::split(text, ['\r', '\n']).next().unwrap_or_default();
        let lead = before.rsplit('\n').next().unwrap_or_default();
        let (line, column) = (before.matches('\n').count() + 1, lead.chars().count() + 1);
        let head = |text: &str, most: usize| match text.char_indices().nth(most) {
            Some((end, _)) => printable(&text[..end]) + "…",
            None => printable(text),
        };
        let lead = match lead.char_indices().nth_back(NEARBY + 12) {
            Some((start, _)) => format!("…{}", printable(&lead[start..])),
            None => printable(lead),
        };
        let rest = if first_line(fault) == fault {
            head(first_line(after), NEARBY)
        } else {
            String::new()
        };
        let fault = head(first_line(fault), NEARBY);
        let place = match source.trim_end().contains('\n') {
            true => format!("line {line}, column {column}"),
            false => format!("column {column}"),
        };
        let range = lead.len()..lead.len() + fault.len();
        Some(Box::new(Self { text: format!("{lead}{fault}{rest} "), fault: range, line, place }))
    }
}
