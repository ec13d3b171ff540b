//! The elements of an rs3 or rs4 file, before any id is resolved.

use std::borrow::Cow;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::document::excerpt;
use crate::error::Fault;
use crate::tree::relation_name;
use crate::{Cause, RelationType, Signal, SignalSource, SignalType};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// With its index in text order.
    Segment(usize),
    Span,
    Multinuclear,
}

/// A `segment` or `group`.
pub struct Element {
    pub kind: Kind,
    pub id: String,
    pub parent: Option<String>,
    pub relation: Option<String>,
    pub offset: usize,
}

pub struct EdgeElement {
    pub id: String,
    pub source: String,
    pub target: String,
    pub relation: String,
    pub offset: usize,
}

pub struct SignalElement {
    /// Stands in for `signal.source` until ids are resolved.
    pub source: String,
    pub signal: Signal,
    pub offset: usize,
}

#[derive(Default)]
pub struct Elements {
    pub relations: Vec<RelationType>,
    pub signal_types: Vec<SignalType>,
    pub nodes: Vec<Element>,
    /// The text of each segment and where the segment begins.
    pub texts: Vec<(String, usize)>,
    pub edges: Vec<EdgeElement>,
    pub signals: Vec<SignalElement>,
}

pub fn scan(source: &str) -> Result<Elements, Fault> {
    let mut reader = Reader::from_str(source);
    // Tools that paste text into a template leave the `&` of a URL bare.
    reader.config_mut().allow_dangling_amp = true;
    let mut elements = Elements::default();
    let mut depth = 0_usize;
    let mut segment_depth = None;
    let mut in_body = false;
    loop {
        let offset = reader.buffer_position() as usize;
        let event = reader
            .read_event()
            .map_err(|error| Fault::syntax(reader.error_position() as usize, error))?;
        let text: Cow<str> = match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                let name = tag.name().0;
                if depth == 0 && name != "rst" {
                    return Err(Fault::syntax(
                        offset,
                        format!("the root is <{name}>, not <rst>"),
                    ));
                }
                if segment_depth.is_some() && name == "segment" {
                    return Err(Fault::syntax(
                        offset,
                        "a segment lies inside another segment",
                    ));
                }
                elements.add(Tag { tag, offset })?;
                if matches!(event, Event::Start(_)) {
                    in_body |= name == "body";
                    segment_depth = segment_depth.or((name == "segment").then_some(depth));
                    depth += 1;
                }
                continue;
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                in_body &= tag.name().0 != "body";
                segment_depth.take_if(|opened_at| *opened_at == depth);
                continue;
            }
            Event::Text(text) => Cow::Borrowed(text),
            Event::CData(text) => Cow::Borrowed(text),
            Event::GeneralRef(_) => {
                let written = &source[offset..reader.buffer_position() as usize];
                unescape(written).unwrap_or(Cow::Borrowed(written))
            }
            Event::DocType(declarations) if declarations.contains("<!ENTITY") => {
                return Err(Cause::EntityDeclaration.at(offset));
            }
            Event::Eof if depth > 0 => {
                return Err(Fault::syntax(offset, "the file ends before </rst>"));
            }
            Event::Eof => return Ok(elements),
            _ => continue,
        };
        if let (Some(_), Some((segment, _))) = (segment_depth, elements.texts.last_mut()) {
            segment.push_str(&text);
        } else if in_body && !text.trim().is_empty() {
            let message = format!("the text {:?} is in no segment", excerpt(text.trim()));
            return Err(Fault::syntax(
                offset + text.len() - text.trim_start().len(),
                message,
            ));
        }
    }
}

struct Tag<'a> {
    tag: &'a BytesStart<'a>,
    offset: usize,
}

impl<'a> Tag<'a> {
    /// The values of the named attributes, empty for those that are absent.
    fn values<const N: usize>(&self, names: [&str; N]) -> Result<[Cow<'a, str>; N], Fault> {
        let mut values = [const { Cow::Borrowed("") }; N];
        for attribute in self.tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| Fault::syntax(self.offset, error))?;
            if let Some(index) = names.iter().position(|&name| name == attribute.key.0) {
                values[index] = attribute
                    .normalized_value(XmlVersion::Explicit1_0)
                    .map_err(|error| Fault::syntax(self.offset, error))?;
            }
        }
        Ok(values)
    }
}

impl Elements {
    fn add(&mut self, tag: Tag) -> Result<(), Fault> {
        let offset = tag.offset;
        let present = |value: Cow<str>| (!value.is_empty()).then(|| value.into_owned());
        match tag.tag.name().0 {
            name @ ("segment" | "group") => {
                let [id, parent, relation, kind] =
                    tag.values(["id", "parent", "relname", "type"])?;
                let kind = if name == "segment" {
                    self.texts.push((String::new(), offset));
                    Kind::Segment(self.texts.len() - 1)
                } else if kind.eq_ignore_ascii_case("span") {
                    Kind::Span
                } else {
                    Kind::Multinuclear
                };
                let id = present(id)
                    .ok_or_else(|| Fault::syntax(offset, format!("a {name} has no id")))?;
                let (parent, relation) = (present(parent), relation_name(&relation));
                self.nodes.push(Element {
                    kind,
                    id,
                    parent,
                    relation,
                    offset,
                });
            }
            "signal" => {
                let [source, kind, subtype, tokens, status] =
                    tag.values(["source", "type", "subtype", "tokens", "status"])?;
                let numbers = tokens
                    .split(',')
                    .map(str::trim)
                    .filter(|token| !token.is_empty());
                let tokens = numbers
                    .map(str::parse)
                    .collect::<Result<_, _>>()
                    .map_err(|_| {
                        Fault::syntax(offset, "a signal's tokens are not a list of numbers")
                    })?;
                let signal = Signal {
                    source: SignalSource::Node(0),
                    kind: kind.into(),
                    subtype: subtype.into(),
                    tokens,
                    status: present(status),
                };
                self.signals.push(SignalElement {
                    source: source.into(),
                    signal,
                    offset,
                });
            }
            "secedge" => {
                let values = tag.values(["id", "source", "target", "relname"])?;
                let [id, source, target, relation] = values.map(Cow::into_owned);
                let relation = relation_name(&relation).ok_or(Cause::MissingRelation.at(offset))?;
                self.edges.push(EdgeElement {
                    id,
                    source,
                    target,
                    relation,
                    offset,
                });
            }
            "rel" => {
                let [name, kind] = tag.values(["name", "type"])?;
                let multinuclear = kind.eq_ignore_ascii_case("multinuc");
                let name = relation_name(&name);
                self.relations
                    .extend(name.map(|name| RelationType { name, multinuclear }));
            }
            "sig" => {
                let [name, subtypes] = tag.values(["type", "subtypes"])?;
                let subtypes = subtypes.split_terminator(';').map(str::to_owned).collect();
                self.signal_types.push(SignalType {
                    name: name.into(),
                    subtypes,
                });
            }
            _ => {}
        }
        Ok(())
    }
}
