//! The dependency view of a tree.

use super::Tree;

/// How a unit attaches in the dependency tree of Li et al. (2014): a satellite depends on
/// its nucleus, and later nuclei on the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependency {
    /// The unit that this one depends on; none for the most central unit.
    pub head: Option<usize>,
    /// The highest node that this unit heads. It holds the role and the relation.
    pub node: usize,
    /// How many levels above the head's leaf the unit attaches.
    pub height: usize,
    /// The number of dependencies between this unit and the most central one.
    pub depth: usize,
}

impl Tree {
    /// One dependency for each unit, in text order.
    pub fn dependencies(&self) -> Vec<Dependency> {
        let nuclei = self.first_nuclei();
        let mut heads: Vec<usize> = self.nodes.iter().map(|node| node.start).collect();
        let mut heights = vec![0; self.nodes.len()];
        for (index, nucleus) in nuclei.iter().enumerate().rev() {
            if let Some(nucleus) = *nucleus {
                heads[index] = heads[nucleus];
                heights[index] = heights[nucleus] + 1;
            }
        }
        let root = Dependency {
            head: None,
            node: 0,
            height: 0,
            depth: 0,
        };
        let mut dependencies = vec![root; self.unit_count()];
        for (index, node) in self.nodes.iter().enumerate() {
            if let Some(parent) = node.parent
                && heads[parent] != heads[index]
            {
                dependencies[heads[index]] = Dependency {
                    head: Some(heads[parent]),
                    node: index,
                    height: heights[parent] - 1,
                    depth: dependencies[heads[parent]].depth + 1,
                };
            }
        }
        dependencies
    }
}
