//! What a client's settings and a server's own entry let an agent do with each tool.

use std::collections::HashMap;

use crate::model::{Access, Blocking, Consequence, Server, Setting, rule_name};
use crate::syntax::Text;
use crate::words::matches_wildcard;

/// Names and `*` patterns, each with a value.
struct Patterns<T> {
    exact: HashMap<String, T>,
    starred: Vec<(String, T)>,
}

impl<T> Default for Patterns<T> {
    fn default() -> Self {
        Self { exact: HashMap::new(), starred: Vec::new() }
    }
}

impl<T> Patterns<T> {
    fn add(&mut self, pattern: &str, value: T) {
        match pattern.contains('*') {
            true => self.starred.push((pattern.to_owned(), value)),
            false => drop(self.exact.insert(pattern.to_owned(), value)),
        }
    }

    fn find(&self, name: &str) -> Option<&T> {
        let starred =
            || self.starred.iter().find(|(pattern, _)| matches_wildcard(pattern, name)).map(|(_, value)| value);
        self.exact.get(name).or_else(starred)
    }

    fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }
}

#[derive(Default)]
struct Rules {
    denied: Patterns<()>,
    asked: Patterns<()>,
    approved: Patterns<Access>,
}

/// The rules of some settings, by the server that they are about.
#[derive(Default)]
pub struct Permissions {
    named: HashMap<String, Rules>,
    starred: Vec<(String, Rules)>,
}

impl Permissions {
    /// `file` is the index of the file that holds the settings.
    pub fn add(&mut self, file: usize, settings: &[Setting]) {
        for (index, setting) in settings.iter().enumerate() {
            let approved = Access::Approved { file, setting: index };
            match &setting.consequence {
                Consequence::DeniesTool(tool) => self.of(setting).denied.add(tool, ()),
                Consequence::AsksFor(tool) => self.of(setting).asked.add(tool, ()),
                Consequence::ApprovesTool(tool) => self.of(setting).approved.add(tool, approved),
                Consequence::ApprovesServer => self.of(setting).approved.add("*", approved),
                _ => {}
            }
        }
    }

    fn of(&mut self, setting: &Setting) -> &mut Rules {
        match setting.server.as_deref().unwrap_or("*") {
            pattern if pattern.contains('*') => &mut self.starred.push_mut((pattern.to_owned(), Rules::default())).1,
            name => self.named.entry(name.to_owned()).or_default(),
        }
    }

    fn about<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = &'a Rules> {
        let starred =
            self.starred.iter().filter(|(pattern, _)| names.iter().any(|name| matches_wildcard(pattern, name)));
        names.iter().filter_map(|name| self.named.get(name)).chain(starred.map(|(_, rules)| rules))
    }
}

/// The access to each of a server's tools. Deny beats ask, and ask beats allow, whichever file they are in.
pub fn access<'t>(server: &Server, permissions: &[&Permissions], tools: impl Iterator<Item = &'t str>) -> Vec<Access> {
    let names = [server.name.to_string(), rule_name(&server.name)];
    let rules: Vec<&Rules> = permissions.iter().flat_map(|permissions| permissions.about(&names)).collect();
    let patterns = |names: &[Text]| {
        let mut patterns = Patterns::default();
        names.iter().for_each(|name| patterns.add(name.trim(), ()));
        patterns
    };
    let blocking = Blocking::of(server.client);
    let include = server.tools.include.as_deref().filter(|_| blocking.reads_include(&server.entry)).map(patterns);
    let exclude = patterns(if blocking.reads_exclude(&server.entry) { &server.tools.exclude } else { &[] });
    let of_tool = |tool: &str| {
        let spellings = [tool, &rule_name(tool)];
        let any = |list: fn(&Rules) -> &Patterns<()>| {
            rules.iter().any(|rules| spellings.iter().any(|name| list(rules).has(name)))
        };
        if exclude.has(tool) || include.as_ref().is_some_and(|only| !only.has(tool)) || any(|rules| &rules.denied) {
            return Access::Blocked;
        }
        let approval = rules.iter().find_map(|rules| spellings.iter().find_map(|name| rules.approved.find(name)));
        approval.filter(|_| !any(|rules| &rules.asked)).copied().unwrap_or(Access::Offered)
    };
    tools.map(of_tool).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_star_stands_for_any_run() {
        assert!(
            ["*", "send_*", "*_mail", "s*d*l", "send_mail*"]
                .iter()
                .all(|pattern| super::matches_wildcard(pattern, "send_mail"))
        );
        assert!(
            !["mail*", "*send", "send_mail*l", "s*x*l"]
                .iter()
                .any(|pattern| super::matches_wildcard(pattern, "send_mail"))
        );
    }
}
