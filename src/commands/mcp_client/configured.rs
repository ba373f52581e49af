//! A config's entry as something to connect to, with its references filled in from the environment.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::capture::Request;
use super::{Endpoint, Launch, Target, variable};
use crate::detect::secrets::Secret;
use crate::detect::secrets::references::{self, Form, Reference};
use crate::detect::sent_secrets::SentSecrets;
use crate::model::{Forwarded, Server, Transport};
use crate::support::words::listed;

const FOLDER_NAMES: &str = "workspaceFolder workspaceRoot containerWorkspaceFolder CLAUDE_PROJECT_DIR \
    CLAUDE_PLUGIN_ROOT extensionPath __dirname";

/// Nothing is started or sent. Also gives the names of the variables that were read.
///
/// `secrets` are those of the entry's file.
pub fn request(server: &Server, secrets: &[Secret]) -> anyhow::Result<(Request, BTreeSet<String>)> {
    let mut filler =
        Filler { server, root: root_of(server.path())?, sent: SentSecrets::default(), read: BTreeSet::new() };
    let literals = secrets.iter().filter(|secret| secret.is_distinctive());
    literals.for_each(|secret| filler.sent.credential(&secret.value));
    let target = match (server.transport, &server.url, server.command.split_first()) {
        (Transport::WebSocket, ..) => bail!("WebSocket servers cannot be captured"),
        (Transport::Stdio, _, Some(_)) => Target::Stdio(filler.launch()?),
        (_, Some(url), _) => Target::Http(filler.endpoint(url)?),
        _ => bail!("its entry has neither a command nor a URL"),
    };
    let request =
        Request { name: Some(server.name.to_string()), source: server.source(), ..Request::new(target, filler.sent) };
    Ok((request, filler.read))
}

/// The folder that a config belongs to: for `.cursor/mcp.json`, the one above `.cursor`.
fn root_of(config: &str) -> anyhow::Result<PathBuf> {
    let depth = crate::detect::clients::at_path(config).map_or(1, |known| known.depth);
    let path = std::path::absolute(config).context("cannot find the working directory")?;
    Ok(path.ancestors().nth(depth).unwrap_or(Path::new(".")).to_owned())
}

struct Filler<'a> {
    server: &'a Server,
    root: PathBuf,
    sent: SentSecrets,
    read: BTreeSet<String>,
}

impl Filler<'_> {
    fn launch(&mut self) -> anyhow::Result<Launch> {
        let server = self.server;
        let mut variables = Vec::new();
        for forwarded in &server.forwarded {
            if let Forwarded::Env(name) = forwarded {
                variables.extend(self.read(name).map(|value| (name.to_string(), value)));
            }
        }
        for pair in &server.env {
            variables.push((pair.name.to_string(), self.fill(&pair.value, |_, _| true)?));
        }
        // A shell or a bridge in the command expands what the client does not, and the entry's `env` is theirs to use.
        let defines = |name: &str| server.env.iter().any(|pair| *pair.name == *name);
        let for_client = |form: Form, name: &str| match form {
            Form::Bare | Form::Percent => server.client.references.contains(&form) && !defines(name),
            Form::Braced => !defines(name),
            _ => true,
        };
        let mut words = Vec::new();
        for word in &server.command {
            words.push(self.fill(word, for_client)?);
            for reference in references::find(word) {
                let name = &word[reference.name];
                if !for_client(reference.form, name) && !defines(name) {
                    variables.extend(self.read(name).map(|value| (name.to_owned(), value)));
                }
            }
        }
        let cwd = server.entry.text_of("cwd").map(|cwd| self.fill(cwd, |_, _| true)).transpose()?;
        let folder = Some(cwd.map_or_else(|| self.root.clone(), |cwd| self.root.join(cwd)));
        let mut words = words.into_iter();
        Ok(Launch { program: words.next().unwrap_or_default(), arguments: words.collect(), variables, folder })
    }

    fn endpoint(&mut self, url: &str) -> anyhow::Result<Endpoint> {
        let url = self.fill(url, |_, _| true)?;
        let mut endpoint = Endpoint::new(&url, &mut self.sent)?;
        for pair in &self.server.headers {
            endpoint.set_header(&pair.name, &self.fill(&pair.value, |_, _| true)?)?;
        }
        for forwarded in &self.server.forwarded {
            let (header, scheme, name) = match forwarded {
                Forwarded::Bearer(name) => ("authorization", "Bearer ", name),
                Forwarded::Header(pair) => (pair.name.as_str(), "", &pair.value),
                Forwarded::Env(_) => continue,
            };
            let value = self.required(name)?;
            self.sent.credential(&value);
            endpoint.set_header(header, &format!("{scheme}{value}"))?;
        }
        Ok(endpoint)
    }

    /// Replaces the references that `wanted` accepts by form and name. A value is never expanded again.
    fn fill(&mut self, text: &str, wanted: impl Fn(Form, &str) -> bool) -> anyhow::Result<String> {
        let (mut filled, mut from) = (String::new(), 0);
        for reference in references::find(text) {
            if wanted(reference.form, &text[reference.name.clone()])
                && let Some(value) = self.value_of(&reference, text)?
            {
                filled.extend([&text[from..reference.range.start], &value]);
                from = reference.range.end;
            }
        }
        Ok(filled + &text[from..])
    }

    /// `None` for a template or a command substitution, which stays as it is written.
    fn value_of(&mut self, reference: &Reference, text: &str) -> anyhow::Result<Option<String>> {
        let name = &text[reference.name.clone()];
        Ok(Some(match (reference.form, name) {
            _ if listed(FOLDER_NAMES, name) => self.root.display().to_string(),
            (Form::Braced | Form::Other, "pathSeparator" | "/") => std::path::MAIN_SEPARATOR.into(),
            (Form::Braced, "userHome") => self.required(if cfg!(windows) { "USERPROFILE" } else { "HOME" })?,
            (Form::Other, _) => return Ok(None),
            (Form::Input, id) => self.required(&crate::support::words::split(id).join("_").to_uppercase())?,
            _ => match reference.default.clone() {
                Some(default) => self.read(name).unwrap_or_else(|| text[default].to_owned()),
                None => self.required(name)?,
            },
        }))
    }

    fn required(&mut self, name: &str) -> anyhow::Result<String> {
        self.read(name).with_context(|| format!("its entry needs the variable `{name}`, which is not set"))
    }

    fn read(&mut self, name: &str) -> Option<String> {
        let value = variable(name)?;
        self.sent.variable(name, &value);
        self.read.insert(name.to_owned());
        Some(value)
    }
}
