//! A model folder: `model.json`, `model.safetensors`, and `encoder/` if that is not on the hub.

use std::path::{Path, PathBuf};

use rst_tree::{Leaves, RelationType};
use serde::{Deserialize, Serialize};
use tensor_core::{EncoderSettings, Pretrained, Source, Tensors, files};

use crate::{DecoderKind, Error, Result};

const FORMAT: u32 = 1;
pub(crate) const MANIFEST: &str = "model.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";
pub(crate) const ENCODER: &str = "encoder";
pub(crate) const CHECKPOINT: &str = "checkpoint.safetensors";
pub(crate) const PRETRAINING_CHECKPOINT: &str = "pretraining.safetensors";

/// All that is needed to build a network, except weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Architecture {
    pub encoder: EncoderSettings,
    pub decoder: DecoderKind,
    pub width: usize,
    pub leaves: Leaves,
    /// The decoder's classes.
    pub relations: Vec<String>,
    /// How the treebank uses them, for the headers of rs3 files.
    pub inventory: Vec<RelationType>,
}

impl Architecture {
    /// The widths that a decoder may have.
    pub(crate) const WIDTHS: std::ops::RangeInclusive<usize> = 1..=8192;
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    /// A folder here is relative to the model's.
    pretrained: Source,
    #[serde(flatten)]
    architecture: Architecture,
    weights_sha256: String,
    /// For people to read: how the model was trained.
    #[serde(default)]
    training: serde_json::Value,
}

/// A model as it is stored.
pub(crate) struct Model {
    pub pretrained: Source,
    pub architecture: Architecture,
    pub weights: Tensors,
    pub folder: PathBuf,
}

impl Model {
    pub(crate) fn english() -> Result<Self> {
        let manifest = include_bytes!("../models/english/model.json");
        Self::from_bytes(
            manifest,
            include_bytes!("../models/english/model.safetensors"),
            Path::new("english"),
        )
    }

    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let is_training = [CHECKPOINT, PRETRAINING_CHECKPOINT]
            .iter()
            .any(|name| folder.join(name).exists());
        let problems = [
            (!folder.exists(), "it does not exist"),
            (!folder.is_dir(), "it is a file"),
            (
                !folder.join(MANIFEST).exists() && is_training,
                "its training has not finished",
            ),
            (!folder.join(MANIFEST).exists(), "it has no model.json"),
        ];
        if let Some(&(_, why)) = problems.iter().find(|(found, _)| *found) {
            return Err(Error::NoModel {
                folder: folder.into(),
                why,
            });
        }
        Self::from_bytes(
            &files::map(&folder.join(MANIFEST))?,
            &files::map(&folder.join(WEIGHTS))?,
            folder,
        )
    }

    fn from_bytes(manifest: &[u8], weights: &[u8], folder: &Path) -> Result<Self> {
        let manifest: Manifest =
            files::parse_versioned_json(manifest, &folder.join(MANIFEST), FORMAT)?;
        if !Architecture::WIDTHS.contains(&manifest.architecture.width) {
            return Err(tensor_core::Error::damaged(&folder.join(MANIFEST))(
                "its width is out of range",
            )
            .into());
        }
        let path = folder.join(WEIGHTS);
        if files::checksum(weights) != manifest.weights_sha256 {
            return Err(tensor_core::Error::damaged(&path)(
                "its checksum is not the one in model.json",
            )
            .into());
        }
        let pretrained = match manifest.pretrained {
            Source::Folder(relative) => Source::Folder(folder.join(relative)),
            hub => hub,
        };
        Ok(Self {
            pretrained,
            architecture: manifest.architecture,
            weights: files::read_tensors(weights, &path)?,
            folder: folder.into(),
        })
    }
}

/// Writes a model. The manifest comes last, so a folder that has one is whole.
pub(crate) fn write(
    folder: &Path,
    pretrained: &Pretrained,
    architecture: &Architecture,
    weights: &Tensors,
    training: serde_json::Value,
) -> Result<()> {
    let source = match pretrained.source() {
        Source::Folder(_) => {
            pretrained.copy_to(&folder.join(ENCODER))?;
            Source::Folder(ENCODER.into())
        }
        hub => hub.clone(),
    };
    files::write_tensors(&folder.join(WEIGHTS), weights, None)?;
    let weights_sha256 = files::checksum(&files::map(&folder.join(WEIGHTS))?);
    let manifest = Manifest {
        format: FORMAT,
        pretrained: source,
        architecture: architecture.clone(),
        weights_sha256,
        training,
    };
    Ok(files::replace(&folder.join(MANIFEST), |path| {
        std::fs::write(path, serde_json::to_string_pretty(&manifest)? + "\n")
    })?)
}
