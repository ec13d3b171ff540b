//! Prints the sentences of a paper: `cargo run --example sentences -- PAPER`

use std::io::{self, Write};
use std::process::ExitCode;

use ner_bootstrap::paper::{Paper, Sentence};

fn main() -> ExitCode {
    let Some(path) = std::env::args_os().nth(1) else {
        eprintln!("usage: sentences PAPER");
        return ExitCode::FAILURE;
    };
    let paper = match Paper::read(path) {
        Ok(paper) => paper,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    let mut out = io::stdout().lock();
    for Sentence {
        text,
        page,
        paragraph,
        kind,
    } in paper.sentences()
    {
        if writeln!(out, "{}\t{paragraph}\t{kind:?}\t{text}", page.unwrap_or(0)).is_err() {
            break;
        }
    }
    ExitCode::SUCCESS
}
