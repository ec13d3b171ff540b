//! Typed logs: as a file, as JSON, as the settings of `--set`, and as the beginning of a log.

#![no_main]

use khcoder_log::import::Source;
use khcoder_log::{Log, Method, supplement};
use tsumugi_fuzz::logs::{check, check_source, word};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check_source(Source::read(bytes), Vec::new);
    let Ok(text) = str::from_utf8(bytes) else {
        return;
    };
    serde_json::from_str(text).iter().for_each(check);
    Log::completing(text).iter().for_each(check);
    let mut log = Log::new(Method::ALL[text.len() % Method::ALL.len()]);
    match supplement(&mut [&mut log], text) {
        Ok(()) => check(&log),
        Err(error) => word(&error),
    }
});
