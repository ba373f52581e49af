//! Variables and modules.

use std::collections::HashMap;

use rayon::prelude::*;

use super::Machine;
use super::heap::{Object, Root, Scope, ScopeId, Slot, Value};
use crate::read::source::files::FileId;
use crate::read::source::ir::{Binding, Expr, Kind, Pattern};
use crate::read::source::select::Language;
use crate::support::syntax::{Place, Text};

/// The steps that each byte of a loaded file adds to its package's fuel.
const FUEL_PER_BYTE: usize = 4;
/// The steps that one top-level statement may take, besides those for its length.
const STATEMENT_FUEL: usize = 300_000;

pub type Variable<'a> = (ScopeId, &'a str);

pub struct Module {
    scope: ScopeId,
    started: bool,
    /// Modules whose names it passes on.
    wildcards: Vec<FileId>,
}

impl<'a> Machine<'a> {
    pub fn scope_in(&mut self, parent: ScopeId, is_block: bool) -> ScopeId {
        let file = self.heap.scopes[parent].file;
        self.heap.scopes.push(Scope { variables: HashMap::new(), parent: Some(parent), file, is_block });
        self.heap.scopes.len() - 1
    }

    pub fn language(&self, scope: ScopeId) -> Language {
        self.sources.files[self.heap.scopes[scope].file].language
    }

    fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |inner| self.heap.scopes[*inner].parent)
    }

    fn holder(&self, name: &str, scope: ScopeId) -> Option<ScopeId> {
        self.outward(scope).find(|outer| self.heap.scopes[*outer].variables.contains_key(name))
    }

    pub fn lookup(&mut self, name: &str, scope: ScopeId) -> Option<Value> {
        match self.holder(name, scope) {
            Some(holder) => self.read(name, holder),
            None => {
                let file = self.heap.scopes[scope].file;
                let is_rust = self.language(scope) == Language::Rust;
                self.shared(file, name)
                    .or_else(|| is_rust.then(|| self.sources.resolve(file, name))?.map(Value::Module))
            }
        }
    }

    pub(super) fn read(&mut self, name: &str, scope: ScopeId) -> Option<Value> {
        let (name, expr) = match self.heap.scopes[scope].variables.get_key_value(name)? {
            (_, Slot::Value(value)) => return Some(*value),
            (name, Slot::Deferred(expr)) => (*name, *expr),
        };
        // A definition that needs itself finds it unknown.
        self.heap.scopes[scope].variables.insert(name, Slot::Value(Value::Unknown));
        let value = self.value(expr, scope);
        let retry = value == Value::Unknown && matches!(expr.kind, Kind::Member(..)) || self.steps_left() == 0;
        self.heap.scopes[scope].variables.insert(name, if retry { Slot::Deferred(expr) } else { Slot::Value(value) });
        Some(value)
    }

    pub fn write(&mut self, (scope, name): Variable<'a>, value: Value) {
        if let Some(Slot::Value(old)) = self.heap.scopes[scope].variables.insert(name, Slot::Value(value)) {
            self.journal.push(((scope, name), old));
        }
    }

    /// Runs `work` and undoes its changes to variables that existed before. Returns those changes.
    pub fn undoing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<(Variable<'a>, Value)>) {
        let (mark, scopes) = (self.journal.len(), self.heap.scopes.len());
        let result = work(self);
        let mut changes = std::collections::BTreeMap::new();
        for ((scope, name), old) in self.journal.split_off(mark).into_iter().rev().filter(|((at, _), _)| *at < scopes) {
            if let Some(Slot::Value(new)) = self.heap.scopes[scope].variables.insert(name, Slot::Value(old)) {
                changes.entry((scope, name)).or_insert(new);
            }
        }
        (result, changes.into_iter().collect())
    }

    pub fn bind(&mut self, binding: Binding, pattern: &'a Pattern, value: Value, scope: ScopeId) {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Name(name) => {
                let function = || self.outward(scope).find(|outer| !self.heap.scopes[*outer].is_block);
                let holder = match binding {
                    Binding::Assign => self.holder(name, scope).or_else(function),
                    Binding::Function => function(),
                    _ => None,
                };
                self.notice_assignment(holder.unwrap_or(scope), value);
                self.write((holder.unwrap_or(scope), name), value);
            }
            Pattern::Fields(fields) if self.spend(fields.len()) => {
                for (key, inner) in fields {
                    let part = key.as_ref().map_or(value, |key| self.member(value, key));
                    self.bind(binding, inner, part, scope);
                }
            }
            Pattern::Items(items) | Pattern::Results(items) if self.spend(items.len()) => {
                let is_tuple = matches!(value, Value::List(id) if self.heap.lists[id].tuple);
                for (at, inner) in items.iter().enumerate() {
                    let part = match (pattern, value) {
                        (Pattern::Results(_), _) if !is_tuple => Some(value).filter(|_| at == 0),
                        (_, Value::Tainted(_)) => Some(value),
                        _ if self.is_lost(value) => Some(self.lost),
                        _ => self.heap.items(value).get(at).copied(),
                    };
                    self.bind(binding, inner, part.unwrap_or(Value::Unknown), scope);
                }
            }
            Pattern::Fields(_) | Pattern::Items(_) | Pattern::Results(_) => {}
            Pattern::Default(inner, default) => {
                let value = if value == Value::Null { self.value(default, scope) } else { value };
                self.bind(binding, inner, value, scope);
            }
            Pattern::Target(target) => {
                let (object, key) = match &target.kind {
                    Kind::Member(object, key) => (object, Some(key.clone())),
                    Kind::Index(object, key) => (object, Some(self.value(key, scope)).and_then(|key| self.text(key))),
                    _ => return,
                };
                let object = self.value(object, scope);
                self.set_member(object, key, value);
            }
        }
    }

    /// Declares the functions and imports of a block before it runs.
    pub(super) fn hoist(&mut self, body: &'a [Expr], scope: ScopeId) {
        for expr in body {
            match &expr.kind {
                Kind::Bind(Binding::Hoisted | Binding::Lazy, Pattern::Name(name), value) => {
                    self.heap.scopes[scope].variables.insert(name, Slot::Deferred(value));
                }
                Kind::Sequence(inner) => self.hoist(inner, scope),
                _ => {}
            }
        }
    }

    fn body(&self, file: FileId) -> &'a [Expr] {
        self.sources.files[file].parsed().code.as_ref().map_or(&[], |code| &code.body)
    }

    fn open(&mut self, file: FileId) -> ScopeId {
        if let Some(module) = self.modules.get(&file) {
            return module.scope;
        }
        let scope = self.heap.scopes.len();
        self.heap.scopes.push(Scope { variables: HashMap::new(), parent: None, file, is_block: false });
        self.modules.insert(file, Module { scope, started: false, wildcards: Vec::new() });
        let parsed = self.sources.files[file].parsed();
        self.fuel += FUEL_PER_BYTE * parsed.document.text.len();
        if self.language(scope) == Language::JavaScript {
            let start = Place::new(&parsed.document, 0..0);
            let (exports, mut module) = (self.heap.object(Object::at(&start)), Object::at(&start));
            module.set(Text::standing_for("exports", &start), exports);
            let module = self.heap.object(module);
            self.write((scope, "exports"), exports);
            self.write((scope, "module"), module);
        }
        self.hoist(self.body(file), scope);
        scope
    }

    /// Runs a file's top level, once. That does not count against the work that needed the file.
    pub fn load(&mut self, file: FileId) -> ScopeId {
        let scope = self.open(file);
        if self.modules.get_mut(&file).is_some_and(|module| !std::mem::replace(&mut module.started, true)) {
            let (start, deadline) = (self.steps, std::mem::replace(&mut self.deadline, usize::MAX));
            let (frames, tracker) = (std::mem::take(&mut self.frames), self.tracker.take());
            let (journal, exempt, undecided) = (std::mem::take(&mut self.journal), self.exempt, self.undecided.take());
            let (aside, following) = (std::mem::take(&mut self.aside), self.heap.cuts.following.take());
            for statement in self.body(file) {
                let steps = STATEMENT_FUEL + statement.spelling().len();
                self.within(steps, &statement.place, |machine| machine.value(statement, scope));
            }
            (self.aside, self.heap.cuts.following) = (aside, following);
            (self.frames, self.tracker, self.journal) = (frames, tracker, journal);
            (self.exempt, self.deadline, self.undecided) = (exempt + (self.steps - start), deadline, undecided);
        }
        scope
    }

    pub(super) fn import(&mut self, module: &Text, scope: ScopeId) -> Value {
        if let Some(file) = self.sources.resolve(self.heap.scopes[scope].file, module) {
            if self.sources.files[file].is_eager() {
                self.load(file);
            }
            return Value::Module(file);
        }
        // All modules of a crate share their names, so only the two ends of a path count.
        if let (Language::Rust, Some((first, _)), Some((_, last))) =
            (self.language(scope), module.split_once('.'), module.rsplit_once('.'))
            && let Some(file) = self.crate_of(first, scope)
            && let Some(found) = self.get(Value::Module(file), last)
        {
            return found;
        }
        let is_dotted = matches!(self.language(scope), Language::Python | Language::Rust);
        let mut names = module.split(|letter| is_dotted && letter == '.').map(|name| module.locate(name));
        let first = names.next().map_or(Value::Unknown, |name| self.heap.first_link(Root::Import, name));
        names.fold(first, |parent, name| self.heap.symbol(parent, name, None))
    }

    /// A file of the crate that a Rust path starts in: a sibling, or this one where the path starts with a module.
    fn crate_of(&mut self, first: &str, scope: ScopeId) -> Option<FileId> {
        let here = self.heap.scopes[scope].file;
        let own = self.heap.scopes[scope].variables.get(first).is_some_and(|slot| match slot {
            Slot::Deferred(expr) => matches!(&expr.kind, Kind::Import(module) if module.as_str() == "crate"),
            Slot::Value(value) => matches!(value, Value::Module(_)),
        });
        if own { Some(here) } else { self.sources.resolve(here, first) }
    }

    /// An import statement is reached. Only a module that may register tools runs now.
    pub(super) fn reach_import(&mut self, imported: &'a Expr, scope: ScopeId) {
        let (module, name) = match &imported.kind {
            Kind::Member(module, name) => (&**module, Some(name)),
            _ => (imported, None),
        };
        let Kind::Import(path) = &module.kind else { return };
        let Value::Module(file) = self.import(path, scope) else { return };
        if let Some(inner) = name
            .and_then(|name| self.sources.submodule(file, name))
            .filter(|inner| self.sources.files[*inner].is_eager())
        {
            self.load(inner);
        }
    }

    pub(super) fn import_all(&mut self, module: &'a Expr, scope: ScopeId) -> Value {
        if let Value::Module(file) = self.value(module, scope) {
            self.modules.entry(self.heap.scopes[scope].file).and_modify(|module| module.wildcards.push(file));
        }
        Value::Null
    }

    /// What `require` gives for a JavaScript file.
    pub(super) fn exports(&mut self, file: FileId) -> Option<Value> {
        let scope = self.load(file);
        let module = self.read("module", scope).filter(|_| self.language(scope) == Language::JavaScript)?;
        self.heap.as_object(module)?.own("exports")
    }

    pub(super) fn exported(&mut self, file: FileId, name: &str) -> Option<Value> {
        let (scope, exports) = (self.load(file), self.exports(file));
        let found = exports.and_then(|exports| self.get(exports, name)).or_else(|| self.read(name, scope));
        let found = found.filter(|value| *value != Value::Unknown);
        let found = found.or_else(|| self.sources.submodule(file, name).map(Value::Module));
        found.or_else(|| self.shared(file, name)).or(exports.filter(|_| name == "default"))
    }

    /// The names that a module passes on, with their values.
    pub(super) fn all_exported(&mut self, file: FileId) -> Vec<(Text, Value)> {
        let Some(exports) = self.exports(file) else { return Vec::new() };
        let mut found = self.members(exports);
        let wildcards = self.modules.get_mut(&file).map(|module| std::mem::take(&mut module.wildcards));
        for other in wildcards.iter().flatten() {
            found.extend(self.members(Value::Module(*other)));
        }
        self.modules.entry(file).and_modify(|module| module.wildcards = wildcards.unwrap_or_default());
        found
    }

    /// A name that a file has from a wildcard import, or from another file of its Go folder or Rust crate.
    fn shared(&mut self, file: FileId, name: &str) -> Option<Value> {
        let siblings = self.sources.siblings(file);
        let Some(first) = siblings.first() else {
            // The list is taken out meanwhile, which ends a cycle of wildcards.
            let wildcards = std::mem::take(&mut self.modules.get_mut(&file)?.wildcards);
            let found = wildcards.iter().find_map(|other| self.get(Value::Module(*other), name));
            self.modules.get_mut(&file)?.wildcards.extend(wildcards);
            return found;
        };
        if !self.namespaces.contains_key(first) {
            let sources = self.sources;
            siblings.par_iter().for_each(|sibling| _ = sources.files[*sibling].parsed());
            let mut names = HashMap::new();
            for sibling in siblings.iter().rev() {
                let scope = self.open(*sibling);
                let is_own = |slot: &Slot| match slot {
                    Slot::Deferred(Expr { kind: Kind::Import(module), .. }) => module.as_str() == "crate",
                    _ => !matches!(slot, Slot::Value(Value::Symbol(_))),
                };
                let variables = self.heap.scopes[scope].variables.iter();
                names.extend(variables.filter(|(_, slot)| is_own(slot)).map(|(name, _)| (*name, scope)));
            }
            self.namespaces.insert(*first, names);
        }
        self.read(name, *self.namespaces.get(first)?.get(name)?)
    }
}
