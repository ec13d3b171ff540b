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

    /// Words every setting that is not off, as sentences of at most `most` clauses. A sentence
    /// keeps to one topic: the word selection, the analysis, or how its figure looks.
    pub fn sentences(
        &mut self,
        selection: fn(&mut Self) -> Vec<String>,
        edge_type: fn(&mut Self) -> Option<String>,
        any_other: fn(&Self, Key, &Value) -> String,
        most: usize,
    ) -> Vec<Vec<String>> {
        let mut topics = [
            selection(self),
            edge_type(self).into_iter().collect(),
            Vec::new(),
        ];
        for (key, value) in std::mem::take(&mut self.unsaid) {
            topics[1 + usize::from(is_display(key))].push(any_other(self, key, &value));
        }
        let evenly = |count: usize| count.div_ceil(count.div_ceil(most));
        let topics = topics.iter().filter(|clauses| !clauses.is_empty());
        topics
            .flat_map(|clauses| clauses.chunks(evenly(clauses.len())))
            .map(<[_]>::to_vec)
            .collect()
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
