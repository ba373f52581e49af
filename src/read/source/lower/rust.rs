//! Rust. A `#[tool]` attribute becomes a decorator, and macros are read as calls.

use tree_sitter::Node;

use super::literal::{joined, unescape, unquoted};
use super::{Lowerer, SUBJECT, child, children, field, first, within};
use crate::read::source::ir::{Binding, Class, Entry, Expr, Field, Function, Kind, Pattern};
use crate::support::syntax::Text;

mod tokens;
mod traits;

pub fn translate(to: &Lowerer, node: Node) -> Option<Kind> {
    Some(match node.kind() {
        "identifier" | "type_identifier" | "primitive_type" | "self" => Kind::Name(to.text(node)),
        "crate" | "super" => Kind::Import(to.word("crate", node)),
        "string_literal" => Kind::Text(unescape(&unquoted(&to.text(node)))),
        "raw_string_literal" => Kind::Text(to.text(child(node, "string_content")?)),
        "integer_literal" | "float_literal" => Kind::Number(to.text(node)),
        "boolean_literal" => Kind::Bool(to.text(node).as_str() == "true"),
        "expression_statement"
        | "parenthesized_expression"
        | "await_expression"
        | "try_expression"
        | "type_cast_expression"
        | "generic_function"
        | "async_block"
        | "unsafe_block" => to.through(first(node))?,
        "unary_expression" if to.text(node).starts_with('!') => Kind::Not(to.or_null(node, first(node))),
        "unary_expression" | "reference_expression" | "reference_type" => to.through(children(node).pop())?,
        "field_expression" => to.member(node, "value", "field")?,
        "scoped_identifier" | "scoped_type_identifier" => to.member(node, "path", "name")?,
        "index_expression" => Kind::Index(to.or_null(node, first(node)), to.or_null(node, children(node).pop())),
        "generic_type" => {
            Kind::Index(to.part(node, "type")?, to.or_null(node, within(node, "type_arguments").first().copied()))
        }
        "call_expression" => {
            let mut arguments = to.items(&within(node, "arguments"));
            arguments.extend(traits::type_arguments(to, field(node, "function")?));
            Kind::Call(to.part(node, "function")?, arguments)
        }
        "macro_invocation" => tokens::invocation(to, field(node, "macro")?, child(node, "token_tree")?)?,
        "array_expression" => Kind::List(to.items(&children(node))),
        "tuple_expression" => Kind::Tuple(to.items(&children(node))),
        "struct_expression" => {
            let entry = |part: Node| match part.kind() {
                "field_initializer" => Some(Entry::Keyed(to.key(field(part, "field")?), *to.part(part, "value")?)),
                "shorthand_field_initializer" => Some(Entry::Keyed(to.key(part), to.expr(first(part)?))),
                _ => Some(Entry::Spread(to.expr(first(part)?))),
            };
            Kind::Object(to.part(node, "name"), within(node, "body").into_iter().filter_map(entry).collect())
        }
        "closure_expression" => Kind::Function(Box::new(function(to, node)?)),
        "function_item" => item(to, node, None)?,
        "impl_item" => traits::implementation(to, node)?,
        "struct_item" | "enum_item" => {
            let value =
                Kind::Decorated(decorated(to, node, &preamble(node), "mcp_tool"), to.boxed(node, class(to, node)));
            to.declare(node, Binding::Hoisted, to.text_of(node, "name")?, value)
        }
        "const_item" | "static_item" => {
            to.declare(node, Binding::Lazy, to.text_of(node, "name")?, to.through(field(node, "value"))?)
        }
        "mod_item" if preamble(node).iter().any(|line| to.text(*line).contains("cfg(test)")) => Kind::Null,
        "mod_item" => {
            let name = to.declare(node, Binding::Lazy, to.text_of(node, "name")?, Kind::Import(to.word("crate", node)));
            Kind::Sequence(std::iter::once(to.at(node, name)).chain(to.each(&within(node, "body"))).collect())
        }
        "use_declaration" => {
            let mut bindings = Vec::new();
            import(to, field(node, "argument")?, "", &mut bindings);
            Kind::Sequence(bindings)
        }
        "let_declaration" | "let_condition" => {
            let bind = Kind::Bind(Binding::Block, pattern(to, field(node, "pattern")?), to.part(node, "value")?);
            Kind::Opaque(vec![to.at(node, bind)])
        }
        "assignment_expression" => {
            Kind::Bind(Binding::Assign, to.target(field(node, "left")?), to.part(node, "right")?)
        }
        "compound_assignment_expr" => to.update(node)?,
        "binary_expression" => to.binary(node)?,
        "block" => Kind::Block(to.all(node)),
        "ERROR" | "let_chain" => Kind::Sequence(to.all(node)),
        "if_expression" => to.conditional(node, |link| Some(*to.part(link, "condition")?))?,
        "match_expression" => {
            let cases = within(node, "body").into_iter().filter_map(|arm| case(to, arm)).collect();
            to.switch(node, to.part(node, "value")?, cases)
        }
        "for_expression" => {
            Kind::Loop(pattern(to, field(node, "pattern")?), to.part(node, "value")?, to.part(node, "body")?)
        }
        "while_expression" | "loop_expression" => to.repeat(node),
        "return_expression" => Kind::Return(to.or_null(node, first(node))),
        "break_expression" | "continue_expression" => Kind::Break,
        "attribute_item" | "macro_definition" | "trait_item" => Kind::Null,
        _ => return None,
    })
}

/// The attributes and comments before an item, in their order.
fn preamble(item: Node) -> Vec<Node> {
    let belongs = |node: &Node| matches!(node.kind(), "attribute_item" | "line_comment" | "block_comment");
    let before = std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling);
    let mut lines: Vec<Node> = before.take_while(belongs).collect();
    lines.reverse();
    lines
}

fn doc(to: &Lowerer, preamble: &[Node]) -> Option<Text> {
    joined(&preamble.iter().filter_map(|line| to.text_of(*line, "doc")).collect::<Vec<_>>())
}

/// The arguments of the attribute with this name.
fn attribute(to: &Lowerer, preamble: &[Node], name: &str) -> Option<Vec<Entry>> {
    let named = |found: &Node| first(*found).is_some_and(|path| to.text(path).rsplit(':').next() == Some(name));
    let found = preamble.iter().filter_map(|line| child(*line, "attribute")).find(named)?;
    Some(field(found, "arguments").map(|tree| tokens::entries(to, tree)).unwrap_or_default())
}

fn setting(to: &Lowerer, preamble: &[Node], name: &str, key: &str) -> Option<Text> {
    attribute(to, preamble, name)?.into_iter().find_map(|entry| match entry {
        Entry::Keyed(found, Expr { kind: Kind::Text(value), .. }) if found.spelling() == key => Some(value),
        _ => None,
    })
}

fn decorated(to: &Lowerer, node: Node, preamble: &[Node], name: &str) -> Vec<Expr> {
    let call = |arguments| to.at(node, Kind::Call(to.boxed(node, Kind::Import(to.word("rmcp.tool", node))), arguments));
    attribute(to, preamble, name).map(call).into_iter().collect()
}

fn item(to: &Lowerer, node: Node, owner: Option<Text>) -> Option<Kind> {
    let (function, preamble) = (function(to, node)?, preamble(node));
    let function = traits::with_types(to, node, Function { owner, doc: doc(to, &preamble), ..function });
    to.declare_function(node, function, decorated(to, node, &preamble, "tool"))
}

fn function(to: &Lowerer, node: Node) -> Option<Function> {
    let body = to.at(node, Kind::Return(to.part(node, "body")?));
    let mut function = Function::new(to.text_of(node, "name"), Vec::new(), body);
    for parameter in within(node, "parameters") {
        match parameter.kind() {
            "self_parameter" => function.receiver = Some(to.word("self", parameter)),
            "attribute_item" => {}
            _ => function.parameters.push(Field {
                annotation: to.part(parameter, "type").map(|kind| *kind),
                doc: setting(to, &preamble(parameter), "schemars", "description"),
                ..Field::new(pattern(to, field(parameter, "pattern").unwrap_or(parameter)))
            }),
        }
    }
    Some(function)
}

fn class(to: &Lowerer, node: Node) -> Kind {
    let is_enum = node.kind() == "enum_item";
    let camel_case = setting(to, &preamble(node), "serde", "rename_all").is_some_and(|case| case.starts_with("camel"));
    let member = |member: Node| {
        let (name, preamble) = (field(member, "name")?, preamble(member));
        let renamed = || camel_case.then(|| to.word(&camel(&to.text(name)), name));
        Some(Field {
            annotation: to.part(member, "type").map(|kind| *kind),
            value: is_enum.then(|| to.key(name)),
            doc: setting(to, &preamble, "schemars", "description").or_else(|| doc(to, &preamble)),
            alias: setting(to, &preamble, "serde", "rename").or_else(renamed),
            ..Field::new(Pattern::Name(to.text(name)))
        })
    };
    let bases = is_enum.then(|| to.at(node, Kind::Import(to.word("Enum", node)))).into_iter().collect();
    let fields = within(node, "body").into_iter().filter_map(member).collect();
    Kind::Class(Box::new(Class { name: to.text_of(node, "name"), bases, fields }))
}

fn camel(name: &str) -> String {
    let mut words = name.split('_');
    let head = words.next().unwrap_or_default().chars();
    let capital = |(at, letter): (usize, char)| if at == 0 { letter.to_ascii_uppercase() } else { letter };
    head.chain(words.flat_map(|word| word.char_indices().map(capital))).collect()
}

/// `Some(x)`, `Ok(x)` and `Parameters(x)` stand for what they wrap.
fn pattern(to: &Lowerer, node: Node) -> Pattern {
    let lowered = to.nested(node, || {
        Some(match node.kind() {
            "identifier" | "shorthand_field_identifier" => Pattern::Name(to.text(node)),
            "tuple_struct_pattern" if to.text_of(node, "type")?.as_str() == "Err" => Pattern::Ignore,
            "tuple_struct_pattern" | "mut_pattern" | "ref_pattern" | "reference_pattern" => {
                pattern(to, children(node).pop()?)
            }
            "tuple_pattern" => Pattern::Items(children(node).into_iter().map(|item| pattern(to, item)).collect()),
            "struct_pattern" => {
                let member = |part: Node| {
                    Some((to.text_of(part, "name"), pattern(to, field(part, "pattern").or(field(part, "name"))?)))
                };
                Pattern::Fields(children(node).into_iter().skip(1).filter_map(member).collect())
            }
            _ => return None,
        })
    });
    lowered.unwrap_or(Pattern::Ignore)
}

/// An arm that takes its subject apart is compared with an unknown value, so that it is always tried.
fn case(to: &Lowerer, arm: Node) -> Option<(Vec<Expr>, Expr)> {
    let body = *to.part(arm, "value")?;
    let Some(shape) = first(field(arm, "pattern")?) else { return Some((Vec::new(), body)) };
    if matches!(shape.kind(), "string_literal" | "scoped_identifier") {
        return Some((vec![to.expr(shape)], body));
    }
    if shape.kind() == "or_pattern" {
        return Some((to.all(shape), body));
    }
    let bind = Kind::Bind(Binding::Block, pattern(to, shape), to.boxed(shape, Kind::Name(to.word(SUBJECT, shape))));
    let always = shape.kind() == "identifier" && !to.text(shape).starts_with(char::is_uppercase);
    let values = if always { Vec::new() } else { vec![to.at(shape, Kind::Opaque(Vec::new()))] };
    Some((values, to.at(arm, Kind::Block(vec![to.at(shape, bind), body]))))
}

/// Names of this crate need no binding: they are looked up in all its files.
fn import(to: &Lowerer, node: Node, prefix: &str, bindings: &mut Vec<Expr>) {
    const MAX_PATH: usize = 256;
    to.nested(node, || {
        let path = to.text(field(node, "path").filter(|_| node.kind() != "scoped_identifier").unwrap_or(node));
        if node.kind() == "use_list" {
            children(node).into_iter().for_each(|item| import(to, item, prefix, bindings));
            return None;
        }
        let full = format!("{prefix}{path}");
        if !to.keeps_limit(node, full.len() <= MAX_PATH)
            || ["crate", "super", "self"].contains(&full.split(':').next()?)
        {
            return None;
        }
        if let Some(list) = field(node, "list") {
            import(to, list, &format!("{full}::"), bindings);
            return None;
        }
        let full = full.trim_end_matches("::self");
        let name = to.text_of(node, "alias").or_else(|| Some(to.word(full.rsplit(':').next()?, node)))?;
        let module = Kind::Import(to.word(&full.replace("::", "."), node));
        bindings.push(to.at(node, to.declare(node, Binding::Lazy, name, module)));
        Some(())
    });
}
