//! Values that are carried from one trip of a loop to the next: reductions, and recurrences that have a closed form.

use super::Builder;
use super::places::Access;
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{Expr, Stmt, UnaryOp};

impl Builder<'_> {
    pub(super) fn recurrence(&mut self) -> Vec<Stmt> {
        let depth = self.policy.expression_depth.max(1);
        // Made first, so that it seldom reads the variable that it goes into.
        let value = self.repeatable(depth + 1);
        let (carried, _) = self.scalar(Access::Update);
        let value = if value == carried { self.constant() } else { value };
        let me = || carried.clone();
        let reduction = self.draw.one_of([Add, Add, Add, Sub, Mul, BitXor, BitOr, BitAnd]);
        let made: Vec<Stmt> = match self.draw.below(16) {
            0..=2 => vec![me().assign_with(reduction, value).into()],
            3 => vec![me().assign_with(Add, value.binary(Mul, self.operand())).into()],
            4 | 5 => {
                let stride = self.stride();
                vec![self.step_by(me(), stride).into()]
            }
            6 => {
                let scaled = me().binary(self.draw.one_of([Mul, Mul, Shl]), Expr::int(self.draw.between(1, 7)));
                vec![me().assign(scaled.binary(self.draw.one_of([Add, Sub, BitXor]), value)).into()]
            }
            7 | 8 => vec![me().assign(self.nonlinear_step(me())).into()],
            9 => {
                let is_better = value.clone().binary(self.draw.one_of([Lt, Le, Gt, Ge]), me());
                vec![me().assign(is_better.select(self.again(&value), me())).into()]
            }
            10 | 11 => {
                // The last index, or the last value, that matched.
                let counter = self.frame.counters.last().map(|counter| counter.expr.clone());
                let found = match self.draw.below(4) {
                    0 => self.constant(),
                    1 => value,
                    _ => counter.unwrap_or(value),
                };
                vec![Stmt::if_then(self.branch_condition(), me().assign(found))]
            }
            12 | 13 => vec![Stmt::if_then(self.branch_condition(), me().assign_with(reduction, value))],
            14 => {
                let previous = me().binary(self.operator(), value.clone());
                vec![self.store(previous).into(), me().assign(value).into()]
            }
            _ => {
                let (other, _) = self.scalar(Access::Update);
                let stride = self.stride();
                vec![me().assign_with(reduction, other.clone()).into(), self.step_by(other, stride).into()]
            }
        };
        self.note_written(&carried);
        self.frame.recent.push(carried);
        made
    }

    fn nonlinear_step(&mut self, value: Expr) -> Expr {
        match self.draw.below(8) {
            0 | 1 => value.unary(self.unary_operator()),
            2 => value.clone().binary(Mul, value),
            3 => self.constant().binary(Sub, value),
            4 => value.binary(self.draw.one_of([Shl, Shr]), self.constant_shift_count()),
            5 => value.binary(Mul, self.right_operand(Mul, 1)),
            6 => value.binary(Add, self.constant()).cast(self.arithmetic_kind()),
            _ => {
                let op = self.operator();
                let once = self.applied(value, op, 1);
                if self.draw.chance(30) { once.unary(UnaryOp::Negate) } else { once }
            }
        }
    }
}
