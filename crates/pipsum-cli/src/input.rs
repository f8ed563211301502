//! Text from arguments, files and standard input, however it was saved.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use pipsum::Fraction;

use crate::failure::Failure;
use crate::words;

const STANDARD_INPUT: &str = "standard input";

/// Room for the library's limits in any encoding; it checks them on the decoded text.
const MOST_PROGRAM_BYTES: u64 = 4 << 20;
const MOST_LIST_BYTES: u64 = 512 << 20;

/// The rolls in `words`; a lone `-` is the roll on standard input.
pub(crate) fn formulas(words: &[String]) -> Result<Vec<String>, Failure> {
    match words {
        [] => Err(Failure::usage(
            "there is no roll to ask about",
            "add one, such as 3d6 or '2d20kh1 + 5'",
        )),
        [only] if only == "-" => Ok(vec![piped("a roll", MOST_PROGRAM_BYTES)?]),
        _ => Ok(words::join(words)),
    }
}

/// The text may take half of the memory, and the numbers in it the rest.
pub(crate) fn face_counts(memory: u64) -> Result<String, Failure> {
    piped("face counts or a roll", (memory / 2).clamp(MOST_PROGRAM_BYTES, MOST_LIST_BYTES))
}

/// A program's name and text.
pub(crate) fn program(path: &Path) -> Result<(String, String), Failure> {
    if path == Path::new("-") {
        return Ok((STANDARD_INPUT.into(), piped("a program", MOST_PROGRAM_BYTES)?));
    }
    let path = path
        .to_str()
        .and_then(|name| name.strip_prefix(" -").and(name.get(1..)))
        .map_or(path, Path::new);
    let file = File::open(path).map_err(|error| Failure::file("read", path, &error))?;
    Ok((path.display().to_string(), read(file, path, MOST_PROGRAM_BYTES)?))
}

/// The words of the rolls, and the chance that follows them.
pub(crate) fn split_share(words: &[String]) -> Result<(&[String], Fraction), Failure> {
    let is_chance = |word: &String| {
        word.trim().parse::<Fraction>().is_ok_and(|share| (0.0..=1.0).contains(&share.to_f64()))
    };
    match (words, words.iter().position(is_chance)) {
        ([.., last], Some(place))
            if !is_chance(last) && (place == 0 || words[place].contains(['%', '.', '/'])) =>
        {
            let mut reordered = words::plain(words);
            reordered[place..].rotate_left(1);
            let help = format!("put the chance last: {}", reordered.join(" "));
            Err(Failure::usage("the roll comes first, and then the chance", &help))
        }
        ([rolls @ .., share], _) if !rolls.is_empty() => Ok((rolls, share.parse()?)),
        _ => Err(Failure::usage(
            "this command needs a roll and then a chance",
            "write them like: d20+5 65%",
        )),
    }
}

fn piped(what: &str, most_bytes: u64) -> Result<String, Failure> {
    if io::stdin().is_terminal() {
        crate::remark(&format!("Type {what}, then press Ctrl-D (on Windows, Ctrl-Z and Enter)."));
    }
    read(io::stdin().lock(), Path::new(STANDARD_INPUT), most_bytes)
}

fn read(source: impl Read, name: &Path, most_bytes: u64) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    source
        .take(most_bytes + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Failure::file("read", name, &error))?;
    if bytes.len() as u64 > most_bytes {
        let name = name.display();
        let message = format!(
            "{name} is too long: a formula or program has at most 1 MiB, a list 10 million face counts, \
             in at most half of --max-memory"
        );
        return Err(Failure::past_a_limit(message, None));
    }
    // The library refuses what could not be decoded, unless it stands in a comment.
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into())
}
