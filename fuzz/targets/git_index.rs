#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| mcplatch::fuzzing::git_index(bytes));
