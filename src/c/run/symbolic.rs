//! Operations on pointers, and on other values whose bits are not the same in every build.

use super::Machine;
use super::memory::{Storage, indeterminate};
use super::stop::{Run, require, unsupported};
use crate::c::Rule;
use crate::c::arithmetic::{IntType, Repr, holds};
use crate::c::syntax::BinaryOp;
use crate::c::value::{Origin, Source, Value};

/// The bits of a value that decides what the program does next. A branch on an address may still lead to one output,
/// as in a `memmove`, so that is unsupported and not undefined.
#[inline]
pub fn determinate(value: Value) -> Run<i128> {
    value.as_plain().map_or_else(|| refuse(value), Ok)
}

#[cold]
fn refuse<T>(value: Value) -> Run<T> {
    match value.origin.source() {
        Source::Indeterminate if value.bits >> 8 == 0 => Err(indeterminate(value.bits as u128, 0xff).into()),
        Source::Indeterminate => unsupported("a computation on a byte of which only some bits have a value"),
        Source::Unset => Err(Rule::Uninitialised.into()),
        Source::Nan => unsupported("a computation on the bits of a NaN"),
        Source::Sign => unsupported("a computation on a result of which at most the sign is specified"),
        _ => unsupported("a computation on an address"),
    }
}

/// The bits of a value that is part of the output.
pub fn observable(value: Value) -> Run<i128> {
    Err(match value.origin.source() {
        Source::Plain => return Ok(value.bits),
        Source::Address | Source::TruncatedAddress | Source::FromAddress => Rule::Address,
        Source::Nan => Rule::NanSign,
        Source::Sign => Rule::LibraryResult,
        Source::Indeterminate => indeterminate(value.bits as u128, !(value.bits as u128 >> 8) & 0xff),
        Source::Unset => Rule::Uninitialised,
    }
    .into())
}

/// The encoding of a floating operand, for which any NaN is as good as another.
#[inline]
pub fn float_bits(value: Value, format: crate::c::arithmetic::Format) -> Run<i128> {
    if value.origin == Origin::of(Source::Nan) && format.is_nan(value.bits) {
        Ok(value.bits)
    } else {
        determinate(value)
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn truth(&self, value: Value) -> Run<bool> {
        value.as_plain().map_or_else(|| self.symbolic_truth(value), |bits| Ok(bits != 0))
    }

    fn symbolic_truth(&self, value: Value) -> Run<bool> {
        match () {
            () if value.origin == Origin::of(Source::Sign) => Ok(true),
            () if value.origin.is_address() && self.object_around(value, 0).is_ok() => Ok(true),
            () => refuse(value),
        }
    }

    pub(super) fn convert_symbolic(&self, value: Value, from: Repr, to: Repr) -> Run<Value> {
        let (origin, pointer_width) = (value.origin, self.types.address_type().width);
        match (from, to) {
            (Repr::Float(format), _) => {
                let bits = self.program.arithmetic.convert(float_bits(value, format)?, from, to)?;
                Ok(if matches!(to, Repr::Float(_)) { value.with_bits(bits) } else { Value::plain(bits) })
            }
            (_, Repr::Bool) => self.truth(value).map(Value::from),
            (_, Repr::Int(_)) if origin.source() == Source::Indeterminate => Ok(value),
            (Repr::Int(from), Repr::Int(to)) => {
                let origin = match origin.source() {
                    _ if origin.is_part() => origin,
                    Source::Address if to.width == pointer_width => origin,
                    Source::Address | Source::TruncatedAddress => origin.with_source(Source::TruncatedAddress),
                    Source::Nan if to.width == from.width => origin,
                    Source::Sign if to.signed && to.width >= 32 => origin,
                    _ => origin.obscured(),
                };
                Ok(Value { bits: to.wrap(value.bits), origin })
            }
            _ => refuse(value),
        }
    }

    /// An integer operation of which an operand is not plain.
    pub(super) fn operate_symbolic(&self, op: BinaryOp, ty: IntType, left: Value, right: Value) -> Run<Value> {
        let commutes = matches!(
            op,
            BinaryOp::Add
                | BinaryOp::Mul
                | BinaryOp::BitAnd
                | BinaryOp::BitOr
                | BinaryOp::BitXor
                | BinaryOp::Eq
                | BinaryOp::Ne
        );
        if left.origin.is_plain() && commutes {
            return self.operate_symbolic(op, ty, right, left);
        }
        let sign = Origin::of(Source::Sign);
        if op.is_comparison()
            && (left.origin == sign && right == Value::ZERO || right.origin == sign && left == Value::ZERO)
        {
            return match op {
                BinaryOp::Eq | BinaryOp::Ne => Ok((op == BinaryOp::Ne).into()),
                _ if left.bits | right.bits == 0 => {
                    unsupported("a comparison of a result that is only specified not to be zero")
                }
                _ => Ok(Value::plain(ty.binary(op, left.bits, right.bits, false)?)),
            };
        }
        let is_address = |value: Value| value.origin.is_address() && ty.width == self.types.address_type().width;
        let result = match right.as_plain() {
            Some(number)
                if is_address(left) || left.origin == left.origin.whole().with_source(Source::TruncatedAddress) =>
            {
                self.address_with_number(op, ty, left, number)
            }
            None if is_address(left) && is_address(right) => self.address_with_address(op, ty, left, right),
            _ => None,
        };
        let is_worse = left.origin.is_plain() || right.origin.source() == Source::Indeterminate;
        result.map_or_else(|| refuse(if is_worse { right } else { left }), Ok)
    }

    /// The low bits of an address are known as far as its object is aligned.
    fn address_with_number(&self, op: BinaryOp, ty: IntType, address: Value, number: i128) -> Option<Value> {
        let is_whole = address.origin.is_address();
        let alignment = self.memory.live(address.origin.object())?.alignment;
        let alignment = i128::from(if is_whole { alignment } else { alignment.min(128) });
        let is_low = |mask: i128| (0..alignment).contains(&mask);
        let computed = || Some(address.with_bits(ty.binary(op, address.bits, number, true).ok()?));
        match op {
            BinaryOp::Add | BinaryOp::Sub if !ty.signed || is_whole && number.unsigned_abs() < 1 << 24 => computed(),
            BinaryOp::BitAnd if is_low(number) => Some(Value::plain(address.bits & number)),
            BinaryOp::BitAnd if is_low(ty.wrap(!number)) => computed(),
            BinaryOp::BitOr | BinaryOp::BitXor if is_low(number) => computed(),
            BinaryOp::Rem if !ty.signed && number.count_ones() == 1 && is_low(number - 1) => {
                Some(Value::plain(address.bits & (number - 1)))
            }
            BinaryOp::Eq | BinaryOp::Ne if number == 0 => self.truth(address).ok().map(|_| (op == BinaryOp::Ne).into()),
            BinaryOp::BitAnd | BinaryOp::BitXor | BinaryOp::Rem if is_whole && number > 0 => Some(Value::FROM_ADDRESS),
            BinaryOp::Shr if is_whole && (0..24).contains(&number) => Some(Value::FROM_ADDRESS),
            _ => None,
        }
    }

    fn address_with_address(&self, op: BinaryOp, ty: IntType, left: Value, right: Value) -> Option<Value> {
        let distance = IntType { signed: true, ..ty }.wrap(left.bits - right.bits);
        let is_same_object = left.origin.object() == right.origin.object();
        match op {
            BinaryOp::Sub if is_same_object => Some(Value::plain(ty.wrap(distance))),
            _ if is_same_object && op.is_comparison() && distance.abs() < 1 << 24 => {
                Some(holds(op, distance.cmp(&0)).into())
            }
            BinaryOp::Eq | BinaryOp::Ne => {
                let offset = |value: Value| value.with_bits(self.types.address_type().wrap(value.bits));
                self.compare_pointers(op, offset(left), offset(right)).ok()
            }
            _ if !is_same_object && (op == BinaryOp::Sub || op.is_comparison()) => Some(Value::FROM_ADDRESS),
            _ => None,
        }
    }

    pub(super) fn offset_pointer(&self, pointer: Value, index: Value, stride: i64) -> Run<Value> {
        let distance =
            determinate(index)?.checked_mul(stride.into()).filter(|distance| distance.unsigned_abs() < 1 << 64);
        if distance == Some(0) && pointer.origin.is_plain() {
            return Ok(pointer);
        }
        self.object_of(pointer)?;
        let offset = distance.map(|distance| pointer.bits + distance).filter(|&offset| offset >= 0);
        let moved = pointer.with_bits(offset.ok_or(Rule::Bounds)?);
        self.object_around(moved, 0).map(|_| moved)
    }

    pub(super) fn subtract_pointers(&self, left: Value, right: Value, stride: u64) -> Run<Value> {
        let is_null = |pointer: Value| pointer == Value::ZERO;
        if is_null(left) || is_null(right) {
            return unsupported("a subtraction of a null pointer");
        }
        self.object_of(left).and(self.object_of(right))?;
        require(left.origin.object() == right.origin.object(), Rule::UnrelatedPointers)?;
        let (distance, stride) = (left.bits - right.bits, i128::from(stride));
        require(distance % stride == 0, Rule::UnrelatedPointers).map(|()| Value::plain(distance / stride))
    }

    pub(super) fn compare_pointers(&self, op: BinaryOp, left: Value, right: Value) -> Run<Value> {
        let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        let by_offset = || Ok(holds(op, { left.bits }.cmp(&{ right.bits })).into());
        match (left.as_plain(), right.as_plain()) {
            (Some(_), Some(_)) => return by_offset(),
            (Some(0), None) | (None, Some(0)) if is_equality => {
                return self
                    .object_of(if left.origin.is_plain() { right } else { left })
                    .map(|_| (op == BinaryOp::Ne).into());
            }
            (None, None) => {}
            _ => return unsupported("a comparison of an address with a number"),
        }
        let (a, b) = (self.object_of(left)?, self.object_of(right)?);
        if left.origin.object() == right.origin.object() {
            return by_offset();
        }
        if a.storage == Storage::Literal && b.storage == Storage::Literal {
            let (x, y) = (a.contents().get(left.bits as usize..), b.contents().get(right.bits as usize..));
            if x.zip(y).is_some_and(|(x, y)| x.iter().zip(y).take(1 << 10).all(|(x, y)| x == y)) {
                return Ok(Value::FROM_ADDRESS);
            }
        }
        require(is_equality, Rule::UnrelatedPointers)?;
        if a.storage == Storage::Unknown || b.storage == Storage::Unknown {
            return unsupported("an object that the program does not define");
        }
        // One object may start just where the other ends.
        let is_outside = |pointer: Value, size: u64, other: Value| {
            pointer.bits > size.into() || { pointer.bits } == size.into() && { other.bits } == 0
        };
        let may_touch = a.storage != Storage::Function
            && b.storage != Storage::Function
            && (is_outside(left, a.size, right) || is_outside(right, b.size, left));
        Ok(if may_touch { Value::FROM_ADDRESS } else { (op == BinaryOp::Ne).into() })
    }
}
