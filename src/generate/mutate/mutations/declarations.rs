//! Mutations of types and declarations.

use rand::RngExt;
use rand::seq::IteratorRandom;

use super::survey::{Class, Survey};
use super::{template, values};
use crate::c::edits::{Change, Edit, Node};
use crate::c::syntax::*;
use crate::random::Rng;

const OF_FUNCTIONS: &str = "
    ‹noinline¦always_inline¦flatten¦cold¦hot¦used¦nothrow¦leaf›
    ‹const¦pure¦noreturn¦returns_twice¦malloc¦nonnull›
    ‹const¦pure¦returns_twice¦noreturn›
    ‹ms_abi¦naked¦no_split_stack¦force_align_arg_pointer¦preserve_most¦regcall¦vectorcall¦minsize¦optnone›
    ‹simd¦simd(\"inbranch\")¦transaction_safe¦constructor¦no_sanitize_address›
    optimize(\"‹O0¦O1¦O3¦Os¦Og¦Ofast¦non-call-exceptions¦trapv¦no-tree-dce¦unroll-loops¦rounding-math›\")
    target(\"‹avx2¦avx512f¦avx512bw,avx512vl¦xop¦bmi2¦sse4.2¦no-sse2¦no-sse¦arch=atom¦fpmath=387¦general-regs-only›\")
    target_clones(\"default\", \"‹avx2¦avx512f¦arch=haswell›\")
    ‹zero_call_used_regs(\"all\")¦patchable_function_entry(2, 1)¦no_caller_saved_registers›";

const OF_OBJECTS: &str = "
    aligned(‹1¦2¦32¦64¦4096¦32768›)
    ‹packed¦may_alias¦used¦unused¦nonstring›";

const OF_RECORDS: &str = "
    ‹packed¦ms_struct¦may_alias¦transparent_union›
    aligned(‹2¦32¦128¦4096›)
    scalar_storage_order(\"big-endian\")";

/// Of x86. Other targets refuse the mutant.
const REGISTERS: [&str; 6] = ["ax", "bx", "r12", "bp", "sp", "xmm1"];

fn attributes(templates: &str, rng: &mut Rng) -> Option<Vec<Attribute>> {
    let unit = parse(format!("int x __attribute__(({}));", template::draw(templates, rng))).ok()?;
    Some(unit.items.first()?.declaration()?.attributes.clone())
}

fn is_arithmetic(ty: &Type) -> bool {
    matches!(ty.kind, TypeKind::Int(_) | TypeKind::Float(_))
}

/// Another type for an arithmetic one. Most of what is done with an integer needs an integer.
fn another_type(survey: &Survey<'_>, old: &Type, rng: &mut Rng) -> Type {
    let class = survey.class_of(old);
    match (class, rng.random_range(0..12)) {
        _ if survey
            .nodes
            .parent::<Type>(old)
            .is_some_and(|it| matches!(it.kind, TypeKind::Vector(..) | TypeKind::Complex(_))) =>
        {
            values::element_type(if rng.random_bool(0.8) { class } else { Class::Floating }, rng)
        }
        // Another class of type often makes the program invalid, which only the checker can tell.
        (Class::Integer, _) if !survey.is_checked() && rng.random_bool(0.8) => values::integer_type(rng),
        (_, 0) if survey.is_checked() => values::vector_of(values::element_type(class, rng), rng),
        (Class::Integer, 3..) | (Class::Floating, 1) => values::integer_type(rng),
        _ => values::floating_type(rng),
    }
}

/// The same change to each declaration at file scope of one name, so that they still agree.
fn change_all(survey: &Survey<'_>, declaration: &Declaration, change: impl Fn(&mut Declaration)) -> Edit {
    let is_global = |it: &Declaration| survey.nodes.parent::<Item>(it).is_some();
    let is_same = |it: &&Declaration| {
        std::ptr::eq(*it, declaration)
            || (it.name.is_some() && it.name == declaration.name && is_global(it) && is_global(declaration))
    };
    survey.nodes.all::<Declaration>().filter(is_same).map(|it| survey.nodes.change(it, &change)).collect()
}

pub fn change_type(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let old = survey.own::<Type>().filter(|ty| is_arithmetic(ty)).choose(rng)?;
    let new = another_type(survey, old, rng).qualified(old.qualifiers);
    // A function's other declarations have the same type at the same place.
    let nodes = &survey.nodes;
    let outermost =
        nodes.ancestors(old).take_while(|node| !matches!(node, Node::Stmt(_) | Node::Initializer(_))).last();
    let Some(Node::Item(item)) = outermost else { return Some(vec![nodes.replace(old, new)]) };
    let place = nodes.within::<Type>(item).position(|ty| std::ptr::eq(ty, old))?;
    let name = |item: &Item| item.declaration().and_then(|declaration| declaration.name.clone());
    let twins = nodes
        .all::<Item>()
        .filter(|other| std::ptr::eq(*other, item) || (name(item).is_some() && name(other) == name(item)));
    let places = twins.filter_map(|twin| nodes.within::<Type>(twin).nth(place)).filter(|ty| *ty == old);
    Some(places.map(|ty| nodes.replace(ty, new.clone())).collect())
}

/// The test then does all that it did, in another mode of the machine.
pub fn change_type_everywhere(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let old = survey.own::<Type>().filter(|ty| is_arithmetic(ty)).choose(rng)?;
    let new = another_type(survey, old, rng);
    let is_of_main =
        |ty: &Type| survey.nodes.around::<Declaration>(ty).is_some_and(|it| it.name.as_deref() == Some("main"));
    let same = survey.own::<Type>().filter(|ty| ty.kind == old.kind && !is_of_main(ty));
    Some(same.map(|ty| survey.nodes.replace(ty, new.clone().qualified(ty.qualifiers))).collect())
}

/// The length of an array, the size of a vector or the width of a member.
pub fn change_shape(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let nodes = &survey.nodes;
    let has_shape = |ty: &&Type| match &ty.kind {
        TypeKind::Array(..) | TypeKind::Vector(..) => true,
        TypeKind::Int(_) => nodes.parent::<Declaration>(*ty).is_some_and(|it| is_member(survey, it)),
        _ => false,
    };
    let ty = survey.own::<Type>().filter(has_shape).choose(rng)?;
    let new: Type = match &ty.kind {
        TypeKind::Vector(element, _) => values::vector_of((**element).clone(), rng),
        TypeKind::Array(element, _) => {
            let is_automatic = nodes
                .around::<Declaration>(ty)
                .is_some_and(|it| it.storage == Storage::Default && it.initializer.is_none());
            let is_local = (nodes.around::<Stmt>(ty).is_some() && is_automatic)
                || nodes.around::<Type>(ty).is_some_and(|it| matches!(it.kind, TypeKind::Function(_)));
            let variable = template::variable(&survey.scope(ty), |it| it.class == Class::Integer, rng);
            let length = match variable.filter(|_| is_local && rng.random_bool(0.6)) {
                Some(variable) => variable,
                None => Expr::int([0, 0, 1, 2, 3, 7, 16, 33, 64, 100, 257, 1 << 27, 1 << 33][rng.random_range(0..13)]),
            };
            TypeKind::Array(element.clone(), Some(length.into())).into()
        }
        kind => {
            let bits = match kind {
                TypeKind::Int(IntKind::Bool) => 1,
                TypeKind::Int(kind) if *kind >= IntKind::Int128 => 128,
                TypeKind::Int(kind) if *kind >= IntKind::LongLong => 64,
                TypeKind::Int(kind) if *kind >= IntKind::Int => 32,
                _ => 8,
            };
            let (member, width) = (nodes.parent::<Declaration>(ty)?, rng.random_range(1..=bits));
            return Some(vec![nodes.replace(member, member.clone().with_bit_width(width))]);
        }
    };
    Some(vec![nodes.replace(ty, new.qualified(ty.qualifiers))])
}

fn is_member(survey: &Survey<'_>, declaration: &Declaration) -> bool {
    survey.nodes.parent::<Type>(declaration).is_some_and(|ty| matches!(ty.kind, TypeKind::Record(_)))
}

fn named<'t>(survey: &Survey<'t>, rng: &mut Rng) -> Option<&'t Declaration> {
    survey.own::<Declaration>().filter(|it| it.name.as_deref().is_some_and(|name| name != "main")).choose(rng)
}

/// Changes a qualifier or the storage, or drops the initialiser.
pub fn qualify(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let declaration = named(survey, rng)?;
    let (class, how) = (survey.class_of(&declaration.ty), rng.random_range(0..8));
    let is_local = survey.nodes.parent::<Stmt>(declaration).is_some();
    let is_global = survey.nodes.parent::<Item>(declaration).is_some();
    let register = REGISTERS[rng.random_range(0..REGISTERS.len())];
    let is_plain = declaration.storage == Storage::Default;
    let address = Expr::name(declaration.name.clone()?).unary(UnaryOp::AddressOf);
    let fits_register = is_local && is_plain && class != Class::Array && survey.own::<Expr>().all(|it| *it != address);
    Some(change_all(survey, declaration, |it| match (class, how) {
        (Class::Function, _) if is_global && it.storage != Storage::Typedef => {
            (it.storage, it.inline) = (if is_plain { Storage::Static } else { Storage::Default }, how < 4);
        }
        (Class::Function, _) => {}
        (Class::Pointer, 0) => it.ty.qualifiers.restrict ^= true,
        (_, 1) if class != Class::Array && it.bit_width.is_none() => it.ty.qualifiers.atomic ^= true,
        (_, 2) if is_plain && (is_global || (is_local && it.initializer.is_none())) => it.storage = Storage::Static,
        (_, 3) if is_global && it.storage != Storage::Typedef => it.thread_local ^= true,
        (_, 3) if fits_register => it.storage = Storage::Register,
        (_, 4 | 5) if it.initializer.is_some() && class != Class::Array => it.initializer = None,
        (_, 6) if fits_register && class != Class::Record => {
            (it.storage, it.asm_label) = (Storage::Register, Some(register.into()));
        }
        _ => match &mut it.ty.kind {
            TypeKind::Array(element, _) => element.qualifiers.volatile ^= element.derived_from().is_none(),
            _ => it.ty.qualifiers.volatile ^= true,
        },
    }))
}

pub fn add_attribute(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let function = survey.own::<Declaration>().filter(|it| it.signature().is_some()).choose(rng);
    let declaration = function.filter(|_| rng.random_bool(0.75)).or_else(|| named(survey, rng))?;
    if survey.nodes.parent::<Type>(declaration).is_some_and(|ty| matches!(ty.kind, TypeKind::Function(_))) {
        return None;
    }
    let new = attributes(if declaration.signature().is_some() { OF_FUNCTIONS } else { OF_OBJECTS }, rng)?;
    Some(vec![survey.nodes.change(declaration, |it| it.attributes.extend(new))])
}

/// Gives a structure an attribute or another member, or makes it a union.
pub fn change_record(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let record_of = |ty: &Type| if let TypeKind::Record(record) = &ty.kind { Some((**record).clone()) } else { None };
    let is_definition = |ty: &&Type| matches!(&ty.kind, TypeKind::Record(record) if record.members.is_some());
    let ty = survey.own::<Type>().filter(is_definition).choose(rng)?;
    let (mut record, mut edit): (_, Vec<Change>) = (record_of(ty)?, Vec::new());
    match rng.random_range(0..5) {
        0 | 1 => record.attributes.extend(attributes(OF_RECORDS, rng)?),
        2 => {
            record.kind = if record.kind == RecordKind::Struct { RecordKind::Union } else { RecordKind::Struct };
            let is_mention = |other: &&Type| matches!(&other.kind, TypeKind::Record(it) if it.members.is_none() && it.tag.is_some() && it.tag == record.tag);
            for mention in survey.nodes.all::<Type>().filter(is_mention) {
                let renamed = Type::from(Record { kind: record.kind, ..record_of(mention)? });
                edit.push(survey.nodes.replace(mention, renamed.qualified(mention.qualifiers)));
            }
        }
        _ => {
            let new = match rng.random_range(0..4) {
                0 => values::vector_of(values::element_type(Class::Integer, rng), rng),
                1 => values::arithmetic_type(rng).array(rng.random_range(0..4)),
                2 => Record { tag: None, ..Record::tagged(RecordKind::Struct, "") }.with_members(Vec::new()).into(),
                _ => values::arithmetic_type(rng),
            };
            let members = record.members.as_mut()?;
            members.insert(rng.random_range(0..members.len().max(1)), Declaration::new(survey.fresh("member"), new));
        }
    }
    edit.push(survey.nodes.replace(ty, Type::from(record).qualified(ty.qualifiers)));
    Some(edit)
}

/// Calls then pass their arguments as they are, even to a function that the compiler knows.
pub fn drop_prototype(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let is_prototype = |item: &&Item| matches!(&item.kind, ItemKind::Declaration(it) if it.signature().is_some());
    let declaration = survey.nodes.all::<Item>().filter(is_prototype).choose(rng)?.declaration()?;
    let signature =
        Signature { parameters: Vec::new(), variadic: false, prototype: false, ..declaration.signature()?.clone() };
    Some(vec![survey.nodes.replace(&declaration.ty, TypeKind::Function(signature.into()))])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_attribute_parses() {
        for line in [OF_FUNCTIONS, OF_OBJECTS, OF_RECORDS].into_iter().flat_map(|list| list.trim().lines()) {
            for seed in 0..40 {
                assert_eq!(
                    attributes(line, &mut crate::random::rng(seed, 0)).map(|list| list.len()),
                    Some(1),
                    "{line}"
                );
            }
        }
    }
}
