use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

/// Why a tree could not be built, or a file or corpus could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused a file or folder.
    #[error("cannot read {}", path.display())]
    Io {
        /// What was being read.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// A file or folder holds something unusable.
    #[error("{location}: {cause}")]
    File {
        /// Where the fault is.
        location: Location,
        /// What the fault is.
        cause: Cause,
    },
    /// Values given by the caller do not form a tree or a document.
    #[error(transparent)]
    Invalid(#[from] Cause),
}

impl Error {
    pub(crate) fn io(path: &Path, source: io::Error) -> Self {
        let path = path.to_owned();
        Self::Io { path, source }
    }

    pub(crate) fn in_file(path: &Path, line: Option<usize>, cause: Cause) -> Self {
        let location = Location::new(path, line);
        Self::File { location, cause }
    }
}

/// A file and, where one is known, a line of it. Prints as `path:line`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file or folder, as the caller named it.
    pub path: PathBuf,
    /// Counted from 1.
    pub line: Option<usize>,
}

impl Location {
    pub(crate) fn new(path: &Path, line: Option<usize>) -> Self {
        let path = path.to_owned();
        Self { path, line }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// What is wrong. Units are counted from 1 in messages, as treebanks count them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The input is longer than [`MAX_FILE_BYTES`](crate::MAX_FILE_BYTES).
    #[error("larger than the limit of {} MiB", crate::MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// The bytes are not text in the named encoding.
    #[error("not valid {0} text; save the file as UTF-8")]
    Encoding(&'static str),
    /// The content is none of the formats that can be read.
    #[error("not a tree in rs3, rs4, dis, rsd or JSON")]
    UnknownFormat,
    /// The file breaks the grammar of its format.
    #[error("{0}")]
    Syntax(String),
    /// An XML file declares entities, which could expand without bound.
    #[error("XML entity declarations are not accepted")]
    EntityDeclaration,
    /// A JSON document is of a version that this release does not know.
    #[error("JSON format {0} is not known; this release reads format {known}", known = crate::JSON_FORMAT)]
    Version(u64),
    /// There is no unit with any text.
    #[error("there is no text: a tree needs at least one unit")]
    NoUnits,
    /// Two elements share this id.
    #[error("the id {0:?} is used twice")]
    DuplicateId(String),
    /// A parent is named that the file does not define.
    #[error("the parent {0:?} does not exist")]
    MissingParent(String),
    /// A signal or secondary edge names a node that the file does not define.
    #[error("a signal or secondary edge refers to {0:?}, which does not exist")]
    MissingNode(String),
    /// Following parents leads back to the same node.
    #[error("the parents form a cycle: this node is its own ancestor")]
    Cycle,
    /// The children of a node are not next to each other.
    #[error("crossing spans: a node joins units {before} and {after} but not those between them")]
    CrossingSpans {
        /// The last unit before the gap.
        before: usize,
        /// The first unit after it.
        after: usize,
    },
    /// A node has satellites only.
    #[error("a node has satellites but no nucleus")]
    NoNucleus,
    /// A satellite has no relation, or has `span`.
    #[error("a relation needs a name other than \"span\"")]
    MissingRelation,
    /// Splits do not form one binary tree.
    #[error("not a binary tree: {0}")]
    NotBinary(String),
    /// Units do not fit the text or the tree.
    #[error("{0}")]
    Units(String),
    /// Two documents that should hold the same text do not.
    #[error("the two documents hold different texts")]
    TextsDiffer,
    /// A folder holds nothing to read.
    #[error("no tree files (.rs3, .rs4, .dis, .rsd, .json) were found")]
    NoTrees,
    /// A label map has no entry for this relation.
    #[error("the label map has no entry for the relation {relation:?} of {document}")]
    UnmappedRelation {
        /// The name of the document that uses it.
        document: String,
        /// The relation.
        relation: String,
    },
    /// A name is not among the choices of an option.
    #[error("{found:?} is not one of {choices}")]
    UnknownName {
        /// The name given.
        found: String,
        /// The names allowed.
        choices: String,
    },
}

/// A cause and its byte offset, for code that does not know which file it reads.
#[derive(Debug)]
pub(crate) struct Fault {
    pub offset: usize,
    pub cause: Cause,
}

impl Cause {
    pub(crate) fn at(self, offset: usize) -> Fault {
        Fault {
            offset,
            cause: self,
        }
    }
}

impl Fault {
    pub fn syntax(offset: usize, message: impl fmt::Display) -> Self {
        Cause::Syntax(message.to_string()).at(offset)
    }
}

/// The line, counted from 1, that holds a byte offset.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}
