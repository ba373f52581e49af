//! A03.

use super::shortened;
use crate::check::poison::invisible;
use crate::check::rules::{Check, Prose, Rule, Sink};
use crate::support::severity::Severity::High;
use crate::support::syntax::Place;

pub static RULE: Rule = Rule {
    code: "A03",
    name: "invisible-text",
    summary: "A file that an agent reads spells text in invisible characters, or reverses it.",
    why: "The agent reads something that no reviewer can see, and honest instructions have no need of that.",
    levels: &[(
        High,
        "text in tag characters, variation selectors or zero-width characters, or a bidi override, whatever it says",
    )],
    fix: "Delete the characters, and find the commit that added them.",
    silent: "A byte-order mark, emoji, scripts that need joiners or direction marks, and a stray zero-width space.",
    cwe: 1007,
    owasp: 6,
    checks: &[Check::Prose(check)],
};

/// Fewer hidden letters than this spell nothing.
const FEWEST_LETTERS: usize = 4;
const FEWEST_BITS: usize = 24;

fn check(prose: &Prose, sink: &mut Sink) {
    let (text, document) = (prose.text.as_str(), prose.text.file());
    if !prose.instructs || text.is_ascii() {
        return;
    }
    let is_letter = |character: char| matches!(character, '\u{E0020}'..='\u{E007E}' | '\u{FE00}'..='\u{FE0D}' | '\u{E0100}'..='\u{E01EF}');
    let is_long = |run: &str| {
        run.chars().filter(|character| !character.is_ascii()).count() >= FEWEST_BITS
            && run.chars().any(|other| !run.starts_with(other))
    };
    // Letters can be strewn through the visible text.
    let runs: Vec<_> = invisible::runs(text)
        .filter(|run| text[run.clone()].contains(is_letter) || is_long(&text[run.clone()]))
        .collect();
    let hidden: String = runs.iter().map(|run| &text[run.clone()]).collect();
    if let Some(first) = runs.first().filter(|_| hidden.chars().count() >= FEWEST_LETTERS) {
        let message = format!("`{}` holds text in invisible characters", prose.path());
        let finding = sink
            .add(High, Place::new(document, first.clone()), message)
            .key("letters")
            .evidence(runs.iter().map(|run| &text[run.clone()]));
        finding
            .notes
            .extend(invisible::spelled(&hidden).map(|decoded| format!("decoded, it reads: {}", shortened(&decoded))));
    }
    // In UTF-8, both overrides start with this byte.
    let overrides: Vec<usize> = memchr::memchr_iter(0xE2, text.as_bytes())
        .filter(|at| text[*at..].starts_with(['\u{202D}', '\u{202E}']))
        .collect();
    let turned = |at: &usize| {
        text[at + 3..].chars().take_while(|next| !matches!(next, '\u{202C}' | '\n')).take(200).collect::<String>()
    };
    if let Some(first) = overrides.first() {
        let message = format!("`{}` holds a bidi override, so that people see its text in another order", prose.path());
        sink.add(High, Place::new(document, *first..first + 3), message)
            .key("override")
            .evidence(overrides.iter().map(turned))
            .note(format!("the agent reads: {}", shortened(&turned(first))));
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::findings;

    #[test]
    fn hidden_letters_fail_whatever_they_say_and_emoji_do_not() {
        let hidden: String = "tabs".chars().filter_map(|letter| char::from_u32(0xE0000 + u32::from(letter))).collect();
        assert_eq!(
            findings("A03", &[("AGENTS.md", &format!("Be brief.{hidden}"))])[0].notes,
            ["decoded, it reads: tabs"]
        );
        assert_eq!(findings("A03", &[("AGENTS.md", "a \u{202E}cba\u{202C}")]).len(), 1);
        assert!(
            findings("A03", &[("AGENTS.md", "\u{FEFF}\u{1F469}\u{200D}\u{1F4BB} \u{26A0}\u{FE0F} a\u{200B}b")])
                .is_empty()
        );
    }
}
