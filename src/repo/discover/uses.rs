//! What a file's path says about whether and how it is used.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{Input, Origin, Role, screen};
use crate::detect::clients::{self, Client, KnownPath};
use crate::repo::code_files;
use crate::support::paths::{ending, file_name};
use crate::support::syntax::Syntax;
use crate::support::words;

const TEMPLATE_ENDINGS: &[&str] = &[
    "example", "sample", "template", "tmpl", "tpl", "dist", "default", "bak", "backup", "orig", "old", "disabled",
    "local",
];
/// Large, often rewritten, and never an MCP config.
const LOCK_FILES: &[&str] = &["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json"];
const INSTRUCTION_FILES: &[&str] = &[
    "agents.md",
    "agent.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "gemini.md",
    "qwen.md",
    "skill.md",
    "copilot-instructions.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".roorules",
    ".goosehints",
];
const GUIDES: &[&str] = &["readme", "contributing", "pull_request_template", "issue_template", "security", "install"];

const SAMPLE_WORDS: &[&str] = &[
    "test",
    "tests",
    "fixture",
    "fixtures",
    "testdata",
    "testfixtures",
    "testcases",
    "example",
    "examples",
    "samples",
    "mocks",
    "e2e",
];
/// What may follow such a word in a folder's name, as in `test-data`.
const SAMPLE_CONTENTS: &[&str] =
    &["data", "files", "cases", "resources", "assets", "projects", "repos", "configs", "inputs", "workspace", "suite"];
const TRANSLATION_FOLDERS: &[&str] =
    &["locales", "locale", "i18n", "l10n", "translations", "lang", "langs", "messages"];
/// Pictures, sound, fonts and office files. Where a trigger runs one, it is read all the same.
const MEDIA: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "ico", "icns", "bmp", "svg", "avif", "mp3", "mp4", "wav", "ogg", "aiff",
    "mov", "webm", "ttf", "otf", "woff", "woff2", "eot", "pdf", "docx", "xlsx", "pptx", "xsd", "db", "sqlite",
    "sqlite3",
];
const SYNTAXES: &[(&[&str], Syntax)] = &[
    (&["json", "jsonc", "json5", "jsonl", "ndjson", "har", "snap", "code-workspace"], Syntax::Json),
    (&["yaml", "yml"], Syntax::Yaml),
    (&["toml"], Syntax::Toml),
];

/// One way in which a file is loaded.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub origin: Origin,
    pub role: Role,
    pub known: Option<KnownPath>,
    pub template_for: Option<&'static Client>,
    pub sample: bool,
}

fn is_any(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| word.eq_ignore_ascii_case(listed))
}

fn syntax_by_ending(path: &str) -> Option<Syntax> {
    let ending = ending(path);
    SYNTAXES.iter().find(|(endings, _)| is_any(ending, endings)).map(|(_, syntax)| *syntax)
}

fn without_template_ending(path: &str) -> &str {
    let ending = ending(path);
    if is_any(ending, TEMPLATE_ENDINGS) { &path[..path.len() - ending.len() - 1] } else { path }
}

/// The config that this is a copy of: `mcp.json` for `mcp.json~` or `mcp.json.backup-2026`.
fn original(path: &str) -> Option<&str> {
    let name = path.len() - file_name(path).len();
    let after_dot = name + memchr::memchr(b'.', &path.as_bytes()[name..])? + 1;
    let mut ends = (after_dot..path.len()).filter(|at| b".~-_ ".contains(&path.as_bytes()[*at])).map(|at| &path[..at]);
    let original = ends.find(|start| syntax_by_ending(start).is_some())?;
    let is_other_kind = is_markdown(path)
        || code_files::role(path).is_some()
        || is_any(ending(path), &["gz", "zip", "enc", "gpg", "age", "swp"]);
    let lower = file_name(original).to_ascii_lowercase();
    let is_config = lower.contains("mcp") || lower.contains("claude") || clients::at_path(original).is_some();
    (is_config && !is_other_kind).then_some(original)
}

pub fn syntax_of(path: &str) -> Option<Syntax> {
    syntax_by_ending(without_template_ending(path)).or_else(|| syntax_by_ending(original(path)?))
}

pub fn is_markdown(path: &str) -> bool {
    is_any(ending(path), &["md", "mdc", "mdx", "markdown"])
}

/// As `capture` names its files.
pub fn is_named_as_capture(path: &str) -> bool {
    path.as_bytes().last_chunk::<11>().is_some_and(|end| end.eq_ignore_ascii_case(b".tools.json"))
}

fn is_guide(path: &str) -> bool {
    let name = file_name(path);
    let is_prose = is_markdown(name) || is_any(ending(name), &["", "txt", "rst"]);
    let folder = file_name(crate::support::paths::folder(path));
    let in_templates = || is_any(folder, GUIDES) && folder.contains('_');
    is_prose && is_any(name.split('.').next().unwrap_or(name), GUIDES) || is_markdown(name) && in_templates()
}

/// Whether a path lies in an agent's own folder, such as `.claude`. A checkout that is kept there starts afresh.
fn is_in_agent_folder(path: &str) -> bool {
    let folders = || path.rsplit('/').skip(1).take_while(|folder| *folder != "worktrees");
    is_below_dot(path) && folders().any(clients::is_agent_folder)
}

/// Whether a Markdown file lies where a client looks for rules, prompts, skills or agents.
fn is_agent_markdown(below: &str) -> bool {
    let for_copilot = [".github/instructions/", ".github/prompts/", ".github/chatmodes/"];
    is_below_dot(below) && for_copilot.iter().any(|folder| below.contains(folder)) || is_in_agent_folder(below)
}

fn is_gemini_command(path: &str) -> bool {
    path.ends_with(".toml") && path.contains(".gemini/") && path.contains("/commands/")
}

/// Whether a link or submodule here could stand for `.claude`, `.claude/skills` or `.claude/skills/NAME`.
pub fn may_be_client_folder(path: &str) -> bool {
    let mut last = path.rsplit('/').take(3).take_while(|name| *name != "worktrees");
    last.any(|name| clients::is_client_folder(name) || clients::is_agent_folder(name))
}

fn is_sample_folder(name: &str) -> bool {
    if is_any(name, SAMPLE_WORDS) {
        return true;
    }
    let parts = words::pieces(name);
    let is_marked = match parts[..] {
        [.., last] if is_any(last, SAMPLE_WORDS) => true,
        [.., word, last] => is_any(word, SAMPLE_WORDS) && is_any(last, SAMPLE_CONTENTS),
        _ => false,
    };
    // Cookiecutter and its kin fill in a folder's name too.
    is_marked || name.contains("{{")
}

/// A test suite can hold many thousands of snapshots, which no client loads. There only a telling path selects one.
fn is_tool_snapshot(path: &str) -> bool {
    static WORDS: LazyLock<[Finder; 4]> = LazyLock::new(|| ["mcp", "Mcp", "MCP", "ool"].map(Finder::new));
    let ([mcp @ .., tool], bytes) = (&*WORDS, path.as_bytes());
    !is_below_tests(path)
        || mcp.iter().any(|word| word.find(bytes).is_some())
        || tool.find_iter(bytes).any(|at| matches!(bytes[..at].last(), Some(b't' | b'T')))
}

fn is_below_tests(path: &str) -> bool {
    static FOLDERS: LazyLock<[Finder; 2]> = LazyLock::new(|| ["/tests/", "/test/"].map(Finder::new));
    let bytes = path.as_bytes();
    FOLDERS.iter().any(|folder| bytes.starts_with(&folder.needle()[1..]) || folder.find(bytes).is_some())
}

fn is_below_dot(path: &str) -> bool {
    static HIDDEN: LazyLock<Finder> = LazyLock::new(|| Finder::new("/."));
    path.starts_with('.') || HIDDEN.find(path.as_bytes()).is_some()
}

impl Use {
    /// A quick test, which every file of a walk goes through.
    pub fn is_candidate(path: &str, source: bool) -> bool {
        if source || is_below_dot(path) {
            return true;
        }
        // Most files of a large tree are settled by their ending alone.
        match ending(path) {
            "json" | "md" | "yml" | "yaml" | "toml" => true,
            "snap" => is_tool_snapshot(path),
            "rs" | "js" | "jsx" | "ts" | "tsx" | "py" | "go" | "java" | "css" | "scss" | "html" | "vue" | "png"
            | "svg" => false,
            ending if matches!(ending.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z']) => false,
            _ => syntax_of(path).is_some() || is_markdown(path) || is_guide(path),
        }
    }

    /// A quick test that holds for every candidate which is read for its path, whatever its content.
    pub fn is_telling(path: &str) -> bool {
        let name = file_name(path);
        let is_named = is_any(name, INSTRUCTION_FILES)
            || is_named_as_capture(name)
            || syntax_by_ending(name).is_none() && !is_markdown(name);
        is_named || is_below_dot(path) || clients::at_path(path).is_some()
    }

    /// A quick test that holds for most files of a large test suite, and for nothing that a client loads.
    pub fn is_test_data(path: &str) -> bool {
        is_below_tests(path) && !is_below_dot(path) && !is_markdown(path)
    }

    pub fn may_be_sample(path: &str) -> bool {
        path.split('/').rev().skip(1).any(is_sample_folder)
            || syntax_by_ending(path).is_none() && original(path).is_some()
    }

    pub fn is_media(path: &str) -> bool {
        is_any(ending(path), MEDIA)
    }

    pub fn named(path: &str) -> Self {
        let name = file_name(path);
        let role = match () {
            () if is_gemini_command(path) => Role::Instructions,
            () if syntax_of(path).is_some() => Role::Data,
            () if name == ".env" => Role::Env,
            () if is_guide(path) && clients::at_path(path).is_none() => Role::Guide,
            () if is_markdown(name) || is_any(name, INSTRUCTION_FILES) => Role::Instructions,
            () if code_files::wants(name) => Role::Code,
            () => Role::Data,
        };
        Self::new(path, clients::at_path(path), Origin::Named, role)
    }

    /// The use of a file that a live one names, as its client reads it.
    pub fn referenced(role: Role, client: Option<&'static Client>) -> Self {
        let known = client.map(|client| KnownPath { client, shared: role == Role::Instructions, depth: 1 });
        Self { origin: Origin::Referenced, role, known, template_for: None, sample: false }
    }

    /// The use of a file that comes with a skill or plugin, at the path `below` that one's folder.
    pub fn bundled(below: &str, is_plugins: bool) -> Self {
        let is_loaded = is_plugins && (below.starts_with("commands/") || below.starts_with("agents/"));
        match is_markdown(below) {
            true => Self::referenced(Role::Instructions, is_loaded.then_some(&clients::CLAUDE_CODE)),
            false => Self::referenced(Role::Script, None),
        }
        .below(below)
    }

    /// The uses of a file that a walk met. `below` is the end of `path` that lies below the scanned folder.
    pub fn walked(path: &str, below: &str, source: bool) -> Vec<Self> {
        let name = file_name(below);
        let known = clients::at_path(path);
        let role = match () {
            () if is_gemini_command(path) => Some(Role::Instructions),
            () if syntax_of(path).is_some() => Some(Role::Data).filter(|_| !is_any(name, LOCK_FILES)),
            () if is_any(name, INSTRUCTION_FILES) => Some(Role::Instructions),
            () if is_guide(below) && known.is_none() => Some(Role::Guide),
            () if is_markdown(name) && (known.is_some() || is_agent_markdown(below)) => Some(Role::Instructions),
            () if is_markdown(name) => Some(Role::Page),
            () if known.is_none() => below.contains(".clinerules/").then_some(Role::Instructions),
            () if name == ".env" => Some(Role::Env),
            () if name.ends_with(".rules") => Some(Role::Data),
            () => Some(Role::Script),
        };
        let is_state = name.starts_with(".mcpregistry_")
            || known.is_none_or(|known| known.shared) && is_in_agent_folder(below) && !Self::is_media(name);
        let state = (is_state && matches!(role, None | Some(Role::Data | Role::Guide)) && !is_any(name, LOCK_FILES))
            .then_some(Role::State);
        let code = (source && code_files::wants(below)).then_some(Role::Code);
        [role, state, code]
            .into_iter()
            .flatten()
            .map(|role| Self::new(path, known, Origin::Walk, role).below(below))
            .collect()
    }

    /// Takes the folders between the scanned one and the client's own path into account.
    fn below(mut self, below: &str) -> Self {
        let folders: Vec<&str> = below.rsplit('/').skip(self.known.map_or(1, |known| known.depth)).collect();
        let mut outside_client = folders.iter().rev().take_while(|folder| !clients::is_client_folder(folder));
        self.sample |= outside_client.any(|folder| is_sample_folder(folder));
        // `locales/de/mcp.json` holds the words of an MCP screen.
        if self.known.is_some_and(|known| known.client.is(&clients::UNKNOWN)) {
            self.known.take_if(|_| folders.iter().take(2).any(|folder| is_any(folder, TRANSLATION_FOLDERS)));
        }
        self
    }

    fn new(path: &str, known: Option<KnownPath>, origin: Origin, role: Role) -> Self {
        let known = known.filter(|_| !matches!(role, Role::Code | Role::State));
        let mut usage = Self { origin, role, known, template_for: None, sample: false };
        if known.is_some() || role != Role::Data {
            return usage;
        }
        let client_at = |live: &str| clients::at_path(live).filter(|known| !known.shared).map(|known| known.client);
        match path.rsplit_once('.') {
            Some((stem, last)) if is_any(last, TEMPLATE_ENDINGS) => usage.template_for = client_at(stem),
            Some((stem, last)) if is_any(ending(stem), TEMPLATE_ENDINGS) && syntax_by_ending(path).is_some() => {
                usage.template_for = client_at(&format!("{}.{last}", without_template_ending(stem)));
            }
            _ => {}
        }
        if usage.template_for.is_none()
            && syntax_by_ending(path).is_none()
            && let Some(original) = original(path)
        {
            usage.template_for = client_at(original);
            usage.sample = origin == Origin::Walk && without_template_ending(path) != original;
        }
        usage
    }

    /// Whether a client loads it, it is a capture by its name, or the user named it.
    pub fn is_live(&self, path: &str) -> bool {
        let by_path = self.known.is_some()
            || self.role == Role::Instructions
            || self.role == Role::Data && is_named_as_capture(path);
        self.origin != Origin::Walk || by_path && !self.sample
    }

    /// Whether only its content can tell if the file is worth parsing.
    pub fn needs_screening(&self, path: &str) -> bool {
        let by_path = self.known.is_some_and(|known| !known.shared) || self.template_for.is_some();
        let by_role =
            self.role == Role::Data && !is_named_as_capture(path) || matches!(self.role, Role::Guide | Role::Page);
        self.origin == Origin::Walk && by_role && !by_path
    }

    /// Whether nothing about its path suggests an agent.
    fn is_by_content_alone(&self, path: &str) -> bool {
        self.needs_screening(path) && self.known.is_none()
    }

    /// Whether it may be any data, so that it takes no word to leave it unread for its size or storage.
    pub fn may_be_unrelated(&self, path: &str) -> bool {
        let name = file_name(path).to_ascii_lowercase();
        let is_telling = ["mcp", "tools", "trace", ".har"].iter().any(|word| name.contains(word));
        self.is_by_content_alone(path) && (self.sample || self.role != Role::Data || !is_telling)
    }

    /// Whether this part of a file that needs screening makes the file worth reading.
    pub fn is_cued_by(&self, bytes: &[u8]) -> bool {
        match self.role {
            Role::Guide => screen::may_hide_text(bytes) || screen::may_show_config(bytes),
            Role::Page => screen::may_show_config(bytes),
            // NULs are how UTF-16 without its mark looks, and would hide every cue.
            _ => screen::may_be_mcp(bytes, self.known.is_some()) || self.known.is_some() && bytes.contains(&0),
        }
    }

    /// Why it was read, for `--verbose`.
    pub fn reason(&self, path: &str) -> String {
        let reason = match (self.origin, self.known, self.role) {
            (Origin::Named, ..) => "named on the command line".to_owned(),
            (Origin::Referenced, ..) => "a live file or the lock names it".to_owned(),
            (_, Some(known), _) if !known.client.is(&clients::UNKNOWN) => format!("a path of {}", known.client.name),
            _ if self.needs_screening(path) => "its content may concern agents".to_owned(),
            (.., Role::State) => "it lies in a client's folder".to_owned(),
            (.., Role::Code) => "source code".to_owned(),
            (.., Role::Script) => "it comes with a skill or plugin".to_owned(),
            _ => "its name".to_owned(),
        };
        if self.sample { format!("{reason}; a sample, so only secrets keep their severity") } else { reason }
    }

    /// Why the screen passed it over, for `--verbose`.
    pub fn lack(&self) -> &'static str {
        match self.role {
            Role::Guide | Role::Page => "it shows no MCP config and hides no text",
            _ => "no word in it suggests a config, a capture or MCP traffic",
        }
    }

    pub fn input(self, path: String, seen_as: String, bytes: Vec<u8>) -> Input {
        let Self { origin, role, known, template_for, sample } = self;
        Input {
            path,
            seen_as,
            bytes,
            origin,
            role,
            known,
            template_for,
            sample,
            user_level: false,
            dependencies: Vec::new(),
        }
    }
}
