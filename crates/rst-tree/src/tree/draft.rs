//! Turns the nodes that a file lists into a valid [`Tree`].
//!
//! Every reader ends here, so each fault is caught, and each irregularity mended, the same
//! way in every format.

use std::mem;

use super::{Node, Role, Tree};
use crate::document::excerpt;
use crate::error::Fault;
use crate::notice::Findings;
use crate::{Cause, Irregularity};

/// The relation between trees that a file leaves unconnected.
pub const FOREST_RELATION: &str = "virtual-root";

/// The longest relation name or id. One name can be copied to any number of nodes, so without a
/// limit memory would be quadratic in a file's size.
const MAX_NAME_BYTES: usize = 250;

/// A node as a file gives it. Each unit must be the `unit` of one node, which has no children.
pub struct DraftNode {
    pub parent: Option<usize>,
    pub unit: Option<usize>,
    pub role: Role,
    pub relation: Option<String>,
    pub id: Option<String>,
    /// Where the file defines the node, for messages.
    pub offset: usize,
}

impl DraftNode {
    /// A sole nucleus that is attached to nothing yet.
    pub fn new(unit: Option<usize>, offset: usize) -> Self {
        Self {
            parent: None,
            unit,
            role: Role::Nucleus,
            relation: None,
            id: None,
            offset,
        }
    }

    fn check_names(&self) -> Result<(), Fault> {
        let mut names = self.relation.iter().chain(&self.id);
        let Some(name) = names.find(|name| name.len() > MAX_NAME_BYTES) else {
            return Ok(());
        };
        let start = excerpt(name);
        let message = format!("the name that begins {start:?} is over {MAX_NAME_BYTES} bytes long");
        Err(Fault::syntax(self.offset, message))
    }
}

/// The tree, and for each drafted node its index in the tree unless it was left out.
pub fn assemble(
    nodes: Vec<DraftNode>,
    forest_relation: &str,
    findings: &mut Findings,
) -> Result<(Tree, Vec<Option<usize>>), Fault> {
    nodes.iter().try_for_each(DraftNode::check_names)?;
    let mut assembly = Assembly {
        children: vec![Vec::new(); nodes.len()],
        spans: vec![(usize::MAX, 0); nodes.len()],
        nodes,
        forest_relation,
        findings,
    };
    let roots = assembly.link()?;
    let root = assembly.join(roots)?;
    for node in assembly.top_down(vec![root]).into_iter().rev() {
        assembly.settle(node)?;
    }
    Ok(assembly.into_tree(root))
}

struct Assembly<'a> {
    nodes: Vec<DraftNode>,
    children: Vec<Vec<usize>>,
    /// The first unit under each node and one past the last. Empty nodes end at 0.
    spans: Vec<(usize, usize)>,
    forest_relation: &'a str,
    findings: &'a mut Findings,
}

impl Assembly<'_> {
    fn note(&mut self, irregularity: Irregularity, node: usize) {
        self.findings.add(irregularity, self.nodes[node].offset);
    }

    fn top_down(&self, mut order: Vec<usize>) -> Vec<usize> {
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            order.extend(&self.children[node]);
            next += 1;
        }
        order
    }

    /// Fills in children and spans, drops nodes with no unit, and returns the roots.
    fn link(&mut self) -> Result<Vec<usize>, Fault> {
        let mut roots = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            node.parent
                .map_or(&mut roots, |parent| &mut self.children[parent])
                .push(index);
        }
        let order = self.top_down(roots.clone());
        if order.len() < self.nodes.len() {
            return Err(Cause::Cycle.at(self.nodes[self.node_on_cycle(&order)].offset));
        }
        for node in order.into_iter().rev() {
            self.children[node].retain(|&child| self.spans[child].1 > 0);
            self.measure(node);
            if self.spans[node].1 == 0 {
                self.note(Irregularity::EmptyGroup, node);
            }
        }
        roots.retain(|&root| self.spans[root].1 > 0);
        Ok(roots)
    }

    fn node_on_cycle(&self, reached: &[usize]) -> usize {
        let mut seen = vec![false; self.nodes.len()];
        reached.iter().for_each(|&node| seen[node] = true);
        let mut node = seen.iter().position(|&seen| !seen).unwrap_or(0);
        while !mem::replace(&mut seen[node], true) {
            node = self.nodes[node].parent.unwrap_or(node);
        }
        node
    }

    fn measure(&mut self, node: usize) {
        let own = self.nodes[node]
            .unit
            .map_or((usize::MAX, 0), |unit| (unit, unit + 1));
        let spans = self.children[node].iter().map(|&child| self.spans[child]);
        self.spans[node] = spans.fold(own, |a, b| (a.0.min(b.0), a.1.max(b.1)));
    }

    /// Adds a sole nucleus over `children`, which must not be empty.
    fn add_group(&mut self, children: Vec<usize>) -> usize {
        let group = self.nodes.len();
        self.nodes
            .push(DraftNode::new(None, self.nodes[children[0]].offset));
        self.children.push(children);
        self.spans.push((0, 0));
        self.measure(group);
        group
    }

    /// Moves a node's content to a new only child, so that it can take more children.
    fn push_down(&mut self, node: usize) -> usize {
        let inner = self.add_group(vec![node]);
        self.children.swap(inner, node);
        self.children[node] = vec![inner];
        self.nodes[inner].unit = self.nodes[node].unit.take();
        inner
    }

    fn make_forest_nucleus(&mut self, node: usize) {
        self.nodes[node].role = Role::Nucleus;
        self.nodes[node].relation = Some(self.forest_relation.to_owned());
    }

    /// Makes one tree of a forest and returns its root.
    fn join(&mut self, mut roots: Vec<usize>) -> Result<usize, Fault> {
        roots.sort_unstable_by_key(|&root| self.spans[root]);
        let mut leaves = vec![0; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            if let Some(unit) = node.unit {
                leaves[unit] = index;
            }
        }
        let mut outer: Vec<usize> = Vec::new();
        for root in roots {
            let start = self.spans[root].0;
            if outer.last().is_some_and(|&last| start < self.spans[last].1) {
                self.note(Irregularity::EnclosedTree, root);
                let before = leaves[start - 1];
                let inner = self.push_down(before);
                self.children[before].push(root);
                self.make_forest_nucleus(inner);
                self.make_forest_nucleus(root);
            } else {
                outer.push(root);
            }
        }
        match outer[..] {
            [] => Err(Cause::NoUnits.at(0)),
            [root] => Ok(root),
            [first, ..] => {
                self.note(Irregularity::Forest, first);
                outer
                    .iter()
                    .for_each(|&root| self.make_forest_nucleus(root));
                Ok(self.add_group(outer))
            }
        }
    }

    /// Orders and checks the children of a node whose descendants are settled.
    fn settle(&mut self, node: usize) -> Result<(), Fault> {
        self.measure(node);
        let mut children = mem::take(&mut self.children[node]);
        children.sort_unstable_by_key(|&child| self.spans[child]);
        for pair in children.windows(2) {
            let (end, start) = (self.spans[pair[0]].1, self.spans[pair[1]].0);
            if end != start {
                let (before, after) = (end, start + 1);
                return Err(Cause::CrossingSpans { before, after }.at(self.nodes[pair[1]].offset));
            }
        }
        for child in children.iter().map(|&child| &self.nodes[child]) {
            if child.role == Role::Satellite && child.relation.is_none() {
                return Err(Cause::MissingRelation.at(child.offset));
            }
        }
        let is_nucleus = |&child: &usize| self.nodes[child].role != Role::Satellite;
        match (
            children.iter().position(is_nucleus),
            children.iter().rposition(is_nucleus),
        ) {
            (Some(first), Some(last)) if first == last => {
                let nucleus = &mut self.nodes[children[first]];
                nucleus.role = Role::Nucleus;
                if nucleus.relation.take().is_some() && children.len() == 1 {
                    self.note(Irregularity::OneChildGroup, node);
                }
            }
            (Some(first), Some(last)) => {
                let nuclei = self.settle_nuclei(&children[first..=last]);
                if last - first + 1 == children.len() {
                    children = nuclei;
                } else {
                    children.splice(first..=last, [self.add_group(nuclei)]);
                }
            }
            _ if children.is_empty() => {}
            _ => return Err(Cause::NoNucleus.at(self.nodes[node].offset)),
        }
        self.children[node] = children;
        Ok(())
    }

    /// Makes named nuclei of a run of siblings that begins and ends with a nucleus.
    fn settle_nuclei(&mut self, run: &[usize]) -> Vec<usize> {
        let mut nuclei = Vec::with_capacity(run.len());
        let mut rest = run;
        while let [nucleus, after @ ..] = rest {
            let is_satellite = |&&node: &&usize| self.nodes[node].role == Role::Satellite;
            let (satellites, others) =
                after.split_at(after.iter().take_while(is_satellite).count());
            if let [first, ..] = satellites {
                self.note(Irregularity::SatelliteBetweenNuclei, *first);
                self.push_down(*nucleus);
                self.children[*nucleus].extend(satellites);
                self.measure(*nucleus);
            }
            nuclei.push(*nucleus);
            rest = others;
        }
        let named = nuclei
            .iter()
            .find_map(|&node| self.nodes[node].relation.clone());
        let relation = named.unwrap_or_else(|| self.forest_relation.to_owned());
        for &nucleus in &nuclei {
            self.nodes[nucleus].role = Role::Nucleus;
            match &self.nodes[nucleus].relation {
                Some(own) if *own == relation => {}
                Some(_) => self.note(Irregularity::MixedRelations, nucleus),
                None => {
                    self.note(Irregularity::UnnamedNucleus, nucleus);
                    self.nodes[nucleus].relation = Some(relation.clone());
                }
            }
        }
        nuclei
    }

    fn into_tree(mut self, root: usize) -> (Tree, Vec<Option<usize>>) {
        self.nodes[root].role = Role::Root;
        self.nodes[root].relation = None;
        let mut nodes = Vec::with_capacity(self.nodes.len());
        let mut positions = vec![None; self.nodes.len()];
        let mut pending = vec![(root, None)];
        while let Some((index, parent)) = pending.pop() {
            let position = Some(nodes.len());
            positions[index] = position;
            pending.extend(
                self.children[index]
                    .iter()
                    .rev()
                    .map(|&child| (child, position)),
            );
            let (start, end) = self.spans[index];
            let DraftNode {
                role, relation, id, ..
            } = &mut self.nodes[index];
            let (role, relation, id) = (*role, relation.take(), id.take());
            nodes.push(Node {
                confidence: None,
                start,
                end,
                parent,
                role,
                relation,
                id,
            });
        }
        (Tree::from_preorder(nodes), positions)
    }
}
