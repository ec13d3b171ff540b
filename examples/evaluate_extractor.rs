//! Scores an extractor over (method, setting, value).
//!
//! `cargo run --release --example evaluate_extractor -- DATA [--model DIR] [--mistakes]`

use std::path::PathBuf;

use clap::Parser;
use d2t_generate::learned::writer_passages;
use experiments::options::downloading;
use khcoder_log::Log;
use ner_bootstrap::{Extractor, LoadOptions, Passage, Tagger};

#[derive(Parser)]
struct Args {
    /// Passages with their logs [default: the default writer's text for 300 random logs]
    data: Option<PathBuf>,
    /// [default: the built-in model]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// List the passages that were misread
    #[arg(long)]
    mistakes: bool,
}

fn main() -> anyhow::Result<()> {
    let Args {
        data,
        model,
        mistakes,
    } = Args::parse();
    let passages = data.map_or_else(|| Ok(writer_passages(300, u64::MAX)), Passage::read_all)?;
    let options = LoadOptions {
        on_download: &downloading,
        ..LoadOptions::default()
    };
    let extractor = match model {
        Some(folder) => Extractor::new(Tagger::load(folder, &options)?)?,
        None => Extractor::built_in(&options)?,
    };
    let evaluation = extractor.evaluate(&passages)?;
    let list = |logs: &[Log]| {
        logs.iter()
            .map(Log::to_string)
            .collect::<Vec<_>>()
            .join(" ")
    };
    for (index, found) in evaluation.mistakes.iter().filter(|_| mistakes) {
        let Passage { text, logs, .. } = &passages[*index];
        println!("{text}\n  gold:  {}\n  found: {}", list(logs), list(found));
    }
    println!(
        "{evaluation}\n{} of {} passages have a mistake",
        evaluation.mistakes.len(),
        passages.len()
    );
    Ok(())
}
