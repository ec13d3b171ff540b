//! Between n-ary and binary trees.

use super::{Node, Role, Tree};
use crate::{BinaryTree, Nuclearity, Split};

impl Tree {
    /// The binary tree by the usual convention: several nuclei branch to the right, and a
    /// nucleus takes its left satellites and then its right ones, the nearest first.
    pub fn to_binary(&self) -> BinaryTree {
        let mut splits = Vec::with_capacity(self.unit_count() - 1);
        let mut add = |start, mid, end, nuclearity, holder: &Node| {
            let relation = holder.relation.clone().unwrap_or_default();
            splits.push(Split {
                start,
                mid,
                end,
                nuclearity,
                relation,
            });
        };
        for (index, nucleus) in self.first_nuclei().into_iter().enumerate() {
            let Some(nucleus) = nucleus else { continue };
            let (parent, nucleus) = (&self.nodes[index], &self.nodes[nucleus]);
            for child in self.children(index).map(|child| &self.nodes[child]) {
                match child.role {
                    Role::Satellite if child.start < nucleus.start => {
                        add(child.start, child.end, nucleus.end, Nuclearity::SN, child);
                    }
                    Role::Satellite => {
                        add(parent.start, child.start, child.end, Nuclearity::NS, child);
                    }
                    _ if child.is_joint_nucleus() && child.end < parent.end => {
                        add(child.start, child.end, parent.end, Nuclearity::NN, child);
                    }
                    _ => {}
                }
            }
        }
        BinaryTree::from_valid_splits(splits)
    }

    pub(crate) fn from_binary(tree: &BinaryTree) -> Self {
        let node = |start, end, parent, role, relation: Option<&String>| {
            let relation = relation.cloned();
            Node {
                start,
                end,
                parent,
                role,
                relation,
                confidence: None,
                id: None,
            }
        };
        let mut nodes = Vec::with_capacity(2 * tree.unit_count() - 1);
        let mut splits = tree.splits().iter();
        let mut pending = vec![node(0, tree.unit_count(), None, Role::Root, None)];
        while let Some(next) = pending.pop() {
            if next.end - next.start > 1
                && let Some(split) = splits.next()
            {
                let satellite = (Role::Satellite, Some(&split.relation));
                let joint = (Role::Nucleus, Some(&split.relation));
                let (left, right) = match split.nuclearity {
                    Nuclearity::NS => ((Role::Nucleus, None), satellite),
                    Nuclearity::SN => (satellite, (Role::Nucleus, None)),
                    Nuclearity::NN => (joint, joint),
                };
                let parent = Some(nodes.len());
                pending.push(node(split.mid, split.end, parent, right.0, right.1));
                pending.push(node(split.start, split.mid, parent, left.0, left.1));
            }
            nodes.push(next);
        }
        Self::from_preorder(nodes)
    }
}
