//! Using a model's text only where it is seen to state the log.

use std::collections::BTreeSet;

use khcoder_log::{Language, Log};
use ner_bootstrap::Extractor;
use ner_bootstrap::paper::Paper;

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
    /// The model's first candidate that is in `language`, holds the log's numbers and no others, and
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
        for text in self.candidates(log, SAMPLES)? {
            if is_japanese(&text) != (language == Language::Japanese)
                || numbers(&text) != numbers(&values)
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

fn numbers(text: &str) -> BTreeSet<&str> {
    let runs = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    runs.map(|run| run.trim_matches('.'))
        .filter(|run| !run.is_empty())
        .collect()
}
