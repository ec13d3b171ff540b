//! Cutting a text into the pieces of one SentencePiece model.

use std::path::Path;

use tokenizers::models::unigram::Unigram;

use super::normalizer::{Normalizer, Rules};
use super::proto::{ModelFile, Piece, Role};
use super::vocabulary::{Vocabulary, is_special};
use crate::{Error, Result, Token, files};

pub(super) struct Splitter {
    normalizer: Normalizer,
    unigram: Unigram,
    byte_fallback: bool,
}

impl Splitter {
    /// Reads a model, and the names of its pieces in the order of their ids.
    pub(super) fn read(path: &Path) -> Result<(Self, Vec<(String, Role)>)> {
        let file = files::map(path)?;
        let (model, normalizer) = ModelFile::parse(&file).map_err(Error::damaged(path))?;
        if let Some(feature) = model.unsupported(&normalizer) {
            return Err(Error::Unsupported(format!(
                "{}: SentencePiece models with {feature} are not supported",
                path.display()
            )));
        }
        let spelled = model.pieces.iter().filter(|piece| {
            matches!(piece.role(), Role::Normal | Role::UserDefined) && !is_special(&piece.text)
        });
        // A bare space stands for the unknown piece, since no normalised text holds one.
        let scored = |piece: &Piece| (piece.text.clone(), f64::from(piece.score));
        let scores = std::iter::once((" ".into(), 0.0)).chain(spelled.clone().map(scored));
        let protected = spelled.filter(|piece| piece.role() == Role::UserDefined);
        let splitter = Self {
            normalizer: Normalizer {
                rules: Rules::parse(&normalizer.character_map).map_err(Error::damaged(path))?,
                protected: protected.map(|piece| piece.text.clone()).collect(),
                add_dummy_prefix: normalizer.add_dummy_prefix,
                remove_extra_whitespaces: normalizer.remove_extra_whitespaces,
            },
            unigram: Unigram::from(scores.collect(), Some(0), false)
                .map_err(Error::damaged(path))?,
            byte_fallback: model.trainer.byte_fallback,
        };
        let names = model
            .pieces
            .iter()
            .map(|piece| (piece.text.clone(), piece.role()));
        Ok((splitter, names.collect()))
    }

    /// The tokens of `text` from the byte `first` on.
    pub(super) fn split(
        &self,
        text: &str,
        first: usize,
        vocabulary: &Vocabulary,
    ) -> Result<Vec<Token>> {
        let normal = self.normalizer.apply(&text[first..]);
        let token = |id, start: usize, length: usize| Token {
            id,
            bytes: first + normal.origins[start].start
                ..first + normal.origins[start + length - 1].end,
        };
        let (mut tokens, mut start) = (Vec::new(), 0);
        for piece in self.unigram.encode(&normal.text).map_err(Error::Tokenize)? {
            match vocabulary.id(&piece) {
                None if self.byte_fallback => tokens.extend(
                    (piece.bytes().zip(start..))
                        .map(|(byte, start)| token(vocabulary.byte_id(byte), start, 1)),
                ),
                id => tokens.push(token(id.unwrap_or(vocabulary.unknown), start, piece.len())),
            }
            start += piece.len();
        }
        Ok(tokens)
    }
}
