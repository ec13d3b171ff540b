//! Scores a model on one part of a corpus, at each precision: the figures of the model card.
//!
//! `cargo run --release --example evaluate -- CORPUS [--split test] [--model DIR]`

use std::path::PathBuf;

use clap::Parser as _;
use rst_parser::{Parser, Precision};
use rst_tree::{Corpus, Part};

#[derive(clap::Parser)]
struct Args {
    corpus: PathBuf,
    #[arg(long, default_value = "dev")]
    split: Part,
    /// The built-in English model if left out
    #[arg(long)]
    model: Option<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let corpus = Corpus::load(&args.corpus)?;
    for precision in [Precision::Int8, Precision::Bf16, Precision::F32] {
        let mut builder = Parser::builder().precision(precision);
        if let Some(folder) = &args.model {
            builder = builder.model(folder);
        }
        println!(
            "{precision:?}: {:.2}",
            builder.build()?.evaluate(corpus.part(args.split))?
        );
    }
    Ok(())
}
