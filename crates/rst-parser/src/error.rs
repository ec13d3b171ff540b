//! What can go wrong.

use std::sync::Arc;

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to load or train a model, or to parse a text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text has nothing but white space.
    #[error("there is no text to parse: the input is empty")]
    Empty,
    /// The text holds a NUL character.
    #[error("this is binary data, not plain text: it holds NUL bytes")]
    Binary,
    /// The bytes are not in a Unicode encoding.
    #[error("line {line} is not valid UTF-8; if this is text, save it as UTF-8")]
    Encoding {
        /// The line with the first such bytes.
        line: usize,
    },
    /// The input could not be read.
    #[error("cannot read the text")]
    Read(#[source] std::io::Error),
    /// The text is past a stated limit.
    #[error("the text is over the limit of {limit} {what}; cut it into parts")]
    TooLong {
        /// `bytes` or `tokens`.
        what: &'static str,
        /// How many are allowed.
        limit: usize,
    },
    /// Most of the text is in a script that the model was not trained on.
    #[error(
        "the text is mostly in the {found} script, and this model was trained on {known}; use a model for its language"
    )]
    Script {
        /// The commonest such script.
        found: &'static str,
        /// The scripts of the training data.
        known: String,
    },
    /// A [fixed](crate::Fixed) part cannot be a node.
    #[error("cannot fix the characters {}-{}: {why}", chars.start, chars.end)]
    Fixed {
        /// The part.
        chars: std::ops::Range<usize>,
        /// What is in the way.
        why: &'static str,
    },
    /// EDUs were asked of a model that was trained on sentences.
    #[error("this model was trained on sentences, and cannot find EDUs")]
    SentenceModel,
    /// The data or a setting does not allow training.
    #[error("cannot train: {0}")]
    Untrainable(&'static str),
    /// A document for pre-training comes from one that the model will be scored on.
    #[error(
        "cannot pre-train on {copy}: by its {evidence} it is a copy of {held_out}, a development or test document"
    )]
    Leak {
        /// Its name.
        copy: String,
        /// The name of the held-out document.
        held_out: String,
        /// `name` or `text`.
        evidence: &'static str,
    },
    /// A document for pre-training is labelled otherwise than the gold ones.
    #[error("no gold training document has its relation {0:?}")]
    UnknownRelation(String),
    /// One document of a treebank cannot be used.
    #[error("in the document {name}")]
    InDocument {
        /// Its name.
        name: String,
        /// What is wrong with it.
        source: Box<Error>,
    },
    /// The model failed on a batch of texts that this one was in.
    #[error(transparent)]
    Batch(Arc<Error>),
    /// A model's files or tensors are at fault.
    #[error(transparent)]
    Model(#[from] tensor_core::Error),
    /// A tree could not be built.
    #[error(transparent)]
    Tree(#[from] rst_tree::Error),
    /// A parse could not be scored.
    #[error(transparent)]
    Score(#[from] metrics::Error),
}

impl Error {
    pub(crate) fn in_document(document: &rst_tree::Document) -> impl FnOnce(Self) -> Self {
        |source| Self::InDocument {
            name: document.name().into(),
            source: source.into(),
        }
    }

    pub(crate) fn check_length(what: &'static str, found: usize, limit: usize) -> Result<()> {
        if found > limit {
            Err(Self::TooLong { what, limit })
        } else {
            Ok(())
        }
    }
}

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        Self::Model(error.into())
    }
}
