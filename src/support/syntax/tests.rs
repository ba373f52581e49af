use super::*;

fn root(source: &str, syntax: Syntax) -> Node {
    parse(&Text::detached(source), syntax).unwrap().remove(0)
}

/// How the file spells the part of the string under `key` that decodes to `part`.
fn spelling(source: &str, syntax: Syntax, key: &str, part: &str) -> String {
    let root = root(source, syntax);
    let text = root.text_of(key).unwrap();
    let start = text.find(part).unwrap();
    source[text.span_of(start..start + part.len()).range()].to_owned()
}

#[test]
fn decoded_offsets_map_back_through_escapes() {
    let json = r#"{"a": "x\n\u00e9\ud83d\ude00 \"key\" end"}"#;
    assert_eq!(spelling(json, Syntax::Json, "a", "key"), "key");
    assert_eq!(spelling(json, Syntax::Json, "a", "é😀"), r"\u00e9\ud83d\ude00");
    let toml = "a = \"\"\"\none \\\n   two\\tthree\"\"\"";
    assert_eq!(spelling(toml, Syntax::Toml, "a", "two\tthree"), r"two\tthree");
    for yaml in ["é: ü\na: >\n  one\n  twö\n", "a: |\r\n  one\r\n  twö\r\n", "a: 'it''s twö'", "a: \"\\x41\n  twö\""]
    {
        assert_eq!(spelling(yaml, Syntax::Yaml, "a", "twö"), "twö", "{yaml}");
    }
}

#[test]
fn a_document_inside_a_string_points_into_the_file() {
    let source = r#"{"headers": "{\"Authorization\": \"Bearer abc\"}"}"#;
    let inner = embedded_json(root(source, Syntax::Json).text_of("headers").unwrap()).unwrap();
    assert_eq!(&source[inner.text_of("Authorization").unwrap().span().range()], "Bearer abc");
}

#[test]
fn duplicate_keys_are_kept_and_the_last_wins() {
    for (source, syntax) in [(r#"{"a": "1", "a": "2",} // note"#, Syntax::Json), ("a: '1'\na: '2'", Syntax::Yaml)] {
        let root = root(source, syntax);
        assert_eq!(root.all("a").count(), 2);
        assert_eq!(root.text_of("a").unwrap().as_str(), "2");
    }
}

#[test]
fn yaml_merge_keys_yield_to_own_keys() {
    let root = root("base: &b {x: one, y: two}\nown:\n  <<: *b\n  y: three", Syntax::Yaml);
    assert_eq!(root.get("own").unwrap().to_json(), serde_json::json!({"y": "three", "x": "one"}));
}

#[test]
fn limits_are_refused() {
    let nested = |depth: usize| Text::detached(&("[".repeat(depth) + &"]".repeat(depth)));
    assert!(parse(&nested(MAX_DEPTH), Syntax::Json).is_ok());
    assert!(parse(&nested(MAX_DEPTH + 1), Syntax::Json).unwrap_err().message.contains("256"));
    assert!(parse(&nested(100_000), Syntax::Yaml).is_err());
    let mut laughs = "a0: &a0 [x, x, x, x]\n".to_owned();
    for level in 1..30 {
        laughs += &format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1);
    }
    assert!(parse(&Text::detached(&laughs), Syntax::Yaml).unwrap_err().message.contains("aliases"));
}

#[test]
fn errors_give_a_position_and_none_of_the_text() {
    for (source, syntax) in [
        ("{\n\"a\": hunter2}", Syntax::Json),
        ("{\n\"a\": \"\\uhunter2\"}", Syntax::Json),
        ("hunter2 = 1\nhunter2 = 2", Syntax::Toml),
        ("a: 1\nb: *hunter2", Syntax::Yaml),
    ] {
        let error = parse(&Text::detached(source), syntax).unwrap_err();
        assert_eq!(error.place.position().line, 2, "{source}");
        assert!(!error.message.contains("hunt"), "{}", error.message);
    }
}

#[test]
fn pasted_text_is_named_as_the_cause() {
    for (source, syntax, cause) in [
        ("```json\n{}\n```", Syntax::Json, "code fence"),
        ("{“a”: 1}", Syntax::Json, "typographic"),
        ("a\u{A0}= 1", Syntax::Toml, "non-breaking"),
        ("a = 1\n<<<<<<< HEAD", Syntax::Toml, "merge conflict"),
    ] {
        assert!(parse(&Text::detached(source), syntax).unwrap_err().message.contains(cause), "{source}");
    }
}

#[test]
fn a_byte_order_mark_chooses_the_encoding_and_an_edit_keeps_it() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let bytes = encode("\u{FEFF}é😀\r1\r\n");
        assert_eq!((decode(&bytes).as_str(), flaw_in_encoding(&bytes)), ("é😀\n1\r\n", None));
        assert_eq!(edited(&bytes, |text| text.replace('1', "2")), Ok(encode("\u{FEFF}é😀\r2\r\n")));
    }
}

#[test]
fn no_encoding_is_guessed() {
    for (bytes, text, flaw) in [
        (&b"caf\xE9"[..], "caf\u{FFFD}", EncodingFlaw::NotUtf8),
        (b"#\0 Rules", "#\0 Rules", EncodingFlaw::Nul),
        (b"\xE9\0a\0", "\u{FFFD}\0a\0", EncodingFlaw::Nul),
        (b"\xFF\xFE\0\0a\0\0\0", "\0a\0", EncodingFlaw::Nul),
    ] {
        assert_eq!((decode(bytes).as_str(), flaw_in_encoding(bytes)), (text, Some(flaw)));
        assert_eq!(edited(bytes, str::to_owned), Err(flaw));
    }
}

#[test]
fn columns_count_characters_and_utf16_units() {
    let file = Document::new("a", format!("x\n{}😀é!", "a".repeat(600)));
    assert_eq!(file.position(file.text.len() - 1), Position { line: 2, column: 603, utf16_column: 604 });
}
