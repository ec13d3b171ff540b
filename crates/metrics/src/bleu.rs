//! BLEU, equal to sacreBLEU's with its defaults: case-sensitive, with exponential smoothing.
//!
//! A segment is reduced to [`Statistics`] that add up, so a corpus can be scored in shards or
//! resampled without being tokenized again.
//!
//! ```
//! use metrics::bleu::Bleu;
//!
//! let corpus = Bleu::default().corpus(&[("The cat sat on a mat.", "The cat sat on the mat.")]);
//! assert_eq!(format!("{:.2}", corpus.score()), "48.89");
//! assert_eq!(format!("{:.2}", corpus.scores()[0]), "85.71"); // BLEU-1
//! ```

use std::iter::Sum;
use std::ops::Add;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use crate::Tokenizer;

/// The length of the longest n-grams.
pub const MAX_ORDER: usize = 4;

/// The settings of BLEU. The default tokenizer is `13a`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Bleu<'a> {
    tokenizer: Tokenizer<'a>,
}

impl<'a> Bleu<'a> {
    /// BLEU over the words that `tokenizer` gives.
    pub fn new(tokenizer: Tokenizer<'a>) -> Self {
        Self { tokenizer }
    }

    /// The sum over pairs of a hypothesis and its reference, computed in parallel.
    pub fn corpus<S: AsRef<str> + Sync>(&self, pairs: &[(S, S)]) -> Statistics {
        let segment =
            |(hypothesis, reference): &(S, S)| self.segment(hypothesis.as_ref(), &[reference]);
        pairs.par_iter().map(segment).sum()
    }

    /// The statistics of one hypothesis against any number of references.
    pub fn segment(&self, hypothesis: &str, references: &[impl AsRef<str>]) -> Statistics {
        let (mut buffer, mut reference_buffer) = (String::new(), String::new());
        let words = self.tokenizer.split(hypothesis, &mut buffer);
        let mut ngrams = NGrams::new(&words);
        let mut lengths = Vec::with_capacity(references.len());
        for reference in references {
            let reference = self
                .tokenizer
                .split(reference.as_ref(), &mut reference_buffer);
            ngrams.match_against(&reference);
            lengths.push(reference.len());
        }
        let closest = lengths
            .into_iter()
            .min_by_key(|&length| (length.abs_diff(words.len()), length));
        Statistics {
            hypothesis_words: words.len(),
            reference_words: closest.unwrap_or(0),
            matches: ngrams.matches(),
            totals: std::array::from_fn(|order| words.len().saturating_sub(order)),
        }
    }

    /// The settings behind a corpus score, in sacreBLEU's notation, to be reported with it.
    pub fn signature(&self, references: usize) -> String {
        let (tokenizer, version) = (self.tokenizer.signature(), env!("CARGO_PKG_VERSION"));
        format!(
            "nrefs:{references}|case:mixed|eff:no|tok:{tokenizer}|smooth:exp|version:tsumugi-{version}"
        )
    }
}

/// The counts that BLEU is computed from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Statistics {
    /// The length of the hypotheses.
    pub hypothesis_words: usize,
    /// The length of the references, taking for each hypothesis the one closest to it in length.
    pub reference_words: usize,
    /// The clipped matches of unigrams, bigrams and so on.
    pub matches: [usize; MAX_ORDER],
    /// The n-grams of each order in the hypotheses.
    pub totals: [usize; MAX_ORDER],
}

impl Statistics {
    /// BLEU-4, from 0 to 100.
    pub fn score(&self) -> f64 {
        self.up_to(MAX_ORDER)
    }

    /// BLEU-1 to BLEU-4.
    pub fn scores(&self) -> [f64; MAX_ORDER] {
        std::array::from_fn(|index| self.up_to(index + 1))
    }

    /// BLEU-4 of one sentence, over only the orders that it is long enough to have.
    pub fn sentence_score(&self) -> f64 {
        self.up_to(self.totals.iter().take_while(|&&total| total > 0).count())
    }

    /// The factor by which hypotheses that are shorter than their references lose.
    pub fn brevity_penalty(&self) -> f64 {
        if self.hypothesis_words >= self.reference_words {
            return 1.0;
        }
        (1.0 - self.reference_words as f64 / self.hypothesis_words as f64).exp()
    }

    fn up_to(&self, order: usize) -> f64 {
        if order == 0 || self.matches[0] == 0 || self.totals[order - 1] == 0 {
            return 0.0;
        }
        // Each order without a match gets half as much credit as the last such order.
        let mut credit = 1.0;
        let mut log_sum = 0.0;
        for (&matches, &total) in self.matches.iter().zip(&self.totals).take(order) {
            if matches == 0 {
                credit /= 2.0;
            }
            log_sum += (if matches == 0 { credit } else { matches as f64 } / total as f64).ln();
        }
        100.0 * self.brevity_penalty() * (log_sum / order as f64).exp()
    }
}

impl Add for Statistics {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            hypothesis_words: self.hypothesis_words + other.hypothesis_words,
            reference_words: self.reference_words + other.reference_words,
            matches: std::array::from_fn(|order| self.matches[order] + other.matches[order]),
            totals: std::array::from_fn(|order| self.totals[order] + other.totals[order]),
        }
    }
}

impl Sum for Statistics {
    fn sum<I: Iterator<Item = Self>>(segments: I) -> Self {
        segments.fold(Self::default(), Add::add)
    }
}

/// The n-grams of a hypothesis as a trie, so that each word is hashed as text only once.
struct NGrams<'a> {
    /// The node of each word's unigram, which is also the word's id.
    words: HashMap<&'a str, usize>,
    /// The node for an n-gram's node and one more word.
    longer: HashMap<(usize, usize), usize>,
    nodes: Vec<NGram>,
}

#[derive(Default)]
struct NGram {
    /// The number of words, less one.
    order: usize,
    in_hypothesis: usize,
    in_this_reference: usize,
    most_in_a_reference: usize,
}

impl<'a> NGrams<'a> {
    fn new(hypothesis: &[&'a str]) -> Self {
        let mut words = HashMap::with_capacity(hypothesis.len());
        let mut longer = HashMap::with_capacity((MAX_ORDER - 1) * hypothesis.len());
        let mut nodes = Vec::with_capacity(MAX_ORDER * hypothesis.len());
        // The nodes of the n-grams that end at the current word, by order.
        let mut ending = [0; MAX_ORDER];
        for (position, &word) in hypothesis.iter().enumerate() {
            let before = ending;
            for order in 0..MAX_ORDER.min(position + 1) {
                ending[order] = match order {
                    0 => *words.entry(word).or_insert(nodes.len()),
                    _ => *longer
                        .entry((before[order - 1], ending[0]))
                        .or_insert(nodes.len()),
                };
                if ending[order] == nodes.len() {
                    nodes.push(NGram {
                        order,
                        ..NGram::default()
                    });
                }
                nodes[ending[order]].in_hypothesis += 1;
            }
        }
        Self {
            words,
            longer,
            nodes,
        }
    }

    fn match_against(&mut self, reference: &[&str]) {
        let mut ending = [None; MAX_ORDER];
        for word in reference {
            let word = self.words.get(word).copied();
            ending = std::array::from_fn(|order| match order {
                0 => word,
                _ => self.longer.get(&(ending[order - 1]?, word?)).copied(),
            });
            for &node in ending.iter().flatten() {
                self.nodes[node].in_this_reference += 1;
            }
        }
        for node in &mut self.nodes {
            let count = std::mem::take(&mut node.in_this_reference);
            node.most_in_a_reference = node.most_in_a_reference.max(count);
        }
    }

    fn matches(&self) -> [usize; MAX_ORDER] {
        let mut matches = [0; MAX_ORDER];
        for node in &self.nodes {
            matches[node.order] += node.in_hypothesis.min(node.most_in_a_reference);
        }
        matches
    }
}
