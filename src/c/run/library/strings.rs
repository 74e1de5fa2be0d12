//! The `mem` and `str` functions.

use super::Argument;
use crate::c::Rule;
use crate::c::arithmetic::{IntType, Repr};
use crate::c::builtins::Bytes;
use crate::c::ir::Access;
use crate::c::run::Machine;
use crate::c::run::order::Mode;
use crate::c::run::stop::{Run, require};
use crate::c::run::symbolic::determinate;
use crate::c::types::TypeId;
use crate::c::value::{Origin, Source, Value};

const BYTE: Access = Access { ty: TypeId::CHAR, repr: Repr::Int(IntType::BYTE), size: 1, bits: None };

impl Machine<'_> {
    pub(super) fn byte(&mut self, pointer: Value, index: u64) -> Run<Value> {
        self.spend(2)?;
        self.touch_bytes(pointer.plus(index), 1, Mode::Read)?;
        self.read(pointer.plus(index), &BYTE)
    }

    /// Reads up to `limit` bytes, and stops after `end`, which it leaves out.
    fn bytes_until(&mut self, pointer: Value, end: u8, limit: u64) -> Run<Vec<u8>> {
        self.object_around(pointer, 0)?;
        let mut bytes = Vec::new();
        for index in 0..limit {
            match determinate(self.byte(pointer, index)?)? as u8 {
                byte if byte == end => break,
                byte => bytes.push(byte),
            }
        }
        Ok(bytes)
    }

    pub(super) fn string(&mut self, pointer: Value, limit: u64) -> Run<Vec<u8>> {
        self.bytes_until(pointer, 0, limit)
    }

    pub(super) fn put_bytes(&mut self, to: Value, bytes: &[u8]) -> Run<()> {
        self.touch_bytes(to, bytes.len() as u64, Mode::Write)?;
        self.memory[to.origin.object()].write_bytes(to.bits as usize, bytes);
        Ok(())
    }

    fn set_bytes(&mut self, to: Value, byte: u8, size: u64) -> Run<()> {
        self.touch_bytes(to, size, Mode::Write)?;
        self.memory[to.origin.object()].fill(to.bits as usize..to.bits as usize + size as usize, byte);
        Ok(())
    }

    fn copy_bytes(&mut self, to: Value, from: Value, size: u64, may_overlap: bool) -> Run<()> {
        self.touch_bytes(from, size, Mode::Read)?;
        self.touch_bytes(to, size, Mode::Write)?;
        let overlaps = to.origin.object() == from.origin.object() && to.bits.abs_diff(from.bits) < size.into();
        require(may_overlap || !overlaps, Rule::Overlap)?;
        self.memory.copy(to, from, size)?;
        self.written(to.origin.object())
    }

    /// Copies at most `limit` characters, then writes zeros as `zeros` says for that length. Returns where they start.
    fn copy_string(&mut self, to: Value, from: Value, limit: u64, zeros: impl Fn(u64) -> u64) -> Run<Value> {
        let length = self.string(from, limit)?.len() as u64;
        let (read, written) = (i128::from(limit.min(length + 1)), i128::from(length + zeros(length)));
        let overlaps =
            to.origin.object() == from.origin.object() && to.bits < from.bits + read && from.bits < to.bits + written;
        self.copy_bytes(to, from, length, true)?;
        require(!overlaps, Rule::Overlap)?;
        self.set_bytes(to.plus(length), 0, zeros(length)).map(|()| to.plus(length))
    }

    fn compare(&mut self, left: Value, right: Value, limit: u64, are_strings: bool) -> Run<Value> {
        let whole = if are_strings { 0 } else { limit };
        self.object_around(left, whole).and(self.object_around(right, whole))?;
        for index in 0..limit {
            let (a, b) = (self.byte(left, index)?, self.byte(right, index)?);
            // The same byte of two addresses in one object is the same, if their offsets are.
            if a == b && a.origin.source() == Source::Address && !are_strings {
                continue;
            }
            match (determinate(a)?, determinate(b)?) {
                (0, 0) if are_strings => break,
                (a, b) if a != b => return Ok(Value { bits: (a - b).signum(), origin: Origin::of(Source::Sign) }),
                _ => {}
            }
        }
        Ok(Value::ZERO)
    }

    pub(super) fn bytes(&mut self, function: Bytes, arguments: &[Argument]) -> Run<Value> {
        let (first, second) = (arguments[0].0, arguments.get(1).map_or(Value::ZERO, |second| second.0));
        let last = arguments[arguments.len() - 1];
        let limit = if arguments.len() == 3 { self.size(last)? } else { u64::MAX };
        let found = |index: Option<usize>| index.map_or(Value::ZERO, |index| first.plus(index as u64));
        Ok(match function {
            Bytes::Memcpy | Bytes::Memmove => {
                self.copy_bytes(first, second, limit, function == Bytes::Memmove).map(|()| first)?
            }
            Bytes::Mempcpy => self.copy_bytes(first, second, limit, false).map(|()| first.plus(limit))?,
            Bytes::Memset => self.set_bytes(first, determinate(second)? as u8, limit).map(|()| first)?,
            Bytes::Bzero => self.set_bytes(first, 0, self.size(last)?).map(|()| first)?,
            Bytes::Memcmp => self.compare(first, second, limit, false)?,
            Bytes::Strcmp | Bytes::Strncmp => self.compare(first, second, limit, true)?,
            Bytes::Memchr => {
                let length = self.bytes_until(first, determinate(second)? as u8, limit)?.len();
                found(((length as u64) < limit).then_some(length))
            }
            Bytes::Strlen => Value::plain(self.string(first, limit)?.len() as i128),
            Bytes::Strnlen => Value::plain(self.string(first, self.size(last)?)?.len() as i128),
            Bytes::Strcpy => self.copy_string(first, second, limit, |_| 1).map(|_| first)?,
            Bytes::Stpcpy => self.copy_string(first, second, limit, |_| 1)?,
            Bytes::Strncpy => self.copy_string(first, second, limit, |length| limit - length).map(|_| first)?,
            Bytes::Strcat | Bytes::Strncat => {
                let end = first.plus(self.string(first, u64::MAX)?.len() as u64);
                self.copy_string(end, second, limit, |_| 1).map(|_| first)?
            }
            Bytes::Strchr | Bytes::Strrchr => {
                let (mut text, wanted) = (self.string(first, limit)?, determinate(second)? as u8);
                text.push(0);
                found(if function == Bytes::Strchr {
                    memchr::memchr(wanted, &text)
                } else {
                    memchr::memrchr(wanted, &text)
                })
            }
            Bytes::Strstr => found(memchr::memmem::find(&self.string(first, limit)?, &self.string(second, limit)?)),
            Bytes::Strspn | Bytes::Strcspn | Bytes::Strpbrk => {
                let (text, mut is_in_set) = (self.string(first, limit)?, [false; 256]);
                self.string(second, limit)?.into_iter().for_each(|byte| is_in_set[usize::from(byte)] = true);
                let end = text.iter().position(|&byte| is_in_set[usize::from(byte)] != (function == Bytes::Strspn));
                if function == Bytes::Strpbrk { found(end) } else { Value::plain(end.unwrap_or(text.len()) as i128) }
            }
        })
    }
}
