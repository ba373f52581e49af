//! Which code may be a server's, judged by byte searches.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

pub use crate::repo::code_files::{Language, Role, role};
use crate::support::words::listed;

const BUILD_FOLDERS: &str = "dist build out lib bundle bin esm cjs";

/// What code or a manifest says when it uses an MCP SDK, in any letter case.
const SDK: &[&str] = &[
    "modelcontextprotocol",
    "fastmcp",
    "mcpserver",
    "from mcp",
    "import mcp",
    "mcp-go",
    "go-mcp",
    "rust-mcp-sdk",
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
    "ServerHandler for ",
    "mcp_golang.NewServer(",
    "extends McpServer",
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
    "\"tools/list\" =>",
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
    "input_schema",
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

/// Whether a package is one whose calls say more than its code, so that an import of it is not followed.
pub fn is_known_library(name: &str) -> bool {
    const NAMES: &str = "mcp fastmcp rmcp rust-mcp-sdk mcp-framework mcp-handler litemcp zod pydantic \
        @modelcontextprotocol/sdk @modelcontextprotocol/server";
    listed(NAMES, name) || name.ends_with("/mcp-go") || name.ends_with("modelcontextprotocol/go-sdk")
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

/// Whether a path below a package's root looks like a build's output.
pub fn is_built(path: &str) -> bool {
    path.split('/').take_while(|folder| *folder != "src").any(|folder| listed(BUILD_FOLDERS, folder))
}
