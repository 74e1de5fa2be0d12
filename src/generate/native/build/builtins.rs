//! GNU builtins on integers, and hints to the optimiser.

use super::places::Access;
use super::{Builder, Shape};
use crate::c::syntax::{Asm, AsmOperand, BinaryOp, Expr, IntKind, Stmt, StmtKind, UnaryOp};
use crate::generate::native::features::Features;
use crate::generate::native::open_constants::Aim;

pub fn builtin(name: &str, arguments: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::call(format!("__builtin_{name}"), arguments)
}

impl Builder<'_> {
    pub(super) fn builtin(&mut self, depth: u32) -> Option<Expr> {
        self.uses(Features::GNU)?;
        let (value, is_wide) = (self.repeatable(depth), self.draw.chance(30));
        let (suffix, kind) = if is_wide { ("ll", IntKind::UnsignedLongLong) } else { ("", IntKind::UnsignedInt) };
        Some(match self.draw.below(10) {
            0..=2 => builtin(
                &format!("{}{suffix}", self.draw.one_of(["popcount", "popcount", "parity", "ffs", "clrsb"])),
                [value],
            ),
            3..=5 => {
                let count = builtin(&format!("{}{suffix}", self.draw.one_of(["clz", "ctz"])), [value.clone()]);
                let width = i64::from(self.target.width(kind));
                let of_zero = Expr::int(self.draw.one_of([width, width, width - 1, 0, -1]));
                if self.draw.chance(30) { count } else { value.cast(kind).select(count, of_zero) }
            }
            6 | 7 => builtin(self.draw.one_of(["bswap16", "bswap32", "bswap64"]), [value]),
            8 => builtin(if is_wide { "llabs" } else { "abs" }, [value]),
            _ => builtin("expect", [self.truth(depth), Expr::int(self.draw.between(0, 1))]).cast(IntKind::Int),
        })
    }

    /// Its result goes to a variable that later statements may read.
    pub(super) fn overflow_check(&mut self, depth: u32) -> Option<Expr> {
        self.uses(Features::GNU)?;
        let name = self.draw.one_of(["add_overflow", "sub_overflow", "mul_overflow"]);
        if name == "mul_overflow" {
            self.uses(Features::WIDE_MULTIPLY)?;
        }
        let kind = self.arithmetic_kind();
        // Clang refuses plain `char`, and operands of both signs if one has 128 bits.
        let kind = if kind == IntKind::Char { IntKind::SignedChar } else { kind };
        let is_uniform = self.policy.features.contains(Features::INT128) || self.draw.chance(50);
        let operands = [self.inner(depth), self.inner_or_constant(depth)].map(|operand| match is_uniform {
            true => operand.cast(kind),
            false => operand.unary(UnaryOp::Plus),
        });
        let result = self.new_local(Shape::Int(kind), Some(Expr::int(0).into()));
        let variable = &mut self.variables[result];
        (variable.is_written, variable.is_unread, variable.is_in_scope) = (true, true, false);
        self.frame.being_written.push(result);
        let result = variable.expr();
        let check = builtin(name, operands.into_iter().chain([result.clone().unary(UnaryOp::AddressOf)]));
        Some(if self.draw.chance(40) { check.select(self.constant(), result) } else { check })
    }

    pub(super) fn hint(&mut self) -> Option<Stmt> {
        self.uses(Features::GNU)?;
        let barrier = Asm { volatile: true, extended: true, ..Asm::default() };
        Some(match self.draw.below(5) {
            0 => StmtKind::Asm(Asm { clobbers: vec!["memory".into()], ..barrier }.into()).into(),
            1 => {
                let (value, _) = Some(self.scalar(Access::Update))
                    .filter(|(_, kind)| (IntKind::Int..=IntKind::UnsignedLong).contains(kind))?;
                StmtKind::Asm(
                    Asm { outputs: vec![AsmOperand { name: None, constraint: "+r".into(), value }], ..barrier }.into(),
                )
                .into()
            }
            _ => {
                let (value, distance) = (self.operand(), self.draw.one_of([1, 2, 10, 100]));
                let (op, distance) =
                    self.draw.one_of([(BinaryOp::Ge, distance), (BinaryOp::Le, -distance), (BinaryOp::Eq, distance)]);
                Stmt::if_then(
                    self.open.beside(value, op, Aim::Near(distance), distance.into()),
                    builtin("unreachable", []),
                )
            }
        })
    }
}
