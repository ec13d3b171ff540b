//! The rule-based system of Morita et al., section 4.1.

use khcoder_log::{Language, Log};

use crate::writer::Kind;

/// Writes "KEYを VALUE, …とし METHODを行った。", spaced as the paper prints it.
pub fn rule_baseline(log: &Log) -> String {
    let name = Kind {
        method: log.method(),
        target: None,
    }
    .name(Language::Japanese);
    // The paper sets a space between Japanese and Latin letters or digits.
    let space = |next_to: Option<char>| {
        if next_to.is_some_and(|c| c.is_ascii()) {
            " "
        } else {
            ""
        }
    };
    let items: Vec<String> = log
        .settings()
        .iter()
        .map(|(key, value)| {
            let value = value.text(Language::Japanese);
            format!("{key}を{}{value}", space(value.chars().next()))
        })
        .collect();
    if items.is_empty() {
        return format!("{name}を行った。");
    }
    let items = items.join(", ");
    format!(
        "{items}{}とし{name}を行った。",
        space(items.chars().next_back())
    )
}
