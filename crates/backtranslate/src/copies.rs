//! A folder of copies: one JSON tree for each, and a hidden record of how they were made.

use std::path::{Path, PathBuf};

use rst_tree::{Document, Format, Reading};
use serde::Deserialize;
use serde_json::json;

use tensor_core::files;

use crate::{Error, Plan, Result, RoundTrip, Treebank};

const FORMAT: u32 = 1;
const RECORD: &str = ".augment.json";

#[derive(Deserialize)]
struct Record {
    /// The copies in the finished folder.
    documents: usize,
    /// A digest of all that decides them.
    identity: String,
}

/// A folder that holds the copies of one treebank under one plan. Its shards may write at once.
pub struct CopyFolder(PathBuf);

impl CopyFolder {
    /// Creates the folder, or goes on with one that was begun with the same arguments.
    /// `treebank` is the whole one, not a shard.
    pub fn open(
        folder: impl AsRef<Path>,
        treebank: &Treebank,
        plan: &Plan,
        round_trip: &RoundTrip,
    ) -> Result<Self> {
        plan.check()?;
        let folder = folder.as_ref();
        // The record comes before any copy, so this order cannot mistake another shard's files.
        let has_trees =
            folder.is_dir() && !rst_tree::find_files(folder, rst_tree::EXTENSIONS)?.is_empty();
        if has_trees && !folder.join(RECORD).exists() {
            return Err(unusable(
                folder,
                "it holds other trees; choose an empty folder",
            ));
        }
        let render = |source: &Document| source.render(Format::Json);
        let sources: String = treebank.documents().iter().map(render).collect();
        let translators = round_trip.identity();
        let identity = files::checksum(json!([sources, plan, translators]).to_string().as_bytes());
        let record = json!({
            "format": FORMAT,
            "documents": treebank.documents().len() * plan.copies,
            "identity": identity,
            "plan": plan,
            "translators": translators,
        });
        files::create(&folder.join(RECORD), &format!("{record:#}\n"))?;
        if read_record(folder)?.identity != identity {
            return Err(unusable(
                folder,
                "it was begun with another corpus, translator or settings; repeat those, or choose another folder",
            ));
        }
        Ok(Self(folder.into()))
    }

    /// Writes a copy under its name, whole or not at all.
    pub fn write(&self, copy: &Document) -> Result<()> {
        let path = self.0.join(copy.file_stem() + ".json");
        Ok(files::replace(&path, &copy.render(Format::Json))?)
    }
}

/// Reads all trees under a folder, in the order of their files' names.
///
/// # Errors
/// If there are none, or the folder is a [`CopyFolder`] that lacks some.
pub fn read_copies(folder: impl AsRef<Path>) -> Result<Reading> {
    let folder = folder.as_ref();
    let (mut documents, mut notices) = (Vec::new(), Vec::new());
    for path in rst_tree::find_files(folder, rst_tree::EXTENSIONS)? {
        let reading = rst_tree::read_file(path)?;
        documents.extend(reading.documents);
        notices.extend(reading.notices);
    }
    if folder.join(RECORD).exists() {
        let (found, expected) = (documents.len(), read_record(folder)?.documents);
        if found < expected {
            let why = format!(
                "it holds {found} of {expected}; finish augmenting, with every shard, \
                 or delete its {RECORD} to use these alone"
            );
            return Err(unusable(folder, &why));
        }
    }
    if documents.is_empty() {
        return Err(unusable(folder, "it holds no trees"));
    }
    Ok(Reading { documents, notices })
}

fn read_record(folder: &Path) -> Result<Record> {
    let path = folder.join(RECORD);
    Ok(files::parse_versioned_json(
        &files::map(&path)?,
        &path,
        FORMAT,
    )?)
}

fn unusable(folder: &Path, why: &str) -> Error {
    Error::Folder {
        folder: folder.into(),
        why: why.into(),
    }
}
