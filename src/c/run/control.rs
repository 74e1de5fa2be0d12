//! Runs instructions: jumps, scopes, calls and returns.

use std::ops::Range;

use super::memory::Storage;
use super::order::Stamps;
use super::stop::{Reason, Run, require, unsupported};
use super::symbolic::determinate;
use super::{Frame, Machine, Slot};
use crate::c::Rule;
use crate::c::arithmetic::Repr;
use crate::c::builtins::Builtin;
use crate::c::ir::{
    Access, Action, Call, Callee, Definition, Function, Instruction, LabelId, LocalId, Node, ScopeId, SymbolId,
};
use crate::c::types::{Kind, TypeId};
use crate::c::value::{Source, Value};

/// Enough stack for the deepest expression that the checker lets through.
const STACK_PER_CALL: usize = 1 << 20;

enum Flow {
    Next,
    Jump(LabelId),
    Done(Value),
}

pub fn require_stack() -> Run<()> {
    if stacker::remaining_stack().is_some_and(|left| left < STACK_PER_CALL) {
        Err(Reason::NeedsStack.into())
    } else {
        Ok(())
    }
}

impl<'p> Machine<'p> {
    /// Runs the body of the present function, or a statement expression in it.
    pub(super) fn execute(&mut self, range: Range<u32>) -> Run<Value> {
        let function = self.frame.function;
        let (temporaries, pending) = (self.temporaries.len(), self.order.pending.len());
        let (operands, groups) = (self.operands.len(), self.order.open_groups());
        let mut next = range.start;
        loop {
            let instruction = &function.code[next as usize];
            let flow = match self.step(instruction, range.start > 0) {
                Ok(flow) => flow,
                Err(stop) => {
                    let flow = match stop.reason {
                        Reason::Jump(label) => Flow::Jump(label),
                        Reason::Return(value) if range.start == 0 => Flow::Done(value),
                        _ => return Err(stop.at(instruction.site)),
                    };
                    self.operands.truncate(operands);
                    self.order.abandon_groups(groups);
                    flow
                }
            };
            self.order.pending.truncate(pending);
            next = match flow {
                Flow::Next => next + 1,
                Flow::Jump(label) => {
                    let target = function.labels[label as usize];
                    if target.scope != instruction.scope {
                        self.leave(instruction.scope, Some(target.scope));
                    }
                    if !range.contains(&target.instruction) {
                        return Err(Reason::Jump(label).into());
                    }
                    target.instruction
                }
                // The value may be a temporary, so these live on in the enclosing expression.
                Flow::Done(value) => return Ok(value),
            };
            while self.temporaries.len() > temporaries
                && let Some(temporary) = self.temporaries.pop()
            {
                self.memory.free(temporary);
            }
        }
    }

    #[inline(always)]
    fn step(&mut self, instruction: &Instruction, is_nested: bool) -> Run<Flow> {
        self.spend(instruction.cost.into())?;
        if let Some(is_reached) = self.reached.get_mut(instruction.site as usize) {
            *is_reached = true;
        }
        Ok(match &instruction.action {
            Action::Evaluate(node) => self.evaluate_apart(node).map(|_| Flow::Next)?,
            Action::Declare(local, size) => self.declare(*local, size.as_ref()).map(|()| Flow::Next)?,
            Action::Jump(label) => Flow::Jump(*label),
            Action::JumpUnless(condition, _) if self.test(condition)? => Flow::Next,
            Action::JumpUnless(_, label) => Flow::Jump(*label),
            Action::Switch(selector, table) => {
                let value = determinate(self.evaluate_apart(selector)?)?;
                let case = table.cases.get(table.cases.partition_point(|case| case.1 < value));
                Flow::Jump(case.filter(|case| case.0 <= value).map_or(table.default, |case| case.2))
            }
            Action::Return(value) => {
                let value = value.as_ref().map_or(Ok(Value::UNSET), |value| self.evaluate_apart(value))?;
                self.leave(instruction.scope, None);
                self.last_return = instruction.site;
                if is_nested {
                    return Err(Reason::Return(value).into());
                }
                Flow::Done(value)
            }
            Action::Yield(value, scope) => {
                let value = self.evaluate_apart(value)?;
                self.leave(instruction.scope, Some(*scope));
                Flow::Done(value)
            }
        })
    }

    /// Ends the lifetimes in `scope` and in those around it, up to one that holds `target`.
    fn leave(&mut self, mut scope: ScopeId, target: Option<ScopeId>) {
        let function = self.frame.function;
        while !target.is_some_and(|target| function.encloses(scope, target)) {
            let locals = &function.scopes[scope as usize].locals;
            self.steps += 1 + locals.len() as u64 / 4;
            locals.iter().for_each(|&local| self.end_local(local));
            if scope == 0 {
                break;
            }
            scope = function.scopes[scope as usize].parent;
        }
    }

    #[inline]
    fn end_local(&mut self, local: LocalId) {
        let slot = &mut self.slots[self.frame.base + local as usize];
        let old = std::mem::replace(slot, Slot { value: Value::UNSET, stamps: Stamps::default() }).value;
        if old.origin.is_address() && !self.frame.function.locals[local as usize].is_register {
            self.free(old.origin.object());
        }
    }

    fn declare(&mut self, local: LocalId, size: Option<&Node>) -> Run<()> {
        let old = self.slots[self.frame.base + local as usize].value;
        if let Some(size) = size {
            let size = determinate(self.evaluate_apart(size)?)? as u64;
            self.end_local(local);
            self.allocate_local(local, Some(size))?;
        } else if self.frame.function.locals[local as usize].is_register {
            self.end_local(local);
        } else if old.origin.is_address() {
            let object = &mut self.memory[old.origin.object()];
            self.steps += object.size / super::access::BYTES_PER_STEP;
            object.forget(0..object.size * 8, false);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn call(&mut self, node: &Node, call: &Call) -> Run<Value> {
        let pending = self.order.pending.len();
        let start = self.push_operands(&call.arguments, node.is_tracked.then_some((node.site, false)))?;
        self.order.pending.truncate(pending);
        let mut types = &call.argument_types[..];
        let (symbol, through) = match call.callee {
            Callee::Builtin(builtin) => return self.call_builtin(builtin, start, types, call),
            Callee::Symbol(symbol, through) => (symbol, through),
            Callee::Pointer(through) => {
                let pointer = self.operands.pop().unwrap_or_default();
                types = &types[..types.len() - 1];
                if self.object_of(pointer)?.storage != Storage::Function || { pointer.bits } != 0 {
                    return unsupported("a call of what is no function");
                }
                (pointer.origin.object().0, through)
            }
        };
        let callee = &self.program.symbols[symbol as usize];
        match &callee.definition {
            Definition::Function(function) => {
                self.check_call(function, through, start, types)?;
                let result = self.enter(symbol, function, start, types)?;
                require(!call.is_result_used || result.origin != Value::UNSET.origin, Rule::MissingReturn)
                    .map(|()| result)
            }
            Definition::Library(builtin, true_type) => {
                self.check_library_call(*true_type, types, call)?;
                self.call_builtin(*builtin, start, types, call)
            }
            _ => unsupported(format!("the function `{}` is not modelled", callee.name)),
        }
    }

    #[inline(never)]
    fn call_builtin(&mut self, builtin: Builtin, start: usize, types: &[TypeId], call: &Call) -> Run<Value> {
        let arguments: Vec<_> = self.operands.drain(start..).zip(types.iter().copied()).collect();
        // A function of the library is a function, whose accesses are not interleaved with its caller's.
        self.order.calls += 1;
        self.frame.depth += 1;
        let result = self.builtin(builtin, &arguments, call);
        self.frame.depth -= 1;
        result
    }

    /// Old programs declare the library's functions in their own ways.
    fn check_library_call(&self, true_type: TypeId, passed: &[TypeId], call: &Call) -> Run<()> {
        let is_alike = |a, b| match (self.types.repr(a), self.types.repr(b)) {
            (Repr::Int(a), Repr::Int(b)) => a.width == b.width,
            (Repr::Aggregate, Repr::Aggregate) => self.types.kind(a) == self.types.kind(b),
            (a, b) => a == b,
        };
        let fits = self.types.signature(true_type).is_some_and(|function| {
            (passed.len() == function.parameters.len() || function.variadic && passed.len() > function.parameters.len())
                && passed.iter().zip(&function.parameters).all(|(&a, &b)| is_alike(a, b))
                && (!call.is_result_used || self.types.repr(call.result) == self.types.repr(function.result))
        });
        if fits { Ok(()) } else { unsupported("a function of the library is declared with another type") }
    }

    /// C11 6.5.2.2
    #[inline]
    fn check_call(&self, function: &Function, through: TypeId, start: usize, passed: &[TypeId]) -> Run<()> {
        let is_prototype = |ty| self.types.signature(ty).is_some_and(|signature| signature.prototype);
        if through == function.ty && is_prototype(through) {
            return Ok(());
        }
        require(self.types.compatible(through, function.ty), Rule::CallType)?;
        if is_prototype(through) && is_prototype(function.ty) {
            return Ok(());
        }
        require(passed.len() == function.parameters.len(), Rule::CallType)?;
        let mut arguments = self.operands[start..].iter().zip(passed).zip(&function.parameters);
        require(arguments.all(|((&value, &ty), &(_, wanted))| self.passes_as(value, ty, wanted)), Rule::CallType)
    }

    /// Whether an argument that no prototype converted may be received as another type.
    pub(super) fn passes_as(&self, value: Value, passed: TypeId, wanted: TypeId) -> bool {
        match (self.types.kind(passed), self.types.kind(wanted)) {
            (Kind::Int(a), Kind::Int(b)) => {
                a == b
                    || a.to_unsigned() == b.to_unsigned() && self.types.target.int(b).wrap(value.bits) == { value.bits }
            }
            (Kind::Pointer(_), Kind::Pointer(_)) => true,
            (a, b) => a == b,
        }
    }

    /// Runs a function on the operands from `start` on.
    pub(super) fn enter(
        &mut self,
        symbol: SymbolId,
        function: &'p Function,
        start: usize,
        types: &[TypeId],
    ) -> Run<Value> {
        if self.frame.depth >= self.limits.call_depth {
            return unsupported("the limit on the depth of calls is reached");
        }
        require_stack()?;
        let (base, allocas) = (self.slots.len(), self.allocas.len());
        let waiting = start.saturating_sub(self.frame.operands);
        let size = (function.locals.len() * size_of::<Slot>() + waiting * size_of::<Value>()) as u64;
        self.memory.charge(size)?;
        self.steps += function.locals.len() as u64 / 4;
        self.order.calls += 1;
        self.slots.resize(base + function.locals.len(), Slot { value: Value::UNSET, stamps: Stamps::default() });
        let callee = Frame { function, base, operands: start, depth: self.frame.depth + 1, arguments: None };
        let caller = std::mem::replace(&mut self.frame, callee);
        self.receive_arguments(start, types)?;
        let result = self.execute(0..function.code.len() as u32)?;
        while self.allocas.len() > allocas
            && let Some(id) = self.allocas.pop()
        {
            self.variable_arguments.remove(&id);
            self.memory.free(id);
        }
        self.frame = caller;
        // What is returned is a value, which overlaps nothing.
        self.last_copy = Default::default();
        self.slots.truncate(base);
        self.memory.refund(size);
        require(!self.program.symbols[symbol as usize].is_noreturn, Rule::Unreachable).map(|()| result)
    }

    #[inline]
    fn receive_arguments(&mut self, start: usize, types: &[TypeId]) -> Run<()> {
        let function = self.frame.function;
        for (index, &(local, passed)) in function.parameters.iter().enumerate() {
            let (mut value, declared) = (self.operands[start + index], &function.locals[local as usize]);
            // Clang takes every argument to have a value.
            if value.origin.source() == Source::Indeterminate {
                determinate(value)?;
            }
            if passed != declared.ty {
                value = self.convert(value, self.types.repr(passed), self.types.repr(declared.ty))?;
            }
            if declared.is_register {
                self.slots[self.frame.base + local as usize].value = value;
            } else {
                let address = self.local_address(local)?;
                self.write(address, &Access::new(self.types, declared.ty, None), value)?;
            }
        }
        if function.is_variadic {
            let named = function.parameters.len();
            let rest: Vec<_> = self.operands[start..].iter().copied().zip(types.iter().copied()).skip(named).collect();
            // Its size only counts the list against the limit on memory.
            let id = self.allocate(Storage::Unknown, size_of_val(&rest[..]) as u64, 1)?;
            self.variable_arguments.insert(id, rest);
            self.allocas.push(id);
            self.frame.arguments = Some(id);
        }
        self.operands.truncate(start);
        Ok(())
    }
}
