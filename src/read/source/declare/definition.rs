//! Declarations to tools in MCP's shape, with their flows.

use std::collections::BTreeMap;

use super::schema::SchemaReader;
use super::styles::SERVERS;
use super::{Declaration, Handler, Standing};
use crate::model::{Known, Tool};
use crate::read::capture::read_tool;
use crate::read::source::eval::Machine;
use crate::read::source::eval::heap::{Object, Value};
use crate::read::source::eval::hints::is_hint;
use crate::read::source::limits::{Cuts, Limit};
use crate::read::source::select::is_built;
use crate::support::order::Order;
use crate::support::syntax::{Member, Node, Place, Text};
use crate::support::words::listed;

pub const SCHEMA_KEYS: &str =
    "inputSchema input_schema InputSchema RawInputSchema schema parameters paramsSchema argsShape";
pub const HANDLER_KEYS: &str =
    "handler execute cb callback run call handle invoke func fn Handler Execute Run Call Handle run_tool";
/// The steps for reading one definition.
const DEFINITION_FUEL: usize = 50_000;
/// The steps for following one tool's arguments.
const HANDLER_FUEL: usize = 100_000;
/// The steps for all definitions of a package, and again for all its handlers.
const PACKAGE_FUEL: usize = 5_000_000;
/// How many handlers for all tools are tried on each. Source and build output each bring their own.
const MAX_DISPATCHERS: usize = 8;

pub struct Extracted {
    pub tool: Tool,
    pub server: Option<Identity>,
}

/// What a server's constructor says.
#[derive(Clone)]
pub struct Identity {
    pub name: Text,
    pub instructions: Option<Text>,
}

struct Draft {
    tool: Tool,
    declaration: Declaration,
    constraints: Vec<(Text, Place)>,
    is_built: bool,
}

impl Machine<'_> {
    /// Each tool once. `root` is the package's folder.
    pub fn extract(&mut self, root: &str) -> Vec<Extracted> {
        let mut by_name: BTreeMap<String, Vec<Draft>> = BTreeMap::new();
        self.refuel(PACKAGE_FUEL);
        for declaration in std::mem::take(&mut self.declared.tools) {
            let place = declaration.name.place();
            let draft = self.within(DEFINITION_FUEL, &place, |machine| machine.draft(declaration, root));
            draft.into_iter().for_each(|draft| by_name.entry(draft.tool.name.to_string()).or_default().push(draft));
        }
        let drafts: Vec<Draft> = by_name.into_values().flat_map(|drafts| distinct(drafts, &self.heap.cuts)).collect();
        let (mut extracted, share) = (Vec::new(), HANDLER_FUEL.min(PACKAGE_FUEL / (drafts.len() + 1)));
        self.refuel(PACKAGE_FUEL);
        for Draft { mut tool, declaration, constraints, is_built } in drafts {
            let place = tool.name.place();
            self.heap.cuts.following = Some(place.clone());
            tool.flows = self.within(share, &place, |machine| {
                let handlers = machine.handlers(&declaration, root, is_built);
                machine.follow(extracted.len(), &tool, &constraints, &handlers)
            });
            self.heap.cuts.following = None;
            extracted.push(Extracted { tool, server: self.identity(declaration.server) });
        }
        extracted.order_by(|a, b| {
            let (a, b) = (&a.tool.name, &b.tool.name);
            (&a.file().path, a.span()).cmp(&(&b.file().path, b.span()))
        });
        extracted
    }

    fn handlers(&mut self, declaration: &Declaration, root: &str, built: bool) -> Vec<Handler> {
        let own = self.part(declaration.definition, HANDLER_KEYS).inspect(|handler| self.require(*handler));
        let own = own.and_then(|handler| self.function_in(handler));
        if own.is_some() || declaration.standing == Standing::Registered {
            return own.map(|function| Handler { function, dispatches: false }).into_iter().collect();
        }
        let mut found: Vec<Handler> = Vec::new();
        for function in self.declared.dispatchers.iter().copied() {
            let closure = self.heap.closures[function];
            let is_new =
                found.iter().all(|other| !std::ptr::eq(self.heap.closures[other.function].function, closure.function));
            if is_new && lies_in_build(closure.place, root) == built {
                if found.len() == MAX_DISPATCHERS {
                    self.cut(Limit::Count);
                    break;
                }
                found.push(Handler { function, dispatches: true });
            }
        }
        found
    }

    fn draft(&mut self, declaration: Declaration, root: &str) -> Option<Draft> {
        let (definition, name) = (declaration.definition, declaration.name.clone());
        // A part that is missing is only absent where the whole definition is in view.
        let is_whole = declaration.standing != Standing::Shaped
            && self.heap.as_object(definition).is_some_and(|found| !found.open);
        let mut known = Known { description: is_whole, parameters: is_whole, hints: is_whole };
        self.require(definition);
        let mut reader = SchemaReader::new(self, name.place());
        let mut members = vec![("name", Node::string(name.clone()))];
        if let Some(description) = reader.machine.part(definition, "description Description") {
            reader.machine.require(description);
            known.description = reader.machine.text(description).is_some();
            members.extend(reader.machine.partial_text(description).map(|text| ("description", Node::string(text))));
        }
        let schema = reader.machine.part(definition, SCHEMA_KEYS);
        members.push(("inputSchema", reader.arguments(schema)));
        known.parameters = schema.map_or(is_whole, |_| reader.is_complete);
        let constraints = std::mem::take(&mut reader.constraints);
        if let Some(annotations) = reader.machine.annotations(definition, &name.place()) {
            reader.is_complete = true;
            let hints = reader.json(annotations).filter(Node::is_object);
            known.hints = hints.is_some() && reader.is_complete;
            members.extend(hints.map(|hints| ("annotations", hints)));
        }
        for (key, spellings) in [("title", "title Title"), ("_meta", "_meta meta")] {
            members.extend(
                reader.machine.part(definition, spellings).and_then(|value| reader.json(value)).map(|node| (key, node)),
            );
        }
        let output = reader.machine.part(definition, "outputSchema output_schema OutputSchema");
        members.extend(output.map(|output| ("outputSchema", reader.arguments(Some(output)))));
        if self.steps_left() == 0 {
            known = Known { description: false, parameters: false, hints: false };
        }
        let member = |(key, value): (&str, Node)| Member { key: Text::standing_for(key, &value.place), value };
        let tool = read_tool(&Node::object(name.place(), members.into_iter().map(member).collect()), known)?;
        Some(Draft { tool, declaration, constraints, is_built: lies_in_build(&name.place(), root) })
    }

    /// Some frameworks take the hints beside the name.
    fn annotations(&mut self, definition: Value, place: &Place) -> Option<Value> {
        self.part(definition, "annotations Annotations").or_else(|| {
            let mut members = self.heap.as_object(definition)?.members.clone();
            members.retain(|(key, _)| is_hint(key));
            (!members.is_empty()).then(|| self.heap.object(Object { members, ..Object::at(place) }))
        })
    }

    fn identity(&mut self, server: Value) -> Option<Identity> {
        let given = self.heap.chain(server).find(|link| listed(SERVERS, &link.name))?.arguments.clone()?;
        let options: Vec<Value> = given.values().filter(|option| matches!(option, Value::Object(_))).collect();
        let mut setting = |keys: &str| {
            let named = keys.split(' ').find_map(|key| given.named(key));
            named.or_else(|| options.iter().find_map(|option| self.part(*option, keys)))
        };
        let (name, instructions) = (
            Some(given.at(0)).filter(|first| matches!(first, Value::Str(_))).or_else(|| setting("name Name"))?,
            setting("instructions Instructions"),
        );
        let name = self.text(name).filter(|name| !name.trim().is_empty())?;
        Some(Identity { name, instructions: instructions.and_then(|instructions| self.partial_text(instructions)) })
    }

    /// The server, where the package makes only one. Of source and build output the source counts.
    pub fn only_server(&mut self, root: &str) -> Option<Identity> {
        let mut servers: Vec<Identity> =
            self.declared.servers.clone().into_iter().filter_map(|server| self.identity(server)).collect();
        servers.order_by_key(|server| (lies_in_build(&server.name.place(), root), server.instructions.is_none()));
        servers.first().filter(|first| servers.iter().all(|other| *other.name == *first.name)).cloned()
    }
}

fn lies_in_build(place: &Place, root: &str) -> bool {
    is_built(place.file.path.strip_prefix(root).unwrap_or(&place.file.path))
}

/// Of the definitions with one name: the best, and those that are registered elsewhere with another description.
fn distinct(mut drafts: Vec<Draft>, cuts: &Cuts) -> Vec<Draft> {
    const MAX_VARIANTS: usize = 16;
    drafts.order_by_key(|Draft { tool: Tool { known, .. }, declaration, is_built, .. }| {
        let is_registered = declaration.standing == Standing::Registered;
        (
            *is_built,
            !is_registered,
            !known.description,
            !known.parameters,
            !known.hints,
            std::cmp::Reverse(declaration.standing),
        )
    });
    let mut kept: Vec<Draft> = Vec::new();
    for draft in drafts {
        let site = |tool: &Tool| (tool.name.file().path.clone(), tool.name.span());
        let differs = |other: &Draft| {
            draft.declaration.standing != Standing::Shaped
                && draft.is_built == other.is_built
                && site(&draft.tool) != site(&other.tool)
                && draft.tool.description() != other.tool.description()
        };
        if kept.iter().all(differs) {
            if kept.len() == MAX_VARIANTS {
                cuts.note(Limit::Count, &draft.tool.name.place());
                break;
            }
            kept.push(draft);
        }
    }
    kept
}
