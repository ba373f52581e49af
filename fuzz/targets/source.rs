#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for path in ["a.py", "a.ts", "a.go", "a.rs"] {
        mcplatch::fuzzing::scan_file(path, bytes);
    }
});
