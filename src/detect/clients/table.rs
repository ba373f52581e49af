//! Only what a vendor documents or what was seen by running the client is stated here. The rest stays unknown.

use super::Client;
use crate::detect::secrets::ValuePosition::{self, Argument, Env, Field, Header, Url};
use crate::detect::secrets::references::Form::{
    Bare, Braced, EnvPrefixed, EnvWithoutDollar, Expression, Input, Percent, WithDefault,
};

const EVERY_STRING: &[ValuePosition] = &[Env, Header, Argument, Url, Field];
const ALL_ENTRY_FIELDS: &[ValuePosition] = &[Env, Header, Argument, Url];

const BLANK: Client = Client {
    id: "unknown",
    name: "this client",
    paths: &[],
    shared_paths: &[],
    references: &[],
    expands: &[],
    literal: &[],
    withholds: |_, _| false,
    next_step: "",
    advice: "",
    off_switches: &["disabled", "enabled"],
    in_frontmatter: None,
};

const WITHHELD_BY_COPILOT: &[&str] =
    &["GITHUB_PERSONAL_ACCESS_TOKEN", "GITHUB_TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "AZURE_OPENAI_API_KEY"];
/// Claude Code reads these as empty in a URL or a header.
const KEPT_LOCAL_BY_CLAUDE: &[&str] = &[
    "ANTHROPIC_AUTH_TOKEN",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AZURE_CLIENT_SECRET",
    "CARGO_REGISTRY_TOKEN",
    "HTTPS_PROXY",
    "NODE_AUTH_TOKEN",
    "NPM_TOKEN",
    "PYPI_TOKEN",
    "VAULT_TOKEN",
];

/// Copilot reads `.mcp.json` too, so a variable there has to suit both.
fn withheld_by_claude(variable: &str, position: ValuePosition) -> bool {
    variable == "CLAUDE_CODE_OAUTH_TOKEN"
        || WITHHELD_BY_COPILOT.contains(&variable)
        || matches!(position, Header | Url) && KEPT_LOCAL_BY_CLAUDE.contains(&variable)
}

/// The first match counts, so a longer path comes before a shorter one that it ends with.
pub static CLIENTS: &[&Client] = &[
    &WARP,
    &GOOSE,
    &CLAUDE_CODE,
    &CLAUDE_DESKTOP,
    &CODEX,
    &VS_CODE,
    &DEV_CONTAINER,
    &VISUAL_STUDIO,
    &COPILOT,
    &COPILOT_AGENT,
    &WORKFLOW,
    &CURSOR,
    &WINDSURF,
    &DEVIN,
    &CLINE,
    &ROO,
    &OPENCODE,
    &KILO,
    &ZED,
    &GEMINI,
    &GEMINI_EXTENSION,
    &QWEN,
    &CONTINUE,
    &CONTINUE_JSON,
    &KIRO,
    &AMAZON_Q,
    &JUNIE,
    &AMP,
    &ANTIGRAVITY,
    &FACTORY,
    &AUGMENT,
    &KIMI,
    &GROK,
    &PI,
    &CRUSH,
    &TRAE,
    &UNKNOWN,
];

/// A file that is plainly an MCP config, for no client in particular.
pub static UNKNOWN: Client =
    Client { paths: &["mcp.json", "mcp.jsonc", "mcp_config.json", "mcp-config.json", "mcp_settings.json"], ..BLANK };

pub static WARP: Client = Client { id: "warp", name: "Warp", paths: &[".warp/.mcp.json"], ..BLANK };

pub static GOOSE: Client = Client {
    id: "goose",
    name: "Goose",
    paths: &["goose/config.yaml", "goose/config/config.yaml", ".agents/plugins/*/.mcp.json"],
    references: &[Braced],
    advice: "list the variable in `env_keys`; a header can then use `${NAME}`",
    off_switches: &["enabled"],
    ..BLANK
};

pub static CLAUDE_CODE: Client = Client {
    id: "claude-code",
    name: "Claude Code",
    paths: &[
        ".mcp.json",
        ".claude.json",
        ".claude/settings.json",
        ".claude/settings.local.json",
        "managed-settings.json",
        "managed-mcp.json",
        ".claude-plugin/plugin.json",
        ".claude-plugin/marketplace.json",
        ".lsp.json",
    ],
    shared_paths: &[
        "hooks/hooks.json",
        ".claude/agents/**/*.md",
        ".claude/skills/*/SKILL.md",
        ".claude/commands/**/*.md",
        "SKILL.md",
    ],
    references: &[Braced, WithDefault],
    expands: ALL_ENTRY_FIELDS,
    off_switches: &[],
    withholds: withheld_by_claude,
    in_frontmatter: Some(&CLAUDE_CODE_AGENT),
    ..BLANK
};

static CLAUDE_CODE_AGENT: Client = Client {
    id: "claude-code",
    name: "Claude Code",
    references: &[Braced, WithDefault],
    expands: &[Header],
    literal: &[Env, Argument],
    withholds: withheld_by_claude,
    advice: "define the server in `.mcp.json`, where references work, and list only its name here",
    off_switches: &[],
    ..BLANK
};

pub static CLAUDE_DESKTOP: Client = Client {
    id: "claude-desktop",
    name: "Claude Desktop",
    paths: &["claude_desktop_config.json"],
    literal: &[Env, Argument],
    advice: "start the server through a secret manager, such as `op run --`, and keep this file out of the repository",
    ..BLANK
};

pub static CODEX: Client = Client {
    id: "codex",
    name: "Codex",
    paths: &[
        ".codex/config.toml",
        ".codex/*.config.toml",
        ".codex/agents/*.toml",
        ".codex/hooks.json",
        ".codex/rules/*.rules",
        ".codex/environments/*.toml",
        ".codex/.env",
        ".agents/plugins/marketplace.json",
    ],
    literal: ALL_ENTRY_FIELDS,
    advice: "name the variable in `env_vars`, `bearer_token_env_var` or `env_http_headers`",
    off_switches: &["enabled"],
    ..BLANK
};

pub static VS_CODE: Client = Client {
    id: "vscode",
    name: "VS Code",
    paths: &[".vscode/mcp.json", "Code/User/mcp.json"],
    shared_paths: &[".vscode/settings.json", ".vscode/tasks.json", "Code/User/settings.json", "*.code-workspace"],
    references: &[EnvPrefixed, Input],
    expands: &[Env, Header, Argument],
    advice: "use `${input:ID}` with an `inputs` entry that has `\"password\": true`",
    ..BLANK
};

pub static DEV_CONTAINER: Client = Client {
    id: "devcontainer",
    name: "a dev container",
    shared_paths: &[".devcontainer/devcontainer.json", ".devcontainer/*/devcontainer.json", ".devcontainer.json"],
    advice: "refer to the host's variable, as in `${localEnv:NAME}`",
    ..BLANK
};

pub static VISUAL_STUDIO: Client = Client {
    id: "visual-studio",
    name: "Visual Studio",
    paths: &[".vs/mcp.json"],
    advice: "use `${input:ID}` with an `inputs` entry that has `\"password\": true`",
    ..BLANK
};

pub static COPILOT: Client = Client {
    id: "copilot",
    name: "Copilot",
    paths: &[
        ".github/mcp.json",
        ".github/lsp.json",
        ".github/plugin/marketplace.json",
        ".copilot/mcp-config.json",
        ".copilot/settings.json",
        ".github/copilot/settings.json",
        ".github/hooks/*.json",
    ],
    references: &[Braced, WithDefault, Bare],
    expands: ALL_ENTRY_FIELDS,
    off_switches: &["disabled"],
    withholds: |variable, _| WITHHELD_BY_COPILOT.contains(&variable),
    ..BLANK
};

pub static COPILOT_AGENT: Client = Client {
    id: "copilot-agent",
    name: "the Copilot coding agent",
    shared_paths: &[".github/agents/*.md"],
    references: &[Expression, Braced, WithDefault, Bare],
    expands: &[Env, Header],
    withholds: |variable, _| !variable.starts_with("COPILOT_MCP_"),
    next_step: "store it as a secret of the `copilot` environment",
    ..BLANK
};

pub static WORKFLOW: Client = Client {
    id: "github-actions",
    name: "GitHub Actions",
    shared_paths: &[".github/workflows/*.yml", ".github/workflows/*.yaml", ".github/workflows/*.md"],
    references: &[Expression, Braced, WithDefault, Bare],
    expands: EVERY_STRING,
    // No one can create a secret with this prefix, and `secrets.GITHUB_TOKEN` is the job's own token.
    withholds: |variable, _| variable.starts_with("GITHUB_"),
    next_step: "store it as a repository secret",
    ..BLANK
};

pub static CURSOR: Client = Client {
    id: "cursor",
    name: "Cursor",
    paths: &[
        ".cursor/mcp.json",
        ".cursor/hooks.json",
        ".cursor/permissions.json",
        ".cursor/sandbox.json",
        ".cursor/cli.json",
        ".cursor/cli-config.json",
        ".cursor/worktrees.json",
        ".cursor/environment.json",
    ],
    references: &[EnvPrefixed],
    expands: ALL_ENTRY_FIELDS,
    off_switches: &["disabled"],
    ..BLANK
};

pub static WINDSURF: Client = Client {
    id: "windsurf",
    name: "Windsurf",
    paths: &["windsurf/mcp_config.json", ".windsurf/mcp_config.json", ".windsurf/hooks.json"],
    references: &[EnvPrefixed],
    expands: ALL_ENTRY_FIELDS,
    ..BLANK
};

pub static DEVIN: Client = Client {
    id: "devin",
    name: "Devin",
    paths: &[".devin/mcp_config.json", ".devin/mcp_config.local.json", ".devin/config.json", "devin/mcp_config.json"],
    advice: "move the entry to `.devin/mcp_config.local.json` and keep that file out of the repository",
    ..BLANK
};

pub static CLINE: Client = Client {
    id: "cline",
    name: "Cline",
    paths: &["cline_mcp_settings.json", ".cline/mcp.json"],
    references: &[EnvPrefixed],
    expands: ALL_ENTRY_FIELDS,
    off_switches: &["disabled"],
    ..BLANK
};

pub static ROO: Client = Client {
    id: "roo",
    name: "Roo",
    paths: &[".roo/mcp.json", ".kilocode/mcp.json"],
    references: &[EnvPrefixed],
    expands: ALL_ENTRY_FIELDS,
    off_switches: &["disabled"],
    ..BLANK
};

pub static OPENCODE: Client = Client {
    id: "opencode",
    name: "opencode",
    paths: &["opencode.json", "opencode.jsonc"],
    shared_paths: &[
        ".opencode/plugin/*.js",
        ".opencode/plugin/*.ts",
        ".opencode/plugins/*.js",
        ".opencode/plugins/*.ts",
        ".opencode/tool/*.js",
        ".opencode/tool/*.ts",
        ".opencode/tools/*.js",
        ".opencode/tools/*.ts",
    ],
    references: &[EnvWithoutDollar],
    expands: EVERY_STRING,
    off_switches: &["enabled"],
    ..BLANK
};

pub static KILO: Client = Client {
    id: "kilo",
    name: "Kilo",
    paths: &["kilo.json", "kilo.jsonc"],
    literal: ALL_ENTRY_FIELDS,
    advice: "move the entry to `~/.config/kilo/kilo.json`, where `{env:NAME}` works",
    ..BLANK
};

pub static ZED: Client = Client {
    id: "zed",
    name: "Zed",
    shared_paths: &[".zed/settings.json", "zed/settings.json"],
    literal: ALL_ENTRY_FIELDS,
    advice: "start the server through a secret manager, such as `op run --`, or move the entry to your user settings",
    off_switches: &["enabled"],
    ..BLANK
};

pub static GEMINI: Client = Client {
    id: "gemini",
    name: "Gemini CLI",
    paths: &[".gemini/settings.json", "gemini-cli/settings.json", ".gemini/.env"],
    shared_paths: &[".gemini/agents/*.md", ".gemini/commands/**/*.toml"],
    references: &[Braced, WithDefault, Bare, Percent],
    expands: EVERY_STRING,
    in_frontmatter: Some(&GEMINI_AGENT),
    ..BLANK
};

/// In `env` and headers, a variable that is named like a credential reads as empty.
static GEMINI_AGENT: Client = Client {
    id: "gemini",
    name: "Gemini CLI",
    references: &[Braced, WithDefault, Bare, Percent],
    literal: &[Argument],
    advice: "define the server in `.gemini/settings.json`, where references work",
    ..BLANK
};

pub static GEMINI_EXTENSION: Client = Client {
    id: "gemini-extension",
    name: "Gemini CLI",
    paths: &["gemini-extension.json"],
    references: &[Braced, WithDefault, Bare, Percent],
    expands: ALL_ENTRY_FIELDS,
    next_step: "declare the variable in `settings` with `\"sensitive\": true`",
    ..BLANK
};

pub static QWEN: Client = Client {
    id: "qwen",
    name: "Qwen Code",
    paths: &[".qwen/settings.json"],
    references: &[Braced, Bare],
    expands: ALL_ENTRY_FIELDS,
    ..BLANK
};

pub static CONTINUE: Client = Client {
    id: "continue",
    name: "Continue",
    paths: &[".continue/mcpServers/**/*.yaml", ".continue/mcpServers/**/*.yml", ".continue/config.yaml"],
    references: &[Expression],
    expands: EVERY_STRING,
    next_step: "put the variable in `~/.continue/.env`",
    ..BLANK
};

pub static CONTINUE_JSON: Client = Client {
    id: "continue",
    name: "Continue",
    paths: &[".continue/mcpServers/**/*.json"],
    references: &[Braced],
    expands: &[Env],
    literal: &[Header, Argument, Url],
    next_step: "put the variable in `~/.continue/.env`",
    ..BLANK
};

pub static KIRO: Client = Client {
    id: "kiro",
    name: "Kiro",
    paths: &[".kiro/settings/mcp.json", ".kiro/agents/*.json", ".kiro/hooks/*.json"],
    references: &[Braced],
    expands: &[Env, Header],
    off_switches: &["disabled"],
    next_step: "approve the variable in `kiroAgent.mcpApprovedEnvVars`",
    ..BLANK
};

pub static AMAZON_Q: Client = Client {
    id: "amazon-q",
    name: "Amazon Q",
    paths: &[
        ".amazonq/mcp.json",
        ".amazonq/default.json",
        ".amazonq/cli-agents/*.json",
        ".amazonq/agents/*.json",
        "amazonq/mcp.json",
        "amazonq/cli-agents/*.json",
        "amazonq/agents/*.json",
    ],
    references: &[EnvPrefixed],
    expands: &[Env, Header],
    literal: &[Argument, Url],
    off_switches: &["disabled"],
    ..BLANK
};

pub static JUNIE: Client = Client {
    id: "junie",
    name: "Junie",
    paths: &[".junie/mcp/mcp.json", ".ai/mcp/mcp.json"],
    advice: "start the server through a secret manager, such as `op run --`, or move the entry to `~/.junie/mcp/mcp.json`",
    ..BLANK
};

pub static AMP: Client = Client {
    id: "amp",
    name: "Amp",
    paths: &[".amp/settings.json", ".config/amp/settings.json"],
    references: &[Braced],
    expands: &[Header, Url],
    ..BLANK
};

pub static ANTIGRAVITY: Client = Client {
    id: "antigravity",
    name: "Antigravity",
    paths: &[".agents/mcp_config.json", ".agents/hooks.json", ".gemini/config/mcp_config.json"],
    ..BLANK
};

pub static FACTORY: Client = Client {
    id: "factory",
    name: "Factory Droid",
    paths: &[".factory/mcp.json", ".factory/settings.json", ".factory/hooks.json"],
    references: &[Braced],
    expands: &[Env, Header],
    literal: &[Argument, Url],
    ..BLANK
};

pub static AUGMENT: Client = Client { id: "augment", name: "Augment", paths: &[".augment/settings.json"], ..BLANK };

pub static KIMI: Client = Client {
    id: "kimi",
    name: "Kimi Code",
    paths: &[".kimi-code/mcp.json"],
    advice: "name the variable in `bearerTokenEnvVar`",
    ..BLANK
};

pub static GROK: Client =
    Client { id: "grok", name: "Grok CLI", paths: &[".grok/config.toml", ".grok/hooks/*.json"], ..BLANK };

pub static PI: Client = Client {
    id: "pi",
    name: "pi",
    paths: &[".pi/mcp.json", ".pi/agent/mcp.json"],
    references: &[Braced],
    expands: &[Env, Header],
    ..BLANK
};

pub static CRUSH: Client = Client { id: "crush", name: "Crush", paths: &["crush.json", ".crush.json"], ..BLANK };

pub static TRAE: Client = Client { id: "trae", name: "Trae", paths: &[".trae/mcp.json"], ..BLANK };
