//! Sets up static storage, and calls the function that a run starts from.

use std::collections::BTreeMap;
use std::convert::Infallible;

use super::Machine;
use super::control::require_stack;
use super::library::Stream;
use super::memory::Storage;
use super::stop::{Reason, Run, unsupported};
use super::symbolic::observable;
use crate::c::arithmetic::{IntType, Repr};
use crate::c::ir::{Access, Definition, Function, SymbolId};
use crate::c::types::TypeId;
use crate::c::value::{ObjectId, Value};
use crate::c::{Exit, Returned};

impl<'p> Machine<'p> {
    /// The object of each symbol gets the slot of the symbol's number.
    pub(super) fn start(&mut self) -> Run<()> {
        require_stack()?;
        for symbol in &self.program.symbols {
            let (ty, alignment) = (symbol.ty, symbol.alignment);
            match (&symbol.definition, Stream::named(symbol.name)) {
                (&Definition::Object { size, .. }, _) => {
                    let is_literal = symbol.name.is_empty() && self.types.qualifiers(ty).constant;
                    let id = self.allocate_declared(
                        if is_literal { Storage::Literal } else { Storage::Ordinary },
                        ty,
                        size,
                        alignment,
                    )?;
                    self.memory[id].fill(0..size as usize, 0);
                }
                (Definition::String(bytes), _) => {
                    let id = self.allocate_declared(Storage::Literal, ty, bytes.len() as u64, alignment)?;
                    self.memory[id].write_bytes(0, bytes);
                }
                (Definition::Missing, Some(stream)) if self.types.pointee(ty).is_some() => {
                    let access = Access::new(self.types, ty, None);
                    let id = self.allocate(Storage::Ordinary, access.size, alignment)?;
                    self.memory.store(id, 0, &access, stream.pointer())?;
                }
                _ => {
                    let storage = if self.types.signature(ty).is_some() { Storage::Function } else { Storage::Unknown };
                    self.allocate(storage, 0, 1)?;
                }
            }
        }
        self.program.startup.iter().try_for_each(|initializer| self.evaluate_apart(initializer).map(drop))
    }

    fn function_named(&self, name: &str) -> Run<(SymbolId, &'p Function, TypeId)> {
        let program = self.program;
        match program.globals.get(name).map(|&symbol| (symbol, &program.symbols[symbol as usize].definition)) {
            Some((symbol, Definition::Function(function))) => Ok((
                symbol,
                function,
                self.types.signature(function.ty).map_or(TypeId::VOID, |signature| signature.result),
            )),
            _ => unsupported(format!("the program has no function `{name}`")),
        }
    }

    pub(super) fn run_main(&mut self) -> Run<Infallible> {
        let (symbol, main, result) = self.function_named("main")?;
        match main.parameters[..] {
            _ if self.types.kind(result) != self.types.kind(TypeId::INT) => {
                return unsupported("`main` does not return `int`");
            }
            [] => {}
            [(_, TypeId::INT), (_, list)] if self.types.pointee(list).is_some() => {
                let access = Access::new(self.types, list, None);
                let name = self.allocate(Storage::Unknown, 0, 1)?;
                let list = self.allocate(Storage::Ordinary, 2 * access.size, access.size)?;
                self.memory[list].fill(0..2 * access.size as usize, 0);
                self.memory.store(list, 0, &access, Value::pointer(name, 0))?;
                self.operands.extend([Value::plain(1), Value::pointer(list, 0)]);
            }
            _ => return unsupported("`main` has parameters other than `argc` and `argv`"),
        }
        let status = self.enter(symbol, main, 0, &[])?;
        let status = observable(status).map_err(|stop| stop.at(self.last_return))?;
        Err(Reason::Exit(Exit::Status(status as u8)).into())
    }

    /// Gives the result, if it is a number.
    pub(super) fn call_named(&mut self, name: &str, arguments: &[i128]) -> Run<Option<i128>> {
        let (symbol, function, result) = self.function_named(name)?;
        if arguments.len() != function.parameters.len()
            || !function.parameters.iter().all(|&(_, ty)| self.types.is_arithmetic(ty))
        {
            return unsupported(format!("`{name}` does not take {} numbers", arguments.len()));
        }
        for (&argument, &(_, ty)) in arguments.iter().zip(&function.parameters) {
            let widest = Repr::Int(IntType { width: 128, signed: true });
            self.operands.push(self.convert(Value::plain(argument), widest, self.types.repr(ty))?);
        }
        let value = self.enter(symbol, function, 0, &[])?;
        self.types
            .is_arithmetic(result)
            .then(|| observable(value))
            .transpose()
            .map_err(|stop| stop.at(self.last_return))
    }

    pub(super) fn run_function(&mut self, name: &str, arguments: &[i128]) -> Run<Returned> {
        let value = self.call_named(name, arguments)?;
        let steps = self.steps;
        let mut globals = BTreeMap::new();
        for (&name, &symbol) in &self.program.globals {
            if let Definition::Object { .. } = self.program.symbols[symbol as usize].definition {
                globals.insert(name.to_owned(), self.scalars(symbol)?);
            }
        }
        Ok(Returned { value, globals, stdout: std::mem::take(&mut self.stdout), steps })
    }

    fn scalars(&mut self, symbol: SymbolId) -> Run<Vec<Option<i128>>> {
        let (ty, mut scalars) = (self.program.symbols[symbol as usize].ty, Vec::new());
        self.memory.charge(self.types.complexity(ty).parts.saturating_mul(size_of::<Option<i128>>() as u64))?;
        self.types.each_scalar(ty, 0, &mut |ty, offset, bits| {
            let loaded = self.memory[ObjectId(symbol)].load(offset as usize, &Access::new(self.types, ty, bits));
            scalars.push(loaded.ok().and_then(Value::as_plain));
        });
        Ok(scalars)
    }
}
