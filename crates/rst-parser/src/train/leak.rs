//! Recognising copies of development and test documents, however they were reworded or renamed.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rayon::prelude::*;
use rst_tree::Document;
use unicode_segmentation::UnicodeSegmentation;

use crate::{Error, Result};

/// The least Dice coefficient between the word pairs of a document and those of a copy of it.
const LEAST_LIKENESS: f64 = 0.15;

/// The gold documents, which copies are traced to.
pub(super) struct Sources<'a> {
    sources: Vec<Source<'a>>,
    /// The sources that have each pair of words.
    by_pair: HashMap<u64, Vec<usize>>,
    /// Whether only held-out documents have each name.
    held_out_by_name: HashMap<&'a str, bool>,
}

struct Source<'a> {
    name: &'a str,
    is_held_out: bool,
    pairs: usize,
}

impl<'a> Sources<'a> {
    pub(super) fn new(train: &'a [Document], held_out: impl Iterator<Item = &'a Document>) -> Self {
        let (mut sources, mut by_pair) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let mut held_out_by_name = HashMap::new();
        // Training documents come first: they win a shared name, and lose a tie in likeness.
        let train = train.iter().map(|document| (document, false));
        for (document, is_held_out) in train.chain(held_out.map(|document| (document, true))) {
            let (name, pairs) = (document.name(), word_pairs(document));
            for &pair in &pairs {
                by_pair.entry(pair).or_default().push(sources.len());
            }
            held_out_by_name.entry(name).or_insert(is_held_out);
            sources.push(Source {
                name,
                is_held_out,
                pairs: pairs.len(),
            });
        }
        Self {
            sources,
            by_pair,
            held_out_by_name,
        }
    }

    /// Fails on the first of `copies` that comes from a held-out document.
    pub(super) fn refuse_leaks(&self, copies: &[Document]) -> Result<()> {
        let leak = copies.par_iter().find_map_first(|copy| {
            let by_name = self.held_out_namesake(copy).map(|name| (name, "name"));
            let (source, evidence) =
                by_name.or_else(|| Some((self.held_out_lookalike(copy)?, "text")))?;
            Some(Error::Leak {
                copy: copy.name().into(),
                held_out: source.into(),
                evidence,
            })
        });
        leak.map_or(Ok(()), Err)
    }

    /// A copy has its source's name, or that followed by a full stop and more.
    fn held_out_namesake<'c>(&self, copy: &'c Document) -> Option<&'c str> {
        let shorter = |name: &&'c str| Some(name.rsplit_once('.')?.0);
        let (name, &is_held_out) = std::iter::successors(Some(copy.name()), shorter)
            .filter(|name| !name.is_empty())
            .find_map(|name| Some((name, self.held_out_by_name.get(name)?)))?;
        is_held_out.then_some(name)
    }

    /// Only the most alike source counts, since a corpus may hold two versions of one story.
    fn held_out_lookalike(&self, copy: &Document) -> Option<&'a str> {
        let pairs = word_pairs(copy);
        let mut shared = vec![0; self.sources.len()];
        for &source in pairs
            .iter()
            .filter_map(|pair| self.by_pair.get(pair))
            .flatten()
        {
            shared[source] += 2;
        }
        let likeness = |(source, shared): (&Source<'a>, usize)| {
            let likeness = shared as f64 / (source.pairs + pairs.len()).max(1) as f64;
            (likeness, source.name, source.is_held_out)
        };
        let candidates = self.sources.iter().zip(shared).map(likeness);
        let (likeness, name, is_held_out) = candidates.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (is_held_out && likeness >= LEAST_LIKENESS).then_some(name)
    }
}

/// Hashes of the pairs of neighbouring words, whatever their case and punctuation.
fn word_pairs(document: &Document) -> HashSet<u64> {
    let text = document.text().to_lowercase();
    let words: Vec<&str> = text.unicode_words().collect();
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    words.windows(2).map(|pair| hasher.hash_one(pair)).collect()
}
