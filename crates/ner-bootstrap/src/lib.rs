//! From papers to KH Coder logs, and from a few labelled passages to many.
//!
//! [`Extractor`] finds the analyses that a [`Paper`](paper::Paper) reports, with the evidence for
//! each setting. Under it are a CRF [`Tagger`] and a [`Classifier`] for any labels, which a
//! [`Trainer`] trains on [`Passage`]s. [`Bootstrap`] turns unlabelled papers into silver pairs, as
//! Morita et al. do.
//!
//! ```no_run
//! use ner_bootstrap::{Extractor, paper::Paper};
//!
//! let extractor = Extractor::built_in(&Default::default())?;
//! for analysis in extractor.extract(&Paper::read("paper.pdf")?)?.analyses {
//!     println!("{}", analysis.log);
//! }
//! # Ok::<(), ner_bootstrap::Error>(())
//! ```

mod bootstrap;
mod data;
mod error;
mod extract;
mod model;
pub mod paper;

pub use bootstrap::{Bootstrap, Candidate, NEITHER, PAPER_METHODS, Silver, with_log};
pub use data::{MAX_DATA_BYTES, MAX_PASSAGE_CHARS, Passage, Span, to_iob, to_jsonl};
pub use error::{Error, Result};
pub use extract::{Analysis, Evaluation, Evidence, Extraction, Extractor, normalize, tag_for};
pub use model::{Classifier, Found, Labelled, Recipe, Tagger, Trainer};
pub use tensor_core::train::{Progress, Schedule, TrainOptions};
pub use tensor_core::{DeviceChoice, LoadOptions, Precision, Source, Tuning};

/// Compiles one of this crate's own patterns.
fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("the tests compile every pattern")
}
