//! Scores a JSON Lines file with the text metrics, for `text_peers.py` to compare.
//!
//! ```text
//! text_scores PAIRS.jsonl WORDNET_DIR [MECAB_DICTIONARY_DIR]
//! ```
//!
//! Each line is `[hypothesis, [reference, ...], [gold tag, ...], [predicted tag, ...]]`.

use std::error::Error;
use std::time::Instant;

use metrics::bleu::Bleu;
use metrics::mecab::Segmenter;
use metrics::meteor::{Meteor, WordNet};
use metrics::{Tokenizer, spans};
use serde_json::json;

type Pair = (String, Vec<String>, Vec<String>, Vec<String>);

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [pairs, wordnet, dictionary @ ..] = arguments.as_slice() else {
        return Err("usage: text_scores PAIRS.jsonl WORDNET_DIR [MECAB_DICTIONARY_DIR]".into());
    };
    let pairs: Vec<Pair> = std::fs::read_to_string(pairs)?
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()?;
    let wordnet = WordNet::open(wordnet)?;
    let segmenter = dictionary.first().map(Segmenter::open).transpose()?;
    let tokenizer = segmenter
        .as_ref()
        .map_or(Tokenizer::Mteval13a, Tokenizer::MeCab);
    let (bleu, meteor) = (
        Bleu::new(tokenizer),
        Meteor::new(tokenizer).with_wordnet(&wordnet),
    );

    let with_first_reference: Vec<_> = pairs
        .iter()
        .filter_map(|(hypothesis, references, ..)| Some((hypothesis, references.first()?)))
        .collect();
    let start = Instant::now();
    let corpus = bleu.corpus(&with_first_reference);
    let seconds = start.elapsed().as_secs_f64();
    println!("{}", json!({ "bleu": corpus.scores(), "seconds": seconds }));

    for (hypothesis, references, gold, predicted) in pairs {
        let scores = json!({
            "words": tokenizer.words(&hypothesis),
            "bleu": bleu.segment(&hypothesis, &references).sentence_score(),
            "meteor": meteor.segment(&hypothesis, &references),
            "f1": spans::score(&[(gold, predicted)])?.micro().f1(),
        });
        println!("{scores}");
    }
    Ok(())
}
