//! The builtins on integers, and the functions of `math.h` whose results IEEE 754 fixes.

use std::cmp::Ordering;

use super::Argument;
use crate::c::Rule;
use crate::c::arithmetic::{Format, IntType, Repr, Rounded};
use crate::c::builtins::{Integer, Math};
use crate::c::ir::{Access, Place, Root};
use crate::c::run::Machine;
use crate::c::run::access::Located;
use crate::c::run::stop::{Run, require, unsupported};
use crate::c::run::symbolic::{determinate, float_bits};
use crate::c::syntax::BinaryOp;
use crate::c::types::TypeId;
use crate::c::value::{Origin, Source, Value};

/// A result that is only specified not to be zero.
const NOT_ZERO: Value = Value { bits: 0, origin: Origin::of(Source::Sign) };

/// A whole number as its sign and its magnitude, which holds every value of every integer type.
fn sign_and_magnitude(bits: i128, ty: IntType) -> (bool, u128) {
    if ty.signed { (bits < 0, bits.unsigned_abs()) } else { (false, bits as u128) }
}

/// None if the magnitude needs more than 128 bits.
fn exactly(op: BinaryOp, left: (bool, u128), right: (bool, u128)) -> Option<(bool, u128)> {
    let right_is_negative = right.0 != (op == BinaryOp::Sub);
    let (is_negative, magnitude) = match op {
        BinaryOp::Mul => (left.0 != right.0, left.1.checked_mul(right.1)?),
        _ if left.0 == right_is_negative => (left.0, left.1.checked_add(right.1)?),
        _ => (if left.1 >= right.1 { left.0 } else { right_is_negative }, left.1.abs_diff(right.1)),
    };
    Some((is_negative && magnitude > 0, magnitude))
}

impl Machine<'_> {
    fn int_type(&self, ty: TypeId) -> IntType {
        if let Repr::Int(ty) = self.types.repr(ty) { ty } else { IntType::BYTE }
    }

    pub(super) fn integer(&mut self, function: Integer, arguments: &[Argument]) -> Run<Value> {
        let (first, ty) = (arguments[0].0, self.int_type(arguments[0].1));
        if function == Integer::First {
            return Ok(first);
        }
        let signed = IntType { signed: true, ..ty }.wrap(determinate(first)?);
        let bits = IntType::unsigned(ty.width).wrap(signed) as u128;
        let unused = 128 - u32::from(ty.width);
        Ok(Value::plain(match function {
            Integer::Abs => IntType { signed: true, ..ty }.binary(BinaryOp::Mul, signed, signed.signum(), false)?,
            Integer::Clz | Integer::Ctz if bits == 0 => return Err(Rule::Argument.into()),
            Integer::Clz => (bits.leading_zeros() - unused).into(),
            Integer::Ctz => bits.trailing_zeros().into(),
            Integer::Clrsb => (signed.max(!signed).leading_zeros() - unused - 1).into(),
            Integer::Ffs if bits == 0 => 0,
            Integer::Ffs => (bits.trailing_zeros() + 1).into(),
            Integer::Popcount => bits.count_ones().into(),
            Integer::Parity => (bits.count_ones() % 2).into(),
            Integer::Bswap => (bits.swap_bytes() >> unused) as i128,
            Integer::Overflow(op) => self.overflow(op, arguments)?.into(),
            Integer::First | Integer::ArrayLength => {
                require(first.bits >= 0, Rule::ArrayLength)?;
                if !(1..1 << 24).contains(&{ first.bits }) {
                    return unsupported("an array of no elements, or of very many");
                }
                first.bits
            }
        }))
    }

    fn overflow(&mut self, op: BinaryOp, arguments: &[Argument]) -> Run<bool> {
        let (left, right) = (determinate(arguments[0].0)?, determinate(arguments[1].0)?);
        let pointee = self.types.pointee(arguments[2].1);
        let ty = self.int_type(pointee.unwrap_or(arguments[2].1));
        let wrapped = ty.wrap(IntType::U128.binary(op, left, right, true)?);
        let operand = |bits, index: usize| sign_and_magnitude(bits, self.int_type(arguments[index].1));
        let overflows = exactly(op, operand(left, 0), operand(right, 1)) != Some(sign_and_magnitude(wrapped, ty));
        if let Some(pointee) = pointee {
            let place = Place::new(Root::Pointer(pointee), None, Access::new(self.types, pointee, None));
            self.store(&place, Located::at(arguments[2].0), Value::plain(wrapped))?;
        }
        Ok(overflows)
    }

    pub(super) fn math(&mut self, function: Math, arguments: &[Argument]) -> Run<Value> {
        let (first, last) = (arguments[0].0, arguments[arguments.len() - 1].0);
        let Repr::Float(format) = self.types.repr(arguments[0].1) else { return Err(Rule::Argument.into()) };
        let (x, sign) = (float_bits(first, format)?, format.sign_bit());
        let y = || float_bits(arguments[1].0, format);
        let result = match function {
            Math::Negate => return Ok(first.with_bits(x ^ sign)),
            Math::Copysign if first.origin.is_plain() && last.origin == Origin::of(Source::Nan) => {
                return Ok(Value { bits: x, origin: last.origin.obscured() });
            }
            Math::Fabs | Math::Copysign if !first.origin.is_plain() || !last.origin.is_plain() => {
                // The result is specified in part, and no origin says that.
                return unsupported("`fabs` or `copysign` of a NaN that arithmetic made");
            }
            Math::Fabs => return Ok(Value::plain(x & !sign)),
            Math::Copysign => return Ok(Value::plain(x & !sign | y()? & sign)),
            Math::IsNan => return Ok(format.is_nan(x).into()),
            Math::IsInf if format.is_infinite(x) && x & sign != 0 => return Ok(NOT_ZERO),
            Math::IsInf => return Ok(format.is_infinite(x).into()),
            Math::IsFinite => return Ok((!format.is_nan(x) && !format.is_infinite(x)).into()),
            Math::IsNormal => return Ok(format.is_normal(x).into()),
            Math::Signbit if !first.origin.is_plain() => return Ok(Value { bits: 0, origin: first.origin.obscured() }),
            Math::Signbit => return Ok(if x & sign == 0 { Value::ZERO } else { NOT_ZERO }),
            Math::IsUnordered => return Ok(format.compare(x, y()?).is_none().into()),
            Math::IsLessGreater => return Ok(format.compare(x, y()?).is_some_and(Ordering::is_ne).into()),
            Math::Sqrt => square_root(format, x)?,
            Math::Fmod => {
                self.spend(1000)?;
                format.binary(BinaryOp::Rem, x, y()?)
            }
            Math::Fma => format.multiply_add(x, y()?, float_bits(last, format)?),
            Math::Ldexp => format.scale(x, determinate(last)? as i32),
            Math::Integral(direction) => format.round_to_integral(x, direction),
            Math::Fmin | Math::Fmax => {
                let takes_first = match format.compare(x, y()?) {
                    Some(Ordering::Equal) if x != y()? => {
                        return unsupported("`fmin` or `fmax` of zeros of both signs");
                    }
                    Some(order) => order.is_lt() == (function == Math::Fmin),
                    None => !format.is_nan(x),
                };
                Rounded { bits: if takes_first { x } else { y()? }, is_exact: true }
            }
        };
        Ok(self.program.arithmetic.computed(format, result)?)
    }
}

/// The root of a `float` that is rounded through `double` is still correctly rounded.
fn square_root(format: Format, bits: i128) -> Run<Rounded> {
    let (Format::Single | Format::Double, Some(number)) = (format, format.to_f64(bits)) else {
        return unsupported("the square root of a `long double`");
    };
    let root = Format::Double.convert(number.sqrt().to_bits().into(), format).bits;
    let square = format.binary(BinaryOp::Mul, root, root);
    Ok(Rounded { bits: root, is_exact: square.is_exact && square.bits == bits })
}
