//! What the functions of the C library and the compiler's builtins do. This file has exit, the heap and `va_list`.
//! The checker and `control` have made sure of the number and the types of the arguments.

mod format;
mod numbers;
mod output;
mod strings;

pub use output::Stream;

use super::Machine;
use super::memory::Storage;
use super::order::Mode;
use super::stop::{Reason, Run, require, unsupported};
use super::symbolic::{determinate, observable};
use crate::c::builtins::{Builtin, Heap, Process, Variadic};
use crate::c::ir::{Access, Call};
use crate::c::syntax::IntKind;
use crate::c::types::TypeId;
use crate::c::value::{ObjectId, Value};
use crate::c::{Exit, Rule};

pub type Argument = (Value, TypeId);

/// What glibc's `malloc` and the compilers' `alloca` give on all three targets.
const ALLOCATED_ALIGNMENT: u64 = 16;

impl Machine<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Argument], call: &Call) -> Run<Value> {
        self.spend(8)?;
        match builtin {
            Builtin::Process(function) => self.end_process(function, arguments),
            Builtin::Heap(function) => self.heap(function, arguments),
            Builtin::Bytes(function) => self.bytes(function, arguments),
            Builtin::Print(function) => self.print(function, arguments, call.is_result_used),
            Builtin::Integer(function) => self.integer(function, arguments),
            Builtin::Math(function) => self.math(function, arguments),
            Builtin::Variadic(function) => self.variadic(function, arguments, call.result),
            Builtin::Vector(function) => self.vector_builtin(function, arguments, call.result),
        }
    }

    /// An argument of type `size_t`.
    fn size(&self, argument: Argument) -> Run<u64> {
        Ok(self.types.address_type().wrap(determinate(argument.0)?) as u64)
    }

    fn end_process(&mut self, function: Process, arguments: &[Argument]) -> Run<Value> {
        let exit = match function {
            Process::Abort => Exit::Abort,
            Process::Exit => Exit::Status(observable(arguments[0].0)? as u8),
            Process::Unreachable => return Err(Rule::Unreachable.into()),
        };
        self.order.abandon_groups(0);
        Err(Reason::Exit(exit).into())
    }

    fn malloc(&mut self, size: u64) -> Run<Value> {
        if size == 0 {
            return unsupported("an allocation of no bytes may or may not give a null pointer");
        }
        Ok(Value::pointer(self.allocate(Storage::Heap, size, ALLOCATED_ALIGNMENT)?, 0))
    }

    /// Checks that a pointer may be freed.
    fn allocation(&mut self, pointer: Value) -> Run<ObjectId> {
        let object = self.object_of(pointer)?;
        require(object.storage == Storage::Heap && { pointer.bits } == 0, Rule::InvalidFree)?;
        self.note_bits(pointer.origin.object(), 0..object.size * 8, Mode::Write).map(|()| pointer.origin.object())
    }

    fn heap(&mut self, function: Heap, arguments: &[Argument]) -> Run<Value> {
        let first = arguments[0].0;
        match function {
            Heap::Malloc => self.malloc(self.size(arguments[0])?),
            Heap::Calloc => {
                let size = self.size(arguments[0])?.saturating_mul(self.size(arguments[1])?);
                let pointer = self.malloc(size)?;
                self.memory[pointer.origin.object()].fill(0..size as usize, 0);
                Ok(pointer)
            }
            Heap::Realloc => {
                let size = self.size(arguments[1])?;
                let new = self.malloc(size)?;
                if first != Value::ZERO {
                    let old = self.allocation(first)?;
                    self.memory.copy(new, first, size.min(self.memory[old].size))?;
                    self.free(old);
                }
                Ok(new)
            }
            Heap::Free if first == Value::ZERO => Ok(first),
            Heap::Free => self.allocation(first).map(|id| self.free(id)).map(|()| Value::ZERO),
            Heap::Alloca => {
                let id = self.allocate(Storage::Ordinary, self.size(arguments[0])?, ALLOCATED_ALIGNMENT)?;
                self.allocas.push(id);
                Ok(Value::pointer(id, 0))
            }
            Heap::Strdup => {
                let size = self.string(first, u64::MAX)?.len() as u64 + 1;
                let copy = self.malloc(size)?;
                self.memory.copy(copy, first, size).map(|()| copy)
            }
        }
    }

    /// A `va_list` holds a pointer to the object that stands for the arguments, whose offset is the next one's index.
    fn cursor_access(&self) -> Access {
        Access::new(self.types, TypeId::int(IntKind::UnsignedLong), None)
    }

    fn cursor(&mut self, list: Value) -> Run<Value> {
        self.touch_bytes(list, self.cursor_access().size, Mode::Read)?;
        self.read(list, &self.cursor_access())
    }

    fn set_cursor(&mut self, list: Value, cursor: Option<Value>) -> Run<Value> {
        let access = self.cursor_access();
        self.touch_bytes(list, access.size, Mode::Write)?;
        let (id, offset) = (list.origin.object(), list.bits as u64);
        match cursor {
            Some(cursor) => self.memory.store(id, offset as usize, &access, cursor)?,
            None => self.memory[id].forget(offset * 8..(offset + access.size) * 8, false),
        }
        Ok(Value::ZERO)
    }

    fn arguments_from(&self, cursor: Value) -> Run<&[Argument]> {
        self.object_of(cursor)?;
        let arguments =
            self.variable_arguments.get(&cursor.origin.object()).and_then(|all| all.get(cursor.bits as usize..));
        Ok(arguments.ok_or(Rule::Argument)?)
    }

    fn variadic(&mut self, function: Variadic, arguments: &[Argument], result: TypeId) -> Run<Value> {
        let list = arguments[0].0;
        match function {
            Variadic::Start => {
                let Some(id) = self.frame.arguments else {
                    return unsupported("`va_start` without variable arguments");
                };
                self.set_cursor(list, Some(Value::pointer(id, 0)))
            }
            Variadic::Copy => self.cursor(arguments[1].0).and_then(|cursor| self.set_cursor(list, Some(cursor))),
            Variadic::End => self.set_cursor(list, None),
            Variadic::Next => {
                let cursor = self.cursor(list)?;
                let &(value, ty) = self.arguments_from(cursor)?.first().ok_or(Rule::Argument)?;
                require(self.passes_as(value, ty, result), Rule::Argument)?;
                self.set_cursor(list, Some(cursor.plus(1))).map(|_| value)
            }
        }
    }
}
