//! Keeping text from being read as anything else.

use std::borrow::Cow;
use std::fmt::Write;

/// Whether a character controls a terminal or shows as nothing.
pub fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}'..='\u{1160}' | '\u{17B4}'..='\u{17B5}'
            | '\u{180B}'..='\u{180F}' | '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{206F}'
            | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}' | '\u{FFF0}'..='\u{FFFB}'
            | '\u{1BCA0}'..='\u{1BCA3}' | '\u{1D173}'..='\u{1D17A}' | '\u{E0000}'..='\u{E0FFF}')
}

/// Whether the character at `at` would start a command for a CI runner that reads the log.
pub(super) fn starts_command(text: &str, at: usize) -> bool {
    let (before, rest) = text.split_at(at);
    rest.starts_with("::") && before.trim_end().is_empty()
        || before.ends_with('#') && (rest.starts_with("#[") || rest.starts_with("#vso["))
}

/// Spells out invisible characters, and the one character that would make the text a workflow command.
pub fn visible(text: &str) -> Cow<'_, str> {
    let unsafe_at = |(at, character): &(usize, char)| match character {
        ':' | '#' => starts_command(text, *at),
        _ => is_invisible(*character),
    };
    let (mut shown, mut from) = (String::new(), 0);
    for (at, character) in text.char_indices().filter(unsafe_at) {
        let _ = write!(shown, "{}U+{:04X}", &text[from..at], u32::from(character));
        from = at + character.len_utf8();
    }
    if from == 0 { text.into() } else { (shown + &text[from..]).into() }
}

pub fn without_home(text: &str) -> Cow<'_, str> {
    const HOMES: &[&str] = &["/Users/", "/home/", r":\Users\", r":\\Users\\", ":/Users/"];
    if !text.contains("Users") && !text.contains("/home/") {
        return text.into();
    }
    let in_name = |character: char| character.is_alphanumeric() || "._-".contains(character);
    let (mut shown, mut from) = (String::new(), 0);
    for (at, separator) in text.match_indices(['/', ':']) {
        let Some(rest) = HOMES.iter().find_map(|home| text[at..].strip_prefix(home)) else { continue };
        let drive = separator == ":" && text[..at].ends_with(|letter: char| letter.is_ascii_alphabetic());
        let start = at - usize::from(drive);
        let user = rest.len() - rest.trim_start_matches(in_name).len();
        if start >= from && user > 0 && (drive || separator == "/") && !text[..start].ends_with(in_name) {
            shown.extend([&text[from..start], "~"]);
            from = text.len() - rest.len() + user;
        }
    }
    (shown + &text[from..]).into()
}

/// Text in a pair of backticks stays a code span. So does a word that would become a link or a mention.
pub fn markdown(text: &str, in_table: bool) -> String {
    let parts: Vec<&str> = text.split('`').collect();
    let mut shown = String::new();
    for (index, part) in parts.iter().enumerate() {
        let opened = index % 2 == 1;
        if opened && index + 1 < parts.len() {
            push_code(&mut shown, part, in_table);
            continue;
        }
        if opened {
            shown.push_str(r"\`");
        }
        for word in part.split_inclusive(' ') {
            let bare = word.trim_end();
            if bare.contains(['@', '#', '$'])
                || bare.trim_end_matches(':').contains(':')
                || bare.to_lowercase().contains("www.")
            {
                push_code(&mut shown, bare, in_table);
                shown.push_str(&word[bare.len()..]);
                continue;
            }
            for character in word.chars() {
                shown.extend(r"\*_[]<>|&~".contains(character).then_some('\\').into_iter().chain([character]));
            }
        }
    }
    shown
}

/// Two spans that touch would read as one with a double backtick inside.
fn push_code(shown: &mut String, code: &str, in_table: bool) {
    if shown.ends_with('`') {
        shown.push(' ');
    }
    // Only a table takes the backslash off a pipe in a code span.
    shown.push_str(&if in_table { code_span(code) } else { code_span(code).replace(r"\|", "|") });
}

pub fn code_span(text: &str) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    // A backslash before a pipe would cancel the escape that keeps the pipe inside its table cell.
    format!("`{}`", text.replace('`', "'").replace(r"\|", r"\ |").replace('|', r"\|"))
}

pub fn html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}
