//! From a user's text to what the network reads.

mod layout;
mod normalize;
pub(crate) mod passages;
mod read;
mod script;
mod tokens;

use std::ops::Range;

use rst_tree::Unit;
use tensor_core::Tokenizer;

use crate::fixed::Constraints;
use crate::{Error, MAX_TOKENS, Result};
pub use read::read_text;
pub(crate) use script::{check_script, scripts};
pub(crate) use tokens::Tokens;

/// What is known of a text's units before the model reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Known {
    Paragraphs,
    Sentences,
    Units,
}

/// A text that is ready for the network.
pub(crate) struct Input<'a> {
    pub text: &'a str,
    /// The paragraphs, sentences or units, as `known` says.
    pub pieces: Vec<Unit>,
    pub known: Known,
    pub tokens: Tokens,
    pub constraints: Constraints,
}

impl<'a> Input<'a> {
    /// Reads plain text, or one piece on each line if more than the paragraphs is known.
    pub(crate) fn read(text: &'a str, known: Known, tokenizer: &Tokenizer) -> Result<Self> {
        read::check(text)?;
        let pieces = if known == Known::Paragraphs {
            layout::paragraphs(text)
        } else {
            layout::lines(text)
        };
        Self::new(text, pieces, known, tokenizer)
    }

    pub(crate) fn new(
        text: &'a str,
        pieces: Vec<Unit>,
        known: Known,
        tokenizer: &Tokenizer,
    ) -> Result<Self> {
        if pieces.is_empty() {
            return Err(Error::Empty);
        }
        let tokens = Tokens::new(text, &paragraph_ranges(&pieces), tokenizer)?;
        Error::check_length("tokens", tokens.ids.len(), MAX_TOKENS)?;
        Ok(Self {
            text,
            pieces,
            known,
            tokens,
            constraints: Constraints::default(),
        })
    }
}

/// The bytes of each paragraph that `units` make up.
pub(crate) fn paragraph_ranges(units: &[Unit]) -> Vec<Range<usize>> {
    let paragraphs = units.chunk_by(|_, next| !next.starts_paragraph);
    paragraphs
        .map(|units| units[0].bytes.start..units[units.len() - 1].bytes.end)
        .collect()
}

/// A paragraph as one piece.
pub(crate) fn paragraph(bytes: Range<usize>) -> Unit {
    Unit {
        bytes,
        starts_sentence: true,
        starts_paragraph: true,
    }
}
