//! A log, and the rules that keep it valid.

use std::collections::BTreeMap;
use std::fmt;

use crate::spelling::excerpt;
use crate::{Choice, Key, Language, Method, Problem, Value};

/// Settings in canonical order.
pub type Settings = BTreeMap<Key, Value>;

/// One analysis: a method and the settings that were stated for it.
///
/// A setting that was not stated is absent, never a default. Every log is valid: its keys belong
/// to its method, its values to their keys, and no two settings contradict each other. `Display`
/// gives the canonical form, which `FromStr` reads back.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Log {
    method: Method,
    settings: Settings,
}

impl Log {
    /// A log with no settings.
    pub fn new(method: Method) -> Self {
        Self {
            method,
            settings: Settings::new(),
        }
    }

    /// The method of analysis.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The settings that were stated.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The value of `key`, if it was stated.
    pub fn get(&self, key: Key) -> Option<&Value> {
        self.settings.get(&key)
    }

    /// Whether `key` was stated with this value.
    pub fn has(&self, key: Key, value: impl Into<Value>) -> bool {
        self.get(key) == Some(&value.into())
    }

    /// Adds a setting, or leaves the log as it is and says why not.
    ///
    /// Stating a setting again is fine if the values agree; a detail (`サブグラフ検出=modularity`)
    /// agrees with `on`, and is the one that is kept.
    pub fn set(&mut self, key: Key, value: impl Into<Value>) -> Result<(), Problem> {
        let value = value.into();
        if !key.applies_to(self.method) {
            return Err(Problem::ForeignKey {
                key,
                method: self.method,
            });
        }
        if !key.accepts(&value) {
            return Err(Problem::BadValue {
                key,
                found: excerpt(&value.text(Language::Japanese)),
            });
        }
        let new = (key, &value);
        let mut stated = self.settings.iter().map(|(&key, value)| (key, value));
        if let Some(old) = stated.find(|&old| excludes(old, new) || excludes(new, old)) {
            let settings = Box::new([(old.0, old.1.clone()), (key, value)]);
            return Err(Problem::Contradiction { settings });
        }
        if value != Value::On || self.get(key).is_none() {
            self.settings.insert(key, value);
        }
        Ok(())
    }

    /// Removes a setting and returns its value.
    pub fn remove(&mut self, key: Key) -> Option<Value> {
        self.settings.remove(&key)
    }
}

/// Whether no KH Coder analysis can have both settings. Each rule is given in one direction.
fn excludes(first: (Key, &Value), second: (Key, &Value)) -> bool {
    use Key::*;
    let is_used = *second.1 != Value::Off;
    match (first, second) {
        ((a, x), (b, y)) if a == b => match (x, y) {
            (Value::On, other) | (other, Value::On) => *other == Value::Off,
            _ => x != y,
        },
        // A word occurs at least once in each of its documents.
        ((MinFrequency | MinDocuments, min), (MaxFrequency, max))
        | ((MinDocuments, min), (MaxDocuments, max)) => min > max,
        ((TopEdges, _), (MinCoefficient, _)) => true,
        ((EdgeType, Value::Choice(Choice::WordsWords)), (Standardize, _)) => is_used,
        ((EdgeType, Value::Choice(Choice::WordsVariables)), (key, _)) => match key {
            Subgraphs | Centrality | Correlation | SpanningTreeOnly => is_used,
            Variable => !is_used,
            _ => false,
        },
        ((Bubbles, Value::Off), (BubbleSize, _)) => true,
        ((Clusters, Value::Off), (AdjacentClusters, _)) => is_used,
        ((Target, Value::Choice(Choice::Codes)), (key, _)) => key.filters_words(),
        _ => false,
    }
}

/// Writes settings as they stand between a log's brackets.
pub(crate) fn written(settings: &Settings) -> String {
    let items: Vec<_> = settings
        .iter()
        .map(|(key, value)| format!("{key}={value}"))
        .collect();
    items.join(", ")
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.method, written(&self.settings))
    }
}
