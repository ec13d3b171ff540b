//! Data sets in both formats, and the project's own.

use std::collections::HashSet;
use std::path::Path;

use khcoder_log::Tag;
use ner_bootstrap::{Passage, Result, to_iob, to_jsonl};

fn own(part: &str) -> Vec<Passage> {
    Passage::read_all(
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../data/khcoder/{part}.jsonl")),
    )
    .unwrap()
}

fn read(content: &str) -> Result<Vec<Passage>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    Passage::read_all(&file)
}

#[test]
fn the_parts_have_every_tag_and_share_no_passage() {
    let mut seen = HashSet::new();
    for passages in ["train", "dev", "test"].map(own) {
        let tags: HashSet<_> = passages
            .iter()
            .flat_map(|passage| &passage.spans)
            .map(|span| span.tag.as_str())
            .collect();
        assert!(Tag::ALL.iter().all(|tag| tags.contains(tag.name())));
        assert!(
            passages
                .iter()
                .all(|passage| seen.insert(passage.text.clone())
                    && passage.spans.is_empty() == passage.logs.is_empty())
        );
    }
}

#[test]
fn both_formats_read_back_also_as_windows_saves_them() {
    let windows = |text: String| format!("\u{feff}\r\n{}\r\n", text.replace('\n', "\r\n"));
    let mut passages = own("dev");
    assert_eq!(read(&windows(to_jsonl(&passages))).unwrap(), passages);
    passages
        .iter_mut()
        .flat_map(|passage| &mut passage.spans)
        .for_each(|span| span.value = None);
    assert_eq!(
        read(&windows(to_iob(&passages).unwrap())).unwrap(),
        passages
    );
}

#[test]
fn bare_iob_is_joined_as_each_language_is_written() {
    let passages =
        read("係数 名詞 O\n0 B-X\n. I-X\n2 I-X\n以上 O\n\nNew B-LOC\nYork I-LOC\n. O\n").unwrap();
    let found: Vec<_> = passages
        .iter()
        .map(|it| (it.text.as_str(), &it.text[it.spans[0].bytes.clone()]))
        .collect();
    assert_eq!(found, [("係数0.2以上", "0.2"), ("New York.", "New York")]);
}

#[test]
fn a_fault_is_named_with_its_line() {
    let cases = [
        (
            r#"{"text": "a", "spans": [{"start": 0, "end": 2, "tag": "X"}]}"#,
            "outside the text",
        ),
        (r#"{"text": "a", "log": []}"#, "unknown field `log`"),
        (r#"{"text": "a", "logs": ["対応分析(上位=3)"]}"#, "in a log"),
        (r#"{"format": 2}"#, "upgrade"),
        (r#"{"text": "a""#, "not JSON"),
        ("word", "a word and its IOB tag"),
        ("word X-Y", "is not O"),
    ];
    for (line, cause) in cases {
        let message = read(&format!("\n{line}\n")).unwrap_err().to_string();
        assert!(
            message.contains("line 2") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_tag_says_how_its_words_are_read() {
    let line = r#"{"text": "①３０回超、バブルなし", "spans": [{"start": 1, "end": 3, "tag": "MINAPP", "value": "31"}, {"start": 6, "end": 9, "tag": "BUBBLE", "value": "off"}]}"#;
    let Passage { text, spans, .. } = read(line).unwrap()[0].for_extractor().unwrap();
    let found: Vec<_> = spans
        .iter()
        .map(|span| (&text[span.bytes.clone()], span.tag.as_str()))
        .collect();
    assert_eq!(
        found,
        [("30", "MINAPP/exclusive"), ("バブル", "BUBBLE/off")]
    );
    assert!(text.starts_with(" 30"));
}
