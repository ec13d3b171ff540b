//! The cheapest path through the candidate words, with ties broken as MeCab breaks them.

use std::ops::Range;

use super::connections::Connections;
use super::lexicon::Entry;

/// The index of the node that stands for the start of the text.
const START: usize = 0;
const NONE: usize = usize::MAX;
/// The context id of both ends of a text.
const BOUNDARY_ID: u16 = 0;

struct Node {
    bytes: Range<usize>,
    right_id: u16,
    path_cost: i64,
    previous: usize,
    /// The node that was added before this one and ends at the same byte.
    sibling: usize,
}

pub(super) struct Lattice<'a> {
    connections: &'a Connections,
    nodes: Vec<Node>,
    /// For each byte offset, the newest node that ends there.
    ending_at: Vec<usize>,
    /// The right id, path cost and index of the nodes that end at the current position, newest first.
    before: Vec<(u16, i64, usize)>,
}

impl<'a> Lattice<'a> {
    pub fn new(text_bytes: usize, connections: &'a Connections) -> Self {
        let mut nodes = Vec::with_capacity(3 * text_bytes + 1);
        nodes.push(Node {
            bytes: 0..0,
            right_id: BOUNDARY_ID,
            path_cost: 0,
            previous: NONE,
            sibling: NONE,
        });
        let mut ending_at = vec![NONE; text_bytes + 1];
        ending_at[0] = START;
        Self {
            connections,
            nodes,
            ending_at,
            before: Vec::with_capacity(64),
        }
    }

    pub fn is_reached(&self, position: usize) -> bool {
        self.ending_at[position] != NONE
    }

    /// Adds words that begin at `start` to the paths that end at `position`, before any spaces.
    pub fn extend(&mut self, position: usize, start: usize, candidates: &[(usize, &[Entry])]) {
        self.gather(position);
        // Of equally cheap nodes the newest wins, and in MeCab that is the first candidate.
        for &(length, entries) in candidates.iter().rev() {
            let end = start + length;
            for entry in entries.iter().rev() {
                let (cost, previous) = self.cheapest_before(entry.left_id);
                let sibling = std::mem::replace(&mut self.ending_at[end], self.nodes.len());
                let path_cost = cost + i64::from(entry.cost);
                self.nodes.push(Node {
                    bytes: start..end,
                    right_id: entry.right_id,
                    path_cost,
                    previous,
                    sibling,
                });
            }
        }
    }

    pub fn best_path(mut self) -> Vec<Range<usize>> {
        // Only spaces follow the last position that a word reaches.
        self.gather(
            self.ending_at
                .iter()
                .rposition(|&node| node != NONE)
                .unwrap_or(0),
        );
        let mut path = Vec::with_capacity(self.ending_at.len() / 4);
        let mut node = self.cheapest_before(BOUNDARY_ID).1;
        while node != START {
            path.push(self.nodes[node].bytes.clone());
            node = self.nodes[node].previous;
        }
        path.reverse();
        path
    }

    fn gather(&mut self, position: usize) {
        self.before.clear();
        let mut index = self.ending_at[position];
        while let Some(node) = self.nodes.get(index) {
            self.before.push((node.right_id, node.path_cost, index));
            index = node.sibling;
        }
    }

    fn cheapest_before(&self, left_id: u16) -> (i64, usize) {
        let connection = self.connections.costs_before(left_id);
        let mut best = (i64::MAX, START);
        for &(right_id, path_cost, index) in &self.before {
            let cost = path_cost + i64::from(connection(right_id));
            best = std::hint::select_unpredictable(cost < best.0, (cost, index), best);
        }
        best
    }
}
