//! What names and tags mean, in nested scopes.

use rustc_hash::FxHashMap;

use crate::c::ir::{LocalId, SymbolId};
use crate::c::types::TypeId;

#[derive(Clone, Copy)]
pub enum Binding {
    Type(TypeId),
    Enumerator(i128, TypeId),
    /// With the type that this scope knows.
    Symbol(SymbolId, TypeId),
    Local(LocalId),
    /// In a prototype, where only the types of later parameters can use it.
    Parameter(TypeId),
}

#[derive(Clone, Copy)]
pub struct Tag {
    pub ty: TypeId,
    pub is_defined: bool,
}

/// A meaning, and the depth of the scope that gave it.
type Entry<T> = (T, usize);

pub struct Scopes<'t, T> {
    meanings: FxHashMap<&'t str, Entry<T>>,
    /// What to put back when scopes close, and how much of that was there when each opened.
    hidden: Vec<(&'t str, Option<Entry<T>>)>,
    starts: Vec<usize>,
}

impl<T> Default for Scopes<'_, T> {
    fn default() -> Self {
        Self { meanings: FxHashMap::default(), hidden: Vec::new(), starts: Vec::new() }
    }
}

impl<'t, T: Copy> Scopes<'t, T> {
    pub fn open(&mut self) {
        self.starts.push(self.hidden.len());
    }

    pub fn close(&mut self) {
        for (name, outer) in self.hidden.drain(self.starts.pop().unwrap_or(0)..).rev() {
            match outer {
                Some(entry) => self.meanings.insert(name, entry),
                None => self.meanings.remove(name),
            };
        }
    }

    pub fn is_file_scope(&self) -> bool {
        self.starts.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<T> {
        self.meanings.get(name).map(|entry| entry.0)
    }

    pub fn get_in_innermost(&self, name: &str) -> Option<T> {
        self.meanings.get(name).filter(|entry| entry.1 == self.starts.len()).map(|entry| entry.0)
    }

    pub fn insert(&mut self, name: &'t str, meaning: T) {
        let outer = self.meanings.insert(name, (meaning, self.starts.len()));
        if !self.is_file_scope() {
            self.hidden.push((name, outer));
        }
    }
}
