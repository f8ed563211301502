//! `name = values`, as a `set` line and the command's `--set` have it.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::syntax::braces_length;
use super::text::{excerpt, fold, name_key};
use super::{ParameterValue, starts_with_sign};
use crate::error::{Edit, Error, Result, Span, nearest};
use crate::number::Total;
use crate::remedy::Remedy;

pub(crate) struct Setting<'a> {
    pub(crate) name: &'a str,
    /// As written.
    pub(crate) values: &'a str,
    /// Each with its place.
    pub(crate) items: Vec<(SettingItem, Span)>,
}

/// What stands between two commas.
#[derive(Debug)]
pub(crate) enum SettingItem {
    One(ParameterValue),
    /// Without a step, whole ends have one of 1, and others stand for all that lies between them.
    Range {
        low: Total,
        high: Total,
        step: Option<Total>,
        signed: bool,
    },
}

/// Some text, and where it starts.
type Part<'a> = (&'a str, usize);

impl<'a> Setting<'a> {
    /// Reads a text that starts at `offset`.
    pub(crate) fn read(text: &'a str, offset: usize) -> Result<Self> {
        let (name, length) = name_in(text);
        let values = text[length..].trim_start().strip_prefix(|sign| fold(sign) == '=');
        let (Some(name), Some(values)) = (name, values.filter(|values| !values.trim().is_empty()))
        else {
            let error = Error::input("a parameter needs a name and a value").or(Remedy::Setting);
            return Err(error.with_span(offset..offset + text.len()));
        };
        let parts = split(values, offset + text.len() - values.len());
        check_thousands(&parts)?;
        let item = |&(part, start): &Part| {
            let place = trimmed(part, start);
            let item = SettingItem::read(part.trim(), &place);
            Ok((item.map_err(|error| error.with_span(place.clone()))?, place))
        };
        Ok(Self {
            name,
            values: values.trim(),
            items: parts.iter().map(item).collect::<Result<_>>()?,
        })
    }
}

/// The name that `text` starts with, and the bytes that it takes. In `@{…}` it can be any name.
pub(super) fn name_in(text: &str) -> (Option<&str>, usize) {
    let rest = text.trim_start();
    if rest.starts_with("@{")
        && let Some(length) = braces_length(rest.as_bytes()).or(rest.find('}').map(|at| at + 1))
    {
        return (Some(rest[2..length - 1].trim()), text.len() - rest.len() + length);
    }
    let length = text.find(|sign| fold(sign) == '=').unwrap_or(text.len());
    let name = text[..length].trim().trim_start_matches('@');
    ((!name.is_empty()).then_some(name), length)
}

/// Each character that is outside all brackets and quotes, with its place.
pub(crate) fn outermost(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut quoted, mut last) = (0usize, false, ' ');
    text.char_indices().map(|(at, written)| (at, fold(written))).filter(move |&(_, plain)| {
        match plain {
            // The label of a choice may end in an inch mark.
            '"' => quoted = !quoted && !last.is_alphanumeric(),
            '(' | '[' | '{' if !quoted => depth += 1,
            ')' | ']' | '}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        last = plain;
        depth == 0 && !quoted
    })
}

fn split(values: &str, offset: usize) -> Vec<Part<'_>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in outermost(values).filter(|&(_, plain)| plain == ',') {
        parts.push((&values[start..at], offset + start));
        start = values.ceil_char_boundary(at + 1);
    }
    parts.push((&values[start..], offset + start));
    parts
}

fn trimmed(text: &str, start: usize) -> Span {
    let start = start + text.len() - text.trim_start().len();
    start..start + text.trim().len()
}

impl SettingItem {
    fn read(text: &str, place: &Span) -> Result<Self> {
        if text.is_empty() {
            return Err(Error::input("a value is missing beside this comma").or(Remedy::Setting));
        }
        let Some((at, _)) = outermost(text).find(|&(at, _)| text[at..].starts_with("..")) else {
            return Ok(Self::One(ParameterValue::of(text)));
        };
        let (first, rest) = (name_key(&text[..at]), name_key(&text[at + 2..]));
        let (last, step) = rest.split_once("by").map_or((&rest[..], None), |it| (it.0, Some(it.1)));
        let (first, last) = (first.trim(), last.trim());
        let (Ok(low), Ok(high), Ok(size)) =
            (first.parse::<Total>(), last.parse(), step.map(str::parse::<Total>).transpose())
        else {
            return Err(Error::input("the ends of a range, and its step, must be numbers")
                .with_help("write it like `12..22`, `10..50 by 5` or `0.1..0.3 by 0.05`"));
        };
        if low > high {
            let error = Error::input(format!("the range {first}..{last} is empty"));
            let by = step.map(|step| format!(" by {}", step.trim().trim_start_matches('-')));
            let rising = format!("{last}..{first}{}", by.unwrap_or_default());
            return Err(offering(error, Some(place), [("write", rising)]));
        }
        if size.is_some_and(|size| size <= Total::ZERO) {
            return Err(Error::input("the step of a range must be above 0")
                .with_help("write it like `10..50 by 5`"));
        }
        Ok(Self::Range { low, high, step: size, signed: starts_with_sign(text) })
    }
}

/// Refuses a comma that may mark thousands: one before three digits that start with 0, or that are
/// over ten times a number which opens the list. So `1,000` and `2,500` are refused, but not `50,100`.
fn check_thousands(parts: &[Part]) -> Result<()> {
    let group_at = |index: usize| {
        let (before, (part, _)) = (parts[index.checked_sub(1)?].0, parts[index]);
        let digits = part.bytes().take_while(u8::is_ascii_digit).count();
        (digits == 3 && before.ends_with(|last: char| last.is_ascii_digit())).then(|| &part[..3])
    };
    let has_zero = |index| group_at(index).is_some_and(|group| group.starts_with('0'));
    let leaps = |index| {
        let (group, before): (u64, _) = (group_at(index)?.parse().ok()?, parts[index - 1].0);
        let opens = index == 1 || before.starts_with(' ');
        let before = before.trim().parse::<i64>().ok()?.unsigned_abs();
        Some(opens && before > 0 && before < group.div_ceil(10))
    };
    if !(0..parts.len()).any(|index| has_zero(index) || leaps(index) == Some(true)) {
        return Ok(());
    }
    let with_marks = |mark: &'static str| {
        let joint = |index| if group_at(index).is_some() { mark } else { "," };
        let rest = (1..parts.len()).flat_map(|index| [joint(index), parts[index].0]);
        [parts[0].0].into_iter().chain(rest).collect::<String>().trim().to_owned()
    };
    let ((first, start), (last, last_start)) = (parts[0], parts[parts.len() - 1]);
    let place = trimmed(first, start).start..trimmed(last, last_start).end;
    let several =
        (!(0..parts.len()).any(has_zero)).then(|| ("for a list, write", with_marks(", ")));
    let meanings = [("for thousands, write", with_marks(""))].into_iter().chain(several);
    let error = Error::input("a comma here parts two values, and cannot mark thousands");
    Err(offering(error, Some(&place), meanings))
}

/// Refuses a value such as `12-22`, which would be a subtraction, but rises like a range.
pub(super) fn check_dash(name: &str, value: &str, place: Option<&Span>) -> Result<()> {
    let plain = name_key(value);
    let mut written: Vec<_> = plain.split('-').map(str::trim).map(String::from).collect();
    if written.len() > 1 && written[0].is_empty() {
        written.remove(0);
        written[0].insert(0, '-');
    }
    let numbers: Result<Vec<Total>> = written.iter().map(|number| number.parse()).collect();
    if written.len() < 2 || !numbers.is_ok_and(|numbers| numbers.is_sorted_by(|a, b| a < b)) {
        return Ok(());
    }
    let sweep = match &written[..] {
        [low, high] if [low, high].iter().all(|end| end.parse::<i64>().is_ok()) => {
            ("for a range, write", format!("{low}..{high}"))
        }
        _ => ("for each of the values, write", written.join(", ")),
    };
    let (name, shown) = (excerpt(name), excerpt(value));
    let error = Error::input(format!("the value of `{name}`, `{shown}`, is a subtraction"));
    Err(offering(error, place, [sweep, ("to subtract, write", format!("({plain})"))]))
}

/// Refuses a name that is given twice or that no roll uses, which is most likely a slip.
pub fn check_parameter_names<'a>(
    given: impl IntoIterator<Item = &'a str>,
    used: &[String],
) -> Result<()> {
    let (keys, mut seen) = (Vec::from_iter(used.iter().map(|name| name_key(name))), HashSet::new());
    for name in given {
        let (key, name) = (name_key(name), excerpt(name));
        if !seen.insert(key.clone()) {
            return Err(Error::input(format!("the parameter `{name}` is set twice"))
                .with_help("give it once; letter case does not matter"));
        }
        if keys.contains(&key) {
            continue;
        }
        let field = keys.iter().find_map(|used| used.strip_prefix(&key)?.strip_prefix('.'));
        let near = nearest(&key, keys.iter().map(String::as_str));
        let help = match (field, keys.iter().position(|key| Some(&key[..]) == near)) {
            (Some(field), _) => format!("to read its field, write `(@{name}).{}`", excerpt(field)),
            (_, Some(place)) => format!("did you mean `{}`?", excerpt(&used[place])),
            _ if used.is_empty() => format!("write `@{name}` where the value belongs"),
            _ => {
                let distinct: IndexSet<_> = used.iter().map(String::as_str).collect();
                format!("the parameters are {}", excerpt(&Vec::from_iter(distinct).join(", ")))
            }
        };
        return Err(Error::input(format!("no roll uses the parameter `{name}`")).with_help(help));
    }
    Ok(())
}

/// Gives an error a spelling for each meaning: in its help, and as edits if its place is known.
pub(super) fn offering(
    error: Error,
    place: Option<&Span>,
    meanings: impl IntoIterator<Item = (&'static str, String)>,
) -> Error {
    let (mut error, mut helps) =
        (place.cloned().into_iter().fold(error, Error::with_span), Vec::new());
    for (lead, replacement) in meanings {
        helps.push(format!("{lead} `{}`", excerpt(&replacement)));
        error = error.with_edit(place.cloned().map(|span| Edit { span, replacement, lead: None }));
    }
    error.with_help(helps.join("; "))
}
