//! Removing leaves, and the nodes that are left with one child.

use super::{Node, Role, Tree};

impl Tree {
    /// The same tree without one-child nodes and file ids. Two files hold the same
    /// analysis exactly when their simplified trees are equal.
    pub fn simplified(&self) -> Self {
        self.retain_units(&(0..=self.unit_count()).collect::<Vec<_>>())
    }

    /// Keeps unit `i` if `kept_before[i] < kept_before[i + 1]`; at least one must be kept.
    pub(crate) fn retain_units(&self, kept_before: &[usize]) -> Self {
        let span = |node: usize| {
            let node = &self.nodes[node];
            (kept_before[node.start], kept_before[node.end])
        };
        let survives = |&node: &usize| span(node).0 < span(node).1;
        let nuclei = self.first_nuclei();
        let mut nodes = Vec::with_capacity(self.nodes.len());
        let mut pending = vec![(0, None, Role::Root, None)];
        let mut children = Vec::new();
        while let Some((old, parent, role, relation)) = pending.pop() {
            children.clear();
            children.extend(self.children(old).filter(survives));
            if let [only] = children[..] {
                pending.push((only, parent, role, relation));
                continue;
            }
            // Where the nucleus is gone, the satellite that binarisation joins to it
            // first stands in, so pruning and binarising agree in either order.
            let stand_in = nuclei[old]
                .filter(|nucleus| !self.is_multinuclear(old) && !survives(nucleus))
                .and_then(|nucleus| {
                    let on_left = children.iter().rfind(|&&child| child < nucleus);
                    on_left.or(children.first()).copied()
                });
            let parent_of_children = Some(nodes.len());
            pending.extend(children.iter().rev().map(|&child| {
                let Node { role, relation, .. } = &self.nodes[child];
                if stand_in == Some(child) {
                    (child, parent_of_children, Role::Nucleus, None)
                } else {
                    (child, parent_of_children, *role, relation.clone())
                }
            }));
            let (start, end) = span(old);
            nodes.push(Node {
                start,
                end,
                parent,
                role,
                relation,
                confidence: self.nodes[old].confidence,
                id: None,
            });
        }
        Self::from_preorder(nodes)
    }
}
