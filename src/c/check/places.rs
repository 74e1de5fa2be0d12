//! Lvalues: finding them, reading them, writing them and taking their address.

use super::conversions::Operand;
use super::scopes::Binding;
use super::{Checked, Checker};
use crate::c::ir::{Access, Assign, Effects, LocalId, Node, Op, Place, Root, Subscript, Update};
use crate::c::syntax::{BinaryOp, Expr, IntKind};
use crate::c::types::{Description, Kind, Length, MAX_SIZE, TypeId};
use crate::c::value::{ObjectId, Value};

/// An expression, before an array decays or an lvalue is read.
pub enum Lowered {
    Value(Operand),
    Lvalue(Path),
    /// A member or a lane of a value.
    PartOfValue(Path),
}

/// A place whose path may still be extended.
pub struct Path {
    pub place: Place,
    /// The path ends at the last member of what a pointer points to. An array there may be longer than its type says.
    is_trailing: bool,
}

impl Lowered {
    pub fn ty(&self) -> TypeId {
        match self {
            Self::Value(operand) => operand.ty,
            Self::Lvalue(path) | Self::PartOfValue(path) => path.place.access.ty,
        }
    }

    pub fn bit_width(&self) -> Option<u8> {
        match self {
            Self::Value(operand) => operand.bit_width,
            Self::Lvalue(path) | Self::PartOfValue(path) => path.place.access.bits.map(|bits| bits.width),
        }
    }

    pub fn effects(&self) -> Effects {
        match self {
            Self::Value(operand) => operand.node.effects,
            Self::Lvalue(path) | Self::PartOfValue(path) => path.place.effects(),
        }
    }
}

impl<'t> Checker<'t> {
    fn place(&self, root: Root, operand: Option<Node>, ty: TypeId) -> Place {
        Place::new(root, operand, Access::new(&self.types, ty, None))
    }

    pub(super) fn lvalue(&self, root: Root, operand: Option<Node>, ty: TypeId) -> Lowered {
        Lowered::Lvalue(Path { place: self.place(root, operand, ty), is_trailing: matches!(root, Root::Pointer(_)) })
    }

    pub(super) fn name(&mut self, name: &'t str) -> Checked<Lowered> {
        Ok(match self.names.get(name) {
            Some(Binding::Local(local)) => {
                self.lvalue(self.local_root(local), None, self.body.function.locals[local as usize].ty)
            }
            Some(Binding::Symbol(symbol, ty)) => {
                self.symbols[symbol as usize].is_used = true;
                self.lvalue(Root::Symbol(symbol), None, ty)
            }
            Some(Binding::Parameter(ty)) => {
                let unknown = self.unsupported_node("a length from a prototype");
                self.lvalue(Root::Temporary, Some(unknown), ty)
            }
            Some(Binding::Enumerator(value, ty)) => Lowered::Value(Operand::new(self.constant(value), ty)),
            Some(Binding::Type(_)) => return self.invalid(format!("the type `{name}` is used as a value")),
            None => match (name, self.body.name) {
                ("__func__" | "__FUNCTION__", Some(function)) => self.string(&function.into(), true)?,
                ("true" | "false", _) if self.types.target.is_c23 => {
                    Lowered::Value(Operand::new(self.constant((name == "true").into()), TypeId::int(IntKind::Bool)))
                }
                ("__PRETTY_FUNCTION__", _) => {
                    // GCC and Clang spell it differently, but `assert` needs it to exist.
                    let ty = self.types.of(Kind::Array(TypeId::CHAR, Length::Unknown));
                    let symbol = self.add_symbol(name, ty, None)?;
                    self.lvalue(Root::Symbol(symbol), None, ty)
                }
                _ if name.starts_with("__builtin_") => return self.unsupported(format!("`{name}`")),
                _ => return self.invalid(format!("`{name}` is not declared")),
            },
        })
    }

    pub(super) fn dereference(&mut self, pointer: Operand) -> Checked<Lowered> {
        let Some(ty) = self.types.pointee(pointer.ty) else { return self.invalid("a pointer is needed") };
        Ok(self.lvalue(Root::Pointer(ty), Some(pointer.node), ty))
    }

    /// Extends the path to a structure, an array or a vector.
    fn extend(&mut self, whole: Lowered, step: impl FnOnce(&mut Self, &mut Path) -> Checked<()>) -> Checked<Lowered> {
        let (mut path, wrap): (_, fn(Path) -> Lowered) = match whole {
            Lowered::Lvalue(path) => (path, Lowered::Lvalue),
            Lowered::PartOfValue(path) => (path, Lowered::PartOfValue),
            Lowered::Value(Operand { node, ty, .. }) => {
                (Path { place: self.place(Root::Temporary, Some(node), ty), is_trailing: false }, Lowered::PartOfValue)
            }
        };
        step(self, &mut path)?;
        if path.place.offset > MAX_SIZE {
            return self.unsupported("so large an offset");
        }
        Ok(wrap(path))
    }

    /// The type of a part of an object of type `whole`.
    fn part_type(&mut self, whole: TypeId, part: TypeId) -> TypeId {
        let part = self.types.qualified(part, self.types.qualifiers(whole));
        if !self.types.description(whole).may_alias && !self.types.record(whole).is_some_and(|record| record.may_alias)
        {
            return part;
        }
        self.types.intern(Description { may_alias: true, ..self.types.description(part) })
    }

    pub(super) fn member_of(&mut self, record: Lowered, name: &str) -> Checked<Lowered> {
        let Some(indices) = self.types.member_path(record.ty(), name) else {
            return self.invalid(format!("{} has no member `{name}`", self.types.describe(record.ty())));
        };
        self.extend(record, |checker, Path { place, is_trailing }| {
            for index in indices {
                let Some(record) = checker.types.record(place.access.ty) else { break };
                let (member, is_last) = (&record.members[index], index + 1 == record.members.len());
                let (ty, bits) = (member.ty, member.bits);
                place.offset += member.offset;
                place.in_union |= record.is_union();
                *is_trailing &= is_last || record.is_union();
                let ty = checker.part_type(place.access.ty, ty);
                place.access = Access::new(&checker.types, ty, bits);
            }
            Ok(())
        })
    }

    pub(super) fn subscript(&mut self, left: &'t Expr, right: &'t Expr) -> Checked<Lowered> {
        let (left, right) = (self.expr(left)?, self.expr(right)?);
        let (base, index) = if self.types.is_integer(left.ty()) { (right, left) } else { (left, right) };
        let index = self.rvalue(index)?;
        self.require(self.types.is_integer(index.ty), "a subscript is no integer")?;
        let (element, length) = match self.types.kind(base.ty()) {
            Kind::Array(element, length) if self.types.size(element).is_some() => (element, length),
            Kind::Vector(lane, lanes) => (lane, Length::Fixed(lanes.into())),
            _ => {
                let pointer = self.rvalue(base)?;
                let sum = self.binary(BinaryOp::Add, pointer, index)?;
                return self.dereference(sum);
            }
        };
        self.extend(base, |checker, Path { place, is_trailing }| {
            let whole = place.access.ty;
            let is_member = place.root != Root::Pointer(whole) && checker.types.lanes(whole).is_none();
            let limit = match length {
                Length::Fixed(length) if length > 0 && !(*is_trailing && is_member) => Some(length),
                _ => None,
            };
            let stride = checker.types.size(element).unwrap_or(0);
            match index.node.constant().and_then(|index| u64::try_from(index).ok()) {
                Some(index) if index < limit.unwrap_or(1 << 20) => place.offset += index * stride,
                _ => {
                    place.subscripts.push(Subscript { stride, limit });
                    place.operands.push(index.node);
                    place.is_tracked = Effects::may_conflict(place.operands.iter().map(|operand| operand.effects));
                }
            }
            *is_trailing = false;
            let element = checker.part_type(whole, element);
            place.access = Access::new(&checker.types, element, None);
            Ok(())
        })
    }

    pub(super) fn value(&mut self, expr: &'t Expr) -> Checked<Operand> {
        self.at(expr.position, Some(expr), |checker| {
            checker.expr_here(expr).and_then(|lowered| checker.rvalue(lowered))
        })
    }

    /// Reads an lvalue, or lets an array or a function decay.
    pub(super) fn rvalue(&mut self, lowered: Lowered) -> Checked<Operand> {
        let bit_width = lowered.bit_width();
        let mut place = match lowered {
            Lowered::Value(operand) => return Ok(operand),
            Lowered::Lvalue(path) | Lowered::PartOfValue(path) => path.place,
        };
        let ty = place.access.ty;
        let node = match (self.types.kind(ty), place.root) {
            (Kind::Array(..) | Kind::Function(_), _) => {
                return Ok(Operand::new(self.address(place)?, self.decayed(ty)));
            }
            (_, Root::Register(local)) => self.node(Op::Register(local), Effects::READS_REGISTER),
            (Kind::Void, _) => place.operands.pop().unwrap_or_else(|| self.constant(0)),
            _ => {
                self.require(self.types.is_complete(ty), "a value of an incomplete type")?;
                let effects = place.effects() | Effects::READS_MEMORY;
                self.node(Op::Load(place.into()), effects)
            }
        };
        Ok(Operand { node, ty: self.types.unqualified(ty), bit_width })
    }

    pub(super) fn address_of(&mut self, lowered: Lowered) -> Checked<Operand> {
        let Lowered::Lvalue(Path { place, .. }) = lowered else {
            return self.invalid("the address of what is no lvalue");
        };
        self.require(place.access.bits.is_none(), "the address of a bit-field")?;
        self.refuse_bit_int(place.access.ty)?;
        let ty = self.types.pointer(place.access.ty);
        Ok(Operand::new(self.address(place)?, ty))
    }

    fn address(&mut self, mut place: Place) -> Checked<Node> {
        match (place.root, &place.operands[..]) {
            (Root::Register(_), _) => return self.unsupported("this way to take an address"),
            (Root::Symbol(symbol), []) => {
                return Ok(self.node(Op::Constant(Value::pointer(ObjectId(symbol), place.offset)), Effects::empty()));
            }
            (Root::Pointer(_), [_]) if place.offset == 0 => return Ok(place.operands.remove(0)),
            // The traditional `offsetof`.
            (Root::Pointer(_), [pointer]) if pointer.constant() == Some(0) => {
                return Ok(self.constant(place.offset.into()));
            }
            _ => {}
        }
        // A pointer may go one past the end.
        place
            .subscripts
            .iter_mut()
            .for_each(|subscript| subscript.limit = subscript.limit.map(|limit| limit.saturating_add(1)));
        let effects = place.effects();
        Ok(self.node(Op::Address(place.into()), effects))
    }

    pub(super) fn modifiable(&mut self, expr: &'t Expr) -> Checked<Place> {
        let Lowered::Lvalue(Path { place, .. }) = self.expr(expr)? else { return self.invalid("an lvalue is needed") };
        let ty = place.access.ty;
        let is_object = self.types.is_complete(ty) && !matches!(self.types.kind(ty), Kind::Array(..));
        self.require(is_object && !self.types.has_const(ty), "an assignment to what cannot be modified").map(|()| place)
    }

    pub(super) fn store(&mut self, place: Place, value: Node, update: Option<Update>) -> Node {
        let (read, write) = match place.root {
            Root::Register(_) => (Effects::READS_REGISTER, Effects::WRITES_REGISTER),
            _ => (Effects::READS_MEMORY, Effects::WRITES_MEMORY),
        };
        let finding = place.effects() | if update.is_some() { read } else { Effects::empty() };
        let is_tracked = Effects::may_conflict([finding, value.effects]);
        let effects = finding | value.effects | write;
        Node { is_tracked, ..self.node(Op::Assign(Assign { place, value, update }.into()), effects) }
    }

    pub(super) fn set_register(&mut self, local: LocalId, value: Node) -> Node {
        let place = self.place(Root::Register(local), None, self.body.function.locals[local as usize].ty);
        self.store(place, value, None)
    }
}
