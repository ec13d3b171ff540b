//! One passage a line. Offsets count code points, as in Python.

use serde::{Deserialize, Serialize};

use super::{Fault, Passage, Span};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    format: Option<u32>,
    text: String,
    #[serde(default)]
    spans: Vec<LineSpan>,
    #[serde(default)]
    logs: Vec<String>,
    /// For the user's own use, such as the paper that the passage is from.
    #[serde(default, skip_serializing, rename = "meta")]
    _meta: serde_json::Value,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LineSpan {
    start: usize,
    end: usize,
    tag: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
}

pub(super) fn parse(text: &str) -> Result<Vec<Passage>, Fault> {
    let lines = (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty());
    lines
        .map(|(number, line)| passage(line).map_err(|problem| (number, problem)))
        .collect()
}

fn passage(line: &str) -> Result<Passage, String> {
    let line: serde_json::Value = serde_json::from_str(line)
        .map_err(|error| format!("not JSON at column {}", error.column()))?;
    if let Some(found) = line["format"]
        .as_u64()
        .filter(|&found| found > FORMAT.into())
    {
        return Err(format!(
            "it has format {found}, and this release reads up to {FORMAT}; upgrade tsumugi"
        ));
    }
    let Line {
        text,
        mut spans,
        logs,
        ..
    } = serde_json::from_value(line).map_err(|error| error.to_string())?;
    let offsets: Vec<usize> = text
        .char_indices()
        .map(|(byte, _)| byte)
        .chain([text.len()])
        .collect();
    let byte = |index: usize| offsets.get(index).copied().unwrap_or(usize::MAX);
    spans.sort_by_key(|span| span.start);
    let spans = spans.into_iter().map(
        |LineSpan {
             start,
             end,
             tag,
             value,
         }| Span {
            bytes: byte(start)..byte(end),
            tag,
            value,
        },
    );
    let logs = logs
        .iter()
        .map(|log| log.parse().map_err(|error| format!("in a log, {error}")));
    let passage = Passage {
        spans: spans.collect(),
        logs: logs.collect::<Result<_, _>>()?,
        text,
    };
    passage.check().map(|()| passage)
}

/// Writes passages as JSON Lines.
pub fn to_jsonl(passages: &[Passage]) -> String {
    let line = |Passage { text, spans, logs }: &Passage| {
        let index = |byte| text.char_indices().take_while(|&(at, _)| at < byte).count();
        let span = |span: &Span| LineSpan {
            start: index(span.bytes.start),
            end: index(span.bytes.end),
            tag: span.tag.clone(),
            value: span.value.clone(),
        };
        let line = Line {
            format: Some(FORMAT),
            text: text.clone(),
            spans: spans.iter().map(span).collect(),
            logs: logs.iter().map(ToString::to_string).collect(),
            _meta: serde_json::Value::Null,
        };
        serde_json::to_string(&line).unwrap_or_default() + "\n"
    };
    passages.iter().map(line).collect()
}
