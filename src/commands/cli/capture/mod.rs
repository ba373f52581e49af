//! `mcplatch capture`.

mod entries;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};

use super::Exit;
use crate::commands::mcp_client::capture::{self, DEFAULT_TIMEOUT_SECONDS, Request};
use crate::commands::mcp_client::{Endpoint, Launch, TOKEN_VARIABLE, Target, variable};
use crate::detect::secrets;
use crate::detect::sent_secrets::SentSecrets;
use crate::report::output;
use crate::support::phrases::count;
use crate::support::protocol::VERSIONS;
use crate::support::syntax::{Document, Text};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").required(true).args(["url", "server", "all_remote", "command"]))]
pub struct Args {
    /// A remote server: HTTPS, or HTTP on loopback. A bearer token is read from MCP_AUTH_TOKEN
    #[arg(long)]
    url: Option<String>,
    /// The entry of this name in the repository's config
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
    /// Every enabled remote entry in the repository's configs
    #[arg(long, conflicts_with_all = ["header_env", "env"])]
    all_remote: bool,
    /// Take entries from this config only
    #[arg(long, value_name = "FILE", conflicts_with_all = ["url", "command"])]
    from: Option<PathBuf>,
    /// Run an entry's command, or send it your variables, without asking
    #[arg(short, long)]
    yes: bool,
    /// A stdio server's command and arguments
    #[arg(last = true, value_name = "CMD")]
    command: Vec<String>,
    /// Where to write; a folder with --all-remote [default: NAME.tools.json for an entry, else standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Send a header whose value is in the environment variable of this name; repeatable
    #[arg(long, value_name = "HEADER=VARIABLE", conflicts_with = "command")]
    header_env: Vec<String>,
    /// Pass the environment variable of this name to a stdio server; repeatable
    #[arg(long, value_name = "VARIABLE", conflicts_with = "url")]
    env: Vec<String>,
    /// Speak exactly this version [default: the newest that the server knows]
    #[arg(long, value_name = "VERSION", value_parser = VERSIONS)]
    protocol_version: Option<String>,
    /// How long to wait for each reply
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT_SECONDS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut sent = SentSecrets::default();
    let target = match (&args.url, args.command.split_first()) {
        (Some(url), _) => Target::Http(Endpoint::new(url, &mut sent)?),
        (None, Some((program, arguments))) => {
            sent.credentials_in(&arguments.join(" "));
            Target::Stdio(Launch { program: program.clone(), arguments: arguments.to_vec(), ..Launch::default() })
        }
        (None, None) => return entries::run(&args),
    };
    let words: Vec<Text> = args.command.iter().map(|word| Text::of(&Document::new("-", word.as_str()))).collect();
    let source = args
        .url
        .as_deref()
        .map(secrets::urls::redacted)
        .or_else(|| crate::detect::command::Launch::of_words(&words).source());
    let mut request = Request { source, ..Request::new(target, sent) };
    args.apply(&mut request)?;
    save(&request, args.output.as_deref()).map(|()| Exit::Passed)
}

impl Args {
    /// Adds what the flags and the token variable give. Returns the names of the variables that were used.
    fn apply(&self, request: &mut Request) -> anyhow::Result<Vec<String>> {
        (request.version, request.timeout) = (self.protocol_version.clone(), Duration::from_secs(self.timeout));
        let mut used = Vec::new();
        // No error repeats a flag's text: it may be a credential, typed where its variable's name belongs.
        match &mut request.target {
            Target::Http(endpoint) => {
                ensure!(self.env.is_empty(), "--env is for a stdio server; a remote one takes --header-env");
                for (position, flag) in (1..).zip(&self.header_env) {
                    let unset = || {
                        format!("--header-env number {position} must be HEADER=VARIABLE, naming a variable that is set")
                    };
                    let (header, name) = flag.split_once('=').with_context(unset)?;
                    let value = variable(name).with_context(unset)?;
                    request.sent.credential(&value);
                    endpoint.set_header(header, &value)?;
                    used.push(name.to_owned());
                }
                // The token is for one server, not for every host that a config names.
                if !self.all_remote && endpoint.use_token(&mut request.sent)? {
                    used.push(TOKEN_VARIABLE.to_owned());
                }
            }
            Target::Stdio(launch) => {
                ensure!(self.header_env.is_empty(), "--header-env is for a remote server; a stdio one takes --env");
                for (position, name) in (1..).zip(&self.env) {
                    let unset = || format!("--env number {position} must be the name of a variable that is set");
                    let value = variable(name).with_context(unset)?;
                    request.sent.variable(name, &value);
                    launch.variables.push((name.clone(), value));
                    used.push(name.clone());
                }
            }
        }
        Ok(used)
    }
}

fn save(request: &Request, path: Option<&Path>) -> anyhow::Result<()> {
    let captured = request.run()?;
    let text = capture::to_text(&captured)?;
    output::save(path.unwrap_or(Path::new("-")), &text)?;
    let lists =
        [("tools", "tool"), ("prompts", "prompt"), ("resources", "resource"), ("resourceTemplates", "template")];
    let counts = lists.map(|(key, noun)| count(captured[key].as_array().map_or(0, Vec::len), noun)).join(", ");
    let version = captured["protocolVersion"].as_str().unwrap_or_default();
    let file = path.filter(|path| *path != Path::new("-"));
    let destination = file.map(|path| format!(" to {}", path.display())).unwrap_or_default();
    output::log(&format!("captured {counts} (protocol {version}){destination}"));
    if !secrets::known_in(&Text::of(&Document::new("-", text))).is_empty() {
        output::log("warning: the server's own definitions hold a token; scan the capture before you commit it");
    }
    Ok(())
}
