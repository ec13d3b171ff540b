//! An outline of the tree that fits a given width.

use std::fmt;

use super::span_label;
use crate::text::one_line;
use crate::{Document, Role};

const DEFAULT_WIDTH: usize = 100;
const NARROWEST: usize = 20;

impl fmt::Display for Document {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write(self, out)
    }
}

pub fn write(document: &Document, out: &mut fmt::Formatter) -> fmt::Result {
    let width = out.width().unwrap_or(DEFAULT_WIDTH).max(NARROWEST);
    let tree = document.tree().simplified();
    // For each level below the root, whether the node on the current path has a later sibling.
    let mut continues: Vec<bool> = Vec::new();
    for ((index, node), depth) in tree.nodes().iter().enumerate().zip(tree.depths()) {
        if let Some(parent) = node.parent {
            continues.truncate(depth - 1);
            continues.push(node.end < tree.nodes()[parent].end);
        }
        let mut label = match node.role {
            Role::Root => String::new(),
            Role::Nucleus => "N ".to_owned(),
            Role::Satellite => "S ".to_owned(),
        };
        if let Some(relation) = &node.relation {
            label += &format!("{relation} ");
        }
        label += &format!("[{}]{}", span_label(node), super::confidence_label(node));
        if tree.is_leaf(index) {
            label += &format!(" {}", document.unit_line(node.start));
        }
        let (first_margin, margin) = margins(&continues, width / 4);
        let margin = margin + if tree.is_leaf(index) { "  " } else { "│ " };
        let options = textwrap::Options::new(width)
            .initial_indent(&first_margin)
            .subsequent_indent(&margin)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for line in textwrap::wrap(&one_line(&label).replace(reorders_text, ""), options) {
            writeln!(out, "{line}")?;
        }
    }
    Ok(())
}

/// The margin of a node's first line and of its others. Where there are more than `room` levels,
/// the outer ones give way to their count, in steps, so that neighbours stay aligned.
fn margins(continues: &[bool], room: usize) -> (String, String) {
    let Some((&own, outer)) = continues.split_last() else {
        return Default::default();
    };
    let step = room / 2;
    let hidden = continues.len().saturating_sub(room).div_ceil(step) * step;
    let mut shared = if hidden > 0 {
        format!("+{hidden} ")
    } else {
        String::new()
    };
    let rail = |continues: bool| if continues { "│ " } else { "  " };
    shared.extend(outer[hidden..].iter().copied().map(rail));
    (
        shared.clone() + if own { "├─" } else { "└─" },
        shared + rail(own),
    )
}

/// Directional embeddings and overrides, which would reach past their unit on a terminal.
fn reorders_text(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
