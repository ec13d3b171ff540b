use std::cmp::Reverse;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Cause, Error};

/// Which children of a binary node are nuclei.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Nuclearity {
    /// The right child is a satellite of the left.
    NS,
    /// The left child is a satellite of the right.
    SN,
    /// Both children are nuclei.
    NN,
}

impl fmt::Display for Nuclearity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// An inner node of a binary tree, over units `start..mid` and `mid..end`, counted from 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Split {
    /// The first unit of the left child.
    pub start: usize,
    /// The first unit of the right child.
    pub mid: usize,
    /// One past the last unit of the right child.
    pub end: usize,
    /// Which children are nuclei.
    pub nuclearity: Nuclearity,
    /// The relation between the children.
    pub relation: String,
}

/// A binary tree without its text: what parsers predict and Parseval compares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BinaryTree {
    splits: Vec<Split>,
}

impl BinaryTree {
    /// Builds the tree from its `unit_count - 1` inner nodes, given in any order.
    ///
    /// # Errors
    /// If there is no unit, or the splits are not those of exactly one tree over all units.
    pub fn from_splits(unit_count: usize, splits: Vec<Split>) -> Result<Self, Error> {
        if unit_count == 0 {
            return Err(Cause::NoUnits.into());
        }
        if splits.len() != unit_count - 1 {
            let (needed, given) = (unit_count - 1, splits.len());
            let message = format!("{unit_count} units need {needed} splits, not {given}");
            return Err(Cause::NotBinary(message).into());
        }
        let tree = Self::from_valid_splits(splits);
        let mut splits = tree.splits.iter();
        let mut pending = vec![(0, unit_count)];
        while let Some((start, end)) = pending.pop() {
            if end - start == 1 {
                continue;
            }
            let divides = |split: &&Split| {
                (split.start, split.end) == (start, end) && start < split.mid && split.mid < end
            };
            let Some(split) = splits.next().filter(divides) else {
                let message = format!("no split divides the span {start}..{end}");
                return Err(Cause::NotBinary(message).into());
            };
            pending.extend([(split.mid, end), (start, split.mid)]);
        }
        Ok(tree)
    }

    pub(crate) fn from_valid_splits(mut splits: Vec<Split>) -> Self {
        splits.sort_unstable_by_key(|split| (split.start, Reverse(split.end)));
        Self { splits }
    }

    /// The inner nodes in pre-order: each before its children, left before right.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    /// The number of leaves, which is at least 1.
    pub fn unit_count(&self) -> usize {
        self.splits.len() + 1
    }
}
