//! METEOR, equal to NLTK's `meteor_score`: exact matches, then stems, then WordNet synonyms.
//!
//! ```
//! use metrics::meteor::Meteor;
//!
//! let score = Meteor::default().segment("Words were counted", &["words were counting"]);
//! assert_eq!(format!("{score:.4}"), "0.9815");
//! ```

mod porter;
mod wordnet;

use std::collections::HashMap;

use rayon::prelude::*;

use crate::Tokenizer;
pub use porter::stem;
pub use wordnet::WordNet;

/// The weight of recall against precision.
const ALPHA: f64 = 0.9;
/// The shape and the weight of the penalty for matches that are out of order.
const BETA: i32 = 3;
const GAMMA: f64 = 0.5;

/// The settings of METEOR. By default words come from the `13a` tokenizer and have no synonyms.
#[derive(Debug, Clone, Copy, Default)]
pub struct Meteor<'a> {
    tokenizer: Tokenizer<'a>,
    wordnet: Option<&'a WordNet>,
}

impl<'a> Meteor<'a> {
    /// METEOR over the words that `tokenizer` gives, in lower case.
    pub fn new(tokenizer: Tokenizer<'a>) -> Self {
        Self {
            tokenizer,
            wordnet: None,
        }
    }

    /// Also matches synonyms.
    pub fn with_wordnet(self, wordnet: &'a WordNet) -> Self {
        Self {
            wordnet: Some(wordnet),
            ..self
        }
    }

    /// The mean over pairs of a hypothesis and its reference, or 0 if there are none.
    pub fn corpus<S: AsRef<str> + Sync>(&self, pairs: &[(S, S)]) -> f64 {
        // Summing in order keeps the last digits independent of the number of threads.
        let scores: Vec<f64> = pairs
            .par_iter()
            .map(|(h, r)| self.segment(h.as_ref(), &[r]))
            .collect();
        scores.iter().fold(0.0, |sum, score| sum + score) / pairs.len().max(1) as f64
    }

    /// The score against the best of `references`, from 0 to 1.
    pub fn segment(&self, hypothesis: &str, references: &[impl AsRef<str>]) -> f64 {
        let hypothesis = self.words(hypothesis);
        let score = |reference: &str| self.score(&hypothesis, &self.words(reference));
        references
            .iter()
            .map(|reference| score(reference.as_ref()))
            .fold(0.0, f64::max)
    }

    fn words(&self, text: &str) -> Vec<String> {
        self.tokenizer
            .split(text, &mut String::new())
            .into_iter()
            .map(str::to_lowercase)
            .collect()
    }

    fn score(&self, hypothesis: &[String], reference: &[String]) -> f64 {
        let mut alignment = Alignment {
            partners: vec![None; hypothesis.len()],
            is_taken: vec![false; reference.len()],
        };
        alignment.extend(hypothesis, reference, None);
        let stems = |words: &[String]| words.iter().map(|word| stem(word)).collect::<Vec<_>>();
        let (hypothesis, reference) = (stems(hypothesis), stems(reference));
        alignment.extend(&hypothesis, &reference, None);
        if self.wordnet.is_some() {
            // NLTK looks up the stems, not the words.
            alignment.extend(&hypothesis, &reference, self.wordnet);
        }

        let partners = &alignment.partners;
        let matches = partners.iter().flatten().count() as f64;
        if matches == 0.0 {
            return 0.0;
        }
        let joins = partners
            .windows(2)
            .filter(|pair| matches!(pair, [Some(a), Some(b)] if a + 1 == *b));
        let chunks = matches - joins.count() as f64;
        let (precision, recall) = (
            matches / hypothesis.len() as f64,
            matches / reference.len() as f64,
        );
        let mean = precision * recall / (ALPHA * precision + (1.0 - ALPHA) * recall);
        (1.0 - GAMMA * (chunks / matches).powi(BETA)) * mean
    }
}

struct Alignment {
    /// The reference word that each hypothesis word is matched with.
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Alignment {
    /// From the end of the hypothesis, gives each free word the last free word that fits it.
    fn extend(&mut self, hypothesis: &[String], reference: &[String], wordnet: Option<&WordNet>) {
        let mut free: HashMap<&str, Vec<usize>> = HashMap::new();
        for (position, word) in reference
            .iter()
            .enumerate()
            .filter(|&(j, _)| !self.is_taken[j])
        {
            free.entry(word).or_default().push(position);
        }
        let words = hypothesis.iter().zip(&mut self.partners).rev();
        for (word, partner) in words.filter(|(_, partner)| partner.is_none()) {
            let synonyms = wordnet
                .map(|wordnet| wordnet.synonyms(word))
                .unwrap_or_default();
            let fitting = synonyms.into_iter().chain([word.as_str()]);
            let last = fitting
                .filter_map(|fit| Some((*free.get(fit)?.last()?, fit)))
                .max();
            if let Some((position, fit)) = last {
                *partner = free.get_mut(fit).and_then(Vec::pop);
                self.is_taken[position] = true;
            }
        }
    }
}
