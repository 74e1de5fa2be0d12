//! Addresses, and the statements that move pointers and give objects a short life.

use std::rc::Rc;

use super::builtins::builtin;
use super::expressions::COMPARISONS;
use super::loops::Header;
use super::places::{Access, Place};
use super::variables::VariableId;
use super::{Builder, Shape};
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{Declaration, Expr, ExprKind, IntKind, Stmt, StmtKind, UnaryOp};
use crate::generate::native::driver::counted_loop;
use crate::generate::native::features::Features;
use crate::generate::native::literals::plus;

/// The address of the first of `extent` objects, which `place` is or has as elements.
fn address_in(place: Place, pointee: &Shape, offset: impl FnOnce(u32) -> Expr) -> Expr {
    match &place.shape {
        shape if shape == pointee => match place.expr.kind {
            ExprKind::Unary(UnaryOp::Deref, pointer) => *pointer,
            _ => place.expr.unary(UnaryOp::AddressOf),
        },
        Shape::Array(_, length) | Shape::Pointer(_, length) => match offset(*length) {
            offset if offset == Expr::int(0) => place.expr,
            offset => place.expr.binary(Add, offset),
        },
        _ => place.expr,
    }
}

/// Whether an object of this shape is, has or points to `extent` objects in a row.
fn holds(shape: &Shape, pointee: &Shape, extent: u32) -> bool {
    match shape {
        _ if shape == pointee => extent == 1,
        Shape::Array(element, length) | Shape::Pointer(element, length) => **element == *pointee && *length >= extent,
        _ => false,
    }
}

impl Builder<'_> {
    fn shape_that_holds(&mut self, pointee: &Shape, extent: u32) -> Shape {
        match extent {
            1 if self.draw.chance(75) => pointee.clone(),
            _ => pointee.clone().array(extent + self.draw.between(0, 3) as u32),
        }
    }

    /// An address within a variable, which needs no other variable's value.
    fn fixed_address(&mut self, pointee: &Shape, extent: u32, may_be_local: bool) -> Expr {
        let (is_pure, function) = (self.frame.is_pure, self.frame.number);
        let is_declared = |name| {
            self.frame
                .declarations
                .iter()
                .any(|stmt| matches!(&stmt.kind, StmtKind::Declaration(local) if local.name.as_ref() == Some(name)))
        };
        let fits = |id: &VariableId| {
            let variable = &self.variables[*id];
            let is_reachable =
                variable.is_global() || may_be_local && variable.owner == Some(function) && is_declared(&variable.name);
            let is_direct = variable.shape == *pointee || matches!(variable.shape, Shape::Array(..));
            is_reachable
                && is_direct
                && variable.is_writable
                && !variable.is_volatile
                && holds(&variable.shape, pointee, extent)
        };
        let candidates: Vec<VariableId> = (0..self.variables.len()).filter(fits).collect();
        let known = self.draw.pick(&candidates).copied().filter(|_| self.draw.chance(85));
        let id = known.unwrap_or_else(|| {
            let shape = self.shape_that_holds(pointee, extent);
            let initializer = Some(self.initializer(&shape));
            if may_be_local && !is_pure && !self.draw.chance(self.policy.globals) {
                return self.new_local(shape, initializer);
            }
            let (storage, (id, declaration)) = (self.storage(), self.register(shape, true));
            self.declarations.push(Declaration { initializer, storage, ..declaration }.into());
            id
        });
        let place = self.place_in(id, Access::Address, &|_| true);
        address_in(place, pointee, |length| Expr::int(self.draw.below(length - extent + 1).into()))
    }

    pub(super) fn constant_address(&mut self, pointee: &Shape, extent: u32) -> Expr {
        self.fixed_address(pointee, extent, false)
    }

    /// For the initialiser of a local.
    pub(super) fn first_address(&mut self, pointee: &Shape, extent: u32) -> Expr {
        self.fixed_address(pointee, extent, true)
    }

    /// A pointer to the first of at least `extent` objects.
    pub(super) fn address(&mut self, pointee: &Shape, extent: u32) -> Expr {
        let wanted = |shape: &Shape| holds(shape, pointee, extent);
        match self.draw.chance(90).then(|| self.known_place(Access::Address, &wanted)).flatten() {
            Some(place) => address_in(place, pointee, |length| self.index(length - extent + 1)),
            None => self.first_address(pointee, extent),
        }
    }

    fn pointer_place(&mut self, access: Access) -> (Expr, Rc<Shape>, u32) {
        let is_pointer = |shape: &Shape| matches!(shape, Shape::Pointer(..));
        let Place { mut expr, mut shape } = self.known_place(access, &is_pointer).unwrap_or_else(|| {
            let shape = Shape::Int(self.int_kind()).pointer(1);
            let id = self.new_variable(shape, Access::Read);
            self.place_in(id, access, &is_pointer)
        });
        loop {
            let Shape::Pointer(pointee, extent) = shape else { return (expr, shape.into(), 1) };
            if !is_pointer(&pointee) || self.draw.chance(40) {
                return (expr, pointee, extent);
            }
            (expr, shape) = (expr.unary(UnaryOp::Deref), (*pointee).clone());
        }
    }

    pub(super) fn pointer_assignment(&mut self) -> Stmt {
        let (pointer, pointee, extent) = self.pointer_place(Access::Write);
        let is_local = matches!(&pointer.kind, ExprKind::Name(name) if !name.starts_with(self.name));
        // A global that points to a local would dangle in the next call.
        let address = |builder: &mut Self| match is_local || builder.draw.chance(10) {
            true => builder.address(&pointee, extent),
            false => builder.constant_address(&pointee, extent),
        };
        let first = address(self);
        if self.draw.chance(30) {
            let second = if self.draw.chance(25) { Expr::int(0) } else { address(self) };
            return pointer.assign(self.branch_condition().select(first, second)).into();
        }
        pointer.assign(first).into()
    }

    /// An integer that depends on a pointer or on bytes in memory.
    pub(super) fn of_memory(&mut self) -> Option<Expr> {
        if self.nesting > 0 || self.frame.is_pure {
            return None;
        }
        self.nested(|builder| match builder.draw.below(4) {
            0 => builder.library_value(),
            1 => builder.assembled_bytes(),
            _ => {
                let (pointer, pointee, extent) = builder.pointer_place(Access::Read);
                let other = if builder.draw.chance(20) { Expr::int(0) } else { builder.address(&pointee, extent) };
                Some(pointer.binary(builder.draw.one_of([Eq, Ne]), other).cast(IntKind::Int))
            }
        })
    }

    /// A pointer walks over an array, in either direction.
    pub(super) fn pointer_loop(&mut self) -> Vec<Stmt> {
        let (element, trips) = (self.known_element(), self.trips(self.policy.array_length));
        let (is_descending, base) = (self.draw.chance(30), self.first_address(&element, trips + 1));
        let id = self.new_local(element.pointer(1), Some(base.clone().into()));
        let pointer = self.variables[id].expr();
        let count =
            if self.draw.chance(35) { self.bounded(1, trips.into()).expr } else { self.perhaps_late(trips.into()) };
        let (end, distance) =
            (base.clone().binary(Add, count), pointer.clone().binary(Sub, base.clone()).cast(IntKind::Int));
        let (start, bound, order, step) = if is_descending { (end, base, Gt, -1) } else { (base, end, Lt, 1) };
        let condition = pointer.clone().binary(self.draw.one_of([order, Ne]), bound);
        let step = Some(self.step_by(pointer.clone(), step));
        self.variables[id].is_known = false;
        self.forgetting(|builder| {
            builder.frame.recent.extend([distance, pointer.clone().unary(UnaryOp::Deref)]);
            builder.loop_of(Header { start: Some(pointer.assign(start)), condition, step, may_be_empty: false, trips })
        })
    }

    /// The element of an array that the test has, or else any integer.
    pub(super) fn known_element(&mut self) -> Shape {
        let elements = self.variables.iter().filter_map(|variable| match &variable.shape {
            Shape::Array(element, _) if element.is_integer() => Some((**element).clone()),
            _ => None,
        });
        let known = self.draw.pick(&elements.collect::<Vec<_>>()).cloned();
        known.unwrap_or_else(|| Shape::Int(self.int_kind()))
    }

    /// A block with an array of its own, on the stack or on the heap.
    pub(super) fn scope(&mut self) -> Option<Stmt> {
        let (element, length) = (Shape::Int(self.int_kind()), self.trips(self.policy.array_length.min(12)).max(2));
        let is_on_heap = self.draw.chance(35) && self.uses(Features::GNU).is_some();
        let shape = if is_on_heap { element.clone().pointer(length) } else { element.clone().array(length) };
        let size = Expr::from(ExprKind::SizeOfType(element.to_type().into()));
        let is_filled_by_loop = self.draw.chance(50);
        let initializer = match (is_on_heap, is_filled_by_loop) {
            (true, true) => Some(builtin("malloc", [Expr::int(length.into()).binary(Mul, size)]).into()),
            (true, false) => Some(builtin("calloc", [Expr::int(length.into()), size]).into()),
            (false, true) => None,
            (false, false) => Some(self.initializer(&shape)),
        };
        let fill = is_filled_by_loop.then(|| (self.local_name("i"), self.operand()));
        let (id, declaration) = self.register(shape, false);
        let mut block: Vec<Stmt> = vec![Declaration { initializer, ..declaration.clone() }.into()];
        // The block may move the pointer, and a sanitizer would report the leak.
        let allocation = is_on_heap.then(|| self.local_name("allocation"));
        if let Some(name) = &allocation {
            block.push(
                Declaration::new(name.clone(), declaration.ty).with_initializer(self.variables[id].expr()).into(),
            );
        }
        if let Some((counter, value)) = fill {
            let (index, op) = (Expr::name(counter.clone()), self.draw.one_of([Add, BitXor, BitAnd, Mul]));
            let value = if self.draw.chance(40) { value } else { value.binary(op, index.clone()) };
            block.push(Declaration::new(counter.clone(), IntKind::Int).into());
            block.push(counted_loop(
                &counter,
                length,
                vec![self.variables[id].expr().at_index(index).assign(value).into()],
            ));
        }
        self.sealed(|builder| {
            let value = builder.expression();
            block.push(builder.place_in(id, Access::Write, &Shape::is_integer).expr.assign(value).into());
            block.extend(builder.block(3));
            let mut result = builder.place_in(id, Access::Read, &Shape::is_integer).expr;
            if builder.draw.chance(30) {
                let last = builder.variables[id].expr().at_index(plus(Expr::int(length.into()), -1));
                result = result.binary(builder.draw.one_of(COMPARISONS), last);
            }
            builder.variables[id].is_in_scope = false;
            block.push(builder.store(result).into());
        });
        block.extend(allocation.map(|name| builtin("free", [Expr::name(name)]).into()));
        Some(block.into())
    }
}
