//! The arguments of Rust's macros and attributes, which the grammar leaves as plain tokens.

use tree_sitter::Node;

use crate::read::source::ir::{Entry, Expr, Kind};
use crate::read::source::lower::Lowerer;

/// How many tokens of one argument are read. Each may nest one level deeper.
const MAX_TOKENS: usize = 64;

pub fn invocation(to: &Lowerer, name: Node, tree: Node) -> Option<Kind> {
    let spelled = to.text(name);
    let mut arguments = entries(to, tree);
    Some(match spelled.rsplit(':').next()? {
        "vec" => Kind::List(arguments),
        "bail" | "panic" => Kind::Throw,
        "json" | "object" => match arguments.pop()? {
            Entry::Item(value) => value.kind,
            _ => return None,
        },
        last => Kind::Call(to.boxed(name, Kind::Import(to.word(&format!("{last}!"), name))), {
            let captured = captures(&arguments);
            arguments.extend(captured);
            arguments
        }),
    })
}

/// The variables that a format string names, as named arguments.
fn captures(arguments: &[Entry]) -> Vec<Entry> {
    let Some(Entry::Item(Expr { kind: Kind::Text(format), .. })) = arguments.first() else { return Vec::new() };
    let names = format.split('{').skip(1).filter_map(|hole| hole.split(['}', ':']).next());
    let names = names.filter(|name| name.starts_with(char::is_alphabetic)).map(|name| format.locate(name));
    let at = |kind| Expr { place: format.place(), kind };
    names.map(|name| Entry::Keyed(at(Kind::Text(name.clone())), at(Kind::Name(name)))).collect()
}

/// The comma-separated parts of a bracketed group.
pub fn entries(to: &Lowerer, tree: Node) -> Vec<Entry> {
    let tokens: Vec<Node> = tree.children(&mut tree.walk()).filter(|token| !token.is_extra()).collect();
    let inner = tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default();
    let entry = |tokens: &[Node]| {
        Some(match tokens {
            [key, sign, value @ ..] if matches!(sign.kind(), "=" | ":") => {
                let key = if key.kind() == "identifier" { to.key(*key) } else { to.expr(*key) };
                Entry::Keyed(key, expression(to, value)?)
            }
            [key, group] if to.text(*key).as_str() == "annotations" => {
                Entry::Keyed(to.key(*key), to.at(*group, Kind::Object(None, entries(to, *group))))
            }
            _ => Entry::Item(expression(to, tokens)?),
        })
    };
    to.nested(tree, || Some(inner.split(|token| token.kind() == ",").filter_map(entry).collect())).unwrap_or_default()
}

/// A value with the members, calls and macro calls that follow it.
fn expression(to: &Lowerer, tokens: &[Node]) -> Option<Expr> {
    let start = tokens.iter().position(Node::is_named)?;
    let (head, mut rest) = tokens[start..tokens.len().min(start + MAX_TOKENS)].split_first()?;
    let mut kind = match (head.kind(), rest) {
        ("token_tree", _) if to.text(*head).starts_with('{') => Kind::Object(None, entries(to, *head)),
        ("token_tree", _) => Kind::List(entries(to, *head)),
        (_, [bang, tree, after @ ..]) if bang.kind() == "!" => {
            rest = after;
            invocation(to, *head, *tree)?
        }
        _ => to.expr(*head).kind,
    };
    loop {
        (kind, rest) = match rest {
            [] | [_] if !to.keeps_limit(*head, tokens.len() <= start + MAX_TOKENS) => return Some(to.at(*head, kind)),
            [] => return Some(to.at(*head, kind)),
            [dot, name, after @ ..] if matches!(dot.kind(), "." | "::") => {
                (Kind::Member(to.boxed(*head, kind), to.text(*name)), after)
            }
            [tree, after @ ..] if to.text(*tree).starts_with('(') => {
                (Kind::Call(to.boxed(*head, kind), entries(to, *tree)), after)
            }
            [mark, after @ ..] if mark.kind() == "?" => (kind, after),
            _ => return Some(to.at(*head, Kind::Opaque(Vec::new()))),
        };
    }
}
