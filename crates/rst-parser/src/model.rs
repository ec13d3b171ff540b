//! What a model folder says of a parser, and the built-in English one.

use std::path::Path;

use rst_tree::{Leaves, RelationType};
use serde::{Deserialize, Serialize};
use tensor_core::{EncoderSettings, StoredModel};

use crate::DecoderKind;
use crate::calibration::Calibration;

pub(crate) const TASK: &str = "parser";

/// All that is needed to build a network, except weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Architecture {
    pub encoder: EncoderSettings,
    pub decoder: DecoderKind,
    #[serde(deserialize_with = "checked_width")]
    pub width: usize,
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

impl Architecture {
    /// The widths that a decoder may have.
    pub(crate) const WIDTHS: std::ops::RangeInclusive<usize> = 1..=8192;
}

fn checked_width<'de, D: serde::Deserializer<'de>>(source: D) -> Result<usize, D::Error> {
    let width =
        Some(usize::deserialize(source)?).filter(|width| Architecture::WIDTHS.contains(width));
    width.ok_or_else(|| serde::de::Error::custom("its width is out of range"))
}

pub(crate) fn english() -> tensor_core::Result<StoredModel<Architecture>> {
    StoredModel::from_bytes(
        include_bytes!("../models/english/model.json"),
        include_bytes!("../models/english/model.safetensors"),
        Path::new("english"),
        TASK,
    )
}
