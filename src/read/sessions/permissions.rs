//! What a client's settings and a server's own entry let an agent do with each tool.

use std::collections::HashMap;

use crate::model::{Access, Blocking, Consequence, Server, Setting, rule_name};
use crate::support::patterns::PatternIndex;
use crate::support::syntax::Text;
use crate::support::words::matches_wildcard;

/// Names and `*` patterns, each with a value.
struct Patterns<T> {
    values: HashMap<String, T>,
    starred: PatternIndex<String>,
}

impl<T> Default for Patterns<T> {
    fn default() -> Self {
        Self { values: HashMap::new(), starred: PatternIndex::default() }
    }
}

impl<T> Patterns<T> {
    /// The value of this pattern, which is `first` unless it has one already.
    fn entry(&mut self, pattern: &str, first: T) -> &mut T {
        if pattern.contains('*') && !self.values.contains_key(pattern) {
            self.starred.add(pattern, pattern.to_owned());
        }
        self.values.entry(pattern.to_owned()).or_insert(first)
    }

    /// The exact name comes first.
    fn matching<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a T> {
        let starred = self.starred.candidates(name).filter(move |pattern| matches_wildcard(pattern, name));
        self.values.get(name).into_iter().chain(starred.filter_map(|pattern| self.values.get(pattern)))
    }

    fn has(&self, name: &str) -> bool {
        self.matching(name).next().is_some()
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
pub struct Permissions(Patterns<Rules>);

impl Permissions {
    /// `file` is the index of the file that holds the settings.
    pub fn add(&mut self, file: usize, settings: &[Setting]) {
        for (index, setting) in settings.iter().enumerate() {
            let approved = Access::Approved { file, setting: index };
            match &setting.consequence {
                Consequence::DeniesTool(tool) => _ = self.of(setting).denied.entry(tool, ()),
                Consequence::AsksFor(tool) => _ = self.of(setting).asked.entry(tool, ()),
                Consequence::ApprovesTool(tool) => _ = self.of(setting).approved.entry(tool, approved),
                Consequence::ApprovesServer => _ = self.of(setting).approved.entry("*", approved),
                _ => {}
            }
        }
    }

    fn of(&mut self, setting: &Setting) -> &mut Rules {
        self.0.entry(setting.server.as_deref().unwrap_or("*"), Rules::default())
    }

    fn about<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = &'a Rules> {
        names.iter().flat_map(|name| self.0.matching(name))
    }
}

/// The access to each of a server's tools. Deny beats ask, and ask beats allow, whichever file they are in.
pub fn access<'t>(server: &Server, permissions: &[&Permissions], tools: impl Iterator<Item = &'t str>) -> Vec<Access> {
    let names = [server.name.to_string(), rule_name(&server.name)];
    let rules: Vec<&Rules> = permissions.iter().flat_map(|permissions| permissions.about(&names)).collect();
    let patterns = |names: &[Text]| {
        let mut patterns = Patterns::default();
        names.iter().for_each(|name| _ = patterns.entry(name.trim(), ()));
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
        let approval =
            rules.iter().find_map(|rules| spellings.iter().find_map(|name| rules.approved.matching(name).next()));
        approval.filter(|_| !any(|rules| &rules.asked)).copied().unwrap_or(Access::Offered)
    };
    tools.map(of_tool).collect()
}
