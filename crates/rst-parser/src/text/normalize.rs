//! One spelling for the many ways in which the same words are typed.
//!
//! The model reads this form, so line wrapping, curly quotes, full-width letters and spaces around
//! punctuation (as in tokenised text) do not change a parse. Users get their own text back.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

const CLITICS: [&str; 7] = ["n't", "'s", "'m", "'re", "'ve", "'ll", "'d"];

/// A paragraph in its normal form.
#[derive(Default)]
pub(super) struct Normal {
    pub text: String,
    /// For each byte of `text`, the bytes of the original that it comes from.
    pub origins: Vec<Range<usize>>,
}

/// A visible character, and the white space before it.
struct Letter {
    value: char,
    origin: Range<usize>,
    after_space: bool,
    after_line_break: bool,
}

/// The normal form of the part `bytes` of `text`.
pub(super) fn normalize(text: &str, bytes: Range<usize>) -> Normal {
    let letters = letters(text, bytes);
    let mut normal = Normal::default();
    let mut in_quotes = false;
    for (index, letter) in letters.iter().enumerate() {
        if index > 0 && is_spaced(&letters[..index], &letters[index..], in_quotes) {
            normal.push(' ', letter.origin.start..letter.origin.start);
        }
        normal.push(letter.value, letter.origin.clone());
        in_quotes ^= letter.value == '"';
    }
    normal
}

impl Normal {
    fn push(&mut self, value: char, origin: Range<usize>) {
        self.text.push(value);
        self.origins.resize(self.text.len(), origin);
    }
}

fn letters(text: &str, bytes: Range<usize>) -> Vec<Letter> {
    let mut letters = Vec::with_capacity(bytes.len());
    let (mut after_space, mut after_line_break) = (false, false);
    for (offset, grapheme) in text[bytes.clone()].grapheme_indices(true) {
        let origin = bytes.start + offset..bytes.start + offset + grapheme.len();
        for value in grapheme.nfkc() {
            let value = match value {
                _ if value.is_whitespace() => {
                    after_space = true;
                    after_line_break |= matches!(value, '\n' | '\r');
                    continue;
                }
                _ if value.is_control() => continue,
                '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' => continue,
                '“' | '”' | '„' => '"',
                '‘' | '’' => '\'',
                _ => value,
            };
            letters.push(Letter {
                value,
                origin: origin.clone(),
                after_space,
                after_line_break,
            });
            (after_space, after_line_break) = (false, false);
        }
    }
    letters
}

/// Whether a space stands between `before` and `after`, neither of which is empty.
fn is_spaced(before: &[Letter], after: &[Letter], in_quotes: bool) -> bool {
    let (last, next) = (before[before.len() - 1].value, &after[0]);
    let word_ends_at = |index: usize| {
        after
            .get(index)
            .is_none_or(|letter| letter.after_space || !letter.value.is_alphanumeric())
    };
    let is_clitic = |clitic: &&str| {
        after
            .iter()
            .map(|letter| letter.value.to_ascii_lowercase())
            .take(clitic.len())
            .eq(clitic.chars())
            && word_ends_at(clitic.len())
    };
    let wrapped_at_hyphen =
        last == '-' && next.after_line_break && !before[before.len() - 1].after_space;
    match (last, next.value) {
        _ if is_unspaced(last) || is_unspaced(next.value) || wrapped_at_hyphen => false,
        ('(' | '[' | '{' | '$', _) | (_, ')' | ']' | '}') => false,
        ('"', _) if in_quotes => false,
        (_, '"') => !in_quotes,
        (_, ',' | '.' | ';' | ':' | '!' | '?' | '%') if word_ends_at(1) => false,
        ('—', _) | (_, '—') => true,
        _ => next.after_space && !CLITICS.iter().any(is_clitic),
    }
}

/// Whether a character is Chinese or Japanese, which have no spaces between words.
pub(super) fn is_unspaced(value: char) -> bool {
    matches!(value, '\u{3001}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_the_same_words_have_one_form() {
        let expected = "She said, \"It isn't café-style (or $5) — it's .5%.\" Fine.";
        for text in [
            expected,
            "She said , \" It is n't café-style ( or $ 5 ) — it 's .5 % . \" Fine .",
            "Ｓｈｅ\u{a0}said，\r\n  “It isn’t cafe\u{301}-\nstyle (or $5)—it’s .5%.”\tFi\u{ad}ne.",
        ] {
            assert_eq!(normalize(text, 0..text.len()).text, expected);
        }
    }

    #[test]
    fn each_byte_points_back_at_its_original() {
        let text = "x ﬁ  “é";
        let normal = normalize(text, 2..text.len());
        let origins: Vec<&str> = normal
            .origins
            .into_iter()
            .map(|origin| &text[origin])
            .collect();
        assert_eq!(normal.text, "fi \"é");
        assert_eq!(origins, ["ﬁ", "ﬁ", "", "“", "é", "é"]);
    }
}
