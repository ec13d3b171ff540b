//! `char.bin`: how each character behaves in unknown words.

use std::path::Path;

use crate::ResourceError;

const NAME_BYTES: usize = 32;
const TABLE_CHARS: usize = 0xFFFF;

/// MeCab's bit fields for one character.
#[derive(Clone, Copy)]
pub(super) struct Kind(u32);

impl Kind {
    /// Whether the two characters have a category in common.
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 & 0x3FFFF != 0
    }

    pub fn category(self) -> usize {
        (self.0 >> 18 & 0xFF) as usize
    }

    /// Unknown words of each length up to this are tried.
    pub fn max_chars(self) -> usize {
        (self.0 >> 26 & 0xF) as usize
    }

    /// Whether a whole run of such characters is tried as an unknown word.
    pub fn groups(self) -> bool {
        self.0 >> 30 & 1 != 0
    }

    /// Whether unknown words are tried even where a known word starts.
    pub fn is_always_tried(self) -> bool {
        self.0 >> 31 != 0
    }
}

pub(super) struct Characters(Vec<Kind>);

impl Characters {
    /// Returns the table and the names of its categories.
    pub fn open(file: &Path) -> Result<(Self, Vec<String>), ResourceError> {
        let bytes = std::fs::read(file).map_err(ResourceError::unreadable(file))?;
        Self::parse(&bytes).ok_or_else(|| ResourceError::bad_dictionary(file))
    }

    fn parse(bytes: &[u8]) -> Option<(Self, Vec<String>)> {
        let (count, rest) = bytes.split_first_chunk()?;
        let count = u32::from_le_bytes(*count) as usize;
        let (names, table) = rest.split_at_checked(count.checked_mul(NAME_BYTES)?)?;
        let kinds: Vec<Kind> = table
            .as_chunks()
            .0
            .iter()
            .map(|&b| Kind(u32::from_le_bytes(b)))
            .collect();
        (kinds.len() == TABLE_CHARS && kinds.iter().all(|kind| kind.category() < count)).then(
            || {
                (
                    Self(kinds),
                    names.chunks(NAME_BYTES).map(c_string).collect(),
                )
            },
        )
    }

    pub fn kind(&self, c: char) -> Kind {
        // MeCab reads what lies beyond its table as U+0000.
        *self.0.get(c as usize).unwrap_or(&self.0[0])
    }

    /// The bytes and characters at the start of `text`, up to `limit` characters, in which each
    /// character is of a kind with the one before it.
    #[inline]
    pub fn run(&self, text: &str, before: char, limit: usize) -> (usize, usize) {
        let mut previous = self.kind(before);
        let (mut bytes, mut chars) = (0, 0);
        for c in text.chars().take(limit) {
            if !previous.overlaps(self.kind(c)) {
                break;
            }
            (previous, bytes, chars) = (self.kind(c), bytes + c.len_utf8(), chars + 1);
        }
        (bytes, chars)
    }
}

pub(super) fn c_string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}
