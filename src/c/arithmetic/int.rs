//! Integer arithmetic of any width up to 128 bits.

use crate::c::Rule;
use crate::c::syntax::BinaryOp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntType {
    pub width: u8,
    pub signed: bool,
}

impl IntType {
    pub const BYTE: Self = Self::unsigned(8);
    pub const U128: Self = Self::unsigned(128);

    pub const fn unsigned(width: u8) -> Self {
        Self { width, signed: false }
    }

    /// Reduces a number modulo 2 to the power of the width.
    #[inline]
    pub fn wrap(self, bits: i128) -> i128 {
        let width = u32::from(self.width);
        match (width <= 64, self.signed) {
            (true, true) => ((bits as i64) << (64 - width) >> (64 - width)).into(),
            (true, false) => ((bits as u64) << (64 - width) >> (64 - width)).into(),
            (false, true) => bits << (128 - width) >> (128 - width),
            (false, false) => ((bits as u128) << (128 - width) >> (128 - width)) as i128,
        }
    }

    /// Whether every value of `other` is one of this type.
    pub fn includes(self, other: Self) -> bool {
        if self.signed == other.signed { self.width >= other.width } else { self.signed && self.width > other.width }
    }

    /// Both operands have this type, except the count of a shift.
    #[inline(always)]
    pub fn binary(self, op: BinaryOp, left: i128, right: i128, wrapv: bool) -> Result<i128, Rule> {
        let less = |a: i128, b: i128| if self.signed { a < b } else { (a as u128) < b as u128 };
        let (result, overflowed) = match op {
            BinaryOp::Add => left.overflowing_add(right),
            BinaryOp::Sub => left.overflowing_sub(right),
            BinaryOp::Mul if self.width <= 64 => (left.wrapping_mul(right), false),
            BinaryOp::Mul => left.overflowing_mul(right),
            BinaryOp::Div | BinaryOp::Rem => return self.divide(op, left, right),
            BinaryOp::Shl | BinaryOp::Shr => return self.shift(op, left, right, wrapv),
            BinaryOp::Lt => return Ok(less(left, right).into()),
            BinaryOp::Gt => return Ok(less(right, left).into()),
            BinaryOp::Le => return Ok((!less(right, left)).into()),
            BinaryOp::Ge => return Ok((!less(left, right)).into()),
            BinaryOp::Eq => return Ok((left == right).into()),
            BinaryOp::Ne => return Ok((left != right).into()),
            BinaryOp::BitAnd => return Ok(left & right),
            BinaryOp::BitXor => return Ok(left ^ right),
            BinaryOp::BitOr => return Ok(left | right),
            BinaryOp::And => return Ok((left != 0 && right != 0).into()),
            BinaryOp::Or => return Ok((left != 0 || right != 0).into()),
            BinaryOp::Comma => return Ok(right),
        };
        let wrapped = self.wrap(result);
        if self.signed && (overflowed || wrapped != result) && !wrapv { Err(Rule::Overflow) } else { Ok(wrapped) }
    }

    /// `-fwrapv` does not make the least value divisible by -1.
    fn divide(self, op: BinaryOp, left: i128, right: i128) -> Result<i128, Rule> {
        let quotient = match self.signed {
            _ if right == 0 => return Err(Rule::DivisionByZero),
            true => {
                left.checked_div(right).filter(|&quotient| self.wrap(quotient) == quotient).ok_or(Rule::Overflow)?
            }
            false => (left as u128 / right as u128) as i128,
        };
        Ok(if op == BinaryOp::Div { quotient } else { left.wrapping_sub(quotient.wrapping_mul(right)) })
    }

    fn shift(self, op: BinaryOp, left: i128, count: i128, wrapv: bool) -> Result<i128, Rule> {
        if !(0..self.width.into()).contains(&count) {
            return Err(Rule::ShiftCount);
        }
        match op {
            BinaryOp::Shr if self.signed => Ok(left >> count),
            BinaryOp::Shr => Ok((left as u128 >> count) as i128),
            _ if self.signed && !wrapv && left >> (i128::from(self.width) - 1 - count) != 0 => Err(Rule::ShiftOverflow),
            _ => Ok(self.wrap(left << count)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rust's own arithmetic is the reference, on every pair of operands.
    #[test]
    fn eight_bit_arithmetic_is_undefined_exactly_where_it_overflows() {
        let ty = IntType { width: 8, signed: true };
        type Checked = fn(i8, i8) -> Option<i8>;
        let operators: [(BinaryOp, Checked); 5] = [
            (BinaryOp::Add, i8::checked_add),
            (BinaryOp::Sub, i8::checked_sub),
            (BinaryOp::Mul, i8::checked_mul),
            (BinaryOp::Div, i8::checked_div),
            (BinaryOp::Rem, i8::checked_rem),
        ];
        for (op, checked) in operators {
            for (left, right) in
                (i8::MIN..=i8::MAX).flat_map(|left| (i8::MIN..=i8::MAX).map(move |right| (left, right)))
            {
                assert_eq!(ty.binary(op, left.into(), right.into(), false).ok(), checked(left, right).map(i128::from));
            }
        }
    }

    #[test]
    fn a_left_shift_may_not_reach_the_sign_unless_it_wraps() {
        let int = IntType { width: 32, signed: true };
        assert_eq!(int.binary(BinaryOp::Shl, 1, 30, false), Ok(1 << 30));
        assert_eq!(int.binary(BinaryOp::Shl, 1, 31, false), Err(Rule::ShiftOverflow));
        assert_eq!(int.binary(BinaryOp::Shl, 1, 31, true), Ok(i32::MIN.into()));
        assert_eq!(int.binary(BinaryOp::Shl, 0, 32, true), Err(Rule::ShiftCount));
    }
}
