//! roberta-base on a document of about 1,000 tokens, on each device: inference, and a training step.

use criterion::{Criterion, SamplingMode, Throughput};
use tensor_core::{Backend, Pass, Precision, Tuning};

fn main() -> anyhow::Result<()> {
    let pretrained = benches::fetch(benches::ROBERTA_BASE)?;
    let ids = benches::token_ids(&pretrained, &benches::ARTICLE.repeat(5))?;
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for device in benches::devices() {
        let mut group = criterion.benchmark_group(format!("encoder on {device:?}"));
        group
            .sampling_mode(SamplingMode::Flat)
            .throughput(Throughput::Elements(ids.len() as u64));
        for precision in [Precision::Int8, Precision::Bf16, Precision::F32] {
            let encoder = benches::frozen(&pretrained, Backend::new(device, precision)?)?;
            group.bench_function(format!("inference {precision:?}"), |timer| {
                timer.iter(|| {
                    let vectors = encoder.encode(&[&ids], &mut Pass::inference()).unwrap();
                    vectors.device().synchronize().unwrap()
                })
            });
        }
        for (name, tuning) in [("full", Tuning::Full), ("LoRA", Tuning::Lora { rank: 16 })] {
            let mut step = benches::training_step(&pretrained, tuning, device)?;
            group.bench_function(format!("training step {name}"), |timer| {
                timer.iter(|| step(&ids).unwrap())
            });
        }
    }
    Ok(())
}
