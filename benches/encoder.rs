//! roberta-base on a document of about 1,000 tokens: inference, and a training step.

use criterion::{Criterion, SamplingMode, Throughput};
use tensor_core::{Pass, Precision, Tuning};

fn main() -> anyhow::Result<()> {
    let pretrained = benches::roberta_base()?;
    let ids = benches::token_ids(&pretrained, &benches::ARTICLE.repeat(5))?;
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("encoder");
    group
        .sampling_mode(SamplingMode::Flat)
        .throughput(Throughput::Elements(ids.len() as u64));
    for precision in [Precision::Int8, Precision::Bf16, Precision::F32] {
        let encoder = benches::frozen(&pretrained, precision)?;
        group.bench_function(format!("inference {precision:?}"), |timer| {
            timer.iter(|| encoder.encode(&[&ids], &mut Pass::inference()).unwrap())
        });
    }
    for (name, tuning) in [("full", Tuning::Full), ("LoRA", Tuning::Lora { rank: 16 })] {
        let mut step = benches::training_step(&pretrained, tuning)?;
        group.bench_function(format!("training step {name}"), |timer| {
            timer.iter(|| step(&ids).unwrap())
        });
    }
    Ok(())
}
