//! What stood where a line was broken: a space, a hyphen, or nothing.

use std::collections::HashSet;

use super::script::{is_digit, is_wide};

/// First parts of compounds, whose hyphen stays unless the paper spells the word without it.
const PREFIXES: &[&str] = &[
    "self", "non", "well", "open", "half", "cross", "high", "low", "two", "three",
];

/// Compounds of KH Coder's vocabulary, which a short passage may hold only once.
const COMPOUNDS: &[&str] = &[
    "co-occurrence",
    "co-occurrences",
    "co-occur",
    "co-occurs",
    "co-occurred",
    "co-occurring",
    "word-word",
    "word-variable",
    "part-of",
    "of-speech",
    "random-walk",
    "chi-square",
    "text-mining",
];

/// Joins broken lines, going by how the same paper spells its words elsewhere.
pub struct Joiner {
    /// Latin words, and pairs of them with their hyphen, in lower case.
    spellings: HashSet<String>,
}

fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '‐' | '\u{ad}')
}

fn is_latin(c: char) -> bool {
    c.is_alphabetic() && !is_wide(c)
}

fn last_word(text: &str) -> &str {
    text.rsplit(|c| !is_latin(c)).next().unwrap_or_default()
}

fn first_word(text: &str) -> &str {
    text.split(|c| !is_latin(c)).next().unwrap_or_default()
}

impl Joiner {
    pub fn new<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut spellings: HashSet<_> = COMPOUNDS.iter().map(|&word| word.to_owned()).collect();
        for word in lines.flat_map(|line| line.split(|c| !is_latin(c) && !is_hyphen(c))) {
            if !word.is_empty() {
                let word = word.to_lowercase();
                let parts: Vec<_> = word.split(is_hyphen).collect();
                spellings.extend(parts.windows(2).map(|pair| pair.join("-")));
                spellings.extend(parts.into_iter().map(str::to_owned));
            }
        }
        Self { spellings }
    }

    /// Makes `text`, which ends with `line`, ready for `next` to be appended.
    pub fn prepare(&self, text: &mut String, line: &str, next: &str) {
        let (Some(last), Some(first)) = (line.chars().last(), next.chars().next()) else {
            return;
        };
        let stem = &line[..line.len() - last.len_utf8()];
        if is_hyphen(last) && !stem.ends_with(' ') {
            if last == '\u{ad}' || self.is_hyphenated(last_word(stem), first_word(next)) {
                text.pop();
            } else if ["and", "or"].contains(&first_word(next)) {
                text.push(' ');
            }
        } else if self.needs_space(line, last, first, next) {
            text.push(' ');
        }
    }

    /// Whether the hyphen between `head` and `tail` is the typesetter's.
    fn is_hyphenated(&self, head: &str, tail: &str) -> bool {
        if head.is_empty() || tail.is_empty() {
            return false;
        }
        let continues = tail.starts_with(char::is_lowercase);
        let (head, tail) = (head.to_lowercase(), tail.to_lowercase());
        self.spellings.contains(&format!("{head}{tail}"))
            || (continues
                && !self.spellings.contains(&format!("{head}-{tail}"))
                && !PREFIXES.contains(&head.as_str())
                && !["and", "or"].contains(&tail.as_str()))
    }

    fn needs_space(&self, line: &str, last: char, first: char, next: &str) -> bool {
        if is_wide(last) || is_wide(first) {
            return false;
        }
        let stem = &line[..line.len() - last.len_utf8()];
        let is_tight = matches!(last, '/' | '–' | '—') && !stem.ends_with(' ');
        if is_tight
            || matches!(last, '(' | '[')
            || matches!(first, '.' | ',' | ')' | ']' | '%') && !next[1..].starts_with(is_digit)
        {
            return false;
        }
        let splits_decimal = last == '.' && is_digit(first);
        if !line.chars().chain(next.chars()).any(is_wide) {
            // English is broken at spaces, but no sentence ends in a lone "0.".
            return !(splits_decimal && stem.rsplit([' ', '(', '=']).next() == Some("0"));
        }
        // Japanese is broken anywhere, also within its numbers and Latin words.
        let word = [last_word(line), first_word(next)].concat().to_lowercase();
        let splits_word = is_latin(last)
            && is_latin(first)
            && (self.spellings.contains(&word)
                || (first.is_lowercase() && last_word(line).len() <= 2));
        let splits_number = is_digit(first) && (is_digit(last) || matches!(last, '.' | ','));
        let splits_version = first == '.' || (last == '.' && stem.ends_with(is_digit));
        !(splits_word || splits_number || splits_version)
    }
}
