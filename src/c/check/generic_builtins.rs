//! Types the builtins that have no fixed type, or that the compiler itself evaluates.

use super::conversions::Operand;
use super::places::Lowered;
use super::{Checked, Checker};
use crate::c::builtins::{Builtin, Integer, Math, Process, Variadic, Vector, float_forms, overflow_operator};
use crate::c::syntax::{BinaryOp, Expr, ExprKind, FloatKind, IntKind};
use crate::c::types::{Kind, TypeId};

impl<'t> Checker<'t> {
    /// `name` is without `__builtin_`. Returns None if it is not one of these.
    pub(super) fn generic_builtin(&mut self, name: &str, arguments: &'t [Expr]) -> Checked<Option<Lowered>> {
        let variadic = |function| Builtin::Variadic(function);
        Ok(Some(Lowered::Value(match (name, arguments) {
            ("choose_expr", [condition, then, otherwise]) => {
                let is_true = self.integer_constant(condition)? != 0;
                let (then, otherwise) = (self.expr(then)?, self.expr(otherwise)?);
                return Ok(Some(if is_true { then } else { otherwise }));
            }
            ("constant_p", [operand]) => {
                let node = match self.value(operand)?.node.constant() {
                    Some(_) => self.constant(1),
                    None => self.unsupported_node("`__builtin_constant_p` of what may become a constant"),
                };
                Operand::new(node, TypeId::INT)
            }
            ("trap", []) => Operand::new(self.unsupported_node("`__builtin_trap`"), TypeId::VOID),
            ("assume", [condition]) => {
                let condition = self.value(condition).and_then(|condition| self.condition(condition))?;
                if condition.effects.intersects(crate::c::ir::Effects::WRITES) {
                    return self.unsupported("a side effect in `__builtin_assume`");
                }
                let broken = self.builtin_call(Builtin::Process(Process::Unreachable), Vec::new(), TypeId::VOID).node;
                let effects = condition.effects | broken.effects;
                Operand::new(self.node(crate::c::ir::Op::Or([condition, broken].into()), effects), TypeId::VOID)
            }
            ("va_start", [list, _]) => {
                let list = self.va_list_address(list)?;
                self.builtin_call(variadic(Variadic::Start), vec![list], TypeId::VOID)
            }
            ("va_end", [list]) => {
                let list = self.va_list_address(list)?;
                self.builtin_call(variadic(Variadic::End), vec![list], TypeId::VOID)
            }
            ("va_copy", [to, from]) => {
                let lists = vec![self.va_list_address(to)?, self.va_list_address(from)?];
                self.builtin_call(variadic(Variadic::Copy), lists, TypeId::VOID)
            }
            ("shuffle", [_, _] | [_, _, _]) => self.shuffle(arguments)?,
            ("shufflevector", [_, _, _, ..]) => self.shuffle_vector(arguments)?,
            ("canonicalize", [operand]) => {
                let (operand, one) = (self.value(operand)?, Operand::new(self.constant(1), TypeId::INT));
                let double = TypeId::float(FloatKind::Double);
                let operand = Operand::new(self.assignable(operand, double)?, double);
                self.binary(BinaryOp::Mul, operand, one)?
            }
            (_, [left, right, result]) => return Ok(self.overflow(name, [left, right, result])?.map(Lowered::Value)),
            _ => return Ok(self.float_builtin(name, arguments)?.map(Lowered::Value)),
        })))
    }

    fn va_list_address(&mut self, list: &'t Expr) -> Checked<Operand> {
        let (list, record) = (self.expr(list)?, self.types.innermost(self.va_list));
        let pointer = if record == self.va_list { self.address_of(list) } else { self.rvalue(list) }?;
        let is_list = self.types.pointee(pointer.ty).is_some_and(|ty| self.types.kind(ty) == self.types.kind(record));
        self.require(is_list, "a `va_list` is needed").map(|()| pointer)
    }

    pub(super) fn va_arg(&mut self, list: &'t Expr, ty: TypeId) -> Checked<Operand> {
        let is_value = self.types.size(ty).is_some() && !matches!(self.types.kind(ty), Kind::Array(..));
        self.require(is_value, "`va_arg` of an incomplete type or an array")?;
        let list = self.va_list_address(list)?;
        Ok(self.builtin_call(Builtin::Variadic(Variadic::Next), vec![list], ty))
    }

    fn values(&mut self, arguments: &'t [Expr]) -> Checked<Vec<Operand>> {
        arguments.iter().map(|argument| self.value(argument)).collect()
    }

    fn overflow(&mut self, name: &str, [left, right, result]: [&'t Expr; 3]) -> Checked<Option<Operand>> {
        let Some((op, suffix)) = name.split_once('_').and_then(|(op, suffix)| Some((overflow_operator(op)?, suffix)))
        else {
            return Ok(None);
        };
        let operands = vec![self.integer(left)?, self.integer(right)?, self.value(result)?];
        let ty = match suffix {
            "overflow" => self.types.pointee(operands[2].ty).filter(|&ty| !self.types.qualifiers(ty).constant),
            "overflow_p" if operands[2].bit_width.is_none() => Some(operands[2].ty),
            _ => return self.unsupported(format!("this `__builtin_{name}`")),
        };
        let kind = ty.and_then(|ty| self.types.int_kind(ty));
        self.require(kind.is_some_and(|kind| kind != IntKind::Bool), "a bad type for the result")?;
        Ok(Some(self.builtin_call(Builtin::Integer(Integer::Overflow(op)), operands, TypeId::int(IntKind::Bool))))
    }

    fn shuffle(&mut self, arguments: &'t [Expr]) -> Checked<Operand> {
        let operands = self.values(arguments)?;
        let (ty, mask) = (operands[0].ty, operands[operands.len() - 1].ty);
        let lanes = self.types.lanes(ty).zip(self.types.lanes(mask));
        let is_valid = lanes.is_some_and(|(data, mask)| data.1 == mask.1 && self.types.int_kind(mask.0).is_some())
            && self.types.size(ty) == self.types.size(mask)
            && self.types.kind(operands[operands.len() - 2].ty) == self.types.kind(ty);
        self.require(is_valid, "bad arguments of `__builtin_shuffle`")?;
        Ok(self.builtin_call(Builtin::Vector(Vector::Shuffle), operands, ty))
    }

    fn shuffle_vector(&mut self, arguments: &'t [Expr]) -> Checked<Operand> {
        let operands = self.values(arguments)?;
        let lanes = self.types.lanes(operands[0].ty).zip(self.types.lanes(operands[1].ty));
        let (count, indices) = (operands.len() - 2, &operands[2..]);
        let lane = lanes.filter(|(a, b)| {
            let is_index =
                |index: &Operand| index.node.constant().is_some_and(|index| (-1..(a.1 + b.1).into()).contains(&index));
            a.0 == b.0 && count.is_power_of_two() && count <= 1024 && indices.iter().all(is_index)
        });
        let Some(((lane, _), _)) = lane else { return self.invalid("bad arguments of `__builtin_shufflevector`") };
        let ty = self.types.of(Kind::Vector(lane, count as u32));
        Ok(self.builtin_call(Builtin::Vector(Vector::Select), operands, ty))
    }

    /// The constants, classifications and quiet comparisons of `math.h`.
    fn float_builtin(&mut self, name: &str, arguments: &'t [Expr]) -> Checked<Option<Operand>> {
        for (stem, kind) in float_forms(name) {
            let format = self.types.target.format(kind);
            let function = match (stem, arguments) {
                ("inf" | "huge_val", []) => {
                    return Ok(Some(Operand::new(self.constant(format.infinity()), TypeId::float(kind))));
                }
                ("nan", [Expr { kind: ExprKind::String(payload), .. }]) if payload.units.is_empty() => {
                    return Ok(Some(Operand::new(self.constant(format.nan()), TypeId::float(kind))));
                }
                ("isnan", [_]) => Ok(Math::IsNan),
                ("isinf" | "isinf_sign", [_]) => Ok(Math::IsInf),
                ("isfinite", [_]) => Ok(Math::IsFinite),
                ("isnormal", [_]) => Ok(Math::IsNormal),
                ("signbit", [_]) => Ok(Math::Signbit),
                ("isunordered", [_, _]) => Ok(Math::IsUnordered),
                ("islessgreater", [_, _]) => Ok(Math::IsLessGreater),
                ("isless", [_, _]) => Err(BinaryOp::Lt),
                ("islessequal", [_, _]) => Err(BinaryOp::Le),
                ("isgreater", [_, _]) => Err(BinaryOp::Gt),
                ("isgreaterequal", [_, _]) => Err(BinaryOp::Ge),
                _ => continue,
            };
            let operands = self.values(arguments)?;
            let common = self.types.common(operands[0].ty, operands[operands.len() - 1].ty);
            let Some(ty) = common.filter(|&ty| !self.types.is_integer(ty)) else {
                return self.invalid("a floating argument is needed");
            };
            let convert = |operand| Ok(Operand::new(self.convert(operand, ty)?, ty));
            let mut operands = operands.into_iter().map(convert).collect::<Checked<Vec<_>>>()?;
            return Ok(Some(match function {
                Ok(function) => self.builtin_call(Builtin::Math(function), operands, TypeId::INT),
                Err(comparison) => self.binary(comparison, operands.remove(0), operands.remove(0))?,
            }));
        }
        Ok(None)
    }
}
