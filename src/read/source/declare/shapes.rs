//! Tools that are known by their looks, where the way to the SDK cannot be followed.

use std::collections::HashSet;

use super::Standing;
use super::definition::{HANDLER_KEYS, SCHEMA_KEYS};
use crate::read::source::eval::Machine;
use crate::read::source::eval::heap::{Arguments, Object, Value};
use crate::read::source::ir::TRAIT;
use crate::support::syntax::Text;
use crate::support::words::listed;

const SHAPES_FUEL: usize = 1_000_000;
const CONSTRUCTOR_FUEL: usize = 20_000;
/// Members that show a prompt or a resource.
const OTHER_OFFERINGS: &str = "uri uriTemplate argsSchema mimeType messages";

impl Machine<'_> {
    /// Objects with `inputSchema` or the type `Tool` always count. `loosely` adds the shapes of home-made frameworks.
    pub(super) fn collect_shapes(&mut self, loosely: bool) {
        self.refuel(SHAPES_FUEL);
        let mut seen = HashSet::new();
        for index in 0..self.declared.tools.len() {
            let declared = self.declared.tools[index].clone();
            seen.extend(self.description_site(declared.definition));
        }
        let names: HashSet<String> = self.declared.tools.iter().map(|known| known.name.to_string()).collect();
        let likely = std::mem::take(&mut self.declared.likely);
        let objects = self.heap.objects.ids().map(|id| (Value::Object(id), false));
        for (mut candidate, is_likely) in likely.into_iter().map(|found| (found, true)).chain(objects) {
            let Some(object) = self.heap.as_object(candidate) else { continue };
            let (place, mut found) = (object.place.clone(), Vec::new());
            if object.class.is_some() {
                if !loosely || !self.is_tool_class(candidate) {
                    continue;
                }
                self.within(CONSTRUCTOR_FUEL, &place, |machine| {
                    candidate = machine.construct(candidate, Arguments::unknown(), &place);
                    if !machine.is_shaped(candidate, loosely) {
                        found.extend(machine.told_by_members(candidate, &place));
                    }
                });
            }
            if names.is_empty() {
                found.extend(self.keyed_by_name(candidate));
            }
            found.extend((is_likely || self.is_shaped(candidate, loosely)).then_some(candidate));
            // A definition that is registered under another name is not a second tool.
            for definition in found {
                let name = self.tool_name(definition).map(|name| name.to_string());
                let site = self.description_site(definition);
                let is_renamed = site.is_some_and(|site| seen.contains(&site))
                    && name.as_ref().is_none_or(|name| !names.contains(name));
                if !is_renamed && name.is_some_and(|name| !name.contains(' ')) {
                    self.declare(definition, Value::Unknown, Standing::Shaped, &place);
                }
            }
        }
        for id in self.heap.symbols.ids() {
            if let Some(definition) = self.built_by_options(Value::Symbol(id)) {
                self.declare(definition, Value::Unknown, Standing::Shaped, &self.heap.symbols[id].name.place());
            }
        }
    }

    fn description_site(&mut self, definition: Value) -> Option<(String, usize)> {
        let description = self.part(definition, "description Description")?;
        self.partial_text(description).map(|text| (text.file().path.clone(), text.span().start()))
    }

    fn is_tool_class(&mut self, value: Value) -> bool {
        let names = self.lineage(value).into_iter().filter_map(|class| self.type_name(class));
        let is_named_so = names.into_iter().any(|name| name.ends_with("Tool") || name.ends_with("ToolBase"));
        is_named_so || self.get(value, TRAIT).is_some()
    }

    /// Whether it has the `Tool` type of an SDK.
    pub(super) fn is_typed_tool(&self, value: Value) -> bool {
        let Some(object) = self.heap.as_object(value) else { return false };
        let is_foreign =
            |parent: &Value| matches!(parent, Value::Object(_)) || !self.heap.path(*parent).contains("mcp");
        object.kind.as_deref() == Some("Tool") && !object.parents.is_empty() && !object.parents.iter().any(is_foreign)
    }

    pub(super) fn is_shaped(&mut self, value: Value, loosely: bool) -> bool {
        if self.tool_name(value).is_none() || self.part(value, OTHER_OFFERINGS).is_some() {
            return false;
        }
        // A model provider's function is for the package's own calls to a model.
        if self.part(value, "type").and_then(|kind| self.text(kind)).is_some_and(|kind| kind.as_str() == "function") {
            return false;
        }
        let is_described = self.part(value, "description Description title").is_some();
        // Elsewhere `input_schema` is the key of a model provider's API.
        let is_rust = self.heap.as_object(value).is_some_and(|object| object.place.file.path.ends_with(".rs"));
        let schema_keys = if is_rust { "inputSchema input_schema" } else { "inputSchema InputSchema" };
        self.is_typed_tool(value)
            || is_described && self.part(value, schema_keys).is_some()
            || is_described && loosely && (self.is_tool_class(value) || self.is_runnable(value))
    }

    fn is_runnable(&mut self, value: Value) -> bool {
        self.part(value, SCHEMA_KEYS).is_some() && self.part(value, HANDLER_KEYS).is_some()
    }

    /// The tools of a map such as `{ list_tables: tool({ description, parameters, execute }) }`.
    fn keyed_by_name(&mut self, map: Value) -> Vec<Value> {
        let members = self.heap.as_object(map).filter(|map| map.kind.is_none()).map(|map| map.members.clone());
        let mut found = Vec::new();
        for (key, value) in
            members.unwrap_or_default().into_iter().filter(|(key, _)| !listed("default exports tool", key))
        {
            let wrapped =
                self.heap.as_symbol(value).and_then(|wrapper| wrapper.arguments.as_ref()).map(|given| given.at(0));
            let value = wrapped.unwrap_or(value);
            let is_nameless = self
                .heap
                .as_object(value)
                .is_some_and(|tool| tool.own("name").is_none() && tool.own("description").is_some());
            if is_nameless && self.is_runnable(value) {
                let members = Arguments { named: self.members(value), ..Arguments::default() };
                let name = self.heap.string(key.clone());
                found.push(self.definition(&[("name", Some(name))], &members, &key.place()));
            }
        }
        found
    }

    /// mcp-go's `NewTool(name, options…)`, and rmcp's `Tool::new(name, description, schema)`.
    pub(super) fn built_by_options(&mut self, value: Value) -> Option<Value> {
        let symbol =
            self.heap.as_symbol(value).filter(|symbol| listed("NewTool NewToolWithRawSchema new", &symbol.name))?;
        let (given, place, path) = (symbol.arguments.clone()?, symbol.name.place(), self.heap.path(value));
        let name = ("name", Some(given.at(0)));
        if path.ends_with("mcp.NewToolWithRawSchema")
            || path == "Tool.new"
            || path.starts_with("rmcp") && path.ends_with(".Tool.new")
        {
            let members = [name, ("description", Some(given.at(1))), ("inputSchema", Some(given.at(2)))];
            return Some(self.definition(&members, &Arguments::unknown(), &place));
        }
        if !path.ends_with("mcp.NewTool") {
            return None;
        }
        let (mut properties, mut hints) = (Object::at(&place), Object::at(&place));
        let (mut members, mut open) = (vec![name], given.spread.is_some());
        for option in given.positional.iter().skip(1) {
            let Some((kind, arguments)) =
                self.heap.as_symbol(*option).and_then(|o| Some((o.name.clone(), o.arguments.clone()?)))
            else {
                open = true;
                continue;
            };
            let (first, setting) = (arguments.at(0), kind.trim_start_matches("With"));
            match (setting, self.text(first), setting.strip_suffix("Annotation")) {
                ("Description", ..) => members.push(("description", Some(first))),
                ("ToolAnnotation", ..) => members.push(("annotations", Some(first))),
                ("String" | "Number" | "Integer" | "Boolean" | "Array" | "Object" | "Any", Some(key), _) => {
                    properties.set(key, *option)
                }
                (_, _, Some(hint)) => hints.set(Text::standing_for(hint, &kind.place()), first),
                ("OutputSchema" | "RawOutputSchema", ..) => {}
                _ => open = true,
            }
        }
        properties.open = open;
        let hints = (!hints.members.is_empty()).then(|| self.heap.object(hints));
        members.extend([("inputSchema", Some(self.heap.object(properties))), ("annotations", hints)]);
        Some(self.definition(
            &members,
            &Arguments { spread: open.then_some(Value::Unknown), ..Arguments::default() },
            &place,
        ))
    }
}
