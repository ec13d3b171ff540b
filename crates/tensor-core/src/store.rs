//! Files that several processes may write at once, and that a kill leaves whole or absent.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Writes `content` to `path`, in place of what is there. Missing folders are created.
pub fn replace(path: &Path, content: &str) -> Result<()> {
    let written = draft(path, content).and_then(|draft| Ok(draft.persist(path)?));
    written.map(drop).map_err(Error::io("write", path))
}

/// Writes `content` to `path` unless a file is there already.
pub fn create(path: &Path, content: &str) -> Result<()> {
    match draft(path, content).and_then(|draft| Ok(draft.persist_noclobber(path)?)) {
        Err(error) if !path.is_file() => Err(Error::io("write", path)(error)),
        _ => Ok(()),
    }
}

/// A hidden file beside `path`, with a name of its own and the permissions of any new file.
fn draft(path: &Path, content: &str) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.write_all(content.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
