//! What is known of the standard libraries, and of the helpers that compilers emit.

use super::Machine;
use super::heap::{Arguments, Closure, Object, Value};
use crate::support::syntax::{Place, Text};
use crate::support::words::listed;

/// Functions that give their first argument back, as far as it matters here.
const TRANSPARENT: &str = "Boolean bool String str string Object.freeze Object.seal Promise.resolve Promise.all Array.from \
    structuredClone util.promisify promisify list tuple set frozenset sorted reversed Set textwrap.dedent dedent \
    inspect.cleandoc copy.deepcopy copy.copy staticmethod classmethod Some Ok Box.new Arc.new std.sync.Arc.new \
    String.from Cow.Borrowed std.borrow.Cow.Borrowed std.borrow.Cow.Owned String.raw strings.TrimSpace indoc!";
const PATH_JOINERS: &str = "path.join path.resolve path.posix.join path.posix.resolve path.normalize os.path.join \
    pathlib.Path pathlib.PurePath path.filepath.Join path.Join";
/// Functions that build a record from named arguments.
const RECORDS: &str = "Tool MCPTool ToolAnnotations ListToolsResult SimpleNamespace";

impl Machine<'_> {
    /// Helpers of tsc, Babel and bundlers, known by name since their bodies use reflection.
    pub(super) fn compiler_helper(&mut self, name: &str, given: &Arguments, place: &Place) -> Option<Value> {
        Some(match name {
            "__importDefault"
            | "__importStar"
            | "__toESM"
            | "_interopRequireDefault"
            | "_interopRequireWildcard"
            | "__name"
            | "__toCommonJS" => given.at(0),
            "__awaiter" | "__async" => {
                let Value::Function(body) = *given.positional.last()? else { return None };
                let body = self.heap.closure(Closure { receiver: Some(given.at(0)), ..self.heap.closures[body] });
                self.call(body, Arguments::default(), place)
            }
            // A translation function gives its default text, after the key if it takes one.
            "t" | "gettext"
                if self.partial_text(*given.positional.last()?)?.contains(' ')
                    && given.positional.len() == 1 + usize::from(name == "t") =>
            {
                self.merge(Value::Unknown, *given.positional.last()?)
            }
            "__spreadValues" | "__spreadProps" | "__assign" | "__spreadArray" => {
                self.combined(&given.positional, place)
            }
            "__publicField" | "_defineProperty" | "setattr" => {
                let key = self.text(given.at(1));
                self.set_member(given.at(0), key, given.at(2));
                Value::Null
            }
            _ => return None,
        })
    }

    /// Whether a call goes into a bundled copy of Zod. Its calls say more than its code.
    pub(super) fn is_schema_library(&self, receiver: Value, method: &str) -> bool {
        method == "describe" || self.heap.as_object(receiver).is_some_and(|found| found.own("ZodString").is_some())
    }

    /// Whether a function only turns a Zod schema into JSON Schema and tidies that, which leaves its parameters.
    pub(super) fn converts_schema(&self, closure: &Closure, given: &Arguments) -> bool {
        const LOOK_AHEAD: usize = 512;
        let parameter = closure.function.parameters.first().and_then(|first| first.name());
        let (Some(parameter), Value::Symbol(_)) = (parameter, given.at(0)) else { return false };
        let code = closure.function.body.spelling();
        let start = &code[..code.floor_char_boundary(LOOK_AHEAD)];
        let is_converted =
            ["zodToJsonSchema", "toJSONSchema"].iter().any(|name| start.contains(&format!("{name}({parameter}")));
        is_converted && closure.function.parameters.len() == 1 && !start.contains("inputSchema")
    }

    /// The name of the Zod function that this is, in a bundle that has renamed it.
    pub(super) fn schema_constructor(&self, closure: &Closure) -> Option<&'static str> {
        const MAX_LENGTH: usize = 400;
        const KINDS: [(&str, &str); 6] = [
            ("object", "ZodObject"),
            ("string", "ZodString"),
            ("number", "ZodNumber"),
            ("boolean", "ZodBoolean"),
            ("array", "ZodArray"),
            ("enum", "ZodEnum"),
        ];
        let code = closure.function.body.spelling();
        let (_, after) = Some(code)
            .filter(|code| code.len() < MAX_LENGTH && code.contains("new ") && code.contains("..."))?
            .split_once("type")?;
        let value = after.split([',', '}']).next()?.trim_end();
        let is_kind =
            |(kind, class): &(&str, &str)| value.ends_with(class) || value.trim_matches([':', ' ', '"']) == *kind;
        KINDS.into_iter().find(is_kind).map(|(kind, _)| kind)
    }

    /// The members of Zod's schemas that code reads back: `shape` and a literal's `value`.
    pub(super) fn schema_member(&mut self, schema: Value, key: &Text) -> Option<Value> {
        let mut shapes = Vec::new();
        for link in self.heap.chain(schema).take_while(|_| matches!(key.as_str(), "shape" | "value")) {
            let first = link.arguments.as_ref()?.at(0);
            match (link.name.as_str(), key.as_str()) {
                ("literal", "value") => return Some(first),
                ("extend", _) => shapes.insert(0, first),
                ("object" | "strictObject" | "looseObject", "shape") => {
                    shapes.insert(0, first);
                    break;
                }
                ("describe" | "strict" | "passthrough", _) => {}
                _ => return None,
            }
        }
        let has_base = self.heap.chain(schema).any(|link| link.name.ends_with("bject"));
        (has_base && !shapes.is_empty()).then(|| self.combined(&shapes, &key.place()))
    }

    pub(super) fn builtin_function(&mut self, callee: Value, given: &Arguments, place: &Place) -> Option<Value> {
        let (path, first) = (self.heap.path(callee), given.at(0));
        let symbol = self.heap.as_symbol(callee)?.clone();
        let from = |at: usize| Arguments {
            positional: given.positional.get(at..).unwrap_or_default().to_vec(),
            ..given.clone()
        };
        Some(match path.as_str() {
            "functools.wraps" => {
                let wrapped = symbol.arguments?.at(0);
                for key in ["__name__", "__doc__"] {
                    let value = self.get(wrapped, key).unwrap_or(Value::Null);
                    self.set_member(first, Some(Text::standing_for(key, place)), value);
                }
                let innermost = self.get(wrapped, "__wrapped__").unwrap_or(wrapped);
                self.set_member(first, Some(Text::standing_for("__wrapped__", place)), innermost);
                first
            }
            "functools.partial" if symbol.arguments.is_some() => {
                let mut all = symbol.arguments?;
                let function = all.at(0);
                all.positional = all.positional.into_iter().skip(1).chain(given.positional.clone()).collect();
                all.named.retain(|(key, _)| given.named(key).is_none());
                all.named.extend(given.named.iter().cloned());
                self.call(function, Arguments { spread: given.spread.or(all.spread), ..all }, place)
            }
            _ if symbol.arguments.is_some() => return None,
            "type" => *self.heap.as_object(first)?.parents.first()?,
            "Object.keys" | "Object.values" | "Object.entries" => self.view(first, &symbol.name),
            "Object.fromEntries" | "Map" | "dict" => self.mapping(given, place),
            "Object.assign" => match first {
                Value::Object(target) => self.assign(target, &from(1).positional, place),
                _ => first,
            },
            "Object.defineProperty" => {
                let getter = self.get(given.at(2), "get");
                let value =
                    self.get(given.at(2), "value").or_else(|| Some(self.call(getter?, Arguments::default(), place)));
                let key = self.text(given.at(1));
                self.set_member(first, key, value?);
                first
            }
            "getattr" => match self.index(first, given.at(1), place) {
                Value::Null | Value::Unknown => self.merge(Value::Unknown, given.at(2)),
                found => found,
            },
            "os.getenv" | "os.environ.get" => self.merge(Value::Unknown, given.at(1)),
            "make" if self.type_name(first).is_some_and(|kind| kind.as_str() == "list") => {
                self.heap.list(Vec::new(), false)
            }
            "make" => self.heap.object(Object::at(place)),
            "typing.cast" => given.at(1),
            "append" => {
                let added = self.heap.list(from(1).positional, given.spread.is_some());
                self.combined(&[first, added], place)
            }
            "Array" | "Vec.new" | "list" | "set" | "Set" if given.positional.is_empty() => {
                self.heap.list(Vec::new(), false)
            }
            "fmt.Sprintf" | "util.format" => self.format(first, '%', &from(1), place),
            "format!" => self.format(first, '{', &from(1), place),
            "concat!" => self.concat(&given.positional, place),
            "strings.Join" => {
                let (items, _) = self.rounds(first);
                self.separated(&items, given.at(1), place)
            }
            "any" | "all" => self.rounds(first).0.into_iter().find(|item| matches!(item, Value::Tested(_)))?,
            "asyncio.to_thread" | "anyio.to_thread.run_sync" => self.call(first, from(1), place),
            "functools.partial" if self.tracker.is_some() => self.call(first, from(1), place),
            _ if symbol.name.as_str() == "run_in_executor" => self.call(given.at(1), from(2), place),
            _ if symbol.name.ends_with("Ptr") || path.ends_with(".ptr.To") || listed(TRANSPARENT, &path) => first,
            _ if listed(PATH_JOINERS, &path) => self.join_path(&given.positional, place),
            _ if listed(RECORDS, &symbol.name) && given.positional.is_empty() => {
                let mut record = self.record(given, place);
                record.parents.push(callee);
                self.heap.object(Object { kind: Some(symbol.name), ..record })
            }
            _ => return None,
        })
    }

    pub(super) fn builtin_method(
        &mut self,
        receiver: Value,
        name: &str,
        given: &Arguments,
        place: &Place,
    ) -> Option<Value> {
        let rest = || Arguments::of(given.positional.get(1..).unwrap_or_default());
        match (receiver, name) {
            (_, "then") => Some(self.call(given.at(0), Arguments::of(&[receiver]), place)),
            (Value::Function(id), "bind" | "call" | "apply") => {
                let bound = self.heap.closure(Closure { receiver: Some(given.at(0)), ..self.heap.closures[id] });
                Some(match name {
                    "bind" => bound,
                    "call" => self.call(bound, rest(), place),
                    _ => self.call(bound, Arguments::of(self.heap.items(given.at(1))), place),
                })
            }
            (Value::Symbol(_), "bind") if given.positional.len() == 1 => Some(receiver),
            (Value::Object(_) | Value::List(_) | Value::Str(_), "unwrap" | "expect" | "into" | "catch" | "as_ref") => {
                Some(receiver)
            }
            (Value::Str(_), _) => self.string_method(receiver, name, given, place),
            (Value::List(id), _) => self.list_method(id, name, given, place),
            (Value::Object(id), "model_json_schema" | "schema") if self.heap.objects[id].class.is_some() => {
                Some(receiver)
            }
            (Value::Object(id), _)
                if self.heap.objects[id].parents.iter().all(|parent| matches!(parent, Value::Tainted(_))) =>
            {
                self.map_method(id, name, given, place)
            }
            (Value::Object(_), "model_dump" | "dict") => Some(receiver),
            (Value::Unknown | Value::Symbol(_), _) if matches!(given.at(0), Value::Function(_)) => {
                self.each(receiver, name, given, place)
            }
            _ => None,
        }
    }
}
