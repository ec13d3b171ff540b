//! Building a tree over units, given their tokens' vectors.
//!
//! A decoder sees a batch of documents as one row of units, so that one tensor operation serves
//! the decisions of all of them.

mod biaffine;
mod contextual;
mod labels;
mod minimum_risk;
mod shift_reduce;
mod top_down;

use std::ops::Range;

use rst_tree::Unit;
use serde::{Deserialize, Serialize};
use tensor_core::{Params, Pass, RowMix, Tensor};

use crate::text::Input;
pub(crate) use contextual::NAME as CONTEXTUAL;
pub(crate) use labels::Label;
use tensor_core::Result;
use top_down::TopDown;

/// Decisions scored at once, which bounds memory on long documents.
const DECISIONS_AT_ONCE: usize = 1024;

/// A way to build the tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DecoderKind {
    /// Top-down over units that a BiLSTM has set in their context; the most accurate.
    #[default]
    Contextual,
    /// Top-down with biaffine scores, as published by Maekawa et al. after Kobayashi et al. (2022).
    TopDown,
    /// Shift-reduce, as published by the same.
    ShiftReduce,
}

/// The sizes that a decoder is built with.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub token_width: usize,
    pub width: usize,
    pub relations: usize,
    pub members: usize,
    pub lstm_layers: usize,
    pub dropout: f32,
}

impl DecoderKind {
    pub(crate) fn build(self, params: &Params, shape: Shape) -> Result<Box<dyn Decoder>> {
        Ok(match self {
            Self::Contextual => {
                let member = |index| contextual::Contextual::new(params, shape, index);
                Box::new(TopDown(
                    (0..shape.members).map(member).collect::<Result<_>>()?,
                ))
            }
            Self::TopDown => Box::new(TopDown(vec![biaffine::BiaffineScorer::new(params, shape)?])),
            Self::ShiftReduce => Box::new(shift_reduce::ShiftReduce::new(params, shape)?),
        })
    }
}

pub(crate) trait Decoder: Send + Sync {
    /// The loss on one document, whose tree has the inner nodes `gold`, in pre-order; at least one.
    fn loss(
        &self,
        vectors: &Tensor,
        units: &Units,
        gold: &[Node],
        pass: &mut Pass,
    ) -> Result<Tensor>;

    /// The inner nodes of every document's tree, in any order. It takes `vectors` so as to free them early.
    fn decode(&self, vectors: Tensor, units: &Units) -> Result<Vec<Node>>;
}

/// The units `start..end`, divided at `mid`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cut {
    pub start: usize,
    pub mid: usize,
    pub end: usize,
}

impl Cut {
    fn halves(self) -> [Range<usize>; 2] {
        [self.start..self.mid, self.mid..self.end]
    }
}

/// An inner node of a tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub cut: Cut,
    pub label: Label,
    /// How likely the decoder finds it.
    pub probability: f32,
}

/// The units of a batch, document after document.
#[derive(Default)]
pub(crate) struct Units {
    /// Each unit's rows among the batch's token vectors; never empty.
    tokens: Vec<Range<usize>>,
    /// What each unit starts: only itself (0), a sentence (1), or a paragraph too (2).
    levels: Vec<usize>,
    /// The [fixed parts](crate::fixed::Constraints::depths) that hold the boundary before each unit.
    depths: Vec<usize>,
    /// Each document's units; never empty.
    pub documents: Vec<Range<usize>>,
    token_count: usize,
}

impl Units {
    pub(crate) fn push_document(&mut self, input: &Input, units: &[Unit]) {
        let tokens = &input.tokens;
        self.depths.extend(input.constraints.depths(units));
        self.documents
            .push(self.tokens.len()..self.tokens.len() + units.len());
        for unit in units {
            let rows = tokens.covering(&unit.bytes);
            self.tokens
                .push(self.token_count + rows.start..self.token_count + rows.end);
            self.levels.push(if unit.starts_paragraph {
                2
            } else {
                usize::from(unit.starts_sentence)
            });
        }
        self.token_count += tokens.ids.len();
    }

    /// Rules out the cuts that would divide a fixed part. Those of one span lie together.
    fn keep_fixed_parts(&self, cuts: &[Cut], mut scores: &mut [f32]) {
        for cuts in cuts.chunk_by(|a, b| (a.start, a.end) == (b.start, b.end)) {
            let least = cuts.iter().map(|cut| self.depths[cut.mid]).min();
            for (cut, score) in cuts
                .iter()
                .zip(scores.split_off_mut(..cuts.len()).unwrap_or_default())
            {
                if Some(self.depths[cut.mid]) > least {
                    *score = f32::NEG_INFINITY;
                }
            }
        }
    }

    /// Appends a span as the published parsers see it: the mean of its first and last token.
    fn push_span(&self, mix: &mut RowMix, span: &Range<usize>) {
        mix.push([
            (self.tokens[span.start].start, 0.5),
            (self.tokens[span.end - 1].end - 1, 0.5),
        ]);
    }
}

/// The mean of one or more tensors.
fn mean(mut tensors: impl ExactSizeIterator<Item = Result<Tensor>>) -> Result<Tensor> {
    let count = tensors.len() as f64;
    let first = tensors
        .next()
        .ok_or_else(|| tensor_core::Error::Unsupported("a decoder needs a member".into()))?;
    let mut sum = first?;
    for tensor in tensors {
        sum = (sum + tensor?)?;
    }
    Ok((sum / count)?)
}

fn softmax(scores: &[f32]) -> Vec<f32> {
    let highest = scores[best(scores)];
    let raised: Vec<f32> = scores.iter().map(|score| (score - highest).exp()).collect();
    let total: f32 = raised.iter().sum();
    raised.into_iter().map(|value| value / total).collect()
}

/// The position of the highest score; the first on a tie.
fn best(scores: &[f32]) -> usize {
    (1..scores.len()).fold(0, |best, index| {
        if scores[index] > scores[best] {
            index
        } else {
            best
        }
    })
}
