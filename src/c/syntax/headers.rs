//! Which names an item declares and mentions, and so which items of system headers a unit needs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::walk::children;
use super::*;

/// Gathers ordinary identifiers and tags alike, so it errs towards finding too many.
#[derive(Default)]
struct Names<'t> {
    mentioned: Vec<&'t str>,
    defined: Vec<&'t str>,
}

impl<'t> Visit<'t> for Names<'t> {
    fn ty(&mut self, ty: &'t Type) {
        let (name, defines) = match &ty.kind {
            TypeKind::Named(name) => (Some(&**name), false),
            TypeKind::Record(record) => (record.tag.as_deref(), record.members.is_some()),
            TypeKind::Enum(enumeration) => {
                self.defined.extend(enumeration.enumerators.iter().flatten().map(|enumerator| &*enumerator.name));
                (enumeration.tag.as_deref(), enumeration.enumerators.is_some())
            }
            _ => (None, false),
        };
        if defines { &mut self.defined } else { &mut self.mentioned }.extend(name);
        children::ty(self, ty);
    }

    fn expr(&mut self, expr: &'t Expr) {
        if let ExprKind::Name(name) = &expr.kind {
            self.mentioned.push(name);
        }
        children::expr(self, expr);
    }
}

impl Item {
    /// The identifier, tags and enumerators that the item brings into file scope.
    pub fn declared_names(&self) -> Vec<&str> {
        let Some(declaration) = self.declaration() else { return Vec::new() };
        let mut names = Names::default();
        names.ty(declaration.ty.base());
        names.defined.extend(declaration.name.as_deref());
        names.defined
    }

    /// The identifiers and tags that the item uses, whatever their scope, with repeats.
    pub fn mentioned_names(&self) -> Vec<&str> {
        let mut names = Names::default();
        names.item(self);
        names.mentioned
    }
}

impl Unit {
    /// For each item, whether it is the user's own, or an item of a header that those need.
    pub fn needed_items(&self) -> Vec<bool> {
        let mut needed: Vec<bool> = self.items.iter().map(|item| item.header.is_none()).collect();
        let mut declarers: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (index, item) in self.items.iter().enumerate().filter(|&(index, _)| !needed[index]) {
            for name in item.declared_names() {
                declarers.entry(name).or_default().push(index);
            }
        }
        let mut waiting: Vec<usize> = (0..needed.len()).filter(|&index| needed[index]).collect();
        while !declarers.is_empty()
            && let Some(index) = waiting.pop()
        {
            let item = &self.items[index];
            let names: FxHashSet<&str> = item.mentioned_names().into_iter().chain(item.declared_names()).collect();
            for declarer in names.into_iter().filter_map(|name| declarers.remove(name)).flatten() {
                if !std::mem::replace(&mut needed[declarer], true) {
                    waiting.push(declarer);
                }
            }
        }
        needed
    }

    /// Drops what the unit does not need of its headers, which makes it quick to clone and to check.
    pub fn prune_headers(&mut self) {
        let mut needed = self.needed_items().into_iter();
        self.items.retain(|_| needed.next() == Some(true));
    }

    /// Makes what the unit needs of its headers its own, so that it prints without any `#include`.
    pub fn inline_headers(&mut self) {
        self.prune_headers();
        self.items.iter_mut().for_each(|item| item.header = None);
    }
}
