//! Lowers each kind of expression, or hands it on.

use super::conversions::Operand;
use super::initializers::Contents;
use super::places::Lowered;
use super::scopes::Binding;
use super::{Checked, Checker};
use crate::c::builtins::{Builtin, Vector};
use crate::c::ir::{Effects, Node, Op, Root};
use crate::c::syntax::{BinaryOp, Designator, Element, Expr, ExprKind, IntKind, Type, UnaryOp};
use crate::c::target::Architecture;
use crate::c::types::{Kind, TypeId};

impl<'t> Checker<'t> {
    pub(super) fn expr(&mut self, expr: &'t Expr) -> Checked<Lowered> {
        self.at(expr.position, Some(expr), |checker| checker.expr_here(expr))
    }

    /// Lowers the expression of the present site, and records its type there.
    pub(super) fn expr_here(&mut self, expr: &'t Expr) -> Checked<Lowered> {
        let lowered = self.expr_kind(&expr.kind)?;
        let site = &mut self.sites[self.site as usize];
        (site.ty, site.bit_width) = (lowered.ty(), lowered.bit_width());
        site.is_lvalue = matches!(lowered, Lowered::Lvalue(_));
        Ok(lowered)
    }

    fn expr_kind(&mut self, kind: &'t ExprKind) -> Checked<Lowered> {
        Ok(Lowered::Value(match kind {
            ExprKind::Name(name) => return self.name(name),
            ExprKind::String(text) => return self.string(text, false),
            ExprKind::Index(left, right) => return self.subscript(left, right),
            ExprKind::Member(record, name) => return self.expr(record).and_then(|record| self.member_of(record, name)),
            ExprKind::Arrow(pointer, name) => {
                let record = self.value(pointer).and_then(|pointer| self.dereference(pointer))?;
                return self.member_of(record, name);
            }
            ExprKind::Unary(UnaryOp::Deref, pointer) => {
                return self.value(pointer).and_then(|pointer| self.dereference(pointer));
            }
            ExprKind::CompoundLiteral(ty, elements) => return self.compound_literal(ty, elements),
            ExprKind::Generic(selector, associations) => return self.generic(selector, associations),
            ExprKind::Call(callee, arguments) => return self.call(callee, arguments),
            ExprKind::Int(literal) => self.int_literal(*literal)?,
            ExprKind::Float(text) => self.float_literal(text)?,
            ExprKind::Char(text) => self.char_literal(text)?,
            ExprKind::Unary(UnaryOp::AddressOf, operand) => {
                self.expr(operand).and_then(|operand| self.address_of(operand))?
            }
            ExprKind::Unary(UnaryOp::SizeOf, operand) => self.size_of_expr(operand)?,
            ExprKind::Unary(UnaryOp::AlignOf, operand) => self.align_of_expr(operand)?,
            ExprKind::Unary(op, operand) => self.unary(*op, operand)?,
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => self.logical(*op, left, right)?,
            ExprKind::Binary(BinaryOp::Comma, left, right) => {
                let (left, right) = (self.value(left)?.discarded(), self.value(right)?);
                Operand { node: self.sequence(left, right.node), ..right }
            }
            ExprKind::Binary(op, left, right) if right.open_constant().is_some() => {
                let left = self.integer(left).and_then(|left| self.promote(left))?;
                let (kind, effects) = (self.types.int_kind(left.ty).unwrap_or(IntKind::Int), left.node.effects);
                let open = Op::Open(*op, kind, right.open_constant().unwrap_or_default(), left.node.into());
                Operand::new(self.node(open, effects), if op.is_comparison() { TypeId::INT } else { left.ty })
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(*op, left, right)?
            }
            ExprKind::Assign(op, target, value) => {
                let (place, value) = (self.modifiable(target)?, self.value(value)?);
                self.assign(*op, place, value, false)?
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then.as_deref(), otherwise)?
            }
            ExprKind::Cast(ty, operand) => self.with_type(ty, |checker, ty| {
                let operand = checker.value(operand)?;
                Ok(Operand::new(checker.cast(operand, ty)?, checker.types.unqualified(ty)))
            })?,
            ExprKind::SizeOfType(ty) => {
                self.with_type(ty, |checker, ty| Ok(Operand::new(checker.size_of(ty)?, checker.types.size_type())))?
            }
            ExprKind::AlignOfType(ty) => self.with_type(ty, Self::align_of)?,
            ExprKind::Statements(block) => self.statement_expression(block)?,
            ExprKind::VaArg(list, ty) => self.with_type(ty, |checker, ty| checker.va_arg(list, ty))?,
            ExprKind::ConvertVector(operand, ty) => self.with_type(ty, |checker, ty| {
                let operand = checker.value(operand)?;
                let lanes = checker.types.lanes(operand.ty).zip(checker.types.lanes(ty));
                checker.require(lanes.is_some_and(|(from, to)| from.1 == to.1), "vectors of one length are needed")?;
                Ok(checker.builtin_call(Builtin::Vector(Vector::Convert), vec![operand], ty))
            })?,
            ExprKind::OffsetOf(ty, path) => self.with_type(ty, |checker, ty| checker.offset_of(ty, path))?,
            ExprKind::TypesCompatible(left, right) => {
                let (left, right) = (self.resolve(left)?, self.resolve(right)?);
                Operand::new(self.constant(self.types.compatible_unqualified(left, right).into()), TypeId::INT)
            }
            ExprKind::LabelAddress(_) => return self.unsupported("the address of a label"),
        }))
    }

    fn size_of_expr(&mut self, operand: &'t Expr) -> Checked<Operand> {
        let operand = self.expr(operand)?;
        if operand.bit_width().is_some() {
            return match operand {
                Lowered::Value(_) => self.unsupported("the size of the value of a bit-field"),
                _ => self.invalid("the size of a bit-field"),
            };
        }
        let mut size = self.size_of(operand.ty())?;
        if self.types.has_variable_size(operand.ty()) && operand.effects().intersects(Effects::WRITES) {
            let evaluated = self.rvalue(operand)?.node;
            size = self.sequence(evaluated, size);
        }
        Ok(Operand::new(size, self.types.size_type()))
    }

    fn align_of(&mut self, ty: TypeId) -> Checked<Operand> {
        let (inner, alignment) = (self.types.innermost(ty), self.types.alignment(ty));
        self.require(
            self.types.is_complete(inner) || self.types.is_void(inner),
            "the alignment of an incomplete type",
        )?;
        // For these `_Alignof` and `__alignof__` differ, and the tree does not say which was written.
        let is_wide_on_i386 = self.types.target.architecture == Architecture::I386
            && self.types.is_scalar(inner)
            && self.types.size(inner) == Some(8);
        if is_wide_on_i386 || self.types.lanes(inner).is_some() && alignment > 16 {
            return self.unsupported("the alignment of this type");
        }
        Ok(Operand::new(self.constant(alignment.into()), self.types.size_type()))
    }

    fn align_of_expr(&mut self, operand: &'t Expr) -> Checked<Operand> {
        let ty = self.expr(operand)?.ty();
        let declared = match &operand.kind {
            ExprKind::Name(name) => match self.names.get(name) {
                Some(Binding::Local(local)) => self.body.function.locals[local as usize].alignment,
                Some(Binding::Symbol(symbol, _)) => self.symbols[symbol as usize].alignment,
                _ => 1,
            },
            _ => u64::MAX,
        };
        if declared > self.types.alignment(ty) || self.types.signature(ty).is_some() {
            return self.unsupported("the alignment of this expression");
        }
        self.align_of(ty)
    }

    fn offset_of(&mut self, mut ty: TypeId, path: &'t [Designator]) -> Checked<Operand> {
        let mut offset: i128 = 0;
        for designator in path {
            match (designator, self.types.kind(ty)) {
                (Designator::Member(name), _) => {
                    let whole = self.lvalue(Root::Temporary, None, ty);
                    let Lowered::Lvalue(path) = self.member_of(whole, name)? else { break };
                    self.require(path.place.access.bits.is_none(), "the offset of a bit-field")?;
                    (ty, offset) = (path.place.access.ty, offset.wrapping_add(path.place.offset.into()));
                }
                (Designator::Index(index), Kind::Array(element, _)) => {
                    let Some(index) = self.integer(index)?.node.constant() else {
                        return self.unsupported("a variable index in `offsetof`");
                    };
                    let stride = self.types.size(element).unwrap_or(0);
                    (ty, offset) = (element, offset.wrapping_add(index.wrapping_mul(stride.into())));
                }
                _ => return self.invalid("a bad member in `offsetof`"),
            }
        }
        Ok(Operand::new(self.constant(self.types.address_type().wrap(offset)), self.types.size_type()))
    }

    fn compound_literal(&mut self, ty: &'t Type, elements: &'t [Element]) -> Checked<Lowered> {
        let ty = self.resolve(ty)?;
        if self.types.is_variably_modified(ty) {
            return self.unsupported("a compound literal of a variably modified type");
        }
        if !self.body.is_function() {
            let symbol = self.add_symbol("", ty, None)?;
            let ty = self.initialize_static(symbol, ty, Contents::List(elements))?;
            return Ok(self.lvalue(Root::Symbol(symbol), None, ty));
        }
        let local = self.declare_local(None, ty, None)?;
        let (node, ty) = self.initialize(Root::Local(local), ty, Contents::List(elements))?;
        Ok(self.lvalue(Root::Temporary, Some(node), ty))
    }

    fn generic(&mut self, selector: &'t Expr, associations: &'t [(Option<Type>, Expr)]) -> Checked<Lowered> {
        let selector = self.value(selector)?;
        if selector.bit_width.is_some() {
            return self.unsupported("`_Generic` on a bit-field");
        }
        let (mut matching, mut default) = (None, None);
        for (ty, expr) in associations {
            let slot = match ty.as_ref().map(|ty| self.resolve(ty)).transpose()? {
                Some(ty) if self.types.compatible(ty, selector.ty) => &mut matching,
                Some(_) => &mut None,
                None => &mut default,
            };
            let is_first = slot.replace(self.expr(expr)?).is_none();
            self.require(is_first, "two associations of `_Generic` match")?;
        }
        matching.or(default).map_or_else(|| self.invalid("no association of `_Generic` matches"), Ok)
    }

    fn logical(&mut self, op: BinaryOp, left: &'t Expr, right: &'t Expr) -> Checked<Operand> {
        let left = self.value(left).and_then(|left| self.condition(left))?;
        let right = self.value(right).and_then(|right| self.condition(right))?;
        let (is_or, effects) = (op == BinaryOp::Or, left.effects | right.effects);
        let node = match (left.constant(), right.constant()) {
            (Some(left), _) if (left != 0) == is_or => self.constant(is_or.into()),
            (Some(_), Some(right)) => self.constant((right != 0).into()),
            _ if is_or => self.node(Op::Or([left, right].into()), effects),
            _ => self.node(Op::And([left, right].into()), effects),
        };
        Ok(Operand::new(node, TypeId::INT))
    }

    fn conditional(&mut self, condition: &'t Expr, then: Option<&'t Expr>, otherwise: &'t Expr) -> Checked<Operand> {
        let mut condition = self.value(condition)?;
        let then = match then {
            Some(then) => self.value(then)?,
            None if matches!(condition.node.op, Op::Constant(_)) => {
                Operand { node: condition.node.clone(), ..condition }
            }
            None => {
                let saved = self.body.add_register(condition.ty);
                condition.node = self.set_register(saved, condition.node);
                Operand { node: self.node(Op::Register(saved), Effects::READS_REGISTER), ..condition }
            }
        };
        let (condition, otherwise) = (self.condition(condition)?, self.value(otherwise)?);
        let ty = self.conditional_type(&then, &otherwise)?;
        let bit_width =
            [&then, &otherwise].into_iter().find(|arm| self.is_wide_bit_field(arm)).and_then(|arm| arm.bit_width);
        let (then, otherwise) = (self.cast(then, ty)?, self.cast(otherwise, ty)?);
        let node: Node = match condition.constant() {
            _ if bit_width.is_some() => self.unsupported_node("a choice of a bit-field that is wider than `int`"),
            Some(0) => otherwise,
            Some(_) => then,
            None => {
                let effects = condition.effects | then.effects | otherwise.effects;
                self.node(Op::Conditional([condition, then, otherwise].into()), effects)
            }
        };
        Ok(Operand::new(node, ty))
    }

    /// C11 6.5.15
    fn conditional_type(&mut self, left: &Operand, right: &Operand) -> Checked<TypeId> {
        if let Some(common) = self.types.common(self.promoted_type(left), self.promoted_type(right)) {
            return Ok(common);
        }
        Ok(match (self.types.kind(left.ty), self.types.kind(right.ty)) {
            (Kind::Void, _) | (_, Kind::Void) => TypeId::VOID,
            (Kind::Pointer(_), _) if self.is_null_pointer(right) => left.ty,
            (_, Kind::Pointer(_)) if self.is_null_pointer(left) => right.ty,
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                let qualifiers = self.types.qualifiers(a).union(self.types.qualifiers(b));
                let is_compatible = self.types.compatible_unqualified(a, b);
                if !is_compatible && !self.types.is_void(a) && !self.types.is_void(b) {
                    self.violation("a choice between pointers to incompatible types");
                }
                let pointee = if is_compatible { self.types.composite(a, b) } else { TypeId::VOID };
                let pointee = self.types.qualified(pointee, qualifiers);
                self.types.pointer(pointee)
            }
            (Kind::Pointer(_), Kind::Int(_)) | (Kind::Int(_), Kind::Pointer(_)) => {
                self.violation("a choice between a pointer and an integer");
                if self.types.pointee(left.ty).is_some() { left.ty } else { right.ty }
            }
            (a, b) if a == b => left.ty,
            _ => return self.invalid("the arms of `?:` have incompatible types"),
        })
    }
}
