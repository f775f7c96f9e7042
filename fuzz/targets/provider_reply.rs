#![no_main]

mod json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    ketboard::fuzzing::provider_reply(input);
});
