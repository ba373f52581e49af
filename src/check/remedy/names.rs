//! Choosing variables, so that none stands for two values anywhere in a project.

use std::collections::{HashMap, HashSet};

use crate::detect::safe::Masker;
use crate::detect::secrets::references;
use crate::detect::secrets::{Evidence, Secret, ValuePosition};
use crate::model::{Config, File, Forwarded};
use crate::support::syntax::Pair;
use crate::support::words::{self, listed};

const GENERIC_WORDS: &str = "api key token secret password pass auth access bearer x client authorization";

/// Names are compared in upper case, since Windows and GitHub's secrets disregard case.
#[derive(Default)]
pub struct Names<'a> {
    /// The variables that the project reads already, whose values are unknown.
    in_use: HashSet<String>,
    /// The value that each variable was given out for.
    values: HashMap<String, &'a str>,
    numbered: HashMap<(String, &'a str), String>,
    last_number: HashMap<String, usize>,
}

impl<'a> Names<'a> {
    pub fn around(files: &[&File]) -> Self {
        let configs = files.iter().filter_map(|file| Some((file.document.text.as_str(), file.config.as_ref()?)));
        let in_use = configs.flat_map(|(text, config)| variables_read(text, config)).map(str::to_uppercase).collect();
        Self { in_use, ..Self::default() }
    }

    /// Gives out exactly this variable, if it is free or stands for this value already.
    pub fn claim(&mut self, variable: &str, value: &'a str) -> bool {
        !self.in_use.contains(&variable.to_uppercase()) && self.claim_own(variable, value)
    }

    /// The same for the variable that `value` is the default of, which is in use for that value.
    pub fn claim_own(&mut self, variable: &str, value: &'a str) -> bool {
        *self.values.entry(variable.to_uppercase()).or_insert(value) == value
    }

    /// Gives out `stem`, with a number after it if need be.
    pub fn coin(&mut self, stem: String, value: &'a str) -> String {
        if self.claim(&stem, value) {
            return stem;
        }
        let key = (stem, value);
        while !self.numbered.contains_key(&key) {
            let number = self.last_number.entry(key.0.clone()).or_insert(1);
            *number += 1;
            let variable = format!("{}_{number}", key.0);
            if self.claim(&variable, value) {
                self.numbered.insert(key.clone(), variable);
            }
        }
        self.numbered[&key].clone()
    }
}

/// What a config takes from the environment. An entry that names a variable of its own `env` takes nothing.
fn variables_read<'a>(text: &'a str, config: &'a Config) -> Vec<&'a str> {
    let (mut read, mut internal) = (Vec::new(), HashSet::new());
    for server in &config.servers {
        let own: HashSet<&str> = server.env.iter().map(|pair| pair.name.as_str()).collect();
        let forwarded = server.forwarded.iter().map(|forwarded| match forwarded {
            Forwarded::Env(name) | Forwarded::Bearer(name) | Forwarded::Header(Pair { value: name, .. }) => name.trim(),
        });
        // As in `docker run -e NAME` and `--token-env=NAME`.
        let named = server.command.iter().filter_map(|word| word.trim().rsplit('=').next());
        read.extend(forwarded.chain(named.filter(|word| is_variable(word))).filter(|name| !own.contains(name)));
        for word in &server.command {
            let references = references::find(word).into_iter().map(|reference| word.slice(reference.name));
            internal.extend(references.filter(|name| own.contains(name.as_str())).map(|name| name.span().start()));
        }
    }
    let references = references::find(text).into_iter().filter(|found| !internal.contains(&found.name.start));
    read.extend(references.map(|reference| &text[reference.name]));
    read
}

fn is_variable(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase()) && shouted(name) == name
}

fn shouted(name: &str) -> String {
    let ascii = name.split(|character: char| !character.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    ascii.collect::<Vec<_>>().join("_").to_uppercase()
}

/// The `env` key that holds just this secret, if its name says whose it is.
pub fn env_key(secret: &Secret) -> Option<&str> {
    let name = secret.name.as_deref()?;
    let specific = words::split(name).iter().any(|word| !listed(GENERIC_WORDS, word));
    let fills_variable = secret.site == ValuePosition::Env && secret.value.len() == secret.holder.trim().len();
    (fills_variable && specific && is_variable(name)).then_some(name)
}

/// A name made from the server's, such as `CRM_MCP_TOKEN`.
pub fn after_server(secret: &Secret) -> String {
    // A name that is itself a secret must not be respelled, which would get it past the masking.
    let printable = |server: &&str| Masker::default().hidden_in(server).is_empty();
    let owner = shouted(secret.server.as_deref().filter(printable).unwrap_or_default());
    let owner = if owner.starts_with(char::is_alphabetic) { owner } else { format!("MCP_{owner}") };
    let what = match secret.evidence {
        Evidence::UserInfo | Evidence::LocalDefault => "PASSWORD",
        _ if secret.name.as_ref().is_some_and(|name| name.to_lowercase().contains("pass")) => "PASSWORD",
        _ => "TOKEN",
    };
    format!("{}_MCP_{what}", owner.trim_end_matches('_').trim_end_matches("_MCP")).replace("MCP_MCP", "MCP")
}
