//! Scoring an extractor on passages whose logs are known.

use std::collections::BTreeSet;
use std::fmt;

use khcoder_log::{Key, Log, Method, Value};
use metrics::classes::ClassReport;

use super::Extractor;
use crate::paper::Paper;
use crate::{Passage, Result};

/// How well an extractor reads passages as plain text. `Display` gives a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The distinct triples of method, setting and value in each passage, negatives included, by setting.
    pub settings: ClassReport,
    /// The passages that state no setting.
    pub negatives: usize,
    /// Those of them in which one was found, with or without a method.
    pub false_alarms: usize,
    /// The index of each passage with a wrong or missing triple, and the logs that were found in it.
    pub mistakes: Vec<(usize, Vec<Log>)>,
}

impl Extractor {
    /// Extracts from each passage on its own, and compares with its logs.
    pub fn evaluate(&self, passages: &[Passage]) -> Result<Evaluation> {
        let papers: Vec<Paper> = passages
            .iter()
            .map(|passage| Paper::from_text(&passage.text))
            .collect();
        let (mut pairs, mut mistakes, mut negatives, mut false_alarms) =
            (Vec::new(), Vec::new(), 0, 0);
        for (index, found) in self
            .extract_many(&papers.iter().collect::<Vec<_>>())?
            .into_iter()
            .enumerate()
        {
            let logs: Vec<Log> = found
                .analyses
                .into_iter()
                .map(|analysis| analysis.log)
                .collect();
            let (gold, predicted) = (triples(&passages[index].logs), triples(&logs));
            if gold.is_empty() {
                negatives += 1;
                false_alarms +=
                    usize::from(!predicted.is_empty() || !found.unattributed.is_empty());
            }
            mistakes.extend((gold != predicted).then_some((index, logs)));
            pairs.push((gold, predicted));
        }
        Ok(Evaluation {
            settings: ClassReport::of_items(pairs),
            negatives,
            false_alarms,
            mistakes,
        })
    }
}

fn triples(logs: &[Log]) -> Vec<(String, (Method, Key, Value))> {
    let all = logs.iter().flat_map(|log| {
        log.settings()
            .iter()
            .map(|(&key, value)| (key.to_string(), (log.method(), key, value.clone())))
    });
    all.collect::<BTreeSet<_>>().into_iter().collect()
}

impl fmt::Display for Evaluation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{}\na setting was found in {} of {} negatives",
            self.settings, self.false_alarms, self.negatives
        )
    }
}
