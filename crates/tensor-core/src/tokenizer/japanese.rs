//! `BertJapaneseTokenizer`: NFKC, words by MeCab, then WordPiece.

use std::path::Path;

use metrics::mecab::Segmenter;
use tokenizers::normalizer::Range;
use tokenizers::{Encoding, Model, OffsetType, PreTokenizedString};

use super::settings::unsupported;
use crate::{Error, Result};

/// Loads the dictionary that a tokenizer's settings name. Another would give other ids without a
/// word, so each has its own variable.
pub(super) fn dictionary(name: &str, settings: &Path) -> Result<Segmenter> {
    if !["ipadic", "unidic_lite", "unidic"].contains(&name) {
        return Err(unsupported(
            settings,
            &format!("the MeCab dictionary {name}"),
        ));
    }
    let variable = format!("TSUMUGI_{}", name.to_uppercase());
    let folder = std::env::var_os(&variable).ok_or_else(|| {
        Error::Unsupported(format!("{}: this model needs the MeCab dictionary {name}; set {variable} to the folder that holds its sys.dic", settings.display()))
    })?;
    Segmenter::open(&folder).map_err(Error::damaged(folder.as_ref()))
}

pub(super) fn encode(
    text: &str,
    words: &Segmenter,
    pieces: &impl Model,
) -> tokenizers::Result<Encoding> {
    let mut text = PreTokenizedString::from(text);
    text.split(|_, mut whole| {
        whole.nfkc();
        let ranges = words.byte_ranges(whole.get());
        Ok(ranges
            .into_iter()
            .filter_map(|word| whole.slice(Range::Normalized(word)))
            .collect::<Vec<_>>())
    })?;
    text.tokenize(|word| pieces.tokenize(word.get()))?;
    text.into_encoding(None, 0, OffsetType::Byte)
}
