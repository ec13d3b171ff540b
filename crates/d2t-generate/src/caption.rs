//! Figure captions.

use khcoder_log::{Key, Language, Log, Value};

use crate::writer::{Kind, capitalized, english_parts_of_speech, label};

/// A caption for the figure of one analysis: its name, then every setting in brackets.
pub fn caption(log: &Log, language: Language) -> String {
    let settings = log
        .settings()
        .iter()
        .filter(|&(&key, _)| key != Key::Target);
    let items: Vec<String> = settings
        .map(|(&key, value)| item(key, value, language))
        .collect();
    let name = Kind::of(log).name(language);
    match (language, items.is_empty()) {
        (Language::Japanese, true) => format!("{name}の結果"),
        (Language::Japanese, false) => format!("{name}の結果（{}）", items.join("、")),
        (Language::English, true) => format!("{}.", capitalized(&name)),
        (Language::English, false) => format!("{} ({}).", capitalized(&name), items.join("; ")),
    }
}

fn item(key: Key, value: &Value, language: Language) -> String {
    let label = label(key, language);
    let text = match value {
        Value::On => language.pick("あり", "yes").into(),
        Value::Off => language.pick("なし", "no").into(),
        Value::Name(name) => language.pick(format!("「{name}」"), format!("“{name}”")),
        Value::Count(percent) if key == Key::BubbleSize => format!("{percent}%"),
        Value::Names(names) if language == Language::English => english_parts_of_speech(names),
        Value::Steps(rough, fine) if language == Language::English => format!("{rough} and {fine}"),
        _ => value.text(language),
    };
    format!("{label}{}{text}", language.pick("：", ": "))
}
