//! The settings of a section that have not been worded yet.

use khcoder_log::{Choice, Key, Method, Settings, Value};

/// A lower and an upper limit, at least one of which was stated.
pub(super) enum Range {
    From(u32),
    To(u32),
    Between(u32, u32),
}

pub(super) struct Facts {
    /// `None` where several methods share the settings.
    pub method: Option<Method>,
    pub of_codes: bool,
    /// The options that are off, which are named together at the end.
    pub unused: Vec<Key>,
    unsaid: Settings,
}

impl Facts {
    pub fn new(method: Option<Method>, of_codes: bool, mut settings: Settings) -> Self {
        let unused = settings.extract_if(.., |_, value| *value == Value::Off);
        Self {
            method,
            of_codes,
            unused: unused.map(|(key, _)| key).collect(),
            unsaid: settings,
        }
    }

    pub fn take(&mut self, key: Key) -> Option<Value> {
        self.unsaid.remove(&key)
    }

    pub fn take_count(&mut self, key: Key) -> Option<u32> {
        let &Value::Count(count) = self.unsaid.get(&key)? else {
            return None;
        };
        self.take(key).and(Some(count))
    }

    pub fn take_choice(&mut self, key: Key) -> Option<Choice> {
        let &Value::Choice(choice) = self.unsaid.get(&key)? else {
            return None;
        };
        self.take(key).and(Some(choice))
    }

    pub fn take_range(&mut self, min: Key, max: Key) -> Option<Range> {
        match (self.take_count(min), self.take_count(max)) {
            (Some(min), Some(max)) => Some(Range::Between(min, max)),
            (Some(min), None) => Some(Range::From(min)),
            (None, max) => max.map(Range::To),
        }
    }

    /// Words what is left, in canonical order: first the analysis, then how its figure looks.
    pub fn word_rest(&mut self, word: impl Fn(&Self, Key, &Value) -> String) -> [Vec<String>; 2] {
        let mut clauses = [Vec::new(), Vec::new()];
        for (key, value) in std::mem::take(&mut self.unsaid) {
            clauses[usize::from(is_display(key))].push(word(self, key, &value));
        }
        clauses
    }
}

fn is_display(key: Key) -> bool {
    use Key::*;
    matches!(
        key,
        DarkerLines
            | ThickerLines
            | Centrality
            | Correlation
            | DistantLabels
            | Zoom
            | AxisX
            | AxisY
            | Bubbles
            | BubbleSize
    )
}
