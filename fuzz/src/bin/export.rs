//! A `.khc` export, checked against the fixtures' figures. An input that is not an archive is
//! packed as the database dump of one, since no mutation of a packed dump passes its checksum.

#![no_main]

use std::io::Cursor;
use std::sync::LazyLock;

use khcoder_log::import::{Export, Figure, Source};

static FIGURES: LazyLock<[Figure; 2]> = LazyLock::new(|| {
    let files: [&[u8]; 2] = [
        include_bytes!("../../../fixtures/khcoder/network.r"),
        include_bytes!("../../../fixtures/khcoder/correspondence.r"),
    ];
    files.map(|bytes| Figure::read(bytes).unwrap())
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let export = if bytes.starts_with(b"PK") {
        Export::read(Cursor::new(bytes))
    } else {
        Export::read(Cursor::new(tsumugi_fuzz::archive(&[("mysql", bytes)])))
    };
    let figures = || FIGURES.clone().map(Source::Figure).into();
    tsumugi_fuzz::logs::check_source(export.map(Source::Export), figures);
});
