//! Scores a model on one part of a corpus, in int8 and f32: the figures of the model card.
//!
//! `cargo run --release --example evaluate -- CORPUS [--split test] [--model DIR] [--by-genre]`

use std::path::PathBuf;

use clap::Parser as _;
use rst_parser::{Parser, Precision};
use rst_tree::{Corpus, Document, Part};

#[derive(clap::Parser)]
struct Args {
    corpus: PathBuf,
    #[arg(long, default_value = "dev")]
    split: Part,
    /// The built-in English model if left out
    #[arg(long)]
    model: Option<PathBuf>,
    /// In int8, for each genre: the second part of a name such as GUM_news_ferry
    #[arg(long)]
    by_genre: bool,
}

fn genre(document: &Document) -> &str {
    document.name().split('_').nth(1).unwrap_or_default()
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let corpus = Corpus::load(&args.corpus)?;
    let load = |precision| {
        let mut builder = Parser::builder().precision(precision);
        if let Some(folder) = &args.model {
            builder = builder.model(folder);
        }
        builder.build()
    };
    let documents = corpus.part(args.split);
    if args.by_genre {
        let parser = load(Precision::Int8)?;
        for documents in documents.chunk_by(|a, b| genre(a) == genre(b)) {
            println!("{}: {}", genre(&documents[0]), parser.evaluate(documents)?);
        }
        return Ok(());
    }
    for precision in [Precision::Int8, Precision::F32] {
        println!(
            "{precision:?}: {:.2}",
            load(precision)?.evaluate(documents)?
        );
    }
    Ok(())
}
