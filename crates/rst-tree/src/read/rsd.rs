//! The tab-separated dependency format of GUM and rst2dep.

use std::collections::HashMap;

use super::segments::{self, Segment};
use crate::error::Fault;
use crate::notice::Findings;
use crate::tree::draft::{self, DraftNode, FOREST_RELATION};
use crate::tree::relation_name;
use crate::{Annotations, Cause, Document, Role};

struct Row<'a> {
    id: &'a str,
    head: &'a str,
    height: usize,
    role: Role,
    relation: Option<String>,
    offset: usize,
}

pub fn read(source: &str, findings: &mut Findings) -> Result<Document, Fault> {
    let (rows, segments) = rows(source)?;
    let mut ids = HashMap::with_capacity(rows.len());
    for (unit, row) in rows.iter().enumerate() {
        if ids.insert(row.id, unit).is_some() {
            return Err(Cause::DuplicateId(row.id.to_owned()).at(row.offset));
        }
    }
    let mut dependents = vec![Vec::new(); rows.len()];
    for (unit, row) in rows.iter().enumerate() {
        match ids.get(row.head) {
            Some(&head) => dependents[head].push(unit),
            None if row.head == "0" => {}
            None => return Err(Cause::MissingParent(row.head.to_owned()).at(row.offset)),
        }
    }

    // Each head grows one node for each height at which something attaches to it.
    let leaf = |(unit, row): (usize, &Row)| DraftNode::new(Some(unit), row.offset);
    let mut nodes: Vec<_> = rows.iter().enumerate().map(leaf).collect();
    let mut tops: Vec<_> = (0..rows.len()).collect();
    let mut hosts = vec![None; rows.len()];
    for (head, dependents) in dependents.iter().enumerate() {
        for level in by_height(head, dependents, &rows).chunk_by(|a, b| a.0 == b.0) {
            let attached = || level.iter().map(|&(_, unit)| unit);
            let sibling = attached().find(|&unit| rows[unit].role == Role::Nucleus);
            let host = nodes.len();
            nodes.push(DraftNode::new(None, rows[head].offset));
            nodes[tops[head]].parent = Some(host);
            nodes[tops[head]].relation = sibling.and_then(|unit| rows[unit].relation.clone());
            tops[head] = host;
            attached().for_each(|unit| hosts[unit] = Some(host));
        }
    }
    for ((row, top), host) in rows.into_iter().zip(tops).zip(hosts) {
        let top = &mut nodes[top];
        (top.parent, top.role, top.relation) = (host, row.role, row.relation);
    }
    let (tree, _) = draft::assemble(nodes, FOREST_RELATION, findings)?;
    segments::into_document(&segments, tree, Annotations::default(), findings)
}

/// Pairs of height and unit, lowest first. Nothing attaches lower than a nearer unit on its side.
fn by_height(head: usize, dependents: &[usize], rows: &[Row]) -> Vec<(usize, usize)> {
    let (left, right) = dependents.split_at(dependents.partition_point(|&unit| unit < head));
    let rising = |lowest: &mut usize, &unit: &usize| {
        *lowest = rows[unit].height.max(*lowest);
        Some((*lowest, unit))
    };
    let mut pairs: Vec<_> = left.iter().rev().scan(0, rising).collect();
    pairs.extend(right.iter().scan(0, rising));
    pairs.sort_unstable();
    pairs
}

fn rows(source: &str) -> Result<(Vec<Row<'_>>, Vec<Segment<'_>>), Fault> {
    let (mut rows, mut segments) = (Vec::new(), Vec::new());
    let mut previous_sentence = None;
    let mut next_offset = 0;
    for line in source.split_inclusive(['\n', '\r']) {
        let offset = next_offset;
        next_offset += line.len();
        if line.trim().is_empty() || line.starts_with('#') {
            continue;
        }
        let columns: Vec<_> = line.splitn(9, '\t').map(str::trim).collect();
        let [id, text, height, _, _, features, head, label, ..] = columns[..] else {
            let message = format!(
                "rsd needs 8 or more tab-separated columns, not {}",
                columns.len()
            );
            return Err(Fault::syntax(offset, message));
        };
        let height = match height {
            "_" | "" => 0,
            number => number
                .parse()
                .map_err(|_| Fault::syntax(offset, "the third column of rsd is a number or _"))?,
        };
        let (name, role) = match label.rsplit_once('_') {
            Some((name, "m" | "M")) => (name, Role::Nucleus),
            Some((name, "r" | "R")) => (name, Role::Satellite),
            _ => (label, Role::Satellite),
        };
        rows.push(Row {
            id,
            head,
            height,
            role,
            relation: relation_name(name),
            offset,
        });
        let sentence = features
            .split('|')
            .find_map(|feature| feature.strip_prefix("sid="));
        let starts_sentence = sentence.map(|_| sentence != previous_sentence);
        previous_sentence = sentence;
        segments.push(Segment {
            text: text.into(),
            starts_sentence,
            starts_paragraph: false,
            offset,
        });
    }
    Ok((rows, segments))
}
