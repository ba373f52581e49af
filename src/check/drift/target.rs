//! What a config's entry runs or connects to, in the form that the lock stores.

use std::collections::BTreeMap;

use super::record::masked_text;
use crate::detect::command::{Package, Pin};
use crate::detect::safe::{self, Masker};
use crate::detect::secrets::references::{self, Form};
use crate::detect::secrets::{self, MASK, Secret, ValuePosition};
use crate::model::{Forwarded, Project, Server};
use crate::support::fingerprint;
use crate::support::syntax::Text;

/// Marks the digest of a value that holds a secret, and of one that holds a reference.
const HOLDS_SECRET: &str = "secret:";
const HOLDS_REFERENCE: &str = "reference:";
const COMMAND: &str = "command";

pub struct Target {
    pub shown: String,
    pub fingerprint: String,
    /// A digest of each other part that decides what runs, under its name in words. `None` where the lock has none.
    pub details: Option<BTreeMap<String, String>>,
}

impl Target {
    pub fn of(server: &Server, project: &Project, masker: &Masker) -> Self {
        let secrets = secrets::in_tree(None, &server.entry);
        let details =
            details(server, project, &secrets).map(|(part, digest)| (masked_text(&part, masker), digest)).collect();
        let fingerprint = fingerprint_of(words(server).map(Text::to_string), &secrets);
        Self { shown: masked_text(&server.target(), masker), fingerprint, details: Some(details) }
    }

    /// Whether this record is of the command line that `server` has, whose own target is `now`.
    ///
    /// The release that wrote a record may have told secrets from other words differently, in one word.
    pub fn has_command_of(&self, server: &Server, now: &Self) -> bool {
        const MOST_WORDS: usize = 64;
        let plain = || words(server).map(|word| respelled(&safe::without_home(word))).collect::<Vec<_>>();
        let matches = |words: &[String]| fingerprint::of_json(&words.into()) == self.fingerprint;
        let with_one_masked = |at: usize| {
            let mut words = plain();
            let word = std::mem::take(&mut words[at]);
            let tails = word.match_indices(['=', ':', ' ']).map(|(at, _)| at + 1).take(4).chain([0]);
            let segments =
                word.split(['/', '?']).skip(3).take(8).filter(|segment| word.contains("://") && segment.len() >= 16);
            let masked = tails.filter(|_| at > 0).map(|start| format!("{}{MASK}", &word[..start]));
            masked.chain(segments.map(|segment| word.replace(segment, MASK))).any(|masked| {
                words[at] = masked;
                matches(&words)
            })
        };
        self.fingerprint == now.fingerprint
            || self.details.is_none()
                && (matches(&plain()) || (0..words(server).count().min(MOST_WORDS)).any(with_one_masked))
    }

    /// Whether `server` is this record's command line with an exact version in place of none, a tag or a range.
    pub fn is_unpinned_form_of(&self, server: &Server) -> bool {
        let now = server
            .launch
            .main()
            .and_then(|program| program.packages.first())
            .filter(|package| package.pin == Pin::Exact);
        now.is_some_and(|now| {
            let Some((_, rest)) = self.shown.split_once(&format!(" {}", now.name)) else { return false };
            let earlier = format!("{}{}", now.without_version(), rest.split(" http").next().unwrap_or(rest));
            let pin = Package::parse(now.ecosystem, &Text::standing_for(&earlier, &now.spec.place())).pin;
            let words = words(server).map(|word| word.replacen(now.spec.as_str(), &earlier, 1));
            matches!(pin, Pin::Floating | Pin::Range)
                && fingerprint_of(words, &secrets::in_tree(None, &server.entry)) == self.fingerprint
        })
    }

    /// How `now` differs in its details, in words. Moving a secret into a variable is no change.
    pub fn differences(&self, now: &Self) -> Vec<String> {
        let (Some(old), Some(new)) = (&self.details, &now.details) else { return Vec::new() };
        let changed = new.iter().filter_map(|(part, digest)| match old.get(part) {
            None => Some(format!("gained {part}")),
            Some(earlier)
                if earlier == digest || earlier.starts_with(HOLDS_SECRET) && digest.starts_with(HOLDS_REFERENCE) =>
            {
                None
            }
            Some(_) if part == COMMAND && self.fingerprint != now.fingerprint => None,
            Some(_) => Some(format!("changed its {part}")),
        });
        let lost = old.iter().filter(|(part, digest)| !new.contains_key(*part) && !digest.starts_with(HOLDS_SECRET));
        changed.chain(lost.map(|(part, _)| format!("lost {part}"))).collect()
    }
}

/// Locks store this, so it is of the words as they are written, and not of how this version reads a launcher.
fn fingerprint_of(words: impl Iterator<Item = String>, secrets: &[Secret]) -> String {
    let in_command =
        |secret: &&Secret| matches!(secret.site, ValuePosition::Argument | ValuePosition::Url | ValuePosition::Command);
    let own = Masker::new(secrets.iter().filter(in_command).map(|secret| secret.value.as_str()));
    fingerprint::of_json(&words.map(|word| respelled(&masked_text(&word, &own))).collect())
}

fn words(server: &Server) -> impl Iterator<Item = &Text> {
    server.command.iter().chain(&server.url)
}

fn details(server: &Server, project: &Project, secrets: &[Secret]) -> impl Iterator<Item = (String, String)> {
    let masker = Masker::new(secrets.iter().map(|secret| secret.value.as_str()));
    let mut parts = BTreeMap::<String, Vec<String>>::new();
    let mut add =
        |part: String, value: &str| parts.entry(part).or_default().push(respelled(&masker.without_secrets(value)));
    words(server).for_each(|word| add(COMMAND.to_owned(), word));
    server
        .alternatives
        .iter()
        .flat_map(words)
        .for_each(|word| add("other spelling of the command or URL".to_owned(), word));
    let header = |name: &str| format!("header `{name}`");
    server.env.iter().for_each(|pair| add(format!("variable `{}`", pair.name), &pair.value));
    server.headers.iter().for_each(|pair| add(header(&pair.name), &pair.value));
    for forwarded in &server.forwarded {
        match forwarded {
            Forwarded::Env(name) => add(format!("variable `{name}`"), &format!("${{{name}}}")),
            Forwarded::Bearer(name) => add(header("Authorization"), &format!("Bearer ${{{name}}}")),
            Forwarded::Header(pair) => add(header(&pair.name), &format!("${{{}}}", pair.value)),
        }
    }
    let helper = server.headers_helper.as_ref().and_then(|helper| helper.command.first());
    for (part, value) in
        [("working folder", server.cwd.as_ref()), ("env file", server.env_file.as_ref()), ("headers helper", helper)]
    {
        value.into_iter().for_each(|value| add(part.to_owned(), value));
    }
    for script in project.scripts_of(server) {
        parts.entry(format!("script {}", script.name())).or_default().push(script.digest.clone());
    }
    parts.into_iter().map(|(part, values)| {
        let holds = |test: &dyn Fn(&String) -> bool| part != COMMAND && values.iter().any(test);
        let mark = match () {
            () if holds(&|value| value.contains(MASK)) => HOLDS_SECRET,
            () if holds(&|value| !references::find(value).is_empty()) => HOLDS_REFERENCE,
            () => "",
        };
        (part, format!("{mark}{}", fingerprint::of_json(&values.into())))
    })
}

/// With each client's spelling of a plain reference as `${NAME}`.
fn respelled(word: &str) -> String {
    let (mut plain, mut from) = (String::new(), 0);
    let is_plain = |form| matches!(form, Form::Braced | Form::Bare | Form::EnvPrefixed | Form::EnvWithoutDollar);
    for reference in references::find(word).into_iter().filter(|reference| is_plain(reference.form)) {
        plain.extend([&word[from..reference.range.start], "${", &word[reference.name], "}"]);
        from = reference.range.end;
    }
    plain + &word[from..]
}
