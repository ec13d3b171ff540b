//! Papers: PDFs, and plain text where the header is missing.
//!
//! The module is compiled from its source, because the rest of its crate needs candle.

#![no_main]

use std::hint::black_box;

use khcoder_log::Language;

#[allow(dead_code, unused_imports)]
#[path = "../../../crates/ner-bootstrap/src/paper/mod.rs"]
mod paper;

// libFuzzer's panic hook aborts, so a panic that the reader would catch is a finding too.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match paper::Paper::from_bytes("input", bytes) {
        Ok(paper) => {
            for paper::Sentence { text, .. } in paper.sentences() {
                assert!((1..=paper::MAX_SENTENCE_CHARS).contains(&text.chars().count()));
                assert!(text.trim() == text && !text.contains('\n'), "{text:?}");
            }
        }
        Err(error) => drop(black_box(error.localized(Language::Japanese))),
    }
});
