//! The calls and decorators with which SDKs take tools.

use super::Standing;
use crate::read::source::eval::Machine;
use crate::read::source::eval::heap::{Arguments, ClosureId, Object, Root, Value};
use crate::read::source::ir::Entry;
use crate::support::syntax::{Place, Text};
use crate::support::words::listed;

pub const SERVERS: &str = "McpServer Server FastMCP MCPServer LiteMCP NewMCPServer NewServer";
/// Libraries whose `tool` is for an agent of their own.
const AGENT_LIBRARIES: &str = "pydantic_ai langchain langchain_core @langchain ai agents @openai crewai smolagents \
    strands llama_index agno";

impl Machine<'_> {
    /// An object with these members, and the named arguments. Unknown arguments leave it open.
    pub(super) fn definition(&mut self, members: &[(&str, Option<Value>)], given: &Arguments, place: &Place) -> Value {
        let lost = given.spread.is_some_and(|rest| self.is_lost(rest));
        let mut object = Object { open: given.spread.is_some(), lost, ..Object::at(place) };
        for (key, value) in members {
            value.iter().for_each(|value| object.set(Text::standing_for(key, place), *value));
        }
        for (key, value) in given.named.iter().filter(|(_, value)| *value != Value::Null) {
            object.set(key.clone(), *value);
        }
        self.heap.object(object)
    }

    fn is_agent_library(&self, receiver: Value) -> bool {
        let is_listed =
            |root: &str| listed(AGENT_LIBRARIES, root.split('/').next().unwrap_or(root)) && !root.contains("mcp");
        self.heap.chain(receiver).last().is_some_and(|first| first.root == Root::Import && is_listed(&first.name))
    }

    /// A function, also from inside a wrapper that is not part of the package.
    pub(super) fn function_in(&self, value: Value) -> Option<ClosureId> {
        let wrapped = self.heap.as_symbol(value).and_then(|wrapper| wrapper.arguments.as_ref());
        let mut candidates = std::iter::once(value).chain(wrapped.into_iter().flat_map(Arguments::values));
        candidates.find_map(|value| if let Value::Function(id) = value { Some(id) } else { None })
    }

    /// `receiver.method(given)`, or a plain call where there is no receiver.
    pub fn notice_registration(&mut self, receiver: Value, method: &Text, given: &Arguments, place: &Place) {
        let (first, last) = (given.at(0), given.positional.last().copied());
        let is_script = ![".py", ".go", ".rs"].iter().any(|ending| place.file.path.ends_with(ending));
        let definition = match method.as_str() {
            _ if listed(SERVERS, method) => return self.notice_server(receiver, method, given),
            "mount" | "import_server" if self.tracker.is_none() => return self.notice_mount(receiver, given),
            "tool" | "add_tool" | "from_function" if !is_script => match given.named("fn").unwrap_or(first) {
                function @ Value::Function(_) => self.defined_by_function(function, given, place),
                Value::Unknown if method.as_str() == "add_tool" && given.named.is_empty() => Value::Unknown,
                _ => return,
            },
            "tool" if given.positional.len() > 1 => self.defined_in_order(given, place),
            "registerTool" | "registerToolTask" | "registerAppTool" if given.positional.len() > 2 => {
                let at = usize::from(method.as_str() == "registerAppTool");
                let mut config = Arguments { named: self.members(given.at(at + 1)), ..Arguments::default() };
                config.named.retain(|(key, _)| key.as_str() != "name");
                let is_open = self.heap.as_object(given.at(at + 1)).is_none_or(|found| found.open);
                config.spread = is_open.then(|| self.rest_of(given.at(at + 1)));
                self.definition(&[("name", Some(given.at(at))), ("handler", last)], &config, place)
            }
            "addTool" if matches!(first, Value::Object(_) | Value::Unknown) && last.is_some() => first,
            "AddTool" if given.positional.len() > 1 && !matches!(first, Value::Str(_)) => {
                let server = if given.positional.len() > 2 { first } else { receiver };
                let definition = self.paired(given.at(given.positional.len() - 2), last, place);
                return self.declare(definition, server, Standing::Registered, place);
            }
            _ if self.is_agent_library(receiver) => return,
            _ => return self.notice_wrapper(method, given, place).unwrap_or_default(),
        };
        if !self.is_agent_library(receiver) {
            self.declare(definition, receiver, Standing::Registered, place);
        }
    }

    /// Python's SDK takes its handlers as arguments of the server.
    fn notice_server(&mut self, parent: Value, name: &Text, given: &Arguments) {
        let server = self.heap.symbol(parent, name.clone(), Some(given.clone()));
        let path = self.heap.path(server).to_lowercase();
        if path.contains("mcp") || path.contains("modelcontextprotocol") {
            self.declared.servers.push(server);
        }
        let handler = |key: &str| self.function_in(given.named(key)?);
        let (lister, dispatcher) = (handler("on_list_tools"), handler("on_call_tool"));
        self.declared.listers.extend(lister.map(|lister| (lister, server)));
        self.declared.dispatchers.extend(dispatcher);
    }

    /// `callee(function)`, where `callee` is the result of a call such as `server.tool(name="…")`.
    pub fn notice_decorator(&mut self, callee: Value, given: &Arguments, place: &Place) -> Option<Value> {
        let symbol = self.heap.as_symbol(callee).filter(|_| !self.is_agent_library(callee))?.clone();
        let (options, function) = (symbol.arguments?, given.at(0));
        match symbol.name.as_str() {
            "list_tools" => self.declared.listers.push((self.function_in(function)?, symbol.parent)),
            "call_tool" => self.declared.dispatchers.push(self.function_in(function)?),
            "tool" | "Tool" => {
                let mut named = self.members(options.at(0));
                if let Some(name @ (Value::Str(_) | Value::Unknown)) = options.positional.first() {
                    named.push((Text::standing_for("name", place), *name));
                }
                named.extend(options.named.iter().cloned());
                let definition = self.defined_by_function(function, &Arguments { named, ..options }, place);
                self.declare(definition, symbol.parent, Standing::Registered, place);
            }
            _ => return None,
        }
        Some(function)
    }

    /// `server.setRequestHandler(ListToolsRequestSchema, handler)` and the like. The spelling tells the request.
    pub fn notice_handler(&mut self, server: Value, method: &str, entries: &[Entry], given: &Arguments) {
        let (Some(Entry::Item(request)), "setRequestHandler" | "add_request_handler") = (entries.first(), method)
        else {
            return;
        };
        let Some(handler) = given.positional.last().and_then(|last| self.function_in(*last)) else { return };
        let is = |names: [&str; 2]| names.iter().any(|name| request.spelling().contains(name));
        if is(["ListTools", "tools/list"]) {
            self.declared.listers.push((handler, server));
        } else if is(["CallTool", "tools/call"]) {
            self.declared.dispatchers.push(handler);
        }
    }

    /// Go keeps a tool and its handler together, in a struct or as two results.
    pub fn notice_pair(&mut self, tool: Option<Value>, handler: Option<Value>) {
        let (Some(tool), Some(function)) = (tool, handler.and_then(|handler| self.function_in(handler))) else {
            return;
        };
        let place = self.heap.closures[function].place;
        if self.is_typed_tool(tool) || self.heap.as_symbol(tool).is_some_and(|made| made.name.starts_with("NewTool")) {
            let definition = self.paired(tool, handler, place);
            self.declare(definition, Value::Unknown, Standing::Registered, place);
        } else if self.tracker.is_none() && self.is_shaped(tool, false) {
            let definition = self.paired(tool, handler, place);
            self.declared.likely.push(definition);
        }
    }

    /// A Go tool with its handler. The official SDK takes the schema from the handler's last parameter.
    fn paired(&mut self, tool: Value, handler: Option<Value>, place: &Place) -> Value {
        let tool = self.built_by_options(tool).unwrap_or(tool);
        let signature = handler.filter(|_| self.part(tool, "inputSchema InputSchema RawInputSchema").is_none());
        let members = Arguments { named: self.members(tool), ..Arguments::default() };
        self.definition(&[("handler", handler), ("inputSchema", signature)], &members, place)
    }

    /// The name, description and schema come from the function, unless arguments give them.
    fn defined_by_function(&mut self, function: Value, given: &Arguments, place: &Place) -> Value {
        let (name, doc) = (self.get(function, "__name__"), self.get(function, "__doc__"));
        let has_schema = ["parameters", "input_schema"].iter().any(|key| given.named(key).is_some());
        let schema = (!has_schema).then(|| self.get(function, "__wrapped__").unwrap_or(function));
        let members = [("name", name), ("description", doc), ("inputSchema", schema), ("handler", Some(function))];
        self.definition(&members, given, place)
    }

    /// `tool(name, description?, shape?, annotations?, handler)`.
    fn defined_in_order(&mut self, given: &Arguments, place: &Place) -> Value {
        let mut middle = given.positional.get(1..given.positional.len() - 1).unwrap_or_default().to_vec();
        let has_description = matches!(middle[..], [Value::Str(_), ..] | [Value::Unknown | Value::Symbol(_), _, ..]);
        let description = has_description.then(|| middle.remove(0));
        let holds_hints = |found: &Object| found.members.iter().any(|(key, _)| key.ends_with("Hint"));
        let has_hints =
            middle.len() > 1 || middle.iter().filter_map(|value| self.heap.as_object(*value)).any(holds_hints);
        let annotations = middle.pop_if(|_| has_hints);
        let members = [
            ("name", Some(given.at(0))),
            ("description", description),
            ("inputSchema", middle.pop()),
            ("annotations", annotations),
            ("handler", given.positional.last().copied()),
        ];
        self.definition(&members, &Arguments { spread: given.spread, ..Arguments::default() }, place)
    }
}
