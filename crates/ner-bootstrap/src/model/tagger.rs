//! Finding spans: an encoder, a linear layer and a CRF.

use std::collections::BTreeSet;
use std::path::Path;

use metrics::classes::ClassReport;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tensor_core::ops::with_gradient;
use tensor_core::{Init, Linear, LoadOptions, Params, Pass, Pretrained, StoredModel, Tensor};

use super::crf::{self, Crf};
use super::network::{Architecture, Network, TEXTS_AT_ONCE};
use super::tokens::covering;
use super::train::Learner;
use super::variation::Variation;
use crate::{Passage, Result, Span};

/// A span that a tagger found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    /// Its place and tag. It has no value.
    pub span: Span,
    /// From 0 to 1: the mean, over its tokens, of the CRF's probability that the token has this tag,
    /// whatever follows a `/`.
    pub confidence: f32,
}

/// A CRF tagger for any set of tags. It is `Send` and `Sync`.
///
/// A tag may have parts, as in `BUBBLE/off`. Tags then share what is learnt about each part.
pub struct Tagger {
    network: Network,
    parts: Linear,
    /// For each state, a 1 for each part that it has.
    states: Tensor,
    transitions: Tensor,
    digest: String,
}

impl Tagger {
    /// The model that [`Trainer::tagger`](crate::Trainer::tagger) wrote into `folder`.
    pub fn load(folder: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        Self::build(StoredModel::read(folder.as_ref(), Self::TASK)?, options)
    }

    pub(crate) fn from_bytes(
        manifest: &[u8],
        weights: &[u8],
        options: &LoadOptions,
    ) -> Result<Self> {
        Self::build(
            StoredModel::from_bytes(manifest, weights, Path::new("built-in"), Self::TASK)?,
            options,
        )
    }

    fn build(stored: StoredModel<Architecture>, options: &LoadOptions) -> Result<Self> {
        let digest = format!("{} {:?}", stored.digest(), options.precision);
        Ok(Self {
            digest,
            ..stored.build(options, Self::new)?
        })
    }

    /// Every tag that it can give.
    pub fn tags(&self) -> &[String] {
        &self.network.architecture.labels
    }

    /// What tells this model, at its precision, from any other.
    pub(crate) fn digest(&self) -> &str {
        &self.digest
    }

    /// The spans of each text. On a CPU they do not depend on the other texts.
    pub fn tag(&self, texts: &[&str]) -> Result<Vec<Vec<Found>>> {
        let stem = |tag: usize| self.tags()[tag].split('/').next();
        let (crf, mut found) = (self.crf()?, Vec::new());
        for texts in texts.chunks(TEXTS_AT_ONCE) {
            let pass = &mut Pass::inference();
            let (tokens, vectors) = self.network.read(texts, pass)?;
            let emissions = values(&self.emissions(&vectors, pass)?)?;
            let mut rest = &emissions[..];
            let rows: Vec<_> = tokens
                .iter()
                .filter_map(|text| rest.split_off(..text.len() * crf::states(self.tags().len())))
                .collect();
            found.par_extend(tokens.par_iter().zip(rows).map(|(tokens, rows)| {
                let spans = crf.decode(rows, |a, b| stem(a) == stem(b)).into_iter().map(
                    |(tag, range, confidence)| {
                        let bytes =
                            tokens[range.start].bytes.start..tokens[range.end - 1].bytes.end;
                        Found {
                            span: Span {
                                bytes,
                                tag: self.tags()[tag].clone(),
                                value: None,
                            },
                            confidence,
                        }
                    },
                );
                spans
                    .filter(|found| !found.span.bytes.is_empty())
                    .collect::<Vec<_>>()
            }));
        }
        Ok(found)
    }

    /// Precision, recall and F1 for each tag. A span is right if its tag and both its ends are.
    pub fn evaluate(&self, passages: &[Passage]) -> Result<ClassReport> {
        let found = self.tag(&passages.iter().map(Self::text).collect::<Vec<_>>())?;
        let item = |span: &Span| (span.tag.clone(), (span.bytes.start, span.bytes.end));
        let pairs = passages.iter().zip(&found).map(|(gold, found)| {
            (
                gold.spans.iter().map(item).collect(),
                found.iter().map(|it| item(&it.span)).collect(),
            )
        });
        Ok(ClassReport::of_items(pairs))
    }

    fn emissions(&self, vectors: &Tensor, pass: &mut Pass) -> tensor_core::Result<Tensor> {
        Ok(self
            .parts
            .forward(vectors, pass)?
            .matmul(&self.states.t()?)?)
    }

    fn crf(&self) -> tensor_core::Result<Crf> {
        Ok(Crf::new(
            crf::states(self.tags().len()),
            &values(&self.transitions)?,
        ))
    }
}

fn values(tensor: &Tensor) -> tensor_core::Result<Vec<f32>> {
    Ok(tensor.flatten_all()?.to_vec1()?)
}

/// The names of the scores that add up to a state's.
fn parts_of(state: usize, tags: &[String]) -> Vec<String> {
    let Some(tag) = crf::tag_of(state) else {
        return vec!["outside".into()];
    };
    let place = if crf::continues(state) {
        "inside"
    } else {
        "begin"
    };
    let parts = tags[tag]
        .split('/')
        .enumerate()
        .map(|(index, part)| format!("{index} {part}"));
    parts
        .chain([place.into(), format!("{place} {}", tags[tag])])
        .collect()
}

impl Learner for Tagger {
    type Example = Passage;
    type Shared<'a> = Variation<'a>;

    const TASK: &'static str = "tagger";

    fn new(
        architecture: &Architecture,
        pretrained: &Pretrained,
        params: &Params,
    ) -> tensor_core::Result<Self> {
        let network = Network::new(architecture, pretrained, params)?;
        let count = crf::states(architecture.labels.len());
        let states: Vec<_> = (0..count)
            .map(|state| parts_of(state, &architecture.labels))
            .collect();
        let parts: BTreeSet<&String> = states.iter().flatten().collect();
        let has = states
            .iter()
            .flat_map(|own| parts.iter().map(|part| f32::from(own.contains(part))));
        Ok(Self {
            parts: Linear::new(params, "tagger.parts", network.encoder.width(), parts.len())?,
            states: Tensor::from_vec(
                has.collect(),
                (count, parts.len()),
                params.backend().device(),
            )?,
            transitions: params.get("tagger.transitions", &[count, count], Init::Zeros)?,
            network,
            digest: String::new(),
        })
    }

    fn network(&self) -> &Network {
        &self.network
    }

    fn text(passage: &Passage) -> &str {
        &passage.text
    }

    fn labels(passage: &Passage) -> Result<Vec<&str>, String> {
        passage
            .check()
            .map(|()| passage.spans.iter().map(|span| span.tag.as_str()).collect())
    }

    fn share(passages: &[Passage]) -> Variation<'_> {
        Variation::new(passages)
    }

    fn loss(
        &self,
        batch: &[&Passage],
        variation: &Variation,
        pass: &mut Pass,
    ) -> tensor_core::Result<Tensor> {
        let passages: Vec<Passage> = match pass.rng() {
            Some(rng) => batch
                .iter()
                .flat_map(|passage| variation.vary(passage, rng))
                .collect(),
            None => batch.iter().copied().cloned().collect(),
        };
        let (tokens, vectors) = self
            .network
            .read(&passages.iter().map(Self::text).collect::<Vec<_>>(), pass)?;
        let (emissions, crf) = (self.emissions(&vectors, pass)?, self.crf()?);
        let scores = values(&emissions)?;
        let (mut by_emission, mut by_transition) = (
            vec![0.0; scores.len()],
            vec![0.0; self.transitions.elem_count()],
        );
        let (mut loss, mut rows) = (0.0, 0..0);
        for (passage, tokens) in passages.iter().zip(&tokens) {
            let spans = passage.spans.iter().map(|span| {
                (
                    self.network.architecture.index(&span.tag),
                    covering(tokens, &span.bytes),
                )
            });
            rows = rows.end..rows.end + tokens.len() * emissions.dim(1)?;
            loss += crf.loss(
                &scores[rows.clone()],
                &crf::path(tokens.len(), spans),
                &mut by_emission[rows.clone()],
                &mut by_transition,
            );
        }
        let zero = (with_gradient(&emissions, by_emission)?
            + with_gradient(&self.transitions, by_transition)?)?;
        Ok(((zero + loss)? / batch.len() as f64)?)
    }

    fn score(&self, dev: &[Passage]) -> Result<f64> {
        Ok(100.0 * self.evaluate(dev)?.micro().f1())
    }
}
