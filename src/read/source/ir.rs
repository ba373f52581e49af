//! The small language that all five are lowered to. Everything in it is an expression.

use crate::support::syntax::{Place, Text};

/// The named argument that holds a Rust call's types. No language can spell it.
pub const TYPES: &str = "<types>";
/// The member that holds the name of a Rust type's trait, where that is a trait for tools.
pub const TRAIT: &str = "<trait>";

pub struct Expr {
    pub place: Place,
    pub kind: Kind,
}

pub enum Kind {
    /// Has no known value. Its parts still run.
    Opaque(Vec<Expr>),
    Null,
    Bool(bool),
    Number(Text),
    Text(Text),
    Template(Vec<Expr>),
    Name(Text),
    Import(Text),
    /// Makes every name of a module visible.
    ImportAll(Box<Expr>),
    Member(Box<Expr>, Text),
    /// Also a generic type with its arguments.
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Entry>),
    List(Vec<Entry>),
    Tuple(Vec<Entry>),
    /// With its type, where the language names one.
    Object(Option<Box<Expr>>, Vec<Entry>),
    Function(Box<Function>),
    Class(Box<Class>),
    Decorated(Vec<Expr>, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    Bind(Binding, Pattern, Box<Expr>),
    /// Has the value of its last part.
    Sequence(Vec<Expr>),
    /// A sequence with a scope of its own.
    Block(Vec<Expr>),
    Branch(Vec<Arm>),
    /// Has the list of its body's values, so that it is a comprehension too.
    Loop(Pattern, Box<Expr>, Box<Expr>),
    /// Ends a `Break` inside it.
    Breakable(Box<Expr>),
    Try(Box<Expr>, Vec<Expr>),
    Return(Box<Expr>),
    Throw,
    Break,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    /// `/`, which joins paths in Python.
    Divide,
    /// `%`, which formats in Python.
    Format,
    /// `|`, which joins types.
    Union,
    And,
    Or,
    Equal,
    /// `<` and its kin.
    Order,
    In,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    /// Declares in the nearest block.
    Block,
    /// Declares in the nearest function.
    Function,
    /// Changes a variable that is declared elsewhere.
    Assign,
    /// Declared before its block runs.
    Hoisted,
    /// Hoisted, and evaluated on first use, so that an import which nothing needs is never parsed.
    Lazy,
}

pub enum Pattern {
    Ignore,
    Name(Text),
    /// A field without a key takes the rest.
    Fields(Vec<(Option<Text>, Pattern)>),
    Items(Vec<Pattern>),
    /// Go's `value, err`: a single value goes to the first.
    Results(Vec<Pattern>),
    Default(Box<Pattern>, Box<Expr>),
    /// A member or an index.
    Target(Box<Expr>),
}

/// An argument, an item of a list or a member of an object.
pub enum Entry {
    Item(Expr),
    Keyed(Expr, Expr),
    Spread(Expr),
}

/// One way through a branch. The last may have no condition.
pub struct Arm {
    pub condition: Option<Expr>,
    pub body: Expr,
}

pub struct Function {
    pub name: Option<Text>,
    /// What the body calls the object that it is a method of.
    pub receiver: Option<Text>,
    /// The type that it is a method of, where methods are declared apart from their type.
    pub owner: Option<Text>,
    pub parameters: Vec<Field>,
    /// The type that it says it returns.
    pub result: Option<Expr>,
    pub doc: Option<Text>,
    pub getter: bool,
    pub body: Expr,
}

pub struct Class {
    pub name: Option<Text>,
    pub bases: Vec<Expr>,
    pub fields: Vec<Field>,
}

/// A parameter of a function or a member of a class.
pub struct Field {
    pub pattern: Pattern,
    pub annotation: Option<Expr>,
    pub value: Option<Expr>,
    pub doc: Option<Text>,
    /// Its name in JSON, where that differs.
    pub alias: Option<Text>,
    pub gathers: Option<Gathers>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gathers {
    Items,
    Keywords,
}

impl Field {
    pub fn new(pattern: Pattern) -> Self {
        Self { pattern, annotation: None, value: None, doc: None, alias: None, gathers: None }
    }

    pub fn name(&self) -> Option<&Text> {
        match &self.pattern {
            Pattern::Name(name) => Some(name),
            _ => None,
        }
    }
}

impl Function {
    pub fn new(name: Option<Text>, parameters: Vec<Field>, body: Expr) -> Self {
        Self { name, receiver: None, owner: None, parameters, result: None, doc: None, getter: false, body }
    }
}

impl Expr {
    pub fn spelling(&self) -> &str {
        self.place.file.text.get(self.place.span.range()).unwrap_or_default()
    }
}
