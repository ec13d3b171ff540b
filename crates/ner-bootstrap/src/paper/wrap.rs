//! Whether a line break only wraps a paragraph, in plain text and in PDFs alike.

use super::role;
use super::script::{is_comma, is_hiragana, is_terminal, is_wide};
use super::split::ends_sentence;

/// The wording and the shape of the lines around a break.
pub struct LineBreak<'a> {
    /// The first line of the paragraph.
    pub opening: &'a str,
    pub line: &'a str,
    pub next: &'a str,
    /// Whether `line` is `opening`.
    pub is_first: bool,
    /// Whether `line` is about as long as wrapped lines are.
    pub is_full: bool,
    /// Whether the shape alone says that the paragraph goes on.
    pub is_flush: bool,
    /// Whether `next` is indented as the start of a paragraph is.
    pub is_indented: bool,
}

fn is_prose(line: &str) -> bool {
    !(role::is_caption(line) || role::is_item(line) || role::is_heading(line))
}

impl LineBreak<'_> {
    pub fn is_wrap(&self) -> bool {
        let &Self {
            line,
            next,
            is_full,
            ..
        } = self;
        if self.is_first && role::is_section_name(line) {
            return false;
        }
        if ends_sentence(line, next) && !role::is_label(line) {
            return self.is_flush && is_prose(next);
        }
        let in_prose = is_prose(self.opening);
        if !is_prose(next) {
            // Within a sentence, "Figure 2. " and "5) " can come to stand at the start of a line.
            let is_japanese_caption = next.starts_with(is_wide) && role::is_caption(next);
            let is_sibling = role::is_caption(next) || role::is_item(next) || !self.is_flush;
            return is_full
                && (in_prose || !is_sibling)
                && !is_japanese_caption
                && !role::is_section_name(next);
        }
        if self.is_indented && in_prose && !self.is_flush {
            return false;
        }
        let must_go_on = line.ends_with(|c| is_comma(c) || is_terminal(c) || "-(（「".contains(c))
            || next.starts_with(|c: char| {
                c.is_lowercase() || is_comma(c) || is_terminal(c) || ")）」をー".contains(c)
            });
        if self.is_first && role::is_heading(line) {
            return is_full && (must_go_on || next.starts_with(is_hiragana));
        }
        if role::is_caption(self.opening) {
            // A caption has no period to tell it from the paragraph below.
            return must_go_on || self.is_flush;
        }
        must_go_on
            || is_full
            || (in_prose && line.ends_with(['は', 'が', 'を', 'の', 'で', 'と', 'て']))
    }
}
