//! What a model folder says of a parser, and the built-in English one.

use std::path::Path;

use rst_tree::{Leaves, RelationType};
use serde::{Deserialize, Serialize};
use tensor_core::{EncoderSettings, StoredModel};

use crate::DecoderKind;
use crate::calibration::Calibration;

pub(crate) const TASK: &str = "parser";
/// The greatest width of a decoder.
pub(crate) const WIDEST: usize = 8192;
/// The most members of a decoder, and the most layers of each.
pub(crate) const MOST_PARTS: usize = 16;

/// All that is needed to build a network, except weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Architecture {
    pub encoder: EncoderSettings,
    pub decoder: DecoderKind,
    #[serde(deserialize_with = "at_most::<_, WIDEST>")]
    pub width: usize,
    /// Contextual decoders whose scores are averaged.
    #[serde(default = "number::<1>", deserialize_with = "at_most::<_, MOST_PARTS>")]
    pub members: usize,
    #[serde(default = "number::<2>", deserialize_with = "at_most::<_, MOST_PARTS>")]
    pub lstm_layers: usize,
    /// Whether the encoder's windows end with sentences.
    #[serde(default)]
    pub whole_sentences: bool,
    pub leaves: Leaves,
    /// The decoder's classes.
    pub relations: Vec<String>,
    /// How the treebank uses them, for the headers of rs3 files.
    pub inventory: Vec<RelationType>,
    /// The scripts of the training text.
    #[serde(default)]
    pub scripts: Vec<String>,
    #[serde(default)]
    pub calibration: Calibration,
}

fn number<const N: usize>() -> usize {
    N
}

fn at_most<'de, D: serde::Deserializer<'de>, const LIMIT: usize>(
    source: D,
) -> Result<usize, D::Error> {
    let size = Some(usize::deserialize(source)?).filter(|size| (1..=LIMIT).contains(size));
    size.ok_or_else(|| serde::de::Error::custom("its width, or another size, is out of range"))
}

pub(crate) fn english() -> tensor_core::Result<StoredModel<Architecture>> {
    StoredModel::from_bytes(
        include_bytes!("../models/english/model.json"),
        include_bytes!("../models/english/model.safetensors"),
        Path::new("english"),
        TASK,
    )
}
