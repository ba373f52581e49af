//! The one way from scanned text to any output: secrets are masked, and the text stays text.

mod escape;
mod json;

use std::borrow::Cow;
use std::fmt;

use aho_corasick::{AhoCorasick, AhoCorasickKind, BuildError, MatchKind};
pub use escape::{is_invisible, visible, without_home};
pub use json::{json_pretty, write_json};
use serde::{Deserialize, Serialize};

use crate::detect::secrets::{self, MASK};
use crate::support::syntax::Span;

/// Text whose secrets are masked. It displays with control and invisible characters spelled out as `U+001B`,
/// and serialises with them as they are, for [`write_json`] to escape.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Safe(String);

impl Safe {
    /// For a Markdown table cell.
    pub fn markdown(&self) -> String {
        escape::markdown(&self.to_string(), true)
    }

    /// The same for a paragraph or a list item, and never a table.
    pub fn markdown_line(&self) -> String {
        escape::markdown(&self.to_string(), false)
    }

    /// As a Markdown code span.
    pub fn code(&self) -> String {
        escape::code_span(&self.to_string())
    }

    /// For HTML or XML text and attribute values.
    pub fn html(&self) -> String {
        escape::html(&self.to_string())
    }

    /// For HTML text, with its names in backticks set as code.
    pub fn prose_html(&self) -> String {
        let escaped = self.html();
        let parts: Vec<&str> = escaped.split('`').collect();
        let shown = parts.iter().enumerate().map(|(index, part)| match index % 2 {
            0 => (*part).to_owned(),
            _ if index + 1 < parts.len() => format!("<code>{part}</code>"),
            _ => format!("`{part}"),
        });
        shown.collect()
    }

    /// Masked but not escaped, for an encoder that does its own escaping.
    pub fn unescaped(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Safe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&visible(&self.0))
    }
}

/// Masks what looks like a credential, and the particular values that it was told of.
#[derive(Default)]
pub struct Masker {
    /// In lower case, since messages change the case of names.
    values: Option<Result<AhoCorasick, BuildError>>,
}

impl Masker {
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        const SHORTEST: usize = 4;
        // The automaton can ignore case itself, but then takes several times as long to build.
        let mut values: Vec<String> =
            values.into_iter().filter(|value| value.len() >= SHORTEST).map(str::to_ascii_lowercase).collect();
        // Each copy of a value would cost the automaton a walk over all the earlier ones.
        values.sort_unstable();
        values.dedup();
        // This kind is the quickest to build, and a run searches little text with it.
        let kind = Some(AhoCorasickKind::NoncontiguousNFA);
        let build =
            || AhoCorasick::builder().kind(kind).prefilter(false).match_kind(MatchKind::LeftmostLongest).build(&values);
        Self { values: (!values.is_empty()).then(build) }
    }

    /// A message or any other running text.
    pub fn text(&self, text: &str) -> Safe {
        Safe(visible(&self.value(text).0).into_owned())
    }

    /// A value from a config, such as a command or a host. Unlike a name, it loses any long random word.
    pub fn value(&self, value: &str) -> Safe {
        Safe(escape::without_home(&masked(value, &self.hidden_in(value))).into_owned())
    }

    /// A name or a path, which JSON reports give as it is spelled.
    pub fn name(&self, name: &str) -> Safe {
        Safe(escape::without_home(&masked(name, &Span::merged(self.secrets_in(name)))).into_owned())
    }

    /// The text as it is but for its secrets. For a digest, and not for an output.
    pub fn without_secrets(&self, text: &str) -> String {
        masked(text, &Span::merged(self.secrets_in(text))).into_owned()
    }

    /// The ranges of running text that must not be shown, with any long random word among them. Sorted and disjoint.
    pub fn hidden_in(&self, text: &str) -> Vec<Span> {
        let mut hidden = self.secrets_in(text);
        hidden.extend(secrets::random_words(text).map(|range| Span::new(range.start, range.end)));
        Span::merged(hidden)
    }

    fn secrets_in(&self, text: &str) -> Vec<Span> {
        let mut found = secrets::ranges_in(text);
        match &self.values {
            Some(Ok(values)) => found.extend(values.find_iter(&text.to_ascii_lowercase()).map(|value| value.range())),
            // With more values than it can hold, any text could be one.
            Some(Err(_)) => found.push(0..text.len()),
            None => {}
        }
        found.into_iter().map(|range| Span::new(range.start, range.end)).collect()
    }
}

/// The text with a mask in place of each of the sorted spans.
pub fn masked<'a>(text: &'a str, hidden: &[Span]) -> Cow<'a, str> {
    if hidden.is_empty() {
        return text.into();
    }
    let (mut masked, mut from) = (String::new(), 0);
    for span in hidden {
        masked.extend([text.get(from..span.start()).unwrap_or_default(), MASK]);
        from = span.end();
    }
    (masked + text.get(from..).unwrap_or_default()).into()
}

/// One line for a log or an error message, where no project is at hand.
pub fn line(text: &str) -> Safe {
    Masker::default().text(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::github_token;

    #[test]
    fn masks_formats_url_credentials_and_known_values() {
        let text = format!("{} at https://me:Zq81mPx4@example.com with tangerine", github_token());
        assert_eq!(Masker::new(["tangerine"]).text(&text).to_string(), "**** at https://me:****@example.com with ****");
    }

    #[test]
    fn text_cannot_become_an_escape_a_command_or_markup() {
        assert_eq!(line("a\u{1b}[8m\n\u{200b}").to_string(), "aU+001B[8mU+000AU+200B");
        assert_eq!(line(" ::error::x ##[group]").to_string(), " U+003A:error::x #U+0023[group]");
        assert_eq!(line("on `Edit|Write`").markdown_line(), "on `Edit|Write`");
        assert_eq!(line("[a](b) <img> | *x*").markdown(), r"\[a\](b) \<img\> \| \*x\*");
        assert_eq!(
            line("ask @team, see https://x.test/a and `b|c`").markdown(),
            r"ask `@team,` see `https://x.test/a` and `b\|c`"
        );
        assert_eq!(line("a`b").code(), "`a'b`");
    }

    #[test]
    fn home_folders_print_as_a_tilde() {
        assert_eq!(line(r"/Users/dana/src, C:\Users\dana and /home/dana").to_string(), "~/src, ~ and ~");
        assert_eq!(
            line("https://example.com/home/page docs/home/x").to_string(),
            "https://example.com/home/page docs/home/x"
        );
    }

    #[test]
    fn json_keeps_its_value_and_shows_no_raw_control() {
        let name = Masker::default().name("a\u{1b}\u{202e}\u{e0041}##[x]");
        let json = json_pretty(&name);
        assert!(json.is_ascii() && !json.contains("##["));
        assert_eq!(serde_json::from_str::<Safe>(&json).unwrap(), name);
    }
}
