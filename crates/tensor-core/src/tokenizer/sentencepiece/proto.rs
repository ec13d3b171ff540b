//! The fields of `sentencepiece_model.proto` that decide how a text is cut.

use crate::error::Cause;

/// A SentencePiece model file.
pub(super) struct ModelFile<'a> {
    pub pieces: Vec<Piece<'a>>,
    pub byte_fallback: bool,
    pub character_map: &'a [u8],
    pub add_dummy_prefix: bool,
    pub remove_extra_whitespaces: bool,
    /// A feature of the model that is not implemented.
    pub unsupported: Option<&'static str>,
}

pub(super) struct Piece<'a> {
    pub text: &'a str,
    pub score: f32,
    pub role: Role,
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

enum Value<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}
use Value::{Bytes, Number};

impl<'a> ModelFile<'a> {
    pub(super) fn parse(file: &'a [u8]) -> Result<Self, Cause> {
        const PIECE: u64 = 1;
        const TRAINER: u64 = 2;
        const NORMALIZER: u64 = 3;
        const DENORMALIZER: u64 = 5;
        let mut model = Self {
            pieces: Vec::new(),
            byte_fallback: false,
            character_map: &[],
            add_dummy_prefix: true,
            remove_extra_whitespaces: true,
            unsupported: None,
        };
        let mut has_normalizer = false;
        for (part, value) in fields(file)? {
            let (PIECE | TRAINER | NORMALIZER | DENORMALIZER, Bytes(message)) = (part, value)
            else {
                continue;
            };
            if part == PIECE {
                model.pieces.push(Piece::parse(message)?);
                continue;
            }
            has_normalizer |= part == NORMALIZER;
            for (field, value) in fields(message)? {
                match (part, field, value) {
                    (TRAINER, 3, Number(2..)) => {
                        model.unsupported = Some("a type other than unigram")
                    }
                    (TRAINER, 24, Number(1)) => model.unsupported = Some("spaces as suffixes"),
                    (TRAINER, 35, Number(on)) => model.byte_fallback = on != 0,
                    (NORMALIZER, 2, Bytes(map)) => model.character_map = map,
                    (NORMALIZER, 3, Number(on)) => model.add_dummy_prefix = on != 0,
                    (NORMALIZER, 4, Number(on)) => model.remove_extra_whitespaces = on != 0,
                    (NORMALIZER, 5, Number(0)) => model.unsupported = Some("unescaped spaces"),
                    (DENORMALIZER, 2, Bytes([_, ..])) => model.unsupported = Some("a denormaliser"),
                    _ => {}
                }
            }
        }
        // The normaliser is written after the pieces, so a file that is cut short lacks it.
        if model.pieces.is_empty() || !has_normalizer {
            return Err("it is not a whole SentencePiece model".into());
        }
        Ok(model)
    }
}

impl<'a> Piece<'a> {
    fn parse(message: &'a [u8]) -> Result<Self, Cause> {
        let (mut text, mut score, mut role) = ("", 0.0, Role::Normal);
        for field in fields(message)? {
            match field {
                (1, Bytes(bytes)) => text = str::from_utf8(bytes)?,
                (2, Bytes(bytes)) => score = f32::from_le_bytes(bytes.try_into()?),
                (3, Number(4)) => role = Role::UserDefined,
                (3, Number(6)) => role = Role::Byte,
                (3, Number(2..)) => role = Role::Special,
                _ => {}
            }
        }
        if text.is_empty() || !score.is_finite() {
            return Err("a piece is empty, or its score is not a number".into());
        }
        Ok(Self { text, score, role })
    }
}

/// A protocol buffer's fields, each with its number.
fn fields(mut message: &[u8]) -> Result<Vec<(u64, Value<'_>)>, Cause> {
    let mut fields = Vec::new();
    while !message.is_empty() {
        fields.push(field(&mut message).ok_or("it is not a SentencePiece model")?);
    }
    Ok(fields)
}

fn field<'a>(rest: &mut &'a [u8]) -> Option<(u64, Value<'a>)> {
    let key = varint(rest)?;
    let length = match key & 7 {
        0 => return Some((key >> 3, Number(varint(rest)?))),
        1 => 8,
        2 => usize::try_from(varint(rest)?).ok()?,
        5 => 4,
        _ => return None,
    };
    Some((key >> 3, Bytes(rest.split_off(..length)?)))
}

fn varint(rest: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *rest.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}
