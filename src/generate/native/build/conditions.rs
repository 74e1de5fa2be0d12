//! Conditions, which are made to be true on some inputs and false on others.

use super::Builder;
use super::expressions::{COMPARISONS, is_reusable};
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{BinaryOp, Expr, ExprKind, IntKind, UnaryOp};
use crate::generate::native::literals::literal;
use crate::generate::native::open_constants::Aim;
use crate::generate::native::policy::Condition;

impl Builder<'_> {
    /// For a statement.
    pub(super) fn branch_condition(&mut self) -> Expr {
        let depth = self.draw.below(self.policy.expression_depth.max(1) + 1).min(2);
        self.condition(depth)
    }

    /// A condition whose value is 0 or 1.
    pub(super) fn truth(&mut self, depth: u32) -> Expr {
        let condition = self.condition(depth - 1);
        match condition.kind {
            ExprKind::Binary(op, ..) if op.is_comparison() || matches!(op, And | Or) => condition,
            ExprKind::Unary(UnaryOp::Not, _) => condition,
            _ => condition.binary(Ne, Expr::int(0)),
        }
    }

    /// Its operands have this depth.
    pub(super) fn condition(&mut self, depth: u32) -> Expr {
        let condition = match self.draw.weighted(&self.policy.conditions) {
            Condition::Comparison => {
                let left = self.value(depth);
                let right = match self.draw.below(10) {
                    0 if is_reusable(&left) => self.varied(left.clone()),
                    1 => Expr::int(0),
                    _ => self.inner_or_constant(depth + 1),
                };
                let right = if right == left { self.constant() } else { right };
                left.binary(self.draw.one_of(COMPARISONS), right)
            }
            Condition::Value if self.draw.chance(35) => self.value(depth).unary(UnaryOp::Not),
            Condition::Value => self.value(depth),
            Condition::Logical if self.nesting < 2 => {
                let op = self.draw.one_of([And, And, Or, Or, BitAnd, BitOr, BitXor, Eq]);
                self.nested(|builder| builder.truth(depth.max(1)).binary(op, builder.truth(depth.max(1))))
            }
            Condition::Range => self.range_test(depth),
            Condition::Members if self.nesting == 0 => {
                self.nested(Self::member_test).unwrap_or_else(|| self.bit_test(depth))
            }
            Condition::BitTest => self.bit_test(depth),
            Condition::Repeated if !self.frame.recent_conditions.is_empty() => {
                let known = self.draw.pick_recent(&self.frame.recent_conditions).cloned().unwrap_or(Expr::int(0));
                match self.draw.below(3) {
                    0 => known,
                    1 => known.unary(UnaryOp::Not),
                    _ => self.varied(known),
                }
            }
            _ => {
                let (left, op) = (self.value(depth), self.draw.one_of(COMPARISONS));
                self.compared_closely(left, op)
            }
        };
        if is_reusable(&condition) {
            self.frame.recent_conditions.push(condition.clone());
        }
        condition
    }

    /// With a constant next to the first value that it has. In a loop that is further off, for a later trip to reach.
    pub(super) fn compared_closely(&mut self, left: Expr, op: BinaryOp) -> Expr {
        let is_far = self.frame.loop_depth > 0 && self.draw.chance(50);
        let distance = if is_far { self.draw.between(-4, 6) } else { self.draw.one_of([-1, 0, 0, 1]) };
        let fallback = self.number(IntKind::Int);
        self.open.beside(left, op, Aim::Near(distance), fallback)
    }

    fn range_test(&mut self, depth: u32) -> Expr {
        let value = self.repeatable(depth + 1);
        let spread = self.draw.one_of([2, 4, 9, 40, 70]);
        let base = self.draw.chance(35).then(|| self.number(IntKind::Int));
        let compare = |builder: &mut Self, op, low, high| {
            let (distance, value) = (builder.draw.between(low, high), builder.perhaps_cast(value.clone(), 6));
            match base {
                Some(base) => value.binary(op, literal(base + i128::from(distance), builder.target)),
                None => builder.open.beside(value, op, Aim::Near(distance), distance.into()),
            }
        };
        let (joint, low_op, high_op) =
            self.draw.one_of([(And, Ge, Le), (And, Gt, Lt), (Or, Lt, Gt), (Or, Eq, Eq), (And, Ne, Ne)]);
        let joint = if self.draw.chance(20) { if joint == And { BitAnd } else { BitOr } } else { joint };
        let mut test = compare(self, low_op, -spread, 1).binary(joint, compare(self, high_op, 0, spread));
        for _ in 0..self.draw.one_of([0, 0, 1, 2]) + u32::from(low_op == high_op) {
            let (joint, op) = if low_op == high_op { (joint, low_op) } else { self.draw.one_of([(Or, Eq), (And, Ne)]) };
            test = test.binary(joint, compare(self, op, -spread, spread));
        }
        test
    }

    fn bit_test(&mut self, depth: u32) -> Expr {
        let value = self.value(depth);
        let tested = match self.draw.below(5) {
            0 => value.binary(Shr, self.right_operand(Shr, 1)).binary(BitAnd, Expr::int(1)),
            1 => value.binary(BitAnd, Expr::int(1).binary(Shl, self.right_operand(Shl, 1))),
            2 => value.binary(Rem, Expr::int(self.draw.one_of([2, 2, 3, 4, 5, 7, 8, 10]))),
            _ => value.binary(BitAnd, self.right_operand(BitAnd, 1)),
        };
        let op = self.draw.one_of([Eq, Ne]);
        if self.draw.chance(50) {
            tested.binary(op, Expr::int(0))
        } else {
            self.open.beside(tested, op, Aim::Near(0), 1)
        }
    }
}
