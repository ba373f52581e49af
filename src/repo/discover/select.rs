//! What a file's path says about whether and how to read it.

use super::{Input, Origin, Role, screen};
use crate::detect::clients::{self, Client, KnownPath};
use crate::support::paths::file_name;
use crate::support::syntax::Syntax;

const TEMPLATE_ENDINGS: &[&str] = &[
    "example", "sample", "template", "tmpl", "tpl", "dist", "default", "bak", "backup", "orig", "old", "disabled",
    "local",
];
const SAMPLE_FOLDERS: &[&str] = &["test", "tests", "fixtures", "testdata", "examples"];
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

#[derive(Clone, Copy, Debug)]
pub struct Selection {
    pub origin: Origin,
    pub role: Role,
    pub known: Option<KnownPath>,
    pub template_for: Option<&'static Client>,
    pub sample: bool,
}

fn is_any(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| word.eq_ignore_ascii_case(listed))
}

fn ending(path: &str) -> &str {
    path.bytes().rposition(|byte| byte == b'.').map_or("", |dot| &path[dot + 1..])
}

fn without_template_ending(path: &str) -> &str {
    let ending = ending(path);
    if is_any(ending, TEMPLATE_ENDINGS) { &path[..path.len() - ending.len() - 1] } else { path }
}

pub fn syntax_of(path: &str) -> Option<Syntax> {
    match ending(without_template_ending(path)) {
        ending if is_any(ending, &["json", "jsonc", "json5", "jsonl", "ndjson", "har", "snap", "code-workspace"]) => {
            Some(Syntax::Json)
        }
        ending if is_any(ending, &["yaml", "yml"]) => Some(Syntax::Yaml),
        ending if is_any(ending, &["toml"]) => Some(Syntax::Toml),
        _ => None,
    }
}

fn is_markdown(path: &str) -> bool {
    is_any(ending(path), &["md", "mdc", "mdx", "markdown"])
}

fn is_guide(path: &str) -> bool {
    let name = file_name(path);
    let is_prose = is_markdown(name) || is_any(ending(name), &["", "txt", "rst"]);
    let in_templates =
        || path.split('/').rev().nth(1).is_some_and(|folder| is_any(folder, GUIDES) && folder.contains('_'));
    is_prose && is_any(name.split('.').next().unwrap_or(name), GUIDES) || is_markdown(name) && in_templates()
}

/// Whether a Markdown file lies where a client looks for rules, prompts, skills or agents.
fn is_agent_markdown(path: &str, below: &str) -> bool {
    let for_copilot =
        [".github/instructions/", ".github/prompts/", ".github/chatmodes/"].iter().any(|folder| below.contains(folder));
    let is_agents_folder =
        |folder: &str| folder == ".clinerules" || folder != ".github" && clients::is_client_folder(folder);
    for_copilot || below.split('/').any(is_agents_folder) || clients::at_path(path).is_some()
}

pub(super) fn is_required(origin: Origin, known: Option<KnownPath>, sample: bool) -> bool {
    origin == Origin::Named || known.is_some() && !sample
}

impl Selection {
    /// A quick test on the name alone, which every file of a walk goes through.
    pub fn is_candidate(path: &str, source: bool) -> bool {
        // In most large trees, most files have a one-letter ending.
        if matches!(path.as_bytes(), [.., b'.', _]) {
            return source;
        }
        let name = file_name(path);
        let by_ending = syntax_of(name).is_some() || is_markdown(name) || name.ends_with("rules");
        source || by_ending || name == ".goosehints" || is_guide(name) || clients::is_client_folder(name)
    }

    pub fn named(path: &str) -> Self {
        let name = file_name(path);
        let role = match () {
            () if syntax_of(name).is_some() => Role::Data,
            () if is_guide(path) && clients::at_path(path).is_none() => Role::Guide,
            () if is_markdown(name) || is_any(name, INSTRUCTION_FILES) => Role::Instructions,
            () if crate::repo::code_files::wants(name) => Role::Code,
            () => Role::Data,
        };
        Self::new(path, Origin::Named, role)
    }

    /// The ways to read a file that a walk met. `below` is the end of `path` that lies below the scanned folder.
    pub fn walked(path: &str, below: &str, source: bool) -> impl Iterator<Item = Self> {
        let name = file_name(below);
        let role = match () {
            () if syntax_of(name).is_some() => Some(Role::Data).filter(|_| !is_any(name, LOCK_FILES)),
            () if is_any(name, INSTRUCTION_FILES) => Some(Role::Instructions),
            () if is_guide(below) && clients::at_path(path).is_none() => Some(Role::Guide),
            () if is_markdown(name) => Some(Role::Instructions).filter(|_| is_agent_markdown(path, below)),
            () => Some(Role::Data).filter(|_| name.ends_with(".rules") && clients::at_path(path).is_some()),
        };
        let code = (source && crate::repo::code_files::wants(below)).then_some(Role::Code);
        let selections = [role, code].map(|role| {
            let selection = Self::new(path, Origin::Walk, role?);
            let folders: Vec<&str> = below.rsplit('/').skip(selection.known.map_or(1, |known| known.depth)).collect();
            let mut outside_client = folders.into_iter().rev().take_while(|folder| !clients::is_client_folder(folder));
            Some(Self { sample: outside_client.any(|folder| is_any(folder, SAMPLE_FOLDERS)), ..selection })
        });
        selections.into_iter().flatten()
    }

    fn new(path: &str, origin: Origin, role: Role) -> Self {
        let known = clients::at_path(path).filter(|_| role != Role::Code);
        let template = || {
            let (stem, last) = path.rsplit_once('.')?;
            let live = if is_any(last, TEMPLATE_ENDINGS) {
                stem.to_owned()
            } else {
                format!("{}.{last}", without_template_ending(stem))
            };
            clients::at_path(&live).filter(|known| live != path && !known.shared).map(|known| known.client)
        };
        let is_template = known.is_none()
            && role == Role::Data
            && path.rsplit('.').take(2).any(|part| is_any(part, TEMPLATE_ENDINGS));
        Self { origin, role, known, template_for: is_template.then(template).flatten(), sample: false }
    }

    /// Whether only its content can tell if the file is worth parsing.
    pub fn needs_screening(&self) -> bool {
        let by_path = self.known.is_some_and(|known| !known.shared) || self.template_for.is_some();
        self.origin == Origin::Walk && matches!(self.role, Role::Data | Role::Guide) && !by_path
    }

    /// Whether nothing about its path suggests MCP, so that it may be any data.
    pub fn is_by_content_alone(&self) -> bool {
        self.needs_screening() && self.known.is_none()
    }

    /// Whether this part of a file that needs screening makes the file worth reading.
    pub fn is_cued_by(&self, bytes: &[u8]) -> bool {
        if self.role == Role::Guide { screen::may_hide_text(bytes) } else { screen::may_be_mcp(bytes) }
    }

    pub fn is_required(&self) -> bool {
        is_required(self.origin, self.known, self.sample)
    }

    pub fn input(self, path: String, bytes: Vec<u8>) -> Input {
        let Self { origin, role, known, template_for, sample } = self;
        Input {
            path,
            bytes,
            origin,
            role,
            known,
            template_for,
            sample,
            user_level: false,
            dependencies: Default::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walked(below: &str) -> Option<Selection> {
        Selection::walked(&format!("/srv/tests/repo/{below}"), below, false).next()
    }

    #[test]
    fn only_folders_above_the_clients_own_path_make_a_sample() {
        assert!(walked("examples/basic/.mcp.json").unwrap().sample);
        assert!(!walked(".mcp.json").unwrap().sample);
        assert!(!walked(".claude/skills/test/SKILL.md").unwrap().sample);
        assert!(!walked(".claude/skills/test/tools.json").unwrap().sample);
    }

    #[test]
    fn a_template_has_its_clients_syntax_and_is_not_required() {
        for name in [".cursor/mcp.json.example", ".cursor/mcp.sample.json"] {
            let selection = walked(name).unwrap();
            assert_eq!(selection.template_for.unwrap().id, "cursor");
            assert!(!selection.is_required());
        }
    }

    #[test]
    fn prose_is_read_only_where_an_agent_reads_it() {
        assert!(walked("pkg/AGENTS.md").is_some() && walked(".cursor/rules/style.mdc").is_some());
        assert!(walked("docs/notes.md").is_none());
        assert_eq!(walked(".github/ISSUE_TEMPLATE/bug.md").unwrap().role, Role::Guide);
    }
}
