//! Telling a paraphrase from a failed round trip.

use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};

/// A paraphrase is at most this many times as long as its sentence, or as short.
const LENGTH_RATIO: usize = 2;
/// The letters by which it may miss that, as short sentences do.
const LENGTH_SLACK: usize = 12;
/// The least Dice coefficient between the letter trigrams of a sentence and of its paraphrase.
const LEAST_OVERLAP: f64 = 0.3;

/// Why a translation is not used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    /// The sentence is longer than the model reads. It is never cut to fit.
    TooLong,
    /// The sentence has characters that the model cannot read, and would lose.
    UnknownCharacters,
    /// Nothing came back.
    Empty,
    /// The translation did not end, or is far longer than the sentence.
    Runaway,
    /// The translation is far shorter than the sentence, or has little in common with it.
    Unrelated,
}

impl Flaw {
    /// What is wrong with `paraphrase`, as far as the two texts show.
    pub fn between(sentence: &str, paraphrase: &str) -> Option<Self> {
        if rst_tree::visible_chars(paraphrase).next().is_none() {
            return Some(Self::Empty);
        }
        let far_longer = |a: &str, b: &str| {
            let [a, b] = [a, b].map(|text| rst_tree::visible_chars(text).count());
            a > LENGTH_RATIO * b + LENGTH_SLACK
        };
        if far_longer(paraphrase, sentence) {
            return Some(Self::Runaway);
        }
        let [ours, theirs] = [sentence, paraphrase].map(trigrams);
        let overlap =
            2.0 * ours.intersection(&theirs).count() as f64 / (ours.len() + theirs.len()) as f64;
        (far_longer(sentence, paraphrase) || overlap < LEAST_OVERLAP).then_some(Self::Unrelated)
    }
}

/// Letters rather than words, so that inflection matters little and no language needs a tokenizer.
fn trigrams(text: &str) -> HashSet<[char; 3]> {
    let letters = rst_tree::visible_chars(text).flat_map(char::to_lowercase);
    let padded: Vec<char> = "  ".chars().chain(letters).chain([' ']).collect();
    padded.array_windows().copied().collect()
}

impl fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::TooLong => "too long",
            Self::UnknownCharacters => "with unknown characters",
            Self::Empty => "empty",
            Self::Runaway => "runaway",
            Self::Unrelated => "unrelated",
        })
    }
}
