//! Writes a data set of passages as JSON Lines or as IOB.
//!
//! `cargo run --release --example convert_passages -- DATA [--iob]`

use clap::Parser;
use ner_bootstrap::{Passage, to_iob, to_jsonl};

#[derive(Parser)]
struct Args {
    /// Passages in either format
    data: std::path::PathBuf,
    /// Write IOB in place of JSON Lines
    #[arg(long)]
    iob: bool,
}

fn main() -> anyhow::Result<()> {
    let Args { data, iob } = Args::parse();
    let passages = Passage::read_all(data)?;
    print!(
        "{}",
        if iob {
            to_iob(&passages)?
        } else {
            to_jsonl(&passages)
        }
    );
    Ok(())
}
