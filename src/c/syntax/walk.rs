//! Visits every node of a tree, to read it or to change it.
//!
//! A visitor overrides the methods for the nodes it cares about. To go on into a node's children, it calls the
//! function of the same name in [`children`] or [`children_mut`].

use super::*;
use crate::c::stack::with_room;

/// Writes the visitor once for shared and for mutable references.
macro_rules! visitor {
    ($visitor:ident $(<$life:lifetime>)?, $children:ident $(, $mutable:tt)?) => {
        pub trait $visitor$(<$life>)?: Sized {
            fn unit(&mut self, unit: &$($life)? $($mutable)? Unit) {
                for item in &$($mutable)? unit.items {
                    self.item(item);
                }
            }
            fn item(&mut self, item: &$($life)? $($mutable)? Item) {
                $children::item(self, item);
            }
            fn declaration(&mut self, declaration: &$($life)? $($mutable)? Declaration) {
                $children::declaration(self, declaration);
            }
            fn ty(&mut self, ty: &$($life)? $($mutable)? Type) {
                $children::ty(self, ty);
            }
            /// The statements of a function, a block or a statement expression.
            #[allow(clippy::ptr_arg, reason = "a visitor that edits may add and remove statements")]
            fn block(&mut self, block: &$($life)? $($mutable)? Vec<Stmt>) {
                $children::block(self, block);
            }
            fn stmt(&mut self, stmt: &$($life)? $($mutable)? Stmt) {
                $children::stmt(self, stmt);
            }
            fn initializer(&mut self, initializer: &$($life)? $($mutable)? Initializer) {
                $children::initializer(self, initializer);
            }
            fn expr(&mut self, expr: &$($life)? $($mutable)? Expr) {
                $children::expr(self, expr);
            }
        }

        /// Each function visits the children of one kind of node.
        pub mod $children {
            use super::*;

            pub fn item<$($life,)? V: $visitor$(<$life>)?>(visitor: &mut V, item: &$($life)? $($mutable)? Item) {
                match &$($mutable)? item.kind {
                    ItemKind::Declaration(declaration) => visitor.declaration(declaration),
                    ItemKind::Function(Function { declaration, body }) => {
                        visitor.declaration(declaration);
                        visitor.block(body);
                    }
                    ItemKind::StaticAssert(StaticAssert { condition, .. }) => visitor.expr(condition),
                    ItemKind::Pragma(_) | ItemKind::Asm(_) => {}
                }
            }

            pub fn declaration<$($life,)? V: $visitor$(<$life>)?>(
                visitor: &mut V,
                declaration: &$($life)? $($mutable)? Declaration,
            ) {
                visitor.ty(&$($mutable)? declaration.ty);
                attributes(visitor, &$($mutable)? declaration.attributes);
                if let Some(width) = &$($mutable)? declaration.bit_width {
                    visitor.expr(width);
                }
                if let Some(initializer) = &$($mutable)? declaration.initializer {
                    visitor.initializer(initializer);
                }
            }

            pub fn ty<$($life,)? V: $visitor$(<$life>)?>(visitor: &mut V, ty: &$($life)? $($mutable)? Type) {
                with_room(move || match &$($mutable)? ty.kind {
                    TypeKind::Void | TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Named(_) | TypeKind::Inferred => {}
                    TypeKind::BitInt { width: expr, .. } | TypeKind::TypeOf(expr) => visitor.expr(expr),
                    TypeKind::Complex(inner)
                    | TypeKind::Pointer(inner)
                    | TypeKind::TypeOfType(inner)
                    | TypeKind::Array(inner, None) => visitor.ty(inner),
                    TypeKind::Array(element, Some(size)) | TypeKind::Vector(element, size) => {
                        visitor.ty(element);
                        visitor.expr(size);
                    }
                    TypeKind::Attributed(inner, list) => {
                        visitor.ty(inner);
                        attributes(visitor, list);
                    }
                    TypeKind::Function(signature) => {
                        visitor.ty(&$($mutable)? signature.result);
                        for parameter in &$($mutable)? signature.parameters {
                            visitor.declaration(parameter);
                        }
                    }
                    TypeKind::Record(record) => {
                        attributes(visitor, &$($mutable)? record.attributes);
                        for member in (&$($mutable)? record.members).into_iter().flatten() {
                            visitor.declaration(member);
                        }
                    }
                    TypeKind::Enum(enumeration) => {
                        for enumerator in (&$($mutable)? enumeration.enumerators).into_iter().flatten() {
                            exprs(visitor, &$($mutable)? enumerator.value);
                        }
                    }
                })
            }

            pub fn block<$($life,)? V: $visitor$(<$life>)?>(visitor: &mut V, block: &$($life)? $($mutable)? [Stmt]) {
                for stmt in block {
                    visitor.stmt(stmt);
                }
            }

            pub fn stmt<$($life,)? V: $visitor$(<$life>)?>(visitor: &mut V, stmt: &$($life)? $($mutable)? Stmt) {
                with_room(move || match &$($mutable)? stmt.kind {
                    StmtKind::Expr(expr) | StmtKind::ComputedGoto(expr) => visitor.expr(expr),
                    StmtKind::Return(value) => exprs(visitor, value),
                    StmtKind::Declaration(declaration) => visitor.declaration(declaration),
                    StmtKind::Block(block) => visitor.block(block),
                    StmtKind::If(condition, then, otherwise) => {
                        visitor.expr(condition);
                        visitor.stmt(then);
                        if let Some(otherwise) = otherwise {
                            visitor.stmt(otherwise);
                        }
                    }
                    StmtKind::While(condition, body) | StmtKind::Switch(condition, body) => {
                        visitor.expr(condition);
                        visitor.stmt(body);
                    }
                    StmtKind::DoWhile(body, condition) => {
                        visitor.stmt(body);
                        visitor.expr(condition);
                    }
                    StmtKind::For(parts) => {
                        block(visitor, &$($mutable)? parts.start);
                        exprs(visitor, &$($mutable)? parts.condition);
                        exprs(visitor, &$($mutable)? parts.step);
                        visitor.stmt(&$($mutable)? parts.body);
                    }
                    StmtKind::Case(first, last) => {
                        visitor.expr(first);
                        exprs(visitor, last);
                    }
                    StmtKind::Asm(asm) => {
                        for operand in (&$($mutable)? asm.outputs).into_iter().chain(&$($mutable)? asm.inputs) {
                            visitor.expr(&$($mutable)? operand.value);
                        }
                    }
                    StmtKind::Attributes(list) => attributes(visitor, list),
                    StmtKind::StaticAssert(assertion) => visitor.expr(&$($mutable)? assertion.condition),
                    StmtKind::Empty
                    | StmtKind::Default
                    | StmtKind::Label(_)
                    | StmtKind::Goto(_)
                    | StmtKind::Break
                    | StmtKind::Continue
                    | StmtKind::LocalLabels(_)
                    | StmtKind::Pragma(_) => {}
                })
            }

            pub fn initializer<$($life,)? V: $visitor$(<$life>)?>(
                visitor: &mut V,
                initializer: &$($life)? $($mutable)? Initializer,
            ) {
                match initializer {
                    Initializer::Expr(expr) => visitor.expr(expr),
                    Initializer::List(list) => with_room(move || elements(visitor, list)),
                }
            }

            pub fn expr<$($life,)? V: $visitor$(<$life>)?>(visitor: &mut V, expr: &$($life)? $($mutable)? Expr) {
                with_room(move || match &$($mutable)? expr.kind {
                    ExprKind::Int(_)
                    | ExprKind::Float(_)
                    | ExprKind::Char(_)
                    | ExprKind::String(_)
                    | ExprKind::Name(_)
                    | ExprKind::LabelAddress(_) => {}
                    ExprKind::Unary(_, operand) | ExprKind::Member(operand, _) | ExprKind::Arrow(operand, _) => {
                        visitor.expr(operand);
                    }
                    ExprKind::Binary(_, left, right)
                    | ExprKind::Assign(_, left, right)
                    | ExprKind::Index(left, right)
                    | ExprKind::Conditional(left, None, right) => exprs(visitor, [&$($mutable)? **left, right]),
                    ExprKind::Conditional(condition, Some(then), otherwise) => {
                        exprs(visitor, [&$($mutable)? **condition, then, otherwise]);
                    }
                    ExprKind::Cast(ty, operand) | ExprKind::VaArg(operand, ty) | ExprKind::ConvertVector(operand, ty) => {
                        visitor.ty(ty);
                        visitor.expr(operand);
                    }
                    ExprKind::Call(function, arguments) => {
                        visitor.expr(function);
                        exprs(visitor, arguments);
                    }
                    ExprKind::SizeOfType(ty) | ExprKind::AlignOfType(ty) => visitor.ty(ty),
                    ExprKind::CompoundLiteral(ty, list) => {
                        visitor.ty(ty);
                        elements(visitor, list);
                    }
                    ExprKind::Statements(block) => visitor.block(block),
                    ExprKind::Generic(selector, associations) => {
                        visitor.expr(selector);
                        for (ty, value) in associations {
                            if let Some(ty) = ty {
                                visitor.ty(ty);
                            }
                            visitor.expr(value);
                        }
                    }
                    ExprKind::OffsetOf(ty, path) => {
                        visitor.ty(ty);
                        designators(visitor, path);
                    }
                    ExprKind::TypesCompatible(left, right) => {
                        visitor.ty(left);
                        visitor.ty(right);
                    }
                })
            }

            fn exprs<'e, $($life,)? V: $visitor$(<$life>)?>(
                visitor: &mut V,
                list: impl IntoIterator<Item = &'e $($mutable)? Expr>,
            ) $(where 'e: $life)? {
                for expr in list {
                    visitor.expr(expr);
                }
            }

            fn attributes<$($life,)? V: $visitor$(<$life>)?>(visitor: &mut V, list: &$($life)? $($mutable)? [Attribute]) {
                for attribute in list {
                    exprs(visitor, &$($mutable)? attribute.arguments);
                }
            }

            fn elements<$($life,)? V: $visitor$(<$life>)?>(visitor: &mut V, list: &$($life)? $($mutable)? [Element]) {
                for element in list {
                    designators(visitor, &$($mutable)? element.designators);
                    visitor.initializer(&$($mutable)? element.value);
                }
            }

            fn designators<$($life,)? V: $visitor$(<$life>)?>(visitor: &mut V, path: &$($life)? $($mutable)? [Designator]) {
                for designator in path {
                    match designator {
                        Designator::Member(_) => {}
                        Designator::Index(index) => visitor.expr(index),
                        Designator::Range(first, last) => exprs(visitor, [first, last]),
                    }
                }
            }
        }
    };
}

visitor!(Visit<'t>, children);
visitor!(VisitMut, children_mut, mut);

/// Names an expression in a unit, and in every clone of that unit, until its item is changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId {
    /// An index into [`Unit::items`].
    pub item: usize,
    /// An index into [`Item::exprs`].
    pub index: usize,
}

impl Item {
    /// Every expression in the item, each before its operands.
    pub fn exprs(&self) -> Vec<&Expr> {
        struct Collector<'t>(Vec<&'t Expr>);
        impl<'t> Visit<'t> for Collector<'t> {
            fn expr(&mut self, expr: &'t Expr) {
                self.0.push(expr);
                children::expr(self, expr);
            }
        }
        let mut collector = Collector(Vec::new());
        collector.item(self);
        collector.0
    }
}

impl Unit {
    pub fn expr(&self, id: ExprId) -> Option<&Expr> {
        self.items.get(id.item)?.exprs().get(id.index).copied()
    }

    /// Changes one expression in place. Returns None if the unit has no such expression.
    pub fn edit_expr<T>(&mut self, id: ExprId, edit: impl FnOnce(&mut Expr) -> T) -> Option<T> {
        struct Editor<F, T> {
            to_skip: usize,
            edit: Option<F>,
            result: Option<T>,
        }
        impl<F: FnOnce(&mut Expr) -> T, T> VisitMut for Editor<F, T> {
            fn expr(&mut self, expr: &mut Expr) {
                if self.to_skip > 0 {
                    self.to_skip -= 1;
                    children_mut::expr(self, expr);
                } else if let Some(edit) = self.edit.take() {
                    self.result = Some(edit(expr));
                }
            }
        }
        let mut editor = Editor { to_skip: id.index, edit: Some(edit), result: None };
        editor.item(self.items.get_mut(id.item)?);
        editor.result
    }
}
