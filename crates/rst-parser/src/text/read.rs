//! From bytes to a text that can be parsed.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};

use crate::{Error, MAX_TEXT_BYTES, Result};

/// Reads UTF-8, or UTF-16 with a byte-order mark, and refuses what no model could parse: too much,
/// nothing, or binary data. A byte-order mark stays in the text, so that offsets count it.
pub fn read_text(reader: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    reader
        .take(MAX_TEXT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(Error::Read)?;
    Error::check_length("bytes", bytes.len(), MAX_TEXT_BYTES)?;
    let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
    let (text, malformed) = encoding.decode_without_bom_handling(&bytes);
    check(&text)?;
    if malformed {
        let line = 1 + text
            .chars()
            .take_while(|&c| c != char::REPLACEMENT_CHARACTER)
            .filter(|&c| c == '\n')
            .count();
        return Err(Error::Encoding { line });
    }
    Ok(text.into_owned())
}

pub(super) fn check(text: &str) -> Result<()> {
    Error::check_length("bytes", text.len(), MAX_TEXT_BYTES)?;
    if text.contains('\0') {
        return Err(Error::Binary);
    }
    if text.chars().all(rst_tree::is_blank) {
        Err(Error::Empty)
    } else {
        Ok(())
    }
}
