//! The hidden text that OCR adds to a scan.

use super::glyph::Glyph;
use crate::paper::script::is_wide;

/// OCR parts the words of Japanese with spaces, and makes their boxes too narrow.
pub fn close_up_japanese(glyphs: &mut Vec<Glyph>) {
    let mut kept: Vec<Glyph> = Vec::new();
    for &glyph in glyphs.iter() {
        let is_spaced = kept.last().is_some_and(|last| last.char == ' ');
        let end = kept.len() - usize::from(is_spaced);
        if let Some(last) = kept[..end].last_mut()
            && is_wide(last.char)
            && is_wide(glyph.char)
            && (glyph.left - last.right).abs() < 2.0 * glyph.size
        {
            last.right = glyph.left;
            kept.truncate(end);
        }
        kept.push(glyph);
    }
    *glyphs = kept;
}
