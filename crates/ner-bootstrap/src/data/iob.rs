//! A word and its tag on each line, and a blank line after each passage.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{Fault, Passage, Span};

const TEXT: &str = "# text = ";
const LOG: &str = "# log = ";

pub(super) fn parse(text: &str) -> Result<Vec<Passage>, Fault> {
    let lines: Vec<(usize, &str)> = (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.starts_with("-DOCSTART-"))
        .collect();
    lines
        .split(|(_, line)| line.trim().is_empty())
        .filter(|block| !block.is_empty())
        .map(passage)
        .collect()
}

fn passage(lines: &[(usize, &str)]) -> Result<Passage, Fault> {
    let (mut passage, mut has_text) = (Passage::default(), false);
    let (mut words, mut tags) = (Vec::<Range<usize>>::new(), Vec::new());
    for &(number, line) in lines {
        if let Some(text) = line.strip_prefix(TEXT).filter(|_| words.is_empty()) {
            (passage.text, has_text) = (
                serde_json::from_str(text).unwrap_or_else(|_| text.into()),
                true,
            );
        } else if let Some(log) = line.strip_prefix(LOG) {
            passage.logs.push(
                log.parse()
                    .map_err(|error| (number, format!("in a log, {error}")))?,
            );
        } else {
            let [word, .., tag] = line.split_whitespace().collect::<Vec<_>>()[..] else {
                return Err((number, "expected a word and its IOB tag".into()));
            };
            metrics::spans::of_tags(&[tag])
                .map_err(|_| (number, format!("{tag:?} is not O, B-TAG or I-TAG")))?;
            if !has_text {
                append(&mut passage.text, word);
            }
            let from = words.last().map_or(0, |last| last.end);
            let start = from
                + passage.text[from..]
                    .find(word)
                    .ok_or((number, "the word is not next in the passage's text".into()))?;
            words.push(start..start + word.len());
            tags.push(tag);
        }
    }
    let fault = |problem: String| (lines[0].0, problem);
    for (tag, tokens) in metrics::spans::of_tags(&tags).map_err(|error| fault(error.to_string()))? {
        let bytes = words[tokens.start].start..words[tokens.end - 1].end;
        passage.spans.push(Span {
            bytes,
            tag: tag.into(),
            value: None,
        });
    }
    passage.check().map(|()| passage).map_err(fault)
}

/// Puts a space between words, except in Japanese and inside a number such as MeCab's `0` `.` `2`.
fn append(text: &mut String, word: &str) {
    let is_spaced = |c: char| c < '\u{2e80}';
    let in_number = word.starts_with(|c: char| c.is_ascii_digit())
        && text
            .strip_suffix('.')
            .is_some_and(|before| before.ends_with(|c: char| c.is_ascii_digit()));
    if text.ends_with(is_spaced)
        && word.starts_with(is_spaced)
        && !in_number
        && ![".", ","].contains(&word)
    {
        text.push(' ');
    }
    text.push_str(word);
}

/// Writes passages as IOB2 over Unicode's words, with their text and logs in comments. Spans' values are left out.
pub fn to_iob(passages: &[Passage]) -> crate::Result<String> {
    let mut output = String::new();
    for passage @ Passage { text, spans, logs } in passages {
        passage.check().map_err(crate::Error::Untrainable)?;
        output += &format!("{TEXT}{}\n", serde_json::json!(text));
        output.extend(logs.iter().map(|log| format!("{LOG}{log}\n")));
        let mut write = |part: &str, tag: Option<&str>| {
            for (index, word) in part
                .split_whitespace()
                .flat_map(str::split_word_bounds)
                .enumerate()
            {
                let tag = tag.map_or("O".into(), |tag| {
                    format!("{}-{tag}", if index == 0 { 'B' } else { 'I' })
                });
                output += &format!("{word}\t{tag}\n");
            }
        };
        let mut end = 0;
        for span in spans {
            write(&text[end..span.bytes.start], None);
            write(&text[span.bytes.clone()], Some(&span.tag));
            end = span.bytes.end;
        }
        write(&text[end..], None);
        output.push('\n');
    }
    Ok(output)
}
