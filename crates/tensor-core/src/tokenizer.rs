//! Text to token ids, with each token's place in the text.

use std::ops::Range;
use std::path::Path;

use crate::{Error, Result, files};

/// One token of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// Its index in the vocabulary.
    pub id: u32,
    /// The whole characters that it comes from. The tokens of one character share its range.
    pub bytes: Range<usize>,
}

/// A pretrained model's tokenizer. Text is only ever text: `<mask>` in it is not the mask token.
pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    start: Option<u32>,
    separator: u32,
    mask: Option<u32>,
    unknown: Option<u32>,
}

impl Tokenizer {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut inner =
            tokenizers::Tokenizer::from_bytes(files::map(path)?).map_err(Error::damaged(path))?;
        inner
            .with_padding(None)
            .with_truncation(None)
            .map_err(Error::damaged(path))?;
        inner.set_encode_special_tokens(true);
        let (start, separator) = match *inner
            .encode("", true)
            .map_err(Error::damaged(path))?
            .get_ids()
        {
            [separator] => (None, separator),
            [start, separator] => (Some(start), separator),
            _ => {
                return Err(Error::damaged(path)(
                    "it does not end a text with one special token",
                ));
            }
        };
        let find = |names: [&str; 2]| names.iter().find_map(|name| inner.token_to_id(name));
        let (mask, unknown) = (find(["<mask>", "[MASK]"]), find(["<unk>", "[UNK]"]));
        Ok(Self {
            inner,
            start,
            separator,
            mask,
            unknown,
        })
    }

    /// The tokens of `text`, with no special tokens around them.
    pub fn encode(&self, text: &str) -> Result<Vec<Token>> {
        let encoding = self.inner.encode(text, false).map_err(Error::Tokenize)?;
        let token = |(&id, &(start, end)): (&u32, &(usize, usize))| {
            // A SentencePiece vocabulary holds its special tokens as pieces, which text can spell.
            let special = Some(id) == self.start || id == self.separator || Some(id) == self.mask;
            Token {
                id: self.unknown.filter(|_| special).unwrap_or(id),
                bytes: start..end,
            }
        };
        Ok(encoding
            .get_ids()
            .iter()
            .zip(encoding.get_offsets())
            .map(token)
            .collect())
    }

    /// The ids of a text that a model is to write. Only Marian spells these differently.
    pub fn encode_target(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.encode(text)?.iter().map(|token| token.id).collect())
    }

    /// The text that a model wrote, without its special tokens.
    pub fn decode(&self, ids: &[u32]) -> Result<String> {
        self.inner.decode(ids, true).map_err(Error::Tokenize)
    }

    /// The token for what the vocabulary cannot spell, if there is one.
    pub fn unknown(&self) -> Option<u32> {
        self.unknown
    }

    /// The token that starts every sequence. Translation models have none.
    pub fn start(&self) -> Option<u32> {
        self.start
    }

    /// The token that ends every sequence, and may stand between its parts.
    pub fn separator(&self) -> u32 {
        self.separator
    }

    /// The token that hides another, if the model has one.
    pub fn mask(&self) -> Option<u32> {
        self.mask
    }
}
