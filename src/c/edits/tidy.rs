//! Clears up after edits: needless braces and empty statements, and whatever nothing uses any more.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names;
use crate::c::syntax::walk::{children, children_mut};
use crate::c::syntax::*;

/// Leaves the meaning as it is, and the scope of every variable.
pub fn tidy(units: &mut [Unit]) {
    units.iter_mut().for_each(|unit| Tidy.unit(unit));
}

struct Tidy;

fn is_declaration(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Declaration(_) | StmtKind::LocalLabels(_))
}

impl VisitMut for Tidy {
    fn block(&mut self, block: &mut Vec<Stmt>) {
        children_mut::block(self, block);
        for stmt in std::mem::take(block) {
            match stmt.kind {
                StmtKind::Block(inner) if !inner.iter().any(is_declaration) => block.extend(inner),
                _ => block.push(stmt),
            }
        }
    }

    /// An empty statement becomes an empty block.
    fn stmt(&mut self, stmt: &mut Stmt) {
        children_mut::stmt(self, stmt);
        let is_empty = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Block(block) if block.is_empty());
        match &mut stmt.kind {
            StmtKind::Empty => stmt.kind = StmtKind::Block(Vec::new()),
            StmtKind::Block(block) if matches!(&block[..], [only] if !is_declaration(only) && !only.is_label()) => {
                *stmt = block.remove(0);
            }
            StmtKind::If(_, _, otherwise) => _ = otherwise.take_if(|otherwise| is_empty(otherwise)),
            StmtKind::For(parts) => parts.start.retain(|start| !is_empty(start)),
            _ => {}
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        children_mut::expr(self, expr);
        let addressed = |pointer: &Expr| match &pointer.kind {
            ExprKind::Unary(UnaryOp::AddressOf, object) => Some((**object).clone()),
            _ => None,
        };
        let direct = match &expr.kind {
            ExprKind::Unary(UnaryOp::Deref, pointer) => addressed(pointer),
            ExprKind::Arrow(pointer, member) => addressed(pointer).map(|object| object.member(member.clone())),
            _ => None,
        };
        direct.into_iter().for_each(|direct| *expr = direct);
    }
}

/// What counts as used although nothing names it.
#[derive(Clone, Copy, PartialEq)]
pub enum Roots {
    Main,
    /// Every definition with external linkage.
    Exported,
}

/// Drops the locals and labels that nothing uses. It goes by names, which should be unique.
pub fn drop_unused_locals(units: &mut [Unit]) {
    for item in units.iter_mut().flat_map(|unit| &mut unit.items) {
        while matches!(item.kind, ItemKind::Function(_)) && drop_some_locals(item) {}
    }
}

/// Drops the items that the roots do not need.
pub fn drop_unused_items(units: &mut [Unit], roots: Roots) {
    let mut is_needed = needed_items(&units.iter().flat_map(|unit| &unit.items).collect::<Vec<_>>(), roots).into_iter();
    units.iter_mut().for_each(|unit| unit.items.retain(|_| is_needed.next() == Some(true)));
}

fn is_root(item: &Item, roots: Roots) -> bool {
    let Some(declaration) = item.declaration() else { return true };
    let is_definition = matches!(item.kind, ItemKind::Function(_)) || !declaration.is_reference();
    let is_exported = declaration.name.is_some() && !matches!(declaration.storage, Storage::Static | Storage::Typedef);
    let keeps = |attribute: &Attribute| ["constructor", "destructor", "used"].contains(&&*attribute.name);
    declaration.name.as_deref() == Some("main")
        || declaration.attributes.iter().any(keeps)
        || (roots == Roots::Exported && is_definition && is_exported && item.header.is_none())
}

fn needed_items(items: &[&Item], roots: Roots) -> Vec<bool> {
    let mut declarers: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, item) in items.iter().enumerate() {
        item.declared_names().into_iter().for_each(|name| declarers.entry(name).or_default().push(index));
    }
    let mut is_needed = vec![false; items.len()];
    let mut waiting: Vec<usize> = (0..items.len()).filter(|index| is_root(items[*index], roots)).collect();
    while let Some(index) = waiting.pop() {
        if !std::mem::replace(&mut is_needed[index], true) {
            let names = items[index].mentioned_names().into_iter().chain(items[index].declared_names());
            waiting.extend(names.filter_map(|name| declarers.remove(name)).flatten());
        }
    }
    is_needed
}

/// Whether it dropped any.
fn drop_some_locals(function: &mut Item) -> bool {
    struct Dropper {
        used: FxHashSet<Name>,
        has_dropped: bool,
    }
    impl VisitMut for Dropper {
        fn block(&mut self, block: &mut Vec<Stmt>) {
            let before = block.len();
            block.retain(|stmt| match &stmt.kind {
                StmtKind::Label(name) => self.used.contains(name),
                StmtKind::Declaration(local) => {
                    local.name.as_ref().is_none_or(|name| self.used.contains(name)) || does_more_than_declare(local)
                }
                _ => true,
            });
            self.has_dropped |= block.len() < before;
            children_mut::block(self, block);
        }
    }
    let mut dropper = Dropper { used: FxHashSet::default(), has_dropped: false };
    names::each_use(function, |name| _ = dropper.used.insert(name.clone()));
    dropper.item(function);
    dropper.has_dropped
}

/// Whether it defines a type, or has a side effect other than reading what is volatile.
fn does_more_than_declare(declaration: &Declaration) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn ty(&mut self, ty: &Type) {
            self.0 |= ty.is_definition();
            children::ty(self, ty);
        }
        fn expr(&mut self, expr: &Expr) {
            use UnaryOp::*;
            self.0 |= matches!(
                expr.kind,
                ExprKind::Assign(..)
                    | ExprKind::Call(..)
                    | ExprKind::Statements(_)
                    | ExprKind::VaArg(..)
                    | ExprKind::Unary(PreIncrement | PreDecrement | PostIncrement | PostDecrement, _)
            );
            children::expr(self, expr);
        }
    }
    let mut finder = Finder(false);
    finder.declaration(declaration);
    finder.0
}

impl Type {
    /// Whether it is a structure, a union or an enumeration with its braces.
    pub fn is_definition(&self) -> bool {
        match &self.kind {
            TypeKind::Record(record) => record.members.is_some(),
            TypeKind::Enum(enumeration) => enumeration.enumerators.is_some(),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleared(text: &str, roots: Roots) -> String {
        let mut units = [parse(text).unwrap()];
        drop_unused_locals(&mut units);
        drop_unused_items(&mut units, roots);
        tidy(&mut units);
        units[0].to_string().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn what_the_roots_do_not_reach_goes() {
        let text = "typedef int t; typedef long u; int puts(const char *); enum { A, B }; static t g = B, *h = &g;
            static int dead(void) { return dead(); } int exported;
            int main(void) { int *l = h; int m = *l; t n = g++; unused: { if (*&g) { ; { g--; } } else ; } }";
        let kept = "typedef int t; enum { A, B }; static t g = B; int main(void) { t n = g++; if (g) g--; }";
        assert_eq!(cleared(text, Roots::Main), kept);
        assert_eq!(cleared(text, Roots::Exported), kept.replace("int main", "int exported; int main"));
    }
}
