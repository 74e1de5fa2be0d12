//! Values with their types, and the conversions between types.

use std::cmp::Ordering;

use super::{Checked, Checker};
use crate::c::arithmetic::Repr;
use crate::c::builtins::{Builtin, Vector};
use crate::c::ir::{Effects, Node, Op, Operation, Operator, Root};
use crate::c::syntax::{BinaryOp, Expr, IntKind};
use crate::c::types::{Kind, TypeId};
use crate::c::value::Value;

/// An expression that is a value, and no lvalue.
pub struct Operand {
    pub node: Node,
    /// Without qualifiers.
    pub ty: TypeId,
    /// If the value is that of a bit-field, which is promoted by its width.
    pub bit_width: Option<u8>,
}

impl Operand {
    pub fn new(node: Node, ty: TypeId) -> Self {
        Self { node, ty, bit_width: None }
    }

    /// The node, for when its value is not used.
    pub fn discarded(mut self) -> Node {
        let mut waiting = Vec::new();
        let mut next = Some(&mut self.node);
        while let Some(node) = next.take().or_else(|| waiting.pop()) {
            // `(void)x` is how programs say that `x` is unused, and it may well be uninitialised.
            let is_variable = match &node.op {
                Op::Load(place) => matches!(place.root, Root::Local(_)) && place.operands.is_empty(),
                op => matches!(op, Op::Register(_)),
            };
            match &mut node.op {
                op if is_variable => *op = Op::Constant(Value::ZERO),
                Op::Call(call) => call.is_result_used = false,
                Op::Comma(parts) => next = Some(&mut parts[1]),
                Op::Conditional(parts) => waiting.extend(&mut parts[1..]),
                _ => {}
            }
        }
        self.node
    }
}

impl<'t> Checker<'t> {
    pub(super) fn integer(&mut self, expr: &'t Expr) -> Checked<Operand> {
        let operand = self.value(expr)?;
        self.refuse_bit_int(operand.ty)?;
        self.require(self.types.int_kind(operand.ty).is_some(), "an integer is needed").map(|()| operand)
    }

    pub(super) fn in_constant<T>(&mut self, inside: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = std::mem::replace(&mut self.needs_constant, true);
        let checked = inside(self);
        self.needs_constant = outer;
        checked
    }

    pub(super) fn typed_constant(&mut self, expr: &'t Expr) -> Checked<(i128, TypeId)> {
        let operand = self.in_constant(|checker| checker.integer(expr))?;
        operand.node.constant().map_or_else(|| self.invalid("a constant is needed"), |value| Ok((value, operand.ty)))
    }

    pub(super) fn integer_constant(&mut self, expr: &'t Expr) -> Checked<i128> {
        Ok(self.typed_constant(expr)?.0)
    }

    /// Whether the value is of a bit-field that is wider than `int` and narrower than its type. GCC computes with
    /// such a value in the width of the field, and Clang in that of the type.
    pub(super) fn is_wide_bit_field(&self, operand: &Operand) -> bool {
        operand.bit_width.is_some_and(|width| width > 32 && u64::from(width) < self.types.value_width(operand.ty))
    }

    pub(super) fn promoted_type(&self, operand: &Operand) -> TypeId {
        let target = &self.types.target;
        match (operand.bit_width.map(|width| width.cmp(&(target.int_size * 8))), self.types.int_kind(operand.ty)) {
            (Some(Ordering::Equal), Some(kind)) if !target.is_signed(kind) => TypeId::int(IntKind::UnsignedInt),
            (Some(Ordering::Less | Ordering::Equal), _) => TypeId::INT,
            _ => self.types.promoted(operand.ty),
        }
    }

    pub(super) fn promote(&mut self, operand: Operand) -> Checked<Operand> {
        let ty = self.promoted_type(&operand);
        Ok(Operand::new(self.convert(operand, ty)?, ty))
    }

    /// An integer that is zero if the scalar is.
    pub(super) fn condition(&mut self, operand: Operand) -> Checked<Node> {
        if self.types.int_kind(operand.ty).is_some() {
            Ok(operand.node)
        } else {
            self.compare_with_zero(BinaryOp::Ne, operand)
        }
    }

    pub(super) fn compare_with_zero(&mut self, op: BinaryOp, operand: Operand) -> Checked<Node> {
        let operation = match self.types.kind(operand.ty) {
            Kind::Int(kind) => Operation::Scalar(Operator::Int(op, self.types.target.int(kind))),
            Kind::BitInt(int) => Operation::Scalar(Operator::Int(op, int)),
            Kind::Float(kind) => Operation::Scalar(Operator::Float(op, self.types.target.format(kind), false)),
            Kind::Pointer(_) => Operation::ComparePointers(op),
            _ => return self.invalid("a scalar is needed"),
        };
        let zero = self.constant(0);
        Ok(self.operate(operation, operand.node, zero))
    }

    /// Converts a scalar to a scalar type, or anything to its own type.
    pub(super) fn convert(&mut self, operand: Operand, ty: TypeId) -> Checked<Node> {
        let (from, to) = (self.types.repr(operand.ty), self.types.repr(ty));
        let is_allowed = match (self.types.kind(operand.ty), self.types.kind(ty)) {
            (Kind::Pointer(_), Kind::Int(IntKind::Bool)) => return self.condition(operand),
            (Kind::Pointer(_), Kind::Float(_)) | (Kind::Float(_), Kind::Pointer(_)) => false,
            (a, b) if from == Repr::Aggregate || to == Repr::Aggregate => a == b,
            _ => true,
        };
        if !is_allowed {
            return self.invalid(format!(
                "cannot convert {} to {}",
                self.types.describe(operand.ty),
                self.types.describe(ty)
            ));
        }
        let keeps_value = match (from, to) {
            (Repr::Int(from), Repr::Int(to)) => to.includes(from),
            (Repr::Bool, Repr::Int(_)) => true,
            _ => from == to,
        };
        if keeps_value {
            return Ok(operand.node);
        }
        if let Some(Ok(bits)) = operand.node.constant().map(|bits| self.arithmetic.convert(bits, from, to)) {
            return Ok(Node { op: Op::Constant(Value::plain(bits)), ..operand.node });
        }
        let effects = operand.node.effects;
        Ok(self.node(Op::Convert(from, to, operand.node.into()), effects))
    }

    pub(super) fn is_null_pointer(&self, operand: &Operand) -> bool {
        let has_type =
            self.types.int_kind(operand.ty).is_some() || self.types.pointee(operand.ty) == Some(TypeId::VOID);
        has_type && operand.node.constant() == Some(0)
    }

    /// Converts as if by assignment (C11 6.5.16.1).
    pub(super) fn assignable(&mut self, operand: Operand, ty: TypeId) -> Checked<Node> {
        match (self.types.kind(operand.ty), self.types.kind(ty)) {
            (Kind::Pointer(from), Kind::Pointer(to)) if from != to => {
                let (had, has) = (self.types.qualifiers(from), self.types.qualifiers(to));
                if !self.types.is_void(from) && !self.types.is_void(to) && !self.types.compatible_unqualified(from, to)
                {
                    self.violation("a pointer is converted to an incompatible type without a cast");
                } else if had.union(has) != has {
                    self.violation("a conversion discards a qualifier");
                }
            }
            (Kind::Pointer(_), Kind::Int(IntKind::Bool)) => {}
            (Kind::Pointer(_), Kind::Int(_)) | (Kind::Int(_), Kind::Pointer(_)) if !self.is_null_pointer(&operand) => {
                self.violation("a conversion between a pointer and an integer without a cast");
            }
            (Kind::Vector(_, from), Kind::Vector(_, to)) => {
                if from != to {
                    self.violation("a vector is converted to another type without a cast");
                }
                return self.cast(operand, ty);
            }
            (Kind::Void, _) => return self.invalid("a value of type `void` is used"),
            _ => {}
        }
        self.convert(operand, ty)
    }

    pub(super) fn cast(&mut self, operand: Operand, ty: TypeId) -> Checked<Node> {
        match (self.types.kind(operand.ty), self.types.kind(ty)) {
            (_, Kind::Void) => Ok(operand.discarded()),
            (from, to) if from == to => Ok(operand.node),
            (Kind::Vector(..), Kind::Vector(..) | Kind::Int(_)) | (Kind::Int(_), Kind::Vector(..)) => {
                self.require(self.types.size(operand.ty) == self.types.size(ty), "a vector is cast to another size")?;
                Ok(self.builtin_call(Builtin::Vector(Vector::Reinterpret), vec![operand], ty).node)
            }
            (_, Kind::Record(_)) if self.types.has_union(ty) => self.unsupported("a cast to a union"),
            _ => self.convert(operand, ty),
        }
    }

    /// `first, second`
    pub(super) fn sequence(&mut self, first: Node, second: Node) -> Node {
        let effects = first.effects | second.effects | Effects::NEEDS_FRAME;
        self.node(Op::Comma([first, second].into()), effects)
    }
}
