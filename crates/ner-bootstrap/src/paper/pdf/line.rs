//! The lines of a page.

use super::glyph::Glyph;
use super::spelling::{Spelling, spell};
use super::{median, order};
use crate::paper::script::is_wide;

/// A wider gap, in ems, parts cells or columns rather than words.
pub const CELL_GAP: f32 = 1.4;

/// Bold type is faked by printing again within this many glyphs.
const OVERPRINT_REACH: usize = 100;

/// Lengths are in points.
#[derive(Debug)]
pub struct Line {
    /// Trimmed, and not empty.
    pub text: String,
    pub page: u32,
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
    /// Whether `size` is that of Japanese type, which TeX sets smaller than the Latin beside it.
    pub is_japanese: bool,
    /// The width of what could not have been broken off its start.
    pub first_word: f32,
    /// The widest gap between two glyphs.
    pub widest_gap: f32,
    /// Its raised marks, which refer to notes and are not in `text`.
    pub marks: Vec<String>,
    /// Whether it starts with a raised mark, as a footnote does.
    pub is_marked: bool,
}

impl Line {
    pub fn width(&self) -> f32 {
        self.right - self.left
    }

    /// Whether this line is lower on the same page than `other`, and in its column.
    pub fn is_under(&self, other: &Self) -> bool {
        self.page == other.page
            && self.baseline > other.baseline
            && self.left < other.right
            && other.left < self.right
    }

    fn new(glyphs: &[Glyph], page: u32) -> Option<Self> {
        let inked = || glyphs.iter().filter(|glyph| !glyph.char.is_whitespace());
        let japanese = median(
            inked()
                .filter(|glyph| is_wide(glyph.char))
                .map(|glyph| glyph.size),
        );
        let size = japanese.or_else(|| median(inked().map(|glyph| glyph.size)))?;
        let baseline = median(inked().map(|glyph| glyph.baseline))?;
        let Spelling {
            text,
            marks,
            is_marked,
        } = spell(glyphs, size, baseline);
        let (first, last) = (inked().next()?, inked().next_back()?);
        let pairs = || inked().zip(inked().skip(1));
        let word_end = pairs()
            .find(|(a, b)| is_wide(a.char) || is_wide(b.char) || b.left - a.right > 0.15 * size);
        text.contains(|c| c != char::REPLACEMENT_CHARACTER && c != ' ')
            .then(|| Self {
                text,
                page,
                left: first.left,
                right: last.right,
                baseline,
                size,
                is_japanese: japanese.is_some(),
                first_word: word_end.map_or(last, |pair| pair.0).right - first.left,
                widest_gap: glyphs
                    .windows(2)
                    .map(|pair| pair[1].left - pair[0].right)
                    .fold(0.0, f32::max),
                marks,
                is_marked,
            })
    }
}

/// The lines in reading order.
pub fn lines(glyphs: &[Glyph], page: u32) -> Vec<Line> {
    let usual_size = median(glyphs.iter().map(|glyph| glyph.size)).unwrap_or(0.0);
    let is_ruby =
        |glyph: &Glyph| glyph.size < 0.62 * usual_size && matches!(glyph.char, 'ぁ'..='ー' | ' ');
    let mut pieces = pieces(glyphs);
    pieces.retain(|piece| !piece.iter().all(is_ruby));
    order::sort(&mut pieces);
    let rows = pieces.chunk_by(|a, b| follows(&a[a.len() - 1], &b[0]));
    rows.filter_map(|row| Line::new(&row.concat(), page))
        .collect()
}

/// Whether `next` is further on in the same row, be it raised, lowered or kerned back.
fn follows(last: &Glyph, next: &Glyph) -> bool {
    let size = last.size.max(next.size);
    (next.baseline - last.baseline).abs() < 0.65 * size && next.left > last.left - 2.0 * size
}

/// Runs of glyphs that were drawn one after the other, with no wide gap. None is empty.
fn pieces(glyphs: &[Glyph]) -> Vec<Vec<Glyph>> {
    let mut pieces: Vec<Vec<Glyph>> = Vec::new();
    for glyph in glyphs {
        match pieces.last_mut() {
            Some(piece) if overprints(piece, glyph) => {}
            Some(piece)
                if piece.last().is_some_and(|last| {
                    follows(last, glyph) && glyph.left - last.right < CELL_GAP * glyph.size
                }) =>
            {
                piece.push(*glyph);
            }
            _ if glyph.char.is_whitespace() => {}
            _ => pieces.push(vec![*glyph]),
        }
    }
    pieces
}

fn overprints(piece: &[Glyph], glyph: &Glyph) -> bool {
    let near = 0.1 * glyph.size;
    let passed = piece.iter().rev().take(OVERPRINT_REACH);
    passed
        .take_while(|old| old.left > glyph.left - near)
        .any(|old| {
            old.char == glyph.char
                && old.right > old.left
                && old.left < glyph.left + near
                && (old.baseline - glyph.baseline).abs() < near
        })
}
