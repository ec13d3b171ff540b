//! Models over a pretrained encoder: a CRF tagger and a classifier of texts.

mod classifier;
mod crf;
mod network;
mod tagger;
mod tokens;
mod train;
mod variation;

pub use classifier::{Classifier, Labelled};
pub use tagger::{Found, Tagger};
pub use train::{Recipe, Trainer};
