//! What counts as text, and the rule for sentences where a format marks none.

use std::borrow::Cow;

/// Whether a character is no part of any word: white space, a control character, a
/// byte-order mark, or a non-character that XML forbids.
///
/// Only these may lie between units, and two texts are the same if they differ only in these.
pub fn is_blank(character: char) -> bool {
    character.is_whitespace() || breaks_line(character)
}

/// The blanks that line-based formats and XML cannot hold.
fn breaks_line(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// The characters of a text that are not blank.
pub fn visible_chars(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|&character| !is_blank(character))
}

/// Trims a text and turns each run of spaces, line breaks and control characters into one space.
pub(crate) fn one_line(text: &str) -> Cow<'_, str> {
    let text = text.trim_matches(is_blank);
    // Folding instead of stopping early lets these two scans be vectorised.
    let bytes = text.as_bytes();
    let is_plain_ascii = bytes
        .iter()
        .fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    let has_double_space = bytes
        .windows(2)
        .fold(false, |found, pair| found | (pair == b"  "));
    if !has_double_space && (is_plain_ascii || !text.contains(breaks_line)) {
        return Cow::Borrowed(text);
    }
    let words = text.split(|character| character == ' ' || breaks_line(character));
    Cow::Owned(
        words
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" "),
    )
}

/// Whether the unit `next` begins a sentence, judging by punctuation alone.
///
/// It does when `previous` ends in a full stop, question mark, exclamation mark or ellipsis,
/// not counting closing quotes and brackets, and `next` does not begin with a small letter.
pub fn begins_sentence(previous: &str, next: &str) -> bool {
    const CLOSERS: &str = "\"')]}”’“«»›」』）】》";
    const STOPS: &str = ".!?…。．！？؟۔।";
    let last = previous
        .chars()
        .rfind(|&it| !is_blank(it) && !CLOSERS.contains(it));
    last.is_some_and(|last| STOPS.contains(last))
        && !visible_chars(next).next().is_some_and(char::is_lowercase)
}
