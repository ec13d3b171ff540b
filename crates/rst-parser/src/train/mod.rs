//! Training a model on a treebank.

mod folder;
mod recipe;
mod task;

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use candle_core::DType;
use rst_tree::{Document, Nuclearity, RelationType, Split};
use serde_json::json;
use tensor_core::train::{self, Checkpoint, Progress};
use tensor_core::{Backend, DeviceChoice, Params, Precision, Pretrained, Tuning, files};

use crate::evaluate::with_leaves;
use crate::model::{self, Architecture};
use crate::network::Network;
use crate::{Error, Result};
use folder::RunFolder;
pub use recipe::Recipe;
use task::{Example, ParsingTask};

/// The most tokens in a training document. A step holds the activations of a whole document, which
/// take about 0.8 MB a token with 12 layers.
pub const MAX_TRAINING_TOKENS: usize = 20_000;
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(300);

/// Trains a model into a folder.
///
/// ```no_run
/// use rst_parser::{Parser, Recipe, Trainer};
///
/// let corpus = rst_tree::Corpus::load("gum")?;
/// Trainer::new(Recipe::default()).train(&corpus.train, &corpus.dev, "model")?;
/// println!("{}", Parser::load("model")?.evaluate(&corpus.test)?);
/// # Ok::<(), rst_parser::Error>(())
/// ```
pub struct Trainer<'a> {
    recipe: Recipe,
    device: DeviceChoice,
    on_download: &'a dyn Fn(&str),
    on_progress: Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>,
}

impl<'a> Trainer<'a> {
    /// A silent trainer on the best device. It multiplies in bf16 on a CPU that can, and else in f32.
    pub fn new(recipe: Recipe) -> Self {
        Self {
            recipe,
            device: DeviceChoice::Auto,
            on_download: &|_| {},
            on_progress: Box::new(|_| ControlFlow::Continue(())),
        }
    }

    /// Sets the device.
    pub fn device(self, device: DeviceChoice) -> Self {
        Self { device, ..self }
    }

    /// Calls `on_download` with the name of each file of the encoder before it is downloaded.
    pub fn on_download(self, on_download: &'a dyn Fn(&str)) -> Self {
        Self {
            on_download,
            ..self
        }
    }

    /// Calls `on_progress` after each step. If it breaks, the run is saved and stops with an error.
    pub fn on_progress(self, on_progress: impl FnMut(Progress) -> ControlFlow<()> + 'a) -> Self {
        Self {
            on_progress: Box::new(on_progress),
            ..self
        }
    }

    /// Trains on `train`, and writes the epoch with the best Full score on `dev` into `folder`; with
    /// no `dev`, the last epoch. Returns the score after each epoch.
    ///
    /// If an earlier call was stopped or killed, this resumes it and ends with the same model.
    pub fn train(
        mut self,
        train: &[Document],
        dev: &[Document],
        folder: impl AsRef<Path>,
    ) -> Result<Vec<f64>> {
        let (recipe, folder) = (&self.recipe, folder.as_ref());
        recipe.check()?;
        let [train, dev] = [train, dev].map(|documents| with_leaves(documents, recipe.leaves));
        let architecture = architecture(recipe, &train)?;
        let backend = Backend::new(self.device, Precision::Bf16)?;
        let pretrained = Pretrained::fetch(&recipe.pretrained, self.on_download)?;
        let params = Params::trainable(Default::default(), backend.clone(), recipe.schedule.seed);
        let network = Network::new(&architecture, &pretrained, &params, recipe.dropout)?;
        let examples = Example::all(&train, &network)?;
        let task = ParsingTask {
            network: &network,
            pretrained: &pretrained,
            backend: &backend,
            examples,
            dev: &dev,
            masking: recipe.masking,
        };

        let claimed = RunFolder::claim(folder)?;
        let identity = identity(recipe, &pretrained, [&train, &dev]);
        let checkpoint = Checkpoint {
            path: claimed.checkpoint(),
            identity,
            interval: CHECKPOINT_INTERVAL,
        };
        let train::Outcome {
            mut weights,
            scores,
        } = train::run(
            &task,
            &params,
            &recipe.schedule,
            &checkpoint,
            &mut self.on_progress,
        )?;

        // An adapter loses nothing in f16. A whole encoder's small changes would be rounded away.
        if recipe.encoder.tuning != Tuning::Full {
            for weight in weights.values_mut() {
                *weight = weight.to_dtype(DType::F16)?;
            }
        }
        weights.extend(task.calibrate(&weights)?);
        let training = json!({
            "documents": train.len(),
            "dropout": recipe.dropout,
            "masking": recipe.masking,
            "schedule": recipe.schedule,
            "dev_full_by_epoch": scores,
        });
        model::write(folder, &pretrained, &architecture, &weights, training)?;
        claimed.finish()?;
        Ok(scores)
    }
}

fn architecture(recipe: &Recipe, train: &[Document]) -> Result<Architecture> {
    let mut inventory = BTreeSet::new();
    let kind = |split: &Split| RelationType {
        name: split.relation.clone(),
        multinuclear: split.nuclearity == Nuclearity::NN,
    };
    for document in train {
        inventory.extend(document.binary_tree().splits().iter().map(kind));
    }
    let mut relations: Vec<String> = inventory.iter().map(|kind| kind.name.clone()).collect();
    relations.dedup();
    if relations.is_empty() {
        return Err(Error::Untrainable(
            "no training document has two or more units",
        ));
    }
    let &Recipe {
        decoder,
        width,
        leaves,
        ..
    } = recipe;
    Ok(Architecture {
        encoder: recipe.encoder.clone(),
        decoder,
        width,
        leaves,
        relations,
        inventory: inventory.into_iter().collect(),
    })
}

/// A digest of all that a checkpoint depends on. Checkpoints store it, so it must not change.
fn identity(recipe: &Recipe, pretrained: &Pretrained, parts: [&[Document]; 2]) -> String {
    let digest = |document: &Document| {
        let units = document.units().iter().map(|unit| {
            json!([
                unit.bytes.start,
                unit.bytes.end,
                unit.starts_sentence,
                unit.starts_paragraph
            ])
        });
        let tree = document.binary_tree();
        let splits = tree
            .splits()
            .iter()
            .map(|split| json!([split.mid, split.nuclearity, split.relation]));
        files::checksum(
            json!([
                document.text(),
                units.collect::<Vec<_>>(),
                splits.collect::<Vec<_>>()
            ])
            .to_string()
            .as_bytes(),
        )
    };
    let data = parts.map(|documents| documents.iter().map(digest).collect::<Vec<_>>());
    let settings = json!([
        recipe.encoder,
        recipe.decoder,
        recipe.width,
        recipe.leaves,
        recipe.dropout,
        recipe.masking
    ]);
    files::checksum(
        json!([pretrained.digest(), settings, data])
            .to_string()
            .as_bytes(),
    )
}
