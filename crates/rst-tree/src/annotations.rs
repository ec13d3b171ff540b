//! What rs3 and rs4 files hold besides the tree.

use serde::{Deserialize, Serialize};

/// The relation inventory, signals and secondary edges of a document.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Annotations {
    /// The relations that an editor should offer, used or not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub relations: Vec<RelationType>,
    /// The kinds of signal that an editor should offer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub signal_types: Vec<SignalType>,
    /// Relations beyond those of the tree.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secondary_edges: Vec<SecondaryEdge>,
    /// The words and other cues that mark relations.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub signals: Vec<Signal>,
}

/// An entry of a relation inventory. One name may have an entry of each kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RelationType {
    /// The name, in lower case.
    pub name: String,
    /// Whether it joins several nuclei rather than a satellite to a nucleus.
    pub multinuclear: bool,
}

/// A kind of signal and its subtypes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SignalType {
    /// For example `graphical`.
    pub name: String,
    /// For example `colon` and `dash`.
    pub subtypes: Vec<String>,
}

/// A relation between two nodes that the tree cannot express.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SecondaryEdge {
    /// The index of the node that the edge leaves.
    pub source: usize,
    /// The index of the node that it points at.
    pub target: usize,
    /// The relation, in lower case.
    pub relation: String,
}

/// A cue for one relation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal {
    /// The relation that is signalled.
    pub source: SignalSource,
    /// The name of a [`SignalType`].
    #[serde(rename = "type")]
    pub kind: String,
    /// One of that type's subtypes.
    pub subtype: String,
    /// The cue's words: the document's space-separated tokens, counted from 1 as in rs4.
    pub tokens: Vec<usize>,
    /// How the signal was obtained, such as `gold`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
}

/// The relation that a [`Signal`] belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SignalSource {
    /// That of the node with this index to its parent.
    Node(usize),
    /// That of the secondary edge with this index.
    SecondaryEdge(usize),
}

impl Annotations {
    /// Follows nodes to their indices in another tree, dropping what has lost its node.
    pub(crate) fn move_nodes(&mut self, moved: impl Fn(usize) -> Option<usize>) {
        let mut moved_edges = Vec::with_capacity(self.secondary_edges.len());
        for edge in std::mem::take(&mut self.secondary_edges) {
            let ends = moved(edge.source).zip(moved(edge.target));
            moved_edges.push(ends.map(|(source, target)| {
                self.secondary_edges.push(SecondaryEdge {
                    source,
                    target,
                    ..edge
                });
                self.secondary_edges.len() - 1
            }));
        }
        self.signals.retain_mut(|signal| {
            let source = match signal.source {
                SignalSource::Node(node) => moved(node).map(SignalSource::Node),
                SignalSource::SecondaryEdge(edge) => {
                    moved_edges[edge].map(SignalSource::SecondaryEdge)
                }
            };
            source.inspect(|&source| signal.source = source).is_some()
        });
    }
}
