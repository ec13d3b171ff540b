//! The bracketed format of RST-DT, with the dialects of GUM, GCDT and Instr-DT.

use super::segments::{self, Segment};
use crate::document::excerpt;
use crate::error::Fault;
use crate::notice::Findings;
use crate::tree::draft::{self, DraftNode, FOREST_RELATION};
use crate::tree::relation_name;
use crate::write::dis_escape::{PARAGRAPH_MARK, TEXT_MARK, unescape};
use crate::{Annotations, Document, Role};

/// What the trees of one Instr-DT file are joined by, by convention.
const INSTR_DT_FOREST_RELATION: &str = "topic-change?";
/// A stray comment in two files of RST-DT.
const STRAY_COMMENT: &str = "//TT_ERR";

pub fn read(source: &str, findings: &mut Findings) -> Result<Document, Fault> {
    let mut parser = Parser {
        source,
        rest: source,
        ..Parser::default()
    };
    parser.run()?;
    let is_instr_dt = parser
        .segments
        .iter()
        .any(|segment| segment.starts_sentence.is_some());
    let forest_relation = if is_instr_dt {
        INSTR_DT_FOREST_RELATION
    } else {
        FOREST_RELATION
    };
    let (tree, _) = draft::assemble(parser.nodes, forest_relation, findings)?;
    segments::into_document(&parser.segments, tree, Annotations::default(), findings)
}

/// A node whose closing parenthesis is still to come.
struct Open {
    node: usize,
    units_before: usize,
    /// The numbers of the first and last leaf, as the file states them.
    stated: Option<(usize, usize)>,
}

#[derive(Default)]
struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
    open: Vec<Open>,
    nodes: Vec<DraftNode>,
    segments: Vec<Segment<'a>>,
    paragraph_ended: bool,
}

impl<'a> Parser<'a> {
    fn offset(&self) -> usize {
        self.source.len() - self.rest.len()
    }

    fn run(&mut self) -> Result<(), Fault> {
        loop {
            self.rest = skip_filler(self.rest);
            let offset = self.offset();
            if let Some((keyword, rest)) = opening(self.rest) {
                self.rest = rest;
                self.begin(&keyword.to_ascii_lowercase(), offset)?;
            } else if let Some(rest) = self.rest.strip_prefix(')') {
                self.rest = rest;
                self.close(offset)?;
            } else if !self.rest.is_empty() {
                let found = excerpt(self.rest.lines().next().unwrap_or_default());
                return Err(Fault::syntax(
                    offset,
                    format!("expected a node, found {found:?}"),
                ));
            } else if let Some(open) = self.open.last() {
                let offset = self.nodes[open.node].offset;
                return Err(Fault::syntax(
                    offset,
                    "this node's parenthesis is never closed",
                ));
            } else {
                return Ok(());
            }
        }
    }

    fn begin(&mut self, keyword: &str, offset: usize) -> Result<(), Fault> {
        let parent = self.open.last().map(|open| open.node);
        if parent.is_some_and(|parent| self.nodes[parent].unit.is_some())
            && matches!(keyword, "root" | "nucleus" | "satellite" | "text")
        {
            return Err(Fault::syntax(offset, "a leaf holds more than its text"));
        }
        match (keyword, parent) {
            ("root" | "nucleus" | "satellite", _) => {
                let role = if keyword == "satellite" {
                    Role::Satellite
                } else {
                    Role::Nucleus
                };
                let (node, units_before) = (self.nodes.len(), self.segments.len());
                self.open.push(Open {
                    node,
                    units_before,
                    stated: None,
                });
                self.nodes.push(DraftNode {
                    parent,
                    role,
                    ..DraftNode::new(None, offset)
                });
            }
            ("span" | "leaf", Some(_)) => self.numbers(offset)?,
            ("rel2par", Some(node)) => {
                self.nodes[node].relation = relation_name(self.field(offset)?)
            }
            ("text", Some(node)) if node + 1 == self.nodes.len() => {
                self.nodes[node].unit = Some(self.segments.len());
                self.text(offset)?;
            }
            // Some parsers add the node's promotion set, which follows from the tree.
            ("prom", Some(_)) => drop(self.field(offset)?),
            _ => {
                return Err(Fault::syntax(
                    offset,
                    format!("({keyword} is out of place here"),
                ));
            }
        }
        Ok(())
    }

    /// Takes everything up to the parenthesis that closes the field.
    fn field(&mut self, offset: usize) -> Result<&'a str, Fault> {
        let mut depth = 1;
        for (index, bracket) in self.rest.match_indices(['(', ')']) {
            depth += if bracket == "(" { 1 } else { -1 };
            if depth == 0 {
                let content = &self.rest[..index];
                self.rest = &self.rest[index + 1..];
                return Ok(content);
            }
        }
        Err(Fault::syntax(offset, "this parenthesis is never closed"))
    }

    fn numbers(&mut self, offset: usize) -> Result<(), Fault> {
        let numbers = self.field(offset)?.split_whitespace().map(str::parse);
        let stated = match numbers.collect::<Result<Vec<usize>, _>>().as_deref() {
            Ok(&[leaf]) => (leaf, leaf),
            Ok(&[first, last]) => (first, last),
            _ => {
                return Err(Fault::syntax(
                    offset,
                    "expected (leaf N) or (span FIRST LAST)",
                ));
            }
        };
        if let Some(open) = self.open.last_mut() {
            open.stated = Some(stated);
        }
        Ok(())
    }

    /// Checks a node's stated span against its leaves, counting from where its tree says it begins.
    fn close(&mut self, offset: usize) -> Result<(), Fault> {
        let base = self
            .open
            .first()
            .and_then(|root| Some((root.stated?.0, root.units_before)));
        let open = self
            .open
            .pop()
            .ok_or_else(|| Fault::syntax(offset, "a ) closes nothing"))?;
        let offset = self.nodes[open.node].offset;
        if open.units_before == self.segments.len() {
            return Err(Fault::syntax(
                offset,
                "a node has neither text nor children",
            ));
        }
        if let (Some((first, last)), Some((number, units_before))) = (open.stated, base) {
            let number_of = |unit: usize| number.saturating_add(unit - units_before);
            let (from, to) = (
                number_of(open.units_before),
                number_of(self.segments.len() - 1),
            );
            if (first, last) != (from, to) {
                let message =
                    format!("a node says it spans {first}-{last} but holds leaves {from}-{to}");
                return Err(Fault::syntax(offset, message));
            }
        }
        Ok(())
    }

    fn text(&mut self, offset: usize) -> Result<(), Fault> {
        let field = self.rest.trim_start();
        let (starts_sentence, content, end_mark) = match field.strip_prefix(TEXT_MARK) {
            Some(content) => (None, content, TEXT_MARK),
            None => match field
                .strip_prefix("<s>")
                .unwrap_or(field)
                .trim_start()
                .strip_prefix("<EDU>")
            {
                Some(content) => (Some(field.starts_with("<s>")), content, "</EDU>"),
                None => return Err(Fault::syntax(offset, "a text must begin with _! or <EDU>")),
            },
        };
        // The marks can occur in the text itself, so the end is the first that the tree goes on after.
        let end = content.match_indices(end_mark).find_map(|(index, _)| {
            let after = content[index + end_mark.len()..].trim_start();
            let sentence_end = after
                .strip_prefix("</s>")
                .filter(|_| starts_sentence.is_some());
            let after = sentence_end.unwrap_or(after).trim_start();
            let rest = after.strip_prefix(')').filter(|rest| tree_goes_on(rest))?;
            Some((&content[..index], rest))
        });
        let (text, rest) = end
            .ok_or_else(|| Fault::syntax(offset, format!("this text never ends in {end_mark})")))?;
        self.rest = rest;
        let starts_paragraph =
            self.paragraph_ended || text.trim_start().starts_with(PARAGRAPH_MARK);
        self.paragraph_ended = text.trim_end().ends_with(PARAGRAPH_MARK);
        let text = unescape(&text.replace(PARAGRAPH_MARK, " ")).into();
        self.segments.push(Segment {
            text,
            starts_sentence,
            starts_paragraph,
            offset,
        });
        Ok(())
    }
}

fn skip_filler(text: &str) -> &str {
    text.trim_start()
        .trim_start_matches(STRAY_COMMENT)
        .trim_start()
}

/// The word after an opening parenthesis, and what follows it.
fn opening(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('(')?.trim_start();
    let length = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    (length > 0).then(|| text.split_at(length))
}

/// Whether only closing parentheses lie before the next node or field, or the end of the file.
fn tree_goes_on(text: &str) -> bool {
    const KEYWORDS: [&str; 6] = ["root", "nucleus", "satellite", "rel2par", "leaf", "prom"];
    let mut rest = skip_filler(text);
    while let Some(after) = rest.strip_prefix(')') {
        rest = skip_filler(after);
    }
    let is_keyword = |word: &str| {
        KEYWORDS
            .iter()
            .any(|keyword| keyword.eq_ignore_ascii_case(word))
    };
    rest.is_empty() || opening(rest).is_some_and(|(word, _)| is_keyword(word))
}
