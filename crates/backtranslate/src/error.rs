//! What can go wrong.

use std::path::PathBuf;

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to load a translator, to translate, or to keep the results.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A translation model could not be downloaded or opened.
    #[error("cannot get the {option} translation model {name}")]
    Unavailable {
        /// Its hub name or folder.
        name: String,
        /// The field of [`Route`](crate::Route) that replaces it.
        option: &'static str,

        /// Why not.
        source: Box<tensor_core::Error>,
    },
    /// A setting is out of its range, or the models cannot serve it.
    #[error("{0}")]
    Setting(String),
    /// A [`Translator`](crate::Translator) of the caller's own failed, or broke its contract.
    #[error("the translator failed")]
    Translator(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// Copies cannot be written to or read from a folder.
    #[error("cannot use {} for copies: {why}", folder.display())]
    Folder {
        /// The folder.
        folder: PathBuf,
        /// What is in the way.
        why: String,
    },
    /// A model or a file is at fault.
    #[error(transparent)]
    Model(#[from] tensor_core::Error),
    /// A tree could not be read or built.
    #[error(transparent)]
    Tree(#[from] rst_tree::Error),
}

/// Fails with `rule` unless it holds.
pub(crate) fn require(holds: bool, rule: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::Setting(rule.into()))
    }
}
