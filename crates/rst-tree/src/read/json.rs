//! tsumugi's own JSON: one object for each document.

use std::collections::HashMap;
use std::mem;

use serde::Deserialize;

use crate::document::check_units;
use crate::error::Fault;
use crate::notice::Findings;
use crate::tree::draft::{self, DraftNode, FOREST_RELATION};
use crate::tree::relation_name;
use crate::write::json::{JsonDocument, JsonUnit};
use crate::{Annotations, Cause, Document, JSON_FORMAT, Node, SignalSource, Unit};

/// Read first, so that another version is refused as such and not for its fields.
#[derive(Deserialize)]
struct Envelope {
    format: Option<u64>,
    rst_tree: Option<serde::de::IgnoredAny>,
}

pub fn read(source: &str, findings: &mut Findings) -> Result<Vec<Document>, Fault> {
    let mut documents = Vec::new();
    let mut stream = serde_json::Deserializer::from_str(source).into_iter::<Envelope>();
    let mut end = 0;
    while let Some(envelope) = stream.next() {
        let envelope = envelope.map_err(|error| json_fault(source, 0, &error))?;
        let object = source[end..stream.byte_offset()].trim_start();
        end = stream.byte_offset();
        let offset = end - object.len();
        let fault = |error| json_fault(object, offset, &error);
        documents.push(match envelope.format {
            Some(JSON_FORMAT) => document(
                serde_json::from_str(object).map_err(fault)?,
                offset,
                findings,
            )?,
            Some(version) => return Err(Cause::Version(version).at(offset)),
            None if envelope.rst_tree.is_some() => {
                let entry = serde_json::from_str(object).map_err(fault)?;
                super::preprocessed::document(entry, offset, findings)?
            }
            None => return Err(Fault::syntax(offset, "the object has no \"format\" field")),
        });
    }
    Ok(documents)
}

/// Places an error of parsing `text`, which begins at `offset` in its file.
pub fn json_fault(text: &str, offset: usize, error: &serde_json::Error) -> Fault {
    let lines_before = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let message = error.to_string();
    let message = message
        .rsplit_once(" at line ")
        .map_or(message.as_str(), |(cause, _)| cause);
    let message = format!("invalid JSON at column {}: {message}", error.column());
    Fault::syntax(offset + lines_before.map(str::len).sum::<usize>(), message)
}

fn document(json: JsonDocument, offset: usize, findings: &mut Findings) -> Result<Document, Fault> {
    let JsonDocument {
        name,
        text,
        units,
        nodes,
        annotations,
        ..
    } = json;
    let place = |cause: Cause| cause.at(offset);
    let units = byte_units(&text, &units).map_err(place)?;
    let drafts = drafts(&nodes, units.len(), offset).map_err(place)?;
    let (mut tree, positions) = draft::assemble(drafts, FOREST_RELATION, findings)?;
    for (index, (stated, position)) in nodes.iter().zip(&positions).enumerate() {
        let node = position.map(|position| &tree.nodes()[position]);
        if node.is_some_and(|node| (node.start, node.end) != (stated.start, stated.end)) {
            let message =
                format!("the start and end of node {index} are not those of its children");
            return Err(Fault::syntax(offset, message));
        }
    }
    let confidences: HashMap<_, _> = nodes
        .iter()
        .filter_map(|node| Some(((node.start, node.end), node.confidence?)))
        .collect();
    tree.set_confidences(|node| confidences.get(&(node.start, node.end)).copied());
    check_units(&text, &units, &tree).map_err(place)?;
    let mut annotations = annotations.into_owned();
    check_references(&annotations, nodes.len()).map_err(place)?;
    for edge in &mut annotations.secondary_edges {
        edge.relation = relation_name(&edge.relation).ok_or(place(Cause::MissingRelation))?;
    }
    annotations.move_nodes(|node| positions[node]);
    let relations = mem::take(&mut annotations.relations);
    let document = Document {
        annotations,
        ..Document::new(text.into_owned(), units, tree)
    };
    Ok(document.with_name(name).with_relations(relations))
}

fn byte_units(text: &str, units: &[JsonUnit]) -> Result<Vec<Unit>, Cause> {
    let (mut chars, mut bytes) = (0, 0);
    let mut byte_at = |target: usize| {
        let rest = &text[bytes..];
        let mut boundaries = rest
            .char_indices()
            .map(|(index, _)| index)
            .chain([rest.len()]);
        bytes += boundaries.nth(target.checked_sub(chars)?)?;
        chars = target;
        Some(bytes)
    };
    let convert = |(number, unit): (usize, &JsonUnit)| {
        let span = byte_at(unit.start_char).zip(byte_at(unit.end_char));
        let bytes = span
            .map(|(start, end)| start..end)
            .filter(|it| text[it.clone()] == unit.text);
        let JsonUnit {
            starts_sentence,
            starts_paragraph,
            ..
        } = *unit;
        bytes
            .map(|bytes| Unit {
                bytes,
                starts_sentence,
                starts_paragraph,
            })
            .ok_or_else(|| {
                Cause::Units(format!(
                    "the offsets of unit {number} do not give its text, in order"
                ))
            })
    };
    (1..).zip(units).map(convert).collect()
}

fn drafts(nodes: &[Node], unit_count: usize, offset: usize) -> Result<Vec<DraftNode>, Cause> {
    let mut is_leaf = vec![true; nodes.len()];
    for parent in nodes.iter().filter_map(|node| node.parent) {
        *is_leaf
            .get_mut(parent)
            .ok_or_else(|| Cause::MissingParent(parent.to_string()))? = false;
    }
    let leaves = nodes.iter().zip(&is_leaf).filter(|(_, is_leaf)| **is_leaf);
    let mut leaves: Vec<_> = leaves.map(|(node, _)| node.start).collect();
    leaves.sort_unstable();
    if !leaves.into_iter().eq(0..unit_count) {
        return Err(Cause::Units(
            "each unit needs exactly one node without children".to_owned(),
        ));
    }
    let draft = |(node, is_leaf): (&Node, bool)| DraftNode {
        parent: node.parent,
        unit: is_leaf.then_some(node.start),
        role: node.role,
        relation: node.relation.as_deref().and_then(relation_name),
        id: node.id.clone(),
        offset,
    };
    Ok(nodes.iter().zip(is_leaf).map(draft).collect())
}

fn check_references(annotations: &Annotations, node_count: usize) -> Result<(), Cause> {
    let edges = &annotations.secondary_edges;
    let ends = edges
        .iter()
        .flat_map(|edge| [(edge.source, node_count), (edge.target, node_count)]);
    let sources = annotations
        .signals
        .iter()
        .map(|signal| match signal.source {
            SignalSource::Node(node) => (node, node_count),
            SignalSource::SecondaryEdge(edge) => (edge, edges.len()),
        });
    match ends.chain(sources).find(|(index, count)| index >= count) {
        Some((index, _)) => Err(Cause::MissingNode(index.to_string())),
        None => Ok(()),
    }
}
