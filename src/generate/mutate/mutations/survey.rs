//! What a mutation needs to know of a tree: its places, the names in scope at each, and their types.

use rand::seq::IteratorRandom;

use crate::c::ExprTypes;
use crate::c::edits::{Node, Nodes, Part};
use crate::c::syntax::*;
use crate::random::Rng;

/// Types whose values can stand in for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Integer,
    /// Complex types too.
    Floating,
    Pointer,
    Array,
    Vector,
    Record,
    Function,
    Void,
    Unknown,
}

impl Class {
    pub fn is_arithmetic(self) -> bool {
        matches!(self, Self::Integer | Self::Floating)
    }
}

#[derive(Clone, Copy)]
pub struct Variable<'t> {
    pub name: &'t Name,
    pub declaration: &'t Declaration,
    pub class: Class,
}

pub struct Survey<'t> {
    pub nodes: Nodes<'t>,
    pub donor: Option<&'t Unit>,
    /// Many tests use what the checker does not model. Their types then come from the declarations alone.
    types: Option<ExprTypes<'t>>,
    number: usize,
}

/// Whether it is the test's own, and does not come from a header. The first file that line markers name is the test.
pub fn is_own(item: &Item) -> bool {
    item.declaration().is_none_or(|declaration| declaration.position.file <= 1)
}

impl<'t> Survey<'t> {
    pub fn new(units: &'t [Unit], types: Option<ExprTypes<'t>>, donor: Option<&'t Unit>, number: usize) -> Self {
        Self { nodes: Nodes::of(units), donor, types, number }
    }

    pub fn is_checked(&self) -> bool {
        self.types.is_some()
    }

    /// A name that no other mutation of this mutant gives.
    pub fn fresh(&self, stem: &str) -> Name {
        format!("{stem}_m{}", self.number).into()
    }

    /// All of one kind in the test's own items.
    pub fn own<P: Part + 't>(&self) -> impl Iterator<Item = &'t P> {
        let items = self.nodes.units.iter().flat_map(|unit| &unit.items);
        items.filter(|item| is_own(item)).flat_map(|item| self.nodes.within(item))
    }

    /// A statement that can be wrapped, moved, or have another put before it.
    pub fn statement(&self, rng: &mut Rng) -> Option<&'t Stmt> {
        let is_free = |stmt: &&Stmt| {
            let is_in_header_of_loop = self.nodes.parent::<Stmt>(*stmt).is_some_and(
                |parent| matches!(&parent.kind, StmtKind::For(parts) if !std::ptr::eq(&parts.body, *stmt)),
            );
            let is_fixed =
                matches!(stmt.kind, StmtKind::Declaration(_) | StmtKind::Pragma(_) | StmtKind::LocalLabels(_));
            // The last statement in `({ … })` is its value.
            let is_in_expression = self.nodes.parent::<Expr>(*stmt).is_some();
            !(is_in_header_of_loop || is_in_expression || is_fixed || stmt.is_label() || self.follows_pragma(stmt))
        };
        self.own().filter(is_free).choose(rng)
    }

    /// A pragma such as OpenMP's is about the very next statement.
    fn follows_pragma(&self, stmt: &Stmt) -> bool {
        let before = self.nodes.get::<Stmt>(self.nodes.id(stmt) - 1);
        before.is_some_and(|before| matches!(before.kind, StmtKind::Pragma(_)))
    }

    /// Whether it is worked out when the program runs, and need not be a constant.
    pub fn is_computed(&self, expr: &Expr) -> bool {
        for ancestor in self.nodes.ancestors(expr) {
            match ancestor {
                Node::Type(_) => return false,
                Node::Declaration(declaration) if declaration.storage == Storage::Static => return false,
                Node::Stmt(stmt) => {
                    // OpenMP wants its loops in one form.
                    let is_fixed =
                        matches!(stmt.kind, StmtKind::Case(..) | StmtKind::StaticAssert(_) | StmtKind::Asm(_));
                    return !is_fixed && !self.follows_pragma(stmt);
                }
                _ => {}
            }
        }
        false
    }

    /// An expression of a wanted class that is computed for its value.
    pub fn value(&self, wanted: impl Fn(Class) -> bool, rng: &mut Rng) -> Option<&'t Expr> {
        // Finding a class costs a search, so only a few are looked at.
        let mut some = self.own::<Expr>().sample(rng, 16);
        rand::seq::SliceRandom::shuffle(&mut some[..], rng);
        some.into_iter().find(|expr| self.nodes.is_read(expr) && self.is_computed(expr) && wanted(self.class(expr)))
    }

    /// The variables and functions that can be named at a node, the innermost last.
    pub fn scope(&self, at: &impl Part) -> Vec<Variable<'t>> {
        let (nodes, here) = (&self.nodes, self.nodes.id(at));
        let encloses = |part: Node<'_>| match part {
            Node::Item(item) => nodes.span(nodes.id(item)).contains(&here),
            Node::Stmt(stmt) => nodes.span(nodes.id(stmt)).contains(&here),
            Node::Expr(expr) => nodes.span(nodes.id(expr)).contains(&here),
            _ => false,
        };
        let mut scope: Vec<Variable<'t>> = Vec::new();
        for declaration in (0..here).filter_map(|id| nodes.get::<Declaration>(id)) {
            let mut ancestors = nodes.ancestors(declaration);
            let is_visible = match [(); 3].map(|()| ancestors.next()) {
                [Some(Node::Item(_)), ..] => true,
                [Some(Node::Stmt(_)), Some(block), _] => encloses(block),
                [Some(Node::Type(ty)), Some(Node::Declaration(_)), Some(item @ Node::Item(_))] => {
                    matches!(ty.kind, TypeKind::Function(_)) && encloses(item)
                }
                _ => false,
            };
            if let Some(name) = declaration.name.as_ref().filter(|_| is_visible) {
                scope.retain(|outer| outer.name != name);
                let variable = Variable { name, declaration, class: self.class_of(&declaration.ty) };
                scope.extend((declaration.storage != Storage::Typedef).then_some(variable));
            }
        }
        scope
    }

    /// Without `typedef` names at its top.
    pub fn resolved<'a>(&self, mut ty: &'a Type) -> &'a Type
    where
        't: 'a,
    {
        // An invalid file may define a name by itself.
        for _ in 0..16 {
            ty = match &ty.kind {
                TypeKind::Attributed(inner, _) | TypeKind::TypeOfType(inner) => inner,
                TypeKind::Named(name) => match self.declared(name).filter(|it| it.storage == Storage::Typedef) {
                    Some(definition) => &definition.ty,
                    None => break,
                },
                _ => break,
            };
        }
        ty
    }

    /// The first declaration of a name, in any scope.
    fn declared(&self, name: &Name) -> Option<&'t Declaration> {
        self.nodes.all::<Declaration>().find(|declaration| declaration.name.as_ref() == Some(name))
    }

    pub fn class_of(&self, ty: &Type) -> Class {
        match &self.resolved(ty).kind {
            TypeKind::Void => Class::Void,
            TypeKind::Int(_) | TypeKind::BitInt { .. } | TypeKind::Enum(_) => Class::Integer,
            TypeKind::Float(_) | TypeKind::Complex(_) => Class::Floating,
            TypeKind::Named(name) if name.contains("loat") || name.starts_with("_Decimal") => Class::Floating,
            TypeKind::Pointer(_) => Class::Pointer,
            TypeKind::Array(..) => Class::Array,
            TypeKind::Vector(..) => Class::Vector,
            TypeKind::Record(_) => Class::Record,
            TypeKind::Function(_) => Class::Function,
            _ => Class::Unknown,
        }
    }

    pub fn class(&self, expr: &Expr) -> Class {
        let checked = self.types.as_ref().and_then(|types| types.of(expr)?.ty);
        if let Some(ty) = checked.as_ref().or_else(|| self.written_type(expr)) {
            return self.class_of(ty);
        }
        match &expr.kind {
            ExprKind::Int(_) | ExprKind::Char(_) | ExprKind::SizeOfType(_) => Class::Integer,
            ExprKind::Unary(UnaryOp::Not | UnaryOp::SizeOf, _) => Class::Integer,
            ExprKind::Float(_) => Class::Floating,
            ExprKind::Unary(UnaryOp::AddressOf, _) => Class::Pointer,
            ExprKind::Unary(UnaryOp::Deref, _) => Class::Unknown,
            ExprKind::Unary(_, operand) | ExprKind::Assign(_, operand, _) => self.class(operand),
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => Class::Integer,
            ExprKind::Binary(op, left, right) if *op != BinaryOp::Comma => {
                match (self.class(left), self.class(right)) {
                    (Class::Vector, _) | (_, Class::Vector) => Class::Vector,
                    (Class::Unknown, _) | (_, Class::Unknown) => Class::Unknown,
                    _ if op.is_comparison() => Class::Integer,
                    (Class::Integer, Class::Integer) => Class::Integer,
                    (left, right) if left.is_arithmetic() && right.is_arithmetic() => Class::Floating,
                    _ => Class::Unknown,
                }
            }
            _ => Class::Unknown,
        }
    }

    /// Its type, where some declaration or cast spells that out.
    fn written_type<'a>(&self, expr: &'a Expr) -> Option<&'a Type>
    where
        't: 'a,
    {
        match &expr.kind {
            ExprKind::Name(name) => {
                let earlier = (0..self.nodes.id(expr)).rev().filter_map(|id| self.nodes.get::<Declaration>(id));
                earlier.into_iter().find(|declaration| declaration.name.as_ref() == Some(name)).map(|it| &it.ty)
            }
            ExprKind::Member(_, name) | ExprKind::Arrow(_, name) => self.declared(name).map(|member| &member.ty),
            ExprKind::Cast(ty, _) | ExprKind::CompoundLiteral(ty, _) | ExprKind::VaArg(_, ty) => Some(ty),
            ExprKind::Index(whole, _) | ExprKind::Unary(UnaryOp::Deref, whole) | ExprKind::Call(whole, _) => {
                let whole = self.resolved(self.written_type(whole)?);
                if let TypeKind::Vector(element, _) = &whole.kind { Some(element) } else { whole.derived_from() }
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_has_what_is_declared_before_and_around() {
        let text = "typedef float real; struct s { int member; }; real a; int g(int unseen);
                    void f(int *b) { { int gone; } for (int a = 0;;) { b[a]; int late; } } int later;";
        let units = [parse(text).unwrap()];
        let survey = Survey::new(&units, None, None, 0);
        let place = survey.own::<Expr>().find(|expr| expr.to_string() == "b[a]").unwrap();
        let scope: Vec<_> = survey.scope(place).iter().map(|variable| (&**variable.name, variable.class)).collect();
        assert_eq!(
            scope,
            [("g", Class::Function), ("f", Class::Function), ("b", Class::Pointer), ("a", Class::Integer)]
        );
        assert_eq!(survey.class(place), Class::Integer);
    }
}
