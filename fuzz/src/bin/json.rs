//! The project's JSON and rstfinder's.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tsumugi_fuzz::trees::read_starting_with(b"{[", bytes);
});
