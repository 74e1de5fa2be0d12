//! Gives constants and string literals their types and values.

use super::conversions::Operand;
use super::places::Lowered;
use super::{Checked, Checker};
use crate::c::ir::{Definition, Root};
use crate::c::syntax::{Encoding, FloatKind, IntKind, IntLiteral, Qualifiers, Radix, Text};
use crate::c::types::{Kind, Length, TypeId};

/// Converting a constant takes time that grows with the square of its length.
const MAX_FLOAT_DIGITS: usize = 200;
/// A range in an initialiser can repeat a string.
const MAX_STRING_UNITS: usize = 1 << 24;

impl Checker<'_> {
    /// C11 6.4.4.1
    pub(super) fn int_literal(&mut self, literal: IntLiteral) -> Checked<Operand> {
        let value = i128::from(literal.value);
        let ranks = [IntKind::Int, IntKind::Long, IntKind::LongLong].into_iter().skip(literal.longs.min(2).into());
        let mut kinds = ranks.flat_map(|signed| {
            let may_be_unsigned =
                literal.unsigned || literal.radix != Radix::Decimal || self.dialect.c90 && signed != IntKind::Int;
            [(!literal.unsigned).then_some(signed), may_be_unsigned.then_some(signed.to_unsigned())]
        });
        match kinds.find_map(|kind| kind.filter(|&kind| self.types.target.int(kind).wrap(value) == value)) {
            Some(kind) => Ok(Operand::new(self.constant(value), TypeId::int(kind))),
            None => {
                // GCC makes it an `__int128`, and Clang makes it unsigned.
                let node = self.unsupported_node("a decimal constant that is too large for `long long`");
                Ok(Operand::new(node, TypeId::int(IntKind::UnsignedLongLong)))
            }
        }
    }

    pub(super) fn float_literal(&mut self, text: &str) -> Checked<Operand> {
        let (digits, kind) = match (text.strip_suffix(['f', 'F']), text.strip_suffix(['l', 'L'])) {
            (Some(digits), _) => (digits, FloatKind::Float),
            (_, Some(digits)) => (digits, FloatKind::LongDouble),
            _ => (text, FloatKind::Double),
        };
        let is_hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
        let exponent = digits.split_once(if is_hexadecimal { ['p', 'P'] } else { ['e', 'E'] });
        let is_well_formed = digits.len() <= MAX_FLOAT_DIGITS
            && digits.starts_with(|first: char| first.is_ascii_digit() || first == '.')
            && exponent.map_or(!is_hexadecimal && digits.contains('.'), |(_, power)| power.parse::<i16>().is_ok());
        let format = self.types.target.format(kind);
        let Some(parsed) = is_well_formed.then(|| format.parse(digits)).flatten() else {
            return self.unsupported(format!("the number `{text:.40}`"));
        };
        let node = match self.arithmetic.rounded(format, parsed) {
            Ok(bits) => self.constant(bits),
            Err(_) => self.unsupported_node("a constant that may have excess precision"),
        };
        Ok(Operand::new(node, TypeId::float(kind)))
    }

    pub(super) fn unit_kind(&self, text: &Text) -> IntKind {
        match text.encoding {
            Encoding::Bytes => IntKind::Char,
            Encoding::Utf16 => IntKind::UnsignedShort,
            Encoding::Utf32 => IntKind::UnsignedInt,
            Encoding::Wide => self.types.target.wchar,
        }
    }

    pub(super) fn char_literal(&mut self, text: &Text) -> Checked<Operand> {
        let kind = self.unit_kind(text);
        let value = match (&text.units[..], kind) {
            ([], _) => return self.invalid("an empty character constant"),
            (&[unit], _) => self.types.target.int(kind).wrap(unit.into()),
            (units, IntKind::Char) => units.iter().fold(0i32, |value, &unit| value << 8 | unit as i32).into(),
            _ => return self.unsupported("a wide constant of several characters"),
        };
        Ok(Operand::new(self.constant(value), if kind == IntKind::Char { TypeId::INT } else { TypeId::int(kind) }))
    }

    /// With the closing zero.
    pub(super) fn string_bytes(&mut self, text: &Text) -> Checked<Vec<u8>> {
        self.string_units += text.units.len();
        if self.string_units > MAX_STRING_UNITS {
            return self.unsupported("so much text in strings");
        }
        let size = self.types.target.width(self.unit_kind(text)) as usize / 8;
        Ok(text.units.iter().chain(&[0]).flat_map(|unit| unit.to_le_bytes().into_iter().take(size)).collect())
    }

    pub(super) fn string(&mut self, text: &Text, is_const: bool) -> Checked<Lowered> {
        let qualifiers = Qualifiers { constant: is_const, ..Qualifiers::default() };
        let element = self.types.qualified(TypeId::int(self.unit_kind(text)), qualifiers);
        let ty = self.types.of(Kind::Array(element, Length::Fixed(text.units.len() as u64 + 1)));
        let symbol = self.add_symbol("", ty, None)?;
        self.symbols[symbol as usize].definition = Definition::String(self.string_bytes(text)?.into());
        Ok(self.lvalue(Root::Symbol(symbol), None, ty))
    }
}
