//! The work that the benchmarks and the comparison with `peers.py` both time.

use tensor_core::train::{Optimizer, Schedule};
use tensor_core::{
    Backend, Encoder, EncoderSettings, Params, Pass, Precision, Pretrained, Result, Source,
    Tensors, Tuning,
};

/// A model-written article of about 200 tokens.
pub const ARTICLE: &str = include_str!("../fixtures/ferry.txt");

/// The encoder that `peers.py` times.
pub fn roberta_base() -> Result<Pretrained> {
    Pretrained::fetch(&Source::parse("FacebookAI/roberta-base"), &|file| {
        eprintln!("downloading {file}")
    })
}

/// The token ids of a text whose paragraphs are run together, as in `peers.py`.
pub fn token_ids(pretrained: &Pretrained, text: &str) -> Result<Vec<u32>> {
    let tokens = pretrained
        .tokenizer()
        .encode(&text.trim().replace("\n\n", " "))?;
    Ok(tokens.iter().map(|token| token.id).collect())
}

/// All of an encoder's layers for inference, calibrated on [`ARTICLE`].
pub fn frozen(pretrained: &Pretrained, precision: Precision) -> Result<Encoder> {
    let load = |stored, precision| {
        Encoder::load(
            pretrained,
            &EncoderSettings::default(),
            &Params::stored(stored, Backend::cpu(precision)),
        )
    };
    let ranges =
        load(Tensors::new(), Precision::Bf16)?.calibrate(&[&token_ids(pretrained, ARTICLE)?])?;
    load(ranges, precision)
}

/// Returns one training step on a document, as `peers.py finetune` takes it: forward with dropout,
/// backward, and AdamW.
pub fn training_step(
    pretrained: &Pretrained,
    tuning: Tuning,
) -> Result<impl FnMut(&[u32]) -> Result<()>> {
    let params = Params::trainable(Tensors::new(), Backend::cpu(Precision::Bf16), 0);
    let encoder = Encoder::load(
        pretrained,
        &EncoderSettings {
            tuning,
            ..EncoderSettings::default()
        },
        &params,
    )?;
    let mut optimizer = Optimizer::new(
        &params,
        &Schedule {
            warm_up: 0.0,
            ..Schedule::default()
        },
    )?;
    let mut step = 0;
    Ok(move |ids: &[u32]| {
        step += 1;
        let vectors = encoder.encode(&[ids], &mut Pass::training(0, step))?;
        optimizer.step(vectors.sqr()?.mean_all()?, step, usize::MAX)
    })
}
