//! Each decoder at its full size on each device, over one layer of roberta-base so that it is a large part of the time.

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use rst_parser::{DecoderKind, ParseOptions, Parser, Recipe, Trainer, Tuning};
use rst_tree::Format;

fn main() -> anyhow::Result<()> {
    let article = [Parser::english()?.parse(benches::ARTICLE)?];
    let options = ParseOptions {
        segmented: true,
        ..ParseOptions::default()
    };
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("decoder");
    for decoder in [
        DecoderKind::Contextual,
        DecoderKind::TopDown,
        DecoderKind::ShiftReduce,
    ] {
        let mut recipe = Recipe::new(decoder).with_tuning(Tuning::Frozen);
        recipe.encoder = rst_parser::EncoderSettings {
            layers: Some(1),
            tuning: Tuning::Frozen,
            ..Recipe::default().encoder
        };
        let folder = tempfile::tempdir()?;
        Trainer::new(recipe).train(&article, &[], &folder)?;
        for (device, copies) in benches::devices()
            .into_iter()
            .flat_map(|device| [(device, 5), (device, 50)])
        {
            let parser = Parser::builder()
                .model(folder.path())
                .device(device)
                .build()?;
            let (text, units) = (
                article[0].render(Format::Edus).repeat(copies),
                article[0].units().len() * copies,
            );
            group
                .sampling_mode(SamplingMode::Flat)
                .throughput(Throughput::Elements(units as u64));
            group.bench_function(
                BenchmarkId::new(format!("{decoder:?} on {device:?}"), units),
                |timer| timer.iter(|| parser.parse_with(&text, options).unwrap()),
            );
        }
    }
    Ok(())
}
