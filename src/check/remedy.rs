//! What to do about each secret. A finding's help line and `mcplatch fix` both come from here.

use std::collections::HashMap;
use std::fmt;

use crate::detect::clients::{self, Client};
use crate::detect::safe::Masker;
use crate::detect::secrets::references::{self, Form, Reference};
use crate::detect::secrets::{Evidence, Secret, ValuePosition};
use crate::model::{File, FileKind};
use crate::support::syntax::Span;
use crate::support::words::{self, listed};

const GENERIC_WORDS: &str = "api key token secret password pass auth access bearer x client authorization";
/// Claude Code reads this as empty even in `env`.
const RESERVED: &str = "CLAUDE_CODE_OAUTH_TOKEN";

#[derive(Clone, Debug)]
pub enum Remedy {
    /// Write `reference` in the secret's place.
    Replace { variable: String, reference: String, advice: &'static str },
    /// Cut the `:-default` at this span from a reference.
    DropDefault { variable: String, span: Span },
    /// Remove the pair, and name the variable under `key`.
    Forward { variable: String, key: &'static str },
    /// The client has no safe form.
    Manual(String),
}

impl Remedy {
    pub fn variable(&self) -> Option<&str> {
        match self {
            Self::Replace { variable, .. } | Self::DropDefault { variable, .. } | Self::Forward { variable, .. } => {
                Some(variable)
            }
            Self::Manual(_) => None,
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Replace { variable, reference, advice: "" } => {
                write!(f, "write `{reference}` here and set {variable}")
            }
            Self::Replace { reference, advice, .. } => {
                write!(f, "write `{reference}` here and {advice}")
            }
            Self::DropDefault { variable, .. } => {
                write!(f, "remove the default and set {variable}")
            }
            Self::Forward { variable, key } => {
                write!(f, "name {variable} in `{key}` instead and set it")
            }
            Self::Manual(advice) => f.write_str(advice),
        }
    }
}

/// One remedy for each of the file's secrets, in their order.
pub fn remedies(file: &File) -> Vec<Remedy> {
    let Some(config) = &file.config else {
        let advice = match file.kind {
            FileKind::Har => "remove the recording from the repository, or strip its credentials",
            _ => "remove it from the file",
        };
        return vec![Remedy::Manual(advice.to_owned()); file.secrets.len()];
    };
    let (mut names, mut remedies) = (Names::default(), Vec::new());
    for secrets in file.secrets.chunk_by(|a, b| a.holder.span() == b.holder.span()) {
        let references = references::find(&secrets[0].holder);
        remedies.extend(secrets.iter().map(|secret| remedy(secret, &references, config.client, &mut names)));
    }
    remedies
}

/// `references` are those of the string that holds the secret.
fn remedy<'a>(secret: &'a Secret, references: &[Reference], client: &'static Client, names: &mut Names<'a>) -> Remedy {
    let manual = |advice: &str| Remedy::Manual(advice.to_owned());
    let everywhere = client.expands.contains(&ValuePosition::Field);
    match secret.site {
        ValuePosition::Comment => return manual("delete the comment"),
        ValuePosition::Command if secret.server.is_none() => {
            return manual("delete this rule or command, or have it read the value from the environment");
        }
        ValuePosition::Env if secret.server.is_none() && !everywhere => {
            return manual("delete this entry and set the variable in your shell; nothing is expanded here");
        }
        _ if secret.server.is_none() && !everywhere => {
            return manual("delete it, and supply it from the environment or at a prompt");
        }
        _ => {}
    }
    let span_of = |reference: &Reference| secret.holder.span_of(reference.range.clone());
    let next = references.partition_point(|reference| span_of(reference).end() <= secret.value.span().start());
    let around = references.get(next).filter(|reference| span_of(reference).overlaps(secret.value.span()));
    if let Some(reference) = around {
        let span = secret.holder.span_of(reference.name.end..reference.range.end - 1);
        let droppable = reference.default.is_some()
            && client.references.contains(&Form::Braced)
            && client.expands.contains(&secret.site);
        let variable = secret.holder[reference.name.clone()].to_owned();
        return if droppable {
            Remedy::DropDefault { variable, span }
        } else {
            manual("remove the default from this reference")
        };
    }
    if let Some(remedy) = forwarded(secret, client, names) {
        return remedy;
    }
    let prefix = if client.is(&clients::COPILOT_AGENT) { "COPILOT_MCP_" } else { "" };
    let variable = names.unique(format!("{prefix}{}", variable_for(secret)), secret);
    match client.reference(&variable).filter(|_| client.expands.contains(&secret.site)) {
        Some(reference) => Remedy::Replace {
            variable,
            reference,
            advice: if client.is(&clients::VS_CODE) { "" } else { client.advice },
        },
        None if !client.advice.is_empty() => {
            Remedy::Manual(format!("{}; {} is not known to expand a reference here", client.advice, client.name))
        }
        None if !client.expands.is_empty() => Remedy::Manual(format!(
            "move it to `env` or a header; {} is not known to expand a reference here",
            client.name
        )),
        None => manual("refer to an environment variable in your client's own syntax"),
    }
}

/// Codex and Goose have keys that name a variable, and no references.
fn forwarded<'a>(secret: &'a Secret, client: &Client, names: &mut Names<'a>) -> Option<Remedy> {
    let name = secret.name.as_ref().filter(|name| !name.span().overlaps(secret.holder.span()))?;
    let is_codex = client.is(&clients::CODEX);
    let bearer = name.eq_ignore_ascii_case("authorization") && secret.holder.starts_with("Bearer ");
    let key = match secret.site {
        ValuePosition::Env if is_codex || client.is(&clients::GOOSE) => {
            let key = if is_codex { "env_vars" } else { "env_keys" };
            // The name cannot change on its way to the server, so two values cannot share it.
            return Some(match names.unique(name.to_string(), secret) {
                variable if variable == name.as_str() => Remedy::Forward { variable, key },
                _ => {
                    Remedy::Manual(format!("set it in a wrapper script, since another server needs a different {name}"))
                }
            });
        }
        ValuePosition::Header if is_codex && !bearer => "env_http_headers",
        ValuePosition::Header if is_codex => "bearer_token_env_var",
        ValuePosition::Field if is_codex && name.as_str() == "bearer_token" => "bearer_token_env_var",
        _ => return None,
    };
    Some(Remedy::Forward { variable: names.unique(variable_for(secret), secret), key })
}

fn shouted(name: &str) -> String {
    let ascii = name.split(|character: char| !character.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    ascii.collect::<Vec<_>>().join("_").to_uppercase()
}

/// An `env` key keeps its name if that says whose it is. Other names are coined, so that none is reserved or shared.
fn variable_for(secret: &Secret) -> String {
    let name = secret.name.as_deref().unwrap_or_default();
    let specific = words::split(name).iter().any(|word| !listed(GENERIC_WORDS, word));
    if secret.site == ValuePosition::Env
        && secret.value.len() == secret.holder.trim().len()
        && specific
        && shouted(name) == name
        && name != RESERVED
    {
        return name.to_owned();
    }
    // A name that is itself a secret must not be respelled, which would get it past the masking.
    let printable = |server: &&str| Masker::default().hidden_in(server).is_empty();
    let owner = shouted(secret.server.as_deref().filter(printable).unwrap_or_default());
    let owner = if owner.starts_with(char::is_alphabetic) { owner } else { format!("MCP_{owner}") };
    let what = match secret.evidence {
        Evidence::UserInfo | Evidence::LocalDefault => "PASSWORD",
        _ if name.to_lowercase().contains("pass") => "PASSWORD",
        _ => "TOKEN",
    };
    format!("{}_MCP_{what}", owner.trim_end_matches('_').trim_end_matches("_MCP")).replace("MCP_MCP", "MCP")
}

/// Gives different secrets different variables.
#[derive(Default)]
struct Names<'a> {
    given: HashMap<(String, &'a str), String>,
    uses: HashMap<String, usize>,
}

impl<'a> Names<'a> {
    fn unique(&mut self, wanted: String, secret: &'a Secret) -> String {
        let name = self.given.entry((wanted.clone(), secret.value.as_str())).or_insert_with(|| {
            let uses = self.uses.entry(wanted.clone()).or_default();
            *uses += 1;
            if *uses == 1 { wanted } else { format!("{wanted}_{uses}") }
        });
        name.clone()
    }
}
