//! Reads the GNU attributes that change what a program means, and refuses those that are not known.

use super::{Checked, Checker};
use crate::c::ir::Effects;
use crate::c::syntax::{Attribute, ExprKind, IntKind};
use crate::c::types::{Description, Kind, TypeId};

/// Attributes that steer optimisation or warnings, and promise nothing that a program could break.
const HARMLESS: &str = "noinline noclone noipa no_icf always_inline flatten used unused maybe_unused retain hot cold \
    nothrow leaf artificial deprecated warn_unused_result format format_arg sentinel fallthrough visibility \
    externally_visible optnone minsize nodebug no_instrument_function no_sanitize no_sanitize_address \
    no_sanitize_undefined no_stack_protector stack_protect nonstring nocommon common gnu_inline no_reorder \
    warning error gcc_struct regparm cdecl";

/// Attributes that change a layout or the flow of control, and so count even in a system header.
const NEVER_HARMLESS: [&str; 6] =
    ["vector_size", "ext_vector_type", "transparent_union", "scalar_storage_order", "ms_struct", "cleanup"];

const MAX_ALIGNMENT: i128 = 1 << 28;

#[derive(Default)]
pub struct Attributes<'t> {
    pub alignment: Option<u64>,
    pub packed: bool,
    pub may_alias: bool,
    pub noreturn: bool,
    pub forbidden: Effects,
    mode: Option<&'t str>,
}

impl<'t> Checker<'t> {
    pub(super) fn attributes(&mut self, list: &'t [Attribute]) -> Checked<Attributes<'t>> {
        let mut found = Attributes::default();
        for Attribute { name, arguments } in list {
            match (&**name, &arguments[..]) {
                ("aligned", []) => found.alignment = found.alignment.max(Some(16)),
                ("aligned", [argument]) => {
                    let bytes = self.integer_constant(argument)?;
                    self.require((0..=MAX_ALIGNMENT).contains(&bytes) && bytes.count_ones() <= 1, "a bad alignment")?;
                    found.alignment = found.alignment.max((bytes > 0).then_some(bytes as u64));
                }
                ("packed", _) => found.packed = true,
                ("may_alias", _) => found.may_alias = true,
                ("noreturn", _) => found.noreturn = true,
                ("const", _) => found.forbidden |= Effects::MEMORY,
                ("pure", _) => found.forbidden |= Effects::WRITES_MEMORY,
                ("mode", [argument]) => match &argument.kind {
                    ExprKind::Name(mode) => found.mode = Some(mode.trim_matches('_')),
                    _ => return self.invalid("a bad mode"),
                },
                ("optimize", _) if arguments.iter().all(|argument| is_only_a_level_or_pass(&argument.kind)) => {}
                (name, _) if self.in_header && !NEVER_HARMLESS.contains(&name) => {}
                (name, _) if HARMLESS.split(' ').any(|harmless| harmless == name) => {}
                (name, _) => return self.unsupported(format!("the attribute `{name}`")),
            }
        }
        Ok(found)
    }

    pub(super) fn with_mode(&mut self, ty: TypeId, attributes: &Attributes) -> Checked<TypeId> {
        let Some(mode) = attributes.mode else { return Ok(ty) };
        let target = &self.types.target;
        let signed = match mode {
            "QI" | "byte" => Some(IntKind::SignedChar),
            "HI" => Some(IntKind::Short),
            "SI" => Some(IntKind::Int),
            "DI" => Some(if target.word == 8 { IntKind::Long } else { IntKind::LongLong }),
            "TI" => target.has_int128().then_some(IntKind::Int128),
            "word" | "pointer" => Some(target.ptrdiff()),
            _ => None,
        };
        let Some((signed, old)) = signed.zip(self.types.int_kind(ty)) else {
            return self.unsupported(format!("the mode `{mode}`"));
        };
        let kind = Kind::Int(if target.is_signed(old) { signed } else { signed.to_unsigned() });
        Ok(self.types.intern(Description { kind, ..self.types.description(ty) }))
    }

    /// Applies the attributes of a `typedef`, which become part of the type.
    pub(super) fn with_type_attributes(&mut self, ty: TypeId, attributes: &Attributes) -> TypeId {
        let old = self.types.description(ty);
        self.types.intern(Description {
            alignment: attributes.alignment.map(|bytes| bytes as u32).or(old.alignment),
            may_alias: attributes.may_alias || old.may_alias,
            ..old
        })
    }
}

fn is_only_a_level_or_pass(argument: &ExprKind) -> bool {
    let ExprKind::String(text) = argument else { return matches!(argument, ExprKind::Int(_)) };
    let is_harmless = |option: &str| {
        let option = option.trim_start_matches("-f").trim_start_matches("no-").trim_start_matches(['-', 'O']);
        option.len() <= 1 || ["tree-", "ipa-", "unroll-", "inline"].iter().any(|start| option.starts_with(start))
    };
    text.to_string_lossy().split(',').all(is_harmless)
}
