//! Reading `mcplatch.toml`. Every mistake is reported, each with its line.

use clap::ValueEnum;

use super::{Ignore, Level, Policy};
use crate::check::rules::{self, Rule};
use crate::repo::discover::Excludes;
use crate::support::problem::Problem;
use crate::support::severity::Severity;
use crate::support::syntax::{self, Document, Member, Node, Place, Syntax, SyntaxError, Text};

const KEYS: &[&str] = &["fail-on", "exclude", "public-tools", "rules", "servers", "ignore", "ignores"];
const IGNORE_KEYS: [&str; 8] = ["rule", "path", "server", "tool", "fingerprint", "repository", "reason", "expires"];

pub fn parse(path: &str, bytes: &[u8]) -> Result<Policy, Vec<Problem>> {
    let document = Document::new(path, syntax::decode(bytes));
    document.allow_excerpts(Vec::new(), Vec::new());
    let roots =
        syntax::parse(&Text::of(&document), Syntax::Toml).map_err(|error| vec![Problem::syntax(&error, true)])?;
    let mut reader = Reader::default();
    for member in roots.iter().flat_map(Node::members) {
        reader.member(member);
    }
    if reader.problems.is_empty() { Ok(reader.policy) } else { Err(reader.problems) }
}

#[derive(Default)]
struct Reader {
    policy: Policy,
    problems: Vec<Problem>,
}

fn nearest<'a>(word: &str, choices: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    choices
        .map(|choice| (strsim::osa_distance(&word, choice), choice))
        .min()
        .filter(|(slips, _)| *slips <= 3)
        .map(|(_, choice)| choice)
}

impl Reader {
    fn mistake<T>(&mut self, place: impl Into<Place>, message: impl Into<String>) -> Option<T> {
        self.problems.push(Problem::syntax(&SyntaxError::new(place, message), true));
        None
    }

    fn unknown_key(&mut self, key: &Text, known: &[&str]) {
        let hint = nearest(key, known.iter().copied()).map_or_else(
            || format!("the keys here are {}", known.join(", ")),
            |near| format!("did you mean `{near}`?"),
        );
        self.mistake::<()>(key, format!("unknown key `{key}`; {hint}"));
    }

    fn string(&mut self, node: &Node) -> Option<Text> {
        node.text().map(Text::trimmed).or_else(|| self.mistake(node, "expected a string"))
    }

    fn list(&mut self, node: &Node) -> Vec<Text> {
        if !node.is_array() {
            self.mistake::<()>(node, "expected a list of strings");
        }
        node.items().iter().filter_map(|item| self.string(item)).collect()
    }

    fn table<'a>(&mut self, node: &'a Node) -> &'a [Member] {
        if !node.is_object() {
            self.mistake::<()>(node, "expected a table");
        }
        node.members()
    }

    fn glob(&mut self, pattern: &Text) -> Option<(String, Excludes)> {
        let mut compiled = Excludes::default();
        match compiled.add(pattern) {
            Ok(()) => Some((pattern.to_string(), compiled)),
            Err(error) => self.mistake(pattern, format!("invalid pattern: {}", error.kind())),
        }
    }

    fn rule(&mut self, name: &Text) -> Option<&'static Rule> {
        rules::find(name).or_else(|| {
            let near = nearest(name, rules::all().into_iter().map(|rule| rule.name));
            let hint = near.map_or_else(
                || "`mcplatch explain` lists the rules".to_owned(),
                |near| format!("did you mean `{near}`?"),
            );
            self.mistake(name, format!("unknown rule `{name}`; {hint}"))
        })
    }

    fn member(&mut self, Member { key, value }: &Member) {
        match key.as_str() {
            "fail-on" => {
                self.policy.fail_on = self
                    .string(value)
                    .and_then(|level| level.parse().map_or_else(|why: &str| self.mistake(value, why), Some));
            }
            "exclude" => {
                self.policy.exclude =
                    self.list(value).iter().filter_map(|pattern| Some(self.glob(pattern)?.0)).collect()
            }
            "public-tools" => self.policy.public_tools = self.list(value).iter().map(Text::to_string).collect(),
            "rules" => self.table(value).iter().for_each(|member| self.level(member).unwrap_or_default()),
            "servers" => self.table(value).iter().for_each(|member| self.server_list(member)),
            "ignores" if value.is_array() => {
                _ = self.mistake::<()>(key, "write each ignore as `[[ignore]]`; `[ignores]` holds the limits on them")
            }
            "ignores" => self.table(value).iter().for_each(|member| self.limit(member)),
            "ignore" if value.is_array() => {
                self.policy.ignores = value.items().iter().filter_map(|entry| self.ignore(entry)).collect();
            }
            "ignore" => drop(self.mistake::<()>(key, "write each ignore as `[[ignore]]`, with double brackets")),
            _ => self.unknown_key(key, KEYS),
        }
    }

    fn level(&mut self, Member { key, value }: &Member) -> Option<()> {
        let (rule, level) = (self.rule(key), self.string(value)?);
        let severity = match Severity::from_str(&level, true) {
            Ok(severity) => Some(severity),
            Err(_) if level.eq_ignore_ascii_case("off") => None,
            Err(_) => return self.mistake(value, "expected critical, high, medium, low, info or off"),
        };
        let earlier = self.policy.rules.insert(rule?.code, Level { set: Some(severity), floor: None });
        earlier.and_then(|_| self.mistake(key, "this rule is set twice, by code and by name"))
    }

    fn server_list(&mut self, Member { key, value }: &Member) {
        let patterns = self.list(value);
        match key.as_str() {
            "allow" => self.policy.servers.allow = vec![patterns],
            "deny" => self.policy.servers.deny = patterns,
            _ => self.unknown_key(key, &["allow", "deny"]),
        }
    }

    fn limit(&mut self, Member { key, value }: &Member) {
        match key.as_str() {
            "forbid" => {
                self.policy.limits.forbid =
                    self.list(value).iter().filter_map(|name| Some(self.rule(name)?.code)).collect()
            }
            "max-days" => {
                let days = value.scalar().and_then(|days| days.parse().ok());
                self.policy.limits.max_days = days.or_else(|| self.mistake(value, "expected a number of days"));
            }
            _ => self.unknown_key(key, &["forbid", "max-days"]),
        }
    }

    fn ignore(&mut self, entry: &Node) -> Option<Ignore> {
        for member in self.table(entry).iter().filter(|member| !IGNORE_KEYS.contains(&member.key.as_str())) {
            self.unknown_key(&member.key, &IGNORE_KEYS);
        }
        let [rule, path, server, tool, fingerprint, repository, reason, expires] =
            IGNORE_KEYS.map(|key| self.string(entry.get(key)?));
        let reason =
            reason.filter(|reason| !reason.is_empty()).or_else(|| self.mistake(entry, "an ignore needs a `reason`"));
        let expires = expires
            .and_then(|date| date.parse().ok().or_else(|| self.mistake(&date, "expected a date such as 2027-06-30")));
        let path = path.and_then(|pattern| self.glob(&pattern));
        let name = rule.or_else(|| self.mistake(entry, "an ignore needs a `rule`"))?;
        let [server, tool, fingerprint, repository] =
            [server, tool, fingerprint, repository].map(|text| text.as_ref().map(Text::to_string));
        let rule = self.rule(&name)?;
        Some(Ignore {
            rule,
            path,
            server,
            tool,
            fingerprint,
            repository,
            reason: reason?.to_string(),
            expires,
            place: name.place(),
            added: false,
            shared: false,
        })
    }
}
