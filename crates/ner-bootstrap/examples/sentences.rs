//! Prints the sentences of papers: `cargo run --example sentences -- PAPER...`

use ner_bootstrap::paper::{Paper, Sentence};

fn main() {
    for path in std::env::args_os().skip(1) {
        match Paper::read(path) {
            Ok(paper) => {
                for Sentence {
                    text,
                    page,
                    paragraph,
                    kind,
                } in paper.sentences()
                {
                    println!("{}\t{paragraph}\t{kind:?}\t{text}", page.unwrap_or(0));
                }
            }
            Err(error) => eprintln!("{error}"),
        }
    }
}
