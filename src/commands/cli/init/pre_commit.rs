//! Adding the hook to a pre-commit config, with its comments and layout left as they are.

use std::ops::Range;

use anyhow::ensure;
use serde_json::Value;

use super::Upstream;
use super::insert::{self, Edit, indented};
use crate::support::syntax::{Node, Syntax};

/// Runs the mcplatch on `PATH`, for a user who named no repository.
const LOCAL: &str = "\
- repo: local
  hooks:
    - id: mcplatch
      name: mcplatch
      entry: mcplatch scan --staged
      language: system
      pass_filenames: false
      always_run: true
      stages: [pre-commit]
";

/// An item of `repos`, in block style.
pub fn entry(upstream: Option<&Upstream>) -> String {
    let Some(upstream) = upstream else { return LOCAL.to_owned() };
    // YAML would read a tag such as 1.10 as a number.
    let quote = if upstream.rev.starts_with('v') { "" } else { "\"" };
    upstream.fill(&format!("- repo: {{url}}\n  rev: {quote}{{rev}}{quote}\n  hooks:\n    - id: mcplatch\n"))
}

/// The config with the `entry`, or `None` if it has the hook already.
pub fn with_hook(text: &str, entry: &str) -> anyhow::Result<Option<String>> {
    let root = parse(text)?;
    let repos = root.as_ref().and_then(|root| root.get("repos")).map(Node::items).unwrap_or_default();
    if repos.iter().filter_map(|repo| repo.get("hooks")).flat_map(Node::items).any(runs_mcplatch) {
        return Ok(None);
    }
    let ours = meaning(parse(&format!("repos:\n{entry}"))?.as_ref()).1.pop().unwrap_or_default();
    let before = meaning(root.as_ref());
    let is_sound = |edited: &str| {
        let Ok(root) = parse(edited) else { return false };
        let (rest, mut repos) = meaning(root.as_ref());
        let added = repos.iter().position(|repo| *repo == ours).map(|at| repos.remove(at));
        added.is_some() && (rest, repos) == before
    };
    insert::first_sound(text, edits(text, root.as_ref(), entry, &ours), is_sound).map(Some)
}

fn parse(text: &str) -> anyhow::Result<Option<Node>> {
    let mut roots = insert::parse(text, Syntax::Yaml)?;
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
fn edits(text: &str, root: Option<&Node>, entry: &str, ours: &Value) -> Vec<Edit> {
    let insert_lines = |at: usize, lines: &str| insert::lines_at(text, at, lines);
    let mut members = root.map(Node::members).unwrap_or_default().iter().skip_while(|member| !member.is("repos"));
    let Some(repos) = members.next() else {
        return vec![insert_lines(text.len(), &insert::nested(&["repos"], entry))];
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
    let block = indented(entry, indent);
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
