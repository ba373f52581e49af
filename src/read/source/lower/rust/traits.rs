//! `impl` blocks and type parameters. A type is a value here, and its constants are its members.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::read::source::ir::{Binding, Entry, Expr, Field, Function, Kind, Pattern, TRAIT, TYPES};
use crate::read::source::lower::{Lowerer, field, first, within};
use crate::support::syntax::Text;
use crate::support::words::{listed, split};

/// Each item is declared as `Type.name`.
pub fn implementation(to: &Lowerer, node: Node) -> Option<Kind> {
    let owner = field(node, "type")?;
    let owner = to.text(field(owner, "type").unwrap_or(owner));
    let member = |item: Node, name: &str, value: Kind| {
        to.at(item, to.declare(item, Binding::Lazy, to.word(&format!("{owner}.{name}"), item), value))
    };
    let (items, mut lowered, mut input) = (within(node, "body"), Vec::new(), None);
    for item in items.iter().copied() {
        let Some(name) = to.text_of(item, "name") else { continue };
        match item.kind() {
            "const_item" => lowered.extend(to.through(field(item, "value")).map(|value| member(item, &name, value))),
            "type_item" => {
                let kind = || to.through(field(item, "type"));
                lowered.extend(kind().map(|kind| member(item, &name, kind)));
                if split(&name)
                    .last()
                    .is_some_and(|last| listed("args arguments params parameters input request", last))
                {
                    lowered.extend(kind().map(|kind| member(item, "input_schema", kind)));
                    input = Some(format!("Self::{name}"));
                }
            }
            _ => lowered.extend(super::item(to, item, Some(owner.clone())).map(|method| to.at(item, method))),
        }
    }
    // The method that takes the trait's type of arguments is the handler, whatever it is called.
    let takes = |item: &Node, input: &str| to.text_of(*item, "parameters").is_some_and(|list| list.contains(input));
    if let Some(method) = input.and_then(|input| items.iter().find(|item| takes(item, &input))) {
        let name = to.word(&format!("{owner}.{}", to.text_of(*method, "name")?), *method);
        lowered.push(member(*method, "handler", Kind::Name(name)));
    }
    if let Some(name) = to.text_of(node, "trait").filter(|name| name.contains("Tool")) {
        lowered.push(member(node, TRAIT, Kind::Text(name)));
    }
    Some(Kind::Sequence(lowered))
}

/// The `::<T>` of a call, as a named argument.
pub fn type_arguments(to: &Lowerer, callee: Node) -> Option<Entry> {
    let types = within(callee, "type_arguments");
    let key = (!types.is_empty()).then(|| to.at(callee, Kind::Text(to.word(TYPES, callee))))?;
    Some(Entry::Keyed(key, to.at(callee, Kind::Tuple(to.items(&types)))))
}

/// Binds `Self`, and each type parameter to an argument of that type, or else to what the call names.
pub fn with_types(to: &Lowerer, node: Node, mut function: Function) -> Function {
    let bind = |pattern: Pattern, value: Text| {
        to.at(node, Kind::Bind(Binding::Block, pattern, to.boxed(node, Kind::Name(value))))
    };
    let mut steps: Vec<Expr> =
        function.owner.iter().map(|owner| bind(Pattern::Name(to.word("Self", node)), owner.clone())).collect();
    let types = within(node, "type_parameters").into_iter().filter(|kind| !kind.kind().starts_with("lifetime"));
    let types: Vec<Text> = types.map(|kind| to.text(first(kind).unwrap_or(kind))).collect();
    if !types.is_empty() {
        let names: HashSet<&str> = types.iter().map(Text::as_str).collect();
        steps.push(bind(Pattern::Items(types.iter().cloned().map(Pattern::Name).collect()), to.word(TYPES, node)));
        for parameter in &function.parameters {
            let (Some(name), Some(Expr { kind: Kind::Name(kind), .. })) = (parameter.name(), &parameter.annotation)
            else {
                continue;
            };
            steps.extend(names.contains(kind.as_str()).then(|| bind(Pattern::Name(kind.clone()), name.clone())));
        }
        function.parameters.push(Field::new(Pattern::Name(to.word(TYPES, node))));
    }
    let place = function.body.place.clone();
    steps.push(function.body);
    Function { body: Expr { place, kind: Kind::Sequence(steps) }, ..function }
}
