//! The paragraphs of plain text, where a line break may or may not end one.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::paragraph::Paragraph;
use super::script::{is_wide, width};
use super::split::{ends_sentence, is_line_break};
use super::wrap::LineBreak;
use super::{MAX_TEXT_BYTES, Problem};

/// A wrapped line is compared with this many lines on either side.
const NEIGHBOURS: usize = 3;

/// Text is not wrapped at fewer columns; shorter lines are cells or items.
const MIN_WRAP_WIDTH: usize = 20;

/// How long a line can be and yet have been wrapped, against the longest near it.
const FULL_PERCENT: usize = 75;

/// How long a line must be for its length alone to show that.
const FLUSH_PERCENT: usize = 95;

pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    if let Some((encoding, mark)) = Encoding::for_bom(bytes).filter(|&(it, _)| it != UTF_8) {
        if bytes.len() > MAX_TEXT_BYTES {
            return Err(Problem::TextTooLarge);
        }
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
        return text.ok_or(Problem::NotUtf8 { line: 1 });
    }
    if bytes.contains(&0) {
        return Err(Problem::Binary);
    }
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(Problem::TextTooLarge);
    }
    let not_utf8 = |at: usize| Problem::NotUtf8 {
        line: bytes[..at].iter().filter(|&&byte| byte == b'\n').count() + 1,
    };
    let text = str::from_utf8(bytes).map_err(|error| not_utf8(error.valid_up_to()))?;
    // ISO-2022-JP is valid UTF-8, and nonsense when read as such.
    text.find("\x1b$B")
        .map_or(Ok(text.into()), |at| Err(not_utf8(at)))
}

pub fn paragraphs(text: &str) -> Vec<Paragraph> {
    let text = text
        .replace("\r\n", "\n")
        .replace(['\u{feff}', '\u{200b}'], "");
    let lines: Vec<_> = text.split(is_line_break).map(str::trim_end).collect();
    let mut paragraphs: Vec<Paragraph> = Vec::new();
    for block in lines.split(|line| line.is_empty()) {
        let (mut first, mut opening) = (0, "");
        for (at, line) in block.iter().enumerate() {
            if at == 0 || !is_wrapped(block, opening, first, at - 1) {
                paragraphs.push(Paragraph::default());
                (first, opening) = (at, line.trim());
            }
            if let Some(paragraph) = paragraphs.last_mut() {
                paragraph.lines.push((line.trim().to_owned(), None));
            }
        }
    }
    paragraphs
}

/// Whether the paragraph that began with `opening`, at line `first`, goes on after line `at`.
fn is_wrapped(block: &[&str], opening: &str, first: usize, at: usize) -> bool {
    let (line, next) = (block[at], block[at + 1]);
    let is_row = |line: &str| line.trim().contains('\t') || line.starts_with('|');
    if is_row(line) || is_row(next) {
        return false;
    }
    let is_full = fills(block, at, FULL_PERCENT);
    let is_indented =
        next.starts_with(char::is_whitespace) && !line.starts_with(char::is_whitespace);
    let line_break = LineBreak {
        opening,
        line: line.trim(),
        next: next.trim(),
        is_first: at == first,
        is_full,
        is_flush: fills(block, at, FLUSH_PERCENT) && !is_indented && is_among_wrapped(block, at),
        is_indented: next.starts_with('\u{3000}'),
    };
    line_break.is_wrap()
}

fn neighbours(block: &[&str], at: usize) -> std::ops::Range<usize> {
    at.saturating_sub(NEIGHBOURS)..block.len().min(at + NEIGHBOURS + 1)
}

/// Whether line `at` and the next word make `percent` of the longest line near it, in columns or
/// in characters.
fn fills(block: &[&str], at: usize, percent: usize) -> bool {
    let word = block[at + 1]
        .trim_start()
        .split(|c| c == ' ' || is_wide(c))
        .next();
    let measures: [fn(&str) -> usize; 2] = [width, |line| line.chars().count()];
    measures.iter().any(|measure| {
        let longest = neighbours(block, at).map(|near| measure(block[near])).max();
        (measure(block[at]) + word.map_or(0, measure)) * 100 >= longest.unwrap_or(0) * percent
    }) && width(block[at]) + word.map_or(0, width) >= MIN_WRAP_WIDTH
}

/// Whether a line near `at` is broken within a sentence, as none is with a paragraph to a line.
fn is_among_wrapped(block: &[&str], at: usize) -> bool {
    neighbours(&block[..block.len() - 1], at).any(|near| {
        !ends_sentence(block[near], block[near + 1]) && fills(block, near, FULL_PERCENT)
    })
}
