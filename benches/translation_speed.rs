//! Does what `peers.py translate DIR` did, and compares both int8 outputs with the f32 one.
//!
//! `cargo run --release --example translation_speed -- DIR`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use metrics::bleu::Bleu;
use serde_json::json;
use tensor_core::{Backend, Decoding, Precision, Pretrained, Request, Seq2Seq, Source};

fn main() -> anyhow::Result<()> {
    let folder = PathBuf::from(
        std::env::args_os()
            .nth(1)
            .context("usage: translation_speed DIR")?,
    );
    let sources = std::fs::read_to_string(folder.join("sources.txt"))?;
    let pretrained = Pretrained::fetch(&Source::parse("google-t5/t5-small"), &|file| {
        eprintln!("downloading {file}")
    })?;
    let samples: Vec<String> = benches::ARTICLE
        .split_inclusive('.')
        .map(|text| format!("translate English to German: {}", text.trim()))
        .collect();
    let samples: Vec<&str> = samples.iter().map(String::as_str).collect();
    let load = |precision| Seq2Seq::for_inference(&pretrained, Backend::cpu(precision), &samples);
    let translate = |model: &Seq2Seq, decoding| -> tensor_core::Result<Vec<String>> {
        let ids = sources
            .lines()
            .map(|text| benches::token_ids(&pretrained, text))
            .collect::<Result<Vec<_>, _>>()?;
        let requests: Vec<_> = ids
            .iter()
            .zip(0..)
            .map(|(ids, seed)| Request {
                ids,
                max_tokens: 200,
                seed,
            })
            .collect();
        model
            .generate(&requests, decoding)?
            .iter()
            .map(|outputs| pretrained.tokenizer().decode(&outputs[0].ids))
            .collect()
    };

    let (exact, int8) = (
        translate(&load(Precision::F32)?, Decoding::Greedy)?,
        load(Precision::Int8)?,
    );
    let theirs = std::fs::read_to_string(folder.join("ctranslate2.txt"))?
        .lines()
        .map(String::from)
        .collect();
    for (peer, outputs) in [
        ("tsumugi-int8", translate(&int8, Decoding::Greedy)?),
        ("ctranslate2-int8", theirs),
    ] {
        let pairs: Vec<_> = outputs.iter().zip(&exact).collect();
        println!(
            "{}",
            json!({"peer": peer, "bleu_against_f32": Bleu::default().corpus(&pairs).score()})
        );
    }
    for (name, decoding) in [
        ("greedy", Decoding::Greedy),
        (
            "top-p x4",
            Decoding::TopP {
                p: 0.95,
                samples: 4,
            },
        ),
    ] {
        let start = Instant::now();
        let rate = translate(&int8, decoding)?.len() as f64 / start.elapsed().as_secs_f64();
        println!(
            "{}",
            json!({"peer": "tsumugi-int8", "decoding": name, "sentences_per_s": rate})
        );
    }
    Ok(())
}
