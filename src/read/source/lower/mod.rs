//! Tree-sitter's trees to the common language. This file holds what the languages share.

mod go;
mod javascript;
mod literal;
mod python;
mod rust;

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Arc;

use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::ir::{Arm, Binding, Entry, Expr, Function, Kind, Operator, Pattern};
use super::select::Language;
use crate::support::order::Order;
use crate::support::syntax::{Document, MAX_DEPTH, Place, Text};

pub struct Lowered {
    pub body: Vec<Expr>,
    /// Where the first syntax error is. The parts around it are still lowered.
    pub error: Option<usize>,
    /// Where a limit first left code out.
    pub cut: Option<usize>,
}

/// `None` where the parser gave up.
pub fn lower(document: &Arc<Document>, language: Language) -> Option<Lowered> {
    let (grammar, translate): (_, Translate) = match language {
        Language::JavaScript if document.path.ends_with(".tsx") => {
            (tree_sitter_typescript::LANGUAGE_TSX, javascript::translate)
        }
        Language::JavaScript if document.path.ends_with("ts") => {
            (tree_sitter_typescript::LANGUAGE_TYPESCRIPT, javascript::translate)
        }
        // The TSX grammar fails on some valid bundles.
        Language::JavaScript => (tree_sitter_javascript::LANGUAGE, javascript::translate),
        Language::Python => (tree_sitter_python::LANGUAGE, python::translate),
        Language::Go => (tree_sitter_go::LANGUAGE, go::translate),
        Language::Rust => (tree_sitter_rust::LANGUAGE, rust::translate),
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).ok()?;
    let bytes = document.text.as_bytes();
    // Error recovery can take far more than linear time. The parser reports every hundred operations.
    let mut reports = 1000 + bytes.len() / 20;
    let mut progress = |_: &ParseState| {
        reports = reports.saturating_sub(1);
        if reports == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut |at, _| bytes.get(at..).unwrap_or_default(), None, Some(options))?;
    let (depth, fuel, cut) = (Cell::new(0), Cell::new(1000 + 4 * bytes.len()), Cell::new(None));
    let lowerer = Lowerer { source: Text::of(document), translate, depth, fuel, cut };
    Some(Lowered { body: lowerer.all(tree.root_node()), error: first_error(tree.root_node()), cut: lowerer.cut.get() })
}

fn first_error<'t>(root: Node<'t>) -> Option<usize> {
    let inner = |node: &Node<'t>| children(*node).into_iter().find(Node::has_error);
    let path = std::iter::successors(Some(root).filter(Node::has_error), inner);
    path.take(MAX_DEPTH).last().map(|node| node.start_byte())
}

/// The evaluator counts the use of a name as one step, whatever its length.
fn has_endless_name(kind: &Kind) -> bool {
    const LONGEST: usize = 512;
    matches!(kind, Kind::Name(name) | Kind::Member(_, name) | Kind::Import(name) if name.len() > LONGEST)
}

type Translate = fn(&Lowerer, Node) -> Option<Kind>;

struct Lowerer {
    source: Text,
    /// Gives `None` for a node without a meaning of its own.
    translate: Translate,
    depth: Cell<usize>,
    /// A node that turns out to be broken is lowered again, which must not multiply.
    fuel: Cell<usize>,
    cut: Cell<Option<usize>>,
}

/// Named children, without comments.
fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.kind().ends_with("comment")).collect()
}

fn first(node: Node) -> Option<Node> {
    children(node).into_iter().next()
}

fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

/// The named children of a field.
fn within<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    field(node, name).map(children).unwrap_or_default()
}

impl Lowerer {
    fn text(&self, node: Node) -> Text {
        self.source.slice(node.byte_range())
    }

    fn text_of(&self, node: Node, name: &str) -> Option<Text> {
        field(node, name).map(|found| self.text(found))
    }

    fn place(&self, node: Node) -> Place {
        Place::new(self.source.file(), node.byte_range())
    }

    /// A word that the source implies at `node`.
    fn word(&self, word: &str, node: Node) -> Text {
        Text::standing_for(word, &self.place(node))
    }

    fn at(&self, node: Node, kind: Kind) -> Expr {
        Expr { place: self.place(node), kind }
    }

    fn boxed(&self, node: Node, kind: Kind) -> Box<Expr> {
        Box::new(self.at(node, kind))
    }

    /// Passes on whether a limit is kept at this node, and notes the place where it is not.
    fn keeps_limit(&self, node: Node, kept: bool) -> bool {
        self.cut.set(self.cut.get().or((!kept).then(|| node.start_byte())));
        kept
    }

    /// Every recursion over the tree goes through here, which bounds it.
    fn nested<T>(&self, node: Node, lower: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = self.depth.get();
        if !self.keeps_limit(node, depth < MAX_DEPTH && self.fuel.get() > 0) {
            return None;
        }
        self.fuel.set(self.fuel.get() - 1);
        self.depth.set(depth + 1);
        let lowered = lower();
        self.depth.set(depth);
        lowered
    }

    fn expr(&self, node: Node) -> Expr {
        let kind = self.nested(node, || (self.translate)(self, node).or_else(|| Some(Kind::Opaque(self.all(node)))));
        let kind = kind.filter(|kind| self.keeps_limit(node, !has_endless_name(kind)));
        self.at(node, kind.unwrap_or(Kind::Opaque(Vec::new())))
    }

    fn each(&self, nodes: &[Node]) -> Vec<Expr> {
        nodes.iter().map(|node| self.expr(*node)).collect()
    }

    fn all(&self, node: Node) -> Vec<Expr> {
        self.each(&children(node))
    }

    fn part(&self, node: Node, name: &str) -> Option<Box<Expr>> {
        field(node, name).map(|found| Box::new(self.expr(found)))
    }

    fn or_null(&self, node: Node, part: Option<Node>) -> Box<Expr> {
        part.map_or_else(|| self.boxed(node, Kind::Null), |part| Box::new(self.expr(part)))
    }

    /// The meaning of a node that only wraps another.
    fn through(&self, inner: Option<Node>) -> Option<Kind> {
        Some(self.expr(inner?).kind)
    }

    fn key(&self, node: Node) -> Expr {
        self.at(node, Kind::Text(self.text(node)))
    }

    fn items(&self, nodes: &[Node]) -> Vec<Entry> {
        self.each(nodes).into_iter().map(Entry::Item).collect()
    }

    fn member(&self, node: Node, object: &str, name: &str) -> Option<Kind> {
        Some(Kind::Member(self.part(node, object)?, self.text_of(node, name)?))
    }

    fn declare(&self, node: Node, binding: Binding, name: Text, value: Kind) -> Kind {
        Kind::Bind(binding, Pattern::Name(name), self.boxed(node, value))
    }

    /// A function of Go or Rust. A method is declared as `Type.name`.
    fn declare_function(&self, node: Node, function: Function, decorators: Vec<Expr>) -> Option<Kind> {
        let mut name = function.name.clone()?;
        if let Some(owner) = &function.owner {
            name = Text::standing_for(&format!("{owner}.{name}"), &name.place());
        }
        let function = self.boxed(node, Kind::Function(Box::new(function)));
        Some(self.declare(node, Binding::Hoisted, name, Kind::Decorated(decorators, function)))
    }

    /// A type such as `list[item]`.
    fn generic(&self, node: Node, name: &str, item: Node) -> Kind {
        Kind::Index(self.boxed(node, Kind::Name(self.word(name, node))), Box::new(self.expr(item)))
    }

    fn binary(&self, node: Node) -> Option<Kind> {
        let operator = self.text_of(node, "operator")?;
        Some(self.operation(node, &operator, self.part(node, "left")?, self.part(node, "right")?))
    }

    fn operation(&self, node: Node, spelling: &str, left: Box<Expr>, right: Box<Expr>) -> Kind {
        let operator = match spelling {
            "+" | "+=" => Operator::Add,
            "/" | "/=" => Operator::Divide,
            "%" => Operator::Format,
            "|" => Operator::Union,
            "&&" | "and" => Operator::And,
            "||" | "??" | "or" | "||=" | "??=" => Operator::Or,
            "==" | "===" | "!=" | "!==" | "is" | "is not" => Operator::Equal,
            "<" | ">" | "<=" | ">=" => Operator::Order,
            "in" | "not in" => Operator::In,
            _ => return Kind::Opaque(vec![*left, *right]),
        };
        let operation = Kind::Binary(operator, left, right);
        if spelling.starts_with('!') || spelling.contains("not") {
            return Kind::Not(self.boxed(node, operation));
        }
        operation
    }

    /// `left += right` and the like.
    fn update(&self, node: Node) -> Option<Kind> {
        // The target is lowered twice, so one that could nest further updates is refused.
        let target = field(node, "left").filter(|target| !self.text(*target).contains('='))?;
        Some(Kind::Bind(Binding::Assign, self.target(target), self.boxed(node, self.binary(node)?)))
    }

    fn target(&self, node: Node) -> Pattern {
        match self.expr(node) {
            Expr { kind: Kind::Name(name), .. } => Pattern::Name(name),
            target => Pattern::Target(Box::new(target)),
        }
    }

    /// An `if` with its chain of `else if`, as one flat branch. `condition` lowers the condition of one link.
    fn conditional(&self, node: Node, condition: impl Fn(Node) -> Option<Expr>) -> Option<Kind> {
        let (mut arms, mut link) = (Vec::new(), Some(node));
        while let Some(current) = link {
            if current.kind() != node.kind() {
                arms.push(Arm { condition: None, body: self.expr(current) });
                break;
            }
            arms.push(Arm { condition: Some(condition(current)?), body: *self.part(current, "consequence")? });
            link = field(current, "alternative");
            link = link.and_then(|other| if other.kind() == "else_clause" { first(other) } else { Some(other) });
        }
        Some(Kind::Branch(arms))
    }

    /// A `switch` or `match`. A case without values is the default.
    fn switch(&self, node: Node, subject: Box<Expr>, cases: Vec<(Vec<Expr>, Expr)>) -> Kind {
        let name = self.word(SUBJECT, node);
        let arm = |(values, body): (Vec<Expr>, Expr)| {
            let condition = values.first().map(|value| value.place.clone()).map(|place| {
                let values = self.boxed(node, Kind::Tuple(values.into_iter().map(Entry::Item).collect()));
                Expr { place, kind: Kind::Binary(Operator::In, self.boxed(node, Kind::Name(name.clone())), values) }
            });
            Arm { condition, body }
        };
        let mut arms: Vec<Arm> = cases.into_iter().map(arm).collect();
        arms.order_by_key(|arm| arm.condition.is_none());
        let bind = Kind::Bind(Binding::Block, Pattern::Name(name), subject);
        Kind::Block(vec![self.at(node, bind), self.at(node, Kind::Branch(arms))])
    }

    /// A loop whose rounds cannot be listed. Its parts run once.
    fn repeat(&self, node: Node) -> Kind {
        let unknown = self.boxed(node, Kind::Opaque(Vec::new()));
        Kind::Loop(Pattern::Ignore, unknown, self.boxed(node, Kind::Sequence(self.all(node))))
    }
}

/// The variable that holds what a `switch` looks at. No language can spell it.
const SUBJECT: &str = "<subject>";
