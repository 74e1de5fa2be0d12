//! Floating arithmetic. Repair keeps only what is exact, which gives one result under fused operations and on the x87.

use super::builtins::builtin;
use super::expressions::COMPARISONS;
use super::places::Access;
use super::{Builder, Shape};
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{Expr, ExprKind, FloatKind, IntKind, Stmt, UnaryOp};
use crate::generate::native::features::Features;

fn float_literal(value: f64, kind: FloatKind) -> Expr {
    let suffix = if kind == FloatKind::Float { "f" } else { "" };
    let magnitude = Expr::from(ExprKind::Float(format!("{:?}{suffix}", value.abs()).into()));
    if value.is_sign_negative() { magnitude.unary(UnaryOp::Negate) } else { magnitude }
}

impl Builder<'_> {
    pub(super) fn float_kind(&mut self) -> Option<FloatKind> {
        self.uses(Features::FLOATS)?;
        Some(self.draw.one_of([FloatKind::Float, FloatKind::Double]))
    }

    pub(super) fn float_constant(&mut self, kind: FloatKind) -> Expr {
        let value = self.draw.between(-9, 12) as f64 * self.draw.one_of([1.0, 1.0, 1.0, 0.5, 0.25, 16.0, -1.0]);
        float_literal(value, kind)
    }

    fn float_value(&mut self, kind: FloatKind, depth: u32) -> Expr {
        let Some(less) = depth.checked_sub(1) else {
            return match self.draw.below(5) {
                0 => self.float_constant(kind),
                1 | 2 => self.nested(|builder| builder.operand()).cast(kind),
                _ => self.place_of(&Shape::Float(kind), Access::Read),
            };
        };
        let left = self.float_value(kind, less);
        match self.draw.below(10) {
            0 => left.unary(UnaryOp::Negate),
            1 => left.binary(Div, float_literal(self.draw.one_of([2.0, 4.0, -1.0, 0.5]), kind)),
            2 => {
                let right = self.float_value(kind, 0);
                left.clone().binary(self.draw.one_of(COMPARISONS), right.clone()).select(left, right)
            }
            3 => self.condition(0).select(left, self.float_value(kind, less)),
            4 if self.uses(Features::GNU).is_some() => {
                let suffix = if kind == FloatKind::Float { "f" } else { "" };
                match self.draw.chance(50) {
                    true => builtin(&format!("fabs{suffix}"), [left]),
                    false => builtin(&format!("copysign{suffix}"), [left, self.float_value(kind, 0)]),
                }
            }
            _ => left.binary(self.draw.one_of([Add, Add, Sub, Mul]), self.float_value(kind, less)),
        }
    }

    /// An integer that is computed from floating values.
    pub(super) fn of_floats(&mut self, depth: u32) -> Option<Expr> {
        let kind = self.float_kind().filter(|_| self.nesting == 0)?;
        let value = self.float_value(kind, depth.min(2));
        Some(match self.draw.chance(50) {
            true => value.cast(self.arithmetic_kind()),
            false => value.binary(self.draw.one_of(COMPARISONS), self.float_value(kind, 0)).cast(IntKind::Int),
        })
    }

    pub(super) fn float_assignment(&mut self) -> Option<Stmt> {
        let kind = self.float_kind().filter(|_| !self.frame.is_pure)?;
        let value = self.float_value(kind, self.policy.expression_depth.min(2));
        let op = self.draw.one_of([None, None, Some(Add), Some(Sub)]);
        let place = self.place_of(&Shape::Float(kind), if op.is_some() { Access::Update } else { Access::Write });
        Some(Expr::from(ExprKind::Assign(op, place.into(), value.into())).into())
    }
}
