//! Blocking tools, in the syntax of the client that loads them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::model::{Blocking, File, Offered, rule_name};
use crate::support::phrases::some_of;

/// A help line that is cut short would not make the finding go away, so only an absurd list is.
const MOST: usize = 200;

/// An imperative that blocks `unwanted`, one of the tools that are `offered`. `None` where the client's files cannot.
pub fn blocking(config: &File, unwanted: &[Offered], offered: &[Offered]) -> Option<String> {
    let mut by_server = BTreeMap::<&str, BTreeSet<&str>>::new();
    for tool in unwanted {
        by_server.entry(tool.server()).or_default().insert(&tool.tool.name);
    }
    let steps: Vec<String> = match Blocking::of(config.config.as_ref()?.client) {
        Blocking::DenyRules => {
            let rule = |tool: &Offered| format!("mcp__{}__{}", rule_name(tool.server()), rule_name(&tool.tool.name));
            vec![format!(
                "add {} to `permissions.deny` in {}",
                quoted(unwanted.iter().map(rule)),
                settings_of(config.path())?
            )]
        }
        Blocking::Entry { exclude: Some(key), .. } => {
            by_server.iter().map(|(server, tools)| format!("add {} to `{key}` of `{server}`", quoted(tools))).collect()
        }
        Blocking::Entry { include, .. } => {
            let (key, mut seen) = (include?, HashSet::new());
            let mut kept = BTreeMap::<&str, Vec<&str>>::from_iter(by_server.keys().map(|server| (*server, Vec::new())));
            for (server, name) in offered.iter().map(|tool| (tool.server(), tool.tool.name.as_str())) {
                if by_server.get(server).is_some_and(|tools| !tools.contains(name)) && seen.insert((server, name)) {
                    kept.entry(server).or_default().push(name);
                }
            }
            kept.iter().map(|(server, tools)| format!("set `{key}` of `{server}` to {}", quoted(tools))).collect()
        }
        Blocking::Unknown => return None,
    };
    Some(steps.join("; "))
}

/// A list that is valid JSON, TOML and YAML.
fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!("`[{}]`", some_of(names.into_iter().map(|name| serde_json::Value::from(name.as_ref())), MOST))
}

/// The Claude Code settings that apply to a project's config. A plugin's servers get other names, and so have none.
fn settings_of(config: &str) -> Option<String> {
    let folder = config.strip_suffix(".mcp.json").or_else(|| Some(config.split_once(".claude/")?.0))?;
    Some(format!("{folder}.claude/settings.json"))
}
