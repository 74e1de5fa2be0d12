//! Floating arithmetic in software, so that it is the same on every host and says when it rounds.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Category, Float, FloatConvert, Round, Status, StatusAnd};

use super::IntType;
use crate::c::syntax::BinaryOp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Single,
    Double,
    /// The 80 bits of the x87.
    Extended,
    Quad,
}

#[derive(Clone, Copy, Debug)]
pub struct Rounded {
    pub bits: i128,
    pub is_exact: bool,
}

impl<F: Float> From<StatusAnd<F>> for Rounded {
    fn from(result: StatusAnd<F>) -> Self {
        Self { bits: result.value.to_bits() as i128, is_exact: !result.status.contains(Status::INEXACT) }
    }
}

/// Evaluates `$body` with `$F` as the type of the format.
macro_rules! in_format {
    ($format:expr, $F:ident => $body:expr) => {
        in_format!($format, $F, $body, Single Single, Double Double, Extended X87DoubleExtended, Quad Quad)
    };
    ($format:expr, $F:ident, $body:expr, $($name:ident $type:ident),*) => {
        match $format {
            $(Format::$name => {
                type $F = $type;
                $body
            })*
        }
    };
}

fn decode<F: Float>(bits: i128) -> F {
    F::from_bits(bits as u128)
}

impl Format {
    pub fn width(self) -> u8 {
        in_format!(self, F => F::BITS as u8)
    }

    pub fn sign_bit(self) -> i128 {
        1 << (self.width() - 1)
    }

    /// Reads a decimal or hexadecimal constant without its suffix.
    pub fn parse(self, text: &str) -> Option<Rounded> {
        in_format!(self, F => F::from_str_r(text, Round::NearestTiesToEven).ok().map(Rounded::from))
    }

    pub fn infinity(self) -> i128 {
        in_format!(self, F => F::INFINITY.to_bits() as i128)
    }

    pub fn nan(self) -> i128 {
        in_format!(self, F => F::NAN.to_bits() as i128)
    }

    pub fn is_nan(self, bits: i128) -> bool {
        in_format!(self, F => decode::<F>(bits).is_nan())
    }

    pub fn is_infinite(self, bits: i128) -> bool {
        in_format!(self, F => decode::<F>(bits).category() == Category::Infinity)
    }

    pub fn is_normal(self, bits: i128) -> bool {
        in_format!(self, F => decode::<F>(bits).is_normal())
    }

    pub fn compare(self, left: i128, right: i128) -> Option<Ordering> {
        in_format!(self, F => decode::<F>(left).partial_cmp(&decode(right)))
    }

    /// `Rem` is `fmod`.
    pub fn binary(self, op: BinaryOp, left: i128, right: i128) -> Rounded {
        in_format!(self, F => {
            let (left, right) = (decode::<F>(left), decode::<F>(right));
            match op {
                BinaryOp::Add => left + right,
                BinaryOp::Sub => left - right,
                BinaryOp::Mul => left * right,
                BinaryOp::Div => left / right,
                _ => left.c_fmod(right),
            }
            .into()
        })
    }

    pub fn multiply_add(self, left: i128, right: i128, addend: i128) -> Rounded {
        in_format!(self, F => decode::<F>(left).mul_add(decode(right), decode(addend)).into())
    }

    /// Multiplies by a power of two.
    pub fn scale(self, bits: i128, exponent: i32) -> Rounded {
        in_format!(self, F => {
            let scaled = decode::<F>(bits).scalbn(exponent);
            let is_exact = scaled.scalbn(exponent.saturating_neg()) == decode(bits);
            Rounded { bits: scaled.to_bits() as i128, is_exact }
        })
    }

    pub fn round_to_integral(self, bits: i128, direction: Round) -> Rounded {
        Rounded { is_exact: true, ..in_format!(self, F => decode::<F>(bits).round_to_integral(direction).into()) }
    }

    pub fn convert(self, bits: i128, to: Self) -> Rounded {
        in_format!(self, F => in_format!(to, T => FloatConvert::<T>::convert(decode::<F>(bits), &mut false).into()))
    }

    /// The host's number, if it is the same.
    pub fn to_f64(self, bits: i128) -> Option<f64> {
        let double = self.convert(bits, Self::Double);
        double.is_exact.then(|| f64::from_bits(double.bits as u64))
    }

    pub fn encode_int(self, bits: i128, signed: bool) -> Rounded {
        in_format!(self, F => if signed { F::from_i128(bits) } else { F::from_u128(bits as u128) }.into())
    }

    /// Truncates. Returns None if the result is out of range.
    pub fn to_int(self, bits: i128, to: IntType) -> Option<i128> {
        let result = in_format!(self, F => {
            let whole = decode::<F>(bits).round_to_integral(Round::TowardZero).value;
            match to.signed {
                _ if whole.is_zero() => return Some(0),
                true => whole.to_i128(to.width.into()),
                false => whole.to_u128(to.width.into()).map(|bits| bits as i128),
            }
        });
        (!result.status.contains(Status::INVALID_OP)).then_some(result.value)
    }
}
