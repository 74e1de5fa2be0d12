//! Edits of a syntax tree, as plain data. Any set of edits that were made for one tree can be applied to it at once.

pub mod names;
mod nodes;
pub mod tidy;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::syntax::walk::children_mut;
use super::syntax::*;
pub use nodes::{Node, NodeId, Nodes, OwnedNode, Part};

/// Changes that only make sense together. The result need not be valid: that is for the checker to say.
pub type Edit = Vec<Change>;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// It overrides any change below the node.
    Replace(NodeId, Box<OwnedNode>),
    /// An item, a statement, a parameter, a member, an argument or an initialiser.
    Remove(NodeId),
    /// Items before an item, or statements before a statement.
    InsertBefore(NodeId, Vec<OwnedNode>),
    /// Wherever the name stands.
    Rename(Name, Name),
}

impl Nodes<'_> {
    pub fn replace<P: Part>(&self, old: &P, new: impl Into<P>) -> Change {
        Change::Replace(self.id(old), new.into().owned().into())
    }

    /// Replaces a node by a changed copy of it.
    pub fn change<P: Part + Clone>(&self, old: &P, change: impl FnOnce(&mut P)) -> Change {
        let mut new = old.clone();
        change(&mut new);
        self.replace(old, new)
    }

    pub fn remove(&self, part: &impl Part) -> Change {
        Change::Remove(self.id(part))
    }

    pub fn insert_before<P: Part>(&self, part: &P, new: impl IntoIterator<Item = P>) -> Change {
        Change::InsertBefore(self.id(part), new.into_iter().map(P::owned).collect())
    }

    /// A copy of the units with the changes. Of two changes of one kind to one node, the first counts.
    pub fn apply<'c>(&self, changes: impl IntoIterator<Item = &'c Change>) -> Vec<Unit> {
        let (mut editor, mut renamed) = (Editor { nodes: self, plans: BTreeMap::new(), next: 0 }, FxHashMap::default());
        for change in changes {
            match change {
                Change::Replace(id, new) => _ = editor.plans.entry(*id).or_default().replacement.get_or_insert(new),
                Change::Remove(id) => editor.plans.entry(*id).or_default().is_removed = true,
                Change::InsertBefore(id, new) => _ = editor.plans.entry(*id).or_default().before.get_or_insert(new),
                Change::Rename(old, new) => _ = renamed.entry(old.clone()).or_insert_with(|| new.clone()),
            }
        }
        let mut units = self.units.to_vec();
        units.iter_mut().for_each(|unit| editor.unit(unit));
        if !renamed.is_empty() {
            names::rename(&mut units, &renamed);
        }
        units
    }
}

/// All that is to happen to one node.
#[derive(Clone, Copy, Default)]
struct Plan<'c> {
    replacement: Option<&'c OwnedNode>,
    is_removed: bool,
    before: Option<&'c [OwnedNode]>,
}

impl<'c> Plan<'c> {
    fn inserted<P: Part + Clone + 'c>(self) -> impl Iterator<Item = P> {
        self.before.into_iter().flatten().filter_map(P::in_owned).cloned()
    }
}

/// Walks a copy of the tree in the order in which the original was numbered.
struct Editor<'n, 'c> {
    nodes: &'n Nodes<'n>,
    plans: BTreeMap<NodeId, Plan<'c>>,
    next: NodeId,
}

impl<'c> Editor<'_, 'c> {
    fn plan(&self, id: NodeId) -> Plan<'c> {
        self.plans.get(&id).copied().unwrap_or_default()
    }

    /// Replaces the next node, or calls `inside` if anything below it is to change.
    fn visit<P: Part + Clone>(&mut self, part: &mut P, inside: impl FnOnce(&mut Self, &mut P, NodeId)) {
        let span = self.nodes.span(self.next);
        if let Some(new) = self.plan(span.start).replacement.and_then(P::in_owned) {
            *part = new.clone();
        } else if self.plans.range(span.start + 1..span.end).next().is_some() {
            self.next += 1;
            inside(self, part, span.start);
        }
        self.next = span.end;
    }

    /// For each child of one kind, whether it stays.
    fn kept<P: Part>(&self, parent: NodeId) -> impl Iterator<Item = bool> {
        let children = self.nodes.children(parent).filter(|child| self.nodes.get::<P>(*child).is_some());
        children.map(|child| !self.plan(child).is_removed)
    }
}

fn retain<T>(list: &mut Vec<T>, mut kept: impl Iterator<Item = bool>) {
    list.retain(|_| kept.next() != Some(false));
}

impl VisitMut for Editor<'_, '_> {
    fn unit(&mut self, unit: &mut Unit) {
        for mut item in std::mem::take(&mut unit.items) {
            let plan = self.plan(self.next);
            self.visit(&mut item, |editor, item, _| children_mut::item(editor, item));
            unit.items.extend(plan.inserted().chain((!plan.is_removed).then_some(item)));
        }
    }

    fn declaration(&mut self, declaration: &mut Declaration) {
        self.visit(declaration, |editor, declaration, id| {
            children_mut::declaration(editor, declaration);
            declaration.initializer.take_if(|_| editor.kept::<Initializer>(id).any(|is_kept| !is_kept));
        });
    }

    fn ty(&mut self, ty: &mut Type) {
        self.visit(ty, |editor, ty, id| {
            children_mut::ty(editor, ty);
            let declarations = match &mut ty.kind {
                TypeKind::Function(signature) => Some(&mut signature.parameters),
                TypeKind::Record(record) => record.members.as_mut(),
                _ => None,
            };
            declarations.into_iter().for_each(|list| retain(list, editor.kept::<Declaration>(id)));
        });
    }

    fn block(&mut self, block: &mut Vec<Stmt>) {
        for mut stmt in std::mem::take(block) {
            let plan = self.plan(self.next);
            self.visit(&mut stmt, |editor, stmt, _| children_mut::stmt(editor, stmt));
            block.extend(plan.inserted().chain((!plan.is_removed).then_some(stmt)));
        }
    }

    /// One that is in no block, such as the body of a loop.
    fn stmt(&mut self, stmt: &mut Stmt) {
        let mut block = vec![std::mem::replace(stmt, StmtKind::Empty.into())];
        self.block(&mut block);
        *stmt = if block.len() > 1 { block.into() } else { block.pop().unwrap_or(StmtKind::Empty.into()) };
    }

    fn initializer(&mut self, initializer: &mut Initializer) {
        self.visit(initializer, |editor, initializer, id| {
            children_mut::initializer(editor, initializer);
            if let Initializer::List(elements) = initializer {
                retain(elements, editor.kept::<Initializer>(id));
            }
        });
    }

    fn expr(&mut self, expr: &mut Expr) {
        self.visit(expr, |editor, expr, id| {
            children_mut::expr(editor, expr);
            match &mut expr.kind {
                ExprKind::Call(_, arguments) => retain(arguments, editor.kept::<Expr>(id).skip(1)),
                ExprKind::CompoundLiteral(_, elements) => retain(elements, editor.kept::<Initializer>(id)),
                _ => {}
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find<'t, P: Part + ToString + 't>(nodes: &Nodes<'t>, text: &str) -> &'t P {
        nodes.all::<P>().find(|part| part.to_string() == text).unwrap()
    }

    #[test]
    fn changes_at_different_depths_all_apply() {
        let units =
            [parse("int f(int a, int b) { if (a) a = f(f(1, 2), 3); return a + b; } int g[] = {4, 5};").unwrap()];
        let nodes = Nodes::of(&units);
        let changes = [
            nodes.remove(find::<Declaration>(&nodes, "int b")),
            nodes.remove(find::<Expr>(&nodes, "2")),
            nodes.remove(find::<Expr>(&nodes, "3")),
            nodes.replace(find::<Expr>(&nodes, "a + b"), Expr::int(7)),
            nodes.replace(find::<Expr>(&nodes, "b"), Expr::int(8)),
            nodes.insert_before(find::<Stmt>(&nodes, "a = f(f(1, 2), 3);"), [Expr::name("g").into()]),
            nodes.remove(nodes.parent::<Initializer>(find::<Expr>(&nodes, "4")).unwrap()),
            Change::Rename("a".into(), "x".into()),
        ];
        let expected = parse("int f(int x) { if (x) { g; x = f(f(1)); } return 7; } int g[] = {5};").unwrap();
        assert_eq!(nodes.apply(&changes)[0].to_string(), expected.to_string());
        assert_eq!(nodes.apply(&[]), units);
    }
}
