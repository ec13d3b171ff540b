//! Discourse trees in Rhetorical Structure Theory (RST): treebank formats, conversion, drawing.
//!
//! A [`Document`] is a text, its [`Unit`]s and an n-ary [`Tree`] over them. [`read_file`] and
//! [`read_bytes`] make documents of rs3, rs4, dis, rsd and JSON, [`Corpus::load`] of a whole
//! treebank, and [`Document::from_binary`] of a parser's [`BinaryTree`].
//! [`Document::render`] writes any [`Format`]. Nothing recurses, so depth is no limit.
//!
//! ```
//! use rst_tree::{Format, Nuclearity};
//!
//! let dis = "( Root (span 1 2)
//!     ( Satellite (leaf 1) (rel2par Cause) (text _!It rained,_!) )
//!     ( Nucleus (leaf 2) (rel2par span) (text _!so we stayed in._!) ) )";
//! let reading = rst_tree::read_bytes(dis.as_bytes(), "rain.dis")?;
//! let document = &reading.documents[0];
//!
//! assert_eq!(document.text(), "It rained, so we stayed in.");
//! assert_eq!(document.binary_tree().splits()[0].nuclearity, Nuclearity::SN);
//! assert!(document.render(Format::Rs3).contains(r#"parent="2" relname="cause""#));
//! # Ok::<(), rst_tree::Error>(())
//! ```

mod annotations;
mod binary;
mod confidence;
mod corpus;
mod document;
mod draw;
mod error;
mod labels;
mod names;
mod notice;
mod read;
mod text;
mod tree;
mod write;

pub use annotations::{Annotations, RelationType, SecondaryEdge, Signal, SignalSource, SignalType};
pub use binary::{BinaryTree, Nuclearity, Split};
pub use confidence::Confidence;
pub use corpus::{Corpus, Part};
pub use document::{Document, Leaves, Unit};
pub use draw::html::comparison_page;
pub use error::{Cause, Error, Location};
pub use labels::LabelMap;
pub use notice::{Irregularity, Notice};
pub use read::{
    EXTENSIONS, MAX_FILE_BYTES, Reading, document_name, find_files, read_bytes, read_file,
    read_from,
};
pub use text::{begins_sentence, is_blank, visible_chars};
pub use tree::{Dependency, Node, Role, Tree};
pub use write::{Format, JSON_FORMAT};
