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
fn every_encoding_decodes_and_maps_back() {
    let text = "{\"é😀\": 1}";
    for bom in [&[0xFF, 0xFE][..], &[0xFE, 0xFF], &[0xEF, 0xBB, 0xBF], &[0xFF, 0xFE, 0, 0]] {
        let encoding = Encoding::of(bom);
        let bytes = [bom, &encoding.encode(text)].concat();
        assert_eq!(decode(&bytes), text);
        assert_eq!(bytes[encoding.byte_offsets(&bytes, text.find('1').into_iter())[0]..], encoding.encode("1}"));
    }
    assert_eq!(decode(b"caf\xE9 \x93a\x94\rb\r\n"), "café “a”\nb\r\n");
}

#[test]
fn columns_count_characters_and_utf16_units() {
    let file = Document::new("a", format!("x\n{}😀é!", "a".repeat(600)));
    assert_eq!(file.position(file.text.len() - 1), Position { line: 2, column: 603, utf16_column: 604 });
}
