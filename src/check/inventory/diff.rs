//! How one inventory differs from an earlier one.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use super::{Item, Kind, Record};
use crate::model::{ASK_RULE, DENY_RULE, Project, SANDBOX, is_guard};
use crate::support::phrases::{quoted, some_of};

const MOST_NAMES: usize = 12;

#[derive(Clone)]
pub enum Difference {
    Added(Item),
    Changed {
        before: Item,
        now: Item,
    },
    Removed(Item),
    /// The protections of one kind that one file has lost. There is at least one.
    Unprotected(Vec<Item>),
}

impl Difference {
    /// As it is now, unless it is gone.
    pub fn item(&self) -> &Item {
        match self {
            Self::Added(item) | Self::Changed { now: item, .. } | Self::Removed(item) => item,
            Self::Unprotected(items) => &items[0],
        }
    }

    /// What is lost, as a noun phrase, where a protection is.
    pub fn lost_protection(&self) -> Option<String> {
        match self {
            Self::Unprotected(items) => {
                let rules = some_of(items.iter().map(|item| quoted(&item.record.name)), MOST_NAMES);
                Some(format!("the {}{} {rules}", items[0].record.detail, if items.len() > 1 { "s" } else { "" }))
            }
            Self::Removed(Item { record, .. }) if record.kind == Kind::Trigger && is_guard(&record.name) => {
                Some(format!("the {} that {}", record.name, record.detail))
            }
            _ => None,
        }
    }
}

/// What only moved is no difference, and a new script counts as a part of the new trigger or skill that brings it.
pub fn differences(before: &[Item], now: &[Item], project: &Project) -> Vec<Difference> {
    let (mut added, mut removed) = (only_in(now, before), only_in(before, now));
    let mut found: Vec<Difference> = Vec::new();
    let is_slot = |kind| !matches!(kind, Kind::Grant | Kind::Protection | Kind::Opening | Kind::SandboxHole);
    let by_name = pairs(&mut removed, &mut added, |record| {
        is_slot(record.kind).then_some((record.kind, &record.file, &record.name))
    });
    let by_agent = pairs(&mut removed, &mut added, |record| {
        (is_slot(record.kind) && !record.agent.is_empty()).then_some((record.kind, &record.agent, &record.name))
    });
    let changed = |(before, now): (&Item, &Item)| Difference::Changed { before: before.clone(), now: now.clone() };
    found.extend(by_name.into_iter().chain(by_agent).map(changed));
    pairs(&mut removed, &mut added, |record| {
        matches!(record.kind, Kind::Script | Kind::Instructions).then_some((record.kind, &record.owner, &record.digest))
    });

    let owners = |items: &[&'_ Item]| -> HashSet<String> {
        items.iter().filter(|item| item.record.kind != Kind::Script).map(|item| item.record.name.clone()).collect()
    };
    let (new_owners, sandboxed) = (owners(&added), before.iter().filter(|item| item.record.detail == SANDBOX));
    let sandboxed: HashSet<&str> = sandboxed.map(|item| item.record.agent.as_str()).collect();
    let is_owned = |record: &Record| {
        // A trigger's line names only the scripts that it starts itself.
        let names_it = |owner: &&Item| owner.record.kind != Kind::Trigger || owner.record.detail.contains(&record.name);
        new_owners.contains(&record.owner)
            && added.iter().filter(|item| item.record.name == record.owner).take(64).any(names_it)
    };
    let is_news = |item: &&&Item| match item.record.kind {
        Kind::Script => !is_owned(&item.record),
        Kind::SandboxHole => sandboxed.contains(item.record.agent.as_str()),
        Kind::Protection => false,
        _ => true,
    };
    found.extend(added.iter().filter(is_news).map(|item| Difference::Added((*item).clone())));
    found.extend(lost_protections(&removed, &added, now, project));
    let is_missed = |item: &&&Item| {
        matches!(item.record.kind, Kind::Trigger | Kind::Plugin | Kind::LocalPlugin | Kind::Skill | Kind::CiAgent)
    };
    found.extend(removed.iter().filter(is_missed).map(|item| Difference::Removed((*item).clone())));
    found
}

fn only_in<'a>(items: &'a [Item], others: &[Item]) -> Vec<&'a Item> {
    fn identity(Item { record, .. }: &Item) -> (Kind, &str, &str, &str) {
        (record.kind, &record.agent, &record.name, &record.digest)
    }
    let known: HashSet<_> = others.iter().map(identity).collect();
    items.iter().filter(|item| !known.contains(&identity(item))).collect()
}

/// Takes those that have the same key out of both lists.
fn pairs<'a>(
    removed: &mut Vec<&'a Item>,
    added: &mut Vec<&'a Item>,
    key: impl Fn(&'a Record) -> Option<(Kind, &'a String, &'a String)>,
) -> Vec<(&'a Item, &'a Item)> {
    let mut waiting = HashMap::<_, VecDeque<&Item>>::new();
    removed.iter().for_each(|item| waiting.entry(key(&item.record)).or_default().push_back(item));
    waiting.remove(&None);
    let mut found = Vec::new();
    added.retain(|now| {
        let before = waiting.get_mut(&key(&now.record)).and_then(VecDeque::pop_front);
        found.extend(before.map(|before| (before, *now)));
        before.is_none()
    });
    let taken: HashSet<*const Item> = found.iter().map(|(before, _)| std::ptr::from_ref(*before)).collect();
    removed.retain(|item| !taken.contains(&std::ptr::from_ref(*item)));
    found
}

fn lost_protections(removed: &[&Item], added: &[&Item], now: &[Item], project: &Project) -> Vec<Difference> {
    let servers: HashSet<&str> = project.servers().map(|server| server.name.as_str()).collect();
    let mut standing = HashMap::<(&str, &str), Vec<&Record>>::new();
    for Item { record, .. } in now.iter().filter(|item| item.record.kind == Kind::Protection) {
        standing.entry((&record.agent, tool_of(&record.name))).or_default().push(record);
    }
    let opened: HashSet<&str> =
        added.iter().filter(|item| item.record.kind == Kind::Opening).map(|item| &*item.record.agent).collect();
    let is_lost = |old: &Record| {
        let mut rules =
            [tool_of(&old.name), "*"].into_iter().filter_map(|tool| standing.get(&(&*old.agent, tool))).flatten();
        let is_said = old.detail == SANDBOX && opened.contains(&*old.agent);
        !is_said && (old.owner.is_empty() || servers.contains(&*old.owner)) && !rules.any(|rule| covers(rule, old))
    };
    let mut lost = BTreeMap::<_, Vec<Item>>::new();
    for item in removed.iter().filter(|item| item.record.kind == Kind::Protection && is_lost(&item.record)) {
        lost.entry((&item.record.file, &item.record.detail)).or_default().push((*item).clone());
    }
    lost.into_values().map(Difference::Unprotected).collect()
}

/// `Read` for `Read(.env)`, and `mcp` for any server's tool.
fn tool_of(rule: &str) -> &str {
    if rule.starts_with("mcp__") {
        "mcp"
    } else {
        rule.split_once('(').map_or(if rule.chars().all(char::is_alphabetic) { rule } else { "*" }, |(tool, _)| tool)
    }
}

/// Whether a rule keeps from the agent all that an old one did.
fn covers(rule: &Record, old: &Record) -> bool {
    let plain = |rule: &str| rule.replace(":*)", "*)").replace(" *)", "*)").replace("(./", "(").replace("**/", "*");
    let is_whole =
        old.name.strip_prefix(&rule.name).is_some_and(|rest| rest.starts_with('(') || rest.starts_with("__"));
    let is_as_strict = rule.detail == old.detail || rule.detail == DENY_RULE && old.detail == ASK_RULE;
    is_as_strict && (is_whole || crate::support::words::matches_wildcard(&plain(&rule.name), &plain(&old.name)))
}
