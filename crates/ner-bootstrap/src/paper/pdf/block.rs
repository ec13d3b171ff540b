//! Blocks: the parts of paragraphs that stand unbroken in one column.

use std::collections::HashSet;

use super::line::{CELL_GAP, Line};
use super::style::Style;
use crate::paper::role;
use crate::paper::script::is_digit;
use crate::paper::split::ends_sentence;
use crate::paper::wrap::LineBreak;

/// The edges of a column are taken from this many lines on either side.
const NEIGHBOURS: usize = 3;

/// The least indent, in ems. A Japanese bracket hangs out by half of one.
const INDENT: f32 = 0.7;

pub struct Block<'a> {
    /// At least one.
    pub lines: &'a [Line],
    /// Whether it is a row of a table, or labels of a figure.
    pub is_row: bool,
    /// Whether it is a footnote, or the note under a table.
    pub is_note: bool,
    /// Whether the first line is indented.
    pub is_indented: bool,
    /// The room that is left after the last line, in points.
    pub room: f32,
}

pub fn blocks<'a>(pages: &'a [Vec<Line>], style: &Style) -> Vec<Block<'a>> {
    let is_close = |line: &Line, next: &Line| {
        next.is_under(line)
            && style.is_same_size(line, next)
            && style.distance(line, next) < 1.2
            && !next.is_marked
    };
    let marks = pages.iter().flatten().flat_map(|line| &line.marks);
    let marks: HashSet<_> = marks.map(String::as_str).collect();
    let is_note = |line: &Line| {
        // LibreOffice does not raise the number in the footnote itself.
        let rest = line.text.trim_start_matches(is_digit);
        let is_numbered = marks.contains(&line.text[..line.text.len() - rest.len()])
            && rest.starts_with(char::is_alphabetic);
        line.is_marked || role::is_note(&line.text) || (is_numbered && style.is_small(line))
    };
    let mut blocks = Vec::new();
    for run in pages.iter().flat_map(|lines| lines.chunk_by(is_close)) {
        let mut first = 0;
        for at in 0..run.len() {
            if at + 1 == run.len() || !is_wrapped(run, first, at, style) {
                let (left, right) = (edges(run, first).0, edges(run, at).1);
                blocks.push(Block {
                    lines: &run[first..=at],
                    is_row: is_row(run, at),
                    is_note: is_note(&run[first]),
                    is_indented: run[first].left - left > INDENT * run[first].size,
                    room: (right - run[at].right).max(style.measure - (run[at].right - left)),
                });
                first = at + 1;
            }
        }
    }
    blocks
}

fn edges(run: &[Line], at: usize) -> (f32, f32) {
    let near = &run[at.saturating_sub(NEIGHBOURS)..run.len().min(at + NEIGHBOURS + 1)];
    near.iter()
        .fold((f32::INFINITY, f32::NEG_INFINITY), |(left, right), line| {
            (left.min(line.left), right.max(line.right))
        })
}

fn is_row(run: &[Line], at: usize) -> bool {
    let line = &run[at];
    if line.widest_gap < CELL_GAP * line.size {
        return false;
    }
    // Justification opens wide gaps too, but in a line that ends where its solid neighbour does.
    let mut neighbours = [at.checked_sub(1), Some(at + 1)]
        .into_iter()
        .filter_map(|near| run.get(near?));
    let is_justified = neighbours.any(|near| {
        near.widest_gap < CELL_GAP * near.size && (near.right - line.right).abs() < 0.6 * line.size
    });
    let is_labelled = role::is_caption(&line.text) || role::is_item(&line.text);
    !is_justified && !is_labelled
}

fn is_wrapped(run: &[Line], first: usize, at: usize, style: &Style) -> bool {
    let (line, next) = (&run[at], &run[at + 1]);
    if is_row(run, at) || is_row(run, at + 1) {
        return false;
    }
    let (left, right) = edges(run, at);
    let shift = (next.left - line.left) / line.size;
    let reach = line.right + next.first_word - left;
    let is_full = reach > 0.8 * (right - left) && line.width() > 0.4 * style.measure;
    let is_at_edge = is_full && line.right + next.first_word + 0.6 * line.size > right;
    if at > first && shift < -INDENT && !is_at_edge {
        // The next entry of a list with hanging indents.
        return false;
    }
    let is_closed = ends_sentence(&line.text, &next.text);
    if is_at_edge && !is_closed && at == first && role::is_heading(&line.text) {
        // A line that is filled to the edge only starts like a heading: "5 回以上の語を".
        return line.width() > 0.9 * style.measure || style.is_large(line);
    }
    let line_break = LineBreak {
        opening: &run[first].text,
        line: &line.text,
        next: &next.text,
        is_first: at == first,
        is_full,
        is_flush: is_at_edge
            && (!is_closed || (shift < INDENT && (at == first || shift > -INDENT))),
        is_indented: shift > INDENT && at > first,
    };
    line_break.is_wrap()
}
