//! Edits of types, and of the words around a declaration.

use rustc_hash::FxHashMap;

use super::survey::Survey;
use crate::c::edits::Edit;
use crate::c::syntax::*;

/// What an integer type may become, the shortest first.
const SHORT_TYPES: [IntKind; 6] =
    [IntKind::Int, IntKind::Char, IntKind::Long, IntKind::Short, IntKind::UnsignedInt, IntKind::UnsignedLong];

/// Replaces each name of a type by its meaning, unless that would repeat a definition or an attribute.
pub fn write_out_typedefs(survey: &Survey) -> Vec<Edit> {
    let (nodes, mut edits) = (&survey.nodes, Vec::new());
    let mut meanings: FxHashMap<&str, Type> = FxHashMap::default();
    for typedef in survey.globals().filter(|global| global.storage == Storage::Typedef && global.attributes.is_empty())
    {
        let meaning = match &typedef.ty.kind {
            TypeKind::Named(other) => meanings.get(&**other).map(|ty| ty.clone().qualified(typedef.ty.qualifiers)),
            _ => None,
        };
        let meaning = meaning.unwrap_or_else(|| typedef.ty.clone());
        let is_plain = !meaning.base().is_definition() && !matches!(meaning.base().kind, TypeKind::Vector(..));
        let Some(name) = typedef.name.as_deref().filter(|_| is_plain) else { continue };
        let uses = nodes.all::<Type>().filter(|ty| matches!(&ty.kind, TypeKind::Named(used) if **used == *name));
        edits.push(uses.map(|ty| nodes.replace(ty, meaning.clone().qualified(ty.qualifiers))).collect());
        meanings.insert(name, meaning);
    }
    edits
}

fn record(ty: &Type) -> Option<&Record> {
    if let TypeKind::Record(record) = &ty.kind { Some(record) } else { None }
}

/// The types that name the record that `definition` defines, without that one.
fn mentions<'t>(survey: &Survey<'t>, definition: &Record) -> Vec<&'t Type> {
    let is_mention = |other: &Record| other.members.is_none() && other.tag == definition.tag;
    survey.nodes.all::<Type>().filter(|ty| record(ty).is_some_and(is_mention)).collect()
}

/// Finds the lists in braces that initialise a record, where no braces are left out.
fn lists_of<'t>(survey: &Survey<'t>, wanted: &Record, ty: &Type, initializer: &'t Initializer) -> Vec<&'t [Element]> {
    let Initializer::List(elements) = initializer else { return Vec::new() };
    let below = |(ty, element): (&Type, &'t Element)| lists_of(survey, wanted, ty, &element.value);
    match &ty.kind {
        TypeKind::Array(inner, _) => std::iter::repeat(&**inner).zip(elements).flat_map(below).collect(),
        TypeKind::Record(own) if own.tag == wanted.tag => vec![elements],
        TypeKind::Record(own) => {
            let records = survey.nodes.all::<Type>().filter_map(record).filter(|other| other.tag == own.tag);
            let members =
                own.members.iter().chain(records.filter_map(|other| other.members.as_ref())).take(1).flatten();
            members.map(|member| &member.ty).zip(elements).flat_map(below).collect()
        }
        _ => Vec::new(),
    }
}

fn drop_members<'t>(survey: &Survey<'t>, definition: &Record, members: &[Declaration]) -> Vec<Edit> {
    let nodes = &survey.nodes;
    let lists_in =
        |variable: &'t Declaration| Some(lists_of(survey, definition, &variable.ty, variable.initializer.as_ref()?));
    let lists: Vec<&[Element]> = survey.variables().filter_map(lists_in).flatten().collect();
    let drop = |index: usize| {
        let place = members[..index].iter().filter(|member| member.name.is_some()).count();
        let elements = lists.iter().filter(|list| list.len() > 1 && members[index].name.is_some());
        let values = elements.filter_map(|list| list.get(place)).map(|element| nodes.remove(&element.value));
        values.chain([nodes.remove(&members[index])]).collect()
    };
    (0..members.len()).rev().filter(|_| members.len() > 1).map(drop).collect()
}

/// Puts a record's only member in place of the record.
fn unwrap_record(survey: &Survey, ty: &Type, definition: &Record, member: &Declaration) -> Edit {
    let nodes = &survey.nodes;
    let types = mentions(survey, definition).into_iter().chain([ty]);
    let selection = |expr: &Expr| {
        let (object, name, is_pointer) = match &expr.kind {
            ExprKind::Member(object, name) => (object, name, false),
            ExprKind::Arrow(pointer, name) => (pointer, name, true),
            _ => return None,
        };
        let is_other = survey.type_of(object).and_then(|ty| Some(record(ty.ty?.base())?.tag != definition.tag));
        let object = if is_pointer { object.clone().unary(UnaryOp::Deref) } else { (**object).clone() };
        (member.name.as_ref() == Some(name) && is_other != Some(true)).then(|| nodes.replace(expr, object))
    };
    let retyped = types.map(|ty| nodes.replace(ty, member.ty.clone().qualified(ty.qualifiers)));
    retyped.chain(nodes.all::<Expr>().filter_map(selection)).collect()
}

fn record_edits(survey: &Survey, ty: &Type) -> Option<Vec<Edit>> {
    let (nodes, definition) = (&survey.nodes, record(ty)?);
    let (members, mentions) = (definition.members.as_ref()?, mentions(survey, definition));
    let mut edits = drop_members(survey, definition, members);
    if let [member] = &members[..] {
        edits.push(unwrap_record(survey, ty, definition, member));
    }
    let with = |new: Record, like: &Type| Type::from(new).qualified(like.qualifiers);
    let unpacked = Record { pack: None, attributes: Vec::new(), ..definition.clone() };
    edits.push(vec![nodes.replace(ty, with(unpacked, ty))]);
    // It can be defined where it is first used, and needs no tag if that is the only place.
    let alone = nodes.parent::<Declaration>(ty).filter(|declaration| declaration.name.is_none());
    if let (Some(item), Some(&first)) = (alone.and_then(|alone| nodes.parent::<Item>(alone)), mentions.first())
        && nodes.around::<Declaration>(first).is_some_and(|user| nodes.parent::<Type>(user).is_none())
    {
        edits.push(vec![nodes.remove(item), nodes.replace(first, with(definition.clone(), first))]);
    }
    edits.push(vec![nodes.replace(ty, with(Record { tag: None, ..definition.clone() }, ty))]);
    Some(edits)
}

/// Each change is tried on all the types at once, as pointers must go on matching, and then on each alone.
fn retype(survey: &Survey, change: impl Fn(&Type) -> Option<Type>) -> Vec<Edit> {
    let nodes = &survey.nodes;
    let is_ours = |ty: &&Type| nodes.around::<Item>(*ty).is_some_and(|item| item.header.is_none());
    let changes: Edit =
        nodes.all::<Type>().filter(is_ours).filter_map(|ty| Some(nodes.replace(ty, change(ty)?))).collect();
    std::iter::once(changes.clone()).chain(changes.into_iter().map(|change| vec![change])).collect()
}

fn plainer_declarations(survey: &Survey) -> Vec<Edit> {
    let changes: [fn(&mut Declaration); 4] = [
        |new| new.storage = if new.storage == Storage::Typedef { new.storage } else { Storage::Default },
        |new| new.attributes.clear(),
        |new| (new.inline, new.thread_local, new.asm_label) = Default::default(),
        |new| new.bit_width = new.bit_width.take().filter(|_| new.name.is_none()),
    ];
    let mut edits = Vec::new();
    for change in changes {
        let changed = |old: &Declaration| {
            let mut new = old.clone();
            change(&mut new);
            (new != *old).then(|| survey.nodes.replace(old, new))
        };
        let all: Edit = survey.nodes.all::<Declaration>().filter_map(changed).collect();
        edits.extend(std::iter::once(all.clone()).chain(all.into_iter().map(|change| vec![change])));
    }
    edits
}

pub fn all(survey: &Survey) -> Vec<Edit> {
    let mut edits = [write_out_typedefs(survey), plainer_declarations(survey)].concat();
    edits.extend(survey.nodes.all::<Type>().filter_map(|ty| record_edits(survey, ty)).flatten());
    let losses: [fn(Qualifiers) -> Qualifiers; 2] =
        [|it| Qualifiers { constant: false, restrict: false, ..it }, |it| Qualifiers { volatile: false, ..it }];
    for lose in losses {
        let plainer = |ty: &Type| Type { qualifiers: lose(ty.qualifiers), kind: ty.kind.clone() };
        edits.extend(retype(survey, |ty| (lose(ty.qualifiers) != ty.qualifiers).then(|| plainer(ty))));
    }
    for (old, new) in IntKind::ALL.into_iter().flat_map(|old| SHORT_TYPES.map(|new| (old, new))) {
        if new.spelling().len() < old.spelling().len() {
            edits.extend(retype(survey, |ty| {
                (ty.kind == TypeKind::Int(old)).then(|| Type::from(new).qualified(ty.qualifiers))
            }));
        }
    }
    let is_other = |ty: &Type| match &ty.kind {
        TypeKind::Record(_) | TypeKind::Enum(_) => !ty.is_definition(),
        kind => matches!(kind, TypeKind::Float(_) | TypeKind::Named(_) | TypeKind::TypeOf(_) | TypeKind::Vector(..)),
    };
    edits.extend(retype(survey, |ty| is_other(ty).then(|| IntKind::Int.into())));
    edits.retain(|edit| !edit.is_empty());
    edits
}
