//! Edits for Codex and Goose, where a pair is removed and its variable is named under another key.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::edits::Edit;
use crate::check::remedy::Remedy;
use crate::detect::secrets::Secret;
use crate::model::{File, Server};
use crate::support::syntax::{Member, Node, Span};

/// Steps that cannot be carried out become manual.
pub fn edits(file: &File, steps: &mut [(&Secret, Remedy)]) -> Vec<Edit> {
    let servers: HashMap<&str, &Server> =
        file.config.iter().flat_map(|config| &config.servers).map(|server| (server.name.as_str(), server)).collect();
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (index, (secret, remedy)) in steps.iter().enumerate() {
        if let Remedy::Forward { key, .. } = remedy {
            groups.entry((secret.server.as_deref().unwrap_or_default(), *key)).or_default().push(index);
        }
    }
    let (text, mut edits) = (file.document.text.as_str(), Vec::new());
    // For each server, the keys of the pairs that go.
    let mut doomed = HashMap::<&str, HashSet<Span>>::new();
    for ((server, key), indexes) in groups {
        let group: Vec<_> =
            indexes.iter().map(|index| (steps[*index].0, steps[*index].1.variable().unwrap_or_default())).collect();
        let keys: HashSet<Span> = group.iter().filter_map(|(secret, _)| Some(secret.name.as_ref()?.span())).collect();
        let holds_pairs = |server: &&&Server| !removals(text, &server.entry, &keys).is_empty();
        match servers.get(server).filter(holds_pairs).and_then(|server| insertion(text, &server.entry, key, &group)) {
            Some(edit) => {
                edits.push(edit);
                doomed.entry(server).or_default().extend(keys);
            }
            None => indexes.iter().for_each(|index| {
                steps[*index].1 = Remedy::Manual(format!("remove it, and name a variable in `{key}`"))
            }),
        }
    }
    let removed = doomed.iter().flat_map(|(server, keys)| removals(text, &servers[server].entry, keys)).collect();
    for span in Span::merged(removed) {
        // The last pair of an inline table takes the comma before it along.
        let closes = text[span.end()..].trim_start_matches(' ').starts_with('}');
        let start = text[..span.start()]
            .trim_end_matches(' ')
            .strip_suffix(',')
            .filter(|_| closes)
            .map_or(span.start(), str::len);
        edits.push(Edit { range: start..span.end(), text: String::new() });
    }
    edits
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |found| found + 1)
}

fn opens_with(text: &str, node: &Node, bracket: char) -> bool {
    text[node.place.span.start()..].starts_with(bracket)
}

fn key_start(text: &str, member: &Member) -> usize {
    let start = member.key.span().start();
    start - usize::from(text[..start].ends_with(['"', '\'']))
}

/// The end of the line that holds `at`, with its line break.
fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |found| at + found + 1)
}

/// The text of the pairs with these keys, and of each table that would be left empty.
fn removals(text: &str, entry: &Node, keys: &HashSet<Span>) -> Vec<Span> {
    let is_doomed = |member: &&Member| keys.contains(&member.key.span());
    let mut spans = Vec::new();
    for owner in entry.members() {
        let (table, pairs) = (&owner.value, owner.value.members());
        let emptied = !pairs.is_empty() && pairs.iter().all(|pair| is_doomed(&pair));
        if is_doomed(&owner) || emptied && opens_with(text, table, '{') {
            spans.push(pair_in(text, entry, owner));
            continue;
        }
        spans.extend(pairs.iter().filter(is_doomed).map(|pair| pair_in(text, table, pair)));
        if emptied {
            spans.push(heading(text, owner, pairs));
        }
    }
    spans
}

/// A pair with its comma in an inline table, and elsewhere its lines.
fn pair_in(text: &str, table: &Node, pair: &Member) -> Span {
    let (start, end) = (key_start(text, pair), pair.value.place.span.end());
    if !opens_with(text, table, '{') {
        return Span::new(line_start(text, start), line_end(text, end));
    }
    let rest = &text[end..];
    let rest = rest.trim_start_matches(' ').strip_prefix(',').map_or(rest, |rest| rest.trim_start_matches(' '));
    Span::new(start, text.len() - rest.len())
}

/// The line of a TOML table's header or a YAML map's key. A blank line above goes too, if another follows the `pairs`.
fn heading(text: &str, owner: &Member, pairs: &[Member]) -> Span {
    let at = owner.key.span().start();
    let (start, last) = (line_start(text, at), pairs.last().map_or(at, |pair| pair.value.place.span.end()));
    let (above, below) = (line_start(text, start.saturating_sub(1)), line_end(text, last));
    let is_set_off = text[above..start].trim().is_empty() && text[below..line_end(text, below)].trim().is_empty();
    Span::new(if is_set_off { above } else { start }, line_end(text, at))
}

fn insertion(text: &str, entry: &Node, key: &str, group: &[(&Secret, &str)]) -> Option<Edit> {
    let quoted = |name: &str| serde_json::Value::from(name).to_string();
    let items = group.iter().map(|(secret, variable)| match key {
        "env_http_headers" => format!("{} = {}", quoted(secret.name.as_deref().unwrap_or_default()), quoted(variable)),
        _ => quoted(variable),
    });
    let mut items: Vec<String> = items.collect();
    items.dedup();
    let insert = |at: usize, text: String| Some(Edit { range: at..at, text });
    let first_line = text.split_inclusive('\n').next().unwrap_or_default();
    let line_break = if first_line.ends_with("\r\n") { "\r\n" } else { "\n" };
    if let Some(existing) = entry.get(key) {
        let start = existing.place.span.start();
        items.retain(|item| {
            existing.items().iter().all(|known| known.text().is_none_or(|known| quoted(known) != *item))
        });
        let comma =
            if items.is_empty() || existing.items().is_empty() && existing.members().is_empty() { "" } else { ", " };
        return match existing.items().first() {
            _ if existing.is_array() && opens_with(text, existing, '[') || opens_with(text, existing, '{') => {
                insert(start + 1, items.join(", ") + comma)
            }
            Some(first) if key == "env_keys" => {
                let at = first.place.span.start();
                insert(
                    at,
                    items.iter().map(|item| format!("{item}{line_break}{}", &text[line_start(text, at)..at])).collect(),
                )
            }
            _ => None,
        };
    }
    let pair = match key {
        "bearer_token_env_var" => format!("{key} = {}", items.first().filter(|_| items.len() == 1)?),
        "env_http_headers" => format!("{key} = {{ {} }}", items.join(", ")),
        "env_keys" => format!("{key}: [{}]", items.join(", ")),
        _ => format!("{key} = [{}]", items.join(", ")),
    };
    let anchor = ["command", "url", "cmd", "uri"].iter().find_map(|key| entry.member(key))?;
    let at = key_start(text, anchor);
    // What stands before the anchor on its line is indentation, or the dotted path to the entry.
    let lead = text[line_start(text, at)..at].replace("- ", "  ");
    insert(at, if opens_with(text, entry, '{') { format!("{pair}, ") } else { format!("{pair}{line_break}{lead}") })
}
