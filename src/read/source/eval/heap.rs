//! Values, and the arenas that hold them. Values refer to each other by index, so cycles cost nothing.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::read::source::files::FileId;
use crate::read::source::ir::{Class, Expr, Function};
use crate::read::source::limits::{Cuts, Limit};
use crate::read::source::taint::{Taint, Test};
use crate::support::syntax::{Place, Text};

/// Longer objects lose members and count as open, which keeps a look-up bounded.
const MAX_MEMBERS: usize = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Unknown,
    Null,
    /// The result of a call that always throws or exits.
    Never,
    /// A literal. It decides no branch, since switches are flipped in ways that are not followed.
    Bool(bool),
    /// The outcome of comparing constants.
    Truth(bool),
    Number(Id<Str>),
    Str(Id<Str>),
    List(Id<List>),
    Object(Id<Object>),
    Function(ClosureId),
    Module(FileId),
    Symbol(Id<Symbol>),
    /// `super`: the parents of a class, and the object to call their methods on.
    Super(Id<Object>, Id<Object>),
    /// Comes from a tool's argument.
    Tainted(Id<Taint>),
    /// The outcome of testing tainted values.
    Tested(Id<Vec<Test>>),
}

pub struct Id<T>(usize, PhantomData<fn() -> T>);
pub type ClosureId = usize;
pub type ScopeId = usize;

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> Id<T> {
    pub fn is_before(self, other: Self) -> bool {
        self.0 < other.0
    }
}

pub struct Arena<T>(Vec<T>);

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Arena<T> {
    pub fn add(&mut self, item: T) -> Id<T> {
        self.0.push(item);
        Id(self.0.len() - 1, PhantomData)
    }

    /// The id of the next item. Older items have smaller ones.
    pub fn next_id(&self) -> Id<T> {
        Id(self.0.len(), PhantomData)
    }

    pub fn ids(&self) -> impl Iterator<Item = Id<T>> + use<T> {
        (0..self.0.len()).map(|index| Id(index, PhantomData))
    }
}

impl<T> Index<Id<T>> for Arena<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &self.0[id.0]
    }
}

impl<T> IndexMut<Id<T>> for Arena<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut self.0[id.0]
    }
}

#[derive(Clone)]
pub enum Part {
    Known(Text),
    Gap,
    /// A gap that a limit left.
    Lost,
    Tainted(Id<Taint>),
}

#[derive(Clone)]
pub struct Str {
    pub parts: Vec<Part>,
    /// One of several values that it may have, so it decides no branch.
    pub assumed: bool,
}

#[derive(Clone, Default)]
pub struct List {
    pub items: Vec<Value>,
    /// It may hold more.
    pub open: bool,
    pub tuple: bool,
}

/// A record, a map, a class or an instance.
#[derive(Clone)]
pub struct Object {
    pub place: Place,
    pub members: Vec<(Text, Value)>,
    /// Where other members are looked up: a class, base classes, or a tainted value that was spread into it.
    pub parents: Vec<Value>,
    /// It may have more members.
    pub open: bool,
    /// It may have more since a limit cut work short.
    pub lost: bool,
    /// The name of its type.
    pub kind: Option<Text>,
    /// Its definition in [`Heap::classes`], if it is a class.
    pub class: Option<usize>,
}

impl Object {
    pub fn at(place: &Place) -> Self {
        let (members, parents) = Default::default();
        Self { place: place.clone(), members, parents, open: false, lost: false, kind: None, class: None }
    }

    pub fn own(&self, key: &str) -> Option<Value> {
        self.members.iter().find(|(name, _)| name.as_str() == key).map(|(_, value)| *value)
    }

    pub fn set(&mut self, key: Text, value: Value) {
        match self.members.iter().position(|(name, _)| name.as_str() == key.as_str()) {
            Some(at) => self.members[at].1 = value,
            None if self.members.len() < MAX_MEMBERS => self.members.push((key, value)),
            None => self.open = true,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Closure<'a> {
    pub function: &'a Function,
    pub place: &'a Place,
    pub scope: ScopeId,
    pub receiver: Option<Value>,
    /// The class that it is a method of.
    pub home: Option<Id<Object>>,
    /// Its attributes, such as `__name__`, once one is set.
    pub attributes: Option<Id<Object>>,
}

/// Something from outside the package, remembered by how it was reached: `z.string().describe("…")`.
#[derive(Clone)]
pub struct Symbol {
    pub parent: Value,
    pub name: Text,
    /// Set where it was called.
    pub arguments: Option<Arguments>,
    pub root: Root,
    pub depth: usize,
}

/// What the first link of a symbol is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Root {
    /// A name that the package does not declare.
    Global,
    Import,
    /// A method of a value that is not known.
    Method,
    /// The result of work that a limit cut short.
    Lost,
}

#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub named: Vec<(Text, Value)>,
    /// A spread value whose members are not known.
    pub spread: Option<Value>,
}

impl Arguments {
    pub fn of(positional: &[Value]) -> Self {
        Self { positional: positional.to_vec(), ..Self::default() }
    }

    pub fn unknown() -> Self {
        Self { spread: Some(Value::Unknown), ..Self::default() }
    }

    pub fn at(&self, index: usize) -> Value {
        self.positional.get(index).copied().unwrap_or(Value::Unknown)
    }

    pub fn named(&self, name: &str) -> Option<Value> {
        self.named.iter().find(|(key, _)| key.as_str() == name).map(|(_, value)| *value)
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.positional.iter().copied().chain(self.named.iter().map(|(_, value)| *value))
    }
}

#[derive(Clone, Copy)]
pub enum Slot<'a> {
    Value(Value),
    Deferred(&'a Expr),
}

pub struct Scope<'a> {
    pub variables: HashMap<&'a str, Slot<'a>>,
    pub parent: Option<ScopeId>,
    pub file: FileId,
    pub is_block: bool,
}

#[derive(Default)]
pub struct Heap<'a> {
    pub strings: Arena<Str>,
    pub lists: Arena<List>,
    pub objects: Arena<Object>,
    pub symbols: Arena<Symbol>,
    pub taints: Arena<Taint>,
    pub tests: Arena<Vec<Test>>,
    pub closures: Vec<Closure<'a>>,
    pub classes: Vec<(&'a Class, ScopeId)>,
    pub scopes: Vec<Scope<'a>>,
    pub cuts: Cuts,
}

impl<'a> Heap<'a> {
    pub fn string(&mut self, text: Text) -> Value {
        Value::Str(self.strings.add(Str { parts: vec![Part::Known(text)], assumed: false }))
    }

    pub fn list(&mut self, items: Vec<Value>, open: bool) -> Value {
        Value::List(self.lists.add(List { items, open, tuple: false }))
    }

    pub fn tuple(&mut self, items: Vec<Value>) -> Value {
        Value::List(self.lists.add(List { items, open: false, tuple: true }))
    }

    pub fn object(&mut self, object: Object) -> Value {
        Value::Object(self.objects.add(object))
    }

    pub fn closure(&mut self, closure: Closure<'a>) -> Value {
        self.closures.push(closure);
        Value::Function(self.closures.len() - 1)
    }

    /// A chain that is too long forgets its start.
    pub fn symbol(&mut self, parent: Value, name: Text, arguments: Option<Arguments>) -> Value {
        const MAX_CHAIN: usize = 128;
        let mut above = self.as_symbol(parent);
        if above.take_if(|above| above.depth >= MAX_CHAIN).is_some() {
            self.cuts.note(Limit::Size, &name.place());
        }
        let (parent, depth) = above.map_or((Value::Unknown, 0), |above| (parent, above.depth + 1));
        let root = above.map_or(Root::Global, |above| above.root);
        Value::Symbol(self.symbols.add(Symbol { parent, name, arguments, root, depth }))
    }

    /// The first link of a chain.
    pub fn first_link(&mut self, root: Root, name: Text) -> Value {
        Value::Symbol(self.symbols.add(Symbol { parent: Value::Unknown, name, arguments: None, root, depth: 0 }))
    }

    pub fn as_symbol(&self, value: Value) -> Option<&Symbol> {
        match value {
            Value::Symbol(id) => Some(&self.symbols[id]),
            _ => None,
        }
    }

    pub fn as_object(&self, value: Value) -> Option<&Object> {
        match value {
            Value::Object(id) => Some(&self.objects[id]),
            _ => None,
        }
    }

    /// To be called where all of an object's members matter, or one that it lacks.
    pub fn note_lost_members(&self, id: Id<Object>) {
        let object = &self.objects[id];
        if object.open && object.members.len() == MAX_MEMBERS {
            self.cuts.note(Limit::Size, &object.place);
        }
    }

    /// The links of a symbol, last first.
    pub fn chain(&self, value: Value) -> impl Iterator<Item = &Symbol> {
        std::iter::successors(self.as_symbol(value), |link| self.as_symbol(link.parent))
    }

    /// A symbol's dotted name, such as `fs.promises.readFile`.
    pub fn path(&self, value: Value) -> String {
        let mut names: Vec<&str> = self.chain(value).map(|link| link.name.trim_start_matches("node:")).collect();
        names.reverse();
        names.join(".").replace('/', ".")
    }

    /// The items of a list; none for any other value.
    pub fn items(&self, value: Value) -> &[Value] {
        match value {
            Value::List(id) => &self.lists[id].items,
            _ => &[],
        }
    }
}
