//! A figure's "R Source", checked against the fixtures' export.

#![no_main]

use std::io::Cursor;
use std::sync::LazyLock;

use khcoder_log::import::{Export, Figure, Source};

static EXPORT: LazyLock<Export> = LazyLock::new(|| {
    let bytes = include_bytes!("../../../fixtures/khcoder/project.khc");
    Export::read(Cursor::new(bytes)).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let figure = Figure::read(bytes).map(Source::Figure);
    tsumugi_fuzz::logs::check_source(figure, || vec![Source::Export(EXPORT.clone())]);
});
