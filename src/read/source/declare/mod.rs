//! Finds a package's tools: runs its top level, then the functions that nothing called, and notes what they declare.

mod definition;
mod homemade;
mod mounts;
mod schema;
mod shapes;
mod styles;

use std::collections::{BTreeMap, HashSet};

pub use definition::{Extracted, Identity};
use rayon::prelude::*;

use super::eval::Machine;
use super::eval::heap::{Arguments, ClosureId, Value};
use super::files::{FileId, SourceFile};
use super::ir::Function;
use super::limits::Limit;
use super::select::{starts_server, tool_mentions};
use crate::support::syntax::{Place, Span, Text};

/// The steps for a function that is run on a guess.
const GUESS_FUEL: usize = 200_000;
const MAX_TOOLS: usize = 10_000;
const NAME_KEYS: &str = "name Name toolName";

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Handler {
    pub function: ClosureId,
    /// It serves every tool, and is told which one is meant.
    pub dispatches: bool,
}

/// How sure it is that a definition is a tool, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// It looks like one.
    Shaped,
    /// A list handler returns it.
    Listed,
    /// It is handed to an SDK.
    Registered,
}

#[derive(Clone)]
pub struct Declaration {
    name: Text,
    /// An object with MCP's keys, or those of a framework.
    definition: Value,
    server: Value,
    standing: Standing,
}

#[derive(Default)]
pub struct Declared {
    pub tools: Vec<Declaration>,
    /// How often a tool was declared whose name is not known.
    pub unresolved: usize,
    /// The places that declare tools, each with `None` once it has given a name.
    sites: BTreeMap<(String, Span), Option<Place>>,
    listers: Vec<(ClosureId, Value)>,
    dispatchers: Vec<ClosureId>,
    /// Definitions that were handed to code which may not be an SDK's.
    likely: Vec<Value>,
    servers: Vec<Value>,
    mounts: Vec<mounts::Mount>,
    guessed: HashSet<*const Function>,
}

/// The places that hand tools to an SDK.
pub struct Sites {
    pub named: Vec<(String, Span)>,
    /// Those whose tools could not be found.
    pub lost: Vec<Place>,
}

impl Machine<'_> {
    pub fn discover(&mut self, files: &[FileId], is_server: bool) -> Sites {
        self.explore(files, SourceFile::may_declare);
        self.list();
        let is_lost = self.declared.tools.is_empty() || self.declared.sites.values().any(Option::is_some);
        if is_lost {
            self.explore(files, |file| !tool_mentions(&file.input.bytes).is_empty());
            self.list();
        }
        self.apply_mounts();
        let named = self.declared.tools.len();
        if is_server || !self.declared.sites.is_empty() {
            self.collect_shapes(named == 0 || self.declared.unresolved > 0);
        }
        let (sites, has_shapes) = (&self.declared.sites, self.declared.tools.len() > named);
        let lost = sites.values().flatten().filter(|site| !has_shapes && !site.file.text.contains("_registeredTools"));
        let named = sites.iter().filter(|(_, lost)| has_shapes || lost.is_none()).map(|(site, _)| site.clone());
        Sites { named: named.collect(), lost: lost.cloned().collect() }
    }

    fn explore(&mut self, files: &[FileId], screen: fn(&SourceFile) -> bool) {
        let sources = self.sources;
        let is_seed = |file: &&FileId| screen(&sources.files[**file]) && sources.files[**file].parsed().code.is_some();
        let seeds: Vec<FileId> = files.par_iter().filter(is_seed).copied().collect();
        let entries = seeds.iter().filter(|file| starts_server(&sources.files[**file].input.bytes));
        entries.chain(&seeds).for_each(|file| _ = self.load(*file));
        let mut next = 0;
        while next < self.heap.closures.len() && !self.is_exhausted() {
            // Callers tend to come after what they call, and know more.
            let wave = (next..self.heap.closures.len()).rev();
            next = self.heap.closures.len();
            for id in wave {
                let closure = self.heap.closures[id];
                let (file, function) = (self.heap.scopes[closure.scope].file, std::ptr::from_ref(closure.function));
                let is_promising = seeds.binary_search(&file).is_ok() && sources.mentions_tool(file, closure.place);
                if is_promising && !self.covered.contains(&function) && self.declared.guessed.insert(function) {
                    self.guess(id);
                }
            }
        }
    }

    fn guess(&mut self, id: ClosureId) -> Value {
        let closure = self.heap.closures[id];
        if closure.function.owner.is_some() && closure.function.name.as_deref() == Some("call_tool") {
            self.declared.dispatchers.push(id);
        }
        self.within(GUESS_FUEL, closure.place, |machine| {
            let function = machine.with_receiver(id);
            machine.call(function, Arguments::unknown(), closure.place)
        })
    }

    /// Runs the `tools/list` handlers, now that the registries which they read are filled.
    fn list(&mut self) {
        for (lister, server) in self.declared.listers.clone() {
            let result = self.guess(lister);
            let tools = self.get(result, "tools").unwrap_or(result);
            let (mut items, _) = self.rounds(tools);
            items.extend(items.is_empty().then_some(Value::Unknown));
            for item in items {
                self.declare(item, server, Standing::Listed, self.heap.closures[lister].place);
            }
        }
    }

    fn declare(&mut self, definition: Value, server: Value, standing: Standing, site: &Place) {
        if self.tracker.is_some() {
            return;
        }
        if self.declared.tools.len() >= MAX_TOOLS {
            return self.heap.cuts.note(Limit::Count, site);
        }
        let name = self.tool_name(definition);
        if name.is_none() {
            let spelled = self.part(definition, NAME_KEYS);
            spelled.into_iter().chain([definition]).for_each(|value| self.require(value));
        }
        if standing != Standing::Shaped {
            let entry = self.declared.sites.entry((site.file.path.clone(), site.span));
            entry.or_insert_with(|| Some(site.clone())).take_if(|_| name.is_some());
            self.declared.unresolved += usize::from(name.is_none());
        }
        self.declared.tools.extend(name.map(|name| Declaration { name, definition, server, standing }));
    }

    /// The first of these members that a definition has.
    fn part(&mut self, definition: Value, keys: &str) -> Option<Value> {
        keys.split(' ').find_map(|key| self.get(definition, key).filter(|value| *value != Value::Null))
    }

    fn tool_name(&mut self, definition: Value) -> Option<Text> {
        NAME_KEYS.split(' ').filter(|_| !matches!(definition, Value::Function(_))).find_map(|key| {
            let name = self.get(definition, key)?;
            self.text(name).filter(|name| !name.trim().is_empty())
        })
    }
}
