//! Where clients keep a user's own settings, skills, plugins and extensions.

use std::path::PathBuf;

use anyhow::Context;

use super::Scope;

/// Each client's folder below the home folder, the variable that moves it, and what is read in it.
/// Login files, history and logs are left out: a credential belongs there.
const CLIENTS: &[(&str, &str, &str)] = &[
    ("", "", ".claude.json .mcp.json"),
    (
        ".claude",
        "CLAUDE_CONFIG_DIR",
        ".claude.json settings.json settings.local.json CLAUDE.md agents commands rules skills plugins/cache",
    ),
    (".codex", "CODEX_HOME", "config.toml hooks.json AGENTS.md agents prompts rules skills plugins/cache"),
    (".agents", "", "skills"),
    (".cursor", "", "mcp.json hooks.json cli-config.json agents commands rules skills plugins"),
    (
        ".gemini",
        "",
        "settings.json GEMINI.md config/mcp_config.json antigravity/mcp_config.json commands extensions skills",
    ),
    (".qwen", "", "settings.json QWEN.md extensions skills"),
    (".copilot", "", "mcp-config.json settings.json agents hooks skills"),
    (".codeium/windsurf", "", "mcp_config.json hooks.json skills"),
    (".continue", "", "config.yaml mcpServers"),
    (".kiro", "", "settings/mcp.json agents skills steering"),
    (".aws/amazonq", "", "mcp.json agents cli-agents"),
    (".cline", "", "mcp.json data/settings/cline_mcp_settings.json"),
    (".junie", "", "mcp/mcp.json"),
    (".factory", "", "mcp.json settings.json hooks.json skills"),
    (".augment", "", "settings.json"),
    (".pi/agent", "", "mcp.json skills"),
];
/// The same below the system's folders for settings.
const IN_SETTINGS: &str = "Claude/claude_desktop_config.json amp/settings.json crush/crush.json devin/mcp_config.json \
    goose/config.yaml Block/goose/config/config.yaml kilo/kilo.json kilo/kilo.jsonc opencode/opencode.json \
    opencode/opencode.jsonc opencode/plugins opencode/skills zed/settings.json Zed/settings.json";
const EDITORS: [&str; 5] = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];
const IN_EDITORS: &str = "mcp.json settings.json globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json \
    globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json";

impl Scope {
    /// The known paths that exist below the home folder. Nothing else there is walked.
    pub fn of_user() -> anyhow::Result<Self> {
        let home =
            std::env::home_dir().and_then(|home| home.canonicalize().ok()).context("cannot find your home folder")?;
        let named =
            |variable: &str| std::env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
        let below = |folder: PathBuf, names: &'static str| names.split_whitespace().map(move |name| folder.join(name));
        let folder = |usual: &str, variable: &str| {
            Some(variable).filter(|name| !name.is_empty()).and_then(named).unwrap_or_else(|| home.join(usual))
        };
        let mut paths: Vec<PathBuf> =
            CLIENTS.iter().flat_map(|(usual, variable, names)| below(folder(usual, variable), names)).collect();
        for settings in [
            folder(".config", "XDG_CONFIG_HOME"),
            folder("AppData/Roaming", "APPDATA"),
            home.join("Library/Application Support"),
        ] {
            paths.extend(EDITORS.iter().flat_map(|editor| below(settings.join(editor).join("User"), IN_EDITORS)));
            paths.extend(below(settings, IN_SETTINGS));
        }
        paths.push(home.join("Library/Application Support/Claude/Claude Extensions"));
        paths.retain(|path| path.exists());
        let paths = if paths.is_empty() { paths } else { Self::new(&home, &paths)?.paths };
        let mut scope = Self { cwd: home.clone(), root: home, paths, is_home: true, ..Self::default() };
        scope.paths.dedup();
        scope.excludes.add("node_modules")?;
        Ok(scope)
    }
}
