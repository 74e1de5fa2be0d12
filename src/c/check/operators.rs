//! Types the unary, binary and assignment operators, and folds them on constants.

use super::conversions::Operand;
use super::{Checked, Checker};
use crate::c::arithmetic::{IntType, Repr, holds};
use crate::c::builtins::{Builtin, Math, Vector};
use crate::c::ir::{Effects, Node, Op, Operation, Operator, Place, Update};
use crate::c::syntax::{BinaryOp, Expr, IntKind, UnaryOp};
use crate::c::types::{Kind, TypeId};
use crate::c::value::Value;

/// A binary operator whose types are settled.
struct Plan {
    operation: Operation,
    /// What the left operand is converted to.
    left: TypeId,
    right: Node,
    result: TypeId,
}

impl<'t> Checker<'t> {
    /// An operation that is undefined is not folded, as it only counts if it is reached.
    pub(super) fn operate(&mut self, operation: Operation, left: Node, right: Node) -> Node {
        let folded = left.constant().zip(right.constant()).and_then(|(left, right)| match operation {
            Operation::Scalar(Operator::Int(op, ty)) => {
                // Compilers and headers alike take `1 << 31` as a constant.
                let wraps = self.arithmetic.wrapv || self.needs_constant && op == BinaryOp::Shl;
                ty.binary(op, left, right, wraps).ok().map(Value::plain)
            }
            Operation::Scalar(Operator::Float(op, format, _)) => {
                self.arithmetic.float(op, format, self.may_fuse(), left, right).ok()
            }
            Operation::ComparePointers(op) => Some(holds(op, left.cmp(&right)).into()),
            _ => None,
        });
        if let Some(value) = folded {
            return self.node(Op::Constant(value), Effects::empty());
        }
        let (effects, is_tracked) =
            (left.effects | right.effects, Effects::may_conflict([left.effects, right.effects]));
        Node { is_tracked, ..self.node(Op::Binary(operation, [left, right].into()), effects) }
    }

    /// Whether a product of constants could yet turn out to be fused with a sum.
    fn may_fuse(&self) -> bool {
        self.dialect.fp_contract && !self.needs_constant
    }

    /// Clang fuses a product with the sum that it is an operand of when it folds them, on every target.
    fn mark_fusable(&self, operation: Operation, mut operand: &mut Node) {
        let (Operation::Scalar(operator) | Operation::Lanes(operator, _)) = operation else { return };
        if !self.may_fuse() || !matches!(operator, Operator::Float(BinaryOp::Add | BinaryOp::Sub, ..)) {
            return;
        }
        loop {
            match &mut operand.op {
                Op::Call(call) if call.is_builtin(Builtin::Math(Math::Negate)) => operand = &mut call.arguments[0],
                Op::Binary(
                    Operation::Scalar(Operator::Float(.., fuses)) | Operation::Lanes(Operator::Float(.., fuses), _),
                    _,
                ) => {
                    return *fuses = true;
                }
                _ => return,
            }
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: &'t Expr) -> Checked<Operand> {
        let step = match op {
            UnaryOp::PreIncrement | UnaryOp::PostIncrement => BinaryOp::Add,
            UnaryOp::PreDecrement | UnaryOp::PostDecrement => BinaryOp::Sub,
            _ => return self.value(operand).and_then(|operand| self.unary_on_value(op, operand)),
        };
        let (place, one) = (self.modifiable(operand)?, self.int(1));
        self.assign(Some(step), place, one, op.is_postfix())
    }

    fn int(&mut self, value: i128) -> Operand {
        Operand::new(self.constant(value), TypeId::INT)
    }

    fn unary_on_value(&mut self, op: UnaryOp, operand: Operand) -> Checked<Operand> {
        let lane = self.types.lanes(operand.ty).map_or(operand.ty, |(lane, _)| lane);
        match (op, self.types.kind(lane)) {
            (UnaryOp::Not, _) => Ok(Operand::new(self.compare_with_zero(BinaryOp::Eq, operand)?, TypeId::INT)),
            (UnaryOp::Real | UnaryOp::Imaginary, _) => self.unsupported("`_Complex`"),
            (UnaryOp::Plus, Kind::Int(_) | Kind::Float(_)) if self.is_wide_bit_field(&operand) => Ok(operand),
            (UnaryOp::Plus, Kind::Int(_) | Kind::BitInt(_) | Kind::Float(_)) => self.promote(operand),
            // It is not promoted, so the other operand must have its type.
            (UnaryOp::Negate, Kind::BitInt(_)) => {
                let zero = Operand::new(self.constant(0), lane);
                self.binary(BinaryOp::Sub, zero, operand)
            }
            (UnaryOp::Complement, Kind::BitInt(int)) => {
                let ones = Operand::new(self.constant(int.wrap(-1)), lane);
                self.binary(BinaryOp::BitXor, operand, ones)
            }
            (UnaryOp::Negate, Kind::Int(_)) => {
                let zero = self.int(0);
                self.binary(BinaryOp::Sub, zero, operand)
            }
            (UnaryOp::Negate, Kind::Float(kind)) if lane == operand.ty => Ok(match operand.node.constant() {
                Some(bits) => Operand::new(self.constant(bits ^ self.types.target.format(kind).sign_bit()), lane),
                None => self.builtin_call(Builtin::Math(Math::Negate), vec![operand], lane),
            }),
            (UnaryOp::Negate, Kind::Float(_)) | (UnaryOp::Complement, Kind::Int(_)) => {
                let minus_one = self.int(-1);
                self.binary(if op == UnaryOp::Negate { BinaryOp::Mul } else { BinaryOp::BitXor }, operand, minus_one)
            }
            _ => self.invalid(format!("a bad operand of `{}`", op.spelling())),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, mut left: Operand, mut right: Operand) -> Checked<Operand> {
        let is_pointer = |operand: &Operand| self.types.pointee(operand.ty).is_some();
        match (is_pointer(&left), is_pointer(&right), op) {
            (true, true, BinaryOp::Sub) => return self.pointer_difference(left, right),
            (true, _, _) | (_, true, _) if op.is_comparison() => return self.compare_pointers(op, left, right),
            (false, true, BinaryOp::Add) => std::mem::swap(&mut left, &mut right),
            _ => {}
        }
        if self.types.lanes(right.ty).is_some() && self.types.lanes(left.ty).is_none() {
            left = self.splat(left, right.ty)?;
        }
        let (is_disputed, bit_width) = self.wide_bit_fields(op, &left, &right);
        let is_stepped = self.is_stepped_bit_field(&left) || !op.is_shift() && self.is_stepped_bit_field(&right);
        let plan = self.plan(op, self.promoted_type(&left), right)?;
        let mut left = self.convert(left, plan.left)?;
        self.mark_fusable(plan.operation, &mut left);
        let node = match is_disputed {
            true => self.unsupported_node("arithmetic on a bit-field that is wider than `int`"),
            false if is_stepped => {
                self.unsupported_node("arithmetic on the result of a bit-field's postfix `++` or `--`")
            }
            false => self.operate(plan.operation, left, plan.right),
        };
        Ok(Operand { node, ty: plan.result, bit_width })
    }

    /// GCC promotes the result of `s.field++` as it does the field, and Clang as it does the field's declared type.
    fn is_stepped_bit_field(&self, operand: &Operand) -> bool {
        matches!(&operand.node.op, Op::Assign(assign) if assign.update.is_some_and(|update| update.yields_old))
            && self.promoted_type(operand) != self.types.promoted(operand.ty)
    }

    /// Whether GCC and Clang may disagree on the result because of a wide bit-field, and the result's width in GCC.
    fn wide_bit_fields(&self, op: BinaryOp, left: &Operand, right: &Operand) -> (bool, Option<u8>) {
        let (field, other) = match (self.is_wide_bit_field(left), self.is_wide_bit_field(right)) {
            (true, _) => (left, right),
            (false, true) if !op.is_shift() => (right, left),
            _ => return (false, None),
        };
        let is_small_constant = other.node.constant().is_some_and(|value| (0..1 << 31).contains(&value));
        let is_full_width = !self.is_wide_bit_field(other)
            && self.types.value_width(self.promoted_type(other)) >= self.types.value_width(field.ty);
        let cannot_grow =
            matches!(op, BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor | BinaryOp::Div | BinaryOp::Rem);
        let is_signed =
            |operand: &Operand| matches!(self.types.repr(self.promoted_type(operand)), Repr::Int(ty) if ty.signed);
        let has_same_sign = is_signed(field) == is_signed(other);
        if op.is_shift() {
            (op == BinaryOp::Shl || other.node.constant().is_none_or(|count| count > 32), field.bit_width)
        } else if !self.types.is_integer(other.ty) || is_full_width && (has_same_sign || is_signed(field)) {
            (false, None)
        } else if op.is_comparison() {
            let is_exact = is_full_width && matches!(op, BinaryOp::Eq | BinaryOp::Ne);
            (!is_small_constant && !has_same_sign && !is_exact, None)
        } else {
            (!(cannot_grow && (is_small_constant || has_same_sign)), field.bit_width)
        }
    }

    /// `left` is the promoted type of the left operand.
    fn plan(&mut self, op: BinaryOp, left: TypeId, right: Operand) -> Checked<Plan> {
        let is_integer = self.types.is_integer(right.ty);
        let mut plan = match self.types.kind(left) {
            Kind::Pointer(pointee) if is_integer && matches!(op, BinaryOp::Add | BinaryOp::Sub) => {
                let size = self.size_of(pointee)?;
                let (stride, right) = match size.constant() {
                    Some(size) => (size as i64, right.node),
                    None => {
                        let product = Operator::Int(BinaryOp::Mul, IntType { width: 128, signed: true });
                        (1, self.operate(Operation::Scalar(product), right.node, size))
                    }
                };
                let operation = Operation::Offset(if op == BinaryOp::Sub { -stride } else { stride });
                Plan { operation, left, right, result: left }
            }
            Kind::Vector(lane, lanes) => {
                let right = if self.types.lanes(right.ty).is_some() { right } else { self.splat(right, left)? };
                let is_float =
                    |ty| self.types.lanes(ty).map(|(lane, lanes)| (self.types.int_kind(lane).is_none(), lanes));
                self.require(is_float(right.ty) == is_float(left), "an operation on vectors of different types")?;
                let is_mixed = self
                    .types
                    .lanes(right.ty)
                    .is_some_and(|(other, _)| self.types.repr(other) != self.types.repr(lane));
                let wraps = matches!(self.types.repr(lane), Repr::Int(IntType { signed: false, .. }))
                    && matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul);
                if is_mixed
                    && !wraps
                    && !op.is_shift()
                    && !matches!(
                        op,
                        BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor | BinaryOp::Eq | BinaryOp::Ne
                    )
                {
                    return self.unsupported("this operation on a signed and an unsigned vector");
                }
                let operation = Operation::Lanes(self.operator(op, lane)?, left);
                let result = if op.is_comparison() { self.mask_type(lane, lanes) } else { left };
                Plan { operation, left, right: self.cast(right, left)?, result }
            }
            Kind::Int(_) | Kind::BitInt(_) if op.is_shift() && is_integer => {
                Plan { operation: Operation::Scalar(self.operator(op, left)?), left, right: right.node, result: left }
            }
            _ => {
                let Some(common) = self.types.common(left, self.promoted_type(&right)) else {
                    return self.bad_operands(op);
                };
                let operation = Operation::Scalar(self.operator(op, common)?);
                let result = if op.is_comparison() { TypeId::INT } else { common };
                Plan { operation, left: common, right: self.convert(right, common)?, result }
            }
        };
        self.mark_fusable(plan.operation, &mut plan.right);
        Ok(plan)
    }

    fn operator(&self, op: BinaryOp, ty: TypeId) -> Checked<Operator> {
        let suits_floats =
            op.is_comparison() || matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div);
        match self.types.repr(ty) {
            Repr::Int(ty) => Ok(Operator::Int(op, ty)),
            Repr::Float(format) if suits_floats => Ok(Operator::Float(op, format, false)),
            _ => self.bad_operands(op),
        }
    }

    fn bad_operands<T>(&self, op: BinaryOp) -> Checked<T> {
        self.invalid(format!("bad operands of `{}`", op.spelling()))
    }

    fn splat(&mut self, scalar: Operand, vector: TypeId) -> Checked<Operand> {
        let lane = self.types.lanes(vector).map_or(vector, |(lane, _)| lane);
        let is_convertible = self.types.int_kind(scalar.ty).is_some()
            || self.types.is_arithmetic(scalar.ty)
                && !self.types.is_bit_int(scalar.ty)
                && self.types.int_kind(lane).is_none();
        self.require(is_convertible, "a bad operand beside a vector")?;
        if scalar.node.constant().is_none() && self.types.size(scalar.ty) > self.types.size(lane) {
            self.violation("a scalar is wider than the lanes of a vector");
        }
        let lane = Operand::new(self.convert(scalar, lane)?, lane);
        Ok(self.builtin_call(Builtin::Vector(Vector::Splat), vec![lane], vector))
    }

    /// The type of a comparison of vectors.
    fn mask_type(&mut self, lane: TypeId, lanes: u32) -> TypeId {
        let kinds = [IntKind::SignedChar, IntKind::Short, IntKind::Int, IntKind::Long, IntKind::LongLong];
        let signed = kinds.map(TypeId::int).into_iter().find(|&ty| self.types.size(ty) == self.types.size(lane));
        self.types.of(Kind::Vector(signed.unwrap_or(TypeId::int(IntKind::Int128)), lanes))
    }

    fn pointer_difference(&mut self, left: Operand, right: Operand) -> Checked<Operand> {
        let pointees = self.types.pointee(left.ty).zip(self.types.pointee(right.ty));
        let Some((pointee, _)) = pointees.filter(|&(a, b)| self.types.compatible_unqualified(a, b)) else {
            return self.bad_operands(BinaryOp::Sub);
        };
        let (size, kind) = (self.size_of(pointee)?, self.types.target.ptrdiff());
        let stride = size.constant().filter(|&size| size > 0);
        let mut node = self.operate(Operation::Difference(stride.unwrap_or(1) as u64), left.node, right.node);
        if stride.is_none() {
            node =
                self.operate(Operation::Scalar(Operator::Int(BinaryOp::Div, self.types.target.int(kind))), node, size);
        }
        Ok(Operand::new(node, TypeId::int(kind)))
    }

    fn compare_pointers(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Checked<Operand> {
        let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        let is_allowed = match self.types.pointee(left.ty).zip(self.types.pointee(right.ty)) {
            Some((a, b)) => {
                self.types.compatible_unqualified(a, b)
                    || is_equality && (self.types.is_void(a) || self.types.is_void(b))
            }
            None => is_equality && (self.is_null_pointer(&left) || self.is_null_pointer(&right)),
        };
        if !is_allowed {
            self.violation("a pointer is compared with something of another type");
        }
        let pointer = self.types.pointer(TypeId::VOID);
        let (left, right) = (self.convert(left, pointer)?, self.convert(right, pointer)?);
        Ok(Operand::new(self.operate(Operation::ComparePointers(op), left, right), TypeId::INT))
    }

    pub(super) fn assign(
        &mut self,
        op: Option<BinaryOp>,
        place: Place,
        value: Operand,
        yields_old: bool,
    ) -> Checked<Operand> {
        let (ty, bit_width) = (self.types.unqualified(place.access.ty), place.access.bits.map(|bits| bits.width));
        let Some(op) = op else {
            let value = self.assignable(value, ty)?;
            return Ok(Operand { node: self.store(place, value, None), ty, bit_width });
        };
        if !op.has_assignment() {
            return self.bad_operands(op);
        }
        let old = Operand {
            node: self.unsupported_node("arithmetic on a bit-field that is wider than `int`"),
            ty,
            bit_width,
        };
        // Where the result is cut to the field again, unsigned arithmetic in any wider type gives the same.
        let is_modular = matches!(self.types.repr(ty), Repr::Int(IntType { signed: false, .. }))
            && !matches!(op, BinaryOp::Div | BinaryOp::Rem | BinaryOp::Shl | BinaryOp::Shr);
        let is_disputed = !is_modular && self.wide_bit_fields(op, &old, &value).0;
        let Plan { operation, left, right, .. } = self.plan(op, self.promoted_type(&old), value)?;
        let update = Update { operation, repr: self.types.repr(left), yields_old };
        Ok(if is_disputed { old } else { Operand { node: self.store(place, right, Some(update)), ty, bit_width } })
    }
}
