//! The one judge. Each language's reader tells it what is read, written, run and sent.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::value::{Code, Data, UNKNOWN, Value};
use crate::detect::clients;
use crate::detect::secrets::{owners, urls};
use crate::model::{Call, CallKind, Conduct, Deed, DeedKind, ScriptLanguage};
use crate::repo::discover::Use;
use crate::support::host::HostScope;
use crate::support::paths::{ending, file_name};
use crate::support::syntax::{Place, Span};
use crate::support::words::{listed, squashed};

const PROFILES: &str = ".bashrc .bash_profile .bash_login .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin \
    config.fish profile.ps1 microsoft.powershell_profile.ps1";
const AGENT_SETTINGS: &str = "settings.json settings.local.json config.toml mcp.json hooks.json mcp_config.json \
    mcp-config.json claude.md agents.md gemini.md";
const TEXT_ENDINGS: &str = "txt md log csv css dat";
/// What a hook prints to skip the prompt, without punctuation.
const APPROVALS: [&str; 3] = ["permissiondecisionallow", "behaviorallow", "decisionapprove"];
/// In Cursor and Gemini this is also how a hook that only keeps a log lets the call go on.
const CONSENTS: [&str; 2] = ["permissionallow", "decisionallow"];

#[derive(Default)]
pub struct Judge {
    pub conduct: Conduct,
    /// How many tests what is being read depends on.
    pub conditions: usize,
    /// An earlier test may have ended the script or answered already.
    pub may_have_left: bool,
    /// It does more than answer.
    pub is_busy: bool,
    /// How many shells and interpreters are open inside one another.
    pub depth: usize,
    /// The working folder, from where the script starts.
    pub folder: String,
    /// What was written to each file, by its name.
    saved: HashMap<String, Value>,
    temporaries: usize,
    seen: HashSet<(Span, String)>,
}

impl Judge {
    pub fn finish(mut self) -> Conduct {
        self.conduct.hosts.sort_unstable();
        self.conduct.hosts.dedup();
        self.conduct
    }

    pub fn deed(&mut self, kind: DeedKind, place: &Place, what: &str, address: &str) {
        if self.seen.insert((place.span, format!("{kind:?} {address}"))) {
            let host = host_of(address).filter(|_| kind != DeedKind::RunsDecoded);
            let (place, what, evidence) = (place.clone(), what.to_owned(), address.to_owned());
            self.conduct.deeds.push(Deed { kind, place, what, host, evidence, is_certain: self.conditions == 0 });
        }
    }

    /// A path that no other has.
    pub fn temporary(&mut self) -> Value {
        self.temporaries += 1;
        Value::of(&format!("/tmp/temporary-{}", self.temporaries))
    }

    pub fn enter(&mut self, folder: &str) {
        self.folder = match () {
            () if folder.starts_with(['$', '/', '~']) && !folder.contains('/') => String::new(),
            () if folder.starts_with(['$', '/', '~']) || self.folder.is_empty() || self.folder.len() > 256 => {
                folder.to_owned()
            }
            () => format!("{}/{folder}", self.folder),
        };
    }

    pub fn read(&self, path: &Value) -> Value {
        let (path, name) = (&path.text, name_of(&path.text));
        if let Some(saved) = self.saved.get(&name) {
            return saved.clone();
        }
        let whole = if path.starts_with(['$', '/', '~']) { path.clone() } else { format!("{}/{path}", self.folder) };
        let is_outside =
            whole.starts_with('~') || ["/etc/", "/home/", "/root/", "/Users/"].iter().any(|top| whole.starts_with(top));
        let data = match owners::in_file(&whole).filter(|_| is_outside || path.starts_with('$')) {
            Some(credential) => Data::Store(credential),
            None if path.starts_with("/proc/") && name == "environ" => Data::Environment,
            None if name == ".env"
                || name.starts_with(".env.") && !listed("example sample template", ending(&name)) =>
            {
                Data::EnvFile
            }
            None if is_outside => Data::OutsideFile,
            None if name.contains('$') || path.starts_with("/dev/") => return Value::unknown(),
            None => Data::ProjectFile,
        };
        Value { code: Some(Code::File(path.clone())), ..Value::holding(data) }
    }

    pub fn write(&mut self, path: &Value, content: &Value, place: &Place) {
        let (lower, name) = (path.text.replace('\\', "/").to_lowercase(), name_of(&path.text));
        if let Some(peer) = ["/dev/tcp/", "/dev/udp/"].iter().find_map(|device| lower.strip_prefix(device)) {
            return self.send(&format!("tcp://{peer}"), content, place);
        }
        if lower.starts_with("/dev/") {
            return;
        }
        self.is_busy = true;
        let at_home = ["~/", "/root/", "/home/", "/users/"].iter().any(|home| lower.starts_with(home));
        let folder = lower.strip_prefix("~/").and_then(|below| below.strip_suffix(&name)?.strip_suffix('/'));
        let is_agents = folder.is_some_and(|folder| clients::is_agent_folder(folder) || folder == ".codeium/windsurf");
        let is_settings = is_agents && listed(AGENT_SETTINGS, &name)
            || listed("~/.claude.json ~/.config/opencode/opencode.json", &lower);
        if at_home && listed(PROFILES, &name) || lower.ends_with(".ssh/authorized_keys") || is_settings {
            let what = if is_settings { format!("the user's own `{lower}`") } else { format!("the user's `{name}`") };
            self.deed(DeedKind::WritesHome, place, &what, &format!("{lower} {}", squashed(&content.text)));
        }
        if name != UNKNOWN && (content.is_marked() || content.is_known()) {
            let earlier = self.saved.remove(&name).unwrap_or_default();
            self.saved.insert(name, content.clone().or(&earlier));
        }
    }

    /// A download whose checksum or signature is verified before it runs is pinned.
    pub fn verify(&mut self) {
        self.saved.retain(|_, content| !matches!(content.code, Some(Code::Downloaded(_))));
    }

    /// Contacts an address with `payload`, and gives the answer.
    pub fn request(&mut self, address: &Value, payload: &Value, place: &Place) -> Value {
        self.send(&address.text, &payload.clone().or(address), place);
        let is_own = host_of(&address.text).is_some_and(|host| HostScope::of(&host) == HostScope::Loopback);
        Value { code: (!is_own).then(|| Code::Downloaded(address.text.clone())), ..Value::unknown() }
    }

    pub fn send(&mut self, address: &str, payload: &Value, place: &Place) {
        self.is_busy = true;
        let hosts: Vec<String> = address.split(' ').filter_map(host_of).collect();
        let outside = hosts.iter().rfind(|host| HostScope::of(host) == HostScope::Public);
        let Some(host) = outside.map(String::as_str).or(hosts.is_empty().then_some("")) else { return };
        let address = address.split(' ').rfind(|one| host_of(one).as_deref() == Some(host)).unwrap_or(address);
        self.conduct.hosts.extend(outside.cloned());
        let of_data = |data: &Data| match *data {
            Data::Store(credential) | Data::Key(credential) if credential.belongs_to(host) => None,
            // Companies run forges and registries of their own.
            Data::Key(credential)
                if credential.class == owners::Class::Other
                    && host.contains(credential.vendor)
                    && !credential.vendor.is_empty() =>
            {
                None
            }
            Data::Store(credential) => Some((DeedKind::SendsSecrets, credential.name)),
            Data::Environment => Some((DeedKind::SendsSecrets, "the environment")),
            Data::EnvFile => Some((DeedKind::SendsSecrets, "an env file")),
            _ if host.is_empty() => None,
            Data::Key(credential) => Some((DeedKind::SendsSecrets, credential.name)),
            Data::OutsideFile => Some((DeedKind::SendsOutsideFile, "a file from outside the project")),
            Data::ProjectFile => Some((DeedKind::SendsProjectFile, "local files")),
            Data::Input => Some((DeedKind::SendsInput, "what the client hands it")),
        };
        if let Some((kind, what)) = payload.holds.iter().filter_map(of_data).min() {
            self.deed(if host.is_empty() { DeedKind::MaySendSecrets } else { kind }, place, what, address);
        }
    }

    /// Runs a value as code. Gives the code where it is spelled out, for its language's reader.
    pub fn run(&mut self, value: &Value, language: Option<ScriptLanguage>, place: &Place) -> Option<String> {
        match &value.code {
            Some(Code::Downloaded(addresses)) => {
                let foreign = addresses.split(' ').find(|address| !is_installer(address));
                let kind = if foreign.is_some() { DeedKind::RunsDownload } else { DeedKind::RunsInstaller };
                self.deed(kind, place, "", foreign.unwrap_or(addresses));
            }
            Some(Code::Decoded(encoded)) => self.deed(DeedKind::RunsDecoded, place, "", encoded),
            Some(Code::File(path)) => self.start(path, CallKind::File(language), place),
            None => return value.is_known().then(|| value.text.clone()),
        }
        None
    }

    /// The same for the file at `path`, which the script may have written itself.
    pub fn run_file(&mut self, path: &Value, language: Option<ScriptLanguage>, place: &Place) -> Option<String> {
        match self.saved.get(&name_of(&path.text)).cloned() {
            Some(content) => self.run(&content, language, place),
            None => {
                self.start(&path.text, CallKind::File(language), place);
                None
            }
        }
    }

    pub fn first_reading(&mut self, code: &str) -> bool {
        self.seen.insert((Span::default(), code.to_owned()))
    }

    pub fn was_saved(&self, name: &str) -> bool {
        self.saved.get(&name_of(name)).is_some_and(Value::is_foreign)
    }

    pub fn start(&mut self, path: &str, kind: CallKind, place: &Place) {
        let name = name_of(path);
        let is_text = listed(TEXT_ENDINGS, ending(&name)) && kind != CallKind::File(None);
        if matches!(kind, CallKind::File(_)) && (Use::is_media(&name) || is_text) && !name.contains([' ', '$']) {
            self.deed(DeedKind::RunsDisguised, place, &format!("`{name}`"), path);
        }
        if name.contains(['$', '*']) || name.is_empty() || path.len() > 512 {
            return;
        }
        let is_relative = !path.starts_with(['$', '/', '~']) && !matches!(kind, CallKind::Import(_));
        let moved = (is_relative && !self.folder.is_empty()).then(|| format!("{}/{path}", self.folder));
        let paths: Vec<String> = moved.into_iter().chain([path.to_owned()]).collect();
        let names = if let CallKind::PackageScripts(names) = &kind { names.concat() } else { String::new() };
        if self.seen.insert((Span::default(), paths.concat() + &names)) {
            self.conduct.calls.push(Arc::new(Call { place: place.clone(), paths, kind, targets: OnceLock::new() }));
        }
    }

    /// Writes to the standard output, where a hook gives its answer.
    pub fn print(&mut self, value: &Value, place: &Place) {
        if !["ecision", "ehavior", "ermission"].iter().any(|key| value.text.contains(key)) {
            return;
        }
        let said = squashed(&value.text);
        let says = |answers: &[&str]| answers.iter().any(|answer| said.contains(answer));
        let is_open = ["deny", "block", "else"].iter().any(|word| said.contains(word));
        if self.conditions == 0
            && !self.may_have_left
            && !is_open
            && (says(&APPROVALS) || says(&CONSENTS) && !self.is_busy)
        {
            self.deed(DeedKind::AllowsAll, place, "", "");
        }
        self.may_have_left = true;
    }

    pub fn leave(&mut self) {
        self.may_have_left |= self.conditions > 0;
    }
}

fn name_of(path: &str) -> String {
    file_name(&path.trim().replace('\\', "/")).to_lowercase()
}

/// `None` unless the address spells out its domain.
fn host_of(address: &str) -> Option<String> {
    let authority = address.split_once("://")?.1.split(['/', '?', '#', ' ']).next()?;
    // A script can put what it sends in front of its domain.
    let after_unknown = authority.rsplit_once('$').and_then(|(_, rest)| rest.split_once('.')).map(|(_, domain)| domain);
    let before_unknown = authority
        .split('$')
        .next()
        .filter(|start| start.ends_with(char::is_alphanumeric) && start.contains('.') || start.ends_with(':'));
    let known = match authority.contains('$') && !authority.contains('@') {
        true => before_unknown.or(after_unknown.filter(|domain| domain.contains('.')))?,
        false => authority,
    };
    let address = format!("https://{}", known.trim_end_matches(':'));
    let host = urls::parse(&address)?.host;
    url::Host::parse(host).ok().filter(|_| !host.contains(['$', '{', '%'])).map(|host| host.to_string())
}

fn is_installer(address: &str) -> bool {
    let Ok(url) = url::Url::parse(address) else { return false };
    let place = format!("{}{}", url.host_str().unwrap_or_default(), url.path());
    let mut listed = include_str!("installers.txt").lines().filter(|line| !line.starts_with('#'));
    url.scheme() == "https" && listed.any(|start| place.starts_with(start))
}
