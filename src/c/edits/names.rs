//! Renames things. Once every local has a name of its own, other edits can move code without looking at scopes.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Nodes;
use crate::c::syntax::walk::children_mut;
use crate::c::syntax::*;

/// Calls a function on each identifier, tag, member and label, with whether it is being declared.
struct EachName<F>(F);

impl<F: FnMut(&mut Name, bool)> EachName<F> {
    fn designators<'d>(&mut self, designators: impl IntoIterator<Item = &'d mut Designator>) {
        for designator in designators {
            if let Designator::Member(name) = designator {
                self.0(name, false);
            }
        }
    }
}

impl<F: FnMut(&mut Name, bool)> VisitMut for EachName<F> {
    fn declaration(&mut self, declaration: &mut Declaration) {
        declaration.name.iter_mut().for_each(|name| self.0(name, true));
        children_mut::declaration(self, declaration);
    }

    fn ty(&mut self, ty: &mut Type) {
        match &mut ty.kind {
            TypeKind::Named(name) => self.0(name, false),
            TypeKind::Record(record) => record.tag.iter_mut().for_each(|tag| self.0(tag, true)),
            TypeKind::Enum(enumeration) => {
                let constants = enumeration.enumerators.iter_mut().flatten().map(|constant| &mut constant.name);
                enumeration.tag.iter_mut().chain(constants).for_each(|name| self.0(name, true));
            }
            _ => {}
        }
        children_mut::ty(self, ty);
    }

    fn stmt(&mut self, stmt: &mut Stmt) {
        match &mut stmt.kind {
            StmtKind::Label(name) => self.0(name, true),
            StmtKind::Goto(name) => self.0(name, false),
            StmtKind::LocalLabels(names) => names.iter_mut().for_each(|name| self.0(name, false)),
            StmtKind::Asm(asm) => asm.labels.iter_mut().for_each(|name| self.0(name, false)),
            _ => {}
        }
        children_mut::stmt(self, stmt);
    }

    fn initializer(&mut self, initializer: &mut Initializer) {
        if let Initializer::List(elements) = initializer {
            self.designators(elements.iter_mut().flat_map(|element| &mut element.designators));
        }
        children_mut::initializer(self, initializer);
    }

    fn expr(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Name(name)
            | ExprKind::Member(_, name)
            | ExprKind::Arrow(_, name)
            | ExprKind::LabelAddress(name) => self.0(name, false),
            ExprKind::CompoundLiteral(_, elements) => {
                self.designators(elements.iter_mut().flat_map(|element| &mut element.designators));
            }
            ExprKind::OffsetOf(_, path) => self.designators(path),
            _ => {}
        }
        children_mut::expr(self, expr);
    }
}

/// Renames in every scope and every name space alike.
pub fn rename(units: &mut [Unit], renamed: &FxHashMap<Name, Name>) {
    let mut each = EachName(|name: &mut Name, _| *name = renamed.get(name).unwrap_or(name).clone());
    units.iter_mut().for_each(|unit| each.unit(unit));
}

/// The names that an item uses, with repeats, and not those that it only declares.
pub(super) fn each_use(item: &mut Item, mut used: impl FnMut(&Name)) {
    EachName(|name: &mut Name, is_declared: bool| _ = (!is_declared).then(|| used(name))).item(item);
}

/// All that the units declare, in order.
pub fn declared(units: &[Unit]) -> IndexSet<Name> {
    let mut names = IndexSet::new();
    let mut each = EachName(|name: &mut Name, is_declared: bool| names.extend(is_declared.then(|| name.clone())));
    units.iter().for_each(|unit| each.unit(&mut unit.clone()));
    names
}

impl Declaration {
    pub fn signature(&self) -> Option<&Signature> {
        if let TypeKind::Function(signature) = &self.ty.kind { Some(signature) } else { None }
    }

    /// Whether, without a body, it only names a function or a variable that is defined elsewhere.
    pub fn is_reference(&self) -> bool {
        self.storage != Storage::Typedef
            && (self.signature().is_some() || self.storage == Storage::Extern && self.initializer.is_none())
    }
}

/// The functions and variables that are declared and never defined, each with whether a system header declares it.
pub fn undefined<'t>(nodes: &Nodes<'t>) -> FxHashMap<&'t str, bool> {
    let (mut undefined, mut defined) = (FxHashMap::default(), FxHashSet::default());
    for item in nodes.all::<Item>() {
        let has_body = |declaration: &Declaration| match &item.kind {
            ItemKind::Function(function) => std::ptr::eq(declaration, &function.declaration),
            _ => false,
        };
        for declaration in nodes.within::<Declaration>(item) {
            let Some(name) = declaration.name.as_deref() else { continue };
            if declaration.is_reference() && !has_body(declaration) {
                undefined.insert(name, item.header.is_some());
            } else if nodes.parent::<Item>(declaration).is_some() {
                defined.insert(name);
            }
        }
    }
    undefined.retain(|name, _| !defined.contains(name));
    undefined
}

/// Renames each local and parameter whose name something else has too.
pub fn make_locals_unique(units: &mut [Unit]) {
    let items = units.iter().flat_map(|unit| &unit.items);
    let taken = items.flat_map(Item::declared_names).map(Name::from).collect();
    let mut locals = Locals { taken, declared: declared(units), scope: Vec::new() };
    for item in units.iter_mut().flat_map(|unit| &mut unit.items) {
        if let ItemKind::Function(Function { declaration, body }) = &mut item.kind
            && let TypeKind::Function(signature) = &mut declaration.ty.kind
        {
            signature.parameters.iter_mut().for_each(|parameter| locals.declare(parameter));
            locals.block(body);
            locals.scope.clear();
        }
    }
}

struct Locals {
    taken: FxHashSet<Name>,
    declared: IndexSet<Name>,
    /// The old and the new name of each local that is in scope, the innermost last.
    scope: Vec<(Name, Name)>,
}

impl Locals {
    fn declare(&mut self, declaration: &mut Declaration) {
        if let Some(old) = declaration.name.clone() {
            let mut new = old.clone();
            while !declaration.is_reference() && !self.taken.insert(new.clone()) {
                let mut numbered = (self.taken.len()..).map(|number| Name::from(format!("{old}_{number}")));
                new = numbered.find(|name| !self.declared.contains(name) && !self.taken.contains(name)).unwrap_or(new);
            }
            declaration.name = Some(new.clone());
            self.scope.push((old, new));
        }
        children_mut::declaration(self, declaration);
    }

    fn resolve(&self, name: &mut Name) {
        if let Some((_, new)) = self.scope.iter().rfind(|(old, _)| old == name) {
            *name = new.clone();
        }
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        inside(self);
        self.scope.truncate(outer);
    }
}

impl VisitMut for Locals {
    fn block(&mut self, block: &mut Vec<Stmt>) {
        self.scoped(|locals| children_mut::block(locals, block));
    }

    fn stmt(&mut self, stmt: &mut Stmt) {
        match &mut stmt.kind {
            StmtKind::Declaration(declaration) => self.declare(declaration),
            _ => self.scoped(|locals| children_mut::stmt(locals, stmt)),
        }
    }

    fn ty(&mut self, ty: &mut Type) {
        if let TypeKind::Named(name) = &mut ty.kind {
            self.resolve(name);
        }
        children_mut::ty(self, ty);
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let ExprKind::Name(name) = &mut expr.kind {
            self.resolve(name);
        }
        children_mut::expr(self, expr);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_local_that_hides_another_name_gets_its_own() {
        let text = "int a; int f(int b) { b = a; { int a = b; for (int b = a; b;) a = b; b = a; } return a; }";
        let mut units = [parse(text).unwrap()];
        make_locals_unique(&mut units);
        let expected =
            "int a; int f(int b) { b = a; { int a_3 = b; for (int b_4 = a_3; b_4;) a_3 = b_4; b = a_3; } return a; }";
        assert_eq!(units[0].to_string(), parse(expected).unwrap().to_string());
    }
}
