//! Loading models from the files that their repositories ship.

use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tensor_core::{Backend, Encoder, Params, Pass, Precision, Pretrained, Result, Source, Tensors};

const TOKENIZERS: [&str; 8] = [
    "layouts/t5",
    "layouts/mt5",
    "layouts/marian",
    "layouts/bert-cased",
    "layouts/bert-uncased",
    "encoders/deberta",
    "encoders/deberta-v2",
    "encoders/deberta-v3",
];

#[derive(serde::Deserialize)]
struct Expected {
    around: Vec<u32>,
    mask: Option<u32>,
    cases: Vec<Case>,
}

#[derive(serde::Deserialize)]
struct Case {
    text: String,
    ids: Vec<u32>,
    target: Vec<u32>,
    decoded: String,
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures")
        .join(name)
}

/// A copy of a fixture, with weights that are never read if it has none.
fn scratch(name: &str) -> TempDir {
    let copy = tempfile::tempdir().unwrap();
    std::fs::write(copy.path().join("pytorch_model.bin"), "unused").unwrap();
    for entry in fixture(name).read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), copy.path().join(entry.file_name())).unwrap();
    }
    copy
}

fn open(folder: &Path) -> Result<Pretrained> {
    Pretrained::fetch(&Source::Folder(folder.into()), &|_| {})
}

fn ids(pretrained: &Pretrained, text: &str) -> Vec<u32> {
    let tokens = pretrained.tokenizer().encode(text).unwrap();
    tokens.iter().map(|token| token.id).collect()
}

fn vectors(folder: &Path) -> Result<Vec<Vec<f32>>> {
    let params = Params::stored(Tensors::new(), Backend::cpu(Precision::F32));
    let encoder = Encoder::load(&open(folder)?, &Default::default(), &params)?;
    Ok(encoder
        .encode(&[&[7, 20, 33, 9]], &mut Pass::inference())?
        .to_vec2()?)
}

#[test]
fn a_copy_of_each_layout_tokenises_as_its_python_library_does() {
    let japanese = std::env::var_os("TSUMUGI_IPADIC").map(|_| "layouts/bert-japanese");
    for name in TOKENIZERS.into_iter().chain(japanese) {
        // What another model left in the folder must not be read.
        let copy = scratch("encoders/roberta");
        std::fs::copy(
            fixture("layouts/bert-cased/tokenizer_config.json"),
            copy.path().join("tokenizer_config.json"),
        )
        .unwrap();
        open(scratch(name).path())
            .unwrap()
            .copy_to(copy.path())
            .unwrap();
        assert!(!copy.path().join("model.safetensors").exists());
        let pretrained = open(copy.path()).unwrap();
        let tokenizer = pretrained.tokenizer();
        let expected = std::fs::read(fixture(name).join("tokens.json")).unwrap();
        let expected: Expected = serde_json::from_slice(&expected).unwrap();
        let around: Vec<u32> = tokenizer
            .start()
            .into_iter()
            .chain([tokenizer.separator()])
            .collect();
        assert_eq!(
            (&around, tokenizer.mask()),
            (&expected.around, expected.mask),
            "{name}"
        );
        for Case {
            text,
            ids: source,
            target,
            decoded,
        } in expected.cases
        {
            assert_eq!(ids(&pretrained, &text), source, "{name} {text:?}");
            assert_eq!(
                tokenizer.encode_target(&text).unwrap(),
                target,
                "{name} {text:?}"
            );
            let written = tokenizer.decode(&[&target[..], &around].concat()).unwrap();
            assert_eq!(written, decoded, "{name} {text:?}");
        }
    }
}

#[test]
fn special_tokens_in_a_text_stay_text() {
    let text = "a <mask> [MASK] </s> [SEP] [CLS] <pad> <extra_id_0> <0x41>";
    for name in TOKENIZERS {
        let pretrained = open(scratch(name).path()).unwrap();
        let (tokenizer, ids) = (pretrained.tokenizer(), ids(&pretrained, text));
        let special = [
            tokenizer.start(),
            tokenizer.mask(),
            Some(tokenizer.separator()),
        ];
        assert!(ids.iter().all(|&id| !special.contains(&Some(id))), "{name}");
        if name.contains("deberta") || name.contains("mt5") {
            assert_eq!(
                tokenizer.decode(&ids).unwrap(),
                text,
                "{name} can spell anything"
            );
        }
    }
}

#[test]
fn pieces_point_to_the_characters_that_they_come_from() {
    let pretrained = open(&fixture("encoders/deberta-v3")).unwrap();
    let text = "\u{200b}the  ｶﾞ船 ";
    let tokens = pretrained.tokenizer().encode(text).unwrap();
    let found: Vec<&str> = tokens
        .iter()
        .map(|token| &text[token.bytes.clone()])
        .collect();
    assert_eq!(found, ["", "the", " ", "ｶﾞ", "ｶﾞ", "ｶﾞ", "船", "船", "船"]);
}

#[test]
fn both_forms_of_pytorch_file_give_what_safetensors_gives() {
    let folder = scratch("encoders/bert");
    let expected = vectors(folder.path()).unwrap();
    std::fs::remove_file(folder.path().join("model.safetensors")).unwrap();
    let path = folder.path().join("pytorch_model.bin");
    for form in ["layouts/zip.bin", "layouts/legacy.bin"] {
        let bytes = std::fs::read(fixture(form)).unwrap();
        std::fs::write(&path, &bytes).unwrap();
        assert_eq!(vectors(folder.path()).unwrap(), expected, "{form}");
        for length in [1, 20, 1000, bytes.len() / 2, bytes.len() - 200] {
            std::fs::write(&path, &bytes[..length]).unwrap();
            let error = vectors(folder.path()).unwrap_err().to_string();
            assert!(error.ends_with("pytorch_model.bin is damaged"), "{error}");
        }
    }
}

#[test]
fn what_cannot_be_read_rightly_is_refused() {
    let settings = "tokenizer_config.json";
    let cases = [
        (
            "layouts/bert-cased",
            settings,
            Some(r#"{"word_tokenizer_type": "sudachi"}"#),
            "split by sudachi",
        ),
        (
            "layouts/bert-cased",
            settings,
            Some(r#"{"word_tokenizer_type": "mecab", "mecab_kwargs": {"mecab_dic": "unidic"}}"#),
            "set TSUMUGI_UNIDIC to",
        ),
        (
            "layouts/bert-cased",
            "config.json",
            Some(r#"{"tokenizer_class": "BertJapaneseTokenizer"}"#),
            "MeCab",
        ),
        (
            "layouts/bert-cased",
            settings,
            Some(r#"{"tokenizer_class": "HerbertTokenizer"}"#),
            "HerbertTokenizer",
        ),
        (
            "layouts/bert-cased",
            "vocab.txt",
            Some("a\nb\n"),
            "vocab.txt is damaged",
        ),
        (
            "layouts/marian",
            settings,
            Some(r#"{"separate_vocabs": true}"#),
            "separate_vocabs",
        ),
        (
            "layouts/marian",
            "target.spm",
            None,
            "source.spm + target.spm + vocab.json",
        ),
        (
            "layouts/t5",
            "spiece.model",
            Some("version https://git-lfs"),
            "spiece.model is damaged",
        ),
        (
            "layouts/t5",
            "pytorch_model.bin",
            None,
            "none of these: model.safetensors, pytorch_model.bin",
        ),
        (
            "encoders/deberta",
            "merges.txt",
            Some("one\n"),
            "merges.txt is damaged",
        ),
        (
            "encoders/deberta-v3",
            settings,
            Some(r#"{"do_lower_case": true}"#),
            "do_lower_case",
        ),
    ];
    for (name, file, content, message) in cases {
        let folder = scratch(name);
        match content {
            Some(content) => std::fs::write(folder.path().join(file), content).unwrap(),
            None => std::fs::remove_file(folder.path().join(file)).unwrap(),
        }
        let error = open(folder.path()).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
#[ignore = "downloads t5-small and roberta-base"]
fn real_vocabularies_give_the_ids_of_their_tokenizer_json() {
    let client = hf_hub::HFClient::builder().build_sync().unwrap();
    let prose = std::fs::read_to_string(fixture("ferry.txt")).unwrap();
    let prose = prose.split_whitespace().collect::<Vec<_>>().join(" ");
    let models = [
        ("google-t5/t5-small", &["spiece.model"][..]),
        ("FacebookAI/roberta-base", &["vocab.json", "merges.txt"]),
    ];
    for (name, files) in models {
        let (owner, model) = hf_hub::split_id(name);
        let [whole, bare] = [&["tokenizer.json"][..], files].map(|files| {
            let folder = tempfile::tempdir().unwrap();
            std::fs::write(folder.path().join("model.safetensors"), "unused").unwrap();
            for &file in files.iter().chain(&["config.json"]) {
                let cached = client
                    .model(owner, model)
                    .download_file()
                    .filename(file)
                    .send();
                std::fs::copy(cached.unwrap(), folder.path().join(file)).unwrap();
            }
            open(folder.path()).unwrap()
        });
        for text in [&prose, "Ｆerry ﬁve ½ cafe\u{301} Straße 渡し船 🚢!"] {
            assert_eq!(ids(&bare, text), ids(&whole, text), "{name}");
        }
    }
}
