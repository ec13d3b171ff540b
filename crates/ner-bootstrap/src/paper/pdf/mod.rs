//! The paragraphs of a PDF: glyphs make lines, lines make blocks, and blocks flow together.

mod block;
mod damage;
mod effort;
mod flow;
mod glyph;
mod line;
mod margin;
mod ocr;
mod order;
mod spelling;
mod style;
mod unpack;

use std::panic::catch_unwind;

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use memchr::memmem;

use super::paragraph::Paragraph;
use super::{MAX_PAGES, MAX_TEXT_BYTES, Problem};
use line::Line;
use style::Style;

/// Some servers put up to this many bytes before the header, and viewers accept that.
const MAX_PREAMBLE_BYTES: usize = 1024;

/// A scan has fewer characters on a page: those of a library's stamp or cover sheet.
const MIN_CHARS_PER_PAGE: usize = 200;

/// Whether these are the bytes of a PDF, by its header.
pub fn is_pdf(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(MAX_PREAMBLE_BYTES)];
    // Text that only mentions the header has no objects.
    memmem::find(start, b"%PDF-")
        .is_some_and(|at| at == 0 || memmem::find(bytes, b"endobj").is_some())
}

pub fn paragraphs(bytes: &[u8]) -> Result<Vec<Paragraph>, Problem> {
    if damage::is_cut(bytes) {
        return Err(Problem::Damaged);
    }
    damage::check_index(bytes)?;
    let (mut pages, is_ocr) =
        catch_unwind(|| read_pages(bytes)).unwrap_or(Err(Problem::Damaged))?;
    let style = Style::of(&pages, is_ocr).ok_or(Problem::Scanned)?;
    margin::remove_running_heads(&mut pages, &style);
    Ok(flow::paragraphs(&block::blocks(&pages, &style), &style))
}

/// The lines of each page, and whether they are mostly the hidden text that OCR adds to a scan.
fn read_pages(bytes: &[u8]) -> Result<(Vec<Vec<Line>>, bool), Problem> {
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Problem::Locked,
        LoadPdfError::Invalid => Problem::Damaged,
    })?;
    match pdf.pages().len() {
        0 => return Err(Problem::Damaged),
        1..=MAX_PAGES => {}
        _ => return Err(Problem::TooManyPages),
    }
    damage::check_streams(&pdf)?;
    let mut room = unpack::Room::default();
    for page in pdf.pages().iter() {
        effort::check_page(page, &mut room)?;
    }
    let cache = InterpreterCache::new();
    let mut pages = Vec::new();
    let (mut chars, mut bytes, mut unknown, mut hidden, mut pictures) = (0, 0, 0, 0, 0);
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        let drawing = glyph::draw(page, &cache)?;
        for glyph in &drawing.glyphs {
            chars += 1;
            bytes += glyph.char.len_utf8();
            unknown += usize::from(glyph.char == char::REPLACEMENT_CHARACTER);
        }
        if bytes > MAX_TEXT_BYTES {
            return Err(Problem::TextTooLarge);
        }
        hidden += drawing.hidden;
        pictures += usize::from(drawing.is_picture);
        pages.push(line::lines(&drawing.glyphs, number));
    }
    if pictures * 2 > pages.len() && chars < MIN_CHARS_PER_PAGE * pages.len() && hidden == 0 {
        Err(Problem::Scanned)
    } else if unknown * 3 > chars {
        Err(Problem::UnreadableFonts)
    } else {
        Ok((pages, hidden * 2 > chars))
    }
}

/// The value that `share` of `values` lie below.
fn quantile(values: impl Iterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<_> = values.collect();
    let at = (values.len().checked_sub(1)? as f32 * share).round() as usize;
    let at = at.min(values.len() - 1);
    Some(*values.select_nth_unstable_by(at, f32::total_cmp).1)
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    quantile(values, 0.5)
}
