//! Tokens in which a number never shares one with its neighbours.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use tensor_core::{Result, Token, Tokenizer};

/// With its space, which byte-level vocabularies spell as part of a word.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| crate::pattern(r" ?\d+(?:[.,．，]\d+)*"));

/// A vocabulary that has `5回` but not `37回` would teach the two apart, and could not tag the 5 alone.
pub(super) fn tokenize(text: &str, tokenizer: &Tokenizer) -> Result<Vec<Token>> {
    let ends = NUMBER
        .find_iter(text)
        .flat_map(|number| [number.start(), number.end()])
        .chain([text.len()]);
    let (mut tokens, mut start) = (Vec::new(), 0);
    for end in ends {
        for (index, Token { id, bytes }) in
            tokenizer.encode(&text[start..end])?.into_iter().enumerate()
        {
            let bytes = trimmed(text, start + bytes.start..start + bytes.end);
            // SentencePiece starts each part with a space that the text does not have.
            let is_space = bytes.is_empty()
                || index == 0
                    && Some(id) != tokenizer.unknown()
                    && tokenizer.decode(&[id])?.trim().is_empty();
            tokens.extend((!is_space).then_some(Token { id, bytes }));
        }
        start = end;
    }
    Ok(tokens)
}

fn trimmed(text: &str, bytes: Range<usize>) -> Range<usize> {
    let words = text[bytes.clone()].trim_start();
    let start = bytes.end - words.len();
    start..start + words.trim_end().len()
}

/// The tokens that overlap `bytes`.
pub(super) fn covering(tokens: &[Token], bytes: &Range<usize>) -> Range<usize> {
    let start = tokens.partition_point(|token| token.bytes.end <= bytes.start);
    start
        ..tokens
            .partition_point(|token| token.bytes.start < bytes.end)
            .max(start)
}
