//! The classic RST diagram: a bar over each span, an arc from each satellite to its nucleus.

use std::fmt;

use quick_xml::escape::partial_escape;

use super::{direction, is_right_to_left, span_label};
use crate::write::markup_safe;
use crate::{Document, Node, Role, Tree};

/// Sizes in pixels.
const MARGIN: f64 = 24.0;
const COLUMN: f64 = 164.0;
const GUTTER: f64 = 6.0;
const LEVEL: f64 = 76.0;
const LINE: f64 = 16.0;
/// From a bar down to the bottom of the unit numbers under it.
const NUMBERS: f64 = 18.0;

const STYLE: &str = "text{font:12px sans-serif;text-anchor:middle;fill:#1b1f24}\
.numbers{font-size:11px;fill:#57606a}\
.relation{font-size:11px;fill:#b3261e;stroke:#fff;stroke-width:3px;paint-order:stroke}\
path{fill:none;stroke:#57606a}.bar{stroke:#1b1f24;stroke-width:2}\
.arc{stroke:#b3261e;marker-end:url(#arrow)}marker path{fill:#b3261e;stroke:none}";

const ARROW: &str = r#"<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>"#;

pub fn write(document: &Document, out: &mut fmt::Formatter) -> fmt::Result {
    let diagram = Diagram::new(document);
    let (width, height) = (diagram.width(), diagram.height());
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
    )?;
    writeln!(out, "<title>{}</title>", markup_safe(document.name()))?;
    writeln!(out, "<style>{STYLE}</style>\n<defs>{ARROW}</defs>")?;
    writeln!(
        out,
        r##"<rect width="{width}" height="{height}" fill="#fff"/>"##
    )?;
    // Lines first, so that none is drawn over a label.
    for node in 0..diagram.tree.nodes().len() {
        diagram.write_lines(node, out)?;
    }
    for node in 0..diagram.tree.nodes().len() {
        diagram.write_labels(node, out)?;
    }
    writeln!(out, "</svg>")
}

struct Diagram {
    tree: Tree,
    nuclei: Vec<Option<usize>>,
    /// For each node, where lines meet its bar.
    anchors: Vec<(f64, f64)>,
    /// For each unit, its wrapped text and the direction in which that runs.
    texts: Vec<(Vec<String>, &'static str)>,
    /// Whether the first unit is on the right.
    is_mirrored: bool,
}

impl Diagram {
    fn new(document: &Document) -> Self {
        let tree = document.tree().simplified();
        let lines = (0..tree.unit_count()).map(|unit| document.unit_line(unit));
        let mut diagram = Self {
            nuclei: tree.first_nuclei(),
            anchors: tree
                .depths()
                .into_iter()
                .map(|it| (0.0, MARGIN + it as f64 * LEVEL))
                .collect(),
            texts: lines.map(|line| (wrap(&line), direction(&line))).collect(),
            is_mirrored: is_right_to_left(document.text()),
            tree,
        };
        for (index, node) in diagram.tree.nodes().iter().enumerate().rev() {
            let is_nucleus = |&child: &usize| diagram.tree.nodes()[child].role == Role::Nucleus;
            let last_nucleus = diagram.tree.children(index).filter(is_nucleus).last();
            diagram.anchors[index].0 = match diagram.nuclei[index].zip(last_nucleus) {
                Some((first, last)) => diagram.anchors[first]
                    .0
                    .midpoint(diagram.anchors[last].0)
                    .round(),
                None => diagram.edge(node.start).midpoint(diagram.edge(node.end)),
            };
        }
        diagram
    }

    fn width(&self) -> f64 {
        2.0 * MARGIN + self.tree.unit_count() as f64 * COLUMN
    }

    fn height(&self) -> f64 {
        let leaves = (0..self.anchors.len()).filter(|&node| self.tree.is_leaf(node));
        let bottoms = leaves
            .zip(&self.texts)
            .map(|(leaf, (lines, _))| self.anchors[leaf].1 + NUMBERS + lines.len() as f64 * LINE);
        bottoms.fold(0.0, f64::max) + MARGIN
    }

    /// The x of the boundary before a unit.
    fn edge(&self, unit: usize) -> f64 {
        let x = MARGIN + unit as f64 * COLUMN;
        if self.is_mirrored {
            self.width() - x
        } else {
            x
        }
    }

    /// For a satellite: the x at which its arc ends, and how high the arc rises. An arc that
    /// passes over a nearer satellite rises higher.
    fn arc(&self, index: usize) -> Option<(f64, f64)> {
        let node = &self.tree.nodes()[index];
        let nucleus = self.nuclei[node.parent.filter(|_| node.role == Role::Satellite)?]?;
        let Node { start, end, .. } = self.tree.nodes()[nucleus];
        let rise = if node.end == start || node.start == end {
            16.0
        } else {
            36.0
        };
        let target = self.anchors[nucleus].0;
        Some((
            target + 4_f64.copysign(self.anchors[index].0 - target),
            rise,
        ))
    }

    fn write_lines(&self, index: usize, out: &mut fmt::Formatter) -> fmt::Result {
        let node = &self.tree.nodes()[index];
        let (x, y) = self.anchors[index];
        let (from, to) = (self.edge(node.start), self.edge(node.end));
        let (left, right) = (from.min(to) + GUTTER, from.max(to) - GUTTER);
        writeln!(out, r#"<path class="bar" d="M{left} {y}H{right}"/>"#)?;
        if let Some((target, rise)) = self.arc(index) {
            // Long arcs run level between their bends, so the label can stay near the satellite.
            let (bend, top, foot) = (60_f64.copysign(target - x), y - rise, y - 2.0);
            let (up, down) = (x + bend, target - bend);
            let (up_control, down_control) = (x + bend / 4.0, target - bend / 4.0);
            let path = format!(
                "M{x} {y}Q{up_control} {top} {up} {top}H{down}Q{down_control} {top} {target} {foot}"
            );
            writeln!(out, r#"<path class="arc" d="{path}"/>"#)
        } else if let Some((parent_x, parent_y)) = node.parent.map(|parent| self.anchors[parent]) {
            writeln!(
                out,
                r#"<path d="M{parent_x} {}L{x} {y}"/>"#,
                parent_y + NUMBERS
            )
        } else {
            Ok(())
        }
    }

    fn write_labels(&self, index: usize, out: &mut fmt::Formatter) -> fmt::Result {
        let node = &self.tree.nodes()[index];
        let (x, y) = self.anchors[index];
        let mut label = |class: &str, x: f64, y: f64, text: &str| {
            writeln!(
                out,
                r#"<text class="{class}" x="{x}" y="{y}">{}</text>"#,
                markup_safe(text)
            )
        };
        label(
            "numbers",
            x,
            y + NUMBERS - 4.0,
            &(span_label(node) + &super::confidence_label(node)),
        )?;
        if let Some(((target, rise), relation)) = self.arc(index).zip(node.relation.as_ref()) {
            label(
                "relation",
                x + (COLUMN / 2.0 - 4.0).copysign(target - x),
                y - rise - 4.0,
                relation,
            )?;
        }
        if self.tree.is_multinuclear(index) {
            let children = self
                .tree
                .children(index)
                .map(|child| &self.tree.nodes()[child]);
            let mut relations: Vec<_> = children.filter_map(|it| it.relation.as_deref()).collect();
            relations.dedup();
            label("relation", x, y + NUMBERS + 26.0, &relations.join(" / "))?;
        }
        if self.tree.is_leaf(index) {
            let (lines, direction) = &self.texts[node.start];
            for (number, line) in (1..).zip(lines) {
                let (y, line) = (
                    y + NUMBERS + f64::from(number) * LINE - 2.0,
                    partial_escape(line),
                );
                writeln!(
                    out,
                    r#"<text x="{x}" y="{y}" direction="{direction}">{line}</text>"#
                )?;
            }
        }
        Ok(())
    }
}

/// SVG does not wrap text and the font is the viewer's, so widths are estimated: a column
/// holds 24 small letters, 16 capitals or 12 ideographs.
fn wrap(text: &str) -> Vec<String> {
    let capitals = text
        .chars()
        .filter(|character| character.is_uppercase())
        .count();
    let width = 24 - 8 * capitals / text.chars().count();
    textwrap::wrap(text, width)
        .into_iter()
        .map(Into::into)
        .collect()
}
