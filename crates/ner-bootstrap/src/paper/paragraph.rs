//! From the lines of each paragraph, however they were found, to sentences.

use super::join::Joiner;
use super::{Kind, Sentence, role, sentence_ranges};

/// Lines that belong together.
#[derive(Debug, Default)]
pub struct Paragraph {
    /// Trimmed lines, each with its page.
    pub lines: Vec<(String, Option<u32>)>,
    /// Whether its type is larger than that of the body.
    pub is_prominent: bool,
    /// Whether it is a footnote, which belongs to no section.
    pub is_note: bool,
}

pub fn sentences(paragraphs: &[Paragraph]) -> Vec<Sentence> {
    let lines = paragraphs.iter().flat_map(|paragraph| &paragraph.lines);
    let joiner = Joiner::new(lines.map(|(line, _)| line.as_str()));
    let mut sentences = Vec::new();
    let mut in_bibliography = false;
    for (index, paragraph) in paragraphs.iter().enumerate() {
        let mut text = String::new();
        let mut starts = Vec::new();
        let mut previous = "";
        for (line, _) in &paragraph.lines {
            joiner.prepare(&mut text, previous, line);
            starts.push(text.len());
            text.push_str(line);
            previous = line;
        }
        let kind = if paragraph.is_note {
            Kind::Body
        } else {
            kind(&text, paragraph.is_prominent, in_bibliography)
        };
        if kind == Kind::Heading {
            in_bibliography = role::is_bibliography_heading(&text);
        }
        sentences.extend(sentence_ranges(&text).into_iter().map(|range| {
            let line = starts.partition_point(|&start| start <= range.start) - 1;
            Sentence {
                text: text[range].to_owned(),
                page: paragraph.lines[line].1,
                paragraph: index,
                kind,
            }
        }));
    }
    sentences
}

fn kind(text: &str, is_prominent: bool, in_bibliography: bool) -> Kind {
    // A numbered entry may look like a heading, but it has a year.
    let is_entry = || in_bibliography && has_year(text);
    if role::is_caption(text) {
        Kind::Caption
    } else if (is_prominent || role::is_heading(text)) && !is_entry() {
        Kind::Heading
    } else if in_bibliography {
        Kind::Reference
    } else {
        Kind::Body
    }
}

fn has_year(text: &str) -> bool {
    let mut numbers = text.split(|c: char| !c.is_numeric());
    numbers.any(|number| number.chars().count() == 4)
}
