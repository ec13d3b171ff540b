//! Span F1 for IOB tags, equal to seqeval's default mode and to conlleval.
//!
//! ```
//! let gold = vec!["B-TOP", "I-TOP", "O", "B-JAC"];
//! let predicted = vec!["B-TOP", "O", "O", "B-JAC"];
//! let report = metrics::spans::score(&[(gold, predicted)])?;
//! assert_eq!(report.micro().f1(), 0.5);
//! assert_eq!(report.class("JAC").f1(), 1.0);
//! # Ok::<(), metrics::spans::TagError>(())
//! ```

use std::ops::Range;

use crate::classes::ClassReport;

/// Tags that cannot be scored. Sentences and tokens count from 1.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum TagError {
    /// The two sides of a pair differ in length.
    #[error("sentence {sentence}: {gold} gold tags, but {predicted} predicted tags")]
    Lengths {
        /// The pair.
        sentence: usize,
        /// Its gold tags.
        gold: usize,
        /// Its predicted tags.
        predicted: usize,
    },
    /// A tag is neither `O` nor `B`, `I`, `E` or `S` with an optional `-TYPE`.
    #[error(
        "sentence {sentence}, token {token}: {tag:?} is not O, B-TYPE, I-TYPE, E-TYPE or S-TYPE"
    )]
    NotIob {
        /// The pair.
        sentence: usize,
        /// The tag's place in it.
        token: usize,
        /// The tag.
        tag: String,
    },
}

/// Scores pairs of a sentence's gold and predicted tags, by type of span.
///
/// A span is correct if its type and both its ends are.
pub fn score<S: AsRef<str>>(sentences: &[(Vec<S>, Vec<S>)]) -> Result<ClassReport, TagError> {
    let mut report = ClassReport::default();
    for (sentence, (gold, predicted)) in (1..).zip(sentences) {
        if gold.len() != predicted.len() {
            return Err(TagError::Lengths {
                sentence,
                gold: gold.len(),
                predicted: predicted.len(),
            });
        }
        let [gold, predicted] = [gold, predicted].map(|tags| {
            let spans = decode(tags, sentence)?;
            Ok(spans
                .into_iter()
                .map(|(kind, tokens)| (kind, (tokens.start, tokens.end)))
                .collect())
        });
        report.add_items(gold?, predicted?);
    }
    Ok(report)
}

/// The type and the tokens of each span in one sentence's IOB1, IOB2 or IOBES tags.
///
/// An `I` that continues nothing starts a span.
pub fn of_tags<S: AsRef<str>>(tags: &[S]) -> Result<Vec<(&str, Range<usize>)>, TagError> {
    decode(tags, 1)
}

fn decode<S: AsRef<str>>(
    tags: &[S],
    sentence: usize,
) -> Result<Vec<(&str, Range<usize>)>, TagError> {
    let mut spans: Vec<(&str, Range<usize>)> = Vec::new();
    let mut is_open = false;
    for (index, tag) in tags.iter().map(S::as_ref).enumerate() {
        let (prefix, kind) = tag.split_once('-').unwrap_or((tag, ""));
        match (prefix, spans.last_mut()) {
            _ if tag == "O" => {}
            ("I" | "E", Some((open_kind, tokens))) if is_open && *open_kind == kind => {
                tokens.end += 1
            }
            ("B" | "I" | "E" | "S", _) => spans.push((kind, index..index + 1)),
            _ => {
                return Err(TagError::NotIob {
                    sentence,
                    token: index + 1,
                    tag: tag.into(),
                });
            }
        }
        is_open = matches!(prefix, "B" | "I");
    }
    Ok(spans)
}
