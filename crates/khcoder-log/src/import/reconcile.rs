//! Deciding whether an export's last run is the one that drew a figure.

use std::ops::RangeInclusive;

use super::matrix::Column;
use super::{Export, Figure, Note};
use crate::table::UNITS;
use crate::{Choice, Key, Method, Settings, Value};

/// How an export's word selection relates to a figure's data, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    /// The figure has no matrix of selected words to check against. Nothing is taken.
    Unrelated,
    /// The selection does not give the figure's data. Nothing is taken.
    Contradicted,
    /// Exports with different selections all fit within the figure's bounds. Nothing is taken.
    Ambiguous,
    /// The export has no word counts to repeat the selection with, but the data fit its limits.
    WithinBounds,
    /// Repeating the selection gives as many words as the figure has, in as many documents each.
    Reproduced,
}

impl Figure {
    /// Adds the word selection of `export` to the log, unless the figure's data speak against it.
    pub fn adopt(&mut self, export: &Export) -> Agreement {
        let Some(columns) = self
            .columns
            .as_deref()
            .filter(|_| self.log.get(Key::Target).is_none())
        else {
            return Agreement::Unrelated;
        };
        let mut selection = export.selection().clone();
        let Some(&Value::Choice(unit)) = selection.get(&Key::Unit) else {
            return Agreement::Unrelated;
        };
        let agreement = if self.log.method() == Method::Correspondence {
            // Here the saved unit only counts documents. The rows have a unit of their own: a
            // variable's, which is not saved, or one that is saved apart.
            selection.remove(&Key::Unit);
            selection.insert(Key::DocumentUnit, unit.into());
            let check = |row_unit| agreement(export, unit, row_unit, columns);
            let row_unit = export
                .correspondence_unit
                .filter(|_| self.log.get(Key::Variable).is_none());
            match row_unit {
                Some(row_unit) => {
                    selection.insert(Key::Unit, row_unit.into());
                    check(row_unit)
                }
                None => UNITS
                    .iter()
                    .copied()
                    .map(check)
                    .fold(Agreement::Contradicted, Ord::max),
            }
        } else {
            agreement(export, unit, unit, columns)
        };
        if agreement < Agreement::WithinBounds {
            return agreement;
        }
        let mut log = self.log.clone();
        if selection
            .into_iter()
            .any(|(key, value)| log.set(key, value).is_err())
        {
            return Agreement::Contradicted;
        }
        self.log = log;
        agreement
    }

    /// Adopts the one of `exports` that agrees best, and says how well; `None` if there are none.
    pub fn adopt_best<'a>(
        &mut self,
        exports: impl IntoIterator<Item = &'a Export>,
    ) -> Option<Agreement> {
        let attempt = |export| {
            let mut figure = self.clone();
            (figure.adopt(export), figure.log)
        };
        let attempts: Vec<_> = exports.into_iter().map(attempt).collect();
        let (best, log) = attempts.iter().max_by_key(|(agreement, _)| agreement)?;
        let has_rival = attempts
            .iter()
            .any(|(agreement, other)| agreement == best && other != log);
        if *best == Agreement::WithinBounds && has_rival {
            return Some(Agreement::Ambiguous);
        }
        self.log = log.clone();
        Some(*best)
    }

    /// Says which settings were on, but had too few words to filter.
    pub fn idle_filters(&self) -> Vec<Note> {
        let Some(words) = self.columns.as_ref().map(Vec::len) else {
            return Vec::new();
        };
        let is_idle = |key: &Key| matches!(self.log.get(*key), Some(&Value::Count(top)) if top as usize >= words);
        let filters = [Key::DistinctiveWords, Key::DistantLabels];
        filters
            .into_iter()
            .filter(is_idle)
            .map(Note::IdleFilter)
            .collect()
    }
}

fn agreement(export: &Export, unit: Choice, row_unit: Choice, columns: &[Column]) -> Agreement {
    let frequencies = limits(export.selection(), Key::MinFrequency, Key::MaxFrequency);
    let documents = limits(export.selection(), Key::MinDocuments, Key::MaxDocuments);
    let vocabulary = &export.vocabulary;
    let counts = vocabulary
        .documents
        .get(&unit)
        .filter(|_| !vocabulary.words.is_empty());
    let Some(counts) = counts else {
        let fits = |column: &Column| {
            frequencies.contains(&column.total)
                && (row_unit != unit || documents.contains(&column.documents))
        };
        return if columns.iter().all(fits) {
            Agreement::WithinBounds
        } else {
            Agreement::Contradicted
        };
    };
    // Bounds would pass a later run with a lower minimum; repeating the selection does not.
    // Totals are not compared, because a word's frequency also counts headings outside the rows.
    let row_counts = vocabulary.documents.get(&row_unit);
    let parts_of_speech = export.part_of_speech_ids.as_ref();
    let mut expected: Vec<u64> = vocabulary
        .words
        .iter()
        .filter(|word| frequencies.contains(&word.frequency.into()))
        .filter(|word| {
            parts_of_speech.is_none_or(|ids| ids.binary_search(&word.part_of_speech).is_ok())
        })
        .filter(|word| {
            counts
                .get(&word.id)
                .is_some_and(|&count| documents.contains(&count.into()))
        })
        .filter_map(|word| row_counts?.get(&word.id).map(|&count| count.into()))
        .collect();
    let mut found: Vec<u64> = columns.iter().map(|column| column.documents).collect();
    expected.sort_unstable();
    found.sort_unstable();
    if expected == found {
        Agreement::Reproduced
    } else {
        Agreement::Contradicted
    }
}

fn limits(selection: &Settings, min: Key, max: Key) -> RangeInclusive<u64> {
    let limit = |key| match selection.get(&key) {
        Some(&Value::Count(count)) => Some(u64::from(count)),
        _ => None,
    };
    limit(min).unwrap_or(0)..=limit(max).unwrap_or(u64::MAX)
}
