//! Makes a document for the formats that hold segments but no running text.

use std::borrow::Cow;

use crate::error::Fault;
use crate::notice::Findings;
use crate::text::{begins_sentence, one_line};
use crate::{Annotations, Cause, Document, Irregularity, Tree, Unit};

pub struct Segment<'a> {
    pub text: Cow<'a, str>,
    /// None where the format does not say.
    pub starts_sentence: Option<bool>,
    pub starts_paragraph: bool,
    pub offset: usize,
}

/// Joins units by a space and paragraphs by a blank line. Empty segments leave the tree.
pub fn into_document(
    segments: &[Segment],
    tree: Tree,
    annotations: Annotations,
    findings: &mut Findings,
) -> Result<Document, Fault> {
    let mut text = String::with_capacity(segments.iter().map(|it| it.text.len() + 2).sum());
    let mut units: Vec<Unit> = Vec::with_capacity(segments.len());
    let mut kept_before = vec![0];
    let mut starts_paragraph = true;
    for segment in segments {
        let line = one_line(&segment.text);
        starts_paragraph |= segment.starts_paragraph;
        if line.is_empty() {
            findings.add(Irregularity::EmptySegment, segment.offset);
        } else {
            let previous = units.last().map_or("", |unit| &text[unit.bytes.clone()]);
            let starts_sentence = starts_paragraph
                || segment
                    .starts_sentence
                    .unwrap_or_else(|| begins_sentence(previous, &line));
            if !units.is_empty() {
                text.push_str(if starts_paragraph { "\n\n" } else { " " });
            }
            let bytes = text.len()..text.len() + line.len();
            text.push_str(&line);
            units.push(Unit {
                bytes,
                starts_sentence,
                starts_paragraph,
            });
            starts_paragraph = false;
        }
        kept_before.push(units.len());
    }
    if units.is_empty() {
        return Err(Cause::NoUnits.at(0));
    }
    let mut document = Document {
        annotations,
        ..Document::new(text, units, tree)
    };
    if document.units.len() < segments.len() {
        let tree = document.tree.retain_units(&kept_before);
        document.replace_tree(tree, |boundary| kept_before[boundary]);
    }
    Ok(document)
}
