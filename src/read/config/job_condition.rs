//! Whether a stranger's event can get past a workflow's `if`.

const MAX_DEPTH: usize = 32;

/// What a condition can come to for a stranger. A test of who they are comes to neither, however it is negated.
#[derive(Clone, Copy)]
struct Outcomes {
    holds: bool,
    fails: bool,
}

const EITHER: Outcomes = Outcomes { holds: true, fails: true };
const GUARD: Outcomes = Outcomes { holds: false, fails: false };

pub fn lets_stranger_in(condition: &str, event: &str) -> bool {
    let plain = condition.replace("${{", "(").replace("}}", ")").replace('"', "'").to_lowercase();
    evaluate(&plain, event, 0).holds
}

fn evaluate(text: &str, event: &str, depth: usize) -> Outcomes {
    let text = text.trim();
    let inner = |text| evaluate(text, event, depth + 1);
    let (alternatives, parts) = (split(text, "||"), split(text, "&&"));
    match text.strip_prefix('!') {
        _ if depth > MAX_DEPTH => EITHER,
        _ if alternatives.len() > 1 => {
            alternatives.into_iter().map(inner).fold(Outcomes { holds: false, fails: true }, |a, b| Outcomes {
                holds: a.holds || b.holds,
                fails: a.fails && b.fails,
            })
        }
        _ if parts.len() > 1 => parts.into_iter().map(inner).fold(Outcomes { holds: true, fails: false }, |a, b| {
            Outcomes { holds: a.holds && b.holds, fails: a.fails || b.fails }
        }),
        Some(negated) => {
            let Outcomes { holds, fails } = inner(negated);
            Outcomes { holds: fails, fails: holds }
        }
        None => text
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
            .map_or_else(|| comparison(text, event), inner),
    }
}

/// At the operators outside quotes and parentheses.
fn split<'t>(text: &'t str, operator: &str) -> Vec<&'t str> {
    let (mut parts, mut from, mut depth, mut quoted) = (Vec::new(), 0, 0_i32, false);
    for (at, character) in text.char_indices() {
        quoted ^= character == '\'';
        depth += if quoted { 0 } else { i32::from(character == '(') - i32::from(character == ')') };
        if !quoted && depth == 0 && at >= from && text[at..].starts_with(operator) {
            parts.push(&text[from..at]);
            from = at + operator.len();
        }
    }
    parts.push(&text[from..]);
    parts
}

fn comparison(text: &str, event: &str) -> Outcomes {
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let is = |equal: bool| Outcomes { holds: equal != text.contains("!="), fails: equal == text.contains("!=") };
    match () {
        () if text == "false" => is(false),
        () if has(&["github.event_name"]) => is(text.contains(&format!("'{event}'"))),
        () if has(&["author_association"]) && has(&["'none'", "first_time"]) => {
            if has(&["!="]) {
                GUARD
            } else {
                EITHER
            }
        }
        () if has(&["author_association", ".labels", "label.name", "'labeled'", ".assignee"]) => is(false),
        () if has(&["actor", ".login"]) && !has(&["endswith", "[bot]"]) => is(false),
        () if has(&["actor", ".login", ".type"]) && has(&["[bot]", "'bot'"]) => is(false),
        () if has(&["head.repo.full_name"]) => is(false),
        () if has(&["head.repo.fork"]) => is(!has(&["false"])),
        () => EITHER,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_guard_holds_only_where_every_way_has_it() {
        let member = "github.event.comment.author_association == 'MEMBER'";
        for (condition, is_open) in [
            ("contains(github.event.comment.body, '@bot && x')", true),
            ("${{ MEMBER && contains(github.event.comment.body, '@bot') }}", false),
            ("MEMBER || startsWith(github.event.comment.body, '/fix')", true),
            ("!(MEMBER)", true),
            ("(github.event_name == 'issues') || (github.event_name == 'issue_comment' && MEMBER)", false),
            ("github.actor != 'renovate[bot]'", true),
            ("github.actor == github.repository_owner", false),
            ("!contains(github.event.issue.labels.*.name, 'skip')", true),
        ] {
            assert_eq!(
                super::lets_stranger_in(&condition.replace("MEMBER", member), "issue_comment"),
                is_open,
                "{condition}"
            );
        }
    }
}
