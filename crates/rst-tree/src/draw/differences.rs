//! Where one binary tree differs from another over the same text, as Standard-Parseval sees it.

use std::collections::HashMap;

use crate::{Document, Nuclearity};

/// A node that the other tree lacks or labels otherwise.
pub enum Difference {
    /// The other tree has no unit with these boundaries.
    Unit,
    /// The other tree has no inner node over this span.
    Span,
    /// The nuclearity and relation here, and those of the other tree.
    Label(String, String),
}

/// One entry for each node of `document`, whose tree must be binary.
pub fn differences(document: &Document, other: &Document) -> Vec<Option<Difference>> {
    let (own_labels, other_labels) = (labels(document), labels(other));
    let (boundaries, other_boundaries) =
        (document.visible_boundaries(), other.visible_boundaries());
    let show = |(nuclearity, relation): &(Nuclearity, String)| format!("{nuclearity} {relation}");
    let nodes = document.tree().nodes().iter().map(|node| {
        let span = (boundaries[node.start], boundaries[node.end]);
        if node.end - node.start == 1 {
            let next = other_boundaries
                .binary_search(&span.0)
                .map(|it| other_boundaries.get(it + 1));
            return (next != Ok(Some(&span.1))).then_some(Difference::Unit);
        }
        match own_labels.get(&span).zip(other_labels.get(&span)) {
            Some((own, other)) => (own != other).then(|| Difference::Label(show(own), show(other))),
            None => Some(Difference::Span),
        }
    });
    nodes.collect()
}

fn labels(document: &Document) -> HashMap<(usize, usize), (Nuclearity, String)> {
    let (tree, boundaries) = (document.binary_tree(), document.visible_boundaries());
    let labelled = tree.splits().iter().map(|split| {
        let span = (boundaries[split.start], boundaries[split.end]);
        (span, (split.nuclearity, split.relation.clone()))
    });
    labelled.collect()
}
