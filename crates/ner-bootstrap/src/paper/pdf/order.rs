//! The reading order of a page.
//!
//! Word processors and TeX draw text in reading order, which also covers layouts that no rule
//! would. So that order is kept, unless it runs against two columns.

use super::glyph::Glyph;

/// A column has at least this many lines.
const MIN_LINES: usize = 3;

/// A line of a column has at least this many glyphs; a cell of a table has fewer.
const MIN_GLYPHS: usize = 15;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Both,
    Left,
    Right,
}

fn span(piece: &[Glyph]) -> (f32, f32) {
    (piece[0].left, piece[piece.len() - 1].right)
}

pub fn sort(pieces: &mut [Vec<Glyph>]) {
    let long = || pieces.iter().filter(|piece| piece.len() >= MIN_GLYPHS);
    let left = long()
        .map(|piece| span(piece).0)
        .fold(f32::INFINITY, f32::min);
    let right = long()
        .map(|piece| span(piece).1)
        .fold(f32::NEG_INFINITY, f32::max);
    let middle = left.midpoint(right);
    let side = |piece: &[Glyph]| match span(piece) {
        (_, right) if right < middle => Side::Left,
        (left, _) if left > middle => Side::Right,
        _ => Side::Both,
    };

    let (mut after_right, mut late_lines) = (false, 0);
    let mut counts = [0; 3];
    for piece in long().filter(|piece| span(piece).1 - span(piece).0 > 0.38 * (right - left)) {
        counts[side(piece) as usize] += 1;
        match side(piece) {
            Side::Right => after_right = true,
            Side::Left => late_lines += usize::from(after_right),
            Side::Both => after_right = false,
        }
    }
    let [across, on_left, on_right] = counts;
    if on_right < MIN_LINES
        || late_lines < MIN_LINES - 1
        || late_lines * 2 < on_left
        || across > on_left + on_right
    {
        return;
    }

    // Whatever crosses the gutter starts a new band of columns.
    let mut bands: Vec<_> = pieces
        .iter()
        .filter(|piece| side(piece) == Side::Both)
        .map(|piece| piece[0].baseline)
        .collect();
    bands.sort_by(f32::total_cmp);
    pieces.sort_by_cached_key(|piece| {
        let baseline = piece[piece.len() / 2].baseline;
        let band = bands.partition_point(|&top| top <= baseline + piece[0].size / 2.0);
        (
            band,
            side(piece),
            baseline.round() as i32,
            piece[0].left as i32,
        )
    });
}
