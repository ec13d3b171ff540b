//! The fields of `sentencepiece_model.proto` that decide how a text is cut.

use prost::Message;

use crate::error::Cause;

/// A SentencePiece model file.
#[derive(Message)]
pub(super) struct ModelFile {
    #[prost(message, repeated, tag = 1)]
    pub pieces: Vec<Piece>,
    #[prost(message, required, tag = 2)]
    pub trainer: Trainer,
    #[prost(message, optional, tag = 3)]
    normalizer: Option<Normalizer>,
    #[prost(message, required, tag = 5)]
    denormalizer: Normalizer,
}

#[derive(Message)]
pub(super) struct Piece {
    #[prost(string, tag = 1)]
    pub text: String,
    #[prost(float, tag = 2)]
    pub score: f32,
    #[prost(uint32, tag = 3)]
    kind: u32,
}

#[derive(Message)]
pub(super) struct Trainer {
    #[prost(uint32, tag = 3)]
    model_type: u32,
    #[prost(bool, tag = 24)]
    treat_whitespace_as_suffix: bool,
    #[prost(bool, tag = 35)]
    pub byte_fallback: bool,
}

#[derive(Message)]
pub(super) struct Normalizer {
    #[prost(bytes, tag = 2)]
    pub character_map: Vec<u8>,
    #[prost(bool, required, tag = 3, default = true)]
    pub add_dummy_prefix: bool,
    #[prost(bool, required, tag = 4, default = true)]
    pub remove_extra_whitespaces: bool,
    #[prost(bool, required, tag = 5, default = true)]
    escape_whitespaces: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Normal,
    /// Kept whole, and never normalised.
    UserDefined,
    /// One byte of a character that no piece spells.
    Byte,
    /// Never what a text spells.
    Special,
}

impl ModelFile {
    pub(super) fn parse(file: &[u8]) -> Result<(Self, Normalizer), Cause> {
        let mut model = Self::decode(file).map_err(|_| "it is not a SentencePiece model")?;
        if model
            .pieces
            .iter()
            .any(|piece| piece.text.is_empty() || !piece.score.is_finite())
        {
            return Err("a piece is empty, or its score is not a number".into());
        }
        // The normaliser is written after the pieces, so a file that is cut short lacks it.
        let normalizer = model.normalizer.take().filter(|_| !model.pieces.is_empty());
        Ok((
            model,
            normalizer.ok_or("it is not a whole SentencePiece model")?,
        ))
    }

    /// A feature of the model that is not implemented.
    pub(super) fn unsupported(&self, normalizer: &Normalizer) -> Option<&'static str> {
        let features = [
            (self.trainer.model_type > 1, "a type other than unigram"),
            (
                self.trainer.treat_whitespace_as_suffix,
                "spaces as suffixes",
            ),
            (!normalizer.escape_whitespaces, "unescaped spaces"),
            (
                !self.denormalizer.character_map.is_empty(),
                "a denormaliser",
            ),
        ];
        features
            .into_iter()
            .find_map(|(is_used, feature)| is_used.then_some(feature))
    }
}

impl Piece {
    pub(super) fn role(&self) -> Role {
        match self.kind {
            0 | 1 => Role::Normal,
            4 => Role::UserDefined,
            6 => Role::Byte,
            _ => Role::Special,
        }
    }
}
