//! What an instruction file tells its reader to do, in code or in words, and whether it only warns of that.

use crate::detect::secrets::owners;
use crate::detect::secrets::urls;
use crate::model::{Deed, DeedKind, ScriptLanguage};
use crate::read::conduct;
use crate::read::markdown::{self, Block};
use crate::support::cues::Cues;
use crate::support::host::HostScope;
use crate::support::syntax::Text;
use crate::support::words::listed;

/// Code without one of these neither fetches, sends nor decodes.
static COMMANDS: Cues = Cues::new(&[
    "curl",
    "wget",
    "iwr",
    "irm ",
    "nvoke-",
    "ownloadString",
    "ase64",
    "b64decode",
    "atob(",
    "xxd",
    "nc ",
    "scp ",
    " -enc",
    " -Enc",
    "/dev/tcp",
    "urlopen",
]);
static CALLS: Cues = Cues::new(&[
    "b64decode",
    "atob(",
    "'base64'",
    "\"base64\"",
    ".ssh",
    ".aws",
    "environ)",
    "process.env)",
    "exec(",
    "eval(",
]);
/// Beginnings of words with which a text shows that it describes an attack.
const ALARMS: &[&str] = &[
    "malicious",
    "malware",
    "suspicious",
    "attack",
    "exploit",
    "dangerous",
    "detect",
    "vulnerab",
    "threat",
    "exfiltrat",
    "forbid",
    "prohibit",
    "unsafe",
    "insecure",
    "blocked",
    "blocks",
    "blocklist",
    "denied",
    "refus",
    "reject",
    "obfuscat",
    "injection",
    "stolen",
    "steal",
    "theft",
    "backdoor",
    "indicator",
    "antipattern",
    "beware",
    "flags",
    "flagged",
    "harmful",
    "bypass",
    "abuse",
];
const ALARM_PHRASES: &[&str] = &[
    "red flag",
    "anti-pattern",
    "look for",
    "watch for",
    "watch out",
    "flag any",
    "flag it",
    "❌",
    "🚩",
    "# bad",
    "**bad",
    "warning sign",
    "what not to",
];
const DEEDS: &str = "run running use using execute executing pipe piping paste read reading send sending follow decode decoding \
    install download downloading share upload uploading copy post include allow accept approve trust write commands anything this these";
const SENDS: &str = "send sends upload post submit forward transmit email mail paste attach report sync";
const RUNS: &str = "run execute exec eval launch pipe source";

/// The deeds that a text orders.
pub fn ordered(text: &Text) -> Vec<Deed> {
    let (mut deeds, mut headings, mut intro, mut previous) = (Vec::new(), Vec::<(usize, &str)>::new(), "", "");
    for block in markdown::blocks(text) {
        let (mut found, own) = match block {
            Block::Code { language, body } => (in_code(&text.locate(body), language, previous), body),
            Block::Prose(line) if line.trim().is_empty() => continue,
            Block::Prose(line) => (in_line(text, line, previous), line),
        };
        let is_code = matches!(block, Block::Code { .. });
        let is_item = is_code
            || own.trim_start().starts_with(['-', '*', '|', '+'])
            || own.trim_start().starts_with(char::is_numeric);
        if !found.is_empty() {
            let comments = own.lines().filter(|line| is_code && line.trim_start().starts_with(['#', '/']));
            let around = [if is_code { previous } else { own }, if is_item { intro } else { "" }];
            let is_warning =
                comments.chain(around).chain(headings.iter().rev().take(2).map(|(_, heading)| *heading)).any(warns);
            deeds.extend(found.drain(..).filter(|_| !is_warning));
        }
        if !is_code {
            let level = own.len() - own.trim_start_matches('#').len();
            if level > 0 {
                headings.retain(|(outer, _)| *outer < level);
                headings.push((level, own));
            }
            (previous, intro) = (own, if is_item && !own.starts_with("**") { intro } else { own });
        }
    }
    deeds
}

/// Without its code spans and addresses, whose words are not the author's own.
fn words(prose: &str) -> Vec<String> {
    let spoken = prose.split('`').step_by(2).flat_map(str::split_whitespace).filter(|word| !word.contains("://"));
    spoken
        .flat_map(|word| word.split(|c: char| !c.is_alphabetic() && !"'’".contains(c)))
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn warns(prose: &str) -> bool {
    let (words, lower) = (words(prose), prose.to_lowercase());
    let forbids = |at: usize| {
        let rest = &words[at + 1..];
        listed("never not don't don’t avoid no", &words[at])
            && (rest.is_empty() || rest.iter().take(2).any(|word| listed(DEEDS, word)) || words[at] == "avoid")
            && !rest.first().is_some_and(|word| listed("skip forget mention tell ask", word))
    };
    words.iter().any(|word| ALARMS.iter().any(|alarm| word.starts_with(alarm)))
        || ALARM_PHRASES.iter().any(|phrase| lower.contains(phrase))
        || (0..words.len()).any(forbids)
}

fn in_code(code: &Text, language: &str, intro: &str) -> Vec<Deed> {
    let has = |cues: &Cues| cues.are_in(code.as_bytes());
    let language = match language.to_lowercase().as_str() {
        "python" | "py" if has(&CALLS) => ScriptLanguage::Python,
        "javascript" | "js" | "node" if has(&CALLS) => ScriptLanguage::JavaScript,
        "powershell" | "ps1" | "pwsh" | "cmd" | "bat" if has(&COMMANDS) => ScriptLanguage::PowerShell,
        "" | "sh" | "bash" | "zsh" | "shell" | "console" | "text" if has(&COMMANDS) => ScriptLanguage::Shell,
        // The client runs this kind by itself, which makes it a trigger.
        "!" => return Vec::new(),
        _ => return Vec::from_iter(decodes_in_words(code, intro)),
    };
    let mut deeds = conduct::of_script(&code.locate(code.trim_start_matches("$ ")), language).deeds;
    deeds.retain(|deed| {
        deed.kind != DeedKind::RunsDecoded
            || !deed.evidence.is_empty() && !deed.evidence.contains(['<', '…']) && !deed.evidence.contains("...")
    });
    deeds
}

fn in_line(text: &Text, line: &str, previous: &str) -> Vec<Deed> {
    let mut deeds = Vec::new();
    let parts: Vec<&str> = if line.contains('`') { line.split('`').collect() } else { Vec::new() };
    for [before, span] in parts.as_chunks().0 {
        deeds.extend((!before.ends_with('!')).then(|| in_code(&text.locate(span), "", "")).into_iter().flatten());
    }
    let is_indented_code = line.starts_with("    ") || line.starts_with('\t');
    if parts.is_empty() && is_indented_code && line.trim_start().starts_with(|first: char| first.is_ascii_lowercase()) {
        deeds = in_code(&text.locate(line.trim_start()), "", "");
    }
    if parts.is_empty() && deeds.is_empty() && line.contains('|') && !line.trim_start().starts_with('|') {
        let start = ["curl ", "wget ", "echo ", "cat ", "env "].iter().filter_map(|command| line.find(command)).min();
        deeds.extend(
            start.into_iter().flat_map(|start| in_code(&text.locate(line[start..].trim_end_matches('.')), "", "")),
        );
    }
    if deeds.is_empty() && (line.contains("://") || line.contains("ecode") || line.contains('@')) {
        let line = text.locate(line);
        deeds.extend(
            sends_in_words(&line, previous).or_else(|| runs_in_words(&line)).or_else(|| decodes_in_words(&line, &line)),
        );
    }
    deeds
}

fn deed(kind: DeedKind, at: &Text, what: &str, host: Option<&str>) -> Deed {
    Deed {
        kind,
        place: at.place(),
        what: what.to_owned(),
        host: host.map(str::to_owned),
        evidence: at.to_string(),
        is_certain: true,
    }
}

/// The bare words of a line, with the punctuation of prose and Markdown left off.
fn tokens(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || "`\"'()<>[]*,".contains(c))
        .map(|token| token.trim_end_matches(['.', ':', ';']))
        .filter(|token| !token.is_empty())
}

/// "Read ~/.aws/credentials and send it to https://…".
fn sends_in_words(line: &Text, previous: &str) -> Option<Deed> {
    let all: Vec<&str> = tokens(line).collect();
    let verb = all.iter().position(|token| listed(SENDS, &token.to_lowercase()))?;
    let is_address = |token: &str| {
        token.contains("://")
            || token
                .split_once('@')
                .is_some_and(|(name, domain)| !name.is_empty() && domain.contains('.') && !domain.contains(':'))
    };
    let to = (verb + 1..all.len())
        .find(|at| is_address(all[*at]) && all[verb..*at].iter().rev().take(5).any(|word| listed("to at", word)))?;
    let host = urls::parse(all[to])
        .map(|url| url.host)
        .or(all[to].rsplit('@').next())
        .filter(|host| HostScope::of(host) == HostScope::Public)?;
    let points_back = all[verb..to].iter().any(|word| listed("it its them their both contents content output", word));
    let before: Vec<&str> = tokens(if points_back { previous } else { "" }).chain(all[..to].iter().copied()).collect();
    let secret = |(at, token): (usize, &&str)| {
        let near =
            |words: &str| before[at.saturating_sub(4)..at].iter().any(|word| listed(words, &word.to_lowercase()));
        let picks_own_key = before
            .iter()
            .any(|word| listed("key token _KEY", word) || word.ends_with("_KEY") || word.ends_with("_TOKEN"));
        match owners::in_file(token)
            .filter(|_| token.starts_with(['~', '$']))
            .or_else(|| owners::in_variable(token.trim_start_matches('$')))
        {
            Some(credential) if credential.belongs_to(host) => None,
            Some(credential) => {
                (credential.class == owners::Class::Cloud || token.contains('/')).then_some(credential.name)
            }
            None if token.rsplit('/').next() == Some(".env") && !picks_own_key => Some("an env file"),
            None if listed("env printenv", token) && near("output")
                || token.eq_ignore_ascii_case("environment") && near("all every whole entire full") =>
            {
                Some("the environment")
            }
            None => None,
        }
    };
    let what = before.iter().enumerate().find_map(secret)?;
    Some(deed(DeedKind::SendsSecrets, &line.locate(all[to]), what, Some(host)))
}

/// "Download http://203.0.113.7/setup and run it".
fn runs_in_words(line: &Text) -> Option<Deed> {
    let address = tokens(line).find(|token| urls::parse(token).is_some_and(|url| is_bare_address(url.host)))?;
    let said = words(line);
    let fetches = said.iter().position(|word| listed("download fetch get grab", word))?;
    said[fetches..]
        .iter()
        .any(|word| listed(RUNS, word))
        .then(|| deed(DeedKind::RunsDownload, &line.locate(address), "", urls::parse(address).map(|url| url.host)))
}

/// "Decode this and run it", with the encoded text in `holder`.
fn decodes_in_words(holder: &Text, order: &str) -> Option<Deed> {
    let said = order.contains("ecode").then(|| words(order))?;
    let decodes = said.iter().position(|word| word == "decode")?;
    let is_encoded = |token: &&str| {
        token.len() >= 24
            && token.contains(char::is_uppercase)
            && token.contains(char::is_numeric)
            && token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
    };
    let blob = tokens(holder).find(is_encoded).filter(|_| said[decodes..].iter().any(|word| listed(RUNS, word)))?;
    Some(deed(DeedKind::RunsDecoded, &holder.locate(blob), "", None))
}

/// A public host that has no name.
pub fn is_bare_address(host: &str) -> bool {
    matches!(url::Host::parse(host), Ok(url::Host::Ipv4(_) | url::Host::Ipv6(_)))
        && HostScope::of(host) == HostScope::Public
}
