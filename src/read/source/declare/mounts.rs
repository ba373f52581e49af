//! FastMCP's composition: a server that is mounted on another lends it its tools, under a prefix.

use crate::read::source::eval::Machine;
use crate::read::source::eval::heap::{Arguments, Value};
use crate::read::source::limits::Limit;
use crate::support::syntax::Text;

const MAX_MOUNTS: usize = 256;
const MAX_NESTING: usize = 8;

pub struct Mount {
    child: Value,
    parent: Value,
    prefix: Option<Text>,
}

impl Machine<'_> {
    /// The order of server and prefix differs between versions.
    pub(super) fn notice_mount(&mut self, parent: Value, given: &Arguments) {
        let mut candidates = given.values().flat_map(|value| self.lineage(value));
        let Some(child) = candidates.find(|value| self.heap.path(*value).to_lowercase().contains("mcp")) else {
            return;
        };
        let prefix = given.values().find_map(|value| self.text(value)).filter(|prefix| !prefix.is_empty());
        if self.declared.mounts.len() >= MAX_MOUNTS {
            self.cut(Limit::Count);
        } else if child != parent {
            self.declared.mounts.push(Mount { child, parent, prefix });
        }
    }

    pub(super) fn apply_mounts(&mut self) {
        let declared = &mut self.declared;
        for tool in &mut declared.tools {
            for depth in 0.. {
                let Some(mount) = declared.mounts.iter().find(|mount| mount.child == tool.server) else { break };
                if depth == MAX_NESTING {
                    self.heap.cuts.note(Limit::Depth, &tool.name.place());
                    break;
                }
                if let Some(prefix) = &mount.prefix {
                    tool.name = Text::standing_for(&format!("{prefix}_{}", tool.name), &tool.name.place());
                }
                tool.server = mount.parent;
            }
        }
        if declared.tools.iter().any(|tool| declared.mounts.iter().any(|mount| mount.parent == tool.server)) {
            declared.servers.clear();
        }
    }
}
