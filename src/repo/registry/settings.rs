//! Which registries the user has, and the credentials for them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use url::Url;

use crate::detect::command::{Ecosystem, Package};
use crate::support::syntax;

pub struct Settings {
    npm: Url,
    scopes: BTreeMap<String, Url>,
    pypi: Url,
    /// Each `Authorization` header, with the address below which it is sent.
    credentials: Vec<(Url, String)>,
}

type Table = BTreeMap<String, String>;

impl Settings {
    pub fn of_user() -> anyhow::Result<Self> {
        let (npm, mut credentials) = (npm_settings(), Vec::new());
        let mut registry = |what: &str, address: &str, is_whole_host: bool| {
            let parsed = Url::parse(&format!("{}/", address.trim().trim_end_matches('/'))).ok();
            let mut url = parsed
                .filter(|url| url.scheme().starts_with("http"))
                .with_context(|| format!("your {what} is no HTTP address"))?;
            let login = (!url.username().is_empty()).then(|| {
                let plain = |part: &str| percent_encoding::percent_decode_str(part).decode_utf8_lossy().into_owned();
                basic(&plain(url.username()), &plain(url.password().unwrap_or_default()))
            });
            let _ = (url.set_username(""), url.set_password(None));
            credentials.extend(
                login.zip(url.join(if is_whole_host { "/" } else { "" }).ok()).map(|(login, top)| (top, login)),
            );
            anyhow::Ok(url)
        };
        let mut scopes = BTreeMap::new();
        for (scope, address) in npm.iter().filter_map(|(key, value)| Some((key.strip_suffix(":registry")?, value))) {
            scopes.insert(scope.to_lowercase(), registry(&format!("npm registry for {scope}"), address, false)?);
        }
        let default =
            registry("npm registry", npm.get("registry").map_or("https://registry.npmjs.org", String::as_str), false)?;
        // An index keeps its files beside `/simple`, not below it.
        let pypi =
            registry("Python index", &python_index().unwrap_or_else(|| "https://pypi.org/simple".to_owned()), true)?;
        credentials.extend(npm_logins(&npm, &[scopes.values().collect(), vec![&default]].concat()));
        Ok(Self { npm: default, scopes, pypi, credentials })
    }

    /// With a closing `/`.
    pub fn registry(&self, package: &Package) -> &Url {
        match package.ecosystem {
            Ecosystem::PyPi => &self.pypi,
            _ => package
                .name
                .split_once('/')
                .and_then(|(scope, _)| self.scopes.get(&scope.to_lowercase()))
                .unwrap_or(&self.npm),
        }
    }

    pub fn authorization(&self, url: &Url) -> Option<&str> {
        let fitting = self
            .credentials
            .iter()
            .filter(|(top, _)| top.origin() == url.origin() && url.path().starts_with(top.path()));
        fitting.max_by_key(|(top, _)| top.path().len()).map(|(_, header)| header.as_str())
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

fn basic(user: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))
}

/// The section, key and value of each setting in an INI file. `separators` end a key.
fn ini(file: &PathBuf, separators: &[char]) -> Vec<(String, String, String)> {
    let (text, mut section) = (syntax::decode(&std::fs::read(file).unwrap_or_default()), String::new());
    let setting = |line: &str| {
        if let Some(name) = line.strip_prefix('[') {
            name.trim_end_matches(']').clone_into(&mut section);
        }
        let (key, value) = line.split_once(separators).filter(|_| !line.starts_with(['#', ';', '[']))?;
        Some((section.clone(), key.trim().to_owned(), value.trim().trim_matches(['"', '\'']).to_owned()))
    };
    text.lines().map(str::trim).filter_map(setting).collect()
}

/// The user's `.npmrc`, with the environment above it.
fn npm_settings() -> Table {
    let variables = std::env::vars_os().filter_map(|(name, value)| {
        let (prefix, key) = name.to_str()?.split_at_checked("npm_config_".len())?;
        let key = if key.starts_with("//") { key.to_owned() } else { key.to_lowercase() };
        (prefix.eq_ignore_ascii_case("npm_config_") && !value.is_empty()).then_some((key, value.into_string().ok()?))
    });
    let variables: Table = variables.collect();
    let file = variables.get("userconfig").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".npmrc")));
    let written =
        file.iter().flat_map(|file| ini(file, &['='])).map(|(_, key, value)| (expanded(&key), expanded(&value)));
    written.chain(variables).collect()
}

/// With `${NAME}` filled in from the environment.
fn expanded(text: &str) -> String {
    let mut parts = text.split("${");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |done, part| match part.split_once('}') {
        Some((name, rest)) => done + &variable(name.trim_end_matches('?')).unwrap_or_default() + rest,
        None => done + part,
    })
}

/// npm ties each login to a host and a path. It travels over plain HTTP only to a registry that the user set up so.
fn npm_logins(settings: &Table, registries: &[&Url]) -> Vec<(Url, String)> {
    let login = |(key, value): (&String, &String)| {
        let (place, kind) = key.rsplit_once(':').filter(|(place, _)| place.starts_with("//") && !value.is_empty())?;
        let header = match kind {
            "_authToken" => format!("Bearer {value}"),
            "_auth" => format!("Basic {value}"),
            "_password" => basic(
                settings.get(&format!("{place}:username"))?,
                &String::from_utf8(BASE64_STANDARD.decode(value).ok()?).ok()?,
            ),
            _ => return None,
        };
        let at = |scheme: &str| Url::parse(&format!("{scheme}:{}/", place.trim_end_matches('/'))).ok();
        let plain = at("http").filter(|plain| registries.iter().any(|registry| registry.origin() == plain.origin()));
        Some((plain.or_else(|| at("https"))?, header))
    };
    settings.iter().filter_map(login).collect()
}

fn python_index() -> Option<String> {
    let named = ["PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"].into_iter().find_map(variable);
    // uv can give an index a name, as in `corp=https://…`.
    let unnamed = |index: String| {
        index
            .split_once("=http")
            .filter(|(name, _)| !name.contains('/'))
            .map_or(index.clone(), |(_, rest)| format!("http{rest}"))
    };
    named.map(unnamed).or_else(|| {
        let home = std::env::home_dir().unwrap_or_default();
        let config = variable("XDG_CONFIG_HOME").map_or_else(|| home.join(".config"), PathBuf::from);
        let own = [
            home.join(".pip/pip.conf"),
            home.join("Library/Application Support/pip/pip.conf"),
            config.join("pip/pip.conf"),
        ];
        let last = [variable("APPDATA").map(|folder| format!("{folder}/pip/pip.ini")), variable("PIP_CONFIG_FILE")];
        let files =
            [PathBuf::from("/etc/pip.conf")].into_iter().chain(own.into_iter().filter(|file| file.is_absolute()));
        let settings =
            files.chain(last.into_iter().flatten().map(PathBuf::from)).flat_map(|file| ini(&file, &['=', ':']));
        let indexes = settings.filter(|(section, key, _)| {
            ["global", "install"].contains(&&**section) && key.replace('_', "-") == "index-url"
        });
        indexes.max_by_key(|(section, ..)| section == "install").map(|(.., address)| address)
    })
}
