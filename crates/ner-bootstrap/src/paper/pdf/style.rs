//! The type of a paper's body, against which all else is measured.

use super::line::Line;
use super::{median, quantile};

/// Lengths are in points.
pub struct Style {
    size: f32,
    /// The distance between baselines.
    pitch: f32,
    /// The width of a column.
    pub measure: f32,
    /// The share by which sizes of the same type may differ.
    tolerance: f32,
}

impl Style {
    /// `None` if there are no lines.
    pub fn of(pages: &[Vec<Line>], is_ocr: bool) -> Option<Self> {
        let lines = || pages.iter().flatten();
        // Long lines count for more, or the labels of one network would outvote the body.
        let votes = |line: &Line| 1 + line.text.len() / 10;
        let size = median(lines().flat_map(|line| std::iter::repeat_n(line.size, votes(line))))?;
        let is_body =
            |line: &&Line| (line.size / size - 1.0).abs() < 0.1 && line.width() > 8.0 * size;
        let pairs = lines().zip(lines().skip(1));
        let pitches = pairs
            .filter(|(line, next)| is_body(line) && next.is_under(line))
            .map(|(line, next)| next.baseline - line.baseline);
        Some(Self {
            size,
            pitch: quantile(pitches, 0.4).unwrap_or(1.5 * size),
            measure: quantile(lines().filter(is_body).map(Line::width), 0.6).unwrap_or(0.0),
            // OCR guesses the size of each line anew.
            tolerance: if is_ocr { 0.35 } else { 0.03 },
        })
    }

    pub fn is_same_size(&self, a: &Line, b: &Line) -> bool {
        let ratio = match (a.is_japanese, b.is_japanese) {
            (true, false) => b.size / a.size,
            (false, true) => a.size / b.size,
            _ => return (a.size / b.size - 1.0).abs() < self.tolerance,
        };
        (1.0 - self.tolerance..1.09 + self.tolerance).contains(&ratio)
    }

    pub fn is_large(&self, line: &Line) -> bool {
        line.size > (1.09 + self.tolerance) * self.size
    }

    pub fn is_small(&self, line: &Line) -> bool {
        line.size < (1.0 - self.tolerance) * self.size
    }

    /// How far apart two baselines are, in lines of a paragraph.
    pub fn distance(&self, a: &Line, b: &Line) -> f32 {
        let scale = (a.size.min(b.size) / self.size).max(1.0);
        (a.baseline - b.baseline).abs() / (self.pitch * scale)
    }
}
