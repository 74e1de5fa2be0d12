//! Accesses to bytes: through `char` pointers, and by the functions of `string.h` that compilers know.

use super::builtins::builtin;
use super::expressions::COMPARISONS;
use super::places::Access;
use super::{Builder, Shape};
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{Expr, ExprKind, IntKind, Stmt, Type, UnaryOp};
use crate::generate::native::features::Features;

fn size_of(shape: &Shape) -> Expr {
    ExprKind::SizeOfType(shape.to_type().into()).into()
}

impl Builder<'_> {
    /// An integer type whose every pattern of bits is a value.
    fn plain_element(&mut self) -> Shape {
        Some(self.known_element())
            .filter(|element| *element != Shape::Int(IntKind::Bool))
            .unwrap_or(Shape::Int(IntKind::UnsignedChar))
    }

    /// From 0 to `most`.
    fn length(&mut self, most: u32) -> Expr {
        let count = self.draw.between(1, most.into());
        if self.draw.chance(45) { self.bounded(0, count).expr } else { self.perhaps_late(count.into()) }
    }

    pub(super) fn library_call(&mut self) -> Option<Stmt> {
        self.uses(Features::GNU)?;
        if self.draw.chance(15) {
            return Some(self.string_call());
        }
        if self.draw.chance(20) && !self.records.is_empty() {
            let shape = Shape::Record(self.record());
            let (target, size) = (self.address(&shape, 1), size_of(&shape));
            let call = match self.draw.chance(50) {
                true => builtin("memset", [target, Expr::int(0), size]),
                false => builtin("memmove", [target, self.address(&shape, 1), size]),
            };
            return Some(call.into());
        }
        let element = self.plain_element();
        let count = if self.draw.chance(35) { 1 } else { 1 + self.draw.below(self.policy.array_length) };
        let (target, size) = (self.address(&element, count), self.bytes_in(&element));
        let is_partial = self.draw.chance(40) && self.uses(Features::LITTLE_ENDIAN).is_some();
        let length = if is_partial || size == 1 {
            self.length(count * size)
        } else {
            self.length(count).binary(Mul, size_of(&element))
        };
        Some(Stmt::from(match self.draw.below(5) {
            0 => builtin("memset", [target, Expr::int(0), length]),
            1 => builtin("memset", [target, self.inner_or_constant(1), length]),
            way => {
                let other = if is_partial && self.draw.chance(40) { self.plain_element() } else { element };
                let source = self.address(&other, (count * size).div_ceil(self.bytes_in(&other)));
                builtin(if way == 2 { "memmove" } else { "memcpy" }, [target, source, length])
            }
        }))
    }

    /// Room for two of the strings that are put in it. Its last byte stays zero unless something else writes there.
    fn string_buffer(&mut self, access: Access) -> Expr {
        let shape = Shape::Int(IntKind::SignedChar).array(12);
        let known =
            self.known_place(if access == Access::Read { access } else { Access::Address }, &|other| *other == shape);
        let buffer = known.filter(|_| self.draw.chance(80)).map(|place| place.expr).unwrap_or_else(|| {
            let text = Some(self.string().into());
            let id = if self.draw.chance(self.policy.globals) {
                self.new_global(shape, text, Default::default())
            } else {
                self.new_local(shape, text)
            };
            self.place_in(id, Access::Address, &|_| true).expr
        });
        let buffer = buffer.cast(Type::from(IntKind::Char).pointer());
        if self.draw.chance(30) { buffer.binary(Add, self.index(3)) } else { buffer }
    }

    fn string(&mut self) -> Expr {
        let text: String = (0..self.draw.below(5)).map(|_| self.draw.one_of(['a', 'a', 'b', 'c', 'd', '\0'])).collect();
        Expr::string(&text)
    }

    fn string_source(&mut self) -> Expr {
        match self.draw.below(4) {
            0 => self.string_buffer(Access::Read),
            1 => self.condition(0).select(self.string(), self.string()),
            _ => self.string(),
        }
    }

    fn string_call(&mut self) -> Stmt {
        let (target, source) = (self.string_buffer(Access::Write), self.string_source());
        Stmt::from(match self.draw.below(4) {
            0 => builtin("strcat", [target, source]),
            1 => builtin("strncpy", [target, source, self.length(8)]),
            _ => builtin("strcpy", [target, source]),
        })
    }

    pub(super) fn library_value(&mut self) -> Option<Expr> {
        self.uses(Features::GNU)?;
        let compared = match self.draw.below(5) {
            0 | 1 => return Some(builtin("strlen", [self.string_buffer(Access::Read)]).cast(IntKind::Int)),
            2 => builtin("strcmp", [self.string_buffer(Access::Read), self.string_source()]),
            3 => builtin("strncmp", [self.string_buffer(Access::Read), self.string_source(), self.length(6)]),
            _ => {
                self.uses(Features::LITTLE_ENDIAN)?;
                let (element, count) = (self.plain_element(), self.draw.between(1, 4) as u32);
                let length = self.length(count * self.bytes_in(&element));
                builtin("memcmp", [self.address(&element, count), self.address(&element, count), length])
            }
        };
        Some(compared.binary(self.draw.one_of(COMPARISONS), Expr::int(0)).cast(IntKind::Int))
    }

    /// The bytes of one or two integers, and how many they are.
    fn bytes(&mut self) -> Option<(Expr, u32)> {
        self.uses(Features::LITTLE_ENDIAN)?;
        let (element, count) = (self.plain_element(), self.draw.one_of([1, 1, 2]));
        let count = if self.bytes_in(&element) == 1 { 4 } else { count };
        let pointer = self.address(&element, count).cast(Type::from(IntKind::UnsignedChar).pointer());
        Some((pointer, count * self.bytes_in(&element)))
    }

    /// One byte, or several that together are part of an integer in either order.
    pub(super) fn byte_store(&mut self) -> Option<Stmt> {
        let (pointer, size) = self.bytes()?;
        if self.draw.chance(60) {
            return Some(pointer.at_index(self.index(size)).assign(self.expression()).into());
        }
        let value = self.scalar(Access::Read).0;
        let store = |(index, shift)| pointer.clone().at_index(index).assign(value.clone().binary(Shr, shift)).into();
        Some(self.byte_positions(size).into_iter().map(store).collect::<Vec<Stmt>>().into())
    }

    pub(super) fn assembled_bytes(&mut self) -> Option<Expr> {
        let (pointer, size) = self.bytes()?;
        let pointer =
            if self.draw.chance(10) { pointer.cast(Type::from(IntKind::SignedChar).pointer()) } else { pointer };
        if self.draw.chance(30) {
            return Some(pointer.unary(UnaryOp::Deref));
        }
        let (kind, joint) = (
            self.draw.one_of([IntKind::UnsignedInt, IntKind::UnsignedLongLong]),
            self.draw.one_of([BitOr, BitOr, Add, BitXor]),
        );
        let byte = |(index, shift)| pointer.clone().at_index(index).cast(kind).binary(Shl, shift);
        self.byte_positions(size).into_iter().map(byte).reduce(|sum, byte| sum.binary(joint, byte))
    }

    /// Subscripts with their shifts, in little-endian or big-endian order, and now and then with one out of place.
    fn byte_positions(&mut self, size: u32) -> Vec<(Expr, Expr)> {
        let (count, is_reversed) = (i64::from(size.min(self.draw.one_of([2, 4]))), self.draw.chance(50));
        let position = |index| {
            let from = if self.draw.chance(8) { self.draw.between(0, count - 1) } else { index };
            (Expr::int(from), Expr::int(8 * if is_reversed { count - 1 - index } else { index }))
        };
        (0..count).map(position).collect()
    }
}
