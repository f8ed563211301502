//! The shell's words: finding the command, and putting unquoted rolls back together.

use std::ffi::OsString;

use clap::CommandFactory;

use crate::args::Cli;

/// Whether `word` is a long option that a value must follow.
fn wants_value(word: &OsString, cli: &clap::Command) -> bool {
    let Some(name) = word.to_str().and_then(|word| word.strip_prefix("--")) else { return false };
    let mut options = cli.get_subcommands().chain([cli]).flat_map(clap::Command::get_arguments);
    options.any(|option| option.get_long() == Some(name) && option.get_action().takes_values())
}

/// The command that `word` may be a slip for.
pub(crate) fn nearest_command(word: &str) -> Option<String> {
    let cli = Cli::command();
    let commands = cli.get_subcommands().map(clap::Command::get_name).chain(["help"]);
    pipsum::nearest(word, commands).map(String::from)
}

/// Puts the command first, `table` if none is named, and keeps words such as `-1` and `-d4` from
/// being taken for options: an option's value is joined to it, and a roll's dash hides behind a space.
pub(crate) fn prepare(given: impl Iterator<Item = OsString>, cli: &clap::Command) -> Vec<OsString> {
    let starts =
        |word: &OsString, prefix: &str| word.as_encoded_bytes().starts_with(prefix.as_bytes());
    let mut words: Vec<OsString> = Vec::new();
    for word in given {
        match words.last_mut() {
            Some(option) if wants_value(option, cli) && !starts(&word, "--") => {
                option.extend([OsString::from("="), word])
            }
            _ if !starts(&word, "-")
                || starts(&word, "--")
                || word == "-"
                || word == "-h"
                || word == "-V" =>
            {
                words.push(word)
            }
            _ => words.push([OsString::from(" "), word].into_iter().collect::<OsString>()),
        }
    }
    let is_option = |word: &&OsString| starts(word, "-") && word.len() > 1;
    let at = 1 + words.iter().skip(1).take_while(is_option).count();
    let asks_about_all =
        |word: &OsString| ["-h", "--help", "-V", "--version"].iter().any(|flag| word == flag);
    match words.get(at) {
        Some(word) if word == "help" || cli.find_subcommand(word).is_some() => {
            words[1..=at].rotate_right(1)
        }
        None if words.len() < 2 || words.iter().any(asks_about_all) => {}
        _ => words.insert(1, "table".into()),
    }
    words
}

pub(crate) fn plain(words: &[String]) -> Vec<&str> {
    words.iter().map(|word| word.trim()).collect()
}

/// A word that starts or ends with an operator continues its neighbour.
pub(crate) fn join(words: &[String]) -> Vec<String> {
    let mut rolls: Vec<String> = Vec::new();
    for word in plain(words) {
        match rolls.last_mut() {
            Some(roll) if wants_more(roll) || continues(word) => *roll += &format!(" {word}"),
            _ => rolls.push(word.into()),
        }
    }
    rolls
}

fn is_operator(c: char) -> bool {
    "+-*/%^<>=−–×·÷≥≤≠＋－＊／＜＞＝".contains(c)
}

/// `/r` and its kin, as opposed to a division such as `/2` or `/d4`.
fn is_chat_command(word: &str) -> bool {
    let name = word.strip_prefix(['/', '!']).unwrap_or_default().to_ascii_lowercase();
    name.bytes().all(|byte| byte.is_ascii_alphabetic())
        && (name.ends_with('r') || name.ends_with("roll"))
}

fn wants_more(roll: &str) -> bool {
    let is_die_or_comment = ["d%", "D%", "w%", "W%", "*/"].iter().any(|end| roll.ends_with(end));
    (roll.ends_with(is_operator) && !is_die_or_comment)
        || roll.ends_with(" x")
        || is_chat_command(roll)
}

fn continues(word: &str) -> bool {
    let first = word.split_whitespace().next().unwrap_or_default();
    !is_chat_command(first)
        && (word.starts_with(is_operator) || word.starts_with("!=") || first == "x")
}

#[cfg(test)]
mod tests {
    #[test]
    fn operators_join_words_and_nothing_else_does() {
        let cases = [
            ("2d6|+|3", "2d6 + 3"),
            ("2d6| -1|d12", "2d6 -1|d12"),
            ("2d6|-|d4", "2d6 - d4"),
            ("d%|d20", "d%|d20"),
            ("d6!|d8!", "d6!|d8!"),
            ("d20|>=|15", "d20 >= 15"),
            ("d6|x|3", "d6 x 3"),
            ("/r|2d6|/roll d8|/2", "/r 2d6|/roll d8 /2"),
        ];
        for (words, rolls) in cases {
            let words: Vec<_> = words.split('|').map(String::from).collect();
            assert_eq!(super::join(&words).join("|"), rolls);
        }
    }
}
