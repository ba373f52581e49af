//! What files without a config's structure hold: credentials, and the files that they import.

use super::markdown::{self, Block};
use crate::detect::secrets::{self, Secret, ValuePosition};
use crate::model::{File, Reference};
use crate::repo::discover::{self, Input, Role};
use crate::support::paths::file_name;
use crate::support::syntax::{self, Syntax, Text};
use crate::support::words::listed;

pub fn read(input: &Input, text: &Text, file: &mut File) {
    // A skill's own files are full of examples, wherever they lie.
    let is_written = || {
        ["/skills/", "/plugins/", "/extensions/"].iter().any(|folder| input.seen_as.contains(folder))
            || super::conduct::language_of_name(&input.seen_as).is_some()
    };
    file.add_secrets(match input.role {
        Role::Script | Role::State if is_binary(text) => return,
        Role::State if !is_written() => secrets::machine_made(text),
        Role::State | Role::Script => secrets::in_prose(text),
        Role::Instructions => [secrets::in_prose(text), in_shown_configs(text)].concat(),
        Role::Guide | Role::Page => in_shown_configs(text),
        _ => return,
    });
    if input.role == Role::Instructions
        && listed("claude.md claude.local.md gemini.md agents.md", &file_name(&input.seen_as).to_lowercase())
    {
        let imports =
            text.split_whitespace().filter_map(|word| word.strip_prefix('@')).filter(|path| path.ends_with(".md"));
        file.references.extend(imports.map(|path| Reference {
            path: text.locate(path),
            role: Role::Instructions,
            required: false,
        }));
    }
}

pub fn is_binary(text: &str) -> bool {
    text.as_bytes()[..text.len().min(1024)].contains(&0)
}

/// The machine-made credentials in the MCP configs and `mcp add` lines that a page shows.
fn in_shown_configs(text: &Text) -> Vec<Secret> {
    if !discover::may_show_config(text.as_bytes()) {
        return Vec::new();
    }
    let (mut found, adds_server) = (Vec::new(), memchr::memmem::find(text.as_bytes(), b"mcp add").is_some());
    for block in markdown::blocks(text) {
        let body = match block {
            Block::Prose(_) if !adds_server => continue,
            Block::Prose(body) | Block::Code { body, .. } => body,
        };
        let body = text.locate(body);
        let is_config = ["mcpServers", "mcp_servers", "context_servers"].iter().any(|key| body.contains(key))
            || (body.contains("\"command\"") || body.contains("\"url\"")) && body.to_lowercase().contains("mcp");
        if is_config && matches!(block, Block::Code { .. }) {
            let roots = [Syntax::Json, Syntax::Toml].into_iter().find_map(|syntax| syntax::parse(&body, syntax).ok());
            match roots {
                Some(roots) => found.extend(roots.iter().flat_map(|root| secrets::in_tree(None, root))),
                None => found.extend(secrets::machine_made(&body)),
            }
        }
        let mut from = 0;
        for (at, _) in body.match_indices("mcp add") {
            if at >= from {
                let lines = body[at..].split_inclusive('\n');
                let length = lines.scan(true, |goes_on, line| {
                    std::mem::replace(goes_on, line.trim_end().ends_with('\\')).then_some(line.len())
                });
                from = at + length.sum::<usize>();
                found.extend(secrets::in_value(None, &body.slice(at..from), ValuePosition::Text));
            }
        }
    }
    found.retain(Secret::is_machine_made);
    found
}
