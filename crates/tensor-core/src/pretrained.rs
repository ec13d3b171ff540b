//! A pretrained encoder's configuration, tokenizer and weights.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use candle_core::safetensors::Load;
use candle_core::{DType, Device, Tensor};
use safetensors::SafeTensors;
use serde::de::DeserializeOwned;

use crate::params::check_shape;
use crate::{Error, Result, Source, Tokenizer, files};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
const KINDS: [&str; 6] = ["bert", "roberta", "xlm-roberta", "t5", "mt5", "marian"];

/// The files of a model's repository.
pub struct Pretrained {
    source: Source,
    folder: PathBuf,
    kind: String,
    tokenizer: Arc<Tokenizer>,
    weights: memmap2::Mmap,
}

impl Pretrained {
    /// Opens a model, downloading what the cache lacks. `on_download` gets each such file's name.
    pub fn fetch(source: &Source, on_download: &dyn Fn(&str)) -> Result<Self> {
        // The configuration comes first, so that an unsupported model costs no large download.
        let (folder, source) = source.fetch(&[CONFIG], on_download)?;
        let kind = read_kind(&folder.join(CONFIG))?;
        source.fetch(&[TOKENIZER, WEIGHTS], on_download)?;
        let tokenizer = Arc::new(Tokenizer::read(&folder.join(TOKENIZER))?);
        let weights = files::map(&folder.join(WEIGHTS))?;
        Ok(Self {
            source,
            folder,
            kind,
            tokenizer,
            weights,
        })
    }

    /// Where the model came from, with a hub revision fixed to its commit.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// What tells this model from any other, wherever it is kept: its commit, or its weights' checksum.
    pub fn digest(&self) -> String {
        match &self.source {
            Source::Hub { revision, .. } => revision.clone(),
            Source::Folder(_) => files::checksum(&self.weights),
        }
    }

    /// The model's tokenizer.
    pub fn tokenizer(&self) -> &Arc<Tokenizer> {
        &self.tokenizer
    }

    /// Copies the model's files into `folder`, which is created.
    pub fn copy_to(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        for name in [CONFIG, TOKENIZER, WEIGHTS] {
            let from = self.folder.join(name);
            let mut from = std::fs::File::open(&from).map_err(Error::io("read", &from))?;
            files::replace(&folder.join(name), |to| {
                std::io::copy(&mut from, &mut std::fs::File::create(to)?).map(drop)
            })?;
        }
        Ok(())
    }

    /// The `model_type` of its configuration, such as `roberta` or `t5`.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The configuration, and its path for messages.
    pub(crate) fn config<T: DeserializeOwned>(&self) -> Result<(T, PathBuf)> {
        let path = self.folder.join(CONFIG);
        Ok((files::parse_json(&files::map(&path)?, &path)?, path))
    }

    pub(crate) fn weights(&self) -> Result<Weights<'_>> {
        let path = self.folder.join(WEIGHTS);
        let tensors = SafeTensors::deserialize(&self.weights).map_err(Error::damaged(&path))?;
        // A checkpoint with a task head keeps the encoder under `bert.` or `roberta.`.
        let prefix = tensors
            .names()
            .into_iter()
            .filter_map(|name| name.strip_suffix("embeddings.word_embeddings.weight"))
            .min();
        Ok(Weights {
            prefix: prefix.unwrap_or_default().into(),
            tensors,
            path,
        })
    }
}

fn read_kind(path: &Path) -> Result<String> {
    let config: serde_json::Value = files::parse_json(&files::map(path)?, path)?;
    // The first BERT checkpoints do not say what they are.
    let kind = config["model_type"].as_str().unwrap_or("bert");
    check_choice(path, "model_type", kind, &KINDS)?;
    Ok(kind.into())
}

/// Refuses a value of a configuration that is not implemented.
pub(crate) fn check_choice(path: &Path, field: &str, value: &str, known: &[&str]) -> Result<()> {
    if known.contains(&value) {
        return Ok(());
    }
    Err(Error::Unsupported(format!(
        "{}: {field} is {value:?}; supported: {}",
        path.display(),
        known.join(", ")
    )))
}

/// A checkpoint's tensors, read one at a time.
pub(crate) struct Weights<'a> {
    tensors: SafeTensors<'a>,
    prefix: String,
    path: PathBuf,
}

impl Weights<'_> {
    /// The named tensors one after another along their first dimension, in f32 on the CPU.
    /// `shape` is that of each.
    pub(crate) fn concat(&self, names: &[String], shape: &[usize]) -> Result<Tensor> {
        let parts = names
            .iter()
            .map(|name| self.get(name, shape))
            .collect::<Result<Vec<_>>>()?;
        Ok(Tensor::cat(&parts, 0)?)
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.tensors
            .tensor(&format!("{}{name}", self.prefix))
            .is_ok()
    }

    pub(crate) fn get(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let name = format!("{}{name}", self.prefix);
        // The original BERT checkpoints keep TensorFlow's names for a norm's gain and bias.
        let tensorflow = name
            .replace("Norm.weight", "Norm.gamma")
            .replace("Norm.bias", "Norm.beta");
        let view = self
            .tensors
            .tensor(&name)
            .or_else(|_| self.tensors.tensor(&tensorflow))
            .ok();
        let view = check_shape(&name, shape, view, |view| view.shape())
            .map_err(Error::damaged(&self.path))?;
        Ok(view.load(&Device::Cpu)?.to_dtype(DType::F32)?)
    }
}
