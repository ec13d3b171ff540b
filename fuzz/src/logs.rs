//! Checks of KH Coder logs, wherever they were read from.

use std::hint::black_box;

use khcoder_log::import::{Source, resolve};
use khcoder_log::{Error, Language, Log, project_gaps};

const LANGUAGES: [Language; 2] = [Language::Japanese, Language::English];

/// Words the error, or resolves the source together with `others` and checks each log.
pub fn check_source(source: Result<Source, Error>, others: impl FnOnce() -> Vec<Source>) {
    let source = match source {
        Ok(source) => source,
        Err(error) => return word(&error),
    };
    let mut sources = others();
    sources.push(source);
    for resolved in resolve(&sources) {
        resolved.logs.iter().for_each(check);
        black_box(project_gaps(&resolved.logs));
        for note in &resolved.notes {
            black_box(LANGUAGES.map(|language| note.localized(language)));
        }
    }
}

/// A log is read back from its canonical form and from JSON.
pub fn check(log: &Log) {
    let written = log.to_string();
    assert_eq!(written.parse::<Log>().unwrap(), *log, "{written}");
    let json = serde_json::to_string(log).unwrap();
    assert_eq!(serde_json::from_str::<Log>(&json).unwrap(), *log, "{json}");
    for gap in log.gaps() {
        black_box(LANGUAGES.map(|language| (gap.label(language), gap.whereabouts(language))));
    }
}

/// Words an error in both languages.
pub fn word(error: &Error) {
    black_box(LANGUAGES.map(|language| error.localized(language)));
}
