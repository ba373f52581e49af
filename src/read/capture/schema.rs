//! A JSON Schema's properties, read through references and combinators.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ptr;

use crate::model::{Parameter, Parameters};
use crate::support::syntax::{Node, Text};

/// How many subschemas the references of one schema may add.
const MAX_EXPANSION: usize = 100_000;
/// Keywords whose subschemas describe the same value, or the items in it.
const COMBINATORS: &[&str] =
    &["allOf", "anyOf", "oneOf", "then", "else", "items", "prefixItems", "additionalProperties"];

pub fn parameters(root: &Node) -> Parameters {
    let mut reader = Reader { root, budget: MAX_EXPANSION, tables: HashMap::new(), unresolved: Vec::new() };
    let mut list = Vec::new();
    let mut listed = HashSet::new();
    let mut pending = VecDeque::from([(0, reader.parts(root))]);
    while let Some((depth, parts)) = pending.pop_front() {
        let required = parts.iter().filter_map(|part| part.get("required")).flat_map(Node::items);
        let required: HashSet<&str> = required.filter_map(Node::text).map(Text::as_str).collect();
        // A subschema that is used twice, or contains itself, is listed once.
        for part in parts.into_iter().filter(|part| listed.insert(ptr::from_ref(*part))) {
            for property in part.all("properties").flat_map(Node::members) {
                let parts = reader.parts(&property.value);
                list.push(Parameter {
                    name: property.key.clone(),
                    depth,
                    types: strings(&parts, &["type"]),
                    description: parts.iter().find_map(|part| part.text_of("description")).cloned(),
                    choices: strings(&parts, &["enum", "const"]),
                    required: required.contains(property.key.as_str()),
                    schema: property.value.clone(),
                });
                pending.push_back((depth + 1, parts));
            }
        }
    }
    Parameters { list, unresolved: reader.unresolved }
}

fn strings(parts: &[&Node], keys: &[&str]) -> Vec<Text> {
    let values = parts.iter().flat_map(|part| keys.iter().filter_map(|key| part.get(key)));
    values.flat_map(|value| std::iter::once(value).chain(value.items())).filter_map(Node::scalar).cloned().collect()
}

struct Reader<'a> {
    root: &'a Node,
    budget: usize,
    /// The members of each object that a reference passed through, so that many references stay linear.
    tables: HashMap<*const Node, HashMap<&'a str, &'a Node>>,
    unresolved: Vec<Text>,
}

impl<'a> Reader<'a> {
    /// A schema and all the subschemas that describe the same value.
    fn parts(&mut self, schema: &'a Node) -> Vec<&'a Node> {
        let mut parts = vec![schema];
        let mut followed = HashSet::new();
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            next += 1;
            for member in part.members().iter().filter(|member| COMBINATORS.contains(&member.key.as_str())) {
                parts.extend(std::iter::once(&member.value).chain(member.value.items()).filter(|n| n.is_object()));
            }
            let Some(reference) = part.text_of("$ref") else { continue };
            match self.resolve(reference).and_then(|target| self.afford(target)) {
                Some(target) => parts.extend(followed.insert(ptr::from_ref(target)).then_some(target)),
                None => self.unresolved.push(reference.clone()),
            }
        }
        parts
    }

    fn afford(&mut self, target: &'a Node) -> Option<&'a Node> {
        let size = target.members().iter().map(|member| 1 + member.value.items().len()).sum::<usize>();
        self.budget = self.budget.checked_sub(1 + size)?;
        Some(target)
    }

    fn resolve(&mut self, reference: &str) -> Option<&'a Node> {
        let pointer = percent_encoding::percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?;
        if !pointer.is_empty() && !pointer.starts_with('/') {
            return None;
        }
        pointer.split('/').skip(1).try_fold(self.root, |node, step| {
            if node.is_array() {
                return node.items().get(step.parse::<usize>().ok()?);
            }
            let members = || node.members().iter().map(|member| (member.key.as_str(), &member.value)).collect();
            let table = self.tables.entry(ptr::from_ref(node)).or_insert_with(members);
            table.get(step.replace("~1", "/").replace("~0", "~").as_str()).copied()
        })
    }
}
