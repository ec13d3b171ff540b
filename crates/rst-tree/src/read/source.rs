//! From a file to text, within the size limit.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::Event;

use crate::error::line_at;
use crate::{Cause, Error};

/// The largest file that is read: 256 MiB.
pub const MAX_FILE_BYTES: usize = 256 << 20;

pub fn read_text(path: &Path) -> Result<String, Error> {
    Ok(decode(&file_bytes(path)?, path)?.into_owned())
}

pub fn file_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let file = File::open(path).map_err(|error| Error::io(path, error))?;
    let length = file
        .metadata()
        .map_err(|error| Error::io(path, error))?
        .len();
    let length = usize::try_from(length).unwrap_or(usize::MAX);
    check_size(length, path)?;
    stream_bytes(file, length, path)
}

/// Stops one byte past the limit, which [`decode`] then refuses.
pub fn stream_bytes(reader: impl Read, expected: usize, path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::with_capacity(expected);
    let mut reader = reader.take(MAX_FILE_BYTES as u64 + 1);
    reader
        .read_to_end(&mut bytes)
        .map_err(|error| Error::io(path, error))?;
    Ok(bytes)
}

fn check_size(length: usize, path: &Path) -> Result<(), Error> {
    if length > MAX_FILE_BYTES {
        return Err(Error::in_file(path, None, Cause::TooLarge));
    }
    Ok(())
}

/// Decodes as a byte-order mark or an XML declaration says, and otherwise as UTF-8.
pub fn decode<'a>(bytes: &'a [u8], path: &Path) -> Result<Cow<'a, str>, Error> {
    check_size(bytes.len(), path)?;
    let (text, encoding, is_malformed) = declared_encoding(bytes).unwrap_or(UTF_8).decode(bytes);
    if is_malformed {
        let line = text
            .find(char::REPLACEMENT_CHARACTER)
            .map(|offset| line_at(&text, offset));
        return Err(Error::in_file(path, line, Cause::Encoding(encoding.name())));
    }
    Ok(text)
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]);
    match quick_xml::Reader::from_str(head.trim_start()).read_event() {
        // A declaration that is legible as ASCII is not in UTF-16, whatever it says.
        Ok(Event::Decl(declaration)) => {
            let label = declaration.encoding()?.ok()?;
            Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
        }
        _ => None,
    }
}
