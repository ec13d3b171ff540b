//! The files in which repositories ship a tokenizer, and the tokenizer that each set makes.

use std::path::Path;

use tokenizers::models::bpe::BPE;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::{AddedToken, decoders};

use super::sentencepiece::SentencePiece;
use super::settings::{Settings, unsupported};
use super::{Engine, SPECIAL_NAMES, Tokenizer};
use crate::hub::Layout;
use crate::{Error, Result, files};

const SETTINGS: &str = "tokenizer_config.json";

const JSON: Layout = Layout::of(&["tokenizer.json"]);
const WORD_PIECE: Layout = Layout::of(&["vocab.txt"]).with(SETTINGS);
const BYTE_PAIRS: Layout = Layout::of(&["vocab.json", "merges.txt"]).with(SETTINGS);
const DEBERTA_PIECES: Layout = Layout::of(&["spm.model"]).with(SETTINGS);
const T5_PIECES: Layout = Layout::of(&["spiece.model"]).with(SETTINGS);
const MARIAN: Layout = Layout::of(&["source.spm", "target.spm", "vocab.json"]).with(SETTINGS);

impl Tokenizer {
    /// The layouts that a `model_type` may have, the best first.
    pub(crate) fn layouts(kind: &str) -> &'static [Layout] {
        match kind {
            "bert" => &[JSON, WORD_PIECE],
            "roberta" | "deberta" => &[JSON, BYTE_PAIRS],
            "deberta-v2" => &[JSON, DEBERTA_PIECES],
            "t5" | "mt5" => &[JSON, T5_PIECES],
            // One tokenizer.json cannot spell two languages in two ways.
            "marian" => &[MARIAN, JSON],
            _ => &[JSON],
        }
    }

    /// Reads one of the [`layouts`](Self::layouts) of `kind`.
    pub(crate) fn read(folder: &Path, layout: &Layout, kind: &str) -> Result<Self> {
        let file = |index: usize| folder.join(layout.required[index]);
        let path = &file(0);
        if *layout == JSON {
            return read_json(path);
        }
        let settings_path = &folder.join(SETTINGS);
        let settings = Settings::read(settings_path)?;
        let pieces = |model| Engine::SentencePiece(Box::new(model));
        let engine = match *layout {
            WORD_PIECE => match (
                word_piece(path, &settings).map_err(Error::damaged(path))?,
                settings.mecab_dictionary(),
            ) {
                (Engine::Library(inner), Some(name)) => Engine::Japanese(
                    inner,
                    Box::new(super::japanese::dictionary(name, settings_path)?),
                ),
                (engine, _) => engine,
            },
            BYTE_PAIRS => byte_pairs(path, &file(1), &settings)?,
            MARIAN => pieces(SentencePiece::read_marian(path, &file(1), &file(2))?),
            T5_PIECES => pieces(SentencePiece::read(path, None)?),
            _ if settings.do_lower_case == Some(true) => {
                return Err(unsupported(settings_path, "do_lower_case"));
            }
            _ => pieces(SentencePiece::read(path, Some("[MASK]"))?),
        };
        let (start, separator) = match kind {
            "t5" | "mt5" | "marian" => (None, "</s>"),
            "roberta" => (Some("<s>"), "</s>"),
            _ => (Some("[CLS]"), "[SEP]"),
        };
        let id = |name| {
            (engine.named(name)).ok_or_else(|| Error::damaged(path)(format!("it has no {name}")))
        };
        let (start, separator) = (start.map(id).transpose()?, id(separator)?);
        Ok(Self::new(engine, start, separator))
    }
}

fn read_json(path: &Path) -> Result<Tokenizer> {
    let mut inner =
        tokenizers::Tokenizer::from_bytes(files::map(path)?).map_err(Error::damaged(path))?;
    inner
        .with_padding(None)
        .with_truncation(None)
        .map_err(Error::damaged(path))?;
    let around = inner.encode("", true).map_err(Error::damaged(path))?;
    match *around.get_ids() {
        [separator] => Ok(Tokenizer::new(library(inner), None, separator)),
        [start, separator] => Ok(Tokenizer::new(library(inner), Some(start), separator)),
        _ => Err(Error::damaged(path)(
            "it does not end a text with one special token",
        )),
    }
}

fn library(mut inner: tokenizers::Tokenizer) -> Engine {
    inner.set_encode_special_tokens(true);
    Engine::Library(Box::new(inner))
}

/// Marks the special tokens, so that decoding leaves them out.
fn with_special_tokens(mut inner: tokenizers::Tokenizer) -> tokenizers::Result<Engine> {
    let present = SPECIAL_NAMES
        .into_iter()
        .filter(|name| inner.token_to_id(name).is_some());
    let special: Vec<_> = present.map(|name| AddedToken::from(name, true)).collect();
    inner.add_special_tokens(special)?;
    Ok(library(inner))
}

fn word_piece(path: &Path, settings: &Settings) -> tokenizers::Result<Engine> {
    let vocabulary = WordPiece::read_bytes(&std::fs::read(path)?)?;
    let mut inner = tokenizers::Tokenizer::new(WordPiece::builder().vocab(vocabulary).build()?);
    inner
        .with_normalizer(Some(BertNormalizer::new(
            true,
            settings.tokenize_chinese_chars.unwrap_or(true),
            settings.strip_accents,
            settings.do_lower_case.unwrap_or(true),
        )))?
        .with_pre_tokenizer(Some(BertPreTokenizer))
        .with_decoder(Some(decoders::wordpiece::WordPiece::default()));
    with_special_tokens(inner)
}

fn byte_pairs(vocabulary: &Path, merges: &Path, settings: &Settings) -> Result<Engine> {
    let ids: tokenizers::models::bpe::Vocab =
        files::parse_json(&files::map(vocabulary)?, vocabulary)?;
    let lines = std::fs::read_to_string(merges).map_err(Error::io("read", merges))?;
    let pairs = (lines.lines().filter(|line| !line.starts_with("#version")))
        .map(|line| {
            line.split_once(' ')
                .map(|(left, right)| (left.into(), right.into()))
        })
        .collect::<Option<_>>()
        .ok_or_else(|| Error::damaged(merges)("a line is not a pair of tokens"))?;
    let model = BPE::builder().vocab_and_merges(ids, pairs).build();
    let mut inner = tokenizers::Tokenizer::new(model.map_err(Error::damaged(merges))?);
    let bytes = ByteLevel::default().add_prefix_space(settings.add_prefix_space.unwrap_or(false));
    inner
        .with_pre_tokenizer(Some(bytes))
        .with_decoder(Some(bytes));
    with_special_tokens(inner).map_err(Error::damaged(vocabulary))
}
