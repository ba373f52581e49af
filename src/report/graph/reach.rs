//! What an entry or a setting hands over. Of arguments and variables only names and folders are kept, never values.

use super::Kind;
use crate::detect::command::grants::{self, Grant};
use crate::detect::command::paths::Breadth;
use crate::detect::command::{Launch, Pin, Program};
use crate::detect::secrets::MASK;
use crate::detect::secrets::references::{self, Form};
use crate::detect::secrets::{self, Secret, ValuePosition, names_credential, urls};
use crate::model::{Consequence, Forwarded, Plugin, Project, Script, Server, Setting, Trigger};
use crate::support::host;
use crate::support::order::Order;
use crate::support::syntax::Pair;
use crate::support::syntax::{Place, Text};

const BY_REFERENCE: &str = "kept outside the file";

/// Its text is raw.
pub struct Capability {
    pub kind: Kind,
    pub label: String,
    pub detail: String,
    /// A finding at one of these places is about it.
    pub evidence: Vec<Place>,
}

impl Capability {
    fn new(kind: Kind, label: impl Into<String>, detail: impl Into<String>, evidence: Place) -> Self {
        Self { kind, label: label.into(), detail: detail.into(), evidence: vec![evidence] }
    }
}

/// `literals` are the credentials that are written in this entry.
pub fn of_server(server: &Server, literals: &[&Secret], project: &Project) -> Vec<Capability> {
    let mut found = commands(&server.launch, None);
    found.extend(server.headers_helper.iter().flat_map(|helper| commands(&helper.launch, Some("prints its headers"))));
    found.extend(project.scripts_of(server).into_iter().flat_map(|script| of_script(script, "a script of the server")));
    for program in &server.launch.programs {
        let mounts = program.container.iter().flat_map(|container| &container.mounts);
        found.extend(mounts.map(|path| Capability::new(Kind::Folder, path.as_str(), "mounted", path.place())));
        found.extend(program.arguments.iter().flat_map(|argument| referenced(None, argument)));
    }
    found.extend(grants::of(&server.launch, server.variables()).iter().filter_map(folder));
    found.extend(server.endpoints().map(|url| address(url, None)));
    found.extend(server.url.iter().flat_map(|url| referenced(None, url)));
    for Pair { name, value } in server.variables().filter(|pair| is_address(&pair.value)) {
        found.push(Capability::new(Kind::Host, name.as_str(), "the address in this variable", value.place()));
    }
    found.extend(literals.iter().map(|secret| literal(secret)));
    found.extend(server.variables().chain(&server.headers).flat_map(|pair| referenced(Some(&pair.name), &pair.value)));
    found.extend(server.forwarded.iter().filter_map(forwarded));
    let env_file =
        |path: &Text| Capability::new(Kind::Secret, path.as_str(), "every variable in this file", path.place());
    found.extend(server.env_file.iter().map(env_file));
    found
}

/// What the client itself runs or calls because of this setting.
pub fn of_setting(setting: &Setting) -> Vec<Capability> {
    let unasked =
        |label: &str| vec![Capability::new(Kind::Command, label, "runs without a prompt", setting.place.clone())];
    let mut found = match &setting.consequence {
        Consequence::ApprovesShell | Consequence::PromptsOff { applies: true } => unasked("any command"),
        Consequence::ApprovesInterpreter(program) => unasked(program),
        Consequence::Calls(url) => vec![address(url, Some("a hook posts events to it"))],
        Consequence::Redirects { .. } => {
            vec![Capability::new(Kind::Host, &setting.key, "model traffic goes to this address", setting.place.clone())]
        }
        _ => Vec::new(),
    };
    found.iter_mut().for_each(|reach| reach.evidence.push(setting.place.clone()));
    found
}

pub fn of_trigger(trigger: &Trigger, project: &Project) -> Vec<Capability> {
    let (role, scripts) = (format!("the {} runs it", trigger.name), trigger.conduct.reach(&project.scripts));
    let mut found = commands(&trigger.launch, Some(&role));
    let files: Vec<&str> =
        scripts.iter().map(|reached| crate::support::paths::file_name(reached.script.path())).collect();
    // A script that is run by its path is drawn as a script, below.
    let by_path: Vec<_> = found.extract_if(.., |command| files.contains(&&*command.label)).collect();
    let contacted = |host: &String| Capability::new(Kind::Host, host, "a command contacts it", trigger.place.clone());
    found.extend(trigger.conduct.hosts.iter().map(contacted));
    found.iter_mut().for_each(|reach| reach.evidence.push(trigger.place.clone()));
    found.extend(scripts.iter().flat_map(|reached| of_script(reached.script, &role)));
    for command in by_path {
        let script =
            found.iter_mut().find(|found| found.kind == Kind::Command && found.label.ends_with(&command.label));
        script
            .into_iter()
            .for_each(|script| script.evidence.extend(command.evidence.iter().chain([&trigger.place]).cloned()));
    }
    found
}

/// The script, and the hosts that it is seen to contact.
pub fn of_script(script: &Script, role: &str) -> Vec<Capability> {
    let whole = Text::of(&script.place.file).place();
    let hosts = script
        .conduct
        .hosts
        .iter()
        .map(|host| Capability::new(Kind::Host, host, "a script contacts it", whole.clone()));
    hosts.chain([Capability::new(Kind::Command, script.name().replace('`', ""), role, whole.clone())]).collect()
}

pub fn of_plugin(plugin: &Plugin) -> Capability {
    let mut found = Capability::new(
        Kind::Command,
        &plugin.name,
        format!("a {} that the client loads", plugin.kind),
        plugin.place.clone(),
    );
    found.evidence.extend(plugin.source.iter().map(|source| source.address.place()));
    found
}

pub fn literal(secret: &Secret) -> Capability {
    let label = match (&secret.name, secret.site) {
        (Some(name), site) if site != ValuePosition::Url || names_credential(name) => name.as_str(),
        _ if secret.in_url => "credential in a URL",
        _ => "unnamed credential",
    };
    Capability::new(Kind::Secret, label, "written in the file", secret.value.place())
}

fn commands(launch: &Launch, role: Option<&str>) -> Vec<Capability> {
    // One of each kind is enough to meet its finding, and keeps the work linear in a long chain.
    let mut hazards: Vec<_> = launch.hazards.iter().collect();
    hazards.order_by_key(|(hazard, _)| *hazard);
    hazards.dedup_by_key(|(hazard, _)| *hazard);
    let command = |program: &Program| {
        let (label, detail) = describe(program);
        let mut reach = Capability::new(Kind::Command, label, role.unwrap_or(detail), program.word.place());
        let flags = program.container.iter().flat_map(|container| &container.flags).chain(&program.registries);
        let parts = flags.flat_map(|flag| [&flag.name, &flag.value]);
        let parts = parts.chain(program.packages.iter().map(|package| &package.spec));
        reach.evidence.extend(parts.chain(hazards.iter().map(|(_, evidence)| evidence)).map(Text::place));
        reach
    };
    launch.programs.iter().map(command).collect()
}

fn describe(program: &Program) -> (String, &'static str) {
    // `program.name` is in lower case, in which the masker would not know a token's format.
    let spelled = program.word.trim().rsplit(['/', '\\']).next().unwrap_or_default();
    let name = if program.name == MASK { MASK } else { spelled };
    let Some(package) = program.packages.first() else { return (name.to_owned(), "a local program") };
    let detail = match (&package.pin, program.container.is_some()) {
        (Pin::Exact, true) => "a container, pinned",
        (_, true) => "a container, not pinned",
        (Pin::Exact, false) => "a package, pinned",
        (Pin::Unknown, false) => "a package, pinning unknown",
        (_, false) => "a package, not pinned",
    };
    (format!("{name} {package}"), detail)
}

fn folder(Grant { path, breadth, announced, .. }: &Grant) -> Option<Capability> {
    let detail = match breadth {
        Breadth::Narrow if !announced || is_file(path) || could_be_key(path) => return None,
        Breadth::Narrow => "handed to the server",
        broad => broad.phrase(),
    };
    Some(Capability::new(Kind::Folder, path.as_str(), detail, path.place()))
}

fn is_file(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    name.rsplit_once('.').is_some_and(|(stem, ending)| !stem.is_empty() && ending.starts_with(char::is_alphabetic))
}

/// One base64 key in 64 starts with a slash.
fn could_be_key(path: &str) -> bool {
    let encoded = path.chars().all(|character| character.is_ascii_alphanumeric() || "+/".contains(character));
    let mixed = path.contains(char::is_uppercase) && path.contains(char::is_numeric);
    encoded && mixed && path.split('/').any(|part| part.len() >= 16)
}

fn is_address(value: &str) -> bool {
    let network = |url: urls::Url| !url.host.is_empty() && !url.scheme.eq_ignore_ascii_case("file");
    !references::is_reference(value) && urls::parse(value).is_some_and(network)
}

/// Only the scheme, host and port.
fn address(url: &Text, role: Option<&str>) -> Capability {
    let blanked = references::blanked(url);
    let Some(parts) = urls::parse(&blanked).filter(|parts| !references::is_reference(parts.authority)) else {
        let label = variables(url).next().unwrap_or("unknown address");
        return Capability::new(Kind::Host, label, "the address is not in the file", url.place());
    };
    let distance = match host::HostScope::of(parts.host) {
        host::HostScope::Loopback => "this machine",
        host::HostScope::Local => "the local network",
        host::HostScope::Public => "the internet",
    };
    Capability::new(
        Kind::Host,
        format!("{}://{}", parts.scheme, parts.authority),
        role.unwrap_or(distance),
        url.place(),
    )
}

/// The names that a text refers to. A `$word` in lower case may be a part of a password.
fn variables(text: &str) -> impl Iterator<Item = &str> {
    references::find(text).into_iter().filter_map(|reference| {
        let name = text.get(reference.name)?;
        match reference.form {
            Form::Other => None,
            Form::Bare | Form::Percent if name.contains(char::is_lowercase) => None,
            _ => Some(name),
        }
    })
}

/// The credentials that a value takes from elsewhere.
fn referenced(key: Option<&Text>, value: &Text) -> Vec<Capability> {
    let secret = |name: &str, detail| Capability::new(Kind::Secret, name, detail, value.locate(name).place());
    let holds_credential = key.filter(|key| names_credential(key));
    let named = variables(value).filter(|name| holds_credential.is_some() || names_credential(name));
    let found: Vec<Capability> = named.map(|name| secret(name, BY_REFERENCE)).collect();
    match holds_credential.filter(|_| found.is_empty()) {
        Some(key) if references::is_reference(&references::blanked(value)) => vec![secret(key, BY_REFERENCE)],
        Some(key) if secrets::is_placeholder(value) => vec![secret(key, "a placeholder, to be filled in")],
        _ => found,
    }
}

fn forwarded(forwarded: &Forwarded) -> Option<Capability> {
    let name = match forwarded {
        Forwarded::Bearer(name) => name,
        Forwarded::Env(name) if names_credential(name) => name,
        Forwarded::Header(Pair { name, value }) if names_credential(name) || names_credential(value) => value,
        _ => return None,
    };
    // People paste the credential itself where its variable's name belongs.
    let is_name =
        name.chars().all(|character| character == '_' || character.is_ascii_uppercase() || character.is_ascii_digit());
    let label = if is_name || names_credential(name) { name } else { "unnamed credential" };
    Some(Capability::new(Kind::Secret, label, BY_REFERENCE, name.place()))
}
