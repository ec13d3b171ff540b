//! Drawings of a tree.

pub(crate) mod terminal;

use crate::Node;

/// The units under a node, counted from 1: `3` or `3–7`.
fn span_label(node: &Node) -> String {
    match (node.start + 1, node.end) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}–{last}"),
    }
}
