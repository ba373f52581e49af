//! Python.

use tree_sitter::Node;

use super::literal::unescape;
use super::{Lowerer, child, children, field, fields, first, within};
use crate::read::source::ir::{Arm, Binding, Class, Entry, Expr, Field, Function, Gathers, Kind, Operator, Pattern};
use crate::support::syntax::Text;

pub fn translate(to: &Lowerer, node: Node) -> Option<Kind> {
    Some(match node.kind() {
        "identifier" => Kind::Name(to.text(node)),
        "string" => string(to, node)?,
        "concatenated_string" => Kind::Template(to.all(node)),
        "integer" | "float" => Kind::Number(to.text(node)),
        "true" | "false" => Kind::Bool(node.kind() == "true"),
        "none" => Kind::Null,
        "expression_statement" | "parenthesized_expression" | "await" | "type" | "decorator" | "yield" => {
            to.through(first(node))?
        }
        "attribute" => to.member(node, "object", "attribute")?,
        "subscript" => Kind::Index(to.part(node, "value")?, subscript(to, node, &fields(node, "subscript"))),
        "generic_type" => {
            let arguments = children(child(node, "type_parameter")?);
            Kind::Index(Box::new(to.expr(first(node)?)), subscript(to, node, &arguments))
        }
        "union_type" => {
            Kind::Binary(Operator::Union, to.or_null(node, first(node)), to.or_null(node, children(node).pop()))
        }
        "call" => call(to, node)?,
        "list" | "set" => Kind::List(entries(to, &children(node))),
        "tuple" | "expression_list" | "pair" => Kind::Tuple(entries(to, &children(node))),
        "dictionary" => Kind::Object(None, entries(to, &children(node))),
        "list_comprehension" | "set_comprehension" | "generator_expression" => comprehension(to, node)?,
        "dictionary_comprehension" => {
            let pairs = Entry::Item(to.at(node, comprehension(to, node)?));
            Kind::Call(to.boxed(node, Kind::Name(to.word("dict", node))), vec![pairs])
        }
        "lambda" => {
            let body = to.at(node, Kind::Return(to.part(node, "body")?));
            Kind::Function(Box::new(Function::new(None, parameters(to, node), body)))
        }
        "function_definition" | "class_definition" | "decorated_definition" => {
            let (name, value) = definition(to, node, false)?;
            to.declare(node, Binding::Function, name, value)
        }
        "assignment" => Kind::Bind(Binding::Function, pattern(to, field(node, "left")?), to.part(node, "right")?),
        "named_expression" => Kind::Bind(Binding::Function, pattern(to, field(node, "name")?), to.part(node, "value")?),
        "augmented_assignment" => to.update(node)?,
        "binary_operator" | "boolean_operator" => to.binary(node)?,
        "comparison_operator" => {
            let [left, right] = children(node)[..] else { return None };
            let operator = to.source.slice(left.end_byte()..right.start_byte());
            to.operation(node, operator.trim(), Box::new(to.expr(left)), Box::new(to.expr(right)))
        }
        "not_operator" => Kind::Not(to.part(node, "argument")?),
        "block" | "ERROR" | "with_statement" | "with_clause" | "with_item" => Kind::Sequence(to.all(node)),
        "as_pattern" => {
            Kind::Bind(Binding::Function, pattern(to, first(field(node, "alias")?)?), Box::new(to.expr(first(node)?)))
        }
        "conditional_expression" => {
            let [then, condition, otherwise] = children(node)[..] else { return None };
            let arm = |condition, body| Arm { condition, body: to.expr(body) };
            Kind::Branch(vec![arm(Some(to.expr(condition)), then), arm(None, otherwise)])
        }
        "if_statement" => {
            let arm = |link: Node| {
                let body = *to.part(link, "consequence").or_else(|| to.part(link, "body"))?;
                Some(Arm { condition: to.part(link, "condition").map(|condition| *condition), body })
            };
            Kind::Branch(std::iter::once(node).chain(fields(node, "alternative")).filter_map(arm).collect())
        }
        "assert_statement" => {
            let condition = Some(to.at(node, Kind::Not(to.or_null(node, first(node)))));
            Kind::Branch(vec![Arm { condition, body: to.at(node, Kind::Throw) }])
        }
        "match_statement" => {
            let case = |case: Node| {
                let values = child(case, "case_pattern").map(|values| case_values(to, values)).unwrap_or_default();
                Some((values, *to.part(case, "consequence")?))
            };
            to.switch(node, to.part(node, "subject")?, within(node, "body").into_iter().filter_map(case).collect())
        }
        "dotted_name" if to.keeps_limit(node, node.named_child_count() <= MAX_CHAIN) => {
            let mut names = children(node).into_iter().map(|name| to.text(name));
            let start = Kind::Name(names.next()?);
            names.fold(start, |object, name| Kind::Member(to.boxed(node, object), name))
        }
        "for_statement" => {
            Kind::Loop(pattern(to, field(node, "left")?), to.part(node, "right")?, to.part(node, "body")?)
        }
        "while_statement" => to.repeat(node),
        "try_statement" => {
            let (mut body, mut handlers) = (vec![*to.part(node, "body")?], Vec::new());
            for clause in children(node) {
                let list = if clause.kind() == "else_clause" { &mut body } else { &mut handlers };
                list.extend(child(clause, "block").map(|block| to.expr(block)));
            }
            Kind::Try(to.boxed(node, Kind::Sequence(body)), handlers)
        }
        "return_statement" => Kind::Return(to.or_null(node, first(node))),
        "raise_statement" => Kind::Throw,
        "break_statement" | "continue_statement" => Kind::Break,
        "import_statement" | "import_from_statement" => import(to, node),
        _ => return None,
    })
}

/// How many dots of a name, or clauses of a comprehension, are read. Each nests one level deeper.
const MAX_CHAIN: usize = 8;

fn string(to: &Lowerer, node: Node) -> Option<Kind> {
    let raw = to.text(child(node, "string_start")?).contains(['r', 'R']);
    let part = |part: Node| match part.kind() {
        "string_content" if raw => Some(to.key(part)),
        "string_content" => Some(to.at(part, Kind::Text(unescape(&to.text(part))))),
        "interpolation" => to.part(part, "expression").map(|value| *value),
        _ => None,
    };
    let mut parts: Vec<Expr> = children(node).into_iter().filter_map(part).collect();
    Some(match parts.as_slice() {
        [] => Kind::Text(to.text(node).slice(..0)),
        [Expr { kind: Kind::Text(_), .. }] => parts.pop()?.kind,
        _ => Kind::Template(parts),
    })
}

fn subscript(to: &Lowerer, node: Node, indices: &[Node]) -> Box<Expr> {
    match indices {
        [index] => Box::new(to.expr(*index)),
        _ => to.boxed(node, Kind::Tuple(to.items(indices))),
    }
}

fn call(to: &Lowerer, node: Node) -> Option<Kind> {
    let (callee, arguments) = (field(node, "function")?, field(node, "arguments")?);
    if to.text(callee).as_str() == "super" {
        return to.through(Some(callee));
    }
    let given = if arguments.kind() == "argument_list" { children(arguments) } else { vec![arguments] };
    Some(Kind::Call(Box::new(to.expr(callee)), entries(to, &given)))
}

fn entries(to: &Lowerer, nodes: &[Node]) -> Vec<Entry> {
    let entry = |node: &Node| {
        let node = *node;
        Some(match node.kind() {
            "list_splat" | "dictionary_splat" => Entry::Spread(to.expr(first(node)?)),
            "keyword_argument" => Entry::Keyed(to.key(field(node, "name")?), *to.part(node, "value")?),
            "pair" => Entry::Keyed(*to.part(node, "key")?, *to.part(node, "value")?),
            _ => Entry::Item(to.expr(node)),
        })
    };
    nodes.iter().filter_map(entry).collect()
}

/// Each `for` clause is a loop whose rounds give lists, which `flat` joins. Filters are not applied.
fn comprehension(to: &Lowerer, node: Node) -> Option<Kind> {
    let mut result = Kind::List(vec![Entry::Item(*to.part(node, "body")?)]);
    let clauses = children(node).into_iter().filter(|clause| clause.kind() == "for_in_clause").rev();
    for (_, clause) in clauses.enumerate().take_while(|(at, _)| to.keeps_limit(node, *at < MAX_CHAIN)) {
        let rounds = Kind::Loop(pattern(to, field(clause, "left")?), to.part(clause, "right")?, to.boxed(node, result));
        result = Kind::Call(to.boxed(node, Kind::Member(to.boxed(node, rounds), to.word("flat", node))), Vec::new());
    }
    Some(result)
}

/// None for `case _`.
fn case_values(to: &Lowerer, case: Node) -> Vec<Expr> {
    match first(case) {
        Some(union) if union.kind() == "union_pattern" => to.all(union),
        _ => to.all(case),
    }
}

fn pattern(to: &Lowerer, node: Node) -> Pattern {
    if !matches!(node.kind(), "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple") {
        return to.target(node);
    }
    let items = to.nested(node, || Some(children(node).into_iter().map(|item| pattern(to, item)).collect()));
    Pattern::Items(items.unwrap_or_default())
}

fn parameters(to: &Lowerer, function: Node) -> Vec<Field> {
    let parameter = |node: Node| {
        let inner = if node.kind() == "typed_parameter" { first(node)? } else { field(node, "name").unwrap_or(node) };
        let (name, gathers) = match inner.kind() {
            "identifier" => (inner, None),
            "list_splat_pattern" => (first(inner)?, Some(Gathers::Items)),
            "dictionary_splat_pattern" => (first(inner)?, Some(Gathers::Keywords)),
            _ => return None,
        };
        let [annotation, value] = ["type", "value"].map(|part| to.part(node, part).map(|part| *part));
        Some(Field { annotation, value, gathers, ..Field::new(Pattern::Name(to.text(name))) })
    };
    within(function, "parameters").into_iter().filter_map(parameter).collect()
}

fn docstring(to: &Lowerer, definition: Node) -> Option<Text> {
    let statement = first(field(definition, "body")?).filter(|first| first.kind() == "expression_statement")?;
    match to.through(first(statement).filter(|literal| literal.kind() == "string"))? {
        Kind::Text(text) => Some(text.trimmed()),
        _ => None,
    }
}

fn definition(to: &Lowerer, node: Node, in_class: bool) -> Option<(Text, Kind)> {
    let inner = field(node, "definition").unwrap_or(node);
    let decorators: Vec<Node> = children(node).into_iter().filter(|part| part.kind() == "decorator").collect();
    let marked = |name: &str| decorators.iter().any(|decorator| to.text(*decorator).trim_end().ends_with(name));
    let name = to.text_of(inner, "name")?;
    let value = if inner.kind() == "class_definition" {
        to.nested(node, || Some(class(to, inner)))?
    } else {
        let mut function = Function::new(Some(name.clone()), parameters(to, inner), *to.part(inner, "body")?);
        if in_class && !marked("staticmethod") && !function.parameters.is_empty() {
            function.receiver = function.parameters.remove(0).name().cloned();
        }
        function.result = to.part(inner, "return_type").map(|kind| *kind);
        Kind::Function(Box::new(Function { doc: docstring(to, inner), getter: marked("property"), ..function }))
    };
    Some((name, Kind::Decorated(to.each(&decorators), to.boxed(inner, value))))
}

fn class(to: &Lowerer, node: Node) -> Kind {
    let member = |statement: Node| {
        if statement.kind().ends_with("definition") {
            let (name, value) = definition(to, statement, true)?;
            return Some(Field { value: Some(to.at(statement, value)), ..Field::new(Pattern::Name(name)) });
        }
        let assignment = first(statement).filter(|inner| inner.kind() == "assignment")?;
        let [annotation, value] = ["type", "right"].map(|part| to.part(assignment, part).map(|part| *part));
        Some(Field { annotation, value, ..Field::new(pattern(to, field(assignment, "left")?)) })
    };
    let mut bases = within(node, "superclasses");
    bases.retain(|base| base.kind() != "keyword_argument");
    let fields = within(node, "body").into_iter().filter_map(member).collect();
    Kind::Class(Box::new(Class { name: to.text_of(node, "name"), bases: to.each(&bases), fields }))
}

fn import(to: &Lowerer, node: Node) -> Kind {
    let from = || to.text_of(node, "module_name").map(|module| to.boxed(node, Kind::Import(module)));
    if let Some(module) = child(node, "wildcard_import").and_then(|_| from()) {
        return Kind::ImportAll(module);
    }
    let bind = |item: Node| {
        let (name, alias) = (to.text(field(item, "name").unwrap_or(item)), to.text_of(item, "alias"));
        // `import a.b` binds `a`.
        let name = name.cut('.').filter(|_| alias.is_none()).map_or(name, |(package, _)| package);
        let value = match from() {
            Some(module) => Kind::Member(module, name.clone()),
            None => Kind::Import(name.clone()),
        };
        to.at(item, to.declare(item, Binding::Lazy, alias.unwrap_or(name), value))
    };
    let names = fields(node, "name");
    let whole = names.iter().filter(|item| from().is_none() && item.kind() == "dotted_name");
    let whole = whole.map(|item| to.at(*item, Kind::Import(to.text(*item))));
    Kind::Sequence(names.iter().copied().map(bind).chain(whole).collect())
}
