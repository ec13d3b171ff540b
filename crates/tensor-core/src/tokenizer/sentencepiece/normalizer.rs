//! SentencePiece's normalisation, keeping track of where each character came from.
//!
//! `tokenizers`' `Precompiled` takes the shortest rule for a grapheme where SentencePiece takes the
//! longest, so that `ｶﾞ` does not become `ガ`, and it shifts offsets after a deleted first character.

use std::ops::Range;

use super::SPACE;
use crate::error::Cause;

pub(super) struct Normalizer {
    pub rules: Rules,
    /// Strings to leave as they are.
    pub protected: Vec<String>,
    pub add_dummy_prefix: bool,
    pub remove_extra_whitespaces: bool,
}

#[derive(Default)]
pub(super) struct Normalized {
    pub text: String,
    /// For each byte of `text`, the bytes of the input that it stands for.
    pub origins: Vec<Range<usize>>,
}

impl Normalized {
    fn push(&mut self, text: &str, origin: Range<usize>) {
        let escape = |character| if character == ' ' { SPACE } else { character };
        self.text.extend(text.chars().map(escape));
        self.origins.resize(self.text.len(), origin);
    }
}

impl Normalizer {
    pub(super) fn apply(&self, text: &str) -> Normalized {
        let mut normal = Normalized::default();
        let (mut start, mut after_space) = (0, true);
        while start < text.len() {
            let (length, mut replacement) = self.next(&text[start..]);
            if self.remove_extra_whitespaces && after_space {
                replacement = replacement.trim_start_matches(' ');
            }
            if !replacement.is_empty() {
                if self.add_dummy_prefix && normal.text.is_empty() {
                    normal.push(" ", start..start);
                }
                normal.push(replacement, start..start + length);
                after_space = replacement.ends_with(' ');
            }
            start += length;
        }
        if self.remove_extra_whitespaces {
            normal
                .text
                .truncate(normal.text.trim_end_matches(SPACE).len());
        }
        normal
    }

    /// How many bytes of `text` to take, and what to write for them.
    fn next<'a>(&'a self, text: &'a str) -> (usize, &'a str) {
        let protected = self.protected.iter().filter(|kept| text.starts_with(*kept));
        let unchanged = |length| (length, &text[..length]);
        (protected.map(String::len).max().map(unchanged))
            .or_else(|| self.rules.longest(text))
            .unwrap_or_else(|| unchanged(text.ceil_char_boundary(1)))
    }
}

/// A model's character map: a darts-clone trie, whose values point to replacements that end in NUL.
#[derive(Default)]
pub(super) struct Rules {
    units: Vec<u32>,
    replacements: String,
}

impl Rules {
    pub(super) fn parse(map: &[u8]) -> Result<Self, Cause> {
        if map.is_empty() {
            return Ok(Self::default());
        }
        let (trie, replacements) = map
            .split_first_chunk()
            .and_then(|(size, rest)| rest.split_at_checked(u32::from_le_bytes(*size) as usize))
            .ok_or("its character map is cut short")?;
        let (units, _) = trie.as_chunks();
        Ok(Self {
            units: units.iter().copied().map(u32::from_le_bytes).collect(),
            replacements: str::from_utf8(replacements)?.into(),
        })
    }

    /// The length of the longest rule that `text` starts with, and its replacement.
    fn longest(&self, text: &str) -> Option<(usize, &str)> {
        const IS_VALUE: u32 = 1 << 31;
        const HAS_VALUE: u32 = 1 << 8;
        let children = |unit: u32| ((unit >> 10) << ((unit & (1 << 9)) >> 6)) as usize;
        let (mut node, mut found) = (children(*self.units.first()?), None);
        for (index, byte) in text.bytes().enumerate().take_while(|&(_, byte)| byte != 0) {
            node ^= usize::from(byte);
            match self.units.get(node) {
                Some(&unit) if unit & (IS_VALUE | 0xff) == u32::from(byte) => {
                    node ^= children(unit);
                    if unit & HAS_VALUE != 0 && text.is_char_boundary(index + 1) {
                        found = Some((index + 1, self.units.get(node)? & !IS_VALUE));
                    }
                }
                _ => break,
            }
        }
        let (length, start) = found?;
        let (replacement, _) = self.replacements.get(start as usize..)?.split_once('\0')?;
        Some((length, replacement))
    }
}
