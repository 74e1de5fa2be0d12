//! Lowers calls, and converts their arguments.

use super::attributes::Attributes;
use super::conversions::Operand;
use super::places::Lowered;
use super::{Checked, Checker};
use crate::c::builtins::{Builtin, Integer};
use crate::c::ir::{Call, Callee, Definition, Effects, Node, Op};
use crate::c::syntax::{Expr, ExprKind, Storage};
use crate::c::types::{FunctionType, TypeId};

impl<'t> Checker<'t> {
    pub(super) fn call(&mut self, callee: &'t Expr, arguments: &'t [Expr]) -> Checked<Lowered> {
        if let ExprKind::Name(name) = &callee.kind
            && self.names.get(name).is_none()
        {
            if let Some(lowered) =
                name.strip_prefix("__builtin_").map(|bare| self.generic_builtin(bare, arguments)).transpose()?.flatten()
            {
                return Ok(lowered);
            }
            if name.starts_with("__builtin_") {
                let Some((builtin, ty)) = self.library_function(name) else {
                    return self.unsupported(format!("`{name}`"));
                };
                let (arguments, result) = self.arguments(ty, arguments)?;
                return Ok(Lowered::Value(self.builtin_call(builtin, arguments, result)));
            }
            self.declare_implicitly(name)?;
        }
        let pointer = self.value(callee)?;
        let Some(ty) = self.types.pointee(pointer.ty) else { return self.invalid("a call of what is no function") };
        let (mut arguments, result) = self.arguments(ty, arguments)?;
        let (callee, effects) = match pointer.node.op {
            Op::Constant(value) if value.origin.is_address() && { value.bits } == 0 => {
                let symbol = value.origin.object().0;
                let effects = match &self.symbols[symbol as usize].definition {
                    Definition::Function(function) => function.effects & Effects::MEMORY,
                    _ => Effects::MEMORY,
                };
                (Callee::Symbol(symbol, ty), effects)
            }
            _ => {
                arguments.push(pointer);
                (Callee::Pointer(ty), Effects::MEMORY)
            }
        };
        Ok(Lowered::Value(self.call_node(callee, arguments, result, effects | Effects::NEEDS_FRAME)))
    }

    fn declare_implicitly(&mut self, name: &'t str) -> Checked<()> {
        if name.starts_with("__sync_") || name.starts_with("__atomic_") {
            return self.unsupported(format!("`{name}`"));
        }
        self.require(self.body.is_function(), "a call outside a function")?;
        self.violation("a function is called without a declaration");
        let implicit = FunctionType { result: TypeId::INT, parameters: Vec::new(), variadic: false, prototype: false };
        // Compilers know the library's functions, and convert their arguments.
        let ty = self.library_function(name).map_or_else(|| self.types.function(implicit), |(_, ty)| ty);
        self.declare_linked(name, ty, Storage::Extern, &Attributes::default()).map(drop)
    }

    /// Returns the converted arguments, and the type of the result.
    fn arguments(&mut self, function: TypeId, arguments: &'t [Expr]) -> Checked<(Vec<Operand>, TypeId)> {
        let Some(&FunctionType { result, ref parameters, variadic, prototype }) = self.types.signature(function) else {
            return self.invalid("a call of what is no function");
        };
        let takes_more = variadic || !prototype;
        let fits = arguments.len() == parameters.len() || takes_more && arguments.len() > parameters.len();
        self.require(fits, "a call with the wrong number of arguments")?;
        self.require(self.types.is_void(result) || self.types.is_complete(result), "a result of an incomplete type")?;
        let mut converted = Vec::with_capacity(arguments.len());
        for (index, argument) in arguments.iter().enumerate() {
            let argument = self.value(argument)?;
            let parameter =
                self.types.signature(function).and_then(|signature| signature.parameters.get(index).copied());
            let ty = parameter.unwrap_or_else(|| self.types.promoted_argument(self.promoted_type(&argument)));
            converted.push(Operand::new(self.assignable(argument, ty)?, ty));
        }
        Ok((converted, result))
    }

    pub(super) fn builtin_call(&mut self, builtin: Builtin, arguments: Vec<Operand>, result: TypeId) -> Operand {
        let effects = match builtin {
            Builtin::Integer(Integer::Overflow(_)) => Effects::MEMORY,
            Builtin::Integer(_) | Builtin::Math(_) | Builtin::Vector(_) => Effects::empty(),
            _ => Effects::MEMORY,
        };
        self.call_node(Callee::Builtin(builtin), arguments, result, effects)
    }

    fn call_node(&mut self, callee: Callee, arguments: Vec<Operand>, result: TypeId, own: Effects) -> Operand {
        let (arguments, argument_types): (Vec<_>, _) =
            arguments.into_iter().map(|argument| (argument.node, argument.ty)).unzip();
        let effects = arguments.iter().fold(own, |all, argument| all | argument.effects);
        let is_tracked = Effects::may_conflict(arguments.iter().map(|argument| argument.effects));
        let call = Call { callee, arguments, argument_types, result, is_result_used: !self.types.is_void(result) };
        Operand::new(Node { is_tracked, ..self.node(Op::Call(call.into()), effects) }, self.types.unqualified(result))
    }
}
