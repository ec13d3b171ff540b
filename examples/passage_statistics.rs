//! Tables 1 and 2 of the KH Coder paper: the analyses and the spans in a data set.
//!
//! `cargo run --release --example passage_statistics -- [DATA...]`

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Parser;
use experiments::options::in_repository;
use ner_bootstrap::Passage;

#[derive(Parser)]
struct Args {
    /// Passages in JSON Lines or IOB
    #[arg(default_values_os_t = ["train", "dev", "test"].map(|part| in_repository(&format!("data/khcoder/{part}.jsonl"))))]
    data: Vec<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let passages = Args::parse()
        .data
        .iter()
        .map(Passage::read_all)
        .collect::<Result<Vec<_>, _>>()?
        .concat();
    println!("| method | passages | analyses |\n|---|---|---|");
    for &method in khcoder_log::Method::ALL {
        let counts = passages.iter().map(|passage| {
            passage
                .logs
                .iter()
                .filter(|log| log.method() == method)
                .count()
        });
        println!(
            "| {method} | {} | {} |",
            counts.clone().filter(|&count| count > 0).count(),
            counts.sum::<usize>()
        );
    }
    println!(
        "| none | {} | 0 |",
        passages
            .iter()
            .filter(|passage| passage.logs.is_empty())
            .count()
    );

    let mut tags = BTreeMap::<&str, usize>::new();
    for span in passages.iter().flat_map(|passage| &passage.spans) {
        *tags.entry(&span.tag).or_default() += 1;
    }
    let mut tags: Vec<_> = tags.into_iter().collect();
    tags.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    println!("\n| tag | spans |\n|---|---|");
    tags.iter()
        .for_each(|(tag, count)| println!("| {tag} | {count} |"));
    Ok(())
}
