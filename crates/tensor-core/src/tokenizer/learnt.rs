//! A vocabulary learnt from data that a pretrained one cannot spell.

use tokenizers::Trainer;
use tokenizers::decoders::fuse::Fuse;
use tokenizers::models::bpe::{BPE, BpeTrainer};
use tokenizers::models::unigram::Unigram;

use super::{Engine, Tokenizer};
use crate::{Error, Result};

/// In the places that T5 has them.
const SPECIALS: [&str; 3] = ["<pad>", "</s>", "<unk>"];
pub(crate) const START: u32 = 0;
pub(crate) const END: u32 = 1;
const UNKNOWN: usize = 2;
/// A rarer piece would be learnt from too few examples.
const FEWEST_USES: u64 = 8;

impl Tokenizer {
    /// Pieces that spell all of `texts` and ASCII: their characters, and at most `merges` longer ones
    /// found by byte-pair encoding. Digits and punctuation stay single, so that any number can be copied.
    pub fn learn_pieces(texts: &[&str], merges: usize) -> Result<Vec<String>> {
        let alphabet: std::collections::HashSet<char> = texts
            .iter()
            .flat_map(|text| text.chars())
            .chain(' '..='~')
            .collect();
        let mut trainer = BpeTrainer::builder()
            .show_progress(false)
            .vocab_size(alphabet.len() + merges)
            .min_frequency(FEWEST_USES)
            .initial_alphabet(alphabet)
            .build();
        let words = |text: &str| {
            Ok(text
                .split(|c: char| !c.is_alphabetic())
                .map(String::from)
                .collect())
        };
        let mut model = BPE::default();
        trainer
            .feed(texts.iter(), words)
            .and_then(|()| trainer.train(&mut model))
            .map_err(Error::Tokenize)?;
        let mut pieces: Vec<String> = model.get_vocab().into_keys().collect();
        pieces.sort();
        Ok(SPECIALS
            .map(String::from)
            .into_iter()
            .chain(pieces)
            .collect())
    }

    /// Spells a text exactly as it is, in the fewest of the pieces that [`learn_pieces`](Self::learn_pieces) gave.
    pub fn from_pieces(pieces: &[String]) -> Result<Self> {
        let scored = pieces.iter().map(|piece| (piece.clone(), -1.0)).collect();
        let mut inner = tokenizers::Tokenizer::new(
            Unigram::from(scored, Some(UNKNOWN), false).map_err(Error::Tokenize)?,
        );
        inner.with_decoder(Some(Fuse::new()));
        Ok(Self::new(Engine::Library(Box::new(inner)), None, END))
    }
}
