//! dis has no escapes. Text that would be read as a mark gets an invisible word joiner after
//! the mark's first character, and reading takes one joiner out again.

pub const TEXT_MARK: &str = "_!";
pub const PARAGRAPH_MARK: &str = "<P>";

const JOINER: char = '\u{2060}';

pub fn escape(text: &str) -> String {
    rewrite_marks(text, |joiners| joiners + 1)
}

pub fn unescape(text: &str) -> String {
    rewrite_marks(text, |joiners| joiners.saturating_sub(1))
}

/// Changes the number of joiners inside each `<P>`, and each `_!` that could end a text.
fn rewrite_marks(text: &str, change: impl Fn(usize) -> usize) -> String {
    let mut rewritten = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(index) = rest.find(['_', '<']) {
        let (head, joined) = rest.split_at(index + 1);
        rest = joined.trim_start_matches(JOINER);
        let joiners = (joined.len() - rest.len()) / JOINER.len_utf8();
        let is_mark = if head.ends_with('<') {
            rest.starts_with("P>")
        } else {
            rest.strip_prefix('!')
                .is_some_and(|after| after.trim_start().starts_with(')'))
        };
        rewritten.push_str(head);
        rewritten.extend(std::iter::repeat_n(
            JOINER,
            if is_mark { change(joiners) } else { joiners },
        ));
    }
    rewritten + rest
}
