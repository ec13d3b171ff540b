//! The bracketed format, laid out as GUM's.

use std::fmt;

use super::dis_escape::{TEXT_MARK, escape};
use crate::{Document, Role};

/// Deeper nodes are indented no further, so that a file's size is linear in its units.
const DEEPEST_INDENT: usize = 64;

pub fn write(document: &Document, out: &mut fmt::Formatter) -> fmt::Result {
    let tree = document.tree().simplified();
    let depths = tree.depths();
    let indent = |depth: usize| 2 * depth.min(DEEPEST_INDENT);
    for (index, node) in tree.nodes().iter().enumerate() {
        let role = match node.role {
            Role::Root => "Root",
            Role::Nucleus => "Nucleus",
            Role::Satellite => "Satellite",
        };
        write!(out, "{:1$}( {role} ", "", indent(depths[index]))?;
        if tree.is_leaf(index) {
            write!(out, "(leaf {})", node.end)?;
        } else {
            write!(out, "(span {} {})", node.start + 1, node.end)?;
        }
        if node.role != Role::Root {
            write!(
                out,
                " (rel2par {})",
                bracket_safe(node.relation.as_deref().unwrap_or("span"))
            )?;
        }
        if tree.is_leaf(index) {
            let text = escape(&document.unit_line(node.start));
            write!(out, " (text {TEXT_MARK}{text}{TEXT_MARK}) )")?;
        }
        writeln!(out)?;
        for depth in (depths.get(index + 1).copied().unwrap_or(0)..depths[index]).rev() {
            writeln!(out, "{:1$})", "", indent(depth))?;
        }
    }
    Ok(())
}

/// Parentheses that do not pair up would end the field early; they become square brackets.
fn bracket_safe(relation: &str) -> String {
    let depth = relation
        .chars()
        .try_fold(0_usize, |depth, character| match character {
            '(' => Some(depth + 1),
            ')' => depth.checked_sub(1),
            _ => Some(depth),
        });
    if depth == Some(0) {
        relation.to_owned()
    } else {
        relation.replace('(', "[").replace(')', "]")
    }
}
