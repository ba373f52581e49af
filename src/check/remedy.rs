//! What to do about each secret. A finding's help line and `mcplatch fix` both come from here.

mod names;

use std::fmt;

use self::names::Names;
use crate::detect::clients::{self, Client};
use crate::detect::secrets::references::{self, Form, Reference};
use crate::detect::secrets::{Evidence, Secret, ValuePosition};
use crate::model::{File, FileKind};
use crate::support::order::Order;
use crate::support::syntax::{self, Span};

#[derive(Clone, Debug)]
pub enum Remedy {
    /// Write `reference` in the secret's place.
    Replace { variable: String, reference: String, next_step: &'static str },
    /// Write `variable` in place of the `NAME:-default` at this span.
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
            Self::Replace { variable, reference, next_step: "" } => {
                write!(f, "write `{reference}` here and set {variable}")
            }
            Self::Replace { reference, next_step, .. } => {
                write!(f, "write `{reference}` here and {next_step}")
            }
            Self::DropDefault { variable, .. } => {
                write!(f, "write `${{{variable}}}` without a default and set {variable}")
            }
            Self::Forward { variable, key } => {
                write!(f, "name {variable} in `{key}` instead and set it")
            }
            Self::Manual(advice) => f.write_str(advice),
        }
    }
}

/// For each file, one remedy for each of its secrets, in their order.
///
/// No variable stands for two values, and none that one of the files reads already is given a new one.
pub fn plan(files: &[&File]) -> Vec<Vec<Remedy>> {
    let mut steps = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let client = file.config.as_ref().map_or(&clients::UNKNOWN, |config| config.client);
        for secrets in file.secrets.chunk_by(|a, b| a.holder.span() == b.holder.span()) {
            let references = file.config.as_ref().map(|_| references::find(&secrets[0].holder)).unwrap_or_default();
            steps.extend(secrets.iter().map(|secret| (index, secret, client, way(secret, &references, file))));
        }
    }
    let mut names = if steps.is_empty() { Names::default() } else { Names::around(files) };
    // The secrets that `fix` rewrites choose first, and of those the ones that are bound to a name.
    let mut steps: Vec<_> = steps.into_iter().enumerate().collect();
    steps.order_by_key(|(_, (_, secret, _, way))| {
        let is_minor = matches!(secret.evidence, Evidence::KeyLike | Evidence::LocalDefault);
        (is_minor, !matches!(way, Way::ForwardEnv { .. }), !matches!(way, Way::DropDefault { .. }))
    });
    let with_variable = |(order, (file, secret, client, way))| (order, file, remedy(way, secret, client, &mut names));
    let mut remedies: Vec<(usize, usize, Remedy)> = steps.into_iter().map(with_variable).collect();
    remedies.order_by_key(|(order, ..)| *order);
    let mut plan = vec![Vec::new(); files.len()];
    remedies.into_iter().for_each(|(_, file, remedy)| plan[file].push(remedy));
    plan
}

/// A remedy whose variable is still to be chosen.
enum Way<'a> {
    Replace,
    DropDefault {
        name: &'a str,
        span: Span,
    },
    /// The variable reaches the server under its own name, so it can have no other.
    ForwardEnv {
        name: &'a str,
        key: &'static str,
    },
    /// `value` is what the variable will hold.
    Forward {
        value: &'a str,
        key: &'static str,
    },
    Manual(String),
}

/// `references` are those of the string that holds the secret.
fn way<'a>(secret: &'a Secret, references: &[Reference], file: &File) -> Way<'a> {
    let manual = |advice: &str| Way::Manual(advice.to_owned());
    let client = match (&file.config, file.kind) {
        (Some(config), _) => config.client,
        (None, FileKind::Har) => return manual("remove the recording from the repository, or strip its credentials"),
        (None, _) => return manual("remove it from the file"),
    };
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
    let expands = client.expands.contains(&secret.site);
    let span_of = |reference: &Reference| secret.holder.span_of(reference.range.clone());
    let next = references.partition_point(|reference| span_of(reference).end() <= secret.value.span().start());
    let around = references.get(next).filter(|reference| span_of(reference).overlaps(secret.value.span()));
    if let Some(reference) = around {
        if reference.default.is_none() || !client.references.contains(&Form::Braced) || !expands {
            return manual("remove the default from this reference");
        }
        let span = secret.holder.span_of(reference.name.start..reference.range.end - 1);
        return Way::DropDefault { name: &secret.holder.as_str()[reference.name.clone()], span };
    }
    // Goose's plugins are JSON in another client's shape, which has no key that names a variable.
    if client.is(&clients::GOOSE) && syntax::looks_like_json(&file.document.text) {
        return manual("start the server through a secret manager, such as `op run --`");
    }
    // Roo checks that a URL is one before it expands anything.
    if client.is(&clients::ROO) && secret.site == ValuePosition::Url && secret.holder.trim().starts_with(&*secret.value)
    {
        return manual("write the address's scheme and host out, and refer to a variable for the rest");
    }
    forwarded(secret, client).unwrap_or_else(|| if expands { Way::Replace } else { Way::Manual(elsewhere(client)) })
}

/// What to do with a secret in a place where its client expands nothing.
fn elsewhere(client: &Client) -> String {
    let places = [(ValuePosition::Env, "`env`"), (ValuePosition::Header, "a header")];
    let places: Vec<&str> =
        places.iter().filter(|(position, _)| client.expands.contains(position)).map(|(_, name)| *name).collect();
    let advice = match client.advice {
        "" if places.is_empty() => return "refer to an environment variable in your client's own syntax".to_owned(),
        "" => &format!("move it to {}", places.join(" or ")),
        advice => advice,
    };
    format!("{advice}; {} is not known to expand a reference here", client.name)
}

/// Codex and Goose have keys that name a variable, and no references.
fn forwarded<'a>(secret: &'a Secret, client: &Client) -> Option<Way<'a>> {
    let name = secret.name.as_ref().filter(|name| !name.span().overlaps(secret.holder.span()))?.as_str();
    let (is_codex, whole) = (client.is(&clients::CODEX), secret.holder.as_str());
    let bearer = whole.strip_prefix("Bearer ").filter(|_| name.eq_ignore_ascii_case("authorization"));
    Some(match secret.site {
        ValuePosition::Env if is_codex => Way::ForwardEnv { name, key: "env_vars" },
        ValuePosition::Env if client.is(&clients::GOOSE) => Way::ForwardEnv { name, key: "env_keys" },
        ValuePosition::Header if is_codex => match bearer {
            Some(value) => Way::Forward { value, key: "bearer_token_env_var" },
            None => Way::Forward { value: whole, key: "env_http_headers" },
        },
        ValuePosition::Field if is_codex && name == "bearer_token" => {
            Way::Forward { value: whole, key: "bearer_token_env_var" }
        }
        _ => return None,
    })
}

fn remedy<'a>(way: Way<'a>, secret: &'a Secret, client: &'static Client, names: &mut Names<'a>) -> Remedy {
    let value = secret.value.as_str();
    match way {
        Way::Manual(advice) => Remedy::Manual(advice),
        Way::ForwardEnv { name, key } if names.claim(name, &secret.holder) => {
            Remedy::Forward { variable: name.to_owned(), key }
        }
        Way::ForwardEnv { name, key } => Remedy::Manual(format!(
            "name {name} in `{key}` if its other use in this project needs the same value, \
            or else set it in a wrapper script"
        )),
        Way::Forward { value, key } => Remedy::Forward { variable: variable_for(secret, value, client, names), key },
        Way::DropDefault { name, span } if !(client.withholds)(name, secret.site) && names.claim_own(name, value) => {
            Remedy::DropDefault { variable: name.to_owned(), span }
        }
        Way::DropDefault { span, .. } => {
            Remedy::DropDefault { variable: variable_for(secret, value, client, names), span }
        }
        Way::Replace => {
            let variable = variable_for(secret, value, client, names);
            let reference = client.reference(&variable).unwrap_or_default();
            Remedy::Replace { variable, reference, next_step: client.next_step }
        }
    }
}

/// An `env` key keeps its name where that is free and works. Other names are coined.
fn variable_for<'a>(secret: &Secret, value: &'a str, client: &Client, names: &mut Names<'a>) -> String {
    let prefix = if client.is(&clients::COPILOT_AGENT) { "COPILOT_MCP_" } else { "" };
    let works = |variable: &str| !(client.withholds)(variable, secret.site);
    let own = names::env_key(secret).map(|key| format!("{prefix}{}", key.trim_start_matches(prefix)));
    own.filter(|own| works(own) && names.claim(own, value)).unwrap_or_else(|| {
        let stem = format!("{prefix}{}", names::after_server(secret));
        names.coin(if works(&stem) { stem } else { format!("MCP_{}", stem.replace("_MCP_", "_")) }, value)
    })
}
