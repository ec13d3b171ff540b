//! A document's tokens, and their places in its text.

use std::ops::Range;

use rayon::prelude::*;
use tensor_core::Tokenizer;
use unicode_segmentation::UnicodeSegmentation;

use super::normalize::normalize;
use super::passages::{Break, ends_sentence};
use crate::Result;

/// The tokenizer needs a few hundred bytes for each one that it reads, so it gets this many at once.
const CHUNK_BYTES: usize = 1 << 14;

/// The tokens of a document, with a separator between its paragraphs. They do not depend on where
/// units start, so the segmenter cannot read its answers from them.
#[derive(Default)]
pub(crate) struct Tokens {
    pub ids: Vec<u32>,
    /// Each token's bytes in the user's text; empty for a separator or a bare space.
    pub bytes: Vec<Range<usize>>,
    /// Whether a unit may start at each token: only where a word or a punctuation mark does.
    pub may_start: Vec<bool>,
    /// In order, and none at the first token.
    pub breaks: Vec<Break>,
}

impl Tokens {
    pub(super) fn new(
        text: &str,
        paragraphs: &[Range<usize>],
        tokenizer: &Tokenizer,
    ) -> Result<Self> {
        let parts = paragraphs
            .par_iter()
            .map(|bytes| Self::of_paragraph(text, bytes.clone(), tokenizer));
        let mut tokens = Self::default();
        for (index, part) in parts.collect::<Result<Vec<_>>>()?.into_iter().enumerate() {
            let first = tokens.ids.len();
            if first > 0 && !part.ids.is_empty() {
                tokens.breaks.push(Break {
                    token: first,
                    starts_paragraph: true,
                });
            }
            tokens.breaks.extend(part.breaks.iter().map(|&it| Break {
                token: first + it.token,
                ..it
            }));
            tokens.ids.extend(part.ids);
            tokens.bytes.extend(part.bytes);
            tokens.may_start.extend(part.may_start);
            // A text of which the tokenizer keeps nothing still needs one token.
            if index + 1 < paragraphs.len() || tokens.ids.is_empty() {
                let end = paragraphs[index].end;
                tokens.push(tokenizer.separator(), end..end, false);
            }
        }
        Ok(tokens)
    }

    fn of_paragraph(text: &str, bytes: Range<usize>, tokenizer: &Tokenizer) -> Result<Self> {
        let normal = normalize(text, bytes.clone());
        let mut word_starts = normal
            .text
            .split_word_bound_indices()
            .map(|(start, _)| start)
            .peekable();
        let mut tokens = Self::default();
        let (mut offset, mut covered) = (0, bytes.start);
        while offset < normal.text.len() {
            let chunk = next_chunk(&normal.text[offset..]);
            for token in tokenizer.encode(chunk)? {
                let end = offset + token.bytes.end;
                let start = end - chunk[token.bytes].trim_start().len();
                if start == end {
                    tokens.push(token.id, covered..covered, false);
                    continue;
                }
                while word_starts.next_if(|&word| word < start).is_some() {}
                let origin = normal.origins[start].start..normal.origins[end - 1].end;
                let may_start = word_starts.peek() == Some(&start) && origin.start >= covered;
                covered = origin.end;
                if may_start
                    && !tokens.ids.is_empty()
                    && ends_sentence(&normal.text[..start], &normal.text[start..])
                {
                    tokens.breaks.push(Break {
                        token: tokens.ids.len(),
                        starts_paragraph: false,
                    });
                }
                // A combining mark after a space belongs to the space, and no unit starts with one.
                tokens.push(
                    token.id,
                    origin.clone(),
                    may_start && !text[origin].starts_with(rst_tree::is_blank),
                );
            }
            offset += chunk.len();
        }
        Ok(tokens)
    }

    fn push(&mut self, id: u32, bytes: Range<usize>, may_start: bool) {
        self.ids.push(id);
        self.bytes.push(bytes);
        self.may_start.push(may_start);
    }

    /// The tokens that overlap `bytes`, or else the nearest one.
    pub(crate) fn covering(&self, bytes: &Range<usize>) -> Range<usize> {
        let first = self
            .bytes
            .partition_point(|token| token.end <= bytes.start)
            .min(self.ids.len() - 1);
        first
            ..self
                .bytes
                .partition_point(|token| token.start < bytes.end)
                .max(first + 1)
    }
}

/// The start of `text`, ending before a space if there is one near.
fn next_chunk(text: &str) -> &str {
    let chunk = &text[..text.floor_char_boundary(CHUNK_BYTES)];
    match chunk.rfind(' ') {
        Some(space) if space > 0 && chunk.len() < text.len() => &chunk[..space],
        _ => chunk,
    }
}
