//! The constants and types that mutations draw.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::survey::Class;
use crate::c::syntax::*;
use crate::random::Rng;

/// A small number, or one at the edge of some type's range.
pub fn constant(rng: &mut Rng) -> Expr {
    if rng.random_bool(0.4) {
        return Expr::int(rng.random_range(-2..=4));
    }
    let bits = *[3, 4, 5, 6, 7, 8, 15, 16, 30, 31, 32, 61, 62, 63, 64].choose(rng).unwrap_or(&8);
    let value = (1u128 << bits).wrapping_add_signed(rng.random_range(-1..=1)) as u64;
    let unsigned = value > i64::MAX as u64 || rng.random_bool(0.2);
    let literal = Expr::from(IntLiteral { value, unsigned, ..IntLiteral::default() });
    match rng.random_range(0..12) {
        0..3 => literal.unary(UnaryOp::Negate),
        3 => literal.cast(IntKind::Int128).binary(BinaryOp::Shl, Expr::int(63)),
        _ => literal,
    }
}

pub fn floating_constant(rng: &mut Rng) -> Expr {
    match *["0.0", "1.0", "0.5f", "2.0L", "1e308", "0x1p-1074", "0x1p63", "inf", "nan"].choose(rng).unwrap_or(&"") {
        "inf" => Expr::call("__builtin_inf", []),
        "nan" => Expr::call("__builtin_nan", [Expr::string("")]),
        number if rng.random_bool(0.3) => Expr::from(ExprKind::Float(number.into())).unary(UnaryOp::Negate),
        number => ExprKind::Float(number.into()).into(),
    }
}

/// An address that an optimiser knows nothing of, so that no store to it is dead.
pub fn outside_memory(name: &Name) -> Expr {
    let memory = Declaration::new(name.clone(), TypeKind::Array(Box::new(IntKind::Char.into()), None));
    ExprKind::Statements(vec![memory.with_storage(Storage::Extern).into(), Expr::name(name.clone()).into()]).into()
}

pub fn integer_type(rng: &mut Rng) -> Type {
    IntKind::ALL[rng.random_range(0..IntKind::ALL.len())].into()
}

/// One that a vector can be made of.
pub fn element_type(class: Class, rng: &mut Rng) -> Type {
    match class {
        Class::Floating if rng.random_bool(0.1) => Type::named("_Float16"),
        Class::Floating => standard_floating_type(rng),
        _ => IntKind::ALL[rng.random_range(1..IntKind::ALL.len())].into(),
    }
}

fn standard_floating_type(rng: &mut Rng) -> Type {
    [FloatKind::Float, FloatKind::Double, FloatKind::LongDouble][rng.random_range(0..3)].into()
}

pub fn floating_type(rng: &mut Rng) -> Type {
    match rng.random_range(0..16) {
        0..2 => TypeKind::Complex(standard_floating_type(rng).into()).into(),
        2 => TypeKind::Complex(Box::new(
            [IntKind::Char, IntKind::Int, IntKind::UnsignedLong][rng.random_range(0..3)].into(),
        ))
        .into(),
        3 => Type::named("__float128"),
        // Clang lacks it, and it may not meet another floating type.
        4 if rng.random_bool(0.2) => Type::named("_Decimal64"),
        _ => element_type(Class::Floating, rng),
    }
}

pub fn arithmetic_type(rng: &mut Rng) -> Type {
    if rng.random_bool(0.65) { integer_type(rng) } else { floating_type(rng) }
}

/// A number of lanes, or of bytes to align to.
pub fn power_of_two(rng: &mut Rng) -> Expr {
    Expr::int(1 << rng.random_range(0..=6))
}

/// Mostly as wide as some register.
pub fn vector_of(element: Type, rng: &mut Rng) -> Type {
    let size = Expr::from(ExprKind::SizeOfType(element.clone().into()));
    let bytes = match rng.random_range(0..8) {
        0..3 => size.binary(BinaryOp::Mul, Expr::int(1 << rng.random_range(0..=3))),
        _ => Expr::int([16, 32, 64, 64, 128][rng.random_range(0..5)]),
    };
    TypeKind::Vector(element.into(), bytes.into()).into()
}
