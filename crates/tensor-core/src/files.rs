//! Reading the files of a model folder, and writing any file whole or not at all.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use candle_core::Device;
use safetensors::tensor::{Metadata, TensorInfo, View};
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::{Error, Result, Tensors};

/// Starts the name of a file that is still being written, or whose writer was killed.
const DRAFT: &str = ".tsumugi-draft-";

/// A hidden file beside `path`, with a name of its own and the permissions of any new file.
/// Missing folders are created.
fn draft(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new()
        .prefix(DRAFT)
        .make_in(folder, |path| File::create_new(path))?;
    write(draft.as_file_mut())?;
    Ok(draft)
}

/// Has `write` fill a new file, which then takes the place of `path`. A kill or a full disk leaves
/// the old file, and several processes may write at once. To outlast a power cut too, `write` must sync.
pub fn replace_with(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let written =
        draft(path, write).and_then(|draft| draft.persist(path).map_err(|failure| failure.error));
    written.map(drop).map_err(Error::io("write", path))
}

fn synced(content: &str) -> impl FnOnce(&mut File) -> io::Result<()> {
    |file| {
        file.write_all(content.as_bytes())
            .and_then(|()| file.sync_all())
    }
}

/// [`replace_with`] for a text, which is synced.
pub fn replace(path: &Path, content: &str) -> Result<()> {
    replace_with(path, synced(content))
}

/// The same, unless a file is there already.
pub fn create(path: &Path, content: &str) -> Result<()> {
    match draft(path, synced(content)).and_then(|draft| Ok(draft.persist_noclobber(path)?)) {
        Err(error) if !path.is_file() => Err(Error::io("write", path)(error)),
        _ => Ok(()),
    }
}

/// Deletes what killed writers left in a folder that no other process is writing to.
pub(crate) fn remove_drafts(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(DRAFT) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

/// Writes tensors and optional metadata as a safetensors file. The library's own writers hold the
/// whole file in memory, or make one that only its owner can read.
pub fn write_tensors(
    path: &Path,
    tensors: &Tensors,
    metadata: Option<HashMap<String, String>>,
) -> Result<()> {
    let mut tensors: Vec<_> = tensors.iter().collect();
    // The widest types come first, so that each is aligned.
    tensors.sort_by_key(|(_, tensor)| std::cmp::Reverse(View::dtype(tensor).bitsize()));
    let mut end = 0;
    let place = |&(name, tensor): &(&String, &candle_core::Tensor)| {
        end += tensor.data_len();
        let info = TensorInfo {
            dtype: View::dtype(tensor),
            shape: tensor.dims().into(),
            data_offsets: (end - tensor.data_len(), end),
        };
        (name.clone(), info)
    };
    let header = Metadata::new(metadata, tensors.iter().map(place).collect());
    replace_with(path, |file| {
        let mut header = serde_json::to_vec(&header.map_err(io::Error::other)?)?;
        header.resize(header.len().next_multiple_of(8), b' ');
        file.write_all(&(header.len() as u64).to_le_bytes())?;
        file.write_all(&header)?;
        tensors
            .iter()
            .try_for_each(|(_, tensor)| file.write_all(&tensor.data()))?;
        file.sync_all()
    })
}

/// Reads the tensors from the bytes of a safetensors file. `path` is for messages.
pub fn read_tensors(bytes: &[u8], path: &Path) -> Result<Tensors> {
    let tensors =
        candle_core::safetensors::load_buffer(bytes, &Device::Cpu).map_err(Error::damaged(path))?;
    Ok(tensors.into_iter().collect())
}

/// Maps a file into memory, so that only the parts in use are read.
#[allow(unsafe_code)]
pub fn map(path: &Path) -> Result<memmap2::Mmap> {
    let file = File::open(path).map_err(Error::io("read", path))?;
    // SAFETY: this crate and the hub client replace files by renaming, and never change one in place.
    unsafe { memmap2::Mmap::map(&file) }.map_err(Error::io("read", path))
}

/// Reads JSON, with or without a byte-order mark. `path` is for messages.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8], path: &Path) -> Result<T> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
        .map_err(Error::damaged(path))
}

/// Reads a JSON object whose `format` is at most `known`.
pub fn parse_versioned_json<T: DeserializeOwned>(
    bytes: &[u8],
    path: &Path,
    known: u32,
) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }
    match parse_json::<Header>(bytes, path)?.format {
        found if found > known => Err(Error::NewerFormat {
            path: path.into(),
            found,
            known,
        }),
        _ => parse_json(bytes, path),
    }
}

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn checksum(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
