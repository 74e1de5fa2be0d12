//! Constants, and values that are constant in a way that the compiler learns late or never.

use super::{Builder, Shape, as_one};
use crate::c::syntax::{BinaryOp, Expr, Initializer, IntKind, Stmt, Storage, UnaryOp};
use crate::generate::native::inputs::{Magnitude, number};
use crate::generate::native::literals::{literal, typed_literal};

impl Builder<'_> {
    /// A value of this type, which later constants and inputs may come close to.
    pub(super) fn number(&mut self, kind: IntKind) -> i128 {
        let magnitude = self.draw.weighted(&self.policy.constants);
        let value = number(self.draw, magnitude, kind, &self.constants, self.target);
        self.constants.push(value);
        value
    }

    pub(super) fn constant(&mut self) -> Expr {
        let kind = self.arithmetic_kind();
        // A small negative number stays one, in place of wrapping in a narrow type.
        let kind = if kind < IntKind::Int && self.draw.chance(50) { IntKind::Int } else { kind };
        let value = self.number(kind);
        if self.draw.chance(25) { typed_literal(value, kind, self.target) } else { literal(value, self.target) }
    }

    /// As varied as inputs are, since arrays are the inputs of loops.
    pub(super) fn initial_value(&mut self, kind: IntKind) -> Expr {
        let magnitude = if self.draw.chance(30) { Magnitude::Small } else { self.draw.weighted(&self.policy.inputs) };
        literal(number(self.draw, magnitude, kind, &self.constants, self.target), self.target)
    }

    /// A constant operand, or now and then a late one.
    pub(super) fn constant_operand(&mut self) -> Expr {
        if self.nesting < 2 && self.draw.chance(self.policy.late_constants / 2) {
            let value = self.number(IntKind::Int);
            self.late(value)
        } else {
            self.constant()
        }
    }

    pub(super) fn perhaps_late(&mut self, value: i128) -> Expr {
        if self.draw.chance(self.policy.late_constants) { self.late(value) } else { literal(value, self.target) }
    }

    pub(super) fn late(&mut self, value: i128) -> Expr {
        if self.draw.chance(60)
            && let Some(known) = self.draw.pick(&self.frame.invariants)
        {
            return self.open.yielding(known.clone(), value);
        }
        let shape = Shape::Int(self.kind_that_holds(value, value));
        let initializer = Some(literal(value, self.target).into());
        let id = match self.draw.below(10) {
            0 | 1 => self.new_global(shape, initializer, Storage::Static),
            2 => self.new_global(shape, initializer, Storage::Default),
            3 => self.new_local(shape, initializer),
            way => {
                let invariant = match way {
                    4..=6 => self.call_on_constants().unwrap_or_else(|| self.result_of_loop()),
                    7 => self.element_of_table(),
                    _ => self.result_of_loop(),
                };
                self.frame.invariants.push(invariant.clone());
                return self.open.yielding(invariant, value);
            }
        };
        self.variables[id].is_writable = false;
        self.frame.invariants.push(self.variables[id].expr());
        self.variables[id].expr()
    }

    /// A variable that a loop at the start of the function only sets.
    fn result_of_loop(&mut self) -> Expr {
        let (start, stride) = (self.draw.between(0, 9), self.draw.one_of([1, 1, 1, 2, 3, 7]));
        let shape = Shape::Int(self.kind_that_holds(-8, 40));
        let id = if !self.frame.is_pure && self.draw.chance(self.policy.globals) {
            let storage = self.storage();
            self.new_global(shape, None, storage)
        } else {
            self.new_local(shape, Some(Expr::int(0).into()))
        };
        self.variables[id].is_writable = false;
        let counter = self.variables[id].expr();
        let (comparison, bound, step) = match self.draw.chance(50) {
            true => (BinaryOp::Ge, 0, -stride),
            false => (BinaryOp::Lt, start + self.draw.between(1, 20), stride),
        };
        let condition = counter.clone().binary(comparison, Expr::int(bound));
        let step = self.step_by(counter.clone(), step.into());
        self.frame.prologue.push(Stmt::for_loop(
            counter.clone().assign(Expr::int(start)),
            condition,
            step,
            as_one(Vec::new()),
        ));
        counter
    }

    fn element_of_table(&mut self) -> Expr {
        let (kind, length) = (self.int_kind(), self.draw.between(1, 4));
        let values: Initializer = (0..length).map(|_| self.initial_value(kind)).collect();
        let shape = Shape::Int(kind).array(length as u32);
        let id = match self.draw.chance(50) {
            true => self.new_global(shape, Some(values), Storage::Static),
            false => self.new_local(shape, Some(values)),
        };
        self.variables[id].is_writable = false;
        self.variables[id].expr().at_index(Expr::int(self.draw.between(0, length - 1)))
    }

    /// Adds a constant to a variable, in one of the ways to write that.
    pub(super) fn step_by(&mut self, variable: Expr, stride: i128) -> Expr {
        let (op, increment) = match stride < 0 {
            true => (BinaryOp::Sub, UnaryOp::PostDecrement),
            false => (BinaryOp::Add, UnaryOp::PostIncrement),
        };
        match stride.unsigned_abs() {
            1 => variable.unary(increment),
            _ if self.draw.chance(15) => variable.assign_with(BinaryOp::Add, literal(stride, self.target)),
            size => variable.assign_with(op, literal(size as i128, self.target)),
        }
    }
}
