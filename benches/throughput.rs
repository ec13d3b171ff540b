//! Does what `peers.py encode` or `peers.py finetune` does, on the files that `peers.py texts` wrote.
//!
//! `cargo run --release --example throughput -- encode|finetune FILE...`

use std::time::Instant;

use serde_json::json;
use tensor_core::{Pass, Precision, Tensor, Tuning};

fn main() -> anyhow::Result<()> {
    let mut args = std::env::args().skip(1);
    let job = args
        .next()
        .filter(|job| ["encode", "finetune"].contains(&job.as_str()));
    anyhow::ensure!(
        job.is_some() && args.len() > 0,
        "usage: throughput encode|finetune FILE..."
    );
    let pretrained = benches::roberta_base()?;
    let read = |path| {
        Ok(benches::token_ids(
            &pretrained,
            &std::fs::read_to_string(path)?,
        )?)
    };
    let documents = args.map(read).collect::<anyhow::Result<Vec<_>>>()?;
    let documents: Vec<&[u32]> = documents.iter().map(Vec::as_slice).collect();
    let rate =
        |start: Instant| (documents.concat().len() as f64 / start.elapsed().as_secs_f64()).round();

    if job.as_deref() == Some("finetune") {
        let mut step = benches::training_step(&pretrained, Tuning::Full)?;
        step(documents[0])?;
        let start = Instant::now();
        documents.iter().try_for_each(|ids| step(ids))?;
        println!(
            "{}",
            json!({"peer": "tsumugi-bf16", "tokens_per_s": rate(start)})
        );
        return Ok(());
    }
    let first = [&documents[0][..documents[0].len().min(510)]];
    let exact =
        benches::frozen(&pretrained, Precision::F32)?.encode(&first, &mut Pass::inference())?;
    let norm = |tensor: &Tensor| tensor.sqr()?.sum_all()?.sqrt()?.to_scalar::<f32>();
    for (name, precision) in [
        ("tsumugi-bf16", Precision::Bf16),
        ("tsumugi-int8", Precision::Int8),
    ] {
        let encoder = benches::frozen(&pretrained, precision)?;
        let error =
            norm(&(encoder.encode(&first, &mut Pass::inference())? - &exact)?)? / norm(&exact)?;
        let start = Instant::now();
        encoder.encode(&documents, &mut Pass::inference())?;
        println!(
            "{}",
            json!({"peer": name, "tokens_per_s": rate(start), "relative_error": error})
        );
    }
    Ok(())
}
