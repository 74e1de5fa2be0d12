//! What C's operators and conversions do to numbers. The checker folds constants by it, as the interpreter runs.

mod float;
mod int;

use std::cmp::Ordering;

pub use float::{Format, Rounded};
pub use int::IntType;

use super::Rule;
use super::syntax::BinaryOp;
use super::value::{Origin, Source, Value};

/// How the values of a type are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repr {
    /// Pointers too.
    Int(IntType),
    Bool,
    Float(Format),
    /// Structures, unions, vectors and `void`.
    Aggregate,
}

/// Why an operation has no one result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Undefined(Rule),
    /// Compilers may round it in different ways.
    Rounding,
}

/// The choices of the target and the dialect that bear on arithmetic.
#[derive(Clone, Copy, Debug)]
pub struct Arithmetic {
    pub wrapv: bool,
    pub excess_precision: bool,
    /// Any product may be fused with a later sum, also in another statement.
    pub fuses_anywhere: bool,
}

impl Arithmetic {
    /// `may_fuse` says that the result is an operand of a sum.
    pub fn float(self, op: BinaryOp, format: Format, may_fuse: bool, left: i128, right: i128) -> Result<Value, Fault> {
        if op.is_comparison() {
            return Ok(format.compare(left, right).map_or(op == BinaryOp::Ne, |order| holds(op, order)).into());
        }
        let result = format.binary(op, left, right);
        if !result.is_exact && op == BinaryOp::Mul && (may_fuse || self.fuses_anywhere) {
            return Err(Fault::Rounding);
        }
        self.computed(format, result)
    }

    /// The value of a floating operation's result.
    pub fn computed(self, format: Format, result: Rounded) -> Result<Value, Fault> {
        let bits = self.rounded(format, result)?;
        Ok(Value { bits, origin: if format.is_nan(bits) { Origin::of(Source::Nan) } else { Origin::PLAIN } })
    }

    pub fn rounded(self, format: Format, result: Rounded) -> Result<i128, Fault> {
        let may_keep_more = self.excess_precision && matches!(format, Format::Single | Format::Double);
        if may_keep_more && !result.is_exact { Err(Fault::Rounding) } else { Ok(result.bits) }
    }

    pub fn convert(self, bits: i128, from: Repr, to: Repr) -> Result<i128, Fault> {
        match (from, to) {
            (_, Repr::Aggregate) => Ok(bits),
            (Repr::Float(from), Repr::Bool) => Ok((from.compare(bits, 0) != Some(Ordering::Equal)).into()),
            (Repr::Float(from), Repr::Int(to)) => from.to_int(bits, to).ok_or(Fault::Undefined(Rule::FloatToInteger)),
            (Repr::Float(from), Repr::Float(to)) => self.rounded(to, from.convert(bits, to)),
            (_, Repr::Bool) => Ok((bits != 0).into()),
            (_, Repr::Int(to)) => Ok(to.wrap(bits)),
            (_, Repr::Float(to)) => self.rounded(to, to.encode_int(bits, from != Repr::Int(IntType::U128))),
        }
    }
}

/// Whether a comparison is true of operands in this order.
pub fn holds(op: BinaryOp, order: Ordering) -> bool {
    match op {
        BinaryOp::Lt => order.is_lt(),
        BinaryOp::Gt => order.is_gt(),
        BinaryOp::Le => order.is_le(),
        BinaryOp::Ge => order.is_ge(),
        BinaryOp::Eq => order.is_eq(),
        _ => order.is_ne(),
    }
}
