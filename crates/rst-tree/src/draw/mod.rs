//! Drawings of a tree.

mod differences;
pub(crate) mod html;
pub(crate) mod svg;
pub(crate) mod terminal;

use crate::Node;

/// The units under a node, counted from 1: `3` or `3–7`.
fn span_label(node: &Node) -> String {
    match (node.start + 1, node.end) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}–{last}"),
    }
}

/// What follows that label, if the node has a confidence.
fn confidence_label(node: &Node) -> String {
    node.confidence
        .map(|confidence| format!(" {confidence}"))
        .unwrap_or_default()
}

/// Whether most of a text's letters are in a script that runs from right to left.
fn is_right_to_left(text: &str) -> bool {
    let letters = text.chars().filter(|character| character.is_alphabetic());
    let votes = letters.map(|letter| match letter {
        '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => 1,
        _ => -1,
    });
    votes.sum::<i64>() > 0
}

/// The value of a `dir` or `direction` attribute.
fn direction(text: &str) -> &'static str {
    if is_right_to_left(text) { "rtl" } else { "ltr" }
}
