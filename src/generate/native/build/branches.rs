//! `if`, `switch`, and the statements that leave a loop or a function early.

use std::collections::BTreeSet;

use super::expressions::is_reusable;
use super::places::Access;
use super::{Builder, Exits, Shape, as_one};
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{Expr, Stmt, StmtKind};
use crate::generate::native::features::Features;
use crate::generate::native::open_constants::Aim;

impl Builder<'_> {
    pub(super) fn branch(&mut self) -> Stmt {
        let (condition, then) = (self.branch_condition(), as_one(self.block(3)));
        match self.draw.below(10) {
            0..=3 => Stmt::if_else(condition, then, as_one(self.block(2))),
            4 if self.statements_left > 1 => Stmt::if_else(condition, then, self.in_block(Self::branch)),
            _ => Stmt::if_then(condition, then),
        }
    }

    /// Branches that differ only in the value that they give one place, which compilers turn into arithmetic.
    pub(super) fn conditional_update(&mut self) -> Vec<Stmt> {
        let place = self.int_place(Access::Update).expr;
        let value = self.other_than(&place, 2);
        let set = |value: Expr| place.clone().assign(value);
        let order = self.draw.one_of([Lt, Le, Gt, Ge, Lt, Gt, Eq, Ne]);
        let made = match self.draw.below(6) {
            0 => vec![Stmt::if_then(self.again(&place).binary(order, value.clone()), set(self.again(&value)))],
            1 => {
                let (source, bound) = (self.repeatable(2), self.repeatable_or_constant(1));
                let beyond = self.again(&source).binary(self.draw.one_of([Lt, Le, Gt, Ge]), bound.clone());
                let inner = Stmt::if_else(beyond, set(bound), set(source.clone()));
                vec![Stmt::if_else(source.binary(order, value.clone()), set(self.again(&value)), inner)]
            }
            2 => {
                let op = self.operator();
                vec![Stmt::if_then(self.branch_condition(), place.clone().assign_with(op, self.right_operand(op, 1)))]
            }
            3 => {
                let other = if is_reusable(&value) { self.varied(value.clone()) } else { self.constant() };
                vec![Stmt::if_else(self.branch_condition(), set(value), set(other))]
            }
            4 => {
                // The operation is redundant, or nearly so, for the one value that the branch singles out.
                let (operand, op) = (self.repeatable(1), self.operator());
                let special = operand.clone().binary(Ne, Expr::int(self.draw.one_of([0, 0, 1, -1])));
                let usual =
                    if self.draw.chance(50) { value.clone() } else { Expr::int(self.draw.one_of([0, 0, 1, -1])) };
                vec![Stmt::if_else(special, set(value.binary(op, operand)), set(usual))]
            }
            _ => vec![set(value).into(), Stmt::if_then(self.branch_condition(), set(self.inner_or_constant(2)))],
        };
        self.remember(&place);
        self.note_written(&place);
        made
    }

    pub(super) fn guarded_statement(&mut self) -> Stmt {
        if self.draw.chance(70) {
            let (condition, operation) = self.guarded_operation(self.policy.expression_depth.max(1));
            return Stmt::if_then(condition, self.in_block(|builder| builder.store(operation)));
        }
        // The first run does not enter, so nothing inside is repaired.
        let (value, distance) = (self.operand(), self.draw.one_of([-77, -2, 3, 1000]));
        let (_, operation) = self.guarded_operation(1);
        let op = self.draw.one_of([Mul, Add, Shl, Div]);
        let operation = if self.draw.chance(50) { operation } else { self.operand().binary(op, self.constant()) };
        let never = self.open.beside(value, Eq, Aim::Near(distance), distance.into());
        Stmt::if_then(never, self.in_block(|builder| builder.store(operation)))
    }

    pub(super) fn switch(&mut self) -> Stmt {
        let value = self.value(self.policy.expression_depth.min(1));
        // The cases move to the values seen, which a narrower `int` may not tell apart.
        let is_moved = self.draw.chance(75) && self.uses(Features::INT_OF_32_BITS).is_some();
        let selector = if is_moved { self.open.beside(value, Sub, Aim::Selects, 0) } else { value };
        let spread = self.draw.one_of([3, 5, 8, 30, 300]);
        let mut values: BTreeSet<i64> =
            (0..self.draw.between(2, 8)).map(|_| self.draw.between(-spread / 3, spread)).collect();
        values.extend(self.draw.chance(60).then_some(0));
        let values: Vec<i64> = values.into_iter().collect();
        // Where every case gives one variable a constant, compilers make a table.
        let looked_up = self.draw.chance(40).then(|| self.scalar(Access::Write).0);
        let default = self.draw.below(values.len() as u32 + 2) as usize;

        let outer = self.frame.exits;
        self.frame.exits = Exits { can_break: true, ..outer };
        let mut body: Vec<Stmt> = Vec::new();
        for (index, &value) in values.iter().enumerate() {
            let room = values.get(index + 1).map_or(4, |next| next - value - 1);
            let is_range = room > 0 && value >= 0 && self.draw.chance(15) && self.uses(Features::GNU).is_some();
            let last = is_range.then(|| Expr::int(value + self.draw.between(1, room)));
            body.push(StmtKind::Case(Expr::int(value), last).into());
            body.extend((index == default).then(|| StmtKind::Default.into()));
            if index + 1 < values.len() && self.draw.chance(if looked_up.is_some() { 20 } else { 45 }) {
                continue;
            }
            match &looked_up {
                Some(variable) => body.push(variable.clone().assign(self.constant()).into()),
                None => body.extend(self.block(1)),
            }
            body.extend(self.draw.chance(80).then(|| StmtKind::Break.into()));
        }
        self.frame.exits = outer;
        StmtKind::Switch(selector, Box::new(body.into())).into()
    }

    /// A `switch` in a loop whose cases choose the next case, so that compilers thread jumps round the loop.
    pub(super) fn state_machine(&mut self) -> Stmt {
        let count = self.draw.between(2, 5);
        let (shape, first) = (Shape::Int(self.arithmetic_kind()), Expr::int(self.draw.between(0, 1)));
        let id = self.new_local(shape, Some(first.into()));
        self.variables[id].is_writable = false;
        let (state, outer) = (self.variables[id].expr(), self.frame.exits);
        self.frame.exits = Exits { can_break: true, ..outer };
        let mut body: Vec<Stmt> = Vec::new();
        for number in 0..count {
            let is_default = number + 1 == count && self.draw.chance(50);
            body.push(if is_default { StmtKind::Default } else { StmtKind::Case(Expr::int(number), None) }.into());
            if self.draw.chance(70) {
                body.extend(self.block(1));
            }
            let (next, other) = (Expr::int((number + 1) % count), Expr::int(self.draw.between(0, count)));
            let next = if self.draw.chance(40) { self.branch_condition().select(other, next) } else { next };
            body.push(state.clone().assign(next).into());
            body.extend(self.draw.chance(85).then(|| StmtKind::Break.into()));
        }
        self.frame.exits = outer;
        (self.variables[id].is_written, self.variables[id].is_unread) = (true, true);
        StmtKind::Switch(state, Box::new(body.into())).into()
    }

    pub(super) fn conditional_exit(&mut self) -> Option<Stmt> {
        let Exits { can_break, can_continue, can_jump } = self.frame.exits;
        let exit = match self.draw.below(10) {
            0..=4 if can_break => StmtKind::Break,
            0..=7 if can_continue => StmtKind::Continue,
            _ if can_jump && (!self.policy.is_regular || self.frame.loop_depth > 0) => {
                StmtKind::Return(Some(self.inner_or_constant(2)))
            }
            _ => return None,
        };
        let condition = self.rare_condition();
        let before = if self.draw.chance(25) { self.block(1) } else { Vec::new() };
        Some(Stmt::if_then(condition, as_one([before, vec![exit.into()]].concat())))
    }

    /// More often than not, false when it is first reached, so that what follows runs too.
    pub(super) fn rare_condition(&mut self) -> Expr {
        if self.draw.chance(40) {
            return self.branch_condition();
        }
        let (value, distance) =
            (self.value(self.policy.expression_depth.min(1)), self.draw.one_of([1, 1, 2, 3, 5, 20]));
        let (op, distance) = self.draw.one_of([
            (Ge, distance),
            (Gt, distance),
            (Le, -distance),
            (Lt, -distance),
            (Eq, distance),
            (Eq, -distance),
        ]);
        self.open.beside(value, op, Aim::Near(distance), distance.into())
    }
}
