//! Which types are compatible, which may alias, and which type an operation on two others has.

use std::cmp::Ordering;

use super::{Description, FunctionType, Kind, Length, TypeId, Types};
use crate::c::syntax::{FloatKind, IntKind};

impl Types {
    /// C11 6.2.7
    pub fn compatible(&self, left: TypeId, right: TypeId) -> bool {
        if left == right {
            return true;
        }
        let (a, b) = (self.description(left), self.description(right));
        if a.qualifiers != b.qualifiers || a.enumeration.zip(b.enumeration).is_some_and(|(a, b)| a != b) {
            return false;
        }
        match (a.kind, b.kind) {
            (Kind::Pointer(a), Kind::Pointer(b)) => self.compatible(a, b),
            (Kind::Array(_, Length::Fixed(a)), Kind::Array(_, Length::Fixed(b))) if a != b => false,
            (Kind::Array(a, _), Kind::Array(b, _)) => self.compatible(a, b),
            (a, b) => match self.signature(left).zip(self.signature(right)) {
                Some((a, b)) => self.compatible(a.result, b.result) && self.compatible_parameters(a, b),
                None => a == b,
            },
        }
    }

    pub fn compatible_unqualified(&self, left: TypeId, right: TypeId) -> bool {
        match (self.kind(left), self.kind(right)) {
            (Kind::Array(_, Length::Fixed(a)), Kind::Array(_, Length::Fixed(b))) if a != b => false,
            (Kind::Array(a, _), Kind::Array(b, _)) => self.compatible_unqualified(a, b),
            _ => self.compatible(self.unqualified(left), self.unqualified(right)),
        }
    }

    fn compatible_parameters(&self, a: &FunctionType, b: &FunctionType) -> bool {
        let survives_promotion = |f: &FunctionType| {
            !f.variadic && f.parameters.iter().all(|&ty| self.kind(self.promoted_argument(ty)) == self.kind(ty))
        };
        match (a.prototype, b.prototype) {
            (true, true) => {
                (a.variadic, a.parameters.len()) == (b.variadic, b.parameters.len())
                    && a.parameters.iter().zip(&b.parameters).all(|(&a, &b)| self.compatible(a, b))
            }
            _ => survives_promotion(a) && survives_promotion(b),
        }
    }

    /// Of two compatible types, one that says all that either does.
    pub fn composite(&mut self, left: TypeId, right: TypeId) -> TypeId {
        let kind = match (self.kind(left), self.kind(right)) {
            _ if left == right => return left,
            (Kind::Pointer(a), Kind::Pointer(b)) => Kind::Pointer(self.composite(a, b)),
            (Kind::Array(a, Length::Unknown), Kind::Array(b, length))
            | (Kind::Array(a, _), Kind::Array(b, length @ Length::Fixed(_)))
            | (Kind::Array(a, length), Kind::Array(b, _)) => Kind::Array(self.composite(a, b), length),
            _ if self.signature(left).is_some_and(|signature| !signature.prototype) => return right,
            _ => return left,
        };
        self.intern(Description { kind, ..self.description(left) })
    }

    /// The integer promotions.
    pub fn promoted(&self, ty: TypeId) -> TypeId {
        self.int_kind(ty).map_or(ty, |kind| TypeId::int(self.target.promoted(kind)))
    }

    /// The default argument promotions.
    pub fn promoted_argument(&self, ty: TypeId) -> TypeId {
        if self.kind(ty) == Kind::Float(FloatKind::Float) {
            TypeId::float(FloatKind::Double)
        } else {
            self.promoted(ty)
        }
    }

    /// The usual arithmetic conversions.
    pub fn common(&self, left: TypeId, right: TypeId) -> Option<TypeId> {
        Some(match (self.kind(left), self.kind(right)) {
            (Kind::Float(a), Kind::Float(b)) => TypeId::float(a.max(b)),
            (Kind::Float(kind), Kind::Int(_) | Kind::BitInt(_))
            | (Kind::Int(_) | Kind::BitInt(_), Kind::Float(kind)) => TypeId::float(kind),
            (Kind::BitInt(a), Kind::BitInt(b)) => {
                self.unqualified(if (a.width, !a.signed) > (b.width, !b.signed) { left } else { right })
            }
            (Kind::Int(_), Kind::BitInt(_)) => return self.common(right, left),
            // Of two types of one width, the standard one has the higher rank.
            (Kind::BitInt(precise), Kind::Int(kind)) => {
                let kind = self.target.promoted(kind);
                match u32::from(precise.width).cmp(&self.target.width(kind)) {
                    Ordering::Greater => self.unqualified(left),
                    Ordering::Equal if !precise.signed => TypeId::int(kind.to_unsigned()),
                    _ => TypeId::int(kind),
                }
            }
            (Kind::Int(a), Kind::Int(b)) => {
                let (a, b) = (self.target.promoted(a), self.target.promoted(b));
                let (low, high) = (a.min(b), a.max(b));
                TypeId::int(if self.target.int(high).includes(self.target.int(low)) {
                    high
                } else {
                    high.to_unsigned()
                })
            }
            _ => return None,
        })
    }

    /// Whether an lvalue of this type may access any object.
    pub fn aliases_everything(&self, ty: TypeId) -> bool {
        let Description { kind, may_alias, .. } = self.description(ty);
        may_alias
            || match kind {
                Kind::Int(kind) => kind.to_unsigned() == IntKind::UnsignedChar,
                Kind::Array(element, _) | Kind::Vector(element, _) => self.aliases_everything(element),
                Kind::Record(index) => self.records[index as usize].may_alias,
                _ => false,
            }
    }

    /// Whether an lvalue of one type may access an object of the other (C11 6.5p7). As in GCC and Clang, a vector
    /// counts as its lanes, qualifiers count at no level, and `void *` counts as any pointer.
    pub fn may_alias(&self, left: TypeId, right: TypeId) -> bool {
        match (self.kind(left), self.kind(right)) {
            (Kind::Array(element, _) | Kind::Vector(element, _), _) => self.may_alias(element, right),
            (_, Kind::Array(element, _) | Kind::Vector(element, _)) => self.may_alias(left, element),
            (Kind::Int(a), Kind::Int(b)) => a.to_unsigned() == b.to_unsigned(),
            (Kind::Pointer(a), Kind::Pointer(b)) => self.is_void(a) || self.is_void(b) || self.may_alias(a, b),
            (Kind::Function(_), Kind::Function(_)) => self.compatible(left, right),
            (a, b) => a == b,
        }
    }
}
