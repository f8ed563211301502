//! The outcome that a question names, written as a table prints it.

use crate::ask::Roll;
use crate::error::{Error, Result};
use crate::notation::name_key;
use crate::number::Total;
use crate::table::Outcome;

/// `None` if the roll has no such text or field. A record must have the `columns` of its table.
pub(super) fn outcome(text: &str, roll: &Roll, columns: &[String]) -> Result<Option<Outcome>> {
    let found = read(text, roll, 0).filter(|it| it.total().is_none());
    if let Some(record @ Outcome::Record(fields)) = &found
        && let Some(absent) = columns.iter().find(|name| record.field(name).is_none())
    {
        let tests: Vec<_> =
            fields.iter().map(|(name, value)| format!("r.{name} == {}", value.quoted())).collect();
        return Err(Error::input(format!("\"{text}\" leaves out the field `{absent}`")).with_help(
            format!(
                "give that too, as in `{absent}: 0`; if it may be anything, ask `let r = ROLL; {}`",
                tests.join(" and ")
            ),
        ));
    }
    Ok(found)
}

pub(super) const ONLY_NUMBERS: &str = "this roll gives only numbers";

/// For text that no roll gives. `miss` says what the first gives instead.
pub(super) fn not_found(text: &str, miss: &str) -> Error {
    let is_numeral =
        miss == ONLY_NUMBERS && !text.contains(|c: char| c.is_alphabetic() || c == '[');
    let fault = text.parse::<Total>().err().filter(|_| is_numeral);
    fault.unwrap_or_else(|| Error::input(format!("no outcome is \"{text}\"")).with_help(miss))
}

fn read(text: &str, roll: &Roll, depth: usize) -> Option<Outcome> {
    const DEEPEST: usize = 100;
    let inside =
        |open: &[char], close: &[char]| text.trim().strip_prefix(open)?.strip_suffix(close);
    let known = |text: &str| roll.texts().iter().find(|it| *it == text).cloned().map(Outcome::Text);
    if let Some(total) = text.trim().parse().ok().filter(|_| depth > 0) {
        Some(Outcome::Number(total))
    } else if let Some(found) = known(text).or_else(|| known(text.trim())) {
        Some(found)
    } else if let Some(quoted) = inside(&['"', '“'], &['"', '”']) {
        known(quoted)
    } else if depth == DEEPEST {
        None
    } else if let Some(list) = inside(&['['], &[']']) {
        items(list).map(|it| read(it, roll, depth + 1)).collect::<Option<_>>().map(Outcome::List)
    } else {
        let mut record: Vec<(String, Outcome)> = Vec::new();
        for (name, value) in fields(inside(&['('], &[')']).unwrap_or(text))? {
            let value = read(&value, roll, depth + 1)?;
            match roll.fields().iter().find(|it| name_key(it) == name_key(name)) {
                Some(name) if record.iter().all(|it| it.0 != *name) => {
                    record.push((name.clone(), value))
                }
                // Another roll of the same question may have that field.
                None if value == 0 => {}
                _ => return None,
            }
        }
        (!record.is_empty()).then_some(Outcome::Record(record))
    }
}

/// Splits at the commas outside quotes and brackets.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted) = (0, false);
    let ends_item = move |c| {
        match c {
            '"' | '“' | '”' => is_quoted = !is_quoted,
            '(' | '[' if !is_quoted => depth += 1,
            ')' | ']' if !is_quoted => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0 && !is_quoted
    };
    list.trim().split_terminator(ends_item)
}

/// Text in a record has no quotes, so a comma that no name follows is part of it.
fn fields(record: &str) -> Option<Vec<(&str, String)>> {
    let is_name = |word: &str| word.chars().all(|c| c.is_alphanumeric() || c == '_');
    let mut fields = Vec::new();
    for piece in record.split(',') {
        match piece.split_once(':').filter(|it| is_name(it.0.trim())) {
            Some((name, value)) => fields.push((name.trim(), value.to_owned())),
            None => fields.last_mut()?.1.extend([",", piece]),
        }
    }
    Some(fields)
}
