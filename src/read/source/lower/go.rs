//! Go.

use tree_sitter::Node;

use super::literal::{unescape, unquoted};
use super::{Lowerer, child, children, field, fields, first, within};
use crate::read::source::ir::{Arm, Binding, Class, Entry, Expr, Field, Function, Gathers, Kind, Pattern};
use crate::support::syntax::Text;

pub fn translate(to: &Lowerer, node: Node) -> Option<Kind> {
    Some(match node.kind() {
        "identifier" | "type_identifier" | "package_identifier" => Kind::Name(to.text(node)),
        "interpreted_string_literal" | "raw_string_literal" => Kind::Text(string(to, node)),
        "int_literal" | "float_literal" => Kind::Number(to.text(node)),
        "true" | "false" => Kind::Bool(node.kind() == "true"),
        "nil" => Kind::Null,
        "expression_statement"
        | "parenthesized_expression"
        | "literal_element"
        | "pointer_type"
        | "generic_type"
        | "type_instantiation_expression" => to.through(first(node))?,
        "type_assertion_expression" | "type_conversion_expression" | "slice_expression" => {
            to.through(field(node, "operand"))?
        }
        "unary_expression" if to.text(node).starts_with('!') => Kind::Not(to.part(node, "operand")?),
        "unary_expression" => to.through(field(node, "operand"))?,
        "selector_expression" => to.member(node, "operand", "field")?,
        "qualified_type" => to.member(node, "package", "name")?,
        "index_expression" => Kind::Index(to.part(node, "operand")?, to.part(node, "index")?),
        "slice_type" => to.generic(node, "list", field(node, "element")?),
        "map_type" => Kind::Name(to.word("dict", node)),
        "call_expression" => Kind::Call(to.part(node, "function")?, entries(to, &within(node, "arguments"), false)),
        "expression_list" => match children(node)[..] {
            [single] => to.through(Some(single))?,
            ref several => Kind::Tuple(to.items(several)),
        },
        "composite_literal" => {
            let (kind, elements) = (field(node, "type")?, within(node, "body"));
            match kind.kind() {
                "slice_type" | "array_type" | "implicit_length_array_type" => Kind::List(entries(to, &elements, false)),
                "map_type" => Kind::Object(None, entries(to, &elements, false)),
                _ => Kind::Object(Some(Box::new(to.expr(kind))), entries(to, &elements, true)),
            }
        }
        "literal_value" if child(node, "keyed_element").is_some() => {
            Kind::Object(None, entries(to, &children(node), true))
        }
        "literal_value" => Kind::List(to.items(&children(node))),
        "func_literal" => Kind::Function(Box::new(function(to, node)?)),
        "function_declaration" | "method_declaration" => to.declare_function(node, function(to, node)?, Vec::new())?,
        "struct_type" => structure(to, node, None),
        "type_spec" => {
            let (name, kind) = (to.text_of(node, "name")?, field(node, "type")?);
            let is_struct = kind.kind() == "struct_type";
            let value = if is_struct { structure(to, kind, Some(name.clone())) } else { to.through(Some(kind))? };
            to.declare(node, Binding::Lazy, name, value)
        }
        "const_spec" | "var_spec" => {
            let binding = if to.depth.get() <= PACKAGE_LEVEL { Binding::Lazy } else { Binding::Block };
            let empty = || Some(to.boxed(node, Kind::Object(to.part(node, "type"), Vec::new())));
            Kind::Bind(binding, results(to, &fields(node, "name")), to.part(node, "value").or_else(empty)?)
        }
        "short_var_declaration" => {
            Kind::Bind(Binding::Block, results(to, &within(node, "left")), to.part(node, "right")?)
        }
        "assignment_statement" if to.text_of(node, "operator")?.as_str() != "=" => to.update(node)?,
        "assignment_statement" => {
            Kind::Bind(Binding::Assign, results(to, &within(node, "left")), to.part(node, "right")?)
        }
        "binary_expression" => to.binary(node)?,
        "block" => Kind::Block(to.all(node)),
        "statement_list" | "const_declaration" | "var_declaration" | "var_spec_list" | "type_declaration"
        | "import_declaration" | "import_spec_list" | "ERROR" => Kind::Sequence(to.all(node)),
        "if_statement" => {
            let condition = |link: Node| {
                let parts: Vec<Node> =
                    ["initializer", "condition"].iter().filter_map(|part| field(link, part)).collect();
                Some(to.at(*parts.last()?, Kind::Sequence(to.each(&parts))))
            };
            Kind::Block(vec![to.at(node, to.conditional(node, condition)?)])
        }
        "expression_switch_statement" => Kind::Breakable(to.boxed(node, switch(to, node))),
        "for_statement" => match child(node, "range_clause") {
            Some(range) => {
                let item = within(range, "left").get(1).map_or(Pattern::Ignore, |item| to.target(*item));
                Kind::Loop(item, to.part(range, "right")?, to.part(node, "body")?)
            }
            None => to.repeat(node),
        },
        "return_statement" => Kind::Return(to.or_null(node, first(node))),
        "break_statement" | "continue_statement" => Kind::Break,
        "import_spec" => {
            let path = string(to, field(node, "path")?);
            let is_version = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
            let name =
                to.text_of(node, "name").or_else(|| Some(path.locate(path.rsplit('/').find(|p| !is_version(p))?)));
            to.declare(node, Binding::Lazy, name?, Kind::Import(path))
        }
        _ => return None,
    })
}

/// No declaration outside a function lies deeper, and none inside one lies this high.
const PACKAGE_LEVEL: usize = 3;

fn string(to: &Lowerer, node: Node) -> Text {
    let raw = unquoted(&to.text(node));
    if node.kind() == "raw_string_literal" { raw } else { unescape(&raw) }
}

fn results(to: &Lowerer, targets: &[Node]) -> Pattern {
    match targets {
        [single] => to.target(*single),
        _ => Pattern::Results(targets.iter().map(|target| to.target(*target)).collect()),
    }
}

/// In a struct, a key that is a bare name is a field and not a variable.
fn entries(to: &Lowerer, nodes: &[Node], in_struct: bool) -> Vec<Entry> {
    let entry = |node: &Node| {
        Some(match (node.kind(), children(*node).as_slice()) {
            ("variadic_argument", [inner]) => Entry::Spread(to.expr(*inner)),
            ("keyed_element", [key, value]) => {
                let is_field = in_struct && first(*key)?.kind() == "identifier";
                Entry::Keyed(if is_field { to.key(*key) } else { to.expr(*key) }, to.expr(*value))
            }
            _ => Entry::Item(to.expr(*node)),
        })
    };
    nodes.iter().filter_map(entry).collect()
}

fn function(to: &Lowerer, node: Node) -> Option<Function> {
    let mut parameters = Vec::new();
    for group in within(node, "parameters") {
        let gathers = (group.kind() == "variadic_parameter_declaration").then_some(Gathers::Items);
        let mut patterns: Vec<Pattern> = fields(group, "name").into_iter().map(|name| to.target(name)).collect();
        patterns.extend(patterns.is_empty().then_some(Pattern::Ignore));
        let mut annotation = to.part(group, "type").map(|kind| *kind);
        parameters.extend(patterns.into_iter().map(|name| Field {
            annotation: annotation.take(),
            gathers,
            ..Field::new(name)
        }));
    }
    let mut function = Function::new(to.text_of(node, "name"), parameters, *to.part(node, "body")?);
    if let Some(receiver) = field(node, "receiver").and_then(first) {
        let owner = to.text_of(receiver, "type")?;
        function.owner = Some(owner.locate(owner.trim_start_matches('*').split('[').next()?));
        function.receiver = to.text_of(receiver, "name");
    }
    Some(function)
}

/// The value of one key in a struct tag.
fn tag(tags: &Text, key: &str) -> Option<Text> {
    let (_, rest) = tags.split_once(&format!("{key}:\""))?;
    let end = rest.match_indices('"').find(|(at, _)| !rest[..*at].ends_with('\\'))?.0;
    Some(unescape(&tags.locate(&rest[..end])))
}

fn structure(to: &Lowerer, node: Node, name: Option<Text>) -> Kind {
    let (mut bases, mut members) = (Vec::new(), Vec::new());
    for member in first(node).map(children).unwrap_or_default() {
        let mut annotation = to.part(member, "type").map(|kind| *kind);
        let tags = field(member, "tag").map(|tags| string(to, tags));
        let tagged = |key: &str| tag(tags.as_ref()?, key);
        let alias = tagged("json").map(|json| json.cut(',').map_or(json, |(name, _)| name)).filter(|n| !n.is_empty());
        let doc = ["jsonschema_description", "description", "mcp", "jsonschema"].into_iter().find_map(tagged);
        let doc = doc.map(|doc| doc.split_once("description=").map_or(doc.clone(), |(_, text)| doc.locate(text)));
        let names = fields(member, "name");
        if names.is_empty() {
            bases.extend(annotation.take());
        }
        for name in names {
            let (annotation, alias, doc) = (annotation.take(), alias.clone(), doc.clone());
            members.push(Field { annotation, alias, doc, ..Field::new(Pattern::Name(to.text(name))) });
        }
    }
    Kind::Class(Box::new(Class { name, bases, fields: members }))
}

fn switch(to: &Lowerer, node: Node) -> Kind {
    let case = |case: Node| {
        let body = to.or_null(case, child(case, "statement_list"));
        (to.each(&within(case, "value")), to.at(case, Kind::Block(vec![*body])))
    };
    let cases = children(node).into_iter().filter(|part| part.kind().ends_with("_case")).map(case);
    match to.part(node, "value") {
        Some(subject) => to.switch(node, subject, cases.collect()),
        None => {
            let arm = |(tests, body): (Vec<Expr>, Expr)| Arm { condition: tests.into_iter().next(), body };
            Kind::Branch(cases.map(arm).collect())
        }
    }
}
