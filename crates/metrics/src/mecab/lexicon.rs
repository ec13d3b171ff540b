//! `sys.dic` and `unk.dic`: a double-array trie from spellings to entries.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use super::characters::c_string;
use super::connections::Connections;
use crate::ResourceError;

const HEADER_BYTES: usize = 72;
/// The first word of the file is its size, masked with this.
const MAGIC: u32 = 0xEF71_8F77;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub left_id: u16,
    pub right_id: u16,
    pub cost: i16,
}

#[derive(Clone, Copy)]
struct Unit {
    base: i32,
    check: i32,
}

/// Spellings and costs. Readings and parts of speech, most of the file, are not loaded.
pub(super) struct Lexicon {
    trie: Vec<Unit>,
    entries: Vec<Entry>,
}

impl Lexicon {
    pub fn open(file: &Path, connections: &Connections) -> Result<Self, ResourceError> {
        let unreadable = ResourceError::unreadable(file);
        let opened = File::open(file).map_err(&unreadable)?;
        let file_bytes = opened.metadata().map_err(&unreadable)?.len();
        let mut reader = BufReader::with_capacity(1 << 16, opened);
        let mut header = [0; HEADER_BYTES];
        reader
            .read_exact(&mut header)
            .map_err(|_| ResourceError::bad_dictionary(file))?;
        let word = |index: usize| u32::from_le_bytes(header.as_chunks().0[index]);
        let (trie_bytes, entry_bytes) = (word(6), word(7));
        if u64::from(word(0) ^ MAGIC) != file_bytes
            || u64::from(trie_bytes) + u64::from(entry_bytes) > file_bytes
        {
            return Err(ResourceError::bad_dictionary(file));
        }
        let charset = c_string(&header[40..]);
        if !charset.replace(['-', '_'], "").eq_ignore_ascii_case("utf8") {
            return Err(ResourceError::NotUtf8 {
                file: file.into(),
                charset,
            });
        }
        let trie = records(&mut reader, trie_bytes, |bytes: [u8; 8]| {
            let [base, check] = [0, 1].map(|i| i32::from_le_bytes(bytes.as_chunks().0[i]));
            Unit { base, check }
        });
        let entries = records(&mut reader, entry_bytes, |bytes: [u8; 16]| {
            let [left_id, right_id, cost] =
                [0, 1, 3].map(|i| u16::from_le_bytes(bytes.as_chunks().0[i]));
            Entry {
                left_id,
                right_id,
                cost: cost.cast_signed(),
            }
        });
        let lexicon = Self {
            trie: trie.map_err(&unreadable)?,
            entries: entries.map_err(&unreadable)?,
        };
        if lexicon.trie.is_empty()
            || !lexicon
                .entries
                .iter()
                .all(|entry| connections.covers(entry))
        {
            return Err(ResourceError::bad_dictionary(file));
        }
        Ok(lexicon)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, spelling: &str) -> Option<&[Entry]> {
        self.entries_at(
            spelling
                .bytes()
                .try_fold(self.trie[0].base, |node, b| self.child(node, b))?,
        )
    }

    /// Visits the spellings that `text` starts with, shortest first, by their length in bytes.
    #[inline]
    pub fn for_each_prefix<'a>(&'a self, text: &str, mut visit: impl FnMut(usize, &'a [Entry])) {
        let mut node = self.trie[0].base;
        for (offset, byte) in text.bytes().enumerate() {
            let Some(child) = self.child(node, byte) else {
                return;
            };
            node = child;
            if text.is_char_boundary(offset + 1)
                && let Some(entries) = self.entries_at(node)
            {
                visit(offset + 1, entries);
            }
        }
    }

    fn follow(&self, node: i32, label: usize) -> Option<i32> {
        let unit = self.trie.get(usize::try_from(node).ok()? + label)?;
        (unit.check == node).then_some(unit.base)
    }

    fn child(&self, node: i32, byte: u8) -> Option<i32> {
        self.follow(node, usize::from(byte) + 1)
    }

    /// Label 0 ends a spelling. Its base is the complement of a first index and an 8-bit count.
    fn entries_at(&self, node: i32) -> Option<&[Entry]> {
        let value = usize::try_from(!self.follow(node, 0)?).ok()?;
        self.entries
            .get(value >> 8..)?
            .get(..value & 0xFF)
            .filter(|entries| !entries.is_empty())
    }
}

fn records<const N: usize, T>(
    reader: &mut impl Read,
    bytes: u32,
    decode: impl Fn([u8; N]) -> T,
) -> io::Result<Vec<T>> {
    let mut records = Vec::with_capacity(bytes as usize / N);
    for _ in 0..bytes as usize / N {
        let mut record = [0; N];
        reader.read_exact(&mut record)?;
        records.push(decode(record));
    }
    Ok(records)
}
