//! Decoding the tree with the most nodes expected to be right, rather than cutting greedily.
//!
//! The scorer's probabilities define a distribution over trees. Its mass is followed down from the
//! root through every likely cut, which gives each span and label the probability of being in the
//! tree. The best tree among those cuts is then built from the leaves up.

use std::collections::BTreeMap;
use std::ops::Range;

use super::labels::LabelScores;
use super::top_down::{CUTS_CONSIDERED, cuts_of};
use super::{Cut, DECISIONS_AT_ONCE, Label, Node, best, softmax};
use tensor_core::Result;

/// A cut is followed if at least this much of the probability goes through it.
const LEAST_MASS: f32 = 0.02;
/// What a right span is worth even with a wrong label; the right label adds 1.
const SPAN_GAIN: f32 = 0.3;

/// A span as its length and start, so that in a map each comes after those within it.
type Key = (usize, usize);

fn key(span: &Range<usize>) -> Key {
    (span.len(), span.start)
}

/// A way to cut and label a span, and its expected worth.
#[derive(Clone, Copy)]
struct Edge {
    node: Node,
    gain: f32,
}

pub(super) fn decode(
    documents: &[Range<usize>],
    score_cuts: impl Fn(&[Cut]) -> Result<Vec<f32>>,
    score_labels: impl Fn(&[Cut]) -> Result<LabelScores>,
) -> Result<Vec<Node>> {
    let mut open: BTreeMap<Key, f32> = documents
        .iter()
        .filter(|span| span.len() > 1)
        .map(|span| (key(span), 1.0))
        .collect();
    let mut followed: Vec<(Cut, f32)> = Vec::new();
    while !open.is_empty() {
        let spans = take_longest(&mut open);
        let candidates: Vec<Cut> = spans
            .iter()
            .flat_map(|(span, _)| cuts_of(span).take(CUTS_CONSIDERED))
            .collect();
        let scores = score_cuts(&candidates)?;
        let per_span = candidates.len() / spans.len();
        for ((candidates, scores), &(_, mass)) in candidates
            .chunks(per_span)
            .zip(scores.chunks(per_span))
            .zip(&spans)
        {
            for (cut, mass) in likely_cuts(candidates, scores, mass) {
                for half in cut.halves().iter().filter(|half| half.len() > 1) {
                    *open.entry(key(half)).or_default() += mass;
                }
                followed.push((cut, mass));
            }
        }
    }
    // Labels do not steer the mass, so they are scored afterwards, many at once.
    let (mut edges, mut rest) = (Vec::new(), &followed[..]);
    let same_span = |a: &Cut, b: &Cut| (a.start, a.end) == (b.start, b.end);
    while !rest.is_empty() {
        let ends_span = |&count: &usize| !same_span(&rest[count - 1].0, &rest[count].0);
        let count = (DECISIONS_AT_ONCE..rest.len())
            .find(ends_span)
            .unwrap_or(rest.len());
        let cuts: Vec<Cut> = rest[..count].iter().map(|&(cut, _)| cut).collect();
        let labels = score_labels(&cuts)?.probabilities()?;
        let weighed: Vec<_> = rest
            .iter()
            .zip(labels)
            .map(|(&(cut, mass), labels)| (cut, mass, labels))
            .collect();
        edges.extend(
            weighed
                .chunk_by(|a, b| same_span(&a.0, &b.0))
                .flat_map(span_edges),
        );
        rest = &rest[count..];
    }
    Ok(best_trees(documents, edges))
}

/// Some spans of the greatest length. No open span can add to their mass.
fn take_longest(open: &mut BTreeMap<Key, f32>) -> Vec<(Range<usize>, f32)> {
    let mut spans: Vec<(Range<usize>, f32)> = Vec::new();
    while let Some(entry) = open.last_entry() {
        let &(length, start) = entry.key();
        if spans.first().is_some_and(|(first, _)| {
            first.len() != length || spans.len() * length > DECISIONS_AT_ONCE
        }) {
            break;
        }
        spans.push((start..start + length, entry.remove()));
    }
    spans
}

/// Shares a span's mass among the cuts that are worth following, of which the best is always one.
fn likely_cuts(cuts: &[Cut], scores: &[f32], mass: f32) -> impl Iterator<Item = (Cut, f32)> {
    let (first, probabilities) = (best(scores), softmax(scores));
    // Alternatives in a span longer than any in training would be guesses, and costly ones.
    let is_ordinary = cuts.len() < CUTS_CONSIDERED;
    let likely = (0..cuts.len()).filter(|&index| {
        index == first || is_ordinary && mass * probabilities[index] >= LEAST_MASS
    });
    let likely: Vec<(Cut, f32)> = likely
        .map(|index| (cuts[index], probabilities[index]))
        .collect();
    let total: f32 = likely.iter().map(|(_, probability)| probability).sum();
    likely
        .into_iter()
        .map(move |(cut, probability)| (cut, mass * probability / total))
}

/// The edges of one span, from each of its cuts with its mass and its labels' probabilities.
fn span_edges(cuts: &[(Cut, f32, Vec<f32>)]) -> impl Iterator<Item = Edge> {
    cuts.iter().map(|(cut, _, labels)| {
        let class = best(labels);
        // Parseval asks for the span and its label, wherever the gold tree cuts it.
        let probability: f32 = cuts
            .iter()
            .map(|(_, mass, labels)| mass * labels[class])
            .sum();
        let gain = probability + SPAN_GAIN * cuts.iter().map(|(_, mass, _)| mass).sum::<f32>();
        Edge {
            node: Node {
                cut: *cut,
                label: Label::from_class(class),
                probability,
            },
            gain,
        }
    })
}

/// `edges` come from long spans to short.
fn best_trees(documents: &[Range<usize>], edges: Vec<Edge>) -> Vec<Node> {
    // Sums run over whole books, in which f32 would round a node's gain away.
    let mut winners: BTreeMap<Key, (f64, Node)> = BTreeMap::new();
    for Edge { node, gain } in edges.into_iter().rev() {
        let below: f64 = node
            .cut
            .halves()
            .iter()
            .filter_map(|half| winners.get(&key(half)))
            .map(|(total, _)| total)
            .sum();
        let candidate = (below + f64::from(gain), node);
        let winner = winners
            .entry(key(&(node.cut.start..node.cut.end)))
            .or_insert(candidate);
        if candidate.0 > winner.0 {
            *winner = candidate;
        }
    }
    let (mut open, mut nodes) = (documents.to_vec(), Vec::new());
    while let Some(span) = open.pop() {
        if let Some(&(_, node)) = winners.get(&key(&span)) {
            open.extend(node.cut.halves());
            nodes.push(node);
        }
    }
    nodes
}

#[cfg(test)]
mod tests {
    use tensor_core::Tensor;

    use super::*;

    #[test]
    fn a_span_that_several_likely_trees_share_beats_the_greedy_cut() {
        // Greedy would cut 0..5 at 4. But cuts 1 and 2 together are likelier, and both lead to 2..5.
        let score = |cut: &Cut| match (cut.start, cut.mid, cut.end) {
            (0, 4, 5) => 0.1,
            (0, 1 | 2, 5) | (_, 1, _) => 0.0,
            (1, 2, 5) | (2, 3, 5) => 20.0,
            _ => -20.0,
        };
        let labels = |cuts: &[Cut]| {
            Ok(LabelScores::Joint(Tensor::new(
                vec![vec![9f32, 0.0, 0.0]; cuts.len()],
                &candle_core::Device::Cpu,
            )?))
        };
        let nodes = decode(
            &[0..5, 5..6],
            |cuts| Ok(cuts.iter().map(score).collect()),
            labels,
        )
        .unwrap();
        assert_eq!(nodes.len(), 4);
        assert!(nodes.iter().any(|node| node.cut
            == Cut {
                start: 2,
                mid: 3,
                end: 5
            }));
    }
}
