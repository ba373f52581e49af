#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| mcplatch::fuzzing::scan_file(".claude/settings.json", bytes));
