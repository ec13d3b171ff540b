//! Parses a text and prints the units that its tree puts first: an extractive summary.
//!
//! `cargo run --release --example nuclei -- [FILE]`

use rst_parser::Parser;
use rst_tree::Nuclearity;

fn main() -> anyhow::Result<()> {
    let text = match std::env::args_os().nth(1) {
        Some(path) => rst_parser::read_text(std::fs::File::open(path)?)?,
        None => include_str!("../fixtures/ferry.txt").into(),
    };
    let document = Parser::english()?.parse(&text)?;

    let mut satellites_above = vec![0; document.units().len()];
    for split in document.binary_tree().splits() {
        let satellite = match split.nuclearity {
            Nuclearity::NS => split.mid..split.end,
            Nuclearity::SN => split.start..split.mid,
            Nuclearity::NN => continue,
        };
        satellites_above[satellite]
            .iter_mut()
            .for_each(|count| *count += 1);
    }
    for (unit, _) in satellites_above
        .iter()
        .enumerate()
        .filter(|&(_, &count)| count <= 1)
    {
        println!("{}", document.unit_text(unit));
    }
    Ok(())
}
