//! Characters and names as people type them.

/// The plain form of a character that has several.
pub(super) fn fold(character: char) -> char {
    match character {
        '−' | '–' => '-',
        '×' | '·' => '*',
        '÷' => '/',
        '“' | '”' | '„' | '‟' => '"',
        '\n' | '\r' => '\n',
        '！'..='～' => char::from((character as u32 - '！' as u32) as u8 + b'!'),
        '\u{200b}' | '\u{feff}' => ' ',
        space if space.is_whitespace() => ' ',
        other => other,
    }
}

/// `name`, or a name like it, that `text` does not use.
pub(super) fn fresh_name(name: &str, text: &str) -> String {
    let words = name_key(text);
    let is_taken = |name: &str| {
        words.split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == name_key(name))
    };
    let mut name = name.to_owned();
    while is_taken(&name) {
        name.push('_');
    }
    name
}

/// A character of a text or a label, where only curly quotes change.
pub(super) fn straightened(character: char) -> char {
    if matches!(character, '‘' | '’') { '\'' } else { character }
}

/// What two spellings of one name have in common.
pub(crate) fn name_key(name: &str) -> String {
    let plain = name.trim().chars().map(|c| if c.is_whitespace() { ' ' } else { fold(c) });
    plain.flat_map(char::to_lowercase).collect()
}

/// The start of some input, fit to be quoted in a one-line message.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut characters = text.chars().map(|c| match c {
        space if space.is_whitespace() => ' ',
        control if control.is_control() => char::REPLACEMENT_CHARACTER,
        other => other,
    });
    let mut shown: String = characters.by_ref().take(LONGEST).collect();
    shown.extend(characters.next().map(|_| '…'));
    shown
}
