//! The text of a line. Most PDFs draw no spaces, and every gap in Japanese is justified.

use super::glyph::Glyph;
use super::median;
use crate::paper::role;
use crate::paper::script::{is_digit, is_wide, narrow};

/// The narrowest space between Latin words, in ems.
const WORD_GAP: f32 = 0.15;

/// The narrowest space beside Japanese, in ems: more than a typesetter adds around Latin text.
const JAPANESE_GAP: f32 = 0.7;

/// What a line says.
pub struct Spelling {
    pub text: String,
    /// The raised marks that were left out of the text.
    pub marks: Vec<String>,
    /// Whether one of them stood at the start.
    pub is_marked: bool,
}

pub fn spell(glyphs: &[Glyph], size: f32, baseline: f32) -> Spelling {
    let tracking = tracking(glyphs, size);
    let is_raised =
        |glyph: &Glyph| glyph.size < 0.88 * size && glyph.baseline < baseline - 0.15 * size;
    let mut text = String::new();
    let (mut marks, mut is_marked) = (Vec::new(), false);
    let mut right = f32::INFINITY;
    for run in glyphs.chunk_by(|a, b| is_raised(a) == is_raised(b)) {
        // Left in, the mark of a footnote would turn "5" into "51".
        if is_raised(&run[0]) && is_mark(run, &text) {
            is_marked |= text.is_empty();
            marks.push(run.iter().map(|glyph| glyph.char).collect());
            right = run[run.len() - 1].right;
            continue;
        }
        for (at, glyph) in run.iter().enumerate() {
            let gap = (glyph.left - right) / size - tracking;
            if is_space(&text, gap, &run[at..]) {
                text.push(' ');
            }
            if glyph.char != ' ' || !text.ends_with(' ') {
                text.push(glyph.char);
            }
            right = glyph.right;
        }
    }
    Spelling {
        text: text.trim().to_owned(),
        marks,
        is_marked,
    }
}

/// The gap that the line has between all its letters, in ems.
fn tracking(glyphs: &[Glyph], size: f32) -> f32 {
    let letters = glyphs
        .windows(2)
        .filter(|pair| pair.iter().all(|glyph| glyph.char.is_alphabetic()));
    let gaps = letters.map(|pair| (pair[1].left - pair[0].right) / size);
    let has_japanese = glyphs.iter().any(|glyph| is_wide(glyph.char));
    median(gaps)
        .unwrap_or(0.0)
        .clamp(0.0, if has_japanese { 0.5 } else { 0.1 })
}

/// Whether the raised `run` refers to a note or a source, and is not the exponent of χ or R.
fn is_mark(run: &[Glyph], before: &str) -> bool {
    let mut letters = before
        .chars()
        .rev()
        .take_while(|&c| c.is_alphabetic() && !is_wide(c));
    let follows_symbol = letters.next().is_some() && letters.next().is_none();
    !follows_symbol
        && run
            .iter()
            .any(|glyph| is_digit(glyph.char) || "*∗†‡)".contains(narrow(glyph.char)))
}

/// Whether `gap` is a space between `text` and `rest`.
fn is_space(text: &str, gap: f32, rest: &[Glyph]) -> bool {
    let (Some(last), next) = (text.chars().next_back(), rest[0].char) else {
        return false;
    };
    if gap < WORD_GAP || last.is_whitespace() || next.is_whitespace() {
        return false;
    }
    if !is_wide(last) && !is_wide(next) {
        return true;
    }
    // Only its space tells the caption "図1 結果" from other text, however narrow that is.
    let parts_caption = || {
        let title = String::from_iter(rest.iter().take(3).map(|glyph| glyph.char));
        role::is_caption(&format!("{text} {title}")) && !role::is_caption(&format!("{text}{title}"))
    };
    gap > JAPANESE_GAP || (text.len() < 16 && is_digit(last) && parts_caption())
}
