//! What `tokenizer_config.json` adds to a bare vocabulary.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;

use crate::{Error, Result, files};

/// The classes of `transformers` that are implemented, without `Tokenizer` or `TokenizerFast`.
const CLASSES: [&str; 8] = [
    "Bert",
    "BertJapanese",
    "Roberta",
    "Deberta",
    "DebertaV2",
    "T5",
    "MT5",
    "Marian",
];

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Settings {
    pub do_lower_case: Option<bool>,
    pub strip_accents: Option<bool>,
    pub tokenize_chinese_chars: Option<bool>,
    pub add_prefix_space: Option<bool>,
    tokenizer_class: Option<String>,
    word_tokenizer_type: Option<String>,
    subword_tokenizer_type: Option<String>,
    mecab_kwargs: Option<HashMap<String, serde_json::Value>>,
    do_basic_tokenize: Option<bool>,
    split_by_punct: bool,
    separate_vocabs: bool,
    added_tokens_decoder: HashMap<String, AddedToken>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AddedToken {
    content: String,
    special: bool,
}

impl Settings {
    /// Reads the file if it is there, and refuses settings that would cut a text in another way.
    pub(super) fn read(path: &Path) -> Result<Self> {
        if !path.is_file() {
            return Ok(Self::default());
        }
        let settings: Self = files::parse_json(&files::map(path)?, path)?;
        let class = settings
            .tokenizer_class
            .as_deref()
            .unwrap_or("BertTokenizer");
        let is_mecab = settings.mecab_dictionary().is_some();
        if !is_mecab
            && (settings.word_tokenizer_type.is_some() || class.starts_with("BertJapanese"))
        {
            let splitter = settings
                .word_tokenizer_type
                .as_deref()
                .unwrap_or("its basic rules");
            return Err(unsupported(
                path,
                &format!("words split by {splitter} first"),
            ));
        }
        let family = class.trim_end_matches("Fast").trim_end_matches("Tokenizer");
        let is_word = |token: &AddedToken| !token.special && !token.content.contains("<extra_id_");
        let faults = [
            (!CLASSES.contains(&family), class),
            (
                settings.do_basic_tokenize == Some(false),
                "do_basic_tokenize off",
            ),
            (
                is_mecab && settings.do_lower_case == Some(true),
                "MeCab and do_lower_case",
            ),
            (
                settings
                    .subword_tokenizer_type
                    .as_ref()
                    .is_some_and(|kind| kind != "wordpiece"),
                "MeCab and no WordPiece",
            ),
            (
                settings
                    .mecab_kwargs
                    .iter()
                    .flatten()
                    .any(|(option, _)| option != "mecab_dic"),
                "options for MeCab",
            ),
            (settings.split_by_punct, "split_by_punct"),
            (settings.separate_vocabs, "separate_vocabs"),
            (
                settings.added_tokens_decoder.values().any(is_word),
                "added words",
            ),
        ];
        match faults.iter().find(|(found, _)| *found) {
            Some((_, feature)) => Err(unsupported(path, feature)),
            None => Ok(settings),
        }
    }

    /// The name of the dictionary, if words are split by MeCab.
    pub(super) fn mecab_dictionary(&self) -> Option<&str> {
        let named = self
            .mecab_kwargs
            .as_ref()
            .and_then(|options| options.get("mecab_dic")?.as_str());
        (self.word_tokenizer_type.as_deref() == Some("mecab"))
            .then_some(named.unwrap_or("unidic_lite"))
    }
}

pub(super) fn unsupported(path: &Path, feature: &str) -> Error {
    Error::Unsupported(format!(
        "{}: a tokenizer with {feature} is not supported",
        path.display()
    ))
}
