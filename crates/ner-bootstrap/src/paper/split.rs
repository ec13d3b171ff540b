//! Where sentences end.

use std::ops::Range;

use super::role;
use super::script::{is_comma, is_digit, is_terminal, is_wide, narrow};

/// The length at which a run with no end of sentence is cut, so that an encoder can read it whole.
pub const MAX_SENTENCE_CHARS: usize = 400;

/// Brackets that are further apart than this are taken for two stray ones.
const MAX_BRACKET_CHARS: usize = 300;

/// The length of the longest label, such as "Supplementary Figure 12".
const MAX_LABEL_CHARS: usize = 24;

const BRACKETS: [(char, char); 8] = [
    ('(', ')'),
    ('[', ']'),
    ('「', '」'),
    ('『', '』'),
    ('【', '】'),
    ('〔', '〕'),
    ('〈', '〉'),
    ('“', '”'),
];

const ABBREVIATIONS: &[&str] = &[
    "al", "approx", "ca", "cf", "ch", "coef", "coeff", "dr", "ed", "eds", "eq", "eqs", "fig",
    "figs", "freq", "max", "min", "mr", "mrs", "ms", "pp", "prof", "ref", "refs", "resp", "sec",
    "tab", "ver", "viz", "vol", "vs",
];

/// Words that show a new sentence even after an abbreviation: "It took 5 min. The …".
const OPENERS: &[&str] = &[
    "The", "This", "These", "We", "It", "In", "Then", "However", "Next",
];

/// The byte ranges of the sentences of a Japanese or English passage, without the space around
/// them. Takes linear time.
///
/// A sentence ends at a line break and at `。．.!?`, but not within brackets, a number, a version
/// or an abbreviation, nor after the number of a heading or caption. A run of more than
/// [`MAX_SENTENCE_CHARS`] is cut, at a comma where possible.
///
/// ```
/// let text = "Min. TF was 5 (Fig. 3). 係数は０．２とした．";
/// let ranges = ner_bootstrap::paper::sentence_ranges(text);
/// assert_eq!(&text[ranges[0].clone()], "Min. TF was 5 (Fig. 3).");
/// assert_eq!(&text[ranges[1].clone()], "係数は０．２とした．");
/// ```
pub fn sentence_ranges(text: &str) -> Vec<Range<usize>> {
    let (mut offsets, chars): (Vec<_>, Vec<_>) = text.char_indices().unzip();
    offsets.push(text.len());
    let mut ranges = Vec::new();
    let mut base = 0;
    for line in chars.split(|&c| is_line_break(c)) {
        let in_bytes = |range: Range<usize>| offsets[base + range.start]..offsets[base + range.end];
        let mut start = 0;
        for end in sentence_ends(line) {
            cut(line, start..end, |piece| ranges.push(in_bytes(piece)));
            start = end;
        }
        base += line.len() + 1;
    }
    ranges
}

/// Whether a sentence ends with `line`, given the line that follows it.
pub(super) fn ends_sentence(line: &str, next: &str) -> bool {
    let line = line.trim_end().trim_end_matches(is_closer);
    let mut chars: Vec<_> = line.chars().rev().take(MAX_LABEL_CHARS).collect();
    chars.reverse();
    let Some(&last) = chars.last() else {
        return false;
    };
    let at = chars.len() - 1;
    // Japanese is wrapped also within "0.2" and "3.Beta.07".
    let mut word = chars[..at]
        .iter()
        .rev()
        .take_while(|&&c| narrow(c).is_ascii_alphanumeric() || c == last);
    if !(next.starts_with(is_digit) && word.any(|&c| is_digit(c))) {
        chars.push(' ');
    }
    chars.extend(next.chars().take(MAX_LABEL_CHARS));
    is_terminal(last) && is_stop(&chars, at, at + 1)
}

pub(super) fn is_line_break(c: char) -> bool {
    matches!(
        c,
        '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}'
    )
}

fn is_closer(c: char) -> bool {
    matches!(c, '"' | '\'' | '’') || BRACKETS.iter().any(|pair| pair.1 == narrow(c))
}

fn sentence_ends(line: &[char]) -> Vec<usize> {
    let closers = closers(line);
    let mut ends = Vec::new();
    let (mut start, mut at) = (0, 0);
    while at < line.len() {
        let mut next = at + 1;
        let mut stops = false;
        if at == start && line[at].is_whitespace() {
            start = next;
        } else if let Some(closer) = closers[at] {
            next = closer + 1;
            // A quotation is part of the Japanese sentence around it: 「よい。」と答えた。
            let stands_alone = line[closer] == '”' || (at == start && narrow(line[at]) == '(');
            stops = stands_alone
                && line
                    .get(next)
                    .is_none_or(|c| c.is_whitespace() || at == start)
                && is_terminal(line[closer - 1])
                && is_stop(line, closer - 1, next);
        } else if is_terminal(line[at]) {
            let trailing = |c: &&char| is_terminal(**c) || is_closer(**c);
            next += line[next..].iter().take_while(trailing).count();
            stops = is_stop(line, at, next) && !ends_label(&line[start..=at]);
        }
        if stops {
            ends.push(next);
            start = next;
        }
        at = next;
    }
    ends.push(line.len());
    ends
}

/// For each opening bracket that is closed, where.
fn closers(line: &[char]) -> Vec<Option<usize>> {
    let mut closers = vec![None; line.len()];
    let mut open: [Vec<usize>; BRACKETS.len()] = Default::default();
    for (at, c) in line.iter().copied().map(narrow).enumerate() {
        for (&(opening, closing), open) in BRACKETS.iter().zip(&mut open) {
            if c == opening {
                open.push(at);
            } else if c == closing
                && let Some(start) = open.pop()
                && at - start <= MAX_BRACKET_CHARS
            {
                closers[start] = Some(at);
            }
        }
    }
    closers
}

fn ends_label(sentence: &[char]) -> bool {
    sentence.len() <= MAX_LABEL_CHARS && role::is_label(&String::from_iter(sentence))
}

/// Whether the mark at `at` ends a sentence, where the text goes on at `next`.
fn is_stop(line: &[char], at: usize, next: usize) -> bool {
    let (before, mark, after) = (&line[..at], line[at], &line[next..]);
    let rest = &after[after.iter().take_while(|c| c.is_whitespace()).count()..];
    let Some(&following) = rest.first() else {
        return !is_abbreviation(before, rest) || narrow(mark) != '.';
    };
    if matches!(mark, '。' | '｡') {
        return true;
    }
    let spaced = rest.len() < after.len();
    let previous = before.last().copied().unwrap_or(' ');
    let is_japanese = |c: char| is_wide(narrow(c));
    // The dots of an ellipsis may be spaced.
    if is_comma(following) || following == '.' {
        return false;
    }
    if narrow(mark) != '.' {
        return is_wide(mark) || is_japanese(following) || (spaced && !following.is_lowercase());
    }
    if is_abbreviation(before, rest) {
        return false;
    }
    // The leading zero of a coefficient is often left out: 係数は.2以上
    if !spaced && is_digit(following) && "はがをも".contains(previous) {
        return false;
    }
    if is_japanese(previous) || is_japanese(following) || (is_wide(mark) && is_closer(previous)) {
        return true;
    }
    if spaced {
        is_wide(mark) || !following.is_lowercase()
    } else {
        is_wide(mark) && !narrow(following).is_ascii_alphanumeric()
    }
}

/// Whether a period between `before` and `rest` shortens a word.
fn is_abbreviation(before: &[char], rest: &[char]) -> bool {
    fn word<'a>(chars: impl Iterator<Item = &'a char>) -> Vec<char> {
        let chars = chars.map(|&c| narrow(c)).take(MAX_LABEL_CHARS);
        chars
            .take_while(|&c| c.is_alphanumeric() && !is_wide(c))
            .collect()
    }
    let last = String::from_iter(word(before.iter().rev()).iter().rev()).to_ascii_lowercase();
    let shortened = match last.as_bytes() {
        [letter] => letter.is_ascii_alphabetic(),
        b"no" | b"nos" => rest.first().copied().is_some_and(is_digit),
        _ => ABBREVIATIONS.contains(&last.as_str()),
    };
    shortened && !OPENERS.contains(&String::from_iter(word(rest.iter())).as_str())
}

/// Emits `range` trimmed, in pieces of at most [`MAX_SENTENCE_CHARS`].
fn cut(line: &[char], mut range: Range<usize>, mut emit: impl FnMut(Range<usize>)) {
    let trim = |range: Range<usize>| {
        let is_text = |&at: &usize| !line[at].is_whitespace();
        Some(range.clone().find(is_text)?..range.rev().find(is_text)? + 1)
    };
    while let Some(rest) = trim(range) {
        let limit = rest.start + MAX_SENTENCE_CHARS;
        if rest.end <= limit {
            return emit(rest);
        }
        // Pieces have a least length, so no character is looked at more than a few times.
        let places = (rest.start + MAX_SENTENCE_CHARS / 4..=limit).rev();
        let in_word = |at: usize| {
            let joins = |c: char| narrow(c).is_ascii_graphic();
            joins(line[at - 1]) && joins(line[at])
        };
        let in_number = |at: usize| is_digit(line[at - 2]) && is_digit(line[at]);
        let end = (places
            .clone()
            .find(|&at| is_comma(line[at - 1]) && !in_number(at)))
        .or_else(|| places.clone().find(|&at| !in_word(at)))
        .unwrap_or(limit);
        trim(rest.start..end).into_iter().for_each(&mut emit);
        range = end..rest.end;
    }
}
