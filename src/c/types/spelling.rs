//! Turns a resolved type back into syntax.

use super::{Kind, Length, TypeId, Types};
use crate::c::syntax::{Declaration, Expr, Record, Signature, Type, TypeKind};

impl Types {
    /// An enumeration becomes its integer type. None if the type has a record without a tag, or a variable length.
    pub fn to_syntax(&self, ty: TypeId) -> Option<Type> {
        let number = |value: u64| Some(Box::new(Expr::int(value.try_into().ok()?)));
        let kind = match self.kind(ty) {
            Kind::Void => TypeKind::Void,
            Kind::Int(kind) => TypeKind::Int(kind),
            Kind::BitInt(int) => TypeKind::BitInt { signed: int.signed, width: number(int.width.into())? },
            Kind::Float(kind) => TypeKind::Float(kind),
            Kind::Pointer(pointee) => TypeKind::Pointer(self.to_syntax(pointee)?.into()),
            Kind::Array(_, Length::Variable(_)) => return None,
            Kind::Array(element, Length::Unknown) => TypeKind::Array(self.to_syntax(element)?.into(), None),
            Kind::Array(element, Length::Fixed(length)) => {
                TypeKind::Array(self.to_syntax(element)?.into(), number(length))
            }
            Kind::Vector(lane, _) => TypeKind::Vector(self.to_syntax(lane)?.into(), number(self.size(ty)?)?),
            Kind::Record(_) => {
                let record = self.record(ty)?;
                TypeKind::Record(Record::tagged(record.kind, record.tag.clone()?).into())
            }
            Kind::Function(_) => {
                let function = self.signature(ty)?;
                let parameters = function.parameters.iter().map(|&ty| self.to_syntax(ty).map(Declaration::unnamed));
                TypeKind::Function(Box::new(Signature {
                    result: self.to_syntax(function.result)?,
                    parameters: parameters.collect::<Option<_>>()?,
                    variadic: function.variadic,
                    prototype: function.prototype,
                }))
            }
        };
        Some(Type { kind, qualifiers: self.description(ty).qualifiers })
    }

    /// For messages.
    pub fn describe(&self, ty: TypeId) -> String {
        self.to_syntax(ty).map_or_else(|| "an unnamed type".into(), |ty| format!("`{ty}`"))
    }
}
