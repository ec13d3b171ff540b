//! Gives a tokenised document the spacing, sentences and paragraphs of its CoNLL-U file.

use crate::{Document, Unit, is_blank, visible_chars};

/// Returns false, and changes nothing, if the two texts differ in length.
///
/// The `# text` lines are the original text, multi-word tokens included. Units are placed in it
/// by counting characters, since GUM has corrected a few letters in one file and not the other.
pub fn restore(document: &mut Document, conllu: &str) -> bool {
    let mut text = String::new();
    // The first byte of each sentence, and whether it starts a paragraph.
    let mut sentences = Vec::new();
    let mut starts_paragraph = true;
    for comment in conllu.lines().filter_map(|line| line.strip_prefix('#')) {
        let (key, value) = comment.split_once('=').unwrap_or((comment, ""));
        match key.trim() {
            "newpar" | "newpar id" => starts_paragraph = true,
            "text" => {
                if !text.is_empty() {
                    text.push_str(if starts_paragraph { "\n\n" } else { " " });
                }
                sentences.push((text.len(), starts_paragraph));
                text.push_str(value.trim());
                starts_paragraph = false;
            }
            _ => {}
        }
    }
    let characters: Vec<_> = text
        .char_indices()
        .filter(|&(_, it)| !is_blank(it))
        .collect();
    if characters.len() != visible_chars(document.text()).count() {
        return false;
    }

    let mut placed = 0;
    let place = |unit: usize| {
        let start = characters[placed].0;
        placed += visible_chars(document.unit_text(unit)).count();
        let (last_start, last) = characters[placed - 1];
        let sentence = sentences
            .binary_search_by_key(&start, |&(start, _)| start)
            .ok();
        Unit {
            bytes: start..last_start + last.len_utf8(),
            starts_sentence: sentence.is_some(),
            starts_paragraph: sentence.is_some_and(|sentence| sentences[sentence].1),
        }
    };
    let units = (0..document.units.len()).map(place).collect();

    let old_starts = token_starts(document);
    (document.text, document.units) = (text, units);
    let new_starts = token_starts(document);
    for signal in &mut document.annotations.signals {
        let starts = signal
            .tokens
            .iter()
            .filter_map(|token| old_starts.get(token.checked_sub(1)?));
        signal.tokens = starts
            .map(|old| new_starts.partition_point(|new| new <= old))
            .collect();
        signal.tokens.dedup();
    }
    true
}

/// For each token that signals count, the number of visible characters before it.
fn token_starts(document: &Document) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut before = 0;
    for unit in 0..document.units.len() {
        for token in document.unit_line(unit).split(' ') {
            starts.push(before);
            before += visible_chars(token).count();
        }
    }
    starts
}
