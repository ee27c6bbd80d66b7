#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    mrc_parser_fuzz::option(bytes);
});
