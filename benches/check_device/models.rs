//! Models and trees that the program carries or generates.

use std::collections::BTreeSet;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use rst_tree::Document;
use serde_json::json;
use tensor_core::{Pretrained, Source, Tensors, files};

/// A tiny checkpoint: its name, and each file's name and content.
pub type Fixture = (&'static str, &'static [(&'static str, &'static [u8])]);

macro_rules! fixture {
    ($folder:literal: $($file:literal),*) => {
        ($folder, &[$(($file, include_bytes!(concat!("../../fixtures/", $folder, "/", $file)))),*])
    };
}

pub const ENCODERS: [Fixture; 2] = [
    fixture!("encoders/roberta": "config.json", "tokenizer.json", "model.safetensors"),
    fixture!("encoders/deberta-v3": "config.json", "tokenizer_config.json", "spm.model", "pytorch_model.bin"),
];
pub const TRANSLATORS: [Fixture; 2] = [
    fixture!("translators/t5-gated": "config.json", "tokenizer.json", "model.safetensors"),
    fixture!("translators/marian": "config.json", "tokenizer.json", "model.safetensors"),
];
const TREES: Fixture = fixture!("treebank/train": "bakery.dis", "bees.dis", "trains.dis");

pub fn unpack((name, files): Fixture, scratch: &Path) -> anyhow::Result<Pretrained> {
    let folder = scratch.join(name);
    std::fs::create_dir_all(&folder)?;
    for (file, bytes) in files {
        std::fs::write(folder.join(file), bytes)?;
    }
    Ok(Pretrained::fetch(&Source::Folder(folder), &|_| {})?)
}

pub fn treebank() -> anyhow::Result<Vec<Document>> {
    let mut documents = Vec::new();
    for (file, bytes) in TREES.1 {
        documents.extend(rst_tree::read_bytes(bytes, file)?.documents);
    }
    Ok(documents)
}

/// Writes a BERT with the default sizes and random weights, whose vocabulary is the article's words.
pub fn base_sized(folder: &Path) -> anyhow::Result<Pretrained> {
    let (width, inner, mut tensors) = (768, 3072, Tensors::new());
    let mut add = |name: &str, shape: &[usize], has_bias: bool| -> anyhow::Result<()> {
        let mean = if shape.len() == 1 { 1.0 } else { 0.0 };
        tensors.insert(
            format!("{name}.weight"),
            Tensor::rand(mean - 0.03f32, mean + 0.03, shape, &Device::Cpu)?,
        );
        if has_bias {
            tensors.insert(
                format!("{name}.bias"),
                Tensor::zeros(shape[0], DType::F32, &Device::Cpu)?,
            );
        }
        Ok(())
    };
    for (table, rows) in [("word", 30_522), ("position", 512), ("token_type", 2)] {
        add(
            &format!("embeddings.{table}_embeddings"),
            &[rows, width],
            false,
        )?;
    }
    add("embeddings.LayerNorm", &[width], true)?;
    let parts: [(&str, &[usize]); 8] = [
        ("attention.self.query", &[width, width]),
        ("attention.self.key", &[width, width]),
        ("attention.self.value", &[width, width]),
        ("attention.output.dense", &[width, width]),
        ("attention.output.LayerNorm", &[width]),
        ("intermediate.dense", &[inner, width]),
        ("output.dense", &[width, inner]),
        ("output.LayerNorm", &[width]),
    ];
    for layer in 0..12 {
        for (part, shape) in parts {
            add(&format!("encoder.layer.{layer}.{part}"), shape, true)?;
        }
    }
    let article = benches::ARTICLE.to_lowercase();
    let words: BTreeSet<&str> = article
        .split(|letter: char| !letter.is_alphanumeric())
        .collect();
    let vocabulary = "[PAD] [UNK] [CLS] [SEP] [MASK] . ,"
        .split(' ')
        .chain(words.into_iter().skip(1));
    std::fs::create_dir_all(folder)?;
    std::fs::write(
        folder.join("vocab.txt"),
        vocabulary.collect::<Vec<_>>().join("\n"),
    )?;
    std::fs::write(
        folder.join("config.json"),
        json!({"model_type": "bert"}).to_string(),
    )?;
    files::write_tensors(&folder.join("model.safetensors"), &tensors, None)?;
    Ok(Pretrained::fetch(&Source::Folder(folder.into()), &|_| {})?)
}
