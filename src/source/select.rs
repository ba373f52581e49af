//! Which files are server code, judged by their paths and by byte searches.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::paths;
use crate::words::listed;

/// TypeScript counts as JavaScript, since the two import each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    JavaScript,
    Python,
    Go,
    Rust,
}

pub enum Role {
    Code(Language),
    Manifest(Language),
    /// Code in a language that is not read, and that language's name.
    Foreign(&'static str),
}

const SKIPPED_FOLDERS: &str = "test tests __tests__ __mocks__ e2e testdata fixtures __fixtures__ example examples \
    node_modules bower_components vendor third_party third-party venv .venv .tox .nox site-packages __pycache__ \
    .yarn .git";
const SKIPPED_NAMES: &[&str] = &[".test.", ".spec.", ".d.ts", ".d.mts", ".d.cts", "_test.go", "_test.py", "_test.rs"];
const BUILD_FOLDERS: &str = "dist build out lib bundle bin esm cjs";

/// What code or a manifest says when it uses an MCP SDK, in any letter case.
const SDK: &[&str] = &[
    "modelcontextprotocol",
    "fastmcp",
    "mcpserver",
    "from mcp",
    "import mcp",
    "mcp-go",
    "rmcp",
    "mcp-framework",
    "mcp-handler",
    "mcp-nest",
    "litemcp",
    "tools/list",
    "/mcp\"",
];
/// What code says when it starts a server, and not a client, with an SDK.
const SERVER: &[&str] = &[
    "new McpServer(",
    "ListToolsRequestSchema,",
    "FastMCP(",
    "MCPServer(",
    "mcp.NewServer(",
    "impl ServerHandler for",
    ".list_tools()\n",
    "io.modelcontextprotocol.server",
    "io.modelcontextprotocol.kotlin.sdk.server",
    "io.quarkiverse.mcp.server",
    "ModelContextProtocol.Server",
    "[McpServerTool",
    "MCP::Server",
    "MCP::Tool",
    "FastMcp::",
    "Mcp\\Server",
    "#[McpTool",
    "extends MCPTool",
    "case \"tools/list\"",
    "case 'tools/list'",
    "== \"tools/list\"",
    "== 'tools/list'",
];
/// What a file says when it may declare a tool.
const DECLARATION: &[&str] = &[
    "tool(",
    ".tool\n",
    ".tool\r",
    "_tool\n",
    "@tool\n",
    "tool{",
    "tool<",
    "#[tool",
    "listtools",
    "list_tools",
    "tools/list",
    "tools/call",
    "calltoolrequest",
    "inputschema",
    "mcptool",
    "fastmcp(",
    "mcpserver(",
];

fn searcher(words: &[&str], any_case: bool) -> Option<AhoCorasick> {
    AhoCorasick::builder().ascii_case_insensitive(any_case).build(words).ok()
}

pub fn mentions_sdk(bytes: &[u8]) -> bool {
    static SEARCHER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| searcher(SDK, true));
    SEARCHER.as_ref().is_some_and(|searcher| searcher.is_match(bytes))
}

pub fn starts_server(bytes: &[u8]) -> bool {
    static SEARCHER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| searcher(SERVER, false));
    SEARCHER.as_ref().is_some_and(|searcher| searcher.is_match(bytes))
}

pub fn may_declare(bytes: &[u8]) -> bool {
    static SEARCHER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| searcher(DECLARATION, true));
    SEARCHER.as_ref().is_some_and(|searcher| searcher.is_match(bytes))
}

/// The offsets of the word "tool", in order. Code far from it is not worth running on a guess.
pub fn tool_mentions(bytes: &[u8]) -> Vec<usize> {
    let mut found: Vec<usize> = ["ool", "OOL"].iter().flat_map(|tail| memchr::memmem::find_iter(bytes, tail)).collect();
    found.retain(|at| at.checked_sub(1).is_some_and(|head| bytes[head].eq_ignore_ascii_case(&b't')));
    found.sort_unstable();
    found
}

pub fn role(path: &str) -> Option<Role> {
    let name = paths::file_name(path);
    Some(match name {
        "package.json" => Role::Manifest(Language::JavaScript),
        "pyproject.toml" => Role::Manifest(Language::Python),
        "METADATA" if path.ends_with(".dist-info/METADATA") => Role::Manifest(Language::Python),
        "go.mod" => Role::Manifest(Language::Go),
        "Cargo.toml" => Role::Manifest(Language::Rust),
        _ => match name.rsplit_once('.')?.1 {
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => Role::Code(Language::JavaScript),
            "py" => Role::Code(Language::Python),
            "go" => Role::Code(Language::Go),
            "rs" => Role::Code(Language::Rust),
            "java" => Role::Foreign("Java"),
            "kt" => Role::Foreign("Kotlin"),
            "cs" => Role::Foreign("C#"),
            "rb" => Role::Foreign("Ruby"),
            "php" => Role::Foreign("PHP"),
            _ => return None,
        },
    })
}

/// Whether `--source` reads this file. The path is relative to the scanned folder, with `/`.
pub fn wants(path: &str) -> bool {
    let (folders, name) = paths::split(path);
    let is_test = || {
        SKIPPED_NAMES.iter().any(|part| name.contains(part))
            || name.starts_with("test_") && name.ends_with(".py")
            || matches!(name, "conftest.py" | "tests.rs")
    };
    role(path).is_some() && !is_test() && !folders.split('/').any(|folder| listed(SKIPPED_FOLDERS, folder))
}

/// Whether a path below a package's root looks like a build's output.
pub fn is_built(path: &str) -> bool {
    path.split('/').take_while(|folder| *folder != "src").any(|folder| listed(BUILD_FOLDERS, folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_shipped_code_and_leaves_tests_and_dependencies() {
        for path in ["server.py", "dist/index.js", "build/a.cjs", "src/a.ts", "go.mod", "a-1.dist-info/METADATA"] {
            assert!(wants(path), "{path}");
        }
        for path in ["a.d.ts", "a.test.ts", "main_test.go", "tests/a.py", "node_modules/a/b.js", ".venv/a.py", "a.md"] {
            assert!(!wants(path), "{path}");
        }
    }
}
