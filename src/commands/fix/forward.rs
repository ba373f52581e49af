//! Edits for Codex and Goose, where a pair is removed and its variable is named under another key.

use std::collections::{BTreeMap, HashMap};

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
    let (text, mut edits, mut removed) = (file.document.text.as_str(), Vec::new(), Vec::new());
    for ((server, key), indexes) in groups {
        let group: Vec<_> =
            indexes.iter().map(|index| (steps[*index].0, steps[*index].1.variable().unwrap_or_default())).collect();
        match servers.get(server).and_then(|server| {
            Some((insertion(text, &server.entry, key, &group)?, removals(text, &server.entry, &group)?))
        }) {
            Some((edit, spans)) => {
                edits.push(edit);
                removed.extend(spans);
            }
            None => indexes.iter().for_each(|index| {
                steps[*index].1 = Remedy::Manual(format!("remove it, and name a variable in `{key}`"))
            }),
        }
    }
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

fn removals(text: &str, entry: &Node, group: &[(&Secret, &str)]) -> Option<Vec<Span>> {
    let is_doomed = |member: &Member| {
        group.iter().any(|(secret, _)| secret.name.as_ref().is_some_and(|name| name.span() == member.key.span()))
    };
    let tables = entry.members().iter().map(|member| (Some(member), &member.value)).chain([(None, entry)]);
    let mut spans = Vec::new();
    for (owner, table) in tables {
        let inline = opens_with(text, table, '{');
        for member in table.members().iter().filter(|member| is_doomed(member)) {
            let (start, end) = (key_start(text, member), member.value.place.span.end());
            let rest = &text[end..];
            spans.push(match inline {
                true => Span::new(
                    start,
                    text.len()
                        - rest
                            .trim_start_matches(' ')
                            .strip_prefix(',')
                            .map_or(rest, |rest| rest.trim_start_matches(' '))
                            .len(),
                ),
                false => {
                    Span::new(line_start(text, start), rest.find('\n').map_or(text.len(), |found| end + found + 1))
                }
            });
        }
        // A YAML key with nothing left below it would be null, not an empty map.
        let emptied = !inline && !table.members().is_empty() && table.members().iter().all(is_doomed);
        if let Some(owner) = owner.filter(|owner| emptied && text[owner.key.span().end()..].starts_with(':')) {
            spans.push(Span::new(line_start(text, key_start(text, owner)), line_start(text, table.place.span.start())));
        }
    }
    (!spans.is_empty()).then_some(spans)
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
