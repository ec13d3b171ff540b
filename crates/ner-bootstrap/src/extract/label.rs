//! The tags of an extractor: what a span states, and how its words are to be read.

use khcoder_log::{Key, Tag, Value};
use unicode_normalization::UnicodeNormalization;

use super::number::whole_numbers;
use crate::{Error, Passage, Result, Span};

/// For the settings that the paper has no tag for.
const OTHER_TAGS: [(&str, Key); 18] = [
    ("TARGET", Key::Target),
    ("SAMPLE", Key::Sampling),
    ("DOCUNIT", Key::DocumentUnit),
    ("CENTRAL", Key::Centrality),
    ("CORR", Key::Correlation),
    ("SCALING", Key::Scaling),
    ("ZOOM", Key::Zoom),
    ("AXISX", Key::AxisX),
    ("AXISY", Key::AxisY),
    ("LINKAGE", Key::Linkage),
    ("MDS", Key::MdsMethod),
    ("DIM", Key::Dimensions),
    ("RANDOM", Key::RandomStarts),
    ("NODES", Key::NodesPerSide),
    ("STEPS", Key::Steps),
    ("CLUSTERS", Key::Clusters),
    ("ADJACENT", Key::AdjacentClusters),
    ("TOPICS", Key::Topics),
];

/// The tag for the words that state a setting.
pub fn tag_for(key: Key, value: &Value) -> &'static str {
    let key = match key {
        Key::Distance => Key::Coefficient,
        Key::ThickerLines => Key::DarkerLines,
        other => other,
    };
    let other = || {
        OTHER_TAGS
            .iter()
            .find(|&&(_, own)| own == key)
            .map_or("", |(name, _)| name)
    };
    Tag::of(key, value).map_or_else(other, Tag::name)
}

/// What a span's own words do not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Plain,
    /// The option was not used.
    Off,
    /// The number is the first that is left out, as in "more than 30".
    Exclusive,
    /// A variable was used, and these words are not its name.
    Unnamed,
}

const READINGS: [(Reading, &str); 4] = [
    (Reading::Plain, ""),
    (Reading::Off, "/off"),
    (Reading::Exclusive, "/exclusive"),
    (Reading::Unnamed, "/unnamed"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label {
    pub key: Key,
    pub reading: Reading,
}

impl Label {
    pub(super) fn named(name: &str) -> Option<Self> {
        let (tag, suffix) = name.split_at(name.find('/').unwrap_or(name.len()));
        let other = || {
            OTHER_TAGS
                .iter()
                .find(|(own, _)| own.eq_ignore_ascii_case(tag))
                .map(|&(_, key)| key)
        };
        Some(Self {
            key: Tag::named(tag).map(Tag::key).or_else(other)?,
            reading: READINGS.iter().find(|&&(_, own)| own == suffix)?.0,
        })
    }
}

/// The form in which an extractor reads text: NFKC, except that ① and ² never become digits.
pub fn normalize(text: &str) -> String {
    let is_ornament = |c: char| c.is_numeric() && !matches!(c, '0'..='9' | '０'..='９' | '〇');
    text.chars()
        .map(|c| if is_ornament(c) { ' ' } else { c })
        .nfkc()
        .collect()
}

impl Passage {
    /// This passage as an extractor's tagger learns it: [normalised](normalize), and with `/off`,
    /// `/exclusive` or `/unnamed` after the tag of each span whose value calls for it.
    pub fn for_extractor(&self) -> Result<Self> {
        self.check().map_err(Error::Untrainable)?;
        let (mut text, mut spans, mut end) = (String::new(), Vec::new(), 0);
        for Span { bytes, tag, value } in &self.spans {
            let Label { key, .. } =
                Label::named(tag).ok_or_else(|| Error::ForeignTag(tag.clone()))?;
            let words = normalize(&self.text[bytes.clone()]);
            let is_bound = matches!(
                key,
                Key::MinFrequency | Key::MaxFrequency | Key::MinDocuments | Key::MaxDocuments
            );
            let reading = match value.as_deref().and_then(|value| key.read(value).ok()) {
                _ if tag.contains('/') => Reading::Plain,
                Some(Value::Off) => Reading::Off,
                Some(Value::On) if key == Key::Variable => Reading::Unnamed,
                Some(Value::Count(count))
                    if is_bound
                        && whole_numbers(&words)
                            .first()
                            .is_some_and(|said| said.abs_diff(count) == 1) =>
                {
                    Reading::Exclusive
                }
                _ => Reading::Plain,
            };
            let suffix = READINGS
                .iter()
                .find(|&&(own, _)| own == reading)
                .map_or("", |(_, suffix)| suffix);
            text += &normalize(&self.text[end..bytes.start]);
            spans.push(Span {
                bytes: text.len()..text.len() + words.len(),
                tag: if tag.contains('/') {
                    tag.clone()
                } else {
                    tag.to_uppercase() + suffix
                },
                value: value.clone(),
            });
            text += &words;
            end = bytes.end;
        }
        Ok(Self {
            text: text + &normalize(&self.text[end..]),
            spans,
            logs: self.logs.clone(),
        })
    }
}
