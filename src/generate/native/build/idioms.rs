//! Expressions that compilers recognise and replace. Each is often written slightly wrong, since a bug is usually a rule
//! that also matches what it should not.

use super::Builder;
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{BinaryOp, Expr, IntKind, UnaryOp};
use crate::generate::native::literals::{limits, literal};

impl Builder<'_> {
    /// The expression again, or now and then nearly so.
    pub(super) fn again(&mut self, expr: &Expr) -> Expr {
        match self.draw.below(14) {
            0 => self.varied(expr.clone()),
            1 => expr.clone().cast(self.arithmetic_kind()),
            _ => expr.clone(),
        }
    }

    pub(super) fn repeatable_or_constant(&mut self, depth: u32) -> Expr {
        if self.draw.chance(self.policy.constant_operands) { self.constant_operand() } else { self.repeatable(depth) }
    }

    /// A second operand for an idiom, which says little if both are the same.
    pub(super) fn other_than(&mut self, first: &Expr, depth: u32) -> Expr {
        Some(self.repeatable_or_constant(depth)).filter(|second| second != first).unwrap_or_else(|| self.constant())
    }

    pub(super) fn min_or_max(&mut self, depth: u32) -> Expr {
        let first = self.repeatable(depth);
        let second = self.other_than(&first, depth);
        let (first, second) = (self.perhaps_cast(first, 25), self.perhaps_cast(second, 15));
        let condition = first.clone().binary(self.draw.one_of([Lt, Le, Gt, Ge]), second.clone());
        let (mut kept, other) = (self.again(&first), self.again(&second));
        if self.draw.chance(30) {
            // A clamp, whose bounds may cross.
            let bound = self.other_than(&first, 1);
            let beyond = first.binary(self.draw.one_of([Lt, Le, Gt, Ge]), bound.clone());
            kept = beyond.select(self.again(&bound), kept);
        }
        if self.draw.chance(50) { condition.select(kept, other) } else { condition.select(other, kept) }
    }

    /// `join(a op c1, b op c2) op c3` with related constants, where a compiler would move the outer operation inwards or
    /// the inner ones outwards.
    pub(super) fn distributed(&mut self, depth: u32) -> Expr {
        let (op, unit) = (self.operator(), self.draw.one_of([1, 2, 2, 3, 4, 4, 5, 8]));
        let apply = |builder: &mut Self, value: Expr, op: BinaryOp| {
            let constant = match builder.draw.below(10) {
                0 | 1 => builder.right_operand(op, 0),
                2 if !op.is_shift() => Expr::int(-unit * builder.draw.between(1, 3)),
                _ => Expr::int(unit * builder.draw.between(1, 3)),
            };
            builder.perhaps_cast(value.binary(op, constant), 15)
        };
        let (first, second) = (self.repeatable(depth - 1), self.repeatable(1));
        let first = apply(self, first, op);
        let second = match self.draw.below(4) {
            0 => Expr::int(unit * self.draw.between(-3, 9)),
            _ => apply(self, second, op),
        };
        let joined = match self.draw.below(8) {
            0 | 1 => first.clone().binary(self.draw.one_of([Lt, Le, Gt, Ge]), second.clone()).select(first, second),
            2 => self.condition(0).select(first, second),
            3 => return first.binary(self.draw.one_of([Lt, Le, Gt, Ge, Eq, Ne]), second),
            4 => first.binary(self.operator(), second),
            _ => first.binary(self.draw.one_of([Add, Sub]), second),
        };
        let outer = match (op, self.draw.below(4)) {
            (_, 0) => self.operator(),
            (Mul | Div | Rem, 1 | 2) => self.draw.one_of([Mul, Div, Rem]),
            (Shl | Shr, 1 | 2) => self.draw.one_of([Shl, Shr, BitAnd]),
            _ => op,
        };
        let joined = self.perhaps_cast(joined, 20);
        apply(self, joined, outer)
    }

    pub(super) fn absolute(&mut self, depth: u32) -> Expr {
        let value = self.repeatable(depth);
        let op = self.draw.one_of([Lt, Le, Gt, Ge]);
        if self.draw.chance(30) {
            let other = self.other_than(&value, depth);
            let (forward, backward) =
                (self.again(&value).binary(Sub, other.clone()), other.clone().binary(Sub, value.clone()));
            return value.binary(op, other).select(forward, backward);
        }
        let negated =
            self.again(&value).unary(self.draw.one_of([UnaryOp::Negate, UnaryOp::Negate, UnaryOp::Complement]));
        let condition = value.clone().binary(op, Expr::int(self.draw.one_of([0, 0, 0, 0, 1, -1])));
        if self.draw.chance(60) {
            condition.select(negated, self.again(&value))
        } else {
            condition.select(value, negated)
        }
    }

    pub(super) fn bits(&mut self, depth: u32) -> Expr {
        let (value, kind) = (self.repeatable(depth), self.arithmetic_kind());
        let width = i64::from(self.target.width(kind));
        let bitwise = self.draw.one_of([BitAnd, BitOr, BitXor]);
        match self.draw.below(9) {
            0 | 1 => {
                let truth = self.truth(depth);
                let mask = match self.draw.below(3) {
                    0 => truth.binary(Sub, Expr::int(1)),
                    _ => self.perhaps_cast(truth, 40).unary(UnaryOp::Negate),
                };
                mask.binary(self.draw.one_of([BitAnd, BitAnd, bitwise, Add]), value)
            }
            2 => self.truth(depth).binary(self.draw.one_of([Mul, Mul, Add, bitwise]), value),
            3 => self.rotation(value, kind.to_unsigned()),
            4 => {
                let sign = value.clone().cast(kind).binary(Shr, Expr::int(width - 1));
                let op = self.operator();
                if self.draw.chance(40) {
                    value.binary(BitXor, sign.clone()).binary(Sub, sign)
                } else {
                    self.applied(sign, op, depth)
                }
            }
            5 => {
                let (left, right) = (self.draw.between(1, width - 1), self.draw.between(1, width - 1));
                let right = if self.draw.chance(50) { left } else { right };
                let shifted = value.cast(kind.to_unsigned()).binary(Shl, Expr::int(left));
                shifted.cast(kind).binary(Shr, Expr::int(right))
            }
            6 => {
                let field = value.binary(Shr, self.constant_shift_count());
                field.binary(BitAnd, Expr::int((1 << self.draw.between(1, 16)) - 1))
            }
            7 => {
                // Takes each bit from one of two values.
                let (mask, other) = (self.repeatable_or_constant(1), self.inner(depth));
                let rest = other.binary(BitAnd, self.again(&mask).unary(UnaryOp::Complement));
                value.binary(BitAnd, mask).binary(self.draw.one_of([BitOr, BitXor, Add]), rest)
            }
            _ => {
                let other = match self.draw.below(3) {
                    0 => self.again(&value).unary(UnaryOp::Negate),
                    _ => self.again(&value).binary(self.draw.one_of([Sub, Sub, Add]), Expr::int(1)),
                };
                value.binary(bitwise, other)
            }
        }
    }

    fn rotation(&mut self, value: Expr, kind: IntKind) -> Expr {
        let (value, width) = (value.cast(kind), i64::from(self.target.width(kind)));
        let (count, rest) = if self.draw.chance(55) {
            let count = self.draw.between(1, width - 1);
            (Expr::int(count), Expr::int((width - count - i64::from(self.draw.chance(10))).max(1)))
        } else {
            let (count, mask) = (self.repeatable(1), Expr::int(width - 1));
            let rest = match self.draw.chance(50) {
                true => count.clone().unary(UnaryOp::Negate),
                false => Expr::int(width).binary(Sub, count.clone()),
            };
            (count.binary(BitAnd, mask.clone()), rest.binary(BitAnd, mask))
        };
        let (first, second) = self.draw.one_of([(Shl, Shr), (Shr, Shl)]);
        let joint = self.draw.one_of([BitOr, BitOr, BitXor, Add]);
        let rotated = self.again(&value).binary(first, count).binary(joint, value.binary(second, rest));
        if self.draw.chance(60) { rotated.cast(kind) } else { rotated }
    }

    pub(super) fn widening(&mut self, depth: u32) -> Expr {
        let left = self.repeatable(depth);
        let right = self.other_than(&left, depth);
        let kind = self.arithmetic_kind().min(IntKind::UnsignedLongLong);
        let ((least, greatest), width) = (limits(kind, self.target), self.target.width(kind));
        let wide = match width {
            ..32 => IntKind::Int,
            32 => IntKind::LongLong,
            _ => self.arithmetic_kind().max(IntKind::LongLong),
        };
        let wide = if self.target.is_signed(kind) == self.draw.chance(90) { wide } else { wide.to_unsigned() };
        let widened = left.clone().cast(kind).cast(wide);
        match self.draw.below(7) {
            0 => {
                let sum = widened.binary(Add, right.cast(kind));
                let sum = if self.draw.chance(50) { sum.binary(Add, Expr::int(1)) } else { sum };
                sum.binary(Shr, Expr::int(1))
            }
            1 => {
                let count = (width - self.draw.one_of([0, 0, 1])).min(self.target.width(wide) - 1);
                widened.binary(Mul, right.cast(kind)).binary(Shr, Expr::int(count.into()))
            }
            2 => {
                let exact = widened.binary(self.draw.one_of([Add, Sub, Mul]), right.cast(kind));
                let [least, greatest] = [least, greatest].map(|limit| literal(limit, self.target));
                let low = exact.clone().binary(Lt, least.clone()).select(least, exact.clone());
                exact.binary(Gt, greatest.clone()).select(greatest, low)
            }
            3 => {
                let (kind, op) = (kind.to_unsigned(), self.draw.one_of([Add, Sub]));
                let (left, right) = (left.cast(kind), right.cast(kind));
                let result = left.clone().binary(op, right).cast(kind);
                let has_wrapped = result.clone().binary(self.draw.one_of([Lt, Gt, Lt, Gt, Le, Ge]), left);
                if self.draw.chance(40) {
                    has_wrapped
                } else {
                    has_wrapped.select(Expr::int(-i64::from(op == Add)), result)
                }
            }
            4 => {
                let (first, second) =
                    self.draw.one_of([(Div, Mul), (Mul, Div), (Mul, Rem), (Div, Div), (Rem, Rem), (Div, Rem)]);
                let inner = left.binary(first, right.clone());
                self.perhaps_cast(inner, 25).binary(second, self.again(&right))
            }
            5 => {
                let quotient = self.again(&left).binary(Div, right.clone());
                left.binary(Sub, quotient.binary(Mul, self.again(&right)))
            }
            _ => {
                let size = self.draw.one_of([2, 3, 4, 8, 10, 16, 256]);
                let (op, multiple) = (self.draw.one_of([Add, Sub]), size * self.draw.one_of([1, 1, 2, 5]));
                left.binary(op, Expr::int(multiple - self.draw.one_of([0, 1]))).binary(Div, Expr::int(size))
            }
        }
    }

    /// An operation, and the condition under which it is defined.
    pub(super) fn guarded_operation(&mut self, depth: u32) -> (Expr, Expr) {
        let (left, right) = (self.inner_or_constant(depth), self.repeatable(depth));
        match self.draw.below(6) {
            0..=2 => {
                let condition = match self.draw.below(3) {
                    0 => right.clone().binary(Gt, Expr::int(0)),
                    _ => right.clone(),
                };
                (condition, left.binary(self.draw.one_of([Div, Rem]), right))
            }
            3 | 4 => {
                let width = Expr::int(self.target.width(IntKind::Int).into());
                let condition = match self.draw.chance(50) {
                    true => right.clone().binary(Ge, Expr::int(0)).binary(And, right.clone().binary(Lt, width)),
                    false => right.clone().cast(IntKind::UnsignedLongLong).binary(Lt, width),
                };
                (condition, left.binary(self.draw.one_of([Shl, Shr, Shr]), right))
            }
            _ => {
                let (step, greatest) = (self.draw.one_of([1, 2, 100, 0x4000]), limits(IntKind::Int, self.target).1);
                let (op, bound) =
                    if self.draw.chance(50) { (Add, greatest - step) } else { (Mul, greatest / (step + 1)) };
                let condition = right.clone().binary(Le, literal(bound, self.target));
                (condition, right.binary(op, literal(step + i128::from(op == Mul), self.target)))
            }
        }
    }

    pub(super) fn guarded_choice(&mut self, depth: u32) -> Expr {
        let (condition, operation) = self.guarded_operation(depth);
        if self.draw.chance(20) {
            condition.binary(And, operation)
        } else {
            condition.select(operation, self.inner_or_constant(1))
        }
    }
}
