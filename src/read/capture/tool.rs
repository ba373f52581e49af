//! One tool definition, in MCP's shape or a model provider's.

use super::{passages, schema};
use crate::model::{Hints, Known, Profile, Tool};
use crate::read::classify;
use crate::support::syntax::{Member, Node, Place, Text};

/// MCP's spelling of a key, then the other spellings of it.
const SPELLINGS: &[(&str, &[&str])] = &[
    ("name", &[]),
    ("title", &[]),
    ("description", &[]),
    ("annotations", &[]),
    ("inputSchema", &["input_schema", "parameters"]),
    ("outputSchema", &["output_schema"]),
    ("_meta", &["meta"]),
    ("readOnlyHint", &["read_only_hint"]),
    ("destructiveHint", &["destructive_hint"]),
    ("idempotentHint", &["idempotent_hint"]),
    ("openWorldHint", &["open_world_hint"]),
];

/// `None` where the entry is not an object with a name.
pub fn read_tool(entry: &Node, known: Known) -> Option<Tool> {
    let definition = respelled(entry.get("function").filter(|inner| inner.is_object()).unwrap_or(entry));
    let hint = |name| definition.at(&["annotations", name]).and_then(Node::flag);
    let input = definition.get("inputSchema");
    // Some exports store the schema as JSON inside a string.
    let input = input.and_then(Node::text).and_then(crate::support::syntax::embedded_json).or_else(|| input.cloned());
    let listed =
        definition.member("arguments").filter(|list| input.is_none() && list.value.is_array()).map(schema_of_arguments);
    let input = input.or_else(|| listed.as_ref().map(|schema| schema.value.clone()));
    let members = definition.members().iter().filter(|member| listed.is_none() || !member.is("arguments"));
    let mut tool = Tool {
        name: definition.text_of("name")?.clone(),
        description: definition.text_of("description").cloned(),
        hints: Hints {
            read_only: hint("readOnlyHint"),
            destructive: hint("destructiveHint"),
            idempotent: hint("idempotentHint"),
            open_world: hint("openWorldHint"),
        },
        parameters: input.as_ref().map(schema::parameters).unwrap_or_default(),
        outputs: definition.get("outputSchema").map(schema::parameters).unwrap_or_default(),
        passages: members.chain(&listed).flat_map(passages::of).collect(),
        known: Known { parameters: known.parameters && input.is_some(), ..known },
        profile: Profile::default(),
        flows: Vec::new(),
        definition,
    };
    tool.profile = classify::profile(&tool);
    Some(tool)
}

/// The `inputSchema` that a list of `{"name": …, "type": …, "desc": …}` stands for.
fn schema_of_arguments(list: &Member) -> Member {
    let member = |key, place: &Place, value| Member { key: Text::standing_for(key, place), value };
    let property = |argument: &Node| {
        let fields = argument.members().iter().filter(|field| !field.is("name")).map(|field| match field.is("desc") {
            true => member("description", &field.key.place(), field.value.clone()),
            false => field.clone(),
        });
        let key = argument.text_of("name").cloned().unwrap_or_else(|| Text::standing_for("(unnamed)", &argument.place));
        Member {
            key,
            value: if argument.is_object() {
                Node::object(argument.place.clone(), fields.collect())
            } else {
                argument.clone()
            },
        }
    };
    let (place, opening) = (&list.value.place, list.key.place());
    let properties = Node::object(place.clone(), list.value.items().iter().map(property).collect());
    member("inputSchema", &opening, Node::object(place.clone(), vec![member("properties", &opening, properties)]))
}

fn respelled(object: &Node) -> Node {
    let members = object.members().iter().filter(|member| !member.value.is_null()).map(|member| {
        let spelled =
            |(name, others): &&(&str, &[&str])| member.is(name) || others.iter().any(|other| member.is(other));
        let key = match SPELLINGS.iter().find(spelled) {
            Some((name, _)) if *name != member.key.as_str() => Text::standing_for(name, &member.key.place()),
            _ => member.key.clone(),
        };
        let nested = key.as_str() == "annotations" && member.value.is_object();
        Member { key, value: if nested { respelled(&member.value) } else { member.value.clone() } }
    });
    Node::object(object.place.clone(), members.collect())
}
