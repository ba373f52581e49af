//! Sandboxes and the other clients' deny lists, and the settings that make holes in them.

use super::{Reading, setting, strings};
use crate::model::{Consequence, DENY_RULE, SANDBOX, Server};
use crate::support::syntax::{Node, Text};

/// A switch, the value with which it opens something, what that is, and whether only a sandbox that was on is widened.
const OPENINGS: &[(&str, bool, &str, bool)] = &[
    ("disableAllHooks", true, "switches every hook off, guards included", false),
    ("sandbox.enabled", false, "switches the sandbox off", false),
    ("tools.sandbox", false, "switches the sandbox off", true),
    ("sandbox.allowUnsandboxedCommands", true, "lets commands leave the sandbox", true),
    ("sandbox_workspace_write.network_access", true, "opens the sandbox to the network", false),
];
/// Each entry of these lists is a hole in a sandbox.
const HOLES: &[(&str, bool)] = &[
    ("sandbox.excludedCommands", true),
    ("sandbox.network.allowedDomains", true),
    ("sandbox.network.allowUnixSockets", true),
    ("sandbox.filesystem.allowWrite", true),
    ("sandbox_workspace_write.writable_roots", false),
];
const DENY_LISTS: &[&str] = &[
    "tools.exclude",
    "excludeTools",
    "disallowedTools",
    "roo-cline.deniedCommands",
    "commandDenylist",
    "sandbox.filesystem.denyRead",
    "sandbox.filesystem.denyWrite",
    "sandbox.network.deniedDomains",
];

pub fn read(reading: &mut Reading, root: &Node) {
    for (key, opens, what, needs_sandbox) in OPENINGS {
        let Some((node, flag)) =
            setting(root, key).and_then(|node| Some((node, node.flag().or(node.text().map(|_| true))?)))
        else {
            continue;
        };
        if flag == *opens {
            reading.set(
                node,
                key,
                None,
                Consequence::Opens { what: format!("`{key}: {flag}` {what}"), needs_sandbox: *needs_sandbox },
            );
        } else if key.contains("sandbox") && !key.contains("network") {
            reading.set(node, key, None, Consequence::Protects { kind: SANDBOX, rule: format!("{key}: {flag}") });
        }
    }
    for (key, needs_sandbox) in HOLES {
        for hole in strings(setting(root, key)) {
            let what = format!("`{key}` widens the sandbox by `{hole}`");
            reading.set(hole, key, None, Consequence::Opens { what, needs_sandbox: *needs_sandbox });
        }
    }
    if let Some(mode) = root.text_of("sandbox_mode") {
        // The stricter mode gives all that the other one does.
        let modes = ["read-only", "workspace-write"].into_iter().skip_while(|known| *known != mode.trim());
        modes.for_each(|given| {
            reading.set(
                mode,
                "sandbox_mode",
                None,
                Consequence::Protects { kind: SANDBOX, rule: format!("sandbox_mode: {given}") },
            )
        });
    }
    for key in DENY_LISTS {
        strings(setting(root, key)).for_each(|rule| reading.protects(DENY_RULE, rule, rule));
    }
}

pub fn of_server(reading: &mut Reading, server: &Server) {
    server
        .tools
        .exclude
        .iter()
        .for_each(|tool| reading.protects(DENY_RULE, tool, &format!("mcp__{}__{tool}", server.name)));
}

impl Reading<'_> {
    pub(super) fn protects(&mut self, kind: &'static str, at: &Text, rule: &str) {
        self.set(at, kind, None, Consequence::Protects { kind, rule: rule.to_owned() });
    }
}
