//! Declares variables when they are first wanted, so that a test has none that it does not use.

use super::places::Access;
use super::{Builder, Counter, Shape};
use crate::c::syntax::{BinaryOp, Declaration, Expr, Initializer, IntKind, Name, Qualifiers, Storage, TypeKind};
use crate::generate::native::inputs::Input;
use crate::generate::native::literals::plus;

const MOST_INPUTS: usize = 5;

pub struct Variable {
    pub name: Name,
    pub shape: Shape,
    /// The number of its function. None for a global.
    pub owner: Option<u32>,
    /// False after the end of its block.
    pub is_in_scope: bool,
    /// False while something relies on its value.
    pub is_writable: bool,
    pub is_volatile: bool,
    pub is_written: bool,
    /// Nothing has read it since it was written.
    pub is_unread: bool,
    /// The compiler can see its first value.
    pub is_known: bool,
}

impl Variable {
    pub fn is_global(&self) -> bool {
        self.owner.is_none()
    }

    pub fn expr(&self) -> Expr {
        Expr::name(self.name.clone())
    }
}

/// An index into the builder's variables.
pub type VariableId = usize;

fn stem(shape: &Shape) -> &'static str {
    match shape {
        Shape::Array(..) => "a",
        Shape::Pointer(..) => "p",
        Shape::Record(_) => "r",
        _ => "v",
    }
}

impl Builder<'_> {
    /// Makes a variable known, which the caller declares.
    pub(super) fn register(&mut self, shape: Shape, is_global: bool) -> (VariableId, Declaration) {
        let name = if is_global { self.global_name(stem(&shape)) } else { self.local_name(stem(&shape)) };
        let declaration = Declaration::new(name.clone(), shape.to_type());
        self.variables.push(Variable {
            name,
            shape,
            owner: (!is_global).then_some(self.frame.number),
            is_in_scope: true,
            is_writable: true,
            is_volatile: false,
            is_written: false,
            is_unread: false,
            is_known: false,
        });
        (self.variables.len() - 1, declaration)
    }

    pub(super) fn new_global(
        &mut self,
        shape: Shape,
        initializer: Option<Initializer>,
        storage: Storage,
    ) -> VariableId {
        let is_volatile = shape.is_integer() && self.draw.chance(self.policy.volatiles);
        let (id, mut declaration) = self.register(shape, true);
        if is_volatile {
            declaration.ty = declaration.ty.qualified(Qualifiers::VOLATILE);
        }
        (self.variables[id].is_volatile, self.variables[id].is_known) = (is_volatile, storage == Storage::Static);
        self.declarations.push(Declaration { initializer, storage, ..declaration }.into());
        id
    }

    pub(super) fn storage(&mut self) -> Storage {
        if self.draw.chance(self.policy.static_globals) { Storage::Static } else { Storage::Default }
    }

    pub(super) fn new_local(&mut self, shape: Shape, initializer: Option<Initializer>) -> VariableId {
        let (id, declaration) = self.register(shape, false);
        self.variables[id].is_known = true;
        self.frame.declarations.push(Declaration { initializer, ..declaration }.into());
        id
    }

    pub(super) fn new_parameter(&mut self, shape: Shape) -> VariableId {
        let (id, declaration) = self.register(shape, false);
        self.variables[id].is_unread = true;
        self.frame.parameters.push(declaration);
        id
    }

    /// A parameter of the test, or a global that the driver sets before each call. None if there are enough.
    pub(super) fn new_input(
        &mut self,
        kind: IntKind,
        range: Option<(i64, i64)>,
        is_global: bool,
    ) -> Option<VariableId> {
        if self.inputs.len() >= MOST_INPUTS {
            return None;
        }
        let is_global = is_global || self.frame.number > 0;
        let shape = Shape::Int(kind);
        let id = if is_global { self.new_global(shape, None, Storage::Default) } else { self.new_parameter(shape) };
        self.inputs.push(Input { kind, range, global: is_global.then(|| self.variables[id].name.clone()) });
        self.variables[id].is_writable = range.is_none();
        Some(id)
    }

    /// A global or a local, as the policy has it, with a first value.
    pub(super) fn new_variable(&mut self, shape: Shape, access: Access) -> VariableId {
        let (is_large, is_for_writing) = (matches!(shape, Shape::Array(_, 7..)), access == Access::Write);
        if access == Access::Read && !self.draw.chance(self.policy.known_values) {
            return self.new_unknown(shape);
        }
        let share = if is_large { 96 } else { self.policy.globals };
        if (!self.frame.is_pure || access == Access::Read) && self.draw.chance(share) {
            return self.new_initialized_global(shape, is_for_writing);
        }
        let initializer = match &shape {
            // Repair gives it a value if a run reads it. One that only dead code reads stays undefined.
            Shape::Int(_) if is_for_writing && self.draw.chance(25) => None,
            Shape::Int(_) if self.draw.chance(if is_for_writing { 30 } else { 70 }) => {
                Some(self.copy_of_parameter().map_or_else(|| self.initializer(&shape), Initializer::from))
            }
            Shape::Pointer(pointee, extent) => Some(self.first_address(pointee, *extent).into()),
            _ => Some(self.initializer(&shape)),
        };
        self.new_local(shape, initializer)
    }

    /// A variable whose value the compiler cannot see.
    fn new_unknown(&mut self, shape: Shape) -> VariableId {
        let is_global = self.draw.chance(self.policy.globals);
        if let Shape::Int(kind) = shape
            && self.draw.chance(80)
            && let Some(input) = self.new_input(kind, None, is_global)
        {
            return input;
        }
        let initializer = Some(self.initializer(&shape));
        self.new_global(shape, initializer, Storage::Default)
    }

    pub(super) fn new_initialized_global(&mut self, shape: Shape, is_for_writing: bool) -> VariableId {
        let has_pointers = match &shape {
            Shape::Array(element, _) => matches!(**element, Shape::Pointer(..)),
            shape => matches!(shape, Shape::Pointer(..)),
        };
        let zero_share = match (is_for_writing, shape.is_integer()) {
            (true, _) => 45,
            (false, true) => 25,
            (false, false) => 5,
        };
        let initializer = (has_pointers || !self.draw.chance(zero_share)).then(|| self.initializer(&shape));
        let storage = self.storage();
        self.new_global(shape, initializer, storage)
    }

    fn copy_of_parameter(&mut self) -> Option<Expr> {
        let is_integer = |parameter: &&Declaration| matches!(parameter.ty.kind, TypeKind::Int(_));
        let name = self.draw.pick(&self.frame.parameters).filter(is_integer)?.name.clone()?;
        let op = self.draw.one_of([BinaryOp::Add, BinaryOp::BitAnd, BinaryOp::BitXor, BinaryOp::Rem, BinaryOp::Gt]);
        Some(if self.draw.chance(50) { Expr::name(name) } else { Expr::name(name).binary(op, self.constant()) })
    }

    /// A value that differs between calls, and stays within a range.
    pub(super) fn bounded(&mut self, low: i64, high: i64) -> Counter {
        let kind = self.kind_that_holds(low.into(), high.into());
        let is_global = self.draw.chance(self.policy.globals / 2);
        if self.draw.chance(65)
            && let Some(input) = self.new_input(kind, Some((low, high)), is_global)
        {
            return Counter { expr: self.variables[input].expr(), low, high };
        }
        let value = self.nested(|builder| builder.operand());
        Counter { expr: plus(self.confined(value, (high - low + 1) as u32), low), low, high }
    }

    /// An `int` from 0 to below `count`, whatever the value.
    pub(super) fn confined(&mut self, value: Expr, count: u32) -> Expr {
        match count {
            1 => Expr::int(0),
            2 if self.draw.chance(50) => value.binary(self.draw.one_of([BinaryOp::Ne, BinaryOp::Gt]), Expr::int(0)),
            _ if count.is_power_of_two() || self.draw.chance(40) => {
                value.binary(BinaryOp::BitAnd, Expr::int((1 << count.ilog2()) - 1))
            }
            _ => {
                let kind = self.draw.one_of([IntKind::UnsignedChar, IntKind::UnsignedShort]);
                value.cast(kind).binary(BinaryOp::Rem, Expr::int(count.into()))
            }
        }
    }

    /// One of the policy's types if it can.
    pub(super) fn kind_that_holds(&mut self, low: i128, high: i128) -> IntKind {
        let kinds = [self.arithmetic_kind(), IntKind::Int, IntKind::LongLong];
        let holds = |kind: &IntKind| {
            [low, high].iter().all(|&value| {
                self.target.convert(value, *kind) == value && (value >= 0 || self.target.is_signed(*kind))
            })
        };
        kinds.into_iter().find(holds).unwrap_or(IntKind::UnsignedLongLong)
    }
}
