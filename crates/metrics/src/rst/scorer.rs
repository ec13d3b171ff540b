//! Everything that one pair of documents contributes to a report.

use std::collections::BTreeMap;
use std::iter::Sum;

use rst_tree::{Document, LabelMap, Leaves};

use super::alignment::Alignment;
use super::parseval::{constituents, pair_up};
use crate::{Counts, Error, Parseval, Scheme, Segmentation};

/// The settings of a comparison. The default is Standard-Parseval over EDUs, relations as given.
#[derive(Clone, Debug, Default)]
pub struct Scorer {
    /// Which nodes are scored.
    pub scheme: Scheme,
    /// What the leaves are. Both trees take their sentences from the gold document.
    pub leaves: Leaves,
    /// The classes that replace relations on both sides.
    pub labels: Option<LabelMap>,
}

/// The counts of one pair of documents, or their sum over many.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TreeCounts {
    /// The pairs counted.
    pub documents: usize,
    /// The pairs whose units differ, which makes their scores end-to-end scores.
    pub resegmented: usize,
    /// The nodes that lie within one gold sentence.
    pub within_sentence: Parseval,
    /// All other nodes.
    pub between_sentences: Parseval,
    /// The starts of units.
    pub segmentation: Segmentation,
    /// For each relation, its nodes on either side and those that agree in span and relation.
    pub by_relation: BTreeMap<String, Counts>,
}

impl TreeCounts {
    /// The counts of all nodes.
    pub fn parseval(&self) -> Parseval {
        self.within_sentence + self.between_sentences
    }
}

impl<'a> Sum<&'a Self> for TreeCounts {
    fn sum<I: Iterator<Item = &'a Self>>(all: I) -> Self {
        let mut total = Self::default();
        for counts in all {
            total.documents += counts.documents;
            total.resegmented += counts.resegmented;
            total.within_sentence += counts.within_sentence;
            total.between_sentences += counts.between_sentences;
            total.segmentation += counts.segmentation;
            for (relation, &counts) in &counts.by_relation {
                *total.by_relation.entry(relation.clone()).or_default() += counts;
            }
        }
        total
    }
}

impl Scorer {
    /// The two documents as they are scored: with the chosen leaves and labels.
    ///
    /// # Errors
    /// If the texts differ in more than white space, or the label map lacks a relation.
    pub fn prepare(&self, gold: &Document, predicted: &Document) -> Result<[Document; 2], Error> {
        let alignment = Alignment::new(gold, predicted)?;
        let starts = sentence_starts(gold, &alignment);
        let starts_sentence =
            |unit: usize| starts.binary_search(&alignment.predicted[unit]).is_ok();
        let predicted = predicted.clone().with_sentence_starts(starts_sentence);
        let prepare = |document: Document| match &self.labels {
            Some(map) => map.apply(document.with_leaves(self.leaves)),
            None => Ok(document.with_leaves(self.leaves)),
        };
        Ok([prepare(gold.clone())?, prepare(predicted)?])
    }

    /// Compares two documents, however each is segmented. A node is its span of visible
    /// characters, which over the same units is ordinary Parseval.
    ///
    /// # Errors
    /// As for [`prepare`](Self::prepare).
    pub fn compare(&self, gold: &Document, predicted: &Document) -> Result<TreeCounts, Error> {
        let [gold, predicted] = self.prepare(gold, predicted)?;
        let alignment = Alignment::new(&gold, &predicted)?;
        let sentence_starts = sentence_starts(&gold, &alignment);
        let (gold, predicted) = (gold.binary_tree(), predicted.binary_tree());
        let gold = constituents(self.scheme, &gold, |unit| alignment.gold[unit]);
        let predicted = constituents(self.scheme, &predicted, |unit| alignment.predicted[unit]);

        let mut counts = TreeCounts {
            documents: 1,
            resegmented: usize::from(alignment.gold != alignment.predicted),
            segmentation: Segmentation::aligned(&alignment),
            ..TreeCounts::default()
        };
        for (gold, predicted) in pair_up(&gold, &predicted) {
            let Some((start, end)) = gold.or(predicted).map(|node| node.span) else {
                continue;
            };
            let node = Parseval::of_pair((gold, predicted));
            let next_sentence = sentence_starts.partition_point(|&it| it <= start);
            if sentence_starts
                .get(next_sentence)
                .is_some_and(|&it| it < end)
            {
                counts.between_sentences += node;
            } else {
                counts.within_sentence += node;
            }
            if let Some(gold) = gold {
                let row = counts
                    .by_relation
                    .entry(gold.relation.to_owned())
                    .or_default();
                row.gold += 1;
                row.correct += node.relation_matches;
            }
            if let Some(predicted) = predicted {
                counts
                    .by_relation
                    .entry(predicted.relation.to_owned())
                    .or_default()
                    .predicted += 1;
            }
        }
        Ok(counts)
    }

    /// One line that says how `total` was computed. Scores with equal signatures are comparable.
    pub fn signature(&self, total: &TreeCounts) -> String {
        format!(
            "parseval:{}|binary:right|average:micro|units:{}|segmentation:{}|labels:{}|docs:{}|version:{}",
            self.scheme.name(),
            self.leaves,
            if total.resegmented > 0 {
                "predicted"
            } else {
                "gold"
            },
            self.labels.as_ref().map_or("as-given", LabelMap::name),
            total.documents,
            env!("CARGO_PKG_VERSION"),
        )
    }
}

fn sentence_starts(gold: &Document, alignment: &Alignment) -> Vec<usize> {
    let units = gold.units().iter().zip(&alignment.gold);
    units
        .filter(|(unit, _)| unit.starts_sentence)
        .map(|(_, &start)| start)
        .collect()
}
