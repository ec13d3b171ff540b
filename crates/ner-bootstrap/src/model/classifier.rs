//! Giving a whole text one class.

use std::path::Path;

use metrics::classes::ClassReport;
use serde::Serialize;
use tensor_core::ops::{Choice, cross_entropy};
use tensor_core::train::mean_loss;
use tensor_core::{Linear, LoadOptions, Params, Pass, Pretrained, RowMix, StoredModel, Tensor};

use super::network::{Architecture, Network, TEXTS_AT_ONCE};
use super::train::Learner;
use crate::{Passage, Result};

/// A text and its class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Labelled {
    /// The text.
    pub text: String,
    /// Any name.
    pub class: String,
}

/// A linear layer over the mean of an encoder's vectors. It is `Send` and `Sync`.
pub struct Classifier {
    network: Network,
    output: Linear,
}

impl Classifier {
    /// The model that [`Trainer::classifier`](crate::Trainer::classifier) wrote into `folder`.
    pub fn load(folder: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        Ok(StoredModel::read(folder.as_ref(), Self::TASK)?.build(options, Self::new)?)
    }

    /// The likeliest class of each text.
    pub fn classify(&self, texts: &[&str]) -> Result<Vec<&str>> {
        let mut classes = Vec::new();
        for texts in texts.chunks(TEXTS_AT_ONCE) {
            let best = self
                .scores(texts, &mut Pass::inference())?
                .argmax(1)
                .and_then(|best| best.to_vec1::<u32>());
            classes.extend(
                best.map_err(tensor_core::Error::from)?
                    .into_iter()
                    .map(|index| self.network.architecture.labels[index as usize].as_str()),
            );
        }
        Ok(classes)
    }

    /// Precision, recall and F1 for each class.
    pub fn evaluate(&self, examples: &[Labelled]) -> Result<ClassReport> {
        let predicted = self.classify(&examples.iter().map(Self::text).collect::<Vec<_>>())?;
        Ok(ClassReport::of_labels(
            examples
                .iter()
                .map(|example| example.class.as_str())
                .zip(predicted),
        ))
    }

    fn scores(&self, texts: &[&str], pass: &mut Pass) -> tensor_core::Result<Tensor> {
        let (tokens, vectors) = self.network.read(texts, pass)?;
        let (mut means, mut rows) = (RowMix::default(), 0..0);
        for text in &tokens {
            rows = rows.end..rows.end + text.len();
            means.push_mean(rows.clone());
        }
        self.output
            .forward(&self.network.backend.mix_rows(&vectors, means)?, pass)
    }
}

impl Learner for Classifier {
    type Example = Labelled;
    type Shared<'a> = ();

    const TASK: &'static str = "classifier";

    fn new(
        architecture: &Architecture,
        pretrained: &Pretrained,
        params: &Params,
    ) -> tensor_core::Result<Self> {
        let network = Network::new(architecture, pretrained, params)?;
        Ok(Self {
            output: Linear::new(
                params,
                "classifier.output",
                network.encoder.width(),
                architecture.labels.len(),
            )?,
            network,
        })
    }

    fn network(&self) -> &Network {
        &self.network
    }

    fn text(example: &Labelled) -> &str {
        &example.text
    }

    fn labels(example: &Labelled) -> Result<Vec<&str>, String> {
        Passage {
            text: example.text.clone(),
            ..Passage::default()
        }
        .check()
        .map(|()| vec![example.class.as_str()])
    }

    fn share(_: &[Labelled]) {}

    fn loss(&self, batch: &[&Labelled], (): &(), pass: &mut Pass) -> tensor_core::Result<Tensor> {
        let architecture = &self.network.architecture;
        let answers = batch
            .iter()
            .map(|example| architecture.index(&example.class));
        let texts: Vec<&str> = batch.iter().map(|example| example.text.as_str()).collect();
        cross_entropy(
            &self.scores(&texts, pass)?,
            &Choice::by_row(architecture.labels.len(), answers),
        )
    }

    /// The paper keeps the epoch with the least loss.
    fn score(&self, dev: &[Labelled]) -> Result<f64> {
        let known: Vec<_> = dev
            .iter()
            .filter(|example| self.network.architecture.labels.contains(&example.class))
            .collect();
        Ok(-mean_loss(&known, TEXTS_AT_ONCE, |batch, pass| {
            self.loss(batch, &(), pass)
        })?)
    }
}
