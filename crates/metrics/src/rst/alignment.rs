//! Places the units of two documents on one scale: the visible characters of their text.

use rst_tree::{Document, is_blank, visible_chars};

use crate::Error;

/// For each document, where each unit starts, and then where the last one ends.
pub struct Alignment {
    pub gold: Vec<usize>,
    pub predicted: Vec<usize>,
}

impl Alignment {
    pub fn new(gold: &Document, predicted: &Document) -> Result<Self, Error> {
        let alignment = Self {
            gold: gold.visible_boundaries(),
            predicted: predicted.visible_boundaries(),
        };
        if gold.has_same_text(predicted) {
            return Ok(alignment);
        }
        let pairs = visible_chars(gold.text()).zip(visible_chars(predicted.text()));
        let same = pairs
            .take_while(|(gold, predicted)| gold == predicted)
            .count();
        Err(Error::TextsDiffer {
            unit: alignment
                .gold
                .partition_point(|&start| start <= same)
                .min(gold.units().len()),
            gold: excerpt(gold.text(), same),
            predicted: excerpt(predicted.text(), same),
        })
    }
}

fn excerpt(text: &str, visible_before: usize) -> String {
    let start = text
        .char_indices()
        .filter(|&(_, it)| !is_blank(it))
        .nth(visible_before);
    start
        .map_or("", |(start, _)| &text[start..])
        .chars()
        .take(30)
        .collect()
}
