//! What the finders of edits can ask about a program.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::candidate::Tree;
use super::trace::Trace;
use crate::c::edits::{Node, Nodes};
use crate::c::syntax::*;
use crate::c::{ExprType, ExprTypes};
use crate::reduce::search::IsCancelled;

pub struct Survey<'t> {
    pub tree: &'t Tree,
    pub is_cancelled: IsCancelled<'t>,
    pub nodes: Nodes<'t>,
    types: Option<ExprTypes<'t>>,
    uses: FxHashMap<&'t str, Vec<&'t Expr>>,
    trace: OnceCell<Option<Trace>>,
}

impl<'t> Survey<'t> {
    pub fn of<T>(tree: &Tree, is_cancelled: IsCancelled<'_>, look: impl FnOnce(&Survey) -> T) -> T {
        let (program, nodes) = (tree.model.check(&tree.units).ok(), Nodes::of(&tree.units));
        let mut uses: FxHashMap<&str, Vec<&Expr>> = FxHashMap::default();
        for expr in nodes.all::<Expr>() {
            if let ExprKind::Name(name) = &expr.kind {
                uses.entry(name).or_default().push(expr);
            }
        }
        let types = program.as_ref().map(|program| program.expr_types());
        look(&Survey { tree, is_cancelled, nodes, types, uses, trace: OnceCell::new() })
    }

    pub fn runs(&self) -> bool {
        self.tree.model.runs
    }

    /// `None` unless the interpreter calls the program defined.
    pub fn trace(&self) -> Option<&Trace> {
        self.trace.get_or_init(|| Trace::of(self)).as_ref()
    }

    pub fn type_of(&self, expr: &Expr) -> Option<ExprType> {
        self.types.as_ref()?.of(expr)
    }

    pub fn int_kind(&self, expr: &Expr) -> Option<IntKind> {
        if let TypeKind::Int(kind) = self.type_of(expr)?.ty?.kind { Some(kind) } else { None }
    }

    /// The expressions that name what this declares.
    pub fn uses(&self, declaration: &Declaration) -> impl Iterator<Item = &'t Expr> {
        declaration.name.as_deref().and_then(|name| self.uses.get(name)).into_iter().flatten().copied()
    }

    /// Each call of a function by its name, with the arguments.
    pub fn calls(&self, function: &Declaration) -> impl Iterator<Item = (&'t Expr, &'t [Expr])> {
        self.uses(function).filter_map(|name| {
            let call = self.nodes.parent::<Expr>(name)?;
            let ExprKind::Call(callee, arguments) = &call.kind else { return None };
            std::ptr::eq(name, &**callee).then_some((call, &arguments[..]))
        })
    }

    pub fn functions(&self) -> impl Iterator<Item = (&'t Item, &'t Function)> {
        self.tree.units.iter().flat_map(|unit| &unit.items).filter_map(|item| match &item.kind {
            ItemKind::Function(function) => Some((item, function)),
            _ => None,
        })
    }

    /// Those at file scope.
    pub fn globals(&self) -> impl Iterator<Item = &'t Declaration> {
        self.tree.units.iter().flat_map(|unit| &unit.items).filter_map(Item::declaration)
    }

    /// The declarations at file scope of what this declares, which may include itself.
    pub fn redeclarations(&self, declaration: &Declaration) -> impl Iterator<Item = &'t Declaration> {
        self.globals().filter(|other| other.name == declaration.name)
    }

    /// Globals, locals and parameters.
    pub fn variables(&self) -> impl Iterator<Item = &'t Declaration> {
        self.nodes.all::<Declaration>().filter(|declaration| {
            let is_member = self.nodes.parent::<Type>(*declaration).is_some_and(Type::is_definition);
            let is_object = declaration.storage != Storage::Typedef && declaration.signature().is_none();
            declaration.name.is_some() && is_object && !is_member
        })
    }

    /// Whether it is evaluated as the program runs, and so need not be a constant.
    pub fn is_code(&self, expr: &Expr) -> bool {
        let mut ancestors = self.nodes.ancestors(expr).filter_map(|node| match node {
            Node::Expr(_) | Node::Initializer(_) => None,
            Node::Declaration(declaration) => (declaration.storage == Storage::Static).then_some(false),
            Node::Stmt(stmt) => Some(!matches!(stmt.kind, StmtKind::Case(..) | StmtKind::StaticAssert(_))),
            Node::Item(_) | Node::Type(_) => Some(false),
        });
        ancestors.next() == Some(true)
    }
}

pub fn is_main(declaration: &Declaration) -> bool {
    declaration.name.as_deref() == Some("main")
}
