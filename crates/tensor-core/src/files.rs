//! Reading and writing the files of a model folder.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use candle_core::Device;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::{Error, Result, Tensors};

/// Has `write` fill a temporary file, which then replaces `path`: a kill leaves the old or the new.
pub fn replace(path: &Path, write: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
    // A fixed name, so that a killed run's leftover is reused and not piled up.
    let partial = path.with_added_extension("partial");
    let finish = || {
        write(&partial)?;
        File::options().write(true).open(&partial)?.sync_all()?;
        std::fs::rename(&partial, path)
    };
    finish().map_err(|source| {
        let _ = std::fs::remove_file(&partial);
        Error::io("write", path)(source)
    })
}

/// Writes tensors and optional metadata as a safetensors file, whole or not at all.
pub fn write_tensors(
    path: &Path,
    tensors: &Tensors,
    metadata: Option<HashMap<String, String>>,
) -> Result<()> {
    replace(path, |partial| {
        File::create(partial)?;
        // The library leaves its files readable by their owner alone, whatever the umask.
        let permissions = partial.metadata()?.permissions();
        safetensors::serialize_to_file(tensors, metadata, partial)
            .map_err(std::io::Error::other)?;
        std::fs::set_permissions(partial, permissions)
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
