//! The published shift-reduce parser (the paper's equation 1).

use std::ops::Range;

use tensor_core::ops::{Choice, cross_entropy};
use tensor_core::{Backend, Linear, Params, Pass, RowMix, Tensor};

use super::labels::{LabelScores, NUCLEARITIES, label_in_chunks};
use super::{Cut, Decoder, Node, Shape, Units, best};
use tensor_core::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Action {
    Shift,
    Reduce,
}

const ACTIONS: [Action; 2] = [Action::Shift, Action::Reduce];

/// The top two spans of the stack and the next unit; each may be absent.
type View = [Option<Range<usize>>; 3];

struct State {
    stack: Vec<Range<usize>>,
    queue: Range<usize>,
}

impl State {
    fn new(units: Range<usize>) -> Self {
        Self {
            stack: Vec::new(),
            queue: units,
        }
    }

    fn view(&self) -> View {
        let mut spans = self.stack.iter().rev().cloned();
        [
            spans.next(),
            spans.next(),
            self.queue.clone().next().map(|unit| unit..unit + 1),
        ]
    }

    /// The cut that reducing would make, if the stack allows it.
    fn reducible(&self) -> Option<Cut> {
        self.stack.last_chunk().map(|[left, right]| Cut {
            start: left.start,
            mid: right.start,
            end: right.end,
        })
    }

    /// The action that a fixed part calls for, if one ends with the top span or starts with it.
    fn forced(&self, depths: &[usize]) -> Option<Action> {
        let cut = self.reducible().filter(|_| !self.queue.is_empty())?;
        match depths[cut.mid].cmp(&depths[cut.end]) {
            std::cmp::Ordering::Greater => Some(Action::Reduce),
            std::cmp::Ordering::Less => Some(Action::Shift),
            std::cmp::Ordering::Equal => None,
        }
    }

    fn is_finished(&self) -> bool {
        self.queue.is_empty() && self.stack.len() < 2
    }

    /// Takes `wanted`, or the other action if that is not legal. Returns the cut, after a reduction.
    fn apply(&mut self, wanted: Action) -> Option<Cut> {
        let cut = self
            .reducible()
            .filter(|_| wanted == Action::Reduce || self.queue.is_empty());
        match cut {
            Some(cut) => {
                self.stack.truncate(self.stack.len() - 2);
                self.stack.push(cut.start..cut.end);
            }
            None => self
                .stack
                .extend(self.queue.next().map(|unit| unit..unit + 1)),
        }
        cut
    }
}

/// The actions that build the tree with the cuts `gold`, each with the state that it is taken in.
fn oracle(gold: &[Cut]) -> Vec<(View, Action)> {
    let mut by_mid = vec![None; gold.len() + 1];
    gold.iter().for_each(|&cut| by_mid[cut.mid] = Some(cut));
    let (mut state, mut steps) = (State::new(0..gold.len() + 1), Vec::new());
    while !state.is_finished() {
        let is_gold = state
            .reducible()
            .is_some_and(|cut| by_mid[cut.mid] == Some(cut));
        let action = if is_gold {
            Action::Reduce
        } else {
            Action::Shift
        };
        steps.push((state.view(), action));
        state.apply(action);
    }
    steps
}

struct FeedForward {
    hidden: Linear,
    output: Linear,
}

pub(super) struct ShiftReduce {
    action: FeedForward,
    nuclearity: FeedForward,
    relation: FeedForward,
    dropout: f32,
    backend: Backend,
}

impl ShiftReduce {
    pub(super) fn new(params: &Params, shape: Shape) -> Result<Self> {
        let network = |name: &str, classes| -> Result<FeedForward> {
            Ok(FeedForward {
                hidden: Linear::new(
                    params,
                    &format!("shift_reduce.{name}.hidden"),
                    3 * shape.token_width,
                    shape.width,
                )?,
                output: Linear::new(
                    params,
                    &format!("shift_reduce.{name}.output"),
                    shape.width,
                    classes,
                )?,
            })
        };
        Ok(Self {
            action: network("action", ACTIONS.len())?,
            nuclearity: network("nuclearity", NUCLEARITIES.len())?,
            relation: network("relation", shape.relations)?,
            dropout: shape.dropout,
            backend: params.backend().clone(),
        })
    }

    /// A row for each view: its three spans side by side, with zeros for an absent one.
    fn features(&self, vectors: &Tensor, units: &Units, views: &[View]) -> Result<Tensor> {
        let mut mix = RowMix::default();
        for span in views.iter().flatten() {
            match span {
                Some(span) => units.push_span(&mut mix, span),
                None => mix.push([]),
            }
        }
        Ok(self
            .backend
            .mix_rows(vectors, mix)?
            .reshape((views.len(), ()))?)
    }

    fn scores(&self, network: &FeedForward, features: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        let hidden = network.hidden.forward_gelu(features, pass)?;
        let hidden = self.backend.dropout(&hidden, pass.dropout(self.dropout))?;
        network.output.forward(&hidden, pass)
    }

    /// Scores the labels in the state in which each of `cuts` is reduced. They do not steer the
    /// actions, so they can be scored together afterwards.
    fn label_scores(
        &self,
        vectors: &Tensor,
        units: &Units,
        cuts: &[Cut],
        pass: &mut Pass,
    ) -> Result<LabelScores> {
        let view = |cut: &Cut| {
            let document = &units.documents[units
                .documents
                .partition_point(|document| document.end <= cut.start)];
            State {
                stack: cut.halves().into(),
                queue: cut.end..document.end,
            }
            .view()
        };
        let features = self.features(vectors, units, &cuts.iter().map(view).collect::<Vec<_>>())?;
        Ok(LabelScores::Separate {
            nuclearity: self.scores(&self.nuclearity, &features, pass)?,
            relation: self.scores(&self.relation, &features, pass)?,
        })
    }
}

impl Decoder for ShiftReduce {
    fn loss(
        &self,
        vectors: &Tensor,
        units: &Units,
        gold: &[Node],
        pass: &mut Pass,
    ) -> Result<Tensor> {
        let cuts: Vec<Cut> = gold.iter().map(|node| node.cut).collect();
        let (views, actions): (Vec<View>, Vec<Action>) = oracle(&cuts).into_iter().unzip();
        let scores = self.scores(&self.action, &self.features(vectors, units, &views)?, pass)?;
        let choices = Choice::by_row(
            ACTIONS.len(),
            actions.into_iter().map(|action| action as usize),
        );
        Ok((cross_entropy(&scores, &choices)?
            + self.label_scores(vectors, units, &cuts, pass)?.loss(gold)?)?)
    }

    fn decode(&self, vectors: Tensor, units: &Units) -> Result<Vec<Node>> {
        let (vectors, pass) = (&vectors, &mut Pass::inference());
        let mut states: Vec<State> = units.documents.iter().cloned().map(State::new).collect();
        let mut cuts = Vec::new();
        while !states.is_empty() {
            let views: Vec<View> = states.iter().map(State::view).collect();
            let scores = self
                .scores(&self.action, &self.features(vectors, units, &views)?, pass)?
                .to_vec2()?;
            cuts.extend(states.iter_mut().zip(scores).filter_map(|(state, scores)| {
                state.apply(
                    state
                        .forced(&units.depths)
                        .unwrap_or(ACTIONS[best(&scores)]),
                )
            }));
            states.retain(|state| !state.is_finished());
        }
        label_in_chunks(&cuts, |cuts| self.label_scores(vectors, units, cuts, pass))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decoder::top_down::tests::random_trees;

    #[test]
    fn replaying_the_oracle_gives_back_any_tree() {
        for gold in random_trees() {
            let (mut state, steps) = (State::new(0..gold.len() + 1), oracle(&gold));
            assert_eq!(steps.len(), 2 * gold.len() + 1);
            let mut cuts: Vec<Cut> = steps
                .into_iter()
                .filter_map(|(_, action)| state.apply(action))
                .collect();
            cuts.sort();
            assert!(state.is_finished());
            assert_eq!(cuts, gold);
        }
    }
}
