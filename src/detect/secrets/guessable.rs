//! Passwords that anyone would guess. They are harmless for a local service, and for no other.

use std::collections::{HashMap, HashSet};

use super::{Evidence, Secret, encoded, is_placeholder, references, urls, values};
use crate::support::host::HostScope;
use crate::support::words::{self, listed};

const STOCK: &str = "postgres postgresql root admin administrator mysql mariadb redis guest neo4j mongo \
    mongodb elastic minioadmin minio rabbitmq sa oracle toor test dev local default password secret pass example \
    changeit changeme letmein qwerty 1234 12345 123456 12345678 p@ssw0rd p@ssword passw0rd grafana odoo docker demo \
    clickhouse sail cassandra keycloak influxdb airflow supabase wordpress homestead vagrant";
/// What people add to a project's name to make its development password.
const PADDING: &str = "password passwd pass pwd pw secret secure dev development local test db user admin root app";
/// Programs that connect to the machine itself unless they are given a host.
const DATABASE_CLIENTS: &str = "psql pg_dump pg_dumpall pg_restore pg_isready createdb dropdb mysql mysqldump mysqladmin \
    mariadb mongosh mongo redis-cli sqlcmd cypher-shell";
/// First words of the variables of drivers that do the same.
const DATABASES: &str = "pg postgres mysql mariadb mongo mongodb redis db database";
const HOST_ENDINGS: &[&str] = &["host", "hostname", "server", "url", "uri", "endpoint"];

/// A well-known default, also doubled or with a few digits added.
pub fn is_stock(password: &str) -> bool {
    let is_listed = |lower: &str| {
        let stem = lower.trim_end_matches('!').trim_end_matches(|last: char| last.is_ascii_digit());
        let counting = "123456789".starts_with(lower[stem.len()..].trim_end_matches('!'));
        let stem = stem.strip_suffix("password").filter(|owner| !owner.is_empty()).unwrap_or(stem);
        listed(STOCK, lower) || counting && (listed(STOCK, stem) || stem == "strong")
    };
    let lower = password.to_lowercase();
    let halves = lower.split_at_checked(lower.len() / 2);
    is_listed(&lower) || halves.is_some_and(|(first, second)| first == second && is_listed(first))
}

/// Whether a password is stock, one plain word, or made of words that stand nearby.
pub fn is_guessable(password: &str, stands_nearby: impl Fn(&str) -> bool) -> bool {
    let (numbers, own) = numbers_and_own_words(password);
    let is_plain = password.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'))
        && matches!(&own[..], [word] if word.len() <= 16 && values::is_wordy(word))
        && numbers.iter().all(|number| "123456".starts_with(number.as_str()));
    password.is_empty() || is_stock(password) || is_plain || is_derived(password, stands_nearby)
}

/// Whether a password only respells a name that stands nearby, such as the user's or the database's.
fn is_derived(password: &str, stands_nearby: impl Fn(&str) -> bool) -> bool {
    let (numbers, own) = numbers_and_own_words(password);
    let is_nearby = |word: &String| {
        let unpadded = PADDING.split(' ').filter_map(|padding| word.strip_suffix(padding));
        std::iter::once(word.as_str()).chain(unpadded).any(&stands_nearby)
    };
    let has_letters = password.contains(char::is_alphabetic);
    numbers.len() <= 1 && numbers.concat().len() <= 4 && has_letters && own.iter().all(is_nearby)
}

fn numbers_and_own_words(password: &str) -> (Vec<String>, Vec<String>) {
    let own = words::split(password).into_iter().filter(|word| !listed(PADDING, word));
    own.partition(|word| word.starts_with(char::is_numeric))
}

#[derive(Clone, Copy, Default)]
struct Hosts {
    local: bool,
    public: bool,
    /// A reference stands for one.
    unknown: bool,
}

impl Hosts {
    fn add(&mut self, host: &str) {
        let is_name = !host.is_empty() && host.chars().all(|c| c.is_alphanumeric() || "-_.[]:".contains(c));
        match HostScope::of(host) {
            _ if references::is_reference(host) => self.unknown = true,
            _ if !is_name => {}
            HostScope::Public => self.public |= host.contains('.'),
            _ => self.local = true,
        }
    }
}

/// What a server's entry or a saved command says about the service that its passwords are for.
#[derive(Default)]
pub struct Surroundings {
    hosts: Hosts,
    /// The hosts by the first word of their variable: `SMTP_HOST` goes with `SMTP_PASSWORD`.
    hosts_by_owner: HashMap<String, Hosts>,
    users: HashSet<String>,
    /// How often each word stands outside a secret.
    words: HashMap<String, isize>,
    runs_database_client: bool,
    fetches: bool,
}

impl Surroundings {
    /// Takes in a value, with the key or flag that it is stored under.
    pub fn read(&mut self, key: &str, value: &str) {
        self.count(key, 1);
        self.count(value, 1);
        let (blanked, mut previous) = (references::blanked(value), key);
        let apart = |c: char| c.is_whitespace() || "\"'\\;()".contains(c);
        for word in blanked.split(apart).filter(|word| !word.is_empty()) {
            let program = word.rsplit('/').next().unwrap_or(word).trim_end_matches(":*").trim_end_matches(".exe");
            self.runs_database_client |= listed(DATABASE_CLIENTS, program);
            self.fetches |= listed("curl wget", program);
            let assignment = word.split_once('=').filter(|(name, _)| !name.contains("://"));
            let assignment =
                assignment.or(word.strip_prefix("-h").filter(|host| host.contains('.')).map(|host| ("-h", host)));
            let (name, value) = assignment.unwrap_or((previous, word));
            self.setting(name, value);
            previous = if word.starts_with('-') && assignment.is_none() || word.ends_with('=') {
                word.trim_end_matches('=')
            } else {
                ""
            };
        }
    }

    fn setting(&mut self, name: &str, value: &str) {
        let lower = name.to_lowercase();
        if lower.contains("user") || lower == "-u" {
            self.users.insert(value.to_owned());
        }
        let names_host = matches!(name, "-h" | "-S") || HOST_ENDINGS.iter().any(|ending| lower.ends_with(ending));
        let is_web = |scheme: &str| scheme.contains("http") || scheme.starts_with("git");
        let host = match urls::parse(value) {
            // A public web address without a name is more often a package's than the service's.
            Some(url) if names_host || self.fetches || !is_web(url.scheme) => url.host,
            Some(url) if HostScope::of(url.host) != HostScope::Public => url.host,
            None if names_host || value.starts_with("localhost") || value.starts_with("127.0.0.1") => {
                value.trim_start_matches("tcp:").split([':', ',', '/']).next().unwrap_or(value)
            }
            _ => return,
        };
        self.hosts.add(host);
        self.hosts_by_owner.entry(owner(name)).or_default().add(host);
    }

    fn count(&mut self, text: &str, step: isize) {
        words::split(text).into_iter().for_each(|word| *self.words.entry(word).or_default() += step);
    }

    /// Lowers a guessable password for a local service, and raises a stock one for a public host.
    pub fn settle(mut self, mut secrets: Vec<&mut Secret>) {
        secrets.iter().for_each(|secret| self.count(&secret.value, -1));
        for secret in secrets.iter_mut().filter(|secret| !secret.in_url) {
            let owner = owner(secret.name.as_deref().unwrap_or_default());
            let hosts = *self.hosts_by_owner.get(&owner).filter(|_| !owner.is_empty()).unwrap_or(&self.hosts);
            secret.evidence = match secret.evidence {
                Evidence::LocalDefault if hosts.public && !hosts.local && !is_placeholder(&secret.value) => {
                    Evidence::Name
                }
                Evidence::Name if !hosts.public && self.is_harmless(&secret.value, &owner, hosts) => {
                    Evidence::LocalDefault
                }
                evidence => evidence,
            };
        }
    }

    fn is_harmless(&self, value: &str, owner: &str, hosts: Hosts) -> bool {
        let is_local = hosts.local || self.runs_database_client && !hosts.unknown;
        let stands_nearby = |word: &str| self.words.get(word).is_some_and(|count| *count > 0);
        match encoded::login(value) {
            Some((user, password)) => is_local && (user == password || is_guessable(&password, stands_nearby)),
            None if value.len() < 16 && self.users.contains(value) => true,
            None if is_local => is_guessable(value, stands_nearby),
            None => listed(DATABASES, owner) && !hosts.unknown && is_derived(value, stands_nearby),
        }
    }
}

fn owner(name: &str) -> String {
    let first = words::split(name).into_iter().next().filter(|_| !name.starts_with('-')).unwrap_or_default();
    if first.starts_with("pg") { "pg".to_owned() } else { first }
}
