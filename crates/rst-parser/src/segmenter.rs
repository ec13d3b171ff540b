//! Finding where units and sentences start, from the same token vectors that the parser reads.

use rst_tree::{Unit, is_blank};
use tensor_core::ops::{Choice, cross_entropy};
use tensor_core::{Backend, Linear, Params, Pass, RowMix, Tensor};

use crate::text::{Input, Known};
use tensor_core::Result;

const HIDDEN: usize = 96;

/// What starts at a token.
#[derive(Clone, Copy)]
enum Start {
    Nothing,
    Unit,
    Sentence,
}

/// The scores of each [`Start`] at one token.
pub(crate) type StartScores = [f32; 3];

/// A classifier of each token together with the one before it.
pub(crate) struct Segmenter {
    hidden: Linear,
    output: Linear,
    backend: Backend,
}

impl Segmenter {
    pub(crate) fn new(params: &Params, width: usize) -> Result<Self> {
        Ok(Self {
            hidden: Linear::new(params, "segmenter.hidden", width, 2 * HIDDEN)?,
            output: Linear::new(
                params,
                "segmenter.output",
                HIDDEN,
                size_of::<StartScores>() / size_of::<f32>(),
            )?,
            backend: params.backend().clone(),
        })
    }

    /// A row of scores for each token. A document's first token starts a unit whatever its row says.
    pub(crate) fn forward(&self, vectors: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        // Each token's share of its own row, and of the next token's.
        let shares = self.hidden.forward(vectors, pass)?.reshape(((), HIDDEN))?;
        let mut pairs = RowMix::default();
        for token in 0..vectors.dim(0)? {
            pairs.push_sum([2 * token, (2 * token).max(2) - 1]);
        }
        let hidden = self.backend.gelu(&self.backend.mix_rows(&shares, pairs)?)?;
        self.output.forward(&hidden, pass)
    }
}

/// The rows of [`Segmenter::forward`], on the host.
pub(crate) fn to_rows(scores: &Tensor) -> Result<Vec<StartScores>> {
    Ok(scores
        .flatten_all()?
        .to_vec1::<f32>()?
        .as_chunks()
        .0
        .to_vec())
}

/// The loss against the units that `gold` holds as its pieces. Paragraph starts are always given,
/// so they are not asked.
pub(crate) fn loss(scores: &Tensor, gold: &Input) -> Result<Tensor> {
    let mut answers: Vec<_> = gold
        .tokens
        .may_start
        .iter()
        .map(|may| may.then_some(Start::Nothing))
        .collect();
    for unit in &gold.pieces {
        let start = if unit.starts_sentence {
            Start::Sentence
        } else {
            Start::Unit
        };
        answers[gold.tokens.covering(&unit.bytes).start] =
            (!unit.starts_paragraph).then_some(start);
    }
    let classes = scores.dim(1)?;
    let choice = |(token, answer): (usize, Option<Start>)| {
        Some(Choice {
            options: token * classes..(token + 1) * classes,
            answer: answer? as usize,
        })
    };
    cross_entropy(
        scores,
        &answers
            .into_iter()
            .enumerate()
            .filter_map(choice)
            .collect::<Vec<_>>(),
    )
}

/// The units of `input`: its pieces, cut further as far as they are not known to be units.
pub(crate) fn units(input: &Input, scores: &[StartScores]) -> Vec<Unit> {
    let mut units = Vec::new();
    for piece in &input.pieces {
        let tokens = input.tokens.covering(&piece.bytes);
        let mut unit = piece.clone();
        if input.known == Known::Units {
            unit.starts_sentence = unit.starts_paragraph || is_sentence(scores[tokens.start]);
        } else {
            for token in tokens.skip(1).filter(|&token| {
                input.tokens.may_start[token]
                    && input
                        .constraints
                        .start_at(token)
                        .unwrap_or_else(|| is_start(scores[token]))
            }) {
                let start = input.tokens.bytes[token].start;
                let end = unit.bytes.start
                    + input.text[unit.bytes.start..start]
                        .trim_end_matches(is_blank)
                        .len();
                units.push(Unit {
                    bytes: unit.bytes.start..end,
                    ..unit
                });
                let starts_sentence =
                    input.known == Known::Paragraphs && is_sentence(scores[token]);
                unit = Unit {
                    bytes: start..piece.bytes.end,
                    starts_sentence,
                    starts_paragraph: false,
                };
            }
        }
        units.push(unit);
    }
    units
}

/// Whether a unit of either kind is likelier than none.
fn is_start([nothing, unit, sentence]: StartScores) -> bool {
    (unit - nothing).exp() + (sentence - nothing).exp() > 1.0
}

fn is_sentence([_, unit, sentence]: StartScores) -> bool {
    sentence > unit
}
