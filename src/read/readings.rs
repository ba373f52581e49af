//! What files and scripts gave, kept so that one which both sides of a change have is parsed once.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash, RandomState};
use std::ptr;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Read, conduct};
use crate::model::{Conduct, ScriptLanguage};
use crate::repo::discover::Input;
use crate::support::syntax::Text;

type Dependencies = Vec<Arc<HashSet<String>>>;

/// The default keeps nothing.
#[derive(Clone, Default)]
pub struct Readings(Option<Arc<Kept>>);

#[derive(Default)]
struct Kept {
    /// Its key is new in each run, so that nobody can write one file to pass for another.
    hasher: RandomState,
    files: Mutex<HashMap<u64, (Dependencies, Read)>>,
    scripts: Mutex<HashMap<u64, Conduct>>,
}

impl Readings {
    pub fn kept() -> Self {
        Self(Some(Arc::default()))
    }

    pub(super) fn file(&self, input: &Input) -> Read {
        let Some(kept) = &self.0 else { return super::file(input) };
        // Every field is named, so that a new one cannot be left out of the key.
        let Input { path, seen_as, bytes, origin, role, known, template_for, sample, user_level, dependencies } = input;
        let clients =
            (known.map(|it| (ptr::from_ref(it.client), it.shared, it.depth)), template_for.map(ptr::from_ref));
        let key = (path, seen_as, bytes, origin, role, clients, sample, user_level);
        let (earlier, read) = kept.recall(&kept.files, key, || (dependencies.clone(), super::file(input)));
        if earlier == *dependencies { read } else { super::file(input) }
    }

    /// `text` is the whole of its file.
    pub(super) fn script(&self, text: &Text, language: ScriptLanguage) -> Conduct {
        let read = || conduct::of_script(text, language);
        let Some(kept) = &self.0 else { return read() };
        kept.recall(&kept.scripts, (&text.file().path, text.as_str(), language), read)
    }
}

impl Kept {
    fn recall<T: Clone>(&self, known: &Mutex<HashMap<u64, T>>, key: impl Hash, read: impl FnOnce() -> T) -> T {
        let (key, known) = (self.hasher.hash_one(key), || known.lock().unwrap_or_else(PoisonError::into_inner));
        let earlier = known().get(&key).cloned();
        earlier.unwrap_or_else(|| {
            let value = read();
            let copy = value.clone();
            known().insert(key, copy);
            value
        })
    }
}
