//! Lines of bytes in bounded memory.
//!
//! Everything that is read from an R file is ASCII, and neither CP932 nor UTF-8 has a line break
//! inside a character, so those files are never decoded.

use std::io::{self, BufRead};

/// Room for a matrix row of several hundred thousand words. The rest of a longer line is skipped.
pub(super) const MAX_LINE_BYTES: usize = 2 << 20;

/// Calls `visit` with the number (from 1) and the start of each line that is not empty.
pub(super) fn for_each_line(
    mut reader: impl BufRead,
    mut visit: impl FnMut(usize, &[u8]),
) -> io::Result<()> {
    let mut line = Vec::new();
    let mut number = 1;
    loop {
        let buffer = reader.fill_buf()?;
        let line_end = memchr::memchr2(b'\n', b'\r', buffer);
        let piece = &buffer[..line_end.unwrap_or(buffer.len())];
        line.extend_from_slice(&piece[..piece.len().min(MAX_LINE_BYTES - line.len())]);
        if (line_end.is_some() || buffer.is_empty()) && !line.is_empty() {
            visit(number, &line);
            line.clear();
        }
        if buffer.is_empty() {
            return Ok(());
        }
        number += usize::from(line_end.is_some_and(|end| buffer[end] == b'\n'));
        let consumed = line_end.map_or(buffer.len(), |end| end + 1);
        reader.consume(consumed);
    }
}
