//! Academic English, in the past passive.
//!
//! A clause is a sentence without its capital and full stop.

use khcoder_log::Language::English;
use khcoder_log::{Choice, Key, Method, Value, part_of_speech_gloss};

use super::facts::{Facts, Range};
use super::plan::{Group, Plan, Scope, Turn};
use super::{capitalized, label};

pub(super) fn paragraph(plan: Plan) -> String {
    let analyses = list(plan.groups.iter().map(|group| named(group, "a", "several")));
    let opening = format!("KH Coder was used to perform {analyses}.");
    let passages = plan
        .sections
        .into_iter()
        .map(|(scope, facts)| passage(&lead(&scope), facts));
    [opening]
        .into_iter()
        .chain(passages)
        .collect::<Vec<_>>()
        .join(" ")
}

fn named(group: &Group, singular: &str, plural: &str) -> String {
    let name = group.kind.name(English);
    match group.size {
        1 => format!("{singular} {name}"),
        _ => format!("{plural} {}", name.replace("analysis", "analyses")),
    }
}

fn lead(scope: &Scope) -> String {
    let analyses = match scope {
        Scope::All(1) => return String::new(),
        Scope::All(2) => "both analyses".into(),
        Scope::All(_) => "all analyses".into(),
        Scope::Groups(groups) => list(groups.iter().map(|group| named(group, "the", "the"))),
        Scope::Member(kind, turn) => {
            let turn = match turn {
                Turn::First => "the first",
                Turn::Another => "another",
                Turn::Last => "the last",
            };
            format!("{turn} {}", kind.name(English))
        }
    };
    format!("in {analyses}, ")
}

/// The sentences of a section, the first of which opens with `lead`.
pub(super) fn passage(lead: &str, mut facts: Facts) -> String {
    let clauses = facts.sentences(selection, edge_type, clause, 2);
    let mut sentences: Vec<_> = clauses
        .iter()
        .map(|clauses| clauses.join(", and "))
        .collect();
    if !facts.unused.is_empty() {
        let names = list(facts.unused.iter().map(|&key| option_name(key).into()));
        let verb = if facts.unused.len() == 1 {
            "was"
        } else {
            "were"
        };
        sentences.push(format!("{names} {verb} not used"));
    }
    let leads = [lead].into_iter().chain(std::iter::repeat(""));
    let sentences = leads
        .zip(sentences)
        .map(|(lead, sentence)| capitalized(&format!("{lead}{sentence}.")));
    sentences.collect::<Vec<_>>().join(" ")
}

fn selection(facts: &mut Facts) -> Vec<String> {
    let range = |range, noun| match range {
        Range::From(min) => format!("at least {}", counted(min, noun)),
        Range::To(max) => format!("at most {}", counted(max, noun)),
        Range::Between(min, max) => format!("between {min} and {}", counted(max, noun)),
    };
    let limits = [
        facts
            .take_range(Key::MinFrequency, Key::MaxFrequency)
            .map(|r| range(r, "time")),
        facts
            .take_range(Key::MinDocuments, Key::MaxDocuments)
            .map(|r| format!("in {}", range(r, "document"))),
    ];
    let limits = limits
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" and ");
    let parts = facts.take(Key::PartsOfSpeech).map(|value| match value {
        Value::Names(names) => parts_of_speech(&names),
        other => other.text(English),
    });
    let clauses = [
        facts
            .take_choice(Key::Unit)
            .map(|choice| format!("the unit of analysis was {}", unit(choice))),
        facts.take_count(Key::Sampling).map(|cases| {
            format!(
                "a random sample of about {} was taken",
                counted(cases, "document")
            )
        }),
        (!limits.is_empty()).then(|| format!("only words that occurred {limits} were included")),
        facts
            .take_choice(Key::DocumentUnit)
            .map(|choice| format!("the unit for document frequency was {}", unit(choice))),
        parts.map(|parts| format!("the parts of speech were limited to {parts}")),
    ];
    clauses.into_iter().flatten().collect()
}

fn edge_type(facts: &mut Facts) -> Option<String> {
    let ends = match facts.take_choice(Key::EdgeType)? {
        Choice::WordsVariables => {
            format!(
                "{}s and {}",
                item(facts),
                variable(facts.take(Key::Variable).as_ref())
            )
        }
        _ => format!("{}s", item(facts)),
    };
    Some(format!("edges represented co-occurrence between {ends}"))
}

fn clause(facts: &Facts, key: Key, value: &Value) -> String {
    let (item, text) = (item(facts), value.text(English));
    match (key, value) {
        (Key::Variable, _) => format!("{} was used", variable(Some(value))),
        (Key::Coefficient, _) => format!(
            "the strength of co-occurrence was measured by {}",
            measure(value)
        ),
        (Key::TopEdges, _) => format!("edges were limited to the top {text} by strength"),
        (Key::MinCoefficient, _) => {
            format!("edges with a coefficient of {text} or more were drawn")
        }
        (Key::Standardize, _) => "the coefficients were standardized".into(),
        (Key::DarkerLines, _) => "stronger edges were drawn with darker lines".into(),
        (Key::ThickerLines, _) => "stronger edges were drawn with thicker lines".into(),
        (Key::Subgraphs, Value::On) => "subgraphs were detected".into(),
        (Key::Subgraphs, _) => format!("subgraphs were detected on the basis of {text}"),
        (Key::Centrality, _) => format!("{item}s were colored by {text} centrality"),
        (Key::Correlation, _) => {
            "changes in co-occurrence patterns were shown by coloring by correlation".into()
        }
        (Key::SpanningTreeOnly, _) => "only the minimum spanning tree was drawn".into(),
        (Key::DistinctiveWords, Value::On) => format!("{item}s were filtered by chi-square value"),
        (Key::DistinctiveWords, _) => {
            format!("{item}s were limited to the top {text} by chi-square value")
        }
        (Key::DistantLabels, Value::On) => format!("only {item}s far from the origin were labeled"),
        (Key::DistantLabels, _) => {
            format!("{item} labels were limited to the top {text} by distance from the origin")
        }
        (Key::Scaling, _) => format!("the plot was based on {text} scores"),
        (Key::Zoom, _) => format!("the area near the origin was enlarged with a factor of {text}"),
        (Key::AxisX, _) => format!("dimension {text} was plotted on the horizontal axis"),
        (Key::AxisY, _) => format!("dimension {text} was plotted on the vertical axis"),
        (Key::Linkage, Value::Choice(Choice::Ward)) => {
            "clusters were merged by Ward's method".into()
        }
        (Key::Linkage, _) => format!("clusters were merged by {text} linkage"),
        (Key::MdsMethod, _) => format!("the configuration was computed with the {text} method"),
        (Key::Distance, _) => format!(
            "dissimilarity between {item}s was based on {}",
            measure(value)
        ),
        (Key::Dimensions, &Value::Count(count)) => {
            format!("{item}s were placed in {}", counted(count, "dimension"))
        }
        (Key::RandomStarts, _) => {
            "random starts were repeated in search of a better solution".into()
        }
        (Key::Steps, &Value::Steps(rough, fine)) => format!(
            "training ran for {} in the initial phase and {fine} in the final phase",
            counted(rough, "step")
        ),
        (Key::Clusters, Value::Choice(Choice::Auto)) => {
            "the number of clusters was set automatically (Auto)".into()
        }
        (Key::Clusters, &Value::Count(count)) if facts.method == Some(Method::Som) => {
            format!("the nodes were grouped into {}", counted(count, "cluster"))
        }
        (Key::AdjacentClusters, _) => "the adjacent clusters option was used".into(),
        (Key::Bubbles, _) => {
            format!("a bubble plot showed more frequent {item}s as larger circles")
        }
        (Key::BubbleSize, _) => format!("the bubble size was set to {text}%"),
        _ => format!("the {} was set to {text}", label(key, English)),
    }
}

/// What an option is called when it was not used, in the singular.
fn option_name(key: Key) -> &'static str {
    match key {
        Key::Sampling => "sampling",
        Key::Variable => "an external variable",
        Key::Standardize => "standardization of the coefficients",
        Key::DarkerLines => "shading of lines by edge strength",
        Key::ThickerLines => "scaling of line width by edge strength",
        Key::RandomStarts => "the random starts option",
        Key::SpanningTreeOnly => "restriction to the minimum spanning tree",
        Key::DistinctiveWords => "filtering by chi-square value",
        Key::DistantLabels => "labeling by distance from the origin",
        Key::Clusters => "division into clusters",
        Key::AdjacentClusters => "the adjacent clusters option",
        Key::Bubbles => "a bubble plot",
        _ => label(key, English),
    }
}

/// KH Coder's own names, which a reader needs, after their English where they are Japanese.
pub(crate) fn parts_of_speech(names: &[String]) -> String {
    let glossed = |name: &String| match part_of_speech_gloss(name) {
        Some(gloss) => format!("{gloss} ({name})"),
        None => name.clone(),
    };
    list(names.iter().map(glossed))
}

fn item(facts: &Facts) -> &'static str {
    if facts.of_codes { "code" } else { "word" }
}

fn unit(choice: Choice) -> String {
    let name = choice.label().english;
    match choice {
        Choice::Sentence | Choice::Paragraph => format!("the {name}"),
        _ => format!("the {name} section"),
    }
}

fn variable(value: Option<&Value>) -> String {
    match value {
        Some(Value::Name(name)) => format!("the external variable “{name}”"),
        _ => "an external variable".into(),
    }
}

fn measure(value: &Value) -> String {
    match value {
        Value::Choice(Choice::Euclid) => "Euclidean distance".into(),
        _ => format!("the {} coefficient", value.text(English)),
    }
}

fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn list(items: impl Iterator<Item = String>) -> String {
    match items.collect::<Vec<_>>().as_slice() {
        [] => String::new(),
        [only] => only.clone(),
        [first, second] => format!("{first} and {second}"),
        [others @ .., last] => format!("{}, and {last}", others.join(", ")),
    }
}
