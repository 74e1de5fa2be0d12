//! Writes numbers as C constants.

use crate::c::Target;
use crate::c::syntax::{BinaryOp, Expr, ExprKind, IntKind, IntLiteral, Radix, UnaryOp};

/// The least and the greatest value. Those of an `unsigned __int128` are cut to fit.
pub fn limits(kind: IntKind, target: &Target) -> (i128, i128) {
    let greatest =
        i128::MAX >> (128 - target.width(kind) - u32::from(!target.is_signed(kind) && kind != IntKind::UnsignedInt128));
    (if target.is_signed(kind) { !greatest } else { 0 }, greatest)
}

/// A constant of the first type that holds it among `int`, `long long` and `unsigned long long`.
pub fn literal(value: i128, target: &Target) -> Expr {
    let kinds = [IntKind::Int, IntKind::LongLong, IntKind::UnsignedLongLong];
    let kind = kinds.into_iter().find(|&kind| target.convert(value, kind) == value);
    typed_literal(value, kind.unwrap_or(IntKind::Int128), target)
}

/// The value converted to `kind`, as a constant that has the promoted type.
pub fn typed_literal(value: i128, kind: IntKind, target: &Target) -> Expr {
    let (value, kind) = (target.convert(value, kind), target.promoted(kind));
    if kind >= IntKind::Int128 {
        return wide_literal(value, target).cast(kind);
    }
    if value < 0 && value == limits(kind, target).0 {
        return typed_literal(value + 1, kind, target).binary(BinaryOp::Sub, Expr::int(1));
    }
    let longs = match kind.to_unsigned() {
        IntKind::UnsignedInt => 0,
        IntKind::UnsignedLong => 1,
        _ => 2,
    };
    let (magnitude, unsigned) = (value.unsigned_abs() as u64, !target.is_signed(kind));
    let radix = if unsigned && magnitude > 0xffff { Radix::Hexadecimal } else { Radix::Decimal };
    let magnitude = Expr::from(IntLiteral { value: magnitude, radix, unsigned, longs });
    if value < 0 { magnitude.unary(UnaryOp::Negate) } else { magnitude }
}

/// C has no constants of 128 bits.
fn wide_literal(value: i128, target: &Target) -> Expr {
    if i64::try_from(value).is_ok() || u64::try_from(value).is_ok() {
        return literal(value, target);
    }
    let half = |bits| typed_literal(bits, IntKind::UnsignedLongLong, target);
    let high = half(value >> 64).cast(IntKind::UnsignedInt128).binary(BinaryOp::Shl, Expr::int(64));
    high.binary(BinaryOp::BitOr, half(value))
}

/// `expr + addend`, as a person would write it.
pub fn plus(expr: Expr, addend: i64) -> Expr {
    match addend {
        0 => expr,
        1.. => expr.binary(BinaryOp::Add, Expr::int(addend)),
        _ => expr.binary(BinaryOp::Sub, Expr::int(-addend)),
    }
}

/// The value of a constant, with or without a minus sign.
pub fn value_of(expr: &Expr) -> Option<i128> {
    match &expr.kind {
        ExprKind::Int(literal) => Some(literal.value.into()),
        ExprKind::Unary(UnaryOp::Negate, operand) => value_of(operand).map(|value| -value),
        _ => None,
    }
}
