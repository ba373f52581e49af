//! Schemas that are spelled as calls or type expressions: Zod and its kin, annotations, mcp-go's options.

use super::{Schema, SchemaReader, UNKNOWN};
use crate::read::source::eval::heap::{Arguments, Symbol, Value};
use crate::read::source::ir;
use crate::support::syntax::Node;
use crate::support::words::listed;

const TYPES: &[(&str, &str)] = &[
    ("string", "string str String WithString Path PathBuf AnyUrl HttpUrl AnyHttpUrl EmailStr bytes url email uuid"),
    (
        "integer",
        "int integer Integer WithInteger int32 int64 uint uint32 uint64 i32 i64 u8 u16 u32 u64 usize PositiveInt",
    ),
    ("number", "number Number WithNumber float float32 float64 f32 f64"),
    ("boolean", "boolean Boolean WithBoolean bool"),
    ("object", "record dict Dict Mapping HashMap BTreeMap WithObject"),
];
const OPTIONAL: &str = "optional nullish default catch Optional Option NotRequired";
/// Calls that leave the shape of the schema before them, or of their first argument, as it is.
const NEUTRAL: &str = "shape nullable min max length int positive nonnegative nonempty trim toLowerCase strict strip \
    passthrough loose transform readonly gt gte lt lte finite meta partial required brand pipe url email datetime";
const CONSTRAINTS: &str = "regex refine superRefine uuid startsWith check Pattern AfterValidator BeforeValidator";

impl SchemaReader<'_, '_> {
    pub(super) fn chain(&mut self, value: Value) -> Schema {
        let links: Vec<Symbol> = self.machine.heap.chain(value).cloned().collect();
        let mut schema = self.typed(UNKNOWN);
        for link in links.iter().rev() {
            schema = if self.machine.spend(1) { self.link(schema, link) } else { self.typed(UNKNOWN) };
        }
        schema
    }

    /// The schema after one more call or member of a chain.
    fn link(&mut self, mut schema: Schema, link: &Symbol) -> Schema {
        let given = link.arguments.clone().unwrap_or_default();
        let (name, first) = (link.name.as_str(), given.at(0));
        let is_fresh = schema.is(UNKNOWN) && schema.members.len() == 1;
        let kind = TYPES.iter().find(|(_, names)| is_fresh && listed(names, name));
        match (name, kind) {
            (_, Some((kind, _))) => {
                schema = self.typed(kind);
                schema.optional = name.starts_with("With");
                given.values().for_each(|option| self.refine(&mut schema, option));
            }
            ("describe", _) => schema.set("description", self.prose(Some(first))),
            ("object" | "strictObject" | "looseObject" | "Object", _) => return self.shape(first),
            ("extend" | "merge" | "and" | "safeExtend", _) => {
                let added = self.shape(first);
                schema.properties.retain(|(key, _)| added.properties.iter().all(|(other, _)| **other != **key));
                schema.properties.extend(added.properties);
                schema.open |= added.open;
            }
            ("pick" | "omit", _) => {
                schema.properties.retain(|(key, _)| self.machine.get(first, key).is_some() == (name == "pick"))
            }
            ("array" | "Array" | "list" | "List" | "Sequence" | "set" | "Vec" | "WithArray", _) => {
                let items = match given.positional.first() {
                    Some(items) => self.schema(*items),
                    // A list of lists of lists… would nest without bound.
                    None if schema.is("array") => self.typed("array"),
                    None => schema,
                };
                let constraint = items.constraint.clone();
                schema = Schema { constraint, optional: name == "WithArray", ..self.typed("array") };
                schema.set("items", Some(self.node(items, &link.name.place())));
                given.values().skip(1).for_each(|option| self.refine(&mut schema, option));
            }
            ("enum" | "nativeEnum" | "literal" | "Literal", _) => return self.choices(&given),
            ("Union" | "union", _) => {
                let options = if name == "union" { self.machine.rounds(first).0 } else { given.positional.clone() };
                schema = self
                    .schema(options.iter().copied().find(|option| *option != Value::Null).unwrap_or(Value::Unknown));
                schema.optional |= options.contains(&Value::Null);
            }
            ("Annotated" | "Parameters" | "Box", _) => {
                schema = self.schema(first);
                given.values().skip(1).for_each(|option| self.refine(&mut schema, option));
            }
            ("zodToJsonSchema" | "toJSONSchema" | "RawMessage", _) => return self.schema(first),
            ("schema_for!", _) => return self.schema(first),
            _ if name.contains("schema") && given.named(ir::TYPES).is_some() => {
                let types = given.named(ir::TYPES).map_or(&[][..], |types| self.machine.heap.items(types));
                return self.schema(Arguments::of(types).at(0));
            }
            ("preprocess", _) => return self.schema(given.at(1)),
            _ if listed(OPTIONAL, name) && link.arguments.is_some() => {
                if is_fresh && !listed("default catch", name) {
                    schema = self.schema(first);
                }
                schema.set("default", self.prose(Some(first).filter(|_| name == "default")));
                schema.optional = true;
            }
            _ if listed(CONSTRAINTS, name) => schema.constraint = Some(link.name.place()),
            _ if listed(NEUTRAL, name) || is_fresh => {}
            // A member of a shape, or a call that may add properties.
            _ => match schema.properties.iter().position(|(key, _)| **key == *name) {
                Some(at) => return schema.properties.swap_remove(at).1,
                None => schema.open |= schema.is("object"),
            },
        }
        schema
    }

    /// Applies what stands beside a type: `Field(description=…)`, a plain string, or an option of mcp-go.
    pub(super) fn refine(&mut self, schema: &mut Schema, option: Value) {
        let Some(Symbol { name, arguments: Some(given), .. }) = self.machine.heap.as_symbol(option).cloned() else {
            let is_prose = self.machine.partial_text(option).is_some_and(|text| text.contains(' '));
            return schema.set("description", self.prose(Some(option).filter(|_| is_prose)));
        };
        let description = given.named("description").or((name.as_str() == "Description").then(|| given.at(0)));
        schema.set("description", self.prose(description));
        match name.as_str() {
            "Required" => schema.optional = false,
            "Enum" => schema.members.extend(self.choices(&given).members),
            "Field" => schema.optional |= given.named("default").is_some() || given.at(0) != Value::Unknown,
            _ => {}
        }
        if listed(CONSTRAINTS, &name) || given.named("pattern").is_some() {
            schema.constraint = Some(name.place());
        }
    }

    pub(super) fn choices(&mut self, given: &Arguments) -> Schema {
        let first = given.at(0);
        let values = match first {
            Value::List(_) => self.machine.rounds(first).0,
            Value::Object(_) => self.machine.members(first).into_iter().map(|(_, value)| value).collect(),
            _ => given.positional.clone(),
        };
        let choices: Vec<Node> =
            values.into_iter().filter_map(|value| self.machine.text(value)).map(Node::string).collect();
        let mut schema = self.typed(if choices.is_empty() { UNKNOWN } else { "string" });
        schema.set("enum", (!choices.is_empty()).then(|| Node::array(self.place.clone(), choices)));
        schema
    }
}
