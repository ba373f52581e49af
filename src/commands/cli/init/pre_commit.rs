//! Adding the hook to a pre-commit config, with its comments and layout left as they are.

use std::ops::Range;

use anyhow::{Context, anyhow, ensure};
use serde_json::{Value, json};

use super::Upstream;
use crate::support::syntax::{self, Document, Node, Syntax, Text};

/// An item of `repos`, in block style.
pub fn entry(upstream: &Upstream, indent: &str) -> String {
    // YAML would read a tag such as 1.10 as a number.
    let quote = if upstream.rev.starts_with('v') { "" } else { "\"" };
    let lines = upstream.fill(&format!("- repo: {{url}}\n  rev: {quote}{{rev}}{quote}\n  hooks:\n    - id: mcplatch"));
    lines.lines().map(|line| format!("{indent}{line}\n")).collect()
}

/// The config with the hook, or `None` if it has one already.
pub fn with_hook(config: &str, upstream: &Upstream) -> anyhow::Result<Option<String>> {
    let (mark, text) = config.strip_prefix('\u{feff}').map_or(("", config), |rest| ("\u{feff}", rest));
    let root = parse(text)?;
    let repos = root.as_ref().and_then(|root| root.get("repos")).map(Node::items).unwrap_or_default();
    if repos.iter().filter_map(|repo| repo.get("hooks")).flat_map(Node::items).any(runs_mcplatch) {
        return Ok(None);
    }
    let ours = json!({"repo": upstream.url, "rev": upstream.rev, "hooks": [{"id": "mcplatch"}]});
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut edited = edits(text, root.as_ref(), upstream, &ours).into_iter().map(|(range, insert)| {
        let mut edited = text.to_owned();
        edited.replace_range(range, &insert.replace('\n', line_end));
        edited
    });
    // YAML has too many layouts to trust an edit, so one counts only if the file then means the same plus the hook.
    let before = meaning(root.as_ref());
    let is_sound = |edited: &String| {
        let Ok(root) = parse(edited) else { return false };
        let (rest, mut repos) = meaning(root.as_ref());
        let added = repos.iter().position(|repo| *repo == ours).map(|at| repos.remove(at));
        added.is_some() && (rest, repos) == before
    };
    let sound = edited.find(is_sound).context("the hook cannot be added to its layout safely")?;
    Ok(Some(format!("{mark}{sound}")))
}

fn parse(text: &str) -> anyhow::Result<Option<Node>> {
    let mut roots = syntax::parse(&Text::of(&Document::new("", text)), Syntax::Yaml)
        .map_err(|error| anyhow!("line {}: {}", error.place.position().line, error.message))?;
    let is_config = |root: &Node| root.is_object() && root.get("repos").is_none_or(Node::is_array);
    ensure!(roots.len() < 2 && roots.iter().all(is_config), "it does not have the shape of a pre-commit config");
    Ok(roots.pop())
}

/// Everything but `repos`, and `repos`.
fn meaning(root: Option<&Node>) -> (Vec<(String, Value)>, Vec<Value>) {
    let others = root.map(Node::members).unwrap_or_default().iter().filter(|member| !member.is("repos"));
    let repos = root.and_then(|root| root.get("repos")).map(Node::items).unwrap_or_default();
    (
        others.map(|member| (member.key.to_string(), member.value.to_json())).collect(),
        repos.iter().map(Node::to_json).collect(),
    )
}

fn runs_mcplatch(hook: &Node) -> bool {
    ["id", "entry"].iter().filter_map(|key| hook.text_of(key)).any(|text| text.contains("mcplatch"))
}

/// The edits that may work, neatest first.
fn edits(text: &str, root: Option<&Node>, upstream: &Upstream, ours: &Value) -> Vec<(Range<usize>, String)> {
    let insert_lines = |at: usize, lines: &str| {
        let unfinished = at == text.len() && !text.is_empty() && !text.ends_with('\n');
        (at..at, format!("{}{lines}", if unfinished { "\n" } else { "" }))
    };
    let mut members = root.map(Node::members).unwrap_or_default().iter().skip_while(|member| !member.is("repos"));
    let Some(repos) = members.next() else {
        return vec![insert_lines(text.len(), &format!("repos:\n{}", entry(upstream, "  ")))];
    };
    let start = repos.key.span().end();
    let end = members.next().map_or(text.len(), |next| next.key.file().line_range(next.key.span().start()).start);
    let Some(section) = text.get(start..end.max(start)) else { return Vec::new() };

    // Each line with its range. The first is what follows the key.
    let lines: Vec<(&str, Range<usize>)> = section
        .split_inclusive('\n')
        .scan(start, |at, line| Some((line, std::mem::replace(at, *at + line.len())..*at)))
        .collect();
    let mut edits = Vec::new();
    let first_item = lines.iter().skip(1).find(|(line, _)| line.trim_start().starts_with('-'));
    let indent = first_item.and_then(|(line, _)| line.split_once('-')).map_or("  ", |(indent, _)| indent);
    let block = entry(upstream, indent);
    let last = lines.iter().rfind(|(line, _)| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    edits.extend(last.map(|(_, range)| insert_lines(range.end, &block)));
    edits.extend(lines.first().map(|(_, range)| insert_lines(range.end, &block)));
    if let Some((before, after)) = lines.first().and_then(|(line, _)| line.split_once("[]")) {
        let line_end = start + before.len() + "[]".len() + after.len();
        edits.push((start..line_end, format!("{}{}\n{block}", before.trim_end(), after.trim_end())));
    }
    let flow_start = start + text.get(start..).and_then(|rest| rest.find('[')).map_or(0, |at| at + 1);
    let comma = if repos.value.items().is_empty() { "" } else { ", " };
    edits.push((flow_start..flow_start, format!("{ours}{comma}")));
    edits
}
