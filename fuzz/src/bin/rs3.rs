//! rs3 and rs4, also after a byte-order mark.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tsumugi_fuzz::trees::read_starting_with(b"<\xef\xfe\xff", bytes);
});
