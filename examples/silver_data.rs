//! Tables 3 and 4 of the KH Coder paper: the method classifier, and the silver data at each θ.
//!
//! `cargo run --release --example silver_data -- [DATA] [--papers DIR] [--paper]`

use clap::Parser;
use experiments::silver::Setup;
use ner_bootstrap::{Silver, to_jsonl, with_log};
use tensor_core::files;

#[derive(Parser)]
struct Args {
    #[command(flatten)]
    setup: Setup,
}

fn main() -> anyhow::Result<()> {
    let setup = Args::parse().setup;
    let found = setup.bootstrap(&setup.gold()?)?;
    println!(
        "{}\n\n| θ | spans | sentences | pairs |\n|---|---|---|---|",
        found.classes
    );
    for threshold in (0..10u8).map(|tenths| f32::from(tenths) / 10.0) {
        let Silver {
            spans,
            sentences,
            pairs,
        } = Silver::at(threshold, &found.candidates, with_log);
        println!(
            "| {threshold:.1} | {spans} | {sentences} | {} |",
            pairs.len()
        );
        files::replace(
            &setup.out.join(format!("silver-{threshold:.1}.jsonl")),
            &to_jsonl(&pairs),
        )?;
    }
    eprintln!("the pairs are in {}", setup.out.display());
    Ok(())
}
