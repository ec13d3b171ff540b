//! What can go wrong.

use std::path::{Path, PathBuf};

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// A failure to find, load, run or train a model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("cannot {action} {}", path.display())]
    Io {
        /// What was being done.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
    /// A file does not hold what it should.
    #[error("{} is damaged", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        source: Cause,
    },
    /// A file was written by a later release.
    #[error("{} has format {found}, and this release reads up to {known}; upgrade tsumugi", path.display())]
    NewerFormat {
        /// The file.
        path: PathBuf,
        /// Its format version.
        found: u32,
        /// The latest version that this release reads.
        known: u32,
    },
    /// The folder is missing, or holds no finished model.
    #[error("{} is not a model folder: {why}", folder.display())]
    NoModel {
        /// The folder.
        folder: PathBuf,
        /// What was found in its place.
        why: &'static str,
    },
    /// Training would overwrite something, or collide with another run.
    #[error("cannot train into {}: {why}", folder.display())]
    FolderInUse {
        /// The folder.
        folder: PathBuf,
        /// What is in the way.
        why: &'static str,
    },
    /// The hub could not be reached, or the download failed.
    #[error(
        "{name} is not in the cache, and its {file} cannot be downloaded; check the network connection"
    )]
    Download {
        /// The repository.
        name: String,
        /// The file in it.
        file: &'static str,
        /// The client's reason.
        source: Cause,
    },
    /// The hub has no such model or file, or does not give it out.
    #[error("{name} is neither a folder nor a hub model with a {file} that you may read")]
    NotOnHub {
        /// The repository.
        name: String,
        /// The file in it.
        file: &'static str,
        /// The hub's answer.
        source: Cause,
    },
    /// A model has its weights or its tokenizer in none of the forms that are read.
    #[error("{name} has none of these: {expected}")]
    MissingFiles {
        /// The repository or folder.
        name: String,
        /// The sets of files, any of which would do.
        expected: String,
    },
    /// The model is not cached, and downloads are turned off.
    #[error("{name} is not in the cache, and HF_HUB_OFFLINE forbids downloading it")]
    Offline {
        /// The repository.
        name: String,
    },
    /// A tensor is missing, or is not of the shape that the model needs.
    #[error("tensor {name} should have the shape {expected:?}, but {}", describe_shape(found.as_deref()))]
    Weight {
        /// Its name.
        name: String,
        /// The shape needed.
        expected: Vec<usize>,
        /// The shape stored, if there is such a tensor.
        found: Option<Vec<usize>>,
    },
    /// A model or a setting is outside what is supported.
    #[error("{0}")]
    Unsupported(String),
    /// The device asked for is not there, or not in this build.
    #[error(
        "cannot use the device {name}; it needs a build with `--features {name}` and such a GPU"
    )]
    Device {
        /// `cuda` or `metal`.
        name: &'static str,
        /// candle's reason.
        source: Cause,
    },
    /// The tokenizer failed on a text.
    #[error("cannot tokenise the text")]
    Tokenize(#[source] Cause),
    /// A checkpoint was written with other data or settings.
    #[error("{} is from a run with other data or settings; repeat those to resume it, or use another folder", .0.display())]
    OtherRun(PathBuf),
    /// The loss or its gradient is no longer a number.
    #[error("training diverged at step {0}; lower the learning rate")]
    Diverged(usize),
    /// The progress callback asked to stop.
    #[error("training was stopped; run it again to resume")]
    Stopped,
    /// A tensor operation failed.
    #[error(transparent)]
    Tensor(#[from] candle_core::Error),
}

fn describe_shape(shape: Option<&[usize]>) -> String {
    shape.map_or("is missing".into(), |shape| format!("has {shape:?}"))
}

impl Error {
    /// For `map_err`: names the file and what was being done to it.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io {
            action,
            path: path.into(),
            source,
        }
    }

    /// For `map_err`: names the file whose content is wrong.
    pub fn damaged<E: Into<Cause>>(path: &Path) -> impl FnOnce(E) -> Self {
        move |source| Self::Damaged {
            path: path.into(),
            source: source.into(),
        }
    }
}
