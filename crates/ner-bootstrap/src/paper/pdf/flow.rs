//! Paragraphs that go on in the next column or on the next page, past whatever lies between.

use super::block::Block;
use super::line::Line;
use super::style::Style;
use crate::paper::paragraph::Paragraph;
use crate::paper::role;
use crate::paper::script::{is_digit, is_terminal};
use crate::paper::split::ends_sentence;

/// A paragraph resumes within this many pages, those between being figures.
const MAX_PAGES_APART: u32 = 3;

/// A paragraph whose last line so far is full.
struct Unfinished<'a> {
    index: usize,
    last: &'a Line,
    room: f32,
    /// Whether its lines after the first are indented, as in a list.
    hangs: bool,
    /// Whether a caption has come since.
    is_past_float: bool,
}

pub fn paragraphs(blocks: &[Block], style: &Style) -> Vec<Paragraph> {
    let mut paragraphs: Vec<Paragraph> = Vec::new();
    // One for each size of type, since a footnote can run over a page as the body does.
    let mut unfinished: Vec<Unfinished> = Vec::new();
    for block in blocks {
        let (first, last) = (&block.lines[0], &block.lines[block.lines.len() - 1]);
        unfinished.retain(|open| first.page - open.last.page <= MAX_PAGES_APART);
        let is_caption = role::is_caption(&first.text);
        let is_heading = (block.lines.len() == 1 || style.is_large(first))
            && role::is_heading(&first.text)
            && !style.is_small(first)
            && block.room > first.size;
        // A lone line of a paragraph either fills its column or ends a sentence.
        let is_odd =
            block.lines.len() == 1 && !(0.75..1.05).contains(&(first.width() / style.measure));
        let is_label = block.is_row || (is_odd && !first.text.contains(is_terminal));
        let rival = unfinished
            .iter()
            .position(|open| style.is_same_size(open.last, first));

        let mut index = paragraphs.len();
        let mut is_aside = is_caption || is_label || is_heading;
        if is_caption {
            unfinished
                .iter_mut()
                .for_each(|open| open.is_past_float = true);
        } else if is_heading && !block.is_row {
            unfinished.clear();
        } else if let Some(at) = rival.filter(|_| !is_aside) {
            if block.is_note || is_footnote(&unfinished[at], first) {
                is_aside = true;
            } else {
                let open = unfinished.remove(at);
                if resumes(&open, block, style) {
                    index = open.index;
                }
            }
        }

        if index == paragraphs.len() {
            paragraphs.push(Paragraph {
                lines: Vec::new(),
                is_note: block.is_note,
                is_prominent: style.is_large(first)
                    && !block.is_row
                    && block.lines.len() <= 3
                    && role::could_be_heading(&last.text),
            });
        }
        let lines = block
            .lines
            .iter()
            .map(|line| (line.text.clone(), Some(line.page)));
        paragraphs[index].lines.extend(lines);
        if !is_aside && !style.is_large(last) && block.room < 0.25 * style.measure {
            unfinished.push(Unfinished {
                index,
                last,
                room: block.room,
                hangs: role::is_item(&first.text) || last.left > first.left + first.size,
                is_past_float: false,
            });
        }
    }
    paragraphs
}

/// Whether `line` starts a footnote that is set in the same type as the unfinished sentence above.
fn is_footnote(open: &Unfinished, line: &Line) -> bool {
    line.is_under(open.last)
        && !open.is_past_float
        && line.text.starts_with(is_digit)
        && !ends_sentence(&open.last.text, &line.text)
}

fn resumes(open: &Unfinished, block: &Block, style: &Style) -> bool {
    let first = &block.lines[0];
    let is_closed = ends_sentence(&open.last.text, &first.text);
    if (block.is_indented && (is_closed || !open.hangs)) || role::is_item(&first.text) {
        return false;
    }
    let is_interrupted = open.is_past_float || !first.is_under(open.last);
    if is_closed {
        is_interrupted && open.room < first.first_word
    } else {
        // A tall formula pushes the lines of a paragraph apart.
        is_interrupted || (style.distance(open.last, first) < 2.0 && open.room < first.first_word)
    }
}
