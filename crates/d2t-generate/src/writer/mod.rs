//! The default writer.
//!
//! [`plan`] divides the settings of all logs into sections, so that what analyses share is said
//! once. A language's module then takes settings out of a section's [`Facts`] as it words them, and
//! words whatever is left as "key: value", so that no setting can go unsaid.

mod english;
mod facts;
mod japanese;
mod plan;

use khcoder_log::{Choice, Key, Language, Log, Method, Settings, Value};

pub(crate) use english::parts_of_speech as english_parts_of_speech;
use facts::Facts;
use plan::plan;

/// One paragraph that states every setting of `logs` and nothing else. No logs give no text.
pub fn describe(logs: &[Log], language: Language) -> String {
    if logs.is_empty() {
        return String::new();
    }
    let plan = plan(logs);
    match language {
        Language::Japanese => japanese::paragraph(plan),
        Language::English => english::paragraph(plan),
    }
}

/// The sentences for a word selection whose analysis is not known, such as an export's.
pub fn describe_selection(selection: &Settings, language: Language) -> String {
    let facts = Facts::new(None, false, selection.clone());
    match language {
        Language::Japanese => japanese::sentences(facts).concat(),
        Language::English => english::passage("", facts),
    }
}

/// What an analysis is called: its method, and its items if they are not the selected words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kind {
    pub method: Method,
    pub target: Option<Choice>,
}

impl Kind {
    pub fn of(log: &Log) -> Self {
        let target = match log.get(Key::Target) {
            Some(&Value::Choice(target)) => Some(target),
            _ => None,
        };
        Self {
            method: log.method(),
            target,
        }
    }

    fn is_of_codes(self) -> bool {
        self.target == Some(Choice::Codes)
    }

    pub fn name(self, language: Language) -> String {
        let name = match self.method {
            Method::Network => {
                language.pick("共起ネットワーク分析", "co-occurrence network analysis")
            }
            Method::Correspondence => language.pick("対応分析", "correspondence analysis"),
            Method::Cluster => {
                language.pick("階層的クラスター分析", "hierarchical cluster analysis")
            }
            Method::Mds => language.pick(
                "多次元尺度構成法による分析",
                "multidimensional scaling analysis",
            ),
            Method::Som => {
                language.pick("自己組織化マップによる分析", "self-organizing map analysis")
            }
            Method::TopicModel => language.pick("トピックモデルによる分析", "topic model analysis"),
        };
        match self.target.map(|target| target.label().get(language)) {
            Some(target) => {
                language.pick(format!("{target}の{name}"), format!("{name} of {target}"))
            }
            None => name.into(),
        }
    }
}

/// What prose calls a setting. It holds no digit, which a reader could take for a value.
pub(crate) fn label(key: Key, language: Language) -> &'static str {
    match (key, language) {
        (Key::NodesPerSide, Language::Japanese) => "各辺のノード数",
        (_, Language::Japanese) => key.spec().label.japanese,
        (_, Language::English) => key.spec().term,
    }
}

pub(crate) fn capitalized(text: &str) -> String {
    let mut chars = text.chars();
    chars
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(chars)
        .collect()
}
