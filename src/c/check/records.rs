//! Declares and defines structures, unions and enumerations.

use super::scopes::{Binding, Tag};
use super::{Checked, Checker};
use crate::c::syntax::{Declaration, Enum, IntKind, Record, RecordKind, TypeKind};
use crate::c::target::Architecture;
use crate::c::types::{Description, Kind, Length, MAX_SIZE, MemberSpec, RecordInfo, TypeId, Types};

/// The type `va_list`, with the target's size. Only the builtins look inside it.
pub fn va_list(types: &mut Types) -> TypeId {
    let mut record = RecordInfo::incomplete(RecordKind::Struct, None);
    let words = match types.target.architecture {
        Architecture::X86_64 => 3,
        Architecture::I386 => 1,
        Architecture::Aarch64 => 4,
    };
    let ty = types.of(Kind::Array(TypeId::int(IntKind::Long), Length::Fixed(words)));
    types.lay_out(&mut record, vec![MemberSpec { name: None, ty, width: None, alignment: None, packed: false }], None);
    let record = add_record(types, record);
    if types.target.architecture == Architecture::X86_64 {
        types.of(Kind::Array(record, Length::Fixed(1)))
    } else {
        record
    }
}

fn add_record(types: &mut Types, record: RecordInfo) -> TypeId {
    types.records.push(record);
    types.of(Kind::Record(types.records.len() as u32 - 1))
}

impl<'t> Checker<'t> {
    pub(super) fn record_type(&mut self, record: &'t Record) -> Checked<TypeId> {
        let tag = record.tag.as_deref();
        let known =
            tag.and_then(
                |tag| if record.members.is_some() { self.tags.get_in_innermost(tag) } else { self.tags.get(tag) },
            );
        let Tag { ty, is_defined } = known.unwrap_or_else(|| self.declare_record(record));
        self.require(self.types.record(ty).is_some_and(|known| known.kind == record.kind), "a tag of another kind")?;
        let Some(members) = &record.members else { return Ok(ty) };
        self.require(!is_defined, "a tag is defined twice")?;
        let bind = |checker: &mut Self, ty| tag.map(|tag| checker.tags.insert(tag, Tag { ty, is_defined: true }));
        bind(self, ty);
        let defined = self.lay_out(record, members)?;
        match self.types.kind(ty) {
            Kind::Record(index) if self.types.size(ty).is_none() => self.types.records[index as usize] = defined,
            _ if self.types.record(ty).is_some_and(|shared| shared.has_same_layout(&defined)) => {}
            _ => {
                let own = add_record(&mut self.types, defined);
                bind(self, own);
                return Ok(own);
            }
        }
        Ok(ty)
    }

    /// Declares a record in the innermost scope. At file scope it is taken to be that of an earlier unit, until its
    /// definition says otherwise.
    pub(super) fn declare_record(&mut self, record: &'t Record) -> Tag {
        let first_member = record.members.iter().flatten().find_map(|member| member.name.as_deref());
        let key = record.tag.as_deref().or(first_member).map(|name| (record.tag.is_some(), name));
        let key = key.filter(|_| self.tags.is_file_scope());
        let shared = key.and_then(|key| self.shared_records.get(&key).copied()).filter(|&ty| {
            self.sites[self.site as usize].unit > 0
                && self.types.record(ty).is_some_and(|shared| shared.kind == record.kind)
        });
        let ty = shared
            .unwrap_or_else(|| add_record(&mut self.types, RecordInfo::incomplete(record.kind, record.tag.clone())));
        self.shared_records.extend(key.map(|key| (key, ty)));
        let tag = Tag { ty, is_defined: false };
        if let Some(name) = &record.tag {
            self.tags.insert(name, tag);
        }
        tag
    }

    fn lay_out(&mut self, record: &'t Record, members: &'t [Declaration]) -> Checked<RecordInfo> {
        let attributes = self.attributes(&record.attributes)?;
        let mut specs = Vec::with_capacity(members.len());
        for (index, member) in members.iter().enumerate() {
            let may_be_flexible = index > 0 && index + 1 == members.len() && record.kind == RecordKind::Struct;
            let spec = self.at(member.position, None, |checker| checker.member(member, may_be_flexible))?;
            specs.extend(spec.map(|spec| MemberSpec { packed: spec.packed || attributes.packed, ..spec }));
        }
        let total = specs.iter().fold(0u64, |total, spec| total.saturating_add(self.types.size(spec.ty).unwrap_or(0)));
        if total > MAX_SIZE {
            return self.unsupported("so large a type");
        }
        let mut info = RecordInfo {
            alignment: attributes.alignment.unwrap_or(1),
            may_alias: attributes.may_alias,
            ..RecordInfo::incomplete(record.kind, record.tag.clone())
        };
        self.types.lay_out(&mut info, specs, record.pack.map(|bytes| bytes.max(1).into()));
        for (index, member) in info.members.iter().enumerate() {
            let inner = self.types.record(member.ty).filter(|_| member.name.is_none());
            for name in member.name.iter().chain(inner.into_iter().flat_map(|inner| inner.names.keys())) {
                self.require(info.names.insert(name.clone(), index).is_none(), "two members have one name")?;
            }
        }
        Ok(info)
    }

    /// None for a declaration that declares no member.
    fn member(&mut self, member: &'t Declaration, may_be_flexible: bool) -> Checked<Option<MemberSpec>> {
        let (ty, attributes) = self.declared_type(member)?;
        let is_anonymous = matches!(&member.ty.kind, TypeKind::Record(record) if record.tag.is_none());
        if member.name.is_none() && member.bit_width.is_none() && !is_anonymous {
            return Ok(None);
        }
        self.refuse_bit_int(ty)?;
        if self.types.is_variably_modified(ty) {
            return self.unsupported("a member of variable length");
        }
        let is_flexible = may_be_flexible && matches!(self.types.kind(ty), Kind::Array(_, Length::Unknown));
        self.require(is_flexible || self.types.is_complete(ty), "a member of an incomplete type")?;
        let mut width = None;
        if let Some(expr) = &member.bit_width {
            let Some(kind) = self.types.int_kind(ty) else { return self.invalid("a bit-field that is no integer") };
            let (bits, least) = (self.integer_constant(expr)?, i128::from(member.name.is_some()));
            self.require((least..=self.types.target.width(kind).into()).contains(&bits), "a bad width of a bit-field")?;
            if attributes.alignment.is_some() || self.types.description(ty).alignment.is_some() || bits > 120 {
                return self.unsupported("a bit-field with an alignment, or of more than 120 bits,");
            }
            width = Some(bits as u8);
        }
        Ok(Some(MemberSpec {
            name: member.name.clone(),
            ty,
            width,
            alignment: attributes.alignment,
            packed: attributes.packed,
        }))
    }

    pub(super) fn enum_type(&mut self, enumeration: &'t Enum) -> Checked<TypeId> {
        let tag = enumeration.tag.as_deref();
        let Some(enumerators) = &enumeration.enumerators else {
            let Some(Tag { ty, .. }) = tag.and_then(|tag| self.tags.get(tag)) else {
                return self.unsupported("an enumeration that is used before it is defined");
            };
            return self.require(self.types.int_kind(ty).is_some(), "a tag of another kind").map(|()| ty);
        };
        self.require(tag.and_then(|tag| self.tags.get_in_innermost(tag)).is_none(), "a tag is defined twice")?;
        let Some(first) = enumerators.first() else { return self.invalid("an empty enumeration") };
        let mut values: Vec<i128> = Vec::with_capacity(enumerators.len());
        for enumerator in enumerators {
            let (value, ty) = match &enumerator.value {
                Some(expr) => self.typed_constant(expr)?,
                None => (values.last().map_or(0, |last| last.saturating_add(1)), TypeId::int(IntKind::LongLong)),
            };
            let ty = if i32::try_from(value).is_ok() { TypeId::INT } else { ty };
            self.bind(&enumerator.name, Binding::Enumerator(value, ty))?;
            values.push(value);
        }
        let packed = self.attributes(&enumeration.attributes)?.packed;
        if enumeration.attributes.iter().any(|attribute| matches!(&*attribute.name, "mode" | "aligned")) {
            return self.unsupported("this attribute of an enumeration");
        }
        let is_signed = values.iter().any(|&value| value < 0);
        let kinds = [IntKind::SignedChar, IntKind::Short, IntKind::Int, IntKind::Long, IntKind::LongLong];
        let mut kinds =
            kinds[if packed { 0 } else { 2 }..].iter().map(|&kind| if is_signed { kind } else { kind.to_unsigned() });
        let Some(kind) =
            kinds.find(|&kind| values.iter().all(|&value| self.types.target.int(kind).wrap(value) == value))
        else {
            return self.invalid("an enumerator is too large");
        };
        let next = self.enumerations.len() as u32;
        let number = *self.enumerations.entry(&first.name).or_insert(next);
        let ty =
            self.types.intern(Description { enumeration: Some(number), ..self.types.description(TypeId::int(kind)) });
        for (enumerator, value) in enumerators.iter().zip(values).filter(|(_, value)| i32::try_from(*value).is_err()) {
            self.names.insert(&enumerator.name, Binding::Enumerator(value, ty));
        }
        if let Some(tag) = tag {
            self.tags.insert(tag, Tag { ty, is_defined: true });
        }
        Ok(ty)
    }
}
