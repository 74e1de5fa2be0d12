//! Puts edits in order of what they would take away, and tells an edit again after the program has changed.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use rustc_hash::{FxHashMap, FxHasher};

use super::survey::Survey;
use crate::c::edits::{Change, Edit, Node, Nodes};
use crate::c::syntax::walk::children;
use crate::c::syntax::*;

/// Counts nodes. A name also counts for its share of what it names, which goes with its last use.
struct Scale<'s> {
    shares: &'s FxHashMap<&'s str, usize>,
    total: usize,
}

impl Visit<'_> for Scale<'_> {
    fn declaration(&mut self, declaration: &Declaration) {
        self.total += 2;
        children::declaration(self, declaration);
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.total += 1;
        children::stmt(self, stmt);
    }

    fn expr(&mut self, expr: &Expr) {
        self.total += 1;
        if let ExprKind::Name(name) = &expr.kind {
            self.total += self.shares.get(&**name).unwrap_or(&0);
        }
        children::expr(self, expr);
    }
}

/// A large edit that succeeds makes many small ones needless.
pub fn largest_first(survey: &Survey, mut edits: Vec<Edit>) -> Vec<Edit> {
    let nodes = &survey.nodes;
    let share =
        |global: &Declaration| Some(nodes.size(nodes.parent::<Item>(global)?) / survey.uses(global).count().max(1));
    let shares = survey.globals().filter_map(|global| Some((global.name.as_deref()?, share(global)?))).collect();
    let weigh = |node: Node| {
        let mut scale = Scale { shares: &shares, total: 0 };
        node.accept(&mut scale);
        scale.total as i64
    };
    let growth = |change: &Change| match change {
        Change::Replace(id, new) => weigh(new.node()) - weigh(nodes.at(*id)),
        Change::Remove(id) => -weigh(nodes.at(*id)),
        Change::InsertBefore(_, new) => new.iter().map(|new| weigh(new.node())).sum(),
        Change::Rename(..) => 0,
    };
    edits.sort_by_cached_key(|edit| edit.iter().map(growth).sum::<i64>());
    edits
}

/// Hashes what a node keeps when something below it changes.
fn hash_label(node: Node, hasher: &mut FxHasher) {
    match node {
        Node::Item(item) => item.declaration().map(|declaration| &declaration.name).hash(hasher),
        Node::Declaration(declaration) => (&declaration.name, declaration.storage).hash(hasher),
        Node::Type(ty) => (discriminant(&ty.kind), ty.qualifiers, (!ty.is_definition()).then_some(ty)).hash(hasher),
        Node::Stmt(stmt) => (discriminant(&stmt.kind), stmt.position.line).hash(hasher),
        Node::Initializer(initializer) => discriminant(initializer).hash(hasher),
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Int(_) | ExprKind::Name(_) | ExprKind::String(_) => (expr, expr.position.line).hash(hasher),
            ExprKind::Binary(op, ..) => (op, expr.position.line).hash(hasher),
            other => (discriminant(other), expr.position.line).hash(hasher),
        },
    }
}

pub fn key(nodes: &Nodes, edit: &Edit) -> u64 {
    let mut hasher = FxHasher::default();
    for change in edit {
        discriminant(change).hash(&mut hasher);
        match change {
            Change::Replace(id, new) => {
                [nodes.at(*id), new.node()].into_iter().for_each(|node| hash_label(node, &mut hasher))
            }
            Change::Remove(id) => hash_label(nodes.at(*id), &mut hasher),
            Change::InsertBefore(_, new) => new.iter().for_each(|new| hash_label(new.node(), &mut hasher)),
            Change::Rename(old, new) => (old, new).hash(&mut hasher),
        }
    }
    hasher.finish()
}
