//! JavaScript and TypeScript. Exports become assignments to `exports`, as in CommonJS.

use tree_sitter::Node;

use super::literal::{unescape, unquoted};
use super::{Lowerer, child, children, field, fields, first, within};
use crate::read::source::ir::{Binding, Class, Entry, Expr, Field, Function, Gathers, Kind, Pattern};
use crate::support::syntax::Text;

pub fn translate(to: &Lowerer, node: Node) -> Option<Kind> {
    Some(match node.kind() {
        "identifier" | "this" | "super" | "shorthand_property_identifier" => Kind::Name(to.text(node)),
        "string" => Kind::Text(string(to, node)),
        "template_string" => template(to, node),
        "number" => Kind::Number(to.text(node)),
        "true" | "false" => Kind::Bool(node.kind() == "true"),
        "null" | "undefined" => Kind::Null,
        "regex" => Kind::Call(to.boxed(node, Kind::Name(to.word("RegExp", node))), vec![Entry::Item(to.key(node))]),
        "expression_statement"
        | "parenthesized_expression"
        | "await_expression"
        | "yield_expression"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression"
        | "computed_property_name" => to.through(first(node))?,
        "type_assertion" => to.through(children(node).pop())?,
        "member_expression" => to.member(node, "object", "property")?,
        "subscript_expression" => Kind::Index(to.part(node, "object")?, to.part(node, "index")?),
        "call_expression" => call(to, node)?,
        "new_expression" => Kind::Call(to.part(node, "constructor")?, entries(to, &within(node, "arguments"))),
        "array" => Kind::List(entries(to, &children(node))),
        "object" => Kind::Object(None, entries(to, &children(node))),
        "arrow_function" | "function_expression" | "generator_function" | "method_definition" => function(to, node)?,
        "function_declaration" | "generator_function_declaration" => {
            to.declare(node, Binding::Hoisted, to.text_of(node, "name")?, function(to, node)?)
        }
        "class" => class(to, node),
        "class_declaration" | "abstract_class_declaration" => {
            to.declare(node, Binding::Block, to.text_of(node, "name")?, class(to, node))
        }
        "enum_declaration" => {
            let variants = Kind::Object(None, entries(to, &within(node, "body")));
            to.declare(node, Binding::Block, to.text_of(node, "name")?, variants)
        }
        "lexical_declaration" | "variable_declaration" => {
            let binding = if node.kind() == "lexical_declaration" { Binding::Block } else { Binding::Function };
            let declare = |item: Node| {
                let value = to.or_null(item, field(item, "value"));
                Some(to.at(item, Kind::Bind(binding, pattern(to, field(item, "name")?), value)))
            };
            Kind::Sequence(children(node).into_iter().filter_map(declare).collect())
        }
        "assignment_expression" => {
            Kind::Bind(Binding::Assign, pattern(to, field(node, "left")?), to.part(node, "right")?)
        }
        "augmented_assignment_expression" => to.update(node)?,
        "binary_expression" => to.binary(node)?,
        "unary_expression" => match (to.text(node).as_str(), to.text_of(node, "operator")?.as_str()) {
            ("!0", _) => Kind::Bool(true),
            ("!1", _) => Kind::Bool(false),
            ("void 0", _) => Kind::Null,
            (_, "!") => Kind::Not(to.part(node, "argument")?),
            _ => return None,
        },
        "sequence_expression" | "ERROR" => Kind::Sequence(to.all(node)),
        "statement_block" => Kind::Block(to.all(node)),
        "if_statement" | "ternary_expression" => to.conditional(node, |link| Some(*to.part(link, "condition")?))?,
        "switch_statement" => switch(to, node)?,
        "for_in_statement" => {
            let mut over = to.part(node, "right")?;
            if to.text_of(node, "operator")?.as_str() == "in" {
                over = to.boxed(node, Kind::Call(to.boxed(node, Kind::Member(over, to.word("keys", node))), vec![]));
            }
            Kind::Loop(pattern(to, field(node, "left")?), over, to.part(node, "body")?)
        }
        "for_statement" | "while_statement" | "do_statement" => to.repeat(node),
        "try_statement" => {
            let handlers = ["handler", "finalizer"].iter().filter_map(|name| to.part(field(node, name)?, "body"));
            Kind::Try(to.part(node, "body")?, handlers.map(|handler| *handler).collect())
        }
        "return_statement" => Kind::Return(to.or_null(node, first(node))),
        "throw_statement" => Kind::Throw,
        "break_statement" | "continue_statement" => Kind::Break,
        "import_statement" => import(to, node)?,
        "export_statement" => export(to, node)?,
        "interface_declaration" | "type_alias_declaration" | "ambient_declaration" => Kind::Null,
        _ => return None,
    })
}

fn string(to: &Lowerer, node: Node) -> Text {
    unescape(&unquoted(&to.text(node)))
}

fn template(to: &Lowerer, node: Node) -> Kind {
    let literal = |start: usize, end: usize| to.at(node, Kind::Text(unescape(&to.source.slice(start..end))));
    let (mut parts, mut at) = (Vec::new(), node.start_byte() + 1);
    for hole in children(node).into_iter().filter(|part| part.kind() == "template_substitution") {
        parts.extend([literal(at, hole.start_byte()), *to.or_null(hole, first(hole))]);
        at = hole.end_byte();
    }
    parts.push(literal(at, node.end_byte().saturating_sub(1)));
    Kind::Template(parts)
}

fn call(to: &Lowerer, node: Node) -> Option<Kind> {
    let (callee, arguments) = (field(node, "function")?, field(node, "arguments")?);
    let given = if arguments.kind() == "arguments" { children(arguments) } else { vec![arguments] };
    let callee = match (to.text(callee).as_str(), given.as_slice()) {
        ("require" | "__require" | "import", [module]) if module.kind() == "string" => {
            return Some(Kind::Import(string(to, *module)));
        }
        ("__exportStar" | "tslib_1.__exportStar", [module, _]) => {
            return Some(Kind::ImportAll(Box::new(to.expr(*module))));
        }
        ("super", _) => to.at(callee, Kind::Member(Box::new(to.expr(callee)), to.word("constructor", callee))),
        _ => to.expr(callee),
    };
    Some(Kind::Call(Box::new(callee), entries(to, &given)))
}

fn key(to: &Lowerer, node: Node) -> Expr {
    if node.kind().ends_with("identifier") { to.key(node) } else { to.expr(node) }
}

fn name(to: &Lowerer, node: Node) -> Text {
    if node.kind() == "string" { string(to, node) } else { to.text(node) }
}

fn entries(to: &Lowerer, nodes: &[Node]) -> Vec<Entry> {
    let entry = |node: &Node| {
        let node = *node;
        Some(match node.kind() {
            "spread_element" => Entry::Spread(to.expr(first(node)?)),
            "pair" => Entry::Keyed(key(to, field(node, "key")?), *to.part(node, "value")?),
            "enum_assignment" => Entry::Keyed(key(to, field(node, "name")?), *to.part(node, "value")?),
            "method_definition" => Entry::Keyed(key(to, field(node, "name")?), to.expr(node)),
            "shorthand_property_identifier" | "property_identifier" => Entry::Keyed(to.key(node), to.expr(node)),
            _ => Entry::Item(to.expr(node)),
        })
    };
    nodes.iter().filter_map(entry).collect()
}

fn pattern(to: &Lowerer, node: Node) -> Pattern {
    let property = |part: Node| {
        Some(match part.kind() {
            "pair_pattern" => (Some(name(to, field(part, "key")?)), pattern(to, field(part, "value")?)),
            "object_assignment_pattern" => (to.text_of(part, "left"), pattern(to, part)),
            "rest_pattern" => (None, pattern(to, part)),
            _ => (Some(to.text(part)), pattern(to, part)),
        })
    };
    let lowered = to.nested(node, || {
        Some(match node.kind() {
            "shorthand_property_identifier_pattern" => Pattern::Name(to.text(node)),
            "object_pattern" => Pattern::Fields(children(node).into_iter().filter_map(property).collect()),
            "array_pattern" => {
                let skipped = to.text(node).get(1..)?.trim_start().starts_with(',').then_some(Pattern::Ignore);
                Pattern::Items(skipped.into_iter().chain(children(node).iter().map(|i| pattern(to, *i))).collect())
            }
            "assignment_pattern" | "object_assignment_pattern" => {
                Pattern::Default(Box::new(pattern(to, field(node, "left")?)), to.part(node, "right")?)
            }
            "rest_pattern" => pattern(to, first(node)?),
            _ => to.target(node),
        })
    });
    lowered.unwrap_or(Pattern::Ignore)
}

fn function(to: &Lowerer, node: Node) -> Option<Kind> {
    let mut body = to.part(node, "body")?;
    if field(node, "body")?.kind() != "statement_block" {
        body = Box::new(Expr { place: body.place.clone(), kind: Kind::Return(body) });
    }
    let (mut parameters, mut steps) = (Vec::new(), Vec::new());
    for parameter in field(node, "parameter").into_iter().chain(within(node, "parameters")) {
        let inner = field(parameter, "pattern").or(field(parameter, "left")).unwrap_or(parameter);
        let value = to.part(parameter, "value").or_else(|| to.part(parameter, "right")).map(|value| *value);
        let gathers = (inner.kind() == "rest_pattern").then_some(Gathers::Items);
        // `constructor(private store: Store)` also assigns the member.
        if child(parameter, "accessibility_modifier").or(child(parameter, "readonly")).is_some() {
            let member = Kind::Member(to.boxed(inner, Kind::Name(to.word("this", inner))), to.text(inner));
            let target = Pattern::Target(to.boxed(inner, member));
            steps.push(to.at(inner, Kind::Bind(Binding::Assign, target, to.boxed(inner, Kind::Name(to.text(inner))))));
        }
        parameters.push(Field { value, gathers, ..Field::new(pattern(to, inner)) });
    }
    steps.push(*body);
    let mut function = Function::new(to.text_of(node, "name"), parameters, to.at(node, Kind::Sequence(steps)));
    function.receiver = (node.kind() != "arrow_function").then(|| to.word("this", node));
    function.getter = node.kind() == "method_definition" && child(node, "get").is_some();
    Some(Kind::Function(Box::new(function)))
}

fn class(to: &Lowerer, node: Node) -> Kind {
    let heritage = child(node, "class_heritage").and_then(first).filter(|base| base.kind() != "implements_clause");
    let base = heritage.and_then(|base| if base.kind() == "extends_clause" { first(base) } else { Some(base) });
    let (mut members, mut decorators) = (Vec::new(), Vec::new());
    for member in within(node, "body") {
        let own = if member.kind() == "decorator" { vec![member] } else { fields(member, "decorator") };
        decorators.extend(own.into_iter().filter_map(first).map(|decorator| to.expr(decorator)));
        let Some(key) = field(member, "name").or(field(member, "property")) else { continue };
        let value = if member.kind() == "method_definition" { Some(member) } else { field(member, "value") };
        let decorators = std::mem::take(&mut decorators);
        let mut value = value.map(|value| to.expr(value));
        if let Some(Expr { kind: Kind::Function(method), .. }) = &mut value {
            method.receiver = Some(to.word("this", key));
        }
        let value = value.map(|value| to.at(member, Kind::Decorated(decorators, Box::new(value))));
        members.push(Field { value, ..Field::new(Pattern::Name(name(to, key))) });
    }
    let bases = to.each(base.as_slice());
    Kind::Class(Box::new(Class { name: to.text_of(node, "name"), bases, fields: members }))
}

fn switch(to: &Lowerer, node: Node) -> Option<Kind> {
    let (mut cases, mut values) = (Vec::new(), Vec::new());
    for case in within(node, "body") {
        values.extend(to.part(case, "value").map(|value| *value));
        let body = fields(case, "body");
        if case.kind() == "switch_default" {
            values.clear();
        }
        if !body.is_empty() {
            cases.push((std::mem::take(&mut values), to.at(case, Kind::Sequence(to.each(&body)))));
        }
    }
    Some(Kind::Breakable(to.boxed(node, to.switch(node, to.part(node, "value")?, cases))))
}

fn import(to: &Lowerer, node: Node) -> Option<Kind> {
    let module = string(to, field(node, "source")?);
    let bind = |local: Node, exported: Option<Text>| {
        let whole = Kind::Import(module.clone());
        let value = match exported {
            Some(exported) => Kind::Member(to.boxed(local, whole), exported),
            None => whole,
        };
        to.at(local, to.declare(local, Binding::Lazy, to.text(local), value))
    };
    let mut bindings = Vec::new();
    let Some(clause) = child(node, "import_clause") else { return Some(Kind::Import(module)) };
    for part in children(clause) {
        match part.kind() {
            "identifier" => bindings.push(bind(part, Some(to.word("default", part)))),
            "namespace_import" => bindings.push(bind(first(part)?, None)),
            _ => bindings.extend(children(part).into_iter().filter_map(|item| {
                Some(bind(field(item, "alias").or(field(item, "name"))?, to.text_of(item, "name")))
            })),
        }
    }
    Some(Kind::Sequence(bindings))
}

/// Each export is a getter on `exports`, so that it is read as late as it is in JavaScript.
fn export(to: &Lowerer, node: Node) -> Option<Kind> {
    let publish = |name: Text, value: Kind| {
        let target = Kind::Member(to.boxed(node, Kind::Name(to.word("exports", node))), name);
        to.at(node, Kind::Bind(Binding::Assign, Pattern::Target(to.boxed(node, target)), to.boxed(node, value)))
    };
    let getter = |value: Kind| {
        let function = Function::new(None, Vec::new(), to.at(node, Kind::Return(to.boxed(node, value))));
        Kind::Function(Box::new(Function { getter: true, ..function }))
    };
    let default = child(node, "default").map(|keyword| to.text(keyword));
    if let Some(declaration) = field(node, "declaration") {
        let declared = if field(declaration, "name").is_some() { vec![declaration] } else { children(declaration) };
        let names = declared.into_iter().filter_map(|item| to.text_of(item, "name"));
        let exports = names.map(|name| publish(default.clone().unwrap_or(name.clone()), getter(Kind::Name(name))));
        return Some(Kind::Sequence(std::iter::once(to.expr(declaration)).chain(exports).collect()));
    }
    if let Some(default) = default {
        return Some(publish(default, to.through(field(node, "value"))?).kind);
    }
    let module = || field(node, "source").map(|source| Kind::Import(string(to, source)));
    if let Some(namespace) = child(node, "namespace_export") {
        return Some(publish(name(to, first(namespace)?), module()?).kind);
    }
    let Some(clause) = child(node, "export_clause") else { return Some(Kind::ImportAll(to.boxed(node, module()?))) };
    let export = |item: Node| {
        let local = to.text_of(item, "name")?;
        let value = match module() {
            Some(module) => Kind::Member(to.boxed(item, module), local.clone()),
            None => Kind::Name(local.clone()),
        };
        Some(publish(to.text_of(item, "alias").unwrap_or(local), getter(value)))
    };
    Some(Kind::Sequence(children(clause).into_iter().filter_map(export).collect()))
}
