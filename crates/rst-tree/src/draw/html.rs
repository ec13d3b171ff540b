//! A self-contained page with one or two trees beside their text.
//!
//! Nodes are a flat list of rows, because browsers limit how deeply elements nest. Rows and
//! pieces of text carry their span in visible characters, by which the script ties them.

use std::fmt;

use super::differences::{Difference, differences};
use super::{direction, span_label};
use crate::write::markup_safe;
use crate::{Cause, Document, Error, Role, is_blank};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// An HTML page with the gold and the predicted tree side by side, both made binary. The nodes
/// that Standard-Parseval counts as wrong are marked, and so are units with other boundaries.
///
/// # Errors
/// If the two texts differ in more than white space.
pub fn comparison_page(gold: &Document, predicted: &Document) -> Result<String, Error> {
    if !gold.has_same_text(predicted) {
        return Err(Cause::TextsDiffer.into());
    }
    let (gold, predicted) = (gold.to_binary(), predicted.to_binary());
    let pane = |title, document, other_title, other| Pane {
        title,
        document,
        other_title,
        differences: differences(document, other),
    };
    let panes = [
        pane("Gold", &gold, "predicted", &predicted),
        pane("Predicted", &predicted, "gold", &gold),
    ];
    Ok(fmt::from_fn(|out| write_page(&panes, out)).to_string())
}

pub fn write(document: &Document, out: &mut fmt::Formatter) -> fmt::Result {
    write_page(
        &[Pane {
            title: "Tree",
            document,
            other_title: "",
            differences: Vec::new(),
        }],
        out,
    )
}

struct Pane<'a> {
    title: &'a str,
    document: &'a Document,
    other_title: &'a str,
    /// One entry for each node, or none at all where nothing is compared.
    differences: Vec<Option<Difference>>,
}

fn write_page(panes: &[Pane], out: &mut fmt::Formatter) -> fmt::Result {
    let name = markup_safe(panes[0].document.name());
    let next = if panes.len() > 1 {
        r#"<button id="next">Next difference</button>"#
    } else {
        ""
    };
    write!(
        out,
        r#"<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{name}</title>
<style>
{STYLE}</style>
</head>
<body>
<header><h1>{name}</h1><button id="fold">Fold all</button><button id="unfold">Unfold all</button>{next}
<span class="hint">N: nucleus, S: satellite. Click a node or a piece of text to find the other.</span></header>
<main>
"#
    )?;
    for pane in panes {
        pane.write(out)?;
    }
    write_text(panes, out)?;
    writeln!(
        out,
        "</main>\n<script>\n{SCRIPT}</script>\n</body>\n</html>"
    )
}

impl Pane<'_> {
    fn write(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let tree = self.document.tree().simplified();
        let boundaries = self.document.visible_boundaries();
        write!(
            out,
            "<section><h2>{} <small>units: {}",
            self.title,
            tree.unit_count()
        )?;
        if !self.differences.is_empty() {
            write!(
                out,
                ", differences: {}",
                self.differences.iter().flatten().count()
            )?;
        }
        writeln!(out, r#"</small></h2><div class="tree">"#)?;
        for ((index, node), depth) in tree.nodes().iter().enumerate().zip(tree.depths()) {
            let (start, end) = (boundaries[node.start], boundaries[node.end]);
            write!(
                out,
                r#"<div class="node" tabindex="0" style="--depth:{depth}" data-depth="{depth}" data-start="{start}" data-end="{end}">"#
            )?;
            if !tree.is_leaf(index) {
                write!(
                    out,
                    r#"<button aria-expanded="true" aria-label="Fold or unfold"></button>"#
                )?;
            }
            match node.role {
                Role::Root => {}
                Role::Nucleus => write!(out, r#"<b class="nucleus">N</b> "#)?,
                Role::Satellite => write!(out, r#"<b class="satellite">S</b> "#)?,
            }
            if let Some(relation) = &node.relation {
                write!(
                    out,
                    r#"<bdi class="relation">{}</bdi> "#,
                    markup_safe(relation)
                )?;
            }
            write!(
                out,
                r#"<span class="numbers">{}</span> "#,
                span_label(node) + &super::confidence_label(node)
            )?;
            if let Some(Some(difference)) = self.differences.get(index) {
                self.write_mark(difference, out)?;
            }
            if tree.is_leaf(index) {
                let line = self.document.unit_line(node.start);
                write!(
                    out,
                    r#"<span class="unit" dir="{}">{}</span>"#,
                    direction(&line),
                    markup_safe(&line)
                )?;
            }
            writeln!(out, "</div>")?;
        }
        writeln!(out, "</div></section>")
    }

    fn write_mark(&self, difference: &Difference, out: &mut fmt::Formatter) -> fmt::Result {
        let other = self.other_title;
        let (class, message) = match difference {
            Difference::Unit => ("missing", format!("unit not in {other}")),
            Difference::Span => ("missing", format!("span not in {other}")),
            Difference::Label(own, theirs) => ("relabelled", format!("{own}; {other}: {theirs}")),
        };
        write!(
            out,
            r#"<mark class="{class}">{}</mark> "#,
            markup_safe(&message)
        )
    }
}

/// The first pane's text in paragraphs, cut wherever any pane has a boundary between units.
fn write_text(panes: &[Pane], out: &mut fmt::Formatter) -> fmt::Result {
    let document = panes[0].document;
    let mut cuts: Vec<_> = panes
        .iter()
        .flat_map(|it| it.document.visible_boundaries())
        .collect();
    cuts.sort_unstable();
    cuts.dedup();
    let direction = direction(document.text());
    write!(
        out,
        r#"<section><h2>Text</h2><div id="text" dir="{direction}"><p>"#
    )?;
    let mut cuts = cuts.windows(2).peekable();
    let boundaries = document.visible_boundaries();
    for (index, unit) in document.units().iter().enumerate() {
        if index > 0 && unit.starts_paragraph {
            write!(out, "</p>\n<p>")?;
        } else if index > 0 && document.units()[index - 1].bytes.end < unit.bytes.start {
            write!(out, " ")?;
        }
        let mut rest = document.unit_text(index);
        while let Some(&[start, end]) = cuts.next_if(|cut| cut[1] <= boundaries[index + 1]) {
            let next = rest
                .char_indices()
                .filter(|&(_, it)| !is_blank(it))
                .nth(end - start);
            let (piece, after) = rest.split_at(next.map_or(rest.len(), |(offset, _)| offset));
            let space = if piece.ends_with(is_blank) { " " } else { "" };
            write!(
                out,
                r#"<span data-start="{start}" data-end="{end}">{}</span>{space}"#,
                markup_safe(piece)
            )?;
            rest = after;
        }
    }
    writeln!(out, "</p></div></section>")
}
