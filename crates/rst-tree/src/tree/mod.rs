//! The n-ary tree, and the transformations that need no text.

mod binarize;
mod dependency;
pub(crate) mod draft;
mod prune;

use std::iter;

use serde::{Deserialize, Serialize};

pub use dependency::Dependency;

/// What a node is to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The node has no parent.
    Root,
    /// The central child, or one of several equal ones.
    Nucleus,
    /// A child that supports the nucleus beside it.
    Satellite,
}

/// A node of a [`Tree`], over units `start..end`, counted from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    /// The first unit.
    pub start: usize,
    /// One past the last unit.
    pub end: usize,
    /// The parent's index in [`Tree::nodes`].
    pub parent: Option<usize>,
    /// What the node is to its parent.
    pub role: Role,
    /// The relation, in lower case, of a satellite or of one of several nuclei.
    /// The root and a sole nucleus (`span` in treebank files) have none.
    pub relation: Option<String>,
    /// For an inner node that a parser built: the probability that its span, and the nuclearity
    /// and relation between its children, are all right.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<crate::Confidence>,
    /// The id that the node had in an rs3 or rs4 file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

/// An n-ary RST tree, stored flat so that depth is no limit.
///
/// The children of a node are either one nucleus with any number of satellites, or
/// several nuclei. A nucleus may be an only child, as in the top span of an rs3 file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    nodes: Vec<Node>,
    /// For each node, the index after its last descendant.
    subtree_ends: Vec<usize>,
}

impl Tree {
    fn from_preorder(nodes: Vec<Node>) -> Self {
        let mut subtree_ends: Vec<usize> = (1..=nodes.len()).collect();
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                subtree_ends[parent] = subtree_ends[parent].max(subtree_ends[index]);
            }
        }
        Self {
            nodes,
            subtree_ends,
        }
    }

    pub(crate) fn set_confidences(
        &mut self,
        confidence: impl Fn(&Node) -> Option<crate::Confidence>,
    ) {
        self.nodes
            .iter_mut()
            .for_each(|node| node.confidence = confidence(node));
    }

    /// All nodes in pre-order. The root is the first.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The number of leaves, which is at least 1.
    pub fn unit_count(&self) -> usize {
        self.nodes[0].end
    }

    /// Whether the node at this index is a unit. Panics if there is no such node.
    pub fn is_leaf(&self, node: usize) -> bool {
        self.subtree_ends[node] == node + 1
    }

    /// The indices of a node's children, left to right. Panics if there is no such node.
    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let end = self.subtree_ends[node];
        let inside = move |child: usize| (child < end).then_some(child);
        iter::successors(inside(node + 1), move |&child| {
            inside(self.subtree_ends[child])
        })
    }

    /// For each node, its first nucleus. A leaf has none.
    pub(crate) fn first_nuclei(&self) -> Vec<Option<usize>> {
        let is_nucleus = |&child: &usize| self.nodes[child].role == Role::Nucleus;
        (0..self.nodes.len())
            .map(|node| self.children(node).find(is_nucleus))
            .collect()
    }

    /// Whether the node's children are several nuclei.
    pub(crate) fn is_multinuclear(&self, node: usize) -> bool {
        !self.is_leaf(node) && self.nodes[node + 1].is_joint_nucleus()
    }

    /// For each node, the number of its ancestors.
    pub(crate) fn depths(&self) -> Vec<usize> {
        let mut depths = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            depths.push(node.parent.map_or(0, |parent| depths[parent] + 1));
        }
        depths
    }

    pub(crate) fn relations_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.nodes
            .iter_mut()
            .filter_map(|node| node.relation.as_mut())
    }
}

impl Node {
    /// Whether this is one of the several nuclei of a multinuclear relation.
    pub fn is_joint_nucleus(&self) -> bool {
        self.role == Role::Nucleus && self.relation.is_some()
    }
}

/// A relation's name as it is stored: in lower case, on one line, and none for `span`.
pub(crate) fn relation_name(written: &str) -> Option<String> {
    if written == "span" {
        return None;
    }
    let name = crate::text::one_line(written).to_lowercase();
    (!name.is_empty() && name != "span").then_some(name)
}
