//! Entry points for the targets in `fuzz/`. They exist only in a build for fuzzing.

use crate::check::scan::Options;
use crate::detect::command::Launch;
use crate::detect::command::shell::{self, Dialect};
use crate::model::ScriptLanguage;
use crate::repo::code_owners::CodeOwners;
use crate::repo::discover::Input;
use crate::repo::tree::Archive;
use crate::report::{Detail, Format, Report};
use crate::support::severity::Severity;
use crate::support::syntax::{self, Document, Syntax, Text};

fn text(bytes: &[u8]) -> Text {
    Text::of(&Document::new("input", syntax::decode(bytes)))
}

fn assert_in_file(part: &Text) {
    assert!(part.span().end() <= part.file().text.len());
}

pub fn shell_words(bytes: &[u8]) {
    for dialect in [Dialect::Posix, Dialect::Windows] {
        shell::parse(&text(bytes), dialect).iter().flat_map(|command| &command.words).for_each(assert_in_file);
    }
}

pub fn launchers(bytes: &[u8]) {
    let line = text(bytes);
    let words: Vec<Text> = line.split('\n').map(|word| line.locate(word)).collect();
    let advisories = crate::detect::advisories::Advisories::default();
    for launch in [Launch::of_words(&words), Launch::of_line(&line, Dialect::Posix)] {
        for package in launch.packages() {
            assert_in_file(&package.spec);
            std::hint::black_box((advisories.affecting(package), advisories.way_out(package)));
        }
    }
    crate::detect::secrets::in_value(words.first(), &line, crate::detect::secrets::ValuePosition::Argument)
        .iter()
        .for_each(|secret| assert_in_file(&secret.value));
}

/// Wherever the file spells a character as itself, the span of that character must lead there.
pub fn spans(bytes: &[u8]) {
    for syntax in [Syntax::Json, Syntax::Toml, Syntax::Yaml] {
        for root in syntax::parse(&text(bytes), syntax).unwrap_or_default() {
            root.walk(&mut |key, node| {
                for string in key.into_iter().chain(node.text()) {
                    assert_in_file(string);
                    for (at, letter) in
                        string.char_indices().filter(|(_, letter)| letter.is_alphabetic() && syntax != Syntax::Yaml)
                    {
                        let spelled = &string.file().text[string.span_of(at..at + letter.len_utf8()).range()];
                        assert!(spelled.starts_with([letter, '\\']), "{letter:?} is not {spelled:?}");
                    }
                }
            });
        }
    }
}

pub fn sse(bytes: &[u8]) {
    crate::support::sse::events(&text(bytes)).iter().for_each(|event| assert_in_file(&event.data));
}

/// A whole scan of one file of any kind, with its reports.
pub fn scan_file(path: &str, bytes: &[u8]) {
    let options = Options { inputs: vec![Input::in_memory(path, bytes)], no_config: true, ..Options::default() };
    let outcome = crate::commands::remote::scan_inputs(&options).expect("a scan of memory cannot fail");
    let report = Report::new(
        &outcome,
        Detail { min_severity: Severity::Info, excerpts: true, fingerprints: true, agent_files: true, graph: true },
    );
    for format in [Format::Text, Format::Markdown] {
        report.write(format, false, &mut std::io::sink()).expect("a sink takes anything");
    }
}

/// The first byte chooses the language.
pub fn script(bytes: &[u8]) {
    use ScriptLanguage::*;
    let languages = [Shell, Shell, PowerShell, Python, JavaScript, Other];
    let language = languages[usize::from(bytes.first().copied().unwrap_or_default()) % languages.len()];
    let script = text(bytes.get(1..).unwrap_or_default());
    for deed in crate::read::conduct::of_script(&script, language).deeds {
        std::hint::black_box((deed.place.position(), deed.phrase()));
    }
}

pub fn archive(bytes: &[u8]) {
    if let Ok(archive) = Archive::unpack(bytes) {
        let _ = crate::commands::remote::scan_archive(archive.into(), &Options::default());
    }
}

pub fn code_owners(bytes: &[u8]) {
    std::hint::black_box(CodeOwners::parse("CODEOWNERS", bytes, &mut Vec::new()).of("docs/a/.mcp.json"));
}
