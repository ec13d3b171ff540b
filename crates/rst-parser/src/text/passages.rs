//! Cutting a document's tokens into passages that end with a sentence. The encoder then reads no
//! token twice, and no sentence in part.

use std::ops::Range;

/// So many tokens away from the best length are worth it to end with a paragraph.
const PARAGRAPH_PULL: usize = 24;

/// A token before which a passage may end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Break {
    pub token: usize,
    pub starts_paragraph: bool,
}

/// Whether a sentence surely ends between the two parts of a paragraph in normal form. A full stop
/// after a short or capitalised word may belong to an abbreviation.
pub(super) fn ends_sentence(before: &str, after: &str) -> bool {
    if before.ends_with(['。', '؟', '।']) {
        return after.starts_with(char::is_alphanumeric);
    }
    let Some(sentence) = before
        .strip_suffix(' ')
        .map(|it| it.trim_end_matches(['"', ')']))
    else {
        return before.ends_with(['!', '?']) && after.starts_with(super::normalize::is_unspaced);
    };
    let after_word = |stem: &str| {
        stem.chars()
            .rev()
            .take(4)
            .filter(|c| c.is_alphabetic() && !c.is_uppercase())
            .count()
            == 4
    };
    (sentence.ends_with(['!', '?']) || sentence.strip_suffix('.').is_some_and(after_word))
        && after
            .trim_start_matches('"')
            .starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
}

/// Passages of about equal length over `length` tokens. One is longer than `limit` only if it has no
/// break.
pub(crate) fn cut(length: usize, mut breaks: &[Break], limit: usize) -> Vec<Range<usize>> {
    let (mut passages, mut start) = (Vec::new(), 0);
    while length - start > limit && !breaks.is_empty() {
        let rest = length - start;
        let best = start + rest.div_ceil(rest.div_ceil(limit));
        let cost = |it: &Break| {
            it.token.abs_diff(best) + PARAGRAPH_PULL * usize::from(!it.starts_paragraph)
        };
        let fitting = breaks.partition_point(|it| it.token - start <= limit);
        let chosen = (0..fitting)
            .min_by_key(|&index| cost(&breaks[index]))
            .unwrap_or(0);
        passages.push(start..breaks[chosen].token);
        (start, breaks) = (breaks[chosen].token, &breaks[chosen + 1..]);
    }
    passages.push(start..length);
    passages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_sure_ends_of_sentences_count() {
        for text in [
            "It froze. |The end",
            "\"Why?\" |\"Because",
            "(so it seems.) |Then",
            "船は遅れた。|川が",
        ] {
            let (before, after) = text.split_once('|').unwrap();
            assert!(ends_sentence(before, after), "{text}");
        }
        for text in [
            "Prof. |Ito",
            "e.g. |Oslo",
            "\"Why?\" |she asked",
            "version.|Two",
            "approx. |5 km",
        ] {
            let (before, after) = text.split_once('|').unwrap();
            assert!(!ends_sentence(before, after), "{text}");
        }
    }

    #[test]
    fn passages_are_even_prefer_paragraphs_and_outgrow_the_limit_only_without_a_break() {
        let at = |token| Break {
            token,
            starts_paragraph: token == 70,
        };
        assert_eq!(cut(120, &[20, 60, 90].map(at), 100), [0..60, 60..120]);
        assert_eq!(cut(120, &[60, 70].map(at), 100), [0..70, 70..120]);
        assert_eq!(
            cut(400, &[150, 160].map(at), 100),
            [0..150, 150..160, 160..400]
        );
    }
}
