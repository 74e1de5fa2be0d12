//! `_BitInt`, whose narrow types are not promoted. In a few bits, every constant and every input is next to a limit.

use super::expressions::COMPARISONS;
use super::places::Access;
use super::shapes::BitInt;
use super::{Builder, Shape};
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{BinaryOp, Expr, ExprKind, IntKind, Stmt, UnaryOp};
use crate::generate::native::features::Features;
use crate::generate::native::literals::literal;

/// C allows 2, but there Clang 14's sanitizer reports products that do not overflow, and so would call a test undefined.
const NARROWEST_SIGNED: u32 = 3;

impl BitInt {
    /// An `unsigned long long` that depends on every bit of the value.
    pub fn folded(self, value: Expr) -> Expr {
        let low = value.clone().cast(IntKind::UnsignedLongLong);
        if self.width <= 64 {
            return low;
        }
        low.binary(Add, value.binary(Shr, Expr::int(64)).cast(IntKind::UnsignedLongLong))
    }
}

impl Builder<'_> {
    /// One that the test has, or a new one.
    fn bit_int(&mut self) -> Option<BitInt> {
        self.uses(Features::BIT_INT)?;
        if self.bit_ints.is_empty() || self.bit_ints.len() < 3 && self.draw.chance(20) {
            let width = self.draw.one_of([1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 15, 17, 24, 31, 33, 40, 63, 65, 96, 127]);
            // Only a target with `__int128` has the functions that divide the widest.
            let is_wide = width > 64 && self.target.has_int128();
            self.features.set(Features::INT128, is_wide || self.features.contains(Features::INT128));
            let width = if is_wide { width } else { width.min(63) };
            self.bit_ints.push(BitInt { width, signed: width >= NARROWEST_SIGNED && self.draw.chance(50) });
        }
        let int = *self.draw.pick(&self.bit_ints)?;
        Some(BitInt { signed: int.width >= NARROWEST_SIGNED && int.signed != self.draw.chance(15), ..int })
    }

    pub(super) fn bit_precise_constant(&mut self, int: BitInt) -> Expr {
        let top = 1i128 << (int.width.min(64) - 1);
        let value = match self.draw.below(4) {
            0 => self.draw.one_of([top, top - 1, -1, -2]),
            _ => self.number(IntKind::LongLong),
        };
        literal(value, self.target).cast(int)
    }

    fn bit_precise_value(&mut self, int: BitInt, depth: u32) -> Expr {
        let Some(less) = depth.checked_sub(1) else {
            return match self.draw.chance(70) {
                true => self.nested(|builder| builder.scalar(Access::Read).0).cast(int),
                false => self.place_of(&Shape::BitInt(int), Access::Read),
            };
        };
        let other = self.bit_int().filter(|_| self.draw.chance(20)).unwrap_or(int);
        let left = self.bit_precise_value(other, less);
        let value = match self.draw.below(12) {
            0 => left.unary(self.draw.one_of([UnaryOp::Negate, UnaryOp::Complement])),
            1 | 2 => {
                let right = self.bit_precise_operand(other, Add, 0);
                let condition = left.clone().binary(self.draw.one_of(COMPARISONS), right.clone());
                let kept = if less == 0 || self.draw.chance(50) { self.bit_precise_value(other, less) } else { left };
                condition
                    .select(kept, if self.draw.chance(50) { right } else { self.bit_precise_operand(other, Add, less) })
            }
            3 => {
                return left
                    .binary(self.draw.one_of(COMPARISONS), self.bit_precise_operand(other, Add, less))
                    .cast(int);
            }
            _ => {
                let op = self.operator();
                left.binary(op, self.bit_precise_operand(other, op, less))
            }
        };
        if other == int { value } else { value.cast(int) }
    }

    fn bit_precise_operand(&mut self, int: BitInt, op: BinaryOp, depth: u32) -> Expr {
        match (op, self.draw.chance(self.policy.constant_operands + 10)) {
            (Shl | Shr, true) => Expr::int(self.draw.below(int.width).into()),
            (Shl | Shr, false) => {
                let count = self.scalar(Access::Read).0;
                self.confined(count, int.width)
            }
            (_, true) => self.bit_precise_constant(int),
            (_, false) => self.bit_precise_value(int, depth),
        }
    }

    /// An ordinary integer that is computed from such values.
    pub(super) fn of_bit_precise(&mut self, depth: u32) -> Option<Expr> {
        let int = self.bit_int().filter(|_| self.nesting == 0)?;
        let value = self.bit_precise_value(int, depth.max(2));
        Some(match self.draw.chance(30) {
            true => {
                value.binary(self.draw.one_of(COMPARISONS), self.bit_precise_operand(int, Add, 1)).cast(IntKind::Int)
            }
            false if int.width > 64 => int.folded(value).cast(IntKind::UnsignedLongLong),
            false => value.cast(if int.width > 31 { IntKind::LongLong } else { self.arithmetic_kind() }),
        })
    }

    pub(super) fn bit_precise_assignment(&mut self) -> Option<Stmt> {
        let int = self.bit_int()?;
        let op = self.draw.chance(if self.frame.loop_depth > 0 { 80 } else { 20 }).then(|| self.operator());
        let value = self.bit_precise_operand(int, op.unwrap_or(Add), self.policy.expression_depth);
        let place = self.place_of(&Shape::BitInt(int), if op.is_some() { Access::Update } else { Access::Write });
        Some(Expr::from(ExprKind::Assign(op, place.into(), value.into())).into())
    }
}
