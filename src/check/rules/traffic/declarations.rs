//! Matching the tools that recordings call with those that captures declare.

use std::collections::{HashMap, HashSet};

use crate::model::traffic::Call;
use crate::model::{Capture, File, Project};
use crate::support::words::squashed;

/// A server's name and a tool's.
pub type Declared<'a> = (&'a str, &'a str);

pub struct Declarations<'a> {
    pub captures: Vec<&'a Capture>,
    pub recordings: Vec<&'a File>,
    by_name: HashMap<&'a str, HashSet<Declared<'a>>>,
    /// By the letters of server and tool together, as clients join them.
    by_prefixed_name: HashMap<String, HashSet<Declared<'a>>>,
}

impl<'a> Declarations<'a> {
    /// Samples say nothing about the live files, so each side is compared by itself.
    /// A side that lacks either calls or captures has nothing to compare.
    pub fn of(project: &'a Project) -> impl Iterator<Item = Self> {
        [false, true].into_iter().filter_map(|sample| {
            let files = project.files.iter().filter(|file| file.sample == sample);
            let recordings: Vec<_> = files.clone().filter(|file| super::calls(file).next().is_some()).collect();
            let captures: Vec<_> = files.flat_map(|file| &file.captures).collect();
            (!recordings.is_empty() && !captures.is_empty()).then(|| Self::new(captures, recordings))
        })
    }

    fn new(captures: Vec<&'a Capture>, recordings: Vec<&'a File>) -> Self {
        let (mut by_name, mut by_prefixed_name) = (HashMap::<_, HashSet<_>>::new(), HashMap::<_, HashSet<_>>::new());
        for capture in &captures {
            for tool in &capture.tools {
                let declared = (capture.server.as_str(), tool.name.as_str());
                by_name.entry(declared.1).or_default().insert(declared);
                by_prefixed_name.entry(squashed(declared.0) + &squashed(declared.1)).or_default().insert(declared);
            }
        }
        Self { captures, recordings, by_name, by_prefixed_name }
    }

    /// The declared tools that a call may have gone to.
    pub fn matching(&self, call: &Call) -> Option<&HashSet<Declared<'a>>> {
        let exact = self.by_name.get(call.tool.as_str());
        // A HAR has the name as the server knows it. An agent's span may have the client's prefixed one.
        if exact.is_some() || call.server.is_some() {
            return exact;
        }
        let joined = squashed(&call.tool);
        let prefixed =
            self.by_prefixed_name.get(&joined).or_else(|| self.by_prefixed_name.get(joined.strip_prefix("mcp")?));
        prefixed.or_else(|| self.by_name.get(call.tool.strip_prefix("mcp__")?.split_once("__")?.1))
    }
}
