//! How much of the test vocabulary the training documents have, without and with their copies.
//!
//! `cargo run --release --example vocabulary_coverage -- [CORPUS] [--paper] [--percents 50]`

use backtranslate::{Coverage, Treebank};
use clap::Parser;
use experiments::options::{Copies, Setup};
use rst_tree::{Document, Part};

#[derive(Parser)]
struct Args {
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    copies: Copies,
    /// The part whose words are looked for
    #[arg(long, default_value = "test")]
    split: Part,
}

fn main() -> anyhow::Result<()> {
    let Args {
        setup,
        copies,
        split,
    } = Args::parse();
    let corpus = setup.corpus()?;
    anyhow::ensure!(
        !corpus.part(split).is_empty(),
        "the corpus has no {split} part"
    );
    let row = |label: &str, copies: &[Document]| {
        let training = corpus.train.iter().chain(copies).map(Document::text);
        let Coverage { types, tokens } =
            Coverage::of(corpus.part(split).iter().map(Document::text), training);
        format!("| {label} | {types:.1} | {tokens:.1} |")
    };
    let (treebank, round_trip) = (Treebank::new(&corpus), copies.round_trip(&setup)?);
    let mut rows = vec![row("gold", &[])];
    for &percent in &copies.percents {
        let augmented = treebank.augment(&copies.plan(&setup, percent), &round_trip)?;
        eprintln!("n = {percent}: {}", augmented.tally);
        rows.push(row(
            &format!("gold and copies, n = {percent}"),
            &augmented.copies.concat(),
        ));
    }
    println!(
        "| training text | % of types | % of tokens |\n|---|---|---|\n{}",
        rows.join("\n")
    );
    Ok(())
}
