//! Using a model's text only where it is seen to state the log.

use std::collections::BTreeSet;

use khcoder_log::{Form, Language, Log};
use ner_bootstrap::Extractor;
use ner_bootstrap::paper::Paper;

use regex::{Regex, escape};

use super::labelled::option;
use super::{Model, Result};

const SAMPLES: usize = 32;

/// A text that states one log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// The text.
    pub text: String,
    /// Whether it is the model's. If no candidate passed, it is the default writer's.
    pub is_learned: bool,
}

impl Model {
    /// The model's first candidate that is in `language`, holds the log's numbers and no others, names no other setting, and
    /// from which `extractor` reads exactly `log`; or else the default writer's text.
    pub fn describe(
        &self,
        log: &Log,
        language: Language,
        extractor: &Extractor,
    ) -> Result<Description> {
        let values: String = log
            .settings()
            .values()
            .map(|value| format!("{value} "))
            .collect();
        let is_japanese = |text: &str| text.contains(|c| matches!(c, 'ぁ'..='ん'));
        let others = other_settings(log);
        for text in self.texts(&[log], SAMPLES)?.concat() {
            if is_japanese(&text) != (language == Language::Japanese)
                || numbers(&text) != numbers(&values)
                || others.iter().any(|words| words.is_match(&text))
            {
                continue;
            }
            let found = extractor.extract(&Paper::from_text(&text))?;
            if found.unattributed.is_empty()
                && found
                    .analyses
                    .iter()
                    .map(|analysis| &analysis.log)
                    .eq([log])
            {
                return Ok(Description {
                    text,
                    is_learned: true,
                });
            }
        }
        Ok(Description {
            text: crate::describe(std::slice::from_ref(log), language),
            is_learned: false,
        })
    }
}

/// Words for the settings that `log` lacks: a second look, since an extractor can miss one in clumsy text.
fn other_settings(log: &Log) -> Vec<Regex> {
    let absent = log.method().keys().filter(|&key| log.get(key).is_none());
    let words = absent.flat_map(|key| {
        key.spec().forms.iter().flat_map(move |form| match form {
            Form::Off => vec![option(key).to_owned()],
            Form::Names => vec!["品詞|名詞|parts? of speech|noun".into()],
            Form::OneOf(choices) => choices
                .iter()
                .map(|choice| choice.label().japanese)
                .filter(|name| name.chars().count() > 1)
                .map(escape)
                .collect(),
            _ => Vec::new(),
        })
    });
    // What the log's own values spell, such as the 外部変数 of 語-外部変数, is no sign of another.
    let own = log.to_string();
    words
        .filter_map(|words| Regex::new(&words).ok())
        .filter(|words| !words.is_match(&own))
        .collect()
}

fn numbers(text: &str) -> BTreeSet<&str> {
    let runs = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    runs.map(|run| run.trim_matches('.'))
        .filter(|run| !run.is_empty())
        .collect()
}
