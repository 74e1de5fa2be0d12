//! Resolves types as they are written, and finds their sizes.

use super::attributes::Attributes;
use super::conversions::Operand;
use super::scopes::Binding;
use super::{Checked, Checker};
use crate::c::arithmetic::IntType;
use crate::c::builtins::{Builtin, Integer};
use crate::c::ir::{Effects, Node, Op, Operation, Operator};
use crate::c::syntax::{BinaryOp, Declaration, Expr, FloatKind, IntKind, Qualifiers, Signature, Type, TypeKind};
use crate::c::types::{FunctionType, Kind, Length, MAX_SIZE, TypeId};

const MAX_TYPE_DEPTH: u32 = 200;
const MAX_TYPE_NODES: u32 = 20_000;
const MAX_VECTOR_BYTES: i128 = 1024;

impl<'t> Checker<'t> {
    /// The lengths of variable-length arrays are left in `body.lengths`, for the caller to evaluate.
    pub(super) fn resolve(&mut self, ty: &'t Type) -> Checked<TypeId> {
        let resolved = self.nested(|checker| checker.resolve_kind(&ty.kind))?;
        if ty.qualifiers.atomic {
            return self.unsupported("`_Atomic`");
        }
        let is_pointer = self.types.pointee(self.types.innermost(resolved)).is_some();
        let is_parameter_array = matches!(ty.kind, TypeKind::Array(..));
        self.require(!ty.qualifiers.restrict || is_pointer || is_parameter_array, "`restrict` on what is no pointer")?;
        let complexity = self.types.complexity(resolved);
        if complexity.depth > MAX_TYPE_DEPTH || complexity.nodes > MAX_TYPE_NODES {
            return self.unsupported("so complex a type");
        }
        if self.types.size(resolved).is_some_and(|size| size > MAX_SIZE) {
            return self.unsupported("so large a type");
        }
        Ok(if is_parameter_array { resolved } else { self.types.qualified(resolved, ty.qualifiers) })
    }

    pub(super) fn refuse_bit_int(&self, ty: TypeId) -> Checked<()> {
        if self.types.is_bit_int(ty) { self.unsupported("this use of a `_BitInt`") } else { Ok(()) }
    }

    fn resolve_kind(&mut self, kind: &'t TypeKind) -> Checked<TypeId> {
        Ok(match kind {
            TypeKind::Void => TypeId::VOID,
            TypeKind::Int(kind) => self.int_type(*kind)?,
            TypeKind::Float(kind) => TypeId::float(*kind),
            &TypeKind::BitInt { signed, ref width } => {
                let width = self.integer_constant(width)?;
                self.require(width > signed.into(), "a `_BitInt` that is too narrow")?;
                if width > (2 * self.types.target.pointer_width()).into() {
                    return self.unsupported("so wide a `_BitInt`");
                }
                self.types.of(Kind::BitInt(IntType { width: width as u8, signed }))
            }
            TypeKind::Complex(_) => return self.unsupported("`_Complex`"),
            TypeKind::Named(name) => self.named_type(name)?,
            TypeKind::Pointer(pointee) => {
                let pointee = self.resolve(pointee)?;
                self.refuse_bit_int(pointee)?;
                self.types.pointer(pointee)
            }
            TypeKind::Array(element, length) => {
                let element = self.resolve(element)?;
                self.refuse_bit_int(element)?;
                self.require(self.types.is_complete(element), "an array of an incomplete type")?;
                let size = self.types.size(element).unwrap_or(0);
                self.require(size.is_multiple_of(self.types.alignment(element)), "an array of misaligned elements")?;
                let length = length.as_ref().map_or(Ok(Length::Unknown), |length| self.length(length))?;
                self.types.of(Kind::Array(element, length))
            }
            TypeKind::Vector(lane, bytes) => self.vector_type(lane, bytes)?,
            TypeKind::Function(signature) => self.function_type(signature)?,
            TypeKind::Record(record) => self.record_type(record)?,
            TypeKind::Enum(enumeration) => self.enum_type(enumeration)?,
            TypeKind::TypeOf(expr) => {
                let lowered = self.expr(expr)?;
                if self.types.is_variably_modified(lowered.ty()) && lowered.effects().intersects(Effects::WRITES) {
                    return self.unsupported("a side effect in `typeof`");
                }
                self.require(lowered.bit_width().is_none(), "`typeof` of a bit-field")?;
                lowered.ty()
            }
            TypeKind::TypeOfType(ty) => self.resolve(ty)?,
            TypeKind::Inferred => return self.invalid("`__auto_type` without a plain initialiser"),
            TypeKind::Attributed(ty, list) => {
                let (ty, attributes) = (self.resolve(ty)?, self.attributes(list)?);
                let ty = self.with_mode(ty, &attributes)?;
                self.with_type_attributes(ty, &attributes)
            }
        })
    }

    fn int_type(&self, kind: IntKind) -> Checked<TypeId> {
        self.require(kind < IntKind::Int128 || self.types.target.has_int128(), "this target has no `__int128`")?;
        Ok(TypeId::int(kind))
    }

    fn named_type(&self, name: &str) -> Checked<TypeId> {
        match (self.names.get(name), name) {
            (Some(Binding::Type(ty)), _) => Ok(ty),
            (None, "__builtin_va_list") => Ok(self.va_list),
            (None, "__int128_t") => self.int_type(IntKind::Int128),
            (None, "__uint128_t") => self.int_type(IntKind::UnsignedInt128),
            (None, "bool") => Ok(TypeId::int(IntKind::Bool)),
            (None, _) if name.starts_with('_') => self.unsupported(format!("the type `{name}`")),
            _ => self.invalid(format!("`{name}` is no type")),
        }
    }

    fn length(&mut self, expr: &'t Expr) -> Checked<Length> {
        let length = self.integer(expr)?;
        if let Some(length) = length.node.constant() {
            return u64::try_from(length).map(Length::Fixed).or_else(|_| self.invalid("an array of negative length"));
        }
        if self.body.in_prototype {
            return Ok(Length::Variable(None));
        }
        self.require(self.body.is_function(), "an array of variable length at file scope")?;
        let size_type = self.types.size_type();
        let checked = self.builtin_call(Builtin::Integer(Integer::ArrayLength), vec![length], size_type);
        let local = self.body.add_register(size_type);
        let assignment = self.set_register(local, checked.node);
        self.body.lengths.push(assignment);
        Ok(Length::Variable(Some(local)))
    }

    fn vector_type(&mut self, lane: &'t Type, bytes: &'t Expr) -> Checked<TypeId> {
        let (lane, bytes) = (self.resolve(lane)?, self.integer_constant(bytes)?);
        let lane_type = match self.types.kind(lane) {
            Kind::Int(kind) if kind != IntKind::Bool => TypeId::int(kind),
            Kind::Float(kind) if kind != FloatKind::LongDouble => TypeId::float(kind),
            _ => return self.unsupported("a vector of this type"),
        };
        let size = i128::from(self.types.size(lane).unwrap_or(1));
        self.require(bytes >= size && bytes.count_ones() == 1, "a bad size of a vector")?;
        if bytes > MAX_VECTOR_BYTES {
            return self.unsupported("so large a vector");
        }
        let vector = self.types.of(Kind::Vector(lane_type, (bytes / size) as u32));
        Ok(self.types.qualified(vector, self.types.qualifiers(lane)))
    }

    fn function_type(&mut self, signature: &'t Signature) -> Checked<TypeId> {
        let result = self.resolve(&signature.result)?;
        let is_returnable = !matches!(self.types.kind(result), Kind::Array(..) | Kind::Function(_));
        self.require(is_returnable, "a function that returns an array or a function")?;
        let declared = if signature.prototype { &signature.parameters[..] } else { &[] };
        let was_in_prototype = std::mem::replace(&mut self.body.in_prototype, true);
        let parameters = self.scoped(|checker| {
            let parameter = |declaration: &'t Declaration| {
                let ty = checker.parameter_type(declaration)?;
                if let Some(name) = &declaration.name {
                    checker.bind(name, Binding::Parameter(ty))?;
                }
                Ok(checker.types.unqualified(ty))
            };
            declared.iter().map(parameter).collect::<Checked<Vec<_>>>()
        });
        self.body.in_prototype = was_in_prototype;
        let mut parameters = parameters?;
        if parameters == [TypeId::VOID] && declared[0].name.is_none() {
            parameters.clear();
        }
        self.require(!parameters.iter().any(|&ty| self.types.is_void(ty)), "a parameter of type `void`")?;
        let Signature { variadic, prototype, .. } = *signature;
        Ok(self.types.function(FunctionType {
            result: self.types.unqualified(result),
            parameters,
            variadic,
            prototype,
        }))
    }

    pub(super) fn declared_type(&mut self, declaration: &'t Declaration) -> Checked<(TypeId, Attributes<'t>)> {
        let (ty, attributes) = (self.resolve(&declaration.ty)?, self.attributes(&declaration.attributes)?);
        Ok((self.with_mode(ty, &attributes)?, attributes))
    }

    /// An array or a function becomes a pointer.
    pub(super) fn parameter_type(&mut self, declaration: &'t Declaration) -> Checked<TypeId> {
        let (ty, _) = self.declared_type(declaration)?;
        let is_written_as_array = matches!(declaration.ty.kind, TypeKind::Array(..));
        let qualifiers = if is_written_as_array { declaration.ty.qualifiers } else { Qualifiers::default() };
        let decayed = self.decayed(ty);
        Ok(self.types.qualified(decayed, qualifiers))
    }

    pub(super) fn decayed(&mut self, ty: TypeId) -> TypeId {
        match self.types.kind(ty) {
            Kind::Array(element, _) => self.types.pointer(element),
            Kind::Function(_) => self.types.pointer(ty),
            _ => ty,
        }
    }

    /// Resolves a type in an expression, and has the lengths of its arrays evaluated before what `inside` makes.
    pub(super) fn with_type(
        &mut self,
        ty: &'t Type,
        inside: impl FnOnce(&mut Self, TypeId) -> Checked<Operand>,
    ) -> Checked<Operand> {
        let earlier = self.body.lengths.len();
        let ty = self.resolve(ty)?;
        let lengths = self.body.lengths.split_off(earlier);
        let mut operand = inside(self, ty)?;
        for length in lengths {
            operand.node = self.sequence(length, operand.node);
        }
        Ok(operand)
    }

    /// As in GNU C, `void` and functions have size 1.
    pub(super) fn size_of(&mut self, ty: TypeId) -> Checked<Node> {
        if let Some(size) = self.types.size(ty) {
            return Ok(self.constant(size.into()));
        }
        let (element, length) = match self.types.kind(ty) {
            Kind::Void | Kind::Function(_) => return Ok(self.constant(1)),
            Kind::Array(element, Length::Fixed(length)) => (element, self.constant(length.into())),
            Kind::Array(element, Length::Variable(Some(local))) if self.body.is_register(local) => {
                (element, self.node(Op::Register(local), Effects::READS_REGISTER))
            }
            Kind::Array(element, Length::Variable(_)) => (element, self.unsupported_node("a length from a prototype")),
            _ => return self.invalid("the size of an incomplete type"),
        };
        let element = self.size_of(element)?;
        Ok(self.operate(Operation::Scalar(Operator::Int(BinaryOp::Mul, self.types.address_type())), length, element))
    }
}
