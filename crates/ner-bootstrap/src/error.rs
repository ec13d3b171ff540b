//! What can go wrong.

use std::path::PathBuf;

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to read data, or to train or run a model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A line of a data set is wrong.
    #[error("{}, line {line}: {problem}", path.display())]
    Data {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// The data cannot teach a model.
    #[error("cannot train: {0}")]
    Untrainable(String),
    /// A tagger for other tags was given as an extractor.
    #[error("the model's tag {0} is not a KH Coder setting")]
    ForeignTag(String),
    /// A paper could not be read.
    #[error(transparent)]
    Paper(#[from] crate::paper::Error),
    /// A file or a model could not be read, written or run.
    #[error(transparent)]
    Model(#[from] tensor_core::Error),
}
