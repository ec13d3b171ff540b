//! Japanese word segmentation that equals `mecab -Owakati`.
//!
//! It reads any compiled UTF-8 MeCab dictionary (IPADIC, UniDic) and needs no MeCab library.
//!
//! ```no_run
//! let segmenter = metrics::mecab::Segmenter::open("/var/lib/mecab/dic/ipadic-utf8")?;
//! assert_eq!(segmenter.words("対応分析を行った。"), ["対応", "分析", "を", "行っ", "た", "。"]);
//! # Ok::<(), metrics::ResourceError>(())
//! ```

mod characters;
mod connections;
mod lattice;
mod lexicon;

use std::fmt;
use std::ops::Range;
use std::path::Path;

use crate::ResourceError;
use characters::Characters;
use connections::Connections;
use lattice::Lattice;
use lexicon::{Entry, Lexicon};

/// MeCab's default for the longest run of one kind of character that can be an unknown word.
const MAX_GROUP_CHARS: usize = 25;

/// A loaded dictionary. It can be shared between threads.
pub struct Segmenter {
    lexicon: Lexicon,
    connections: Connections,
    characters: Characters,
    /// The entries that stand for unknown words, by category of character.
    unknown: Vec<Vec<Entry>>,
}

impl Segmenter {
    /// Loads the folder that holds `sys.dic`, `unk.dic`, `matrix.bin` and `char.bin`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, ResourceError> {
        let folder = folder.as_ref();
        let connections = Connections::open(&folder.join("matrix.bin"))?;
        let lexicon = Lexicon::open(&folder.join("sys.dic"), &connections)?;
        let (characters, categories) = Characters::open(&folder.join("char.bin"))?;
        let unknown_file = folder.join("unk.dic");
        let by_category = Lexicon::open(&unknown_file, &connections)?;
        let unknown = categories
            .iter()
            .map(|name| by_category.get(name).map(<[Entry]>::to_vec))
            .collect::<Option<_>>()
            .ok_or_else(|| ResourceError::bad_dictionary(&unknown_file))?;
        Ok(Self {
            lexicon,
            connections,
            characters,
            unknown,
        })
    }

    /// The number of entries, which tells dictionaries apart: IPADIC has about 392,000.
    pub fn entries(&self) -> usize {
        self.lexicon.len()
    }

    /// The words of `text`, without the spaces between them.
    pub fn words<'a>(&self, text: &'a str) -> Vec<&'a str> {
        self.byte_ranges(text)
            .into_iter()
            .map(|range| &text[range])
            .collect()
    }

    /// Where the words of `text` are. Time and memory are linear in its length.
    pub fn byte_ranges(&self, text: &str) -> Vec<Range<usize>> {
        let mut lattice = Lattice::new(text.len(), &self.connections);
        let mut candidates = Vec::with_capacity(16);
        for (position, _) in text.char_indices() {
            if lattice.is_reached(position) {
                let start = position + self.characters.run(&text[position..], ' ', usize::MAX).0;
                candidates.clear();
                self.find_candidates(&text[start..], &mut candidates);
                lattice.extend(position, start, &candidates);
            }
        }
        lattice.best_path()
    }

    /// Lists the words that `text` can start with, by length in bytes, in MeCab's order.
    fn find_candidates<'a>(&'a self, text: &str, found: &mut Vec<(usize, &'a [Entry])>) {
        let Some(first) = text.chars().next() else {
            return;
        };
        self.lexicon
            .for_each_prefix(text, |length, entries| found.push((length, entries)));
        let kind = self.characters.kind(first);
        if !found.is_empty() && !kind.is_always_tried() {
            return;
        }
        let entries = self.unknown[kind.category()].as_slice();
        let mut group_length = None;
        if kind.groups() {
            let after_first = first.len_utf8();
            let (bytes, chars) = self
                .characters
                .run(&text[after_first..], first, MAX_GROUP_CHARS);
            if chars < MAX_GROUP_CHARS {
                group_length = Some(after_first + bytes);
                found.push((after_first + bytes, entries));
            }
        }
        let lengths = text
            .char_indices()
            .take(kind.max_chars())
            .take_while(|&(offset, c)| offset == 0 || kind.overlaps(self.characters.kind(c)))
            .map(|(offset, c)| offset + c.len_utf8())
            .take_while(|&length| Some(length) != group_length);
        found.extend(lengths.map(|length| (length, entries)));
        if found.is_empty() {
            found.push((first.len_utf8(), entries));
        }
    }
}

impl fmt::Debug for Segmenter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Segmenter")
            .field("entries", &self.entries())
            .finish()
    }
}
