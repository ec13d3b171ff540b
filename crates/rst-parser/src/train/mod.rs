//! Training a model on a treebank.

mod leak;
mod pretraining;
mod recipe;
mod task;

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::Path;

use rst_tree::{Document, Nuclearity, RelationType, Split};
use serde_json::json;
use tensor_core::train::{self, Phase, Progress, RunFolder, Schedule};
use tensor_core::{Backend, DeviceChoice, Params, Precision, Pretrained, Tensors, files};

use crate::calibration::Calibration;
use crate::evaluate::with_leaves;
use crate::model::{self, Architecture};
use crate::network::Network;
use crate::{Error, Result};
pub use pretraining::Pretraining;
pub use recipe::Recipe;
use task::{Example, ParsingTask};

/// The most tokens in a training document. A step holds the activations of a whole document, which
/// take about 0.8 MB a token with 12 layers.
pub const MAX_TRAINING_TOKENS: usize = 20_000;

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
    pretraining: Option<Pretraining<'a>>,
    on_download: &'a dyn Fn(&str),
    on_phase: &'a dyn Fn(Phase),
    on_progress: Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>,
}

impl<'a> Trainer<'a> {
    /// A silent trainer on the best device. It multiplies in bf16 on a CPU that can, and else in f32.
    pub fn new(recipe: Recipe) -> Self {
        Self {
            recipe,
            device: DeviceChoice::Auto,
            pretraining: None,
            on_download: &|_| {},
            on_phase: &|_| {},
            on_progress: Box::new(|_| ControlFlow::Continue(())),
        }
    }

    /// Sets the device.
    pub fn device(self, device: DeviceChoice) -> Self {
        Self { device, ..self }
    }

    /// Trains on copies first, and starts on the gold documents from the best epoch of that, with
    /// a fresh optimiser. Copies of development or test documents are refused.
    pub fn pretrain(self, pretraining: Pretraining<'a>) -> Self {
        Self {
            pretraining: Some(pretraining),
            ..self
        }
    }

    /// Calls `on_phase` as each phase begins or is resumed.
    pub fn on_phase(self, on_phase: &'a dyn Fn(Phase)) -> Self {
        Self { on_phase, ..self }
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
        let copies = self
            .pretraining
            .map(|it| it.checked_copies(&architecture, &train, &dev))
            .transpose()?;
        let backend = Backend::new(self.device, Precision::Bf16)?;
        let pretrained = Pretrained::fetch(&recipe.pretrained, self.on_download)?;
        let build = |weights| -> Result<_> {
            let params = Params::trainable(weights, backend.clone(), recipe.schedule.seed);
            let network = Network::new(&architecture, &pretrained, &params, recipe.dropout)?;
            Ok((params, network))
        };
        let (params, network) = build(Tensors::new())?;
        // Both sets are read now, so that a bad gold document does not wait for the second phase.
        let gold_examples = Example::all(&train, &network)?;
        let copy_examples = copies
            .as_ref()
            .map(|it| Example::all(it, &network))
            .transpose()?;
        let mut task = ParsingTask {
            params,
            network,
            pretrained: &pretrained,
            examples: Vec::new(),
            dev: &dev,
            masking: recipe.masking,
        };

        let claimed = RunFolder::claim(folder, copies.is_some())?;
        let mut identity = identity(recipe, &pretrained, [&train, &dev]);
        if let Some(copies) = &copies {
            let copies: Vec<_> = copies.iter().map(digest).collect();
            identity = files::checksum(json!([identity, copies]).to_string().as_bytes());
        }
        let mut run = |phase, task: &ParsingTask, epochs| {
            (self.on_phase)(phase);
            let checkpoint = claimed.checkpoint(phase, identity.clone());
            let schedule = Schedule {
                epochs,
                ..recipe.schedule.clone()
            };
            train::run(
                task,
                &task.params,
                &schedule,
                &checkpoint,
                &mut self.on_progress,
            )
        };

        let mut pretraining_record = None;
        if let Some((Pretraining { epochs, .. }, examples)) = self.pretraining.zip(copy_examples) {
            task.examples = examples;
            // Once this phase is finished, its checkpoint gives the outcome without a step.
            let train::Outcome { weights, scores } = run(Phase::Pretraining, &task, epochs)?;
            (task.params, task.network) = build(weights)?;
            pretraining_record = Some(json!({
                "documents": task.examples.len(),
                "epochs": epochs,
                "dev_full_by_epoch": scores,
            }));
        }
        task.examples = gold_examples;
        let train::Outcome { weights, scores } = run(Phase::Gold, &task, recipe.schedule.epochs)?;

        let mut weights = recipe.encoder.tuning.for_storage(weights)?;
        weights.extend(task.calibrate(&weights)?);
        let calibration = Calibration::fit(&task.parser(&weights)?.outcomes(&dev)?.1);
        let architecture = Architecture {
            calibration,
            ..architecture
        };
        let mut training = json!({
            "documents": train.len(),
            "dropout": recipe.dropout,
            "masking": recipe.masking,
            "schedule": recipe.schedule,
            "dev_full_by_epoch": scores,
        });
        if let Some(record) = pretraining_record {
            training["pretraining"] = record;
        }
        claimed.finish(model::TASK, &pretrained, &architecture, &weights, training)?;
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
        scripts: crate::text::scripts(train.iter().map(Document::text)),
        calibration: Calibration::default(),
    })
}

/// A digest of all that a checkpoint depends on. Checkpoints store it, so it must not change.
fn identity(recipe: &Recipe, pretrained: &Pretrained, parts: [&[Document]; 2]) -> String {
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

fn digest(document: &Document) -> String {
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
}
