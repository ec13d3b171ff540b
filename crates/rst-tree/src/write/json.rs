//! tsumugi's own JSON. The reader shares these types.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Annotations, Document, Node};

/// The version of the JSON format, written as its `format` field.
pub const JSON_FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct JsonDocument<'a> {
    pub format: u64,
    #[serde(default)]
    pub name: Cow<'a, str>,
    pub text: Cow<'a, str>,
    pub units: Vec<JsonUnit<'a>>,
    pub nodes: Cow<'a, [Node]>,
    #[serde(flatten)]
    pub annotations: Cow<'a, Annotations>,
}

#[derive(Serialize, Deserialize)]
pub struct JsonUnit<'a> {
    pub text: Cow<'a, str>,
    pub start_char: usize,
    pub end_char: usize,
    pub starts_sentence: bool,
    pub starts_paragraph: bool,
}

pub fn write(document: &Document, out: &mut fmt::Formatter) -> fmt::Result {
    let text = document.text();
    let (mut bytes, mut chars) = (0, 0);
    let mut char_at = |target: usize| {
        chars += text[bytes..target].chars().count();
        bytes = target;
        chars
    };
    let units = document.units().iter().map(|unit| JsonUnit {
        text: text[unit.bytes.clone()].into(),
        start_char: char_at(unit.bytes.start),
        end_char: char_at(unit.bytes.end),
        starts_sentence: unit.starts_sentence,
        starts_paragraph: unit.starts_paragraph,
    });
    let json = JsonDocument {
        format: JSON_FORMAT,
        name: document.name().into(),
        text: text.into(),
        units: units.collect(),
        nodes: document.tree().nodes().into(),
        annotations: Cow::Borrowed(document.annotations()),
    };
    writeln!(
        out,
        "{}",
        serde_json::to_string(&json).map_err(|_| fmt::Error)?
    )
}
